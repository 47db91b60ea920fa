"""The frame of a central view: a drawing, or what to do instead, over a strip of text."""

from collections.abc import Callable, Mapping, Sequence
from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QSplitter,
    QStackedLayout,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from studio import theme
from studio.widgets.text import plain_label, text_width

_FINE: Final = 100
"""Qt reads sizes as shares only if none is below its widget's minimum."""
_AROUND_A_TEXT: Final = 42
"""A tool's icon, padding and share of the margins."""


class LazyWidget(QWidget):
    def __init__(self, view: Callable[[], QWidget]) -> None:
        super().__init__()
        self._view = view
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)

    def showEvent(self, event: QShowEvent) -> None:
        if not self._column.count():
            self._column.addWidget(view := self._view())
            self._column.setSizeConstraint(QVBoxLayout.SizeConstraint.SetMaximumSize)
            view.resize(self.size())
            view.show()


class ProportionalSplitter(QSplitter):
    """A drag changes only the shares of the parts in sight, so that the others keep theirs."""

    def __init__(
        self, name: str, orientation: Qt.Orientation, shares: Mapping[QWidget, int]
    ) -> None:
        super().__init__(orientation, childrenCollapsible=False, handleWidth=1)
        self.setObjectName(name)
        for widget in shares:
            self.addWidget(widget)
        self.set_shares([share * _FINE for share in shares.values()])
        self.splitterMoved.connect(self._dragged)

    def set_shares(self, shares: Sequence[int]) -> None:
        self.shares = list(shares)
        self.setSizes(self.shares)

    def _dragged(self) -> None:
        parts = list(zip(self.shares, self.sizes(), strict=True))
        scale = sum(share for share, size in parts if size) / sum(self.sizes())
        self.set_shares([round(size * scale) or share for share, size in parts])


class ViewFrame(QFrame):
    def __init__(self, drawing: QWidget, *strip: QWidget) -> None:
        """The first widget of `strip` takes the spare width."""
        super().__init__()
        self.setObjectName("view_frame")
        self.message = plain_label(name="dim", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack = QStackedLayout()
        self._strip = QFrame()
        self._strip.setObjectName("strip")
        self._has_strip = bool(strip)

        row = QHBoxLayout(self._strip)
        row.setContentsMargins(theme.MARGIN, 6, 7, 6)
        row.setSpacing(12)
        for widget in strip:
            row.addWidget(widget, stretch=int(widget is strip[0]))
        inset = QVBoxLayout()
        if strip:
            inset.setContentsMargins(theme.MARGIN, 4, theme.MARGIN, 12)
        inset.addWidget(self._strip)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        self._tools, self._aside = QHBoxLayout(), QWidget(self, visible=False)
        self._buttons: Sequence[QToolButton] = ()
        column.addLayout(self._tools)
        column.addLayout(self._stack, stretch=1)
        column.addLayout(inset)
        self._stack.addWidget(drawing)
        self._stack.addWidget(self.message)

    def add_tools(self, left: Sequence[QToolButton], right: Sequence[QWidget] = ()) -> None:
        """A row over the drawing. Short of room it drops `right`, and then the texts of `left`."""
        self._buttons = left
        self._tools.setContentsMargins(8, 6, 8, 2)
        self._tools.setSpacing(2)
        for button in left:
            button.setObjectName("tool")
            self._tools.addWidget(button)
        self._tools.addStretch(1)
        self._tools.addWidget(self._aside)
        aside = QHBoxLayout(self._aside)
        aside.setContentsMargins(0, 0, 0, 0)
        aside.setSpacing(2)
        for widget in right:
            aside.addWidget(widget)

    def show_message(self, message: str) -> None:
        """Show `message` in place of the drawing; with none, show the drawing."""
        self.message.setText(message)
        self._stack.setCurrentIndex(int(bool(message)))
        self._strip.setVisible(self._has_strip and not message)
        self._fit_tools()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_tools()

    def _fit_tools(self) -> None:
        shown = [button for button in self._buttons if not button.isHidden()]
        spare = self.width() - sum(
            _AROUND_A_TEXT + text_width(b.text(), theme.font()) for b in shown
        )
        style = Qt.ToolButtonStyle
        for button in shown:
            button.setToolButtonStyle(
                style.ToolButtonTextBesideIcon if spare >= 0 else style.ToolButtonIconOnly
            )
        if shown:
            self._aside.setVisible(spare >= self._aside.sizeHint().width())


class FilterBar(QWidget):
    def __init__(self, prompt: str, typed: Callable[[str], object], *tools: QAction) -> None:
        super().__init__()
        self.line = QLineEdit(placeholderText=prompt, clearButtonEnabled=True)
        self.line.setAccessibleName(prompt)
        self.line.setMinimumWidth(1)
        # Or it would begin with the focus, and take Undo and the like for itself.
        self.line.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.line.textEdited.connect(typed)
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 6, 6, 4)
        row.setSpacing(2)
        row.addWidget(self.line, stretch=1)
        for tool in tools:
            row.addWidget(button := QToolButton())
            button.setObjectName("tool")
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.setDefaultAction(tool)

    def show_text(self, text: str) -> None:
        if text != self.line.text():
            self.line.setText(text)

    def take_focus(self) -> None:
        self.line.setFocus()
        self.line.selectAll()


def tool_button(action: QAction) -> QToolButton:
    button = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    button.setDefaultAction(action)
    return button


def button_row(*actions: QAction) -> QHBoxLayout:
    """For the foot of a panel."""
    row = QHBoxLayout()
    row.setContentsMargins(theme.MARGIN, 8, theme.MARGIN, 10)
    row.setSpacing(6)
    for action in actions:
        row.addWidget(tool_button(action))
    row.addStretch(1)
    return row

"""Widgets that arrange other widgets: frames, splitters and rows of buttons."""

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

_SHARE_SCALE: Final = 100
"""Shares are multiplied by this, as Qt keeps proportions only for sizes above the minimums."""
_TOOL_PADDING: Final = 42
"""The width of a tool button without its text: its icon, padding and margins."""


class LazyWidget(QWidget):
    """A placeholder that creates its widget when it is first shown, to keep start-up fast."""

    def __init__(self, factory: Callable[[], QWidget]) -> None:
        super().__init__()
        self._factory = factory
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)

    def showEvent(self, event: QShowEvent) -> None:
        if not self._column.count():
            self._column.addWidget(view := self._factory())
            self._column.setSizeConstraint(QVBoxLayout.SizeConstraint.SetMaximumSize)
            view.resize(self.size())
            view.show()


class ProportionalSplitter(QSplitter):
    """A splitter that keeps its widgets' relative sizes (shares), even while some are hidden."""

    def __init__(
        self, name: str, orientation: Qt.Orientation, shares: Mapping[QWidget, int]
    ) -> None:
        super().__init__(orientation, childrenCollapsible=False, handleWidth=1)
        self.setObjectName(name)
        for widget in shares:
            self.addWidget(widget)
        self.set_shares([share * _SHARE_SCALE for share in shares.values()])
        self.splitterMoved.connect(self._update_shares)

    def set_shares(self, shares: Sequence[int]) -> None:
        self.shares = list(shares)
        self.setSizes(self.shares)

    def _update_shares(self) -> None:
        parts = list(zip(self.shares, self.sizes(), strict=True))
        scale = sum(share for share, size in parts if size) / sum(self.sizes())
        self.set_shares([round(size * scale) or share for share, size in parts])


class ViewFrame(QFrame):
    """The frame of a central view: tool buttons, a drawing or a message, and a strip below."""

    def __init__(self, drawing: QWidget, *strip: QWidget) -> None:
        """`strip` holds the widgets below the drawing. The first one takes the spare width."""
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
        self._tools, self._right_tools = QHBoxLayout(), QWidget(self, visible=False)
        self._buttons: Sequence[QToolButton] = ()
        column.addLayout(self._tools)
        column.addLayout(self._stack, stretch=1)
        column.addLayout(inset)
        self._stack.addWidget(drawing)
        self._stack.addWidget(self.message)

    def add_tools(self, left: Sequence[QToolButton], right: Sequence[QWidget] = ()) -> None:
        """Add a row of tools above the drawing.

        When the frame is too narrow, it hides `right` first, and then the texts of `left`.
        """
        self._buttons = left
        self._tools.setContentsMargins(8, 6, 8, 2)
        self._tools.setSpacing(2)
        for button in left:
            button.setObjectName("tool")
            button.setMinimumWidth(theme.ROW_HEIGHT)  # Or its text would keep the frame wide.
            self._tools.addWidget(button)
        self._tools.addStretch(1)
        self._tools.addWidget(self._right_tools)
        right_row = QHBoxLayout(self._right_tools)
        right_row.setContentsMargins(0, 0, 0, 0)
        right_row.setSpacing(2)
        for widget in right:
            right_row.addWidget(widget)

    def show_message(self, message: str) -> None:
        """Show `message` in place of the drawing. An empty message shows the drawing again."""
        self.message.setText(message)
        self._stack.setCurrentIndex(int(bool(message)))
        self._strip.setVisible(self._has_strip and not message)
        self._fit_tools()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_tools()

    def _fit_tools(self) -> None:
        shown = [button for button in self._buttons if not button.isHidden()]
        widths = (_TOOL_PADDING + text_width(button.text(), theme.font()) for button in shown)
        spare = self.width() - sum(widths)
        styles = Qt.ToolButtonStyle
        style = styles.ToolButtonTextBesideIcon if spare >= 0 else styles.ToolButtonIconOnly
        for button in shown:
            button.setToolButtonStyle(style)
        if shown:
            self._right_tools.setVisible(spare >= self._right_tools.sizeHint().width())


class FilterBar(QWidget):
    """A text box that filters the list below it, with that list's tool buttons beside it."""

    def __init__(self, prompt: str, on_edit: Callable[[str], object], *tools: QAction) -> None:
        super().__init__()
        self.line = QLineEdit(placeholderText=prompt, clearButtonEnabled=True)
        self.line.setAccessibleName(prompt)
        self.line.setMinimumWidth(1)
        # Otherwise it has the focus at start-up, and takes shortcuts such as Undo.
        self.line.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.line.textEdited.connect(on_edit)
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
    """Return a row with a button for each action, to put at the bottom of a panel."""
    row = QHBoxLayout()
    row.setContentsMargins(theme.MARGIN, 8, theme.MARGIN, 10)
    row.setSpacing(6)
    for action in actions:
        row.addWidget(tool_button(action))
    row.addStretch(1)
    return row

"""The frame of a central view: a drawing, or what to do instead, over a strip of text."""

from collections.abc import Sequence
from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QStackedLayout, QToolButton, QVBoxLayout, QWidget

from studio import theme
from studio.widgets.text import plain_label, width_of

_AROUND_A_TEXT: Final = 42
"""A tool's icon, padding and share of the margins."""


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


class Stage(QFrame):
    def __init__(self, drawing: QWidget, *strip: QWidget) -> None:
        """The first widget of `strip` takes the spare width."""
        super().__init__()
        self.setObjectName("stage")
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

    def say(self, message: str) -> None:
        """Show `message` in place of the drawing; with none, show the drawing."""
        self.message.setText(message)
        self._stack.setCurrentIndex(int(bool(message)))
        self._strip.setVisible(self._has_strip and not message)
        self._fit_tools()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_tools()

    def _fit_tools(self) -> None:
        shown = [button for button in self._buttons if not button.isHidden()]
        spare = self.width() - sum(_AROUND_A_TEXT + width_of(b.text(), theme.font()) for b in shown)
        style = Qt.ToolButtonStyle
        for button in shown:
            button.setToolButtonStyle(
                style.ToolButtonTextBesideIcon if spare >= 0 else style.ToolButtonIconOnly
            )
        if shown:
            self._aside.setVisible(spare >= self._aside.sizeHint().width())

"""A line to type a filter in, over a list, with the list's own commands beside it."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLineEdit,
    QToolButton,
    QWidget,
)

from studio import theme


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

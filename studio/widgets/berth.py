"""Keeps a view's place until it is first shown. Most of them never are, in any one run."""

from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget


class Berth(QWidget):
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

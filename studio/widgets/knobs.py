"""Changes a row's value in place: by a toggle, a menu or a line to type in."""

from collections.abc import Callable, Hashable
from typing import Final

from PySide6.QtCore import QEvent, QRect, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from studio.models.rows import Knob
from studio.widgets.text import menu_text

_WIDTH: Final = 96


class KnobEditor(QLineEdit):
    def __init__(self, rows: QWidget, deliver: Callable[[Hashable, str], object]) -> None:
        super().__init__(rows, alignment=Qt.AlignmentFlag.AlignRight)
        self.setObjectName("knob")
        self.setAccessibleName("New value")
        self._rows, self._deliver = rows, deliver
        self._menu = QMenu(rows)
        self._knob: Knob | None = None
        self.hide()

    def turn(self, knob: Knob, row: QRect) -> None:
        if len(knob.options) == 2:
            self._deliver(knob.key, knob.options[knob.options[0] == knob.text])
        elif knob.options:
            self._offer(knob, row)
        else:
            self._knob = knob
            self.setGeometry(row.adjusted(row.width() - _WIDTH - 6, 1, -6, 0))
            self.setText(knob.text)
            self.selectAll()
            self.show()
            self.setFocus()

    def event(self, event: QEvent) -> bool:
        """Escape is this line's own, before it is the window's shortcut."""
        overridden = event.type() is QEvent.Type.ShortcutOverride
        if overridden and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self._finish(keep=event.key() != Qt.Key.Key_Escape)
            self._rows.setFocus()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() is not Qt.FocusReason.PopupFocusReason:
            self._finish(keep=True)

    def _offer(self, knob: Knob, row: QRect) -> None:
        self._menu.clear()
        for option in knob.options:
            entry = self._menu.addAction(menu_text(option))
            entry.triggered.connect(lambda _=False, text=option: self._deliver(knob.key, text))
            if option == knob.text:
                self._menu.setActiveAction(entry)
        corner = row.bottomRight()
        corner.setX(corner.x() - self._menu.sizeHint().width())
        self._menu.popup(self._rows.mapToGlobal(corner))

    def _finish(self, *, keep: bool) -> None:
        knob, self._knob = self._knob, None
        self.hide()
        if keep and knob is not None and self.text() != knob.text:
            self._deliver(knob.key, self.text())

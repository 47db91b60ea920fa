"""A list of completions that follows the cursor of a text editor or a one-line field."""

from collections.abc import Callable, Hashable
from typing import Final

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QPlainTextEdit, QVBoxLayout

from goap.editing.completion import Completion
from studio import theme
from studio.models.rows import PanelRow, RowStyle
from studio.widgets.row_list import RowList
from studio.widgets.text import elide, text_width

_WIDTH: Final = 420
_MAX_ROWS: Final = 100
_MAX_VISIBLE_ROWS: Final = 8
_MOVES: Final[dict[int, int]] = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
_ACCEPTS: Final = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab
_CLOSES: Final = QEvent.Type.FocusOut, QEvent.Type.Hide, QEvent.Type.Resize


class Completer(QFrame):
    """Offers completions while the user types in `field`. Enter or Tab takes one; Escape closes.

    It is no popup window, so the field keeps the keyboard and the window keeps its shortcuts.
    """

    def __init__(
        self,
        field: QLineEdit | QPlainTextEdit,
        suggest: Callable[[str], list[Completion]] = lambda _: [],
        before_cursor: Callable[[], str] | None = None,
    ) -> None:
        """`suggest` gets the text before the cursor. An editor must supply `before_cursor`."""
        super().__init__(field)
        self.setObjectName("palette")
        self.suggest, self._field, self._before_cursor = suggest, field, before_cursor
        self.row_list = RowList("Completions")
        self.row_list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.row_list.chosen.connect(self._accept)
        column = QVBoxLayout(self)
        column.setContentsMargins(4, 4, 4, 4)
        column.addWidget(self.row_list)
        self._found: list[Completion] = []
        self._index = 0
        self._after_key = QTimer(self, singleShot=True, interval=0)
        self._after_key.timeout.connect(lambda: self.offer(asked=False))
        field.installEventFilter(self)
        field.cursorPositionChanged.connect(self.hide)
        field.destroyed.connect(self.deleteLater)
        self.hide()

    def offer(self, *, asked: bool = True) -> None:
        """Show the completions. Unless `asked`, only those that continue an unfinished word."""
        before = self._text_before_cursor()
        found = self.suggest(before)[:_MAX_ROWS]
        if not asked:
            found = [each for each in found if before.endswith(".") or _continues(each, before)]
            is_complete = any(e.replaced == len(e.text) and before.endswith(e.text) for e in found)
            found = [] if is_complete else found
        self._found = found
        if found and self._field.hasFocus():
            self._place()
            self._highlight(0)
        else:
            self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _CLOSES:
            self._after_key.stop()
            self.hide()
        if not isinstance(event, QKeyEvent) or event.type() is QEvent.Type.KeyRelease:
            return False
        key, is_open = event.key(), self.isVisible()
        is_own = key in (*_MOVES, *_ACCEPTS, Qt.Key.Key_Escape)
        if not (is_open and is_own) or event.modifiers() & Qt.KeyboardModifier.AltModifier:
            types = event.text().isalnum() or event.text() in ("_", ".")
            if event.type() is QEvent.Type.KeyPress:
                if types or (is_open and key in (Qt.Key.Key_Backspace, Qt.Key.Key_Space)):
                    self._after_key.start()
                else:
                    self._after_key.stop()
            return False
        if event.type() is QEvent.Type.ShortcutOverride:
            event.accept()
        elif key in _MOVES:
            self._highlight(self._index + _MOVES[key])
        else:
            self._accept(self._found[self._index] if key in _ACCEPTS else None)
        return True

    def _text_before_cursor(self) -> str:
        if isinstance(field := self._field, QLineEdit):
            return field.text()[: field.cursorPosition()]
        return self._before_cursor() if self._before_cursor else ""

    def _place(self) -> None:
        """Show the list below the cursor, or above it if the window has no room there."""
        field, window = self._field, self._field.window()
        if self.parentWidget() is not window:
            self.setParent(window)
        rows = min(len(self._found), _MAX_VISIBLE_ROWS)
        self.setFixedSize(_WIDTH, rows * theme.ROW_HEIGHT + 12)
        cursor = field.inputMethodQuery(Qt.InputMethodQuery.ImCursorRectangle)
        below = field.mapTo(window, QPoint(int(cursor.left()), int(cursor.bottom()) + 3))
        fits = below.y() + self.height() <= window.height()
        top = below.y() if fits else below.y() - int(cursor.height()) - 6 - self.height()
        self.move(max(0, min(below.x() - 2 * theme.MARGIN, window.width() - _WIDTH)), top)
        self.show()
        self.raise_()

    def _highlight(self, index: int) -> None:
        self._index, font = index % len(self._found), theme.font()
        rows = []
        for each in self._found:
            room = max(0, _WIDTH - 5 * theme.MARGIN - text_width(each.text, font))
            detail = elide(each.detail, font, room)
            rows.append(PanelRow(each.text, detail, style=RowStyle.ENTRY, payload=each))
        self.row_list.show_rows(rows, self._found[self._index])
        self.row_list.scrollTo(self.row_list.model().index(self._index, 0))

    def _accept(self, chosen: Hashable) -> None:
        self.hide()
        if isinstance(chosen, Completion):
            insertion = QInputMethodEvent()  # Both kinds of field take this as one change.
            insertion.setCommitString(chosen.text, -chosen.replaced, chosen.replaced)
            QApplication.sendEvent(self._field, insertion)


def _continues(completion: Completion, before: str) -> bool:
    typed = before[len(before) - completion.replaced :].lower().lstrip("`'")
    return bool(typed) and completion.text.lower().lstrip("`'").startswith(typed)

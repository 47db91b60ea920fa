"""A list of rows in which some are the fields of a form."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Final, NamedTuple

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication

from goap.editing.completion import Completion
from studio import theme
from studio.models.forms import FormField, Input
from studio.models.rows import EditableValue, PanelRow, RowStyle
from studio.widgets.completer import Completer
from studio.widgets.curve_editor import CurveEditor
from studio.widgets.row_list import RowList, paint_row, row_height, value_rect
from studio.widgets.text import draw_text_line, text_width

_NUMBER: Final = re.compile(r"(?<![\w.])-?[0-9]{1,12}(?:\.([0-9]+))?(?![\w.])")
_DRAGGED: Final = Input.VALUE, Input.CLAUSES
_PIXELS_PER_STEP: Final = 5
_INSET, _MIN_BOX_WIDTH, _REMOVE_WIDTH = 8, 76, 20
REMOVE_KEYS: Final = Qt.Key.Key_Delete, Qt.Key.Key_Backspace


class _Press(NamedTuple):
    """A press on a field with one number in it. It identifies the drag that may follow."""

    at: QPoint
    field: FormField
    number: re.Match[str]


class FormList(RowList):
    """Draws each `FormField` as a box, for typing with completion or for dragging a number.

    Tab goes to the next field, typing replaces its text, and Delete removes an item of a list.
    """

    dragged = Signal(object, str, object)
    """Emitted with a field, its new text, and a token that is the same throughout one drag."""
    _press: _Press | None = None
    _dragged_text: str | None = None

    def __init__(self, name: str, complete: Callable[[FormField, str], list[Completion]]) -> None:
        super().__init__(name)
        self.curve_editor = CurveEditor(self.viewport())
        self.completer = Completer(
            self.editor,
            lambda typed: complete(field, typed) if (field := _field_of(self.editor.value)) else [],
        )

    @property
    def is_in_use(self) -> bool:
        """Whether a value is being typed or dragged."""
        return bool(self._press or self.editor.value or self.curve_editor.drag)

    def show_rows(self, rows: Sequence[PanelRow], selected: Hashable = None) -> None:
        """Show `rows`. The keyboard stays with its field, wherever that now is."""
        row = self._current_row()
        super().show_rows(rows, selected)
        if row and row.editable and (number := self.number_of(row.editable.key)) is not None:
            self._set_current(number)
        self._place_children()

    def edit_value(self, key: Hashable, selected_from: int = 0) -> None:
        """Start editing a value, with its text selected from an offset to the end."""
        super().edit_value(key)
        if (number := self.number_of(key)) is None:
            return
        self._set_current(number)
        editor, row = self.editor, self.rows[number]
        if editor.value is not None:
            editor.setPlaceholderText(row.hint if row.style is RowStyle.FIELD else "")
            editor.setSelection(selected_from, len(editor.text()))
            self._place_children()
            if isinstance(key, FormField) and key.input is not Input.VALUE and not editor.text():
                self.completer.offer()

    def go_to_top(self) -> None:
        self.setCurrentIndex(self.model().index(0, 0))
        self.scrollToTop()

    def take_focus(self) -> None:
        """Put the keyboard on the first field."""
        self.go_to_top()
        self.focusNextPrevChild(True)

    def go_to(self, payload: Hashable) -> None:
        """Move the keyboard to the row with this payload or field, and bring that into view."""
        self.executeDelayedItemsLayout()
        for number, row in enumerate(self.rows):
            if payload in (row.payload, _field_of(row.editable)):
                self.setCurrentIndex(self.model().index(number, 0))

    def updateGeometries(self) -> None:
        super().updateGeometries()
        if hasattr(self, "completer"):
            self._place_children()

    def draw_row(
        self, painter: QPainter, row: PanelRow, rect: QRect, fill: str | None, *, outlined: bool
    ) -> None:
        if (field := _field_of(row.editable)) is None:
            super().draw_row(painter, row, rect, fill, outlined=outlined)
            return
        is_quiet = row.style in (RowStyle.TITLE, RowStyle.NOTE) or row.colour == "selection"
        if outlined or not is_quiet:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.pen("edge" if outlined else "rule"))
            painter.setBrush(theme.colour("background"))
            painter.drawRoundedRect(QRectF(_box(row, rect)).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
        if outlined and field.is_item:
            painter.setFont(font := theme.font(theme.LARGE))
            painter.setPen(theme.colour("dim"))
            draw_text_line(painter, _remove_rect(rect), "×", font, 0.5)
            if rect.height() == theme.ROW_HEIGHT:  # Make room for it, and stay on one line.
                rect = rect.adjusted(0, 0, -14, 0)
                if row_height(row, rect.width()) > theme.ROW_HEIGHT:
                    row = replace(row, value="")
        paint_row(painter, row, rect, None, outlined=False, underlined=False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.button() is Qt.MouseButton.LeftButton:
            self._press = self._press_at(event.position().toPoint())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at, shapes = event.position().toPoint(), Qt.CursorShape
        if (press := self._press) is None:
            super().mouseMoveEvent(event)
            self.viewport().setCursor(
                shapes.SizeVerCursor if self._press_at(at) else shapes.ArrowCursor
            )
            return
        moved, last = at - press.at, self._dragged_text
        if last is not None or moved.manhattanLength() >= QApplication.startDragDistance():
            text = _stepped(press.number, int((moved.x() - moved.y()) / _PIXELS_PER_STEP))
            self._dragged_text = text
            if text != (last or press.number.string):
                self.dragged.emit(press.field, text, press)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        was_dragged, self._press, self._dragged_text = self._dragged_text, None, None
        index = self.indexAt(at := event.position().toPoint())
        row, rect = self.rows[index.row()] if index.isValid() else None, self.visualRect(index)
        field = row and _field_of(row.editable)
        if was_dragged:
            self.setState(RowList.State.NoState)
        elif not (row and field) or event.button() is not Qt.MouseButton.LeftButton:
            super().mouseReleaseEvent(event)
        elif field.is_item and _remove_rect(rect).contains(at):
            self.edited.emit(field, "")
        elif row.payload and value_rect(row, rect.adjusted(0, 0, -_REMOVE_WIDTH, 0)).contains(at):
            self.chosen.emit(row.payload)
        else:
            self.edit_value(field)

    def event(self, event: QEvent) -> bool:
        """Take the keys that edit a field before the window can treat them as shortcuts."""
        is_asked = event.type() is QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent)
        if is_asked and self._takes(event):  # type: ignore[arg-type]
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row = self._current_row()
        if self.editor.value is not None:  # The editor has passed on a key, such as Shift.
            if event.key() not in (Qt.Key.Key_Up, Qt.Key.Key_Down):
                return
            self.setFocus()
        if row is None or row.editable is None or (field := _field_of(row.editable)) is None:
            super().keyPressEvent(event)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.edit_value(field)
        elif event.key() == Qt.Key.Key_Right and row.payload:
            self.chosen.emit(row.payload)
        elif not self._takes(event):
            super().keyPressEvent(event)
        elif event.key() in REMOVE_KEYS:
            if row.editable.text and field.input not in (Input.NAME, Input.TYPE):
                self.edited.emit(field, "")
        elif not row.editable.options:
            self.edit_value(field)
            QApplication.sendEvent(self.editor, event)

    def focusNextPrevChild(self, next: bool) -> bool:
        """Go to the next or the previous field, and leave the list after the last."""
        current, step = self.currentIndex().row(), 1 if next else -1
        self.setFocus()
        for number in range(current + step, len(self.rows) if next else -1, step):
            if self.rows[number].editable:
                self.setCurrentIndex(self.model().index(number, 0))
                return True
        return super().focusNextPrevChild(next)

    def _takes(self, event: QKeyEvent) -> bool:
        row, plain = self._current_row(), ~Qt.KeyboardModifier.ShiftModifier
        is_typed = event.text() and event.text().isprintable()
        is_typed = is_typed and not event.modifiers() & plain & ~Qt.KeyboardModifier.KeypadModifier
        return bool(row and _field_of(row.editable) and (is_typed or event.key() in REMOVE_KEYS))

    def _current_row(self) -> PanelRow | None:
        return self.rows[index.row()] if (index := self.currentIndex()).isValid() else None

    def _set_current(self, number: int) -> None:
        """Make a row the current one, without scrolling to it."""
        self.setAutoScroll(False)
        self.setCurrentIndex(self.model().index(number, 0))
        self.setAutoScroll(True)

    def _press_at(self, at: QPoint) -> _Press | None:
        if not (index := self.indexAt(at)).isValid():
            return None
        row, rect = self.rows[index.row()], self.visualRect(index)
        if not (row.editable and (field := _field_of(row.editable))) or row.editable.options:
            return None
        numbers = [*_NUMBER.finditer(row.editable.text)] if field.input in _DRAGGED else []
        is_inside = _box(row, rect).contains(at) and not (
            field.is_item and _remove_rect(rect).contains(at)
        )
        return _Press(at, field, numbers[0]) if is_inside and len(numbers) == 1 else None

    def _place_children(self) -> None:
        """Put the editor and the curve on their rows."""
        editor, curve = self.editor, None
        if editor.value and self.number_of(editor.value.key) is None:
            editor.finish(accept=False)
        for number, row in enumerate(self.rows):
            if row.curve is not None:
                self.curve_editor.show_curve(curve := row.curve)
                self.curve_editor.setGeometry(self.visualRect(self.model().index(number, 0)))
            elif editor.value and row.editable and row.editable.key == editor.value.key:
                box = rect = self.visualRect(self.model().index(number, 0))
                is_pair, align = row.style is RowStyle.PAIR, Qt.AlignmentFlag
                if _field_of(row.editable):
                    box = _box(row, rect)
                    if is_pair and box.top() < rect.top() + _INSET:  # Room for a formula.
                        label = theme.MARGIN + round(text_width(row.text, theme.font())) + _INSET
                        box.setLeft(min(label, box.left()))
                    editor.setGeometry(box)
                editor.setAlignment(align.AlignRight if is_pair else align.AlignLeft)
        self.curve_editor.setVisible(curve is not None)


def _field_of(value: EditableValue | None) -> FormField | None:
    return value.key if value and isinstance(value.key, FormField) else None


def _box(row: PanelRow, rect: QRect) -> QRect:
    """Return the box of a field: around the value of a pair, or else around the whole row."""
    box = rect.adjusted(_INSET + row.indent * theme.INDENT, 1, -_INSET, -1)
    if row.style is RowStyle.PAIR:
        value = value_rect(row, rect)
        box.setLeft(max(box.left(), min(value.left() + 5, box.right() - _MIN_BOX_WIDTH)))
        box.setTop(max(box.top(), value.top()))
    return box


def _remove_rect(rect: QRect) -> QRect:
    return QRect(rect.right() - _INSET - _REMOVE_WIDTH, rect.top(), _REMOVE_WIDTH, theme.ROW_HEIGHT)


def _stepped(number: re.Match[str], steps: int) -> str:
    """Return the text with its number changed by steps of its last digit. It stops at zero."""
    decimals, old = len(number[1] or ""), float(number[0])
    new = old + steps * 10**-decimals
    text = f"{max(new, 0) if old >= 0 else new:z.{decimals}f}"
    return number.string[: number.start()] + text + number.string[number.end() :]

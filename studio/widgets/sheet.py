"""A scrolling list of `Row`s: the one widget behind every side panel."""

from collections.abc import Hashable, Sequence
from typing import Any, Final, TypeAlias

from PySide6.QtCore import (
    QAbstractListModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from studio.models.rows import Row
from studio.widgets.knobs import KnobEditor
from studio.widgets.row_painting import knob_rect, paint_row, row_height, target_at
from studio.widgets.text import tooltip

Index: TypeAlias = QModelIndex | QPersistentModelIndex

_BATCH: Final = 120
"""A longer list is measured this many rows at a time, between frames."""
_FOOT: Final = 8
_POINTING: Final = QEvent.Type.MouseMove, QEvent.Type.Leave


class Sheet(QListView):
    _hovered = -1
    chosen = Signal(object)
    """A row with a target was clicked, or entered from the keyboard: its target."""
    edited = Signal(object, str)
    """A row's knob was turned: its key, and the new value as text."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.selected: Hashable = None
        self._model = _Rows(self)
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self))
        self.setMouseTracking(True)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setBatchSize(_BATCH)
        self._knobs = KnobEditor(self.viewport(), self.edited.emit)

    @property
    def rows(self) -> Sequence[Row]:
        return self._model.rows

    def show_rows(self, rows: Sequence[Row], selected: Hashable = None) -> None:
        """Show `rows`, with those whose target is `selected` lit. Scrolling and focus stay."""
        old, width = self.rows, self.viewport().width()
        if (rows is old or rows == old) and selected == self.selected:
            return
        self.selected = selected
        mode = QListView.LayoutMode
        self.setLayoutMode(mode.Batched if len(rows) > _BATCH else mode.SinglePass)
        self._model.replace(rows)
        self.viewport().update()
        if len(rows) != len(old) or any(
            was is not row and row_height(was, width) != row_height(row, width)
            for was, row in zip(old, rows, strict=True)
        ):
            self.scheduleDelayedItemsLayout()

    def height_of(self, rows: int = _BATCH) -> int:
        """That it needs to show so many of its rows."""
        return sum(row_height(row, self.viewport().width()) for row in self.rows[:rows]) + _FOOT

    def bring_up(self, target: Hashable) -> None:
        """Scroll the row with `target` toward the top, if it is not in the upper half."""
        number = next((n for n, row in enumerate(self.rows) if row.target == target), None)
        if number is not None:
            self.executeDelayedItemsLayout()
            index = self._model.index(number)
            if not 0 <= self.visualRect(index).top() < self.viewport().height() / 2:
                self.scrollTo(index, QListView.ScrollHint.PositionAtTop)

    def turn(self, key: Hashable) -> None:
        """Begin to change the value of the row whose knob has `key`."""
        for number, row in enumerate(self.rows):
            if row.knob is not None and row.knob.key == key:
                self.scrollTo(index := self._model.index(number))
                self._knobs.turn(row.knob, self.visualRect(index))
                return

    def paintEvent(self, event: QPaintEvent) -> None:
        """All rows at once: a delegate's call for each would cost as much as the painting."""
        area, viewport = event.rect(), self.viewport()
        first = self.indexAt(area.topLeft())
        if not first.isValid():
            return
        pointed = {self.currentIndex().row() if self.hasFocus() else -1, self._hovered}
        width, top = viewport.width(), self.visualRect(first).top()
        with QPainter(viewport) as painter:
            for number in range(first.row(), len(self.rows)):
                if top > area.bottom():
                    break
                row = self.rows[number]
                box = QRect(0, top, width, height := row_height(row, width))
                lit = row.target is not None and row.target == self.selected
                ground = "selection_ground" if lit else "rule" if row.marked else None
                acts = row.target is not None or row.knob is not None
                paint_row(painter, row, box, ground, outlined=acts and number in pointed)
                top += height

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in _POINTING:
            at = event.position().toPoint() if isinstance(event, QMouseEvent) else None
            hovered = -1 if at is None else self.indexAt(at).row()
            if hovered != self._hovered:
                self._hovered = hovered
                self.viewport().update()
        return super().viewportEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Rows wrap anew, also when only the scroll bar came or went."""
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.scheduleDelayedItemsLayout()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        index = self.indexAt(at := event.position().toPoint())
        if index.isValid() and event.button() is Qt.MouseButton.LeftButton:
            row, box = self.rows[index.row()], self.visualRect(index)
            self._act(row, target_at(row, box, at.x()), turning=knob_rect(row, box).contains(at))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space
        if event.key() in keys and (index := self.currentIndex()).isValid():
            row = self.rows[index.row()]
            self._act(row, row.target, turning=event.key() == Qt.Key.Key_Space)
        else:
            super().keyPressEvent(event)

    def _act(self, row: Row, target: Hashable, *, turning: bool) -> None:
        if row.knob is not None and (turning or target is None):
            self.turn(row.knob.key)
        elif target is not None:
            self.chosen.emit(target)


class _Rows(QAbstractListModel):
    rows: Sequence[Row] = ()

    def replace(self, rows: Sequence[Row]) -> None:
        old, new = len(self.rows), len(rows)
        if new > old:
            self.beginInsertRows(QModelIndex(), old, new - 1)
            self.rows = rows
            self.endInsertRows()
        elif new < old:
            self.beginRemoveRows(QModelIndex(), new, old - 1)
            self.rows = rows
            self.endRemoveRows()
        self.rows = rows

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row = self.rows[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(row.text, row.value)
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return f"{row.text} {row.value}".strip()
        return None


class _Delegate(QStyledItemDelegate):
    def __init__(self, sheet: Sheet) -> None:
        super().__init__(sheet)
        self._sheet = sheet

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        width = self._sheet.viewport().width()
        return QSize(width, row_height(self._sheet.rows[index.row()], width))

"""A scrolling list of `Row`s: the one widget behind every side panel."""

from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from studio.models.rows import Row
from studio.widgets.row_painting import paint_row, row_height
from studio.widgets.text import tooltip

Index: TypeAlias = QModelIndex | QPersistentModelIndex


class Sheet(QListView):
    chosen = Signal(object)
    """A row with a target was clicked, or entered from the keyboard: its target."""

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
        self.clicked.connect(self._choose)

    @property
    def rows(self) -> Sequence[Row]:
        return self._model.rows

    def show_rows(self, rows: Sequence[Row], selected: Hashable = None) -> None:
        """Show `rows`, with those whose target is `selected` lit. Scrolling and focus stay."""
        if rows != self.rows or selected != self.selected:
            self.selected = selected
            self._model.replace(rows)
            self.scheduleDelayedItemsLayout()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Rows wrap anew, also when only the scroll bar came or went."""
        super().resizeEvent(event)
        self.scheduleDelayedItemsLayout()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid() and (target := self.rows[index.row()].target) is not None:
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

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row = self._sheet.rows[index.row()]
        pointed = QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus
        ground = "rule" if row.marked else None
        if row.target is not None and row.target == self._sheet.selected:
            ground = "selection_ground"
        outlined = row.target is not None and bool(option.state & pointed)
        paint_row(painter, row, option.rect, ground, outlined=outlined)

"""A sheet of thousands of one-line rows, of which only those in sight are ever made."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache
from typing import Any, Final, Generic, TypeAlias, TypeVar, overload

from PySide6.QtCore import (
    QAbstractListModel,
    QEvent,
    QLineF,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QLineEdit,
    QListView,
    QMenu,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from studio import theme
from studio.models.rows import EditableValue, PanelRow, RowStyle
from studio.widgets.text import draw_text_line, elide, menu_text, text_width, tooltip

_WIDTH: Final = 96
Index: TypeAlias = QModelIndex | QPersistentModelIndex
_BATCH: Final = 120
"""A longer list is measured this many rows at a time, between frames."""
_FOOT: Final = 8
_POINTING: Final = QEvent.Type.MouseMove, QEvent.Type.Leave
T = TypeVar("T")
_GAP: Final = 12
_SWATCH: Final = 12
_INDENT: Final = 14
_HEADING_SPACE: Final = 12
_PADDING: Final = 4
_WRAPPED: Final = Qt.TextFlag.TextWordWrap.value


class RowValueEditor(QLineEdit):
    def __init__(self, rows: QWidget, deliver: Callable[[Hashable, str], object]) -> None:
        super().__init__(rows, alignment=Qt.AlignmentFlag.AlignRight)
        self.setObjectName("value_editor")
        self.setAccessibleName("New value")
        self._rows, self._deliver = rows, deliver
        self._menu = QMenu(rows)
        self._knob: EditableValue | None = None
        self.hide()

    def start_editing(self, knob: EditableValue, row: QRect) -> None:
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

    def _offer(self, knob: EditableValue, row: QRect) -> None:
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


class RowList(QListView):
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
        self._knobs = RowValueEditor(self.viewport(), self.edited.emit)

    @property
    def rows(self) -> Sequence[PanelRow]:
        return self._model.rows

    def show_rows(self, rows: Sequence[PanelRow], selected: Hashable = None) -> None:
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

    def height_for_rows(self, rows: int = _BATCH) -> int:
        """That it needs to show so many of its rows."""
        return sum(row_height(row, self.viewport().width()) for row in self.rows[:rows]) + _FOOT

    def scroll_to_target(self, target: Hashable) -> None:
        """Scroll the row with `target` toward the top, if it is not in the upper half."""
        number = next((n for n, row in enumerate(self.rows) if row.target == target), None)
        if number is not None:
            self.executeDelayedItemsLayout()
            index = self._model.index(number)
            if not 0 <= self.visualRect(index).top() < self.viewport().height() / 2:
                self.scrollTo(index, QListView.ScrollHint.PositionAtTop)

    def edit_value(self, key: Hashable) -> None:
        """Begin to change the value of the row whose knob has `key`."""
        for number, row in enumerate(self.rows):
            if row.editable is not None and row.editable.key == key:
                self.scrollTo(index := self._model.index(number))
                self._knobs.start_editing(row.editable, self.visualRect(index))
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
                acts = row.target is not None or row.editable is not None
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
            self._act(
                row, target_at(row, box, at.x()), turning=editable_rect(row, box).contains(at)
            )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space
        if event.key() in keys and (index := self.currentIndex()).isValid():
            row = self.rows[index.row()]
            self._act(row, row.target, turning=event.key() == Qt.Key.Key_Space)
        else:
            super().keyPressEvent(event)

    def _act(self, row: PanelRow, target: Hashable, *, turning: bool) -> None:
        if row.editable is not None and (turning or target is None):
            self.edit_value(row.editable.key)
        elif target is not None:
            self.chosen.emit(target)


class _Rows(QAbstractListModel):
    rows: Sequence[PanelRow] = ()

    def replace(self, rows: Sequence[PanelRow]) -> None:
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
    def __init__(self, sheet: RowList) -> None:
        super().__init__(sheet)
        self._sheet = sheet

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        width = self._sheet.viewport().width()
        return QSize(width, row_height(self._sheet.rows[index.row()], width))


class LazyRowList(RowList):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setUniformItemSizes(True)

    def show_items(
        self, items: Sequence[T], row: Callable[[T], PanelRow], selected: Hashable
    ) -> None:
        self.selected = selected
        self._model.replace(_Lazy(items, row))
        self.viewport().update()


class _Lazy(Sequence[PanelRow], Generic[T]):
    def __init__(self, items: Sequence[T], row: Callable[[T], PanelRow]) -> None:
        self._items, self._row = items, row

    def __len__(self) -> int:
        return len(self._items)

    @overload
    def __getitem__(self, index: int) -> PanelRow: ...
    @overload
    def __getitem__(self, index: slice) -> list[PanelRow]: ...
    def __getitem__(self, index: int | slice) -> PanelRow | list[PanelRow]:
        if isinstance(index, slice):
            return [self._row(item) for item in self._items[index]]
        return self._row(self._items[index])


def row_height(row: PanelRow, width: int) -> int:
    return theme.ROW_HEIGHT if row.style is RowStyle.ENTRY else _measured(row, width)


@lru_cache(maxsize=4096)
def _measured(row: PanelRow, width: int) -> int:
    width -= 2 * theme.MARGIN + row.indent * _INDENT
    if row.style is RowStyle.NOTE:
        return _wrapped_height(row.text, width) + 2 * _PADDING
    below = 0 if _fits_beside(row, width) else _wrapped_height(row.value, width - _GAP) + _PADDING
    extra = {RowStyle.HEADING: _HEADING_SPACE, RowStyle.TITLE: _PADDING}.get(row.style, 0)
    return theme.ROW_HEIGHT + extra + below


def paint_row(
    painter: QPainter, row: PanelRow, rect: QRect, ground: str | None, *, outlined: bool
) -> None:
    painter.save()
    top = _HEADING_SPACE if row.style is RowStyle.HEADING else 0
    if ground or outlined:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(theme.pen("edge") if outlined else Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(ground) if ground else Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(QRectF(rect).adjusted(6.5, top + 1.5, -6.5, -0.5), 5, 5)
    area = rect.adjusted(theme.MARGIN + row.indent * _INDENT, top, -theme.MARGIN, 0)
    line = QRect(area.x(), area.y(), area.width(), theme.ROW_HEIGHT)
    painter.setFont(theme.font())
    if row.swatch:
        painter.fillRect(line.x(), line.center().y() - 5, _SWATCH, _SWATCH, QColor(row.swatch))
        line.setLeft(line.left() + _SWATCH + 8)
    if row.editable is not None:
        painter.setPen(theme.pen("edge", dashed=True))
        right = line.right()
        y = line.bottom() - 3.5 if _fits_beside(row, area.width()) else area.bottom() - 3.5
        width = text_width(row.value, theme.font())
        left = right - width if _fits_beside(row, area.width()) else line.left() + _GAP
        painter.drawLine(QLineF(left, y, min(left + width, right), y))
    if row.style is RowStyle.NOTE:
        painter.setPen(theme.colour(row.colour))
        painter.drawText(area.adjusted(0, _PADDING, 0, 0), _WRAPPED, row.text)
    else:
        painter.setPen(theme.colour(row.value_colour))
        if _fits_beside(row, area.width()):
            line.setWidth(_paint_columns(painter, row, line))
        else:
            painter.drawText(area.adjusted(_GAP, theme.ROW_HEIGHT - 2, 0, 0), _WRAPPED, row.value)
        painter.setPen(theme.colour(row.colour))
        painter.setFont(font := _font(row))
        draw_text_line(painter, line, elide(row.text, font, line.width()), font)
    painter.restore()


def editable_rect(row: PanelRow, rect: QRect) -> QRect:
    """The part of a row where a click changes its value."""
    if not _fits_beside(row, rect.width() - 2 * theme.MARGIN):
        return rect.adjusted(0, theme.ROW_HEIGHT - 2, 0, 0)
    width = round(text_width(row.value, theme.font())) + _GAP + theme.MARGIN
    return rect.adjusted(rect.width() - width, 0, 0, 0)


def target_at(row: PanelRow, rect: QRect, x: int) -> Hashable:
    """What a click at `x` selects."""
    right = rect.right() - theme.MARGIN
    for target, (_, width) in zip(reversed(row.cells), _columns(row), strict=False):
        if x > (right := right - width) + _GAP // 2:
            return target
    return row.target


def _paint_columns(painter: QPainter, row: PanelRow, line: QRect) -> int:
    """Returns the width that is left."""
    room = line.width()
    for cell, width in _columns(row):
        draw_text_line(
            painter, QRect(line.x(), line.y(), room, line.height()), cell, theme.font(), 1
        )
        room -= width
    return room


def _columns(row: PanelRow) -> Iterator[tuple[str, int]]:
    """From the right, each with its width."""
    least = row.column_width if "\t" in row.value else 0
    for cell in reversed(row.value.split("\t") if row.value else []):
        yield cell, max(round(text_width(cell, theme.font())) + _GAP, least)


def _font(row: PanelRow) -> QFont:
    if row.style is RowStyle.HEADING or row.style is RowStyle.TITLE:
        return theme.font(theme.SMALL if row.style is RowStyle.HEADING else theme.TITLE, bold=True)
    return theme.font()


def _fits_beside(row: PanelRow, width: int) -> bool:
    if row.style in (RowStyle.ENTRY, RowStyle.HEADING):
        return True
    value = text_width(row.value, theme.font())
    return value < width / 5 or text_width(row.text, _font(row)) + _GAP + value <= width


def _wrapped_height(text: str, width: int) -> int:
    return QFontMetrics(theme.font()).boundingRect(QRect(0, 0, width, 0), _WRAPPED, text).height()

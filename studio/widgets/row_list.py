"""The list widget of the side panels, and the code that measures and paints its rows."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache
from typing import Any, Final, Generic, TypeAlias, TypeVar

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

_EDITOR_WIDTH: Final = 96
Index: TypeAlias = QModelIndex | QPersistentModelIndex
_BATCH: Final = 120
"""A longer list is measured this many rows at a time, between frames."""
_BOTTOM_MARGIN: Final = 8
_HOVER_EVENTS: Final = QEvent.Type.MouseMove, QEvent.Type.Leave
T = TypeVar("T")
_GAP: Final = 12
_SWATCH: Final = 12
_PLOT_HEIGHT: Final = 112
_HEADING_SPACE: Final = 12
_PADDING: Final = 4
_WRAPPED: Final = Qt.TextFlag.TextWordWrap.value


class RowList(QListView):
    """A scrolling list of `PanelRow`s, which the user can click and edit."""

    _hovered = -1
    chosen = Signal(object)
    """Emitted with a row's payload when the user clicks the row or presses Enter on it."""
    edited = Signal(object, str)
    """Emitted with an editable value's key and its new text when the user changes it."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.selected: Hashable = None
        self._model = _RowModel(self)
        self.setModel(self._model)
        self.setItemDelegate(_RowHeightDelegate(self))
        self.setMouseTracking(True)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setBatchSize(_BATCH)
        self.editor = ValueEditor(self.viewport(), self.edited.emit)

    @property
    def rows(self) -> Sequence[PanelRow]:
        return self._model.rows

    def show_rows(self, rows: Sequence[PanelRow], selected: Hashable = None) -> None:
        """Show `rows`, and highlight those with the payload `selected`. Keep scroll and focus."""
        old, width = self.rows, self.viewport().width()
        if (rows is old or rows == old) and selected == self.selected:
            return
        self.selected = selected
        mode = QListView.LayoutMode
        self.setLayoutMode(mode.Batched if len(rows) > _BATCH else mode.SinglePass)
        self._model.replace(rows)
        self.viewport().update()
        if len(rows) != len(old) or any(
            old_row is not row and row_height(old_row, width) != row_height(row, width)
            for old_row, row in zip(old, rows, strict=True)
        ):
            self.scheduleDelayedItemsLayout()

    def height_for_rows(self, rows: int = _BATCH) -> int:
        """Return the height that the list needs to show its first `rows` rows."""
        width = self.viewport().width()
        return sum(row_height(row, width) for row in self.rows[:rows]) + _BOTTOM_MARGIN

    def scroll_to_payload(self, payload: Hashable) -> None:
        """Scroll the row with `payload` to the top, unless it is already in the upper half."""
        number = next((n for n, row in enumerate(self.rows) if row.payload == payload), None)
        if number is not None:
            self.executeDelayedItemsLayout()
            index = self._model.index(number)
            if not 0 <= self.visualRect(index).top() < self.viewport().height() / 2:
                self.scrollTo(index, QListView.ScrollHint.PositionAtTop)

    def number_of(self, key: Hashable) -> int | None:
        """Return the index of the row whose editable value has `key`, or None."""
        rows = enumerate(self.rows)
        return next((n for n, row in rows if row.editable and row.editable.key == key), None)

    def edit_value(self, key: Hashable) -> None:
        """Start editing the value that has `key`."""
        if (number := self.number_of(key)) is not None and (value := self.rows[number].editable):
            self.executeDelayedItemsLayout()
            self.scrollTo(index := self._model.index(number))
            self.editor.start_editing(value, self.visualRect(index))

    def draw_row(
        self, painter: QPainter, row: PanelRow, rect: QRect, fill: str | None, *, outlined: bool
    ) -> None:
        paint_row(painter, row, rect, fill, outlined=outlined, underlined=row.editable is not None)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint all visible rows in one pass. A delegate call for each would double the time."""
        area, viewport = event.rect(), self.viewport()
        first = self.indexAt(area.topLeft())
        if not first.isValid():
            return
        pointed_at = {self.currentIndex().row() if self.hasFocus() else -1, self._hovered}
        width, top = viewport.width(), self.visualRect(first).top()
        with QPainter(viewport) as painter:
            for number in range(first.row(), len(self.rows)):
                if top > area.bottom():
                    break
                row = self.rows[number]
                box = QRect(0, top, width, height := row_height(row, width))
                is_selected = row.payload is not None and row.payload == self.selected
                fill = "selection_fill" if is_selected else "rule" if row.marked else None
                clickable = row.payload is not None or row.editable is not None
                self.draw_row(painter, row, box, fill, outlined=clickable and number in pointed_at)
                top += height

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in _HOVER_EVENTS:
            at = event.position().toPoint() if isinstance(event, QMouseEvent) else None
            hovered = -1 if at is None else self.indexAt(at).row()
            if hovered != self._hovered:
                self._hovered = hovered
                self.viewport().update()
        return super().viewportEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Wrap the rows again if the width changed, as it does when a scroll bar appears."""
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.scheduleDelayedItemsLayout()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        index = self.indexAt(at := event.position().toPoint())
        if index.isValid() and event.button() is Qt.MouseButton.LeftButton:
            row, box = self.rows[index.row()], self.visualRect(index)
            on_value = value_rect(row, box).contains(at)
            self._activate(row, _payload_at(row, box, at.x()), edit=on_value)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space
        if event.key() in keys and (index := self.currentIndex()).isValid():
            row = self.rows[index.row()]
            self._activate(row, row.payload, edit=event.key() == Qt.Key.Key_Space)
        else:
            super().keyPressEvent(event)

    def _activate(self, row: PanelRow, payload: Hashable, *, edit: bool) -> None:
        if row.editable is not None and (edit or payload is None):
            self.edit_value(row.editable.key)
        elif payload is not None:
            self.chosen.emit(payload)


class LazyRowList(RowList):
    """A list for thousands of one-line rows. It makes only the rows that are visible."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setUniformItemSizes(True)

    def show_items(
        self, items: Sequence[T], make_row: Callable[[T], PanelRow], selected: Hashable
    ) -> None:
        self.selected = selected
        self._model.replace(_LazyRows(items, make_row))
        self.viewport().update()


def row_height(row: PanelRow, width: int) -> int:
    """Return a row's height at `width`. A value that does not fit beside its text wraps below."""
    return theme.ROW_HEIGHT if row.style is RowStyle.ENTRY else _measure_height(row, width)


def paint_row(
    painter: QPainter,
    row: PanelRow,
    rect: QRect,
    fill: str | None,
    *,
    outlined: bool,
    underlined: bool = False,
) -> None:
    """Paint `row` in `rect`. `fill` names a theme colour, or is None for no fill."""
    painter.save()
    top = _HEADING_SPACE if row.style is RowStyle.HEADING else 0
    if fill or outlined:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(theme.pen("edge") if outlined else Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(fill) if fill else Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(QRectF(rect).adjusted(6.5, top + 1.5, -6.5, -0.5), 5, 5)
    area = rect.adjusted(theme.MARGIN + row.indent * theme.INDENT, top, -theme.MARGIN, 0)
    line = QRect(area.x(), area.y(), area.width(), theme.ROW_HEIGHT)
    painter.setFont(theme.font())
    if row.bar:
        bar = QRectF(line.x() - 4, line.y() + 3, row.bar * (line.width() + 8), line.height() - 5)
        painter.fillRect(bar, theme.colour("selection", 0.16))
    if row.swatch:
        painter.fillRect(line.x(), line.center().y() - 5, _SWATCH, _SWATCH, QColor(row.swatch))
        line.setLeft(line.left() + _SWATCH + 8)
    if underlined:
        painter.setPen(theme.pen("edge", dashed=True))
        right = line.right()
        y = line.bottom() - 3.5 if _fits_beside(row, area.width()) else area.bottom() - 3.5
        width = text_width(row.value, theme.font())
        left = right - width if _fits_beside(row, area.width()) else line.left() + _GAP
        painter.drawLine(QLineF(left, y, min(left + width, right), y))
    if row.style is RowStyle.NOTE:
        painter.setPen(theme.colour(row.value_colour))
        area.setWidth(_paint_columns(painter, row, line))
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


class ValueEditor(QLineEdit):
    """Edits a row's value in place: toggles it, offers a menu, or shows a text box."""

    left_unchanged = Signal(object, bool)
    """Emitted with the key when Enter (True) or Escape (False) closes it with no edit."""

    def __init__(self, viewport: QWidget, on_edit: Callable[[Hashable, str], object]) -> None:
        super().__init__(viewport, alignment=Qt.AlignmentFlag.AlignRight)
        self.setObjectName("value_editor")
        self.setAccessibleName("New value")
        self._viewport, self._on_edit = viewport, on_edit
        self._menu = QMenu(viewport)
        self.value: EditableValue | None = None
        """The value that is being typed."""
        self.hide()

    def start_editing(self, value: EditableValue, row: QRect) -> None:
        if len(value.options) == 2 and value.text in value.options:
            self._on_edit(value.key, value.options[value.options[0] == value.text])
        elif value.options:
            self._show_menu(value, row)
        else:
            self.value = value
            self.setGeometry(row.adjusted(row.width() - _EDITOR_WIDTH - 6, 1, -6, 0))
            self.setText(value.text)
            self.selectAll()
            self.show()
            self.setFocus()

    def event(self, event: QEvent) -> bool:
        """Take the Escape key before the window can treat it as a shortcut."""
        overridden = event.type() is QEvent.Type.ShortcutOverride
        if overridden and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            value, accept = self.value, event.key() != Qt.Key.Key_Escape
            if not self.finish(accept=accept) and value is not None:
                self.left_unchanged.emit(value.key, accept)
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        reasons = Qt.FocusReason
        if event.reason() not in (reasons.PopupFocusReason, reasons.ActiveWindowFocusReason):
            self.finish(accept=True)

    def _show_menu(self, value: EditableValue, row: QRect) -> None:
        self._menu.clear()
        for option in value.options:
            entry = self._menu.addAction(menu_text(option))
            entry.triggered.connect(lambda _=False, text=option: self._on_edit(value.key, text))
            if option == value.text:
                self._menu.setActiveAction(entry)
        corner = row.bottomRight()
        corner.setX(corner.x() - self._menu.sizeHint().width())
        self._menu.popup(self._viewport.mapToGlobal(corner))

    def finish(self, *, accept: bool) -> bool:
        """Close the text box. Return True if that made an edit."""
        value, self.value = self.value, None
        if self.hasFocus():
            self._viewport.setFocus()
        self.hide()
        if not accept or value is None or self.text() == value.text:
            return False
        self._on_edit(value.key, self.text())
        return True


class _RowModel(QAbstractListModel):
    """The Qt model of a `RowList`. It supplies the tooltips and the text for screen readers."""

    rows: Sequence[PanelRow] = ()

    def replace(self, rows: Sequence[PanelRow]) -> None:
        """Set the rows without a model reset, which would lose the scroll position."""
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
            return tooltip(row.text, row.value, row.hint)
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return f"{row.text} {row.value}".strip()
        return None


class _RowHeightDelegate(QStyledItemDelegate):
    """Tells Qt the height of each row. `RowList.paintEvent` does the painting."""

    def __init__(self, row_list: RowList) -> None:
        super().__init__(row_list)
        self._row_list = row_list

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        width = self._row_list.viewport().width()
        return QSize(width, row_height(self._row_list.rows[index.row()], width))


class _LazyRows(Sequence[PanelRow], Generic[T]):
    """A sequence that makes the row for an item each time that the row is read."""

    def __init__(self, items: Sequence[T], make_row: Callable[[T], PanelRow]) -> None:
        self._items, self._make_row = items, make_row

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Any) -> Any:
        found = self._items[index]
        return [*map(self._make_row, found)] if isinstance(index, slice) else self._make_row(found)


@lru_cache(maxsize=4096)
def _measure_height(row: PanelRow, width: int) -> int:
    width -= 2 * theme.MARGIN + row.indent * theme.INDENT
    if row.style is RowStyle.PLOT:
        return _PLOT_HEIGHT
    if row.style is RowStyle.NOTE:
        width -= sum(column_width for _, column_width in _columns(row))
        return _wrapped_height(row.text, width) + 2 * _PADDING
    below = 0 if _fits_beside(row, width) else _wrapped_height(row.value, width - _GAP) + _PADDING
    extra = {RowStyle.HEADING: _HEADING_SPACE, RowStyle.TITLE: _PADDING}.get(row.style, 0)
    return theme.ROW_HEIGHT + extra + below


def value_rect(row: PanelRow, rect: QRect) -> QRect:
    """Return the part of a row where a click edits its value."""
    if not _fits_beside(row, rect.width() - 2 * theme.MARGIN):
        return rect.adjusted(0, theme.ROW_HEIGHT - 2, 0, 0)
    width = round(text_width(row.value, theme.font())) + _GAP + theme.MARGIN
    return rect.adjusted(rect.width() - width, 0, 0, 0)


def _payload_at(row: PanelRow, rect: QRect, x: int) -> Hashable:
    """Return the payload of the column at `x`, or else the row's own."""
    right = rect.right() - theme.MARGIN
    for payload, (_, width) in zip(reversed(row.cells), _columns(row), strict=False):
        if x > (right := right - width) + _GAP // 2:
            return payload
    return row.payload


def _paint_columns(painter: QPainter, row: PanelRow, line: QRect) -> int:
    """Paint the columns of a row's value from the right. Return the width left for its text."""
    free_width = line.width()
    for cell, width in _columns(row):
        box = QRect(line.x(), line.y(), free_width, line.height())
        draw_text_line(painter, box, cell, theme.font(), align=1)
        free_width -= width
    return free_width


def _columns(row: PanelRow) -> Iterator[tuple[str, int]]:
    """Yield the text and width of each column of a row's value, from right to left."""
    min_width = row.column_width if "\t" in row.value else 0
    for cell in reversed(row.value.split("\t") if row.value else []):
        yield cell, max(round(text_width(cell, theme.font())) + _GAP, min_width)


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

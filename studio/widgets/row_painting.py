"""Measures and paints one `PanelRow`. A value that does not fit beside its text wraps below it."""

from collections.abc import Hashable, Iterator
from functools import lru_cache
from typing import Final

from PySide6.QtCore import QLineF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter

from studio import theme
from studio.models.rows import PanelRow, RowStyle
from studio.widgets.text import draw_text_line, elide, text_width

_GAP: Final = 12
_SWATCH: Final = 12
_INDENT: Final = 14
_HEADING_SPACE: Final = 12
_PADDING: Final = 4
_WRAPPED: Final = Qt.TextFlag.TextWordWrap.value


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

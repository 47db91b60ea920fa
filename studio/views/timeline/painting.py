"""One pyqtgraph item that paints every lane, and of each only what is in range."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import partial
from typing import Final, TypeVar

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QTransform

from studio import theme
from studio.views.timeline.lanes import Bar, Lane, Level, Mark
from studio.widgets.text import elided, width_of

T = TypeVar("T", Bar, Mark, Level)

BAR_TINT: Final = 0.26
_LEAST_LABELLED: Final = 26
_MOST_LEVELS: Final = 300
"""A curve with more changes in view than this is thinned."""


class LanesItem(pg.GraphicsObject):  # type: ignore[misc]
    """Lane `n` lies from y = n to n + 1. Painting is in pixels, so that text keeps its shape."""

    def __init__(self) -> None:
        super().__init__()
        self.lanes: list[Lane] = []
        self.now = 0.0
        self.gaps: Sequence[tuple[float, float]] = ()

    def boundingRect(self) -> QRectF:
        return QRectF(self.viewRect() or QRectF())

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: object) -> None:
        view, to_pixels = self.boundingRect(), painter.worldTransform()
        painter.setWorldTransform(QTransform())
        painter.setFont(theme.font(theme.SMALL))

        def box(lane: int, start: float, end: float | None) -> QRectF:
            left, right = max(start, view.left()), self.now if end is None else end
            return to_pixels.mapRect(QRectF(left, lane, max(min(right, view.right()) - left, 0), 1))

        def visible(items: Sequence[T]) -> Sequence[T]:
            first, last = (
                bisect_right(items, t, key=lambda item: item[0])
                for t in (view.left(), view.right())
            )
            return items[max(first - 1, 0) : last]

        for number, lane in enumerate(self.lanes):
            for bar in visible(lane.bars):
                if bar.end is None or bar.end >= view.left():
                    _paint_bar(painter, bar, box(number, bar.start, bar.end))
            marks = [mark for mark in visible(lane.marks) if mark.t >= view.left()]
            ends = [*(mark.t for mark in marks[1:]), view.right()]
            for mark, end in zip(marks, ends, strict=False):
                _paint_mark(painter, mark, box(number, mark.t, end))
            _paint_levels(painter, visible(lane.levels), partial(box, number))
            for start, end in self.gaps:
                painter.fillRect(box(number, start, end), theme.ink("panel", 0.8))


def _paint_bar(painter: QPainter, bar: Bar, box: QRectF) -> None:
    inset = 2 if bar.label else box.height() / 2 - 3
    box = QRectF(box.x(), box.y() + inset, max(box.width() - 1.5, 3), box.height() - 2 * inset)
    painter.setPen(Qt.PenStyle.NoPen)
    for coat in (theme.ink("panel"), theme.ink(bar.colour, BAR_TINT if bar.label else 0.75)):
        painter.setBrush(coat)
        painter.drawRoundedRect(box, 3, 3)
    _write(painter, bar.label, "text", box.adjusted(7, 0, -3, 0))


def _paint_mark(painter: QPainter, mark: Mark, box: QRectF) -> None:
    x, y, size = box.left(), box.center().y(), 7 if mark.label else 5
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.ink("fails" if mark.label else "dim"))
    corners = ((x - size, y), (x, y - size), (x + size, y), (x, y + size))
    painter.drawPolygon([QPointF(*corner) for corner in corners])
    _write(painter, mark.label, "fails", box.adjusted(size + 5, 0, -size, 0))


def _paint_levels(
    painter: QPainter, levels: Sequence[Level], box_of: Callable[[float, float | None], QRectF]
) -> None:
    points = []
    levels = [*levels[: -1 : len(levels) // _MOST_LEVELS + 1], *levels[-1:]]
    for level, end in zip(levels, [*(level.t for level in levels[1:]), None], strict=False):
        box = box_of(level.t, end).adjusted(0, 5, 0, -5)
        y = box.bottom() - level.height * box.height()
        points += [QPointF(box.left(), y), QPointF(box.right(), y)]
        if width_of(level.label, painter.font()) + 8 < box.width():
            clear = QRectF(box.left() + 4, y if level.height > 0.5 else y - 14, box.width(), 14)
            _write(painter, level.label, "dim", clear)
    painter.setPen(theme.pen("selection", 1.4))
    painter.drawPolyline(points)


def _write(painter: QPainter, text: str, ink: str, box: QRectF) -> None:
    if text and box.width() >= _LEAST_LABELLED:
        painter.setPen(theme.ink(ink))
        shown = elided(text, painter.font(), box.width() - 1)
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, shown)

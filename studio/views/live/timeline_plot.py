"""The timeline's plot, and what lies under the pointer in it."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cache, partial
from math import inf
from typing import Final, TypeVar

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QHelpEvent, QMouseEvent, QPainter, QPixmap, QTransform
from PySide6.QtWidgets import QToolTip

from goap.expr.values import format_value
from studio import theme
from studio.models.wording import seconds
from studio.views.live.timeline_lanes import Lane, LaneBar, LaneMark, LanePoint, describe_replan
from studio.widgets.icons import icon
from studio.widgets.plot import ScrubPlot
from studio.widgets.text import draw_text_line, elide, text_width, tooltip

# MERGED: One pyqtgraph item that paints every lane, and of each only what is in range.

T = TypeVar("T", bound=LaneBar | LaneMark | LanePoint)

BAR_TINT: Final = 0.26
_LEAST_ROUNDED, _LEAST_LABELLED = 9, 26
_MARK, _BUTTON, _LABEL_PITCH = 7, 19, 90
_MARK_PITCH: Final = 16
"""With fewer pixels than this for each mark in view, they are drawn as ticks."""


class LanesItem(pg.GraphicsObject):  # type: ignore[misc]
    """Lane `n` lies from y = n to n + 1. Painting is in pixels, so that text keeps its shape."""

    def __init__(self) -> None:
        super().__init__()
        self.lanes: list[Lane] = []
        self.now = 0.0
        self.gaps: Sequence[tuple[float, float]] = ()
        self.unread: Sequence[tuple[float, float]] = ()
        """The stretches whose events are still being read."""
        self.current: float | None = None
        """The time of the replan whose plan is in view."""
        self._pointed: float | None = None
        self.buttons: dict[float, QRectF] = {}
        """Beside those two replans, in pixels: a click steps that search."""

    def point_at(self, replan: float | None) -> None:
        if replan != self._pointed:
            self._pointed = replan
            self.update()

    def button_at(self, at: QPointF) -> float | None:
        return next((t for t, box in self.buttons.items() if box.contains(at)), None)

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

        self.buttons = {}
        for number, lane in enumerate(self.lanes):
            if not view.top() - 1 < number < view.bottom():
                continue
            for bar in visible(lane.bars):
                if bar.end is None or bar.end >= view.left():
                    _paint_bar(painter, bar, box(number, bar.start, bar.end))
            marks = [mark for mark in visible(lane.marks) if mark.t >= view.left()]
            ends = [*(mark.t for mark in marks[1:]), view.right()]
            is_crowded = len(marks) * _MARK_PITCH > to_pixels.mapRect(view).width()
            for mark, end in zip(marks, ends, strict=False):
                if is_crowded:
                    _paint_tick(painter, mark, box(number, mark.t, end))
                    continue
                room = box(number, mark.t, end)
                offered = bool(lane.choices) and mark.t in (self.current, self._pointed)
                _paint_mark(painter, mark, room, _BUTTON + 2 if offered else 0)
                if offered:
                    corner = room.left() + _MARK + 3, room.center().y() - _BUTTON / 2
                    self.buttons[mark.t] = QRectF(*corner, _BUTTON, _BUTTON)
            _paint_levels(painter, visible(lane.levels), partial(box, number))
        for button in self.buttons.values():
            _paint_button(painter, button)
        for label, stretches in (("events lost", self.gaps), ("reading…", self.unread)):
            for start, end in stretches:
                if max(start, view.left()) < min(end, view.right()):
                    area = box(0, start, end) | box(len(self.lanes) - 1, start, end)
                    _paint_gap(painter, area, label)


def _paint_button(painter: QPainter, box: QRectF) -> None:
    painter.setPen(theme.pen("edge"))
    painter.setBrush(theme.colour("card"))
    painter.drawRoundedRect(box, 4, 4)
    painter.drawPixmap(box.adjusted(2, 2, -2, -2).toRect(), _step_symbol(theme.colours()))


@cache
def _step_symbol(_: theme.Colours) -> QPixmap:
    return icon("debug-step-into", "text").pixmap(2 * (_BUTTON - 4))


def _paint_gap(painter: QPainter, box: QRectF, label: str) -> None:
    painter.fillRect(box, theme.colour("panel", 0.85))
    painter.fillRect(box, QBrush(theme.colour("line"), Qt.BrushStyle.BDiagPattern))
    _write(painter, label, "dim", box.adjusted(6, 0, 0, 0))


def _paint_bar(painter: QPainter, bar: LaneBar, box: QRectF) -> None:
    inset = 2 if bar.label else box.height() / 2 - 3
    is_thin = box.width() < _LEAST_ROUNDED
    width = max(box.width() - (0.5 if is_thin else 1.5), 2)
    box = QRectF(box.x(), box.y() + inset, width, box.height() - 2 * inset)
    painter.setPen(Qt.PenStyle.NoPen)
    tint = theme.colour(
        bar.colour, 0.75 if not bar.label or (is_thin and bar.colour == "fails") else BAR_TINT
    )
    for coat in (
        (theme.colour("panel"), tint) if bar.series is None else [theme.series_colour(bar.series)]
    ):
        painter.setBrush(coat)
        painter.drawRect(box) if is_thin else painter.drawRoundedRect(box, 3, 3)
    _write(painter, bar.label, "text", room := box.adjusted(7, 0, -3, 0))
    if bar.label.startswith("✗") and room.width() < _LEAST_LABELLED and not is_thin:
        painter.setPen(theme.colour("text"))
        painter.drawText(box.adjusted(-4, 0, 4, 0), Qt.AlignmentFlag.AlignCenter, "✗")


def _paint_tick(painter: QPainter, mark: LaneMark, box: QRectF) -> None:
    height = 16 if mark.colour == "fails" else 10 if mark.label else 5
    tick = QRectF(box.left() - 1, box.center().y() - height / 2, 2, height)
    painter.fillRect(tick, theme.colour(mark.colour))


def _paint_mark(painter: QPainter, mark: LaneMark, box: QRectF, indent: float) -> None:
    x, y, size = box.left(), box.center().y(), _MARK if mark.label else _MARK - 2
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(mark.colour))
    corners = ((x - size, y), (x, y - size), (x + size, y), (x, y + size))
    painter.drawPolygon([QPointF(*corner) for corner in corners])
    _write(painter, mark.label, mark.colour, box.adjusted(size + 5 + indent, 0, -size, 0))


def _paint_levels(
    painter: QPainter, levels: Sequence[LanePoint], box_of: Callable[[float, float | None], QRectF]
) -> None:
    points, free = [], -inf
    for level, end in zip(levels, [*(level.t for level in levels[1:]), None], strict=False):
        box = box_of(level.t, end).adjusted(0, 5, 0, -5)
        y = box.bottom() - level.height * box.height()
        points += [QPointF(box.left(), y), QPointF(box.right(), y)]
        if box.left() >= free and text_width(level.label, painter.font()) + 8 < box.width():
            free = box.left() + _LABEL_PITCH
            clear = QRectF(box.left() + 4, y if level.height > 0.5 else y - 14, box.width(), 14)
            _write(painter, level.label, "dim", clear)
    painter.setPen(theme.pen("selection", 1.4))
    painter.drawPolyline(points)


def _write(painter: QPainter, text: str, ink: str, box: QRectF) -> None:
    if text and box.width() >= _LEAST_LABELLED:
        painter.setPen(theme.colour(ink))
        font = painter.font()
        draw_text_line(painter, box, elide(text, font, round(box.width()) - 1), font)


NAMES_WIDTH, AXIS_HEIGHT = 112, 20
_SNAP_PIXELS: Final = 7


class LanesPlot(ScrubPlot):
    stepped = Signal(float)
    """The button beside a replan was clicked: its time."""

    def __init__(self) -> None:
        super().__init__("Timeline", x_axis_side="top")
        self.item = LanesItem()
        self.view_box.addItem(self.item)
        self.view_box.invertY()
        self.grid.setContentsMargins(4, 0, 14, 2)
        self.x_axis.setHeight(AXIS_HEIGHT)
        self.x_axis.setGrid(130)
        self.y_axis.setWidth(NAMES_WIDTH)
        self._dragging = False

    def snapped(self, t: float) -> float:
        """A time close to a replan or a note means that one."""
        marks = filter(None, (self._mark_near(lane, t) for lane in self.item.lanes))
        return min((mark.t for mark in marks), key=lambda near: abs(near - t), default=t)

    def description(self, at: QPointF) -> list[str]:
        if self.item.button_at(at) is not None:
            return ["Step this search"]
        lane, t = self._under(at)
        if lane is None:
            return []
        if mark := self._mark_near(lane, t):
            said = (
                describe_replan(lane.choices[lane.marks.index(mark)])
                if lane.choices
                else [mark.label]
            )
            return [f"At {seconds(mark.t)}", *said]
        if count := bisect_right(lane.changes, t, key=lambda change: change.t):
            change = lane.changes[count - 1]
            origin = change.writer and f"Written by {change.writer} at {seconds(change.t)}"
            return [f"{lane.name} = {format_value(change.value)}", origin]
        for bar in lane.bars:
            if bar.start <= t <= (end := self.item.now if bar.end is None else bar.end):
                return [bar.label, f"From {seconds(bar.start)}, for {seconds(end - bar.start)}"]
        return []

    def mousePressEvent(self, event: QMouseEvent) -> None:
        replan = self.item.button_at(event.position())
        self._dragging = replan is None
        super().mousePressEvent(event) if replan is None else self.stepped.emit(replan)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._dragging = False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragging:
            super().mouseMoveEvent(event)
            return
        on_button = self.item.button_at(event.position()) is not None
        lane, t = self._under(event.position())
        if not on_button:
            mark = self._mark_near(lane, t) if lane and lane.choices else None
            if mark or not (lane and lane.choices):
                self.item.point_at(mark.t if mark else None)
        shapes = Qt.CursorShape
        self.viewport().setCursor(shapes.PointingHandCursor if on_button else shapes.SizeHorCursor)

    def leaveEvent(self, event: QEvent) -> None:
        self.item.point_at(None)

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return bool(super().viewportEvent(event))
        QToolTip.showText(event.globalPos(), tooltip(*self.description(QPointF(event.pos()))), self)
        return True

    def _under(self, at: QPointF) -> tuple[Lane | None, float]:
        point, lanes = self.view_box.mapSceneToView(at), self.item.lanes
        return lanes[int(point.y())] if 0 <= point.y() < len(lanes) else None, point.x()

    def _mark_near(self, lane: Lane, t: float) -> LaneMark | None:
        reach = _SNAP_PIXELS * self.view_box.viewPixelSize()[0]
        after = bisect_right(lane.marks, t, key=lambda mark: mark.t)
        near = (m for m in lane.marks[max(after - 1, 0) : after + 1] if abs(m.t - t) <= reach)
        return min(near, key=lambda mark: abs(mark.t - t), default=None)

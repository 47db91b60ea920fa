"""The timeline's plot: it paints the lanes, and handles the mouse over them."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from math import inf
from typing import Final, TypeVar

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QBrush,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPixmap,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip

from goap.expr.values import format_value
from studio import theme
from studio.models.wording import seconds
from studio.views.live.timeline_lanes import Lane, LaneBar, LaneMark, LanePoint, describe_replan
from studio.widgets.icons import icon
from studio.widgets.plot import ScrubPlot
from studio.widgets.text import draw_text_line, elide, text_width, tooltip

T = TypeVar("T", bound=LaneBar | LaneMark | LanePoint)
BAR_TINT: Final = 0.26
_MIN_TRIP_WIDTH, _MIN_ROUNDED_WIDTH, _MIN_LABEL_WIDTH = 3, 9, 26
_MARK_RADIUS, _BUTTON_SIZE, _LABEL_SPACING = 7, 19, 90
_MIN_MARK_SPACING: Final = 16
"""If each visible mark has fewer pixels than this, marks are drawn as thin ticks."""
NAMES_WIDTH, AXIS_HEIGHT = 112, 20
_SNAP_PIXELS: Final = 7


class LanesPlot(ScrubPlot):
    """The plot that holds the lanes, with their tooltips and the buttons beside replans."""

    step_requested = Signal(float)
    """Emitted with a replan's time when the user clicks the button beside it."""
    agent_clicked = Signal(str)
    """Emitted with an agent's name when the user clicks its lane or its name."""
    scrolled = Signal(int)
    """Emitted with a number of lanes when the user turns the mouse wheel over their names."""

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

    def snap(self, t: float) -> float:
        """Return the time of a replan or note within a few pixels of `t`, or else `t`."""
        marks = filter(None, (self._mark_near(lane, t) for lane in self.item.lanes))
        return min((mark.t for mark in marks), key=lambda near: abs(near - t), default=t)

    def tooltip_lines(self, at: QPointF) -> list[str]:
        """Return lines that describe the button, mark, fact value or bar at the pixel `at`."""
        if self.item.button_at(at) is not None:
            return ["Step this search"]
        lane, t = self._lane_and_time_at(at)
        if lane is None:
            return []
        if mark := self._mark_near(lane, t):
            choice = lane.choices[lane.marks.index(mark)] if lane.choices else None
            return [f"At {seconds(mark.t)}", *(describe_replan(choice) if choice else [mark.label])]
        if count := bisect_right(lane.changes, t, key=lambda change: change.t):
            change = lane.changes[count - 1]
            origin = change.writer and f"Written by {change.writer} at {seconds(change.t)}"
            return [f"{lane.name} = {format_value(change.value)}", origin]
        for bar in lane.bars:
            if bar.start <= t <= (end := self.item.now if bar.end is None else bar.end):
                travel = sum((end if stop is None else stop) - start for start, stop in bar.travel)
                parts = f"Travel {seconds(travel)}, work {seconds(end - bar.start - travel)}"
                whole = f"From {seconds(bar.start)}, for {seconds(end - bar.start)}"
                return [bar.label, whole, *([parts] if bar.travel else [])]
        return []

    def mousePressEvent(self, event: QMouseEvent) -> None:
        replan = self.item.button_at(event.position())
        lane, _ = self._lane_and_time_at(event.position())
        self._dragging = replan is None
        if lane is not None and lane.is_agent:
            self.agent_clicked.emit(lane.name)
            self._dragging = event.position().x() > NAMES_WIDTH
        if self._dragging:
            super().mousePressEvent(event)
        elif replan is not None:
            self.step_requested.emit(replan)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.position().x() > NAMES_WIDTH:
            super().wheelEvent(event)
        else:
            self.scrolled.emit(round(-event.angleDelta().y() / 40))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._dragging = False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragging:
            super().mouseMoveEvent(event)
            return
        on_button = self.item.button_at(event.position()) is not None
        lane, t = self._lane_and_time_at(event.position())
        if not on_button:
            mark = self._mark_near(lane, t) if lane and lane.choices else None
            if mark or not (lane and lane.choices):
                self.item.set_hovered(mark.t if mark else None)
        shapes = Qt.CursorShape
        self.viewport().setCursor(shapes.PointingHandCursor if on_button else shapes.SizeHorCursor)

    def leaveEvent(self, event: QEvent) -> None:
        self.item.set_hovered(None)

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return bool(super().viewportEvent(event))
        lines = self.tooltip_lines(QPointF(event.pos()))
        QToolTip.showText(event.globalPos(), tooltip(*lines), self)
        return True

    def _lane_and_time_at(self, at: QPointF) -> tuple[Lane | None, float]:
        point, lanes = self.view_box.mapSceneToView(at), self.item.lanes
        return lanes[int(point.y())] if 0 <= point.y() < len(lanes) else None, point.x()

    def _mark_near(self, lane: Lane, t: float) -> LaneMark | None:
        reach = _SNAP_PIXELS * self.view_box.viewPixelSize()[0]
        after = bisect_right(lane.marks, t, key=lambda mark: mark.t)
        near = (m for m in lane.marks[max(after - 1, 0) : after + 1] if abs(m.t - t) <= reach)
        return min(near, key=lambda mark: abs(mark.t - t), default=None)


class LanesItem(pg.GraphicsObject):  # type: ignore[misc]
    """A pyqtgraph item that paints the visible part of every lane.

    Lane `n` lies from y = n to n + 1. It paints in pixels, so that zooming does not stretch text.
    """

    def __init__(self) -> None:
        super().__init__()
        self.lanes: list[Lane] = []
        self.now = 0.0
        self.gaps: Sequence[tuple[float, float]] = ()
        self.unread: Sequence[tuple[float, float]] = ()
        """The time ranges whose events are still being read."""
        self.current: float | None = None
        """The time of the replan whose plan is in view."""
        self._hovered: float | None = None
        self.buttons: dict[float, QRectF] = {}
        """The "Step this search" buttons of the current and the hovered replan, by its time."""

    def set_hovered(self, replan: float | None) -> None:
        if replan != self._hovered:
            self._hovered = replan
            self.update()

    def button_at(self, at: QPointF) -> float | None:
        """Return the time of the replan whose button is at the pixel `at`, or None."""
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
            index_after = partial(bisect_right, items, key=lambda item: item[0])
            return items[max(index_after(view.left()) - 1, 0) : index_after(view.right())]

        self.buttons = {}
        for number, lane in enumerate(self.lanes):
            if not view.top() - 1 < number < view.bottom():
                continue
            for bar in visible(lane.bars):
                if bar.end is None or bar.end >= view.left():
                    trips = [box(number, *trip) for trip in bar.travel]
                    _paint_bar(painter, bar, box(number, bar.start, bar.end), trips)
            marks = [mark for mark in visible(lane.marks) if mark.t >= view.left()]
            ends = [*(mark.t for mark in marks[1:]), view.right()]
            is_crowded = len(marks) * _MIN_MARK_SPACING > to_pixels.mapRect(view).width()
            for mark, end in zip(marks, ends, strict=False):
                area = box(number, mark.t, end)
                if lane.is_agent or is_crowded:
                    (_paint_pin if lane.is_agent else _paint_tick)(painter, mark, area)
                    continue
                has_button = bool(lane.choices) and mark.t in (self.current, self._hovered)
                _paint_mark(painter, mark, area, _BUTTON_SIZE + 2 if has_button else 0)
                if has_button:
                    corner = area.left() + _MARK_RADIUS + 3, area.center().y() - _BUTTON_SIZE / 2
                    self.buttons[mark.t] = QRectF(*corner, _BUTTON_SIZE, _BUTTON_SIZE)
            _paint_levels(painter, visible(lane.levels), partial(box, number))
        _paint_buttons(painter, self.buttons.values())
        for label, ranges in (("events lost", self.gaps), ("reading…", self.unread)):
            for start, end in ranges:
                if max(start, view.left()) < min(end, view.right()):
                    area = box(0, start, end) | box(len(self.lanes) - 1, start, end)
                    _paint_gap(painter, area, label)


def _paint_buttons(painter: QPainter, boxes: Iterable[QRectF]) -> None:
    painter.setPen(theme.pen("edge"))
    painter.setBrush(theme.colour("card"))
    for box in boxes:
        painter.drawRoundedRect(box, 4, 4)
        painter.drawPixmap(box.adjusted(2, 2, -2, -2).toRect(), _step_icon(theme.colours()))


@cache
def _step_icon(_: theme.Colours) -> QPixmap:
    """Return the icon of a replan's button. The argument keys the cache by theme."""
    return icon("debug-step-into", "text").pixmap(2 * (_BUTTON_SIZE - 4))


def _paint_gap(painter: QPainter, box: QRectF, label: str) -> None:
    painter.fillRect(box, theme.colour("panel", 0.85))
    painter.fillRect(box, QBrush(theme.colour("line"), Qt.BrushStyle.BDiagPattern))
    _paint_label(painter, label, "dim", box.adjusted(6, 0, 0, 0))


def _paint_bar(painter: QPainter, bar: LaneBar, box: QRectF, trips: Sequence[QRectF]) -> None:
    """Paint a bar. `trips`, the parts spent travelling, are hollow with a dashed bottom line."""
    inset = 2 if bar.label else box.height() / 2 - 3
    is_thin = box.width() < _MIN_ROUNDED_WIDTH
    width = max(box.width() - (0.5 if is_thin else 1.5), 2)
    box = QRectF(box.x(), box.y() + inset, width, box.height() - 2 * inset)
    painter.setPen(Qt.PenStyle.NoPen)
    is_strong = not bar.label or (is_thin and bar.colour == "fails")
    tinted = [theme.colour("panel"), theme.colour(bar.colour, 0.75 if is_strong else BAR_TINT)]
    for brush in tinted if bar.series is None else [theme.series_colour(bar.series, fades=True)]:
        painter.setBrush(brush)
        painter.drawRect(box) if is_thin else painter.drawRoundedRect(box, 3, 3)
    for hollow in (trip & box for trip in trips if (trip & box).width() >= _MIN_TRIP_WIDTH):
        painter.fillRect(hollow, theme.colour("panel", 0.8))
        painter.setPen(theme.pen(bar.colour, 1.4, dashed=True))
        painter.drawLine(hollow.bottomLeft(), hollow.bottomRight())
    _paint_label(painter, bar.label, "text", area := box.adjusted(7, 0, -3, 0))
    if bar.label.startswith("✗") and area.width() < _MIN_LABEL_WIDTH and not is_thin:
        painter.setPen(theme.colour("text"))
        painter.drawText(box.adjusted(-4, 0, 4, 0), Qt.AlignmentFlag.AlignCenter, "✗")


def _paint_tick(painter: QPainter, mark: LaneMark, box: QRectF) -> None:
    height = 16 if mark.colour == "fails" else 10 if mark.label else 5
    tick = QRectF(box.left() - 1, box.center().y() - height / 2, 2, height)
    painter.fillRect(tick, theme.colour(mark.colour))


def _paint_pin(painter: QPainter, mark: LaneMark, box: QRectF) -> None:
    """Paint a mark that lies on a bar, as a small triangle with an outline."""
    x, y = box.left(), box.top()
    painter.setPen(theme.pen("panel"))
    painter.setBrush(theme.colour(mark.colour))
    painter.drawPolygon([QPointF(x - 5, y), QPointF(x + 5, y), QPointF(x, y + 9)])


def _paint_mark(painter: QPainter, mark: LaneMark, box: QRectF, indent: float) -> None:
    x, y, size = box.left(), box.center().y(), _MARK_RADIUS if mark.label else _MARK_RADIUS - 2
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(mark.colour))
    corners = ((x - size, y), (x, y - size), (x + size, y), (x, y + size))
    painter.drawPolygon([QPointF(*corner) for corner in corners])
    _paint_label(painter, mark.label, mark.colour, box.adjusted(size + 5 + indent, 0, -size, 0))


def _paint_levels(
    painter: QPainter, levels: Sequence[LanePoint], box_of: Callable[[float, float | None], QRectF]
) -> None:
    points, next_label_x = [], -inf
    for level, end in zip(levels, [*(level.t for level in levels[1:]), None], strict=False):
        box = box_of(level.t, end).adjusted(0, 5, 0, -5)
        y = box.bottom() - level.height * box.height()
        points += [QPointF(box.left(), y), QPointF(box.right(), y)]
        if box.left() >= next_label_x and text_width(level.label, painter.font()) + 8 < box.width():
            next_label_x = box.left() + _LABEL_SPACING
            label_box = QRectF(box.left() + 4, y if level.height > 0.5 else y - 14, box.width(), 14)
            _paint_label(painter, level.label, "dim", label_box)
    painter.setPen(theme.pen("selection", 1.4))
    painter.drawPolyline(points)


def _paint_label(painter: QPainter, text: str, colour: str, box: QRectF) -> None:
    if text and box.width() >= _MIN_LABEL_WIDTH:
        painter.setPen(theme.colour(colour))
        font = painter.font()
        draw_text_line(painter, box, elide(text, font, round(box.width()) - 1), font)

"""A small plot of a curve, whose points can be dragged, added and removed."""

import math
from collections.abc import Iterable
from typing import Final

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QWidget

from goap.search.result import format_rounded
from studio import theme
from studio.models.rows import Curve
from studio.widgets.text import draw_text_line, elide, tooltip

_RADIUS, _REACH, _AXIS_HEIGHT = 4, 10, 18
_MIN_POINTS: Final = 2
_MIN_STEPS: Final = 30
"""A dragged point snaps to the largest power of ten that gives an axis this many steps."""


class CurveEditor(QWidget):
    """Shows a `Curve`, with a line at the present value of its input."""

    changed = Signal(object, object)
    """Emitted with the new curve, and a token that is the same throughout one drag."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, visible=False, mouseTracking=True)
        self.setAccessibleName("Curve")
        self.curve = Curve((), ((0, 0), (1, 1)), "", (), None)
        self._area = QRectF()
        """The range of values that is plotted. It stays the same during a drag."""
        self._pointed: int | None = None
        self.drag: object = None

    def show_curve(self, curve: Curve) -> None:
        if self.drag is None and curve != self.curve:
            self.curve, self._pointed = curve, None
            xs, ys = zip(*curve.points, strict=True)
            (left, right), (low, high) = _range((*xs, *curve.bounds)), _range((0, *ys))
            self._area = QRectF(left, low, right - left, 1.25 * (high - low))
            advice = "Drag a point. Double-click to add one, or to remove one."
            self.setToolTip(tooltip(advice if curve.path else ""))
            self.update()

    def position_of(self, index: int) -> QPointF:
        return self._transform().map(QPointF(*self.curve.points[index]))

    def paintEvent(self, event: QPaintEvent) -> None:
        curve, box, area = self.curve, self._box(), self._area
        points = [*map(self.position_of, range(len(curve.points)))]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.pen("rule"))
            painter.setBrush(theme.colour("background"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(8.5, 2.5, -8.5, -2.5), 5, 5)
            painter.setPen(theme.pen("line"))
            painter.drawLine(QLineF(box.bottomLeft(), box.bottomRight()))
            label = curve.label
            if curve.now is not None:
                x = self._transform().map(QPointF(curve.now, 0)).x()
                x, label = (
                    min(max(x, box.left()), box.right()),
                    f"{label} {format_rounded(curve.now)}",
                )
                painter.setPen(theme.pen("edge", dashed=True))
                painter.drawLine(QLineF(x, box.top(), x, box.bottom()))
            painter.setPen(theme.pen("selection", 1.6))
            start, end = QPointF(box.left(), points[0].y()), QPointF(box.right(), points[-1].y())
            painter.drawPolyline([start, *points, end])
            for index, point in enumerate(points):
                painter.setBrush(theme.colour("selection" if index == self._pointed else "panel"))
                painter.drawEllipse(point, _RADIUS, _RADIUS)
            if self._pointed is not None:
                x, y = map(format_rounded, curve.points[self._pointed])  # type: ignore[assignment]
                label = f"{curve.label} {x} → {y}"
            painter.setFont(font := theme.font(theme.SMALL))
            painter.setPen(theme.colour("dim"))
            axis = QRectF(box.left(), box.bottom() + 3, box.width(), _AXIS_HEIGHT)
            texts = format_rounded(area.left()), label, format_rounded(area.right())
            for align, text in zip((0, 0.5, 1), texts, strict=True):
                draw_text_line(painter, axis, elide(text, font, 0.7 * box.width()), font, align)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._point_at(event.position())
        if self.curve.path and self._pointed is not None:
            self.drag = object()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.drag is None or (index := self._pointed) is None:
            self._point_at(event.position())
            return
        (x, y), points = self._value_at(event.position()), [*self.curve.points]
        is_in_order = all(p[0] < x for p in points[:index]) and all(
            p[0] > x for p in points[index + 1 :]
        )
        points[index] = x if is_in_order else points[index][0], y
        self._change(points, self.drag)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.drag = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._point_at(event.position())
        points = dict(self.curve.points)
        if self._pointed is None:
            points.setdefault(*self._value_at(event.position()))
        elif len(points) > _MIN_POINTS:
            del points[self.curve.points[self._pointed][0]]
        self._pointed = None
        self._change(sorted(points.items()), None)

    def _change(self, points: Iterable[tuple[float, float]], token: object) -> None:
        if self.curve.path and (curve := self.curve._replace(points=(*points,))) != self.curve:
            self.curve = curve._replace(now=None)  # So that the next `show_curve` fits the axes.
            self.update()
            self.changed.emit(curve, token)

    def _box(self) -> QRectF:
        return QRectF(self.rect()).adjusted(20, 10, -20, -_AXIS_HEIGHT - 6)

    def _transform(self) -> QTransform:
        box, area = self._box(), self._area
        scaled = QTransform.fromTranslate(box.left(), box.bottom())
        scaled.scale(box.width() / area.width(), -box.height() / area.height())
        return scaled.translate(-area.left(), -area.top())

    def _value_at(self, position: QPointF) -> tuple[float, float]:
        box, area = self._box(), self._area
        across = (position.x() - box.left()) / box.width()
        up = max(box.bottom() - position.y(), 0) / box.height()
        x, y = area.left() + across * area.width(), area.top() + up * area.height()
        return _snapped(x, area.width()), _snapped(y, area.height())

    def _point_at(self, position: QPointF) -> None:
        away = [
            QLineF(self.position_of(n), position).length() for n in range(len(self.curve.points))
        ]
        self._pointed = away.index(min(away)) if min(away) <= _REACH else None
        can_drag = self.curve.path and self._pointed is not None
        self.setCursor(Qt.CursorShape.SizeAllCursor if can_drag else Qt.CursorShape.ArrowCursor)
        self.update()


def _range(values: tuple[float, ...]) -> tuple[float, float]:
    low, high = min(values), max(values)
    return low, high if high > low else low + 10


def _snapped(value: float, span: float) -> float:
    return round(value, -math.floor(math.log10(span / _MIN_STEPS))) + 0.0

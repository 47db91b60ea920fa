"""Paints a route on the map: an arrow for each trip (leg), and step numbers at each stop."""

from collections.abc import Callable
from typing import Final, TypeAlias

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from goap.model.targets import Point
from studio import theme
from studio.models.route import Leg, LegStatus, Route
from studio.views.world.symbols import RADIUS
from studio.widgets.text import draw_text_line, text_width

ToPixel: TypeAlias = Callable[[Point], QPointF]

_LINES: Final = {
    LegStatus.FINISHED: ("edge", 1.2),
    LegStatus.AHEAD: ("plan", 1.6),
    LegStatus.RUNNING: ("plan", 3.2),
}
"""The colour and width of a leg. They are painted in this order."""
_BADGES: Final = {
    LegStatus.FINISHED: ("edge", "card", "dim"),
    LegStatus.AHEAD: ("plan", "plan_fill", "plan"),
    LegStatus.RUNNING: ("plan", "plan", "background"),
}
"""The colours of the outline, the fill and the text of a stop's numbers."""
_BADGE_HEIGHT, _ARROWHEAD = 17, 12
_MAX_VISITS_SHOWN: Final = 3
_LANE_OFFSET: Final = 3
"""Each leg keeps this far to its right, so that the way there and the way back both show."""


def paint_legs(painter: QPainter, route: Route, pixel_of: ToPixel, agent: QPointF | None) -> None:
    """Paint an arrow for each trip. The current one starts at the pixel `agent`, if given."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for status in _LINES:
        trips = {(leg.start, leg.end): None for leg in route.legs if route.status(leg) is status}
        for start, end in (map(pixel_of, trip) for trip in trips):
            if status is LegStatus.RUNNING and agent is not None:
                painter.setPen(theme.pen(*_LINES[LegStatus.FINISHED]))
                painter.drawLine(start, agent)
                _paint_arrow(painter, QLineF(agent, end), *_LINES[status])
            else:
                _paint_arrow(painter, QLineF(start, end), *_LINES[status])


def paint_stops(
    painter: QPainter, route: Route, pixel_of: ToPixel, boxes: list[QRectF], radius: float
) -> None:
    """Paint step numbers beside each stop. Avoid `boxes`, and append the areas used to that list.

    A stop that is visited many times lists the next few visits.
    """
    visits: dict[Point, list[Leg]] = {}
    for leg in route.legs:
        visits.setdefault(leg.end, []).append(leg)
    font, reach = theme.font(theme.SMALL, bold=True), QPointF(RADIUS - 4, RADIUS - 4)
    boxes += (QRectF(at - reach, at + reach) for at in map(pixel_of, visits))
    painter.setFont(font)
    for position, legs in visits.items():
        left = [leg for leg in legs if route.status(leg) is not LegStatus.FINISHED] or legs
        text = ", ".join(leg.numbers for leg in left[:_MAX_VISITS_SHOWN])
        text += "…" * (len(left) > _MAX_VISITS_SHOWN)
        outline, fill, ink = _BADGES[route.status(left[0])]
        at, width = pixel_of(position), max(text_width(text, font) + 10, _BADGE_HEIGHT)
        box = QRectF(at.x() + RADIUS - 3, at.y() - RADIUS - 3, width, _BADGE_HEIGHT)
        left_of = -width - 2 * (RADIUS - 3)
        rows = 0, _BADGE_HEIGHT, -_BADGE_HEIGHT / 2, _BADGE_HEIGHT * 3 / 2
        places = [box.translated(x, y) for y in rows for x in (0, left_of)]
        box = next((each for each in places if not any(map(each.intersects, boxes))), box)
        painter.setPen(theme.pen(outline, 1.4))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(at, radius, radius)
        painter.setBrush(theme.colour(fill))
        painter.drawRoundedRect(box, _BADGE_HEIGHT / 2, _BADGE_HEIGHT / 2)
        painter.setPen(theme.colour(ink))
        draw_text_line(painter, box, text, font, 0.5)
        boxes.append(box)


def _paint_arrow(painter: QPainter, line: QLineF, colour: str, width: float) -> None:
    """Paint a line between two markers, with its arrowhead in the middle, clear of their names."""
    if line.length() < 2 * RADIUS + _ARROWHEAD:
        return
    along = (line.p2() - line.p1()) / line.length()
    line = line.translated(QPointF(-along.y(), along.x()) * _LANE_OFFSET)
    painter.setPen(theme.pen(colour, width))
    painter.drawLine(line.p1() + along * RADIUS, line.p2() - along * RADIUS)
    middle, side = line.center(), QPointF(-along.y(), along.x()) * (3 + width)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(colour))
    half = along * _ARROWHEAD / 2
    painter.drawPolygon([middle - half + side, middle + half, middle - half - side])

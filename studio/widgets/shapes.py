"""The outlines of nodes, and the curves and arrowheads of edges."""

import math
from collections.abc import Sequence
from enum import Enum, auto
from typing import Final

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from studio import theme

ARROWHEAD: Final = 8
"""The length of an arrowhead."""
BANNER_POINT: Final = 16
"""The width of a banner's pointed end, in pixels."""


class ArrowheadStyle(Enum):
    """How an edge ends: in two strokes, a filled triangle or a crossbar."""

    OPEN = auto()
    FULL = auto()
    BAR = auto()


def card_path(rect: QRectF, radius: float = theme.RADIUS) -> QPainterPath:
    path = QPainterPath()
    path.addRoundedRect(rect, radius, radius)
    return path


def pill_path(rect: QRectF) -> QPainterPath:
    return card_path(rect, rect.height() / 2)


def banner_path(rect: QRectF) -> QPainterPath:
    """Return the outline of a rectangle whose right side ends in a point."""
    body = rect.adjusted(0, 0, -BANNER_POINT, 0)
    point = QPointF(rect.right(), rect.center().y())
    path = QPainterPath()
    path.addPolygon([body.topLeft(), body.topRight(), point, body.bottomRight(), body.bottomLeft()])
    path.closeSubpath()
    return path


def curve_path(points: Sequence[QPointF]) -> QPainterPath:
    """Return a Bézier path. `points` holds the start, then three points for each segment."""
    path = QPainterPath(points[0])
    for at in range(1, len(points) - 2, 3):
        path.cubicTo(points[at], points[at + 1], points[at + 2])
    return path


def rounded_path(points: Sequence[QPointF], radius: float = theme.RADIUS) -> QPainterPath:
    """Return the straight lines between `points`, with rounded corners."""
    path = QPainterPath(points[0])
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        start, end = (QLineF(corner, other) for other in (before, after))
        for line in (start, end):
            line.setLength(min(radius, line.length() / 2))
        path.lineTo(start.p2())
        path.quadTo(corner, end.p2())
    path.lineTo(points[-1])
    return path


def paint_arrowhead(
    painter: QPainter, style: ArrowheadStyle, end: QPointF, tip: QPointF, colour: str, width: float
) -> None:
    """Paint an arrowhead that continues a line from its `end` to `tip`."""
    left, _, right = corners = _arrowhead_corners(end, tip)
    if style is ArrowheadStyle.FULL:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(colour))
        painter.drawPolygon(corners)
        return
    painter.setPen(theme.pen(colour, width or 1.2))
    if style is ArrowheadStyle.OPEN:
        painter.drawLines([QLineF(end, tip), QLineF(left, tip), QLineF(right, tip)])
    else:
        ahead = (tip - (left + right) / 2) * 0.7
        painter.drawLines([QLineF(end, (left + right) / 2 + ahead)])
        painter.setPen(theme.pen(colour, 2))
        painter.drawLines([QLineF(left + ahead, right + ahead)])


def _arrowhead_corners(end: QPointF, tip: QPointF) -> list[QPointF]:
    along = tip - end
    along *= ARROWHEAD / (math.hypot(along.x(), along.y()) or 1)
    across = QPointF(-along.y(), along.x()) * 0.45
    return [tip - along + across, tip, tip - along - across]

"""Outlines and arrowheads for a canvas."""

import math
from collections.abc import Sequence
from enum import Enum, auto
from typing import Final

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from goap.analysis.graph.layout import ARROWHEAD
from studio import theme

BANNER_POINT: Final = 16


class ArrowheadStyle(Enum):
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
    body = rect.adjusted(0, 0, -BANNER_POINT, 0)
    point = QPointF(rect.right(), rect.center().y())
    path = QPainterPath()
    path.addPolygon([body.topLeft(), body.topRight(), point, body.bottomRight(), body.bottomLeft()])
    path.closeSubpath()
    return path


def curve_path(points: Sequence[QPointF]) -> QPainterPath:
    """`points` are a start, then three for each cubic segment."""
    path = QPainterPath(points[0])
    for at in range(1, len(points) - 2, 3):
        path.cubicTo(points[at], points[at + 1], points[at + 2])
    return path


def paint_arrowhead(
    painter: QPainter, head: ArrowheadStyle, end: QPointF, tip: QPointF, ink: str, width: float
) -> None:
    """From the `end` of a line to its `tip`."""
    left, _, right = corners = _corners(end, tip)
    if head is ArrowheadStyle.FULL:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(ink))
        painter.drawPolygon(corners)
        return
    painter.setPen(theme.pen(ink, width or 1.2))
    if head is ArrowheadStyle.OPEN:
        painter.drawLines([QLineF(end, tip), QLineF(left, tip), QLineF(right, tip)])
    else:
        ahead = (tip - (left + right) / 2) * 0.7
        painter.drawLines([QLineF(end, (left + right) / 2 + ahead)])
        painter.setPen(theme.pen(ink, 2))
        painter.drawLines([QLineF(left + ahead, right + ahead)])


def _corners(end: QPointF, tip: QPointF) -> list[QPointF]:
    along = tip - end
    along *= ARROWHEAD / (math.hypot(along.x(), along.y()) or 1)
    across = QPointF(-along.y(), along.x()) * 0.45
    return [tip - along + across, tip, tip - along - across]

"""Outlines, arrows and captions for a canvas."""

import math
from collections.abc import Sequence
from enum import Enum, auto
from typing import Final

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPainterPath
from PySide6.QtWidgets import (
    QGraphicsItem,
    QGraphicsPathItem,
    QGraphicsPolygonItem,
    QGraphicsSimpleTextItem,
)

from goap.analysis.geometry import ARROWHEAD
from studio import theme
from studio.widgets.text import elided, width_of

BANNER_POINT: Final = 16


class Head(Enum):
    OPEN = auto()
    FULL = auto()
    BAR = auto()


def card(rect: QRectF, radius: float = theme.RADIUS) -> QPainterPath:
    path = QPainterPath()
    path.addRoundedRect(rect, radius, radius)
    return path


def pill(rect: QRectF) -> QPainterPath:
    return card(rect, rect.height() / 2)


def banner(rect: QRectF) -> QPainterPath:
    body = rect.adjusted(0, 0, -BANNER_POINT, 0)
    point = QPointF(rect.right(), rect.center().y())
    path = QPainterPath()
    path.addPolygon([body.topLeft(), body.topRight(), point, body.bottomRight(), body.bottomLeft()])
    path.closeSubpath()
    return path


class Caption(QGraphicsSimpleTextItem):
    """One line of plain text, centred vertically in `box` and elided to its width."""

    def __init__(self, parent: QGraphicsItem, box: QRectF, font: QFont, align: float = 0) -> None:
        """`align` runs from 0, at the left, to 1, at the right."""
        super().__init__(parent)
        self.setFont(font)
        self._box = box
        self._align = align

    def write(self, text: str, ink: str) -> None:
        font, box = self.font(), self._box
        shown = elided(text, font, box.width())
        self.setText(shown)
        self.setBrush(theme.ink(ink))
        left = box.left() + self._align * (box.width() - width_of(shown, font))
        self.setPos(left, box.center().y() - QFontMetricsF(font).height() / 2)


class Arrow(QGraphicsPathItem):
    def __init__(self, points: Sequence[QPointF], tip: QPointF) -> None:
        """The head follows the `curve` of `points`."""
        super().__init__(curve(points))
        self._head = QGraphicsPolygonItem(_corners(points[-1], tip), self)
        self._head.setPen(Qt.PenStyle.NoPen)

    def stroke(self, ink: str, *, strong: bool = False, dashed: bool = False) -> None:
        self.setPen(theme.pen(ink, 2.2 if strong else 1.2, dashed=dashed))
        self._head.setBrush(theme.ink(ink))
        self.setZValue(-1 if strong else -2)


def curve(points: Sequence[QPointF]) -> QPainterPath:
    """`points` are a start, then three for each cubic segment."""
    path = QPainterPath(points[0])
    for at in range(1, len(points) - 2, 3):
        path.cubicTo(points[at], points[at + 1], points[at + 2])
    return path


def paint_head(
    painter: QPainter, head: Head, end: QPointF, tip: QPointF, ink: str, width: float
) -> None:
    """From the `end` of a line to its `tip`."""
    left, _, right = corners = _corners(end, tip)
    if head is Head.FULL:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.ink(ink))
        painter.drawPolygon(corners)
        return
    painter.setPen(theme.pen(ink, width or 1.2))
    if head is Head.OPEN:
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

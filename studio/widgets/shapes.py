"""Outlines, arrows and captions for a canvas: stock items, which Qt paints without Python."""

import math
from collections.abc import Sequence
from typing import Final

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainterPath, QPolygonF
from PySide6.QtWidgets import (
    QGraphicsItem,
    QGraphicsPathItem,
    QGraphicsPolygonItem,
    QGraphicsSimpleTextItem,
)

from studio import theme
from studio.widgets.text import elided, width_of

BANNER_POINT: Final = 16
ARROWHEAD: Final = 8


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
    def __init__(self, curve: Sequence[QPointF], tip: QPointF) -> None:
        """`curve` is a start, then three points for each cubic segment; the head follows it."""
        path = QPainterPath(curve[0])
        for at in range(1, len(curve) - 2, 3):
            path.cubicTo(curve[at], curve[at + 1], curve[at + 2])
        super().__init__(path)
        along = tip - curve[-1]
        along *= ARROWHEAD / (math.hypot(along.x(), along.y()) or 1)
        across = QPointF(-along.y(), along.x()) * 0.45
        corners = QPolygonF([tip, tip - along + across, tip - along - across])
        self._head = QGraphicsPolygonItem(corners, self)
        self._head.setPen(Qt.PenStyle.NoPen)

    def stroke(self, ink: str, *, strong: bool = False, dashed: bool = False) -> None:
        self.setPen(theme.pen(ink, 2.2 if strong else 1.2, dashed=dashed))
        self._head.setBrush(theme.ink(ink))
        self.setZValue(-1 if strong else -2)

"""A card of the search tree on the canvas, with the arrow that leads to it.

Cards are made anew at every step, so each is one item, which does its work only if it is in sight.
"""

from typing import Any, Final

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsItem, QGraphicsRectItem

from goap.analysis.geometry import ARROWHEAD
from studio import theme
from studio.views.search.cards import Card
from studio.widgets import shapes
from studio.widgets.text import draw_line, elided, tooltip, width_of

_WIDTH, _HEIGHT, _PADDING, _TAG_HEIGHT = 224, 68, 11, 15
_COLUMN_PITCH: Final = _WIDTH + 50
_TIGHT_PITCH, _LOOSE_PITCH, _COLUMN_HEIGHT = _HEIGHT + 15, _HEIGHT + 50, 480
_FACE: Final = QRectF(-_WIDTH / 2, -_HEIGHT / 2, _WIDTH, _HEIGHT)
_LEFT, _MIDDLE, _RIGHT = 0.0, 0.5, 1.0


class CardItem(QGraphicsRectItem):
    def __init__(self, card: Card, centre: QPointF, *, selected: bool) -> None:
        super().__init__(_FACE.adjusted(-2, -_TAG_HEIGHT / 2 - 2, 2, 2))
        self.card, self._selected = card, selected
        self.setPos(centre)
        self.setToolTip(tooltip(f"{card.title} · {card.status}", card.change, card.sum, card.tag))

    def paint(self, painter: QPainter, *_: object) -> None:
        card, small = self.card, theme.font(theme.SMALL)
        outline = "selection" if self._selected else card.ink if card.ink != "dim" else "line"
        strong = self._selected or card.current
        painter.setPen(theme.pen(outline, 2.4 if strong else 1, dashed=card.ghost))
        ground = "plan_ground" if card.current else "background" if card.ghost else "card"
        painter.setBrush(theme.ink(ground))
        painter.drawRoundedRect(_FACE, theme.RADIUS, theme.RADIUS)

        ink = "dim" if card.ghost else "text"
        top = QRectF(_FACE.left() + _PADDING, _FACE.top() + 7, _WIDTH - 2 * _PADDING, 20)
        bottom = top.translated(0, 35)
        lines = [
            (top, theme.font(theme.LARGE, bold=True), card.title, ink, _LEFT),
            (top.translated(0, 18), small, card.change, "dim", _LEFT),
            (
                bottom.adjusted(0, 0, -width_of(card.status, small) - 6, 0),
                small,
                card.sum,
                ink,
                _LEFT,
            ),
            (bottom, small, card.status, card.ink, _RIGHT),
        ]
        if card.tag:
            width = width_of(card.tag, small) + 14
            box = QRectF(_FACE.right() - 8 - width, _FACE.top() - 8, width, _TAG_HEIGHT)
            painter.setPen(theme.pen(card.tag_ink))
            painter.setBrush(theme.ink("background"))
            painter.drawRoundedRect(box, _TAG_HEIGHT / 2, _TAG_HEIGHT / 2)
            lines.append((box, small, card.tag, card.tag_ink, _MIDDLE))
        for box, font, text, colour, side in lines:
            painter.setFont(font)
            painter.setPen(theme.ink(colour))
            draw_line(painter, box, elided(text, font, box.width()), font, side)


class Arrows(QGraphicsRectItem):
    """All of them, under the cards."""

    def __init__(self, pairs: list[tuple[CardItem, CardItem]]) -> None:
        super().__init__()
        self._pairs = sorted(pairs, key=lambda pair: pair[1].card.on_path)
        self.setZValue(-1)
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemUsesExtendedStyleOption)
        area = QRectF()
        for parent, child in pairs:
            area |= parent.sceneBoundingRect() | child.sceneBoundingRect()
        self.setRect(area)

    def paint(self, painter: QPainter, option: Any, *_: object) -> None:
        left, right = option.exposedRect.left(), option.exposedRect.right()
        # A hairline is quickest to draw, but is one of the screen's own pixels, however small.
        plain = 0 if painter.device().devicePixelRatioF() == 1 else 1
        for parent, child in self._pairs:
            start = parent.pos() + QPointF(_WIDTH / 2, 0)
            tip = child.pos() - QPointF(_WIDTH / 2 + 1, 0)
            if tip.x() < left or start.x() > right:
                continue
            end, card = tip - QPointF(ARROWHEAD, 0), child.card
            bend = QPointF((end.x() - start.x()) * 0.6, 0)
            ink, width = ("plan", 2.2) if card.on_path else ("edge", plain)
            line = shapes.curve([start, start + bend, end - bend, end])
            painter.strokePath(line, theme.pen(ink, width, dashed=card.ghost))
            shapes.paint_head(painter, shapes.Head.FULL, end, tip, ink, width)


def centre_of(column: int, row: int, rows: int) -> QPointF:
    """The middle card of every column is on one line, which the path therefore follows."""
    pitch = min(max(_COLUMN_HEIGHT / rows, _TIGHT_PITCH), _LOOSE_PITCH)
    return QPointF(column * _COLUMN_PITCH, (row - (rows - 1) // 2) * pitch)

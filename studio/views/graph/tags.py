"""Names for a graph that is seen from afar: as on a map, the most telling of those that fit."""

from functools import lru_cache
from typing import Final

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from goap.analysis.graph.model import GraphNode, NodeKind
from studio import theme
from studio.views.graph.drawing import name_of
from studio.views.graph.node_painting import MIDDLE, write
from studio.views.graph.style import GraphStyle
from studio.widgets.text import text_width

_FONT_SIZE, _HEIGHT, _PADDING, _WIDEST = 10, 14, 3, 120
_LEAST_ZOOM: Final = 0.1
_MOST_TRIED: Final = 200


def name_tags(looks: GraphStyle, zoom: float) -> list[tuple[GraphNode, QRectF]]:
    """Each with its place in the drawing, times `zoom`. None overlaps, and panning moves none."""
    boxes = looks.drawing.boxes
    goals = [node for node in boxes if node.kind is NodeKind.GOAL] if zoom >= _LEAST_ZOOM else []
    rest = list(boxes) if goals and len(boxes) <= _MOST_TRIED else []
    wanted = dict.fromkeys([*looks.selected, *looks.planned, *goals, *rest])
    named = sorted(wanted, key=lambda n: n.kind is NodeKind.FACT and n not in looks.selected)
    return _placed(tuple((node, boxes[node].getRect()) for node in named[:_MOST_TRIED]), zoom)


def paint_tags(painter: QPainter, looks: GraphStyle, zoom: float) -> None:
    painter.save()
    painter.scale(1 / zoom, 1 / zoom)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for node, box in name_tags(looks, zoom):
        ink = looks.inks.get(node)
        painter.setPen(theme.pen(ink or "line"))
        painter.setBrush(theme.colour("background" if node.kind is NodeKind.FACT else "card"))
        painter.drawRoundedRect(box, 3, 3)
        plain = "dim" if looks.fades(node) else "text"
        write(painter, box, name_of(node), theme.font(_FONT_SIZE), ink or plain, MIDDLE)
    painter.restore()


@lru_cache(maxsize=4)
def _placed(
    nodes: tuple[tuple[GraphNode, tuple[float, ...]], ...], zoom: float
) -> list[tuple[GraphNode, QRectF]]:
    placed: list[tuple[GraphNode, QRectF]] = []
    for node, rect in nodes:
        own = QRectF(*(side * zoom for side in rect))
        width = min(text_width(name_of(node), theme.font(_FONT_SIZE)), _WIDEST) + 2 * _PADDING
        box = QRectF(0, 0, width, _HEIGHT)
        box.moveCenter(own.center())
        box |= own
        if not any(box.intersects(other) for _, other in placed):
            placed.append((node, box))
    return placed

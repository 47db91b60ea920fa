"""Paints the part of a drawing that lies in a rectangle.

Nothing is made for what is out of sight, so opening, selecting and panning cost the same however
large the graph is. From afar, where much is in sight, boxes and edges go in a few batches.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from goap.analysis.graph.layout import Edge
from goap.analysis.graph.model import EdgeKind, GraphNode
from studio import theme
from studio.views.graph.drawing import Drawing
from studio.views.graph.node_painting import MIDDLE, outline_of, paint_node, write
from studio.views.graph.style import GraphStyle
from studio.views.graph.tags import paint_tags
from studio.widgets import shapes

MIN_TEXT_ZOOM: Final = 0.45
_FADED, _FADED_PLAN = 0.38, 0.72
"""The plan stays legible, since a change to the selection shows in it."""
_MOST_FINE_EDGES: Final = 150
"""A graph with more edges has its plain ones as hairlines."""
STROKES: Final = {
    EdgeKind.REQUIRES: ("edge", shapes.ArrowheadStyle.OPEN),
    EdgeKind.PRODUCES: ("produces", shapes.ArrowheadStyle.FULL),
    EdgeKind.USES_UP: ("uses_up", shapes.ArrowheadStyle.BAR),
    EdgeKind.CALLABLE: ("edge", shapes.ArrowheadStyle.OPEN),
}
"""Each kind differs in shape as well as in ink; the last is dashed."""


@dataclass(frozen=True, slots=True)
class Glide:
    """Nodes on their way from an earlier layout."""

    offsets: Mapping[GraphNode, QPointF]
    share: float
    """Of the way that is behind them."""


def paint_close(painter: QPainter, looks: GraphStyle, area: QRectF, glide: Glide | None) -> None:
    drawing, diagram = looks.drawing, looks.drawing.diagram
    arrived = glide.share**4 if glide else 1.0
    edges = [edge for edge in drawing.edges_in(area) if looks.shows(edge)]
    for edge in sorted(edges, key=looks.edge_weight):
        painter.setOpacity(arrived * _opacity(looks.edge_fades(edge), edge in looks.lit))
        _paint_edge(painter, looks, edge)
    for edge in edges:
        if (at := drawing.routes[edge].label) is not None:
            painter.setOpacity(arrived * _opacity(looks.edge_fades(edge), edge in looks.lit))
            _paint_label(painter, drawing, edge, QPointF(*at))
    for node in drawing.nodes_in(area):
        look, corner = looks.of(node), drawing.boxes[node].topLeft()
        if glide and node in glide.offsets:
            corner += glide.offsets[node] * (1 - glide.share)
        painter.translate(corner)
        if look.faded:  # Or edges would show through it.
            painter.setOpacity(1)
            painter.fillPath(
                outline_of(node.kind, *diagram.sizes[node]), theme.colour("background")
            )
        appeared = glide.share if glide and node not in glide.offsets else 1.0
        painter.setOpacity(appeared * _opacity(look.faded, look.planned))
        paint_node(painter, diagram, node, look)
        painter.translate(-corner)


def paint_afar(painter: QPainter, looks: GraphStyle, area: QRectF, zoom: float) -> None:
    drawing = looks.drawing
    lines: defaultdict[tuple[bool, str], list[QLineF]] = defaultdict(list)
    for edge in filter(looks.shows, drawing.edges_in(area)):
        lines[looks.edge_weight(edge) > 0, looks.edge_ink(edge) or "line"].append(
            drawing.chords[edge]
        )
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(drawing.routes) <= 1000)
    for (_, ink), batch in sorted(lines.items()):
        painter.setPen(theme.pen(ink, 0))
        painter.drawLines(batch)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, on=False)
    paint_boxes(painter, looks, drawing.nodes_in(area), thin=zoom < 0.1, fading=True)
    paint_tags(painter, looks, zoom)


def paint_boxes(
    painter: QPainter, looks: GraphStyle, nodes: list[GraphNode], *, thin: bool, fading: bool
) -> None:
    """Each in the one ink that stands for it. `thin` ones are outlined, so that none vanishes."""
    boxes: defaultdict[str, list[QRectF]] = defaultdict(list)
    inks, places = looks.inks, looks.drawing.boxes
    for node in nodes:
        ink = inks.get(node) or ("line" if fading and looks.fades(node) else "edge")
        boxes[ink].append(places[node])
    for ink in sorted(boxes, key=("line", "edge", "goal", "fails", "plan", "selection").index):
        painter.setPen(theme.pen(ink, 0) if thin else Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(ink))
        painter.drawRects(boxes[ink])


def _opacity(faded: bool, planned: bool) -> float:
    return 1 if not faded else _FADED_PLAN if planned else _FADED


def _paint_edge(painter: QPainter, looks: GraphStyle, edge: Edge) -> None:
    drawing = looks.drawing
    route, kind = drawing.routes[edge], drawing.kinds[edge]
    ink, head = STROKES[kind]
    ink = looks.edge_ink(edge) or ink
    plain = 1.2 if len(drawing.routes) <= _MOST_FINE_EDGES else 0
    width = (plain, 1.6, 2.2)[looks.edge_weight(edge)]
    painter.strokePath(drawing.path(edge), theme.pen(ink, width, dashed=kind is EdgeKind.CALLABLE))
    shapes.paint_arrowhead(
        painter, head, QPointF(*route.curve[-1]), QPointF(*route.tip), ink, width
    )


def _paint_label(painter: QPainter, drawing: Drawing, edge: Edge, at: QPointF) -> None:
    box = QRectF(0, 0, *drawing.diagram.label_sizes[edge])
    box.moveCenter(at)
    painter.fillRect(box.adjusted(0, 3, 0, -3), theme.colour("background"))
    text = drawing.diagram.flow.edges[edge]["label"]
    write(painter, box, text, theme.font(theme.SMALL), "dim", MIDDLE)

"""A diagram with the user's dragged positions, indexed to find what lies in a rectangle."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Final

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainterPath

from goap.analysis.graph.flow import GraphFilter, flow_graph
from goap.analysis.graph.layout import (
    LANE_HEIGHT,
    Edge,
    EdgeRoute,
    GraphLayout,
    Point,
    Size,
    direct_route,
    lay_out,
    lay_out_columns,
)
from goap.analysis.graph.model import EdgeKind, GraphNode, NodeKind, domain_graph
from goap.expr.values import Kind
from goap.model.domain import Domain
from studio import theme
from studio.models.jobs import CancelToken
from studio.widgets import shapes
from studio.widgets.shapes import BANNER_POINT
from studio.widgets.text import text_width

# MERGED: A domain's flow through a lens, measured in the studio's fonts and laid out.

PADDING: Final = 11
TITLE_HEIGHT, LINE_HEIGHT, PILL_HEIGHT = 20, 16, 30
_WIDEST_TEXT: Final = 280
_WIDEST_LABEL: Final = 120
_MOST_BADGES: Final = 2
_ROOM_FOR_DETAIL: Final = {
    NodeKind.ACTION: "cost 88 ———",
    NodeKind.GOAL: "888 − 88 = 888",
    NodeKind.BUNDLE: "888 actions · 88 facts",
}


@dataclass(frozen=True, slots=True)
class Diagram:
    domain: Domain
    lens: GraphFilter
    flow: "nx.DiGraph[GraphNode]"
    sizes: dict[GraphNode, Size]
    label_sizes: dict[Edge, Size]
    layout: GraphLayout

    def home(self, node: GraphNode) -> GraphNode:
        """The bundle that `node` is folded into, or else the node itself."""
        found: GraphNode = self.flow.graph["bundle_of"].get(node.base, node)
        return found

    def badges(self, node: GraphNode, hidden: frozenset[EdgeKind] = frozenset()) -> list[str]:
        pairs = self.flow.nodes[node]["badges"].items()
        return [badge for badge, kind in pairs if kind not in hidden]


def build_diagram(domain: Domain, lens: GraphFilter, cancelled: CancelToken) -> Diagram:
    flow = flow_graph(domain_graph(domain), lens)
    sizes = {node: _size(domain, node, data["badges"]) for node, data in flow.nodes(data=True)}
    labels = {(a, b): _label_size(d["label"]) for a, b, d in flow.edges(data=True) if d["label"]}
    if not lens.columns:
        return Diagram(domain, lens, flow, sizes, labels, lay_out(flow, sizes, labels, cancelled))
    for node, (width, height) in sizes.items():
        if node.kind is not NodeKind.FACT:
            sizes[node] = width, max(height, flow.degree[node] * LANE_HEIGHT + 4)
    return Diagram(domain, lens, flow, sizes, labels, lay_out_columns(flow, sizes, labels))


def name_of(node: GraphNode) -> str:
    return node.name if node.value is None else f"{node.name} = {node.value}"


def shown_badges(badges: list[str]) -> list[str]:
    """The first few; the tooltip and the inspector have them all."""
    if len(badges) <= _MOST_BADGES:
        return badges
    return [*badges[: _MOST_BADGES - 1], f"and {len(badges) - _MOST_BADGES + 1} more"]


def value_width(domain: Domain, node: GraphNode) -> float:
    """Room for any likely value, so that a pill keeps its size as its fact changes."""
    fact = domain.facts[node.name]
    likely = {Kind.INT: ["8888"], Kind.FLOAT: ["888.8"], Kind.TARGET: ["a target"]}
    marked = node.value is not None or (fact.type.kind is Kind.BOOL and not fact.type.optional)
    values = ["✓"] if marked else fact.type.values or likely.get(fact.type.kind, ["none"])
    return min(max(text_width(value, theme.font(bold=True)) for value in values), _WIDEST_LABEL)


def _label_size(label: str) -> Size:
    return min(text_width(label, theme.font(theme.SMALL)) + 4, _WIDEST_LABEL), LINE_HEIGHT - 2


def _size(domain: Domain, node: GraphNode, badges: tuple[str, ...]) -> Size:
    if node.kind is NodeKind.FACT:
        name = min(text_width(name_of(node), theme.font()), _WIDEST_TEXT)
        return name + value_width(domain, node) + 2 * PADDING + 7, PILL_HEIGHT
    lines = (_ROOM_FOR_DETAIL[node.kind], *shown_badges(list(badges)))
    widths = [text_width(line, theme.font(theme.SMALL)) for line in lines]
    text = min(
        max(text_width(node.name, theme.font(theme.LARGE, bold=True)), *widths), _WIDEST_TEXT
    )
    point = BANNER_POINT - PADDING / 2 if node.kind is NodeKind.GOAL else 0
    return text + 2 * PADDING + point, TITLE_HEIGHT + LINE_HEIGHT * len(lines) + 16


OVERHANG: Final = 14
"""How far a node's step number or mark reaches beyond its box."""
_LABEL_REACH: Final = 60


class Drawing:
    def __init__(self, diagram: Diagram, pins: Mapping[GraphNode, Point]) -> None:
        self.diagram = diagram
        self.centres = dict(diagram.layout.centres)
        self.routes = dict(diagram.layout.routes)
        self.kinds: dict[Edge, EdgeKind] = {
            (a, b): data["kind"] for a, b, data in diagram.flow.edges(data=True)
        }
        self.appearances: defaultdict[GraphNode, list[GraphNode]] = defaultdict(list)
        """An enum's values and a chain's fold make one fact several nodes."""
        for node in self.centres:
            self.appearances[node.base].append(node)
        self._nodes, self._edges = list(self.centres), list(self.routes)
        self._node_rows = {node: row for row, node in enumerate(self._nodes)}
        self._edge_rows = {edge: row for row, edge in enumerate(self._edges)}
        self._node_spans = np.array([self._node_span(n) for n in self._nodes]).reshape(-1, 4)
        self._edge_spans = np.array([_span(r) for r in self.routes.values()]).reshape(-1, 4)
        self.boxes = {node: self._box(node) for node in self._nodes}
        self.chords = {edge: _chord(route) for edge, route in self.routes.items()}
        """Each edge as one straight line, for when it is seen from afar."""
        self._paths: dict[Edge, QPainterPath] = {}
        for node, centre in pins.items():
            if node in self.centres:
                self.move(node, centre)

    @cached_property
    def bounds(self) -> QRectF:
        if not self._nodes:
            return QRectF()
        nodes, both = self._node_spans, np.concatenate((self._node_spans, self._edge_spans))
        corners = (nodes[:, 0].min(), both[:, 1].min()), (nodes[:, 2].max(), both[:, 3].max())
        return QRectF(QPointF(*corners[0]), QPointF(*corners[1]))

    def shown_as(self, node: GraphNode | None) -> list[GraphNode]:
        """The nodes that stand for an action, a fact or a goal."""
        return [] if node is None else self.appearances.get(self.diagram.home(node), [])

    def nodes_in(self, area: QRectF) -> list[GraphNode]:
        return [self._nodes[row] for row in _meeting(self._node_spans, area)]

    def edges_in(self, area: QRectF) -> list[Edge]:
        return [self._edges[row] for row in _meeting(self._edge_spans, area)]

    def node_at(self, point: QPointF) -> GraphNode | None:
        near = reversed(self.nodes_in(QRectF(point, point)))
        return next((node for node in near if self.boxes[node].contains(point)), None)

    def path(self, edge: Edge) -> QPainterPath:
        if edge not in self._paths:
            self._paths[edge] = shapes.curve_path([QPointF(*at) for at in self.routes[edge].curve])
        return self._paths[edge]

    def move(self, node: GraphNode, centre: Point) -> None:
        """Its edges then run straight to it."""
        flow = self.diagram.flow
        vars(self).pop("bounds", None)
        self.centres[node] = centre
        self.boxes[node] = self._box(node)
        self._node_spans[self._node_rows[node]] = self._node_span(node)
        for edge in self.routes.keys() & {*flow.in_edges(node), *flow.out_edges(node)}:
            route = direct_route(edge, self.centres, self.diagram.sizes)
            self.routes[edge] = route if self.routes[edge].label else replace(route, label=None)
            self.chords[edge] = _chord(route)
            self._edge_spans[self._edge_rows[edge]] = _span(self.routes[edge])
            self._paths.pop(edge, None)

    def _box(self, node: GraphNode) -> QRectF:
        (x, y), (width, height) = self.centres[node], self.diagram.sizes[node]
        return QRectF(x - width / 2, y - height / 2, width, height)

    def _node_span(self, node: GraphNode) -> tuple[float, ...]:
        (x, y), (width, height) = self.centres[node], self.diagram.sizes[node]
        across, down = width / 2 + OVERHANG, height / 2 + OVERHANG
        return x - across, y - down, x + across, y + down


def _chord(route: EdgeRoute) -> QLineF:
    return QLineF(*route.curve[0], *route.tip)


def _span(route: EdgeRoute) -> tuple[float, ...]:
    xs, ys = zip(*route.curve, route.tip, route.label or route.tip, strict=True)
    across = _LABEL_REACH if route.label else OVERHANG
    return min(xs) - across, min(ys) - OVERHANG, max(xs) + across, max(ys) + OVERHANG


def _meeting(spans: NDArray[np.float64], area: QRectF) -> list[int]:
    left, top, right, bottom = spans.T
    across = (left <= area.right()) & (right >= area.left())
    rows: list[int] = np.flatnonzero(
        across & (top <= area.bottom()) & (bottom >= area.top())
    ).tolist()
    return rows

"""The geometry of the graph on screen: node sizes, their layout and dragged positions."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Final

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainterPath

from goap.analysis.graph import layout
from goap.analysis.graph.flow import GraphFilter, domain_flow
from goap.analysis.graph.layout import Edge, EdgeRoute, Point, Size
from goap.analysis.graph.model import EdgeKind, GraphNode, NodeKind, domain_graph
from goap.expr.values import Kind
from goap.model.domain import Domain
from goap.search.result import format_count
from studio import theme
from studio.models.jobs import CancelToken
from studio.widgets import shapes
from studio.widgets.text import text_width

PADDING: Final = 11
ONE_LINE_KINDS: Final = NodeKind.FACT, NodeKind.TARGET
"""The nodes that are a name beside a value. The others are cards with several lines."""
TITLE_HEIGHT, LINE_HEIGHT, _FACT_HEIGHT = 20, 16, 30
_MAX_TEXT_WIDTH, _MAX_LABEL_WIDTH = 280, 120
_USUAL_CANDIDATES: Final = 8888
"""The count that a target kind's node has room for. A game may have more than the file lists."""
_MAX_BADGES: Final = 2
_OVERHANG: Final = 14
"""How far a node's step number or problem mark extends outside its box."""
_SAMPLE_DETAILS: Final = {
    NodeKind.ACTION: "cost 88 ———",
    NodeKind.GOAL: "888 − 88 = 888",
    NodeKind.BUNDLE: "888 actions · 88 facts",
}
"""Text as wide as the line under a node's title is likely to get."""


class Drawing:
    """The laid-out graph of a domain, indexed to find the nodes and edges in a rectangle.

    Creating one can take seconds, so it is done in a background job.
    """

    def __init__(
        self,
        domain: Domain,
        graph_filter: GraphFilter,
        dragged: Mapping[GraphNode, Point],
        cancelled: CancelToken,
    ) -> None:
        self.domain, self.filter = domain, graph_filter
        self.flow = flow = domain_flow(domain, graph_filter)
        self._drawn_domain: Domain = flow.graph["domain"]
        self.graph = domain_graph(self._drawn_domain)
        """Every dependency between the drawn nodes, with or without an edge."""
        self.bundle_of: Mapping[GraphNode, GraphNode] = flow.graph["bundle_of"]
        self.kinds: dict[Edge, EdgeKind] = {(a, b): d["kind"] for a, b, d in flow.edges(data=True)}
        self.labels: dict[Edge, str] = {
            (a, b): data["label"] for a, b, data in flow.edges(data=True) if data["label"]
        }
        self.sizes = {node: self._measure(node) for node in flow}
        self._label_sizes = {edge: _label_size(label) for edge, label in self.labels.items()}
        if graph_filter.columns:
            placed = layout.lay_out_columns(flow, self.sizes, self._label_sizes)
        else:
            placed = layout.lay_out(flow, self.sizes, self._label_sizes, cancelled)
        self.centres, self.routes = dict(placed.centres), dict(placed.routes)
        self.boxes = {node: self._box(node) for node in self.centres}
        self.straight_lines = {edge: _straight_line(route) for edge, route in self.routes.items()}
        """Each edge as one straight line, for painting when zoomed out."""
        self._paths: dict[Edge, QPainterPath] = {}
        self._copies: defaultdict[GraphNode, list[GraphNode]] = defaultdict(list)
        for node in self.centres:
            for key in {node.base, self.subject(node)}:
                self._copies[key].append(node)
        self._nodes, self._edges = list(self.centres), list(self.routes)
        self._node_rows = {node: row for row, node in enumerate(self._nodes)}
        self._edge_rows = {edge: row for row, edge in enumerate(self._edges)}
        node_bounds = [self.outer_box(node).getCoords() for node in self._nodes]
        self._node_bounds = np.array(node_bounds).reshape(-1, 4)
        self._edge_bounds = np.array([*map(_route_bounds, self.routes.values())]).reshape(-1, 4)
        for node, centre in dragged.items():
            if node in self.centres:
                self.move(node, centre)

    @cached_property
    def bounds(self) -> QRectF:
        if not self._nodes:
            return QRectF()
        nodes, both = self._node_bounds, np.concatenate((self._node_bounds, self._edge_bounds))
        corners = (nodes[:, 0].min(), both[:, 1].min()), (nodes[:, 2].max(), both[:, 3].max())
        return QRectF(QPointF(*corners[0]), QPointF(*corners[1]))

    def folded(self, node: GraphNode) -> GraphNode:
        """Return the group's node that `node` is folded into, or else `node` itself."""
        return self.bundle_of.get(node.base, node)

    def subject(self, node: GraphNode) -> GraphNode:
        """Return the node that a click on `node` selects: its original, or its folded group."""
        return GraphNode(NodeKind.BUNDLE, node.name) if self.instances(node) else node.base

    def instances(self, node: GraphNode) -> int:
        """Return how many actions or facts of one schema `node` stands for, or 0 if no schema."""
        count: int = self.flow.nodes[node]["instances"]
        return count

    def note(self, node: GraphNode) -> str:
        """Return the line that names the target of an action or a goal, and says if it is held."""
        note: str = self.flow.nodes[node]["note"]
        return note

    def nodes_for(self, node: GraphNode | None) -> list[GraphNode]:
        """Return the drawn nodes that show an action, a fact or a goal. A fact may have several."""
        return [] if node is None else self._copies.get(self.folded(node), [])

    def badges(self, node: GraphNode, hidden: Collection[EdgeKind] = ()) -> list[str]:
        """Return the text lines shown on `node` in place of edges, except `hidden` edge kinds."""
        return [
            text for text, kind in self.flow.nodes[node]["badges"].items() if kind not in hidden
        ]

    def nodes_in(self, area: QRectF) -> list[GraphNode]:
        return [self._nodes[row] for row in _intersecting_rows(self._node_bounds, area)]

    def edges_in(self, area: QRectF) -> list[Edge]:
        return [self._edges[row] for row in _intersecting_rows(self._edge_bounds, area)]

    def node_at(self, point: QPointF) -> GraphNode | None:
        near = reversed(self.nodes_in(QRectF(point, point)))
        return next((node for node in near if self.boxes[node].contains(point)), None)

    def outer_box(self, node: GraphNode) -> QRectF:
        """Return the node's box, enlarged to include its step number and problem mark."""
        return self.boxes[node].adjusted(-_OVERHANG, -_OVERHANG, _OVERHANG, _OVERHANG)

    def label_box(self, edge: Edge) -> QRectF | None:
        centre = self.routes[edge].label
        return None if centre is None else _centred_box(centre, self._label_sizes[edge])

    def path(self, edge: Edge) -> QPainterPath:
        if edge not in self._paths:
            self._paths[edge] = shapes.curve_path([QPointF(*p) for p in self.routes[edge].curve])
        return self._paths[edge]

    def move(self, node: GraphNode, centre: Point) -> None:
        """Move a node, and redraw each of its edges as one direct curve."""
        vars(self).pop("bounds", None)
        self.centres[node] = centre
        self.boxes[node] = self._box(node)
        self._node_bounds[self._node_rows[node]] = self.outer_box(node).getCoords()
        for edge in self.routes.keys() & {*self.flow.in_edges(node), *self.flow.out_edges(node)}:
            route = layout.direct_route(edge, self.centres, self.sizes)
            self.routes[edge] = route if self.routes[edge].label else replace(route, label=None)
            self.straight_lines[edge] = _straight_line(route)
            self._edge_bounds[self._edge_rows[edge]] = _route_bounds(self.routes[edge])
            self._paths.pop(edge, None)

    def value_width(self, node: GraphNode) -> float:
        """Return the width of a fact's widest likely value, so that its node never changes size."""
        if node.kind is NodeKind.TARGET:
            listed = max(len(self.domain.targets.get(node.name, ())), _USUAL_CANDIDATES)
            return text_width(f"× {listed:,}", theme.font(bold=True))
        if count := self.instances(node):
            return text_width(f"{count:,} of {count:,}", theme.font(bold=True))
        fact = self._drawn_domain.facts[node.name]
        samples = {Kind.INT: ["8888"], Kind.FLOAT: ["888.8"], Kind.TARGET: ["a target"]}
        is_check = node.value is not None or (
            fact.type.kind is Kind.BOOL and not fact.type.optional
        )
        values = ["✓"] if is_check else fact.type.values or samples.get(fact.type.kind, ["none"])
        widest = max(text_width(value, theme.font(bold=True)) for value in values)
        return min(widest, _MAX_LABEL_WIDTH)

    def _measure(self, node: GraphNode) -> Size:
        if node.kind in ONE_LINE_KINDS:
            name = min(text_width(node.title, theme.font()), _MAX_TEXT_WIDTH)
            return name + self.value_width(node) + 2 * PADDING + 7, _FACT_HEIGHT
        count = self.instances(node)
        detail = format_count(count, "instance") if count else _SAMPLE_DETAILS[node.kind]
        lines = [*filter(None, (detail, self.note(node))), *limit_badges(self.badges(node))]
        widths = [text_width(line, theme.font(theme.SMALL)) for line in lines]
        widths.append(text_width(node.name, theme.font(theme.LARGE, bold=True)))
        point = shapes.BANNER_POINT - PADDING / 2 if node.kind is NodeKind.GOAL else 0
        height = TITLE_HEIGHT + LINE_HEIGHT * len(lines) + 16
        if self.filter.columns:
            height = max(height, self.flow.degree[node] * layout.LANE_HEIGHT + 4)
        return min(max(widths), _MAX_TEXT_WIDTH) + 2 * PADDING + point, height

    def _box(self, node: GraphNode) -> QRectF:
        return _centred_box(self.centres[node], self.sizes[node])


def limit_badges(badges: list[str]) -> list[str]:
    """Return the badges (text lines) that fit on a node, ending in "and N more" if some do not."""
    if len(badges) <= _MAX_BADGES:
        return badges
    return [*badges[: _MAX_BADGES - 1], f"and {len(badges) - _MAX_BADGES + 1} more"]


def _label_size(label: str) -> Size:
    return min(text_width(label, theme.font(theme.SMALL)) + 4, _MAX_LABEL_WIDTH), LINE_HEIGHT - 2


def _centred_box(centre: Point, size: Size) -> QRectF:
    return QRectF(centre[0] - size[0] / 2, centre[1] - size[1] / 2, *size)


def _straight_line(route: EdgeRoute) -> QLineF:
    return QLineF(*route.curve[0], *route.tip)


def _route_bounds(route: EdgeRoute) -> tuple[float, ...]:
    """Return the left, top, right and bottom of an edge, with room for its arrowhead and label."""
    xs, ys = zip(*route.curve, route.tip, route.label or route.tip, strict=True)
    margin = _MAX_LABEL_WIDTH / 2 if route.label else _OVERHANG
    return min(xs) - margin, min(ys) - _OVERHANG, max(xs) + margin, max(ys) + _OVERHANG


def _intersecting_rows(bounds: NDArray[np.float64], area: QRectF) -> list[int]:
    left, top, right, bottom = bounds.T
    in_x = (left <= area.right()) & (right >= area.left())
    in_y = (top <= area.bottom()) & (bottom >= area.top())
    rows: list[int] = np.flatnonzero(in_x & in_y).tolist()
    return rows

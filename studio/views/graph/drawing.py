"""A diagram with the user's dragged positions, indexed to find what lies in a rectangle."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Final

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainterPath

from goap.analysis.geometry import Edge, Point, Route, direct_route
from goap.analysis.graph import EdgeKind, Node
from studio.views.graph.diagram import Diagram
from studio.widgets import shapes

OVERHANG: Final = 14
"""How far a node's step number or mark reaches beyond its box."""
_LABEL_REACH: Final = 60


class Drawing:
    def __init__(self, diagram: Diagram, pins: Mapping[Node, Point]) -> None:
        self.diagram = diagram
        self.centres = dict(diagram.layout.centres)
        self.routes = dict(diagram.layout.routes)
        self.kinds: dict[Edge, EdgeKind] = {
            (a, b): data["kind"] for a, b, data in diagram.flow.edges(data=True)
        }
        self.appearances: defaultdict[Node, list[Node]] = defaultdict(list)
        """An enum's values and a chain's fold make one fact several nodes."""
        for node in self.centres:
            self.appearances[node.whole].append(node)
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

    def shown_as(self, node: Node | None) -> list[Node]:
        """The nodes that stand for an action, a fact or a goal."""
        return [] if node is None else self.appearances.get(self.diagram.home(node), [])

    def nodes_in(self, area: QRectF) -> list[Node]:
        return [self._nodes[row] for row in _meeting(self._node_spans, area)]

    def edges_in(self, area: QRectF) -> list[Edge]:
        return [self._edges[row] for row in _meeting(self._edge_spans, area)]

    def node_at(self, point: QPointF) -> Node | None:
        near = reversed(self.nodes_in(QRectF(point, point)))
        return next((node for node in near if self.boxes[node].contains(point)), None)

    def path(self, edge: Edge) -> QPainterPath:
        if edge not in self._paths:
            self._paths[edge] = shapes.curve([QPointF(*at) for at in self.routes[edge].curve])
        return self._paths[edge]

    def move(self, node: Node, centre: Point) -> None:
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

    def _box(self, node: Node) -> QRectF:
        (x, y), (width, height) = self.centres[node], self.diagram.sizes[node]
        return QRectF(x - width / 2, y - height / 2, width, height)

    def _node_span(self, node: Node) -> tuple[float, ...]:
        (x, y), (width, height) = self.centres[node], self.diagram.sizes[node]
        across, down = width / 2 + OVERHANG, height / 2 + OVERHANG
        return x - across, y - down, x + across, y + down


def _chord(route: Route) -> QLineF:
    return QLineF(*route.curve[0], *route.tip)


def _span(route: Route) -> tuple[float, ...]:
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

"""The geometry of the graph on screen: the sizes and positions of nodes, and routes of edges."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, reduce
from typing import Final, NamedTuple

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF

from goap.analysis.graph import layout
from goap.analysis.graph.boxes import Box, Point, Size
from goap.analysis.graph.cards import CardLine, LineKind, limit_lines
from goap.analysis.graph.flow import (
    DATA_KINDS,
    Edge,
    GraphFilter,
    domain_flow,
    joining_edges,
    plan_edges,
)
from goap.analysis.graph.model import EdgeKind, GraphNode, NodeKind
from goap.analysis.graph.routing import Port, Route, Router, direct_route
from goap.errors import CancelledError
from goap.expr.values import Kind
from goap.model.domain import Domain
from goap.search.problem import Cancelled, never_cancelled
from studio import theme
from studio.models.graph_state import Arrangement
from studio.widgets import shapes
from studio.widgets.text import text_width

PADDING, MARK_WIDTH = 9, 14
GOAL_INSET: Final = shapes.BANNER_POINT / 3
"""How much of the width of a goal's text is lost to the point of its banner."""
TITLE_HEIGHT, LINE_HEIGHT, _FACT_HEIGHT, _BOTTOM_PADDING = 26, 14, 24, 6
_MIN_WIDTH, _USUAL_WIDTH, _MAX_WIDTH = 124, 156, 230
_MAX_LINES: Final = 7
OVERHANG: Final = 14
"""How far a node's step number, badge or problem mark extends outside its box."""
_MAX_COLUMNS, _MAX_PLAN_COLUMNS, _MAX_DENSE_COLUMNS = 1.9, 2.6, 1.3
"""The longest edge that is drawn, in columns, unless a node would be left unconnected."""
_DENSE_PLAN: Final = 1.5
"""A plan with more edges for each node than this has only its shortest edges drawn."""
_FEW_EDGES: Final = 24
"""A graph with no more major edges than this has all of them drawn."""
_MAX_ROUTED, _MAX_SHOWN = 12, 40
"""How many more edges of a selected node are routed around other nodes, and are shown at all."""


class LayoutRequest(NamedTuple):
    """What decides where the nodes go, besides the graph itself."""

    view: Size
    plan: tuple[GraphNode, ...]
    """The steps and the goal, which a new layout puts in the middle of the view."""
    stored: Arrangement
    previous: "Drawing | None" = None
    """A drawing whose nodes stay where they are."""
    centre: Point = (0, 0)
    """Where a new node goes if it has no neighbours."""


class Drawing:
    """The laid-out graph of a domain, indexed to find the nodes and edges in a rectangle.

    Creating a large one takes seconds, so it is done in a background job.
    """

    def __init__(
        self,
        domain: Domain,
        graph_filter: GraphFilter,
        request: LayoutRequest,
        cancelled: Cancelled = never_cancelled,
    ) -> None:
        self.domain, self.filter = domain, graph_filter
        self.flow = flow = domain_flow(domain, graph_filter)
        self.bundle_of: Mapping[GraphNode, GraphNode] = flow.graph["bundle_of"]
        self.kinds: dict[Edge, EdgeKind] = {(a, b): d["kind"] for a, b, d in flow.edges(data=True)}
        self.lines = {n: limit_lines(d["lines"], _MAX_LINES) for n, d in flow.nodes(data=True)}
        previous = request.previous
        width = previous.arrangement.width if previous else request.stored.width
        width = width or self._column_width()
        self.sizes = {node: self._measure(node, width) for node in flow}
        remembered = self._remembered_centres(request)
        self.centres = self._place(remembered, request, cancelled)
        self.arrangement: Arrangement = Arrangement(remembered | self.centres, width)
        """The positions before any drag, with those of deleted nodes, which an undo may need."""
        self.boxes = {node: self._box(node) for node in self.centres}
        self._copies: defaultdict[GraphNode, list[GraphNode]] = defaultdict(list)
        for node in self.centres:
            for key in {node.base, self.subject(node)}:
                self._copies[key].append(node)

        self._router = Router(self._obstacles())
        self._routed: dict[tuple[Port, Port], Route] = {}
        self._plan_edges: tuple[object, dict[Edge, int], list[Edge]] = None, {}, []
        self._edges = self._lasting_edges(previous)
        if previous:
            self._keep_routes(dict(previous._routed))
        self.routes: dict[Edge, Route] = {}
        """The route of each edge that has been drawn so far."""
        for edge in (*self.plan_edges(request.plan)[1], *self._edges):
            if cancelled():
                raise CancelledError("the layout was cancelled")
            self.route(edge)
        self.lasting: dict[Edge, int] = {edge: row for row, edge in enumerate(self._edges)}
        """The edges that are drawn whatever the plan and the selection are."""
        self._nodes = list(self.centres)
        self._node_bounds = _bounds(self.outer_box(node).getCoords() for node in self._nodes)
        self._edge_bounds = _bounds(map(self._route_bounds, self._edges))

    @cached_property
    def bounds(self) -> QRectF:
        if not self._nodes:
            return QRectF()
        low, high = self._node_bounds[:, :2].min(axis=0), self._node_bounds[:, 2:].max(axis=0)
        return QRectF(QPointF(*low), QPointF(*high))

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

    def nodes_for(self, node: GraphNode | None) -> list[GraphNode]:
        """Return the drawn nodes that show an action, a fact or a goal. A fact may have several."""
        return [] if node is None else self._copies.get(self.folded(node), [])

    def nodes_in(self, area: QRectF) -> list[GraphNode]:
        return [self._nodes[row] for row in _intersecting_rows(self._node_bounds, area)]

    def edges_in(self, area: QRectF) -> list[Edge]:
        """Return the `lasting` edges that may pass through `area`."""
        return [self._edges[row] for row in _intersecting_rows(self._edge_bounds, area)]

    def node_at(self, point: QPointF) -> GraphNode | None:
        near = reversed(self.nodes_in(QRectF(point, point)))
        return next((node for node in near if self.boxes[node].contains(point)), None)

    def box_around(self, nodes: Iterable[GraphNode]) -> QRectF:
        drawn = {*map(self.folded, nodes)} & self.boxes.keys()
        return reduce(QRectF.united, map(self.boxes.__getitem__, drawn), QRectF())

    def outer_box(self, node: GraphNode) -> QRectF:
        """Return the node's box, enlarged to include its step number and problem mark."""
        return self.boxes[node].adjusted(-OVERHANG, -OVERHANG, OVERHANG, OVERHANG)

    def header_height(self, node: GraphNode) -> float:
        """Return the height above a card's lines. An action has its cost beside its name."""
        is_plain_action = node.kind is NodeKind.ACTION and not self.instances(node)
        return TITLE_HEIGHT + (0 if is_plain_action else LINE_HEIGHT)

    def plan_edges(self, plan: tuple[GraphNode, ...]) -> tuple[dict[Edge, int], list[Edge]]:
        """Return a plan's edges, as `flow.plan_edges` does, and those of them that are drawn.

        These are the short ones, the shortest that leads to each step, and any without which the
        plan would fall into pieces.
        """
        if plan != self._plan_edges[0]:
            edges = plan_edges(self.flow, plan)
            pieces: nx.utils.UnionFind[GraphNode] = nx.utils.UnionFind()
            is_dense = len(edges) > _DENSE_PLAN * len({end for edge in edges for end in edge})
            most = _MAX_DENSE_COLUMNS if is_dense else _MAX_PLAN_COLUMNS
            # An action that changes what it reads, as a walk does, is better joined by its effect.
            returns = {(a, b) for a, b in edges if a.kind in DATA_KINDS and (b, a) in edges}
            drawn, reached = [], set()
            for edge in sorted(edges, key=lambda edge: (edge in returns, self._length(edge))):
                tail, head = edge
                limit = _MAX_DENSE_COLUMNS if self.flow.edges[edge]["minor"] else most
                is_wanted = self._length(edge) <= (limit if head in reached else _MAX_PLAN_COLUMNS)
                if (is_wanted and edge not in returns) or pieces[tail] != pieces[head]:
                    pieces.union(tail, head)
                    reached.add(head)
                    drawn.append(edge)
            self._plan_edges = plan, edges, drawn
        return self._plan_edges[1:]

    def edges_of(self, nodes: Iterable[GraphNode]) -> list[Edge]:
        """Return the edges to draw while `nodes` are selected: of very many, the shortest."""
        edges = [*self.flow.in_edges(nodes), *self.flow.out_edges(nodes)]
        shown = sorted(edges, key=self._length)[:_MAX_SHOWN]
        for edge in [edge for edge in shown if edge not in self.routes][_MAX_ROUTED:]:
            self.routes[edge] = direct_route(*self._ports(edge))
        return shown + [edge for edge in edges if edge in self.lasting]

    def route(self, edge: Edge) -> Route:
        if edge not in self.routes:
            ports = self._ports(edge)
            if self.filter.columns:
                self._routed[ports] = direct_route(*ports)
            elif ports not in self._routed:
                self._routed[ports] = self._router.route(*ports)
            self.routes[edge] = self._routed[ports]
        return self.routes[edge]

    def move(self, node: GraphNode, centre: Point) -> None:
        """Move a node during a drag, and redraw each of its edges as one straight line."""
        vars(self).pop("bounds", None)
        self.centres[node] = centre
        self.boxes[node] = self._box(node)
        self._node_bounds[self._nodes.index(node)] = _bounds([self.outer_box(node).getCoords()])
        for edge in self.routes.keys() & {*self.flow.in_edges(node), *self.flow.out_edges(node)}:
            self.routes[edge] = direct_route(*self._ports(edge))
            if edge in self.lasting:
                self._edge_bounds[self.lasting[edge]] = self._route_bounds(edge)

    def _remembered_centres(self, request: LayoutRequest) -> dict[GraphNode, Point]:
        """Return the known positions. A node that replaces one, as in a rename, gets its place."""
        if (old := request.previous) is None:
            return dict(request.stored.centres)
        centres = {**old.arrangement.centres, **request.stored.centres}
        gone = [node for node in old.flow if node not in self.flow]
        for kind in {node.kind for node in gone}:
            new = [node for node in self.flow if node.kind is kind and node not in centres]
            vacant = [node for node in gone if node.kind is kind]
            if len(new) == len(vacant):
                centres |= {node: centres[was] for node, was in zip(new, vacant, strict=True)}
                continue
            by_neighbours = {frozenset(nx.all_neighbors(old.flow, was)): was for was in vacant}
            for node in new:
                if was := by_neighbours.pop(frozenset(nx.all_neighbors(self.flow, node)), None):
                    centres[node] = centres[was]
        return centres

    def _place(
        self, remembered: Mapping[GraphNode, Point], request: LayoutRequest, cancelled: Cancelled
    ) -> dict[GraphNode, Point]:
        flow, sizes, old = self.flow, self.sizes, request.previous

        def has_changed(node: GraphNode) -> bool:
            before = old and (old.arrangement.centres.get(node), old.sizes.get(node))
            return before != (remembered[node], sizes[node])

        known = sorted((node for node in flow if node in remembered), key=has_changed)
        wanted = {node: remembered[node] for node in known}
        if self.filter.columns:
            wanted |= layout.lay_out_columns(flow, sizes) | wanted
        elif not known or (old is None and len(known) < len(flow) / 2):
            width, height = (max(side - 2 * OVERHANG, 1) for side in request.view)
            wanted |= layout.lay_out(flow, sizes, (width, height), request.plan, cancelled) | wanted
        return layout.place_nodes(flow, sizes, wanted, request.centre, cancelled)

    def _obstacles(self) -> Iterator[Box]:
        """Yield the box of each node, and the place of an action's step numbers."""
        for node, centre in self.centres.items():
            yield (box := Box.at(centre, self.sizes[node]))
            if node.kind is NodeKind.ACTION:
                yield Box(box.left - 7, box.top - 6, box.left + _MIN_WIDTH / 2 - 7, box.top)

    def _lasting_edges(self, old: "Drawing | None") -> list[Edge]:
        """Return the major edges that are short, and an edge for each node that then has none.

        After an edit or a drag, the edges that were drawn stay, and new ones join them.
        """
        edges = sorted(self.flow.edges, key=self._length)
        major = [(tail, head) for tail, head in edges if not self.flow[tail][head]["minor"]]
        has_all = self.filter.columns or self.filter.long_edges or len(major) <= _FEW_EDGES
        kept = old.lasting.keys() | (self.kinds.keys() - old.kinds.keys()) if old else set()
        drawn = [e for e in major if has_all or e in kept or self._length(e) <= _MAX_COLUMNS]
        others = (edge for edge in (*major, *edges) if self._length(edge) <= _MAX_PLAN_COLUMNS)
        return drawn + joining_edges(drawn, others)

    def _keep_routes(self, routed: Mapping[tuple[Port, Port], Route]) -> None:
        """Reuse the routes whose ends have not moved, and on which no node has been put."""
        for ports in map(self._ports, self.flow.edges):
            if (route := routed.get(ports)) and self._router.is_clear(route):
                self._routed[ports] = route
                self._router.reserve(*ports, route)

    def _length(self, edge: Edge) -> float:
        """Return the distance between the ends of an edge, in columns."""
        distance = math.dist(self.centres[edge[0]], self.centres[edge[1]])
        return distance / (self.arrangement.width + layout.GUTTER)

    def _ports(self, edge: Edge) -> tuple[Port, Port]:
        """Return the ends of an edge. On a card, it is beside the line that it stands for."""
        expression = self.flow.edges[edge]["dependencies"][0].expression

        def port(node: GraphNode) -> Port:
            box = Box.at(self.centres[node], self.sizes[node])
            if node.kind in DATA_KINDS:
                return Port(box, self.centres[node][1], is_fact=True)
            rows = (
                at for at, line in enumerate(self.lines[node]) if expression in line.expressions
            )
            if (row := next(rows, None)) is None:
                return Port(box, box.top + TITLE_HEIGHT / 2, is_fact=False)
            return Port(box, box.top + self.header_height(node) + (row + 0.5) * LINE_HEIGHT, False)

        return port(edge[0]), port(edge[1])

    def _column_width(self) -> float:
        """Return a width for all nodes, which fits every name, and every condition of usual length.

        Of the other lines, it fits nearly all.
        """
        lines = [(_line_width(n, line), line) for n, some in self.lines.items() for line in some]
        widths = sorted(width for width, _ in lines) or [_USUAL_WIDTH]
        conditions = (w for w, line in lines if line.kind is LineKind.CONDITION)
        usual = max([widths[len(widths) * 9 // 10], *(w for w in conditions if w <= _USUAL_WIDTH)])
        return _whole_width(
            max(min(usual, _USUAL_WIDTH), _MIN_WIDTH, *map(self._title_width, self.flow))
        )

    def _title_width(self, node: GraphNode) -> float:
        """Return the width that a node needs for its name, and for the widest likely value."""
        if node.kind not in DATA_KINDS:
            beside = {NodeKind.GOAL: shapes.BANNER_POINT / 2, NodeKind.ACTION: 20}.get(
                node.kind, 20
            )
            return text_width(node.name, theme.font(theme.LARGE, bold=True)) + beside + 2 * PADDING
        values: Iterable[str] = ["✓"]
        if count := self.instances(node):
            values = [f"{count:,} of {count:,}"]
        elif node.kind is NodeKind.TARGET:
            values = ["× 888"]
        elif (
            node.value is None and (kind := self.domain.facts[node.name].type).kind is not Kind.BOOL
        ):
            values = kind.values or ["8888"]
        widest = max(text_width(value, theme.font(bold=True)) for value in values)
        return text_width(node.title, theme.font()) + widest + 2 * PADDING + 10

    def _measure(self, node: GraphNode, width: float) -> Size:
        width = max(width, _whole_width(self._title_width(node)))
        if node.kind in DATA_KINDS:
            return width, _FACT_HEIGHT
        height = self.header_height(node) + LINE_HEIGHT * len(self.lines[node])
        return width, max(height, TITLE_HEIGHT + LINE_HEIGHT) + _BOTTOM_PADDING

    def _box(self, node: GraphNode) -> QRectF:
        return QRectF(*Box.at(self.centres[node], self.sizes[node])[:2], *self.sizes[node])

    def _route_bounds(self, edge: Edge) -> Box:
        return Box.around(self.routes[edge]).grown(OVERHANG, OVERHANG)


def _line_width(node: GraphNode, line: CardLine) -> float:
    text = f"{line.text}  {line.spent}" if line.spent else line.text
    inset = GOAL_INSET * (node.kind is NodeKind.GOAL)
    return text_width(text, theme.font(theme.SMALL)) + MARK_WIDTH + 2 * PADDING + inset


def _whole_width(width: float) -> float:
    return min(2 * math.ceil(width / 2), _MAX_WIDTH)


def _bounds(boxes: Iterable[object]) -> NDArray[np.float64]:
    return np.array([*boxes], dtype=float).reshape(-1, 4)


def _intersecting_rows(bounds: NDArray[np.float64], area: QRectF) -> list[int]:
    left, top, right, bottom = bounds.T
    in_x = (left <= area.right()) & (right >= area.left())
    in_y = (top <= area.bottom()) & (bottom >= area.top())
    rows: list[int] = np.flatnonzero(in_x & in_y).tolist()
    return rows

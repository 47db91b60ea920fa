"""Places a flow's boxes and routes its edges, left to right.

Graphviz's `dot` draws best, but its time grows steeply: past a few hundred nodes `layers.py`
takes over.

`dot` holds the GIL and cannot be interrupted, so it runs in a child process: this module's
neighbour `dot.py`, which reads a graph's source and writes the geometry as JSON.
"""

import json
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Final, TypeAlias

import networkx as nx

from goap.analysis.child_process import run_python
from goap.analysis.graph.model import GraphNode, NodeKind

# MERGED: Where a drawing's boxes and edges are: what every layout gives, and the parts that they sh

Point: TypeAlias = tuple[float, float]
Size: TypeAlias = tuple[float, float]
Edge: TypeAlias = tuple[GraphNode, GraphNode]

ARROWHEAD: Final = 8
_LEAST_BEND, _MOST_BEND = 24, 160


@dataclass(frozen=True, slots=True)
class EdgeRoute:
    curve: tuple[Point, ...]
    """A start, then three points for each cubic Bézier segment."""
    tip: Point
    """Where the arrowhead, which begins at the curve's end, points to."""
    label: Point | None


@dataclass(frozen=True, slots=True)
class GraphLayout:
    """In the units of the sizes given, with y growing downward."""

    centres: Mapping[GraphNode, Point]
    routes: Mapping[Edge, EdgeRoute]


def _curve_segment(
    start: Point, leaving: int, end: Point, arriving: int
) -> tuple[Point, Point, Point]:
    """A segment that is level at both ends, and there heads right (1) or left (-1)."""
    reach = min(max(abs(end[0] - start[0]) / 2, _LEAST_BEND), _MOST_BEND)
    return (start[0] + leaving * reach, start[1]), (end[0] - arriving * reach, end[1]), end


def direct_route(
    edge: Edge, centres: Mapping[GraphNode, Point], sizes: Mapping[GraphNode, Size]
) -> EdgeRoute:
    """One curve between the facing sides of two boxes, whatever lies between them."""
    (x0, y0), (x1, y1) = centres[edge[0]], centres[edge[1]]
    half0, half1 = sizes[edge[0]][0] / 2, sizes[edge[1]][0] / 2
    leaving = -1 if x1 + half1 < x0 - half0 else 1
    arriving = 1 if x1 - half1 > x0 + half0 else -1
    start, tip = (x0 + leaving * half0, y0), (x1 - arriving * half1, y1)
    curve = start, *_curve_segment(start, leaving, (tip[0] - arriving * ARROWHEAD, y1), arriving)
    middle = (sum(w * p[axis] for w, p in zip((1, 3, 3, 1), curve, strict=True)) for axis in (0, 1))
    return EdgeRoute(curve, tip, (next(middle) / 8, next(middle) / 8))


def stack_boxes(wishes: Sequence[float], heights: Sequence[float], gap: float) -> list[float]:
    """Centres for a column of boxes, in their order: apart, and as near as can be to `wishes`.

    Less each box's offset in a tight stack, this is an isotonic regression, which is solved by
    pooling neighbours that are out of order.
    """
    offsets, bottom = [], 0.0
    for height in heights:
        offsets.append(bottom + height / 2)
        bottom += height + gap
    pools: list[tuple[float, int]] = []
    for wish, offset in zip(wishes, offsets, strict=True):
        total, count = wish - offset, 1
        while pools and pools[-1][0] / pools[-1][1] > total / count:
            above = pools.pop()
            total, count = total + above[0], count + above[1]
        pools.append((total, count))
    shifts = (total / count for total, count in pools for _ in range(count))
    return [shift + offset for shift, offset in zip(shifts, offsets, strict=True)]


# MERGED: A layered layout in linear time, for flows that are too large for Graphviz.
# MERGED: A node's column is its distance from the goals. Edges go straight to their ends, so a long
# MERGED: may pass behind a box.

_GAP_ACROSS, _GAP_DOWN = 90, 16
_SWEEPS: Final = 2


def lay_out_layers(
    flow: "nx.DiGraph[GraphNode]", sizes: Mapping[GraphNode, Size], label_sizes: Mapping[Edge, Size]
) -> GraphLayout:
    by_depth: defaultdict[int, list[GraphNode]] = defaultdict(list)
    for node, depth in _depths(flow).items():
        by_depth[depth].append(node)
    columns = [by_depth[depth] for depth in sorted(by_depth)]
    ys = _align_rows(flow, columns, sizes)
    centres: dict[GraphNode, Point] = {}
    right = 0.0
    for column in columns:
        width = max(sizes[node][0] for node in column)
        centres |= {node: (right - width / 2, ys[node]) for node in column}
        right -= width + _GAP_ACROSS
    routes = {edge: direct_route(edge, centres, sizes) for edge in flow.edges}
    unlabelled = {edge: replace(routes[edge], label=None) for edge in routes.keys() - label_sizes}
    return GraphLayout(centres, routes | unlabelled)


def _align_rows(
    flow: "nx.DiGraph[GraphNode]",
    columns: Sequence[Sequence[GraphNode]],
    sizes: Mapping[GraphNode, Size],
) -> dict[GraphNode, float]:
    """A y for each node, level with its neighbours as far as its column has room."""
    neighbours = {node: [*flow.pred[node], *flow.succ[node]] for node in flow}
    ys: dict[GraphNode, float] = {}
    for column in [*columns, *columns[::-1]] * _SWEEPS:
        wishes = {}
        for node in column:
            known = [ys[other] for other in neighbours[node] if other in ys]
            wishes[node] = sum(known) / len(known) if known else ys.get(node, 0.0)
        order = sorted(column, key=wishes.__getitem__)
        found = stack_boxes([wishes[n] for n in order], [sizes[n][1] for n in order], _GAP_DOWN)
        ys.update(zip(order, found, strict=True))
    return ys


def _depths(flow: "nx.DiGraph[GraphNode]") -> dict[GraphNode, int]:
    """The longest way to an end between loops, and the shortest way out within one."""
    depths: dict[GraphNode, int] = {}
    place = {node: at for at, node in enumerate(flow)}
    for loop in nx.strongly_connected_components(flow):  # Each comes after all that it leads to.
        members = sorted(loop, key=place.__getitem__)
        exits = {
            node: max(beyond) + 1
            for node in members
            if (beyond := [depths[later] for later in flow.succ[node] if later not in loop])
        } or {members[0]: int(members[0].kind is not NodeKind.GOAL)}
        depths |= exits
        queue = deque(exits)
        while queue:
            node = queue.popleft()
            for earlier in flow.pred[node]:
                if earlier in loop and earlier not in depths:
                    depths[earlier] = depths[node] + 1
                    queue.append(earlier)
    return {node: depths[node] for node in flow}


# MERGED: The layout in three columns: actions, facts, goals.
# MERGED: Every edge has a lane of its own beside its action or goal, and its label lies on that lan
# MERGED: two labels meet.


LANE_HEIGHT: Final = 15
"""An action or a goal needs this much height for each of its edges."""
_GAP: Final = 150
_BESIDE_LABEL: Final = 16
_COLUMNS: Final = ((NodeKind.ACTION, NodeKind.BUNDLE), (NodeKind.FACT,), (NodeKind.GOAL,))


def lay_out_columns(
    flow: "nx.DiGraph[GraphNode]", sizes: Mapping[GraphNode, Size], label_sizes: Mapping[Edge, Size]
) -> GraphLayout:
    actions, facts, goals = ([n for n in flow if n.kind in roles] for roles in _COLUMNS)
    ys = _align_rows(flow, [actions, facts, goals], sizes)
    lane = max((width for width, _ in label_sizes.values()), default=0) + _BESIDE_LABEL
    side = max((sizes[fact][0] for fact in facts), default=0) / 2 + _GAP + lane
    centres = (
        {node: (-side - sizes[node][0] / 2, ys[node]) for node in actions}
        | {node: (0.0, ys[node]) for node in facts}
        | {node: (side + sizes[node][0] / 2, ys[node]) for node in goals}
    )
    routes: dict[Edge, EdgeRoute] = {}
    for owner in (*actions, *goals):
        heading = -1 if owner.kind is NodeKind.GOAL else 1
        for edge, fact, y in _lanes(flow, owner, ys):
            offset = 0 if edge[0] == owner else 4  # Readers leave a fact below where writers land.
            ends = (-heading * side, y), (-heading * sizes[fact][0] / 2, ys[fact] + offset)
            label = label_sizes.get(edge)
            routes[edge] = _route(*ends, heading, lane, label, outward=edge[0] == owner)
    for edge in flow.edges - routes.keys():
        routes[edge] = direct_route(edge, centres, sizes)
    return GraphLayout(centres, routes)


def _lanes(
    flow: "nx.DiGraph[GraphNode]", owner: GraphNode, ys: Mapping[GraphNode, float]
) -> Iterator[tuple[Edge, GraphNode, float]]:
    edges = [((fact, owner), fact) for fact in flow.pred[owner] if fact.kind is NodeKind.FACT]
    edges += [((owner, fact), fact) for fact in flow.succ[owner] if fact.kind is NodeKind.FACT]
    edges.sort(key=lambda pair: (ys[pair[1]], pair[0][0] != owner))
    for number, (edge, fact) in enumerate(edges):
        yield edge, fact, ys[owner] + (number - (len(edges) - 1) / 2) * LANE_HEIGHT


def _route(
    owner: Point, fact: Point, heading: int, lane: float, label: Size | None, *, outward: bool
) -> EdgeRoute:
    """`heading` is the way from the owner to the fact, and `outward` whether the edge runs so."""

    def ahead(point: Point, distance: float) -> Point:
        return point[0] + heading * distance, point[1]

    start, turn = ahead(owner, 0 if outward else ARROWHEAD), ahead(owner, lane)
    end = ahead(fact, -ARROWHEAD if outward else 0)
    curve = start, start, turn, turn, *_curve_segment(turn, heading, end, heading)
    at = None if label is None else ahead(owner, _BESIDE_LABEL + label[0] / 2)
    return EdgeRoute(curve, fact, at) if outward else EdgeRoute(curve[::-1], owner, at)


__all__ = ["Edge", "EdgeRoute", "GraphLayout", "Point", "Size", "lay_out"]

_POINTS_PER_INCH: Final = 72
_ROOMY, _TIGHT = "ranksep=0.36 nodesep=1.05", "ranksep=0.3 nodesep=0.2"
_TANGLED, _TANGLE = "ranksep=0.7 nodesep=0.2", 1.15
"""Past this many edges a node, those that cross need room between the columns."""
_ROOMY_UP_TO: Final = 20
_MOST_NODES, _MOST_EDGES = 400, 600
_SHELF_GAP, _LEAST_SHELF = 26, 900
_MOST_KEPT: Final = 100
_KEPT: Final[dict[str, Any]] = {}


def lay_out(
    flow: "nx.DiGraph[GraphNode]",
    sizes: Mapping[GraphNode, Size],
    label_sizes: Mapping[Edge, Size],
    cancelled: Callable[[], bool] = lambda: False,
) -> GraphLayout:
    if len(flow) > _MOST_NODES or flow.number_of_edges() > _MOST_EDGES:
        return lay_out_layers(flow, sizes, label_sizes)
    nodes = list(flow)
    placed = _run_dot(_source(flow, sizes, label_sizes), cancelled)
    centres = {nodes[int(name)]: _point(at) for name, at in placed["nodes"]}
    routes = {}
    for tail, head, spline, label in placed["edges"]:
        way = (
            -1 if spline.startswith("s") else 1
        )  # An edge that was turned has its tip at its start.
        tail, head = (tail, head)[::way]
        tip, *curve = map(_point, spline.split())
        at = _point(label) if label else None
        routes[nodes[int(tail)], nodes[int(head)]] = EdgeRoute(tuple(curve[::way]), tip, at)
    loose = [node for node in flow if node not in centres]
    return GraphLayout(centres | _shelved(loose, centres, sizes), routes)


def _shelved(
    loose: list[GraphNode], placed: Mapping[GraphNode, Point], sizes: Mapping[GraphNode, Size]
) -> dict[GraphNode, Point]:
    """Nodes with no edge go in rows below the rest, where `dot` would scatter them."""
    left = min((x - sizes[node][0] / 2 for node, (x, _) in placed.items()), default=0)
    right = max((x + sizes[node][0] / 2 for node, (x, _) in placed.items()), default=0)
    bottom = max((y + sizes[node][1] / 2 for node, (_, y) in placed.items()), default=0)
    x, top, centres = left, bottom + _SHELF_GAP, {}
    for node in loose:
        width, height = sizes[node]
        if x > left and x + width > max(right, left + _LEAST_SHELF):
            x, top = left, bottom + _SHELF_GAP
        centres[node] = x + width / 2, top + height / 2
        x, bottom = x + width + _SHELF_GAP, max(bottom, top + height)
    return centres


def _source(
    flow: "nx.DiGraph[GraphNode]", sizes: Mapping[GraphNode, Size], label_sizes: Mapping[Edge, Size]
) -> str:
    """Only numbers go in, so no name needs quoting and no font is consulted."""
    number = {
        node: n for n, node in enumerate(flow) if flow.degree[node] or node.kind is NodeKind.GOAL
    }
    depth = _depths(flow)
    loop_of = nx.condensation(flow).graph["mapping"] if flow else {}
    spacing = _TANGLED if flow.number_of_edges() > _TANGLE * len(flow) else _TIGHT
    lines = [
        f"rankdir=LR {_ROOMY if len(flow) <= _ROOMY_UP_TO else spacing}",
        'node [shape=box fixedsize=true label=""] edge [arrowsize=0.8]',
    ]
    for node, index in number.items():
        width, height = (side / _POINTS_PER_INCH for side in sizes[node])
        lines.append(f"{index} [width={width:.4f} height={height:.4f}]")
    for tail, head in flow.edges:
        attributes = []
        if (tail, head) in label_sizes:
            width, height = map(round, label_sizes[tail, head])
            cell = f'<td fixedsize="true" width="{width}" height="{height}"></td>'
            attributes.append(f'label=<<table border="0" cellspacing="0"><tr>{cell}</tr></table>>')
        if not attributes and _is_lone_input(flow, tail, head):
            attributes.append("minlen=0")
        elif loop_of[tail] != loop_of[head]:
            attributes.append("tailport=e headport=w")
        if flow.pred[tail] or tail.kind is not NodeKind.FACT:
            attributes.append("weight=4")  # Chains stay short and straight; given facts stretch.
        if depth[tail] < depth[head]:  # So a loop is broken where it leads away from the goals.
            lines.append(f"{number[head]} -> {number[tail]} [dir=back {' '.join(attributes)}]")
        else:
            lines.append(f"{number[tail]} -> {number[head]} [{' '.join(attributes)}]")
    goals = " ".join(str(index) for node, index in number.items() if node.kind is NodeKind.GOAL)
    return "\n".join(("digraph {", *lines, f"{{rank=max {goals}}}", "}"))


def _is_lone_input(flow: "nx.DiGraph[GraphNode]", fact: GraphNode, reader: GraphNode) -> bool:
    """A given fact that is all an action needs may stand over it, which saves a column."""
    given = fact.kind is NodeKind.FACT and not flow.pred[fact]
    return (
        given
        and reader.kind is NodeKind.ACTION
        and len(flow.pred[reader]) == 1
        and len(flow) <= _ROOMY_UP_TO
    )


def _run_dot(source: str, cancelled: Callable[[], bool]) -> Any:
    """An agent's plans come round again, and so do a user's lenses: the latest layouts are kept."""
    if (placed := _KEPT.get(source)) is None:
        script = str(Path(__file__).with_name("dot.py"))
        output = run_python([script], source.encode(), cancelled, task="Graphviz's layout")
        if len(_KEPT) >= _MOST_KEPT:
            _KEPT.clear()
        placed = _KEPT[source] = json.loads(output)
    return placed


def _point(text: str) -> Point:
    x, y = text.split(",")[-2:]
    return float(x), -float(y)

"""Computes the positions of a flow graph's nodes and the curves of its edges, left to right.

`lay_out` uses Graphviz's `dot`, which draws best. Its time grows steeply, so a large graph gets
`lay_out_layers` instead. `lay_out_columns` is the user's other choice: actions, facts, goals.
"""

import json
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final, TypeAlias

import networkx as nx

from goap.analysis.child_process import run_python
from goap.analysis.graph.flow import FlowGraph
from goap.analysis.graph.model import GraphNode, NodeKind, enables
from goap.expr.terms import Const, Effect
from goap.model.cache import BoundedCache
from goap.search.problem import Cancelled, never_cancelled

Point: TypeAlias = tuple[float, float]
Size: TypeAlias = tuple[float, float]
Edge: TypeAlias = tuple[GraphNode, GraphNode]
Centres: TypeAlias = Mapping[GraphNode, Point]
Sizes: TypeAlias = Mapping[GraphNode, Size]
LabelSizes: TypeAlias = Mapping[Edge, Size]

ARROWHEAD: Final = 8
"""The length of an arrowhead."""
LANE_HEIGHT: Final = 15
"""The height that an action or a goal needs for each of its edges in the three-column layout."""

_DATA_KINDS: Final = NodeKind.FACT, NodeKind.TARGET
"""The kinds of node that actions and goals read and write."""
_MAX_DOT_NODES, _MAX_DOT_EDGES = 400, 600
_MAX_SMALL_NODES: Final = 20
_DENSE_EDGES_PER_NODE: Final = 1.15
"""With more edges than this, the columns move apart to make room for crossings."""
_POINTS_PER_INCH: Final = 72
_ISOLATED_GAP, _ISOLATED_MIN_ROW_WIDTH = 26, 900
_LAYER_GAP, _ROW_GAP, _COLUMN_GAP, _LABEL_GAP = 90, 16, 150, 16
_ALIGNMENT_PASSES: Final = 2
_MIN_BEND, _MAX_BEND = 24, 160

_dot_cache: Final[BoundedCache[str, bytes]] = BoundedCache(100)
"""Recent layouts by DOT source: agents repeat their plans, and users return to their filters."""


@dataclass(frozen=True, slots=True)
class EdgeRoute:
    """The shape of one drawn edge, and the centre of its label."""

    curve: tuple[Point, ...]
    """A start point, then three points for each cubic Bézier segment."""
    tip: Point
    """The tip of the arrowhead, which starts at the end of the curve."""
    label: Point | None


@dataclass(frozen=True, slots=True)
class GraphLayout:
    """The centre of each node and the route of each edge. The y axis points down."""

    centres: Centres
    routes: Mapping[Edge, EdgeRoute]


def lay_out(
    flow: FlowGraph, sizes: Sizes, label_sizes: LabelSizes, cancelled: Cancelled = never_cancelled
) -> GraphLayout:
    """Lay out the graph with Graphviz, or with `lay_out_layers` if it is too large for that."""
    if len(flow) > _MAX_DOT_NODES or flow.number_of_edges() > _MAX_DOT_EDGES:
        return lay_out_layers(flow, sizes, label_sizes)
    nodes, source = list(flow), _dot_source(flow, sizes, label_sizes)
    output = _dot_cache.get_or_create(source, lambda: run_graphviz(source, "layout", cancelled))
    placed = json.loads(output)
    centres = {nodes[int(index)]: _parse_point(position) for index, position in placed["nodes"]}
    routes = {}
    for tail, head, spline, label in placed["edges"]:
        order = -1 if spline.startswith("s") else 1  # `_dot_source` reversed this edge.
        tail, head = (tail, head)[::order]
        tip, *curve = map(_parse_point, spline.split())
        route = EdgeRoute(tuple(curve[::order]), tip, _parse_point(label) if label else None)
        routes[nodes[int(tail)], nodes[int(head)]] = route
    isolated = [node for node in flow if node not in centres]
    return GraphLayout(centres | _place_isolated(isolated, centres, sizes), routes)


def lay_out_layers(flow: FlowGraph, sizes: Sizes, label_sizes: LabelSizes) -> GraphLayout:
    """Lay out the graph quickly, with one column for each distance from the goals.

    Edges go straight to their ends, so a long one may pass behind a node.
    """
    by_depth: defaultdict[float, list[GraphNode]] = defaultdict(list)
    for node, depth in _depths(flow).items():
        by_depth[depth].append(node)
    columns = [by_depth[depth] for depth in sorted(by_depth)]
    ys = _align_rows(flow, columns, sizes)
    centres: dict[GraphNode, Point] = {}
    right = 0.0
    for column in columns:
        width = max(sizes[node][0] for node in column)
        centres |= {node: (right - width / 2, ys[node]) for node in column}
        right -= width + _LAYER_GAP
    routes = {edge: direct_route(edge, centres, sizes) for edge in flow.edges}
    unlabelled = {edge: replace(routes[edge], label=None) for edge in routes.keys() - label_sizes}
    return GraphLayout(centres, routes | unlabelled)


def lay_out_columns(flow: FlowGraph, sizes: Sizes, label_sizes: LabelSizes) -> GraphLayout:
    """Lay out the graph in three columns: actions, facts and goals.

    Each edge has its own horizontal lane beside its action or goal, so labels never overlap.
    """
    kinds = (NodeKind.ACTION, NodeKind.BUNDLE), _DATA_KINDS, (NodeKind.GOAL,)
    actions, facts, goals = ([node for node in flow if node.kind in column] for column in kinds)
    ys = _align_rows(flow, [actions, facts, goals], sizes)
    lane_width = max((width for width, _ in label_sizes.values()), default=0) + _LABEL_GAP
    side = max((sizes[fact][0] for fact in facts), default=0) / 2 + _COLUMN_GAP + lane_width
    centres = (
        {node: (-side - sizes[node][0] / 2, ys[node]) for node in actions}
        | {node: (0.0, ys[node]) for node in facts}
        | {node: (side + sizes[node][0] / 2, ys[node]) for node in goals}
    )
    routes: dict[Edge, EdgeRoute] = {}
    for owner in (*actions, *goals):
        direction = -1 if owner.kind is NodeKind.GOAL else 1
        for edge, fact, y in _lanes(flow, owner, ys):
            outward = edge[0] == owner
            fact_y = ys[fact] + (0 if outward else 4)  # Reads leave a fact below where writes end.
            ends = (-direction * side, y), (-direction * sizes[fact][0] / 2, fact_y)
            routes[edge] = _lane_route(*ends, direction, lane_width, label_sizes.get(edge), outward)
    for edge in flow.edges - routes.keys():
        routes[edge] = direct_route(edge, centres, sizes)
    return GraphLayout(centres, routes)


def direct_route(edge: Edge, centres: Centres, sizes: Sizes) -> EdgeRoute:
    """Return a single curve between the facing sides of two nodes, ignoring other nodes."""
    (x0, y0), (x1, y1) = centres[edge[0]], centres[edge[1]]
    half0, half1 = sizes[edge[0]][0] / 2, sizes[edge[1]][0] / 2
    leaving = -1 if x1 + half1 < x0 - half0 else 1
    arriving = 1 if x1 - half1 > x0 + half0 else -1
    start, tip = (x0 + leaving * half0, y0), (x1 - arriving * half1, y1)
    curve = start, *_curve_segment(start, leaving, (tip[0] - arriving * ARROWHEAD, y1), arriving)
    middle = (sum(w * p[axis] for w, p in zip((1, 3, 3, 1), curve, strict=True)) for axis in (0, 1))
    return EdgeRoute(curve, tip, (next(middle) / 8, next(middle) / 8))


def stack_boxes(preferred: Sequence[float], heights: Sequence[float], gap: float) -> list[float]:
    """Return a y for each box in a column: in order, `gap` apart, and closest to `preferred`.

    After subtracting each box's offset in a tight stack, this is an isotonic regression. It is
    solved with the pool-adjacent-violators algorithm.
    """
    offsets, bottom = [], 0.0
    for height in heights:
        offsets.append(bottom + height / 2)
        bottom += height + gap
    pools: list[tuple[float, int]] = []
    for y, offset in zip(preferred, offsets, strict=True):
        total, count = y - offset, 1
        while pools and pools[-1][0] / pools[-1][1] > total / count:
            above = pools.pop()
            total, count = total + above[0], count + above[1]
        pools.append((total, count))
    shifts = (total / count for total, count in pools for _ in range(count))
    return [shift + offset for shift, offset in zip(shifts, offsets, strict=True)]


def run_graphviz(source: str, output_format: str, cancelled: Cancelled) -> bytes:
    """Run `dot` on `source` in a child process, because it holds the GIL and cannot be stopped."""
    script = str(Path(__file__).with_name("graphviz_child.py"))
    return run_python([script, output_format], source.encode(), cancelled, task="Graphviz")


def _dot_source(flow: FlowGraph, sizes: Sizes, label_sizes: LabelSizes) -> str:
    """Return DOT source with only numbers in it, so that it needs no quoting and no fonts."""
    ids = {
        node: n for n, node in enumerate(flow) if flow.degree[node] or node.kind is NodeKind.GOAL
    }
    depth = _depths(flow)
    component = nx.condensation(flow).graph["mapping"] if flow else {}
    is_small = len(flow) <= _MAX_SMALL_NODES
    is_dense = flow.number_of_edges() > _DENSE_EDGES_PER_NODE * len(flow)
    rank_gap, node_gap = (0.36, 1.05) if is_small else (0.7 if is_dense else 0.3, 0.2)
    if any(data.get("instances") for _, data in flow.nodes(data=True)):
        rank_gap, node_gap = 0.8, 0.4  # Schemas are few, but each has many edges.
    lines = [
        f"rankdir=LR ranksep={rank_gap} nodesep={node_gap}",
        'node [shape=box fixedsize=true label=""] edge [arrowsize=0.8]',
    ]
    for node, index in ids.items():
        width, height = (side / _POINTS_PER_INCH for side in sizes[node])
        lines.append(f"{index} [width={width:.4f} height={height:.4f}]")
    for tail, head in flow.edges:
        attributes = []
        if (tail, head) in label_sizes:
            width, height = map(round, label_sizes[tail, head])
            cell = f'<td fixedsize="true" width="{width}" height="{height}"></td>'
            attributes.append(f'label=<<table border="0" cellspacing="0"><tr>{cell}</tr></table>>')
        is_input = tail.kind in _DATA_KINDS and not flow.pred[tail]
        is_only_input = is_input and head.kind is NodeKind.ACTION and len(flow.pred[head]) == 1
        if is_small and is_only_input and not attributes:
            attributes.append("minlen=0")  # The fact goes above its action, which saves a column.
        elif component[tail] != component[head]:
            attributes.append("tailport=e headport=w")
        if not is_input:
            attributes.append("weight=4")  # Keeps chains short and straight.
        if depth[tail] < depth[head]:  # Breaks a cycle where it leads away from the goals.
            lines.append(f"{ids[head]} -> {ids[tail]} [dir=back {' '.join(attributes)}]")
        else:
            lines.append(f"{ids[tail]} -> {ids[head]} [{' '.join(attributes)}]")
    goals = " ".join(str(index) for node, index in ids.items() if node.kind is NodeKind.GOAL)
    return "\n".join(("digraph {", *lines, f"{{rank=max {goals}}}", "}"))


def _parse_point(text: str) -> Point:
    x, y = text.split(",")[-2:]
    return float(x), -float(y)


def _place_isolated(
    nodes: list[GraphNode], placed: Centres, sizes: Sizes
) -> dict[GraphNode, Point]:
    """Place nodes that have no edges in rows below the others. `dot` would scatter them."""
    left = min((x - sizes[node][0] / 2 for node, (x, _) in placed.items()), default=0)
    right = max((x + sizes[node][0] / 2 for node, (x, _) in placed.items()), default=0)
    bottom = max((y + sizes[node][1] / 2 for node, (_, y) in placed.items()), default=0)
    x, top, centres = left, bottom + _ISOLATED_GAP, {}
    for node in nodes:
        width, height = sizes[node]
        if x > left and x + width > max(right, left + _ISOLATED_MIN_ROW_WIDTH):
            x, top = left, bottom + _ISOLATED_GAP
        centres[node] = x + width / 2, top + height / 2
        x, bottom = x + width + _ISOLATED_GAP, max(bottom, top + height)
    return centres


def _depths(flow: FlowGraph) -> dict[GraphNode, float]:
    """Return each node's distance from the goals.

    A kind of target joins actions that have nothing else in common, so paths lead through it only
    from an effect to a condition that it helps. It is placed after its first such effect.
    """
    chains, enablers = flow.copy(), {}
    for action, fact, data in flow.edges(data=True):
        deps = data.get("dependencies")
        is_returned = flow.has_edge(fact, action) and len(flow.succ[action]) > 1
        if is_returned and deps and all(_sets_none(dep.expression) for dep in deps):
            chains.remove_edge(action, fact)  # Putting a thing down comes after holding it.
    for kind in (node for node in flow if node.kind is NodeKind.TARGET):
        writes = [(n, d) for n, data in flow.pred[kind].items() for d in data["dependencies"]]
        reads = [(n, d) for n, data in flow.succ[kind].items() for d in data["dependencies"]]
        links = [(a, b) for a, write in writes for b, read in reads if enables(write, read)]
        chains.remove_node(kind)
        chains.add_edges_from(links)
        enablers[kind] = [writer for writer, reader in links if writer != reader]
    depths: dict[GraphNode, float] = {**_path_lengths(chains)}
    for kind, writers in enablers.items():
        users = (depths[user] for user in nx.all_neighbors(flow, kind))
        depths[kind] = (
            max(depths[w] for w in writers) - 0.5 if writers else max(users, default=0) + 0.5
        )
    return {node: depths[node] for node in flow}


def _sets_none(item: object) -> bool:
    return isinstance(item, Effect) and isinstance(item.value, Const) and item.value.value is None


def _path_lengths(flow: FlowGraph) -> dict[GraphNode, int]:
    """Return each node's distance from the goals: the longest path, but the shortest in a cycle."""
    depths: dict[GraphNode, int] = {}
    order = {node: index for index, node in enumerate(flow)}
    for component in nx.strongly_connected_components(flow):  # Each comes after its successors.
        members = sorted(component, key=order.__getitem__)
        exits = {
            node: max(beyond) + 1
            for node in members
            if (beyond := [depths[later] for later in flow.succ[node] if later not in component])
        } or {members[0]: int(members[0].kind is not NodeKind.GOAL)}
        depths |= exits
        queue = deque(exits)
        while queue:
            node = queue.popleft()
            for earlier in flow.pred[node]:
                if earlier in component and earlier not in depths:
                    depths[earlier] = depths[node] + 1
                    queue.append(earlier)
    return depths


def _align_rows(
    flow: FlowGraph, columns: Sequence[Sequence[GraphNode]], sizes: Sizes
) -> dict[GraphNode, float]:
    """Return a y for each node that is as level with its neighbours as its column allows."""
    neighbours = {node: [*flow.pred[node], *flow.succ[node]] for node in flow}
    ys: dict[GraphNode, float] = {}
    for column in [*columns, *columns[::-1]] * _ALIGNMENT_PASSES:
        preferred = {}
        for node in column:
            known = [ys[other] for other in neighbours[node] if other in ys]
            preferred[node] = sum(known) / len(known) if known else ys.get(node, 0.0)
        order = sorted(column, key=preferred.__getitem__)
        stacked = stack_boxes([preferred[n] for n in order], [sizes[n][1] for n in order], _ROW_GAP)
        ys.update(zip(order, stacked, strict=True))
    return ys


def _lanes(
    flow: FlowGraph, owner: GraphNode, ys: Mapping[GraphNode, float]
) -> Iterator[tuple[Edge, GraphNode, float]]:
    """Yield each edge between `owner` and a fact, with that fact and the y of the edge's lane."""
    edges = [((fact, owner), fact) for fact in flow.pred[owner] if fact.kind in _DATA_KINDS]
    edges += [((owner, fact), fact) for fact in flow.succ[owner] if fact.kind in _DATA_KINDS]
    edges.sort(key=lambda pair: (ys[pair[1]], pair[0][0] != owner))
    for index, (edge, fact) in enumerate(edges):
        yield edge, fact, ys[owner] + (index - (len(edges) - 1) / 2) * LANE_HEIGHT


def _lane_route(
    owner: Point, fact: Point, direction: int, lane_width: float, label: Size | None, outward: bool
) -> EdgeRoute:
    """Return a route that follows a lane beside an action or a goal, then curves to a fact.

    `direction` is 1 if the fact is to the right, or -1. `outward` means the arrow points to it.
    """

    def ahead(point: Point, distance: float) -> Point:
        return point[0] + direction * distance, point[1]

    start, turn = ahead(owner, 0 if outward else ARROWHEAD), ahead(owner, lane_width)
    end = ahead(fact, -ARROWHEAD if outward else 0)
    curve = start, start, turn, turn, *_curve_segment(turn, direction, end, direction)
    centre = None if label is None else ahead(owner, _LABEL_GAP + label[0] / 2)
    return EdgeRoute(curve, fact, centre) if outward else EdgeRoute(curve[::-1], owner, centre)


def _curve_segment(start: Point, leaving: int, end: Point, arriving: int) -> tuple[Point, ...]:
    """Return the control points and the end of a Bézier curve that is horizontal at both ends.

    `leaving` and `arriving` are 1 for right, or -1 for left.
    """
    bend = min(max(abs(end[0] - start[0]) / 2, _MIN_BEND), _MAX_BEND)
    return (start[0] + leaving * bend, start[1]), (end[0] - arriving * bend, end[1]), end

"""A layered layout in linear time, for flows that are too large for Graphviz.

A node's column is its distance from the goals. Edges go straight to their ends, so a long one
may pass behind a box.
"""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Final

import networkx as nx

from goap.analysis.geometry import Edge, Layout, Point, Size, direct_route, stacked
from goap.analysis.graph import Node, Role

_GAP_ACROSS, _GAP_DOWN = 90, 16
_SWEEPS: Final = 2


def in_layers(
    flow: "nx.DiGraph[Node]", sizes: Mapping[Node, Size], label_sizes: Mapping[Edge, Size]
) -> Layout:
    by_depth: defaultdict[int, list[Node]] = defaultdict(list)
    for node, depth in depths_of(flow).items():
        by_depth[depth].append(node)
    columns = [by_depth[depth] for depth in sorted(by_depth)]
    ys = settled(flow, columns, sizes)
    centres: dict[Node, Point] = {}
    right = 0.0
    for column in columns:
        width = max(sizes[node][0] for node in column)
        centres |= {node: (right - width / 2, ys[node]) for node in column}
        right -= width + _GAP_ACROSS
    routes = {edge: direct_route(edge, centres, sizes) for edge in flow.edges}
    unlabelled = {edge: replace(routes[edge], label=None) for edge in routes.keys() - label_sizes}
    return Layout(centres, routes | unlabelled)


def settled(
    flow: "nx.DiGraph[Node]", columns: Sequence[Sequence[Node]], sizes: Mapping[Node, Size]
) -> dict[Node, float]:
    """A y for each node, level with its neighbours as far as its column has room."""
    neighbours = {node: [*flow.pred[node], *flow.succ[node]] for node in flow}
    ys: dict[Node, float] = {}
    for column in [*columns, *columns[::-1]] * _SWEEPS:
        wishes = {}
        for node in column:
            known = [ys[other] for other in neighbours[node] if other in ys]
            wishes[node] = sum(known) / len(known) if known else ys.get(node, 0.0)
        order = sorted(column, key=wishes.__getitem__)
        found = stacked([wishes[n] for n in order], [sizes[n][1] for n in order], _GAP_DOWN)
        ys.update(zip(order, found, strict=True))
    return ys


def depths_of(flow: "nx.DiGraph[Node]") -> dict[Node, int]:
    """The longest way to an end between loops, and the shortest way out within one."""
    depths: dict[Node, int] = {}
    place = {node: at for at, node in enumerate(flow)}
    for loop in nx.strongly_connected_components(flow):  # Each comes after all that it leads to.
        members = sorted(loop, key=place.__getitem__)
        exits = {
            node: max(beyond) + 1
            for node in members
            if (beyond := [depths[later] for later in flow.succ[node] if later not in loop])
        } or {members[0]: int(members[0].role is not Role.GOAL)}
        depths |= exits
        queue = deque(exits)
        while queue:
            node = queue.popleft()
            for earlier in flow.pred[node]:
                if earlier in loop and earlier not in depths:
                    depths[earlier] = depths[node] + 1
                    queue.append(earlier)
    return {node: depths[node] for node in flow}

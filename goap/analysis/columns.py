"""The layout in three columns: actions, facts, goals.

Every edge has a lane of its own beside its action or goal, and its label lies on that lane, so no
two labels meet.
"""

from collections.abc import Iterator, Mapping
from typing import Final

import networkx as nx

from goap.analysis.geometry import ARROWHEAD, Edge, Layout, Point, Route, Size, bend, direct_route
from goap.analysis.graph import Node, Role
from goap.analysis.layers import settled

LANE: Final = 15
"""An action or a goal needs this much height for each of its edges."""
_GAP: Final = 150
_BESIDE_LABEL: Final = 16
_COLUMNS: Final = ((Role.ACTION, Role.BUNDLE), (Role.FACT,), (Role.GOAL,))


def in_columns(
    flow: "nx.DiGraph[Node]", sizes: Mapping[Node, Size], label_sizes: Mapping[Edge, Size]
) -> Layout:
    actions, facts, goals = ([n for n in flow if n.role in roles] for roles in _COLUMNS)
    ys = settled(flow, [actions, facts, goals], sizes)
    lane = max((width for width, _ in label_sizes.values()), default=0) + _BESIDE_LABEL
    side = max((sizes[fact][0] for fact in facts), default=0) / 2 + _GAP + lane
    centres = (
        {node: (-side - sizes[node][0] / 2, ys[node]) for node in actions}
        | {node: (0.0, ys[node]) for node in facts}
        | {node: (side + sizes[node][0] / 2, ys[node]) for node in goals}
    )
    routes: dict[Edge, Route] = {}
    for owner in (*actions, *goals):
        heading = -1 if owner.role is Role.GOAL else 1
        for edge, fact, y in _lanes(flow, owner, ys):
            offset = 0 if edge[0] == owner else 4  # Readers leave a fact below where writers land.
            ends = (-heading * side, y), (-heading * sizes[fact][0] / 2, ys[fact] + offset)
            label = label_sizes.get(edge)
            routes[edge] = _route(*ends, heading, lane, label, outward=edge[0] == owner)
    for edge in flow.edges - routes.keys():
        routes[edge] = direct_route(edge, centres, sizes)
    return Layout(centres, routes)


def _lanes(
    flow: "nx.DiGraph[Node]", owner: Node, ys: Mapping[Node, float]
) -> Iterator[tuple[Edge, Node, float]]:
    edges = [((fact, owner), fact) for fact in flow.pred[owner] if fact.role is Role.FACT]
    edges += [((owner, fact), fact) for fact in flow.succ[owner] if fact.role is Role.FACT]
    edges.sort(key=lambda pair: (ys[pair[1]], pair[0][0] != owner))
    for number, (edge, fact) in enumerate(edges):
        yield edge, fact, ys[owner] + (number - (len(edges) - 1) / 2) * LANE


def _route(
    owner: Point, fact: Point, heading: int, lane: float, label: Size | None, *, outward: bool
) -> Route:
    """`heading` is the way from the owner to the fact, and `outward` whether the edge runs so."""

    def ahead(point: Point, distance: float) -> Point:
        return point[0] + heading * distance, point[1]

    start, turn = ahead(owner, 0 if outward else ARROWHEAD), ahead(owner, lane)
    end = ahead(fact, -ARROWHEAD if outward else 0)
    curve = start, start, turn, turn, *bend(turn, heading, end, heading)
    at = None if label is None else ahead(owner, _BESIDE_LABEL + label[0] / 2)
    return Route(curve, fact, at) if outward else Route(curve[::-1], owner, at)

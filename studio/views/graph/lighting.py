"""Which edges of a drawing a plan runs along."""

from collections.abc import Iterator, Sequence

from goap.analysis.flow import CARRYING
from goap.analysis.geometry import Edge
from goap.analysis.graph import Node, Role
from studio.views.graph.diagram import Diagram


def plan_edges(diagram: Diagram, stops: Sequence[Node], done: int) -> dict[Edge, bool]:
    """The edges by which a step serves a later one or the goal, and whether each is done with.

    `stops` are the steps and then the goal, of which the first `done` are behind the agent.
    """
    last_use = {node: at for at, node in enumerate(stops)}
    first_use = {node: at for at, node in reversed(list(enumerate(stops)))}
    found: dict[Edge, bool] = {}
    for step, at in first_use.items():
        for reader, path in _readers(diagram, step, []):
            if last_use.get(reader, -1) > at:
                over = last_use[reader] < done
                found |= {edge: over and found.get(edge, True) for edge in path}
    return found


def _readers(diagram: Diagram, node: Node, path: list[Edge]) -> Iterator[tuple[Node, list[Edge]]]:
    """The actions and goals that `node` leads to through facts alone, each with the way there."""
    flow = diagram.flow
    for origin in (node, node._replace(echo=True)):
        tail = diagram.home(origin)
        for head, data in flow.succ[tail].items() if tail in flow else ():
            for tie in data["ties"]:
                if tie.source != origin or tie.relation not in CARRYING:
                    continue
                if tie.target.role is Role.FACT:
                    yield from _readers(diagram, tie.target, [*path, (tail, head)])
                else:
                    yield tie.target, [*path, (tail, head)]

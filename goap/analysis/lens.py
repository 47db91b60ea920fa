"""How much of a domain is drawn: all of it, what bears on one node, or some of it folded."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import networkx as nx

from goap.analysis.graph import Folding, Node, Role, Tie


@dataclass(frozen=True, slots=True)
class Lens:
    columns: bool = False
    """For the layout in three columns, which has room for every tie."""
    focus: Node | None = None
    """Only what leads to this goal, follows from this fact, or does either for this action."""
    steps: frozenset[str] | None = None
    """Only these actions, and what they touch."""
    folding: Folding | None = None
    opened: frozenset[str] = frozenset()
    """The bundles that are not folded."""
    hubs: bool = True
    """Whether the edges of a fact that has too many become badges."""


def bundles(graph: "nx.MultiDiGraph[Node]", folding: Folding) -> dict[str, list[Node]]:
    """The members of each bundle. A fact with no bundle joins the only one that uses it.

    Goals are never folded, as they are what a drawing leads to.
    """
    named = {n: data[folding] for n, data in graph.nodes(data=True) if n.role is not Role.GOAL}
    found: defaultdict[str, list[Node]] = defaultdict(list)
    for node, name in named.items():
        if node.role is Role.FACT and not name:
            users = {named.get(user, "") for user in nx.all_neighbors(graph, node)}
            name = users.pop() if len(users) == 1 else ""
        if name:
            found[name].append(node)
    return dict(found)


def bearing_on(focus: Node, chains: Sequence[Tie]) -> list[Tie]:
    """The ties of `chains` that `Lens.focus` keeps."""
    back = _reached(focus, ((t.target, t.source) for t in chains if focus.role is not Role.FACT))
    on = _reached(focus, ((t.source, t.target) for t in chains if focus.role is not Role.GOAL))
    return [tie for tie in chains if tie.target in back or tie.source in on]


def _reached(start: Node, links: Iterable[tuple[Node, Node]]) -> set[Node]:
    following: defaultdict[Node, list[Node]] = defaultdict(list)
    for tail, head in links:
        following[tail].append(head)
    waiting = [node for node in following if node.whole == start]
    reached = set(waiting)
    while waiting:
        fresh = set(following[waiting.pop()]) - reached
        reached |= fresh
        waiting += fresh
    return reached

"""What each node and edge of the graph shows at a moment."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import networkx as nx

from goap.analysis.graph import Node, Role
from goap.analysis.layout import Edge
from goap.history.moment import Moment
from studio.models.rows import Ink, evaluated, rounded, value_ink
from studio.models.wording import standing


@dataclass(frozen=True, slots=True)
class Look:
    detail: str
    """An action's cost, a fact's value or a goal's score."""
    detail_ink: Ink = "dim"
    planned: bool = False
    done: bool = False
    running: bool = False
    progress: float | None = None
    steps: str = ""
    selected: bool = False


def plan_edges(flow: "nx.DiGraph[Node]", moment: Moment) -> dict[Edge, bool]:
    """The edges by which a step serves a later one or the goal, and whether each is done with."""
    if not moment.plan or moment.goal is None:
        return {}
    steps = [Node(Role.ACTION, name) for name in moment.plan.steps]
    last_use = {node: at for at, node in enumerate((*steps, Node(Role.GOAL, moment.goal)))}
    found: dict[Edge, bool] = {}
    for at, step in enumerate(steps):
        for path in _paths_to_readers(flow, [step]):
            if last_use.get(path[-1], -1) > at:
                done = last_use[path[-1]] < (moment.position or 0)
                found |= {edge: done and found.get(edge, True) for edge in pairwise(path)}
    return found


def _paths_to_readers(flow: "nx.DiGraph[Node]", path: list[Node]) -> Iterator[list[Node]]:
    for node in flow.succ[path[-1]]:
        if node.role is Role.FACT:
            yield from _paths_to_readers(flow, [*path, node])
            if (echo := node._replace(echo=True)) in flow:
                yield from _paths_to_readers(flow, [*path, node, echo])
        else:
            yield [*path, node]


def look_of(node: Node, moment: Moment, *, on_plan: bool, selected: bool) -> Look:
    match node.role:
        case Role.ACTION:
            look = _action(node.name, moment)
        case Role.GOAL:
            look = _goal(node.name, moment)
        case Role.FACT:
            value = moment.state[node.name]
            value = value if node.value is None else value == node.value
            shown = ("✓" if value else "✗") if isinstance(value, bool) else rounded(value)
            look = Look(shown, value_ink(value), planned=on_plan)
    return replace(look, selected=True) if selected else look


def _action(name: str, moment: Moment) -> Look:
    cost = f"cost {evaluated(moment.domain.actions[name].cost, moment.state)}"
    steps = moment.plan.steps if moment.plan else ()
    if name not in steps:
        return Look(cost)
    numbers = [n for n, step in enumerate(steps, 1) if step == name and n > (moment.position or 0)]
    running = moment.action == name
    progress = moment.progress if running else None
    return Look(cost, "dim", True, not numbers, running, progress, _numbered(numbers))


def _numbered(numbers: list[int]) -> str:
    if len(numbers) <= 2:
        return ", ".join(map(str, numbers)) or "✓"
    unbroken = numbers[-1] - numbers[0] == len(numbers) - 1
    return f"{numbers[0]}–{numbers[-1]}" if unbroken else f"{numbers[0]}, {numbers[1]}…"


def _goal(name: str, moment: Moment) -> Look:
    if moment.decision is not None:
        for row in moment.decision.rows:
            if row.goal == name:
                detail, ink = standing(row, moment.decision.selection)
                planned = name == moment.goal
                return Look(detail, "dim" if ink == "plan" and not planned else ink, planned)
    return Look("not weighed")

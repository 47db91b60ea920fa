"""How a search's nodes and steps are put into words."""

import math
from functools import lru_cache
from typing import Final

from goap.analysis.notation import brief
from goap.model.values import Value
from goap.search.heuristics.table import Heuristic
from goap.search.result import Status
from studio.models.debugger.problem import Problem
from studio.models.debugger.tree import Standing, Step, Tree
from studio.models.rows import Ink, rounded

_HEURISTICS: Final = {
    Heuristic.HMAX: "h_max",
    Heuristic.LMCUT: "LM-cut",
    Heuristic.COUNT: "goal count",
    Heuristic.OWN: "the goal’s own",
}


def heuristic_name(heuristic: Heuristic) -> str:
    return _HEURISTICS.get(heuristic, heuristic)


@lru_cache(maxsize=4096)
def amount(number: float) -> str:
    """A cost or a count."""
    if math.isinf(number):
        return "∞"
    return f"{number:,.0f}" if number >= 1000 else rounded(float(number))


def node_status(step: Step, node: int) -> tuple[str, Ink]:
    match step.standing(node):
        case Standing.CURRENT if step.is_last and step.tree.result:
            return "plan found", "plan"
        case Standing.CURRENT:
            return Standing.CUT if step.is_cut(node) else "expanding", "plan"
        case Standing.OPEN:
            return "next" if step.next == node else "open", "selection"
        case Standing.DEAD_END | Standing.CUT as standing:
            return standing, "fails"
        case standing:
            return standing, "dim"


def arrival(tree: Tree, node: int) -> str:
    """`improved` or `reopened`, for a better way to a state that was known."""
    olds = tree.displaced(node)
    closed = any(tree.expanded_at[old] <= tree.born[node] for old in olds)
    return "reopened" if closed else "improved" if olds else ""


def change_at(problem: Problem, tree: Tree, node: int) -> str:
    """What a forward node's action changed, or a backward node's open conditions."""
    trace, parent = tree.trace, tree.parent_of(node)
    if trace.backward:
        return ", ".join(map(brief, trace.conditions(node))) or "nothing more"
    if parent is None:
        return f"toward {tree.goal}"
    changes = tree.state(node).changes(tree.state(parent))
    shown = problem.domain.facts.keys() - trace.task.set_aside.facts
    return "  ".join(_change(fact, value) for fact, value in changes.items() if fact in shown)


def step_sentence(step: Step) -> str:
    tree, result = step.tree, step.tree.result
    ending = "" if result is None or result or not step.is_last else f" That ends it: {result}."
    if account := step.account(step.node):
        return f"{account.headline}\n{account.sequel}{ending}"
    if result is not None and result.status is Status.SATISFIED:
        return f"{result.goal} already holds, so there is nothing to search for."
    if step.standing(0) is Standing.DEAD_END:
        said = f"It is a dead end at once: no chain of actions from the start meets {tree.goal}."
        return f"{said}\nThe Why tab follows that chain down to its cause."
    return (
        f"The open list holds only the {tree.name(0)}, with f {amount(tree.costs(0)[2])}.{ending}"
    )


def _change(fact: str, value: Value) -> str:
    if isinstance(value, bool):
        return f"{'+' if value else '−'}{fact}"
    return f"{fact} = {rounded(value)}"

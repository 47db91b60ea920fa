"""The search debugger's labels and sentences for costs, nodes and steps."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Final

from goap.analysis.notation import format_short
from goap.expr.values import Value
from goap.search.heuristics.table import Heuristic
from goap.search.result import Plan, Status, format_rounded
from studio.models.debugger.problem import SteppedProblem
from studio.models.debugger.snapshot import SearchPosition, SearchSnapshot
from studio.models.debugger.targets import attribute_changes
from studio.models.debugger.tree import NodeStatus, SearchTree, TreeStep
from studio.models.rows import ColourRole
from studio.models.wording import cost_text

_MAX_NAMES: Final = 8
_HEURISTIC_NAMES: Final = {
    Heuristic.HMAX: "h_max",
    Heuristic.LMCUT: "LM-cut",
    Heuristic.COUNT: "goal count",
    Heuristic.DEMAND: "shopping list",
    Heuristic.OWN: "the goal’s own",
}


def heuristic_name(heuristic: Heuristic) -> str:
    return _HEURISTIC_NAMES.get(heuristic, heuristic)


@lru_cache(maxsize=4096)
def format_amount(number: float) -> str:
    """Format a cost or a count: `2.5`, `12,000` or `∞`."""
    if math.isinf(number):
        return "∞"
    return f"{number:,.0f}" if number >= 1000 else format_rounded(float(number))


def format_short_amount(cost: float) -> str:
    """Format a cost for a narrow column: one decimal from 10 up, and none from 100 up."""
    return format_amount(cost if cost < 10 else round(cost, int(cost < 100)))


def join_first_few(names: Sequence[str], separator: str) -> str:
    """Join the first few names with `separator`, and say how many more there are."""
    more = [f"{len(names) - _MAX_NAMES:,} more"] if len(names) > _MAX_NAMES else []
    return separator.join([*names[:_MAX_NAMES], *more])


def keep_repeats_together(text: str) -> str:
    """Return `text` with a no-break space in each label such as `Chop ×8`."""
    return text.replace(" ×", "\N{NO-BREAK SPACE}×")


def run_name(tree: SearchTree) -> str:
    """Return the name of a run's algorithm, such as `A* with h_max`."""
    if (beam := tree.trace.beam) is not None:
        actions = "shopping list only" if beam.listed_only else "all actions"
        return f"beam of width {beam.width:,}, {actions}"
    if tree.trace.is_scripted:
        return "dropping needless steps"
    if tree.is_greedy:
        return "greedy search, counting actions" if tree.trace.unit_costs else "greedy search"
    return f"A* with {heuristic_name(tree.trace.options.heuristic)}"


def stop_reason_text(search: SearchSnapshot, result: Plan) -> str:
    """Return a sentence on why a search of several runs stopped, given that it found a plan."""
    options = search.trees[0].trace.options
    limit = options.limits.max_expansions or 0
    if result.optimal:
        return "It stopped on proving that no plan is cheaper."
    if search.bounds[-1][1] >= search.plans[-1].cost:
        return "It stopped on proving that no plan is cheaper with the nearest targets."
    if options.first:
        return "It stopped at its first plan, as it was asked to."
    if result.expanded >= limit:
        return f"It stopped at max_expansions, {limit:,}."
    return (
        "It stopped early: another beam search was not worth its time, "
        f"and it was unlikely to prove a plan the cheapest within {limit:,} expansions."
    )


def node_status_text(step: TreeStep, node: int) -> tuple[str, ColourRole]:
    """Return the label and the colour for a node's status at `step`."""
    match step.status(node):
        case NodeStatus.CURRENT if step.found_plan:
            return "plan found", "plan"
        case NodeStatus.CURRENT:
            return NodeStatus.CUT if step.is_cut(node) else "expanding", "plan"
        case NodeStatus.OPEN:
            return "next" if step.next == node else "open", "selection"
        case NodeStatus.DEAD_END | NodeStatus.CUT as status:
            return status, "fails"
        case status:
            return status, "dim"


def improvement_text(tree: SearchTree, node: int) -> str:
    """Return `improved` or `reopened` for a better path to a known state, else an empty string."""
    replaced = tree.replaced_nodes(node)
    closed = any(tree.expanded_at[old] <= tree.created_at[node] for old in replaced)
    return "reopened" if closed else "improved" if replaced else ""


def node_change_text(problem: SteppedProblem, tree: SearchTree, node: int) -> str:
    """Describe the facts that a node's action changed, or a backward node's open conditions."""
    trace, parent = tree.trace, tree.parent_of(node)
    if trace.backward:
        return ", ".join(map(format_short, trace.conditions(node))) or "nothing more"
    if parent is None:
        return f"toward {tree.goal}"
    state, before = tree.state(node), tree.state(parent)
    shown = problem.domain.facts.keys() - trace.task.set_aside.facts
    changes = {fact: value for fact, value in state.changes(before).items() if fact in shown}
    changes |= {each.name: each.new for each in attribute_changes(tree, node) if each.is_latest}
    return "  ".join(_change_text(name, value) for name, value in changes.items())


def step_cost_text(tree: SearchTree, node: int) -> str:
    """Return text such as `travel 5 + work 1`. It is empty unless the node's action has `go`."""
    cost = tree.step_cost(node)
    return "travel {} + work {}".format(*map(format_short_amount, cost)) if cost else ""


def step_text(position: SearchPosition, result: Plan | None) -> str:
    """Describe the step at `position`: which node it expanded, why, and with what result."""
    step, tree, ending = position.step, position.step.tree, ""
    if position.is_last and result is not None and not (result and position.search.is_single_run):
        ending = f" The search ends: {cost_text(result) if result else result}."
    if report := step.expansion(step.node):
        return f"{report.headline}\n{report.summary}{ending}"
    if result is not None and result.status is Status.SATISFIED:
        return f"{result.goal} already holds, so there is nothing to search for."
    if step.status(0) is NodeStatus.DEAD_END:
        cause = f"It is a dead end at once: no chain of actions from the start meets {tree.goal}."
        return f"{cause}\nThe Why tab follows that chain down to its cause."
    f = format_amount(tree.costs(0)[2])
    return f"The open list holds only the {tree.name(0)}, with f {f}.{ending}"


def _change_text(fact: str, value: Value) -> str:
    if isinstance(value, bool):
        return f"{'+' if value else '−'}{fact}"
    return f"{fact} = {format_rounded(value)}"

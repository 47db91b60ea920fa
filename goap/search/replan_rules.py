"""The rules for keeping or replacing a running plan. Agents and explanations both use them."""

from collections.abc import Iterable
from dataclasses import replace

from goap.expr.printer import to_source
from goap.expr.values import MICRO
from goap.model.declarations import Action, Goal, SelectionRule
from goap.model.domain import Domain
from goap.model.state import Context, State
from goap.search.decision import Decision, GoalRow
from goap.search.replay import ActionRefusal, try_action


def preempting_goal(decision: Decision, current_goal: str | None) -> GoalRow | None:
    """Return the goal that takes over from `current_goal`, or None if the current goal stays.

    The switch margin must already be in the current goal's bias. A tie keeps the current goal.
    """
    winner = decision.chosen
    if winner is None or winner.goal == current_goal:
        return None
    current = next((row for row in decision.rows if row.goal == current_goal), None)
    if current is None:
        return winner
    if current.score is not None:
        return None if winner.score == current.score else winner
    if current.priority is None or decision.selection is SelectionRule.WEIGHTED:
        return winner
    # The current goal may have no plan only because its running step has used something up.
    more_urgent = (winner.priority or 0) + winner.bias > current.priority + current.bias
    return winner if more_urgent else None


def remaining_cost(
    domain: Domain,
    state: State,
    steps: Iterable[tuple[str, Action, Context]],
    goal: tuple[str, Goal, Context],
    *,
    first_is_running: bool,
) -> float | str:
    """Return the cost of a plan's remaining steps, or the reason why they no longer reach the goal.

    Each step, and the goal, is given as its name in the plan, its declaration and the context for
    its expressions. The preconditions of a step that is already running are not checked.
    """
    units = 0
    for number, (name, action, context) in enumerate(steps):
        checked = replace(action, requires=()) if first_is_running and number == 0 else action
        outcome = try_action(domain, checked, state, context)
        if isinstance(outcome, ActionRefusal):
            return f"{name} {outcome.reason}"
        state, units = outcome.state, units + outcome.units
    name, declared, context = goal
    for condition in state.unmet(declared.wants, context):
        return f"{name} would still want {to_source(condition)}"
    return units / MICRO

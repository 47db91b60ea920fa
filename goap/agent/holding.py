"""Keeps a running plan from undoing a goal with `hold`, by the same rules as the planner."""

from dataclasses import replace

from goap.agent.compiled_brain import BoundAction, BoundGoal
from goap.agent.context import AgentContext
from goap.agent.targets import collect_candidates
from goap.expr.values import UndefinedError
from goap.model.state import Context
from goap.search.context import held_against, holdable_goals, priority_of, undone_goal
from goap.search.replay import apply_action


def goal_undone_by(
    agent: AgentContext,
    mode: str | None,
    step: tuple[BoundAction, Context],
    goal: tuple[BoundGoal, Context],
) -> str | None:
    """Return the name of a more urgent goal with `hold` that `step` would undo, or None."""
    domain, state, availability = agent.brain.domain, agent.facts.state, agent.availability
    (action, context), (pursued, goal_context) = step, goal
    frame, of_other_modes = agent.facts.frame(context), domain.excluded_by_mode(mode)[1]
    at_risk = {
        each.goal.name: each.goal
        for each in action.may_undo
        if each.when_for_any_target.first_unmet(frame) is None
        and each.goal.name not in of_other_modes
        and each.goal.name not in availability.absent_goals
    }
    if not at_risk:
        return None
    if any(each.target for each in at_risk.values()):
        context = replace(context, candidates=collect_candidates(agent, frozenset()))
    overrides = availability.goal_overrides.items()
    priorities = {name: own.priority for name, own in overrides if own.priority is not None}
    holdable = holdable_goals(domain, state, context, domain.goals.keys() - at_risk, priorities)
    priority = priorities.get(pursued.goal.name, priority_of(pursued.goal, state, goal_context))
    try:
        after = apply_action(action.action, state, context)
    except UndefinedError:
        return None
    context = replace(context, held=held_against(holdable, priority))
    return undone_goal(domain, state, after, context)

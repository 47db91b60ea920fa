"""Notes on how a result would differ with another expansion limit, or without `nearest`."""

from dataclasses import replace
from typing import Final

from goap.explain.excluded_actions import format_first_few
from goap.explain.probe import Probe
from goap.model.declarations import Action, Goal
from goap.model.domain import Domain, Limits
from goap.model.state import State
from goap.model.targets import variant_name
from goap.search.context import goal_variants
from goap.search.goal_selection import MOST_PLANNED_VARIANTS, cheapest_plan
from goap.search.heuristics.table import Heuristic
from goap.search.offers import beyond_nearest, without_caps
from goap.search.options import AGENT_MAX_EXPANSIONS, agent_options
from goap.search.problem import Cancelled, PlanningProblem, never_cancelled
from goap.search.result import Plan

_MIN_EXPANSIONS_PER_VARIANT: Final = 100


def agent_limit_note(
    domain: Domain, state: State, goal: str | None, limits: Limits, plan: Plan
) -> str:
    """Return a sentence on the worse result that an agent with default limits gets than `plan`.

    It is empty if the agent does as well for the same goal, or if `limits` are below the agent's.
    """
    options = agent_options(domain)
    limit = limits.with_defaults(domain.limits).max_expansions
    is_higher = limit is None or limit > (options.limits.max_expansions or 0)
    if not plan.steps or not is_higher or limits.max_depth is not None:
        return ""
    other = PlanningProblem(domain, state, options, goal).solve()
    note = f"An agent with default limits {_describe(other, plan)}."
    return note if _is_better(plan, other) else ""


def higher_limit_note(
    problem: PlanningProblem, plan: Plan, cancelled: Cancelled = never_cancelled
) -> str:
    """Return a sentence on what `goap plan` finds instead of an agent's `plan`, if it is better."""
    if problem.domain.limits.max_expansions is not None:
        return ""  # Agents and `goap plan` both use the domain's limit.
    other = replace(problem, options=replace(problem.options, limits=Limits())).solve(cancelled)
    note = f"With its higher limit, `goap plan` {_describe(other, plan)}."
    return note if _is_better(other, plan) else ""


def nearest_note(probe: Probe) -> str:
    """Return a sentence on the candidates that `nearest` left out and that could matter, or ""."""
    dropped = _dropped_variants(probe)
    if not dropped:
        return ""
    plan, best = probe.plan, _plan_without_nearest(probe)
    cheaper = best.cost is not None and (plan.cost is None or best.cost < plan.cost)
    used = [dropped[name] for name in (best.goal, *best.steps) if name in dropped]
    if cheaper and used:
        return f"`nearest` left out {_format_dropped(used)}. Without that cap: {best.cost_text}."
    text = f"`nearest` left out {_format_dropped([*dropped.values()])}"
    if best.optimal and not cheaper:
        return f"{text}; without that cap, no plan is cheaper."
    return f"{text}, which could give a {'cheaper ' if plan else ''}plan."


def needed_candidates(probe: Probe) -> dict[str, str]:
    """Return the actions and goals whose `nearest` left out a candidate that the best plan needs.

    Each comes with a reason, such as ``oak is not within its `nearest: 1` ``.
    """
    dropped, domain = _dropped_variants(probe), probe.domain
    if not dropped or not (best := _plan_without_nearest(probe)):
        return {}
    reasons: dict[str, list[str]] = {}
    for name in dict.fromkeys(name for name in (best.goal or "", *best.steps) if name in dropped):
        owner, target = dropped[name]
        cap = (domain.goal(name) if name == best.goal else domain.action(name)).nearest
        reasons.setdefault(owner, []).append(f"{target} is not within its `nearest: {cap}`")
    return {owner: format_first_few(some, "; ") for owner, some in reasons.items()}


def may_lack_candidates(probe: Probe) -> bool:
    """Return True if `nearest` left out a candidate that could matter to the goal."""
    return bool(_capped(probe))


def _is_better(plan: Plan, other: Plan) -> bool:
    """Return True if `plan` exists, and `other` is missing, costs more or is for another goal."""
    if plan.cost is None:
        return False
    return other.cost is None or plan.goal != other.goal or plan.cost < other.cost


def _describe(plan: Plan, other: Plan) -> str:
    """Describe `plan`, and name its goal if that is not the goal of `other`."""
    if not plan:
        return f"finds {plan}"
    if plan.goal == other.goal:
        return f"finds a plan of {plan.cost_text}"
    return f"chooses {plan.goal} ({plan.cost_text})"


def _capped(probe: Probe) -> list[Action | Goal]:
    """Return those of the goal and its useful actions for which `nearest` left out candidates."""
    candidates, goal = probe.candidates, probe.domain.goal(probe.goal)
    useful = (each.name for each in probe.task.enabled_actions) if candidates.capped_actions else ()
    actions = [probe.domain.actions[name] for name in useful if name in candidates.capped_actions]
    return [*actions, goal] if goal.name in candidates.capped_goals else [*actions]


def _dropped_variants(probe: Probe) -> dict[str, tuple[str, str]]:
    """Return {variant: (action or goal, target)} for what `nearest` left out that could matter."""
    return {
        name: (owner.name, target.name)
        for owner in _capped(probe)
        for target in beyond_nearest(probe.candidates, owner)
        if (name := variant_name(owner.name, target.name)) not in probe.disabled_variants
    }


def _plan_without_nearest(probe: Probe) -> Plan:
    """Return the best plan with every candidate. If the goal is capped, any variant counts."""
    domain, goal = probe.domain, probe.domain.goal(probe.goal).name
    uncapped = probe.with_candidates(
        without_caps(domain, probe.candidates).without(probe.disabled_variants)
    )
    is_capped = goal in probe.candidates.capped_goals
    names = goal_variants(domain, goal, uncapped.context) if is_capped else [probe.goal]
    searched = names[:MOST_PLANNED_VARIANTS]
    limit = max(AGENT_MAX_EXPANSIONS // len(searched), _MIN_EXPANSIONS_PER_VARIANT)
    options = replace(
        probe.options, heuristic=Heuristic.AUTO, backward=False, first=False, optimal=False
    )
    plans = [
        replace(uncapped, goal=name, options=options).with_at_most(limit).plan for name in searched
    ]
    return cheapest_plan(domain, plans, is_capped=len(searched) < len(names))


def _format_dropped(dropped: list[tuple[str, str]]) -> str:
    """Format pairs of an action and a target as `east (for Go, Fell), north (for Go)`."""
    owners: dict[str, dict[str, None]] = {}
    for owner, target in dropped:
        owners.setdefault(target, {})[owner] = None
    return format_first_few(f"{t} (for {format_first_few(some)})" for t, some in owners.items())

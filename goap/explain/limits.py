"""Notes on how a result would differ with another expansion limit, or without `nearest`."""

from dataclasses import replace
from typing import Final

from goap.compiler.grounding import capped_parameters, dropped_candidates, without_nearest
from goap.explain.excluded_actions import format_first_few
from goap.explain.probe import Probe, action_variants
from goap.model.declarations import Action
from goap.model.domain import Domain, Limits
from goap.model.state import State
from goap.model.targets import variant_name
from goap.search.goal_selection import cheapest_plan
from goap.search.options import AGENT_MAX_EXPANSIONS, Options, agent_options, goal_variants
from goap.search.problem import Cancelled, PlanningProblem, never_cancelled
from goap.search.result import Plan

_MIN_EXPANSIONS_PER_VARIANT: Final = 100


def agent_limit_note(
    domain: Domain, state: State, goal: str | None, limits: Limits, plan: Plan
) -> str:
    """Return a sentence on what a default agent gets instead of `plan`, found within `limits`.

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
    """Return a sentence that names the candidates which `nearest` left out and could matter."""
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
    dropped, domain = _dropped_variants(probe), probe.declared
    if not dropped or not (best := _plan_without_nearest(probe)):
        return {}
    reasons: dict[str, list[str]] = {}
    for name in dict.fromkeys(name for name in (best.goal or "", *best.steps) if name in dropped):
        owner, target = dropped[name]
        cap = (domain.goal(name) if name == best.goal else domain.action(name)).nearest
        reasons.setdefault(owner, []).append(f"{target} is not within its `nearest: {cap}`")
    return {owner: format_first_few(some, "; ") for owner, some in reasons.items()}


def may_lack_candidates(probe: Probe) -> bool:
    """Return True if `nearest` may have left out a candidate that matters to the goal.

    A game's other candidates are unknown, so in a recorded problem every full cap counts.
    """
    if probe.declared.excluded_variants is None:
        return bool(_dropped_variants(probe))
    return bool(capped_parameters(probe.declared))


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


def _dropped_variants(probe: Probe) -> dict[str, tuple[str, str]]:
    """Return the left-out variants that could matter, each with its action or goal and target."""
    domain = probe.declared
    if not domain.has_targets:
        return {}
    facts = {variable.fact.name for variable in probe.task.variables}
    found: dict[str, tuple[str, str]] = {}
    for parameter, targets in dropped_candidates(domain).items():
        owner = parameter.declaration
        if isinstance(owner, Action):
            enabled = action_variants(probe.domain, owner.name) - probe.options.disabled
            matters = bool(enabled) and any(effect.fact.name in facts for effect in owner.effects)
        else:
            matters = owner is domain.goal(probe.goal)
        if matters:
            found |= {variant_name(owner.name, target): (owner.name, target) for target in targets}
    return found


def _plan_without_nearest(probe: Probe) -> Plan:
    """Return the best plan with every candidate. If the goal is capped, any variant counts."""
    declared, uncapped = probe.declared, without_nearest(probe.declared)
    disabled = frozenset(
        action
        for action in declared.actions
        if (own := action_variants(probe.domain, action)) and own <= probe.options.disabled
    )
    options = Options(limits=probe.options.limits, disabled=disabled)
    goal = declared.goal(probe.goal).name
    variants = goal_variants(uncapped, goal)
    names = variants if len(variants) > len(goal_variants(declared, goal)) else [probe.goal]
    limit = max(AGENT_MAX_EXPANSIONS // len(names), _MIN_EXPANSIONS_PER_VARIANT)
    problem = PlanningProblem(uncapped, probe.state, options, context=probe.context)
    plans = [Probe.of(problem, name, probe.cancelled).with_at_most(limit).plan for name in names]
    return cheapest_plan(uncapped, goal, plans)


def _format_dropped(dropped: list[tuple[str, str]]) -> str:
    """Format pairs of an action and a target as `east (for Go, Fell), north (for Go)`."""
    owners: dict[str, dict[str, None]] = {}
    for owner, target in dropped:
        owners.setdefault(target, {})[owner] = None
    return format_first_few(f"{t} (for {format_first_few(some)})" for t, some in owners.items())

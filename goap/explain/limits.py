"""How the answer under an agent's limit differs from the one under the limit of `goap plan`."""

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


def agent_limit_note(
    domain: Domain, state: State, goal: str | None, limits: Limits, plan: Plan
) -> str:
    """What a default agent does instead of `plan`, which was found within `limits`.

    Empty if the agent does as well for the same goal, or if `limits` are tighter than its own.
    """
    options = agent_options(domain)
    limit = limits.with_defaults(domain.limits).max_expansions
    is_higher = limit is None or limit > (options.limits.max_expansions or 0)
    if not plan.steps or not is_higher or limits.max_depth is not None:
        return ""
    agent = PlanningProblem(domain, state, options, goal).solve()
    if not _is_other_answer(plan, agent):
        return ""
    return f"An agent with default limits {_outcome(agent, plan)}."


def higher_limit_note(
    problem: PlanningProblem, agent: Plan, cancelled: Cancelled = never_cancelled
) -> str:
    """What `goap plan` finds instead of an agent's plan. Empty if that is no better."""
    if problem.domain.limits.max_expansions is not None:
        return ""  # Agents and `goap plan` both use the domain's limit.
    plan = replace(problem, options=replace(problem.options, limits=Limits())).solve(cancelled)
    if not _is_other_answer(plan, agent):
        return ""
    return f"With its higher limit, `goap plan` {_outcome(plan, agent)}."


def _is_other_answer(plan: Plan, agent: Plan) -> bool:
    if plan.cost is None:
        return False
    return agent.cost is None or plan.goal != agent.goal or plan.cost < agent.cost


def _outcome(plan: Plan, other: Plan) -> str:
    if not plan:
        return f"finds {plan}"
    if plan.goal == other.goal:
        return f"finds a plan of {plan.cost_text}"
    return f"chooses {plan.goal} ({plan.cost_text})"


# MERGED: The candidates that `nearest` kept from a search, and whether they give a cheaper plan.

_LEAST_EXPANSIONS: Final = 100


def nearest_note(case: Probe) -> str:
    """Name the dropped candidates that could matter to the goal. Empty if there are none."""
    dropped = dropped_variants(case)
    if not dropped:
        return ""
    plan, best = case.plan, _plan_with_all(case)
    cheaper = best.cost is not None and (plan.cost is None or best.cost < plan.cost)
    used = [dropped[name] for name in (best.goal, *best.steps) if name in dropped]
    if cheaper and used:
        return f"`nearest` left out {_named(used)}. Without that cap: {best.cost_text}."
    said = f"`nearest` left out {_named([*dropped.values()])}"
    if best.optimal and not cheaper:
        return f"{said}; without that cap, no plan is cheaper."
    return f"{said}, which could give a {'cheaper ' if plan else ''}plan."


def may_lack_candidates(case: Probe) -> bool:
    """Whether `nearest` dropped any that could matter. In a game, any cap that is full may have."""
    if case.declared.excluded_variants is None:
        return bool(dropped_variants(case))
    return bool(capped_parameters(case.declared))


def dropped_variants(case: Probe) -> dict[str, tuple[str, str]]:
    """The action or goal and the target of each variant that `nearest` dropped and could matter."""
    domain = case.declared
    if not domain.has_targets:
        return {}
    facts = {variable.fact.name for variable in case.task.variables}
    found: dict[str, tuple[str, str]] = {}
    for role, targets in dropped_candidates(domain).items():
        user = role.declaration
        if isinstance(user, Action):
            allowed = action_variants(case.domain, user.name) - case.options.disabled
            matters = bool(allowed) and any(effect.fact.name in facts for effect in user.effects)
        else:
            matters = user is domain.goal(case.goal)
        if matters:
            found |= {variant_name(user.name, target): (user.name, target) for target in targets}
    return found


def _plan_with_all(case: Probe) -> Plan:
    """The best plan with no cap. Where the goal itself is capped, that of any of its variants."""
    declared, whole = case.declared, without_nearest(case.declared)
    disabled = frozenset(
        action
        for action in declared.actions
        if (own := action_variants(case.domain, action)) and own <= case.options.disabled
    )
    options = Options(limits=case.options.limits, disabled=disabled)
    goal = declared.goal(case.goal).name
    capped = len(goal_variants(whole, goal)) > len(goal_variants(declared, goal))
    names = goal_variants(whole, goal) if capped else [case.goal]
    limit = max(AGENT_MAX_EXPANSIONS // len(names), _LEAST_EXPANSIONS)
    problem = PlanningProblem(whole, case.state, options, context=case.context)
    plans = [Probe.of(problem, name, case.cancelled).with_at_most(limit).plan for name in names]
    return cheapest_plan(whole, goal, plans)


def _named(dropped: list[tuple[str, str]]) -> str:
    """`east (for Go and Fell), north (for Go)`."""
    users: dict[str, dict[str, None]] = {}
    for user, target in dropped:
        users.setdefault(target, {})[user] = None
    return format_first_few(
        f"{target} (for {format_first_few(some)})" for target, some in users.items()
    )

"""The candidates that `nearest` kept from a search, and whether they give a cheaper plan."""

from dataclasses import replace
from typing import Final

from goap.explain.absence import listed
from goap.explain.case import Case, variants_of
from goap.model.actions import Action
from goap.model.casting import capped_roles, dropped_candidates, without_nearest
from goap.model.targets import variant
from goap.search.goal_selection import cheapest
from goap.search.options import AGENT_MAX_EXPANSIONS, Options, variants
from goap.search.result import Plan

_LEAST_EXPANSIONS: Final = 100


def nearest_note(case: Case) -> str:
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


def may_lack_candidates(case: Case) -> bool:
    """Whether `nearest` dropped any that could matter. In a game, any cap that is full may have."""
    if case.declared.not_offered is None:
        return bool(dropped_variants(case))
    return bool(capped_roles(case.declared))


def dropped_variants(case: Case) -> dict[str, tuple[str, str]]:
    """The action or goal and the target of each variant that `nearest` dropped and could matter."""
    domain = case.declared
    if not domain.has_targets:
        return {}
    facts = {variable.fact.name for variable in case.task.variables}
    found: dict[str, tuple[str, str]] = {}
    for role, targets in dropped_candidates(domain).items():
        user = role.user
        if isinstance(user, Action):
            allowed = variants_of(case.domain, user.name) - case.options.disabled
            matters = bool(allowed) and any(effect.fact.name in facts for effect in user.effects)
        else:
            matters = user is domain.goal(case.goal)
        if matters:
            found |= {variant(user.name, target): (user.name, target) for target in targets}
    return found


def _plan_with_all(case: Case) -> Plan:
    """The best plan with no cap. Where the goal itself is capped, that of any of its variants."""
    declared, whole = case.declared, without_nearest(case.declared)
    disabled = frozenset(
        action
        for action in declared.actions
        if (own := variants_of(case.domain, action)) and own <= case.options.disabled
    )
    options = Options(limits=case.options.limits, disabled=disabled)
    goal = declared.goal(case.goal).name
    capped = len(variants(whole, goal)) > len(variants(declared, goal))
    names = variants(whole, goal) if capped else [case.goal]
    limit = max(AGENT_MAX_EXPANSIONS // len(names), _LEAST_EXPANSIONS)
    cases = (Case.of(whole, case.state, name, options, case.context) for name in names)
    plans = [replace(each, cancelled=case.cancelled).at_most(limit).plan for each in cases]
    return cheapest(whole, goal, plans)


def _named(dropped: list[tuple[str, str]]) -> str:
    """`east (for Go and Fell), north (for Go)`."""
    users: dict[str, dict[str, None]] = {}
    for user, target in dropped:
        users.setdefault(target, {})[user] = None
    return listed(f"{target} (for {listed(some)})" for target, some in users.items())

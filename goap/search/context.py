"""Fills in a search's `Context`: candidates, the goal's target, and goals it may not undo."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Final

from goap.errors import DomainError, unknown_name_message
from goap.expr.values import UndefinedError
from goap.model.cache import cached_per_domain
from goap.model.candidates import listed_candidates
from goap.model.declarations import Goal
from goap.model.domain import Domain
from goap.model.state import Context, State
from goap.model.targets import Target, split_variant, variant_name

_NO_PRIORITIES: Final[Mapping[str, float]] = MappingProxyType({})


def with_candidates(
    domain: Domain, context: Context, disabled: frozenset[str] = frozenset()
) -> Context:
    """Return `context` with candidates (by default the domain's), less the `disabled` variants."""
    if not domain.has_targets:
        return context
    variants = disabled.difference(domain.actions)
    if context.candidates is None:
        return replace(context, candidates=listed_candidates(domain, variants))
    return (
        replace(context, candidates=context.candidates.without(variants)) if variants else context
    )


def goal_context(
    domain: Domain,
    state: State,
    goal: str,
    context: Context,
    disabled: frozenset[str] = frozenset(),
) -> Context:
    """Return `context` with the candidates, target and held goals for planning `goal` filled in."""
    context = with_candidates(domain, context, disabled)
    if domain.has_targets:
        context = replace(context, target=goal_target(domain, goal, context))
    if context.held is not None or not goals_with_hold(domain):
        return context
    declared = domain.goal(goal)
    out_of_mode = domain.excluded_by_mode(mode_of(domain, declared.name))[1]
    holdable = holdable_goals(domain, state, context, out_of_mode)
    return replace(context, held=held_against(holdable, priority_of(declared, state, context)))


def goal_target(domain: Domain, goal: str, context: Context) -> Target | None:
    """Return the target of a goal's variant. Raises `DomainError` if it is not a candidate."""
    declared, (_, name) = domain.goal(goal), split_variant(goal, domain.goals)
    if not declared.target:
        return None
    offered = context.candidates.goals.get(declared.name, ()) if context.candidates else ()
    if target := next((each for each in offered if each.name == name), None):
        return target
    variants = [variant_name(declared.name, each.name) for each in offered]
    raise DomainError.at(None, unknown_name_message("goal", goal, variants))


def goal_variants(domain: Domain, goal: str, context: Context) -> list[str]:
    """Return the names that `goal` stands for: its own, or one for each of its candidates."""
    context = with_candidates(domain, context)
    if goal in domain.goals and domain.goals[goal].target and context.candidates is not None:
        return [variant_name(goal, each.name) for each in context.candidates.goals.get(goal, ())]
    goal_target(domain, goal, context)
    return [goal]


def mode_of(domain: Domain, goal: str) -> str | None:
    """Return the domain's explicit `mode`, or else the first mode that has this goal, or None."""
    having = (mode for mode in domain.modes if goal not in domain.excluded_by_mode(mode)[1])
    return domain.mode or next(having, None)


@cached_per_domain
def goals_with_hold(domain: Domain) -> tuple[Goal, ...]:
    return tuple(goal for goal in domain.goals.values() if goal.hold)


def holdable_goals(
    domain: Domain,
    state: State,
    context: Context,
    excluded: Container[str] = (),
    priorities: Mapping[str, float] = _NO_PRIORITIES,
) -> dict[str, float]:
    """Return the priority of each goal with `hold`, except the `excluded`.

    A goal with a target is held on the first candidate for which it is relevant and met.
    `priorities` replace those of the domain.
    """
    found = {}
    for goal in goals_with_hold(domain):
        for name, own in () if goal.name in excluded else _held_variants(goal, state, context):
            found[name] = priorities.get(goal.name, priority_of(goal, state, own))
            break
    return found


def held_against(holdable: Mapping[str, float], priority: float) -> tuple[str, ...]:
    """Return the goals that a plan for a goal of this priority may not undo."""
    return tuple(name for name, own in holdable.items() if own > priority)


def undone_goal(domain: Domain, before: State, after: State, context: Context) -> str | None:
    """Return a held goal that is relevant and met `before` a step, but not met `after` it."""
    for name in context.held or ():
        declared, target = split_variant(name, domain.goals)
        goal, known = domain.goals[declared], context.candidates.known if context.candidates else {}
        own = replace(context, target=known.get(target or ""))
        if before.holds((*goal.when, *goal.wants), own) and not after.holds(goal.wants, own):
            return name
    return None


def priority_of(goal: Goal, state: State, context: Context) -> float:
    """Return a goal's priority in a state, or 0 if it has no value there."""
    try:
        return round(state.evaluate(goal.priority, context) or 0, 6)
    except UndefinedError:
        return 0


def _held_variants(goal: Goal, state: State, context: Context) -> Iterator[tuple[str, Context]]:
    if not goal.target:
        yield goal.name, replace(context, target=None)
    for target in context.candidates.goals.get(goal.name, ()) if context.candidates else ():
        own = replace(context, target=target)
        if state.holds((*goal.when, *goal.wants), own):
            yield variant_name(goal.name, target.name), own

"""Writes out an action or a goal for one candidate, as a variant such as `Chop(oak)`.

The default search does not use this; see `goap.compiler.lifting`. It serves the backward search,
the checks and the explanations, which need each variant as an action of its own.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

from goap.compiler.hidden import (
    is_own_attribute,
    is_the_target,
    read_through,
    reads_the_target,
    rewrite,
)
from goap.expr.terms import (
    AttributeEffect,
    Callback,
    Const,
    Effect,
    Leaf,
    Op,
    TargetRead,
    Term,
    constant,
)
from goap.expr.values import FLOAT
from goap.model.cache import cached_per_domain
from goap.model.candidates import CandidateSet, typed_attribute
from goap.model.declarations import Action, Goal
from goap.model.domain import Domain
from goap.model.state import bind_callback
from goap.model.targets import Target, distance, variant_name

E = TypeVar("E", Effect, AttributeEffect)


def ground(domain: Domain, candidates: CandidateSet) -> Domain:
    """Return the domain with a variant for each candidate in place of each action and goal.

    It has the same facts, and must be searched with the same `candidates`. The time taken grows
    with their number: about a millisecond for ten variants.
    """
    if not domain.has_targets:
        return domain
    key = ground, id(domain)
    # The domain is kept with the result, so that no other can take its id.
    found: tuple[Domain, Domain] = candidates.cache.get_or_create(
        key, lambda: (domain, _ground(domain, candidates))
    )
    return found[1]


def action_variant(
    domain: Domain, action: Action, target: Target, candidates: CandidateSet
) -> Action:
    """Return the action for one target. Attributes that never change become constants."""
    writer = _VariantWriter(domain, target, candidates, keeps_target=True)
    variant = replace(
        action,
        name=variant_name(action.name, target.name),
        requires=writer.terms(action.requires),
        effects=writer.effects(action.effects),
        changes=writer.effects(action.changes),
        cost=writer.term(action.cost),
        then=writer.effects(action.then),
        abort_when=writer.terms(action.abort_when),
        target=(),
        nearest=None,
    )
    if variant.go or any(map(reads_the_target, variant.terms)):
        return replace(variant, candidate=target)
    penalty = candidates.penalties.get(target.name)
    if penalty and any(kind in domain.reserve for kind in action.target):
        return replace(variant, cost=Op("+", (variant.cost, constant(penalty)), type=FLOAT))
    return variant


def goal_variant(domain: Domain, goal: Goal, target: Target, candidates: CandidateSet) -> Goal:
    """Return the goal for one target. Attributes that never change become constants."""
    writer = _VariantWriter(domain, target, candidates, keeps_target=False)
    return replace(
        goal,
        name=variant_name(goal.name, target.name),
        wants=writer.terms(goal.wants),
        when=writer.terms(goal.when),
        keep_while=goal.keep_while and writer.terms(goal.keep_while),
        priority=writer.term(goal.priority),
        heuristic=goal.heuristic and writer.term(goal.heuristic),
        then=writer.effects(goal.then),
        target=(),
        nearest=None,
    )


def _ground(domain: Domain, candidates: CandidateSet) -> Domain:
    actions = {
        name: [
            action_variant(domain, action, t, candidates) for t in candidates.actions.get(name, ())
        ]
        if action.target
        else [action]
        for name, action in domain.actions.items()
    }
    goals = {
        name: [goal_variant(domain, goal, t, candidates) for t in candidates.goals.get(name, ())]
        if goal.target
        else [goal]
        for name, goal in domain.goals.items()
    }

    def names(
        declared: Iterable[str], variants: Mapping[str, Iterable[Action | Goal]]
    ) -> tuple[str, ...]:
        return tuple(variant.name for name in declared for variant in variants[name])

    return replace(
        domain,
        actions={each.name: each for variants in actions.values() for each in variants},
        goals={each.name: each for variants in goals.values() for each in variants},
        modes={
            name: replace(
                mode, actions=names(mode.actions, actions), goals=names(mode.goals, goals)
            )
            for name, mode in domain.modes.items()
        },
        tests={},
    )


class _VariantWriter:
    """Rewrites the expressions of an action or a goal for one particular target.

    With `keeps_target`, an attribute that can change stays `target.x`, and otherwise names it.
    """

    def __init__(
        self, domain: Domain, target: Target, candidates: CandidateSet, *, keeps_target: bool
    ) -> None:
        self._target, self._candidates, self._keeps_target = target, candidates, keeps_target
        self._changing = _changing_attributes(domain)

    def term(self, term: Term) -> Term:
        return rewrite(term, self._leaf)

    def terms(self, terms: Iterable[Term]) -> tuple[Term, ...]:
        return tuple(map(self.term, terms))

    def effects(self, effects: Iterable[E]) -> tuple[E, ...]:
        return tuple(replace(each, value=self.term(each.value)) for each in effects)

    def _leaf(self, leaf: Leaf) -> Term:
        target, candidates = self._target, self._candidates
        if is_the_target(leaf):
            return constant(target.name)
        if not isinstance(leaf, TargetRead):
            return bind_callback(leaf, target) if isinstance(leaf, Callback) else leaf
        if is_own_attribute(leaf):
            if leaf.attribute in self._changing:
                return leaf if self._keeps_target else read_through(leaf, constant(target.name))
            value = target.attribute(leaf.attribute, candidates.position)
            return Const(typed_attribute(value, leaf.type), type=leaf.type)
        names = [end.value for end in leaf.ends if isinstance(end, Const)]
        if len(names) < 2 or "distance" in self._changing or candidates.distances is not None:
            return leaf
        points = (
            (target.position if n == target.name else None) or candidates.locate(n) for n in names
        )
        return constant(distance(*points))


@cached_per_domain
def _changing_attributes(domain: Domain) -> frozenset[str]:
    """Return the attributes that a plan can change. With `go`, `distance` is one."""
    actions = domain.actions.values()
    changed = {change.attribute.attribute for action in actions for change in action.changes}
    return frozenset(changed | {"distance" for action in actions if action.go})

"""Rewrites a domain's targets, travel and held goals as hidden facts and extra terms.

An action with a target stays one action. A kernel tries it on each candidate, and reads the
candidate's attributes from a table, so nothing here depends on the candidates.

- The place to which `go` has moved the agent is a hidden target fact.
- The changes to each attribute are a hidden int: the number of a set of (target, value) pairs.
- A goal's target is a hidden target fact.
- Each held goal adds a precondition to the actions that could undo it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Final

from goap.compiler.hidden import (
    NO_TARGET,
    PENALTY,
    THE_TARGET,
    AttributeWrite,
    GoalTarget,
    Held,
    HiddenFacts,
    TravelDistance,
    any_of,
    bind_target,
    condition,
    is_distance,
    rewrite,
)
from goap.compiler.hints import EstimatedEffect, Hints, attribute_after
from goap.compiler.variables import declared_interval
from goap.expr.intervals import Interval, interval_of
from goap.expr.terms import Const, Effect, Leaf, Op, Ref, TargetRead, Term, all_of, constant
from goap.expr.values import BOOL, FLOAT, INT, TARGET
from goap.model.declarations import Action, Goal
from goap.model.domain import Domain
from goap.model.targets import BARRED

MOST_CHANGE_SETS: Final = 2**31 - 1


@dataclass(frozen=True, slots=True)
class LiftedAction:
    """An action, rewritten to express its targets, travel and held goals through hidden facts."""

    declared: Action
    requires: tuple[Term, ...]
    """Its own preconditions, then those that protect held goals."""
    effects: tuple[EstimatedEffect, ...]
    """The action's effects on facts, on attributes and on the agent's location."""
    cost: Term
    cost_estimate: Term
    implied: tuple[Term, ...] = ()
    """Conditions that `requires` implies; see `goap.compiler.hints`."""
    hint_effects: tuple[EstimatedEffect, ...] = ()

    @property
    def takes_target(self) -> bool:
        return bool(self.declared.target) or self.declared.candidate is not None


class LiftedDomain:
    """A domain's actions and goals, rewritten in terms of its declared and hidden facts."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self.hidden = hidden = HiddenFacts(domain.facts)
        actions, goals = domain.actions.values(), domain.goals.values()
        self.location = hidden.add("location", TARGET) if any(a.go for a in actions) else None
        self.changes = {
            name: hidden.add(f"changes to {name}", INT, most=MOST_CHANGE_SETS)
            for action in actions
            for name in (change.attribute.attribute for change in action.changes)
        }
        """For each attribute, the hidden fact that identifies the changes made to it so far."""
        self._goal_target: Ref | None = None
        if any(goal.target for goal in goals):
            self._goal_target = hidden.add("goal's target", TARGET, GoalTarget())
        self.hints = Hints(domain, hidden)
        implied = [self._implied(action.requires, action) for action in actions]
        for action in actions:
            self.hints.note_transfers(action)
        for goal in goals:
            self.implied_wants(goal)
        self.hints.is_closed = True
        self._held = [self._held_terms(goal) for goal in goals if goal.hold]
        self.actions = tuple(map(self._lift, actions, implied))

    def bind_goal(self, goal: Goal, term: Term) -> Term:
        """Return one of a goal's expressions, with its target read from a hidden fact."""
        return bind_target(term, self._goal_target) if goal.target and self._goal_target else term

    def implied_wants(self, goal: Goal) -> list[Term]:
        """Return the conditions on hidden facts that hold wherever a goal's `wants` do."""
        return self._implied([self.bind_goal(goal, term) for term in goal.wants], None)

    def _implied(self, conditions: Iterable[Term], action: Action | None) -> list[Term]:
        if not self._domain.has_targets:
            return []
        return self.hints.implied_by(map(self._without_beliefs, conditions), action)

    def _lift(self, action: Action, implied: list[Term]) -> LiftedAction:
        if action.target:
            action = _bind_callables(action)
        requires = (*action.requires, *self._hold_conditions(action))
        if not self._domain.has_targets:
            effects = tuple(map(EstimatedEffect, action.effects))
            return LiftedAction(action, requires, effects, action.cost, action.cost)
        return LiftedAction(
            action,
            requires,
            tuple(self._effects(action)),
            self._cost(action),
            self.hints.estimate(action.cost, action.target),
            tuple(implied),
            tuple(self.hints.effects_of(action)),
        )

    def _effects(self, action: Action) -> Iterator[EstimatedEffect]:
        for effect in action.effects:
            estimate = replace(effect, value=self.hints.estimate_amount(action, effect.value))
            yield EstimatedEffect(effect, None if estimate == effect else estimate)
        for change in action.changes:
            name, ends = change.attribute.attribute, (change.attribute, change.result)
            write = AttributeWrite("change", (), attribute=name, ends=ends, type=INT)
            yield EstimatedEffect(Effect(self.changes[name], "=", write))
        if action.go and self.location:
            yield EstimatedEffect(Effect(self.location, "=", THE_TARGET))

    def _cost(self, action: Action) -> Term:
        """Return the action's whole cost: its own, then any penalty and travel."""
        cost, reserve = action.cost, self._domain.reserve
        if action.go and interval_of(cost, self._declared_interval).low < 0:
            cost = Op("max", (cost, constant(0.0)), type=FLOAT)
        kinds = action.target or (reserve if action.candidate else ())
        if any(kind in reserve and reserve[kind].penalty != BARRED for kind in kinds):
            cost = Op("+", (cost, Op("max", (PENALTY, constant(0.0)), type=FLOAT)), type=FLOAT)
        if action.go:
            factors = (
                constant(float(self._domain.travel.cost)),
                TravelDistance("travel", (), type=FLOAT),
            )
            cost = Op("+", (cost, Op("*", factors, type=FLOAT)), type=FLOAT)
        return cost

    def _held_terms(self, goal: Goal) -> tuple[Term, Term]:
        """Return (the condition under which plans may not undo the goal, the goal's `wants`)."""
        fact = self.hidden.add(
            f"{goal.name} is held", TARGET if goal.target else BOOL, Held(goal.name)
        )
        when, wants = (self._without_beliefs(all_of(each)) for each in (goal.when, goal.wants))
        is_held: Term = fact
        if goal.target:
            when, wants = bind_target(when, fact), bind_target(wants, fact)
            is_held = condition("!=", fact, NO_TARGET)
        return all_of((is_held, self._defined(when), self._defined(wants))), wants

    def _hold_conditions(self, action: Action) -> Iterator[Term]:
        """Yield, for each held goal that the action could undo, the condition that it does not."""
        for in_force, wants in self._held:
            after = self._after(action, wants)
            if after != wants:
                yield any_of((condition("not", in_force), self._defined(after)))

    def _after(self, action: Action, term: Term) -> Term:
        """Return a term for the value of `term` after the action, to evaluate before the action."""
        results = {effect.fact.name: self._stored(effect) for effect in action.effects}

        def after(leaf: Leaf) -> Term:
            if isinstance(leaf, Ref):
                return leaf if leaf.at_start else results.get(leaf.name, leaf)
            if not isinstance(leaf, TargetRead):
                return leaf
            if action.go and is_distance(leaf):
                ends = (NO_TARGET, *leaf.ends)[-2:]
                ends = tuple(THE_TARGET if _is_none(end) else end for end in ends)
                return replace(leaf, attribute="", ends=ends)
            return attribute_after(action, leaf)

        return rewrite(term, after)

    def _stored(self, effect: Effect) -> Term:
        """Return a term for the value that an effect leaves in its fact, after clamping."""
        fact, result = self._domain.facts[effect.fact.name], effect.result
        for operator, end in (("max", fact.min), ("min", fact.max)):
            if end is not None and not _is_none(result):
                result = Op(
                    operator, (result, constant(end)), type=replace(fact.type, optional=False)
                )
        return result

    def _without_beliefs(self, term: Term) -> Term:
        schema = self._domain.schema

        def inline(leaf: Leaf) -> Term:
            is_derived = leaf.name in schema.beliefs and leaf.name not in schema.written_beliefs
            if isinstance(leaf, Ref) and is_derived and not leaf.at_start:
                return self._defined(self._without_beliefs(schema.beliefs[leaf.name]))
            return leaf

        return rewrite(term, inline)

    def _defined(self, term: Term) -> Term:
        """Return the condition `term`, changed to be false where it would have no value."""
        undefined = interval_of(term, self._declared_interval).undefined
        return condition("holds", term) if undefined else term

    def _declared_interval(self, ref: Ref) -> Interval:
        return declared_interval(self.hidden.facts[ref.name])


def _is_none(term: Term) -> bool:
    return isinstance(term, Const) and term.value is None


def _bind_callables(action: Action) -> Action:
    """Return the action with its callables marked as taking its target."""

    def bind(term: Term) -> Term:
        return bind_target(term, THE_TARGET)

    return replace(
        action,
        requires=tuple(map(bind, action.requires)),
        effects=tuple(replace(each, value=bind(each.value)) for each in action.effects),
        changes=tuple(replace(each, value=bind(each.value)) for each in action.changes),
        cost=bind(action.cost),
    )

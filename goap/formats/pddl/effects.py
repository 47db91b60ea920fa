"""Converts the effects of a PDDL action, for given objects, into one effect for each fact.

As in PDDL, all of them read the state before the action, an add wins over a delete, and increases
of one fluent add up. The action cannot run if an effect that applies is undefined, or if it assigns
a fluent that another effect changes differently.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from goap.expr.terms import Effect, Op, Ref, Term
from goap.expr.values import Type
from goap.formats.pddl.arithmetic import UNDEFINED, LinearSum, compare, compile_expression, total
from goap.formats.pddl.conditions import Conditions, GroundAtom
from goap.formats.pddl.datalog import Picker, picker
from goap.formats.pddl.fluents import Fluents
from goap.formats.pddl.lifted import ActionSchema, EffectGroup, Row
from goap.formats.pddl.logic import (
    FALSE,
    TRUE,
    assuming,
    conjunction,
    disjunction,
    implied_values,
    negation,
)
from goap.formats.pddl.reachability import Reachability


class GroundEffects(NamedTuple):
    """The effects of one PDDL action, with objects in place of its parameters."""

    effects: list[Effect]
    requires: list[Term]
    """The conditions under which its effects are defined."""
    changes: dict[tuple[str, Row], LinearSum]
    """What the action adds to each fluent that the metric reads."""


class _Update(NamedTuple):
    """One increase or assignment of a number, with the condition under which it applies."""

    condition: Term
    value: LinearSum
    additive: bool


class _CompiledGroup(NamedTuple):
    """The effects under one `forall` or `when`, or under none, as functions of a row of objects."""

    condition: Callable[[Row], Term]
    literals: list[tuple[dict[Row, GroundAtom], Picker, bool]]
    """Deletes come first."""
    numeric: list[tuple[str, Picker, Callable[[Row], LinearSum], bool]]


class EffectGrounder:
    """Computes the effects of one PDDL action for each choice of objects for its parameters."""

    def __init__(
        self,
        schema: ActionSchema,
        reached: Reachability,
        conditions: Conditions,
        fluents: Fluents,
        measured: Mapping[tuple[str, Row], object],
    ) -> None:
        self._schema, self._conditions, self._fluents = schema, conditions, fluents
        self._measured = measured
        self._plain = [self._compile(group) for group in schema.effects if group.is_plain]
        self._nested: dict[Row, list[tuple[_CompiledGroup, Row]]] = defaultdict(list)
        """By ground action, each binding of a `forall` or a `when` that may apply."""
        for group in (group for group in schema.effects if not group.is_plain):
            compiled = self._compile(group)
            for row in sorted(reached.effects(group)):
                self._nested[row[: len(schema.parameters)]].append((compiled, row))

    def _compile(self, group: EffectGroup) -> _CompiledGroup:
        variables, values = self._schema.parameters + group.variables, self._fluents.values
        literals = [
            (
                self._conditions.atoms[each.atom.name],
                picker(each.atom.args, variables),
                each.positive,
            )
            for each in sorted(group.literals, key=lambda literal: literal.positive)
        ]
        numeric = [
            (
                each.fluent.name,
                picker(each.fluent.args, variables),
                compile_expression(each.value, variables, values),
                each.additive,
            )
            for each in group.numeric
        ]
        condition = self._conditions.compile_reached(group.condition, variables)
        return _CompiledGroup(condition, literals, numeric)

    def ground(self, row: Row, precondition: Term) -> GroundEffects:
        """Return the effects of the ground action with these objects and this precondition."""
        certain: dict[str, Effect] = {}
        uncertain: dict[str, tuple[GroundAtom, list[Term], list[Term]]] = {}
        updates: dict[tuple[str, Row], list[_Update]] = {}
        known = implied_values(precondition) if row in self._nested else {}
        for group, objects, condition in self._applying(row, known):
            for atoms, pick, adds in group.literals:
                if (atom := atoms.get(pick(objects))) is None:
                    continue  # It is never true, so there is nothing to delete.
                name = atom.is_true.name
                if condition is not TRUE:
                    _, adding, deleting = uncertain.setdefault(name, (atom, [], []))
                    (adding if adds else deleting).append(condition)
                elif adds or name not in certain:
                    certain[name] = atom.add if adds else atom.delete
            for function, pick, value, additive in group.numeric:
                update = _Update(condition, value(objects), additive)
                updates.setdefault((function, pick(objects)), []).append(update)
        for name, (atom, adding, deleting) in uncertain.items():
            if (effect := certain.pop(name, None)) is not None:
                (adding if effect is atom.add else deleting).append(TRUE)
            result = _truth_after(atom.is_true, disjunction(adding), disjunction(deleting), known)
            if result is not atom.is_true:
                certain[name] = Effect(atom.is_true, "=", result)
        ground = GroundEffects(list(certain.values()), [], {})
        for fluent, each in updates.items():
            self._update_fluent(fluent, each, ground)
        return ground

    def _applying(
        self, row: Row, known: Mapping[str, Term]
    ) -> Iterator[tuple[_CompiledGroup, Row, Term]]:
        """Yield (effects, objects, condition) for each effect group that may apply. Call once."""
        for group in self._plain:
            yield group, row, TRUE
        for group, objects in self._nested.pop(row, ()):
            if (condition := assuming(known, group.condition(objects))) is not FALSE:
                yield group, objects, condition

    def _update_fluent(
        self, fluent: tuple[str, Row], updates: list[_Update], ground: GroundEffects
    ) -> None:
        """Merge the updates of one fluent, and add the effect and its conditions to `ground`."""
        before = self._fluents.values[fluent[0]].get(fluent[1], UNDEFINED)
        for condition, value, additive in updates:
            if guards := value.guards + (before.guards if additive else ()):
                ground.requires.append(disjunction((negation(condition), conjunction(guards))))
        change = total(each.value.where(each.condition) for each in updates if each.additive)
        after = before.plus(change)
        if assignments := [each for each in updates if not each.additive]:
            ground.requires.extend(_no_conflicts(updates))
            for each in assignments:
                after = each.value.where(each.condition, after)
            change = after.plus(before, -1)
        if fluent in self._measured:
            ground.changes[fluent] = change
        if (fact := self._fluents.facts.get(fluent)) and (change.weights or change.constant):
            scale = 1 / Fraction(before.weights[fact.ref])
            applies = disjunction(each.condition for each in updates)
            effect = _numeric_effect(fact.ref, after.scaled(scale))
            ground.effects.append(_only_where(applies, effect) if fact.type.optional else effect)


def _truth_after(atom: Ref, added: Term, deleted: Term, known: Mapping[str, Term]) -> Term:
    """Return the value of an atom after it is `added` and `deleted` under these conditions."""
    if deleted is FALSE:
        added = assuming({atom.name: FALSE}, added)
    stays = negation(assuming({atom.name: TRUE}, deleted))
    return disjunction((conjunction((known.get(atom.name, atom), stays)), added))


def _no_conflicts(updates: list[_Update]) -> Iterator[Term]:
    """Yield conditions that forbid an assignment together with a different effect on its fluent."""
    for first, second in combinations(updates, 2):
        if not (first.additive and second.additive):
            both_assign = not (first.additive or second.additive)
            agree = compare("==", first.value.plus(second.value, -1)) if both_assign else FALSE
            yield disjunction((negation(conjunction((first.condition, second.condition))), agree))


def _numeric_effect(fact: Ref, after: LinearSum) -> Effect:
    """Return the effect that gives a fact the value `after`, as `+=` or `-=` where possible."""
    if after.weights.get(fact) != 1:
        return Effect(fact, "=", after.term)
    change = after.plus(LinearSum.of(fact), -1)
    if max((change.constant, *change.weights.values())) <= 0:
        return Effect(fact, "-=", change.scaled(-1).term)
    return Effect(fact, "+=", change.term)


def _only_where(condition: Term, effect: Effect) -> Effect:
    """Return an effect that changes its fact, which may be undefined, only if `condition` holds."""
    if condition is TRUE:
        return effect
    type_ = Type(effect.fact.type.kind, optional=True)
    return Effect(effect.fact, "=", Op("if", (condition, effect.result, effect.fact), type=type_))

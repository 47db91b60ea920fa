"""Finds the ground atoms, fluents and actions that could be reached if nothing were ever deleted.

Each action, conditional effect and axiom becomes a Datalog rule. Its body keeps the parts of the
condition that need an atom to be true or a fluent to be defined, and those that never change. The
other parts are taken to hold, so the result may have too much, but never too little.
"""

from collections.abc import Callable, Iterator
from typing import Final

from goap.errors import DomainError
from goap.formats.pddl.arithmetic import FluentValues, compile_comparison, constant_values
from goap.formats.pddl.datalog import Body, Database, DatalogRule, RuleTest, picker
from goap.formats.pddl.lifted import (
    ActionSchema,
    Atom,
    Comparison,
    Condition,
    EffectGroup,
    Junction,
    LiftedTask,
    Literal,
    Quantified,
    Row,
    Variables,
    fluents_in,
    free_variables,
)
from goap.formats.pddl.logic import TRUE
from goap.formats.pddl.progress import Progress

MAX_ACTIONS: Final = 500_000
MAX_INSTANCES: Final = 5_000_000
"""The limit for actions, conditional effects and derived atoms together."""

_MOST_BODIES: Final = 16
"""A conjunction is multiplied out only up to this many alternatives."""

# Prefixes for the relations that are not predicates. A PDDL name has no space.
_ACTION: Final = "action "
_DEFINED: Final = "defined "
_CHANGED: Final = "changed "


class Reachability:
    """Finds the atoms, fluents and actions that a PDDL task could reach if nothing were deleted."""

    def __init__(self, task: LiftedTask, progress: Progress) -> None:
        self._task, self._progress = task, progress
        self._constants: FluentValues = constant_values(task)
        self._database = database = Database(task.types, progress)
        for predicate, rows in task.initial.items():
            database.add(predicate, rows)
        for function, values in task.values.items():
            database.add(_DEFINED + function, values)
        progress.begin("grounding", "actions")
        self._schema_rules = {
            name: self._action_rule(schema) for name, schema in task.schemas.items()
        }
        self._effects = {
            group: self._effect_rule(schema, group)
            for schema in task.schemas.values()
            for group in schema.effects
            if not group.is_plain
        }
        axioms = [
            DatalogRule(parameters, self._bodies(body), [Atom(name, parameters)], place)
            for name, rules in task.axioms.items()
            for parameters, body, place in rules
        ]
        self._action_rules = set(self._schema_rules.values())
        self._action_count = self._instance_count = 0
        database.derive(
            [*self._schema_rules.values(), *self._effects.values(), *axioms], self._count
        )

    def atoms(self, predicate: str) -> set[Row]:
        """Return the argument tuples for which a predicate may be true in some state."""
        return self._database.relations[predicate]

    def changing_fluents(self, function: str) -> set[Row]:
        """Return the argument tuples for which a function may have a value and be changed."""
        relations = self._database.relations
        return relations[_CHANGED + function] & relations[_DEFINED + function]

    def actions(self, schema: ActionSchema) -> set[Row]:
        """Return each tuple of objects with which a PDDL action may be able to run."""
        return self._schema_rules[schema.name].found

    def effects(self, group: EffectGroup) -> set[Row]:
        """Return the objects (its action's, then its own) for which a nested effect may apply."""
        return self._effects[group].found

    def deciding_bindings(self, node: Quantified, given: Variables) -> Callable[[Row], list[Row]]:
        """Return a function from objects for `given` to the bindings that can decide a quantifier.

        Those are the ones that may satisfy the body of an `exists`, or break that of a `forall`.
        """
        bodies = self._bodies(node.body, holds=not node.needs_all)
        queries = [self._database.query(body, given, node.variables) for body in bodies]

        def bindings(row: Row) -> list[Row]:
            found: set[Row] = set()
            for batch in (batch for query in queries for batch in query(row)):
                found.update(batch)
                _check_limit(len(found), MAX_ACTIONS, "bindings of one quantifier")
            return sorted(found)

        return bindings

    def _count(self, rule: DatalogRule, found: int) -> None:
        self._instance_count += found
        _check_limit(self._instance_count, MAX_INSTANCES, "effects and derived atoms")
        if rule in self._action_rules:
            self._action_count += found
            _check_limit(self._action_count, MAX_ACTIONS, "actions")
            self._progress.advance(done=found)

    def _action_rule(self, schema: ActionSchema) -> DatalogRule:
        heads: list[Atom] = []
        defined = Body()
        for group in schema.effects:
            if group.is_plain:
                heads += _results(group)
                defined = defined.joined(Body(tuple(_needed_fluents(group))))
        if not all(group.is_plain for group in schema.effects):
            heads.append(Atom(_ACTION + schema.name, schema.parameters))
        bodies = [body.joined(defined) for body in self._bodies(schema.precondition)]
        return DatalogRule(schema.parameters, bodies, heads, schema.place)

    def _effect_rule(self, schema: ActionSchema, group: EffectGroup) -> DatalogRule:
        runs = Body((Atom(_ACTION + schema.name, schema.parameters),))
        bodies = [runs.joined(body) for body in self._bodies(group.condition)]
        return DatalogRule(
            schema.parameters + group.variables, bodies, [*_results(group)], schema.place
        )

    def _bodies(self, condition: Condition, *, holds: bool = True) -> list[Body]:
        """Return rule bodies, one of which matches whenever the condition's value is `holds`."""
        match condition:
            case Literal(atom, positive) if positive == holds:
                return [Body((atom,))]
            case Literal(atom) if atom.name not in self._task.changing_predicates:
                variables = free_variables(atom)
                true, pick = self._task.initial[atom.name], picker(atom.args, variables)
                return [Body(tests=(RuleTest(variables, lambda row: pick(row) not in true),))]
            case Comparison():
                return [self._comparison_body(condition, holds=holds)]
            case Junction(needs_all, parts) if needs_all != holds:
                return [body for part in parts for body in self._bodies(part, holds=holds)]
            case Junction(_, parts):
                return _product([self._bodies(part, holds=holds) for part in parts])
            case Quantified(needs_all, _, body) if needs_all != holds:
                return self._bodies(body, holds=holds)
        return [Body()]

    def _comparison_body(self, comparison: Comparison, *, holds: bool) -> Body:
        fluents = fluents_in(comparison)
        defined = tuple(_relation(_DEFINED, fluent) for fluent in fluents if holds)
        if any(fluent.name in self._task.changing_functions for fluent in fluents):
            return Body(defined)
        variables = free_variables(comparison)
        ground = compile_comparison(comparison, variables, self._constants)
        return Body(defined, (RuleTest(variables, lambda row: (ground(row) is TRUE) == holds),))


def _product(factors: list[list[Body]]) -> list[Body]:
    """Turn an `and` of `or`s into an `or` of `and`s. Skip an `or` that would make it too large."""
    bodies = [Body()]
    for options in factors:
        if len(bodies) == 1 or len(bodies) * len(options) <= max(_MOST_BODIES, len(bodies)):
            bodies = [body.joined(option) for body in bodies for option in options]
    return bodies


def _relation(prefix: str, fluent: Atom) -> Atom:
    return Atom(prefix + fluent.name, fluent.args)


def _results(group: EffectGroup) -> Iterator[Atom]:
    """Yield the atoms that the effects add, and atoms that mark fluents as changed or defined."""
    yield from (literal.atom for literal in group.literals if literal.positive)
    for effect in group.numeric:
        yield _relation(_CHANGED, effect.fluent)
        if not effect.additive:
            yield _relation(_DEFINED, effect.fluent)


def _needed_fluents(group: EffectGroup) -> Iterator[Atom]:
    """Yield an atom for each fluent that a group of effects needs to be defined."""
    for effect in group.numeric:
        for fluent in fluents_in(effect.value) + [effect.fluent] * effect.additive:
            yield _relation(_DEFINED, fluent)


def _check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise DomainError.at(None, f"grounding this goes past {limit:,} {what}")

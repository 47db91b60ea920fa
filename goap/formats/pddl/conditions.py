"""Converts PDDL conditions to terms. Atoms that never change or are never true become constants."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import NamedTuple, TypeAlias

from goap.expr.terms import Effect, Ref, Term
from goap.expr.values import BOOL
from goap.formats.pddl.arithmetic import FluentValues, compile_comparison
from goap.formats.pddl.datalog import picker
from goap.formats.pddl.lifted import (
    Comparison,
    Condition,
    Junction,
    LiftedTask,
    Literal,
    Quantified,
    Row,
    Variables,
    conjuncts,
    free_variables,
    ground_name,
)
from goap.formats.pddl.logic import FALSE, TRUE, conjunction, disjunction, negation
from goap.formats.pddl.reachability import Reachability
from goap.model.facts import FactSpec

GroundCondition: TypeAlias = Callable[[Row], Term]
"""Gives a condition as a term, from the objects for its variables."""


class GroundAtom(NamedTuple):
    """The terms that test one atom's fact, and the effects that set it. All actions share them."""

    is_true: Ref
    is_false: Term
    add: Effect
    delete: Effect


class Conditions:
    """Creates a bool fact for each atom that can change, and converts conditions to terms."""

    def __init__(self, task: LiftedTask, reached: Reachability, values: FluentValues) -> None:
        self._task, self._reached, self._values = task, reached, values
        self.facts: dict[tuple[str, Row], FactSpec] = {}
        self.atoms: dict[str, dict[Row, GroundAtom]] = defaultdict(dict)
        """By predicate, the atoms that have a fact."""
        self._always = {
            name: set() if name in task.changing_predicates else rows
            for name, rows in task.initial.items()
        }
        """By predicate, the atoms that have no fact because they are always true."""
        for predicate in task.changing_predicates.difference(task.axioms):
            for row in reached.atoms(predicate):
                self.add_fact(predicate, row)

    def add_fact(self, predicate: str, row: Row, belief: Term | None = None) -> GroundAtom:
        """Create an atom's bool fact if it has none. Return the terms that test and set it."""
        if row not in self.atoms[predicate]:
            name = ground_name(predicate, row)
            initial = row in self._task.initial.get(predicate, ())
            place = self._task.axioms[predicate][0].place if belief else None
            fact = FactSpec(name, BOOL, initial, belief=belief, group=predicate, place=place)
            self.facts[predicate, row], ref = fact, fact.ref
            self.atoms[predicate][row] = GroundAtom(
                ref, negation(ref), Effect(ref, "=", TRUE), Effect(ref, "=", FALSE)
            )
        return self.atoms[predicate][row]

    def add_beliefs(self, predicate: str, check: Callable[[Term], None]) -> None:
        """Create a belief for each atom of a derived predicate. `check` gets each one's term."""
        members = self._task.types.members
        rules = [
            ([members(each.types) for each in parameters], self.compile(body, parameters))
            for parameters, body, _ in self._task.axioms[predicate]
        ]
        for row in sorted(self._reached.atoms(predicate)):
            belief = disjunction(
                ground(row) for allowed, ground in rules if all(map(set.__contains__, allowed, row))
            )
            check(belief)
            if belief is TRUE:
                self._always[predicate].add(row)
            elif belief is not FALSE:
                self.add_fact(predicate, row, belief)

    def compile_reached(self, condition: Condition, variables: Variables) -> GroundCondition:
        """Like `compile`, but skip the literals that never change: reachability has tested them."""
        changing = self._task.changing_predicates
        parts = (
            part
            for part in conjuncts(condition)
            if not isinstance(part, Literal) or part.atom.name in changing
        )
        return self.compile(Junction(needs_all=True, parts=tuple(parts)), variables)

    def compile(self, condition: Condition, variables: Variables) -> GroundCondition:
        """Return a function from the objects for `variables` to the condition as a term."""
        if isinstance(condition, Literal):
            return self._compile_literal(condition, variables)
        if isinstance(condition, Junction):
            join = conjunction if condition.needs_all else disjunction
            parts = [self.compile(part, variables) for part in condition.parts]
            return lambda row: join(part(row) for part in parts)
        # Bindings that agree on the condition's own variables share one term.
        own = free_variables(condition)
        if isinstance(condition, Comparison):
            ground = cache(compile_comparison(condition, own, self._values))
        else:
            ground = cache(self._compile_quantified(condition, own))
        pick = picker(own, variables)
        return lambda row: ground(pick(row))

    def _compile_literal(self, literal: Literal, variables: Variables) -> GroundCondition:
        name, positive = literal.atom.name, literal.positive
        atoms, always = self.atoms[name], self._always[name]
        pick = picker(literal.atom.args, variables)

        def ground(row: Row) -> Term:
            if atom := atoms.get(args := pick(row)):
                return atom.is_true if positive else atom.is_false
            return TRUE if (args in always) == positive else FALSE

        return ground

    def _compile_quantified(self, node: Quantified, variables: Variables) -> GroundCondition:
        join = conjunction if node.needs_all else disjunction
        bindings = self._reached.deciding_bindings(node, variables)
        body = self.compile(node.body, variables + node.variables)
        return lambda row: join(body(row + more) for more in bindings(row))

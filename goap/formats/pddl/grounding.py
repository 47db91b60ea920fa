"""Translates a PDDL domain and problem to an ordinary domain, with a bool for each ground atom."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import product
from math import prod
from typing import Final, NamedTuple, TypeAlias

from goap.errors import DomainError, ProblemCollector
from goap.expr.terms import Effect, Op, Ref, Term, constant
from goap.expr.values import BOOL
from goap.formats.pddl.reader import (
    ActionSchema,
    Atom,
    LiftedTask,
    Literal,
    parse_lists,
    read_problem,
)
from goap.model.declarations import Action, Goal
from goap.model.domain import Domain, Limits
from goap.model.facts import FactSpec
from goap.model.targets import MAX_GROUND_ACTIONS
from goap.model.validation import validate_domain

MAX_ATTEMPTS: Final = 10 * MAX_GROUND_ACTIONS

Binding: TypeAlias = dict[str, str]
GOAL: Final = "Goal"
LIMITS: Final = Limits(max_expansions=20_000_000)
"""A PDDL task has no frame budget, so the limit is set by the memory that a search needs."""


def translate(
    first: tuple[str, str], second: tuple[str, str], progress: Callable[[str], object] = len
) -> Domain:
    """Convert a PDDL domain and problem to a domain. Each argument is (text, file name)."""
    problem = read_problem(parse_lists(*first), parse_lists(*second))
    progress("grounding")
    ground = _Grounder(problem)
    wanted = [
        literal
        for literal in problem.goal or ()
        if literal.atom[0] in ground.fluent
        or problem.holds_initially(literal.atom) != literal.positive
    ]
    atoms = {atom for atom in ground.atoms if atom[0] in ground.fluent}
    atoms |= {literal.atom for literal in wanted}
    facts = (
        FactSpec(_atom_name(atom), BOOL, problem.holds_initially(atom), group=atom[0])
        for atom in sorted(atoms)
    )
    actions = (_to_action(key, ground.instances[key], atoms) for key in sorted(ground.instances))
    draft = Domain(
        problem.name,
        {fact.name: fact for fact in facts},
        {action.name: action for action in actions},
        {GOAL: Goal(GOAL, tuple(map(_to_condition, wanted)))},
        limits=LIMITS,
        min_cost=0,
    )
    return validate_domain(draft, ProblemCollector())


class _GroundAction(NamedTuple):
    """An action schema with an object for each of its parameters."""

    schema: ActionSchema
    conditions: list[Literal]
    """Only the conditions on predicates that some action changes."""
    effects: dict[Atom, bool]
    cost: float


class _Grounder:
    """Finds the ground actions that could ever run if no effect deleted an atom.

    Atoms are processed one at a time. Each is matched to every condition that it fits, and that
    action's other conditions are joined with the atoms processed so far. So a ground action is
    found when its last condition becomes reachable.
    """

    def __init__(self, problem: LiftedTask) -> None:
        self._problem = problem
        schemas = problem.schemas.values()
        self.fluent = {effect.atom[0] for schema in schemas for effect in schema.effects}
        """The predicates that some action changes."""
        self._candidates = {
            schema.name: {
                name: problem.objects_of(types) for name, types in schema.parameters.items()
            }
            for schema in schemas
        }
        self._index: dict[tuple[object, ...], list[Atom]] = defaultdict(list)
        self._attempts = 0
        self._pending = list(problem.initial)
        self.atoms = set(problem.initial)
        self.instances: dict[Atom, _GroundAction] = {}

        triggers = defaultdict(list)
        for schema in schemas:
            patterns = [c.atom for c in schema.conditions if c.positive and c.atom[0] != "="]
            for at, pattern in enumerate(patterns):
                triggers[pattern[0]].append((schema, pattern, patterns[:at] + patterns[at + 1 :]))
            if not patterns:
                self._instantiate_all(schema, {})
        for atom in self._pending:
            for key in ((atom[0],), *((atom[0], *place) for place in enumerate(atom[1:]))):
                self._index[key].append(atom)
            for schema, pattern, others in triggers[atom[0]]:
                for binding in self._join(schema, pattern, atom, others):
                    self._instantiate_all(schema, binding)

    def _join(
        self, schema: ActionSchema, pattern: Atom, atom: Atom, others: list[Atom]
    ) -> Iterator[Binding]:
        """Yield each binding that matches `pattern` to `atom`, and `others` to known atoms."""
        stack: list[tuple[Atom, Atom, Binding, list[Atom]]] = [(pattern, atom, {}, others)]
        while stack:
            pattern, atom, before, rest = stack.pop()
            binding = self._match(schema, pattern, atom, before)
            if binding is None:
                continue
            if not rest:
                yield binding
                continue
            options = [self._candidate_atoms(other, binding) for other in rest]
            at = options.index(min(options, key=len))
            stack += [(rest[at], atom, binding, rest[:at] + rest[at + 1 :]) for atom in options[at]]

    def _candidate_atoms(self, pattern: Atom, binding: Binding) -> list[Atom]:
        """Return a short list of known atoms that includes all those that match `pattern`."""
        known = enumerate(_bind(pattern, binding)[1:])
        keys = [(pattern[0],), *((pattern[0], at, name) for at, name in known if name[0] != "?")]
        return min((self._index.get(key, []) for key in keys), key=len)

    def _match(
        self, schema: ActionSchema, pattern: Atom, atom: Atom, before: Binding
    ) -> Binding | None:
        """Extend a binding so that `pattern` equals `atom`. Return None if that is impossible."""
        self._count_attempts(schema, 1)
        binding, candidates = dict(before), self._candidates[schema.name]
        for term, name in zip(pattern[1:], atom[1:], strict=True):
            if term in candidates and name in candidates[term]:
                binding.setdefault(term, name)
            if binding.get(term, term) != name:
                return None
        return binding

    def _instantiate_all(self, schema: ActionSchema, partial: Binding) -> None:
        """Add a ground action for every choice of the parameters that are still unbound."""
        candidates = self._candidates[schema.name]
        choices = [[partial[name]] if name in partial else candidates[name] for name in candidates]
        self._count_attempts(schema, prod(map(len, choices)))
        for objects in product(*choices):
            if (schema.name, *objects) in self.instances:
                continue
            if instance := self._instantiate(schema, dict(zip(candidates, objects, strict=True))):
                self.instances[schema.name, *objects] = instance
                added = [
                    a
                    for a, positive in instance.effects.items()
                    if positive and a not in self.atoms
                ]
                self.atoms.update(added)
                self._pending += added
                self._count_attempts(schema, 0)

    def _instantiate(self, schema: ActionSchema, binding: Binding) -> _GroundAction | None:
        """Return the ground action, or None if a static condition fails or it has no cost."""
        conditions = [Literal(_bind(atom, binding), sign) for atom, sign in schema.conditions]
        fixed = (condition for condition in conditions if condition.atom[0] not in self.fluent)
        if any(self._problem.holds_initially(atom) != positive for atom, positive in fixed):
            return None
        cost = 0.0 if self._problem.has_metric else 1.0
        for part in schema.costs if self._problem.has_metric else ():
            amount = (
                self._problem.values.get(_bind(part, binding)) if isinstance(part, tuple) else part
            )
            if amount is None:
                return None
            cost += amount
        deletes_first = sorted(schema.effects, key=lambda effect: effect.positive)
        effects = {_bind(atom, binding): sign for atom, sign in deletes_first}
        return _GroundAction(
            schema, [c for c in conditions if c.atom[0] in self.fluent], effects, cost
        )

    def _count_attempts(self, schema: ActionSchema, more: int) -> None:
        self._attempts += more
        if len(self.instances) > MAX_GROUND_ACTIONS or self._attempts > MAX_ATTEMPTS:
            limit = f"{MAX_GROUND_ACTIONS:,} actions or {MAX_ATTEMPTS:,} attempts"
            raise DomainError.at(schema.place, f"grounding '{schema.name}' goes past {limit}")


def _bind(atom: Atom, binding: Binding) -> Atom:
    return tuple(binding.get(term, term) for term in atom)


def _to_action(key: Atom, instance: _GroundAction, atoms: set[Atom]) -> Action:
    """Convert a ground action. An atom outside `atoms` is never true, so it is left out."""
    effects = (pair for pair in instance.effects.items() if pair[0] in atoms)
    return Action(
        _atom_name(key),
        tuple(_to_condition(c) for c in dict.fromkeys(instance.conditions) if c.atom in atoms),
        tuple(Effect(Ref(_atom_name(atom)), "=", constant(value)) for atom, value in effects),
        constant(int(instance.cost) if instance.cost.is_integer() else instance.cost),
        group=key[0],
        place=instance.schema.place,
    )


def _to_condition(literal: Literal) -> Term:
    fact = Ref(_atom_name(literal.atom))
    return fact if literal.positive else Op("not", (fact,))


def _atom_name(atom: Atom) -> str:
    return f"{atom[0]}({', '.join(atom[1:])})" if atom[1:] else atom[0]

"""Finds the ground actions that can ever run, if nothing were ever deleted.

Atoms are taken up one at a time. Each is matched to every condition that it fits, and the rest of
that action's conditions are joined with the atoms taken up so far, so an instance is found once
its last condition arrives.
"""

from collections import defaultdict
from collections.abc import Iterator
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


class Instance(NamedTuple):
    schema: ActionSchema
    conditions: list[Literal]
    """Only those on predicates that some action changes."""
    effects: dict[Atom, bool]
    cost: float


class Grounding:
    def __init__(self, problem: LiftedTask) -> None:
        self._problem = problem
        schemas = problem.schemas.values()
        self.fluent = {effect.atom[0] for schema in schemas for effect in schema.effects}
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
        self.instances: dict[Atom, Instance] = {}

        triggers = defaultdict(list)
        for schema in schemas:
            needs = [c.atom for c in schema.conditions if c.positive and c.atom[0] != "="]
            for at, need in enumerate(needs):
                triggers[need[0]].append((schema, need, needs[:at] + needs[at + 1 :]))
            if not needs:
                self._complete(schema, {})
        for atom in self._pending:
            for key in ((atom[0],), *((atom[0], *place) for place in enumerate(atom[1:]))):
                self._index[key].append(atom)
            for schema, need, others in triggers[atom[0]]:
                for binding in self._join(schema, need, atom, others):
                    self._complete(schema, binding)

    def _join(
        self, schema: ActionSchema, need: Atom, atom: Atom, others: list[Atom]
    ) -> Iterator[Binding]:
        stack: list[tuple[Atom, Atom, Binding, list[Atom]]] = [(need, atom, {}, others)]
        while stack:
            need, atom, before, rest = stack.pop()
            binding = self._matched(schema, need, atom, before)
            if binding is None:
                continue
            if not rest:
                yield binding
                continue
            options = [self._options(other, binding) for other in rest]
            at = options.index(min(options, key=len))
            stack += [(rest[at], atom, binding, rest[:at] + rest[at + 1 :]) for atom in options[at]]

    def _options(self, need: Atom, binding: Binding) -> list[Atom]:
        """A short list of atoms that holds all those that fit `need`."""
        known = enumerate(_bound(need, binding)[1:])
        keys = [(need[0],), *((need[0], at, name) for at, name in known if name[0] != "?")]
        return min((self._index.get(key, []) for key in keys), key=len)

    def _matched(
        self, schema: ActionSchema, need: Atom, atom: Atom, before: Binding
    ) -> Binding | None:
        self._count_attempts(schema, 1)
        binding, candidates = dict(before), self._candidates[schema.name]
        for term, name in zip(need[1:], atom[1:], strict=True):
            if term in candidates and name in candidates[term]:
                binding.setdefault(term, name)
            if binding.get(term, term) != name:
                return None
        return binding

    def _complete(self, schema: ActionSchema, partial: Binding) -> None:
        """Add the instances for every choice of the parameters that no condition binds."""
        candidates = self._candidates[schema.name]
        choices = [[partial[name]] if name in partial else candidates[name] for name in candidates]
        self._count_attempts(schema, prod(map(len, choices)))
        for objects in product(*choices):
            if (schema.name, *objects) in self.instances:
                continue
            if instance := self._instance(schema, dict(zip(candidates, objects, strict=True))):
                self.instances[schema.name, *objects] = instance
                added = [a for a, made in instance.effects.items() if made and a not in self.atoms]
                self.atoms.update(added)
                self._pending += added
                self._count_attempts(schema, 0)

    def _instance(self, schema: ActionSchema, binding: Binding) -> Instance | None:
        conditions = [Literal(_bound(atom, binding), sign) for atom, sign in schema.conditions]
        fixed = (condition for condition in conditions if condition.atom[0] not in self.fluent)
        if any(self._problem.holds_at_first(atom) != positive for atom, positive in fixed):
            return None
        cost = 0.0 if self._problem.has_metric else 1.0
        for part in schema.costs if self._problem.has_metric else ():
            amount = (
                self._problem.values.get(_bound(part, binding)) if isinstance(part, tuple) else part
            )
            if amount is None:
                return None
            cost += amount
        deletes_first = sorted(schema.effects, key=lambda effect: effect.positive)
        effects = {_bound(atom, binding): sign for atom, sign in deletes_first}
        return Instance(schema, [c for c in conditions if c.atom[0] in self.fluent], effects, cost)

    def _count_attempts(self, schema: ActionSchema, more: int) -> None:
        self._attempts += more
        if len(self.instances) > MAX_GROUND_ACTIONS or self._attempts > MAX_ATTEMPTS:
            limit = f"{MAX_GROUND_ACTIONS:,} actions or {MAX_ATTEMPTS:,} attempts"
            raise DomainError.at(schema.place, f"grounding '{schema.name}' goes past {limit}")


def _bound(atom: Atom, binding: Binding) -> Atom:
    return tuple(binding.get(term, term) for term in atom)


# MERGED: A PDDL domain and problem as one ordinary domain, with a bool for each ground atom.

GOAL: Final = "Goal"
LIMITS: Final = Limits(max_expansions=20_000_000)
"""A planning task is no frame of a game: it is searched until memory would become the matter."""


def translate(first: tuple[str, str], second: tuple[str, str]) -> Domain:
    """Each argument is a file's text and its name."""
    problem = read_problem(parse_lists(*first), parse_lists(*second))
    ground = Grounding(problem)
    wanted = [
        literal
        for literal in problem.goal or ()
        if literal.atom[0] in ground.fluent
        or problem.holds_at_first(literal.atom) != literal.positive
    ]
    atoms = {atom for atom in ground.atoms if atom[0] in ground.fluent}
    atoms |= {literal.atom for literal in wanted}
    facts = (
        FactSpec(_name(atom), BOOL, problem.holds_at_first(atom), group=atom[0])
        for atom in sorted(atoms)
    )
    actions = (_action(key, ground.instances[key], atoms) for key in sorted(ground.instances))
    draft = Domain(
        problem.name,
        {fact.name: fact for fact in facts},
        {action.name: action for action in actions},
        {GOAL: Goal(GOAL, tuple(map(_condition, wanted)))},
        limits=LIMITS,
        min_cost=0,
    )
    return validate_domain(draft, ProblemCollector())


def _action(key: Atom, instance: Instance, atoms: set[Atom]) -> Action:
    """An atom that is not among `atoms` is never true: there is no need to test or delete it."""
    effects = (pair for pair in instance.effects.items() if pair[0] in atoms)
    return Action(
        _name(key),
        tuple(_condition(c) for c in dict.fromkeys(instance.conditions) if c.atom in atoms),
        tuple(Effect(Ref(_name(atom)), "=", constant(value)) for atom, value in effects),
        constant(int(instance.cost) if instance.cost.is_integer() else instance.cost),
        group=key[0],
        place=instance.schema.place,
    )


def _condition(literal: Literal) -> Term:
    fact = Ref(_name(literal.atom))
    return fact if literal.positive else Op("not", (fact,))


def _name(atom: Atom) -> str:
    return f"{atom[0]}({', '.join(atom[1:])})" if atom[1:] else atom[0]

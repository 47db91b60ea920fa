"""A domain's actions and goals in terms of variables: done once, and shared by all its tasks."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Final

from goap.compiler.conditions import Formula, Test, all_of, atoms, formula_of
from goap.compiler.effects import Write, write_of
from goap.compiler.intervals import Interval, bounds, declared, narrowed
from goap.compiler.variables import Variable
from goap.model.actions import Action
from goap.model.domain import Domain
from goap.model.terms import Callback, Const, Op, Ref, Table, Term, conjuncts, leaves
from goap.model.values import BOOL, MAX_FLOAT, Kind, UndefinedError, cost_units, micro

_NAMES_FROM_CALLABLES: Final = 2**31
"""Room for a new name in every node."""


@dataclass(frozen=True, slots=True)
class Condition:
    """One conjunct of a precondition or a goal."""

    term: Term
    formula: Formula
    exact: bool
    """The formula is made of tests alone, and holds exactly when the term does."""


@dataclass(frozen=True, slots=True)
class AnalysedAction:
    """An action, with its beliefs written out and its constants folded."""

    name: str
    conditions: tuple[Condition, ...]
    formula: Formula
    writes: tuple[Write, ...]
    least_cost: int
    """In millionths."""
    cost: Term | None
    """None if it always costs `least_cost`."""
    cost_before_floor: float
    """The least that the cost computes to, before `min_cost` raises it."""


class Analysis:
    """The variables and analysed actions of one grounded domain."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.min_cost = micro(domain.min_cost)
        sources = list(_target_sources(domain))
        self.names = tuple(dict.fromkeys(str(s.value) for s in sources if isinstance(s, Const)))
        self._spare_names = 2 * sum(f.type.kind is Kind.TARGET for f in domain.facts.values())
        if any(isinstance(source, Callback) for source in sources):
            self._spare_names = _NAMES_FROM_CALLABLES
        self._variables: dict[tuple[str, bool], Variable] = {}
        self._declared = {name: declared(fact) for name, fact in domain.facts.items()}
        self._beliefs: dict[str, Term] = {}
        for name, belief in domain.schema.beliefs.items():
            if name not in domain.schema.promised:
                term = self.prepared(belief)
                values = bounds(term, self.world)
                for operator in ["holds"] if values.undefined else ["not", "not"] * values.none:
                    term = Op(operator, (term,), type=BOOL)
                self._beliefs[name] = term
        self.actions = tuple(map(self._analyse, domain.actions.values()))

    @staticmethod
    def of(domain: Domain) -> "Analysis":
        return domain.memo.keep(Analysis, lambda: Analysis(domain))

    def variable(self, ref: Ref) -> Variable:
        key = (ref.name, ref.at_start)
        if key not in self._variables:
            fact, index = self.domain.facts[ref.name], self.domain.schema.index[ref.name]
            made = Variable.of(fact, index, ref.at_start, self.names, self._spare_names)
            self._variables.setdefault(key, made)
        return self._variables[key]

    def world(self, ref: Ref) -> Interval:
        """Every value that a fact can hold."""
        return self._declared[ref.name]

    def inputs(self, term: Term) -> Iterator[Variable]:
        """The variables that a prepared term depends on, through its callables too."""
        for leaf in leaves(term):
            if isinstance(leaf, Ref):
                yield self.variable(leaf)
            else:
                for name in leaf.reads or ():
                    yield from self.inputs(self.prepared(self.domain.facts[name].ref))

    def prepared(self, term: Term) -> Term:
        if isinstance(term, Ref) and not term.at_start:
            return self._beliefs.get(term.name, term)
        if not isinstance(term, Op) or isinstance(term, Table):
            return term
        term = replace(term, args=tuple(map(self.prepared, term.args)))
        if all(isinstance(arg, Const) for arg in term.args):
            with suppress(UndefinedError):
                return Const(self.domain.initial.evaluate(term), type=term.type)
        return term

    def conditions(self, terms: Iterable[Term]) -> tuple[Condition, ...]:
        parts = (part for term in terms for part in conjuncts(self.prepared(term)))
        return tuple(map(self._condition, parts))

    def _condition(self, term: Term) -> Condition:
        formula = formula_of(term, self.variable)
        tests_only = all(isinstance(atom, Test) for atom in atoms(formula))
        return Condition(term, formula, tests_only and not bounds(term, self.world).undefined)

    def _analyse(self, action: Action) -> AnalysedAction:
        conditions = self.conditions(action.requires)
        world = narrowed(self.world, (condition.term for condition in conditions))
        writes = tuple(
            write_of(self.variable(effect.fact), self.prepared(effect.result), world)
            for effect in action.effects
        )
        cost = self.prepared(action.cost)
        costs = bounds(cost, world)
        least = cost_units(min(max(costs.low, 0), MAX_FLOAT), self.min_cost)
        fixed = (
            isinstance(cost, Const) and not costs.undefined and -math.inf < costs.high <= MAX_FLOAT
        )
        formula = all_of(condition.formula for condition in conditions)
        return AnalysedAction(
            action.name,
            conditions,
            formula,
            writes,
            least,
            None if fixed else cost,
            float(costs.low),
        )


def asks(term: Term) -> bool:
    """Whether evaluating `term` can call a user's callable."""
    return any(isinstance(leaf, Callback) for leaf in leaves(term))


def _target_sources(domain: Domain) -> Iterator[Const | Callback]:
    """The constants and the callables that give the names of targets."""
    if not any(fact.type.kind is Kind.TARGET for fact in domain.facts.values()):
        return
    pending: list[Term | None] = [*domain.schema.beliefs.values()]
    for action in domain.actions.values():
        pending += (*action.requires, *(effect.value for effect in action.effects), action.cost)
    for goal in domain.goals.values():
        pending += (*goal.wants, goal.heuristic)
    while pending:
        match pending.pop():
            case Table(args=args):
                pending.append(args[0])
            case Op(args=args):
                pending += args
            case Const() | Callback() as term if term.type.kind is Kind.TARGET:
                yield term

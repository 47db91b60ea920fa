"""Analyses a domain's actions in terms of variables, once for all of its goals."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Final, NamedTuple

from goap.compiler.conditions import Formula, Test, all_of, atoms, to_formula
from goap.compiler.hidden import (
    NO_TARGET,
    AttributeWrite,
    TravelDistance,
    all_leaves,
    is_distance,
    is_the_target,
)
from goap.compiler.hints import EstimatedEffect
from goap.compiler.lifting import LiftedAction, LiftedDomain
from goap.compiler.variables import (
    Spans,
    Variable,
    contains,
    declared_interval,
    intersection,
    stored_interval,
    union,
)
from goap.expr.intervals import FactIntervals, Interval, interval_of, narrow_intervals
from goap.expr.terms import Callback, Const, Op, Ref, TargetRead, Term, conjuncts, leaves
from goap.expr.values import (
    BOOL,
    MAX_FLOAT,
    MAX_INT,
    MICRO,
    Kind,
    UndefinedError,
    cost_units,
    to_micro,
)
from goap.model.cache import cached_per_domain
from goap.model.domain import Domain

_MOST_NAMES: Final = 2**31
"""Spare codes of a target fact: for all candidates, and a new name from a callable per node."""


@dataclass(frozen=True, slots=True)
class AnalysedEffect:
    """One effect, with the values that it can leave in its variable."""

    variable: Variable
    result: Term
    codes: Spans
    """Every code (a value encoded as an integer) that the effect can store."""
    fallible: bool
    """Whether the effect can fail, as by an overflow, which makes its action unavailable."""
    constant: int | None = None
    """The code that the effect always stores; None if that varies."""
    change: tuple[int, int] | None = None
    """If it adds an amount that always has a value: bounds on what that adds to the code."""
    step: int | None = None
    """What it always adds to the code, up to the ends of the range."""
    estimate: "AnalysedEffect | None" = None
    """What the demand heuristic assumes in its place, if it depends on a target."""
    ceiling: Variable | None = None
    """A constant of the search that the value never exceeds, unless it is 0."""

    def can_enter(self, spans: Spans) -> bool:
        """Return True if the effect can move its variable from outside `spans` to inside."""
        if self.constant is not None:
            return self.codes == spans or contains(spans, self.constant)
        if self.change is not None:
            falls, rises = self.change[0] < 0, self.change[1] > 0
            spans = tuple(
                (low, high)
                for low, high in spans
                if (rises and low > self.variable.lowest) or (falls and high < self.variable.top)
            )
        return bool(intersection(spans, self.codes))

    @property
    def clamped(self) -> bool:
        """Whether a step past the end of the range stops there, rather than overflows."""
        fact = self.variable.fact
        return (fact.max if (self.step or 0) > 0 else fact.min) is not None


def analyse_effect(variable: Variable, result: Term, intervals: FactIntervals) -> AnalysedEffect:
    """Analyse `variable = result`. `intervals` cover the states in which the action can run."""
    fact = variable.fact
    outcome = stored_interval(interval_of(result, intervals), fact)
    if isinstance(result, Const) and not outcome.undefined:
        code = variable.encode(fact.store(result.value))
        return AnalysedEffect(variable, result, ((code, code),), fallible=False, constant=code)
    codes = _codes(variable, outcome)
    amount = _amount(variable, result, intervals)
    if amount is None:
        return AnalysedEffect(variable, result, codes, outcome.undefined)
    change = _raw_change(variable, amount)
    step = change[0] if change[0] == change[1] and _steps_exactly(variable, change[0]) else None
    return AnalysedEffect(variable, result, codes, outcome.undefined, change=change, step=step)


def _codes(variable: Variable, values: Interval) -> Spans:
    """Return the ranges of integer codes that encode the values in an interval."""
    spans = [(0, 0)] if values.none else []
    if values.empty:
        return tuple(spans)
    if variable.fact.type.kind is Kind.TARGET:
        return union([*spans, (variable.lowest, variable.top)])
    return union([*spans, (variable.encode(values.low), variable.encode(values.high))])


def _amount(variable: Variable, result: Term, intervals: FactIntervals) -> Interval | None:
    """Return the range that `F + e` or `F - e` adds to `F`; None for other or undefined forms."""
    match result:
        case Op("+" | "-" as sign, (Ref(name, at_start=False), term)) if name == variable.fact.name:
            amount = interval_of(term, intervals)
            if amount.undefined or amount.none or amount.empty:
                return None
            if max(-amount.low, amount.high) > variable.fact.limit:
                return None
            return amount if sign == "+" else Interval(-amount.high, -amount.low)
        case _:
            return None


def _raw_change(variable: Variable, amount: Interval) -> tuple[int, int]:
    """Return the least and the most that adding `amount` adds to the variable's code."""
    if variable.fact.type.kind is Kind.INT:
        return int(amount.low), int(amount.high)

    def outward(end: float, direction: int) -> int:
        """Round away from zero, since an amount between two millionths may round either way."""
        exact = to_micro(end) / MICRO == end
        return to_micro(end) + (0 if exact or math.copysign(1, end) != direction else direction)

    low, high = outward(amount.low, -1), outward(amount.high, 1)
    inexact = (
        to_micro(amount.low) / MICRO != amount.low or to_micro(amount.high) / MICRO != amount.high
    )
    return (min(low, 0), max(high, 0)) if inexact else (low, high)


def _steps_exactly(variable: Variable, step: int) -> bool:
    """Return False if the step can overflow 64 bits, which fails even where a clamp applies."""
    end = variable.fact.max if step > 0 else variable.fact.min
    return end is None or abs(end + step) <= MAX_INT


@dataclass(frozen=True, slots=True)
class Condition:
    """One part of a precondition or a goal, after splitting at `and`, with its formula."""

    term: Term
    formula: Formula
    exact: bool
    """The formula is made of tests alone, and holds exactly when the term does."""


@dataclass(frozen=True, slots=True)
class AnalysedAction:
    """An action in terms of variables, with beliefs inlined and constants folded."""

    name: str
    lifted: LiftedAction
    own_conditions: tuple[Condition, ...]
    conditions: tuple[Condition, ...]
    """The action's own conditions, then those that they imply for hidden facts."""
    formula: Formula
    writes: tuple[AnalysedEffect, ...]
    least_cost: int
    """In millionths. For a step with travel, it leaves out the travel and `min_cost`."""
    cost: Term | None
    """None if it always costs `least_cost`."""
    cost_estimate: Term | None
    """The cost that the demand heuristic evaluates. If None, the heuristic uses `least_cost`."""
    cost_before_floor: float
    """The least that the cost computes to, before `min_cost` raises it."""


class DomainAnalysis:
    """A domain's facts as variables, and its actions in terms of them. All goals share it."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.min_cost = to_micro(domain.min_cost)
        self.lifted = lifted = LiftedDomain(domain)
        self.facts = lifted.hidden.facts
        """The declared facts, then the hidden ones."""
        self._index = {name: index for index, name in enumerate(self.facts)}
        sources = list(_target_sources(domain, lifted))
        self.names = tuple(dict.fromkeys(str(s.value) for s in sources if isinstance(s, Const)))
        self.word_attributes = [s for s in sources if isinstance(s, TargetRead) and s.attribute]
        """The reads of attributes that hold words or names."""
        self._spare_names = 2 * sum(f.type.kind is Kind.TARGET for f in domain.facts.values())
        if domain.has_targets or any(isinstance(source, Callback) for source in sources):
            self._spare_names = _MOST_NAMES
        self._variables: dict[tuple[str, bool], Variable] = {}
        self._declared = {name: declared_interval(fact) for name, fact in self.facts.items()}
        self._beliefs: dict[str, Term] = {}
        for name, belief in domain.schema.beliefs.items():
            if name not in domain.schema.written_beliefs:
                term = self.simplify(belief)
                values = interval_of(term, self.declared_interval)
                for operator in ["holds"] if values.undefined else ["not", "not"] * values.none:
                    term = Op(operator, (term,), type=BOOL)
                self._beliefs[name] = term
        # Ground actions share the objects of most of their parts, and each is analysed only once.
        self._conditions_by_id: dict[int, tuple[Condition, ...]] = {}
        self._constant_effects_by_id: dict[int, AnalysedEffect] = {}
        self.actions = tuple(map(self._analyse, lifted.actions))

    @staticmethod
    @cached_per_domain
    def of(domain: Domain) -> "DomainAnalysis":
        return DomainAnalysis(domain)

    def variable(self, ref: Ref) -> Variable:
        """Return the variable for a fact, or for its `start()` value."""
        key = (ref.name, ref.at_start)
        if key not in self._variables:
            fact, index = self.facts[ref.name], self._index[ref.name]
            created = Variable.of(fact, index, ref.at_start, self.names, self._spare_names)
            self._variables.setdefault(key, created)
        return self._variables[key]

    def declared_interval(self, ref: Ref) -> Interval:
        """Return the interval of all values that a fact can hold."""
        return self._declared[ref.name]

    def inputs(self, term: Term) -> Iterator[Variable]:
        """Yield the variables that a simplified term depends on, also through callables.

        The cost of travel does not count as reading the location. If it did, every action with
        `go` would matter to every goal, though a detour never helps.
        """
        changes, location = self.lifted.changes, self.lifted.location
        for leaf in all_leaves(term):
            if isinstance(leaf, Ref):
                yield self.variable(leaf)
            elif isinstance(leaf, TargetRead):
                if leaf.attribute in changes:
                    yield self.variable(changes[leaf.attribute])
                if location and is_distance(leaf) and not isinstance(leaf, TravelDistance):
                    yield self.variable(location)
            else:
                refs = [self.facts[name].ref for name in leaf.reads or ()]
                refs += changes.values() if leaf.target is not None else ()
                refs += [leaf.target] if isinstance(leaf.target, Ref) else ()
                for ref in refs:
                    yield from self.inputs(self.simplify(ref))

    def simplify(self, term: Term) -> Term:
        """Return `term` with beliefs inlined and constants folded."""
        if isinstance(term, Ref) and not term.at_start:
            return self._beliefs.get(term.name, term)
        if isinstance(term, TargetRead) and term.ends:
            return replace(term, ends=tuple(map(self.simplify, term.ends)))
        if not isinstance(term, Op):
            return term
        term = term.with_args(map(self.simplify, term.args))
        if all(isinstance(arg, Const) for arg in term.args):
            with suppress(UndefinedError):
                return Const(self.domain.initial.evaluate(term), type=term.type)
        return term

    def conditions(self, terms: Iterable[Term]) -> tuple[Condition, ...]:
        """Simplify conditions, and split them at each `and`."""
        parts = (part for term in terms for part in conjuncts(self.simplify(term)))
        return tuple(map(self._condition, parts))

    def _condition(self, term: Term) -> Condition:
        formula = to_formula(term, self.variable)
        tests_only = all(isinstance(atom, Test) for atom in atoms(formula))
        return Condition(
            term, formula, tests_only and not interval_of(term, self.declared_interval).undefined
        )

    def _shared_conditions(self, terms: Iterable[Term]) -> tuple[Condition, ...]:
        """Simplify and split conditions, cached by `id`. The terms must belong to `lifted`."""
        found: list[Condition] = []
        for term in terms:
            if id(term) not in self._conditions_by_id:
                self._conditions_by_id[id(term)] = self.conditions([term])
            found += self._conditions_by_id[id(term)]
        return tuple(found)

    def _analyse(self, action: LiftedAction) -> AnalysedAction:
        own_conditions = self._shared_conditions(action.requires)
        conditions = own_conditions + self._shared_conditions(action.implied)
        intervals = narrow_intervals(
            self.declared_interval, (condition.term for condition in conditions)
        )
        writes = [self._analyse_effect(each, intervals) for each in action.effects]
        for hint in action.hint_effects:
            writes.append(replace(self._analyse_effect(hint, intervals), fallible=False))
        cost, estimate = self.simplify(action.cost), self.simplify(action.cost_estimate)
        costs = interval_of(cost, intervals)
        floor = 0 if split_cost(cost).rate else self.min_cost
        least = cost_units(min(max(costs.low, 0), MAX_FLOAT), floor)
        fixed = (
            isinstance(cost, Const) and not costs.undefined and -math.inf < costs.high <= MAX_FLOAT
        )
        is_least = isinstance(estimate, Const) and estimate.value == costs.low
        formula = all_of(condition.formula for condition in conditions)
        return AnalysedAction(
            action.declared.name,
            action,
            own_conditions,
            conditions,
            formula,
            tuple(writes),
            least,
            None if fixed else cost,
            None if fixed or is_least or has_callback(estimate) else estimate,
            float(costs.low),
        )

    def _analyse_effect(self, given: EstimatedEffect, intervals: FactIntervals) -> AnalysedEffect:
        effect, estimate, ceiling = given
        write = self._constant_effects_by_id.get(id(effect)) or analyse_effect(
            self.variable(effect.fact), self.simplify(effect.result), intervals
        )
        if write.constant is not None:
            self._constant_effects_by_id[id(effect)] = write
        if isinstance(effect.value, AttributeWrite):
            return replace(write, fallible=not _is_plain_change(*effect.value.ends))
        if estimate is None:
            return write
        assumed = self._analyse_effect(EstimatedEffect(estimate), intervals)
        return replace(write, estimate=assumed, ceiling=self.variable(ceiling) if ceiling else None)


class CostParts(NamedTuple):
    """A cost written as `rate * distance(origin, target)` plus other terms."""

    origin: Term
    rate: float
    """It is 0 if the cost has no such part."""
    others: list[Term]


def split_cost(cost: Term) -> CostParts:
    """Separate the distance to the target from the rest of a cost."""
    others = list(_addends(cost))
    for term in others:
        if found := _scaled_distance(term):
            others.remove(term)
            return CostParts(*found, others)
    return CostParts(NO_TARGET, 0.0, others)


def _addends(term: Term) -> Iterator[Term]:
    if isinstance(term, Op) and term.operator == "+":
        for arg in term.args:
            yield from _addends(arg)
    else:
        yield term


def _scaled_distance(term: Term) -> tuple[Term, float] | None:
    """Return (origin, rate) if `term` is a positive constant times a distance to the target."""
    match term:
        case TravelDistance():
            return NO_TARGET, 1.0
        case (
            TargetRead(attribute="", ends=(Ref() | Const() as origin, other))
            | TargetRead(attribute="", ends=(other, Ref() | Const() as origin))
        ) if is_the_target(other):
            return origin, 1.0
        case Op("*", (Const(int() | float() as factor), inner)) | Op(
            "*" | "/", (inner, Const(int() | float() as factor))
        ) if 0 < factor < math.inf and (found := _scaled_distance(inner)):
            return found[0], found[1] * factor if term.operator == "*" else found[1] / factor
    return None


def _is_plain_change(attribute: Term, result: Term) -> bool:
    """Return True if an effect on an attribute only sets a constant, or adds or subtracts one."""
    is_step = isinstance(result, Op) and result.operator in "+-" and result.args[0] == attribute
    return isinstance(result.args[1] if isinstance(result, Op) and is_step else result, Const)


def has_callback(term: Term) -> bool:
    """Return True if `term` calls a user's callable or reads a target. Heuristics do neither."""
    return any(isinstance(leaf, Callback) for leaf in leaves(term))


def _target_sources(domain: Domain, lifted: LiftedDomain) -> Iterator[Const | Callback]:
    """Yield the constants, callables and target reads whose value is a target's name or a word."""
    if not domain.has_targets and all(
        f.type.kind is not Kind.TARGET for f in domain.facts.values()
    ):
        return
    pending: list[Term | None] = [*domain.schema.beliefs.values()]
    for action in lifted.actions:
        pending += (*action.requires, *(each.effect.value for each in action.effects), action.cost)
    for goal in domain.goals.values():
        pending += (*goal.wants, goal.heuristic)
    while pending:
        match pending.pop():
            case Op(args=args):
                pending += args
            case Const() | Callback() as term:
                pending += term.ends if isinstance(term, TargetRead) else ()
                if term.type.kind is Kind.TARGET:
                    yield term

"""Turns a PDDL `:metric` into the costs of actions.

The metric must be a weighted sum of fluents. An action then costs what it adds to that sum, and
`total-time` counts the steps. The search needs costs that are never negative, so a task is refused
unless that can be proved.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Final

from goap.errors import DomainError
from goap.expr.intervals import Interval, exact_interval, interval_of, narrow_intervals
from goap.expr.terms import ORDERINGS, Const, Op, Ref, Term
from goap.expr.values import BOOL, FLOAT, MAX_FLOAT, MICRO
from goap.formats.pddl.arithmetic import (
    FluentValues,
    LinearSum,
    compile_expression,
    constant_values,
    total,
)
from goap.formats.pddl.lifted import (
    OPPOSITES,
    TOTAL_COST,
    TOTAL_TIME,
    Expression,
    LiftedTask,
    Number,
    Row,
    fluents_in,
    ground_name,
)
from goap.formats.pddl.logic import FALSE, split
from goap.formats.pddl.syntax import unsupported
from goap.model.declarations import Action
from goap.model.facts import FactSpec

_MOVES_BEFORE_WIDENING: Final = 16
_MOST_SPLITS: Final = 3
"""Each split into cases doubles the work of bounding a number."""


class Costs:
    """Computes action costs from a task's `:metric`. Without a metric, each action costs 1."""

    def __init__(self, task: LiftedTask) -> None:
        self.weights: dict[tuple[str, Row], Number] = {}
        self.initial: Number = 0
        """The value of the metric before the first step."""
        self._per_step: Number = 0 if task.metric else 1
        self._place = task.metric.place if task.metric else None
        if task.metric:
            self._read_weights(task, task.metric.expression)

    def _read_weights(self, task: LiftedTask, expression: Expression) -> None:
        values: FluentValues = {TOTAL_TIME: {}, **constant_values(task)}
        counts_steps = TOTAL_TIME not in task.changing_functions
        unknowns: dict[Term, tuple[str, Row]] = {}
        for atom in fluents_in(expression):
            function, row = atom.name, tuple(map(str, atom.args))
            is_time = function == TOTAL_TIME and counts_steps
            name, initial = ground_name(function, row), task.values.get(function, {}).get(row)
            if initial is None and not is_time:
                raise DomainError.at(self._place, f"the metric reads '{name}', which :init omits")
            if is_time or function in task.changing_functions:
                unknowns[change := Ref(name, type=FLOAT)] = function, row
                values[function][row] = LinearSum(initial or 0, {change: 1})
        metric = compile_expression(expression, (), values)(())
        if FALSE in metric.guards:
            raise DomainError.at(self._place, "the metric divides by zero")
        if not unknowns.keys() >= metric.weights.keys():
            raise unsupported(self._place, "a metric that is not a weighted sum")
        self.initial = metric.constant
        self.weights = {unknowns[term]: weight for term, weight in metric.weights.items()}
        if counts_steps:
            self._per_step = self.weights.pop((TOTAL_TIME, ()), 0)

    def cost_of(self, changes: Mapping[tuple[str, Row], LinearSum]) -> LinearSum:
        """Return the cost of an action that adds these amounts to the fluents of the metric."""
        parts = (change.scaled(self.weights[fluent]) for fluent, change in changes.items())
        return total((LinearSum(self._per_step), *parts)) if changes else LinearSum(self._per_step)

    def check(self, actions: Sequence[Action], facts: Collection[FactSpec]) -> None:
        """Raise `DomainError` if a cost is too high, or may be negative."""
        all_constant = all(isinstance(action.cost, Const) for action in actions)
        bounds = {} if all_constant else _reachable_bounds(actions, facts)
        for action in actions:
            cost = action.cost
            if isinstance(cost, Const) and isinstance(cost.value, int | float):
                lowest, verb = cost.value, "lowers"
            else:
                lowest, verb = _bounds_of(cost, action.requires, bounds).low, "may lower"
            if lowest < -1 / MICRO:
                culprit = f"'{action.name}' {verb} the metric"
                rule = "a metric must be a sum of costs that are never negative"
                raise DomainError.at(self._place, f"{culprit}, which is not supported; {rule}")
            if lowest > MAX_FLOAT:
                raise DomainError.at(action.place, f"'{action.name}' costs more than 1e9")


def stored_functions(task: LiftedTask) -> set[str]:
    """Return the PDDL functions that need facts: those that change, except mere sums of costs."""
    effects = task.numeric_effects
    roots = (*task.conditions, *(effect.value for effect in effects))
    sums = {TOTAL_COST} | _measured_functions(task)
    sums -= {fluent.name for root in roots for fluent in fluents_in(root)}
    sums -= {effect.fluent.name for effect in effects if not effect.additive}
    return {effect.fluent.name for effect in effects} - sums


def drop_unused_costs(task: LiftedTask) -> None:
    """Remove the effects on `total-cost` if nothing reads it, so that they need not be defined."""
    if TOTAL_COST not in stored_functions(task) | _measured_functions(task):
        for group in task.effect_groups:
            group.numeric = [each for each in group.numeric if each.fluent.name != TOTAL_COST]


def _measured_functions(task: LiftedTask) -> set[str]:
    return {fluent.name for fluent in fluents_in(task.metric.expression)} if task.metric else set()


def _reachable_bounds(
    actions: Sequence[Action], facts: Collection[FactSpec]
) -> dict[str, Interval]:
    """Return bounds on each fact that hold in every reachable state."""
    bounds = {
        fact.name: exact_interval(fact.initial, fact.type) if fact.type.numeric else Interval(0, 1)
        for fact in facts
    }
    limits = {fact.name: fact.limit for fact in facts}
    effects = [(a, effect) for a in actions for effect in a.effects if effect.fact.type.numeric]
    moves, before = Counter[str](), None
    while bounds != before:
        before = dict(bounds)
        for action, effect in effects:
            name, result, requires = effect.fact.name, effect.result, action.requires
            old, limit = bounds[name], limits[name]
            new = old.join(_bounds_of(result, requires, bounds))
            if max(new.low, -limit) >= old.low and min(new.high, limit) <= old.high:
                continue
            # An end that moves goes to the limit, or at first to where the precondition stops it.
            moves[name] += 1
            low, high = old[:2]
            low, high = -limit if new.low < low else low, limit if new.high > high else high
            bounds[name] = old._replace(low=low, high=high)
            if moves[name] <= _MOVES_BEFORE_WIDENING:
                new = new if old.empty else old.join(_bounds_of(result, requires, bounds))
                bounds[name] = old._replace(low=max(new.low, low), high=min(new.high, high))
    return bounds


def _bounds_of(
    term: Term, given: tuple[Term, ...], bounds: Mapping[str, Interval], splits: int = _MOST_SPLITS
) -> Interval:
    """Return bounds on a term, in the states within `bounds` in which all of `given` hold."""
    number = LinearSum.of(term)
    if splits and (cases := _cases(number)):
        each = (_bounds_of(case.term, given + more, bounds, splits - 1) for case, more in cases)
        return reduce(Interval.join, each)
    facts = narrow_intervals(lambda ref: bounds[ref.name], given)
    low, high = interval_of(term, facts)[:2]
    for slack in _slacks(given):
        for part in number.weights.keys() & slack.weights.keys():
            # Taking out a multiple of what is never negative bounds the number on one side.
            factor = Fraction(number.weights[part]) / slack.weights[part]
            rest = interval_of(number.plus(slack, -factor).term, facts)
            low, high = (max(low, rest.low), high) if factor > 0 else (low, min(high, rest.high))
    return Interval(low, high)


def _cases(number: LinearSum) -> list[tuple[LinearSum, tuple[Term, ...]]]:
    """Split a number at its first `if` on numbers. Return (value, conditions) for each branch."""
    for part, weight in number.weights.items():
        if isinstance(part, Op) and part.operator == "if":
            test, then, otherwise = part.args
            if next(_slacks(split(test)), None):
                fails: tuple[Term, ...] = ()
                if isinstance(test, Op) and test.operator in ORDERINGS:
                    fails = (Op(OPPOSITES[test.operator], test.args, type=BOOL),)
                rest = number.plus(LinearSum.of(part), -weight)
                return [
                    (rest.plus(LinearSum.of(then), weight), split(test)),
                    (rest.plus(LinearSum.of(otherwise), weight), fails),
                ]
    return []


def _slacks(conditions: Iterable[Term]) -> Iterator[LinearSum]:
    """Yield an expression that is at least 0 for each comparison, such as `a - b` for `a >= b`."""
    for condition in conditions:
        match condition:
            case Op("<" | "<=" | "==" | ">=" | ">" as operator, (left, right)):
                difference = LinearSum.of(left).plus(LinearSum.of(right), -1)
                if not operator.startswith("<"):
                    yield difference
                if not operator.startswith(">"):
                    yield difference.scaled(-1)

"""Chooses how each numeric fluent is stored, so that its values stay exact where they can.

All the values of a function are multiples of one fraction, unless an effect keeps dividing it. It
is an int if that fraction is 1, and a float if it is a whole number of millionths. If some function
needs another fraction, such as a third, or is too large for a float, then fractions are counted in
ints instead: the fact `level * 3` holds three times the level. The rest are rounded floats.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Final

from goap.errors import DomainError
from goap.expr.terms import Op, constant
from goap.expr.values import BOOL, FLOAT, INT, MAX_FLOAT, MICRO
from goap.formats.pddl.arithmetic import LinearSum, constant_values
from goap.formats.pddl.lifted import (
    Arithmetic,
    Atom,
    Expression,
    LiftedTask,
    Row,
    fluents_in,
    ground_name,
    simplest,
    walk,
)
from goap.formats.pddl.reachability import Reachability
from goap.model.facts import FactSpec

_ENDLESS: Final = 0
"""Means that no common denominator exists. Products and common multiples with it stay 0."""
_LARGEST_DENOMINATOR: Final = 10**12
_LARGEST_COUNT: Final = 10**16
"""A number of the task, counted in fractions, must leave an int this much room to grow."""
_LARGEST_FOR_FLOATS: Final = MAX_FLOAT / 10


class Fluents:
    """Creates a fact for each PDDL number (fluent) that changes. The others become constants."""

    def __init__(self, task: LiftedTask, reached: Reachability, stored: set[str]) -> None:
        """`stored` names the functions whose values the states must hold."""
        self._task = task
        self.values = constant_values(task)
        self.facts: dict[tuple[str, Row], FactSpec] = {}
        self.rounded: list[str] = []
        """The functions whose values cannot be kept exact."""
        self._denominators = denominators = _denominators(task)
        largest = _largest_number(task) if stored else 0
        exact = {f for f in stored if 0 < denominators[f] * largest <= _LARGEST_COUNT}
        self._counts_fractions = largest > _LARGEST_FOR_FLOATS or any(
            MICRO % denominators[function] for function in exact
        )
        for function in sorted(stored):
            is_exact = function in exact or denominators[function] == 1
            rows = sorted(reached.changing_fluents(function))
            self.rounded += [function] if rows and not is_exact else []
            for row in rows:
                clashes = row in reached.atoms(function)
                self._add(function, row, " value" * clashes, is_exact=is_exact)

    def _add(self, function: str, row: Row, suffix: str, *, is_exact: bool) -> None:
        denominator, initial = self._denominators[function], self._task.values[function].get(row)
        is_int = is_exact and (denominator == 1 or self._counts_fractions)
        scale = denominator if is_int else 1
        name = ground_name(function, row) + suffix + (f" * {scale}" if scale > 1 else "")
        fact = FactSpec(name, replace(INT if is_int else FLOAT, optional=initial is None))
        if initial is not None and not -fact.limit <= initial * scale <= fact.limit:
            message = f"'{name}' can be a fraction, so it must lie within ±{fact.limit:g}"
            raise DomainError.at(self._task.function_places.get(function), message)
        value = fact.store(None if initial is None else initial * scale)
        self.facts[function, row] = replace(fact, initial=value, group=function)
        guards = (Op("!=", (fact.ref, constant(None)), type=BOOL),) if initial is None else ()
        self.values[function][row] = LinearSum(0, {fact.ref: simplest(Fraction(1, scale))}, guards)


def _denominators(task: LiftedTask) -> dict[str, int]:
    """Return, for each function, a denominator that all its values share, or `_ENDLESS`."""
    found = {
        function: _common_multiple(value.denominator for value in values.values())
        for function, values in task.values.items()
    }
    effects, before = task.numeric_effects, None
    while found != before:
        before = dict(found)
        for effect in effects:
            needed = found[effect.fluent.name], _denominator(effect.value, found, task)
            found[effect.fluent.name] = _common_multiple(needed)
    return found


def _denominator(expression: Expression, known: dict[str, int], task: LiftedTask) -> int:
    """Return a denominator that all the values of an expression share, or `_ENDLESS`."""
    if isinstance(expression, Atom):
        return known[expression.name]
    if not isinstance(expression, Arithmetic):
        return expression.denominator
    first, *rest = expression.operands
    if expression.operator == "/":
        return _denominator(first, known, task) * math.prod(_numerator(e, task) for e in rest)
    parts = [_denominator(operand, known, task) for operand in expression.operands]
    return math.prod(parts) if expression.operator == "*" else _common_multiple(parts)


def _numerator(divisor: Expression, task: LiftedTask) -> int:
    """Return a multiple of every numerator that a divisor can have, or `_ENDLESS`."""
    if any(fluent.name in task.changing_functions for fluent in fluents_in(divisor)):
        return _ENDLESS
    if isinstance(divisor, Atom):
        return _common_multiple(v.numerator or 1 for v in task.values[divisor.name].values())
    if isinstance(divisor, Arithmetic):
        factors = (_numerator(operand, task) for operand in divisor.operands)
        return math.prod(factors) if divisor.operator == "*" else _ENDLESS
    return abs(divisor.numerator) or 1


def _common_multiple(numbers: Iterable[int]) -> int:
    multiple = 1
    for number in numbers:
        if (multiple := math.lcm(multiple, number)) > _LARGEST_DENOMINATOR:
            return _ENDLESS
    return multiple


def _largest_number(task: LiftedTask) -> float:
    """Return the greatest magnitude of any number that the task states, and at least 1."""
    roots = (*task.conditions, *(effect.value for effect in task.numeric_effects))
    written = (node for root in roots for node in walk(root) if isinstance(node, int | Fraction))
    initial = (value for values in task.values.values() for value in values.values())
    return max(abs(float(number)) for number in (1, *written, *initial))

"""Converts the numeric expressions of PDDL, with objects for their variables, to typed terms.

Constants are folded in exact fractions. A comparison is scaled to whole coefficients, so `x / 3 >=
0.5` becomes `x >= 2` for an int, and nothing is rounded in it.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Final, NamedTuple, TypeAlias

from goap.errors import DomainError
from goap.expr.evaluate import COMPARE
from goap.expr.terms import MIRRORED, Const, Op, Ref, Term, constant
from goap.expr.values import BOOL, FLOAT, INT, MAX_INT, MICRO, Kind, Type
from goap.formats.pddl.datalog import picker
from goap.formats.pddl.lifted import (
    Arithmetic,
    Atom,
    Comparison,
    Expression,
    LiftedTask,
    Number,
    Row,
    Variables,
    simplest,
)
from goap.formats.pddl.logic import FALSE, TRUE, conjunction

_LONGEST_CHAIN: Final = 16
"""A longer sum is split in halves, to stay within the depth that an expression may have."""
_LARGEST_WHOLE_WEIGHT: Final = 10**9
"""Larger whole coefficients could overflow, so floats take their place."""


class LinearSum(NamedTuple):
    """A numeric expression in linear form: a constant plus weighted terms that read the state."""

    constant: Number = 0
    weights: Mapping[Term, Number] = {}
    guards: tuple[Term, ...] = ()
    """The number is defined where all of these hold."""

    @classmethod
    def of(cls, term: Term) -> "LinearSum":
        """Split a numeric term into its constant and its weighted parts."""
        match term:
            case Const(int() | float() as value):
                return cls(simplest(Fraction(str(value))))
            case Op("neg", (inner,)):
                return cls.of(inner).scaled(-1)
            case Op("+" | "-" as sign, (left, right)):
                return cls.of(left).plus(cls.of(right), 1 if sign == "+" else -1)
            case Op("*", (Const() as factor, inner)):
                return cls.of(inner).scaled(cls.of(factor).constant)
        return cls(0, {term: 1})

    def plus(self, other: "LinearSum", factor: Number = 1) -> "LinearSum":
        """Return `self + factor * other`."""
        return total([self, other.scaled(factor)])

    def scaled(self, factor: Number) -> "LinearSum":
        if factor == 1:
            return self
        weights = {term: simplest(w * factor) for term, w in self.weights.items() if factor}
        return LinearSum(simplest(self.constant * factor), weights, self.guards)

    def times(self, other: "LinearSum") -> "LinearSum":
        guards = self.guards + other.guards
        if not (self.weights and other.weights):
            varying, fixed = (self, other) if self.weights else (other, self)
            return varying.scaled(fixed.constant)._replace(guards=guards)
        (first, left), (second, right) = self._factored(), other._factored()
        return LinearSum(0, {_operation("*", left, right): simplest(first * second)}, guards)

    def divided_by(self, other: "LinearSum") -> "LinearSum":
        guards = (*self.guards, compare("!=", other))
        if not other.weights:
            return self.scaled(1 / Fraction(other.constant or 1))._replace(guards=guards)
        return LinearSum(0, {Op("/", (self.term, other.term), type=FLOAT): 1}, guards)

    def where(self, condition: Term, otherwise: "LinearSum | None" = None) -> "LinearSum":
        """Return this number where `condition` holds, and elsewhere 0 or `otherwise`.

        The result has no guards: the caller must require each where it applies.
        """
        if condition is TRUE:
            return self._replace(guards=())
        other = otherwise or LinearSum()
        if self[:2] == other[:2]:
            return self._replace(guards=())
        unit = _common_unit(n for each in (self, other) for n in each._coefficients)
        then, rest = self.scaled(1 / unit).term, other.scaled(1 / unit).term
        kind = Kind.INT if then.type.kind is rest.type.kind is Kind.INT else Kind.FLOAT
        type_ = Type(kind, optional=then.type.optional or rest.type.optional)
        return LinearSum(0, {Op("if", (condition, then, rest), type=type_): simplest(unit)})

    @property
    def _coefficients(self) -> list[Number]:
        return [self.constant, *self.weights.values()]

    def _factored(self) -> tuple[Fraction, Term]:
        """Return a factor and a term with whole coefficients, whose product is this number."""
        unit = _common_unit(self._coefficients)
        return unit, self.scaled(1 / unit).term

    @property
    def term(self) -> Term:
        """The number as a term. It is an int if all its parts and coefficients are."""
        parts: list[tuple[Number, Term | None]] = [(w, term) for term, w in self.weights.items()]
        parts += [(self.constant, None)] if self.constant or not parts else []
        added = [_weighted(weight, term) for weight, term in parts if weight >= 0]
        taken = [_weighted(-weight, term) for weight, term in parts if weight < 0]
        if added:
            return _operation("-", _sum(added), _sum(taken)) if taken else _sum(added)
        return _operation("neg", _sum(taken)) if self.weights else number_term(self.constant)


FluentValues: TypeAlias = dict[str, dict[Row, LinearSum]]
"""By function and arguments, the value of each fluent that may be defined."""
UNDEFINED: Final = LinearSum(guards=(FALSE,))


def total(numbers: Iterable[LinearSum]) -> LinearSum:
    """Return the sum of linear expressions. It is defined only where all of them are."""
    fixed: Number = 0
    weights: dict[Term, Number] = {}
    guards: tuple[Term, ...] = ()
    for number in numbers:
        fixed += number.constant
        guards += number.guards
        for term, weight in number.weights.items():
            weights[term] = weights.get(term, 0) + weight
    return LinearSum(simplest(fixed), {t: simplest(w) for t, w in weights.items() if w}, guards)


def constant_values(task: LiftedTask) -> FluentValues:
    """Return the initial value of each numeric fluent as a constant, by function and arguments."""
    return {
        function: {row: LinearSum(value) for row, value in values.items()}
        for function, values in task.values.items()
    }


def compile_expression(
    expression: Expression, variables: Variables, values: FluentValues
) -> Callable[[Row], LinearSum]:
    """Return a function from the objects for `variables` to the expression in linear form."""
    if isinstance(expression, Atom):
        value_of, pick = values[expression.name].get, picker(expression.args, variables)
        return lambda row: value_of(pick(row), UNDEFINED)
    if not isinstance(expression, Arithmetic):
        fixed = LinearSum(expression)
        return lambda _: fixed
    operands = [compile_expression(each, variables, values) for each in expression.operands]
    if expression.operator == "+":
        return lambda row: total([operand(row) for operand in operands])
    combine = _COMBINE[expression.operator]
    return lambda row: reduce(combine, [operand(row) for operand in operands])


_COMBINE: Final[dict[str, Callable[[LinearSum, LinearSum], LinearSum]]] = {
    "-": lambda left, right: left.plus(right, -1),
    "*": LinearSum.times,
    "/": LinearSum.divided_by,
}


def compile_comparison(
    comparison: Comparison, variables: Variables, values: FluentValues
) -> Callable[[Row], Term]:
    """Return a function from the objects for `variables` to the comparison as a bool term."""
    sides = Arithmetic("-", (comparison.left, comparison.right))
    difference = compile_expression(sides, variables, values)
    return lambda row: compare(comparison.operator, difference(row))


def compare(operator: str, number: LinearSum) -> Term:
    """Return the condition that `number` is defined and that `number <operator> 0` holds."""
    if not number.weights:
        holds = COMPARE[operator](number.constant, 0)
        return conjunction(number.guards) if holds else FALSE
    if next(iter(number.weights.values())) < 0:
        operator, number = MIRRORED[operator], number.scaled(-1)
    whole = number.scaled(1 / _common_unit(number.weights.values()))
    bound = -number.constant
    if all(abs(weight.numerator) <= _LARGEST_WHOLE_WEIGHT for weight in whole.weights.values()):
        number, bound = whole, -whole.constant
        inexact = [term for term in number.weights if term.type.kind is Kind.FLOAT]
        grid = MICRO if inexact else 1
        if all(isinstance(term, Ref) for term in inexact) and (bound * grid).denominator > 1:
            # The left side is always on the grid, so the bound can move to the next point of it.
            if operator in ("==", "!="):
                return conjunction(number.guards) if operator == "!=" else FALSE
            outward = math.ceil if operator in ("<", ">=") else math.floor
            bound = simplest(Fraction(outward(bound * grid), grid))
    left = LinearSum(0, {term: w for term, w in number.weights.items() if w > 0})
    right = LinearSum(bound, {term: -w for term, w in number.weights.items() if w < 0})
    return conjunction((*number.guards, Op(operator, (left.term, right.term), type=BOOL)))


def number_term(number: Number) -> Const:
    """Return a constant: an int if the number is whole."""
    if not -MAX_INT <= number <= MAX_INT:
        raise DomainError.at(None, "a number that this computes does not fit in 64 bits")
    return constant(number.numerator if number.denominator == 1 else float(number))


def _common_unit(numbers: Iterable[Number]) -> Fraction:
    """Return the greatest number of which all of `numbers` are whole multiples, or 1 for zeros."""
    numerators, denominators = zip(*((n.numerator, n.denominator) for n in numbers), strict=True)
    return Fraction(math.gcd(*numerators) or 1, math.lcm(*denominators))


def _weighted(weight: Number, term: Term | None) -> Term:
    if term is None:
        return number_term(weight)
    return term if weight == 1 else _operation("*", number_term(weight), term)


def _sum(terms: Sequence[Term]) -> Term:
    if len(terms) > _LONGEST_CHAIN:
        terms = _sum(terms[: len(terms) // 2]), _sum(terms[len(terms) // 2 :])
    return reduce(lambda left, right: _operation("+", left, right), terms)


def _operation(operator: str, *args: Term) -> Term:
    return Op(operator, args, type=INT if all(a.type.kind is Kind.INT for a in args) else FLOAT)

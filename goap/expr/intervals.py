"""Interval arithmetic: finds the range of values that an expression has over many states.

Bools count as 0 and 1, and enum values as their positions. Rounding is monotone, so ends that are
computed in doubles also bound what normal evaluation computes in doubles.
"""

import math
import operator
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Final, NamedTuple, TypeAlias

from goap.expr.evaluate import hypot
from goap.expr.terms import COMPARISONS, MIRRORED, Const, Op, Ref, TargetRead, Term
from goap.expr.values import MAX_FLOAT, MAX_INT, Kind, Type, Value, to_micro

_HUGE: Final = 1e300
"""Larger floats cannot be compared in millionths, so this value stands for all of them."""
_MONOTONE_OPERATORS: Final[dict[str, Callable[[float, float], float]]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
}


class Interval(NamedTuple):
    """A range that contains every value that an expression can have, and perhaps more."""

    low: float = math.inf
    high: float = -math.inf
    none: bool = False
    """Whether the value may be none."""
    undefined: bool = False
    """Whether evaluation may raise `UndefinedError`."""

    @property
    def empty(self) -> bool:
        return self.low > self.high

    @property
    def may_hold(self) -> bool:
        """Whether a condition with this interval can be true."""
        return self.high >= 1

    @property
    def may_fail(self) -> bool:
        """Whether a condition with this interval can be false or none."""
        return self.low <= 0 or self.none

    def join(self, other: "Interval") -> "Interval":
        """Return the smallest interval that contains both."""
        return Interval(
            min(self.low, other.low),
            max(self.high, other.high),
            self.none or other.none,
            self.undefined or other.undefined,
        )


FactIntervals: TypeAlias = Callable[[Ref], Interval]
"""A function that returns the possible values of each fact."""


def interval_of(term: Term, facts: FactIntervals) -> Interval:
    """Return the range of values that `term` can have, given the range of each fact."""
    if isinstance(term, Const):
        return exact_interval(term.value, term.type)
    if isinstance(term, Ref):
        return facts(term)
    if isinstance(term, TargetRead):
        return _target_interval(term)
    if not isinstance(term, Op):
        return full_interval(term.type)
    args = [interval_of(arg, facts) for arg in term.args]
    result = _operation_interval(term, args)
    undefined = result.undefined or any(arg.undefined for arg in args)
    return result._replace(undefined=undefined and term.operator != "holds")


def narrow_intervals(facts: FactIntervals, conditions: Iterable[Term]) -> FactIntervals:
    """Return tighter ranges for the facts, assuming that `conditions` hold.

    Only comparisons with a numeric fact on one side are used, so some impossible values may remain.
    """
    tighter: dict[Ref, Interval] = {}

    def narrowed(ref: Ref) -> Interval:
        return tighter[ref] if ref in tighter else facts(ref)

    for condition in conditions:
        if isinstance(condition, Op) and condition.operator in COMPARISONS:
            left, right = condition.args
            for ref, symbol, other in (
                (left, condition.operator, right),
                (right, MIRRORED[condition.operator], left),
            ):
                if isinstance(ref, Ref) and ref.type.numeric and symbol != "!=":
                    limit, kinds = interval_of(other, narrowed), (ref.type.kind, other.type.kind)
                    tighter[ref] = _narrow(narrowed(ref), symbol, limit, kinds)
    return narrowed


def exact_interval(value: Value, type_: Type) -> Interval:
    """Return the smallest interval that contains `value`."""
    if value is None:
        return Interval(none=True)
    if isinstance(value, str):
        position = type_.values.index(value) if type_.values else None
        return Interval(0, 1) if position is None else Interval(position, position)
    return Interval(value, value) if abs(value) <= _HUGE else full_interval(type_)


def full_interval(type_: Type) -> Interval:
    """Return the interval that contains every value of a type, and may be undefined."""
    limit = MAX_INT if type_.kind is Kind.INT else _HUGE
    if type_.numeric:
        return Interval(-limit, limit, type_.optional, undefined=True)
    return Interval(0, len(type_.values) - 1 if type_.values else 1, type_.optional, undefined=True)


def _target_interval(term: TargetRead) -> Interval:
    """Return the range of `target`, an attribute or a distance. `target.x` always has a value."""
    values = full_interval(term.type)._replace(none=False, undefined=bool(term.ends))
    if term.type.kind is not Kind.FLOAT:
        return values
    return values._replace(low=-MAX_FLOAT if term.attribute else 0.0, high=4 * MAX_FLOAT)


def _narrow(values: Interval, symbol: str, other: Interval, kinds: tuple[Kind, Kind]) -> Interval:
    """Remove from `values` those for which the comparison with `other` cannot be true."""
    low, high, is_int = values.low, values.high, kinds == (Kind.INT, Kind.INT)
    if not other.empty:
        # The slack covers the rounding in a float comparison. An int fact keeps exact int ends.
        slack = 0 if is_int else 1e-6 + 1e-15 * max(abs(other.low), abs(other.high))
        floor, ceiling = (math.floor, math.ceil) if kinds[0] is Kind.INT else (float, float)
        if symbol in ("<", "<=", "=="):
            high = min(high, floor(other.high + slack) - (is_int and symbol == "<"))
        if symbol in (">", ">=", "=="):
            low = max(low, ceiling(other.low - slack) + (is_int and symbol == ">"))
    none = values.none and other.none and symbol == "=="
    return Interval(low, high, none) if low <= high else Interval(none=none)


def _operation_interval(term: Op, args: list[Interval]) -> Interval:
    first = args[0]
    match term.operator:
        case "not":
            return _bool_interval(first.may_fail, first.may_hold)
        case "holds":
            return _bool_interval(first.may_hold, first.may_fail or first.undefined)
        case "and":
            return _bool_interval(all(a.may_hold for a in args), any(a.may_fail for a in args))
        case "or":
            return _bool_interval(any(a.may_hold for a in args), all(a.may_fail for a in args))
        case "if":
            taken = [
                a for a, may in zip(args[1:], (first.may_hold, first.may_fail), strict=True) if may
            ]
            union = reduce(Interval.join, taken, Interval())
            return _convert_ends(union, float) if term.type.kind is Kind.FLOAT else union
        case symbol if symbol in (*COMPARISONS, "in"):
            if any(arg.type.kind is Kind.FLOAT for arg in term.args):
                args = [_convert_ends(arg, to_micro) for arg in args]
            tests = [_comparison_interval(symbol, args[0], other) for other in args[1:]]
            return _bool_interval(any(t.may_hold for t in tests), all(t.may_fail for t in tests))
        case _:
            return _arithmetic_interval(term, args)


def _bool_interval(may_hold: bool, may_fail: bool) -> Interval:
    return (
        Interval(0 if may_fail else 1, 1 if may_hold else 0) if may_hold or may_fail else Interval()
    )


def _convert_ends(values: Interval, convert: Callable[[float], float]) -> Interval:
    if values.empty:
        return values
    return values._replace(low=convert(values.low), high=convert(values.high))


def _comparison_interval(symbol: str, left: Interval, right: Interval) -> Interval:
    if symbol in (">", ">="):
        return _comparison_interval(MIRRORED[symbol], right, left)
    either_none = left.none or right.none
    if symbol == "<":
        return _bool_interval(left.low < right.high, either_none or left.high >= right.low)
    if symbol == "<=":
        return _bool_interval(left.low <= right.high, either_none or left.high > right.low)
    equal = (left.none and right.none) or max(left.low, right.low) <= min(left.high, right.high)
    differ = left[:3] != right[:3] or left.low < left.high or (left.none and not left.empty)
    return _bool_interval(differ, equal) if symbol == "!=" else _bool_interval(equal, differ)


def _arithmetic_interval(term: Op, args: list[Interval]) -> Interval:
    if any(arg.empty for arg in args):
        return Interval(undefined=True)
    is_int = term.type.kind is Kind.INT
    if not is_int:
        if any(max(-arg.low, arg.high) >= _HUGE for arg in args):
            return full_interval(term.type)
        args = [_convert_ends(arg, float) for arg in args]
    undefined = any(arg.none for arg in args)
    if term.operator in ("/", "//", "%") and args[1].low <= 0 <= args[1].high:
        return full_interval(term.type)
    if term.operator == "*" and term.args[0] == term.args[1]:  # A square is never negative.
        sizes = _extremes("abs", args, is_int=is_int)
        args = [Interval(min(sizes), max(sizes))] * 2
    ends = _extremes(term.operator, args, is_int=is_int)
    if max(map(abs, ends)) <= (MAX_INT if is_int else _HUGE):
        return Interval(min(ends), max(ends), undefined=undefined)
    if not is_int:
        return full_interval(term.type)
    low, high = (min(max(end, -MAX_INT), MAX_INT) for end in (min(ends), max(ends)))
    return Interval(low, high, undefined=True)


def _extremes(symbol: str, args: list[Interval], *, is_int: bool) -> list[float]:
    """Return some numbers that include a lower and an upper bound of the operation's result."""
    lows, highs = [arg.low for arg in args], [arg.high for arg in args]

    def corners(calculate: Callable[[float, float], float]) -> list[float]:
        return [calculate(left, right) for left in args[0][:2] for right in args[1][:2]]

    match symbol:
        case "neg":
            return [-lows[0], -highs[0]]
        case "abs":
            return [max(0, lows[0], -highs[0]), abs(lows[0]), abs(highs[0])]
        case "min" | "max":
            return [min(lows), min(highs)] if symbol == "min" else [max(lows), max(highs)]
        case "clamp":
            return [min(max(value, low), high) for value, low, high in (lows, highs)]
        case "hypot":
            sides = [_extremes("abs", [arg], is_int=is_int) for arg in args]
            return [hypot(*map(min, sides)), hypot(*map(max, sides))]
        case "curve":
            slack = 1e-12 * max(map(abs, lows[2::2]))
            return [min(lows[2::2]) - slack, max(lows[2::2]) + slack]
        case "%":
            return [0, lows[1], highs[1]]
        case "//" if not is_int:
            return [
                q + side * (1 + abs(q) * 1e-12)
                for q in corners(_bounded_quotient)
                for side in (-1, 1)
            ]
        case _:
            return corners(_MONOTONE_OPERATORS[symbol])


def _bounded_quotient(dividend: float, divisor: float) -> float:
    return min(max(dividend / divisor, -_HUGE), _HUGE)

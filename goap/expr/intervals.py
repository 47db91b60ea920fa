"""Evaluates an expression over many states at once.

An `Interval` holds every value that the expression can have, and perhaps more. Bools count as
0 and 1, and an enum's values as their positions. Rounding is monotone, so computing the ends in
doubles bounds what evaluation computes in doubles.
"""

import math
import operator
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Final, NamedTuple, TypeAlias

from goap.expr.evaluate import hypot
from goap.expr.terms import COMPARISONS, MIRRORED, Const, Op, PositionTable, Ref, Term
from goap.expr.values import MAX_INT, Kind, Type, Value, to_micro

_HUGE: Final = 1e300
"""Floats beyond this cannot be compared, so they stand for every greater one."""


class Interval(NamedTuple):
    low: float = math.inf
    high: float = -math.inf
    none: bool = False
    undefined: bool = False

    @property
    def empty(self) -> bool:
        return self.low > self.high

    @property
    def may_hold(self) -> bool:
        return self.high >= 1

    @property
    def may_fail(self) -> bool:
        return self.low <= 0 or self.none

    def join(self, other: "Interval") -> "Interval":
        return Interval(
            min(self.low, other.low),
            max(self.high, other.high),
            self.none or other.none,
            self.undefined or other.undefined,
        )


FactIntervals: TypeAlias = Callable[[Ref], Interval]
"""The values that each fact may have."""


def exact_interval(value: Value, type_: Type) -> Interval:
    if value is None:
        return Interval(none=True)
    if isinstance(value, str):
        position = type_.values.index(value) if type_.values else None
        return Interval(0, 1) if position is None else Interval(position, position)
    return Interval(value, value) if abs(value) <= _HUGE else full_interval(type_)


def full_interval(type_: Type) -> Interval:
    limit = MAX_INT if type_.kind is Kind.INT else _HUGE
    if type_.numeric:
        return Interval(-limit, limit, type_.optional, undefined=True)
    return Interval(0, len(type_.values) - 1 if type_.values else 1, type_.optional, undefined=True)


def narrow_intervals(world: FactIntervals, conditions: Iterable[Term]) -> FactIntervals:
    """`world`, less some of the values for which `conditions` fail."""
    tighter: dict[Ref, Interval] = {}

    def within(ref: Ref) -> Interval:
        return tighter[ref] if ref in tighter else world(ref)

    for condition in conditions:
        if isinstance(condition, Op) and condition.operator in COMPARISONS:
            left, right = condition.args
            for ref, symbol, other in (
                (left, condition.operator, right),
                (right, MIRRORED[condition.operator], left),
            ):
                if isinstance(ref, Ref) and ref.type.numeric and symbol != "!=":
                    whole = ref.type.kind is other.type.kind is Kind.INT
                    tighter[ref] = _cut(
                        within(ref), symbol, interval_of(other, within), whole=whole
                    )
    return within


def _cut(values: Interval, symbol: str, other: Interval, *, whole: bool) -> Interval:
    low, high = values.low, values.high
    if not other.empty:
        # Comparing floats rounds both sides, which a slack covers; whole ends keep ints exact.
        slack = 0 if whole else 1e-6 + 1e-15 * max(abs(other.low), abs(other.high))
        floor, ceiling = (math.floor, math.ceil) if isinstance(low, int) else (float, float)
        if symbol in ("<", "<=", "=="):
            high = min(high, floor(other.high + slack) - (whole and symbol == "<"))
        if symbol in (">", ">=", "=="):
            low = max(low, ceiling(other.low - slack) + (whole and symbol == ">"))
    none = values.none and other.none and symbol == "=="
    return Interval(low, high, none) if low <= high else Interval(none=none)


def interval_of(term: Term, world: FactIntervals) -> Interval:
    if isinstance(term, Const):
        return exact_interval(term.value, term.type)
    if isinstance(term, Ref):
        return world(term)
    if not isinstance(term, Op):
        return full_interval(term.type)
    if isinstance(term, PositionTable):
        return Interval(term.low, term.high)
    args = [interval_of(arg, world) for arg in term.args]
    result = _operation(term, args)
    undefined = result.undefined or any(arg.undefined for arg in args)
    return result._replace(undefined=undefined and term.operator != "holds")


def _operation(term: Op, args: list[Interval]) -> Interval:
    first = args[0]
    match term.operator:
        case "not":
            return _truth(first.may_fail, first.may_hold)
        case "holds":
            return _truth(first.may_hold, first.may_fail or first.undefined)
        case "and":
            return _truth(all(a.may_hold for a in args), any(a.may_fail for a in args))
        case "or":
            return _truth(any(a.may_hold for a in args), all(a.may_fail for a in args))
        case "if":
            taken = [
                a for a, may in zip(args[1:], (first.may_hold, first.may_fail), strict=True) if may
            ]
            either = reduce(Interval.join, taken, Interval())
            return _ends(either, float) if term.type.kind is Kind.FLOAT else either
        case symbol if symbol in (*COMPARISONS, "in"):
            if any(arg.type.kind is Kind.FLOAT for arg in term.args):
                args = [_ends(arg, to_micro) for arg in args]
            tests = [_comparison(symbol, args[0], other) for other in args[1:]]
            return _truth(any(t.may_hold for t in tests), all(t.may_fail for t in tests))
        case _:
            return _calculation(term, args)


def _truth(may_hold: bool, may_fail: bool) -> Interval:
    return (
        Interval(0 if may_fail else 1, 1 if may_hold else 0) if may_hold or may_fail else Interval()
    )


def _ends(values: Interval, convert: Callable[[float], float]) -> Interval:
    if values.empty:
        return values
    return values._replace(low=convert(values.low), high=convert(values.high))


def _comparison(symbol: str, left: Interval, right: Interval) -> Interval:
    if symbol in (">", ">="):
        return _comparison(MIRRORED[symbol], right, left)
    either_none = left.none or right.none
    if symbol == "<":
        return _truth(left.low < right.high, either_none or left.high >= right.low)
    if symbol == "<=":
        return _truth(left.low <= right.high, either_none or left.high > right.low)
    equal = (left.none and right.none) or max(left.low, right.low) <= min(left.high, right.high)
    differ = left[:3] != right[:3] or left.low < left.high or (left.none and not left.empty)
    return _truth(differ, equal) if symbol == "!=" else _truth(equal, differ)


def _calculation(term: Op, args: list[Interval]) -> Interval:
    if any(arg.empty for arg in args):
        return Interval(undefined=True)
    whole = term.type.kind is Kind.INT
    if not whole:
        if any(max(-arg.low, arg.high) >= _HUGE for arg in args):
            return full_interval(term.type)
        args = [_ends(arg, float) for arg in args]
    undefined = any(arg.none for arg in args)
    if term.operator in ("/", "//", "%") and args[1].low <= 0 <= args[1].high:
        return full_interval(term.type)
    ends = _extremes(term.operator, args, whole=whole)
    if max(map(abs, ends)) <= (MAX_INT if whole else _HUGE):
        return Interval(min(ends), max(ends), undefined=undefined)
    if not whole:
        return full_interval(term.type)
    low, high = (min(max(end, -MAX_INT), MAX_INT) for end in (min(ends), max(ends)))
    return Interval(low, high, undefined=True)


def _extremes(symbol: str, args: list[Interval], *, whole: bool) -> list[float]:
    """Numbers among which are the least and the greatest result."""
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
            sides = [_extremes("abs", [arg], whole=whole) for arg in args]
            return [hypot(*map(min, sides)), hypot(*map(max, sides))]
        case "curve":
            slack = 1e-12 * max(map(abs, lows[2::2]))
            return [min(lows[2::2]) - slack, max(lows[2::2]) + slack]
        case "%":
            return [0, lows[1], highs[1]]
        case "//" if not whole:
            return [
                q + side * (1 + abs(q) * 1e-12)
                for q in corners(_bounded_quotient)
                for side in (-1, 1)
            ]
        case _:
            return corners(_CORNERED[symbol])


def _bounded_quotient(dividend: float, divisor: float) -> float:
    return min(max(dividend / divisor, -_HUGE), _HUGE)


_CORNERED: Final[dict[str, Callable[[float, float], float]]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
}

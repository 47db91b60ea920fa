"""Turns a checked expression into a Python closure: the meaning of every operator.

The caller says how leaves are read, so the same code evaluates a `State`, a packed search state
or an agent's blackboard. A closure raises `UndefinedError` where its expression has no value.
"""

import math
import operator
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, Final, TypeAlias, TypeVar

from goap.expr.terms import ORDERINGS, Const, Leaf, Name, Op, Term
from goap.expr.values import MAX_INT, Kind, UndefinedError, to_micro

S = TypeVar("S")
Evaluator: TypeAlias = Callable[[S], Any]

COMPARE: Final[dict[str, Callable[[Any, Any], bool]]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def curve(x: float, *points: float) -> float:
    """Piecewise linear through (x0, y0, x1, y1, ...), and flat past the ends."""
    xs, ys = points[::2], points[1::2]
    right = bisect_right(xs, x)
    if right in (0, len(xs)):
        return ys[0] if right == 0 else ys[-1]
    share = (x - xs[right - 1]) / (xs[right] - xs[right - 1])
    return ys[right - 1] + share * (ys[right] - ys[right - 1])


def hypot(*sides: float) -> float:
    """Spelled out, because `math.hypot` and C's differ in the last digit."""
    return reduce(lambda length, side: math.sqrt(length * length + side * side), sides)


_CALCULATE: Final[dict[str, Callable[..., Any]]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "neg": operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
    "clamp": lambda x, low, high: min(max(x, low), high),
    "hypot": hypot,
    "curve": curve,
}


def compile_term(term: Term, read: Callable[[Leaf], Evaluator[S]]) -> Evaluator[S]:
    """A function that gives `term`'s value in a state whose leaves `read` knows how to reach."""
    if isinstance(term, Const):
        value = term.value
        return lambda _: value
    if isinstance(term, Name):
        raise TypeError(f"'{term.name}' has not been checked")
    if not isinstance(term, Op):
        return read(term)
    args = [compile_term(arg, read) for arg in term.args]
    first = args[0]
    match term.operator:
        case "not":
            return lambda state: not first(state)
        case "and" if len(args) == 2:
            second = args[1]
            return lambda state: bool(first(state) and second(state))
        case "or" if len(args) == 2:
            second = args[1]
            return lambda state: bool(first(state) or second(state))
        case "and":
            return _short_circuit(args, decisive=False)
        case "or":
            return _short_circuit(args, decisive=True)
        case "holds":
            return false_if_undefined(first)
        case "if":
            then, otherwise = args[1:]
            chosen: Evaluator[S] = lambda state: then(state) if first(state) else otherwise(state)  # noqa: E731
            return _mapped(chosen, float) if term.type.kind is Kind.FLOAT else chosen
        case "in":
            first, *options = _comparable(term, args)
            return lambda state: first(state) in (option(state) for option in options)
        case symbol if symbol in COMPARE:
            return _comparison(term, *_comparable(term, args))
        case _:
            return _calculation(term, args)


def false_if_undefined(condition: Evaluator[S]) -> Callable[[S], bool]:
    """`condition`, but false where it is undefined or none."""

    def holds(state: S) -> bool:
        try:
            return bool(condition(state))
        except UndefinedError:
            return False

    return holds


def _short_circuit(parts: Sequence[Evaluator[S]], *, decisive: bool) -> Evaluator[S]:
    def joined(state: S) -> bool:
        for part in parts:
            if bool(part(state)) is decisive:
                return decisive
        return not decisive

    return joined


def _mapped(inner: Evaluator[S], convert: Callable[[Any], Any]) -> Evaluator[S]:
    return lambda state: None if (value := inner(state)) is None else convert(value)


def _comparable(term: Op, args: list[Evaluator[S]]) -> list[Evaluator[S]]:
    """The arguments in the form in which they compare: millionths, or an enum's order."""
    types = [arg.type for arg in term.args]
    if any(type_.kind is Kind.FLOAT for type_ in types):
        return [_mapped(arg, to_micro) for arg in args]
    if term.operator in ORDERINGS and (values := types[0].values or types[1].values):
        order = {value: index for index, value in enumerate(values)}
        return [_mapped(arg, order.__getitem__) for arg in args]
    return args


def _comparison(term: Op, left: Evaluator[S], right: Evaluator[S]) -> Evaluator[S]:
    compare = COMPARE[term.operator]
    if term.operator not in ORDERINGS or not any(arg.type.optional for arg in term.args):
        return lambda state: compare(left(state), right(state))

    def ordered(state: S) -> bool:
        first, second = left(state), right(state)
        return first is not None and second is not None and compare(first, second)

    return ordered


def _calculation(term: Op, args: list[Evaluator[S]]) -> Evaluator[S]:
    calculate = _CALCULATE[term.operator]
    whole = term.type.kind is Kind.INT

    def calculated(state: S) -> float:
        numbers = [arg(state) for arg in args]
        if None in numbers:
            raise UndefinedError("arithmetic on none")
        if not whole and not all(map(math.isfinite, numbers)):
            raise UndefinedError("not a finite number")
        try:
            result: float = calculate(*(numbers if whole else map(float, numbers)))
        except ZeroDivisionError:
            raise UndefinedError("division by zero") from None
        if abs(result) > MAX_INT if whole else not math.isfinite(result):
            raise UndefinedError("overflow")
        return result

    return calculated

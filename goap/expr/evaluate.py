"""Compiles a checked expression to a Python function. This defines what each operator means.

The caller says how leaves are read, so the same code evaluates a `State`, a packed search state or
an agent's blackboard. The function raises `UndefinedError` if the expression has no value.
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


def compile_term(term: Term, compile_leaf: Callable[[Leaf], Evaluator[S]]) -> Evaluator[S]:
    """Return a function of a state that evaluates `term`. `compile_leaf` compiles each read."""
    if isinstance(term, Const):
        value = term.value
        return lambda _: value
    if isinstance(term, Name):
        raise TypeError(f"'{term.name}' has not been checked")
    if not isinstance(term, Op):
        return compile_leaf(term)
    args = [compile_term(arg, compile_leaf) for arg in term.args]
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
            return _compile_short_circuit(args, decisive=False)
        case "or":
            return _compile_short_circuit(args, decisive=True)
        case "holds":
            return false_if_undefined(first)
        case "if":
            then, otherwise = args[1:]
            chosen: Evaluator[S] = lambda state: then(state) if first(state) else otherwise(state)  # noqa: E731
            return _convert_result(chosen, float) if term.type.kind is Kind.FLOAT else chosen
        case "in":
            first, *options = _make_comparable(term, args)
            return lambda state: first(state) in (option(state) for option in options)
        case symbol if symbol in COMPARE:
            return _compile_comparison(term, *_make_comparable(term, args))
        case _:
            return _compile_arithmetic(term, args)


def false_if_undefined(condition: Evaluator[S]) -> Callable[[S], bool]:
    """Wrap a compiled condition so that it returns False when it is undefined or none."""

    def holds(state: S) -> bool:
        try:
            return bool(condition(state))
        except UndefinedError:
            return False

    return holds


def curve(x: float, *points: float) -> float:
    """Interpolate linearly between the points (x0, y0, x1, y1, ...). Past the ends it is flat."""
    xs, ys = points[::2], points[1::2]
    right = bisect_right(xs, x)
    if right in (0, len(xs)):
        return ys[0] if right == 0 else ys[-1]
    fraction = (x - xs[right - 1]) / (xs[right] - xs[right - 1])
    return ys[right - 1] + fraction * (ys[right] - ys[right - 1])


def hypot(*sides: float) -> float:
    """Return the length of a vector. `math.hypot` would differ from C in the last digit."""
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


def _compile_short_circuit(parts: Sequence[Evaluator[S]], *, decisive: bool) -> Evaluator[S]:
    """Compile `and` or `or`, which stops at the first part whose value is `decisive`."""

    def evaluate(state: S) -> bool:
        for part in parts:
            if bool(part(state)) is decisive:
                return decisive
        return not decisive

    return evaluate


def _convert_result(inner: Evaluator[S], convert: Callable[[Any], Any]) -> Evaluator[S]:
    return lambda state: None if (value := inner(state)) is None else convert(value)


def _make_comparable(term: Op, args: list[Evaluator[S]]) -> list[Evaluator[S]]:
    """Wrap the arguments so that floats compare as millionths, and enums by their order."""
    types = [arg.type for arg in term.args]
    if any(type_.kind is Kind.FLOAT for type_ in types):
        return [_convert_result(arg, to_micro) for arg in args]
    if term.operator in ORDERINGS and (values := types[0].values or types[1].values):
        order = {value: index for index, value in enumerate(values)}
        return [_convert_result(arg, order.__getitem__) for arg in args]
    return args


def _compile_comparison(term: Op, left: Evaluator[S], right: Evaluator[S]) -> Evaluator[S]:
    compare = COMPARE[term.operator]
    if term.operator not in ORDERINGS or not any(arg.type.optional for arg in term.args):
        return lambda state: compare(left(state), right(state))

    def evaluate(state: S) -> bool:
        first, second = left(state), right(state)
        return first is not None and second is not None and compare(first, second)

    return evaluate


def _compile_arithmetic(term: Op, args: list[Evaluator[S]]) -> Evaluator[S]:
    calculate = _CALCULATE[term.operator]
    is_int = term.type.kind is Kind.INT

    def evaluate(state: S) -> float:
        numbers = [arg(state) for arg in args]
        if None in numbers:
            raise UndefinedError("arithmetic on none")
        if not is_int and not all(map(math.isfinite, numbers)):
            raise UndefinedError("not a finite number")
        try:
            result: float = calculate(*(numbers if is_int else map(float, numbers)))
        except ZeroDivisionError:
            raise UndefinedError("division by zero") from None
        if abs(result) > MAX_INT if is_int else not math.isfinite(result):
            raise UndefinedError("overflow")
        return result

    return evaluate

"""Expressions written in Python, with operators that build the same trees as the parser."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from numbers import Integral, Real
from typing import Any, Final, Generic, NoReturn, TypeAlias, TypeVar

from goap.expr.printer import to_source
from goap.expr.terms import (
    AttributeEffect,
    Callback,
    Effect,
    Op,
    Ref,
    TargetRead,
    Term,
    attribute_of,
    constant,
)
from goap.expr.values import to_builtin, word_of

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

Numeric: TypeAlias = "Expr[float | None]"
Operand: TypeAlias = "float | Expr[float | None]"
Logical: TypeAlias = "Expr[bool | None]"
Computed: TypeAlias = "T | Expr[T] | Callable[..., T]"


class Expr(Generic[T_co]):
    """An expression with a value of type `T_co`. Write `&`, `|` and `~` for and, or and not."""

    __slots__ = ("term",)

    def __init__(self, term: Term) -> None:
        self.term = term

    def __repr__(self) -> str:
        return f"<{to_source(self.term)}>"

    def __hash__(self) -> int:
        return hash(self.term)

    def __bool__(self) -> NoReturn:
        raise TypeError(
            f"'{to_source(self.term)}' has no truth value until it is planned with; "
            "write &, | and ~ for and, or and not, and split chained comparisons"
        )

    def __eq__(self, other: object) -> "Expr[bool]":  # type: ignore[override]
        return _apply("==", self, other)

    def __ne__(self, other: object) -> "Expr[bool]":  # type: ignore[override]
        return _apply("!=", self, other)

    def __lt__(self, other: "T_co | Operand | Expr[T_co]") -> "Expr[bool]":
        return _apply("<", self, other)

    def __le__(self, other: "T_co | Operand | Expr[T_co]") -> "Expr[bool]":
        return _apply("<=", self, other)

    def __gt__(self, other: "T_co | Operand | Expr[T_co]") -> "Expr[bool]":
        return _apply(">", self, other)

    def __ge__(self, other: "T_co | Operand | Expr[T_co]") -> "Expr[bool]":
        return _apply(">=", self, other)

    def is_in(self, *options: "T_co | Expr[T_co]") -> "Expr[bool]":
        return _apply("in", self, *options)

    def __and__(self: Logical, other: Logical) -> "Expr[bool]":
        return _apply("and", self, other)

    def __or__(self: Logical, other: Logical) -> "Expr[bool]":
        return _apply("or", self, other)

    def __invert__(self: Logical) -> "Expr[bool]":
        return _apply("not", self)

    def choose(self: Logical, then: "T | Expr[T]", otherwise: "T | Expr[T]") -> "Expr[T]":
        """Return the expression `then if self else otherwise`."""
        return _apply("if", self, then, otherwise)

    # Whether arithmetic gives an int or a float is decided when the domain is built.

    def __add__(self: Numeric, other: Operand) -> "Expr[Any]":
        return _apply("+", self, other)

    def __radd__(self: Numeric, other: float) -> "Expr[Any]":
        return _apply("+", other, self)

    def __sub__(self: Numeric, other: Operand) -> "Expr[Any]":
        return _apply("-", self, other)

    def __rsub__(self: Numeric, other: float) -> "Expr[Any]":
        return _apply("-", other, self)

    def __mul__(self: Numeric, other: Operand) -> "Expr[Any]":
        return _apply("*", self, other)

    def __rmul__(self: Numeric, other: float) -> "Expr[Any]":
        return _apply("*", other, self)

    def __truediv__(self: Numeric, other: Operand) -> "Expr[float]":
        return _apply("/", self, other)

    def __rtruediv__(self: Numeric, other: float) -> "Expr[float]":
        return _apply("/", other, self)

    def __floordiv__(self: Numeric, other: Operand) -> "Expr[Any]":
        return _apply("//", self, other)

    def __rfloordiv__(self: Numeric, other: float) -> "Expr[Any]":
        return _apply("//", other, self)

    def __mod__(self: Numeric, other: Operand) -> "Expr[Any]":
        return _apply("%", self, other)

    def __rmod__(self: Numeric, other: float) -> "Expr[Any]":
        return _apply("%", other, self)

    def __neg__(self: Numeric) -> "Expr[Any]":
        return _apply("neg", self)

    def __abs__(self: Numeric) -> "Expr[Any]":
        return _apply("abs", self)

    def min(self: Numeric, other: Operand, *more: Operand) -> "Expr[Any]":
        return _apply("min", self, other, *more)

    def max(self: Numeric, other: Operand, *more: Operand) -> "Expr[Any]":
        return _apply("max", self, other, *more)

    def clamp(self: Numeric, low: Operand, high: Operand) -> "Expr[Any]":
        return _apply("clamp", self, low, high)

    def curve(self: Numeric, *points: tuple[float, float]) -> "Expr[float]":
        """Map this value through straight lines between (x, y) `points`, flat past the ends."""
        return _apply("curve", self, *(number for point in points for number in point))


class Fact(Expr[T]):
    """A handle to a fact. Use it as an expression, or call its methods to create effects."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        super().__init__(Ref(name))
        self.name = name

    def at_start(self) -> Expr[T]:
        """Return an expression, for goals only, of the fact's value when the goal was chosen."""
        return Expr(Ref(self.name, at_start=True))

    def attribute(self: "Fact[str | None]", name: str) -> Expr[Any]:
        """Return an expression for an attribute of the candidate that this target fact names."""
        return Attribute(attribute_of(Ref(self.name), name))

    def set(self, value: "Computed[T]") -> Effect:
        return Effect(Ref(self.name), "=", to_term(value))

    def add(self, amount: "Computed[T]") -> Effect:
        return Effect(Ref(self.name), "+=", to_term(amount))

    def subtract(self, amount: "Computed[T]") -> Effect:
        return Effect(Ref(self.name), "-=", to_term(amount))

    def multiply(self, factor: "Computed[T]") -> Effect:
        return Effect(Ref(self.name), "*=", to_term(factor))


class Attribute(Expr[Any]):
    """A handle to an attribute. Use it as an expression, or call its methods to create effects."""

    __slots__ = ()
    term: TargetRead

    def set(self, value: object) -> AttributeEffect:
        return AttributeEffect(self.term, "=", to_term(value))

    def add(self, amount: "Computed[float]") -> AttributeEffect:
        return AttributeEffect(self.term, "+=", to_term(amount))

    def subtract(self, amount: "Computed[float]") -> AttributeEffect:
        return AttributeEffect(self.term, "-=", to_term(amount))

    def multiply(self, factor: "Computed[float]") -> AttributeEffect:
        return AttributeEffect(self.term, "*=", to_term(factor))


class TargetExpr(Expr[str]):
    """An expression for the target of the action or goal in which it is used."""

    __slots__ = ()

    def attribute(self, name: str) -> Attribute:
        return Attribute(TargetRead("target", (), attribute=name))

    def distance_from(self, place: "Fact[str | None] | str | None" = None) -> Expr[float]:
        """Return an expression for the target's distance from `place`, or else from the agent."""
        return Expr(TargetRead("distance", (), ends=(to_term(place), self.term)))


TARGET: Final = TargetExpr(TargetRead("target", ()))


def computed(
    function: Callable[..., T], *, reads: Iterable["Fact[Any] | str"] | None = None
) -> Expr[T]:
    """Wrap a Python function as a condition, cost, priority, heuristic or effect value.

    It is called with as many of (state, owner, target) as it requires. A search calls it once for
    each combination of values of the facts in `reads`, which defaults to all facts.
    """
    names = None if reads is None else tuple(f if isinstance(f, str) else f.name for f in reads)
    name = getattr(function, "__name__", "")
    return Expr(
        Callback(name if name.isidentifier() else "callable", names, adapt_arguments(function))
    )


def adapt_arguments(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap `function` to accept (state, owner, target) and pass on only those it requires."""
    parameters = inspect.signature(function).parameters.values()
    if any(p.kind is p.VAR_POSITIONAL for p in parameters):
        return _AdaptedFunction(function, 3)
    required = sum(p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD for p in parameters)
    return _AdaptedFunction(function, required)


def to_term(item: object) -> Term:
    """Convert an `Expr`, a function or a value to a term. A string is a constant, not parsed."""
    if not isinstance(item, Expr):
        item = to_builtin(item)
    match item:
        case Expr():
            return item.term
        case str() | Enum():
            return constant(word_of(item))
        case None | bool():
            return constant(item)
        case Integral():
            return constant(int(item))
        case Real():
            return constant(float(item))
        case _ if callable(item):
            return computed(item).term
        case _:
            raise TypeError(f"{item!r} cannot be part of an expression")


@dataclass(frozen=True, slots=True)
class _AdaptedFunction:
    """A function that is called with only the first `argument_count` arguments."""

    function: Callable[..., Any]
    argument_count: int

    def __call__(self, *arguments: object) -> Any:
        return self.function(*arguments[: self.argument_count])

    def __hash__(self) -> int:
        return self.argument_count  # The function may be an object that cannot be hashed.


def _apply(operator: str, *operands: object) -> Expr[Any]:
    args = tuple(map(to_term, operands))
    first = args[0]
    if operator in ("and", "or") and isinstance(first, Op) and first.operator == operator:
        args = (*first.args, *args[1:])
    return Expr(Op(operator, args))

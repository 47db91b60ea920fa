"""The types of values, and the rules for rounding and formatting them."""

from dataclasses import dataclass
from enum import Enum, StrEnum
from typing import Any, Final, TypeAlias

Value: TypeAlias = bool | int | float | str | None

MAX_INT: Final = 2**63 - 1
MAX_FLOAT: Final = 1e9
MICRO: Final = 1_000_000
"""Floats and costs are stored and compared as whole numbers of millionths."""

BUILT_IN: Final = frozenset((bool, int, float, str, type(None)))

BOOL_WORDS: Final = {
    **dict.fromkeys(("true", "yes", "on"), True),
    **dict.fromkeys(("false", "no", "off"), False),
}


class Kind(StrEnum):
    """The basic type of a value."""

    BOOL = "bool"
    INT = "int"
    FLOAT = "float"
    ENUM = "enum"
    TARGET = "target"
    NONE = "none"


@dataclass(frozen=True, slots=True)
class Type:
    """The type of a fact or an expression."""

    kind: Kind
    values: tuple[str, ...] = ()
    """The values of an enum, in order."""
    optional: bool = False
    """Whether the value may be none."""

    @property
    def numeric(self) -> bool:
        return self.kind in (Kind.INT, Kind.FLOAT)

    def __str__(self) -> str:
        match self.kind:
            case Kind.ENUM:
                return f"one of {', '.join(self.values)}"
            case Kind.INT:
                return "an int"
            case Kind.NONE:
                return "none"
            case _:
                return f"a {self.kind}"


BOOL: Final = Type(Kind.BOOL)
INT: Final = Type(Kind.INT)
FLOAT: Final = Type(Kind.FLOAT)
TARGET: Final = Type(Kind.TARGET, optional=True)
NONE: Final = Type(Kind.NONE, optional=True)


class UndefinedError(ArithmeticError):
    """An expression has no value in this state, as in a division by zero.

    An action with such an expression is unavailable.
    """


def to_builtin(value: Any) -> Any:
    """Convert a NumPy scalar to a built-in Python value. Return any other value unchanged."""
    if type(value) in BUILT_IN or getattr(value, "ndim", None) != 0:
        return value
    return value.item()


def to_micro(number: float) -> int:
    """Convert a number to whole millionths, rounding halves to even."""
    try:
        return round(float(number) * MICRO)
    except (OverflowError, ValueError):
        raise UndefinedError("not a finite number") from None


def cost_units(cost: float | None, minimum: int) -> int:
    """Convert a step's cost to millionths, raising it to `minimum` if it is lower."""
    if cost is None:
        raise UndefinedError("the cost is none")
    units = to_micro(cost)
    if cost > MAX_FLOAT:
        raise UndefinedError("the cost overflows")
    return max(units, minimum)


def format_value(value: Value) -> str:
    """Format a value for people to read: `true`, `none`, `12.5`, and `3` for 3.0."""
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value + 0.0:.6f}".rstrip("0").rstrip(".")
    return str(value)


def word_of(given: str | Enum) -> str:
    """Return the name of a Python enum member. Return a string unchanged."""
    return given.name if isinstance(given, Enum) else given

"""The declaration of a fact, and the rules for the values that it can hold."""

import math
import reprlib
from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import Enum
from numbers import Integral, Real
from typing import Any, Final

from goap.errors import DomainError, Place, unknown_name_message
from goap.expr.terms import Ref, Term
from goap.expr.values import (
    MAX_FLOAT,
    MAX_INT,
    MICRO,
    Kind,
    Type,
    UndefinedError,
    Value,
    format_value,
    to_builtin,
    to_micro,
    word_of,
)
from goap.model.ids import text_of
from goap.model.targets import Target

_BOOL: Final = Kind.BOOL
_INT: Final = Kind.INT
# The built-in classes come first because `isinstance` is slow for abstract ones.
_INT_CLASSES: Final = (int, Integral)
_REAL_CLASSES: Final = (float, Real)

_REPR: Final = reprlib.Repr()
"""Unlike `repr`, this shortens long values and survives a `__repr__` that raises."""
_REPR.maxstring = _REPR.maxother = 80


@dataclass(frozen=True, slots=True)
class FactSpec:
    """The declaration of one fact: its name, type, initial value and range."""

    name: str
    type: Type
    initial: Value = None
    min: float | None = None
    max: float | None = None
    step: float | None = None
    """A float that is read from the game is rounded to a multiple of this."""
    belief: Term | None = None
    """If the fact is a belief, the condition from which its value is computed."""
    description: str = ""
    group: str = ""
    place: Place | None = field(default=None, compare=False, repr=False)

    @property
    def ref(self) -> Ref:
        """The term that reads this fact."""
        return Ref(self.name, type=self.type)

    @property
    def limit(self) -> float:
        """The largest magnitude that a number of this fact's type can have."""
        return MAX_INT if self.type.kind is Kind.INT else MAX_FLOAT

    def accept(self, given: object) -> Value:
        """Convert a user's value for this fact. Raises `DomainError` for a bad type or range."""
        if type(given) is bool and self.type.kind is _BOOL and self.belief is None:
            return given
        value = self._convert(given)
        if not isinstance(value, bool | int | float) or not self.type.numeric:
            return value
        low = -self.limit if self.min is None else self.min
        high = self.limit if self.max is None else self.max
        if not low <= value <= high:
            if self.min is not None and self.max is not None:
                rule = f"from {format_value(low)} to {format_value(high)}"
            elif value < low:
                rule = f"at least {format_value(low)}"
            else:
                rule = f"at most {format_value(high)}"
            raise self._value_error(f"must be {rule}", given)
        return self.store(value)

    def sense(self, given: object, *, strict: bool = False) -> Value:
        """Convert a value read from the game: round a number to `step` and clamp it to the range.

        Raises `DomainError` for a wrong type and, if `strict`, for a number that `overflows`.
        """
        if type(given) is bool and self.type.kind is _BOOL and self.belief is None:
            return given
        if type(given) is int and self.type.kind is _INT:
            low = -MAX_INT if self.min is None else self.min
            if low <= given <= (MAX_INT if self.max is None else self.max):
                return given
        value = self._convert(given)
        if self.step and isinstance(value, float):
            value = round(value / self.step, 0) * self.step
        if self.type.numeric and isinstance(value, int | float) and abs(value) > self.limit:
            if strict and self.overflows(value):
                error = self._value_error(f"is limited to ±{self.limit:g}", given)
                advice = "a `min` and a `max` would clamp it"
                raise DomainError.at(None, f"{error}; {advice}")
            value = min(max(value, -self.limit), self.limit)
        return self.store(value)

    def overflows(self, number: float) -> bool:
        """Return True if a finite `number` is past `limit` and no `min` or `max` clamps it."""
        bound = self.min if number < 0 else self.max
        return bound is None and self.limit < abs(number) < math.inf

    def store(self, result: Any) -> Value:
        """Clamp and round an effect's result. Raises `UndefinedError` if it cannot be stored."""
        if result is None:
            if not self.type.optional:
                raise UndefinedError(f"{self.name} cannot be none")
            return None
        value: Value = result
        if not self.type.numeric:
            return value
        if not math.isfinite(result):
            raise UndefinedError("not a finite number")
        if self.min is not None and result < self.min:
            result = self.min
        if self.max is not None and result > self.max:
            result = self.max
        value = int(result) if self.type.kind is Kind.INT else to_micro(result) / MICRO
        if abs(value) > self.limit:
            raise UndefinedError(f"{self.name} overflows")
        return value

    def _convert(self, given: object) -> Value:
        """Convert a value to this fact's type, without checking its range."""
        kind, given = self.type.kind, to_builtin(given)
        if self.belief is not None:
            message = f"'{self.name}' is a belief; set the facts that it is derived from"
            raise DomainError.at(None, message)
        if given is None and self.type.optional:
            return None
        if isinstance(given, bool):
            if kind is Kind.BOOL:
                return given
        elif isinstance(given, str | Enum) and kind in (Kind.ENUM, Kind.TARGET):
            word = word_of(given)
            if kind is Kind.ENUM and word not in self.type.values:
                message = unknown_name_message("value", word, self.type.values)
                raise DomainError.at(None, f"'{self.name}': {message}")
            return word
        elif kind is Kind.TARGET:
            if isinstance(given, Hashable) and not isinstance(given, float):
                return text_of(given.name if isinstance(given, Target) else given)
        elif isinstance(given, _INT_CLASSES) and self.type.numeric:
            whole = int(given)
            return whole if kind is Kind.INT or abs(whole) > MAX_INT else float(whole)
        elif (
            isinstance(given, _REAL_CLASSES)
            and self.type.numeric
            and not math.isnan(number := float(given))
        ):
            if kind is Kind.FLOAT:
                return number
            if number.is_integer():
                return int(number)
        raise self._value_error(f"is {self.type}", given)

    def _value_error(self, rule: str, given: object) -> DomainError:
        shown = format_value(given) if isinstance(given, bool | None) else _REPR.repr(given)
        return DomainError.at(None, f"'{self.name}' {rule}, so it cannot be {shown}")


def infer_type(initial: object, *, values: tuple[str, ...], optional: bool) -> Type | None:
    """Return the type implied by a fact's enum values or initial value, or None if unclear."""
    if values:
        return Type(Kind.ENUM, values, optional)
    kinds = ((bool, Kind.BOOL), (Integral, Kind.INT), (Real, Kind.FLOAT))
    kind = next((kind for class_, kind in kinds if isinstance(to_builtin(initial), class_)), None)
    return None if kind is None else Type(kind, optional=optional)

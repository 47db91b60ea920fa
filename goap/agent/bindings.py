"""Bindings: facts that are read from the agent's owner, and written back to it.

The blackboard holds a *view* of each bound value: clamped, stepped and rounded to fit its fact.
Effects are computed from the game's own value, and the view is never written back.
"""

import logging
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from operator import add, attrgetter, floordiv, mul, sub, truediv
from typing import Any, Final, NamedTuple

from goap.agent.callbacks import call, callback_error
from goap.errors import CallbackError, DomainError
from goap.expr.terms import Effect, reads
from goap.expr.values import MAX_INT, Kind, UndefinedError, Value, to_builtin
from goap.model.facts import FactSpec
from goap.model.ids import id_of
from goap.model.state import Context, State

_INT: Final = Kind.INT
_log: Final = logging.getLogger("goap")


@dataclass(frozen=True, slots=True)
class Binding:
    """The functions that read a fact from the owner, and write it to the owner."""

    read: Callable[[Any], object]
    write: Callable[[Any, Any], object] | None = None
    """None for a read-only binding: only the game changes the value."""
    path: str | None = None
    """The attribute that `read` returns, if that is all that it does."""

    @classmethod
    def to_attribute(cls, path: str) -> "Binding":
        """Return a two-way binding to an attribute, such as `energy` or `stats.energy`."""
        read = attrgetter(path)
        parent, _, name = path.rpartition(".")

        def write(owner: object, value: object) -> None:
            current = read(owner)
            if isinstance(current, Enum) and isinstance(value, str) and not isinstance(value, Enum):
                value = type(current)[value]
            setattr(attrgetter(parent)(owner) if parent else owner, name, value)

        return cls(read, write, path)


@dataclass(frozen=True, slots=True)
class FactColumn:
    """One fact of a brain: its place on the blackboard, and where its value comes from."""

    fact: FactSpec
    index: int
    bit: int
    """Its bit in a mask of facts."""
    binding: Binding | None
    is_sensed: bool
    """A sensor, the memory or a read-only binding gives its value, so effects are not written."""

    @property
    def is_two_way(self) -> bool:
        return self.binding is not None and self.binding.write is not None

    def to_view(self, given: object) -> Value:
        """Return a game's value as the blackboard holds it: clamped, stepped and rounded."""
        fact = self.fact
        if fact.type.kind is _INT and type(given) is not int:
            given = to_builtin(given)
            if isinstance(given, float) and not math.isnan(given):
                given = round(given if math.isfinite(given) else min(max(given, -MAX_INT), MAX_INT))
        return fact.sense(given, strict=True)


class BoundNumber:
    """A bound fact's number on the blackboard (its view), with the game's different value.

    It is an int or a float that equals the view. Arithmetic on it is also done on `game_value`, so
    `facts["Gold"] -= 10` takes 10 from the owner's 500, and not from a view that is clamped to 100.
    """

    column: FactColumn
    game_value: float
    ndim = 0  # With `item`, this makes `to_builtin` convert it as it does a NumPy scalar.

    @staticmethod
    def of(column: FactColumn, view: Any, game_value: Any) -> Any:
        """Return `view`, as a `BoundNumber` if it and `game_value` are different numbers."""
        are_numbers = type(view) in (int, float) and isinstance(game_value, int | float)
        if not are_numbers or view == game_value:
            return view
        number = _BoundInt(view) if type(view) is int else _BoundFloat(view)
        number.column, number.game_value = column, game_value
        return number

    def item(self: Any) -> float:
        return int(self) if isinstance(self, int) else float(self)

    @staticmethod
    def _on_both(operation: Callable[[Any, Any], Any]) -> Any:
        """Return a method that applies `operation` to the view and to the game's value."""

        def method(self: "BoundNumber", other: Any) -> Any:
            view = operation(self.item(), other := to_builtin(other))
            if not isinstance(other, int | float):
                return view
            return self.of(self.column, view, operation(self.game_value, other))

        return method

    __add__, __sub__, __mul__ = _on_both(add), _on_both(sub), _on_both(mul)
    __truediv__, __floordiv__ = _on_both(truediv), _on_both(floordiv)
    __radd__, __rmul__ = _on_both(lambda a, b: b + a), _on_both(lambda a, b: b * a)


class _BoundInt(BoundNumber, int):
    pass


class _BoundFloat(BoundNumber, float):
    pass


class BindingWrite(NamedTuple):
    """One change to the owner, with the old value so that it can be undone."""

    fact: str
    write: Callable[[Any, Any], object]
    owner: object
    old: object
    new: object


def write_all(writes: Iterable[BindingWrite]) -> None:
    """Make every write. If one fails, undo the earlier ones and raise `CallbackError`."""
    done: list[BindingWrite] = []
    try:
        for each in writes:
            call(f"writing '{each.fact}'", each.write, each.owner, id_of(each.new))
            done.append(each)
    except CallbackError:
        for each in reversed(done):
            try:
                call(f"undoing the write of '{each.fact}'", each.write, each.owner, each.old)
            except CallbackError as error:
                _log.error("%s", error, exc_info=error.__cause__)
        raise


def read_game_value(column: FactColumn, owner: object) -> Any:
    """Return the game's own value for a bound fact, as it is now."""
    assert column.binding is not None
    read = column.binding.read
    return call("reading a binding", lambda: to_builtin(read(owner)))


def checked_view(column: FactColumn, game_value: object) -> Value:
    """Return a game's value, clamped and rounded to fit its fact, or raise `CallbackError`."""
    try:
        return column.to_view(game_value)
    except BaseException as error:
        raise reading_error(error) from error


def reading_error(error: BaseException) -> CallbackError:
    """Return the error to report when a bound value could not be converted to its fact."""
    if not isinstance(error, DomainError):
        return callback_error("reading a binding", error)
    advice = "convert it with `read=`, or declare the fact with another type"
    return CallbackError(f"reading a binding: {error}; {advice}")


def writes_to_set(
    column: FactColumn, owner: object, value: object, *, exact: bool
) -> list[BindingWrite]:
    """Return a list of the one write that gives the owner `value`; empty if it has that value.

    Unless `exact` is set, a number that has the same view as `value` counts as the same.
    """
    old = read_game_value(column, owner)
    with suppress(CallbackError):  # The object may have no usable value yet.
        same_view = checked_view(column, old) == column.to_view(value)
        if same_view and (not exact or not column.fact.type.numeric or old == value):
            return []
    return [_make_write(column, owner, old, value)]


def compute_effects(
    effects: Sequence[Effect],
    columns: Mapping[str, FactColumn],
    state: State,
    context: Context,
    owner: object,
) -> tuple[dict[str, Value], list[BindingWrite]]:
    """Return the facts' new values, and the writes to the owner. This changes nothing yet.

    Every effect reads bound facts as the game has them, and not as their views.
    """
    row, game_values = list(state.row), {}
    for name in reads(*(term for effect in effects for term in (effect.fact, effect.value))):
        if (column := columns[name]).binding is not None:
            game_values[name] = value = read_game_value(column, owner)
            view = checked_view(column, value)
            row[column.index] = value if _is_finite_number(column.fact, value) else view
    exact, values, writes = State(state.schema, tuple(row)), {}, []
    for effect in effects:
        name, result = effect.fact.name, exact.evaluate(effect.result, context)
        if (column := columns[name]).binding is None:
            needs_rounding = column.fact.type.kind is _INT and _is_finite_number(
                column.fact, result
            )
            values[name] = column.fact.store(round(result) if needs_rounding else result)
        else:
            new = _new_value(column.fact, effect, game_values[name], result)
            values[name] = checked_view(column, new)
            writes.append(_make_write(column, owner, game_values[name], new))
    return values, writes


def assign_number(owner: object, number: BoundNumber) -> Value:
    """Write the result of arithmetic on a bound fact to the owner. Return the fact's new value."""
    column = number.column
    old = new = read_game_value(column, owner)
    if number.game_value != old:
        new = number.game_value
        if _is_finite_number(column.fact, old):
            new = call(f"writing '{column.fact.name}'", _changed_number, column.fact, old, new)
        write_all([_make_write(column, owner, old, new)])
    return checked_view(column, new)


def _new_value(fact: FactSpec, effect: Effect, old: Any, result: Any) -> object:
    """Return the value that an effect on a two-way fact writes to the owner.

    `old` is the owner's present value, and `result` is what the effect computed, before any
    clamping. If `old` is infinite, an effect that reads the fact, such as `Ammo -= 1`, leaves it
    infinite; one that does not, such as `Ammo = 6`, replaces it.
    """
    if result is None or old is None or not fact.type.numeric:
        return fact.store(result)
    if _is_finite_number(fact, old):
        return _changed_number(fact, old, result)
    return old if fact.name in reads(effect.result) else fact.store(result)


def _changed_number(fact: FactSpec, old: float, result: float) -> float:
    """Return the number to write to the owner, when an effect turns `old` into `result`.

    The fact's `min` or `max` applies only if the old value was within it. The number keeps its type
    where it can, and any digits beyond a millionth. Raises `UndefinedError` on overflow.
    """
    if not math.isfinite(result):
        raise UndefinedError("not a finite number")
    if fact.min is not None and result < fact.min <= old:
        result = fact.min
    if fact.max is not None and result > fact.max >= old:
        result = fact.max
    if fact.overflows(result):
        raise UndefinedError(f"{fact.name} overflows")
    if round(old, 6) == old:
        result = round(result, 6)
    if isinstance(old, int) and (fact.type.kind is Kind.INT or result == int(result)):
        return round(result)
    return float(result)


def _is_finite_number(fact: FactSpec, value: Any) -> bool:
    return fact.type.numeric and value is not None and abs(value) != math.inf


def _make_write(column: FactColumn, owner: object, old: object, new: object) -> BindingWrite:
    assert column.binding is not None
    assert column.binding.write is not None
    return BindingWrite(column.fact.name, column.binding.write, owner, old, new)

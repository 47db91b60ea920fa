"""Reads and changes the game's own values for bound facts.

The blackboard holds a view of each: clamped, stepped and rounded. Effects are computed from the
game's own value, and the view is never written back.
"""

import logging
import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, Final, NamedTuple

from goap.agent.callouts import call, failure
from goap.agent.columns import Column, Columns
from goap.model.errors import CallbackError, DomainError
from goap.model.facts import FactSpec
from goap.model.ids import id_of
from goap.model.state import Context, State
from goap.model.terms import Effect, reads
from goap.model.values import Kind, UndefinedError, Value, plain

_log: Final = logging.getLogger("goap")


class Write(NamedTuple):
    """One change to the game's object, with the value that undoes it."""

    fact: str
    write: Callable[[Any, Any], object]
    owner: object
    old: object
    new: object


def write_all(writes: Iterable[Write]) -> None:
    """Make every write. If one fails, undo the earlier ones and raise `CallbackError`."""
    done: list[Write] = []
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


def own_value(column: Column, owner: object) -> Any:
    """The game's present value for a bound fact."""
    assert column.binding is not None
    read = column.binding.read
    return call("reading a binding", lambda: plain(read(owner)))


def view_of(column: Column, own: object) -> Value:
    """What the game's value reads as. Raises `CallbackError` if the fact cannot hold it."""
    try:
        return column.reading(own)
    except Exception as error:
        raise bad_reading(error) from error


def bad_reading(error: Exception) -> CallbackError:
    if not isinstance(error, DomainError):
        return failure("reading a binding", error)
    advice = "convert it with `read=`, or declare the fact with another type"
    return CallbackError(f"reading a binding: {error}; {advice}")


def writes_to_set(column: Column, owner: object, value: object, *, exact: bool) -> list[Write]:
    """The write that gives the game's object `value`; none if it has that already.

    Unless `exact`, a number that reads the same as `value` counts as the same.
    """
    old = own_value(column, owner)
    with suppress(CallbackError):  # The object may have no usable value yet.
        same_view = view_of(column, old) == column.reading(value)
        if same_view and (not exact or not column.fact.type.numeric or old == value):
            return []
    return [_write(column, owner, old, value)]


def writes_to_apply(
    effects: Sequence[Effect], columns: Columns, state: State, context: Context, owner: object
) -> list[Write]:
    """The writes for effects on bound facts. They read every bound fact as the game has it."""
    row, own = list(state.row), {}
    for name in reads(*(term for effect in effects for term in (effect.fact, effect.value))):
        if (column := columns[name]).binding is not None:
            own[name] = value = own_value(column, owner)
            view = view_of(column, value)
            row[column.index] = value if _is_finite_number(column.fact, value) else view
    exact, writes = State(state.schema, tuple(row)), []
    for effect in effects:
        column, old = columns[effect.fact.name], own[effect.fact.name]
        new = _new_value(column.fact, effect, old, exact.evaluate(effect.result, context))
        writes.append(_write(column, owner, old, new))
    return writes


def _new_value(fact: FactSpec, effect: Effect, old: Any, result: Any) -> object:
    if result is None or old is None or not fact.type.numeric:
        return fact.store(result)
    if _is_finite_number(fact, old):
        return _changed_number(fact, old, result)
    return old if fact.name in reads(effect.result) else fact.store(result)  # Infinity stays.


def _changed_number(fact: FactSpec, old: float, result: float) -> float:
    """The game's new value when an effect turns its `old` one into `result`.

    A bound of the fact applies only if the game's value was within it. The value keeps its type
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


def _write(column: Column, owner: object, old: object, new: object) -> Write:
    assert column.binding is not None
    assert column.binding.write is not None
    return Write(column.fact.name, column.binding.write, owner, old, new)

"""Bindings: how a fact is read from the game's object, and how effects change that object.

The blackboard holds a view of the game's value: clamped, stepped and rounded. Effects are computed
from the game's own value, and the view is never written back.
"""

import logging
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from operator import attrgetter
from typing import Any, Final, NamedTuple

from goap.agent.callouts import call
from goap.model.errors import CallbackError
from goap.model.facts import FactSpec
from goap.model.ids import id_of
from goap.model.values import Kind, UndefinedError

_log: Final = logging.getLogger("goap")


@dataclass(frozen=True, slots=True)
class Binding:
    read: Callable[[Any], object]
    write: Callable[[Any, Any], object] | None = None
    """None if the fact is the game's alone to change."""
    path: str | None = None
    """The attribute that `read` gives, if that is all it does."""

    @classmethod
    def to_attribute(cls, path: str) -> "Binding":
        """A two-way binding to `energy`, or to `stats.energy`."""
        read = attrgetter(path)
        parent, _, name = path.rpartition(".")

        def write(owner: object, value: object) -> None:
            held = read(owner)
            if isinstance(held, Enum) and isinstance(value, str) and not isinstance(value, Enum):
                value = type(held)[value]
            setattr(attrgetter(parent)(owner) if parent else owner, name, value)

        return cls(read, write, path)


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


def changed_number(fact: FactSpec, old: float, result: float) -> float:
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

"""A binding: the tie between a fact and the game's own object."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from operator import attrgetter
from typing import Any

from goap.model.values import Value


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

        def write(owner: object, value: Value) -> None:
            held = read(owner)
            given = (
                type(held)[value] if isinstance(held, Enum) and isinstance(value, str) else value
            )
            setattr(attrgetter(parent)(owner) if parent else owner, name, given)

        return cls(read, write, path)

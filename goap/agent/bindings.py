"""A binding: how a fact is read from the game's object, and written to it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from operator import attrgetter
from typing import Any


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

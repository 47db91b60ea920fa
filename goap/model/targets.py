"""Targets: the things in the world that an action or a goal can be aimed at."""

import math
from collections.abc import Hashable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from typing import Any, Final, TypeAlias

from goap.model.errors import DomainError, Place
from goap.model.ids import id_of
from goap.model.values import BUILT_IN, MAX_FLOAT, Value, plain

Point: TypeAlias = tuple[float, ...]

ORIGIN: Final[Point] = (0.0, 0.0)
BARRED: Final = math.inf
MAX_GROUND_ACTIONS: Final = 100_000
"""The variants that listed targets, or PDDL's objects, may make."""

_set: Final = object.__setattr__
"""Looked up once, because a provider may make its targets anew in every tick."""


@dataclass(frozen=True, slots=True, init=False)
class Target:
    """A candidate. Expressions read its attributes, which are fixed during a search."""

    name: str
    """A game may give any hashable id, and gets it back. The planner sees the id's text."""
    position: Point | None
    attributes: Mapping[str, Value] = field(hash=False)
    thing: Any = field(compare=False, repr=False)
    """The game's own object."""

    def __init__(
        self,
        name: Hashable,
        /,
        position: Iterable[float] | None = None,
        thing: object = None,
        **attributes: Value,
    ) -> None:
        for key, value in attributes.items():
            if type(value) not in BUILT_IN:
                attributes[key] = plain(value)
        _set(self, "name", name)
        _set(self, "position", None if position is None else point_of(position))
        _set(self, "attributes", attributes)
        _set(self, "thing", thing)

    def renamed(self, name: Hashable) -> "Target":
        """This target under another name; the same object if it has that name already."""
        if name is self.name:
            return self
        other = copy(self)
        _set(other, "name", name)
        return other

    def as_given(self) -> "Target":
        """This target as the game knows it: named by its id, not by the id's text."""
        return self if type(self.name) is str else self.renamed(id_of(self.name))

    def attribute(self, name: str, seen_from: Point) -> Value:
        """None if it has no such attribute. Unless `distance` is given, it is measured."""
        if name == "distance" and name not in self.attributes and self.position is not None:
            return distance(seen_from, self.position)
        return self.attributes.get(name)


Candidates: TypeAlias = Mapping[str, Mapping[str, Target]]
"""By kind, then by name."""


@dataclass(frozen=True, slots=True)
class Reserve:
    """How the targets of one kind are shared out."""

    capacity: int = 1
    penalty: float = 100.0
    """Added to each step on a target that is taken; `BARRED` forbids the step."""
    timeout: float | None = None
    place: Place | None = field(default=None, compare=False, repr=False)


def point_of(given: Iterable[float]) -> Point:
    """Plain floats, copied from a vector that the game may go on to change."""
    try:
        point = tuple(map(float, given))
    except (TypeError, ValueError):
        point = ()
    if len(point) not in (2, 3) or not math.hypot(*point) <= MAX_FLOAT:
        raise DomainError.at(None, f"a position is two or three numbers within 1e9, not {given!r}")
    return point


def distance(first: Point, second: Point) -> float:
    """A point with no third coordinate has it at 0."""
    if len(first) == len(second):
        return math.dist(first, second)
    return math.dist((*first, 0.0)[:3], (*second, 0.0)[:3])


def variant(name: str, target: str) -> str:
    return f"{name}({target})"


def split_variant(name: str, among: Mapping[str, Any]) -> tuple[str, str | None]:
    """`Chop(oak)` as `Chop` and `oak`, if one of `among` is a `Chop` that takes a target."""
    if name not in among and name.endswith(")"):
        for at in (at for at, char in enumerate(name) if char == "("):
            if name[:at] in among and among[name[:at]].target:
                return name[:at], name[at + 1 : -1]
    return name, None

"""Targets: the things in the world that an action or a goal can apply to.

An action with a target is planned as one variant for each candidate, such as `Chop(oak)`.
"""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Final, NamedTuple, Protocol, TypeAlias

from goap.errors import DomainError, Place
from goap.expr.terms import TargetRead, leaves
from goap.expr.values import BUILT_IN, MAX_FLOAT, Type, Value, to_builtin
from goap.model.cache import cached_per_domain
from goap.model.ids import id_of

if TYPE_CHECKING:
    from goap.model.declarations import Action, Goal
    from goap.model.domain import Domain

Point: TypeAlias = tuple[float, ...]

ORIGIN: Final[Point] = (0.0, 0.0)
BARRED: Final = math.inf
"""The reservation penalty that forbids the use of a taken target."""
MAX_CANDIDATES: Final = 100_000
"""The maximum number of targets, of all kinds together, in one decision."""

_set_field: Final = object.__setattr__
"""Sets a field of a frozen class. Bound once, as a game may create its targets in every tick."""


class HasAxes(Protocol):
    """A game's vector that cannot be iterated. It may have a `z` too."""

    @property
    def x(self) -> float: ...

    @property
    def y(self) -> float: ...


Vector: TypeAlias = Iterable[float] | HasAxes


@dataclass(frozen=True, slots=True, init=False)
class Target:
    """A thing that an action or a goal can apply to. It has a position and attributes."""

    name: str
    """A game may give any hashable id, and gets it back. The planner sees the id's text."""
    position: Point | None
    attributes: Mapping[str, Value] = field(hash=False)
    thing: Any = field(compare=False, repr=False)
    """The game's own object for this target."""

    def __init__(
        self,
        name: Hashable,
        /,
        position: Vector | None = None,
        thing: object = None,
        **attributes: Value,
    ) -> None:
        for key, value in attributes.items():
            if type(value) not in BUILT_IN:
                attributes[key] = to_builtin(value)
        _set_field(self, "name", name)
        _set_field(self, "position", None if position is None else to_point(position, name))
        _set_field(self, "attributes", attributes)
        _set_field(self, "thing", thing)

    def with_name(self, name: Hashable) -> "Target":
        """Return this target with another name, or the same object if the name is the same."""
        if name is self.name:
            return self
        return self._copy(name, self.attributes)

    def with_attributes(self, values: Mapping[str, Value]) -> "Target":
        """Return a copy of this target in which these attributes are added or replaced."""
        return self._copy(self.name, {**self.attributes, **values})

    def _copy(self, name: Hashable, attributes: Mapping[str, Value]) -> "Target":
        """Copy without the checks of `__init__`, as a decision may copy thousands."""
        other = object.__new__(Target)
        _set_field(other, "name", name)
        _set_field(other, "position", self.position)
        _set_field(other, "attributes", attributes)
        _set_field(other, "thing", self.thing)
        return other

    def with_game_id(self) -> "Target":
        """Return this target named by the game's original id instead of the id's text."""
        return self if type(self.name) is str else self.with_name(id_of(self.name))

    def attribute(self, name: str, seen_from: Point) -> Value:
        """Return an attribute, or None. `distance` defaults to the distance from `seen_from`."""
        if name == "distance" and name not in self.attributes and self.position is not None:
            return distance(seen_from, self.position)
        return self.attributes.get(name)


TargetsByKind: TypeAlias = Mapping[str, Mapping[str, Target]]
"""Targets by their kind, and then by their name."""


@dataclass(frozen=True, slots=True)
class Reserve:
    """The rule for how agents reserve the targets of one kind."""

    capacity: int = 1
    """How many agents can reserve one target before it counts as taken."""
    penalty: float = 100.0
    """The extra cost of each step on a taken target. `BARRED` forbids the step."""
    timeout: float | None = None
    place: Place | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True, eq=False)
class TargetParameter:
    """One kind of target that an action or a goal takes, and what it reads from such a target."""

    declaration: "Action | Goal"
    kind: str
    attributes: Mapping[str, Type]
    """The attributes that the declaration's expressions read."""
    needs_position: bool
    """Whether the agent travels to the target, or an expression measures a distance to it."""
    is_goal: bool

    def missing_attribute(self, target: Target) -> str | None:
        """Return the name of a needed attribute that `target` lacks, or None if it has all."""
        if self.needs_position and target.position is None:
            return "position"
        for name in self.attributes:
            if target.attributes.get(name) is None and (name != "distance" or not target.position):
                return name
        return None


class BlockedCandidate(NamedTuple):
    """A target that the planner may not use, because other agents have reserved it."""

    target: str
    kind: str
    holders: tuple[str, ...] = ()


def coordinates(given: Any) -> Point:
    """Return the numbers of a `Vector` as floats, or `()` if it is not one."""
    try:
        if type(given) is not tuple and hasattr(given, "x") and not hasattr(given, "__iter__"):
            given = (given.x, given.y, given.z) if hasattr(given, "z") else (given.x, given.y)
        return () if type(given) is str else tuple(map(float, given))
    except (AttributeError, OverflowError, TypeError, ValueError):
        return ()


def to_point(given: Vector, target: object = None) -> Point:
    """Copy a game's vector to a tuple of two or three floats.

    Raises `DomainError` if it is invalid. The message names the `target` that is there, if any.
    """
    point = coordinates(given)
    if len(point) not in (2, 3) or not math.hypot(*point) <= MAX_FLOAT:
        subject = "a position" if target is None else f"the position of '{target}'"
        message = f"{subject} is two or three numbers within 1e9, not {given!r}"
        raise DomainError.at(None, message)
    return point


def distance(first: Point, second: Point) -> float:
    """Return the distance between two points. A missing third coordinate counts as 0."""
    # Not `math.dist`: the compiled kernel must be able to give the same last digit.
    x, y = first[0] - second[0], first[1] - second[1]
    z = (first[2] if len(first) > 2 else 0.0) - (second[2] if len(second) > 2 else 0.0)
    return math.sqrt(x * x + y * y + z * z)


def variant_name(name: str, target: str) -> str:
    """Return the name of an action or a goal applied to a target, such as `Chop(oak)`."""
    return f"{name}({target})"


def split_variant(name: str, among: Mapping[str, Any]) -> tuple[str, str | None]:
    """Split `Chop(oak)` into `Chop` and `oak`, if `among` has a `Chop` that takes a target.

    Return any other name unchanged, with None as its target.
    """
    if name not in among and name.endswith(")"):
        at = -1
        while (at := name.find("(", at + 1)) >= 0:
            if name[:at] in among and among[name[:at]].target:
                return name[:at], name[at + 1 : -1]
    return name, None


@cached_per_domain
def target_parameters(domain: "Domain") -> tuple[TargetParameter, ...]:
    """Describe what each action and goal reads from each kind of target that it takes."""
    parameters = []
    for declaration in (each for each in domain.actions_and_goals if each.target):
        target_reads = _target_reads(declaration)
        attributes = {r.attribute: r.type for r in target_reads if r.attribute and not r.ends}
        measured = any(isinstance(end, TargetRead) for read in target_reads for end in read.ends)
        is_goal = domain.goals.get(declaration.name) is declaration
        located = measured or (not is_goal and domain.actions[declaration.name].go)
        for kind in declaration.target:
            parameters.append(TargetParameter(declaration, kind, attributes, located, is_goal))
    return tuple(parameters)


def _target_reads(declaration: "Action | Goal") -> list[TargetRead]:
    return [x for term in declaration.terms for x in leaves(term) if isinstance(x, TargetRead)]

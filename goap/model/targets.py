"""Targets: the things in the world that an action or a goal can be aimed at."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Final, NamedTuple, TypeAlias

from goap.errors import DomainError, Place
from goap.expr.terms import Ref, TargetRead, leaves
from goap.expr.values import BUILT_IN, MAX_FLOAT, Type, Value, to_builtin
from goap.model.cache import cached_per_domain
from goap.model.ids import id_of

if TYPE_CHECKING:
    from goap.model.declarations import Action, Goal
    from goap.model.domain import Domain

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
                attributes[key] = to_builtin(value)
        _set(self, "name", name)
        _set(self, "position", None if position is None else to_point(position))
        _set(self, "attributes", attributes)
        _set(self, "thing", thing)

    def with_name(self, name: Hashable) -> "Target":
        """This target under another name; the same object if it has that name already."""
        if name is self.name:
            return self
        other = copy(self)
        _set(other, "name", name)
        return other

    def with_game_id(self) -> "Target":
        """This target as the game knows it: named by its id, not by the id's text."""
        return self if type(self.name) is str else self.with_name(id_of(self.name))

    def attribute(self, name: str, seen_from: Point) -> Value:
        """None if it has no such attribute. Unless `distance` is given, it is measured."""
        if name == "distance" and name not in self.attributes and self.position is not None:
            return distance(seen_from, self.position)
        return self.attributes.get(name)


TargetsByKind: TypeAlias = Mapping[str, Mapping[str, Target]]
"""By kind, then by name."""


@dataclass(frozen=True, slots=True)
class Reserve:
    """How the targets of one kind are shared out."""

    capacity: int = 1
    penalty: float = 100.0
    """Added to each step on a target that is taken; `BARRED` forbids the step."""
    timeout: float | None = None
    place: Place | None = field(default=None, compare=False, repr=False)


def to_point(given: Iterable[float]) -> Point:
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


def variant_name(name: str, target: str) -> str:
    return f"{name}({target})"


def split_variant(name: str, among: Mapping[str, Any]) -> tuple[str, str | None]:
    """`Chop(oak)` as `Chop` and `oak`, if one of `among` is a `Chop` that takes a target."""
    if name not in among and name.endswith(")"):
        for at in (at for at, char in enumerate(name) if char == "("):
            if name[:at] in among and among[name[:at]].target:
                return name[:at], name[at + 1 : -1]
    return name, None


@dataclass(frozen=True, slots=True, eq=False)
class TargetParameter:
    """An action's or a goal's need for targets of one kind."""

    declaration: "Action | Goal"
    kind: str
    attributes: Mapping[str, Type]
    """Those that its expressions read."""
    needs_position: bool
    """It measures a distance to its target."""

    def missing_attribute(self, target: Target) -> str | None:
        """What `target` would need, and has not, to play this role."""
        if self.needs_position and target.position is None:
            return "position"
        for name in self.attributes:
            if target.attributes.get(name) is None and (name != "distance" or not target.position):
                return name
        return None


class Candidate(NamedTuple):
    target: Target
    penalty: float = 0.0
    taken: bool = False
    """Others hold as much of it as its kind allows."""


class BlockedCandidate(NamedTuple):
    """A candidate that is barred, as others hold it."""

    target: str
    kind: str
    holders: tuple[str, ...] = ()


class CandidateSet(NamedTuple):
    """The targets of one decision."""

    position: Point
    """The agent's."""
    candidates: Mapping[TargetParameter, list[Candidate]]
    known: Mapping[str, Target]
    """Every candidate, offered or not."""
    barred: tuple[BlockedCandidate, ...] = ()
    """In a game; without their holders."""
    capped: frozenset[TargetParameter] = frozenset()
    """The roles for which `nearest` left candidates out."""

    def locate(self, name: object) -> Point:
        """Where a target is; for none, and for a name without a position, where the agent is."""
        target = self.known.get(name) if isinstance(name, str) else None
        return (target and target.position) or self.position


def rank_candidates(
    candidates: Iterable[Target],
    position: Point,
    rule: Reserve | None,
    is_taken: Callable[[str, int], bool],
) -> list[Candidate]:
    """The candidates that are not barred: the free ones first, and of those the nearest.

    `is_taken` says whether others hold a target at least so many times.
    """

    def remoteness(target: Target) -> float:
        given = target.attributes.get("distance")
        if isinstance(given, int | float):
            return given
        return math.inf if target.position is None else distance(position, target.position)

    free, taken = [], []
    for target in sorted(candidates, key=remoteness):
        if rule is None or not is_taken(target.name, rule.capacity):
            free.append(Candidate(target))
        elif rule.penalty != BARRED:
            taken.append(Candidate(target, rule.penalty, taken=True))
    return free + taken


# MERGED: Casting: which candidates each targeted action and goal is planned with.


@cached_per_domain
def target_parameters(domain: "Domain") -> tuple[TargetParameter, ...]:
    return tuple(_target_parameters(domain))


def _target_parameters(domain: "Domain") -> Iterator[TargetParameter]:
    users: list[Action | Goal] = [*domain.actions.values(), *domain.goals.values()]
    for user in (user for user in users if user.target):
        found = [
            leaf for term in user.terms for leaf in leaves(term) if isinstance(leaf, TargetRead)
        ]
        attributes = {each.attribute: each.type for each in found if each.attribute}
        located = any(isinstance(end, TargetRead) for each in found for end in each.ends)
        yield from (TargetParameter(user, kind, attributes, located) for kind in user.target)


def location_facts(domain: "Domain") -> set[str]:
    """The facts that say where the agent is.

    `At` is one if an action has both `At = target` and `distance(At, target)`.
    """
    found = set()
    for action in domain.actions.values():
        lookups = (x for term in action.terms for x in leaves(term) if isinstance(x, TargetRead))
        measured = [{e.name for e in x.ends if isinstance(e, Ref | TargetRead)} for x in lookups]
        for effect in action.effects:
            fact, value = effect.fact.name, effect.value
            if isinstance(value, TargetRead) and {fact, value.name} in measured:
                found.add(fact)
    return found

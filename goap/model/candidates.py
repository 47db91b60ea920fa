"""The candidates of one decision, and how a plan's steps change them and move the agent."""

import math
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import islice, repeat
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Final, NamedTuple, TypeAlias, cast

from goap.errors import DomainError
from goap.expr.values import MAX_FLOAT, MAX_INT, Kind, Type, UndefinedError, Value
from goap.model.cache import BoundedCache, cached_per_domain
from goap.model.facts import FactSpec
from goap.model.targets import (
    BARRED,
    MAX_CANDIDATES,
    BlockedCandidate,
    Point,
    Target,
    TargetParameter,
    TargetsByKind,
    distance,
    target_parameters,
    variant_name,
)

if TYPE_CHECKING:
    from goap.model.domain import Domain

Offers: TypeAlias = Mapping[str, Sequence[Target]]
"""The candidates of each action or goal, by its name: free before taken, then nearest first."""

_POSITION: Final = attrgetter("position")
_EMPTY: Final[Mapping[Any, Any]] = {}
_PLAIN_TYPES: Final[dict[Kind, set[type]]] = {
    Kind.BOOL: {bool},
    Kind.INT: {int},
    Kind.FLOAT: {float, int},
    Kind.TARGET: {str},
}
"""For each kind of attribute, the classes of value that need no conversion."""
_EXACT_TYPES: Final = {(bool, Kind.BOOL), (str, Kind.TARGET)}


class TargetState(NamedTuple):
    """The part of a state that is about targets: what the steps of a plan have done so far."""

    location: str | None = None
    """The target of the last step with `go`. None means that the agent has not moved."""
    changes: Mapping[str, Mapping[str, Value]] = _EMPTY
    """The attributes that effects have changed, by the target's name."""

    def apply_to(self, target: Target) -> Target:
        """Return `target` with its changed attributes."""
        changed = self.changes.get(target.name)
        return target.with_attributes(changed) if changed else target

    def with_values(self, target: Target, values: Mapping[str, Value]) -> "TargetState":
        """Return this state with new attribute values. `target` has the original ones."""
        merged = {**self.changes.get(target.name, _EMPTY), **values}
        changed = {key: new for key, new in merged.items() if new != target.attributes.get(key)}
        others = {name: old for name, old in self.changes.items() if name != target.name}
        return self._replace(changes=others | {target.name: changed} if changed else others)


UNCHANGED: Final = TargetState()


@dataclass(frozen=True)
class CandidateSet:
    """The targets that one decision knows of, and those that each action and goal may use."""

    position: Point
    """The agent's position."""
    targets: TargetsByKind = field(default_factory=dict)
    """Every target that an expression can read, whether or not it is offered."""
    actions: Offers = field(default_factory=dict)
    goals: Offers = field(default_factory=dict)
    penalties: Mapping[str, float] = field(default_factory=dict)
    """The extra cost of a step on each target that other agents have reserved."""
    capped_actions: frozenset[str] = frozenset()
    """The actions for which `nearest` left some candidates out."""
    capped_goals: frozenset[str] = frozenset()
    blocked: tuple[BlockedCandidate, ...] = ()
    """The targets that other agents' reservations forbid. Their `holders` are not filled in."""
    distances: dict[tuple[Point, Point], float] | None = None
    """If the game measures distances: its answers so far. Infinity means that there is no way."""
    measure: Callable[[Point, Point], float] | None = field(default=None, compare=False)
    """Asks the game for a distance. Without it, one not in `distances` is a straight line."""

    def __hash__(self) -> int:
        return hash(self.position)

    def __reduce__(self) -> tuple[type["CandidateSet"], tuple[object, ...]]:
        return CandidateSet, tuple(getattr(self, each.name) for each in fields(self))

    @cached_property
    def known(self) -> Mapping[str, Target]:
        """Every target by name. If several kinds have one name, their attributes are merged."""
        if len(self.targets) == 1:
            return next(iter(self.targets.values()))
        known: dict[str, Target] = {}
        for some in self.targets.values():
            known |= _merge_shared(known, some)
        return known

    @cached_property
    def cache(self) -> BoundedCache[Hashable, Any]:
        """A cache of tables computed from these candidates, shared by the goals of one decision."""
        return BoundedCache(8)

    def offered(self, action: str, name: str | None) -> Target | None:
        """Return the candidate of an action that has this name, if there is one."""
        offered = self.actions.get(action, ())
        by_name = self._by_name.get(id(offered))
        if by_name is None:
            by_name = self._by_name[id(offered)] = {each.name: each for each in reversed(offered)}
        return by_name.get(name or "")

    @cached_property
    def _by_name(self) -> dict[int, dict[str, Target]]:
        return {}

    def locate(self, name: object, location: str | None = None) -> Point:
        """Return a target's position. For none, or one without a position, return the agent's.

        `location` is the target to which a plan has moved the agent.
        """
        target = self.known.get(name) if isinstance(name, str) else None
        if target is not None and target.position:
            return target.position
        return self.position if location is None else self.locate(location)

    def distance(self, start: Point, end: Point) -> float:
        """Return the distance from `start` to `end`. Raises `UndefinedError` if there is no way."""
        if self.distances is None or start == end:
            return distance(start, end)
        if self.measure is not None and (start, end) not in self.distances:
            self.distances[start, end] = self.measure(start, end)
        length = self.distances.get((start, end))
        if length is None:
            return distance(start, end)
        if not 0 <= length <= MAX_FLOAT:
            raise UndefinedError("there is no way to the target")
        return length

    def without(self, variants: Collection[str]) -> "CandidateSet":
        """Return this set without some variants of actions, such as `Chop(oak)`."""
        changed = {
            action: [each for each in offered if variant_name(action, each.name) not in variants]
            for action, offered in self.actions.items()
            if _has_variant(variants, action)
        }
        return replace(self, actions={**self.actions, **changed}) if changed else self

    def after(self, state: TargetState) -> "CandidateSet":
        """Return this set as it is once a plan has moved the agent and changed attributes."""
        if state == UNCHANGED:
            return self
        targets = {
            kind: {name: state.apply_to(target) for name, target in some.items()}
            for kind, some in self.targets.items()
        }
        return replace(self, position=self.locate(None, state.location), targets=targets)


class Supply(NamedTuple):
    """The targets of one kind that an action or a goal may choose from."""

    targets: Mapping[str, Target]
    is_valid: Callable[[Target], bool] | None = None
    """The game's test of a target. It is called only for targets that would become candidates."""


def select_candidates(
    domain: "Domain",
    position: Point,
    supply: Callable[[TargetParameter], Supply],
    taken: Callable[[str], Collection[str]],
    excluded: Collection[str] = (),
) -> CandidateSet:
    """Return every action's and goal's candidates: valid, nearest first, limited by `nearest`.

    `supply` should return the same object for parameters that share their targets. `taken(kind)`
    gives the names that other agents have reserved to capacity. `excluded` holds variants.
    Raises `DomainError` for a target that lacks an attribute, or for too many targets.
    """
    targets: dict[str, Mapping[str, Target]] = {}
    offers: dict[bool, dict[str, Sequence[Target]]] = {True: {}, False: {}}
    capped: dict[bool, set[str]] = {True: set(), False: set()}
    rankings: dict[int, _Ranking] = {}
    for parameter in target_parameters(domain):
        kind, name, given = parameter.kind, parameter.declaration.name, supply(parameter)
        if id(given) not in rankings:
            rankings[id(given)] = _Ranking(domain, kind, position, given, taken)
            first = targets.setdefault(kind, given.targets)
            if first is not given.targets:
                targets[kind] = {**first, **_merge_shared(first, given.targets)}
        offered, is_capped = rankings[id(given)].offer(parameter, excluded)
        earlier = offers[parameter.is_goal].get(name)
        offers[parameter.is_goal][name] = [*earlier, *offered] if earlier else offered
        if is_capped:
            capped[parameter.is_goal].add(name)
    if (count := sum(map(len, targets.values()))) > MAX_CANDIDATES:
        message = f"a decision takes at most {MAX_CANDIDATES:,} targets, but there are {count:,}"
        raise DomainError.at(None, message)
    return CandidateSet(
        position,
        {**domain.targets, **targets},
        offers[False],
        offers[True],
        {name: cost for each in rankings.values() for name, cost in each.penalties.items()},
        frozenset(capped[False]),
        frozenset(capped[True]),
        tuple(dict.fromkeys(one for each in rankings.values() for one in each.blocked)),
    )


@cached_per_domain
def listed_candidates(domain: "Domain", excluded: frozenset[str]) -> CandidateSet:
    """Return the candidates that the domain's own `targets`, `claims` and `position` describe."""
    supplies = {kind: Supply(some) for kind, some in domain.targets.items()}

    def taken(kind: str) -> list[str]:
        return [name for name, n in domain.claims.items() if n >= domain.reserve[kind].capacity]

    def supply(parameter: TargetParameter) -> Supply:
        return supplies.setdefault(parameter.kind, Supply({}))

    return select_candidates(domain, domain.position, supply, taken, excluded)


@cached_per_domain
def without_nearest(domain: "Domain") -> "Domain":
    """Return the domain with no `nearest` limits, so that every target can be used."""
    if not any(each.nearest for each in domain.actions_and_goals):
        return domain
    actions = {name: replace(each, nearest=None) for name, each in domain.actions.items()}
    goals = {name: replace(each, nearest=None) for name, each in domain.goals.items()}
    return replace(domain, actions=actions, goals=goals)


def typed_attribute(value: object, type_: Type) -> Value:
    """Return an attribute's value in the type that is read from it; None if it does not fit."""
    if value is None or (type(value), type_.kind) in _EXACT_TYPES:
        return cast(Value, value)
    try:
        return _convert(value, "", type_)
    except DomainError:
        return None


def are_plain(values: Collection[Any], type_: Type) -> bool:
    """Return True if each value is None, or of this type and within its range. It is fast."""
    if set(map(type, values)).difference(_PLAIN_TYPES.get(type_.kind, ()), [type(None)]):
        return False
    limit = MAX_INT if type_.kind is Kind.INT else MAX_FLOAT
    if not type_.numeric or sum(map(abs, filter(None, values))) <= limit:
        return True
    return all(abs(value) <= limit for value in filter(None, values))


class _Ranking:
    """Targets of one kind, sorted with the unreserved and nearest first, for actions and goals."""

    def __init__(
        self,
        domain: "Domain",
        kind: str,
        position: Point,
        supply: Supply,
        taken: Callable[[str], Collection[str]],
    ) -> None:
        self._supply = supply
        self._checked: set[Hashable] = set()
        self._validity: dict[str, bool] = {}
        self._ranked = _nearest_first(list(supply.targets.values()), position)
        self.penalties: dict[str, float] = {}
        self.blocked: list[BlockedCandidate] = []
        rule = domain.reserve.get(kind)
        if rule is None or not (names := supply.targets.keys() & taken(kind)):
            return
        reserved = [target for target in self._ranked if target.name in names]
        self._ranked = [target for target in self._ranked if target.name not in names]
        if rule.penalty == BARRED:
            self.blocked = [
                BlockedCandidate(name, kind) for name in supply.targets if name in names
            ]
        else:
            self._ranked += reserved
            self.penalties = {target.name: rule.penalty for target in reserved}

    def offer(
        self, parameter: TargetParameter, excluded: Collection[str]
    ) -> tuple[Sequence[Target], bool]:
        """Return (an action's or a goal's candidates, whether `nearest` left any out)."""
        name, nearest = parameter.declaration.name, parameter.declaration.nearest
        usable: Iterable[Target] = self._ranked
        if _has_variant(excluded, name):
            usable = (each for each in usable if variant_name(name, each.name) not in excluded)
        if self._supply.is_valid is not None:
            usable = filter(self._is_valid, usable)
        if usable is self._ranked and nearest is None:
            self._check(parameter, self._ranked, self._checked)
            return self._ranked, False
        offered = list(islice(usable, nearest))
        self._check(parameter, offered, set())
        return offered, len(offered) == nearest and offered[-1] is not self._ranked[-1]

    def _is_valid(self, target: Target) -> bool:
        if target.name not in self._validity and self._supply.is_valid is not None:
            self._validity[target.name] = self._supply.is_valid(target)
        return self._validity[target.name]

    def _check(
        self, parameter: TargetParameter, targets: Sequence[Target], checked: set[Hashable]
    ) -> None:
        """Raise `DomainError` if a target lacks a needed value. Skips and extends `checked`."""
        is_fine = not parameter.needs_position or all(map(_POSITION, targets))
        for name, type_ in parameter.attributes.items():
            if (name, type_) not in checked:
                checked.add((name, type_))
                if name == "distance":
                    values = [t.attributes.get(name, t.position and 0.0) for t in targets]
                else:
                    values = [target.attributes.get(name) for target in targets]
                is_fine = is_fine and None not in values and are_plain(values, type_)
        for target in () if is_fine else targets:
            if fault := _fault(parameter, target):
                user = f"as a target of '{parameter.declaration.name}'"
                raise DomainError.at(None, f"{parameter.kind} '{target.name}', {user}, {fault}")


def _nearest_first(targets: list[Target], position: Point) -> list[Target]:
    """Sort by the `distance` attribute, or else by a straight line. Ties keep their order."""
    lengths: list[Any] = [each.attributes.get("distance") for each in targets]
    points = list(map(_POSITION, targets))
    if lengths.count(None) == len(targets) and all(points):
        try:
            lengths = list(map(math.dist, repeat(position), points))
        except ValueError:  # Only some have a third coordinate.
            lengths = [_remoteness(target, position) for target in targets]
    else:
        lengths = [_remoteness(target, position) for target in targets]
    return [targets[at] for at in sorted(range(len(targets)), key=lengths.__getitem__)]


def _remoteness(target: Target, position: Point) -> float:
    given = target.attribute("distance", position)
    return given if isinstance(given, int | float) else math.inf


def _fault(parameter: TargetParameter, target: Target) -> str | None:
    """Return why `target` cannot be used for `parameter`, or None if it can."""
    if missing := parameter.missing_attribute(target):
        return f"needs a '{missing}'"
    for name, type_ in parameter.attributes.items():
        try:
            _convert(target.attributes.get(name, 0.0), name, type_)
        except DomainError as error:
            return f"has a wrong attribute: {error}"
    return None


def _convert(value: object, name: str, type_: Type) -> Value:
    """Convert an attribute like a sensor's reading, but keep all the digits of a float."""
    if type_.kind is Kind.FLOAT and type(value) is float and abs(value) <= MAX_FLOAT:
        return value
    if type_.kind is Kind.INT and type(value) is int and abs(value) <= MAX_INT:
        return value
    return FactSpec(name, type_).sense(value, strict=True)


def _has_variant(variants: Iterable[str], name: str) -> bool:
    return any(variant.startswith(f"{name}(") for variant in variants)


def _merge_shared(first: Mapping[str, Target], second: Mapping[str, Target]) -> dict[str, Target]:
    """Return `second`, where a target that is also in `first` has the attributes of both."""
    merged = dict(second)
    for name in first.keys() & second.keys():
        old, new = first[name], second[name]
        base = old if old.position or not new.position else new
        merged[name] = base.with_attributes({**new.attributes, **old.attributes})
    return merged

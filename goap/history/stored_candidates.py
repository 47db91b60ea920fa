"""The form in which the candidates of a decision are sent and stored.

Each kind of target is a table of columns, with only the attributes that the domain reads. An offer
that follows its kind's default order is stored as a count; any other lists its rows.
"""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain, count, repeat
from operator import is_
from typing import Any, Final, NamedTuple, NewType

from goap.compiler.hidden import all_leaves
from goap.errors import GoapError
from goap.expr.terms import TargetRead
from goap.expr.values import Value
from goap.model.cache import cached_per_domain
from goap.model.candidates import CandidateSet, listed_candidates
from goap.model.domain import Domain
from goap.model.targets import BlockedCandidate, Point, Target, to_point

Count = NewType("Count", int)
"""An integer that is not negative."""
Column = NewType("Column", list[Any])
"""One value for each target of a kind. The values are checked when a target is first read."""

_SCALARS: Final = frozenset({bool, int, float, str, type(None)})
_MOST_KEPT: Final = 50_000
"""How many targets a reader keeps for reuse."""


class StoredKind(NamedTuple):
    """The stored targets of one kind, as columns with one value for each target."""

    names: Column
    positions: Column | None = None
    attributes: Mapping[str, Column] = {}
    penalties: Mapping[str, float] = {}
    blocked: tuple[str, ...] = ()


class StoredOffer(NamedTuple):
    """A stored list of candidates (an offer), with the actions and goals that share it."""

    actions: tuple[str, ...] = ()
    goals: tuple[str, ...] = ()
    kind: str | None = None
    first: Count | None = None
    """How many of the kind are offered, in the default order. None means all."""
    rows: tuple[Count, ...] = ()
    """With no `kind`: the candidates, numbered through all the kinds."""


class StoredCandidates(NamedTuple):
    """The stored form of a `CandidateSet`. The decoder checks data against these fields."""

    position: Point
    targets: Mapping[str, StoredKind] = {}
    offers: tuple[StoredOffer, ...] = ()
    capped_actions: tuple[str, ...] = ()
    capped_goals: tuple[str, ...] = ()
    distances: tuple[tuple[Point, Point, float | None], ...] | None = None
    """(start, end, length) for each path that the game measured. None means no way."""


def pack_candidates(candidates: CandidateSet, domain: Domain | None) -> dict[str, Any]:
    """Return candidates as JSON-ready data. With no `domain`, every attribute is included."""
    read = None if domain is None else _attributes_in_use(domain)
    data: dict[str, Any] = {
        "position": list(candidates.position),
        "targets": {kind: _pack_kind(candidates, kind, read) for kind in candidates.targets},
        "offers": _pack_offers(candidates, domain),
    }
    for key in ("capped_actions", "capped_goals"):
        if names := getattr(candidates, key):
            data[key] = sorted(names)
    if candidates.distances is not None:
        data["distances"] = [
            [list(start), list(end), length if math.isfinite(length) else None]
            for (start, end), length in list(candidates.distances.items())
        ]
    return data


def are_listed(candidates: CandidateSet, domain: Domain) -> bool:
    """Return True if these are the candidates that the domain itself describes."""
    if candidates.position != domain.position or candidates.distances is not None:
        return False
    targets = candidates.targets.items()
    if any(some != domain.targets.get(kind, {}) for kind, some in targets):
        return False
    listed = listed_candidates(domain, frozenset())
    keys = "actions", "goals", "penalties", "blocked", "capped_actions", "capped_goals"
    return all(getattr(candidates, key) == getattr(listed, key) for key in keys)


class CandidateReader:
    """Rebuilds candidate sets from their stored form. Equal targets share one object."""

    def __init__(self) -> None:
        self._targets: dict[tuple[Any, ...], Target] = {}
        self._latest: dict[str, tuple[object, dict[str, Target]]] = {}
        """For each kind, the columns that were last read, and their targets."""

    def read(self, stored: StoredCandidates) -> CandidateSet:
        """Return the candidates. Raises `GoapError` if they contradict themselves."""
        position, kinds = to_point(stored.position), stored.targets
        targets = {kind: self._read_kind(kind, table) for kind, table in kinds.items()}
        penalties = {n: cost for table in kinds.values() for n, cost in table.penalties.items()}
        blocked = (BlockedCandidate(n, kind) for kind in kinds for n in kinds[kind].blocked)
        actions: dict[str, Sequence[Target]] = {}
        goals: dict[str, Sequence[Target]] = {}
        candidates = CandidateSet(
            position,
            targets,
            actions,
            goals,
            penalties,
            frozenset(stored.capped_actions),
            frozenset(stored.capped_goals),
            tuple(blocked),
            None if stored.distances is None else _read_distances(stored.distances),
        )
        for offer in stored.offers:
            offered = _read_offer(offer, candidates)
            actions |= dict.fromkeys(offer.actions, offered)
            goals |= dict.fromkeys(offer.goals, offered)
        return candidates

    def _read_kind(self, kind: str, table: StoredKind) -> dict[str, Target]:
        source = table.names, table.positions, table.attributes
        if (latest := self._latest.get(kind)) and latest[0] == source:
            return latest[1]
        if len(self._targets) > _MOST_KEPT:
            self._targets = {}
        keys, known, size = tuple(table.attributes), self._targets, len(table.names)
        try:
            points = [point and tuple(point) for point in table.positions or repeat(None, size)]
            rows = zip(
                repeat(keys, size), table.names, points, *table.attributes.values(), strict=True
            )
            found = {
                row[1]: known.get(row) or known.setdefault(row, _read_target(*row)) for row in rows
            }
        except (TypeError, ValueError, OverflowError):
            raise GoapError(f"the columns of {kind:.60} do not describe targets") from None
        self._latest[kind] = source, found
        return found


def _default_order(candidates: CandidateSet, kind: str) -> list[Target]:
    """Return the usable targets of a kind: free before reserved, then nearest first.

    This order is part of the stored format, so it does not follow changes to the planner's.
    """
    targets = list(candidates.targets[kind].values())
    points = [target.position for target in targets]
    if all(points) and {len(candidates.position)}.issuperset(map(len, points)):  # type: ignore[arg-type]
        lengths = list(map(partial(math.dist, candidates.position), points))
        targets = [targets[at] for at in sorted(range(len(targets)), key=lengths.__getitem__)]
    if blocked := {each.target for each in candidates.blocked if each.kind == kind}:
        targets = [target for target in targets if target.name not in blocked]
    if not candidates.penalties.keys().isdisjoint(candidates.targets[kind]):
        targets.sort(key=lambda target: target.name in candidates.penalties)
    return targets


@cached_per_domain
def _attributes_in_use(domain: Domain) -> frozenset[str]:
    """Return the attributes that a domain reads or changes. `distance` also ranks candidates."""
    terms = (term for each in domain.actions_and_goals for term in each.terms)
    read = {x.attribute for term in terms for x in all_leaves(term) if isinstance(x, TargetRead)}
    changed = {c.attribute.attribute for action in domain.actions.values() for c in action.changes}
    return frozenset(read | changed | {"distance"})


def _pack_kind(candidates: CandidateSet, kind: str, read: Collection[str] | None) -> dict[str, Any]:
    targets = candidates.targets[kind]
    data: dict[str, Any] = {"names": list(targets)}
    if any(points := [target.position for target in targets.values()]):
        data["positions"] = [point and list(point) for point in points]
    rows = [target.attributes for target in targets.values()]
    if keys := sorted(key for key in set().union(*rows) if read is None or key in read):
        data["attributes"] = {key: _pack_column([row.get(key) for row in rows]) for key in keys}
    if penalties := {name: cost for name, cost in candidates.penalties.items() if name in targets}:
        data["penalties"] = penalties
    if blocked := [each.target for each in candidates.blocked if each.kind == kind]:
        data["blocked"] = blocked
    return data


def _pack_column(values: list[Any]) -> list[Value]:
    """Replace with null what JSON cannot hold. An expression cannot read such a value either."""
    types = set(map(type, values))
    if types <= _SCALARS and float not in types:
        return values
    return [
        value
        if (math.isfinite(value) if type(value) is float else type(value) in _SCALARS)
        else None
        for value in values
    ]


def _pack_offers(candidates: CandidateSet, domain: Domain | None) -> list[dict[str, Any]]:
    offers: dict[int, dict[str, Any]] = {}
    orders: dict[str, list[Target]] = {}
    for section in ("actions", "goals"):
        for name, offered in getattr(candidates, section).items():
            if id(offered) not in offers:
                declared = getattr(domain, section, {}).get(name)
                kinds = declared.target if declared else candidates.targets
                offers[id(offered)] = _pack_offer(candidates, offered, kinds, orders)
            offers[id(offered)].setdefault(section, []).append(name)
    return list(offers.values())


def _pack_offer(
    candidates: CandidateSet,
    offered: Sequence[Target],
    kinds: Collection[str],
    orders: dict[str, list[Target]],
) -> dict[str, Any]:
    """Return the stored form of the list `offered`. `orders` caches each kind's default order."""
    if not offered:
        return {}
    for kind in kinds:
        if candidates.targets.get(kind, {}).get(offered[0].name) is offered[0]:
            order = orders[kind] = orders.get(kind) or _default_order(candidates, kind)
            if len(offered) <= len(order) and all(map(is_, offered, order)):
                return {"kind": kind} | ({"first": len(offered)} if offered != order else {})
    rows: dict[str, int] = {}
    first = 0
    for kind, some in candidates.targets.items():
        rows |= zip(some, count(first)) if kind in kinds else ()
        first += len(some)
    return {"rows": [rows[target.name] for target in offered if target.name in rows]}


def _read_offer(offer: StoredOffer, candidates: CandidateSet) -> list[Target]:
    try:
        if offer.kind is not None:
            return _default_order(candidates, offer.kind)[: offer.first]
        every = list(chain.from_iterable(some.values() for some in candidates.targets.values()))
        return [every[row] for row in offer.rows]
    except LookupError:
        raise GoapError("an offer names a target that is not among the candidates") from None


def _read_target(keys: Sequence[str], name: object, point: Point | None, *values: Value) -> Target:
    if type(name) is not str:
        raise TypeError
    given = {key: value for key, value in zip(keys, values, strict=True) if value is not None}
    return Target(name, point).with_attributes(given)


def _read_distances(
    rows: Iterable[tuple[Point, Point, float | None]],
) -> dict[tuple[Point, Point], float]:
    return {(start, end): math.inf if length is None else length for start, end, length in rows}

"""Converts search records in an older format, which stored candidates in numbered slots.

It applies to records whose `algorithm` is 1 or 2.

`seats` gave the number of axes, then the number of slots for each kind. `scene` was one flat list:

1. For each slot: its target's name, its position, and its penalty if the kind can have one.
2. For each action, then each goal, and each of its slots: whether the slot is on offer, and the
   attributes that it reads and that have no column yet. After the first slot come the positions
   that it measures from and that have no column yet: those of facts, named targets and the agent.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from goap.errors import GoapError
from goap.expr.terms import Const, Op, Ref, TargetRead, Term, leaves
from goap.expr.values import FLOAT, TARGET, Kind, Type, Value
from goap.model.candidates import CandidateSet
from goap.model.declarations import Action, Goal
from goap.model.domain import Domain
from goap.model.facts import FactSpec
from goap.model.state import State
from goap.model.targets import BARRED, Point, Target, target_parameters, to_point
from goap.search.record import SearchRecord


@dataclass(frozen=True)
class Slots(CandidateSet):
    """A search record's candidates in the old format, kept raw until their domain is known."""

    seats: tuple[int, ...] = ()
    scene: tuple[Value, ...] = ()


def migrate_searches(
    searches: Mapping[str, SearchRecord], domain: Domain, state: State
) -> Mapping[str, SearchRecord]:
    """Return search records with old-format candidates converted. May raise `GoapError`."""
    slots = next((r.candidates for r in searches.values() if type(r.candidates) is Slots), None)
    if slots is None:
        return searches
    reader = _SlotReader(slots, domain)
    candidates = reader.candidates(state)

    def migrate(record: SearchRecord) -> SearchRecord:
        disabled = frozenset(domain.action(name).name for name in record.options.disabled)
        return replace(
            record,
            options=replace(record.options, disabled=disabled),
            answers={(reader.rename(n), args): v for (n, args), v in record.answers.items()},
            candidates=candidates,
        )

    return {goal: migrate(record) for goal, record in searches.items()}


@dataclass(slots=True)
class _Slot:
    """One target, as read from a record in the old format."""

    name: Value
    position: Point
    penalty: float
    attributes: dict[tuple[str, Type], Value]


class _SlotReader:
    """Rebuilds candidates from the flat list of values in a record of the old format."""

    def __init__(self, slots: Slots, domain: Domain) -> None:
        self._domain, self._values = domain, iter(slots.scene)
        kinds = dict.fromkeys(parameter.kind for parameter in target_parameters(domain))
        self._axes, *counts = slots.seats
        if len(counts) != len(kinds):
            raise self._mismatch()
        self._slots = {
            kind: [self._read_slot(kind) for _ in range(count)]
            for kind, count in zip(kinds, counts, strict=True)
        }
        self._places: dict[Ref | Value, Point] = {}
        """By target fact or target name. The key None is the agent."""
        self._offers: dict[int, list[tuple[str, str]]] = defaultdict(list)
        """The kind and the name of each candidate, by the `id` of its action or goal."""
        for declared in domain.actions_and_goals:
            self._read_declaration(declared)
        if list(self._values):
            raise self._mismatch()

    def rename(self, callable_: str) -> str:
        """Put the target's name in a callable's name: `effort[Tree#0]` becomes `effort[oak]`."""
        name, _, label = callable_.partition("[")
        for kind, slots in self._slots.items():
            for number, slot in enumerate(slots):
                if label == f"{kind}#{number}]":
                    return f"{name}[{slot.name}]"
        return callable_

    def candidates(self, state: State) -> CandidateSet:
        domain = self._domain
        filled = [(k, s) for k, slots in self._slots.items() for s in slots if s.name is not None]
        targets = {
            kind: {} if kind in self._slots else {**some} for kind, some in domain.targets.items()
        }
        targets |= {kind: {} for kind in self._slots}
        for kind, slot in filled:
            values = {name: value for (name, _), value in slot.attributes.items()}
            targets[kind][str(slot.name)] = Target(slot.name, slot.position).with_attributes(values)
        position = self._place_others(targets, state)

        def offers(declared: Iterable[Action | Goal]) -> dict[str, list[Target]]:
            found = ((each.name, self._offers[id(each)]) for each in declared if each.target)
            return {name: [targets[kind][n] for kind, n in offered] for name, offered in found}

        def capped(declared: Iterable[Action | Goal]) -> frozenset[str]:
            """Return the names of the actions or goals that have `nearest` candidates or more."""
            full = (x for x in declared if x.nearest and len(self._offers[id(x)]) >= x.nearest)
            return frozenset(each.name for each in full)

        actions, goals = domain.actions.values(), domain.goals.values()
        penalties = {str(slot.name): slot.penalty for _, slot in filled if slot.penalty}
        return CandidateSet(
            position,
            targets,
            offers(actions),
            offers(goals),
            penalties,
            capped(actions),
            capped(goals),
        )

    def _place_others(self, targets: dict[str, dict[str, Target]], state: State) -> Point:
        """Add the targets that have a position but no slot, and return the agent's position."""
        places = {
            state[key.name] if isinstance(key, Ref) else key: point
            for key, point in self._places.items()
        }
        position = places.pop(None, None)
        for name, point in places.items():
            if any(name in targets[kind] for kind in self._slots):
                continue
            listed = self._domain.targets.items()
            if kind := next((kind for kind, some in listed if name in some), None):
                attributes = self._domain.targets[kind][str(name)].attributes
                targets[kind][str(name)] = Target(name, point).with_attributes(attributes)
            elif position in (None, point):  # An unknown target is where the agent is.
                position = point
            else:
                targets.setdefault(next(iter(self._slots), "Place"), {})[str(name)] = Target(
                    name, point
                )
        return position or self._domain.position

    def _read_slot(self, kind: str) -> _Slot:
        rule = self._domain.reserve.get(kind)
        name, position = self._read(kind, TARGET), self._read_point()
        penalty = self._read("penalty", FLOAT) if rule and rule.penalty != BARRED else 0.0
        return _Slot(name, position, float(penalty or 0), {})

    def _read_declaration(self, declared: Action | Goal) -> None:
        parameters = (p for p in target_parameters(self._domain) if p.declaration is declared)
        for parameter in parameters:
            for slot in self._slots[parameter.kind]:
                if self._next() is True and slot.name is not None:
                    self._offers[id(declared)].append((parameter.kind, str(slot.name)))
                for key in parameter.attributes.items():
                    if key not in slot.attributes:
                        slot.attributes[key] = self._read(*key)
                self._read_places(declared)
        self._read_places(declared)

    def _read_places(self, declared: Action | Goal) -> None:
        for place in _measured_places(declared):
            if place not in self._places:
                self._places[place] = self._read_point()

    def _read_point(self) -> Point:
        return to_point([self._next() for _ in range(self._axes)])  # type: ignore[misc]

    def _read(self, name: str, type_: Type) -> Value:
        return FactSpec(name, type_).accept(self._next())

    def _next(self) -> Value:
        for value in self._values:
            return value
        raise self._mismatch()

    def _mismatch(self) -> GoapError:
        return GoapError(f"the targets of a search do not fit the domain {self._domain.name}")


def _measured_places(declared: Action | Goal) -> Iterator[Ref | Value]:
    """Yield the places whose positions an action or a goal needs, in the order of their columns."""
    then = [effect.value for effect in declared.then]
    if isinstance(declared, Goal):
        yield from _places_in(*declared.wants, *declared.when, *declared.keep_while or ())
        yield from _places_in(*filter(None, (declared.priority, declared.heuristic)), *then)
        return
    yield from _places_in(declared.cost, *declared.requires, *(e.value for e in declared.effects))
    for effect in declared.effects:
        if effect.fact.type.kind is Kind.TARGET:
            yield from (effect.fact, *_places_named_by(effect.value))
    yield from _places_in(*then, *declared.abort_when)


def _places_in(*terms: Term) -> Iterator[Ref | Value]:
    for leaf in (leaf for term in terms for leaf in leaves(term) if isinstance(leaf, TargetRead)):
        for end in leaf.ends:
            yield from _places_named_by(end)


def _places_named_by(name: Term) -> Iterator[Ref | Value]:
    match name:
        case Op("if", (condition, then, otherwise)):
            yield from (*_places_named_by(then), *_places_named_by(otherwise))
            yield from _places_in(condition)
        case TargetRead(attribute=""):
            return
        case _:
            yield name if isinstance(name, Ref) else name.value if isinstance(name, Const) else None

"""A domain as it is searched in a game, whose targets differ from one decision to the next.

Compiling a domain takes far longer than a search, so candidates must not be part of it. Each kind
gets a fixed number of seats instead, and each action a variant for each seat: `Chop(Tree#0)`.
Who sits there, with what attributes, is told by extra facts that no action writes. Where a target
fact points is extra facts too, which are set along with it.

Search records send these columns by position, so a change to their order must raise `ALGORITHM` in
`goap/search/record.py`.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Final, TypeAlias

from goap.model.casting import Offer, Role, Scene, roles
from goap.model.domain import Domain
from goap.model.errors import DomainError
from goap.model.facts import FactSpec
from goap.model.goals import Goal
from goap.model.state import State
from goap.model.targets import BARRED, Target, variant
from goap.model.terms import Const, Effect, Ref, Term
from goap.model.values import BOOL, FLOAT, TARGET, Kind, Type, Value
from goap.model.variants import Coordinates, Grounder, StandIn

Shape: TypeAlias = tuple[int, ...]
"""The number of axes, then of seats for each kind of target."""

MOST_SEATS: Final = 1024
_FEW_SEATS: Final = 8
"""A kind that is capped has up to this many ready, however few candidates there are."""
_shared_variant: Final = lru_cache(maxsize=4096)(variant)
"""Lets plans share their steps' names. Python 3.12 would keep an interned one for ever."""


class _Seat:
    """The columns, in a state's row, that describe one seat."""

    def __init__(self, label: str, name: int) -> None:
        self.label = label
        self.name = name
        self.position: list[int] = []
        self.penalty: int | None = None
        self.attributes: dict[tuple[str, Type], int] = {}
        self.presence: dict[Role, int] = {}


class Seating(Grounder):
    def __init__(self, domain: Domain, shape: Shape) -> None:
        super().__init__(domain)
        kinds = dict.fromkeys(role.kind for role in roles(domain))
        if (
            len(shape) != len(kinds) + 1
            or shape[0] not in (2, 3)
            or not all(0 < count <= MOST_SEATS for count in shape)
        ):
            message = (
                f"a search takes up to {MOST_SEATS} targets of a kind; cap them with `nearest`"
            )
            raise DomainError.at(None, message)
        self.shape = shape
        self._facts = list(domain.facts.values())
        self._names = {name: column for column, name in enumerate(domain.facts)}
        self._places: dict[Ref | Value, list[int]] = {}
        self._seats = {
            kind: [self._seat(kind, number) for number in range(count)]
            for kind, count in zip(kinds, shape[1:], strict=True)
        }
        self.variants: dict[str, tuple[str, int]] = {}
        """For each variant: its declared name, and the column of its target's name."""
        self.presence: dict[str, int] = {}
        """For each variant of a goal: the column that says whether it is on offer."""
        self.domain = replace(self._ground(), facts={fact.name: fact for fact in self._facts})
        self._vacant = self.domain.initial.row[len(domain.facts) :]

    @staticmethod
    def of(domain: Domain, shape: Shape) -> "Seating":
        return domain.memo.keep((Seating, shape), lambda: Seating(domain, shape))

    @staticmethod
    def for_scene(domain: Domain, scene: Scene) -> "Seating":
        """With seats enough. They come in powers of two, so a game needs few seatings."""
        least = domain.memo.keep(_least_seats, lambda: _least_seats(domain))
        named: dict[str, dict[str, Target]] = {kind: {} for kind in least}
        for role, offers in scene.offers.items():
            for target, _, _ in offers:
                named[role.kind][target.name] = target
        points = [target.position or () for some in named.values() for target in some.values()]
        counts = [1 << (max(len(named[kind]), least[kind]) - 1).bit_length() for kind in least]
        return Seating.of(domain, (max(map(len, [scene.position, *points])), *counts))

    def seat(self, state: State, scene: Scene) -> tuple[State, dict[str, Target]]:
        """`state` with the scene in its extra facts, and the candidate in each seat."""
        row = [*state.row, *self._vacant]
        seated: dict[str, dict[str, _Seat]] = {kind: {} for kind in self._seats}
        targets = {}
        for role, offers in scene.offers.items():
            taken = seated[role.kind]
            for offer in offers:
                seat = taken.get(offer.target.name)
                if seat is None:
                    seat = taken[offer.target.name] = self._seats[role.kind][len(taken)]
                    targets[seat.label] = offer.target
                    self._describe(seat, offer, scene, row)
                row[seat.presence[role]] = True
        for what, columns in self._places.items():
            name = row[self._names[what.name]] if isinstance(what, Ref) else what
            for column, coordinate in zip(columns, scene.locate(name), strict=False):
                row[column] = coordinate
        return State(self.domain.schema, tuple(row)), targets

    def label(self, name: str, state: State) -> str:
        """`Chop(Tree#0)` as `Chop(oak)`, by a state that `seat` gave."""
        if name not in self.variants:
            return name
        declared, column = self.variants[name]
        target = state.row[column]
        return name if target is None else _shared_variant(declared, str(target))

    def labelled(self, state: State) -> Domain:
        """The seated domain under the names that `label` gives. It is searched just the same."""
        domain = self.domain
        actions = (replace(a, name=self.label(a.name, state)) for a in domain.actions.values())
        goals = (replace(g, name=self.label(g.name, state)) for g in domain.goals.values())
        return replace(
            domain, actions={a.name: a for a in actions}, goals={g.name: g for g in goals}
        )

    def _describe(self, seat: _Seat, offer: Offer, scene: Scene, row: list[Value]) -> None:
        target = offer.target
        row[seat.name] = target.name
        for column, coordinate in zip(seat.position, target.position or (), strict=False):
            row[column] = coordinate
        if seat.penalty is not None:
            row[seat.penalty] = offer.penalty
        for (name, _), column in seat.attributes.items():
            if (value := target.attribute(name, scene.position)) is not None:
                row[column] = self._facts[column].sense(value)

    def _seat(self, kind: str, number: int) -> _Seat:
        label = f"{kind}#{number}"
        seat = _Seat(label, self._column(label, TARGET))
        seat.position = self._axes_of(label)
        rule = self.declared.reserve.get(kind)
        if rule is not None and rule.penalty != BARRED:
            seat.penalty = self._column(f"{label} penalty", FLOAT, least=0.0)
        return seat

    def _stand_ins(self, role: Role) -> Iterator[StandIn]:
        for seat in self._seats[role.kind]:
            name = variant(role.user.name, seat.label)
            present = seat.presence[role] = self._column(f"{name} on offer", BOOL)
            self.variants[name] = role.user.name, seat.name
            if isinstance(role.user, Goal):
                self.presence[name] = present
            for attribute, type_ in role.attributes.items():
                if (attribute, type_) not in seat.attributes:
                    column = self._column(f"{seat.label}.{attribute}", type_)
                    seat.attributes[attribute, type_] = column
            yield StandIn(
                seat.label,
                seat.label,
                self._ref(seat.name),
                {key[0]: self._ref(seat.attributes[key]) for key in role.attributes.items()},
                tuple(map(self._ref, seat.position)),
                None if seat.penalty is None else self._ref(seat.penalty),
                (self._ref(present),),
            )

    def _position_of(self, name: Term) -> Coordinates:
        what = name if isinstance(name, Ref) else name.value if isinstance(name, Const) else None
        if what not in self._places:
            label = what.name if isinstance(what, Ref) else str(what or "agent")
            self._places[what] = self._axes_of(label)
        return tuple(map(self._ref, self._places[what]))

    def _along_with(self, effect: Effect, aim: StandIn | None) -> Iterable[Effect]:
        if effect.fact.type.kind is not Kind.TARGET:
            return ()
        facts, values = self._position_of(effect.fact), self._where(effect.value, aim)
        pairs = zip(facts, values, strict=True)
        return [Effect(fact, "=", value) for fact, value in pairs if isinstance(fact, Ref)]

    def _axes_of(self, label: str) -> list[int]:
        return [self._column(f"{label}.{axis}", FLOAT) for axis in "xyz"[: self.shape[0]]]

    def _column(self, name: str, type_: Type, least: float | None = None) -> int:
        while name in self._names:
            name += "'"
        self._names[name] = len(self._facts)
        self._facts.append(FactSpec(name, type_, _VACANT[type_.kind](type_), least))
        return self._names[name]

    def _ref(self, column: int) -> Ref:
        return self._facts[column].ref


def _least_seats(domain: Domain) -> dict[str, int]:
    least: dict[str, int] = {}
    for role in roles(domain):
        least[role.kind] = max(least.get(role.kind, 1), min(role.user.nearest or 1, _FEW_SEATS))
    return least


_VACANT: Final[dict[Kind, Callable[[Type], Value]]] = {
    Kind.BOOL: lambda _: False,
    Kind.INT: lambda _: 0,
    Kind.FLOAT: lambda _: 0.0,
    Kind.ENUM: lambda type_: type_.values[0],
    Kind.TARGET: lambda _: None,
}

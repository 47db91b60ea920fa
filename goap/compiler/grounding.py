"""A domain as it is searched in a game, whose targets differ from one decision to the next.

Compiling a domain takes far longer than a search, so candidates must not be part of it. Each kind
gets a fixed number of seats instead, and each action a variant for each seat: `Chop(Tree#0)`.
Who sits there, with what attributes, is told by extra facts that no action writes. Where a target
fact points is extra facts too, which are set along with it.

Search records send these columns by position, so a change to their order must raise `ALGORITHM` in
`goap/search/record.py`.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Final, TypeAlias

from goap.errors import DomainError
from goap.expr.terms import (
    Callback,
    Const,
    Effect,
    Leaf,
    Op,
    PositionTable,
    Ref,
    TargetRead,
    Term,
    constant,
    substitute,
)
from goap.expr.values import BOOL, FLOAT, TARGET, Kind, Type, Value
from goap.model.cache import cached_per_domain
from goap.model.declarations import Action, Goal
from goap.model.domain import Domain
from goap.model.facts import FactSpec
from goap.model.state import State
from goap.model.targets import (
    BARRED,
    Candidate,
    CandidateSet,
    Point,
    Target,
    TargetParameter,
    rank_candidates,
    target_parameters,
    variant_name,
)

# MERGED: Turns a domain with targets into one without: a variant for each candidate.
# MERGED: What stands for a candidate is the caller's choice: constants, when the candidates are lis
# MERGED: the domain, or extra facts, when they change from one decision to the next.

Coordinates: TypeAlias = tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class TargetBinding:
    """A candidate, as terms."""

    label: str
    subject: Target | str
    """What callables are given, or its key in `Context.seats`."""
    name: Term
    attributes: Mapping[str, Term]
    position: Coordinates
    penalty: Term | None = None
    present: tuple[Term, ...] = ()


class Grounder(ABC):
    def __init__(self, domain: Domain) -> None:
        self.declared = domain

    @abstractmethod
    def _stand_ins(self, role: TargetParameter) -> Iterable[TargetBinding]: ...

    @abstractmethod
    def _position_of(self, name: Term) -> Coordinates:
        """Of what a target fact holds, or of a target that is named outright."""

    def _along_with(self, effect: Effect, aim: TargetBinding | None) -> Iterable[Effect]:
        """More effects that `effect` needs beside it."""
        return ()

    def _ground(self) -> Domain:
        domain = self.declared
        actions = [self._action(*pair) for pair in self._aimed(domain.actions.values())]
        goals = [self._goal(*pair) for pair in self._aimed(domain.goals.values())]
        return Domain(
            domain.name,
            domain.facts,
            {action.name: action for action in actions},
            {goal.name: goal for goal in goals},
            domain.scenarios,
            selection=domain.selection,
            limits=domain.limits,
            min_cost=domain.min_cost,
        )

    def _aimed(self, users: Iterable[Action | Goal]) -> Iterator[tuple[Any, TargetBinding | None]]:
        own_roles = defaultdict(list)
        for role in target_parameters(self.declared):
            own_roles[id(role.declaration)].append(role)
        for user in users:
            if not user.target:
                yield user, None
            for role in own_roles[id(user)]:
                yield from ((user, aim) for aim in self._stand_ins(role))

    def _action(self, action: Action, aim: TargetBinding | None) -> Action:
        cost = self._term(action.cost, aim)
        if aim and aim.penalty:
            cost = Op("+", (cost, aim.penalty), type=FLOAT)
        more = (extra for effect in action.effects for extra in self._along_with(effect, aim))
        return replace(
            action,
            name=variant_name(action.name, aim.label) if aim else action.name,
            requires=(*(aim.present if aim else ()), *self._terms(action.requires, aim)),
            effects=(*self._effects(action.effects, aim), *more),
            cost=cost,
            then=self._effects(action.then, aim),
            abort_when=self._terms(action.abort_when, aim),
            target=(),
            nearest=None,
        )

    def _goal(self, goal: Goal, aim: TargetBinding | None) -> Goal:
        return replace(
            goal,
            name=variant_name(goal.name, aim.label) if aim else goal.name,
            wants=self._terms(goal.wants, aim),
            when=self._terms(goal.when, aim),
            keep_while=goal.keep_while and self._terms(goal.keep_while, aim),
            priority=self._term(goal.priority, aim),
            heuristic=goal.heuristic and self._term(goal.heuristic, aim),
            then=self._effects(goal.then, aim),
            target=(),
            nearest=None,
        )

    def _effects(self, effects: Iterable[Effect], aim: TargetBinding | None) -> tuple[Effect, ...]:
        return tuple(replace(each, value=self._term(each.value, aim)) for each in effects)

    def _terms(self, terms: Iterable[Term], aim: TargetBinding | None) -> tuple[Term, ...]:
        return tuple(self._term(term, aim) for term in terms)

    def _term(self, term: Term, aim: TargetBinding | None) -> Term:
        def swap(leaf: Leaf) -> Term:
            if isinstance(leaf, TargetRead) and leaf.ends:
                first, second = (self._where(end, aim) for end in leaf.ends)
                sides = (Op("-", pair, type=FLOAT) for pair in zip(first, second, strict=True))
                return Op("hypot", tuple(sides), type=FLOAT)
            if aim is None or isinstance(leaf, Ref):
                return leaf
            if isinstance(leaf, TargetRead):
                return aim.attributes[leaf.attribute] if leaf.attribute else aim.name
            key = aim.subject if isinstance(aim.subject, str) else aim.label
            return replace(leaf, name=f"{leaf.name}[{key}]", target=aim.subject)

        return substitute(term, swap)

    def _where(self, name: Term, aim: TargetBinding | None) -> Coordinates:
        match name:
            case TargetRead(attribute="") if aim:
                return aim.position
            case Op("if", (condition, then, otherwise)):
                branches = self._where(then, aim), self._where(otherwise, aim)
                return either(self._term(condition, aim), *branches)
            case Callback() if aim:
                return self._position_of(self._term(name, aim))
            case _:
                return self._position_of(name)


def either(condition: Term, then: Coordinates, otherwise: Coordinates) -> Coordinates:
    pairs = zip(then, otherwise, strict=True)
    return tuple(Op("if", (condition, *pair), type=FLOAT) for pair in pairs)


# MERGED: A domain as it is searched with no game: its listed targets written into its expressions.


def ground_listed(domain: Domain) -> Domain:
    """`domain` with the same facts, and with `Chop(oak)` and `Chop(elm)` in place of `Chop`."""
    return _ground_listed(domain) if domain.has_targets else domain


@cached_per_domain
def _ground_listed(domain: Domain) -> Domain:
    return _Listed(domain).domain


class _Listed(Grounder):
    def __init__(self, domain: Domain) -> None:
        super().__init__(domain)
        self._scene = scene = listed_candidates(domain)
        self._placed = [name for name, target in scene.known.items() if target.position]
        self._axes = max(len(scene.locate(name)) for name in (None, *self._placed))
        self._tables: dict[Term, Coordinates] = {}
        self.domain = self._ground()

    def _stand_ins(self, role: TargetParameter) -> Iterator[TargetBinding]:
        scene = self._scene
        for target, penalty, _ in scene.candidates[role]:
            attributes = {
                name: _typed(target.attribute(name, scene.position), type_)
                for name, type_ in role.attributes.items()
            }
            position = self._constants(scene.locate(target.name))
            surcharge = constant(float(penalty)) if penalty else None
            yield TargetBinding(
                target.name, target, constant(target.name), attributes, position, surcharge
            )

    def _position_of(self, name: Term) -> Coordinates:
        if isinstance(name, Const):
            return self._constants(self._scene.locate(name.value))
        agent = self._constants(self._scene.position)
        if not self._placed:
            return agent
        if name not in self._tables:
            self._tables[name] = tuple(self._tabled(name, agent))
        return self._tables[name]

    def _tabled(self, name: Term, agent: Coordinates) -> Iterator[PositionTable]:
        placed = _among(name, self._placed)
        points = [self._padded(self._scene.locate(each)) for each in (None, *self._placed)]
        axes = zip(
            self._bisected(name, self._placed), agent, zip(*points, strict=True), strict=True
        )
        for found, otherwise, ends in axes:
            yield PositionTable("if", (placed, found, otherwise), min(ends), max(ends), type=FLOAT)

    def _bisected(self, name: Term, options: Sequence[str]) -> Coordinates:
        """A table of positions as a balanced tree, which stays shallow however many there are."""
        if len(options) == 1:
            return self._position_of(constant(options[0]))
        low, high = options[: len(options) // 2], options[len(options) // 2 :]
        return either(_among(name, low), self._bisected(name, low), self._bisected(name, high))

    def _constants(self, point: Point) -> Coordinates:
        return tuple(map(constant, self._padded(point)))

    def _padded(self, point: Point) -> Point:
        return (*point, 0.0)[: self._axes]


def _among(name: Term, options: Sequence[str]) -> Term:
    return Op("in", (name, *map(constant, options)), type=BOOL)


def _typed(value: Value, type_: Type) -> Const:
    widened = type_.kind is Kind.FLOAT and isinstance(value, int)
    return Const(float(value or 0) if widened else value, type=type_)


SlotShape: TypeAlias = tuple[int, ...]
"""The number of axes, then of seats for each kind of target."""

MAX_SLOTS: Final = 1024
_FEW_SEATS: Final = 8
"""A kind that is capped has up to this many ready, however few candidates there are."""
_shared_variant: Final = lru_cache(maxsize=4096)(variant_name)
"""Lets plans share their steps' names. Python 3.12 would keep an interned one for ever."""


class _Slot:
    """The columns, in a state's row, that describe one seat."""

    def __init__(self, label: str, name: int) -> None:
        self.label = label
        self.name = name
        self.position: list[int] = []
        self.penalty: int | None = None
        self.attributes: dict[tuple[str, Type], int] = {}
        self.presence: dict[TargetParameter, int] = {}


class TargetSlots(Grounder):
    def __init__(self, domain: Domain, shape: SlotShape) -> None:
        super().__init__(domain)
        kinds = dict.fromkeys(role.kind for role in target_parameters(domain))
        if (
            len(shape) != len(kinds) + 1
            or shape[0] not in (2, 3)
            or not all(0 < count <= MAX_SLOTS for count in shape)
        ):
            message = f"a search takes up to {MAX_SLOTS} targets of a kind; cap them with `nearest`"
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
    @cached_per_domain
    def of(domain: Domain, shape: SlotShape) -> "TargetSlots":
        return TargetSlots(domain, shape)

    @staticmethod
    def for_candidates(domain: Domain, scene: CandidateSet) -> "TargetSlots":
        """With seats enough. They come in powers of two, so a game needs few seatings."""
        least = _least_seats(domain)
        named: dict[str, dict[str, Target]] = {kind: {} for kind in least}
        for role, offers in scene.candidates.items():
            for target, _, _ in offers:
                named[role.kind][target.name] = target
        points = [target.position or () for some in named.values() for target in some.values()]
        counts = [1 << (max(len(named[kind]), least[kind]) - 1).bit_length() for kind in least]
        return TargetSlots.of(domain, (max(map(len, [scene.position, *points])), *counts))

    def fill(self, state: State, scene: CandidateSet) -> tuple[State, dict[str, Target]]:
        """`state` with the scene in its extra facts, and the candidate in each seat."""
        row = [*state.row, *self._vacant]
        seated: dict[str, dict[str, _Slot]] = {kind: {} for kind in self._seats}
        targets = {}
        for role, offers in scene.candidates.items():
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
        """`Chop(Tree#0)` as `Chop(oak)`, by a state that `fill` gave."""
        if name not in self.variants:
            return name
        declared, column = self.variants[name]
        target = state.row[column]
        return name if target is None else _shared_variant(declared, str(target))

    def labelled_domain(self, state: State) -> Domain:
        """The seated domain under the names that `label` gives. It is searched just the same."""
        domain = self.domain
        actions = (replace(a, name=self.label(a.name, state)) for a in domain.actions.values())
        goals = (replace(g, name=self.label(g.name, state)) for g in domain.goals.values())
        return replace(
            domain, actions={a.name: a for a in actions}, goals={g.name: g for g in goals}
        )

    def _describe(
        self, seat: _Slot, offer: Candidate, scene: CandidateSet, row: list[Value]
    ) -> None:
        target = offer.target
        row[seat.name] = target.name
        for column, coordinate in zip(seat.position, target.position or (), strict=False):
            row[column] = coordinate
        if seat.penalty is not None:
            row[seat.penalty] = offer.penalty
        for (name, _), column in seat.attributes.items():
            if (value := target.attribute(name, scene.position)) is not None:
                row[column] = self._facts[column].sense(value)

    def _seat(self, kind: str, number: int) -> _Slot:
        label = f"{kind}#{number}"
        seat = _Slot(label, self._column(label, TARGET))
        seat.position = self._axes_of(label)
        rule = self.declared.reserve.get(kind)
        if rule is not None and rule.penalty != BARRED:
            seat.penalty = self._column(f"{label} penalty", FLOAT, least=0.0)
        return seat

    def _stand_ins(self, role: TargetParameter) -> Iterator[TargetBinding]:
        for seat in self._seats[role.kind]:
            name = variant_name(role.declaration.name, seat.label)
            present = seat.presence[role] = self._column(f"{name} on offer", BOOL)
            self.variants[name] = role.declaration.name, seat.name
            if isinstance(role.declaration, Goal):
                self.presence[name] = present
            for attribute, type_ in role.attributes.items():
                if (attribute, type_) not in seat.attributes:
                    column = self._column(f"{seat.label}.{attribute}", type_)
                    seat.attributes[attribute, type_] = column
            yield TargetBinding(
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

    def _along_with(self, effect: Effect, aim: TargetBinding | None) -> Iterable[Effect]:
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


@cached_per_domain
def _least_seats(domain: Domain) -> dict[str, int]:
    least: dict[str, int] = {}
    for role in target_parameters(domain):
        least[role.kind] = max(
            least.get(role.kind, 1), min(role.declaration.nearest or 1, _FEW_SEATS)
        )
    return least


_VACANT: Final[dict[Kind, Callable[[Type], Value]]] = {
    Kind.BOOL: lambda _: False,
    Kind.INT: lambda _: 0,
    Kind.FLOAT: lambda _: 0.0,
    Kind.ENUM: lambda type_: type_.values[0],
    Kind.TARGET: lambda _: None,
}


def listed_candidates(
    domain: Domain, *, nearest_first: bool = False, barred: Container[str] = ()
) -> CandidateSet:
    """The scene that the domain's own `targets`, `claims` and `position` describe.

    Offers are in the order of declaration, or with `nearest_first` in an agent's order.
    `barred` holds variants that are to be left out.
    """

    def is_taken(name: str, capacity: int) -> bool:
        return domain.claims.get(name, 0) >= capacity

    def is_offered(name: str) -> bool:
        return name not in barred and name not in (domain.excluded_variants or ())

    offers, capped = {}, set()
    for role in target_parameters(domain):
        candidates = domain.targets.get(role.kind, {}).values()
        rule = domain.reserve.get(role.kind)
        best = rank_candidates(candidates, domain.position, rule, is_taken)
        best = [
            offer
            for offer in best
            if is_offered(variant_name(role.declaration.name, offer.target.name))
        ]
        kept = {offer.target.name: offer for offer in best[: role.declaration.nearest]}
        declared = (kept[target.name] for target in candidates if target.name in kept)
        offers[role] = list(kept.values() if nearest_first else declared)
        may_have_more = (
            domain.excluded_variants is not None and len(kept) == role.declaration.nearest
        )
        if may_have_more or len(kept) < len(best):
            capped.add(role)
    known = {name: target for some in domain.targets.values() for name, target in some.items()}
    return CandidateSet(domain.position, offers, known, capped=frozenset(capped))


@cached_per_domain
def capped_parameters(domain: Domain) -> frozenset[TargetParameter]:
    """The roles for which `nearest` leaves out some of the domain's listed targets."""
    if not domain.has_targets:
        return frozenset()
    return listed_candidates(domain).capped


def dropped_candidates(domain: Domain) -> dict[TargetParameter, list[str]]:
    """For each role that `nearest` caps, the listed targets that it leaves out, nearest first."""
    kept = listed_candidates(domain).candidates
    whole = listed_candidates(without_nearest(domain), nearest_first=True).candidates.values()
    return {
        role: [offer.target.name for offer in offers[len(kept[role]) :]]
        for role, offers in zip(kept, whole, strict=True)
        if len(offers) > len(kept[role])
    }


def without_nearest(domain: Domain) -> Domain:
    """`domain` with every listed candidate on offer."""
    return _uncapped(domain) if capped_parameters(domain) else domain


@cached_per_domain
def _uncapped(domain: Domain) -> Domain:
    actions = {name: replace(each, nearest=None) for name, each in domain.actions.items()}
    goals = {name: replace(each, nearest=None) for name, each in domain.goals.items()}
    return replace(domain, actions=actions, goals=goals)

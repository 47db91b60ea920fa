"""The settlement's world: its things, its people, its wolves, and what work does to them."""

import math
import random
import sched
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Final, NamedTuple

import goap
from goap.link import Marker
from goap.simulation.demos.walker import Point, Walker

REACH: Final = 1.0
_DEN: Final = (-30, 26)
_BITES_PER_SECOND: Final = 0.8
_PROWL_SECONDS: Final = 30

_PLACES: Final[dict[str, list[Point]]] = {
    "House": [(-4, -3), (5, 4), (15, -3), (-3, 14), (-17, -7)],
    "Well": [(-3, 2)],
    "Mill": [(-8, -6)],
    "Oven": [(-7, 0)],
    "Market": [(3, -6)],
    "Meadow": [(-16, -2)],
    "Thicket": [(30, 2)],
    "Sawmill": [(9, 6)],
    "Kiln": [(10, 0)],
    "Workshop": [(4, -2)],
    "Bog": [(-4, -22)],
    "Hedge": [(-10, 8)],
    "Furnace": [(12, -7)],
    "Anvil": [(8, -9)],
}
"""The things that never change, by kind, measured from the store."""
_WILD: Final = "Meadow", "Thicket", "Bog", "Hedge"


class Change(NamedTuple):
    """Work that changes a thing's attribute from `before` to `after`."""

    attribute: str
    before: object
    after: object


class Gain(NamedTuple):
    """Work that adds to an attribute, or takes from it as long as there is enough."""

    attribute: str
    amount: int


WORK: Final[dict[str, Change | Gain]] = {
    "Fell": Change("stage", "Standing", "Felled"),
    "LiftTrunk": Change("stage", "Felled", "Stump"),
    "Plant": Change("stage", "Stump", "Sapling"),
    "Sow": Change("crop", "Bare", "Growing"),
    "Reap": Change("crop", "Ripe", "Bare"),
    "LiftCrate": Change("lifted", False, True),
    "Mend": Change("broken", True, False),
    "DriveOff": Change("prowling", True, False),
    "Mine": Gain("ore", -2),
    "PickBerries": Gain("berries", -1),
    "StoreBread": Gain("bread", 3),
    "TakeBread": Gain("bread", -1),
    "StorePlanks": Gain("planks", 2),
    "CarveHandles": Gain("planks", -1),
    "StoreCharcoal": Gain("charcoal", 4),
    "TakeCharcoal": Gain("charcoal", -2),
    "StoreNails": Gain("nails", 4),
    "TakeNails": Gain("nails", -2),
    "StoreAxe": Gain("axes", 1),
    "TakeAxe": Gain("axes", -1),
}
"""What each action does to its target. The domain's effects only predict this."""

_REGROWTH: Final[dict[str, tuple[float, Change | Gain]]] = {
    "Plant": (120, Change("stage", "Sapling", "Standing")),
    "Sow": (60, Change("crop", "Growing", "Ripe")),
    "LiftCrate": (400, Change("lifted", True, False)),
    "Mine": (240, Gain("ore", 2)),
    "PickBerries": (600, Gain("berries", 1)),
}
"""What happens to the target by itself, so many seconds after an action."""


class Thing:
    """An object that a settler can work on. `update` rebuilds its `target` and `marker`."""

    def __init__(self, kind: str, name: str, position: Point, **attributes: Any) -> None:
        self.kind, self.name, self.position, self.attributes = kind, name, position, attributes
        self.update()

    def update(self, **attributes: Any) -> None:
        self.attributes |= attributes
        self.target = goap.Target(self.name, self.position, self, **self.attributes)
        self.marker = self._draw()

    def apply(self, work: Change | Gain) -> bool:
        """Do some work on this thing. Return False, and change nothing, if that is impossible."""
        now = self.attributes[work.attribute]
        if isinstance(work, Change):
            is_possible, new = now == work.before, work.after
        else:
            is_possible, new = now + work.amount >= 0, now + work.amount
        if is_possible:
            self.update(**{work.attribute: new})
        return bool(is_possible)

    def _draw(self) -> Marker | None:
        kind, label = self.kind.lower(), ""
        match self.attributes:
            case {"lifted": True} | {"berries": 0} | {"ore": 0} | {"prowling": False}:
                return None
            case {"stage": "Felled"}:
                kind = "trunk"
            case {"stage": "Stump" | "Sapling" as stage}:
                kind = stage.lower()
            case {"crop": "Bare" | "Growing" as crop}:
                kind = f"{crop.lower()} field"
            case {"broken": True}:
                kind = "broken fence"
            case {"bread": _}:
                stock = (f"{count} {good}" for good, count in self.attributes.items())
                kind, label = "building", ", ".join(stock)
            case _ if self.kind in _PLACES:
                kind, label = "wild place" if self.kind in _WILD else "building", self.kind
        return Marker(self.position, label, kind)


@dataclass(eq=False, kw_only=True)
class Settler(Walker):
    """The owner of a forester or a smith. Its last three attributes are bound to facts."""

    trade: str
    district: "District"
    health: int = 100
    indoors: bool = False
    carrying: str | None = None

    def stop(self) -> None:
        self.heading = None

    def marker(self) -> Marker:
        return Marker(self.position, self.name, self.trade, self.heading, self.name)


class District:
    """A store with its workshops, woods, rocks, fields and wolf. Its settlers never leave it."""

    def __init__(
        self, index: int, centre: Point, chance: random.Random, calendar: sched.scheduler
    ) -> None:
        self.settlers: list[Settler] = []
        self.things: dict[str, list[Thing]] = {}
        self.named: dict[str, Thing] = {}
        self._index, self._centre, self._random, self._calendar = index, centre, chance, calendar
        self._build()
        [self.wolf] = self.things["Wolf"]
        self._wolf_walker = Walker("Wolf", self.wolf.position, speed=4.5)
        self._prowl_ends_at = 0.0
        calendar.enter(self._random.uniform(40, 100), 0, self._send_wolf_regularly)

    def work(self, settler: Settler, action: str, thing: Thing) -> bool:
        """Carry out an action on a thing. Return False if the thing no longer allows it."""
        if action == "StowCrate":
            crate = self.named[settler.carrying or ""]
            return thing.apply(Gain("bread", crate.attributes["loaves"]))
        if action in WORK and not thing.apply(WORK[action]):
            return False
        if action in _REGROWTH:
            seconds, regrowth = _REGROWTH[action]
            self._calendar.enter(seconds, 0, partial(thing.apply, regrowth))
        return True

    def update(self, dt: float) -> None:
        for settler in self.settlers:
            settler.walk(dt)
        if self.wolf.attributes["prowling"]:
            self._hunt(dt)

    def break_fences(self) -> None:
        for fence in self._random.sample(self.things["Fence"], 2):
            fence.update(broken=True)

    def send_wolf(self) -> None:
        if not self.wolf.attributes["prowling"]:
            self.wolf.position = self._wolf_walker.position = self.locate(_DEN)
            self.wolf.update(prowling=True)
            self._prowl_ends_at = self._calendar.timefunc() + _PROWL_SECONDS

    def markers(self) -> Iterator[Marker]:
        yield from [thing.marker for thing in self.named.values() if thing.marker]
        yield from [settler.marker() for settler in self.settlers]

    def locate(self, offset: Point) -> Point:
        """Return the point at `offset` from the store."""
        return self._centre[0] + offset[0], self._centre[1] + offset[1]

    def _send_wolf_regularly(self) -> None:
        self.send_wolf()
        self._calendar.enter(self._random.uniform(120, 240), 0, self._send_wolf_regularly)

    def _hunt(self, dt: float) -> None:
        """Run at the nearest settler who is outdoors. Leave after one bite, or when time is up."""
        wolf = self._wolf_walker
        outdoors = (settler for settler in self.settlers if not settler.indoors)
        prey = min(outdoors, key=lambda each: math.dist(each.position, wolf.position), default=None)
        if self._calendar.timefunc() >= self._prowl_ends_at:
            self.wolf.update(prowling=False)
        elif prey and math.dist(prey.position, wolf.position) > REACH:
            wolf.move_towards(prey.position)
            wolf.walk(dt)
            self.wolf.position = wolf.position
            self.wolf.update()
        elif prey and self._random.random() < _BITES_PER_SECOND * dt:
            prey.health = max(prey.health - 30, 0)
            self.wolf.update(prowling=False)

    def _build(self) -> None:
        self._add("Store", [(0, 0)], bread=8, planks=12, charcoal=24, nails=12, axes=2)
        self._add("Wolf", [_DEN], prowling=False)
        for kind, offsets in _PLACES.items():
            self._add(kind, offsets)
        self._add("Tree", self._scatter(150, (0, 10), (32, 30)), stage="Standing", logs=[1, 2, 3])
        self._add("Rock", self._scatter(40, (14, -26), (32, -12)), ore=[2, 4, 6])
        self._add("Bush", self._scatter(24, (-28, 2), (-12, 20)), berries=[1, 2])
        fields = [(x, y) for x in range(-20, -9, 2) for y in range(-18, -11, 2)]
        self._add("Field", fields, crop="Ripe")
        self._add("Fence", [(-23, y) for y in range(-20, -4, 2)], broken=False)
        self._add("Crate", [(2, -16), (4, -16), (6, -16)], loaves=[2, 3, 4], lifted=False)

    def _scatter(self, count: int, low: Point, high: Point) -> list[Point]:
        """Return random points between two corners, of which no two are very close."""
        xs, ys = (range(int(a), int(b), 2) for a, b in zip(low, high, strict=True))
        cells = self._random.sample([(x, y) for x in xs for y in ys], count)
        return [(x + self._random.random(), y + self._random.random()) for x, y in cells]

    def _add(self, kind: str, offsets: Sequence[Point], **attributes: Any) -> None:
        """Add all things of a kind. Where an attribute is a list, each gets one of its values."""
        self.things[kind] = []
        for number, offset in enumerate(offsets, self._index * len(offsets) + 1):
            own = {
                name: self._random.choice(value) if isinstance(value, list) else value
                for name, value in attributes.items()
            }
            thing = Thing(kind, f"{kind.lower()} {number}", self.locate(offset), **own)
            self.things[kind].append(thing)
            self.named[thing.name] = thing

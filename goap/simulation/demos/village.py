"""A village of any size: tickets, reserved targets, a global sensor and a frame budget."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import goap
from goap.link import Marker
from goap.simulation.demos.walker import Point, Walker

HAMLET_SIZE = 8
HAMLET_WIDTH = 32
LAYOUT: dict[str, list[Point]] = {
    "Tree": [(6, 5), (9, 6), (8, 9), (11, 9), (5, 10), (12, 4)],
    "Rock": [(-8, 6), (-5, 9)],
    "Field": [(7, -6), (10, -7), (7, -9), (11, -4)],
    "Pond": [(-7, -6)],
    "Store": [(0, 3)],
    "Workshop": [(3, -1)],
    "Home": [(-3, -1)],
}
REGROWTH = {"Chop": 30.0, "Reap": 15.0}
GOODS = {"StorePlanks": "Timber", "StoreBlocks": "Stone", "StoreIngot": "Iron", "StoreFood": "Food"}


@dataclass
class Site:
    """The game's object behind a target, such as a tree, which grows back after use."""

    depleted_until: float = 0.0


@dataclass(eq=False, kw_only=True)
class Villager(Walker):
    """The owner of a village agent. `job` is the ticket that it is working on."""

    hamlet: Mapping[str, list[goap.Target]]
    job: goap.Ticket | None = None

    def take(self, ticket: goap.Ticket) -> None:
        self.job = ticket

    def drop(self, ticket: goap.Ticket) -> None:
        self.job = self.heading = None


class Village:
    """The game: hamlets on a grid. Villagers work only in their own, so any number can run."""

    def __init__(self, villagers: int) -> None:
        self.crowd = goap.Crowd()
        self.stock = dict.fromkeys(GOODS.values(), 0.0)
        self.rain_until = 0.0
        count = math.ceil(villagers / HAMLET_SIZE)
        self.hamlets = [
            _make_hamlet(number, math.ceil(math.sqrt(count))) for number in range(count)
        ]
        self._sites = [pair for hamlet in self.hamlets for pair in _site_markers(hamlet)]
        self.villagers: list[Villager] = []
        brain = self.brain()
        for index in range(villagers):
            hamlet = self.hamlets[index // HAMLET_SIZE]
            x, y, *_ = hamlet["Home"][0].position or ()
            villager = Villager(f"Villager {index + 1}", (x + index % 4, y - 2), hamlet=hamlet)
            self.villagers.append(villager)
            self.crowd.add(brain, villager, name=villager.name, facts={"Hunger": index * 7 % 50})

    def brain(self) -> goap.Brain[Villager]:
        brain = goap.Brain[Villager](goap.sample("village"))
        brain.ticket("*", cancel=Villager.drop)(Villager.take)

        def provide(kind: str) -> None:
            brain.provider(kind, valid=self._is_ready)(lambda villager: villager.hamlet[kind])

        for kind in LAYOUT:
            provide(kind)

        @brain.global_sensor("Raining", *(f"{good}Wanted" for good in self.stock), every=1)
        def village_needs() -> dict[str, object]:
            wanted = {f"{good}Wanted": round(10 - 10 * have) for good, have in self.stock.items()}
            return {"Raining": self.crowd.time < self.rain_until, **wanted}

        return brain

    def update(self, dt: float, commands: Mapping[str, object]) -> None:
        if self.crowd.time >= self.rain_until + 180:
            self.make_rain()
        for good, have in self.stock.items():
            self.stock[good] = have * (1 - 0.02 * dt)
        for villager in self.villagers:
            if villager.job is not None:
                self._work(villager, villager.job, dt)

    def make_rain(self) -> None:
        self.rain_until = self.crowd.time + 15

    def fell_the_woods(self) -> None:
        for tree in (tree for hamlet in self.hamlets for tree in hamlet["Tree"]):
            tree.thing.depleted_until = self.crowd.time + REGROWTH["Chop"]

    def add_buttons(self, link: goap.link.Listener) -> None:
        link.command("Make it rain", self.make_rain)
        link.command("Fell the woods", self.fell_the_woods)

    def markers(self) -> Iterator[Marker]:
        """Yield the map markers. The sites' markers are reused, because that is cheaper to send."""
        now = self.crowd.time
        yield from [marker for site, marker in self._sites if site.depleted_until <= now]
        yield from [villager.marker() for villager in self.villagers]

    def _is_ready(self, _: object, site: goap.Target) -> bool:
        return bool(site.thing.depleted_until <= self.crowd.time)

    def _work(self, villager: Villager, ticket: goap.Ticket, dt: float) -> None:
        """Carry out a ticket for `dt` seconds, and report success when it is finished."""
        step, action = ticket.step, ticket.step.action
        if action.name == "WalkTo":
            done = villager.move_towards(step.target.position)
            villager.walk(dt)
            left = math.dist(villager.position, step.target.position) / villager.speed
        else:
            left = action.duration - step.elapsed
            done = left <= 0
        if not done:
            step.progress(step.elapsed / (step.elapsed + left + dt or 1))
            return
        if action.name in REGROWTH:
            step.target.thing.depleted_until = self.crowd.time + REGROWTH[action.name]
        if good := GOODS.get(action.name):
            self.stock[good] = min(1.0, self.stock[good] + 1 / len(self.villagers))
        villager.job = None
        ticket.report(goap.Report.SUCCESS)


def _make_hamlet(number: int, across: int) -> dict[str, list[goap.Target]]:
    left, top = HAMLET_WIDTH * (number % across), -HAMLET_WIDTH * (number // across)
    return {
        kind: [
            goap.Target(f"{kind.lower()} {number * len(points) + n}", (left + x, top + y), Site())
            for n, (x, y) in enumerate(points, 1)
        ]
        for kind, points in LAYOUT.items()
    }


def _site_markers(hamlet: Mapping[str, list[goap.Target]]) -> Iterator[tuple[Site, Marker]]:
    for kind, sites in hamlet.items():
        marker_kind = "building" if kind in ("Store", "Workshop", "Home") else kind.lower()
        for site in sites:
            x, y, *_ = site.position or ()
            yield site.thing, Marker((x, y), kind * (len(sites) == 1), marker_kind)

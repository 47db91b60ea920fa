"""Connects the settlement's world to its agents, and runs its weather and seasons."""

import math
import random
import sched
from collections.abc import Iterator, Mapping
from typing import Final

import goap
from goap.link import Marker
from goap.simulation.demos.settlement.world import District, Settler

DISTRICT_SIZE: Final = 12
DISTRICT_WIDTH: Final = 72
_SUMMER_SECONDS, _WINTER_SECONDS = 480, 120
_STORM_SECONDS: Final = 20
_WATCH_SECONDS: Final = 90
_FARMING, _WATCH = "settlement/farming", "settlement/watch"

_SHARED_KINDS: Final = (
    *("House", "Store", "Well", "Mill", "Oven", "Market"),
    *("Field", "Bush", "Meadow", "Crate", "Wolf"),
)
_TRADES: Final = {
    "forester": ("Tree", "Thicket", "Sawmill", "Kiln", "Workshop", "Fence"),
    "smith": ("Rock", "Bog", "Hedge", "Furnace", "Anvil"),
}
"""The sample domain of each kind of settler, and the kinds of target that only it uses."""


class Settlement:
    """The game: a district for every twelve settlers, all under the same weather."""

    def __init__(self, settlers: int, seed: int = 0) -> None:
        self.crowd = goap.Crowd()
        self.is_winter = False
        self._storm_ends_at = 0.0
        self._random = random.Random(seed)
        self._calendar = sched.scheduler(lambda: self.crowd.time, lambda _: None)
        count = math.ceil(settlers / DISTRICT_SIZE)
        across = math.ceil(math.sqrt(count))
        self.districts = [
            District(
                n,
                (DISTRICT_WIDTH * (n % across), -DISTRICT_WIDTH * (n // across)),
                random.Random(self._random.random()),
                self._calendar,
            )
            for n in range(count)
        ]
        self._add_settlers(settlers)
        self._change_watch(0)
        self._calendar.enter(100, 0, self._start_storm_regularly)
        self._calendar.enter(_SUMMER_SECONDS, 0, self._change_season_regularly)

    def update(self, dt: float, commands: Mapping[str, object]) -> None:
        self._calendar.run(blocking=False)
        for district in self.districts:
            district.update(dt)

    def start_storm(self) -> None:
        self._storm_ends_at = self.crowd.time + _STORM_SECONDS
        for district in self.districts:
            district.break_fences()

    def send_wolves(self) -> None:
        for district in self.districts:
            district.send_wolf()

    def change_season(self) -> None:
        """Begin winter, when nobody farms, or end it."""
        self.is_winter = not self.is_winter
        for agent in self.crowd.agents.values():
            (agent.disable_group if self.is_winter else agent.enable_group)(_FARMING)

    def add_buttons(self, link: goap.link.Listener) -> None:
        link.command("Start a storm", self.start_storm)
        link.command("Send the wolves", self.send_wolves)
        link.command("Change the season", self.change_season)

    def markers(self) -> Iterator[Marker]:
        for district in self.districts:
            yield from district.markers()

    def _add_settlers(self, count: int) -> None:
        trades = [(trade, self._brain(trade)) for trade in _TRADES]
        for index in range(count):
            district = self.districts[index // DISTRICT_SIZE]
            trade, brain = trades[index % len(trades)]
            position = district.locate((self._random.uniform(-6, 6), self._random.uniform(-6, 6)))
            name = f"{trade.title()} {index // len(trades) + 1}"
            settler = Settler(name, position, trade=trade, district=district)
            district.settlers.append(settler)
            hunger = self._random.randrange(50)
            self.crowd.add(brain, settler, name=name, facts={"Hunger": hunger})

    def _brain(self, trade: str) -> goap.Brain[Settler]:
        """Return the brain of one trade. To travel, it calls `Settler.move_towards`."""
        brain = goap.Brain[Settler](goap.sample(trade))
        brain.bind("Health", attribute="health")
        brain.bind("Indoors", attribute="indoors")
        brain.bind("Carrying", attribute="carrying")
        brain.travel(stop=Settler.stop)
        brain.behaviour("*")(_work)
        for kind in (*_SHARED_KINDS, *_TRADES[trade]):
            _provide(brain, kind)
        sight = goap.RadiusSensor[Settler](things=_prowling_wolves, radius=10, stimulus="wolf")
        brain.sensor(every=0.5, name="sight")(sight)

        @brain.global_sensor("Storm", every=1)
        def weather() -> dict[str, object]:
            return {"Storm": self.crowd.time < self._storm_ends_at}

        return brain

    def _start_storm_regularly(self) -> None:
        self.start_storm()
        self._calendar.enter(self._random.uniform(200, 400), 0, self._start_storm_regularly)

    def _change_season_regularly(self) -> None:
        self.change_season()
        seconds = _WINTER_SECONDS if self.is_winter else _SUMMER_SECONDS
        self._calendar.enter(seconds, 0, self._change_season_regularly)

    def _change_watch(self, turn: int) -> None:
        """Put one settler of each district on watch, and pass the duty on after a while."""
        for district in self.districts:
            for index, settler in enumerate(district.settlers):
                agent = self.crowd.agents[settler.name]
                is_on_watch = index == turn % len(district.settlers)
                (agent.enable_group if is_on_watch else agent.disable_group)(_WATCH)
        self._calendar.enter(_WATCH_SECONDS, 0, self._change_watch, (turn + 1,))


async def _work(settler: Settler, step: goap.Step) -> bool:
    """Perform any action: wait for its duration, then change its target if it has `go`."""
    await step.wait(step.action.duration, progress=1)
    return not step.action.go or settler.district.work(settler, step.action.name, step.target.thing)


def _provide(brain: goap.Brain[Settler], kind: str) -> None:
    """Register a provider that lists all things of a kind in the settler's district."""

    @brain.provider(kind, valid=lambda _, target: target.thing.target)
    def things(settler: Settler) -> list[goap.Target]:
        return [thing.target for thing in settler.district.things[kind]]


def _prowling_wolves(settler: Settler) -> list[goap.Target]:
    wolf = settler.district.wolf
    return [wolf.target] if wolf.attributes["prowling"] else []

"""A woodcutters' camp, driven by commands: each tick, the crowd says what every worker is to do."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import goap
from goap.link import Marker
from goap.simulation.demos.walker import Point, Walker

HUT: Point = (0, 0)
RACK: Point = (2, 4)
STOCKPILE: Point = (5, -1)
THICKET: Point = (12, -3)
TREES: list[Point] = [(9, 5), (11, 3), (7, 6), (12, 6)]
SECONDS = {"GetAxe": 0.5, "ChopWood": 2, "GatherBranches": 4, "DeliverWood": 0.5, "Sleep": 2}


class Walk(NamedTuple):
    """The command to walk towards a point for one tick."""

    to: Point


class Work:
    """The command to work in place for one tick."""


@dataclass(eq=False)
class Worker(Walker):
    """The owner of a woodcutter agent. Its attributes are bound to facts."""

    has_axe: bool = False
    has_wood: bool = False
    energy: int = 100
    deliveries: int = 0
    seconds_worked: float = 0.0

    def break_axe(self) -> None:
        self.has_axe = False

    def drop_wood(self) -> None:
        self.has_wood = False


class Camp:
    """The game: workers share a rack of axes, and carry out the crowd's commands."""

    def __init__(self, workers: int) -> None:
        self.axes_on_rack = workers
        self.crowd = goap.Crowd()
        self.workers: dict[str, Worker] = {}
        brain = self._brain()
        for index in range(workers):
            worker = Worker(f"Worker {index + 1}", (-2.0 * (index % 5), index // 5))
            self.workers[worker.name] = worker
            self.crowd.add(brain, worker, name=worker.name)

    def update(self, dt: float, commands: Mapping[str, Walk | Work]) -> None:
        for name, command in commands.items():
            worker = self.workers[name]
            if isinstance(command, Walk):
                worker.move_towards(command.to)
                worker.walk(dt)
            else:
                worker.seconds_worked += dt

    def restock_rack(self) -> None:
        self.axes_on_rack = len(self.workers)

    def add_buttons(self, link: goap.link.Listener) -> None:
        link.agent_command("Break axe", Worker.break_axe)
        link.command("Restock rack", self.restock_rack)
        link.agent_command("Drop wood", Worker.drop_wood)

    def markers(self) -> Iterator[Marker]:
        workers = self.workers.values()
        yield Marker(HUT, "Hut", "building")
        yield Marker(RACK, f"Rack: {self.axes_on_rack}", "building")
        yield Marker(STOCKPILE, f"Stockpile: {sum(w.deliveries for w in workers)}", "building")
        yield Marker(THICKET, "Thicket", "tree")
        yield from (Marker(tree, kind="tree") for tree in TREES)
        yield from (worker.marker() for worker in workers)

    def _brain(self) -> goap.Brain[Worker]:
        brain = goap.Brain[Worker](goap.sample("woodcutter"))
        # The rack is shared, so no worker's effects may write it: `take_axe` makes the change.
        brain.bind("AxeOnRack", read=lambda _: self.axes_on_rack > 0)
        brain.bind("HasAxe", attribute="has_axe")
        brain.bind("HasWood", attribute="has_wood")
        brain.bind("Energy", attribute="energy")
        brain.bind("Deliveries", attribute="deliveries")
        brain.command(*SECONDS)(next_command)

        @brain.after("GetAxe")
        def take_axe(worker: Worker, agent: goap.Agent[Worker]) -> None:
            self.axes_on_rack -= 1

        return brain


def next_command(worker: Worker, step: goap.Step) -> Walk | Work | None:
    """Return the command for this tick. Every action walks to a place, then works there."""
    action = step.action.name
    tree = TREES[worker.deliveries % len(TREES)]
    places = {"GetAxe": RACK, "ChopWood": tree, "GatherBranches": THICKET, "DeliverWood": STOCKPILE}
    place = places.get(action, HUT)
    if step.elapsed == 0:
        worker.seconds_worked = 0.0
    left = (
        math.dist(worker.position, place) / worker.speed + SECONDS[action] - worker.seconds_worked
    )
    if left <= 0:
        return None
    step.progress(step.elapsed / (step.elapsed + left))
    return Work() if worker.position == place else Walk(place)

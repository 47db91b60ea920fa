"""A woodcutters' camp. The domain says what actions achieve; this file, how they are done."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import goap
from goap.link import Marker
from goap.simulation.pacing import frames

Point = tuple[float, float]

HUT: Point = (0, 0)
RACK: Point = (2, 4)
STOCKPILE: Point = (5, -1)
THICKET: Point = (12, -3)
TREES: list[Point] = [(9, 5), (11, 3), (7, 6), (12, 6)]
SPEED = 4.0


@dataclass
class Camp:
    axes_on_rack: int
    felled: int = 0
    workers: list["Worker"] = field(default_factory=list)

    def restock_rack(self) -> None:
        self.axes_on_rack = len(self.workers)

    def update(self, dt: float) -> None:
        for worker in self.workers:
            worker.walk(dt)

    def markers(self) -> Iterator[Marker]:
        yield Marker(HUT, "Hut", "building")
        yield Marker(RACK, f"Rack: {self.axes_on_rack}", "building")
        yield Marker(STOCKPILE, f"Stockpile: {sum(w.deliveries for w in self.workers)}", "building")
        yield Marker(THICKET, "Thicket", "tree")
        for tree in TREES:
            yield Marker(tree, kind="tree")
        for worker in self.workers:
            yield Marker(worker.position, worker.name, "worker", worker.heading, agent=worker.name)


@dataclass
class Worker:
    name: str
    camp: Camp = field(repr=False)
    position: Point = HUT
    heading: Point | None = None
    has_axe: bool = False
    has_wood: bool = False
    energy: int = 100
    deliveries: int = 0

    def move_towards(self, point: Point) -> bool:
        """`step.move_to` calls this every tick, until it says that he has arrived."""
        self.heading = None if self.position == point else point
        return self.heading is None

    def walk(self, dt: float) -> None:
        if self.heading is None:
            return
        (x, y), (to_x, to_y) = self.position, self.heading
        distance = math.dist(self.position, self.heading)
        if distance <= SPEED * dt:
            self.position = self.heading
        else:
            share = SPEED * dt / distance
            self.position = (x + share * (to_x - x), y + share * (to_y - y))

    def break_axe(self) -> None:
        self.has_axe = False

    def drop_wood(self) -> None:
        self.has_wood = False


async def get_axe(worker: Worker, step: goap.Step) -> None:
    await step.move_to(RACK)
    await step.wait(0.5, progress=1)
    worker.camp.axes_on_rack -= 1


async def chop_wood(worker: Worker, step: goap.Step) -> None:
    await step.move_to(TREES[worker.camp.felled % len(TREES)])
    await step.wait(2, progress=1)
    worker.camp.felled += 1


async def gather_branches(worker: Worker, step: goap.Step) -> None:
    await step.move_to(THICKET)
    await step.wait(4, progress=1)


async def deliver_wood(worker: Worker, step: goap.Step) -> None:
    await step.move_to(STOCKPILE)
    await step.wait(0.5, progress=1)


async def sleep(worker: Worker, step: goap.Step) -> None:
    await step.move_to(HUT)
    await step.wait(2, progress=1)


def worker_brain() -> goap.Brain[Worker]:
    brain = goap.Brain[Worker](goap.sample("woodcutter"))
    # The rack is shared, so no worker's effects may write it: `get_axe` makes the change.
    brain.bind("AxeOnRack", read=lambda worker: worker.camp.axes_on_rack > 0)
    brain.bind("HasAxe", attribute="has_axe")
    brain.bind("HasWood", attribute="has_wood")
    brain.bind("Energy", attribute="energy")
    brain.bind("Deliveries", attribute="deliveries")
    brain.behaviour("GetAxe")(get_axe)
    brain.behaviour("ChopWood")(chop_wood)
    brain.behaviour("GatherBranches")(gather_branches)
    brain.behaviour("DeliverWood")(deliver_wood)
    brain.behaviour("Sleep")(sleep)
    return brain


def set_up(workers: int) -> tuple[Camp, goap.Crowd]:
    camp, crowd, brain = Camp(axes_on_rack=workers), goap.Crowd(), worker_brain()
    for index in range(workers):
        worker = Worker(f"Worker {index + 1}", camp, position=(-2.0 * (index % 5), index // 5))
        camp.workers.append(worker)
        crowd.add(brain, worker, name=worker.name)
    return camp, crowd


def play(agents: int, seconds: float) -> None:
    camp, crowd = set_up(agents)
    with goap.link.listen(crowd, markers=camp.markers, pausable=True) as link:
        link.agent_command("Break axe", Worker.break_axe)
        link.command("Restock rack", camp.restock_rack)
        link.agent_command("Drop wood", Worker.drop_wood)
        for dt in frames(1 / 30):
            crowd.tick(dt)
            if not link.paused:
                camp.update(dt)
            if crowd.time >= seconds:
                break

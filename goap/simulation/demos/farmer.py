"""A farm: facts that are the game's own attributes, and behaviours that are coroutines."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import goap
from goap.link import Marker
from goap.simulation.demos.walker import Point, Walker


@dataclass(eq=False, kw_only=True)
class Farmer(Walker):
    """The owner of a farming agent. Its attributes are bound to facts."""

    home: Point
    field: Point
    energy: int = 100
    crops: int = 0

    def wear_out(self) -> None:
        self.energy = 0


def farmer_brain() -> goap.Brain[Farmer]:
    """Return the brain that connects the sample domain `farmer` to a `Farmer`."""
    brain = goap.Brain[Farmer](goap.sample("farmer"))
    # Two-way: the effects of Harvest are written to the farmer.
    brain.bind("Energy", attribute="energy")
    brain.bind("Crops", attribute="crops")
    # Read-only: the planner assumes that a walk changes these; the position decides.
    brain.bind("DistanceToField", read=lambda farmer: math.dist(farmer.position, farmer.field))
    brain.bind("DistanceToHome", read=lambda farmer: math.dist(farmer.position, farmer.home))

    @brain.behaviour("WalkToField")
    async def walk_to_field(farmer: Farmer, step: goap.Step) -> None:
        await step.move_to(farmer.field, progress=1)

    @brain.behaviour("WalkHome")
    async def walk_home(farmer: Farmer, step: goap.Step) -> None:
        await step.move_to(farmer.home, progress=1)

    @brain.behaviour("Harvest")
    async def harvest(farmer: Farmer, step: goap.Step) -> None:
        await step.wait(1.5, progress=1)

    # Not mirrored: sleep brings his energy back little by little, and he keeps what he gets.
    @brain.behaviour("Rest", mirror=False)
    async def rest(farmer: Farmer, step: goap.Step) -> None:
        while farmer.energy < 100:
            await step.wait(0.2)
            farmer.energy = min(100, farmer.energy + 5)
            step.progress(farmer.energy / 100)

    return brain


class Farm:
    """The game: farmers, each with a home and a field."""

    def __init__(self, farmers: int) -> None:
        self.crowd = goap.Crowd()
        self.farmers: list[Farmer] = []
        brain = farmer_brain()
        for index in range(farmers):
            home, field = (0.0, -3.0 * index), (12.5, -3.0 * index)
            farmer = Farmer(f"Farmer {index + 1}", home, home=home, field=field)
            self.farmers.append(farmer)
            self.crowd.add(brain, farmer, name=farmer.name)

    def update(self, dt: float, commands: Mapping[str, object]) -> None:
        for farmer in self.farmers:
            farmer.walk(dt)

    def add_buttons(self, link: goap.link.Listener) -> None:
        link.agent_command("Wear out", Farmer.wear_out)

    def markers(self) -> Iterator[Marker]:
        for farmer in self.farmers:
            yield Marker(farmer.home, "Home", "building")
            yield Marker(farmer.field, f"Field: {farmer.crops}", "field")
            yield farmer.marker()

"""A guard post: modes, sight, hearing, and memories that fade."""

import math
import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import goap
from goap.link import Marker
from goap.simulation.demos.walker import Point, Walker

GATE: Point = (0, 0)
TOWER: Point = (14, 4)
HIDEOUT: Point = (7, 22)
LAST_SEEN = goap.Key("LastSeen", tuple)
LAST_HEARD = goap.Key("LastHeard", tuple)


@dataclass(eq=False)
class Guardsman(Walker):
    """The owner of a guard agent. It faces the way that it walks."""

    facing: Point = (1, 0)

    def walk(self, dt: float) -> None:
        if self.heading is not None:
            self.facing = (self.heading[0] - self.position[0], self.heading[1] - self.position[1])
        super().walk(dt)


class GuardPost:
    """The game: guards patrol, and every 20 seconds a stone is thrown or a thief comes."""

    def __init__(self, guards: int) -> None:
        self.crowd = goap.Crowd()
        self.guards = [
            Guardsman(f"Guard {n + 1}", (2.0 * (n % 8), -2.0 - n // 8)) for n in range(guards)
        ]
        self.thief = Walker("Thief", HIDEOUT, speed=2.5)
        self.noise: Point | None = None
        self._random = random.Random(1)
        self._noise_ends_at = 0.0
        self._next_incident_at = 12.0
        brain = self._brain_with_sensors()
        self._add_behaviours(brain)
        for guard in self.guards:
            self.crowd.add(brain, guard, name=guard.name)

    def update(self, dt: float, commands: Mapping[str, object]) -> None:
        if self.crowd.time >= self._next_incident_at:
            self._next_incident_at += 20
            self._random.choice([self.throw_stone, self.send_thief])()
        if self.crowd.time >= self._noise_ends_at:
            self.noise = None
        if self.thief.heading is None:
            self.thief.move_towards(HIDEOUT)
        for walker in (*self.guards, self.thief):
            walker.walk(dt)

    def throw_stone(self) -> None:
        self.noise, self._noise_ends_at = self._random_point(), self.crowd.time + 0.5

    def send_thief(self) -> None:
        self.thief.move_towards(self._random_point())

    def add_buttons(self, link: goap.link.Listener) -> None:
        link.command("Throw a stone", self.throw_stone)
        link.command("Send the thief", self.send_thief)

    def markers(self) -> Iterator[Marker]:
        yield Marker(GATE, "Gate", "building")
        yield Marker(TOWER, "Tower", "building")
        yield Marker(self.thief.position, "Thief", "intruder", self.thief.heading)
        if self.noise is not None:
            yield Marker(self.noise, "Clatter", "noise")
        yield from (guard.marker() for guard in self.guards)

    @property
    def _thief_is_out(self) -> bool:
        return self.thief.position != HIDEOUT

    def _can_grab(self, guard: Guardsman) -> bool:
        return self._thief_is_out and math.dist(guard.position, self.thief.position) < 1.5

    def _random_point(self) -> Point:
        return self._random.uniform(0, 14), self._random.uniform(0, 8)

    def _brain_with_sensors(self) -> goap.Brain[Guardsman]:
        brain = goap.Brain[Guardsman](goap.sample("guard_post"))
        sight = goap.VisionCone[Guardsman](
            things=lambda _: (
                [goap.Target("thief", self.thief.position)] if self._thief_is_out else []
            ),
            radius=9,
            degrees=120,
            facing=lambda guard: guard.facing,
            fact="SeesIntruder",
            stimulus="intruder",
        )
        hearing = goap.RadiusSensor[Guardsman](
            things=lambda _: [goap.Target("stone", self.noise)] if self.noise else [],
            radius=12,
            stimulus="noise",
        )
        brain.sensor(every=0.2, name="sight")(sight)
        brain.sensor(every=0.25, name="hearing")(hearing)
        brain.remember("intruder", seconds=4, known="IntruderKnown", position=LAST_SEEN)
        brain.remember("noise", seconds=8, confidence="Noise", position=LAST_HEARD)
        brain.bind("NearIntruder", read=self._can_grab)
        return brain

    def _add_behaviours(self, brain: goap.Brain[Guardsman]) -> None:
        @brain.behaviour("Walk")  # The template: it serves WalkToGate and WalkToTower.
        async def walk(guard: Guardsman, step: goap.Step) -> None:
            await step.move_to(GATE if step.slots["There"] == "AtGate" else TOWER, progress=1)

        @brain.behaviour("Check", "Lean", "LookAround", "RaiseAlarm", "Arrest")
        async def stand(guard: Guardsman, step: goap.Step) -> None:
            guard.heading = None
            await step.wait(step.action.duration, progress=1)

        @brain.behaviour("GoToNoise")
        async def go_to_noise(guard: Guardsman, step: goap.Step) -> None:
            await step.move_to(lambda: step.facts[LAST_HEARD] or guard.position, progress=1)

        @brain.behaviour("Chase")
        def chase(guard: Guardsman, step: goap.Step) -> Iterator[None]:
            """Run to where the thief was last seen. The plan ends when that memory fades."""
            while not step.facts["NearIntruder"]:
                guard.move_towards(step.facts[LAST_SEEN] or guard.position)
                yield

        @brain.after("LookAround")
        def forget_noise(guard: Guardsman, agent: goap.Agent[Guardsman]) -> None:
            agent.memory.forget("noise")

        @brain.after("Arrest")
        def throw_out(guard: Guardsman, agent: goap.Agent[Guardsman]) -> None:
            self.thief.position, self.thief.heading = HIDEOUT, None
            agent.memory.forget("intruder")
            agent.refresh("sight")

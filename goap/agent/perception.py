"""Ready-made sensors for sight and hearing."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from goap.agent.agent import Agent
from goap.expr.python_api import Fact
from goap.model.targets import Point, Target, Vector, distance, to_point

Owner = TypeVar("Owner")


@dataclass(frozen=True, kw_only=True)
class RadiusSensor(Generic[Owner]):
    """A sensor that notices the things within `radius` of the agent. Give it to `Brain.sensor`."""

    things: Callable[[Owner], Iterable[Target]]
    """Returns everything that the agent might notice."""
    radius: float
    fact: Fact[bool] | str | None = None
    """A fact that is set to whether anything is noticed."""
    stimulus: str | None = None
    """The kind of stimulus under which each noticed thing is remembered."""
    clear: Callable[[Owner, Target], bool] | None = None
    """Returns True if nothing is in the way. It is asked only about things that are in range."""

    def __call__(self, owner: Owner, agent: Agent[Any]) -> None:
        here = agent.position
        noticed = [
            thing
            for thing in self.things(owner)
            if thing.position is not None
            and self._covers(owner, here, thing.position)
            and (self.clear is None or self.clear(owner, thing))
        ]
        if self.fact is not None:
            agent.facts[self.fact] = bool(noticed)
        if self.stimulus is not None:
            for thing in noticed:
                agent.memory.notice(self.stimulus, thing.name, thing.position)

    def _covers(self, owner: Owner, here: Point, there: Point) -> bool:
        return distance(here, there) <= self.radius


@dataclass(frozen=True, kw_only=True)
class VisionCone(RadiusSensor[Owner]):
    """A `RadiusSensor` that notices things only within a cone in the direction `facing`."""

    facing: Callable[[Owner], Vector]
    degrees: float
    """The angle from one edge of the cone to the other."""

    def _covers(self, owner: Owner, here: Point, there: Point) -> bool:
        gap = distance(here, there)
        if gap > self.radius:
            return False
        ahead = to_point(self.facing(owner))
        along = sum(f * (b - a) for f, a, b in zip(ahead, here, there, strict=False))
        return along >= gap * math.hypot(*ahead) * math.cos(math.radians(self.degrees / 2)) - 1e-9

"""Runs a domain with no game: an action takes its `duration`, then its effects become real."""

import logging
import math
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Final

from goap.agent.brain import Brain
from goap.agent.crowd import Crowd
from goap.agent.step import Step, Waiting
from goap.errors import GoapError
from goap.expr.values import Value
from goap.link import Control, Listener, Marker, listen
from goap.model.domain import Domain
from goap.model.targets import split_variant

# MERGED: Keeps a simulation's loop to real time.

_MOST_SECONDS_BEHIND: Final = 0.25


def real_time_ticks(dt: float, link: Listener) -> Iterator[float]:
    """Yields the seconds of each tick for ever, at the link's speed, and none over `dt`.

    After a stall it carries on; it does not race.
    """
    due = time.monotonic()
    while True:
        speed = link.speed
        ticks = math.ceil(speed)
        for _ in range(ticks):
            yield dt * speed / ticks
        now = time.monotonic()
        due = max(due + dt, now - _MOST_SECONDS_BEHIND)
        time.sleep(max(due - now, 0.0))


TICK_SECONDS: Final = 0.05
_NO_OUTPUT: Final = logging.NullHandler()


@dataclass(frozen=True, slots=True)
class ScheduledChange:
    """At `t`, the world sets a fact of every agent."""

    t: float
    fact: str
    value: Value


class HeadlessSimulation:
    """Agents that each have their own facts. Subscribe to `crowd`, then `run`."""

    def __init__(
        self,
        domain: Domain,
        *,
        facts: Mapping[str, Value] | None = None,
        agents: int = 1,
        disturbances: Iterable[ScheduledChange] = (),
    ) -> None:
        self._due = deque(sorted(disturbances, key=lambda disturbance: disturbance.t))
        for disturbance in self._due:
            domain.schema.fact(disturbance.fact).accept(disturbance.value)
        brain = Brain[None](domain, keep_promises=True)
        brain.behaviour("*")(_take_its_time)
        self.crowd = Crowd()
        for _ in range(agents):
            self.crowd.add(brain, None, facts=facts)

    def run(self, seconds: float) -> None:
        """As fast as it can, until the crowd's time is `seconds`."""
        self._begin()
        while self._has_time(seconds):
            self._tick()

    def run_listening(self, seconds: float) -> None:
        """Likewise, but in real time, and the studio can attach."""
        with listen(self.crowd, markers=self.markers, allow=Control) as link:
            self._begin()
            for dt in real_time_ticks(TICK_SECONDS, link):
                if not self._has_time(seconds, dt):
                    return
                self._tick(dt)

    def markers(self) -> Iterator[Marker]:
        """The domain's targets that have a position, and with them the agents, who never move."""
        agents = list(self.crowd.agents.values())
        kinds = agents[0].domain.targets if agents else {}
        places = {}
        for kind, targets in kinds.items():
            for name, target in targets.items():
                if target.position:
                    places[name] = target.position[0], target.position[1]
                    yield Marker(places[name], name, kind.lower())
        for agent in agents if places else ():
            aim = places.get(split_variant(agent.action or "", agent.domain.actions)[1] or "")
            x, y, *_ = agent.position
            yield Marker((x, y), agent.name, "worker", aim, agent.name)

    def _has_time(self, seconds: float, dt: float = TICK_SECONDS) -> bool:
        return round(self.crowd.time + dt, 6) <= seconds

    def _begin(self) -> None:
        """Agents first plan at time 0, and know of the disturbances at that time."""
        self._disturb()
        self.crowd.tick(0.0)

    def _tick(self, dt: float = TICK_SECONDS) -> None:
        self.crowd.tick(dt)
        self._disturb()

    def _disturb(self) -> None:
        while self._due and self._due[0].t <= self.crowd.time:
            disturbance = self._due.popleft()
            for agent in self.crowd.agents.values():
                try:
                    agent.facts[disturbance.fact] = disturbance.value
                except GoapError as error:  # The studio has pushed a domain that it does not fit.
                    agent.note(str(error))


def silence_tracebacks() -> None:
    """Print no traceback for a callable that raises. Its event says what failed."""
    logging.getLogger("goap").addHandler(_NO_OUTPUT)


def _take_its_time(_: None, step: Step) -> Waiting:
    return step.wait(step.action.duration, progress=1)

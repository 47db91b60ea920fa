"""Runs a domain with no game: an action takes its `duration`, then its effects become real."""

from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Final

from goap.agent.brain import Brain
from goap.agent.crowd import Crowd
from goap.agent.step import Step, Waiting
from goap.link import listen
from goap.model.casting import roles
from goap.model.domain import Domain
from goap.model.values import Value
from goap.simulation.pacing import frames

TICK_SECONDS: Final = 0.05


@dataclass(frozen=True, slots=True)
class Disturbance:
    """At `t`, the world sets a fact of every agent."""

    t: float
    fact: str
    value: Value


class Rehearsal:
    """Agents that each have their own facts. Subscribe to `crowd`, then `run`."""

    def __init__(
        self,
        domain: Domain,
        *,
        facts: Mapping[str, Value] | None = None,
        agents: int = 1,
        disturbances: Iterable[Disturbance] = (),
    ) -> None:
        self._due = deque(sorted(disturbances, key=lambda disturbance: disturbance.t))
        for disturbance in self._due:
            domain.schema.fact(disturbance.fact).accept(disturbance.value)
        brain = Brain[None](domain, keep_promises=True)
        for action in domain.actions:
            brain.behaviour(action)(_take_its_time)
        for kind in {role.kind for role in roles(domain)}.difference(domain.targets):
            brain.provider(kind)(lambda _: ())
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
        with listen(self.crowd, pausable=True):
            self._begin()
            for _ in frames(TICK_SECONDS):
                if not self._has_time(seconds):
                    return
                self._tick()

    def _has_time(self, seconds: float) -> bool:
        return round(self.crowd.time + TICK_SECONDS, 6) <= seconds

    def _begin(self) -> None:
        """Agents first plan at time 0, and know of the disturbances at that time."""
        self._disturb()
        self.crowd.tick(0.0)

    def _tick(self) -> None:
        self.crowd.tick(TICK_SECONDS)
        self._disturb()

    def _disturb(self) -> None:
        while self._due and self._due[0].t <= self.crowd.time:
            disturbance = self._due.popleft()
            for agent in self.crowd.agents.values():
                agent.facts[disturbance.fact] = disturbance.value


def _take_its_time(_: None, step: Step) -> Waiting:
    return step.wait(step.action.duration, progress=1)

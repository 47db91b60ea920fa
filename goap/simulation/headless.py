"""Runs a domain with no game: each action takes its `duration`, and then its effects apply."""

import logging
import math
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Final, Self

from goap.agent.agent import context_of
from goap.agent.brain import Brain
from goap.agent.crowd import Crowd
from goap.agent.step import Step, Waiting
from goap.errors import CancelledError, GoapError
from goap.expr.values import Value
from goap.link import Control, Listener, Marker, listen
from goap.model.declarations import DomainTest
from goap.model.domain import Domain
from goap.model.targets import split_variant
from goap.search.problem import Cancelled, WhatIf, never_cancelled
from goap.simulation.world import World

_MAX_SECONDS_BEHIND: Final = 0.25
TICK_SECONDS: Final = 0.05
_NO_OUTPUT: Final = logging.NullHandler()


@dataclass(frozen=True, slots=True)
class ScheduledChange:
    """Sets one fact of every agent at the time `t`."""

    t: float
    fact: str
    value: Value


class HeadlessSimulation:
    """A crowd of agents with no game, each with its own facts. Subscribe to `crowd`, then `run`."""

    def __init__(
        self,
        domain: Domain,
        *,
        facts: Mapping[str, Value] | None = None,
        agents: int = 1,
        changes: Iterable[ScheduledChange] = (),
        seed: int = 0,
    ) -> None:
        self._changes = deque(sorted(changes, key=lambda change: change.t))
        for change in self._changes:
            domain.schema.fact(change.fact).accept(change.value)
        brain = Brain[None](domain, keep_promises=True)
        brain.behaviour("*")(_wait_for_duration)
        self.crowd = Crowd()
        for _ in range(agents):
            self.crowd.add(brain, None, facts=facts)
        self.world = World([*map(context_of, self.crowd.agents.values())], seed)

    @classmethod
    def from_what_if(cls, domain: Domain, what_if: WhatIf, **options: Any) -> Self:
        """Return a simulation that starts from the what-if's facts, mode, costs and targets."""
        problem = what_if.apply(domain)
        facts = {n: v for n, v in problem.state.items() if n not in domain.schema.beliefs}
        simulation = cls(problem.domain, facts=facts, **options)
        for agent in simulation.crowd.agents.values():
            for action in what_if.disabled:  # `Agent.disable` takes no variant.
                context_of(agent).availability.disable_action(action)
        return simulation

    @classmethod
    def from_test(cls, domain: Domain, test: DomainTest) -> Self:
        """Return the simulation that a test with `run` describes."""
        changes = [ScheduledChange(t, *pair) for t in test.at for pair in test.at[t].items()]
        return cls.from_what_if(domain, WhatIf.of(test), changes=changes, seed=test.seed)

    def run(self, seconds: float, cancelled: Cancelled = never_cancelled) -> None:
        """Run as fast as possible, until the crowd's time is `seconds`."""
        deque(self.ticks(seconds, cancelled), maxlen=0)

    def ticks(self, seconds: float, cancelled: Cancelled = never_cancelled) -> Iterator[float]:
        """Run, and yield the time after each tick. Raises `CancelledError` if cancelled."""
        self._begin()
        yield self.crowd.time
        while self._has_time(seconds):
            if cancelled():
                raise CancelledError("the run was cancelled")
            self._tick()
            yield self.crowd.time

    def run_listening(self, seconds: float) -> None:
        """Run in real time until the crowd's time is `seconds`, and let the studio attach."""
        with listen(self.crowd, markers=self.markers, allow=Control) as link:
            self._begin()
            for dt in real_time_ticks(TICK_SECONDS, link):
                if not self._has_time(seconds, dt):
                    return
                self._tick(dt)

    def markers(self) -> Iterator[Marker]:
        """Yield markers for the targets that have a position and, if any do, for the agents."""
        agents = list(self.crowd.agents.values())
        kinds = agents[0].domain.targets if agents else {}
        places = {}
        for kind, targets in kinds.items():
            for name, target in targets.items():
                if target.position:
                    places[name] = target.position[0], target.position[1]
                    yield Marker(places[name], name, kind.lower())
        for agent in agents if places else ():
            destination = places.get(
                split_variant(agent.action or "", agent.domain.actions)[1] or ""
            )
            x, y, *_ = agent.position
            yield Marker((x, y), agent.name, "worker", destination, agent.name)

    def _has_time(self, seconds: float, dt: float = TICK_SECONDS) -> bool:
        return round(self.crowd.time + dt, 6) <= seconds

    def _begin(self) -> None:
        """Apply the changes for time 0, and then let the agents make their first plans."""
        self._apply_due_changes()
        self.crowd.tick(0.0)

    def _tick(self, dt: float = TICK_SECONDS) -> None:
        self.crowd.tick(dt)
        self.world.advance(self.crowd.time)
        self._apply_due_changes()

    def _apply_due_changes(self) -> None:
        while self._changes and self._changes[0].t <= self.crowd.time:
            change = self._changes.popleft()
            for agent in self.crowd.agents.values():
                try:
                    agent.facts[change.fact] = change.value
                except GoapError as error:  # The studio has pushed a domain that it does not fit.
                    agent.note(str(error))


def real_time_ticks(dt: float, link: Listener) -> Iterator[float]:
    """Yield the length of each tick for ever, sleeping to keep to real time at the link's speed.

    No tick is longer than `dt`. After a stall, it does not hurry to catch up.
    """
    due = time.monotonic()
    while True:
        speed = link.speed
        ticks = math.ceil(speed)
        for _ in range(ticks):
            yield dt * speed / ticks
        now = time.monotonic()
        due = max(due + dt, now - _MAX_SECONDS_BEHIND)
        time.sleep(max(due - now, 0.0))


def silence_tracebacks() -> None:
    """Stop printing tracebacks for callables that raise. Their events still say what failed."""
    logging.getLogger("goap").addHandler(_NO_OUTPUT)


@contextmanager
def quiet_log() -> Iterator[None]:
    """Do not print the agents' warnings in the `with` block, unless the program set up logging."""
    log, handler = logging.getLogger("goap"), logging.NullHandler()
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


def _wait_for_duration(_: None, step: Step) -> Waiting:
    return step.wait(step.action.duration, progress=1)

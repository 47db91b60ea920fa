"""A crowd: the agents of one game, their clock and their event stream."""

import math
from collections.abc import Callable, Mapping
from itertools import count
from types import MappingProxyType
from typing import Any, TypeVar

from goap.agent.agent import Agent
from goap.agent.brain import Brain, wiring_of
from goap.agent.events import AgentRemoved, Reason, Snapshot
from goap.agent.mind import Mind
from goap.agent.pursuit import Ending
from goap.agent.reporting import EventStream, Reporter, Subscriber
from goap.model.errors import GoapError

Owner = TypeVar("Owner")


class Crowd:
    """Runs agents, of one domain or of several, in the order in which they were added."""

    def __init__(self) -> None:
        self._agents: dict[str, Agent[Any]] = {}
        self._minds: dict[str, Mind] = {}
        self._stream = EventStream()
        self._gates: list[Callable[[], bool]] = []
        self._numbers = count(1)
        self._seconds = 0.0
        self._ticking = False
        self._leaving: dict[str, None] = {}

    @property
    def time(self) -> float:
        """The sum of the ticks so far, to the microsecond."""
        return self._stream.t

    @property
    def agents(self) -> Mapping[str, Agent[Any]]:
        return MappingProxyType(self._agents)

    def add(
        self,
        brain: Brain[Owner],
        owner: Owner,
        *,
        name: str | None = None,
        facts: Mapping[Any, object] | None = None,
    ) -> Agent[Owner]:
        """Give the game's object a mind. `facts`, by name or handle, replace initial values."""
        wiring = wiring_of(brain)
        if name is None:
            names = (f"{brain.domain.name} {number}" for number in self._numbers)
            name = next(free for free in names if free not in self._agents)
        if name in self._agents:
            raise GoapError(f"there is already an agent named '{name}'")
        mind = Mind(wiring, owner, brain.domain.state(facts), Reporter(self._stream, name))
        agent = Agent(name, owner, mind)
        self._agents[name], self._minds[name] = agent, mind
        self._stream.publish(mind.snapshot())
        return agent

    def remove(self, agent: Agent[Any]) -> None:
        """Cancel what it is doing, and forget it. During a tick, this waits for the tick's end."""
        if self._agents.get(agent.name) is not agent:
            raise GoapError(f"'{agent.name}' is not in this crowd")
        self._leaving[agent.name] = None
        if not self._ticking:
            with self._stream.held():
                self._see_off()

    def tick(self, dt: float) -> None:
        """Let `dt` seconds pass. Subscribers are told what happened once every agent has run."""
        if not 0 <= dt < math.inf:
            raise GoapError(f"a tick takes a finite number of seconds, 0 or more, not {dt}")
        if self._ticking:
            raise GoapError("a crowd cannot be ticked from within its own tick")
        if False in [gate() for gate in self._gates]:
            return
        self._seconds += float(dt)
        self._stream.t = round(self._seconds, 6)
        with self._stream.held():
            self._ticking = True
            try:
                for name, mind in list(self._minds.items()):
                    if name not in self._leaving:
                        mind.tick(dt)
            finally:
                self._ticking = False
            self._see_off()

    def subscribe(self, subscriber: Subscriber) -> Callable[[], None]:
        """Call `subscriber` with a snapshot of each agent, then with every event from now on.

        Returns the function that ends the subscription.
        """
        self._stream.subscribe(subscriber, self.snapshots())
        return lambda: self._stream.unsubscribe(subscriber)

    def snapshots(self) -> list[Snapshot]:
        return [mind.snapshot() for mind in self._minds.values()]

    def gate(self, ask: Callable[[], bool]) -> Callable[[], None]:
        """Call `ask` before every tick, and skip the tick if it returns False.

        This is how the link is pumped. Returns the function that takes the gate away.
        """
        self._gates = [*self._gates, ask]

        def remove() -> None:
            self._gates = [gate for gate in self._gates if gate is not ask]

        return remove

    def _see_off(self) -> None:
        while self._leaving:
            name = next(iter(self._leaving))
            del self._leaving[name], self._agents[name]
            self._minds.pop(name).end(Ending(Reason.ABORTED, "the agent was removed"))
            self._stream.publish(AgentRemoved(self.time, name))

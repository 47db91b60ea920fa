"""A crowd: the agents of one game, their clock, their budget and their event stream."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from time import perf_counter
from typing import Any, TypeVar

from goap.agent.agent import Agent
from goap.agent.availability import Availability
from goap.agent.brain import Brain, compile_brain
from goap.agent.context import AgentContext, CrowdContext
from goap.agent.controller import AgentController, Will
from goap.agent.event_stream import Subscriber
from goap.agent.events import AgentRemoved, AgentSnapshot, Reason
from goap.agent.executor import EndReason
from goap.agent.gc_threshold import CrowdSize
from goap.agent.goal_selector import checked_limits
from goap.agent.modes import ModeMachine
from goap.agent.reload import BrainVersions, migrate_state, successor_of
from goap.agent.saving import restore
from goap.agent.scheduler import PlanningLoad, PlanningQueue
from goap.agent.timers import check_interval, phase_of
from goap.errors import CallbackError, GoapError, look_up
from goap.model.domain import Domain
from goap.model.ids import MappingById, id_of, text_of
from goap.model.state import name_of
from goap.search.cache import PlanCache

Owner = TypeVar("Owner")


class Crowd:
    """Runs agents, of one domain or of several, in the order in which they were added.

    In each tick every agent senses and acts; then those that want a plan search, in turn, until
    the budget is spent: a turn counts as 100 expansions, besides those that it makes. With no
    budget given, a crowd of more than 32 gets one that follows the game time that passes.
    `cache_size` is how many searches are kept for reuse.
    """

    def __init__(
        self,
        *,
        expansions_per_tick: float | None = None,
        agents_per_tick: int | None = None,
        cache_size: int = 1024,
    ) -> None:
        queue = PlanningQueue(expansions_per_tick, agents_per_tick)
        self._commons = CrowdContext(queue, PlanCache(cache_size) if cache_size > 0 else None)
        self._agents: dict[str, Agent[Any]] = {}
        self._minds: dict[str, AgentController] = {}
        self._gates: list[Callable[[], bool]] = []
        self._numbers, self._serials = count(1), count()
        self._seconds = 0.0
        self._ticks, self._expansions, self._planning = 0, 0, 0.0
        self._editions = BrainVersions()
        self._size = CrowdSize()

    @property
    def time(self) -> float:
        """The sum of the ticks so far, to the microsecond."""
        return self._commons.stream.t

    @property
    def agents(self) -> Mapping[Any, Agent[Any]]:
        """By name. An id's text, as events give it, finds the agent too."""
        return MappingById(self._agents)

    @property
    def claims(self) -> Mapping[Any, tuple[Any, ...]]:
        """The agents that hold each reserved target."""
        held = self._commons.reservations.held(self.time)
        return {id_of(target): tuple(map(id_of, agents)) for target, agents in held.items()}

    @property
    def load(self) -> PlanningLoad:
        commons = self._commons
        counts = len(commons.queue.waiting), commons.searches, commons.cache_hits
        return PlanningLoad(self._expansions, *counts, self._planning, self._ticks)

    @property
    def progress(self) -> dict[str, float]:
        """By agent, to three places: how far each running step has got, if it says."""
        return {
            name: int(done * 1000 + 0.5) / 1000
            for name, mind in self._minds.items()
            if (pursuit := mind.will.pursuit)
            and (performance := pursuit.performance)
            and (done := performance.fraction) is not None
        }

    def add(
        self,
        brain: Brain[Owner],
        owner: Owner,
        *,
        name: Hashable = None,
        facts: Mapping[Any, object] | None = None,
        mode: str | None = None,
        goals: Iterable[str] | None = None,
        every: float = 0.0,
        max_expansions: int | None = None,
        max_depth: int | None = None,
    ) -> Agent[Owner]:
        """Give the game's object a mind.

        `facts`, by name or handle, replace initial values. `goals` are those that it starts with,
        if not all. With `every`, it ticks only that often, and is given the time that has built up.
        """
        wiring = self._editions.latest(own := compile_brain(brain))
        domain = wiring.domain
        if name is None:
            names = (f"{domain.name} {number}" for number in self._numbers)
            name = next(free for free in names if free not in self._agents)
        name = text_of(name)
        if name in self._agents:
            raise GoapError(f"there is already an agent named '{name}'")
        declared = brain.domain  # After a reload, the game still speaks of this one.
        kept = (
            declared.goals
            if goals is None
            else {look_up("goal", g, declared.goals).name for g in goals}
        )
        mode = declared.given(mode=mode).mode
        limits, state = checked_limits(max_expansions, max_depth), declared.state(facts)
        body = AgentContext(own, self._commons, name, owner, state, phase_of(next(self._serials)))
        repertoire = Availability(frozenset(declared.goals).difference(kept), body.report)
        if wiring is not own:
            given = {name_of(fact) for fact in facts or ()}
            body.wiring = wiring
            body.facts.lay_out(migrate_state({n: state[n] for n in given}, domain), wiring.columns)
            repertoire.fit(domain)
        modes = ModeMachine(body, mode if mode in domain.modes else domain.initial_mode)
        mind = AgentController(
            body, Will(body, repertoire, limits), modes, float(check_interval(every))
        )
        body.agent = agent = Agent(owner, mind)
        self._agents[name], self._minds[name] = agent, mind
        self._commons.stream.publish(mind.snapshot())
        return agent

    def remove(self, agent: Agent[Any]) -> None:
        """Cancel what it is doing, and forget it. During a tick, this waits for the tick's end."""
        name = text_of(agent.name)
        if self._agents.get(name) is not agent:
            raise GoapError(f"'{name}' is not in this crowd")

        def see_off() -> None:
            if self._agents.get(name) is agent:
                del self._agents[name]
                mind = self._minds.pop(name)
                mind.halt(EndReason(Reason.ABORTED, "the agent was removed"))
                self._commons.stream.publish(AgentRemoved(self.time, name))
                mind.body.leave()

        self._minds[name].suspend()
        self._commons.when_at_rest(see_off)

    def tick(self, dt: float) -> Mapping[Any, Any]:
        """Let `dt` seconds pass. Gives the commands that were issued, by agent.

        Subscribers are told what happened once every agent has run.
        """
        commons = self._commons
        if not 0 <= dt < math.inf:
            raise GoapError(f"a tick takes a finite number of seconds, 0 or more, not {dt}")
        if commons.busy:
            raise GoapError("a crowd cannot be ticked from within its own tick")
        if self._gates and False in [gate() for gate in self._gates]:
            return {}
        dt = float(dt)
        self._seconds += dt
        self._ticks += 1
        commands: dict[str, object] = {}
        commons.commands = commands
        commons.stream.t = t = round(self._seconds * 1e6) / 1e6
        if len(self._minds) != self._size.agents:
            self._size.set(len(self._minds))
        with commons.stream:
            commons.busy = True
            try:
                for mind in list(self._minds.values()):
                    mind.tick(dt, t)
                commons.searches = commons.cache_hits = self._expansions = 0
                self._planning = 0.0
                if commons.queue.waiting or commons.queue.watching:
                    self._plan(dt)
            finally:
                commons.busy = False
            commons.settle()
            if commons.queue.waiting or commons.queue.overdue:
                commons.queue.note_overdue(t)
            if commons.stream.restrained:
                self._report_restraints()
        return commands

    def reload(self, domain: Domain, *, replaces: str | None = None) -> None:
        """Give an edited domain to the agents of the one with its name, or the name `replaces`.

        They drop their plans, and keep their facts by name. So do agents that are added later. If
        anything that a brain has wired would stop working, `DomainError` says what, and nothing
        changes. During a tick, this waits for the tick's end.
        """
        in_use = {mind.body.wiring for mind in self._minds.values()}
        successors = self._editions.succeed(replaces or domain.name, domain, in_use)

        def change() -> None:
            for mind in list(self._minds.values()):
                if new := successor_of(mind.body.wiring, successors):
                    mind.rewire(new)

        self._commons.when_at_rest(change)

    @contextmanager
    def writing(self, writer: str) -> Iterator[None]:
        """Name `writer` for the facts that the block changes, through bindings too."""
        writer = str(writer)
        self._read_bindings("binding")
        with self._commons.stream.signed(writer):
            yield
        self._read_bindings(writer)

    def stop(self) -> None:
        """Stop every agent."""
        for agent in list(self._agents.values()):
            agent.stop()

    def resume(self) -> None:
        for agent in list(self._agents.values()):
            agent.resume()

    def refresh(self, sensor: str) -> None:
        """Run a sensor now, for every agent that has it. A global one runs once."""
        bodies = [mind.body for mind in self._minds.values()]
        look_up("sensor", sensor, {s.name: s for body in bodies for s in body.wiring.sensors})
        for body in bodies:
            body.expire(lambda each: each.name == sensor)
        for mind in list(self._minds.values()):
            mind.sense()

    def save(self) -> dict[str, Any]:
        """What `Agent.save` gives, by agent."""
        return {str(name): agent.save() for name, agent in self._agents.items()}

    def restore(self, saved: Mapping[Any, Any]) -> None:
        """Restore all the agents that `saved` names, or raise `GoapError` and restore none."""
        if not isinstance(saved, Mapping):
            raise GoapError(f"this is not a saved crowd, but a {type(saved).__name__}")
        minds = [look_up("agent", text_of(name), self._minds) for name in saved]
        restore(self._commons, zip(minds, saved.values(), strict=True))

    def subscribe(self, subscriber: Subscriber) -> Callable[[], None]:
        """Call `subscriber` with a snapshot of each agent, then with every event from now on.

        Returns the function that ends the subscription.
        """
        self._commons.stream.subscribe(subscriber, self.snapshots())
        return lambda: self._commons.stream.unsubscribe(subscriber)

    def snapshots(self) -> list[AgentSnapshot]:
        return [mind.snapshot() for mind in self._minds.values()]

    def add_tick_gate(self, ask: Callable[[], bool]) -> Callable[[], None]:
        """Call `ask` before every tick, and skip the tick if it returns False.

        This is how the link is pumped. Returns the function that takes the gate away.
        """
        self._gates = [*self._gates, ask]

        def remove() -> None:
            self._gates = [gate for gate in self._gates if gate is not ask]

        return remove

    def _plan(self, dt: float) -> None:
        began = perf_counter()
        self._expansions = self._commons.queue.serve(self.time, dt, len(self._minds))
        self._planning = perf_counter() - began

    def _report_restraints(self) -> None:
        stream = self._commons.stream
        names, stream.restrained = stream.restrained, {}
        for mind in filter(None, map(self._minds.get, names)):
            mind.report_restraints()

    def _read_bindings(self, writer: str) -> None:
        with self._commons.stream:
            for mind in list(self._minds.values()):
                if not mind.stopped:
                    with suppress(CallbackError):  # The agent reports it in its next tick.
                        mind.body.facts.read_bindings(writer)

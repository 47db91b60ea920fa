"""`Crowd`: the agents of one game, with their clock, planning budget and event stream."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import deepcopy
from functools import cache
from itertools import count
from time import perf_counter
from typing import Any, TypeVar

from goap.agent.agent import Agent
from goap.agent.brain import Brain, compile_brain
from goap.agent.compiled_brain import CompiledBrain
from goap.agent.context import AgentContext, CrowdContext
from goap.agent.controller import STOPPED, AgentController
from goap.agent.domain_edit import DomainEdit, migrate_state
from goap.agent.event_stream import Subscriber
from goap.agent.events import AgentRemoved, AgentSnapshot, Reason, RestrictionsChanged
from goap.agent.executor import EndReason
from goap.agent.gc_threshold import ThresholdShare
from goap.agent.goal_selector import checked_limits
from goap.agent.planning_queue import PlanningLoad, PlanningQueue
from goap.agent.reload import BrainVersions, replacement_for
from goap.agent.saving import TARGETS_KEY, restore
from goap.agent.timers import check_interval, phase_of
from goap.agent.travel import find_travel_mistakes
from goap.errors import CallbackError, DomainError, GoapError, Problem, look_up
from goap.model.domain import Domain
from goap.model.ids import MappingById, id_of, text_of
from goap.model.state import name_of
from goap.search.cache import PlanCache

Owner = TypeVar("Owner")


class Crowd:
    """Runs agents, of one domain or of several, in the order in which they were added.

    In each tick, every agent senses and acts. Then those that need a plan search in turn, until the
    budget is spent. A turn counts as 100 expansions, besides those that it makes. If no budget is
    given, a crowd gets one in proportion to the game time that passes, if it has more than 32
    agents or searches among targets. `cache_size` is how many search results are kept for reuse.
    """

    def __init__(
        self,
        *,
        expansions_per_tick: float | None = None,
        agents_per_tick: int | None = None,
        cache_size: int = 1024,
    ) -> None:
        queue = PlanningQueue(expansions_per_tick, agents_per_tick)
        self._context = CrowdContext(queue, PlanCache(cache_size) if cache_size > 0 else None)
        self._agents: dict[str, Agent[Any]] = {}
        self._controllers: dict[str, AgentController] = {}
        self._gates: list[Callable[[], bool]] = []
        self._numbers, self._serials = count(1), count()
        self._seconds = 0.0
        self._ticks, self._expansions, self._planning_seconds = 0, 0, 0.0
        self._brains = BrainVersions()
        self._gc_share = ThresholdShare()

    @property
    def time(self) -> float:
        """The game time in seconds: the sum of all ticks so far, to the microsecond."""
        return self._context.stream.t

    @property
    def agents(self) -> Mapping[Any, Agent[Any]]:
        """The agents by name. The text of an id, as events give it, finds the agent too."""
        return MappingById(self._agents)

    @property
    def claims(self) -> Mapping[Any, tuple[Any, ...]]:
        """The agents that hold each reserved target."""
        active = self._context.reservations.active(self.time)
        return {id_of(target): tuple(map(id_of, agents)) for target, agents in active.items()}

    @property
    def load(self) -> PlanningLoad:
        """How much planning the latest tick did."""
        context = self._context
        counts = len(context.queue.waiting), context.searches, context.cache_hits
        return PlanningLoad(self._expansions, *counts, self._planning_seconds, self._ticks)

    @property
    def progress(self) -> dict[str, float]:
        """The progress of each agent's running step, to three decimals, if the step reports it."""
        return {
            name: int(done * 1000 + 0.5) / 1000
            for name, controller in self._controllers.items()
            if (executor := controller.executor)
            and (running := executor.running)
            and (done := running.fraction) is not None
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
        """Create an agent that controls the game's object `owner`.

        `facts`, by name or handle, replace initial values. `goals` limits the goals that it starts
        with. With `every`, the agent ticks only at that interval, and gets all the time since its
        last tick.
        """
        original = compile_brain(brain)
        latest = self._brains.latest(original)
        domain, declared = latest.domain, brain.domain  # They differ after a reload.
        _check_owner(latest, owner)
        name = self._new_name(domain) if name is None else text_of(name)
        if name in self._agents:
            raise GoapError(f"there is already an agent named '{name}'")
        if name == TARGETS_KEY:
            raise GoapError(f"an agent cannot be named '{name}', which saved data uses")
        if goals is not None:
            goals = frozenset(look_up("goal", goal, declared.goals).name for goal in goals)
        mode = declared.given(mode=mode).mode
        limits, state = checked_limits(max_expansions, max_depth), declared.state(facts)
        phase = phase_of(next(self._serials))
        context = AgentContext(original, self._context, name, owner, state, phase, goals)
        if latest is not original:
            given = {fact: state[fact] for fact in map(name_of, facts or ())}
            context.change_domain(latest, migrate_state(given, domain), {})
        mode = mode if mode in domain.modes else domain.initial_mode
        controller = AgentController(context, limits, mode, float(check_interval(every)))
        context.public = agent = Agent(owner, controller)
        self._agents[name], self._controllers[name] = agent, controller
        controller.publish_snapshot()
        return agent

    def remove(self, agent: Agent[Any]) -> None:
        """End the agent's plan, and remove the agent. During a tick, this happens at its end."""
        name = text_of(agent.name)
        if self._agents.get(name) is not agent:
            raise GoapError(f"'{name}' is not in this crowd")

        def finish_removal() -> None:
            if self._agents.get(name) is agent:
                del self._agents[name]
                controller = self._controllers.pop(name)
                controller.stop(EndReason(Reason.ABORTED, "the agent was removed"))
                self._context.stream.publish(AgentRemoved(self.time, name))
                controller.context.mark_removed()

        self._controllers[name].suspend()
        self._context.defer(finish_removal)

    def tick(self, dt: float) -> Mapping[Any, Any]:
        """Run every agent for `dt` seconds. Return the commands that were issued, by agent.

        Subscribers receive the events after all agents have run.
        """
        context = self._context
        if not 0 <= dt < math.inf:
            raise GoapError(f"a tick takes a finite number of seconds, 0 or more, not {dt}")
        if context.busy:
            raise GoapError("a crowd cannot be ticked from within its own tick")
        if self._gates and False in [gate() for gate in self._gates]:
            return {}
        dt = float(dt)
        self._seconds += dt
        self._ticks += 1
        commands: dict[str, object] = {}
        context.commands = commands
        context.stream.t = t = round(self._seconds * 1e6) / 1e6
        if len(self._controllers) != self._gc_share.agents:
            self._gc_share.resize(len(self._controllers))
        with context.stream:
            context.busy = True
            try:
                for controller in list(self._controllers.values()):
                    controller.tick(dt, t)
                self._plan(dt)
            finally:
                context.busy = False
            context.run_deferred()
            if context.queue.waiting or context.queue.overdue:
                context.queue.update_overdue(t)
            if context.stream.restricted_agents:
                self._report_restrictions()
        return commands

    def reload(self, domain: Domain, *, replaces: str | None = None) -> None:
        """Give an edited domain to the agents whose domain has its name, or the name `replaces`.

        They keep their facts by name, and their plans unless the edit breaks them or makes others
        win. Agents that are added later get the edited domain too. If anything registered on a
        brain would stop working, `DomainError` says what, and nothing changes. During a tick, this
        happens at its end.
        """
        in_use = {controller.context.brain for controller in self._controllers.values()}
        replacements = self._brains.reload(
            replaces or domain.name, domain, in_use, self._check_owners
        )

        def change() -> None:
            edit_between = cache(DomainEdit)
            for controller in list(self._controllers.values()):
                if new := replacement_for(old := controller.context.brain, replacements):
                    controller.reload(edit_between(old, new))

        self._context.defer(change)

    @contextmanager
    def writing(self, writer: str) -> Iterator[None]:
        """Report `writer` as the cause of each fact change in the `with` block, bound facts too."""
        writer = str(writer)
        self._read_bindings("binding")
        with self._context.stream.writing(writer):
            yield
        self._read_bindings(writer)

    def stop(self) -> None:
        """Stop every agent."""
        for agent in list(self._agents.values()):
            agent.stop()

    def resume(self) -> None:
        """Resume every agent."""
        for agent in list(self._agents.values()):
            agent.resume()

    def refresh(self, sensor: str) -> None:
        """Run a sensor now, for every agent that has it. A global sensor runs once."""
        agents = [controller.context for controller in self._controllers.values()]
        look_up("sensor", sensor, {s.name: s for agent in agents for s in agent.brain.sensors})
        for agent in agents:
            agent.sensors.make_due(lambda each: each.name == sensor)
        for controller in list(self._controllers.values()):
            controller.sense()

    def save(self) -> dict[str, Any]:
        """Return the result of `Agent.save` for every agent, by name.

        If effects can change listed targets, one more entry holds their attributes.
        """
        saved = {str(name): agent.save() for name, agent in self._agents.items()}
        brains = {controller.context.brain for controller in self._controllers.values()}
        values = self._context.listed_targets.values
        if values or any(brain.stores_attributes for brain in brains):
            saved[TARGETS_KEY] = deepcopy(values)
        return saved

    def restore(self, saved: Mapping[Any, Any]) -> None:
        """Restore all the agents that `saved` names, or raise `GoapError` and restore none."""
        if not isinstance(saved, Mapping):
            raise GoapError(f"this is not a saved crowd, but a {type(saved).__name__}")
        saves = [
            (look_up("agent", text_of(name), self._controllers), data)
            for name, data in saved.items()
            if name != TARGETS_KEY
        ]
        restore(self._context, saves, saved.get(TARGETS_KEY))

    def subscribe(self, subscriber: Subscriber) -> Callable[[], None]:
        """Call `subscriber` with a snapshot of each agent, then with every event from now on.

        Returns the function that ends the subscription.
        """
        self._context.stream.subscribe(subscriber, self.snapshots())
        return lambda: self._context.stream.unsubscribe(subscriber)

    def snapshots(self) -> list[AgentSnapshot]:
        """Return an event with the whole current state of each agent."""
        return [controller.snapshot() for controller in self._controllers.values()]

    def add_tick_gate(self, gate: Callable[[], bool]) -> Callable[[], None]:
        """Call `gate` before every tick, and skip the tick if it returns False.

        The debugger's link uses this to handle requests and to pause. Returns the function that
        removes the gate.
        """
        self._gates = [*self._gates, gate]

        def remove() -> None:
            self._gates = [each for each in self._gates if each is not gate]

        return remove

    def _new_name(self, domain: Domain) -> str:
        names = (f"{domain.name} {number}" for number in self._numbers)
        return next(name for name in names if name not in self._agents)

    def _check_owners(self, replacements: Mapping[CompiledBrain, CompiledBrain]) -> None:
        for agent in (controller.context for controller in self._controllers.values()):
            if agent.brain in replacements:
                _check_owner(replacements[agent.brain], agent.owner)

    def _plan(self, dt: float) -> None:
        """Let the waiting agents plan within this tick's budget, and record the work and time."""
        context, queue = self._context, self._context.queue
        context.searches = context.cache_hits = self._expansions = 0
        self._planning_seconds = 0.0
        if queue.waiting or queue.watching:
            began = perf_counter()
            self._expansions = queue.serve(self.time, dt, len(self._controllers))
            self._planning_seconds = perf_counter() - began

    def _report_restrictions(self) -> None:
        stream = self._context.stream
        names, stream.restricted_agents = stream.restricted_agents, {}
        for controller in filter(None, map(self._controllers.get, names)):
            agent = controller.context
            overrides = agent.availability.override_entries()
            agent.report(
                RestrictionsChanged, controller.restrictions(), overrides, controller.ignored_goals
            )

    def _read_bindings(self, writer: str) -> None:
        with self._context.stream:
            for controller in list(self._controllers.values()):
                if controller.state is not STOPPED:
                    with suppress(CallbackError):  # The agent reports it in its next tick.
                        controller.context.facts.read_bindings(writer)


def _check_owner(brain: CompiledBrain, owner: object) -> None:
    """Raise `DomainError` if `owner` lacks something that the brain needs."""
    if mistakes := find_travel_mistakes(brain, owner):
        raise DomainError(*(Problem(f"{brain.domain.name}: {text}") for text in mistakes))

"""The data that the parts of the runtime share: one context for a crowd, and one for each agent."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from goap.agent.availability import Availability
from goap.agent.blackboard import RuntimeBlackboard
from goap.agent.callbacks import call
from goap.agent.compiled_brain import CompiledBrain, Hook
from goap.agent.event_stream import EventStream, Reporter
from goap.agent.listed_targets import ListedTargets
from goap.agent.memory import RuntimeMemory
from goap.agent.planning_queue import PlanningQueue
from goap.agent.reservations import Reservations
from goap.agent.sensors import GlobalSensorCache, SensorRunner
from goap.expr.values import MAX_FLOAT
from goap.model.declarations import Action, Goal
from goap.model.ids import id_of
from goap.model.state import State
from goap.model.targets import Point, distance, to_point
from goap.search.cache import PlanCache


@dataclass(slots=True)
class CrowdContext:
    """What all the agents of one crowd share."""

    queue: PlanningQueue
    cache: PlanCache | None
    stream: EventStream = field(default_factory=EventStream)
    reservations: Reservations = field(default_factory=Reservations)
    listed_targets: ListedTargets = field(default_factory=ListedTargets)
    global_sensors: GlobalSensorCache = field(default_factory=GlobalSensorCache)
    commands: dict[str, object] = field(default_factory=dict)
    """The commands that were issued in this tick, by the agent's id."""
    busy: bool = False
    """True while agents are running, when a behaviour may be in the middle of its code."""
    searches: int = 0
    cache_hits: int = 0
    """How many goals were searched, and how many were found in the cache, in this tick."""
    warned_goals: set[tuple[str, str]] = field(default_factory=set)
    """Each (domain, goal) whose lack of a plan has been logged as a warning."""
    _deferred: list[Callable[[], None]] = field(default_factory=list)

    def count_searches(self, searches: int, cache_hits: int) -> None:
        self.searches += searches
        self.cache_hits += cache_hits

    def defer(self, change: Callable[[], None]) -> None:
        """Call `change` now or, if agents are running, at the end of the tick."""
        self._deferred.append(change)
        if not self.busy:
            self.run_deferred()

    def run_deferred(self) -> None:
        if self._deferred:
            with self.stream:
                self.busy = True
                try:
                    while self._deferred:
                        self._deferred.pop(0)()
                finally:
                    self.busy = False


class AgentContext:
    """One agent's data: its owner, brain, facts, memory, sensors and available actions."""

    __slots__ = (
        "availability", "brain", "crowd", "facts", "id", "memory", "name", "owner", "phase",
        "public", "report", "sensors", "stored_position", "stream",
    )  # fmt: skip

    def __init__(
        self,
        brain: CompiledBrain,
        crowd: CrowdContext,
        name: str,
        owner: Any,
        state: State,
        phase: float,
        listed_goals: frozenset[str] | None,
    ) -> None:
        self.brain = brain
        self.crowd = crowd
        self.stream = crowd.stream
        self.id = id_of(name)
        """The agent's id as the game gave it. `name` is its text, which events use."""
        self.name = name
        self.owner = owner
        self.phase = phase
        """The fraction of an interval by which the agent's timers are late, to spread the load."""
        self.stored_position: Point | None = None
        """Where travel has taken an agent that no game moves. None before it first travels."""
        self.public: Any = None
        """The `Agent` that sensors, hooks and policies receive. None once it has been removed."""
        self.report = Reporter(crowd.stream, name)
        self.facts = RuntimeBlackboard(state, owner, brain.layout, self.report)
        self.memory = RuntimeMemory(brain.memory_rules, crowd.stream, self.position)
        self.sensors = SensorRunner(brain.sensors, self.facts, crowd.global_sensors, phase)
        self.availability = Availability(brain.domain, listed_goals, self.report)

    @property
    def is_removed(self) -> bool:
        return self.public is None

    def position(self) -> Point:
        """Return the position from the brain's function, or else the owner, or else the domain."""
        return self.stored_position or call("`position`", self._read_position)

    def measure(self, start: Point, end: Point) -> float:
        """Return the game's path length, or else the straight distance; infinity if no way."""
        return call("`distance`", self._read_distance, start, end)

    def sense(self) -> None:
        """Update facts from bindings, due sensors and memory."""
        brain = self.brain
        if brain.layout.bound:
            self.facts.read_bindings()
        if brain.sensors:
            self.sensors.run_due(self.stream.t, self.owner, self.public, self.report)
        if brain.memory_rules:
            keys = brain.config.memory_keys
            call("the memory", self.memory.update_facts, self.facts, keys, self.report)

    def run_hooks(self, name: str, hooks: Iterable[Hook]) -> None:
        """Call the `Brain.after` functions of the action or goal `name`."""
        for hook in hooks:
            with self.stream.writing(name):
                call(f"the hook after {name}", hook, self.owner, self.public)

    def change_domain(
        self, brain: CompiledBrain, state: State, unchanged: Mapping[str, Action | Goal]
    ) -> None:
        """Switch to the brain of a reloaded domain, with `state` as the facts.

        Only the `unchanged` actions and goals keep their cooldowns and back-offs.
        """
        self.brain = brain
        self.facts.change_layout(state, brain.layout)
        self.memory.change_rules(brain.memory_rules)
        self.sensors.make_due()
        self.availability.adapt_to(brain.domain, unchanged)

    def mark_removed(self) -> None:
        """Detach the agent from its crowd, so that nothing more is reported about it."""
        self.public = None
        self.report.stream = EventStream()

    def _read_distance(self, start: Point, end: Point) -> float:
        measure = self.brain.config.travel.distance
        length = distance(start, end) if measure is None else measure(self.owner, start, end)
        if length is not None and not hasattr(length, "__float__"):
            raise TypeError(f"it gave {type(length).__name__}, not a number or None")
        if length is None or length > MAX_FLOAT:
            return math.inf
        if not length >= 0:
            raise ValueError(f"a distance is 0 or more, not {length}")
        return float(length)

    def _read_position(self) -> Point:
        locate = self.brain.config.position
        if locate is not None:
            return to_point(locate(self.owner))
        if isinstance(getattr(type(self.owner), "position", None), property):
            given = self.owner.position  # A default would hide an AttributeError in the property.
        else:
            given = getattr(self.owner, "position", None)
        if given is None and not (self.brain.go_actions and self.brain.can_move(self.owner)):
            return self.brain.domain.position
        return to_point(given)

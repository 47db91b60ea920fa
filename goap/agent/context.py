"""An agent's game object, with the facts, memory and sensors that follow it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from goap.agent.blackboard import RuntimeBlackboard
from goap.agent.callbacks import call
from goap.agent.compiled_brain import CompiledBrain
from goap.agent.event_stream import EventStream, Reporter
from goap.agent.memory import RuntimeMemory
from goap.agent.reservations import Reservations
from goap.agent.scheduler import PlanningQueue
from goap.agent.sensors import GlobalSensorCache, Sensor, SensorRunner
from goap.model.ids import id_of
from goap.model.state import State
from goap.model.targets import Point, to_point
from goap.search.cache import PlanCache

# MERGED: What the agents of one crowd share.


@dataclass(slots=True)
class CrowdContext:
    queue: PlanningQueue
    cache: PlanCache | None
    stream: EventStream = field(default_factory=EventStream)
    reservations: Reservations = field(default_factory=Reservations)
    bulletins: GlobalSensorCache = field(default_factory=GlobalSensorCache)
    commands: dict[str, object] = field(default_factory=dict)
    """Of this tick, by agent."""
    busy: bool = False
    """Agents are running, so a behaviour may be in the middle of its work."""
    searches: int = 0
    cache_hits: int = 0
    """Both count this tick's."""
    _postponed: list[Callable[[], None]] = field(default_factory=list)

    def when_at_rest(self, change: Callable[[], None]) -> None:
        """Make a change that may cancel a behaviour: now, or at the end of the tick."""
        self._postponed.append(change)
        if not self.busy:
            self.settle()

    def settle(self) -> None:
        if self._postponed:
            with self.stream:
                self.busy = True
                try:
                    while self._postponed:
                        self._postponed.pop(0)()
                finally:
                    self.busy = False


class AgentContext:
    __slots__ = (
        "agent", "commons", "facts", "memory", "name", "owner", "phase", "report", "senses",
        "wiring",
    )  # fmt: skip

    def __init__(
        self,
        wiring: CompiledBrain,
        commons: CrowdContext,
        name: str,
        owner: Any,
        state: State,
        phase: float,
    ) -> None:
        self.wiring = wiring
        self.commons = commons
        self.name = id_of(name)
        """As the game gave it. Events use its text, `report.agent`."""
        self.owner = owner
        self.phase = phase
        self.agent: Any = None
        """What the game's sensors, hooks and policies are given."""
        self.report = Reporter(commons.stream, name)
        self.facts = RuntimeBlackboard(state, owner, wiring.columns, self.report)
        self.memory = RuntimeMemory(wiring.parts.retentions, commons.stream, self.position)
        self.senses = SensorRunner(wiring.sensors, self.facts, commons.bulletins, phase)

    def position(self) -> Point:
        """What the brain's `position` gives, or else the object's, or else the domain's."""
        return call("`position`", self._locate)

    def _locate(self) -> Point:
        locate = self.wiring.parts.position
        if locate is not None:
            return to_point(locate(self.owner))
        if isinstance(getattr(type(self.owner), "position", None), property):
            given = self.owner.position  # A default would hide an AttributeError in the property.
        else:
            given = getattr(self.owner, "position", None)
        return self.wiring.domain.position if given is None else to_point(given)

    def sense(self) -> None:
        """Update facts from bindings, due sensors and memory."""
        wiring = self.wiring
        if wiring.columns.bound:
            self.facts.read_bindings()
        if wiring.sensors:
            self.senses.run(self.commons.stream.t, self.owner, self.agent, self.report)
        if wiring.parts.retentions:
            call("the memory", self.memory.feed, self.facts, self.report)

    def expire(self, wanted: Callable[[Sensor], object]) -> None:
        """Have the next `sense` run these sensors."""
        self.senses.expire(wanted)

    def leave(self) -> None:
        """The agent has been removed: whatever the game still does to it is no longer reported."""
        self.agent = None
        self.report.stream = EventStream()

    def run_hooks(self, name: str, hooks: Iterable[Callable[[Any, Any], object]]) -> None:
        for hook in hooks:
            with self.commons.stream.signed(name):
                call(f"the hook after {name}", hook, self.owner, self.agent)

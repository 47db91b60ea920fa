"""An agent's game object, with the facts, memory and sensors that follow it."""

from collections.abc import Callable, Iterable
from typing import Any

from goap.agent.blackboard import KeptBlackboard
from goap.agent.callouts import call
from goap.agent.commons import Commons
from goap.agent.memory import KeptMemory
from goap.agent.reporting import EventStream, Reporter
from goap.agent.sensors import Senses, Sensor
from goap.agent.wiring import Wiring
from goap.model.ids import id_of
from goap.model.state import State
from goap.model.targets import Point, point_of


class Body:
    __slots__ = (
        "agent", "commons", "facts", "memory", "name", "owner", "phase", "report", "senses",
        "wiring",
    )  # fmt: skip

    def __init__(
        self, wiring: Wiring, commons: Commons, name: str, owner: Any, state: State, phase: float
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
        self.facts = KeptBlackboard(state, owner, wiring.columns, self.report)
        self.memory = KeptMemory(wiring.parts.retentions, commons.stream, self.position)
        self.senses = Senses(wiring.sensors, self.facts, commons.bulletins, phase)

    def position(self) -> Point:
        """What the brain's `position` gives, or else the object's, or else the domain's."""
        return call("`position`", self._locate)

    def _locate(self) -> Point:
        locate = self.wiring.parts.position
        if locate is not None:
            return point_of(locate(self.owner))
        if isinstance(getattr(type(self.owner), "position", None), property):
            given = self.owner.position  # A default would hide an AttributeError in the property.
        else:
            given = getattr(self.owner, "position", None)
        return self.wiring.domain.position if given is None else point_of(given)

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

"""What the agents of one crowd share."""

from collections.abc import Callable
from dataclasses import dataclass, field

from goap.agent.budget import PlanningQueue
from goap.agent.reporting import EventStream
from goap.agent.reservations import Reservations
from goap.agent.sensors import Bulletins
from goap.search.cache import PlanCache


@dataclass(slots=True)
class Commons:
    queue: PlanningQueue
    cache: PlanCache | None
    stream: EventStream = field(default_factory=EventStream)
    reservations: Reservations = field(default_factory=Reservations)
    bulletins: Bulletins = field(default_factory=Bulletins)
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

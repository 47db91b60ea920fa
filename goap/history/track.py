"""One agent's past: its moment at any time, and the lanes that a timeline draws."""

from bisect import bisect_right
from collections import deque

from goap.agent import events
from goap.history.lanes import Change, Lanes, Outcome, Span
from goap.history.moment import Choice, Moment
from goap.history.succession import after, restored

__all__ = ["Change", "Outcome", "Span", "Track"]


class Track:
    """An agent's events, each with the moment that it led to. Lanes are kept once asked for."""

    def __init__(self, first: events.Snapshot) -> None:
        self.name = first.agent
        self.revision = 0
        """Moves whenever the track does."""
        self._entries: deque[tuple[events.Event, Moment]] = deque([(first, restored(first, None))])
        self._kept: Lanes | None = None

    def __len__(self) -> int:
        return len(self._entries)

    @property
    def latest(self) -> Moment:
        return self._entries[-1][1]

    @property
    def removed(self) -> bool:
        """The agent has left the simulation."""
        return isinstance(self._entries[-1][0], events.AgentRemoved)

    def append(self, event: events.Event) -> None:
        if isinstance(event, events.Snapshot):
            moment = restored(event, self.latest)
        else:
            moment = after(self.latest, event)
        self._entries.append((event, moment))
        if self._kept is not None:
            self._kept.extend(event, moment)
        self.revision += 1

    def forget_oldest(self) -> None:
        event, _ = self._entries.popleft()
        if self._kept is not None:
            self._kept.forget(event, self._entries[0][1])
        self.revision += 1

    def at(self, t: float) -> Moment:
        """The moment after every event up to `t`; before the first that is kept, that one."""
        index = bisect_right(self._entries, t, key=lambda entry: entry[0].t)
        return self._entries[max(index - 1, 0)][1]

    def log(self) -> list[events.Event]:
        """The events, oldest first, without those that are only detail for a debugger."""
        return list(self._lanes.log)

    def choices(self) -> list[Choice]:
        """Every occasion of planning, oldest first."""
        return list(self._lanes.choices)

    def modes(self) -> list[Span]:
        return list(self._lanes.modes)

    def goals(self) -> list[Span]:
        """The goals pursued. Plans that follow one another for the same goal are one span."""
        return list(self._lanes.goals)

    def actions(self) -> list[Span]:
        return list(self._lanes.actions)

    def changes(self, fact: str) -> list[Change]:
        """The values that `fact` has had, starting with the oldest that is known."""
        return list(self._lanes.changes.get(fact, ()))

    @property
    def _lanes(self) -> Lanes:
        if self._kept is None:
            self._kept = Lanes()
            for entry in self._entries:
                self._kept.extend(*entry)
        return self._kept

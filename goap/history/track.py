"""One agent's past: its moment at any time, and the lanes that a timeline draws."""

from bisect import bisect_right
from collections import deque
from operator import attrgetter
from typing import Final, NamedTuple

from goap.agent import events
from goap.history.lanes import Change, Lanes, Outcome, Span
from goap.history.moment import Choice, Moment
from goap.history.roster import RosterLine, Watch
from goap.history.succession import following, restored

__all__ = ["Change", "Entry", "Outcome", "Span", "Track"]


class Entry(NamedTuple):
    t: float
    event: events.Event
    moment: Moment
    """The one that `event` led to."""
    line: RosterLine


_TIME: Final = attrgetter("t")


class Track:
    """An agent's events, each with the moment that it led to. Lanes are kept once asked for."""

    def __init__(self, first: events.Snapshot, moment: Moment | None = None) -> None:
        """`moment` is the one at `first`, where more is known of it than a snapshot says."""
        self.name = first.agent
        self.revision = 0
        """Moves whenever the track does."""
        self.end: float | None = None
        """Where it is cut off, if it is a window on a longer past."""
        self.has_earlier = False
        """It is such a window, and the agent may have events before its `start`."""
        self._watch = Watch()
        self._entries = deque([self._entry(first, moment or restored(first, None))])
        self._kept: Lanes | None = None

    def __len__(self) -> int:
        return len(self._entries)

    @property
    def start(self) -> float:
        return self._entries[0].t

    @property
    def oldest(self) -> Moment:
        return self._entries[0].moment

    @property
    def latest(self) -> Moment:
        return self._entries[-1].moment

    @property
    def removed(self) -> bool:
        """The agent has left the simulation."""
        return self._entries[-1].line.removed

    def append(self, event: events.Event) -> Entry:
        moment = following(self.latest, event)
        entry = self._entry(event, moment)
        self._entries.append(entry)
        if self._kept is not None:
            self._kept.extend(event, moment)
        self.revision += 1
        return entry

    def forget_oldest(self) -> None:
        event = self._entries.popleft().event
        if self._kept is not None:
            self._kept.forget(event, self.oldest)
        self.revision += 1

    def at(self, t: float) -> Moment:
        """The moment after every event up to `t`; before the first that is kept, that one."""
        return (self._up_to(t) or self._entries[0]).moment

    def line(self, t: float) -> RosterLine | None:
        """None before its `start`."""
        entry = self._up_to(t)
        return entry.line if entry else None

    def entries(self) -> list[Entry]:
        return list(self._entries)

    def log(self) -> list[events.Event]:
        """The events, oldest first, without those that are only detail for a debugger."""
        return list(self.lanes.log)

    def notes(self) -> list[events.Noted]:
        return list(self.lanes.notes)

    def choices(self) -> list[Choice]:
        """Every occasion of planning, oldest first."""
        return list(self.lanes.choices)

    def modes(self) -> list[Span]:
        return list(self.lanes.modes)

    def goals(self) -> list[Span]:
        """The goals pursued. Plans that follow one another for the same goal are one span."""
        return list(self.lanes.goals)

    def actions(self) -> list[Span]:
        return list(self.lanes.actions)

    def changes(self, fact: str) -> list[Change]:
        """The values that `fact` has had, starting with the oldest that is known."""
        return list(self.lanes.changes.get(fact, ()))

    def _entry(self, event: events.Event, moment: Moment) -> Entry:
        return Entry(event.t, event, moment, self._watch.see(event, moment))

    def _up_to(self, t: float) -> Entry | None:
        if (last := self._entries[-1]).t <= t:
            return last
        index = bisect_right(self._entries, t, key=_TIME)
        return self._entries[index - 1] if index else None

    @property
    def lanes(self) -> Lanes:
        if self._kept is None:
            self._kept = Lanes()
            for entry in self._entries:
                self._kept.extend(entry.event, entry.moment)
        return self._kept

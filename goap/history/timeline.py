"""One agent's past: its moment at any time, and the lanes that a timeline draws."""

from bisect import bisect_right
from collections import deque
from dataclasses import dataclass, replace
from enum import StrEnum
from operator import attrgetter
from typing import Final, NamedTuple

from goap.agent import events
from goap.expr.values import Value
from goap.history.apply_event import apply_event, moment_from_snapshot
from goap.history.moment import Choice, Moment
from goap.history.roster import RosterLine, RosterTracker

# MERGED: What a timeline draws of one agent, kept up to date an event at a time.


class SpanOutcome(StrEnum):
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"
    UNKNOWN = "unknown"
    """Its end fell into a gap."""


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of time spent on one mode, goal or action."""

    name: str
    start: float
    end: float | None = None
    """None while it lasts."""
    outcome: SpanOutcome = SpanOutcome.RUNNING
    count: int = 1
    """In a summary: how many spans it stands for."""
    mixed: bool = False
    """Those may have had other names and outcomes. If any failed, so has this one."""


@dataclass(frozen=True, slots=True)
class FactChange:
    """A fact has this value from `t` on."""

    t: float
    value: Value
    writer: str
    """Empty where the value was only observed, as the first one is."""


_OUTCOMES: Final[dict[type[events.Event], SpanOutcome]] = {
    events.ActionSucceeded: SpanOutcome.SUCCEEDED,
    events.ActionFailed: SpanOutcome.FAILED,
    events.ActionCancelled: SpanOutcome.CANCELLED,
    events.PlanCompleted: SpanOutcome.SUCCEEDED,
    events.PlanInvalidated: SpanOutcome.CANCELLED,
    events.ModeChanged: SpanOutcome.SUCCEEDED,
}


class Lanes:
    def __init__(self) -> None:
        self.log: deque[events.Event] = deque()
        self.notes: deque[events.Noted] = deque()
        self.missed_effects: deque[events.StepChecked] = deque()
        """The steps whose effects did not all appear."""
        self.choices: deque[Choice] = deque()
        self.modes: deque[Span] = deque()
        self.goals: deque[Span] = deque()
        self.actions: deque[Span] = deque()
        self.changes: dict[str, deque[FactChange]] = {}
        self.latest: Moment | None = None

    def extend(self, event: events.Event, moment: Moment) -> None:
        """`moment` is the one that `event` led to."""
        last, self.latest = self.latest, moment
        if not isinstance(event, events.DebugEvent):
            self.log.append(event)
        if isinstance(event, events.Noted):
            self.notes.append(event)
        if isinstance(event, events.StepChecked) and event.missed:
            self.missed_effects.append(event)
        if moment.choice and not (self.choices and self.choices[-1] is moment.choice):
            self.choices.append(moment.choice)
        if last is None or moment.mode != last.mode:
            _switch(self.modes, event, moment.mode, event.t)
        if last is None or (moment.goal, id(moment.choice)) != (last.goal, id(last.choice)):
            began = moment.choice.t if moment.choice else event.t
            _switch(self.goals, event, moment.goal, began, join=True)
        if last is None or (moment.action, moment.step_started) != (last.action, last.step_started):
            _switch(self.actions, event, moment.action, moment.step_started or 0.0)
        if last is None or moment.state is not last.state:
            writer = event.writer if isinstance(event, events.FactsChanged) else ""
            for fact, value in zip(moment.state, moment.state.row, strict=True):
                known = self.changes.setdefault(fact, deque())
                if not known or known[-1].value != value:
                    known.append(FactChange(event.t, value, writer if known else ""))

    def forget(self, event: events.Event, oldest: Moment) -> None:
        """Drop `event`, and whatever had ended by `oldest`, the earliest moment that is kept."""
        for log in (self.log, self.notes, self.missed_effects):
            if log and log[0] is event:
                log.popleft()
        choices = self.choices
        while len(choices) > 1 and oldest.choice and choices[0] is not oldest.choice:
            choices.popleft()
        for spans in (self.modes, self.goals, self.actions):
            while spans and spans[0].end is not None and spans[0].end < oldest.t:
                spans.popleft()
        for known in self.changes.values():
            while len(known) > 1 and known[1].t < oldest.t:
                known.popleft()


def _switch(
    spans: deque[Span], event: events.Event, name: str | None, start: float, *, join: bool = False
) -> None:
    """End the running span, and begin one for `name`; with `join`, go on with one just ended."""
    if spans and spans[-1].end is None:
        outcome = _OUTCOMES.get(type(event), SpanOutcome.UNKNOWN)
        spans[-1] = replace(spans[-1], end=event.t, outcome=outcome)
    if name is not None:
        joined = join and spans and (spans[-1].name, spans[-1].end) == (name, start)
        spans.append(Span(name, spans.pop().start if joined else start))


__all__ = ["FactChange", "Span", "SpanOutcome", "Track", "TrackEntry"]


class TrackEntry(NamedTuple):
    t: float
    event: events.Event
    moment: Moment
    """The one that `event` led to."""
    line: RosterLine


_TIME: Final = attrgetter("t")


class Track:
    """An agent's events, each with the moment that it led to. Lanes are kept once asked for."""

    def __init__(self, first: events.AgentSnapshot, moment: Moment | None = None) -> None:
        """`moment` is the one at `first`, where more is known of it than a snapshot says."""
        self.name = first.agent
        self.revision = 0
        """Moves whenever the track does."""
        self.end: float | None = None
        """Where it is cut off, if it is a window on a longer past."""
        self.has_earlier = False
        """It is such a window, and the agent may have events before its `start`."""
        self._watch = RosterTracker()
        self._entries = deque([self._entry(first, moment or moment_from_snapshot(first, None))])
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

    def append(self, event: events.Event) -> TrackEntry:
        moment = apply_event(self.latest, event)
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

    def entries(self) -> list[TrackEntry]:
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

    def changes(self, fact: str) -> list[FactChange]:
        """The values that `fact` has had, starting with the oldest that is known."""
        return list(self.lanes.changes.get(fact, ()))

    def _entry(self, event: events.Event, moment: Moment) -> TrackEntry:
        return TrackEntry(event.t, event, moment, self._watch.update(event, moment))

    def _up_to(self, t: float) -> TrackEntry | None:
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

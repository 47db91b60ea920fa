"""One agent's history: its moment at any time, and the rows (lanes) that a timeline draws."""

import math
from bisect import bisect_right
from collections import deque
from dataclasses import dataclass, replace
from enum import StrEnum
from operator import attrgetter
from typing import Final, NamedTuple

from goap.agent import events
from goap.expr.values import Value
from goap.history.apply_event import apply_event, snapshot_of
from goap.history.moment import Choice, Moment
from goap.history.roster import RosterLine, RosterTracker

_TIME: Final = attrgetter("t")


class SpanOutcome(StrEnum):
    """How a span ended."""

    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"
    UNKNOWN = "unknown"
    """The events of its end were lost."""


_OUTCOMES: Final[dict[type[events.Event], SpanOutcome]] = {
    events.ActionSucceeded: SpanOutcome.SUCCEEDED,
    events.ActionFailed: SpanOutcome.FAILED,
    events.ActionCancelled: SpanOutcome.CANCELLED,
    events.PlanCompleted: SpanOutcome.SUCCEEDED,
    events.PlanInvalidated: SpanOutcome.CANCELLED,
    events.ModeChanged: SpanOutcome.SUCCEEDED,
}


@dataclass(frozen=True, slots=True)
class Span:
    """A period that an agent spent in one mode, goal or action."""

    name: str
    start: float
    end: float | None = None
    """None while it lasts."""
    outcome: SpanOutcome = SpanOutcome.RUNNING
    count: int = 1
    """In a summary: how many spans it stands for."""
    mixed: bool = False
    """True if those spans may differ in name and outcome. If any failed, this one has failed."""
    travel: tuple[tuple[float, float | None], ...] = ()
    """For a step: the start and the end of each journey to its target. None while it lasts."""


@dataclass(frozen=True, slots=True)
class FactChange:
    """A fact has this value from `t` on."""

    t: float
    value: Value
    writer: str
    """Who changed the fact. Empty if that is unknown, as for the first value."""


class Lanes:
    """The rows of one agent's timeline: modes, goals, actions, facts and more, in order of time."""

    def __init__(self) -> None:
        self.log: deque[events.Event] = deque()
        """The events, without the `DebugEvent`s."""
        self.notes: deque[events.Noted] = deque()
        self.missed_effects: deque[events.StepChecked] = deque()
        """The steps whose effects did not all appear."""
        self.choices: deque[Choice] = deque()
        self.modes: deque[Span] = deque()
        self.goals: deque[Span] = deque()
        """Consecutive plans for the same goal are one span."""
        self.actions: deque[Span] = deque()
        self.changes: dict[str, deque[FactChange]] = {}
        self.latest: Moment | None = None

    def extend(self, event: events.Event, moment: Moment) -> None:
        """Add an event, and the moment that it led to."""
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
            is_resumed = last is not None and last.choice is moment.choice
            began = moment.choice.t if moment.choice and not is_resumed else event.t
            _switch(self.goals, event, moment.goal, began, join=True)
        is_new_step = last is None or (moment.action, moment.step_started) != (
            last.action,
            last.step_started,
        )
        was_travelling = last is not None and last.travelling
        if was_travelling and (is_new_step or not moment.travelling):
            *earlier, (began, _) = self.actions[-1].travel
            self.actions[-1] = replace(self.actions[-1], travel=(*earlier, (began, event.t)))
        if is_new_step:
            _switch(self.actions, event, moment.action, moment.step_started or 0.0)
        if moment.travelling and (is_new_step or not was_travelling):
            span = self.actions[-1]
            began = span.start if is_new_step else event.t
            self.actions[-1] = replace(span, travel=(*span.travel, (began, None)))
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


class TrackEntry(NamedTuple):
    """An event, with the agent's moment and its summary (`line`) after the event."""

    t: float
    event: events.Event
    moment: Moment
    line: RosterLine


class Track:
    """One agent's history: its events in order, each with the moment that it led to."""

    def __init__(self, first: events.AgentSnapshot, moment: Moment | None = None) -> None:
        """Start with a snapshot. Pass its `moment` if a keyframe gives more than the snapshot."""
        self.name = first.agent
        self.revision = 0
        """Increases whenever the track changes."""
        self.end: float | None = None
        """The time at which the track is cut off, if it is a part of a longer recording."""
        self.has_earlier = False
        """True if the track is a part of a recording that may have events before `start`."""
        self._roster = RosterTracker()
        self._entries = deque([self._entry(first, moment or apply_event(None, first))])
        self._lanes: Lanes | None = None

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
        """True if the agent has left the simulation."""
        return self._entries[-1].line.removed

    @property
    def lanes(self) -> Lanes:
        if self._lanes is None:
            self._lanes = Lanes()
            for entry in self._entries:
                self._lanes.extend(entry.event, entry.moment)
        return self._lanes

    def append(self, event: events.Event) -> TrackEntry:
        moment = apply_event(self.latest, event)
        entry = self._entry(event, moment)
        self._entries.append(entry)
        if self._lanes is not None:
            self._lanes.extend(event, moment)
        self.revision += 1
        return entry

    def forget_oldest(self) -> None:
        event = self._entries.popleft().event
        if self._lanes is not None:
            self._lanes.forget(event, self.oldest)
        self.revision += 1

    def at(self, t: float) -> Moment:
        """Return the moment after all events up to `t`. Before `start`, return the oldest."""
        return (self._up_to(t) or self._entries[0]).moment

    def line(self, t: float) -> RosterLine | None:
        """Return the summary of the agent at time `t`, or None before `start`."""
        entry = self._up_to(t)
        return entry.line if entry else None

    def snapshot_before(self, t: float) -> list[events.Event]:
        """Return a snapshot of the agent as it was just before `t`; none if it was not there."""
        entry = self._up_to(math.nextafter(t, -math.inf))
        is_there = entry is not None and not entry.line.removed
        return [snapshot_of(replace(entry.moment, t=t))] if entry and is_there else []

    def entries(self) -> list[TrackEntry]:
        return list(self._entries)

    def changes(self, fact: str) -> list[FactChange]:
        """Return the values that `fact` has had, starting with the oldest that is known."""
        return list(self.lanes.changes.get(fact, ()))

    def _entry(self, event: events.Event, moment: Moment) -> TrackEntry:
        return TrackEntry(event.t, event, moment, self._roster.update(event, moment))

    def _up_to(self, t: float) -> TrackEntry | None:
        if (last := self._entries[-1]).t <= t:
            return last
        index = bisect_right(self._entries, t, key=_TIME)
        return self._entries[index - 1] if index else None


def _switch(
    spans: deque[Span], event: events.Event, name: str | None, start: float, *, join: bool = False
) -> None:
    """End the running span; start one for `name`, if any. `join` extends a touching equal span."""
    if spans and spans[-1].end is None:
        outcome = _OUTCOMES.get(type(event), SpanOutcome.UNKNOWN)
        spans[-1] = replace(spans[-1], end=event.t, outcome=outcome)
    if name is not None:
        joined = join and spans and (spans[-1].name, spans[-1].end) == (name, start)
        spans.append(Span(name, spans.pop().start if joined else start))

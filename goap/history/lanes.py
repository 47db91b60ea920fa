"""What a timeline draws of one agent, kept up to date an event at a time."""

from collections import deque
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Final

from goap.agent import events
from goap.history.moment import Choice, Moment
from goap.model.values import Value


class Outcome(StrEnum):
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
    outcome: Outcome = Outcome.RUNNING
    count: int = 1
    """In a summary: how many spans it stands for."""
    mixed: bool = False
    """Those may have had other names and outcomes. If any failed, so has this one."""


@dataclass(frozen=True, slots=True)
class Change:
    """A fact has this value from `t` on."""

    t: float
    value: Value
    writer: str
    """Empty where the value was only observed, as the first one is."""


_OUTCOMES: Final[dict[type[events.Event], Outcome]] = {
    events.ActionSucceeded: Outcome.SUCCEEDED,
    events.ActionFailed: Outcome.FAILED,
    events.ActionCancelled: Outcome.CANCELLED,
    events.PlanCompleted: Outcome.SUCCEEDED,
    events.PlanInvalidated: Outcome.CANCELLED,
    events.ModeChanged: Outcome.SUCCEEDED,
}


class Lanes:
    def __init__(self) -> None:
        self.log: deque[events.Event] = deque()
        self.notes: deque[events.Noted] = deque()
        self.misses: deque[events.StepChecked] = deque()
        """The steps whose effects did not all appear."""
        self.choices: deque[Choice] = deque()
        self.modes: deque[Span] = deque()
        self.goals: deque[Span] = deque()
        self.actions: deque[Span] = deque()
        self.changes: dict[str, deque[Change]] = {}
        self.latest: Moment | None = None

    def extend(self, event: events.Event, moment: Moment) -> None:
        """`moment` is the one that `event` led to."""
        last, self.latest = self.latest, moment
        if not isinstance(event, events.DebugEvent):
            self.log.append(event)
        if isinstance(event, events.Noted):
            self.notes.append(event)
        if isinstance(event, events.StepChecked) and event.missed:
            self.misses.append(event)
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
                    known.append(Change(event.t, value, writer if known else ""))

    def forget(self, event: events.Event, oldest: Moment) -> None:
        """Drop `event`, and whatever had ended by `oldest`, the earliest moment that is kept."""
        for log in (self.log, self.notes, self.misses):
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
        outcome = _OUTCOMES.get(type(event), Outcome.UNKNOWN)
        spans[-1] = replace(spans[-1], end=event.t, outcome=outcome)
    if name is not None:
        joined = join and spans and (spans[-1].name, spans[-1].end) == (name, start)
        spans.append(Span(name, spans.pop().start if joined else start))

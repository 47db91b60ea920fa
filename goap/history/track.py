"""One agent's past: its moment at any time, and the lanes that a timeline draws."""

from bisect import bisect_right
from collections import deque
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Final

from goap.agent import events
from goap.history.moment import Choice, Moment
from goap.history.succession import after, restored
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
    """A stretch of time spent on one goal or one action."""

    name: str
    start: float
    end: float | None = None
    """None while it lasts."""
    outcome: Outcome = Outcome.RUNNING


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
}


class Track:
    """An agent's events, each with the moment that it led to. Lanes are worked out on request."""

    def __init__(self, first: events.Snapshot) -> None:
        self.name = first.agent
        self.revision = 0
        """Moves whenever the track does."""
        self._entries: deque[tuple[events.Event, Moment]] = deque([(first, restored(first, None))])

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
            self._entries.append((event, restored(event, self.latest)))
        else:
            self._entries.append((event, after(self.latest, event)))
        self.revision += 1

    def forget_oldest(self) -> None:
        self._entries.popleft()
        self.revision += 1

    def at(self, t: float) -> Moment:
        """The moment after every event up to `t`; before the first that is kept, that one."""
        index = bisect_right(self._entries, t, key=lambda entry: entry[0].t)
        return self._entries[max(index - 1, 0)][1]

    def log(self) -> list[events.Event]:
        """The events, oldest first, without those that are only detail for a debugger."""
        return [event for event, _ in self._entries if not isinstance(event, events.DebugEvent)]

    def choices(self) -> list[Choice]:
        """Every occasion of planning, oldest first."""
        made = {id(moment.choice): moment.choice for _, moment in self._entries if moment.choice}
        return list(made.values())

    def goals(self) -> list[Span]:
        """The goals pursued. Plans that follow one another for the same goal are one span."""
        pursued = [_span(m.goal, m.choice.t) if m.choice else None for _, m in self._entries]
        merged: list[Span] = []
        for span in self._spans(pursued):
            if merged and (merged[-1].name, merged[-1].end) == (span.name, span.start):
                merged[-1] = replace(span, start=merged[-1].start)
            else:
                merged.append(span)
        return merged

    def actions(self) -> list[Span]:
        return self._spans([_span(m.action, m.step_started) for _, m in self._entries])

    def changes(self, fact: str) -> list[Change]:
        """The values that `fact` has had, starting with the oldest that is known."""
        found: list[Change] = []
        for event, moment in self._entries:
            if fact in moment.state and (not found or moment.state[fact] != found[-1].value):
                writer = event.writer if found and isinstance(event, events.FactsChanged) else ""
                found.append(Change(event.t, moment.state[fact], writer))
        return found

    def _spans(self, running: list[Span | None]) -> list[Span]:
        """Given what was running after each event, end each span at the event that stopped it."""
        spans: list[Span] = []
        current = None
        for (event, _), span in zip(self._entries, running, strict=True):
            if span != current and current is not None:
                outcome = _OUTCOMES.get(type(event), Outcome.UNKNOWN)
                spans.append(replace(current, end=event.t, outcome=outcome))
            current = span
        return spans if current is None else [*spans, current]


def _span(name: str | None, start: float | None) -> Span | None:
    return None if name is None or start is None else Span(name, start)

"""The interface for reading a simulation's history, from a live connection or a recording."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Final, NamedTuple, TypeAlias

from goap.agent.describe import describe_event
from goap.agent.events import DebugEvent, Decided, Event, FactsChanged
from goap.history.counts import RunCounts
from goap.history.moment import Moment
from goap.history.roster import RosterLine
from goap.history.samples import Marker, Sample
from goap.history.stats import BIN_SECONDS, Metric, Series, bin_of
from goap.history.timeline import Track

_MAX_POINTS: Final = 600
_PUNCTUATION: Final = ":,›→"
"""Stripped from search words, because the user may copy them from a list with other punctuation."""

Progress: TypeAlias = Callable[[float], object]
"""Is told how much of a long task is done, from 0 to 1. It may raise to stop the task."""


class Bookmark(NamedTuple):
    """The user's comment on one agent at one time. With no comment, it removes the bookmark."""

    t: float
    agent: str
    comment: str


@dataclass(frozen=True, slots=True)
class EventQuery:
    """Which events to list, and in what order. See `HistorySource.events`."""

    words: tuple[str, ...]
    agent: str | None
    kind: type[Event] | tuple[type[Event], ...] | None
    after: float
    before: float
    newest_first: bool

    def matches_kind(self, type_: type[Event]) -> bool:
        return issubclass(type_, self.kind) if self.kind else not issubclass(type_, DebugEvent)


def searchable_text(event: Event) -> str:
    """Return the text of an event that a query's words are searched in."""
    return f"{event.agent} {event.kind} {describe_event(event)}".casefold()


class HistorySource(ABC):
    """The base of live and recorded histories: gives each agent's moment at any time.

    Times go from `start` to `now`. A `t` of None means `now`.
    """

    start: float
    """The earliest time from which every event is kept."""
    now: float
    gaps: Sequence[tuple[float, float]]
    """The periods whose events were lost."""
    bookmarks: dict[tuple[float, str], str]
    """The comments, by time and agent."""

    @property
    @abstractmethod
    def agents(self) -> Collection[str]:
        """The names of the agents, in order of appearance."""

    @abstractmethod
    def track(self, agent: str, t: float | None = None) -> Track:
        """Return an agent's events and moments. A long recording gives only the part around `t`."""

    @abstractmethod
    def roster(self, t: float | None = None) -> list[RosterLine]:
        """Return a summary of each agent that has appeared by `t`."""

    @abstractmethod
    def markers(self, t: float | None = None) -> tuple[Marker, ...]:
        """Return the map markers of the latest sample up to `t`."""

    @abstractmethod
    def decisions(self) -> tuple[int, Iterator[Moment]]:
        """Return the number of decisions, and the moment after each, oldest first.

        The count may be a few short for a recording that was not closed.
        """

    @abstractmethod
    def entries(self, agent: str | None = None) -> Iterator[tuple[Event, Moment]]:
        """Return each event so far with the moment after it. Another thread may iterate them."""

    @abstractmethod
    def excerpt(self, agent: str, start: float, end: float) -> Iterator[Event]:
        """Return an agent's events from `start` to `end`, beginning with a snapshot.

        Another thread may iterate them.
        """

    @abstractmethod
    def lines(self, agent: str, start: float, end: float) -> list[tuple[float, RosterLine]]:
        """Return an agent's summary at `start`, and each new one up to `end`, with their times.

        Any thread may call this.
        """

    @abstractmethod
    def sample_times(self, start: float, end: float) -> list[float]:
        """Return the times of the samples between `start` and `end`."""

    @abstractmethod
    def samples(self, times: Iterable[float]) -> Iterator[Sample]:
        """Return the latest sample up to each time, or an empty one. Any thread may call this."""

    @abstractmethod
    def counts(self, progress: Progress = lambda _: None) -> RunCounts:
        """Return the figures of the whole run, forgotten events too. Any thread may call this."""

    def set_bookmark(self, bookmark: Bookmark) -> None:
        """Add, change or remove a bookmark, in memory."""
        if bookmark.comment:
            self.bookmarks[bookmark.t, bookmark.agent] = bookmark.comment
        else:
            self.bookmarks.pop((bookmark.t, bookmark.agent), None)

    def moment(self, agent: str, t: float | None = None) -> Moment:
        """Return an agent's moment at time `t`, with the sampled progress of its step."""
        t = self.now if t is None else t
        moment = self._seek(agent, t)
        started = moment.step_started
        sample = None if started is None else self._sample(t)
        if sample is None or started is None or sample.t < started:
            return replace(moment, t=t)
        return replace(moment, t=t, progress=sample.progress.get(agent))

    def events(
        self,
        text: str = "",
        *,
        agent: str | None = None,
        kind: type[Event] | None = None,
        after: float = -math.inf,
        before: float = math.inf,
        newest_first: bool = False,
    ) -> Iterator[Event]:
        """Return the events whose agent, kind or description has every word of `text`.

        Case is ignored. `DebugEvent`s are left out unless `kind` covers them. Events that arrive
        later are not included, and another thread may iterate the result.
        """
        words = tuple(filter(None, (word.strip(_PUNCTUATION) for word in text.casefold().split())))
        return self._select(EventQuery(words, agent, kind, after, before, newest_first))

    def previous_change(self, agent: str, fact: str, t: float) -> FactsChanged | None:
        """Return the last change of `fact` before `t`. An empty `fact` stands for any fact."""
        for event in self.events(fact, agent=agent, kind=FactsChanged, before=t, newest_first=True):
            if isinstance(event, FactsChanged) and (fact in event.facts if fact else event.facts):
                return event
        return None

    def next_decision_time(self, agent: str, t: float, direction: int) -> float | None:
        """Return the time of the first decision after `t` (direction 1) or the last before (-1)."""
        if direction > 0:
            found = self.events(agent=agent, kind=Decided, after=t)
        else:
            found = self.events(agent=agent, kind=Decided, before=t, newest_first=True)
        return next((event.t for event in found), None)

    def series(
        self, metric: Metric, start: float | None = None, end: float | None = None
    ) -> Series:
        """Return a metric over time, in bins that are wider for a longer period."""
        first, last = self._bin_range(start, end)
        # A power of two, so that the edges of bins do not move while the period grows or scrolls.
        width = 1 << (max(last - first, 0) // _MAX_POINTS).bit_length()
        first, last = first // width, last // width
        values: dict[str, list[float]] = {}
        reported = [False] * (last - first + 1)
        for index, key, amount in self._bins(metric, first * width, (last + 1) * width - 1, width):
            if key not in values:
                values[key] = [0.0] * (last - first + 1)
            values[key][index - first] = metric.combine(values[key][index - first], amount)
            reported[index - first] = True
        step = width * BIN_SECONDS
        return Series([index * step for index in range(first, last + 1)], step, values, reported)

    def _bin_range(self, start: float | None, end: float | None) -> tuple[int, int]:
        return (
            bin_of(self.start if start is None else min(max(start, self.start), self.now)),
            bin_of(self.now if end is None else min(max(end, self.start), self.now)),
        )

    @abstractmethod
    def _seek(self, agent: str, t: float) -> Moment: ...

    @abstractmethod
    def _sample(self, t: float) -> Sample | None:
        """Return the latest sample up to `t`. It may lack its markers."""

    @abstractmethod
    def _select(self, query: EventQuery) -> Iterator[Event]: ...

    @abstractmethod
    def _bins(
        self, metric: Metric, first: int, last: int, width: int
    ) -> Iterable[tuple[int, str, float]]:
        """Return (bin // `width`, key, amount) for bins `first` to `last`. Keys may repeat."""

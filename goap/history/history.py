"""The history of a running simulation, kept in a bounded amount of memory."""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from heapq import merge
from itertools import groupby
from operator import attrgetter
from typing import Final, NamedTuple, TypeAlias

from goap.agent.events import AgentSnapshot, Decided, Event
from goap.errors import GoapError, look_up
from goap.history.apply_event import snapshot_of
from goap.history.counts import RunCounter, RunCounts
from goap.history.moment import Moment
from goap.history.roster import RosterLine
from goap.history.samples import Marker, Sample
from goap.history.source import Bookmark, EventQuery, HistorySource, Progress, searchable_text
from goap.history.stats import Metric, MetricBins, sample_amounts
from goap.history.timeline import Track, TrackEntry

_TIME: Final = attrgetter("t")
_TARGETS_PER_EVENT: Final = 40
"""A decision with this many targets takes about as much memory as one more event."""


class EventGap(NamedTuple):
    """A period, from `t` to `until`, whose events were lost."""

    t: float
    until: float


HistoryItem: TypeAlias = Event | Sample | EventGap | Bookmark


class History(HistorySource):
    """The events and samples of a running simulation, which must be added in order of time.

    A `Client` fills one from the link. In the game's process, use `crowd.subscribe(history.add)`.
    Above `capacity` events, the oldest are dropped, but a living agent keeps its latest moment.
    A decision with many targets counts as several events.
    Above `capacity` markers and progress values, older samples are thinned out.
    """

    gaps: deque[EventGap]

    def __init__(self, capacity: int = 100_000) -> None:
        self.tracks: dict[str, Track] = {}
        """By agent, in order of appearance."""
        self.start = self.now = 0.0
        self.gaps = deque(maxlen=capacity)
        self.bookmarks = {}
        self._counter, self._first_time = RunCounter(self.gaps), math.inf
        self._capacity = capacity
        self._entries: deque[TrackEntry] = deque()
        """The entries of all tracks, in order, without each track's oldest entry."""
        self._weight = 0
        self._samples: list[Sample] = []
        self._sample_size = 0
        self._metrics = {metric: MetricBins(metric) for metric in Metric}
        self._subscribers: list[Callable[[HistoryItem], object]] = []

    def add(self, event: Event) -> None:
        """Add an event. Raises `GoapError` if it does not fit the events so far."""
        if not self.tracks:
            self.start, self._first_time = event.t, min(event.t, self._first_time)
        self._advance(event.t)
        if isinstance(event, AgentSnapshot) and event.agent not in self.tracks:
            self.tracks[event.agent] = Track(event)
            self._publish(event)
            return
        entry = look_up("agent", event.agent, self.tracks).append(event)
        self._entries.append(entry)
        self._publish(event)
        self._weight += _weight(event)
        while self._weight > self._capacity:
            self._forget_oldest()

    def add_sample(self, sample: Sample) -> None:
        self._advance(sample.t)
        self._samples.append(sample)
        self._sample_size += _size(sample)
        for metric, key, amount in sample_amounts(sample):
            self._metrics[metric].add(sample.t, key, amount)
        self._publish(sample)
        while self._sample_size > self._capacity and len(self._samples) > 1:
            self._thin_samples()

    def add_gap(self, until: float) -> None:
        """Record that the events from `now` to `until` were lost."""
        gap = EventGap(self.now, until)
        self._advance(until)
        self.gaps.append(gap)
        self._publish(gap)

    def set_bookmark(self, bookmark: Bookmark) -> None:
        super().set_bookmark(bookmark)
        self._publish(bookmark)

    def subscribe(self, subscriber: Callable[[HistoryItem], object]) -> Callable[[], None]:
        """Call `subscriber` with each item added from now on. Return a function to unsubscribe."""
        self._subscribers = [*self._subscribers, subscriber]

        def unsubscribe() -> None:
            self._subscribers = [each for each in self._subscribers if each is not subscriber]

        return unsubscribe

    def contents(self) -> Iterator[HistoryItem]:
        """Return the items that rebuild this history, in order of time.

        Another thread may iterate the result.
        """
        start, entries = self.start, list(self._entries)
        oldest = sorted((track.oldest for track in self.tracks.values()), key=_TIME)
        snapshots = (snapshot_of(replace(moment, t=max(moment.t, start))) for moment in oldest)
        samples = [sample for sample in self._samples if sample.t >= start]
        gaps = [gap for gap in self.gaps if gap.t >= start]
        marks = sorted(Bookmark(*key, text) for key, text in self.bookmarks.items())
        return merge(snapshots, (each.event for each in entries), samples, gaps, marks, key=_TIME)

    @property
    def agents(self) -> Collection[str]:
        return self.tracks.keys()

    def track(self, agent: str, t: float | None = None) -> Track:
        return look_up("agent", agent, self.tracks)

    def roster(self, t: float | None = None) -> list[RosterLine]:
        t = self.now if t is None else max(t, self.start)
        return [line for track in self.tracks.values() if (line := track.line(t))]

    def markers(self, t: float | None = None) -> tuple[Marker, ...]:
        sample = self._sample(self.now if t is None else t)
        return sample.markers if sample else ()

    def decisions(self) -> tuple[int, Iterator[Moment]]:
        moments = [entry.moment for entry in self._entries if type(entry.event) is Decided]
        return len(moments), iter(moments)

    def entries(self, agent: str | None = None) -> Iterator[tuple[Event, Moment]]:
        tracks = self.tracks.values() if agent is None else [self.track(agent)]
        merged = merge(*[track.entries() for track in tracks], key=_TIME)
        return ((entry.event, entry.moment) for entry in merged)

    def excerpt(self, agent: str, start: float, end: float) -> Iterator[Event]:
        track = self.track(agent)
        oldest, *later = track.entries()
        kept = [snapshot_of(oldest.moment), *(entry.event for entry in later)]
        return iter([*track.snapshot_before(start), *(e for e in kept if start <= e.t <= end)])

    def lines(self, agent: str, start: float, end: float) -> list[tuple[float, RosterLine]]:
        entries = track.entries() if (track := self.tracks.get(agent)) else []
        first = max(bisect_right(entries, start, key=_TIME) - 1, 0)
        within = entries[first : bisect_right(entries, end, key=_TIME)]
        return [(next(same).t, line) for line, same in groupby(within, attrgetter("line"))]

    def sample_times(self, start: float, end: float) -> list[float]:
        return [sample.t for sample in self._samples if start < sample.t < end]

    def samples(self, times: Iterable[float]) -> Iterator[Sample]:
        return iter([self._sample(t) or Sample(t) for t in times])

    def counts(self, progress: Progress = lambda _: None) -> RunCounts:
        return self._counter.counts(min(self._first_time, self.now), self.now)

    def _seek(self, agent: str, t: float) -> Moment:
        return self.track(agent).at(t)

    def _sample(self, t: float) -> Sample | None:
        index = bisect_right(samples := self._samples, t, key=_TIME)
        return samples[index - 1] if index else None

    def _select(self, query: EventQuery) -> Iterator[Event]:
        if query.agent is None:
            entries = list(self._entries)
        else:
            entries = self.tracks[query.agent].entries() if query.agent in self.tracks else []
        return (
            event
            for t, event, _, _ in (reversed(entries) if query.newest_first else entries)
            if query.after < t < query.before
            and query.matches_kind(type(event))
            and (not query.words or all(map(searchable_text(event).__contains__, query.words)))
        )

    def _bins(
        self, metric: Metric, first: int, last: int, width: int
    ) -> Iterable[tuple[int, str, float]]:
        bins = self._metrics[metric].bins(first, last)
        return ((index // width, key, amount) for index, key, amount in bins)

    def _advance(self, t: float) -> None:
        if t < self.now:
            raise GoapError(f"time ran backwards, from {self.now} to {t}")
        self.now = t

    def _publish(self, item: HistoryItem) -> None:
        if isinstance(item, Event):
            self._counter.add(item)
        for subscriber in self._subscribers:
            subscriber(item)

    def _forget_oldest(self) -> None:
        event = self._entries.popleft().event
        self._weight -= _weight(event)
        track = self.tracks[event.agent]
        track.forget_oldest()
        self.start = event.t
        if track.removed and len(track) == 1:
            del self.tracks[track.name]

    def _thin_samples(self) -> None:
        """Drop the samples before `start`, and a third of the oldest three quarters of the rest.

        Those with the closest neighbours go. The first and the last stay if two samples fit.
        """
        samples = self._samples[max(bisect_right(self._samples, self.start, key=_TIME) - 1, 0) :]
        spare = range(1, len(samples) * 3 // 4, 2)
        by_hole = sorted(spare, key=lambda at: samples[at + 1].t - samples[at - 1].t)
        dropped = set(by_hole[: math.ceil(len(by_hole) * 2 / 3)] if len(samples) != 2 else [0])
        self._samples = [sample for at, sample in enumerate(samples) if at not in dropped]
        self._sample_size = sum(map(_size, self._samples))


def _size(sample: Sample) -> int:
    return 1 + len(sample.markers) + len(sample.progress)


def _weight(event: Event) -> int:
    """Return how much of the capacity `event` uses: 1, or more for a decision with many targets."""
    record = next(iter(event.searches.values()), None) if type(event) is Decided else None
    if record is None or record.candidates is None:
        return 1
    return 1 + sum(map(len, record.candidates.targets.values())) // _TARGETS_PER_EVENT

"""The growing past of a whole simulation, in bounded memory."""

from bisect import bisect_right
from collections import deque
from dataclasses import replace

from goap.agent.events import Event, Snapshot
from goap.history.moment import Moment
from goap.history.samples import Marker, Sample
from goap.history.track import Track
from goap.model.domain import named
from goap.model.errors import GoapError


class History:
    """Takes events and samples in order of time, and gives any agent's moment at any time.

    A link's client keeps one. In the game's own process, `crowd.subscribe(history.add)` does.
    Past `capacity` events the oldest are forgotten, but never the present of a living agent.
    Samples are likewise kept up to `capacity` markers and progress values.
    """

    def __init__(self, capacity: int = 100_000) -> None:
        self.tracks: dict[str, Track] = {}
        """By agent, in order of appearance."""
        self.start = 0.0
        """The earliest time from which every event is kept."""
        self.now = 0.0
        self.gaps: deque[tuple[float, float]] = deque(maxlen=capacity)
        """The stretches of time whose events were lost on the way."""
        self._capacity = capacity
        self._order: deque[tuple[Track, Event]] = deque()
        self._samples: deque[Sample] = deque()
        self._sampled = 0

    def add(self, event: Event) -> None:
        """Raises `GoapError` if `event` does not fit the events so far."""
        if not self.tracks:
            self.start = event.t
        self._advance(event.t)
        if isinstance(event, Snapshot) and event.agent not in self.tracks:
            self.tracks[event.agent] = Track(event)
            return
        track = named("agent", event.agent, self.tracks)
        track.append(event)
        self._order.append((track, event))
        if len(self._order) > self._capacity:
            self._forget_oldest()

    def add_sample(self, sample: Sample) -> None:
        self._advance(sample.t)
        self._samples.append(sample)
        self._sampled += _weight(sample)
        while self._sampled > self._capacity and len(self._samples) > 1:
            self._sampled -= _weight(self._samples.popleft())

    def add_gap(self, until: float) -> None:
        """Note that the events from `now` to `until` will never come."""
        self.gaps.append((self.now, until))
        self._advance(until)

    def moment(self, agent: str, t: float | None = None) -> Moment:
        """The agent's moment at `t`, or now."""
        t = self.now if t is None else t
        moment = named("agent", agent, self.tracks).at(t)
        sample, started = self._sample(t), moment.step_started
        if sample is None or started is None or sample.t < started:
            return replace(moment, t=t)
        return replace(moment, t=t, progress=sample.progress.get(agent))

    def markers(self, t: float | None = None) -> tuple[Marker, ...]:
        """The map at `t`, or now; empty for a time from which no sample is kept."""
        sample = self._sample(self.now if t is None else t)
        return sample.markers if sample else ()

    def _sample(self, t: float) -> Sample | None:
        index = bisect_right(self._samples, t, key=lambda sample: sample.t)
        return self._samples[index - 1] if index else None

    def _advance(self, t: float) -> None:
        if t < self.now:
            raise GoapError(f"time ran backwards, from {self.now} to {t}")
        self.now = t

    def _forget_oldest(self) -> None:
        track, event = self._order.popleft()
        track.forget_oldest()
        self.start = event.t
        if track.removed and len(track) == 1:
            del self.tracks[track.name]


def _weight(sample: Sample) -> int:
    return 1 + len(sample.markers) + len(sample.progress)

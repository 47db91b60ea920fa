"""Reads a recording as a `HistorySource`, holding in memory only what was last asked for."""

import math
import os
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Final, NamedTuple, Self

from goap.agent import events
from goap.errors import look_up
from goap.history.apply_event import Keyframe, apply_event
from goap.history.counts import COUNTED_KINDS, RunCounter, RunCounts
from goap.history.moment import Moment
from goap.history.recording.database import append_bookmark
from goap.history.recording.store import CrowdReader, RecordingStore
from goap.history.roster import RosterLine
from goap.history.samples import Marker, Sample
from goap.history.source import Bookmark, EventQuery, HistorySource, Progress
from goap.history.stats import Metric
from goap.history.timeline import Track

_REACH: Final = 1000
"""How many of an agent's events a track holds on each side of the requested time."""
_MARGIN: Final = 250
"""A track is read again when fewer events than this are left on one side."""
_EVENTS_PER_BATCH: Final = 1000
_DECISION_EVENTS: Final = (
    events.AgentSnapshot,
    events.ModeChanged,
    events.RestrictionsChanged,
    events.Decided,
    events.AgentRemoved,
)
"""Decisions, and the events that set the domain, mode and restrictions for them."""


class _Window(NamedTuple):
    """A part of an agent's track. It serves the times from `low` up to, but not at, `high`."""

    track: Track
    low: float
    high: float


class Recording(HistorySource):
    """A `.goaprec` file, opened for reading. Only `save_bookmark` changes the file.

    Raises `RecordingError` if the file is missing, foreign, newer or damaged. In a large file,
    damage may show only when that part is read, and so any method may raise it.
    """

    gaps: list[tuple[float, float]]

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.start, self.now, self.gaps, self.bookmarks = 0.0, 0.0, [], {}
        self._store = RecordingStore(self.path)
        self._ids: dict[str, int] = {}
        self._last_event = 0
        """The id of the latest event that `refresh` has seen."""
        self._windows: dict[tuple[str, int], _Window] = {}
        self._crowd = CrowdReader(self._store)
        self._counter, self._counting = RunCounter(self.gaps), threading.Lock()
        self._last_counted = 0
        with ExitStack() as undo, self._store.catch_damage():
            undo.callback(self.close)
            self.name = str(self._store.value("SELECT value FROM about WHERE key = 'name'"))
            """The name of the recorded game."""
            self._status = self.path.stat()
            self.refresh()
            if self._store.value("SELECT 1 FROM sqlite_master WHERE name = 'bookmarks'"):
                for t, agent, comment in self._store.rows("SELECT * FROM bookmarks ORDER BY rowid"):
                    self.set_bookmark(Bookmark(_check_time(t), str(agent), str(comment)))
            undo.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def refresh(self) -> bool:
        """Read what a recorder has added since the last call. Return True if it added anything."""
        store = self._store
        with store.catch_damage():
            [(last, first, *ends)] = store.rows(
                "SELECT (SELECT max(id) FROM events), (SELECT min(t) FROM events),"
                " (SELECT max(t) FROM events), (SELECT max(t) FROM samples)"
            )
            start = _check_time(first or 0.0)
            now = max(start, *(_check_time(end or 0.0) for end in ends))
            if (last or 0, now) == (self._last_event, self.now):
                return False
            store.read_new_domains()
            for id_, name in store.rows(
                "SELECT id, name FROM agents WHERE id >= ? AND EXISTS"
                " (SELECT 1 FROM events WHERE agent = agents.id AND +id <= ?) ORDER BY id",
                *(len(self._ids), last),
            ):
                self._ids[str(name)] = id_
            self.gaps[:] = [
                (_check_time(a), _check_time(b)) for a, b in store.rows("SELECT * FROM gaps")
            ]
        self._last_event, self.start, self.now = last or 0, start, now
        self._windows = {}
        return True

    @property
    def agents(self) -> Collection[str]:
        return self._ids.keys()

    def track(self, agent: str, t: float | None = None) -> Track:
        return self._window(agent, self.now if t is None else t, _REACH).track

    def roster(self, t: float | None = None) -> list[RosterLine]:
        t = self.now if t is None else min(max(t, self.start), self.now)
        with self._store.catch_damage():
            return self._crowd.roster(t, len(self._ids))

    def markers(self, t: float | None = None) -> tuple[Marker, ...]:
        with self._store.catch_damage():
            return self._crowd.markers(self.now if t is None else t)

    def decisions(self) -> tuple[int, Iterator[Moment]]:
        count = round(sum(map(sum, self.series(Metric.REPLANS).values.values())))
        entries = self._entries(_DECISION_EVENTS, None, self._last_event)
        return count, (moment for event, moment in entries if isinstance(event, events.Decided))

    def entries(self, agent: str | None = None) -> Iterator[tuple[events.Event, Moment]]:
        id_ = None if agent is None else look_up("agent", agent, self._ids)
        return self._entries((events.Event,), id_, self._last_event)

    def excerpt(self, agent: str, start: float, end: float) -> Iterator[events.Event]:
        id_, before = look_up("agent", agent, self._ids), math.nextafter(start, -math.inf)
        with self._store.catch_damage():
            yield from self._read_window(id_, before, 1).track.snapshot_before(start)
        after = math.nextafter(end, math.inf)
        yield from self.events(agent=agent, kind=events.Event, after=before, before=after)

    def lines(self, agent: str, start: float, end: float) -> list[tuple[float, RosterLine]]:
        with self._store.catch_damage():
            found = self._store.rows(
                "SELECT min(t), line FROM events WHERE agent = ?1 AND t <= ?3 AND t >= coalesce("
                "(SELECT max(t) FROM events WHERE agent = ?1 AND t <= ?2), ?2)"
                " GROUP BY line ORDER BY line",
                *(look_up("agent", agent, self._ids), start, end),
            )
            lines = dict(self._store.lines([id_ for _, id_ in found]))
            return [(_check_time(t), lines[id_]) for t, id_ in found]

    def sample_times(self, start: float, end: float) -> list[float]:
        select = "SELECT t FROM samples WHERE t > ? AND t < ? ORDER BY t"
        with self._store.catch_damage():
            return [t for (t,) in self._store.rows(select, start, end)]

    def samples(self, times: Iterable[float]) -> Iterator[Sample]:
        crowd = CrowdReader(self._store)
        with self._store.catch_damage():
            for t in times:
                yield replace(crowd.sample(t) or Sample(t), markers=crowd.markers(t))

    def counts(self, progress: Progress = lambda _: None) -> RunCounts:
        """Return the figures of the whole run. A later call reads only the events added since."""
        with self._counting:
            last = self._last_event
            while (done := self._last_counted) < last:
                progress(done / last)
                until = min(done + _EVENTS_PER_BATCH, last)
                with self._store.catch_damage():
                    self._counter.add_data(self._store.event_data(COUNTED_KINDS, done + 1, until))
                self._last_counted = until
            with self._store.catch_damage():
                return self._counter.counts(self.start, self.now)

    def save_bookmark(self, bookmark: Bookmark) -> None:
        """Write a bookmark to the file. Any thread may call this. Also call `set_bookmark`."""
        append_bookmark(self.path, self._status, *bookmark)

    def _entries(
        self, kinds: tuple[type[events.Event], ...], agent: int | None, last: int
    ) -> Iterator[tuple[events.Event, Moment]]:
        moments: dict[str, Moment] = {}
        query = EventQuery((), None, kinds, -math.inf, math.inf, newest_first=False)
        with self._store.catch_damage():
            for event in self._store.select(query, agent, last):
                moment = apply_event(moments.pop(event.agent, None), event)
                if not isinstance(event, events.AgentRemoved):
                    moments[event.agent] = moment
                yield event, moment

    def _seek(self, agent: str, t: float) -> Moment:
        wide = self._windows.get((agent, _REACH))
        if wide is not None and wide.low <= t < wide.high:
            return wide.track.at(t)
        return self._window(agent, t, 1).track.at(t)

    def _window(self, agent: str, t: float, reach: int) -> _Window:
        """Return the agent's track around time `t`, read `reach` events each way. It is cached."""
        window = self._windows.get((agent, reach))
        if window is None or not window.low <= t < window.high:
            id_ = look_up("agent", agent, self._ids)
            with self._store.catch_damage():
                window = self._read_window(id_, t, reach)
            others = {key: each for key, each in self._windows.items() if key[1] != reach}
            self._windows = others | {(agent, reach): window}
        return window

    def _read_window(self, agent: int, t: float, reach: int) -> _Window:
        """Read `reach` events on each side of `t`, starting at the keyframe before them."""
        select = "SELECT id, t FROM events WHERE agent = ? AND +id <= ? AND t"
        values = agent, self._last_event, t, reach
        before = self._store.rows(f"{select} <= ? ORDER BY t DESC, id DESC LIMIT ?", *values)
        later = self._store.rows(f"{select} > ? ORDER BY t, id LIMIT ?", *values)
        around = [*reversed(before), *later]
        track = self._read_track(agent, around[0][0], around[-1][0])
        low, high, slack = -math.inf, math.inf, max(reach - _MARGIN, 1) - 1
        if len(before) == reach:
            low, track.has_earlier = before[slack][1], True
        if len(later) == reach:
            high, track.end = later[slack][1], later[-1][1]
        return _Window(track, low, high)

    def _read_track(self, agent: int, first: int, last: int) -> Track:
        store = self._store
        base = store.rows(
            "SELECT event, body FROM keyframes WHERE agent = ? AND event <= ?"
            " ORDER BY event DESC LIMIT 1",
            *(agent, first),
        )
        if base:
            keyframe = store.decode(Keyframe, base[0][1])
            track = Track(keyframe.snapshot, keyframe.moment())
            rest = store.events(store.bodies(agent, base[0][0], last)[1:])
        else:
            rest = store.events(store.bodies(agent, 1, last))
            if not isinstance(snapshot := next(rest, None), events.AgentSnapshot):
                raise ValueError("an agent's first event is not a snapshot")
            track = Track(snapshot)
        for event in rest:
            track.append(event)
        return track

    def _sample(self, t: float) -> Sample | None:
        with self._store.catch_damage():
            return self._crowd.sample(t)

    def _select(self, query: EventQuery) -> Iterator[events.Event]:
        if query.agent is not None and query.agent not in self._ids:
            return iter(())
        agent = None if query.agent is None else self._ids[query.agent]
        return self._store.select(query, agent, self._last_event)

    def _bins(
        self, metric: Metric, first: int, last: int, width: int
    ) -> Iterable[tuple[int, str, float]]:
        with self._store.catch_damage():
            rows = self._store.rows(
                f"SELECT bin / ?, key, {'max' if metric.is_peak else 'sum'}(amount) FROM tallies"
                " WHERE measure = ? AND bin BETWEEN ? AND ? GROUP BY 1, 2",
                *(width, metric.value, first, last),
            )
            return [(int(index), str(key), float(amount)) for index, key, amount in rows]


def _check_time(value: float) -> float:
    if not math.isfinite(value):
        raise ValueError(f"a time cannot be {value}")
    return float(value)

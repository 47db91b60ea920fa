"""Writes a recording, from a crowd in the game or from a `History` in the studio."""

import atexit
import logging
import math
import os
import sqlite3
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from itertools import chain, count
from pathlib import Path
from typing import Final, Self

from goap.agent.crowd import Crowd
from goap.agent.events import AgentRemoved, AgentSnapshot, Decided, Event
from goap.errors import GoapError
from goap.formats.document import to_document
from goap.history.apply_event import Keyframe, apply_event
from goap.history.codec import DomainNumbers, Encoder, to_json_line
from goap.history.history import EventGap, History, HistoryItem
from goap.history.moment import Moment
from goap.history.recording.database import TableRow, create, pack, storable
from goap.history.roster import RosterLine, RosterTracker
from goap.history.samples import CrowdSampler, Marker, Sample
from goap.history.source import Bookmark, searchable_text
from goap.history.stats import Metric, MetricAmount, bin_of, sample_amounts

_WORK_BETWEEN_KEYFRAMES: Final = 32_000
"""About the most characters of JSON that a seek has to read."""
_WORK_PER_EVENT: Final = 300
_SAMPLE_SECONDS: Final = 0.099
_MARKERS_PER_SECOND: Final = 2_000
_SAVE_SECONDS: Final = 0.4
_MAX_WAITING: Final = 250_000
_ROWS_PER_STATEMENT: Final = 2048

_log: Final = logging.getLogger("goap")


def record(
    crowd: Crowd,
    path: str | os.PathLike[str],
    *,
    name: str | None = None,
    markers: Callable[[], Iterable[Marker]] | None = None,
    overwrite: bool = False,
) -> "Recorder":
    """Record `crowd` in a `.goaprec` file, until the recorder is closed: use it in a `with`.

    `name` and `markers` are as for `goap.link.listen`. Raises `GoapError` if the file cannot be
    made. After that nothing raises, and no tick waits for the disk: if the file can no longer be
    written, the recorder logs why, keeps that in `error`, and stops.
    """
    name = name or next((snapshot.domain.name for snapshot in crowd.snapshots()), "game")
    recorder = Recorder(Path(path), name, overwrite)
    recorder._attach(crowd, CrowdSampler(crowd, markers))
    return recorder


class Recorder:
    """A recording that is being written. Get one from `goap.record`, or from `from_history`."""

    def __init__(self, path: Path, name: str, overwrite: bool) -> None:
        self.path = path
        self._rows = RowEncoder()
        self._writer = WriterThread(create(path, name, overwrite=overwrite), path)
        self._on_stop = ExitStack()
        self._on_stop.callback(self._writer.stop)
        self._on_stop.callback(self._writer.put, self._rows.last_rows())

    @classmethod
    def from_history(
        cls,
        history: History,
        path: str | os.PathLike[str],
        name: str,
        overwrite: bool = False,
        give_way: Callable[[], object] = lambda: None,
    ) -> Self:
        """Record all that `history` holds, and all that is added to it from now on.

        That may be a lot at once, so the rows are computed on the recorder's thread. While it
        catches up, it calls `give_way` before each event; that may block, to let a redraw finish.
        """
        recorder = cls(Path(path), name, overwrite)
        writer, rows = recorder._writer, recorder._rows.rows
        held = history.contents()

        def catch_up() -> Iterator[TableRow]:
            for item in held:
                give_way()
                yield from rows(item)

        writer.put(catch_up())
        recorder._on_stop.callback(history.subscribe(lambda item: writer.put(rows(item))))
        return recorder

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def error(self) -> str | None:
        """The error that stopped the recording, if any. What was written before it can be read."""
        return self._writer.error

    @property
    def finished(self) -> bool:
        """True once the recorder has stopped and closed its file."""
        return self._writer.finished

    def stop(self) -> None:
        """Stop recording. The remaining rows are written in the background."""
        self._on_stop.close()

    def close(self) -> None:
        """Stop, and wait until the file is complete."""
        self.stop()
        self._writer.close()

    def _attach(self, crowd: Crowd, sampler: CrowdSampler) -> None:
        def before_tick() -> bool:
            if self._writer.accepting:
                sampler.count_tick()
                if sampler.due:
                    self._add(sampler.take())
            return True

        def sample_the_end() -> None:
            sampler.count_tick()
            self._add(sampler.take())

        self._on_stop.callback(sample_the_end)
        self._on_stop.callback(crowd.subscribe(self._add))
        self._on_stop.callback(crowd.add_tick_gate(before_tick))

    def _add(self, item: HistoryItem) -> None:
        """Queue an item's rows, computed on the game's thread: another thread would fall behind."""
        if self._writer.accepting:
            try:
                self._writer.put([*self._rows.rows(item)])
            except Exception as error:
                self._writer.fail(error)


@dataclass(slots=True)
class _AgentState:
    """What the encoder knows about an agent after its latest event."""

    id: int
    moment: Moment
    roster: RosterTracker = field(default_factory=RosterTracker)
    line: RosterLine | None = None
    line_id: int = 0
    work: int = 0
    """The work of reading its events since its latest keyframe, in characters of JSON."""


class RowEncoder:
    """Turns the items of a history into the rows of a recording. It does no I/O.

    It computes each moment as a reader will, so it can write keyframes without asking the game.
    """

    def __init__(self) -> None:
        self._domains = DomainNumbers()
        self._encoder = Encoder(self._domains.__getitem__)
        self._agent_ids: dict[str, int] = {}
        self._agents: dict[str, _AgentState] = {}
        self._event_ids, self._line_ids = count(1), count(1)
        self._bin = 0
        self._amounts: dict[tuple[Metric, str], float] = {}
        self._next_sample = -math.inf
        self._unwritten: Sample | None = None
        self._markers: dict[Marker, str] = {}
        """The JSON of the markers in the last sample, because most markers do not move."""

    def rows(self, item: HistoryItem) -> Iterator[TableRow]:
        if isinstance(item, Bookmark):
            yield "bookmarks", (item.t, storable(item.agent), storable(item.comment))
            return
        if (index := bin_of(item.t)) != self._bin:
            yield from self._metric_rows()
            self._bin = index
        if isinstance(item, Event):
            yield from self._event_rows(item)
        elif isinstance(item, EventGap):
            yield "gaps", item
        else:
            self._count(sample_amounts(item))
            self._unwritten = item
            if item.t >= self._next_sample:
                yield from self._sample_rows()

    def last_rows(self) -> Iterator[TableRow]:
        """Yield the statistics and the sample that are not yet written. Call it at the end."""
        yield from self._metric_rows()
        yield from self._sample_rows()

    def _event_rows(self, event: Event) -> Iterator[TableRow]:
        if isinstance(event, AgentSnapshot):
            yield from self._name_rows(event)
        agent = self._agents.get(event.agent)
        moment = apply_event(agent.moment if agent else None, event)
        if agent is None:
            agent = self._agents[event.agent] = _AgentState(self._agent_ids[event.agent], moment)
        agent.moment = moment
        if isinstance(event, Decided):
            self._count([(Metric.REPLANS, event.reason.value, 1)])
        if (line := agent.roster.update(event, moment)) is not agent.line:
            agent.line, agent.line_id = line, next(self._line_ids)
            columns = (storable(value) if isinstance(value, str) else value for value in line)
            yield "lines", (agent.line_id, *columns)
        id_, text = next(self._event_ids), self._encoder.dumps(event)
        words = storable(searchable_text(event))
        yield "events", (id_, event.t, agent.id, agent.line_id, event.kind, words, pack(text))
        agent.work += _WORK_PER_EVENT + len(text)
        if isinstance(event, AgentRemoved):
            del self._agents[event.agent]
        elif agent.work > _WORK_BETWEEN_KEYFRAMES:
            agent.work = 0
            yield "keyframes", (id_, agent.id, pack(self._encoder.dumps(Keyframe.of(agent.moment))))

    def _name_rows(self, snapshot: AgentSnapshot) -> Iterator[TableRow]:
        """Yield the rows for a domain and an agent that appear for the first time."""
        if self._domains.add(domain := snapshot.domain):
            yield "domains", (self._domains[domain], pack(to_json_line(to_document(domain))))
        if snapshot.agent not in self._agent_ids:
            self._agent_ids[snapshot.agent] = len(self._agent_ids)
            yield "agents", (self._agent_ids[snapshot.agent], storable(snapshot.agent))

    def _sample_rows(self) -> Iterator[TableRow]:
        sample, self._unwritten = self._unwritten, None
        if sample is not None:
            pause = max(_SAMPLE_SECONDS, len(sample.markers) / _MARKERS_PER_SECOND)
            self._next_sample = sample.t + pause
            known, dumps = self._markers, self._encoder.dumps
            lines = [known.get(marker) or dumps(marker) for marker in sample.markers]
            self._markers = dict(zip(sample.markers, lines, strict=True))
            rest = dumps(replace(sample, markers=()))
            yield "samples", (sample.t, pack(rest), pack("\n".join(lines)))

    def _count(self, amounts: Iterable[MetricAmount]) -> None:
        for metric, key, amount in amounts:
            known = self._amounts.get((metric, key), 0.0)
            self._amounts[metric, key] = metric.combine(known, amount)

    def _metric_rows(self) -> Iterator[TableRow]:
        amounts, self._amounts = self._amounts, {}
        for (metric, key), amount in amounts.items():
            yield "tallies", (metric.value, self._bin, storable(key), amount)


class WriterThread:
    """Writes rows on its own thread, so that a slow disk never delays the game.

    It commits a few times a second. After any error it stops, and never raises.
    """

    def __init__(self, database: sqlite3.Connection, path: Path) -> None:
        self.error: str | None = None
        self._database = database
        self._path = path
        self._waiting: deque[Iterable[TableRow]] = deque()
        self._unsaved: defaultdict[str, list[tuple[object, ...]]] = defaultdict(list)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="goap recorder", daemon=True)
        self._thread.start()
        atexit.register(self.close)

    @property
    def accepting(self) -> bool:
        return not self._stopping.is_set()

    @property
    def finished(self) -> bool:
        return not self._thread.is_alive()

    def put(self, rows: Iterable[TableRow]) -> None:
        """Queue rows to be written. They are iterated on the writer's thread."""
        if len(self._waiting) >= _MAX_WAITING:
            self.fail(GoapError("the disk cannot keep up"))
        elif self.accepting:
            self._waiting.append(rows)

    def fail(self, cause: Exception) -> None:
        """Log the error and stop. The rows that were queued so far are still written."""
        if self.error is None:
            self.error = f"{self._path}: the recording has stopped: {cause}"
            expected = isinstance(cause, GoapError | sqlite3.OperationalError)
            _log.warning("%s", self.error, exc_info=None if expected else cause)
        self.stop()

    def stop(self) -> None:
        self._stopping.set()

    def close(self) -> None:
        """Stop, and wait until everything is written."""
        self.stop()
        self._thread.join()

    def _run(self) -> None:
        try:
            with closing(self._database):
                due, last = time.monotonic() + _SAVE_SECONDS, False
                while not last:
                    last = self._stopping.wait(due - time.monotonic())
                    due = time.monotonic() + _SAVE_SECONDS
                    self._drain()
        except Exception as error:
            self.fail(error)
        self._waiting.clear()
        atexit.unregister(self.close)

    def _drain(self) -> None:
        due = time.monotonic() + _SAVE_SECONDS
        try:
            for table, row in chain.from_iterable(iter(self._next, None)):
                self._unsaved[table].append(row)
                if time.monotonic() > due:
                    self._save()
                    due = time.monotonic() + _SAVE_SECONDS
        finally:
            self._save()

    def _next(self) -> Iterable[TableRow] | None:
        return self._waiting.popleft() if self._waiting else None

    def _save(self) -> None:
        """Commit the rows, then checkpoint, so that the main file is complete without its log."""
        unsaved, self._unsaved = self._unsaved, defaultdict(list)
        if unsaved:
            with self._database as database:
                database.execute("BEGIN")
                for table, rows in unsaved.items():
                    self._insert(table, rows)
        # Even with no new rows, because a reader may have held up the last checkpoint.
        self._database.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    def _insert(self, table: str, rows: list[tuple[object, ...]]) -> None:
        """Insert many rows with each statement.

        `executemany` releases the GIL for each row, and a busy game takes 5 ms to give it back.
        """
        columns = len(rows[0])
        variables = self._database.getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER)
        per_statement = min(_ROWS_PER_STATEMENT, variables // columns)
        for first in range(0, len(rows), per_statement):
            some = rows[first : first + per_statement]
            places = ",".join([f"({','.join('?' * columns)})"] * len(some))
            values = [*chain.from_iterable(some)]
            self._database.execute(f"INSERT INTO {table} VALUES {places}", values)

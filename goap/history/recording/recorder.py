"""Writes a recording: in the game, or from a history that follows one."""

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
from goap.agent.events import AgentRemoved, AgentSnapshot, Event
from goap.errors import GoapError, look_up
from goap.formats.document import to_document
from goap.history.apply_event import Keyframe, _apply_change, moment_from_snapshot
from goap.history.codec import Encoder, to_json_line
from goap.history.history import EventGap, History, HistoryItem
from goap.history.moment import Moment
from goap.history.recording.database import TableRow, create, pack, storable
from goap.history.roster import RosterLine, RosterTracker
from goap.history.samples import CrowdSampler, Marker, Sample
from goap.history.source import searchable_text
from goap.history.stats import Metric, MetricAmount, bin_of, event_amounts, sample_amounts
from goap.model.domain import Domain

# MERGED: Turns what happens into a recording's rows. No I/O.

_WORK_BETWEEN_KEYFRAMES: Final = 32_000
"""In characters of JSON, of which a seek reads at most about this many."""
_WORK_PER_EVENT: Final = 300
_SAMPLE_SECONDS: Final = 0.099
_MARKERS_A_SECOND: Final = 2_000


@dataclass(slots=True)
class _Followed:
    """An agent, as of its latest event."""

    id: int
    moment: Moment
    watch: RosterTracker = field(default_factory=RosterTracker)
    line: RosterLine | None = None
    line_id: int = 0
    work: int = 0
    """What it takes to get here from its latest keyframe."""


class RowEncoder:
    """Works out every moment as a reader will, so a keyframe needs no help from the game."""

    def __init__(self) -> None:
        self._domains: dict[int, tuple[int, Domain]] = {}
        """By identity: its number, and the domain, kept so that no other takes its identity."""
        self._encoder = Encoder(lambda domain: self._domains[id(domain)][0])
        self._agent_ids: dict[str, int] = {}
        self._followed: dict[str, _Followed] = {}
        self._event_ids, self._line_ids = count(1), count(1)
        self._bin = 0
        self._amounts: dict[tuple[Metric, str], float] = {}
        self._next_sample = -math.inf
        self._skipped: Sample | None = None
        self._markers: dict[Marker, str] = {}
        """Those last written, as JSON: most of them stand still."""

    def rows(self, happening: HistoryItem) -> Iterator[TableRow]:
        if (index := bin_of(happening.t)) != self._bin:
            yield from self._tallies()
            self._bin = index
        if isinstance(happening, Event):
            yield from self._event(happening)
        elif isinstance(happening, EventGap):
            yield "gaps", happening
        else:
            self._count(sample_amounts(happening))
            self._skipped = happening
            if happening.t >= self._next_sample:
                yield from self._sample()

    def last_rows(self) -> Iterator[TableRow]:
        yield from self._tallies()
        yield from self._sample()

    def _event(self, event: Event) -> Iterator[TableRow]:
        if isinstance(event, AgentSnapshot):
            yield from self._introductions(event)
            agent = self._restore(event)
        else:
            agent = look_up("agent", event.agent, self._followed)
            agent.moment = _apply_change(agent.moment, event)
        self._count(event_amounts(event, agent.moment.domain))
        if (line := agent.watch.update(event, agent.moment)) is not agent.line:
            agent.line, agent.line_id = line, next(self._line_ids)
            yield (
                "lines",
                (agent.line_id, *(storable(x) if isinstance(x, str) else x for x in line)),
            )
        id_, text = next(self._event_ids), self._encoder.dumps(event)
        words = storable(searchable_text(event))
        yield "events", (id_, event.t, agent.id, agent.line_id, event.kind, words, pack(text))
        agent.work += _WORK_PER_EVENT + len(text)
        if isinstance(event, AgentRemoved):
            del self._followed[event.agent]
        elif agent.work > _WORK_BETWEEN_KEYFRAMES:
            agent.work = 0
            yield "keyframes", (id_, agent.id, pack(self._encoder.dumps(Keyframe.of(agent.moment))))

    def _introductions(self, snapshot: AgentSnapshot) -> Iterator[TableRow]:
        if id(snapshot.domain) not in self._domains:
            yield "domains", (len(self._domains), pack(to_json_line(to_document(snapshot.domain))))
            self._domains[id(snapshot.domain)] = len(self._domains), snapshot.domain
        if snapshot.agent not in self._agent_ids:
            self._agent_ids[snapshot.agent] = len(self._agent_ids)
            yield "agents", (self._agent_ids[snapshot.agent], storable(snapshot.agent))

    def _restore(self, snapshot: AgentSnapshot) -> _Followed:
        agent = self._followed.get(snapshot.agent)
        if agent is None:
            agent = _Followed(self._agent_ids[snapshot.agent], moment_from_snapshot(snapshot, None))
            self._followed[snapshot.agent] = agent
        else:
            agent.moment = moment_from_snapshot(snapshot, agent.moment)
        return agent

    def _sample(self) -> Iterator[TableRow]:
        sample, self._skipped = self._skipped, None
        if sample is not None:
            pause = max(_SAMPLE_SECONDS, len(sample.markers) / _MARKERS_A_SECOND)
            self._next_sample = sample.t + pause
            known, dumps = self._markers, self._encoder.dumps
            lines = [known.get(marker) or dumps(marker) for marker in sample.markers]
            self._markers = dict(zip(sample.markers, lines, strict=True))
            rest = dumps(replace(sample, markers=()))
            yield "samples", (sample.t, pack(rest), pack("\n".join(lines)))

    def _count(self, amounts: Iterable[MetricAmount]) -> None:
        for measure, key, amount in amounts:
            known = self._amounts.get((measure, key), 0.0)
            self._amounts[measure, key] = measure.combine(known, amount)

    def _tallies(self) -> Iterator[TableRow]:
        amounts, self._amounts = self._amounts, {}
        for (measure, key), amount in amounts.items():
            yield "tallies", (measure.value, self._bin, storable(key), amount)


# MERGED: The thread that writes a recording, so that no disk can keep a game waiting.

_SAVE_SECONDS: Final = 0.4
_MOST_WAITING: Final = 250_000
_ROWS_A_STATEMENT: Final = 2048

_log: Final = logging.getLogger("goap")


class WriterThread:
    """Writes rows in order, and saves them a few times a second. Whatever fails, it only stops."""

    def __init__(self, database: sqlite3.Connection, path: Path) -> None:
        self.error: str | None = None
        self._database = database
        self._path = path
        self._waiting: deque[Iterable[TableRow]] = deque()
        self._taken: defaultdict[str, list[tuple[object, ...]]] = defaultdict(list)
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
        """`rows` is iterated on the spool's thread."""
        if len(self._waiting) >= _MOST_WAITING:
            self.fail(GoapError("the disk cannot keep up"))
        elif self.accepting:
            self._waiting.append(rows)

    def fail(self, cause: Exception) -> None:
        """Stop, keeping what was put so far."""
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
                self._taken[table].append(row)
                if time.monotonic() > due:
                    self._save()
                    due = time.monotonic() + _SAVE_SECONDS
        finally:
            self._save()

    def _next(self) -> Iterable[TableRow] | None:
        return self._waiting.popleft() if self._waiting else None

    def _save(self) -> None:
        """One transaction, then a checkpoint, after which the main file is whole by itself."""
        taken, self._taken = self._taken, defaultdict(list)
        if taken:
            with self._database as database:
                database.execute("BEGIN")
                for table, rows in taken.items():
                    self._insert(table, rows)
            self._database.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    def _insert(self, table: str, rows: list[tuple[object, ...]]) -> None:
        """Many rows to a statement. `executemany` gives up the GIL for each row, and while the
        game is busy it takes 5 ms to get it back.
        """
        columns = len(rows[0])
        variables = self._database.getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER)
        most = min(_ROWS_A_STATEMENT, variables // columns)
        for first in range(0, len(rows), most):
            some = rows[first : first + most]
            places = ",".join([f"({','.join('?' * columns)})"] * len(some))
            values = [*chain.from_iterable(some)]
            self._database.execute(f"INSERT INTO {table} VALUES {places}", values)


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
    recorder._watch(crowd, CrowdSampler(crowd, markers))
    return recorder


class Recorder:
    """Get one from `goap.record`, or from `from_history`."""

    def __init__(self, path: Path, name: str, overwrite: bool) -> None:
        self.path = path
        self._scribe = RowEncoder()
        self._spool = WriterThread(create(path, name, overwrite=overwrite), path)
        self._ending = ExitStack()
        self._ending.callback(self._spool.stop)
        self._ending.callback(self._spool.put, self._scribe.last_rows())

    @classmethod
    def from_history(
        cls,
        history: History,
        path: str | os.PathLike[str],
        name: str,
        overwrite: bool = False,
        give_way: Callable[[], object] = lambda: None,
    ) -> Self:
        """Records all that `history` holds, and all that it is given from now on.

        That may be a lot at once, so the rows are worked out on the recorder's thread. While it
        catches up it calls `give_way` before each event, which may hold it up during a redraw.
        """
        recorder = cls(Path(path), name, overwrite)
        spool, rows = recorder._spool, recorder._scribe.rows
        held = history.contents()

        def catch_up() -> Iterator[TableRow]:
            for happening in held:
                give_way()
                yield from rows(happening)

        spool.put(catch_up())
        recorder._ending.callback(history.subscribe(lambda happening: spool.put(rows(happening))))
        return recorder

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def error(self) -> str | None:
        """Why it has stopped of its own accord. What it wrote before that can be opened."""
        return self._spool.error

    @property
    def finished(self) -> bool:
        """It has stopped, and its file is closed."""
        return self._spool.finished

    def stop(self) -> None:
        """Record no more. What is still unwritten is written in the background."""
        self._ending.close()

    def close(self) -> None:
        """Stop, and wait until the file is complete."""
        self.stop()
        self._spool.close()

    def _watch(self, crowd: Crowd, sampler: CrowdSampler) -> None:
        def before_tick() -> bool:
            if self._spool.accepting:
                sampler.count_tick()
                if sampler.due:
                    self._add(sampler.take())
            return True

        def sample_the_end() -> None:
            sampler.count_tick()
            self._add(sampler.take())

        self._ending.callback(sample_the_end)
        self._ending.callback(crowd.subscribe(self._add))
        self._ending.callback(crowd.add_tick_gate(before_tick))

    def _add(self, happening: HistoryItem) -> None:
        """The rows are worked out here. A thread would fall behind a game that never rests."""
        if self._spool.accepting:
            try:
                self._spool.put([*self._scribe.rows(happening)])
            except Exception as error:
                self._spool.fail(error)

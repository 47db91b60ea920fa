"""Queries the database of a recording, and decodes its rows."""

import json
import sqlite3
import threading
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final, TypeVar

from goap.agent.events import EVENT_TYPES, Event
from goap.errors import GoapError
from goap.formats.document import from_document
from goap.history.codec import Decoder
from goap.history.recording.database import RecordingError, open_to_read, storable, unpack
from goap.history.roster import RosterLine
from goap.history.samples import Marker, Sample
from goap.history.source import EventQuery
from goap.model.domain import Domain

T = TypeVar("T")

_PAGE: Final = 256
_STRIDE: Final = 20_000
"""The most rows that one statement of a search scans. Other threads wait for that long."""
_MAX_WORDS: Final = 64
_IDS_PER_STATEMENT: Final = 500
_DAMAGE_ERRORS: Final = (
    sqlite3.Error,
    zlib.error,
    GoapError,
    ArithmeticError,
    AttributeError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
)
_LINES_AT: Final = """
    SELECT (
        SELECT line FROM events WHERE agent = agents.id AND t <= ? ORDER BY t DESC, id DESC LIMIT 1
    ) FROM agents WHERE id < ? ORDER BY id
"""
_LINES: Final = """
    SELECT id, '' || coalesce(agent, ''), '' || coalesce(domain, ''), '' || mode, '' || goal,
        '' || action, stopped IS 1, removed IS 1,
        (planless IS 1) + 2 * (planless IS 2) + 3 * (planless IS 3),
        coalesce(failing_until + 0.0, 0.0), coalesce(dithering_until + 0.0, 0.0)
    FROM lines WHERE id IN
"""
"""Forces each column to its type, whatever a damaged file holds."""


class RecordingStore:
    """A read-only connection to a recording, which threads may share. Use it within `catch_damage`.

    It leaves no statement open, because that would block the checkpoints of a writer.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._database: sqlite3.Connection | None = open_to_read(path)
        self._lock = threading.Lock()
        self._domains: list[Domain] = []
        self._decoder = Decoder(self._domain)

    def close(self) -> None:
        with self._lock:
            if self._database is not None:
                self._database.close()
            self._database = None

    @contextmanager
    def catch_damage(self) -> Iterator[None]:
        """Turn any error that a damaged file can cause into a `RecordingError`."""
        try:
            yield
        except RecordingError:
            raise
        except _DAMAGE_ERRORS as error:
            raise RecordingError.damaged(self._path, error) from error

    def rows(self, statement: str, *values: object) -> list[Any]:
        with self._lock:
            if self._database is None:
                raise RecordingError(f"{self._path}: the recording has been closed")
            return self._database.execute(statement, values).fetchall()

    def value(self, statement: str, *values: object) -> Any:
        """Return the first column of the first row, or None if there is no row."""
        rows = self.rows(f"{statement} LIMIT 1", *values)
        return rows[0][0] if rows else None

    def read_new_domains(self) -> None:
        rows = self.rows("SELECT body FROM domains WHERE id >= ? ORDER BY id", len(self._domains))
        self._domains.extend([from_document(json.loads(unpack(body))) for (body,) in rows])

    def decode(self, type_: type[T], body: str | bytes) -> T:
        return self._decoder.decode(type_, json.loads(unpack(body)), type_.__name__.lower())

    def events(self, bodies: Iterable[str | bytes]) -> Iterator[Event]:
        """Decode events, and skip the kinds that only a later release knows."""
        for body in bodies:
            if not isinstance(data := json.loads(unpack(body)), dict):
                raise ValueError("an event is not a JSON object")
            if (event := self._decoder.event(data)) is not None:
                yield event

    def select(self, query: EventQuery, agent: int | None, last: int) -> Iterator[Event]:
        """Yield the events that match `query`, among those with ids up to `last`."""
        kinds = [type_.kind for type_ in EVENT_TYPES if query.matches_kind(type_)]
        words = [storable(word) for word in query.words[:_MAX_WORDS]]
        tests = [f"kind IN ({','.join('?' * len(kinds))})", *["instr(words, ?)"] * len(words)]
        sign, order = (-1, "DESC") if query.newest_first else (1, "ASC")
        with self.catch_damage():
            low = self._first_id("t > ?", query.after, last)
            high = self._first_id("t >= ?", query.before, last) - 1
            while low <= high:
                near, far = (low, high)[::sign]
                if agent is None:
                    far = near + sign * min(high - low, _STRIDE)
                where, values = self._id_range(agent, *sorted((near, far)))
                rows = self.rows(
                    f"SELECT id, body FROM events WHERE {' AND '.join([where, *tests])}"
                    f" ORDER BY {'' if agent is None else f't {order},'} id {order} LIMIT {_PAGE}",
                    *(*values, *kinds, *words),
                )
                yield from self.events(body for _, body in rows)
                reached = rows[-1][0] if len(rows) == _PAGE else far
                low, high = (low, reached - 1) if query.newest_first else (reached + 1, high)

    def event_data(self, kinds: Collection[str], low: int, high: int) -> list[Any]:
        """Return the unchecked JSON data of the events of `kinds` with ids from `low` to `high`.

        Decisions lack their facts and searches, and steps whose effects appeared lack their check.
        Snapshots have their `Domain`.
        """
        rows = self.rows(
            "SELECT kind = 'decided', body FROM events WHERE id BETWEEN ? AND ?"
            f" AND kind IN ({','.join('?' * len(kinds))})"
            """ AND (kind != 'step_checked' OR typeof(body) = 'blob' OR instr(body, '"missed"'))""",
            *(low, high, *kinds),
        )
        texts = [_shorten_decision(unpack(body)) if cut else unpack(body) for cut, body in rows]
        found: list[Any] = json.loads(f"[{','.join(texts)}]")
        for data in found:
            if data["event"] == "snapshot":
                data["domain"] = self._domain(data["domain"])
        return found

    def lines(self, ids: list[int]) -> Iterator[tuple[int, RosterLine]]:
        """Yield the rows of the table `lines` that have these ids."""
        for first in range(0, len(ids), _IDS_PER_STATEMENT):
            some = ids[first : first + _IDS_PER_STATEMENT]
            rows = self.rows(f"{_LINES} ({','.join('?' * len(some))})", *some)
            yield from ((row[0], RosterLine._make(row[1:])) for row in rows)

    def bodies(self, agent: int, low: int, high: int) -> list[str | bytes]:
        """Return the JSON, perhaps compressed, of an agent's events with ids `low` to `high`."""
        where, values = self._id_range(agent, low, high)
        rows = self.rows(f"SELECT body FROM events WHERE {where} ORDER BY t, id", *values)
        return [body for (body,) in rows]

    def _domain(self, number: object) -> Domain:
        if not isinstance(number, int) or not 0 <= number < len(self._domains):
            raise ValueError(f"there is no domain number {number!r:.20}")
        return self._domains[number]

    def _id_range(self, agent: int | None, low: int, high: int) -> tuple[str, list[object]]:
        """Return an SQL condition, and its values, for the events with ids from `low` to `high`.

        Time never decreases as ids increase, so the condition can use the index by agent and time.
        """
        if agent is None:
            return "id BETWEEN ? AND ?", [low, high]
        times = (self.value("SELECT t FROM events WHERE id = ?", id_) for id_ in (low, high))
        return "agent = ? AND t BETWEEN ? AND ? AND +id BETWEEN ? AND ?", [agent, *times, low, high]

    def _first_id(self, test: str, t: float, last: int) -> int:
        found = self.value(f"SELECT id FROM events WHERE {test} ORDER BY t, id", t)
        return last + 1 if found is None else min(int(found), last + 1)


class CrowdReader:
    """Reads from a recording the agent summaries, step progress and map markers at one time.

    Each may have thousands of items, most of which are the same a moment later. So the latest
    items are cached, and only new ones are decoded.
    """

    def __init__(self, store: RecordingStore) -> None:
        self._store = store
        self._lines: dict[int, RosterLine] = {}
        self._sample: tuple[int | None, Sample | None] = None, None
        self._map: tuple[int | None, tuple[Marker, ...]] = None, ()
        self._markers: dict[str, Marker] = {}

    def roster(self, t: float, agents: int) -> list[RosterLine]:
        """Return a summary at time `t` of each agent whose id is below `agents`."""
        store, known = self._store, self._lines
        ids = [id_ for (id_,) in store.rows(_LINES_AT, t, agents) if id_ is not None]
        known.update(store.lines([id_ for id_ in ids if id_ not in known]))
        self._lines = {id_: known[id_] for id_ in ids}
        return list(self._lines.values())

    def sample(self, t: float) -> Sample | None:
        """Return the latest sample up to `t`, without its markers."""
        id_ = self._sample_at(t)
        if id_ != self._sample[0]:
            body = self._store.value("SELECT body FROM samples WHERE rowid = ?", id_)
            self._sample = id_, None if id_ is None else self._store.decode(Sample, body)
        return self._sample[1]

    def markers(self, t: float) -> tuple[Marker, ...]:
        id_, store, known = self._sample_at(t), self._store, self._markers
        if id_ != self._map[0]:
            body = store.value("SELECT markers FROM samples WHERE rowid = ?", id_)
            lines = [] if id_ is None else unpack(body).splitlines()
            new = [line for line in lines if line not in known]
            decoded = store.decode(tuple[Marker, ...], f"[{','.join(new)}]")
            known.update(zip(new, decoded, strict=True))
            self._markers = {line: known[line] for line in lines}
            self._map = id_, tuple(self._markers[line] for line in lines)
        return self._map[1]

    def _sample_at(self, t: float) -> int | None:
        latest = "SELECT rowid FROM samples WHERE t <= ? ORDER BY t DESC, rowid DESC"
        id_: int | None = self._store.value(latest, t)
        return id_


def _shorten_decision(text: str) -> str:
    """Cut the facts and the searches, which are most of it, out of a `decided` event's JSON.

    The encoder writes the facts just before the decision, and the searches last. A string cannot
    hold these marks, since its quotes are escaped.
    """
    head, _, rest = text.partition(',"facts":{')
    decision, searches, _ = rest.partition(',"decision":{')[2].partition(',"searches":{')
    return f'{head},"decision":{{{decision}{"}" * bool(searches)}'

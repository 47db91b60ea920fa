"""Makes a recording's file, and opens one without changing it.

Even a read-only connection to a database in WAL mode leaves `-wal` and `-shm` files beside it,
and fails where it cannot make them. An `immutable` one makes none, but ignores the log. So a file
is identified as immutable, and opened as immutable unless a writer has left a log. The header is
read through SQLite, since closing any other descriptor of the file would drop the POSIX locks of
a recorder in this process.
"""

import os
import sqlite3
import zlib
from contextlib import ExitStack, closing, suppress
from pathlib import Path, PurePath
from typing import Final, TypeAlias
from urllib.parse import quote

from goap.errors import GoapError
from goap.version import VERSION

# MERGED: The format of a recording: its tables, and how a message is packed into a column.

APPLICATION_ID: Final = int.from_bytes(b"GOAP")
FORMAT: Final = 1
"""Raised whenever an older release would misread a new file."""

TABLES: Final = {
    "about": "key TEXT, value TEXT",
    "domains": "id INTEGER PRIMARY KEY, body",
    "agents": "id INTEGER PRIMARY KEY, name TEXT",
    "lines": (
        "id INTEGER PRIMARY KEY, agent TEXT, domain TEXT, mode TEXT, goal TEXT, action TEXT,"
        " stopped INTEGER, removed INTEGER, planless INTEGER, failing_until REAL,"
        " dithering_until REAL"
    ),
    "events": (
        "id INTEGER PRIMARY KEY, t REAL, agent INTEGER, line INTEGER, kind TEXT, words TEXT, body"
    ),
    "keyframes": "event INTEGER PRIMARY KEY, agent INTEGER, body",
    "samples": "t REAL, body, markers",
    "gaps": "since REAL, until REAL",
    "tallies": "measure TEXT, bin INTEGER, key TEXT, amount REAL",
}
"""Rows are only ever appended, each after those that it refers to."""

INDEXES: Final = {
    "events_by_time": "events (t)",
    "events_by_agent": "events (agent, t, id, line)",
    "keyframes_by_agent": "keyframes (agent, event)",
    "samples_by_time": "samples (t)",
    "tallies_by_bin": "tallies (measure, bin, key, amount)",
}

TableRow: TypeAlias = tuple[str, tuple[object, ...]]
"""A table's name, and the values of its columns."""

_PLAIN_BYTES: Final = 1024
_MOST_BYTES: Final = 64 * 2**20


def pack(text: str) -> str | bytes:
    """As text if it is short, and otherwise compressed."""
    return text if len(text) <= _PLAIN_BYTES else zlib.compress(text.encode(), 1)


def unpack(body: str | bytes) -> str:
    if isinstance(body, str):
        return body
    inflater = zlib.decompressobj()
    text = inflater.decompress(body, _MOST_BYTES)
    if not inflater.eof:
        raise ValueError("a message is cut short, or too long")
    return text.decode()


def storable(text: str) -> str:
    """SQLite takes only text that UTF-8 can spell, which a lone surrogate is not."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


SUFFIX: Final = ".goaprec"

_CHECKED_BYTES: Final = 8 * 2**20
"""A file up to this size has all its pages checked as it is opened."""


class RecordingError(GoapError):
    """A recording cannot be made, or cannot be read."""

    @classmethod
    def damaged(cls, path: Path, cause: object) -> "RecordingError":
        return cls(f"{path}: the recording is damaged ({cause})")


def create(path: Path, name: str, *, overwrite: bool) -> sqlite3.Connection:
    """An empty recording, for one thread at a time to write."""
    if path.suffix.lower() != SUFFIX:
        raise RecordingError(f"{path}: a recording's name must end in {SUFFIX}")
    try:
        if overwrite:
            _remove(path)
        path.resolve().touch(exist_ok=False)
        with ExitStack() as undo:
            undo.callback(_remove, path)
            # The statements that insert are long, and seldom alike.
            database = undo.enter_context(closing(_connect(path, "mode=rw", cached_statements=0)))
            _lay_out(database, name)
            undo.pop_all()
    except FileExistsError:
        raise RecordingError(f"{path}: it exists already; pass overwrite=True") from None
    except (OSError, ValueError, sqlite3.Error) as error:
        raise RecordingError(f"{path}: cannot record there: {_cause(error)}") from None
    return database


def open_to_read(path: Path) -> sqlite3.Connection:
    try:
        size = _identify(path)
        logged = _beside(path, "-wal").exists()
        if logged:
            with suppress(sqlite3.OperationalError):  # In a read-only folder, with no `-shm`.
                return _checked(path, _connect(path, "mode=ro"), size)
        return _checked(path, _connect(path, "immutable=1"), size)
    except sqlite3.Error as error:
        if _code(error) == sqlite3.SQLITE_CANTOPEN:
            raise RecordingError(f"{path}: it cannot be opened; check its permissions") from None
        raise RecordingError.damaged(path, error) from None
    except (OSError, ValueError) as error:
        raise RecordingError(f"{path}: {_cause(error)}") from None


def uri(path: PurePath, query: str) -> str:
    """For an absolute path. SQLite refuses a host in the authority, so a share goes in the path."""
    spelled = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file://{'' if spelled.startswith('/') else '/'}{spelled}?{query}"


def _connect(path: Path, query: str, *, cached_statements: int = 32) -> sqlite3.Connection:
    address = uri(path.resolve(), query)
    return sqlite3.connect(
        address,
        timeout=1.0,
        isolation_level=None,
        check_same_thread=False,
        cached_statements=cached_statements,
        uri=True,
    )


def _lay_out(database: sqlite3.Connection, name: str) -> None:
    """All of it is in the main file before there is a log, so that file alone can be identified."""
    database.execute("PRAGMA synchronous = NORMAL")
    database.execute("BEGIN")
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {FORMAT}")
    for table, columns in TABLES.items():
        database.execute(f"CREATE TABLE {table} ({columns})")
    for index, columns in INDEXES.items():
        database.execute(f"CREATE INDEX {index} ON {columns}")
    about = {"name": storable(name), "written by": f"goap {VERSION}"}
    database.executemany("INSERT INTO about VALUES (?, ?)", about.items())
    database.execute("COMMIT")
    database.execute("PRAGMA journal_mode = WAL").fetchall()
    database.execute("SELECT * FROM about").fetchall()  # The first read makes the log.


def _remove(path: Path) -> None:
    """With its log, which must never meet another file of that name."""
    if _beside(path, "-wal").exists() and _in_use(path):
        raise RecordingError(f"{path}: it is being written or read, and cannot be replaced")
    for ending in ("", "-wal", "-shm", "-journal"):
        _beside(path, ending).unlink(missing_ok=True)


def _in_use(path: Path) -> bool:
    """In WAL mode every connection holds a shared lock for as long as it is open."""
    try:
        with closing(_connect(path, "mode=rw")) as database:
            database.executescript(
                "PRAGMA busy_timeout = 0; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE"
            )
    except sqlite3.Error as error:
        return _code(error) == sqlite3.SQLITE_BUSY
    return False


def _identify(path: Path) -> int:
    """Its size, if it is a recording that this release can read."""
    size, foreign = path.stat().st_size, RecordingError(f"{path}: this is not a GOAP recording")
    if not path.is_file():
        raise foreign
    with closing(_connect(path, "immutable=1")) as database:
        # Lets the header be read where the file is shorter than it says, as in mid-checkpoint.
        database.execute("PRAGMA writable_schema = ON")
        try:
            [(application,)] = database.execute("PRAGMA application_id")
        except sqlite3.DatabaseError as error:
            if _code(error) == sqlite3.SQLITE_NOTADB:
                raise foreign from None
            raise
        [(format_,)] = database.execute("PRAGMA user_version")
    if application != APPLICATION_ID:
        raise foreign
    if format_ > FORMAT:
        raise RecordingError(
            f"{path}: the recording is in format {format_}, and goap {VERSION} reads up to format"
            f" {FORMAT}; upgrade goap-studio to open it"
        )
    return size


def _checked(path: Path, database: sqlite3.Connection, size: int) -> sqlite3.Connection:
    with ExitStack() as undo:
        undo.callback(database.close)
        database.execute("PRAGMA trusted_schema = OFF")
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        if missing := TABLES.keys() - {name for (name,) in tables}:
            raise RecordingError.damaged(path, f"it lacks the table '{min(missing)}'")
        if size <= _CHECKED_BYTES and [*database.execute("PRAGMA quick_check(1)")] != [("ok",)]:
            raise RecordingError.damaged(path, "some of its pages are malformed")
        undo.pop_all()
    return database


def _beside(path: Path, ending: str) -> Path:
    """SQLite keeps its other files beside the real one, not beside a link to it."""
    return Path(f"{path.resolve()}{ending}")


def _code(error: sqlite3.Error) -> int | None:
    """None for an error that is Python's own, such as text that is not UTF-8."""
    return getattr(error, "sqlite_errorcode", None)


def _cause(error: Exception) -> str:
    return (error.strerror or "").lower() if isinstance(error, OSError) else str(error)

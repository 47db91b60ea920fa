"""The file of a recording: its tables, and how to create one, or open one without changing it.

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

SUFFIX: Final = ".goaprec"
APPLICATION_ID: Final = int.from_bytes(b"GOAP")
FORMAT: Final = 1
"""Increase this whenever an older release would misread a new file."""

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
_CREATE_BOOKMARKS: Final = "CREATE TABLE IF NOT EXISTS bookmarks (t REAL, agent TEXT, comment TEXT)"
"""A recording may lack this table."""

INDEXES: Final = {
    "events_by_time": "events (t)",
    "events_by_agent": "events (agent, t, id, line)",
    "keyframes_by_agent": "keyframes (agent, event)",
    "samples_by_time": "samples (t)",
    "tallies_by_bin": "tallies (measure, bin, key, amount)",
}

TableRow: TypeAlias = tuple[str, tuple[object, ...]]
"""A table's name, and the values of its columns."""

_MAX_PLAIN_BYTES: Final = 1024
_MAX_MESSAGE_BYTES: Final = 64 * 2**20
_CHECKED_BYTES: Final = 8 * 2**20
"""A file up to this size has all its pages checked as it is opened."""
_SHARING_VIOLATION: Final = 32
"""The error of Windows for deleting a file that is open."""


class RecordingError(GoapError):
    """A recording cannot be made, or cannot be read."""

    @classmethod
    def damaged(cls, path: Path, cause: object) -> "RecordingError":
        return cls(f"{path}: the recording is damaged ({cause})")


def check_path(path: Path) -> None:
    """Raise `RecordingError` if `path` is not a recording's name, or its folder is missing."""
    if path.suffix.lower() != SUFFIX:
        raise RecordingError(f"{path}: a recording's name must end in {SUFFIX}")
    if not os.path.exists(path.parent):  # noqa: PTH110 - pathlib raises for a locked folder.
        raise RecordingError(f"{path}: cannot record there: no such file or directory")


def create(path: Path, name: str, *, overwrite: bool) -> sqlite3.Connection:
    """Create an empty recording, and return a connection that one thread at a time may use."""
    check_path(path)
    try:
        if overwrite:
            remove(path)
        path.resolve().touch(exist_ok=False)
        with ExitStack() as undo:
            undo.callback(remove, path)
            # The insert statements are long and rarely repeat, so they are not cached.
            database = undo.enter_context(closing(_connect(path, "mode=rw", cached_statements=0)))
            _create_tables(database, name)
            undo.pop_all()
    except FileExistsError:
        raise RecordingError(f"{path}: it exists already; pass overwrite=True") from None
    except (OSError, ValueError, sqlite3.Error) as error:
        raise RecordingError(f"{path}: cannot record there: {_describe(error)}") from None
    return database


def open_to_read(path: Path) -> sqlite3.Connection:
    """Open and check a recording. Raises `RecordingError` if it cannot be read."""
    try:
        size = _identify(path)
        if _side_file(path, "-wal").exists():
            with suppress(sqlite3.OperationalError):  # In a read-only folder, with no `-shm`.
                return _check_tables(path, _connect(path, "mode=ro"), size)
        return _check_tables(path, _connect(path, "immutable=1"), size)
    except sqlite3.Error as error:
        if _error_code(error) == sqlite3.SQLITE_CANTOPEN:
            raise RecordingError(f"{path}: it cannot be opened; check its permissions") from None
        raise RecordingError.damaged(path, error) from None
    except (OSError, ValueError) as error:
        raise RecordingError(f"{path}: {_describe(error)}") from None


def append_bookmark(path: Path, opened: os.stat_result, t: float, agent: str, text: str) -> None:
    """Add a bookmark's row to the recording whose status was `opened`, even while it is written.

    No page of another table changes, so a connection that is immutable can go on reading those.
    """
    try:
        if not os.path.samestat(opened, path.stat()):
            raise RecordingError(f"{path}: it has been replaced since it was opened")
        if not os.access(path, os.W_OK):
            raise RecordingError(f"{path}: it is read-only")
        with closing(_connect(path, "mode=rw")) as database, database:
            database.execute("PRAGMA trusted_schema = OFF")
            database.execute(
                "PRAGMA synchronous = NORMAL"
            )  # A recorder does not wait for the disk.
            database.execute("BEGIN IMMEDIATE")
            database.execute(_CREATE_BOOKMARKS)
            row = t, storable(agent), storable(text)
            database.execute("INSERT INTO bookmarks VALUES (?, ?, ?)", row)
    except (OSError, sqlite3.Error) as error:
        raise RecordingError(f"{path}: it cannot be written: {_describe(error)}") from None


def remove(path: Path) -> None:
    """Delete a recording and its log, which would corrupt a new file of the same name."""
    in_use = RecordingError(
        f"{path}: it is being written or read, by a game or a studio; close it there to replace it"
    )
    if _side_file(path, "-wal").exists() and _is_in_use(path):
        raise in_use
    try:
        for suffix in ("", "-wal", "-shm", "-journal"):
            _side_file(path, suffix).unlink(missing_ok=True)
    except PermissionError as error:
        if getattr(error, "winerror", None) == _SHARING_VIOLATION:
            raise in_use from None
        raise


def move(source: Path, path: Path) -> None:
    """Rename a closed recording to `path`, in place of any file that is there."""
    try:
        remove(path)
        source.replace(path)
    except OSError as error:
        raise RecordingError(f"{path}: cannot record there: {_describe(error)}") from None


def pack(text: str) -> str | bytes:
    """Return JSON text as it is stored: unchanged if it is short, and otherwise compressed."""
    return text if len(text) <= _MAX_PLAIN_BYTES else zlib.compress(text.encode(), 1)


def unpack(body: str | bytes) -> str:
    """Return the JSON text of a stored body. Raises `ValueError` if it is cut or too large."""
    if isinstance(body, str):
        return body
    inflater = zlib.decompressobj()
    text = inflater.decompress(body, _MAX_MESSAGE_BYTES)
    if not inflater.eof:
        raise ValueError("a message is cut short, or too long")
    return text.decode()


def storable(text: str) -> str:
    """Return `text` with lone surrogates escaped, because SQLite takes only valid UTF-8."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def uri(path: PurePath, query: str) -> str:
    """Return the SQLite URI of an absolute path. A network share goes in the path, not the host."""
    quoted = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file://{'' if quoted.startswith('/') else '/'}{quoted}?{query}"


def _connect(path: Path, query: str, *, cached_statements: int = 32) -> sqlite3.Connection:
    return sqlite3.connect(
        uri(path.resolve(), query),
        timeout=1.0,
        isolation_level=None,
        check_same_thread=False,
        cached_statements=cached_statements,
        uri=True,
    )


def _create_tables(database: sqlite3.Connection, name: str) -> None:
    """Write the schema before WAL mode is on, so that the main file alone can be identified."""
    database.execute("PRAGMA synchronous = NORMAL")
    database.execute("BEGIN")
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {FORMAT}")
    for table, columns in TABLES.items():
        database.execute(f"CREATE TABLE {table} ({columns})")
    database.execute(_CREATE_BOOKMARKS)
    for index, columns in INDEXES.items():
        database.execute(f"CREATE INDEX {index} ON {columns}")
    about = {"name": storable(name), "written by": f"goap {VERSION}"}
    database.executemany("INSERT INTO about VALUES (?, ?)", about.items())
    database.execute("COMMIT")
    database.execute("PRAGMA journal_mode = WAL").fetchall()
    database.execute("SELECT * FROM about").fetchall()  # The first read makes the log.


def _is_in_use(path: Path) -> bool:
    """Return True if any program has the database open. In WAL mode, each holds a shared lock."""
    try:
        with closing(_connect(path, "mode=rw")) as database:
            database.executescript(
                "PRAGMA busy_timeout = 0; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE"
            )
    except sqlite3.Error as error:
        return _error_code(error) == sqlite3.SQLITE_BUSY
    return False


def _identify(path: Path) -> int:
    """Check that the file is a recording in a format that this release reads. Return its size."""
    size, foreign = path.stat().st_size, RecordingError(f"{path}: this is not a GOAP recording")
    if not path.is_file():
        raise foreign
    with closing(_connect(path, "immutable=1")) as database:
        # Lets the header be read where the file is shorter than it says, as in mid-checkpoint.
        database.execute("PRAGMA writable_schema = ON")
        try:
            [(application,)] = database.execute("PRAGMA application_id")
        except sqlite3.DatabaseError as error:
            if _error_code(error) == sqlite3.SQLITE_NOTADB:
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


def _check_tables(path: Path, database: sqlite3.Connection, size: int) -> sqlite3.Connection:
    """Return `database` if it is not damaged. Otherwise close it and raise `RecordingError`."""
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


def _side_file(path: Path, suffix: str) -> Path:
    """Return the path of a file such as the log. It is beside the real file, not beside a link."""
    return Path(f"{path.resolve()}{suffix}")


def _error_code(error: sqlite3.Error) -> int | None:
    """Return SQLite's code; None for an error from Python, such as text that is not UTF-8."""
    return getattr(error, "sqlite_errorcode", None)


def _describe(error: Exception) -> str:
    """Return an error's cause, in the same words on every system."""
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno).lower()
    return str(error)

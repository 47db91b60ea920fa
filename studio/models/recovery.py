"""Backs up unsaved text on disk, so that it survives however the studio ends.

Each running studio has one backup file, and holds a lock file beside it. The system frees the lock
when the process ends, so a backup with a free lock is abandoned, and can be offered to the user.
"""

import base64
import json
import secrets
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final, NamedTuple

from filelock import FileLock

from goap.errors import GoapError
from goap.formats.saving import TextFile, write_atomically
from studio.models.document import Document
from studio.models.editor import file_names
from studio.models.notifier import Notifier
from studio.models.source import DomainSource

_VERSION: Final = 1
_WRITE_EVERY_SECONDS: Final = 0.5


class UnsavedFile(NamedTuple):
    """The edited text of one file."""

    base: TextFile
    """The version on disk that was edited. It shows whether the file has changed since."""
    text: str


@dataclass(frozen=True, slots=True)
class Backup:
    """The unsaved text of one domain, as it is stored in a backup file."""

    source: DomainSource
    drafts: Mapping[str, UnsavedFile]
    """By file name."""
    path: Path = field(compare=False)
    written_at: float = field(compare=False)

    @property
    def description(self) -> str:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(self.written_at))
        return f"{file_names(draft.base.path for draft in self.drafts.values())} ({when})"


class Recovery:
    """Writes this studio's backup file, and finds the backups that other runs left behind."""

    def __init__(self, notifier: Notifier, settings: Path | None) -> None:
        """Backups go under the `settings` folder. With None, there are no backups."""
        self._notifier = notifier
        self.folder = settings and settings / "unsaved"
        self._path = (self.folder or Path()) / f"{secrets.token_hex(8)}.json"
        self._lock = _lock_of(self._path)
        self._write_lock = threading.Lock()
        self._wanted: Backup | None = None
        self._written: Backup | None = None
        self._next_write = 0.0
        self._error = self._shown_error = ""

    def poll(self, document: Document | None) -> None:
        """Update the backup on a thread if the text has changed. Report each failure once."""
        if self.folder is None or time.monotonic() < self._next_write:
            return
        self._wanted = self._backup_of(document)
        if self._wanted != self._written and not self._write_lock.locked():
            self._next_write = time.monotonic() + _WRITE_EVERY_SECONDS
            self._notifier.jobs.start_thread(self._write)
        if self._error != self._shown_error:
            self._shown_error = self._error
            if self._shown_error:
                self._notifier.show_error(self._shown_error)

    def flush(self, document: Document | None) -> str:
        """Write the backup now. Return a message for the user, or "" if no text is unsaved."""
        if self.folder is None:
            return ""
        self._wanted = self._backup_of(document)
        self._write()
        message = "Your unsaved text is kept, and will be offered at the next start."
        return self._error or (message if self._wanted else "")

    def close(self, document: Document | None) -> None:
        """Write a last backup of any unsaved text, for the next run, and stop writing."""
        self.flush(document)
        with self._write_lock:
            self.folder = None
            self._lock.release(force=True)

    def abandoned(self) -> list[Backup]:
        """Return the backups of ended studios, newest first. Delete any that match the disk."""
        paths = self.folder.glob("*.json") if self.folder else ()
        found = []
        for backup in filter(None, map(_read, filter(_is_abandoned, paths))):
            if all(map(_is_on_disk, backup.drafts.values())):
                self.discard(backup)
            else:
                found.append(backup)
        return sorted(found, key=lambda backup: -backup.written_at)

    def adopt(self, backup: Backup) -> None:
        """Take over an abandoned backup. Raise `GoapError` if another studio took it first."""
        with self._write_lock:
            try:
                self._lock.acquire()
                backup.path.replace(self._path)
            except FileNotFoundError:
                raise GoapError("Another studio has restored or discarded that text.") from None
            except OSError as error:
                raise GoapError(f"{backup.path}: cannot be restored: {error.strerror}") from None
            self._wanted = self._written = backup
        self.discard(backup)

    def discard(self, backup: Backup) -> None:
        with suppress(OSError):
            _remove(backup.path)

    def _backup_of(self, document: Document | None) -> Backup | None:
        if document is None or not (unsaved := document.editor.unsaved):
            return None
        drafts = {name: UnsavedFile(buffer.file, buffer.text) for name, buffer in unsaved.items()}
        return Backup(document.source, drafts, self._path, time.time())

    def _write(self) -> None:
        with self._write_lock:
            backup = self._wanted
            if self.folder is None or backup == self._written:
                return
            try:
                if backup is None:
                    self._path.unlink(missing_ok=True)
                    self._lock.release(force=True)
                    _remove(self._path)
                else:
                    self.folder.mkdir(0o700, parents=True, exist_ok=True)
                    if not self._lock.is_locked:
                        self._lock.acquire()
                    write_atomically(self._path, _encode(backup))
            except (OSError, GoapError) as error:
                self._error = f"Your unsaved text could not be copied ({error}), so save it now."
            else:
                self._written, self._error = backup, ""


def _lock_of(path: Path) -> FileLock:
    return FileLock(path.with_suffix(".lock"), blocking=False, thread_local=False)


def _remove(path: Path) -> None:
    path.unlink(missing_ok=True)
    path.with_suffix(".lock").unlink(missing_ok=True)


def _is_abandoned(path: Path) -> bool:
    try:
        with _lock_of(path):
            return True
    except OSError:
        return False


def _is_on_disk(draft: UnsavedFile) -> bool:
    """Return True if the file on disk already has the draft's text."""
    try:
        return TextFile.read(draft.base.path).text == draft.text
    except GoapError:
        return False


def _encode(backup: Backup) -> bytes:
    files = {
        name: {"path": str(base.path), "text": text, "base": base64.b64encode(base.data).decode()}
        for name, (base, text) in backup.drafts.items()
    }
    data = {"version": _VERSION, "source": backup.source.arguments, "files": files}
    return json.dumps(data, indent=1).encode()


def _read(path: Path) -> Backup | None:
    """Return the backup in a file, or None if it is damaged or of a later version."""
    try:
        data = json.loads(path.read_bytes())
        if data["version"] > _VERSION:
            return None
        first, *more = map(str, data["source"])
        drafts = {
            name: UnsavedFile(
                TextFile(Path(file["path"]), base64.b64decode(file["base"])), str(file["text"])
            )
            for name, file in data["files"].items()
        }
        return Backup(DomainSource((first, *more)), drafts, path, path.stat().st_mtime)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None

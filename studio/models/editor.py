"""The text of a domain's files: holds the edits, watches the disk for changes, and saves.

A change on disk never replaces an unsaved edit, and a save never replaces a change on disk, unless
the user says so.
"""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count, takewhile
from operator import eq
from pathlib import Path
from typing import Final, TypeVar

from goap.errors import DomainError, Place
from goap.formats.document import join_names
from goap.editing.draft import add_entry
from goap.formats.saving import ConflictError, TextFile, is_same_file
from goap.model.declarations import DomainTest, Scenario
from studio.models.jobs import single_result
from studio.models.notifier import Notifier, Question, Topic
from studio.models.source import DraftReader, FileStamp, LoadResult, file_stamp

T = TypeVar("T")

RELOAD_JOB: Final = "Reading"
_SAVE_JOB: Final = "Saving"
_POLL_SECONDS: Final = 0.25
_TYPING_PAUSE_SECONDS: Final = 0.4


@dataclass(slots=True, eq=False)
class Buffer:
    """One file's text in the editor."""

    file: TextFile
    """The version on disk that the text was edited from."""
    text: str
    edited: bool = False
    outdated: bool = False
    """The file changed on disk while it was being edited here."""
    deleted: bool = False
    """The file is gone from the disk, so this text may be the only copy."""

    @property
    def is_unsaved(self) -> bool:
        return self.edited or self.deleted

    def reset(self, file: TextFile) -> None:
        """Drop any edits, and take the text of `file`."""
        self.file, self.text = file, file.text
        self.edited = self.outdated = self.deleted = False


class Editor:
    """Holds a buffer for each of a domain's files. It writes one file at a time, in order."""

    def __init__(self, notifier: Notifier, loaded: LoadResult) -> None:
        self._notifier, self._source = notifier, loaded.source
        self.main_file = self.shown_file = loaded.source.root_files[0]
        self.buffers: dict[str, Buffer] = {}
        self.cursor: Place | None = None
        """The last place that the user asked to jump to."""
        self._stamps: dict[Path, FileStamp] = {}
        self._next_poll = 0.0
        self._needs_reload = self._is_writing = False
        self._waiting: deque[Callable[[], object]] = deque()
        """The operations that were requested during a write. They run when it ends."""
        self.sync(loaded)

    @property
    def unsaved(self) -> dict[str, Buffer]:
        return {name: buffer for name, buffer in self.buffers.items() if buffer.is_unsaved}

    @property
    def unsaved_names(self) -> str:
        """The names of the unsaved files, joined for a message."""
        return file_names(buffer.file.path for buffer in self.unsaved.values())

    @property
    def deleted_names(self) -> str:
        """The names of the files that were deleted from the disk, joined for a message."""
        return file_names(buffer.file.path for buffer in self.buffers.values() if buffer.deleted)

    @property
    def drafts(self) -> dict[str, str]:
        """The unsaved text of each file, by name. Empty for Python, which runs from the disk."""
        return {} if self._source.runs_code else {n: b.text for n, b in self.unsaved.items()}

    def sync(self, loaded: LoadResult) -> None:
        """Update the buffers from the files that a load has read, keeping unsaved edits."""
        self._stamps = dict(loaded.stamps)
        for name, file in loaded.files.items():
            buffer = self._buffer_for(name, file)
            if buffer.edited and buffer.text != file.text:
                buffer.outdated, buffer.deleted = file != buffer.file, False
            elif buffer.is_unsaved or file != buffer.file:
                buffer.reset(file)
        for name, buffer in list(self.buffers.items()):
            if name in loaded.files or loaded.stamps.get(buffer.file.path, True):
                continue
            if buffer.edited or loaded.domain is None or name in loaded.used:
                self._needs_reload |= not buffer.is_unsaved
                buffer.outdated, buffer.deleted = False, True
            else:
                self._forget(name)

    def poll(self) -> bool:
        """Return True if the domain should be reloaded: a file changed, or typing has paused."""
        if time.monotonic() < self._next_poll or self._is_writing:
            return False
        self._next_poll = time.monotonic() + _POLL_SECONDS
        stamps = {path: file_stamp(path) for path in self._stamps}
        due = self._needs_reload or stamps != self._stamps
        self._stamps, self._needs_reload = stamps, False
        return due

    def show(self, place: Place) -> None:
        """Show the file of `place`, and move the cursor there if `place` has a line."""
        if place.file in self.buffers:
            self.shown_file, self.cursor = place.file, Place(place.file, place.line, place.column)

    def edit(self, name: str, text: str) -> None:
        """Replace the text in the buffer of the file `name`."""
        buffer = self.buffers[name]
        buffer.text, buffer.edited = text, text != buffer.file.text
        self._needs_reload |= not self._source.runs_code or buffer.outdated
        self._next_poll = time.monotonic() + _TYPING_PAUSE_SECONDS
        self._notifier.changed(Topic.TEXT)

    def restore(self, name: str, base: TextFile, text: str) -> None:
        """Put recovered `text`, an edit of `base`, in a buffer, and go to its first change."""
        if self._source.is_sample:  # The samples may have been installed elsewhere since.
            name = str(Path(self.main_file).with_name(Path(name).name))
            base = TextFile(Path(name), base.data)
        buffer = self._buffer_for(name, base)
        buffer.file, buffer.text, buffer.edited = base, text, True
        same_lines = takewhile(bool, map(eq, base.text.split("\n"), text.split("\n")))
        self.show(Place(name, sum(same_lines) + 1, 1))

    def discard(self, *names: str) -> None:
        """Drop the unsaved text of the named files, or of every file if none is named."""
        for name in names or self.unsaved:
            buffer = self.buffers[name]
            self._forget(name) if buffer.deleted else buffer.reset(buffer.file)
        self._needs_reload = True

    def confirm_unsaved(self, then: Callable[[], object]) -> None:
        """Ask the user to save or discard any unsaved text, then call `then` unless they cancel."""

        def discard(_: str) -> None:
            self.discard()
            then()

        if self._is_writing:
            self._waiting.append(partial(self.confirm_unsaved, then))
        elif unsaved := self.unsaved.values():
            edited = file_names(each.file.path for each in unsaved if each.edited)
            deleted = self.deleted_names
            lines = (
                edited and f"Your edits to {edited} have not been saved.",
                deleted and f"Deleted from the disk, and kept only here: {deleted}.",
            )
            save = {} if self._source.is_sample else {"Save": lambda _: self.save(then)}
            text = "\n".join(filter(None, lines))
            self._notifier.ask(Question("Unsaved edits", text, save | {"Discard": discard}))
        else:
            then()

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        """Save each unsaved file in turn. `then` is called only once none is left."""
        if self._is_writing:
            self._waiting.append(partial(self.save, then))
        elif name := next(iter(self.unsaved), None):
            self._save_one(name, partial(self.save, then))
        else:
            then()

    def add(self, entry: Scenario | DomainTest, then: Callable[[], object]) -> None:
        """Add `entry` to the main file, both on disk and in its buffer. No other edit is saved.

        If it fits only the unsaved text, it is added there alone.
        """
        if self._is_writing:
            self._waiting.append(partial(self.add, entry, then))
            return
        main, buffer = self.main_file, self.buffers[self.main_file]
        reader = DraftReader(self.drafts)

        def insert() -> None:
            before = buffer.text
            self._write(
                partial(add_entry, before, main, entry, reader), partial(on_inserted, before)
            )

        def on_inserted(before: str, text: str) -> None:
            if buffer.text != before:
                insert()
                return
            self.edit(main, text)
            if self._source.is_sample:
                then()
            else:
                self._write(partial(_add_on_disk, main, entry), on_written)

        def on_written(versions: tuple[TextFile, TextFile] | None) -> None:
            if versions is None:
                self._notifier.show_status(
                    f"Added {entry.name} to your unsaved text only; save to keep both"
                )
            else:
                if versions[0] == buffer.file:
                    buffer.file, buffer.edited = versions[1], buffer.text != versions[1].text
                self._notifier.show_status(f"Added {entry.name} to {buffer.file.path.name}")
            then()

        insert()

    def _buffer_for(self, name: str, file: TextFile) -> Buffer:
        """Return the file's buffer. Create it, or rename it if the path is now spelt anew."""
        if name not in self.buffers:
            same = (n for n, b in self.buffers.items() if is_same_file(b.file.path, file.path))
            if (old := next(same, None)) is None:
                self.buffers[name] = Buffer(file, file.text)
            else:
                buffer = self.buffers[name] = self.buffers.pop(old)
                buffer.file = TextFile(file.path, buffer.file.data)
                self.shown_file = name if self.shown_file == old else self.shown_file
        return self.buffers[name]

    def _forget(self, name: str) -> None:
        del self.buffers[name]
        self.shown_file = self.main_file if self.shown_file == name else self.shown_file

    def _save_one(self, name: str, then: Callable[[], object], *, force: bool = False) -> None:
        buffer = self.buffers[name]
        file, text = buffer.file, buffer.text

        def on_written(saved: TextFile | None) -> None:
            if saved is None:
                self._ask_about_conflict(name, then)
                return
            buffer.file, buffer.edited = saved, buffer.text != text
            buffer.outdated = buffer.deleted = False
            self._notifier.show_status(f"Saved {file.path.name}")
            then()

        self._write(partial(_save_unless_changed, file, text, force=force), on_written)

    def _ask_about_conflict(self, name: str, then: Callable[[], object]) -> None:
        buffer = self.buffers[name]
        path = buffer.file.path
        copy = TextFile(_unused_name(path), buffer.file.data)

        def discard(_: object) -> None:
            self.discard(name)
            then()

        def on_copied(_: object) -> None:
            self._notifier.show_status(f"Saved your version as {copy.path.name}")
            discard(None)

        answers = {
            "Keep both": lambda _: self._write(
                partial(copy.save, buffer.text, force=True), on_copied
            ),
            "Overwrite it": lambda _: self._save_one(name, then, force=True),
            "Discard my edits": discard,
        }
        text = (
            f"{path.name} was changed on disk after you began to edit it. "
            f"Keep both leaves it as it is, and saves your version as {copy.path.name}."
        )
        self._notifier.ask(Question("The file has changed", text, answers))

    def _write(self, work: Callable[[], T], done: Callable[[T], object]) -> None:
        """Run `work` in a job, and pass its result to `done`. Then reload, as files changed."""

        def finish(result: T) -> None:
            self._is_writing = False
            self._notifier.jobs.cancel(RELOAD_JOB)
            self._needs_reload = True
            done(result)
            while self._waiting and not self._is_writing:
                self._waiting.popleft()()

        def on_failed(error: str) -> None:
            self._is_writing = False
            self._waiting.clear()
            self._notifier.show_error(error)

        self._is_writing = True
        self._notifier.jobs.start(_SAVE_JOB, single_result(work), finish, on_failed)
        self._notifier.changed()


def file_names(paths: Iterable[Path]) -> str:
    """Return the names of these files, without their folders, joined for a message."""
    names = [path.name for path in paths]
    return join_names(names, len(names))


def _save_unless_changed(file: TextFile, text: str, *, force: bool) -> TextFile | None:
    """Save and return the file, or None if it changed on disk. Recreate it if it was deleted."""
    deleted = not os.path.exists(file.path)  # noqa: PTH110 - pathlib raises for a locked folder.
    if deleted:
        with suppress(OSError):  # Saving gives the cause.
            file.path.parent.mkdir(parents=True, exist_ok=True)
    try:
        return file.save(text, force=force or deleted)
    except ConflictError:
        return None


def _add_on_disk(name: str, entry: Scenario | DomainTest) -> tuple[TextFile, TextFile] | None:
    """Add `entry` to a file. Return the file before and after, or None if it does not fit."""
    try:
        file = TextFile.read(name)
        text = add_entry(file.text, name, entry)
    except DomainError:
        return None
    return file, file.save(text)


def _unused_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}.mine{number or ''}") for number in count())
    return next(name for name in names if not os.path.lexists(name))

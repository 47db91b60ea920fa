"""The text of the open files: holds the edits and their undo, watches the disk, and saves.

A change on disk never replaces an unsaved edit, and a save never replaces a change on disk, unless
the user says so.
"""

import os
import time
from collections import deque
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count, takewhile
from operator import eq
from pathlib import Path
from typing import Final, NamedTuple, TypeVar

from goap.editing.draft import add_entry
from goap.errors import DomainError, Place
from goap.formats.document import join_names
from goap.formats.saving import ConflictError, TextFile, is_same_file
from goap.model.declarations import DomainTest, Scenario
from studio.models.jobs import RELOAD_JOB, CancelToken, single_result
from studio.models.notifier import Notifier, Question, Topic
from studio.models.source import DomainSource, DraftReader, FileStamp, LoadResult, file_stamp
from studio.models.undo import TextChange, UndoStack

T = TypeVar("T")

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
    raw_changes: int = 0
    """How often the text has changed other than by `Editor.change`, as by typing or on disk."""

    @property
    def is_unsaved(self) -> bool:
        return self.edited or self.deleted


class UndoStep(NamedTuple):
    """What one undo takes back, in any number of files."""

    label: str
    changes: dict[Buffer, TextChange]
    merge: Hashable = None
    """The next change joins this step if it has the same value, other than None."""
    is_raw: bool = True


class Editor:
    """Holds a buffer for each file of a project. It writes one file at a time, in order."""

    def __init__(
        self,
        notifier: Notifier,
        loaded: LoadResult,
        save_as: Callable[[Callable[[], object]], None],
    ) -> None:
        """`save_as` saves a sample or a new domain under a name, and then calls its argument."""
        self._notifier, self.source, self._save_as = notifier, loaded.source, save_as
        self.main_file = self.shown_file = loaded.source.root_files[0]
        """`source` and `main_file` are those of the document in view."""
        self.buffers: dict[str, Buffer] = {}
        self.cursor: Place | None = None
        """The last place that the user asked to jump to, or that an edit or an undo changed."""
        self.wants_focus = False
        """Whether the keyboard follows `cursor`. After an edit it stays where that was made."""
        self.caret: Place | None = None
        """Where the text cursor is, as the Source page last reported it."""
        self.history: UndoStack[UndoStep] = UndoStack()
        self._stamps: dict[Path, FileStamp] = {}
        self._next_poll = 0.0
        self._needs_reload = self._is_busy = False
        self._waiting: deque[tuple[Callable[[], object], Hashable]] = deque()
        """The operations that `defer` has put off, each with its `merge`."""
        self.sync(loaded)

    @property
    def unsaved(self) -> dict[str, Buffer]:
        return {name: buffer for name, buffer in self.buffers.items() if buffer.is_unsaved}

    @property
    def unsaved_names(self) -> str:
        """The names of the unsaved files, joined for a message."""
        return ", ".join(map(self.title_of, self.unsaved))

    @property
    def deleted_names(self) -> str:
        """The names of the files that were deleted from the disk, joined for a message."""
        return file_names(buffer.file.path for buffer in self.buffers.values() if buffer.deleted)

    @property
    def is_busy(self) -> bool:
        return self._is_busy

    @property
    def texts(self) -> dict[str, str]:
        return {name: buffer.text for name, buffer in self.buffers.items()}

    @property
    def drafts(self) -> dict[str, str]:
        """The unsaved text of each file, by name. Empty for Python, which runs from the disk."""
        return {} if self.source.runs_code else {n: b.text for n, b in self.unsaved.items()}

    def title_of(self, name: str) -> str:
        """Return what to call the file `name`. A new domain has no file of its own yet."""
        return (
            self.source.title if self.source.is_new and name == self.main_file else Path(name).name
        )

    def buffer_of(self, name: str) -> Buffer | None:
        """Return the buffer of a file, however its path is spelt."""
        same = (each for each in self.buffers.values() if is_same_file(each.file.path, name))
        return self.buffers.get(name) or next(same, None)

    def turn_to(self, source: DomainSource, buffers: Collection[Buffer]) -> None:
        """Go on with another domain, and show its main file unless it uses the one in view."""
        self.source, self.main_file = source, source.root_files[0]
        if self.buffers.get(self.shown_file) not in buffers:
            self.shown_file, self.cursor = self.main_file, None

    def adopt(self, loaded: LoadResult) -> None:
        """Open and watch the files of another domain. Those that are open stay as they are."""
        for name, file in loaded.files.items():
            if self.buffer_of(name) is None:
                self.buffers[name] = Buffer(file, file.text)
                self._stamps[Path(name)] = loaded.stamps[Path(name)]

    def sync(self, loaded: LoadResult) -> None:
        """Update the buffers from the files that a load has read, keeping unsaved edits."""
        self._stamps |= loaded.stamps
        for name, file in loaded.files.items():
            buffer = self._buffer_for(name, file)
            if buffer.edited and buffer.text != file.text:
                buffer.outdated, buffer.deleted = file != buffer.file, False
            elif buffer.is_unsaved or file != buffer.file:
                self._reset(buffer, file, "Reload")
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
        if time.monotonic() < self._next_poll or self._is_busy:
            return False
        self._next_poll = time.monotonic() + _POLL_SECONDS
        stamps = {path: file_stamp(path) for path in self._stamps}
        due = self._needs_reload or stamps != self._stamps
        self._stamps, self._needs_reload = stamps, False
        return due

    def show(self, place: Place, *, focus: bool = True) -> None:
        """Show the file of `place`, and move the cursor there if `place` has a line."""
        self.wants_focus = focus
        if place.file in self.buffers:
            self.shown_file, self.cursor = place.file, Place(place.file, place.line, place.column)

    def edit(self, name: str, text: str) -> None:
        """Take the typed text of the file `name`. Keys pressed on one line are one undo step."""
        buffer = self.buffers[name]
        start, old, new = TextChange.between(buffer.text, text)
        is_key = len(new) <= 1 and "\n" not in old + new and (new or len(old) == 1)
        line = buffer, bool(new), text.count("\n", 0, start), buffer.file
        self._record("Typing", {buffer: text}, line if is_key else None)
        self._needs_reload |= not self.source.runs_code or buffer.outdated
        self._next_poll = time.monotonic() + _TYPING_PAUSE_SECONDS
        self._notifier.changed(Topic.TEXT)

    def change(self, label: str, texts: Mapping[str, str], merge: Hashable = None) -> None:
        """Give files new text as one undo step, which joins the last if it has the same `merge`."""
        by_buffer = {self.buffer_of(n) or self.buffers[n]: text for n, text in texts.items()}
        changes = {b: TextChange.between(b.text, text) for b, text in by_buffer.items()}
        self._record(label, by_buffer, merge, is_raw=False)
        self._show_change(changes)

    def revert(self, texts: Mapping[Buffer, str]) -> None:
        """Give buffers their earlier text, as one undo step, and load it."""
        self._record("Revert", texts)
        self._needs_reload, self._next_poll = True, 0.0

    def undo(self, *, redo: bool = False) -> None:
        """Take back the last change to any file's text, or make it again."""
        if self.defer(partial(self.undo, redo=redo)) or not (step := self.history.take(redo=redo)):
            return
        changes = {b: change if redo else change.inverse for b, change in step.changes.items()}
        for buffer, change in changes.items():
            buffer.text = change.applied_to(buffer.text)
            buffer.edited = buffer.text != buffer.file.text
            buffer.raw_changes += step.is_raw
        self._show_change(changes)
        self._needs_reload |= not self.source.runs_code
        self._next_poll = 0.0
        self._notifier.changed(Topic.TEXT)

    def restore(self, name: str, base: TextFile, text: str) -> None:
        """Put recovered `text`, an edit of `base`, in a buffer, and go to its first change."""
        if self.source.is_sample:  # The samples may have been installed elsewhere since.
            name = str(Path(self.main_file).with_name(Path(name).name))
            base = TextFile(Path(name), base.data)
        buffer = self._buffer_for(name, base)
        buffer.file = base
        self._record("Restore", {buffer: text})
        same_lines = takewhile(bool, map(eq, base.text.split("\n"), text.split("\n")))
        self.show(Place(name, sum(same_lines) + 1, 1))

    def discard(self, *names: str) -> None:
        """Drop the unsaved text of the named files, or of every file if none is named."""
        for name in names or self.unsaved:
            buffer = self.buffers[name]
            if buffer.deleted:
                self._forget(name)
            else:
                self._reset(buffer, buffer.file, "Discard")
        self._needs_reload = True

    def confirm_unsaved(self, then: Callable[[], object]) -> None:
        """Ask the user to save or discard any unsaved text, then call `then` unless they cancel."""

        def discard(_: str) -> None:
            self.discard()
            then()

        if self.defer(partial(self.confirm_unsaved, then)):
            return
        if unsaved := self.unsaved:
            edited = ", ".join(self.title_of(name) for name, each in unsaved.items() if each.edited)
            deleted = self.deleted_names
            lines = (
                edited and f"Your edits to {edited} have not been saved.",
                deleted and f"Deleted from the disk, and kept only here: {deleted}.",
            )
            answers = {"Save": lambda _: self.save(then), "Discard": discard}
            text = "\n".join(filter(None, lines))
            self._notifier.ask(Question("Unsaved edits", text, answers))
        else:
            then()

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        """Save each unsaved file in turn. `then` is called only once none is left."""
        if self.defer(partial(self.save, then)):
            return
        if self.source.is_sample:
            self._save_as(then)
        elif name := next(iter(self.unsaved), None):
            self._save_one(name, partial(self.save, then))
        else:
            then()

    def add(self, main: str, entry: Scenario | DomainTest, then: Callable[[], object]) -> None:
        """Add `entry` to the file `main`, both on disk and in its buffer. No other edit is saved.

        If it fits only the unsaved text, it is added there alone.
        """
        if self.defer(partial(self.add, main, entry, then)):
            return
        buffer, reader = self.buffers[main], DraftReader(self.drafts)

        def insert() -> None:
            before = buffer.text
            self.write(
                partial(add_entry, before, main, entry, reader), partial(on_inserted, before)
            )

        def on_inserted(before: str, text: str) -> None:
            if buffer.text != before:
                insert()
                return
            self._record(f"Add {entry.name}", {buffer: text})
            if self.source.is_sample:
                then()
            else:
                self.write(partial(_add_on_disk, main, entry), on_written)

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

    def move_to(self, copies: Mapping[TextFile, TextFile]) -> None:
        """Continue with the copy of each of these files, which has just been written."""
        names = {n: str(copies[b.file].path) for n, b in self.buffers.items() if b.file in copies}
        for buffer in map(self.buffers.__getitem__, names):
            buffer.file, buffer.outdated, buffer.deleted = copies[buffer.file], False, False
            buffer.edited = buffer.text != buffer.file.text
        self.buffers = {names.get(name, name): buffer for name, buffer in self.buffers.items()}
        self.main_file = names[self.main_file]
        self.shown_file = names.get(self.shown_file, self.shown_file)
        self.source, self._next_poll = DomainSource.of(self.main_file), 0.0

    def defer(self, operation: Callable[[], object], merge: Hashable = None) -> bool:
        """If a write or an edit is running, call `operation` after it, and return True.

        It replaces the last waiting operation if that has the same `merge`.
        """
        if self._is_busy:
            if merge is not None and self._waiting and self._waiting[-1][1] == merge:
                self._waiting.pop()
            self._waiting.append((operation, merge))
        return self._is_busy

    def run(
        self, job: str, work: Callable[[CancelToken], Iterator[T]], done: Callable[[T], object]
    ) -> None:
        """Run a job that has one result. Until it ends, operations are deferred."""

        def finish(result: T) -> None:
            self._is_busy = False
            if RELOAD_JOB in self._notifier.jobs.running:  # It would deliver older text.
                self._notifier.jobs.cancel(RELOAD_JOB)
                self._needs_reload = True
            done(result)
            while self._waiting and not self._is_busy:
                self._waiting.popleft()[0]()

        def on_failed(error: str) -> None:
            self._is_busy = False
            self._waiting.clear()
            self._notifier.show_error(error)

        self._is_busy = True
        self._notifier.jobs.start(job, work, finish, on_failed)
        self._notifier.changed(Topic.TEXT)

    def write(self, work: Callable[[], T], done: Callable[[T], object]) -> None:
        """Run `work` in a job, and pass its result to `done`. Then reload, as files changed."""

        def on_written(result: T) -> None:
            self._needs_reload = True
            done(result)

        self.run(_SAVE_JOB, single_result(work), on_written)

    def _record(
        self,
        label: str,
        texts: Mapping[Buffer, str],
        merge: Hashable = None,
        *,
        is_raw: bool = True,
    ) -> None:
        """Give buffers new text, as one step of the undo history."""
        last, before = self.history.last(), {buffer: buffer.text for buffer in texts}
        is_open = merge is not None and not self.history.last(redo=True)
        is_merged = is_open and last is not None and last.merge == merge
        if last and is_merged:
            before |= {b: change.inverse.applied_to(b.text) for b, change in last.changes.items()}
        if is_merged or before != texts:
            changes = {
                b: TextChange.between(old, texts.get(b, b.text)) for b, old in before.items()
            }
            self.history.push(UndoStep(label, changes, merge, is_raw), replace_last=is_merged)
        for buffer, text in texts.items():
            buffer.raw_changes += is_raw and text != buffer.text
            buffer.text, buffer.edited = text, text != buffer.file.text

    def _reset(self, buffer: Buffer, file: TextFile, label: str) -> None:
        """Drop a buffer's edits, and give it the text of `file`."""
        buffer.file, buffer.outdated, buffer.deleted = file, False, False
        self._record(f"{label} {file.path.name}", {buffer: file.text})

    def _show_change(self, changes: Mapping[Buffer, TextChange]) -> None:
        """Put the cursor at the end of a change, and prefer the one in the file that is shown."""
        for name in (self.shown_file, *self.buffers):
            if (buffer := self.buffers.get(name)) and (change := changes.get(buffer)):
                lines = buffer.text[: change.start + len(change.new)].split("\n")
                self.show(Place(name, len(lines), len(lines[-1]) + 1), focus=False)
                return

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

        self.write(partial(_save_unless_changed, file, text, force=force), on_written)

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
            "Keep both": lambda _: self.write(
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

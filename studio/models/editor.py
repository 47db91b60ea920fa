"""The text of a domain's files: edited, watched and saved.

A change on disk never replaces an unsaved edit, and a save never replaces a change on disk,
unless the user says so.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from goap.formats.saving import ConflictError, TextFile
from goap.model.errors import Place
from studio.models.host import Host, Question
from studio.models.source import Reading, Stamp, stamp_of

_LOOK_EVERY_SECONDS: Final = 0.25
_TYPING_PAUSE_SECONDS: Final = 0.4


@dataclass(slots=True, eq=False)
class Buffer:
    file: TextFile
    text: str
    edited: bool = False
    outdated: bool = False
    """The file changed on disk while it was being edited here."""

    def revert(self) -> None:
        self.text, self.edited, self.outdated = self.file.text, False, False


class Editor:
    def __init__(self, host: Host, reading: Reading) -> None:
        self._host, self._source = host, reading.source
        self.main = self.shown = next(iter(reading.source.roots))
        self.buffers: dict[str, Buffer] = {}
        self.stamps: dict[Path, Stamp] = {}
        self.cursor: Place | None = None
        """The last place that the user asked to be taken to."""
        self._next_look = 0.0
        self._typed = self._saving = False
        self.take(reading)

    @property
    def edited(self) -> list[Buffer]:
        return [buffer for buffer in self.buffers.values() if buffer.edited]

    @property
    def draft(self) -> str | None:
        """Unsaved text to build the domain from. Code, PDDL and includes count once saved."""
        buffer = self.buffers.get(self.main)
        return buffer.text if buffer and buffer.edited and self._source.is_data else None

    def take(self, reading: Reading) -> None:
        self.stamps = dict(reading.stamps)
        for name, file in reading.files.items():
            buffer = self.buffers.get(name)
            if buffer is not None and buffer.edited and buffer.text != file.text:
                buffer.outdated = file != buffer.file
            elif buffer is None or file != buffer.file:
                self.buffers[name] = Buffer(file, file.text)

    def poll(self) -> bool:
        """Whether the domain should be read again: a file has changed, or typing has paused."""
        if time.monotonic() < self._next_look or self._saving:
            return False
        self._next_look = time.monotonic() + _LOOK_EVERY_SECONDS
        stamps = {path: stamp_of(path) for path in self.stamps}
        due = self._typed or stamps != self.stamps
        self.stamps, self._typed = stamps, False
        return due

    def show(self, place: Place) -> None:
        if place.file in self.buffers:
            self.shown, self.cursor = place.file, Place(place.file, place.line, place.column)

    def edit(self, name: str, text: str) -> None:
        buffer = self.buffers[name]
        buffer.text, buffer.edited = text, text != buffer.file.text
        self._typed = self._typed or self._source.is_data or buffer.outdated
        self._next_look = time.monotonic() + _TYPING_PAUSE_SECONDS
        self._host.changed()

    def discard(self) -> None:
        for buffer in self.edited:
            buffer.revert()
        self._typed = True

    def settle(self, then: Callable[[], object]) -> None:
        """Go on once no edit is unsaved, asking what is to become of any that is."""

        def discard(_: str) -> None:
            self.discard()
            then()

        if not self.edited:
            then()
            return
        names = " and ".join(buffer.file.path.name for buffer in self.edited)
        save = {} if self._source.is_sample else {"Save": lambda _: self.save(then)}
        text = f"Your edits to {names} have not been saved."
        self._host.ask(Question("Unsaved edits", text, save | {"Discard": discard}))

    def save(self, then: Callable[[], object] = lambda: None, *, force: bool = False) -> None:
        """Save each edited file in turn. `then` is called only if all were saved."""
        if not self.edited:
            then()
            return
        if self._saving:
            return
        buffer = self.edited[0]
        file, text = buffer.file, buffer.text

        def write(_: object) -> Iterator[TextFile | None]:
            try:
                yield file.save(text, force=force)
            except ConflictError:
                yield None

        def written(saved: TextFile | None) -> None:
            self._saving = False
            if saved is None:
                self._ask_to_overwrite(file.path, then)
                return
            buffer.file, buffer.edited, buffer.outdated = saved, buffer.text != text, False
            self._host.say(f"Saved {file.path.name}")
            self.save(then)

        def failed(problem: str) -> None:
            self._saving = False
            self._host.fail(problem)

        self._saving = True
        self._host.jobs.start("Saving", write, written, failed)
        self._host.changed()

    def _ask_to_overwrite(self, path: Path, then: Callable[[], object]) -> None:
        text = f"{path.name} was changed on disk after you began to edit it."
        answers = {
            "Overwrite it": lambda _: self.save(then, force=True),
            "Discard my edits": lambda _: self.discard(),
        }
        self._host.ask(Question("The file has changed", text, answers))

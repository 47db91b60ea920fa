"""How the models tell the window what changed, show messages and ask the user questions."""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from pathlib import Path
from typing import TypeVar

from goap.history.recording import RecordingError
from studio.models.jobs import CancelToken, Jobs

T = TypeVar("T")


class Topic(Flag):
    """Flags that say which part of the session changed, so that only its views are refreshed.

    Every other change is announced as `ALL`, which refreshes every view: opening something, a
    job's result, a message, another page, another agent, and so on. `ALL` is also the default, both
    for a change and for a view, so a forgotten topic costs time but never leaves a view stale.
    """

    MOMENT = auto()
    """`Session.moment`, and the domain, what-if and decision that go with it."""
    SELECTION = auto()
    """The selected fact, action or goal."""
    TEXT = auto()
    """The text in the editor, as it is typed. It reaches the moment only once it has loaded."""
    SEARCH = auto()
    """The search debugger's position, selected node and settings."""
    GAME = auto()
    """The history, time and controls of the game or recording that is being followed."""
    ALL = MOMENT | SELECTION | TEXT | SEARCH | GAME
    FRAME = auto()
    """The game's time, in every frame between two `GAME` changes. It is for smooth animation."""


class DropDown:
    """A drop-down list in a dialog. The dialog keeps `selected` up to date."""

    def __init__(self, label: str, texts: Sequence[str]) -> None:
        self.label, self.texts, self.selected = label, texts, texts[0]


@dataclass(frozen=True, slots=True)
class Question:
    """A dialog for the user to answer. It always has a Cancel button too, which does nothing."""

    title: str
    text: str
    answers: Mapping[str, Callable[[str], object]]
    """The function to call for each button, by its label. It is given the text that was typed."""
    entry: tuple[str, str] | None = None
    """The label and the initial text of an input field, if the dialog has one."""
    risky: bool = True
    """If true, Enter cancels. If false, Enter gives the first answer."""
    validate: Callable[[str], str] | None = None
    """Returns an error message for the typed text, or "". An error keeps the dialog open."""
    file: Path | None = None
    """If set, this asks for a file to save, with this as the suggestion. Its one answer gets it."""
    options: DropDown | None = None


class Notifier:
    """Announces changes to subscribers, and holds the current error, status and question."""

    def __init__(self, update: Callable[[Topic], Topic]) -> None:
        """`update` runs before a change is announced, and returns the topics to announce."""
        self.jobs = Jobs(self.show_error)
        self.error = ""
        """The latest error message. What was open before the error stays open."""
        self.status, self.status_time = "", 0.0
        """The latest message of success, and when it was shown."""
        self.question: Question | None = None
        self._update = update
        self._subscribers: list[tuple[Callable[[], None], Topic]] = []

    def subscribe(self, callback: Callable[[], None], topics: Topic = Topic.ALL) -> None:
        """Call `callback` after each change to any of `topics`, in order of subscription."""
        self._subscribers.append((callback, topics))

    def changed(self, topics: Topic = Topic.ALL) -> None:
        """Bring the session up to date after a change to `topics`, and announce the change."""
        with self.jobs.paused():
            self.announce(self.guard(lambda: self._update(topics)) or Topic.ALL)

    def announce(self, topics: Topic) -> None:
        """Call the subscribers to `topics`, without updating the session first."""
        for callback, wanted in [*self._subscribers]:
            if wanted & topics:
                self.guard(callback)

    def close(self) -> None:
        """Stop updating the session and calling subscribers."""
        self._update = lambda topics: topics
        self._subscribers.clear()

    def guard(self, call: Callable[[], T]) -> T | None:
        """Return `call()`. If it reads a damaged part of a recording, show that and return None."""
        try:
            return call()
        except RecordingError as error:
            if not self.error:
                self.show_error(str(error))
            return None

    def start_job(
        self, name: str, work: Callable[[CancelToken], Iterator[T]], deliver: Callable[[T], None]
    ) -> None:
        """Start a job that the user waits for: show its name now, and its error if it fails."""
        self.jobs.start(name, work, deliver)
        self.changed()

    def show_error(self, message: str) -> None:
        """Show an error in place of the status. An empty message dismisses the error."""
        self.error, self.status = message, "" if message else self.status
        self.changed()

    def show_status(self, message: str) -> None:
        """Show a message of success, or none if it is empty, and dismiss the error."""
        self.status, self.status_time = message, time.monotonic()
        self.show_error("")

    def ask(self, question: Question) -> None:
        self.question = question
        self.changed()

    def confirm_replacing(self, path: Path, write: Callable[[], object]) -> None:
        """Call `write`, asking first if there is a file at `path`."""
        if os.path.lexists(path):
            self.ask_to_replace(f"{path.name} exists already.", write)
        else:
            write()

    def ask_to_replace(self, reason: str, write: Callable[[], object]) -> None:
        text = f"{reason} Replacing it loses what it holds."
        self.ask(Question("Replace the file?", text, {"Replace": lambda _: write()}))

    def answer(self, answer: str | None, typed: str = "") -> None:
        """Close the question with the button labelled `answer`. None cancels it."""
        question, self.question = self.question, None
        if question is not None and answer is not None:
            question.answers[answer](typed)
        self.changed()

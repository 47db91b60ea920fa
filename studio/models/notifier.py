"""A result that a view asks for, and that a job works out."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from goap.history.recording import RecordingError
from studio.models.jobs import CancelToken, Jobs

# MERGED: What every part of a session shares: its jobs, its watchers, and a voice toward the user.


@dataclass(frozen=True, slots=True)
class Question:
    """Cancel is always an answer, and does nothing."""

    title: str
    text: str
    answers: Mapping[str, Callable[[str], object]]
    """By its button's text. Each is given what was typed."""
    entry: tuple[str, str] | None = None
    """The label and the first text of a line to type in."""
    risky: bool = True
    """Enter cancels, where otherwise it gives the first answer."""
    validate: Callable[[str], str] | None = None
    """What is wrong with the typed text, if anything. The question stays open while there is."""


class Notifier:
    def __init__(self) -> None:
        self.jobs = Jobs()
        self.error = ""
        """The latest error. What was open before it stays open."""
        self.status, self.status_time = "", 0.0
        """The latest thing that went well."""
        self.question: Question | None = None
        self._watchers: list[Callable[[], None]] = []

    def watch(self, watcher: Callable[[], None]) -> None:
        self._watchers.append(watcher)

    def changed(self) -> None:
        with self.jobs.paused():
            for watcher in [*self._watchers]:
                self.guarded(watcher)

    def guarded(self, read: Callable[[], object]) -> object:
        """Damage deep in a recording shows only when that part is read. Then this gives None."""
        try:
            return read()
        except RecordingError as error:
            if not self.error:
                self.show_error(str(error))
            return None

    def show_error(self, problem: str) -> None:
        self.error, self.status = problem, "" if problem else self.status
        self.changed()

    def show_status(self, remark: str) -> None:
        """Something went well, so the latest error is over."""
        self.status, self.status_time = remark, time.monotonic()
        self.show_error("")

    def ask(self, question: Question) -> None:
        self.question = question
        self.changed()

    def answer(self, answer: str | None, typed: str = "") -> None:
        """None cancels."""
        question, self.question = self.question, None
        if question is not None and answer is not None:
            question.answers[answer](typed)
        self.changed()


T = TypeVar("T")


class BackgroundResult(Generic[T]):
    """Holds the latest result for one key. Asking with another key starts afresh."""

    def __init__(self, host: Notifier, job: str) -> None:
        self._host, self._job = host, job
        self._key: object = None
        self._version: object = None
        self._result: T | None = None
        self.error = ""
        """Why the work for the present key failed."""

    def get(
        self, key: object, work: Callable[[CancelToken], Iterator[T]], version: object = None
    ) -> T | None:
        """None until `work` has yielded something.

        A new `version` keeps the last result, and waits for the job that is running, so that a
        game which never rests cannot starve it.
        """
        if key is not self._key and key != self._key:
            self.clear()
        elif version == self._version or self._job in self._host.jobs.running:
            return self._result
        self._key, self._version = key, version
        self._host.jobs.start(self._job, work, self._take, self._fail)
        return self._result

    def clear(self) -> None:
        self._host.jobs.cancel(self._job)
        self._key, self._result, self.error = None, None, ""

    def _take(self, result: T) -> None:
        self._result = result

    def _fail(self, problem: str) -> None:
        self.error = problem

"""Background jobs: work that runs off the UI thread, and whose results are delivered on it."""

import logging
import os
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager
from functools import partial
from queue import SimpleQueue
from typing import Final, Generic, TypeVar

from goap.analysis.child_process import run_python
from goap.errors import CancelledError, GoapError

T = TypeVar("T")

LAYOUT_JOB: Final = "Laying out"
"""Lays out the main graph. Other jobs wait for it, since nothing is drawn until it ends."""
EDIT_JOB, RELOAD_JOB = "Editing", "Reading"
"""These make a new version of the open domain, which the user expects to see at once."""
EVENT_SEARCH_JOB, SCORING_JOB, AUDIT_JOB = "Searching events", "Scoring goals", "Checking the plan"
OBSTACLES_JOB, SUMMARY_JOB = "Tracing obstacles", "Reading the run"
LIVE_CHECK_JOB, CROWD_AUDIT_JOB = "Checking the game’s domain", "Checking every agent’s plan"
REPORT_JOB, AGENT_LANES_JOB = "Counting events", "Reading the agents’ goals"
TRAILS_JOB, HEAT_JOB, FAILURES_JOB = "Reading trails", "Reading positions", "Placing failures"
SCAN_JOB, PUSH_JOB = "Reading the folder", "Pushing"
OTHERS_LOAD_JOB, OTHERS_CHECK_JOB = "Reading the other domains", "Checking the other domains"
TUNING_JOBS: Final = EDIT_JOB, RELOAD_JOB, OTHERS_LOAD_JOB, PUSH_JOB
"""These take an edit to the views and to the game. Checks wait for them."""
ROUTINE_JOBS: Final = frozenset({
    EVENT_SEARCH_JOB, SCORING_JOB, AUDIT_JOB, LIVE_CHECK_JOB, OBSTACLES_JOB, SUMMARY_JOB,
    CROWD_AUDIT_JOB, REPORT_JOB, AGENT_LANES_JOB, TRAILS_JOB, HEAT_JOB, FAILURES_JOB, SCAN_JOB,
    PUSH_JOB, OTHERS_LOAD_JOB, OTHERS_CHECK_JOB,
})  # fmt: skip
"""These run again and again, unasked, so the status line does not show them."""

_CLOSE_TIMEOUT_SECONDS: Final = 3.0
_POLL_SECONDS: Final = 0.01
_PROGRESS_SECONDS: Final = 0.2
"""How often the progress of a job is shown anew. A job that ends sooner shows none."""
_log: Final = logging.getLogger("studio")


class CancelToken:
    """Tells a job whether it has been cancelled. The job calls it often, and stops on True.

    The call blocks while the jobs are paused, and while a job that must finish first is running.
    """

    def __init__(
        self, pause_lock: AbstractContextManager[object], must_wait: Callable[[], bool]
    ) -> None:
        self._pause_lock, self._must_wait = pause_lock, must_wait
        self.is_set = False
        self.progress = ""
        """What the job last reported."""
        self._stop: Callable[[], object] = lambda: None

    def __call__(self) -> bool:
        while True:
            with self._pause_lock:
                if self.is_set or not self._must_wait():
                    return self.is_set
            time.sleep(_POLL_SECONDS)

    def report(self, progress: str) -> None:
        """Tell the user how far the job is. Raise `CancelledError` if it has been cancelled."""
        self.progress = progress
        if self():
            raise CancelledError("the job was cancelled")

    def on_cancel(self, stop: Callable[[], object]) -> None:
        """Call `stop` when the job is cancelled. It may be called twice, and on any thread."""
        self._stop = stop
        if self.is_set:
            stop()

    def set(self) -> None:
        """Cancel the job."""
        self.is_set = True
        self._stop()


class Jobs:
    """Runs named jobs on threads. A new job cancels any of the same name, whose results are lost.

    Every method, and every callback, runs on the thread that owns this object.
    """

    def __init__(self, show_error: Callable[[str], None]) -> None:
        """`show_error` gets the message of each job that fails and has no `fail` of its own."""
        self._show_error = show_error
        self._running: dict[str, CancelToken] = {}
        self._pause_lock = threading.RLock()
        self._unstarted: list[Callable[[], None]] = []
        self._threads: list[threading.Thread] = []
        self._results: SimpleQueue[tuple[CancelToken, Callable[[], object]]] = SimpleQueue()
        self._progress: dict[str, str] = {}
        self._progress_due = 0.0

    @property
    def running(self) -> tuple[str, ...]:
        """The names of the jobs that have not finished."""
        return tuple(self._running)

    @property
    def blocking(self) -> list[str]:
        """The names of the running jobs that the user is waiting for."""
        return [name for name in self._running if name not in ROUTINE_JOBS]

    @property
    def progress(self) -> dict[str, str]:
        """The latest report of each running job that has made one, by the job's name."""
        return {name: text for name, text in self._progress.items() if name in self._running}

    def start(
        self,
        name: str,
        work: Callable[[CancelToken], Iterator[T]],
        deliver: Callable[[T], None],
        fail: Callable[[str], None] | None = None,
        *,
        after: Collection[str] = (),
    ) -> None:
        """Run `work` on a thread. Pass each result that it yields to `deliver`, an error to `fail`.

        Threads share one interpreter, so the job begins only at the next `pump`, once the change
        that caused it has been drawn. It also waits for the jobs named in `after`: as it begins,
        and each time that it calls its token.
        """
        self.cancel(name)
        fail = fail or self._show_error
        cancelled = self._running[name] = CancelToken(
            self._pause_lock, lambda: any(other in self._running for other in after)
        )

        def run() -> None:
            try:
                for result in () if cancelled() else work(cancelled):
                    self._results.put((cancelled, partial(deliver, result)))
            except GoapError as error:
                self._results.put((cancelled, partial(fail, str(error))))
            except (Exception, SystemExit) as error:  # A domain in Python may raise anything.
                self._results.put((cancelled, partial(fail, report_unexpected(name, error))))
            self._results.put((cancelled, partial(self._running.pop, name)))

        self._unstarted.append(run)
        self._progress.pop(name, None)
        self._progress_due = time.monotonic() + _PROGRESS_SECONDS

    def start_thread(self, target: Callable[[], None]) -> None:
        """Call `target` on a new thread, at once. It has no result and cannot be cancelled."""
        thread = threading.Thread(target=target, name="studio job", daemon=True)
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        thread.start()

    def cancel(self, *names: str) -> None:
        for name in names:
            if token := self._running.pop(name, None):
                token.set()

    def paused(self) -> AbstractContextManager[object]:
        """Return a context manager that blocks each job at its next check for cancellation.

        Qt releases the GIL in many calls, and winning it back from a busy thread each time slows
        a redraw down.
        """
        return self._pause_lock

    def pump(self) -> bool:
        """Start new jobs and deliver results. Return True if any result or progress arrived."""
        while self._unstarted:
            self.start_thread(self._unstarted.pop(0))
        delivered = False
        while not self._results.empty():
            token, callback = self._results.get()
            if not token.is_set:
                callback()
                delivered = True
        return self._update_progress() or delivered

    def close(self) -> None:
        """Cancel every job, and give the threads a few seconds to end their child processes."""
        self.cancel(*self._running)
        deadline = time.monotonic() + _CLOSE_TIMEOUT_SECONDS
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))

    def _update_progress(self) -> bool:
        """Take in the jobs' reports, a few times a second. Return True if they have changed."""
        if (now := time.monotonic()) < self._progress_due:
            return False
        before, self._progress_due = self.progress, now + _PROGRESS_SECONDS
        self._progress = {name: job.progress for name, job in self._running.items() if job.progress}
        return self._progress != before


class BackgroundResult(Generic[T]):
    """A cache of one value that a background job computes when a view asks for it."""

    def __init__(self, jobs: Jobs, job_name: str, *, after: Collection[str] = ()) -> None:
        self._jobs, self._job_name, self._after = jobs, job_name, after
        self._key: object = None
        self._version: object = None
        self._result: T | None = None
        self.error = ""
        """Why the job for the current key failed, if it did."""

    def get(
        self, key: object, work: Callable[[CancelToken], Iterator[T]], version: object = None
    ) -> T | None:
        """Return the latest result for `key`, or None until there is one. Start `work` if needed.

        A new `key` drops the result. A new `version` keeps it until the next one arrives, and lets
        a running job finish first, so that a game that never pauses still gets results.
        """
        if key is not self._key and key != self._key:
            self.clear()
        elif version == self._version or self._job_name in self._jobs.running:
            return self._result
        self._key, self._version = key, version
        self._jobs.start(self._job_name, work, self._set_result, self._set_error, after=self._after)
        return self._result

    def clear(self) -> None:
        self._jobs.cancel(self._job_name)
        self._key, self._result, self.error = None, None, ""

    def _set_result(self, result: T) -> None:
        self._result = result

    def _set_error(self, message: str) -> None:
        self.error = message


def single_result(
    function: Callable[..., T], *arguments: object
) -> Callable[[CancelToken], Iterator[T]]:
    """Return the work for a job whose only result is `function(*arguments)`."""
    return lambda _: iter([function(*arguments)])


def report_unexpected(what: str, error: BaseException) -> str:
    """Log an unexpected error. Return a message for the user: a summary line, then a traceback."""
    _log.error("%s failed unexpectedly", what, exc_info=error)
    summary = f"{what} failed unexpectedly. {type(error).__name__}: {error}"
    return "\n".join((summary, "".join(traceback.format_exception(error)).rstrip()))


def run_in_process(call: Callable[[], T], cancelled: Callable[[], bool]) -> T:
    """Return `call()`, run in a child process so that it cannot slow the UI. Both must pickle."""
    answer = run_python(["-m", __name__], pickle.dumps(call), cancelled, task="A child process")
    result: T = pickle.loads(answer)
    return result


if __name__ == "__main__":  # The child of `run_in_process`.
    if hasattr(os, "nice"):
        os.nice(10)
    pickle.dump(pickle.load(sys.stdin.buffer)(), sys.stdout.buffer)

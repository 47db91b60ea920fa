"""Work that runs off the UI thread, and hands its results back when it is pumped."""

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
from typing import Final, TypeVar

from goap.analysis.child_process import run_python
from goap.errors import GoapError

T = TypeVar("T")

LAYOUT_JOB: Final = "Laying out"
"""The job that the user is waiting for while there is no graph."""

_PARTING_SECONDS: Final = 3.0
_NAP_SECONDS: Final = 0.01
_log: Final = logging.getLogger("studio")


class CancelToken:
    """A job calls this to learn whether it is still wanted, or else leaves a way to stop it."""

    def __init__(
        self, right_of_way: AbstractContextManager[object], must_wait: Callable[[], bool]
    ) -> None:
        self._right_of_way, self._must_wait = right_of_way, must_wait
        self.is_set = False
        self._stop: Callable[[], object] = lambda: None

    def __call__(self) -> bool:
        while True:
            with self._right_of_way:
                if self.is_set or not self._must_wait():
                    return self.is_set
            time.sleep(_NAP_SECONDS)

    def on_cancel(self, stop: Callable[[], object]) -> None:
        """Have `stop` called, perhaps twice and on any thread, when the job is cancelled."""
        self._stop = stop
        if self.is_set:
            stop()

    def set(self) -> None:
        self.is_set = True
        self._stop()


class Jobs:
    """At most one job of each name counts: starting another cancels it and drops its results.

    Every method, and every callback, runs on the thread that owns this object.
    """

    def __init__(self) -> None:
        self._current: dict[str, CancelToken] = {}
        self._right_of_way = threading.RLock()
        self._due: list[Callable[[], None]] = []
        self._threads: list[threading.Thread] = []
        self._mail: SimpleQueue[tuple[CancelToken, Callable[[], object]]] = SimpleQueue()

    def start(
        self,
        name: str,
        work: Callable[[CancelToken], Iterator[T]],
        deliver: Callable[[T], None],
        fail: Callable[[str], None],
        *,
        after: Collection[str] = (),
    ) -> None:
        """Run `work` on a thread. Each result that it yields goes to `deliver`.

        Threads share one interpreter. So it begins at the next `pump`, once the change that caused
        it has been drawn; and it waits for the jobs named in `after`, as it begins and each time
        that it asks whether it is cancelled.
        """
        self.cancel(name)
        cancelled = self._current[name] = CancelToken(
            self._right_of_way, lambda: any(other in self._current for other in after)
        )

        def run() -> None:
            try:
                for result in () if cancelled() else work(cancelled):
                    self._mail.put((cancelled, partial(deliver, result)))
            except GoapError as error:
                self._mail.put((cancelled, partial(fail, str(error))))
            except (Exception, SystemExit) as error:  # A domain in Python may raise anything.
                self._mail.put((cancelled, partial(fail, report_unexpected(name, error))))
            self._mail.put((cancelled, partial(self._current.pop, name)))

        self._due.append(run)

    def start_thread(self, errand: Callable[[], None]) -> None:
        """Run something on a thread that has no result, and cannot be cancelled."""
        thread = threading.Thread(target=errand, name="studio job", daemon=True)
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        thread.start()

    def cancel(self, *names: str) -> None:
        for name in names:
            if cancelled := self._current.pop(name, None):
                cancelled.set()

    def paused(self) -> AbstractContextManager[object]:
        """Meanwhile, each job waits the next time that it asks whether it is cancelled.

        Qt lets go of the GIL in many calls, and winning it back from a busy thread every time
        slows a redraw down.
        """
        return self._right_of_way

    @property
    def running(self) -> tuple[str, ...]:
        return tuple(self._current)

    def pump(self) -> bool:
        """Set new jobs going, deliver what has arrived, and say whether there was anything."""
        while self._due:
            self.start_thread(self._due.pop(0))
        delivered = False
        while not self._mail.empty():
            cancelled, callback = self._mail.get()
            if not cancelled.is_set:
                callback()
                delivered = True
        return delivered

    def close(self) -> None:
        """Cancel everything, and give the threads a moment to end their child processes."""
        self.cancel(*self._current)
        deadline = time.monotonic() + _PARTING_SECONDS
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))


def report_unexpected(what: str, error: BaseException) -> str:
    """Logs an error that nobody foresaw, and says what it was and then where it came from."""
    _log.error("%s failed unexpectedly", what, exc_info=error)
    summary = f"{what} failed unexpectedly. {type(error).__name__}: {error}"
    return "\n".join((summary, "".join(traceback.format_exception(error)).rstrip()))


# MERGED: Calls a function in a process of its own, where it cannot slow the UI thread's interpreter

R = TypeVar("R")


def run_in_process(call: Callable[[], R], cancelled: Callable[[], bool]) -> R:
    """`call` and its result must pickle."""
    answer = run_python(["-m", __name__], pickle.dumps(call), cancelled, task="A child process")
    result: R = pickle.loads(answer)
    return result


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    pickle.dump(pickle.load(sys.stdin.buffer)(), sys.stdout.buffer)

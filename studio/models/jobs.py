"""Work that runs off the UI thread, and hands its results back when it is pumped."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from queue import SimpleQueue
from typing import Final, TypeAlias, TypeVar

from goap.model.errors import GoapError

T = TypeVar("T")
Cancelled: TypeAlias = Callable[[], bool]

SLICE: Final = 50
"""How many expansions a job makes between looks at whether it is still wanted."""
_PARTING_SECONDS: Final = 3.0


class Jobs:
    """At most one job of each name counts: starting another cancels it and drops its results.

    Every method, and every callback, runs on the thread that owns this object.
    """

    def __init__(self) -> None:
        self._current: dict[str, threading.Event] = {}
        self._right_of_way = threading.RLock()
        self._threads: list[threading.Thread] = []
        self._mail: SimpleQueue[tuple[threading.Event, Callable[[], object]]] = SimpleQueue()

    def start(
        self,
        name: str,
        work: Callable[[Cancelled], Iterator[T]],
        deliver: Callable[[T], None],
        fail: Callable[[str], None],
    ) -> None:
        """Run `work` on a thread. Each result that it yields goes to `deliver`."""
        self.cancel(name)
        cancelled = self._current[name] = threading.Event()

        def is_cancelled() -> bool:
            with self._right_of_way:
                return cancelled.is_set()

        def run() -> None:
            try:
                for result in work(is_cancelled):
                    self._mail.put((cancelled, partial(deliver, result)))
            except GoapError as error:
                self._mail.put((cancelled, partial(fail, str(error))))
            except (Exception, SystemExit) as error:  # A domain in Python may raise anything.
                self._mail.put((cancelled, partial(fail, f"{type(error).__name__}: {error}")))
            self._mail.put((cancelled, partial(self._current.pop, name)))

        self.dispatch(run)

    def dispatch(self, errand: Callable[[], None]) -> None:
        """Run something on a thread that has no result, and cannot be cancelled."""
        thread = threading.Thread(target=errand, name="studio job", daemon=True)
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        thread.start()

    def cancel(self, *names: str) -> None:
        for name in names:
            if cancelled := self._current.pop(name, None):
                cancelled.set()

    def holding(self) -> AbstractContextManager[object]:
        """Meanwhile, each job waits the next time that it asks whether it is cancelled.

        Qt lets go of the GIL in many calls, and winning it back from a busy thread every time
        slows a redraw down.
        """
        return self._right_of_way

    @property
    def running(self) -> tuple[str, ...]:
        return tuple(self._current)

    def pump(self) -> bool:
        """Deliver what has arrived, and say whether there was anything."""
        delivered = False
        while not self._mail.empty():
            cancelled, callback = self._mail.get()
            if not cancelled.is_set():
                callback()
                delivered = True
        return delivered

    def close(self) -> None:
        """Cancel everything, and give the threads a moment to end their child processes."""
        self.cancel(*self._current)
        deadline = time.monotonic() + _PARTING_SECONDS
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))

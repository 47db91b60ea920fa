"""Runs independent tasks on any `concurrent.futures.Executor`, or on the calling thread."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, wait
from contextlib import contextmanager
from typing import Final, TypeVar

from goap.errors import CancelledError, GoapError
from goap.expr.callables import find_callbacks
from goap.model.domain import Domain
from goap.search.problem import Cancelled, never_cancelled

T = TypeVar("T")

_POLL_SECONDS: Final = 0.05
_MAX_WORKERS_ON_WINDOWS: Final = 61


def run_in_order(
    tasks: Iterable[Callable[[Cancelled], T]], executor: Executor | None, cancelled: Cancelled
) -> Generator[T, None, None]:
    """Yield the result of each task, in order. Closing this drops the tasks that have not begun.

    Raises `CancelledError` once `cancelled()` returns True.
    """
    if executor is None:
        yield from (task(cancelled) for task in tasks)
        return
    futures = [executor.submit(task, never_cancelled) for task in tasks]
    try:
        for future in futures:
            while not cancelled() and not wait([future], _POLL_SECONDS).done:
                pass
            if cancelled():
                raise CancelledError("the work was cancelled")
            yield future.result()
    except (pickle.PicklingError, AttributeError) as error:  # The second: a local function.
        if "pickle" not in str(error):
            raise
        advice = "define its callables at the top of a module, or use threads"
        raise GoapError(f"the domain cannot go to another process: {error}; {advice}") from error
    except BrokenExecutor as error:
        raise GoapError(f"a worker has stopped: {error}") from error
    finally:
        for future in futures:
            future.cancel()


@contextmanager
def process_pool(domain: Domain, workers: int | None = None) -> Iterator[Executor | None]:
    """Yield a pool of processes for work on `domain`; by default, one for each core.

    Yields None for one worker, or if the domain has Python callables, which may not be importable.
    """
    if workers == 1 or any(callback.function for callback in find_callbacks(domain)):
        yield None
        return
    if workers and sys.platform == "win32":
        workers = min(workers, _MAX_WORKERS_ON_WINDOWS)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    """Leave Ctrl+C to the parent process, and exit when that ends, however it does."""

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()

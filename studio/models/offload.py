"""Calls a function in a process of its own, where it cannot slow the UI thread's interpreter."""

import os
import pickle
import sys
from collections.abc import Callable
from typing import TypeVar

from goap.analysis.child import run_python

T = TypeVar("T")


def offloaded(call: Callable[[], T], cancelled: Callable[[], bool]) -> T:
    """`call` and its result must pickle."""
    answer = run_python(["-m", __name__], pickle.dumps(call), cancelled, task="A child process")
    result: T = pickle.loads(answer)
    return result


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    pickle.dump(pickle.load(sys.stdin.buffer)(), sys.stdout.buffer)

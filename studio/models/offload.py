"""Calls a function in a process of its own, where it cannot slow the UI thread's interpreter."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from tempfile import TemporaryFile
from typing import Final, TypeVar

from goap.model.errors import CancelledError, GoapError

T = TypeVar("T")

_POLL_SECONDS: Final = 0.05


def offloaded(call: Callable[[], T], cancelled: Callable[[], bool]) -> T:
    """`call` and its result must pickle."""
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    with TemporaryFile() as given:
        pickle.dump(call, given)
        given.seek(0)
        child = subprocess.Popen(command, stdin=given, stdout=pipe, stderr=pipe)
    with child:
        while not cancelled():
            try:
                answer, complaint = child.communicate(timeout=_POLL_SECONDS)
            except subprocess.TimeoutExpired:
                continue
            if child.returncode != 0:
                said = complaint.decode(errors="replace").strip()
                raise GoapError(f"A child process ended with status {child.returncode}.\n{said}")
            result: T = pickle.loads(answer)
            return result
        child.kill()
    raise CancelledError("the call was cancelled")


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    pickle.dump(pickle.load(sys.stdin.buffer)(), sys.stdout.buffer)

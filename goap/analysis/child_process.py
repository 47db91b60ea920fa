"""Runs Python in a child process, for work that would hold the GIL and cannot be interrupted."""

import subprocess
import sys
from collections.abc import Callable, Sequence
from tempfile import TemporaryFile
from typing import Final

from goap.errors import CancelledError, GoapError

_POLL_SECONDS: Final = 0.05
_NO_WINDOW: Final = getattr(subprocess, "CREATE_NO_WINDOW", 0)
"""Or Windows would flash a console, for a studio that has none."""


def run_python(
    arguments: Sequence[str], given: bytes, cancelled: Callable[[], bool], *, task: str
) -> bytes:
    """What the child prints when it is `given` this input. `task` names the work in errors."""
    command, pipe = [sys.executable, "-P", *arguments], subprocess.PIPE
    try:
        with TemporaryFile() as stdin:  # A pipe could not be written across the timeouts below.
            stdin.write(given)
            stdin.seek(0)
            child = subprocess.Popen(
                command, stdin=stdin, stdout=pipe, stderr=pipe, creationflags=_NO_WINDOW
            )
    except OSError as error:
        raise GoapError(f"{task} could not start: {error.strerror or error}") from None
    with child:
        while not cancelled():
            try:
                output, complaint = child.communicate(timeout=_POLL_SECONDS)
            except subprocess.TimeoutExpired:
                continue
            if child.returncode != 0:
                said = complaint.decode(errors="replace").strip()
                raise GoapError(f"{task} ended with status {child.returncode}.\n{said}".strip())
            return output
        child.kill()
    raise CancelledError(f"{task} was cancelled")

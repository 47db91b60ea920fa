"""Runs Python in a child process, for work that would hold the GIL and cannot be interrupted."""

import subprocess
import sys
from collections.abc import Callable, Sequence
from tempfile import TemporaryFile
from typing import Final

from goap.errors import CancelledError, GoapError

_POLL_SECONDS: Final = 0.05
_NO_WINDOW: Final = getattr(subprocess, "CREATE_NO_WINDOW", 0)
"""Stops Windows from opening a console window for the child of a windowed program."""


def run_python(
    arguments: Sequence[str], input_data: bytes, cancelled: Callable[[], bool], *, task: str
) -> bytes:
    """Run Python with `arguments` and `input_data`, and return its standard output.

    The child is killed once `cancelled()` returns True. `task` names the work in error messages.
    """
    command, pipe = [sys.executable, "-P", *arguments], subprocess.PIPE
    try:
        with TemporaryFile() as stdin:  # A write to a pipe would not resume after a timeout.
            stdin.write(input_data)
            stdin.seek(0)
            child = subprocess.Popen(
                command, stdin=stdin, stdout=pipe, stderr=pipe, creationflags=_NO_WINDOW
            )
    except OSError as error:
        raise GoapError(f"{task} could not start: {error.strerror or error}") from None
    with child:
        while not cancelled():
            try:
                output, stderr = child.communicate(timeout=_POLL_SECONDS)
            except subprocess.TimeoutExpired:
                continue
            if child.returncode != 0:
                details = stderr.decode(errors="replace").strip()
                raise GoapError(f"{task} ended with status {child.returncode}.\n{details}".strip())
            return output
        child.kill()
    raise CancelledError(f"{task} was cancelled")

"""Starts a demo in a process of its own, for the studio to attach to."""

import subprocess
import sys
import tempfile
from typing import Final, Self

from goap.link.discovery import Listing, listings
from goap.link.protocol import LinkError
from goap.model.domain import named
from goap.simulation.demos import DEMOS

_SECONDS_TO_LEAVE: Final = 2.0


class DemoProcess:
    """A running demo. It ends with `close`, or with this process, even if that is killed."""

    def __init__(self, name: str, agents: int = 1) -> None:
        named("demo", name, DEMOS)
        self.name = name
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115  (It lives until `close`.)
        self._process = subprocess.Popen(
            # -P: nothing in the user's working folder may shadow a module.
            [sys.executable, "-P", "-m", "goap.simulation.child", name, str(agents)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=self._errors,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def pid(self) -> int:
        return self._process.pid

    def listing(self) -> Listing | None:
        """Where to attach, or None while it is starting. Raises `LinkError` if it has ended."""
        if self._process.poll() is not None:
            raise LinkError(f"the {self.name} demo has ended: {self._last_words()}")
        # In a virtual environment on Windows, the process that was started is only a launcher.
        return next((each for each in listings() if self.pid in (each.pid, each.parent_pid)), None)

    def close(self) -> None:
        """Ask it to leave, which takes a few hundredths of a second; kill it if it does not."""
        if self._process.stdin is not None:
            self._process.stdin.close()
        try:
            self._process.wait(_SECONDS_TO_LEAVE)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._errors.close()

    def _last_words(self) -> str:
        if self._errors.closed:
            return "it was closed"
        self._errors.seek(0)
        lines = self._errors.read().decode(errors="replace").strip().splitlines()
        return lines[-1] if lines else f"exit status {self._process.returncode}"

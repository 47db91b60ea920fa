"""Starts a simulation in a process of its own, for the studio to attach to."""

import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final, Self

from goap.errors import GoapError, look_up
from goap.expr.values import Value
from goap.formats.document import python_only_callables, to_document
from goap.link.discovery import Endpoint, list_endpoints
from goap.link.protocol import LinkError
from goap.model.domain import Domain
from goap.simulation.demos import DEMOS

_SECONDS_TO_LEAVE: Final = 2.0
_MOST_ERROR_BYTES: Final = 4096


class SimulationProcess:
    """A running simulation. It ends with `close`, or with this process, even if that is killed."""

    def __init__(self, name: str, order: Mapping[str, object]) -> None:
        self.name = name
        line = json.dumps(order).encode() + b"\n"
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115  (It lives until `close`.)
        self._process = subprocess.Popen(
            # -P: nothing in the user's working folder may shadow a module.
            [sys.executable, "-P", "-m", "goap.simulation.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=self._errors,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        # A domain may not fit into the pipe, and the child takes a while to start reading.
        self._courier = threading.Thread(target=self._send, args=[line], daemon=True)
        self._courier.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def pid(self) -> int:
        return self._process.pid

    def endpoint(self) -> Endpoint | None:
        """Where to attach, or None while it is starting. Raises `LinkError` if it has ended."""
        if self._process.poll() is not None:
            raise LinkError(f"the simulation of {self.name} has ended: {self._last_words()}")
        # In a virtual environment on Windows, the process that was started is only a launcher.
        return next(
            (each for each in list_endpoints() if self.pid in (each.pid, each.parent_pid)), None
        )

    def close(self) -> None:
        """Ask it to leave, which takes a few hundredths of a second; kill it if it does not."""
        self._courier.join(0.05)
        if self._courier.is_alive():
            self._process.kill()
            self._courier.join()
        with suppress(OSError):
            if self._process.stdin is not None:
                self._process.stdin.close()
        try:
            self._process.wait(_SECONDS_TO_LEAVE)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._errors.close()

    def _send(self, line: bytes) -> None:
        with suppress(OSError):  # It has ended already, as `endpoint` will say.
            if self._process.stdin is not None:
                self._process.stdin.write(line)
                self._process.stdin.flush()

    def _last_words(self) -> str:
        if self._errors.closed:
            return "it was closed"
        self._errors.seek(0)
        words = self._errors.read(_MOST_ERROR_BYTES).decode(errors="replace").strip()
        return words or f"exit status {self._process.returncode}"


class DemoProcess(SimulationProcess):
    def __init__(self, name: str, agents: int | None = None) -> None:
        demo = look_up("demo", name, DEMOS)
        super().__init__(name, {"demo": name, "agents": agents or demo.agents})


class DomainProcess(SimulationProcess):
    """Agents with no game, as in `goap run --listen`.

    `source` is a domain, or what `goap run` takes as its FILE: only in that form are its
    callables run. `facts` are laid over the `scenario`; beliefs among them are left out.
    """

    def __init__(
        self,
        source: Domain | Sequence[str],
        *,
        scenario: str | None = None,
        facts: Mapping[str, Value] | None = None,
        mode: str | None = None,
        agents: int = 1,
    ) -> None:
        order = {"scenario": scenario, "facts": dict(facts or {}), "mode": mode, "agents": agents}
        if not isinstance(source, Domain):
            paths = [source] if isinstance(source, str) else list(source)
            super().__init__(Path(paths[-1]).name, {**order, "source": paths})
        elif python_only_callables(document := to_document(source)):
            raise GoapError(f"{source.name} has Python callables, so it runs only from its module")
        else:
            super().__init__(source.name, {**order, "domain": document})

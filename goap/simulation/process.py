"""Runs a simulation in a child process, for the studio to attach to.

The child runs this module. The first line of its standard input says what to run, and it exits when
that input ends. The parent holds the other end of the pipe, which the system closes however the
parent dies. The child's standard error carries nothing but the reason why it failed.
"""

import _thread
import json
import math
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import redirect_stderr, suppress
from pathlib import Path
from typing import Any, BinaryIO, Final, Self

from goap.errors import GoapError, look_up
from goap.expr.values import Value
from goap.formats.document import from_document, python_only_callables, to_document
from goap.formats.load import load_any
from goap.link.discovery import Endpoint, list_endpoints
from goap.link.protocol import LinkError
from goap.model.domain import Domain
from goap.search.problem import WhatIf
from goap.simulation.demos import DEMOS
from goap.simulation.headless import HeadlessSimulation

_SECONDS_TO_EXIT: Final = 2.0
_SECONDS_TO_UNWIND: Final = 1.5
_MAX_ERROR_BYTES: Final = 4096


class SimulationProcess:
    """A simulation in a child process. It ends with `close`, or when this process ends."""

    def __init__(self, name: str, request: Mapping[str, object]) -> None:
        self.name = name
        line = json.dumps(request).encode() + b"\n"
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115  (It lives until `close`.)
        self._process = subprocess.Popen(
            # -P: nothing in the user's working folder may shadow a module.
            [sys.executable, "-P", "-m", "goap.simulation.process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=self._errors,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        # A domain may not fit into the pipe, and the child takes a while to start reading.
        self._sender = threading.Thread(target=self._send, args=[line], daemon=True)
        self._sender.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def pid(self) -> int:
        return self._process.pid

    def endpoint(self) -> Endpoint | None:
        """Return the child's address, or None as it starts. Raise `LinkError` if it has ended."""
        if self._process.poll() is not None:
            raise LinkError(f"the simulation of {self.name} has ended: {self._error_text()}")
        # In a virtual environment on Windows, the process that was started is only a launcher.
        return next(
            (each for each in list_endpoints() if self.pid in (each.pid, each.parent_pid)), None
        )

    def close(self) -> None:
        """Ask the child to exit, and wait for that. Kill it if it takes too long."""
        self._sender.join(0.05)
        if self._sender.is_alive():
            self._process.kill()
            self._sender.join()
        with suppress(OSError):
            if self._process.stdin is not None:
                self._process.stdin.close()
        try:
            self._process.wait(_SECONDS_TO_EXIT)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._errors.close()

    def _send(self, line: bytes) -> None:
        with suppress(OSError):  # It has ended already, as `endpoint` will say.
            if self._process.stdin is not None:
                self._process.stdin.write(line)
                self._process.stdin.flush()

    def _error_text(self) -> str:
        if self._errors.closed:
            return "it was closed"
        self._errors.seek(0)
        text = self._errors.read(_MAX_ERROR_BYTES).decode(errors="replace").strip()
        return text or f"exit status {self._process.returncode}"


class DemoProcess(SimulationProcess):
    """One of the demos, running in a child process."""

    def __init__(self, name: str, agents: int | None = None) -> None:
        demo = look_up("demo", name, DEMOS)
        super().__init__(name, {"demo": name, "agents": agents or demo.agents})


class DomainProcess(SimulationProcess):
    """A domain's agents running with no game in a child process, as in `goap run --listen`.

    `source` is a domain, or the FILE arguments of `goap run`; only the latter can have Python
    callables. `facts` override the `scenario`, and beliefs among them are ignored.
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
        request = {"scenario": scenario, "facts": dict(facts or {}), "mode": mode, "agents": agents}
        if not isinstance(source, Domain):
            paths = [source] if isinstance(source, str) else list(source)
            super().__init__(Path(paths[-1]).name, {**request, "source": paths})
        elif python_only_callables(document := to_document(source)):
            raise GoapError(f"{source.name} has Python callables, so it runs only from its module")
        else:
            super().__init__(source.name, {**request, "domain": document})


def _take_input() -> BinaryIO:
    """Return standard input as a private stream, and put the null device in its place.

    On Windows, a DLL such as NumPy's cannot load while a thread is reading standard input.
    """
    private = os.fdopen(os.dup(0), "rb")
    with Path(os.devnull).open("rb") as null:
        os.dup2(null.fileno(), 0)
    return private


def _exit_at_end_of_input(stream: BinaryIO) -> None:
    while os.read(stream.fileno(), 1024):
        pass
    _thread.interrupt_main()
    time.sleep(_SECONDS_TO_UNWIND)  # A user's callable may be stuck, or may swallow the interrupt.
    os._exit(1)


def _run_request(request: dict[str, Any]) -> None:
    if "demo" in request:
        DEMOS[request["demo"]].play(request["agents"], math.inf)
        return
    domain = (
        load_any(*request["source"]) if "source" in request else from_document(request["domain"])
    )
    facts = {name: v for name, v in request["facts"].items() if name not in domain.schema.beliefs}
    start = WhatIf(request["scenario"], facts, mode=request["mode"])
    HeadlessSimulation.from_what_if(domain, start, agents=request["agents"]).run_listening(math.inf)


def _child_main() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    try:
        with suppress(KeyboardInterrupt), redirect_stderr(sys.stdout):
            if line := (stream := _take_input()).readline():
                threading.Thread(target=_exit_at_end_of_input, args=[stream], daemon=True).start()
                _run_request(json.loads(line))
    except Exception as error:
        cause = str(error) if isinstance(error, GoapError) else f"{type(error).__name__}: {error}"
        sys.stderr.buffer.write(cause.encode(errors="replace"))
        sys.exit(1)


if __name__ == "__main__":
    _child_main()

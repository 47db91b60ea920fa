"""The program that a `SimulationProcess` starts: it ends when its standard input does.

The parent holds the other end of that pipe, and the system closes it however the parent dies. The
pipe's first line says what to run, and standard error gets nothing but why it could not.
"""

import _thread
import json
import math
import os
import signal
import sys
import threading
import time
from contextlib import redirect_stderr, suppress
from typing import Any, Final

from goap.errors import GoapError
from goap.formats.document import from_document
from goap.formats.load import load_any
from goap.simulation.demos import DEMOS
from goap.simulation.headless import HeadlessSimulation

_SECONDS_TO_LEAVE: Final = 1.5


def _leave_at_end_of_input() -> None:
    while os.read(sys.stdin.fileno(), 1024):
        pass
    _thread.interrupt_main()
    time.sleep(_SECONDS_TO_LEAVE)  # A user's callable may be stuck, or may swallow the interrupt.
    os._exit(1)


def _run(order: dict[str, Any]) -> None:
    if "demo" in order:
        DEMOS[order["demo"]].play(order["agents"], math.inf)
        return
    domain = load_any(*order["source"]) if "source" in order else from_document(order["domain"])
    domain = domain.given(mode=order["mode"])
    start = domain.state(scenario=order["scenario"])
    facts = {**start, **order["facts"]}
    own = {name: value for name, value in facts.items() if name not in domain.schema.beliefs}
    HeadlessSimulation(domain, facts=own, agents=order["agents"]).run_listening(math.inf)


def main() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    try:
        with suppress(KeyboardInterrupt), redirect_stderr(sys.stdout):
            if line := sys.stdin.buffer.readline():
                threading.Thread(target=_leave_at_end_of_input, daemon=True).start()
                _run(json.loads(line))
    except Exception as error:
        cause = str(error) if isinstance(error, GoapError) else f"{type(error).__name__}: {error}"
        sys.stderr.buffer.write(cause.encode(errors="replace"))
        sys.exit(1)


if __name__ == "__main__":
    main()

"""The program that `DemoProcess` starts: a demo that ends when its standard input does.

The parent holds the other end of that pipe, and the system closes it however the parent dies.
"""

import _thread
import math
import os
import signal
import sys
import threading
from contextlib import suppress

from goap.model.errors import GoapError
from goap.simulation.demos import DEMOS


def _interrupt_at_end_of_input() -> None:
    while os.read(sys.stdin.fileno(), 1024):
        pass
    _thread.interrupt_main()


def main(name: str, agents: int) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    try:
        with suppress(KeyboardInterrupt):
            threading.Thread(target=_interrupt_at_end_of_input, daemon=True).start()
            DEMOS[name].play(agents, math.inf)
    except GoapError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))

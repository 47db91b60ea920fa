"""Keeps a simulation's loop to real time."""

import time
from collections.abc import Iterator
from typing import Final

_MOST_SECONDS_BEHIND: Final = 0.25


def frames(dt: float) -> Iterator[float]:
    """Yields `dt` every `dt` seconds, for ever. After a stall it carries on; it does not race."""
    due = time.monotonic()
    while True:
        yield dt
        now = time.monotonic()
        due = max(due + dt, now - _MOST_SECONDS_BEHIND)
        time.sleep(max(due - now, 0.0))

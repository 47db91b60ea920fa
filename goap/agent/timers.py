"""Back-offs, and repeating timers whose phases spread the agents' work over frames."""

import math
from dataclasses import dataclass
from typing import Final

from goap.errors import GoapError

_FIRST_BACKOFF_SECONDS: Final = 1.0
_MAX_BACKOFF_SECONDS: Final = 8.0
POLL_SECONDS: Final = 0.1
"""Seconds between tests of other goals that have no plan, or read a callable or targets."""
FEW_TARGETS: Final = 100
"""Up to this many targets are cheap enough to read as often as any other input."""
_SECONDS_PER_TARGET: Final = 2.5e-4
_GOLDEN_RATIO: Final = (math.sqrt(5) - 1) / 2


@dataclass(slots=True)
class Backoff:
    """A wait that doubles with each failure, from 1 to 8 seconds."""

    until: float = 0.0
    failures: int = 0
    since: float = 0.0

    def fail(self, t: float, free_failures: int = 0, scale: float = 1.0) -> None:
        """Count a failure at time `t`, and start the wait, which is multiplied by `scale`.

        The first `free_failures` cause no wait.
        """
        self.failures += 1
        doublings = min(self.failures - free_failures - 1, 16)
        wait = 0.0 if doublings < 0 else _FIRST_BACKOFF_SECONDS * 2**doublings
        self.since, self.until = t, round(t + min(wait, _MAX_BACKOFF_SECONDS) * scale, 6)


def phase_of(serial: int) -> float:
    """Return the nth agent's timer offset, from 0 to 1 of an interval. Offsets spread evenly."""
    return serial * _GOLDEN_RATIO % 1


def next_due(t: float, every: float, phase: float) -> float:
    """Return the first time after `t` at which a repeating timer fires.

    The timer fires every `every` seconds, late by the fraction `phase` of that interval.
    """
    if not every:
        return math.nextafter(t, math.inf)
    return round((math.floor(t / every - phase + 1e-6) + 1 + phase) * every, 6)


def last_due(t: float, every: float, phase: float) -> float:
    """Return the last time, at or before `t`, at which a repeating timer fired."""
    if not (every and math.isfinite(intervals := t / every - phase)):
        return t
    return round((math.floor(intervals + 1e-6) + phase) * every, 6)


def first_due(t: float, every: float, phase: float) -> float:
    """Return the first time, at or after `t`, at which a repeating timer fires."""
    return -last_due(-t, every, -phase)


def poll_interval(targets: int) -> float:
    """Return the least seconds between two checks that each read this many targets."""
    return 0.0 if targets <= FEW_TARGETS else targets * _SECONDS_PER_TARGET


def check_interval(every: float) -> float:
    """Return `every`. Raise `GoapError` if it is not a valid number of seconds."""
    if not 0 <= every < math.inf:
        raise GoapError(f"an interval is a finite number of seconds, 0 or more, not {every}")
    return every

"""Timers that spread agents over frames with no random source."""

import math
from dataclasses import dataclass
from typing import Final

from goap.errors import GoapError

# MERGED: Waiting longer and longer before trying again.

FIRST_SECONDS: Final = 1.0
LONGEST_SECONDS: Final = 8.0


@dataclass(slots=True)
class Backoff:
    until: float = 0.0
    failures: int = 0
    since: float = 0.0

    def fail(self, t: float, tolerated: int = 0) -> None:
        """The first few failures may be bad luck, and cause no wait."""
        self.failures += 1
        doublings = min(self.failures - tolerated - 1, 16)
        wait = 0.0 if doublings < 0 else min(FIRST_SECONDS * 2**doublings, LONGEST_SECONDS)
        self.since, self.until = t, round(t + wait, 6)


_GOLDEN_RATIO: Final = (math.sqrt(5) - 1) / 2


def phase_of(serial: int) -> float:
    """From 0 to 1. However many agents there are, theirs are nearly evenly spaced."""
    return serial * _GOLDEN_RATIO % 1


def next_due(t: float, every: float, phase: float) -> float:
    """The first time after `t` of a timer that is late by `phase` of its interval."""
    if not every:
        return math.nextafter(t, math.inf)
    return round((math.floor(t / every - phase + 1e-6) + 1 + phase) * every, 6)


def last_due(t: float, every: float, phase: float) -> float:
    """The latest time of that timer up to `t`."""
    if not (every and math.isfinite(beats := t / every - phase)):
        return t
    return round((math.floor(beats + 1e-6) + phase) * every, 6)


def first_due(t: float, every: float, phase: float) -> float:
    """The earliest time of that timer from `t` on."""
    return -last_due(-t, every, -phase)


def check_interval(every: float) -> float:
    if not 0 <= every < math.inf:
        raise GoapError(f"an interval is a finite number of seconds, 0 or more, not {every}")
    return every

"""Takes a crowd's samples, as often as a small share of each tick can pay for."""

import logging
import math
from collections.abc import Callable, Iterable
from typing import Final

from goap.agent.budget import Load
from goap.agent.crowd import Crowd
from goap.history.samples import Marker, Sample, Telemetry

INTERVAL: Final = 0.03
_ITEMS_A_TICK: Final = 96
"""Markers and progress values: a sample with more is followed by a longer wait."""

_log: Final = logging.getLogger("goap")


class Sampler:
    def __init__(self, crowd: Crowd, markers: Callable[[], Iterable[Marker]] | None = None) -> None:
        self.interval = INTERVAL
        """The least time between samples, in the game's seconds."""
        self._crowd = crowd
        self._markers = markers
        self._loads: list[Load] = []
        self._tallied = crowd.load.tick
        self._taken = -math.inf
        self._items = 0
        self._logged = False

    @property
    def due(self) -> bool:
        paid = len(self._loads) * _ITEMS_A_TICK >= self._items
        return paid and self._crowd.time - self._taken > self.interval

    @property
    def current(self) -> bool:
        """No time has passed since the latest sample."""
        return self._crowd.time == self._taken

    def tally(self) -> None:
        """Count the latest tick, unless it has been counted."""
        load = self._crowd.load
        if load.tick != self._tallied:
            self._tallied = load.tick
            self._loads.append(load)

    def take(self) -> Sample:
        markers, progress = self._drawn(), self._crowd.progress
        loads, self._loads = self._loads, []
        self._taken, self._items = self._crowd.time, len(markers) + len(progress)
        return Sample(self._taken, markers, progress, _telemetry(loads) if loads else None)

    def _drawn(self) -> tuple[Marker, ...]:
        """The game's markers. If its function fails, those that it gave before that."""
        markers: list[Marker] = []
        try:
            markers.extend(self._markers() if self._markers else ())
            for other in set(map(type, markers)) - {Marker}:
                raise TypeError(f"it gave a {other.__name__}, not a Marker")
        except Exception:
            if not self._logged:
                self._logged = True
                _log.exception("`markers` raised; its later errors are not logged")
            return tuple(marker for marker in markers if type(marker) is Marker)
        return tuple(markers)


def _telemetry(loads: list[Load]) -> Telemetry:
    return Telemetry(
        len(loads),
        round(sum(load.seconds for load in loads), 7),
        round(max(load.seconds for load in loads), 7),
        sum(load.expansions for load in loads),
        max(load.waiting for load in loads),
        sum(load.searches for load in loads),
        sum(load.cache_hits for load in loads),
    )

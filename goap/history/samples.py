"""What changes too smoothly to be an event, and is sampled instead: places and progress."""

import logging
import math
import reprlib
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Final, NamedTuple, Self

from goap.agent.crowd import Crowd
from goap.agent.scheduler import PlanningLoad
from goap.errors import GoapError
from goap.model.ids import text_of

_FURTHEST: Final = 1e15


class _Marker(NamedTuple):
    position: tuple[float, float]
    label: str = ""
    kind: str = ""
    """Markers of one kind are drawn alike: `worker`, `tree`."""
    target: tuple[float, float] | None = None
    """A line is drawn to here."""
    agent: str | None = None
    """The agent that it stands for."""


class Marker(_Marker):
    """Something to draw on a map of the game, in the game's own units; y grows upwards.

    It is a tuple because a game may make thousands for one sample.
    """

    __slots__ = ()

    def __new__(
        cls,
        position: Iterable[float],
        label: str = "",
        kind: str = "",
        target: Iterable[float] | None = None,
        agent: Hashable = None,
    ) -> Self:
        aim = None if target is None else _point(target)
        name = None if agent is None else text_of(agent)
        return tuple.__new__(cls, (_point(position), str(label), str(kind), aim, name))


def _point(given: Iterable[float]) -> tuple[float, float]:
    """Plain floats, copied from a vector that the game may go on to change."""
    try:
        x, y = given
        if -_FURTHEST < x < _FURTHEST and -_FURTHEST < y < _FURTHEST:
            return float(x), float(y)
    except (TypeError, ValueError):
        pass
    raise GoapError(f"a marker's point must be two numbers within 1e15, not {reprlib.repr(given)}")


@dataclass(frozen=True, slots=True)
class Telemetry:
    """The planning that the crowd did in the ticks since the sample before."""

    ticks: int
    seconds: float = 0.0
    """Of the wall clock, in all."""
    longest: float = 0.0
    """The most seconds in one tick."""
    expansions: int = 0
    waiting: int = 0
    """The longest that the queue for a plan was at the end of a tick."""
    searches: int = 0
    cache_hits: int = 0
    """Searches that were spared; they are not among `searches`."""


@dataclass(frozen=True, slots=True)
class Sample:
    t: float
    markers: tuple[Marker, ...] = ()
    progress: Mapping[str, float] = field(default_factory=dict)
    """By agent: how far its running step has got, from 0 to 1."""
    telemetry: Telemetry | None = None


# MERGED: Takes a crowd's samples, as often as a small share of each tick can pay for.


SAMPLE_INTERVAL: Final = 0.03
_ITEMS_A_TICK: Final = 96
"""Markers and progress values: a sample with more is followed by a longer wait."""

_log: Final = logging.getLogger("goap")


class CrowdSampler:
    def __init__(self, crowd: Crowd, markers: Callable[[], Iterable[Marker]] | None = None) -> None:
        self.interval = SAMPLE_INTERVAL
        """The least time between samples, in the game's seconds."""
        self._crowd = crowd
        self._markers = markers
        self._loads: list[PlanningLoad] = []
        self._tallied = crowd.load.tick
        self._taken = -math.inf
        self._items = 0
        self._logged = False

    @property
    def due(self) -> bool:
        paid = len(self._loads) * _ITEMS_A_TICK >= self._items
        return paid and self._crowd.time - self._taken > self.interval

    @property
    def is_up_to_date(self) -> bool:
        """No time has passed since the latest sample."""
        return self._crowd.time == self._taken

    def count_tick(self) -> None:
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


def _telemetry(loads: list[PlanningLoad]) -> Telemetry:
    return Telemetry(
        len(loads),
        round(sum(load.seconds for load in loads), 7),
        round(max(load.seconds for load in loads), 7),
        sum(load.expansions for load in loads),
        max(load.waiting for load in loads),
        sum(load.searches for load in loads),
        sum(load.cache_hits for load in loads),
    )

"""Samples of what changes too often to be an event: positions, progress and planning load."""

import logging
import math
import reprlib
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Final, NamedTuple, Self

from goap.agent.callbacks import reraise_exit
from goap.agent.crowd import Crowd
from goap.agent.planning_queue import PlanningLoad
from goap.errors import GoapError
from goap.model.ids import text_of
from goap.model.targets import Vector, coordinates

SAMPLE_INTERVAL: Final = 0.03
_ITEMS_PER_TICK: Final = 96
"""Each tick allows this many markers and progress values. A larger sample delays the next."""
_MAX_COORDINATE: Final = 1e15

_log: Final = logging.getLogger("goap")


class _Marker(NamedTuple):
    """The fields of `Marker`. A named tuple cannot define `__new__` itself."""

    position: tuple[float, float]
    label: str = ""
    kind: str = ""
    """Markers of one kind are drawn alike: `worker`, `tree`."""
    target: tuple[float, float] | None = None
    """A line is drawn to here."""
    agent: str | None = None
    """The agent that the marker represents."""


class Marker(_Marker):
    """Something to draw on a map of the game, in the game's own units; y grows upwards.

    It is a tuple because a game may make thousands for one sample.
    """

    __slots__ = ()

    def __new__(
        cls,
        position: Vector,
        label: str = "",
        kind: str = "",
        target: Vector | None = None,
        agent: Hashable = None,
    ) -> Self:
        end = None if target is None else _point(target)
        name = None if agent is None else text_of(agent)
        return tuple.__new__(cls, (_point(position), str(label), str(kind), end, name))


@dataclass(frozen=True, slots=True)
class Telemetry:
    """The planning that the crowd did in the ticks since the previous sample."""

    ticks: int
    seconds: float = 0.0
    """The total wall-clock time."""
    longest: float = 0.0
    """The longest time in one tick, in seconds."""
    expansions: int = 0
    waiting: int = 0
    """The greatest number of agents that were waiting for a plan at the end of a tick."""
    searches: int = 0
    cache_hits: int = 0
    """Searches that the plan cache answered. They are not counted in `searches`."""


@dataclass(frozen=True, slots=True)
class Sample:
    """The map, the progress of steps and the planning load at one time."""

    t: float
    markers: tuple[Marker, ...] = ()
    progress: Mapping[str, float] = field(default_factory=dict)
    """By agent: how far its running step has got, from 0 to 1."""
    telemetry: Telemetry | None = None


class CrowdSampler:
    """Samples a crowd's map markers, step progress and planning load; less often if it is large."""

    def __init__(self, crowd: Crowd, markers: Callable[[], Iterable[Marker]] | None = None) -> None:
        self.interval = SAMPLE_INTERVAL
        """The minimum time between samples, in seconds of game time."""
        self._crowd = crowd
        self._markers = markers
        self._loads: list[PlanningLoad] = []
        self._counted_tick = crowd.load.tick
        self._sample_time = -math.inf
        self._items = 0
        self._logged = False

    @property
    def due(self) -> bool:
        paid = len(self._loads) * _ITEMS_PER_TICK >= self._items
        return paid and self._crowd.time - self._sample_time > self.interval

    @property
    def is_up_to_date(self) -> bool:
        """True if no game time has passed since the latest sample."""
        return self._crowd.time == self._sample_time

    def count_tick(self) -> None:
        """Add the latest tick's planning load to the next sample. A tick is counted only once."""
        load = self._crowd.load
        if load.tick != self._counted_tick:
            self._counted_tick = load.tick
            self._loads.append(load)

    def take(self) -> Sample:
        markers, progress = self._collect_markers(), self._crowd.progress
        loads, self._loads = self._loads, []
        self._sample_time, self._items = self._crowd.time, len(markers) + len(progress)
        return Sample(self._sample_time, markers, progress, _telemetry(loads) if loads else None)

    def _collect_markers(self) -> tuple[Marker, ...]:
        """Return the game's markers. If its function raises, return those that it gave so far."""
        markers: list[Marker] = []
        try:
            markers.extend(self._markers() if self._markers else ())
            for other in set(map(type, markers)) - {Marker}:
                raise TypeError(f"it gave a {other.__name__}, not a Marker")
        except BaseException as error:
            reraise_exit(error)
            if not self._logged:
                self._logged = True
                _log.exception("`markers` raised; its later errors are not logged")
            return tuple(marker for marker in markers if type(marker) is Marker)
        return tuple(markers)


def _point(given: Vector) -> tuple[float, float]:
    """Copy a vector of the game, which may change later, into plain floats."""
    try:
        x, y = given if type(given) is tuple else coordinates(given)
        if -_MAX_COORDINATE < x < _MAX_COORDINATE and -_MAX_COORDINATE < y < _MAX_COORDINATE:
            return float(x), float(y)
    except (TypeError, ValueError):
        pass
    raise GoapError(f"a marker's point must be two numbers within 1e15, not {reprlib.repr(given)}")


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

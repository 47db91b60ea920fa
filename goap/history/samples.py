"""What changes too smoothly to be an event, and is sampled instead: places and progress."""

import reprlib
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Final, NamedTuple, Self

from goap.model.errors import GoapError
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

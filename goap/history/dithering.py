"""Dithering: giving up one goal for the same other again and again, and never finishing it."""

from collections.abc import Container
from math import inf
from typing import Final, NamedTuple

from goap.agent import events
from goap.history.moment import Choice

SWAPS: Final = 3
SECONDS: Final = 30.0
"""The swaps fall within this time, and the flag outlasts the latest by as long."""


class Dither(NamedTuple):
    rival: str
    drop: events.PlanInvalidated
    """The latest time that the goal was given up for `rival`."""
    times: tuple[float, ...]
    """Of the latest few."""
    established: bool
    """Enough of them came close together to raise the flag."""


class Swaps:
    """Follows one agent's events.

    Two kinds of swap are by design, and never count: one on a change of mode, and one to a goal
    that was only waiting for a claimed target.
    """

    __slots__ = ("_awaited", "_drop", "_pairs", "until")

    def __init__(self) -> None:
        self.until = 0.0
        """When the agent stops counting as dithering."""
        self._awaited: Container[str] = ()
        self._drop: events.PlanInvalidated | None = None
        self._pairs: dict[tuple[str, str], Dither] = {}

    def repeated(self, t: float) -> list[Dither]:
        """The swaps that have been made again and again, and still count at `t`."""
        recent = (each for each in self._pairs.values() if t < each.drop.t + SECONDS)
        return [each for each in recent if each.times[0] > -inf]

    def see(self, event: events.Event, choice: Choice | None) -> None:
        """`choice` is the agent's latest, as of `event`."""
        match event:
            case events.PlanInvalidated():
                self._drop = None if event.reason is events.Reason.MODE_CHANGED else event
            case events.PlanStarted():
                drop, self._drop = self._drop, None
                if drop and drop.goal != event.goal and event.goal not in self._awaited:
                    self._forget(event.t)
                    self._count(drop, event.goal)
                self._awaited = choice.contended if choice else ()
            case events.PlanCompleted() if self._pairs:
                self._forget(event.t, finished=event.goal)

    def _count(self, drop: events.PlanInvalidated, rival: str) -> None:
        last = self._pairs.get((drop.goal, rival)) or Dither(rival, drop, (-inf,) * SWAPS, False)
        times = (*last.times[1:], drop.t)
        established = last.established or drop.t - times[0] <= SECONDS
        self._pairs[drop.goal, rival] = Dither(rival, drop, times, established)
        if established:
            self.until = drop.t + SECONDS

    def _forget(self, t: float, finished: str | None = None) -> None:
        self._pairs = {
            pair: each
            for pair, each in self._pairs.items()
            if each.drop.goal != finished and t < each.drop.t + SECONDS
        }
        ends = (each.drop.t + SECONDS for each in self._pairs.values() if each.established)
        self.until = max(ends, default=0.0)

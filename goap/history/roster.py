"""An agent's line in the roster: what it is doing, and whether it is in trouble."""

import math
from collections import deque
from collections.abc import Container
from enum import IntEnum, StrEnum
from math import inf
from typing import Final, NamedTuple

from goap.agent import events
from goap.history.moment import Choice, Moment
from goap.search.result import Status

# MERGED: Dithering: giving up one goal for the same other again and again, and never finishing it.

OSCILLATION_SWITCHES: Final = 3
OSCILLATION_SECONDS: Final = 30.0
"""The swaps fall within this time, and the flag outlasts the latest by as long."""


class Oscillation(NamedTuple):
    rival: str
    drop: events.PlanInvalidated
    """The latest time that the goal was given up for `rival`."""
    times: tuple[float, ...]
    """Of the latest few."""
    established: bool
    """Enough of them came close together to raise the flag."""


class OscillationDetector:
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
        self._pairs: dict[tuple[str, str], Oscillation] = {}

    def repeated(self, t: float) -> list[Oscillation]:
        """The swaps that have been made again and again, and still count at `t`."""
        recent = (each for each in self._pairs.values() if t < each.drop.t + OSCILLATION_SECONDS)
        return [each for each in recent if each.times[0] > -inf]

    def update(self, event: events.Event, choice: Choice | None) -> None:
        """`choice` is the agent's latest, as of `event`."""
        match event:
            case events.PlanInvalidated():
                self._drop = None if event.reason is events.Reason.MODE_CHANGED else event
            case events.PlanStarted():
                drop, self._drop = self._drop, None
                if drop and drop.goal != event.goal and event.goal not in self._awaited:
                    self._forget(event.t)
                    self._count(drop, event.goal)
                self._awaited = choice.waiting_goals if choice else ()
            case events.PlanCompleted() if self._pairs:
                self._forget(event.t, finished=event.goal)

    def _count(self, drop: events.PlanInvalidated, rival: str) -> None:
        last = self._pairs.get((drop.goal, rival)) or Oscillation(
            rival, drop, (-inf,) * OSCILLATION_SWITCHES, False
        )
        times = (*last.times[1:], drop.t)
        established = last.established or drop.t - times[0] <= OSCILLATION_SECONDS
        self._pairs[drop.goal, rival] = Oscillation(rival, drop, times, established)
        if established:
            self.until = drop.t + OSCILLATION_SECONDS

    def _forget(self, t: float, finished: str | None = None) -> None:
        self._pairs = {
            pair: each
            for pair, each in self._pairs.items()
            if each.drop.goal != finished and t < each.drop.t + OSCILLATION_SECONDS
        }
        ends = (
            each.drop.t + OSCILLATION_SECONDS for each in self._pairs.values() if each.established
        )
        self.until = max(ends, default=0.0)


FAILING_SECONDS: Final = 15.0
_FAILURES: Final = 2


class Flag(StrEnum):
    NO_PLAN = "no plan"
    BLOCKED = "blocked"
    FAILING = "failing"
    DITHERING = "dithering"

    @property
    def is_trouble(self) -> bool:
        """An agent with a blocked goal is at work on another, which is often as designed."""
        return self is not Flag.BLOCKED

    @property
    def meaning(self) -> str:
        return {
            Flag.NO_PLAN: "It has a goal to pursue, and found no plan.",
            Flag.BLOCKED: "A goal of higher priority has no plan, so it works on another.",
            Flag.FAILING: f"Its actions failed {_FAILURES} or more times in {FAILING_SECONDS:g} s.",
            Flag.DITHERING: (
                f"It gave up one goal for the same other {OSCILLATION_SWITCHES} times in "
                f"{OSCILLATION_SECONDS:g} s, and has not finished it."
            ),
        }[self]


class PlanningFailure(IntEnum):
    """Of an agent's latest decision. Recordings store the numbers."""

    NONE = 0
    NO_PLAN = 1
    BLOCKED = 2


class RosterLine(NamedTuple):
    agent: str
    domain: str
    mode: str | None
    goal: str | None
    action: str | None
    stopped: bool
    removed: bool
    planning_failure: int
    """A `PlanningFailure`."""
    failing_until: float
    dithering_until: float

    def flags(self, t: float) -> tuple[Flag, ...]:
        """Flags lapse with time, and so without a new line."""
        if self.removed or not (
            self.planning_failure or t < max(self.failing_until, self.dithering_until)
        ):
            return ()
        raised = (
            self.planning_failure == PlanningFailure.NO_PLAN,
            self.planning_failure == PlanningFailure.BLOCKED,
            t < self.failing_until,
            t < self.dithering_until,
        )
        return tuple(flag for flag, is_raised in zip(Flag, raised, strict=True) if is_raised)


class RosterTracker:
    """Follows one agent's events, and gives its line after each."""

    __slots__ = ("_failures", "_line", "_shortfall", "_swaps")

    def __init__(self) -> None:
        self._line: RosterLine | None = None
        self._failures = deque([-math.inf] * _FAILURES, _FAILURES)
        self._swaps = OscillationDetector()
        self._shortfall = PlanningFailure.NONE

    def update(self, event: events.Event, moment: Moment) -> RosterLine:
        """`moment` is the one that `event` led to. An unchanged line is the same object."""
        last = self._line
        match event:
            case events.FactsChanged() if last is not None:
                return last
            case events.ActionFailed() | events.CallableFailed():
                self._failures.append(event.t)
            case _:
                self._swaps.update(event, moment.choice)
        if last is None or isinstance(event, events.Decided | events.AgentSnapshot):
            self._shortfall = _shortfall(moment.choice)
        line = RosterLine(
            event.agent,
            moment.domain.name,
            moment.mode,
            moment.goal,
            moment.action,
            moment.stopped,
            isinstance(event, events.AgentRemoved),
            self._shortfall,
            max(self._failures[0] + FAILING_SECONDS, 0.0),
            self._swaps.until,
        )
        self._line = last if last is not None and last == line else line
        return self._line


def _shortfall(choice: Choice | None) -> PlanningFailure:
    if choice is None or choice.plan.status is Status.NO_GOAL:
        return PlanningFailure.NONE
    if not choice.plan:
        return PlanningFailure.NO_PLAN
    return PlanningFailure.BLOCKED if choice.blocked_goal else PlanningFailure.NONE

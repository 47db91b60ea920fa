"""An agent's line in the roster: what it is doing, and whether it is in trouble."""

import math
from collections import deque
from enum import IntEnum, StrEnum
from typing import Final, NamedTuple

from goap.agent import events
from goap.history import dithering
from goap.history.moment import Choice, Moment
from goap.search.result import Status

RECENT_SECONDS: Final = 15.0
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
            Flag.FAILING: f"Its actions failed {_FAILURES} or more times in {RECENT_SECONDS:g} s.",
            Flag.DITHERING: (
                f"It gave up one goal for the same other {dithering.SWAPS} times in "
                f"{dithering.SECONDS:g} s, and has not finished it."
            ),
        }[self]


class Shortfall(IntEnum):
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
    shortfall: int
    """A `Shortfall`."""
    failing_until: float
    dithering_until: float

    def flags(self, t: float) -> tuple[Flag, ...]:
        """Flags lapse with time, and so without a new line."""
        if self.removed or not (
            self.shortfall or t < max(self.failing_until, self.dithering_until)
        ):
            return ()
        raised = (
            self.shortfall == Shortfall.NO_PLAN,
            self.shortfall == Shortfall.BLOCKED,
            t < self.failing_until,
            t < self.dithering_until,
        )
        return tuple(flag for flag, is_raised in zip(Flag, raised, strict=True) if is_raised)


class Watch:
    """Follows one agent's events, and gives its line after each."""

    __slots__ = ("_failures", "_line", "_shortfall", "_swaps")

    def __init__(self) -> None:
        self._line: RosterLine | None = None
        self._failures = deque([-math.inf] * _FAILURES, _FAILURES)
        self._swaps = dithering.Swaps()
        self._shortfall = Shortfall.NONE

    def see(self, event: events.Event, moment: Moment) -> RosterLine:
        """`moment` is the one that `event` led to. An unchanged line is the same object."""
        last = self._line
        match event:
            case events.FactsChanged() if last is not None:
                return last
            case events.ActionFailed() | events.CallableFailed():
                self._failures.append(event.t)
            case _:
                self._swaps.see(event, moment.choice)
        if last is None or isinstance(event, events.Decided | events.Snapshot):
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
            max(self._failures[0] + RECENT_SECONDS, 0.0),
            self._swaps.until,
        )
        self._line = last if last is not None and last == line else line
        return self._line


def _shortfall(choice: Choice | None) -> Shortfall:
    if choice is None or choice.plan.status is Status.NO_GOAL:
        return Shortfall.NONE
    if not choice.plan:
        return Shortfall.NO_PLAN
    return Shortfall.BLOCKED if choice.blocked else Shortfall.NONE

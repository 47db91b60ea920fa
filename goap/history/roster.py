"""The roster: one line for each agent, with what it is doing and the flags of its problems."""

from collections import deque
from collections.abc import Container
from enum import IntEnum, StrEnum
from math import inf
from typing import Final, NamedTuple

from goap.agent import events
from goap.history.moment import Choice, Moment
from goap.model.domain import Domain
from goap.search.decision import Verdict
from goap.search.result import Status

OSCILLATION_SWITCHES: Final = 3
OSCILLATION_SECONDS: Final = 30.0
"""The switches must all happen within this time. The flag stays this long after the last one."""
FAILING_SECONDS: Final = 15.0
_FAILURES: Final = 2


class Flag(StrEnum):
    """A problem that an agent has, shown beside it in the list of agents."""

    NO_PLAN = "no plan"
    BLOCKED = "blocked"
    FAILING = "failing"
    DITHERING = "dithering"
    BAD_DOMAIN = "bad domain"
    INVALID_PLAN = "invalid plan"
    DEARER_PLAN = "dearer plan"
    MISSED_PLAN = "missed plan"

    @property
    def is_trouble(self) -> bool:
        """False for `BLOCKED`: that agent works on another goal, which is often intended."""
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
            Flag.BAD_DOMAIN: "Its domain has a mistake, so the studio cannot follow it.",
            Flag.INVALID_PLAN: "The game's plan does not work in the domain that it reported.",
            Flag.DEARER_PLAN: "The domain that the game reported has a cheaper plan.",
            Flag.MISSED_PLAN: "The game found no plan, but the domain that it reported has one.",
        }[self]


class PlanningFailure(IntEnum):
    """What went wrong in an agent's latest decision. Each has the `Flag` of its name.

    Recordings store the numbers. The last three take a search, so only the studio sets them.
    """

    NONE = 0
    NO_PLAN = 1
    BLOCKED = 2
    BAD_DOMAIN = 3
    INVALID_PLAN = 4
    DEARER_PLAN = 5
    MISSED_PLAN = 6


class RosterLine(NamedTuple):
    """A summary of one agent. The fields are the columns of a recording's `lines` table."""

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
        """Return the agent's problems at time `t`. A removed agent has none.

        The time is needed because `FAILING` and `DITHERING` end at `failing_until` and
        `dithering_until`, and no new `RosterLine` is written then.
        """
        has_flag = self.planning_failure or t < self.failing_until or t < self.dithering_until
        if self.removed or not has_flag:
            return ()
        flags = [Flag[PlanningFailure(self.planning_failure).name]] if self.planning_failure else []
        ends = {Flag.FAILING: self.failing_until, Flag.DITHERING: self.dithering_until}
        return (*flags, *(flag for flag, end in ends.items() if t < end))


class RosterTracker:
    """Keeps the summary of one agent (its `RosterLine`) up to date with its events."""

    __slots__ = ("_failures", "_line", "_oscillations", "_planning_failure")

    def __init__(self) -> None:
        self._line: RosterLine | None = None
        self._failures = deque([-inf] * _FAILURES, _FAILURES)
        self._oscillations = OscillationDetector()
        self._planning_failure = PlanningFailure.NONE

    def update(self, event: events.Event, moment: Moment) -> RosterLine:
        """Return the agent's summary after `event` and `moment`; the same object if unchanged."""
        last = self._line
        match event:
            case events.FactsChanged() if last is not None:
                return last
            case events.ActionFailed() | events.CallableFailed():
                self._failures.append(event.t)
            case _:
                self._oscillations.update(event, moment.choice)
        if last is None or isinstance(event, events.Decided | events.AgentSnapshot):
            self._planning_failure = _planning_failure(moment)
        line = RosterLine(
            event.agent,
            moment.domain.name,
            moment.mode,
            moment.goal,
            moment.action,
            moment.stopped,
            isinstance(event, events.AgentRemoved),
            self._planning_failure,
            max(self._failures[0] + FAILING_SECONDS, 0.0),
            self._oscillations.until,
        )
        self._line = last if last is not None and last == line else line
        return self._line


class Oscillation(NamedTuple):
    """The times that an agent dropped one goal, unfinished, for the same other goal."""

    rival: str
    drop: events.PlanInvalidated
    """The latest event in which the goal was dropped for `rival`."""
    times: tuple[float, ...]
    """The times of the latest switches; `-inf` where there have not been enough."""
    established: bool
    """True if enough switches came close together to raise the `dithering` flag."""


class OscillationDetector:
    """Detects in one agent's events that it keeps dropping a goal for the same other goal.

    Two kinds of switch are intended, and never count: one on a change of mode, and one to a goal
    that was only waiting for a reserved target.
    """

    __slots__ = ("_drop", "_pairs", "_waiting_goals", "until")

    def __init__(self) -> None:
        self.until = 0.0
        """When the agent stops counting as dithering."""
        self._waiting_goals: Container[str] = ()
        self._drop: events.PlanInvalidated | None = None
        self._pairs: dict[tuple[str, str], Oscillation] = {}

    def repeated(self, t: float) -> list[Oscillation]:
        """Return each recent case, at time `t`, of a goal dropped repeatedly for the same other."""
        recent = (each for each in self._pairs.values() if t < each.drop.t + OSCILLATION_SECONDS)
        return [each for each in recent if each.times[0] > -inf]

    def update(self, event: events.Event, choice: Choice | None) -> None:
        """Process the agent's next event. `choice` is its latest choice after that event."""
        match event:
            case events.PlanInvalidated():
                self._drop = None if event.reason is events.Reason.MODE_CHANGED else event
            case events.PlanStarted():
                drop, self._drop = self._drop, None
                if drop and drop.goal != event.goal and event.goal not in self._waiting_goals:
                    self._forget(event.t)
                    self._count(drop, event.goal)
                self._waiting_goals = choice.waiting_goals if choice else ()
            case events.PlanCompleted() if self._pairs:
                self._forget(event.t, finished=event.goal)

    def _count(self, drop: events.PlanInvalidated, rival: str) -> None:
        first = Oscillation(rival, drop, (-inf,) * OSCILLATION_SWITCHES, False)
        last = self._pairs.get((drop.goal, rival), first)
        times = (*last.times[1:], drop.t)
        established = last.established or drop.t - times[0] <= OSCILLATION_SECONDS
        self._pairs[drop.goal, rival] = Oscillation(rival, drop, times, established)
        if established:
            self.until = drop.t + OSCILLATION_SECONDS

    def _forget(self, t: float, finished: str | None = None) -> None:
        """Drop the oscillations that are too old at time `t`, and those of a finished goal."""
        self._pairs = {
            pair: each
            for pair, each in self._pairs.items()
            if each.drop.goal != finished and t < each.drop.t + OSCILLATION_SECONDS
        }
        drops = (each.drop for each in self._pairs.values() if each.established)
        self.until = max((drop.t + OSCILLATION_SECONDS for drop in drops), default=0.0)


def _planning_failure(moment: Moment) -> PlanningFailure:
    if moment.details.error:
        return PlanningFailure.BAD_DOMAIN
    if (choice := moment.choice) is None or choice.plan.status is Status.NO_GOAL:
        return PlanningFailure.NONE
    if not choice.plan:
        is_waiting = _waits_under_hold(choice, moment.domain)
        return PlanningFailure.NONE if is_waiting else PlanningFailure.NO_PLAN
    return PlanningFailure.BLOCKED if choice.blocked_goal else PlanningFailure.NONE


def _waits_under_hold(choice: Choice, domain: Domain) -> bool:
    """Return True if a met goal with `hold` outranks every goal that has no plan.

    A goal with no `when` is held for ever, so it does not count: it would hide every stuck agent.
    """
    rows = choice.decision.rows
    stuck = max((r.priority or 0 for r in rows if r.verdict is Verdict.NO_PLAN), default=inf)
    met = ((row, domain.goal(row.goal)) for row in rows if row.verdict is Verdict.SATISFIED)
    return any(
        goal.hold and goal.when and (inf if row.priority is None else row.priority) > stuck
        for row, goal in met
    )

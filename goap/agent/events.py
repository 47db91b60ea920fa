"""Everything that an agent reports.

Events are immutable and hold no timings, so a run that repeats gives the same events. Those that
are `DebugEvent`s carry what only a debugger needs, and are left out of printed logs.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import ClassVar, Final

from goap.agent.timers import first_due, last_due
from goap.expr.values import Value
from goap.model.domain import Domain
from goap.model.targets import BlockedCandidate, Point
from goap.search.decision import Decision
from goap.search.record import SearchRecord
from goap.search.result import Status

# MERGED: What shapes an agent's choices besides its facts, as values that events can carry.


@dataclass(frozen=True, slots=True)
class RememberedStimulus:
    """A stimulus in the memory."""

    kind: str
    source: str
    confidence: float
    """When it was last noticed."""
    noticed: float
    until: float
    """When it will have faded away."""
    position: Point | None = None

    def confidence_at(self, t: float) -> float:
        if t >= self.until:
            return 0.0
        return self.confidence * (self.until - t) / max(self.until - self.noticed, self.until - t)


@dataclass(frozen=True, slots=True)
class SensorSchedule:
    """When one of an agent's sensors runs, so that runs which keep to it need not be reported."""

    name: str
    facts: tuple[str, ...] = ()
    every: float = 0.0
    phase: float = 0.0
    """The share of `every` by which its runs are late."""
    ran: float | None = None
    """The latest run that was reported; None before the first."""

    def age(self, t: float, pace: "TickInterval | None" = None) -> float | None:
        """Seconds since it ran, in an agent with this `pace`. It may be out by one of its ticks."""
        if self.ran is None:
            return None
        every, phase = (pace.every, pace.phase) if pace else (0.0, 0.0)
        due = last_due(last_due(t, every, phase), self.every, self.phase)
        return round(max(t - max(self.ran, first_due(due, every, phase)), 0.0), 6)


@dataclass(frozen=True, slots=True)
class TickInterval:
    """Of an agent that does not take part in every tick."""

    every: float
    phase: float = 0.0


class RestrictionKind(StrEnum):
    """What a restraint keeps an agent from."""

    GOAL_REMOVED = "goal_removed"
    GOAL_COOLDOWN = "goal_cooldown"
    ACTION_DISABLED = "action_disabled"
    ACTION_COOLDOWN = "action_cooldown"
    ACTION_BACKOFF = "action_backoff"
    """The action, or one variant of it, has kept failing."""
    RETRY = "retry"
    """No goal had a plan, so it chooses again only when something that matters has changed."""
    FAULT = "fault"
    """One of the game's functions raised, so it does nothing at all."""
    QUEUE = "queue"
    """It wants to choose, and the crowd's budget has not reached it."""


@dataclass(frozen=True, slots=True)
class Restriction:
    bar: RestrictionKind
    name: str = ""
    """Of the goal or the action."""
    since: float | None = None
    until: float | None = None
    """None if it does not end by itself."""

    def is_active(self, t: float) -> bool:
        return t < (math.inf if self.until is None else self.until)


@dataclass(frozen=True, slots=True)
class GoalOverrideEntry:
    """One agent's own numbers for a goal."""

    goal: str
    priority: float | None = None
    weight: float | None = None


class Reason(StrEnum):
    """Why an agent planned."""

    NO_PLAN = "no_plan"
    """It was idle, with a goal to pursue."""
    GOAL_COMPLETED = "goal_completed"
    GOAL_NOT_MET = "goal_not_met"
    """The plan ran out, and the sensed state falls short."""
    GOAL_NO_LONGER_VALID = "goal_no_longer_valid"
    REQUIRED_FACT_CHANGED = "required_fact_changed"
    TARGET_INVALIDATED = "target_invalidated"
    ACTION_FAILED = "action_failed"
    ABORTED = "aborted"
    MODE_CHANGED = "mode_changed"
    MANUAL = "manual"
    HIGHER_PRIORITY_GOAL = "higher_priority_goal"
    SENSOR_REFRESH = "sensor_refresh"
    PLAN_BROKEN = "plan_broken"
    CHEAPER_PLAN = "cheaper_plan"


@dataclass(frozen=True, slots=True)
class Event:
    kind: ClassVar[str]
    """The event's name in JSON."""
    t: float
    """The crowd's time, in seconds."""
    agent: str


@dataclass(frozen=True, slots=True)
class GoalChanged(Event):
    kind = "goal_changed"
    goal: str


@dataclass(frozen=True, slots=True)
class PlanStarted(Event):
    kind = "plan_started"
    goal: str
    plan: tuple[str, ...]
    cost: float
    reason: Reason
    bound: float | None = None
    """A lower bound on the cheapest cost, if this plan is not proved the cheapest."""


@dataclass(frozen=True, slots=True)
class PlanCompleted(Event):
    """The goal holds, perhaps before the last step."""

    kind = "plan_completed"
    goal: str


@dataclass(frozen=True, slots=True)
class PlanFailed(Event):
    """There were goals to pursue, and none had a plan. `goal` is the most urgent."""

    kind = "plan_failed"
    goal: str
    status: Status


@dataclass(frozen=True, slots=True)
class GoalBlocked(Event):
    """A goal outranks the `chosen` one, but has no plan.

    It is reported again only after that goal has had a plan, or has been out of the running.
    """

    kind = "goal_blocked"
    goal: str
    status: Status
    chosen: str


@dataclass(frozen=True, slots=True)
class PlanInvalidated(Event):
    """A plan was abandoned."""

    kind = "plan_invalidated"
    goal: str
    reason: Reason
    detail: str


@dataclass(frozen=True, slots=True)
class ActionEvent(Event):
    """An action that starts ends exactly once: it succeeds, fails or is cancelled."""

    action: str
    """As in the plan: `Chop(oak)`."""
    detail: str = ""
    target: str | None = None


@dataclass(frozen=True, slots=True)
class ActionStarted(ActionEvent):
    kind = "action_started"


@dataclass(frozen=True, slots=True)
class ActionSucceeded(ActionEvent):
    kind = "action_succeeded"


@dataclass(frozen=True, slots=True)
class ActionFailed(ActionEvent):
    kind = "action_failed"


@dataclass(frozen=True, slots=True)
class ActionCancelled(ActionEvent):
    kind = "action_cancelled"


@dataclass(frozen=True, slots=True)
class ModeChanged(Event):
    kind = "mode_changed"
    mode: str
    from_: str
    """`from` in JSON."""
    when: str
    """The condition of the transition that fired."""


@dataclass(frozen=True, slots=True)
class FactsChanged(Event):
    kind = "facts_changed"
    facts: Mapping[str, Value]
    """The new values, with those of the beliefs that followed."""
    writer: str
    """The name of an action, a goal, a mode or a sensor; `binding`, `memory`, `game` or `studio`;
    or what the game gave to `Crowd.writing`."""


@dataclass(frozen=True, slots=True)
class CallableFailed(Event):
    """One of the game's functions raised. The agent drops its plan and backs off."""

    kind = "callable_failed"
    detail: str


@dataclass(frozen=True, slots=True)
class Noted(Event):
    """The game has put a note on the agent's timeline."""

    kind = "note"
    text: str


@dataclass(frozen=True, slots=True)
class DebugEvent(Event):
    """Detail for a debugger."""


@dataclass(frozen=True, slots=True)
class Decided(DebugEvent):
    """The agent weighed its goals. `PlanStarted` or `PlanFailed` follows, unless none was open."""

    kind = "decided"
    reason: Reason
    detail: str
    facts: Mapping[str, Value]
    """The whole state in which it decided."""
    decision: Decision
    searches: Mapping[str, SearchRecord] = field(default_factory=dict)
    """By goal; empty if nobody was subscribed at the time, or the game has its own planner."""
    held: str | None = None
    """The goal that it had taken up before, which was judged by its `keep_while`."""
    withheld: tuple[BlockedCandidate, ...] = ()
    """The candidates that others' claims barred, if a goal had no plan or an action no target."""


@dataclass(frozen=True, slots=True)
class StepChecked(DebugEvent):
    """A step has succeeded, and the world has been sensed afresh."""

    kind = "step_checked"
    action: str
    """As in the plan."""
    predicted: Mapping[str, Value]
    """What its effects give the facts, by the planner's reckoning."""
    missed: Mapping[str, Value] = field(default_factory=dict)
    """The sensed values of those that turned out otherwise."""


@dataclass(frozen=True, slots=True)
class MemoryChanged(DebugEvent):
    """Something was noticed, or forgotten on purpose. Fading is not reported."""

    kind = "memory_changed"
    memory: tuple[RememberedStimulus, ...]


@dataclass(frozen=True, slots=True)
class ClaimsChanged(DebugEvent):
    kind = "claims_changed"
    claims: Mapping[str, float | None]
    """The targets that it has reserved, and when each claim times out."""


@dataclass(frozen=True, slots=True)
class RestrictionsChanged(DebugEvent):
    """One that ends at its `until` is not reported again."""

    kind = "restraints_changed"
    restraints: tuple[Restriction, ...]
    reweighings: tuple[GoalOverrideEntry, ...] = ()


@dataclass(frozen=True, slots=True)
class SensorRan(DebugEvent):
    """Out of its `SensorSchedule`: for the first time, on request, or to check an effect."""

    kind = "sensor_ran"
    sensor: str


@dataclass(frozen=True, slots=True)
class AgentSnapshot(DebugEvent):
    """All that is needed to follow an agent from here on.

    It is every agent's first event, and comes again when one is stopped, resumed or restored, or
    is given another domain.
    """

    kind = "snapshot"
    domain: Domain
    facts: Mapping[str, Value]
    decided: Decided | None = None
    """Its latest decision."""
    position: int | None = None
    """How many steps of that decision's plan are done; None if it is not following the plan."""
    step_started: float | None = None
    """When the running step started; None between steps."""
    mode: str | None = None
    stopped: bool = False
    memory: tuple[RememberedStimulus, ...] = ()
    claims: Mapping[str, float | None] = field(default_factory=dict)
    restraints: tuple[Restriction, ...] = ()
    reweighings: tuple[GoalOverrideEntry, ...] = ()
    sensors: tuple[SensorSchedule, ...] = ()
    pace: TickInterval | None = None
    planner: str = ""
    """The name of a game's own planner; empty for this runtime."""


@dataclass(frozen=True, slots=True)
class AgentRemoved(DebugEvent):
    kind = "agent_removed"


EVENT_TYPES: Final[tuple[type[Event], ...]] = (
    GoalChanged,
    PlanStarted,
    PlanCompleted,
    PlanFailed,
    GoalBlocked,
    PlanInvalidated,
    ActionStarted,
    ActionSucceeded,
    ActionFailed,
    ActionCancelled,
    ModeChanged,
    FactsChanged,
    CallableFailed,
    Noted,
    Decided,
    StepChecked,
    MemoryChanged,
    ClaimsChanged,
    RestrictionsChanged,
    SensorRan,
    AgentSnapshot,
    AgentRemoved,
)

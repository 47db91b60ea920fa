"""The events that agents report.

Events are immutable and hold no measured times, so a repeated run gives the same events. A
`DebugEvent` carries what only a debugger needs, and is left out of printed logs. The names of the
fields are the keys in the protocol and in recordings, so they must not change.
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


class Reason(StrEnum):
    """Why a plan ended, and so why the agent planned again."""

    NO_PLAN = "no_plan"
    """The agent had no plan, and a goal to pursue."""
    GOAL_COMPLETED = "goal_completed"
    GOAL_NOT_MET = "goal_not_met"
    """Every step has succeeded, but the goal does not hold in the sensed state."""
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
    GOAL_HELD = "goal_held"
    """The plan's current step would undo a more urgent goal that has `hold`."""


@dataclass(frozen=True, slots=True)
class Event:
    """Something that happened to one agent at one time."""

    kind: ClassVar[str]
    """The event's name in JSON."""
    t: float
    """The crowd's time, in seconds."""
    agent: str


@dataclass(frozen=True, slots=True)
class GoalChanged(Event):
    """The agent began to pursue another goal."""

    kind = "goal_changed"
    goal: str


@dataclass(frozen=True, slots=True)
class PlanStarted(Event):
    """The agent started a new plan. `reason` says why it planned."""

    kind = "plan_started"
    goal: str
    plan: tuple[str, ...]
    cost: float
    reason: Reason
    bound: float | None = None
    """A lower bound on the cheapest cost, if this plan is not proved the cheapest."""


@dataclass(frozen=True, slots=True)
class PlanCompleted(Event):
    """The plan's goal holds, perhaps before its last step."""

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

    It is reported again only after that goal has had a plan, or has been irrelevant or met.
    """

    kind = "goal_blocked"
    goal: str
    status: Status
    chosen: str


@dataclass(frozen=True, slots=True)
class PlanInvalidated(Event):
    """A plan ended before its goal was met."""

    kind = "plan_invalidated"
    goal: str
    reason: Reason
    detail: str


@dataclass(frozen=True, slots=True)
class ActionEvent(Event):
    """A step started or ended. Each ends exactly once: it succeeds, fails or is cancelled."""

    action: str
    """The step's name in the plan, such as `Chop(oak)`."""
    detail: str = ""
    target: str | None = None


@dataclass(frozen=True, slots=True)
class ActionStarted(ActionEvent):
    """A step has begun. Its behaviour runs next, unless `TravelStarted` follows."""

    kind = "action_started"


@dataclass(frozen=True, slots=True)
class ActionSucceeded(ActionEvent):
    """A step finished, and its effects have been applied."""

    kind = "action_succeeded"


@dataclass(frozen=True, slots=True)
class ActionFailed(ActionEvent):
    """A step failed, so its effects were not applied. `detail` says why."""

    kind = "action_failed"


@dataclass(frozen=True, slots=True)
class ActionCancelled(ActionEvent):
    """A step was stopped because its plan ended."""

    kind = "action_cancelled"


@dataclass(frozen=True, slots=True)
class TravelStarted(Event):
    """The agent set out for the target of a step with `go`, because it is out of reach.

    The travel lasts until `TravelEnded`, or until the step fails or is cancelled.
    """

    kind = "travel_started"
    action: str
    """The step's name in the plan."""
    target: str
    distance: float


@dataclass(frozen=True, slots=True)
class TravelEnded(Event):
    """The agent has arrived at a step's target, and the step's work begins."""

    kind = "travel_ended"
    action: str
    target: str


@dataclass(frozen=True, slots=True)
class TargetChanged(Event):
    """A step or a rule of the `world` changed a listed target. Not sent for a game's targets."""

    kind = "target_changed"
    action: str
    target: str
    attributes: Mapping[str, Value]
    """The new values."""


@dataclass(frozen=True, slots=True)
class ModeChanged(Event):
    """A transition moved the agent to another mode."""

    kind = "mode_changed"
    mode: str
    from_: str
    """`from` in JSON."""
    when: str
    """The condition of the transition that fired."""


@dataclass(frozen=True, slots=True)
class FactsChanged(Event):
    """Some of the agent's facts changed."""

    kind = "facts_changed"
    facts: Mapping[str, Value]
    """The new values, including those of the beliefs that changed with them."""
    writer: str
    """The name of an action, a goal, a mode or a sensor; `binding`, `memory`, `game` or `studio`;
    or what the game gave to `Crowd.writing`."""


@dataclass(frozen=True, slots=True)
class CallableFailed(Event):
    """One of the game's functions raised. The agent ends its plan and backs off."""

    kind = "callable_failed"
    detail: str


@dataclass(frozen=True, slots=True)
class Noted(Event):
    """The game has put a note on the agent's timeline."""

    kind = "note"
    text: str


# The values that debug events carry.


@dataclass(frozen=True, slots=True)
class RememberedStimulus:
    """A stimulus in an agent's memory."""

    kind: str
    source: str
    confidence: float
    """The confidence at the time `noticed`, when it was last noticed."""
    noticed: float
    until: float
    """The time at which the confidence reaches 0."""
    position: Point | None = None

    def confidence_at(self, t: float) -> float:
        if t >= self.until:
            return 0.0
        return self.confidence * (self.until - t) / max(self.until - self.noticed, self.until - t)


@dataclass(frozen=True, slots=True)
class TickInterval:
    """The schedule of an agent that skips ticks: every `every` seconds, late by `phase` of that."""

    every: float
    phase: float = 0.0


@dataclass(frozen=True, slots=True)
class SensorSchedule:
    """When one of an agent's sensors runs. Runs that follow the schedule are not reported."""

    name: str
    facts: tuple[str, ...] = ()
    every: float = 0.0
    phase: float = 0.0
    """The fraction of `every` by which its runs are late."""
    ran: float | None = None
    """The time of the latest run that was reported; None before the first."""

    def age(self, t: float, interval: TickInterval | None = None) -> float | None:
        """Return the seconds since the sensor last ran, to within one of the agent's ticks."""
        if self.ran is None:
            return None
        every, phase = (interval.every, interval.phase) if interval else (0.0, 0.0)
        due = last_due(last_due(t, every, phase), self.every, self.phase)
        return round(max(t - max(self.ran, first_due(due, every, phase)), 0.0), 6)


class RestrictionKind(StrEnum):
    """The ways in which an agent can be kept from a goal, from an action or from planning."""

    GOAL_REMOVED = "goal_removed"
    GOAL_COOLDOWN = "goal_cooldown"
    ACTION_DISABLED = "action_disabled"
    ACTION_COOLDOWN = "action_cooldown"
    ACTION_BACKOFF = "action_backoff"
    """The action, or one variant of it, has kept failing."""
    RETRY = "retry"
    """No goal had a plan, so the agent waits until something relevant changes."""
    FAULT = "fault"
    """One of the game's functions raised, so the agent does nothing at all."""
    QUEUE = "queue"
    """The agent is waiting for its turn in the planning queue."""


@dataclass(frozen=True, slots=True)
class Restriction:
    """Something other than facts that limits an agent, such as a cooldown. `bar` is its kind."""

    bar: RestrictionKind
    name: str = ""
    """The goal or action that it applies to, if any."""
    since: float | None = None
    until: float | None = None
    """None if it does not end by itself."""
    group: str = ""
    """The group that the game has switched off, if that is the cause."""

    def is_active(self, t: float) -> bool:
        return t < (math.inf if self.until is None else self.until)


@dataclass(frozen=True, slots=True)
class GoalOverrideEntry:
    """The priority and weight that `Agent.reweigh` has set for one goal."""

    goal: str
    priority: float | None = None
    weight: float | None = None


@dataclass(frozen=True, slots=True)
class DebugEvent(Event):
    """An event with details that only a debugger needs."""


@dataclass(frozen=True, slots=True)
class Decided(DebugEvent):
    """The agent selected a goal. `PlanStarted` or `PlanFailed` follows, unless no goal was open."""

    kind = "decided"
    reason: Reason
    detail: str
    facts: Mapping[str, Value]
    """The whole state in which it decided."""
    decision: Decision
    searches: Mapping[str, SearchRecord] = field(default_factory=dict)
    """The search for each goal. Empty if there was no subscriber, or the game has its own
    planner."""
    held: str | None = None
    """The goal that the agent was pursuing, which was judged by its `keep_while`."""
    withheld: tuple[BlockedCandidate, ...] = ()
    """The candidates reserved by others; set if a goal had no plan or an action no target."""
    costs: tuple[float | None, ...] = ()
    """The cost that a game's own planner gave each step of the chosen plan, where it gave one."""


@dataclass(frozen=True, slots=True)
class StepChecked(DebugEvent):
    """After a step succeeded, its predicted effects were compared with the sensed facts."""

    kind = "step_checked"
    action: str
    """The step's name in the plan."""
    predicted: Mapping[str, Value]
    """The values that the planner expected the step's effects to give."""
    missed: Mapping[str, Value] = field(default_factory=dict)
    """The sensed values of the facts that differ from the prediction."""


@dataclass(frozen=True, slots=True)
class MemoryChanged(DebugEvent):
    """The agent noticed a stimulus, or was told to forget some. Fading is not reported."""

    kind = "memory_changed"
    memory: tuple[RememberedStimulus, ...]


@dataclass(frozen=True, slots=True)
class ClaimsChanged(DebugEvent):
    """The agent reserved or released targets."""

    kind = "claims_changed"
    claims: Mapping[str, float | None]
    """The targets that it has reserved now, and when each reservation times out."""


@dataclass(frozen=True, slots=True)
class RestrictionsChanged(DebugEvent):
    """The agent's restrictions or goal overrides changed. Reaching `until` is not reported."""

    kind = "restraints_changed"
    restraints: tuple[Restriction, ...]
    reweighings: tuple[GoalOverrideEntry, ...] = ()
    ignored: Mapping[str, str] = field(default_factory=dict)
    """The goals that must wait for the running plan, to prevent dithering, with the reasons."""


@dataclass(frozen=True, slots=True)
class SensorRan(DebugEvent):
    """A sensor ran outside its schedule: for the first time, on request, or to check an effect."""

    kind = "sensor_ran"
    sensor: str


@dataclass(frozen=True, slots=True)
class AgentSnapshot(DebugEvent):
    """The whole state of an agent: all that is needed to follow its events from here on.

    It is every agent's first event. It comes again when the agent is stopped, resumed or restored,
    or gets another domain.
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
    """Its restrictions."""
    reweighings: tuple[GoalOverrideEntry, ...] = ()
    """Its goal overrides."""
    sensors: tuple[SensorSchedule, ...] = ()
    pace: TickInterval | None = None
    planner: str = ""
    """The name of a game's own planner; empty for this runtime."""
    travelling: bool = False
    """True if the agent is on its way to the running step's target."""
    ignored: Mapping[str, str] = field(default_factory=dict)
    """The goals that must wait for the running plan, with the reasons."""
    procedural: tuple[str, ...] = ()
    """The actions whose conditions, effects or cost a game's own planner decides in code."""
    error: str = ""
    """Why the agent cannot be followed, if its domain is bad. `domain` is then an empty one."""


@dataclass(frozen=True, slots=True)
class AgentRemoved(DebugEvent):
    """The agent was removed from its crowd. This is its last event."""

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
    TravelStarted,
    TravelEnded,
    TargetChanged,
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

"""Everything that an agent reports.

Events are immutable and hold no timings, so a run that repeats gives the same events. Those that
are `DebugEvent`s carry what only a debugger needs, and are left out of printed logs.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar, Final

from goap.model.domain import Domain
from goap.model.values import Value
from goap.search.decision import Decision
from goap.search.record import SearchRecord
from goap.search.result import Status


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
    """The name of an action, a goal, a mode or a sensor; or `binding`, `memory` or `game`."""


@dataclass(frozen=True, slots=True)
class CallableFailed(Event):
    """One of the game's functions raised. The agent drops its plan and backs off."""

    kind = "callable_failed"
    detail: str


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
    searches: Mapping[str, SearchRecord]
    """By goal; empty if nobody was subscribed at the time."""


@dataclass(frozen=True, slots=True)
class Snapshot(DebugEvent):
    """All that is needed to follow an agent from here on.

    It is every agent's first event, and comes again when one is stopped, resumed or restored.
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


@dataclass(frozen=True, slots=True)
class AgentRemoved(DebugEvent):
    kind = "agent_removed"


EVENT_TYPES: Final[tuple[type[Event], ...]] = (
    GoalChanged,
    PlanStarted,
    PlanCompleted,
    PlanFailed,
    PlanInvalidated,
    ActionStarted,
    ActionSucceeded,
    ActionFailed,
    ActionCancelled,
    ModeChanged,
    FactsChanged,
    CallableFailed,
    Decided,
    Snapshot,
    AgentRemoved,
)

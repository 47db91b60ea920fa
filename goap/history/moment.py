"""A moment: the state of one agent at one time. Every view of the debugger draws one."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from goap.agent.events import (
    GoalOverrideEntry,
    Reason,
    RememberedStimulus,
    Restriction,
    RestrictionKind,
    SensorSchedule,
    StepChecked,
    TickInterval,
)
from goap.expr.values import Value
from goap.model.candidates import CandidateSet
from goap.model.domain import Domain
from goap.model.state import State
from goap.model.targets import BlockedCandidate
from goap.search.callbacks import CallKey
from goap.search.decision import Decision, GoalRow
from goap.search.goal_selection import GoalSelection
from goap.search.record import SearchRecord
from goap.search.result import Plan


@dataclass(frozen=True, slots=True)
class Choice:
    """One time that an agent planned: when and why, in which state, and with what result."""

    state: State
    decision: Decision
    plan: Plan
    """The chosen plan. It is falsy if no goal had a plan, and its status then says why."""
    searches: Mapping[str, SearchRecord]
    """The record of each goal that was searched. `record.rerun(domain)` repeats the search."""
    t: float = 0.0
    reason: Reason | None = None
    """Why the agent planned; None if the choice was made with no agent."""
    detail: str = ""
    """Details of `reason`, such as `HasAxe became false`."""
    previous: Plan | None = None
    """The last plan that the agent followed before this choice."""
    changes: Mapping[str, Value] = field(default_factory=dict)
    """The facts that differ from those of the choice before."""
    current_goal: str | None = None
    """The goal that the agent was pursuing, which was tested by its `keep_while`."""
    mode: str | None = None
    blocked_candidates: tuple[BlockedCandidate, ...] = ()
    """The candidates that could not be used, because other agents had reserved them."""
    waiting_goals: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The goals with no plan only because targets were reserved, each with the kinds it needs."""
    margin: float = 0.0
    """The part of the bias of `current_goal` that was the domain's `switch_margin`."""
    candidates: CandidateSet | None = None
    """The targets to choose from; None if the domain lists them, or no search reported them."""
    costs: tuple[float | None, ...] = ()
    """The cost that a game's own planner gave each step of `plan`, where it gave one."""

    @property
    def blocked_goal(self) -> GoalRow | None:
        """The most urgent goal with no plan above the chosen one, unless it waits for a target."""
        return next(
            (row for row in self.decision.blocked if row.goal not in self.waiting_goals), None
        )

    def margin_of(self, goal: str) -> float:
        """Return the bonus that a goal got for being the current one (`switch_margin`), or 0."""
        return self.margin if goal == self.current_goal else 0.0

    def wait_reason(self, goal: str) -> str:
        """Return text such as `every Wreck is claimed`. It is empty unless the goal is waiting."""
        kinds = self.waiting_goals.get(goal)
        return f"every {' and '.join(kinds)} is claimed" if kinds else ""

    @property
    def answers(self) -> dict[CallKey, Value]:
        """The answers that callables gave in all of the searches."""
        return {call: v for record in self.searches.values() for call, v in record.answers.items()}

    @property
    def search(self) -> SearchRecord | None:
        """The search that gave `plan`."""
        return self.searches.get(self.plan.goal or "")


@dataclass(frozen=True, slots=True)
class AgentDetails:
    """An agent's last reported state, apart from facts. `Moment` filters out what has expired."""

    memory: tuple[RememberedStimulus, ...] = ()
    claims: Mapping[str, float | None] = field(default_factory=dict)
    restrictions: tuple[Restriction, ...] = ()
    goal_overrides: tuple[GoalOverrideEntry, ...] = ()
    sensors: tuple[SensorSchedule, ...] = ()
    tick_interval: TickInterval | None = None
    stopped_at: float | None = None
    ignored_goals: Mapping[str, str] = field(default_factory=dict)
    """The goals that must wait for the running plan, to prevent dithering, with the reasons."""
    procedural: tuple[str, ...] = ()
    """The actions whose conditions, effects or cost a game's own planner decides in code."""
    error: str = ""
    """Why the agent cannot be followed, if its domain is bad."""


@dataclass(frozen=True, slots=True)
class Moment:
    """One agent at one time: its domain, facts, latest choice, and position in its plan."""

    domain: Domain
    state: State
    choice: Choice | None = None
    """None until an agent has first planned."""
    position: int | None = None
    """How many of the plan's steps are done; None if no plan is being followed."""
    agent: str | None = None
    """The agent's name; None for a moment that was planned with no game."""
    t: float = 0.0
    step_started: float | None = None
    """When the running step started; None if none is running."""
    progress: float | None = None
    """The progress of the running step, from 0 to 1, if its behaviour reports it."""
    mode: str | None = None
    stopped: bool = False
    """True if the game has stopped the agent."""
    details: AgentDetails = AgentDetails()
    check: StepChecked | None = None
    """The predicted and the sensed facts after the latest step that succeeded."""
    planner: str = ""
    """The name of a game's own planner; empty for this runtime."""
    last_change: tuple[float, State] | None = field(default=None, compare=False)
    """When facts last changed, and the state before that time; None if that is not known."""
    travelling: bool = False
    """True if the agent is on its way to the running step's target."""
    changed_targets: Mapping[str, Mapping[str, Value]] = field(default_factory=dict)
    """The attributes that its steps have stored on listed targets since its latest choice."""

    @classmethod
    def of(cls, selection: GoalSelection) -> "Moment":
        """Run `selection` to its end, and return the moment of an agent that has just made it."""
        decision, plan, state = selection.run(), selection.plan, selection.state
        choice = Choice(
            state, decision, plan, selection.records(), candidates=selection.context.candidates
        )
        domain = selection.domain
        return cls(domain, state, choice, 0 if plan else None, mode=domain.initial_mode)

    @property
    def decision(self) -> Decision | None:
        return self.choice.decision if self.choice else None

    @property
    def plan(self) -> Plan | None:
        """The plan being followed. For one that failed or has ended, see `choice.plan`."""
        return self.choice.plan if self.choice and self.position is not None else None

    @property
    def goal(self) -> str | None:
        return self.plan.goal if self.plan else None

    @property
    def action(self) -> str | None:
        """The running step, which is `plan.steps[position]`."""
        if not self.plan or self.position is None or self.step_started is None:
            return None
        return self.plan.steps[self.position]

    def is_procedural(self, step: str) -> bool:
        """Return True if the game's own planner decides in code what `step` needs or does."""
        return self.domain.action(step).name in self.details.procedural

    @property
    def memory(self) -> list[RememberedStimulus]:
        """The stimuli that have not faded yet. Ask each for its `confidence_at(moment.t)`."""
        return [stimulus for stimulus in self.details.memory if self.t < stimulus.until]

    @property
    def claims(self) -> dict[str, float | None]:
        """The targets that the agent has reserved, and when each reservation times out."""
        claims = self.details.claims.items()
        return {target: end for target, end in claims if end is None or self.t < end}

    @property
    def restrictions(self) -> list[Restriction]:
        """The cooldowns, back-offs and other restrictions that are in force."""
        return [each for each in self.details.restrictions if each.is_active(self.t)]

    @property
    def sensor_ages(self) -> dict[str, float | None]:
        """Seconds since each sensor ran, to within a tick; None for one that never has."""
        details = self.details
        faults = [each.since for each in self.restrictions if each.bar is RestrictionKind.FAULT]
        ticked = min(t for t in (self.t, details.stopped_at, *faults) if t is not None)
        ages = {each.name: each.age(ticked, details.tick_interval) for each in details.sensors}
        return {n: None if a is None else round(a + self.t - ticked, 6) for n, a in ages.items()}

"""A moment in a form that can be written down, and followed on from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from goap.agent import events
from goap.agent.events import AgentSnapshot, Decided, StepChecked
from goap.errors import GoapError, look_up
from goap.expr.values import Value
from goap.history.contention import waiting_goals
from goap.history.moment import AgentDetails, Choice, Moment
from goap.model.domain import Domain
from goap.model.state import State
from goap.search.result import Plan

# MERGED: How each event turns one moment of an agent into the next.
# MERGED: Events may come from another process, so names, values and positions are checked here, and
# MERGED: moment that exists can be drawn without further checks.


def moment_from_snapshot(snapshot: events.AgentSnapshot, before: Moment | None) -> Moment:
    """The moment that `snapshot` describes. `before` lends it what a snapshot does not say."""
    domain = snapshot.domain
    choice = before.choice if before and before.domain is domain else None
    if snapshot.decided is None:
        choice = None
    elif choice is None or choice.t != snapshot.decided.t:
        choice = _choice(snapshot.decided, domain, snapshot.mode, choice)
    state = _updated(domain.initial, snapshot.facts)
    moment = Moment(
        domain,
        state,
        choice,
        snapshot.position,
        snapshot.agent,
        snapshot.t,
        snapshot.step_started,
        mode=snapshot.mode,
        stopped=snapshot.stopped,
        details=_circumstances(snapshot, before),
        check=before.check if before and before.domain is domain else None,
        planner=snapshot.planner,
    )
    return _checked(moment)


def apply_event(moment: Moment, event: events.Event) -> Moment:
    """The moment that follows `moment`, after an event of any kind."""
    return (
        moment_from_snapshot(event, moment)
        if isinstance(event, events.AgentSnapshot)
        else _apply_change(moment, event)
    )


def _apply_change(moment: Moment, event: events.Event) -> Moment:
    """The moment that follows `moment` once `event` has happened."""
    state, choice = moment.state, moment.choice
    position, started = moment.position, moment.step_started
    mode, circumstances, check = moment.mode, moment.details, moment.check
    change = moment.last_change
    match event:
        case events.ModeChanged():
            mode = event.mode
        case events.FactsChanged():
            change = change if change and change[0] == event.t else (event.t, state)
            state = _updated(state, event.facts)
        case events.Decided():
            choice, position, started = _choice(event, moment.domain, mode, choice), None, None
        case events.PlanStarted():
            position, started = 0, None
        case events.ActionStarted():
            started = event.t
        case events.ActionSucceeded() if position is not None:
            position, started = position + 1, None
        case events.ActionEvent():
            started = None
        case events.PlanCompleted() | events.PlanInvalidated() | events.AgentRemoved():
            position, started = None, None
        case events.StepChecked():
            moment.domain.action(event.action)
            for fact in (*event.predicted, *event.missed):
                state.schema.fact(fact)
            check = event
        case events.DebugEvent():
            circumstances = _changed(circumstances, event)
    place = (position, event.agent, event.t, started, None, mode, moment.stopped)
    return _checked(
        Moment(moment.domain, state, choice, *place, circumstances, check, moment.planner, change)
    )


def _circumstances(snapshot: events.AgentSnapshot, before: Moment | None) -> AgentDetails:
    for fact in (fact for sensor in snapshot.sensors for fact in sensor.facts):
        snapshot.domain.schema.fact(fact)
    earlier = before.details.stopped_at if before else None
    return AgentDetails(
        snapshot.memory,
        snapshot.claims,
        snapshot.restraints,
        snapshot.reweighings,
        snapshot.sensors,
        snapshot.pace,
        (snapshot.t if earlier is None else earlier) if snapshot.stopped else None,
    )


def _changed(circumstances: AgentDetails, event: events.DebugEvent) -> AgentDetails:
    match event:
        case events.MemoryChanged():
            return replace(circumstances, memory=event.memory)
        case events.ClaimsChanged():
            return replace(circumstances, claims=event.claims)
        case events.RestrictionsChanged():
            return replace(
                circumstances, restrictions=event.restraints, goal_overrides=event.reweighings
            )
        case events.SensorRan():
            sensors = (
                replace(sensor, ran=event.t) if sensor.name == event.sensor else sensor
                for sensor in circumstances.sensors
            )
            return replace(circumstances, sensors=tuple(sensors))
        case _:
            return circumstances


def _choice(event: events.Decided, domain: Domain, mode: str | None, last: Choice | None) -> Choice:
    for row in event.decision.rows:
        domain.goal(row.goal)
        if row.plan is not None:
            domain.goal(row.plan.goal or "")
            for step in row.plan.steps:
                domain.action(step)
    if event.held is not None:
        domain.goal(event.held)
    state, decision = _updated(domain.initial, event.facts), event.decision
    return Choice(
        state,
        decision,
        decision.plan,
        event.searches,
        event.t,
        event.reason,
        event.detail,
        previous=(last.plan or last.previous) if last else None,
        changes=state.changes(last.state) if last else {},
        current_goal=event.held,
        mode=mode,
        blocked_candidates=event.withheld,
        waiting_goals=waiting_goals(event, domain, state),
        margin=domain.replan.switch_margin if _reviewed_rivals(event, domain) else 0.0,
    )


def _reviewed_rivals(event: events.Decided, domain: Domain) -> bool:
    """A review for a cheaper plan may weigh the running goal alone."""
    if event.reason not in (events.Reason.HIGHER_PRIORITY_GOAL, events.Reason.CHEAPER_PLAN):
        return False
    return {domain.goal(row.goal).name for row in event.decision.rows} == domain.goals.keys()


def _updated(state: State, facts: Mapping[str, Value]) -> State:
    """Beliefs are taken as reported: the callables behind them may exist only in the game."""
    row = list(state.row)
    for name, value in facts.items():
        fact = state.schema.fact(name)
        row[state.schema.index[name]] = fact.accept(value) if fact.belief is None else bool(value)
    return State(state.schema, tuple(row))


def _checked(moment: Moment) -> Moment:
    if moment.mode is not None:
        look_up("mode", moment.mode, moment.domain.modes)
    if moment.position is not None:
        running = moment.step_started is not None
        if not moment.plan or not 0 <= moment.position <= len(moment.plan.steps) - running:
            raise GoapError(f"{moment.agent} is at a step that its plan does not have")
    return moment


@dataclass(frozen=True, slots=True)
class Keyframe:
    """A snapshot, and what a moment knows besides, having seen the events that led to it."""

    snapshot: AgentSnapshot
    previous: Plan | None = None
    changes: Mapping[str, Value] = field(default_factory=dict)
    decided_in: str | None = None
    """The mode of the latest choice."""
    check: StepChecked | None = None
    stopped_at: float | None = None

    @classmethod
    def of(cls, moment: Moment) -> Self:
        choice = moment.choice
        of_choice = (choice.previous, choice.changes, choice.mode) if choice else (None, {}, None)
        return cls(snapshot_of(moment), *of_choice, moment.check, moment.details.stopped_at)

    def moment(self) -> Moment:
        moment = moment_from_snapshot(self.snapshot, None)
        choice = moment.choice and replace(
            moment.choice, previous=self.previous, changes=self.changes, mode=self.decided_in
        )
        circumstances = replace(moment.details, stopped_at=self.stopped_at)
        return replace(moment, choice=choice, details=circumstances, check=self.check)


def snapshot_of(moment: Moment) -> AgentSnapshot:
    """The snapshot that an agent would give at `moment`."""
    agent, choice, decided = moment.agent or "", moment.choice, None
    circumstances = moment.details
    if choice is not None and choice.reason is not None:
        why = choice.reason, choice.detail, dict(choice.state)
        decided = Decided(
            choice.t,
            agent,
            *why,
            choice.decision,
            choice.searches,
            choice.current_goal,
            choice.blocked_candidates,
        )
    return AgentSnapshot(
        moment.t,
        agent,
        moment.domain,
        dict(moment.state),
        decided,
        position=moment.position,
        step_started=moment.step_started,
        mode=moment.mode,
        stopped=moment.stopped,
        memory=circumstances.memory,
        claims=circumstances.claims,
        restraints=circumstances.restrictions,
        reweighings=circumstances.goal_overrides,
        sensors=circumstances.sensors,
        pace=circumstances.tick_interval,
        planner=moment.planner,
    )

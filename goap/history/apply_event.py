"""Turns an agent's events into moments, and a moment back into a snapshot.

Events may come from another process, so names, values and positions are checked here. Any moment
that exists can then be drawn without further checks.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Final, Self

from goap.agent import events
from goap.agent.events import AgentSnapshot, Decided, StepChecked
from goap.errors import GoapError, look_up
from goap.expr.values import Value
from goap.history.contention import waiting_goals
from goap.history.moment import AgentDetails, Choice, Moment
from goap.history.slot_migration import migrate_searches
from goap.model.domain import Domain
from goap.model.state import State
from goap.search.result import Plan

_TRAVELLING_AFTER: Final[dict[type[events.Event], bool]] = {
    events.ActionStarted: False,
    events.TravelStarted: True,
    events.TravelEnded: False,
}


def apply_event(moment: Moment | None, event: events.Event) -> Moment:
    """Return the moment that follows `moment` after `event`. An agent's first moment follows None.

    Raises `GoapError` if the event does not fit the moment or its domain.
    """
    if isinstance(event, AgentSnapshot):
        return _from_snapshot(event, moment)
    if moment is None:
        raise GoapError(f"the first event of {event.agent} is not a snapshot")
    state, choice = moment.state, moment.choice
    position, started = moment.position, moment.step_started
    mode, details, check = moment.mode, moment.details, moment.check
    change, changed = moment.last_change, moment.changed_targets
    match event:
        case events.ModeChanged():
            mode = event.mode
        case events.FactsChanged():
            change = change if change and change[0] == event.t else (event.t, state)
            state = _with_facts(state, event.facts)
        case events.Decided():
            choice, position, started = _choice_of(event, moment.domain, mode, choice), None, None
            changed = {}
        case events.PlanStarted():
            position, started = 0, None
        case events.ActionStarted():
            started = event.t
        case events.TargetChanged():
            changed = {
                **changed,
                event.target: {**changed.get(event.target, {}), **event.attributes},
            }
        case events.ActionSucceeded() if position is not None:
            position, started = position + 1, None
        case events.ActionEvent():
            started = None
        case events.PlanCompleted() | events.PlanInvalidated() | events.AgentRemoved():
            position, started = None, None
        case events.StepChecked():
            check = _validate_check(event, moment.domain)
        case events.DebugEvent():
            details = _update_details(details, event)
    fields = (position, event.agent, event.t, started, None, mode, moment.stopped)
    travelling = started is not None and _TRAVELLING_AFTER.get(type(event), moment.travelling)
    latest = details, check, moment.planner, change, travelling, changed
    return _validate(Moment(moment.domain, state, choice, *fields, *latest))


def snapshot_of(moment: Moment) -> AgentSnapshot:
    """Return the snapshot that the agent would report at `moment`."""
    agent, choice, details, decided = moment.agent or "", moment.choice, moment.details, None
    if choice is not None and choice.reason is not None:
        decided = Decided(
            choice.t,
            agent,
            choice.reason,
            choice.detail,
            dict(choice.state),
            choice.decision,
            choice.searches,
            choice.current_goal,
            choice.blocked_candidates,
            choice.costs,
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
        memory=details.memory,
        claims=details.claims,
        restraints=details.restrictions,
        reweighings=details.goal_overrides,
        sensors=details.sensors,
        pace=details.tick_interval,
        planner=moment.planner,
        travelling=moment.travelling,
        ignored=details.ignored_goals,
        procedural=details.procedural,
        error=details.error,
    )


@dataclass(frozen=True, slots=True)
class Keyframe:
    """An agent's whole moment, stored so that a reader need not replay the earlier events."""

    snapshot: AgentSnapshot
    previous: Plan | None = None
    changes: Mapping[str, Value] = field(default_factory=dict)
    decided_in: str | None = None
    """The mode in which the latest choice was made."""
    check: StepChecked | None = None
    stopped_at: float | None = None
    changed_targets: Mapping[str, Mapping[str, Value]] = field(default_factory=dict)

    @classmethod
    def of(cls, moment: Moment) -> Self:
        choice = moment.choice
        of_choice = (choice.previous, choice.changes, choice.mode) if choice else (None, {}, None)
        return cls(
            snapshot_of(moment),
            *of_choice,
            moment.check,
            moment.details.stopped_at,
            moment.changed_targets,
        )

    def moment(self) -> Moment:
        moment = apply_event(None, self.snapshot)
        choice = moment.choice and replace(
            moment.choice, previous=self.previous, changes=self.changes, mode=self.decided_in
        )
        details = replace(moment.details, stopped_at=self.stopped_at)
        return replace(
            moment,
            choice=choice,
            details=details,
            check=self.check,
            changed_targets=self.changed_targets,
        )


def _from_snapshot(snapshot: AgentSnapshot, before: Moment | None) -> Moment:
    """Return the moment that `snapshot` describes. What it lacks is taken from `before`."""
    domain = snapshot.domain
    kept = before if before and before.domain is domain else None
    choice = kept.choice if kept else None
    if snapshot.decided is None:
        choice = None
    elif choice is None or choice.t != snapshot.decided.t:
        choice = _choice_of(snapshot.decided, domain, snapshot.mode, choice)
    state = _with_facts(domain.initial, snapshot.facts)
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
        details=_details_of(snapshot, before),
        check=kept.check if kept else None,
        planner=snapshot.planner,
        travelling=snapshot.travelling and snapshot.step_started is not None,
        changed_targets=kept.changed_targets if kept and kept.choice is choice else {},
    )
    return _validate(moment)


def _details_of(snapshot: AgentSnapshot, before: Moment | None) -> AgentDetails:
    for fact in (fact for sensor in snapshot.sensors for fact in sensor.facts):
        snapshot.domain.schema.fact(fact)
    for action in snapshot.procedural:
        look_up("action", action, snapshot.domain.actions)
    earlier = before.details.stopped_at if before else None
    return AgentDetails(
        snapshot.memory,
        snapshot.claims,
        snapshot.restraints,
        snapshot.reweighings,
        snapshot.sensors,
        snapshot.pace,
        (snapshot.t if earlier is None else earlier) if snapshot.stopped else None,
        snapshot.ignored,
        snapshot.procedural,
        snapshot.error,
    )


def _update_details(details: AgentDetails, event: events.DebugEvent) -> AgentDetails:
    match event:
        case events.MemoryChanged():
            return replace(details, memory=event.memory)
        case events.ClaimsChanged():
            return replace(details, claims=event.claims)
        case events.RestrictionsChanged():
            return replace(
                details,
                restrictions=event.restraints,
                goal_overrides=event.reweighings,
                ignored_goals=event.ignored,
            )
        case events.SensorRan():
            sensors = (
                replace(sensor, ran=event.t) if sensor.name == event.sensor else sensor
                for sensor in details.sensors
            )
            return replace(details, sensors=tuple(sensors))
        case _:
            return details


def _choice_of(
    event: events.Decided, domain: Domain, mode: str | None, last: Choice | None
) -> Choice:
    for row in event.decision.rows:
        domain.goal(row.goal)
        if row.plan is not None:
            domain.goal(row.plan.goal or "")
            for step in row.plan.steps:
                domain.action(step)
    if event.held is not None:
        domain.goal(event.held)
    state, decision = _with_facts(domain.initial, event.facts), event.decision
    searches = migrate_searches(event.searches, domain, state)
    return Choice(
        state,
        decision,
        decision.plan,
        searches,
        event.t,
        event.reason,
        event.detail,
        previous=(last.plan or last.previous) if last else None,
        changes=state.changes(last.state) if last else {},
        current_goal=event.held,
        mode=mode,
        blocked_candidates=event.withheld,
        waiting_goals=waiting_goals(event, searches, domain, state),
        margin=domain.replan.switch_margin if _had_switch_margin(event, domain) else 0.0,
        candidates=next((record.candidates for record in searches.values()), None),
        costs=event.costs,
    )


def _had_switch_margin(event: events.Decided, domain: Domain) -> bool:
    """Return True if the switch margin applied: a running goal was compared with all others."""
    if event.reason not in (events.Reason.HIGHER_PRIORITY_GOAL, events.Reason.CHEAPER_PLAN):
        return False
    return {domain.goal(row.goal).name for row in event.decision.rows} == domain.goals.keys()


def _with_facts(state: State, facts: Mapping[str, Value]) -> State:
    """Return `state` with new values. Beliefs are not recomputed: they may need the game."""
    row = list(state.row)
    for name, value in facts.items():
        fact = state.schema.fact(name)
        row[state.schema.index[name]] = fact.accept(value) if fact.belief is None else bool(value)
    return State(state.schema, tuple(row))


def _validate_check(check: StepChecked, domain: Domain) -> StepChecked:
    domain.action(check.action)
    for fact in (*check.predicted, *check.missed):
        domain.schema.fact(fact)
    return check


def _validate(moment: Moment) -> Moment:
    if moment.mode is not None:
        look_up("mode", moment.mode, moment.domain.modes)
    if moment.position is not None:
        running = moment.step_started is not None
        if not moment.plan or not 0 <= moment.position <= len(moment.plan.steps) - running:
            raise GoapError(f"{moment.agent} is at a step that its plan does not have")
    return moment

"""`PlanExecutor`: runs the steps of one plan that is already chosen, and says why it ends.

It never plans. The `AgentController` creates a new executor for each plan.
"""

from contextlib import suppress
from typing import Final, NamedTuple

from goap.agent import events
from goap.agent.compiled_brain import BoundAction
from goap.agent.context import AgentContext
from goap.agent.domain_edit import DomainEdit
from goap.agent.events import Reason, RestrictionKind
from goap.agent.holding import goal_undone_by
from goap.agent.plan_targets import PlanTargets
from goap.agent.step import Report, RunningAction
from goap.agent.travel import Journey, TravelError
from goap.errors import CallbackError
from goap.expr.printer import to_source
from goap.expr.terms import Op, Ref, Term, all_of
from goap.expr.values import UndefinedError, Value, format_value
from goap.model.state import Context, Frame, State
from goap.model.targets import Point, variant_name
from goap.search.goal_queries import describe_unmet
from goap.search.replay import apply_action
from goap.search.result import Plan

GOAL_INDEX: Final = -1
"""Stands for the goal where a method takes the index of a step."""

_COMPLETED, _PREEMPTED = Reason.GOAL_COMPLETED, Reason.HIGHER_PRIORITY_GOAL


class EndReason(NamedTuple):
    """Why a plan ends, with any detail for the event that reports it."""

    reason: Reason
    detail: str = ""


class PlanExecutor:
    """Runs the steps of one plan. Its methods return an `EndReason` when the plan must end.

    No step starts or continues while one of its preconditions is false, and each step ends exactly
    once. While a step runs, conditions are evaluated only when a fact that they read has changed.

    A step with `go` first travels, and then works: its behaviour runs. Travel can always be
    interrupted and is always re-checked. The action's own settings apply to the work.
    """

    __slots__ = (
        "_agent", "_check_every_tick", "_frame", "_journey", "_mode", "_step_start_position",
        "_step_start_state", "_watched_facts", "external_revision", "goal", "goal_context", "index",
        "plan", "running", "steps", "targets",
    )  # fmt: skip

    def __init__(
        self,
        agent: AgentContext,
        plan: Plan,
        goal_context: Context,
        targets: PlanTargets | None,
        mode: str | None,
    ) -> None:
        brain, goal, actions = agent.brain, plan.goal or "", plan.steps
        if targets is not None:  # Only then can a name be that of a variant.
            goal = brain.domain.goal(goal).name
            actions = tuple([brain.domain.action(step).name for step in actions])
        self.plan = plan
        self.goal = brain.goals[goal]
        self.steps = tuple(map(brain.actions.__getitem__, actions))
        self.targets = targets
        self.index = 0
        """The index of the step that is running, or that starts next."""
        self.running: RunningAction | None = None
        """The running step; None between steps."""
        self.goal_context = goal_context
        """Holds the owner, and the state in which the goal was first selected."""
        self.external_revision = agent.facts.external_revision
        """The blackboard's `external_revision` when the plan was made."""
        self._agent = agent
        self._mode = mode
        self._journey: Journey | None = None
        """The travel of the running step, if it has `go`."""
        self._frame = None if targets else agent.facts.frame(goal_context)
        """In a plan without targets, this one frame serves the goal and every step."""
        self._step_start_state = brain.domain.initial
        """The state in which the running step began. It is set only for sensed effects."""
        self._step_start_position: Point | None = None
        """Where the running step began. It is set only if the step changes a location fact."""
        self._watched_facts = 0
        self._check_every_tick = False

    @property
    def is_travelling(self) -> bool:
        return self._journey is not None and self._journey.is_travelling

    @property
    def interruptible(self) -> bool:
        return self.running is None or self.running.action.interruptible or self.is_travelling

    def context(self, index: int) -> Context:
        """Return the context for the expressions of a step, or of the goal at `GOAL_INDEX`."""
        if self.targets is None:
            return self.goal_context
        user = self.goal if index == GOAL_INDEX else self.steps[index]
        return self.targets.context(index, self.goal_context, is_read=user.reads_targets)

    def state_if_cancelled(self) -> State:
        """Return the facts as they would be if the plan ended now."""
        state = self._agent.facts.state
        return state.replace(cleared) if (cleared := self._outdated_locations()) else state

    def predict(self, state: State, steps: int) -> State:
        """Return `state` after the planned effects of the first `steps` steps."""
        with suppress(UndefinedError):
            for index, step in enumerate(self.steps[:steps]):
                state = apply_action(step.action, state, self.context(index))
        return state

    def can_start(self, state: State) -> bool:
        """Return True if the goal is relevant and unmet in `state`, and the first step can run."""
        frame = Frame(state.row, self.context(GOAL_INDEX))
        return (
            bool(self.steps)
            and self.goal.wants.first_unmet(frame) is not None
            and self.goal.keep_while.first_unmet(frame) is None
            and self._check_targets() is None
            and self.steps[0].requires.first_unmet(Frame(state.row, self.context(0))) is None
        )

    def start_plan(self, *, facts_unchanged: bool) -> EndReason | None:
        """Reserve the plan's targets, and start its first step."""
        if self.targets is not None:
            self.targets.reserve()
        # With the same facts, the search has checked all but targets, callables and `keep_while`.
        goal = self.goal
        checked = facts_unchanged and not (self.targets or goal.volatile or goal.goal.keep_while)
        return (None if checked else self.check()) or self.start_step()

    def advance(self, dt: float, changed: int) -> EndReason | None:
        """Check the plan against the mask of `changed` facts, and run the step for `dt` seconds."""
        running = self.running
        if running is None:
            return self.check()
        end = None
        if changed & self._watched_facts or self._check_every_tick:
            end = None if running.has_result else self.check()
        elif changed & (keep_while := self.goal.keep_while).inputs:
            holds = self._frame is not None and keep_while.first_unmet(self._frame) is None
            end = None if holds or running.has_result else self.check()
        elif self.targets is not None and not running.has_result:
            end = self._check_targets()
        if end is not None:
            return end
        if self._journey is not None and not running.has_result:
            return self._advance_journey(self._journey, running, dt)
        return self._finish_step(running) if running.advance(dt) else None

    def goals_changed(self) -> None:
        """Check the running step in every tick from now on, if it could undo a goal with `hold`."""
        if self.running is not None and self.steps[self.index].may_undo:
            self._check_every_tick = True

    def change_domain(self, edit: DomainEdit) -> None:
        """Go on with the edited goal and actions. The running behaviour is not disturbed."""
        agent, start = self._agent, self.goal_context.start
        self.goal = agent.brain.goals[self.goal.goal.name]
        self.steps = tuple(agent.brain.actions[step.action.name] for step in self.steps)
        self.goal_context = Context(agent.owner, start and edit.state(start))
        self._frame = self._frame and agent.facts.frame(self.goal_context)
        self._step_start_state = edit.state(self._step_start_state)
        self._check_every_tick = True  # The mask of watched facts is out of date.
        if self.running is not None:
            self.running.action = self.steps[self.index].action

    def check(self) -> EndReason | None:
        """Return why the plan must end, or None. Checks the goal, the targets, then the step."""
        facts, goal = self._agent.facts, self.goal
        if self.targets is not None and self.running is None:
            self.targets.tracker.expire()
        frame = self._frame or facts.frame(self.context(GOAL_INDEX))
        unmet = goal.wants.first_unmet(frame)
        if unmet is None:
            if self.interruptible:
                return EndReason(_COMPLETED)
        elif self.index == len(self.steps):
            return EndReason(Reason.GOAL_NOT_MET, _describe_false(unmet, facts.state, "is"))
        elif broken := goal.keep_while.first_unmet(frame):
            detail = _describe_false(broken, facts.state, "became")
            return EndReason(Reason.GOAL_NO_LONGER_VALID, detail)
        end = None if self.targets is None else self._check_targets()
        is_working = self.running is not None and not self.is_travelling
        return end or self._check_step(self.steps[self.index], is_working=is_working)

    def start_step(self) -> EndReason | None:
        """Start the next step, and run it for zero seconds. `check` must have just passed."""
        agent, step = self._agent, self.steps[self.index]
        if why := agent.availability.why_unavailable(step.action.name, agent.stream.t):
            return EndReason(Reason.REQUIRED_FACT_CHANGED, why)
        self._step_start_position = agent.position() if step.location_facts else None
        running = self._create_running(step)
        self._report_step(events.ActionStarted, running)
        if self.targets is None or not step.action.go:
            return self._begin_work(running)
        tracked = self.targets.tracked(self.index)
        assert tracked is not None
        self._journey = journey = Journey(agent, self.targets.tracker, tracked)
        try:
            journey.begin(running)
        except TravelError as error:
            return self._fail_travel(running, error)
        return (
            self._begin_travel(journey, running)
            if journey.is_travelling
            else self._begin_work(running)
        )

    def end_plan(self, end: EndReason) -> None:
        """Cancel the running step and release all targets. Run a completed goal's `then`."""
        agent, goal, (reason, detail) = self._agent, self.plan.goal or "", end
        if (running := self.running) is not None:
            running.close()
            agent.crowd.commands.pop(agent.id, None)
            why = f"{detail} took over" if reason is _PREEMPTED else detail or str(reason)
            self._abort_step(events.ActionCancelled, running, why)
        if self.targets:
            self.targets.release()
        if reason is not _COMPLETED:
            if agent.stream.subscribers:
                agent.report(events.PlanInvalidated, goal, reason, detail)
            return
        agent.report(events.PlanCompleted, goal)
        try:
            agent.facts.apply(self.goal.then, self.context(GOAL_INDEX), goal)
        except UndefinedError as error:
            raise CallbackError(f"`then` of {goal} has no value: {error}") from None
        agent.run_hooks(goal, self.goal.hooks)

    def _create_running(self, step: BoundAction) -> RunningAction:
        tracked = self.targets.tracked(self.index) if self.targets else None
        name, target = self.plan.steps[self.index], tracked.target if tracked else None
        self.running = RunningAction(step.behaviour, name, step.action, target, self._agent)
        return self.running

    def _begin_work(self, running: RunningAction) -> EndReason | None:
        """Run the step's behaviour for the first time."""
        step = self.steps[self.index]
        self._watched_facts = self.goal.wants.inputs | step.watched_facts
        self._check_every_tick = self.goal.volatile or step.volatile
        if step.sensed_effects:
            self._step_start_state = self._agent.facts.state
        if self.targets is not None and step.effects_read_targets:
            self.targets.begin_work(self.index)
        return self._finish_step(running) if running.advance(0.0) else None

    def _begin_travel(self, journey: Journey, running: RunningAction) -> EndReason | None:
        step = self.steps[self.index]
        self._watched_facts = self.goal.wants.inputs | step.watched_facts | step.requires.inputs
        self._check_every_tick = self.goal.volatile or step.volatile or step.requires.volatile
        length = round(journey.least_distance, 6)
        self._agent.report(events.TravelStarted, running.name, journey.target, length)
        return self._advance_journey(journey, running, 0.0)

    def _advance_journey(
        self, journey: Journey, running: RunningAction, dt: float
    ) -> EndReason | None:
        """Run a step with `go` for one tick: its travel, or its work if the target is in reach."""
        was_travelling = journey.is_travelling
        try:
            if was_travelling:
                journey.travel(running, dt)
            elif running.action.recheck:
                journey.stay_in_reach(running, dt)
        except TravelError as error:
            return self._fail_travel(running, error)
        if was_travelling:
            if journey.is_travelling:
                return None
            self._agent.report(events.TravelEnded, running.name, journey.target)
            step = self.steps[self.index]
            return self._check_step(step, is_working=False) or self._begin_work(running)
        if journey.is_travelling:  # The work is cancelled, and starts again on arrival.
            running.close()
            again = self._create_running(self.steps[self.index])
            again.started = running.started
            return self._begin_travel(journey, again)
        return self._finish_step(running) if running.advance(dt) else None

    def _check_targets(self) -> EndReason | None:
        running, targets = self.running, self.targets
        if targets is None:
            return None
        # The work of a step with `recheck: false` may use up its own target.
        is_ignored = running and not running.action.recheck and not self.is_travelling
        lost = targets.first_invalid(targets.tracked(self.index) if is_ignored else None)
        return EndReason(Reason.TARGET_INVALIDATED, f"{lost} is gone") if lost else None

    def _check_step(self, step: BoundAction, *, is_working: bool) -> EndReason | None:
        facts, action, started = self._agent.facts, step.action, self.running is not None
        frame = self._frame or facts.frame(self.context(self.index))
        if (action.recheck or not is_working) and (broken := step.requires.first_unmet(frame)):
            detail = _describe_false(broken, facts.state, "became" if started else "is")
            return EndReason(Reason.REQUIRED_FACT_CHANGED, detail)
        if started and action.abort_when and step.abort_when.first_unmet(frame) is None:
            return EndReason(Reason.ABORTED, to_source(all_of(action.abort_when)))
        if step.may_undo:
            goal = self.goal, self.context(GOAL_INDEX)
            if held := goal_undone_by(self._agent, self._mode, (step, frame.context), goal):
                name = self.plan.steps[self.index]
                return EndReason(Reason.GOAL_HELD, f"{name} would undo {held}")
        return None

    def _finish_step(self, running: RunningAction) -> EndReason | None:
        """Close a step whose behaviour has ended. Return why the plan must end, or None.

        After a success, this applies the action's effects and its `then`, and calls its hooks.
        """
        if running.status is Report.CANCELLED:
            return EndReason(Reason.ABORTED, running.detail)
        if running.status is not Report.SUCCESS:
            return self._fail_step(running, running.detail)
        agent, step = self._agent, self.steps[self.index]
        try:
            predicted, before_then = self._apply_effects(step, running.name), None
            if step.then:
                agent.sense()
                before_then = agent.facts.state
                agent.facts.apply(step.then, self.context(self.index), running.name)
        except UndefinedError as error:
            return self._fail_step(running, f"an effect has no value: {error}")
        agent.availability.record_success(step.action.name, running.name)
        self._close_step(events.ActionSucceeded, running)
        self.index += 1
        if self.targets:
            self.targets.release(self.index)
        agent.run_hooks(running.name, step.hooks)
        agent.sense()
        if agent.stream.subscribers:
            self._report_effects(running.name, predicted, before_then)
        return self.check()

    def _apply_effects(self, step: BoundAction, name: str) -> dict[str, Value]:
        """Apply a step's effects. Return the predicted value of each fact, sensed ones too."""
        agent, targets, context, changes = self._agent, self.targets, self.goal_context, None
        if targets is not None:
            targets.tracker.expire()
            context = targets.effect_context(self.index, context)
            if step.action.changes and targets.is_listed(self.index):
                changes = agent.facts.state.attribute_values(step.action.changes, context)
        if agent.brain.sensors:
            agent.sensors.make_due(lambda sensor: not step.sensed_facts.isdisjoint(sensor.facts))
        predicted = agent.facts.apply(step.effects, context, name)
        if step.sensed_effects and agent.stream.subscribers:
            with suppress(UndefinedError):
                predicted |= self._step_start_state.effect_values(step.sensed_effects, context)
        if targets is not None and changes:
            targets.store(self.index, name, changes)
        return predicted

    def _report_effects(
        self, step: str, predicted: dict[str, Value], before_then: State | None
    ) -> None:
        """Report the facts that did not get their predicted values, before or after `then`."""
        state = self._agent.facts.state
        missed = {
            fact: state[fact]
            for fact, value in predicted.items()
            if state[fact] != value and (before_then is None or before_then[fact] != value)
        }
        self._agent.report(events.StepChecked, step, predicted, missed)

    def _fail_step(self, running: RunningAction, why: str) -> EndReason:
        agent = self._agent
        agent.availability.record_failure(running.action.name, running.name, agent.stream.t)
        self._abort_step(events.ActionFailed, running, why)
        return EndReason(Reason.ACTION_FAILED, f"{running.name}: {why}")

    def _fail_travel(self, running: RunningAction, error: TravelError) -> EndReason:
        """Fail a step whose target cannot be reached. Actions with `go` avoid it for a while."""
        agent, tracked = self._agent, self.targets.tracked(self.index) if self.targets else None
        assert tracked is not None
        t, kind, name = agent.stream.t, tracked.source.kind, tracked.target.name
        variants = [variant_name(a.name, name) for a in agent.brain.go_actions if kind in a.target]
        agent.availability.record_failed_travel(variants, t, t - running.started)
        running.close()
        why = f"cannot reach {name}: {error}"
        self._abort_step(events.ActionFailed, running, why)
        return EndReason(Reason.ACTION_FAILED, f"{running.name}: {why}")

    def _abort_step(self, event: type[events.ActionEvent], step: RunningAction, why: str) -> None:
        """End a step that did not succeed. If the agent has moved, clear its location facts."""
        if self._step_start_position is not None and (cleared := self._outdated_locations()):
            self._agent.facts.store(cleared, step.name)
        self._close_step(event, step, why)

    def _close_step(
        self, event: type[events.ActionEvent], step: RunningAction, detail: str = ""
    ) -> None:
        self.running, action, journey, self._journey = None, step.action, self._journey, None
        if journey is not None:
            journey.stop()
        if action.cooldown and not (journey and journey.is_travelling):
            self._agent.availability.start_cooldown(
                RestrictionKind.ACTION_COOLDOWN, action.name, self._agent.stream.t, action.cooldown
            )
        self._report_step(event, step, detail)

    def _report_step(
        self, event: type[events.ActionEvent], step: RunningAction, detail: str = ""
    ) -> None:
        if self._agent.stream.subscribers:
            self._agent.report(event, step.name, detail, step.candidate and step.candidate.name)

    def _outdated_locations(self) -> dict[str, Value]:
        """Return `{fact: None}` for each location fact that the running walk has made untrue."""
        agent, start = self._agent, self._step_start_position
        if self.running is None or start is None:
            return {}
        # An owner with no position has the domain's, which does not show whether it has moved.
        if start is not agent.brain.domain.position:
            with suppress(CallbackError):
                if agent.position() == start:
                    return {}
        return dict.fromkeys(self.steps[self.index].location_facts)


def _describe_false(condition: Term, state: State, verb: str) -> str:
    """Describe a false condition: `HasAxe became false`, or `needs Ammo > 0, is 0`."""
    negated = isinstance(condition, Op) and condition.operator == "not"
    bare = condition.args[0] if isinstance(condition, Op) and negated else condition
    if isinstance(bare, Ref) and not bare.at_start:
        return f"{bare.name} {verb} {format_value(state[bare.name])}"
    return describe_unmet(condition, state)

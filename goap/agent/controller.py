"""`AgentController`: the internal state machine that decides when one agent plans and acts.

It gets each plan from a `GoalSelector`, and gives that plan to a `PlanExecutor` to run.

States
------
SELECTING  The agent has no plan. It waits in the crowd's planning queue to select a goal.
IDLE       The agent has no plan, because the last selection found none.
EXECUTING  The agent follows a plan. From time to time it may *review* the plan: it runs a goal
           selection while the plan goes on, to see whether another plan should replace it.
FAULTED    The game's code raised an error. The agent does nothing until a back-off ends.
STOPPED    The game stopped or removed the agent.

Transitions
-----------
    SELECTING -> EXECUTING   the selection found a plan that can still start
    SELECTING -> IDLE        the selection found no plan
    IDLE      -> SELECTING   something relevant changed, or the retry back-off ended
    EXECUTING -> SELECTING   the plan ended, for any `Reason`; a review then starts its own plan
    any other -> FAULTED     the game's code raised an error
    FAULTED   -> SELECTING   the back-off ended
    any other -> STOPPED     `stop` or `suspend`
    STOPPED   -> SELECTING   `resume`; nothing else leaves STOPPED

Invariants
----------
1. `executor` is set in EXECUTING and in no other state. The one exception is an agent that is
   removed during a tick: it is STOPPED at once, but keeps its plan until the tick ends.
2. Every plan ends in `_end_plan`, which cancels the running step and releases all reservations.
3. A selection finishes at most once a tick, so no domain can make a tick endless.
4. An error from the game's code never leaves a method that the crowd calls during a tick.

Order of a tick
---------------
`Crowd.tick` first calls `tick` on every agent; its numbered comments give the order. Then the
planning queue calls `should_retry`, `select_goal` and `continue_plan`, in that order, on the agents
that have joined it. Last, the crowd makes deferred changes and delivers the events.
"""

import logging
import math
from enum import Enum, auto
from functools import partial
from typing import Final

from goap.agent import events
from goap.agent.callbacks import as_callback_error, call
from goap.agent.context import AgentContext
from goap.agent.domain_edit import DomainEdit
from goap.agent.events import Reason, Restriction, RestrictionKind, TickInterval
from goap.agent.executor import EndReason, PlanExecutor
from goap.agent.goal_selector import GoalSelector, PendingSelection
from goap.agent.plan_targets import PlanTargets
from goap.agent.replanning import RELOADED, ReplanPolicy
from goap.agent.timers import Backoff, next_due
from goap.errors import CallbackError
from goap.expr.printer import to_source
from goap.expr.terms import all_of
from goap.expr.values import UndefinedError
from goap.model.declarations import ModeTransition
from goap.model.domain import Limits
from goap.model.state import Context, State
from goap.search.decision import Decision
from goap.search.result import Plan


class AgentState(Enum):
    """The states of an `AgentController`. The module's docstring describes them."""

    SELECTING = auto()
    IDLE = auto()
    EXECUTING = auto()
    FAULTED = auto()
    STOPPED = auto()


# Python reads a module's global several times faster than an enum's member.
SELECTING, IDLE, EXECUTING, FAULTED, STOPPED = AgentState

_NO_PLAN: Final = EndReason(Reason.NO_PLAN)
_ENDS_THE_GOAL: Final = (Reason.GOAL_COMPLETED, Reason.GOAL_NO_LONGER_VALID)
_log: Final = logging.getLogger("goap")


class AgentController:
    """Runs one agent: it senses, changes mode, executes the plan and asks for a new one."""

    __slots__ = (
        "_agent", "_fault", "_interval", "_last_end", "_next_mode_check", "_next_tick", "_policy",
        "_postponed_review", "_requested_end", "_selection", "_skipped_seconds",
        "executor", "mode", "selector", "state",
    )  # fmt: skip

    def __init__(
        self, agent: AgentContext, limits: Limits, mode: str | None, interval: float
    ) -> None:
        self.state = SELECTING
        self.selector = GoalSelector(agent, limits)
        self.executor: PlanExecutor | None = None
        self._agent = agent
        self._policy = ReplanPolicy(agent)
        self._selection: PendingSelection | None = None
        """A selection that has begun, and needs more turns in the planning queue."""
        self._postponed_review: PendingSelection | None = None
        """A review that finished during a step that cannot be interrupted."""
        self._requested_end: EndReason | None = None
        self._last_end = _NO_PLAN
        """Why the last plan ended. It is reported as the reason for the next selection."""
        self._fault: Backoff | None = None
        self._interval = interval
        """Seconds between the agent's ticks; 0 if it runs in every tick of the crowd."""
        self._next_tick = agent.stream.t + interval * agent.phase
        self._skipped_seconds = 0.0
        self.enter_mode(mode)

    # What the crowd and its planning queue call in a tick.

    def tick(self, dt: float, t: float) -> None:
        """Run the agent for `dt` seconds, up to the time `t`. This never searches."""
        if t < self._next_tick:
            self._skipped_seconds += dt
            return
        agent = self._agent
        if self._interval:
            dt, self._skipped_seconds = dt + self._skipped_seconds, 0.0
            self._next_tick = next_due(t, self._interval, agent.phase)
        try:
            # 1. Update facts from bindings, due sensors and memory.
            if agent.brain.has_sensing:
                agent.sense()
            # 2. Change mode, which ends the plan.
            if t >= self._next_mode_check and (transition := self._find_transition(t)):
                self._change_mode(transition)
            # 3. End the plan if the game has asked for that, or its policy does now.
            if self._requested_end is not None:
                self.interrupt(self._requested_end)
            abandon = agent.brain.config.abandon
            if abandon and self.executor and (why := call("the policy", abandon, agent.public)):
                detail = why if isinstance(why, str) else "the policy"
                self.interrupt(EndReason(Reason.ABORTED, detail))
            # 4. Check the plan, run its step, and start the next one.
            if self.executor is not None and (end := self._execute(self.executor, dt, t)):
                self._end_plan(end)
            # 5. Join the planning queue, to review the plan or to find one.
            policy = self._policy
            if (
                self.state is not EXECUTING
                or t >= policy.review_due
                or t >= policy.blocked.check_due
            ):
                self._join_queue(t)
        except BaseException as error:
            self._enter_fault(error, t)

    def should_retry(self) -> bool:
        """Return True if anything relevant has changed since a goal was left with no plan."""
        t = self._agent.stream.t
        try:
            if self.state is IDLE and self.selector.problem_changed(self.mode, t):
                self._set_state(SELECTING)
                return True
            executor, blocked = self.executor, self._policy.blocked
            if self.state is EXECUTING and executor is not None:
                state = executor.state_if_cancelled()
                if blocked.may_have_plan(self.selector, state, self.mode):
                    self._policy.request_review(t)
                    return executor.interruptible
        except BaseException as error:
            self._enter_fault(error, t)
        return False

    def select_goal(self, expansions: int) -> tuple[int, bool]:
        """Continue the goal selection for at most `expansions`. If it finishes, act on the result.

        Returns the expansions that were used, and whether the agent can leave the queue.
        """
        agent, t, used = self._agent, self._agent.stream.t, 0
        try:
            if agent.brain.has_sensing:
                agent.sense()  # The other agents have run since this one did.
            pending = self._selection = self._selection or self._begin_selection(t)
            before = pending.selection.expanded
            try:
                decision = pending.selection.advance(expansions)
            finally:
                used = pending.selection.expanded - before
            if decision is None:
                return used, False
            self._selection = None
            self.selector.finish(pending, decision)
            if self.executor is not None:
                self._apply_review(self.executor, pending, decision, t)
                return used, True
            self._policy.forget_closed_goals(decision)
            if (plan := decision.plan).cost is None:
                self.selector.accept_no_plan(pending, decision, self._last_end)
                self._last_end = _NO_PLAN
                self._set_state(IDLE)
            elif executor := self._prepare_plan(plan, pending):
                self._start_plan(executor, pending, decision, t)
        except BaseException as error:
            self._enter_fault(error, t)
        return used, True

    def continue_plan(self) -> bool:
        """Start the next step, although the review that is due has not finished in this tick.

        Returns True if the agent can leave the queue, because a postponed review was used instead.
        """
        executor, postponed, t = self.executor, self._postponed_review, self._agent.stream.t
        if executor is None or executor.running is not None:
            return False
        try:
            if postponed is not None:
                self._selection = None
                self._apply_review(executor, postponed, postponed.selection.run(), t)
            elif end := executor.check() or executor.start_step():
                self._end_plan(end)
        except BaseException as error:
            self._enter_fault(error, t)
            return True
        return postponed is not None

    @property
    def targets_read(self) -> int | None:
        return self.selector.targets_read

    def restrictions_changed(self) -> None:
        self._agent.report.restrictions_changed()

    # What the game does to the agent.

    def request_end(self, end: EndReason, *, replace: bool = False) -> None:
        """End the plan in the next tick. An earlier request wins, unless `replace` is set."""
        if replace or self._requested_end is None:
            self._requested_end = end

    def interrupt(self, end: EndReason) -> None:
        """End the plan now and leave the planning queue. No behaviour may be running."""
        self._agent.crowd.queue.waiting.pop(self, None)
        self._end_plan(end)

    def discard_selection(self) -> None:
        """Forget any unfinished or failed goal selection, because its inputs have changed."""
        self._selection = self._postponed_review = None
        self.selector.clear_failure()
        if self.state is IDLE:
            self.state = SELECTING
        elif self.executor is not None:
            self.executor.goals_changed()
            self._policy.goals_changed()

    def suspend(self) -> None:
        """Stop ticking, but keep the plan. Unlike `stop`, this is safe while a behaviour runs."""
        self.state, self._next_tick = STOPPED, math.inf
        self._agent.crowd.queue.waiting.pop(self, None)

    def stop(self, end: EndReason) -> None:
        self.suspend()
        self._end_plan(end)

    def resume(self) -> None:
        self.state, self._next_tick, self._skipped_seconds = SELECTING, 0.0, 0.0

    def enter_mode(self, mode: str | None) -> None:
        """Set the mode without running its `on_enter`. It is None in a domain with no modes."""
        min_time = math.inf if mode is None else self._agent.brain.domain.modes[mode].min_time
        self.mode, self._next_mode_check = mode, round(self._agent.stream.t + min_time, 6)

    def sense(self) -> None:
        """Update the facts outside the agent's own tick. An error is reported, not raised."""
        try:
            self._agent.sense()
        except CallbackError as error:
            self._agent.crowd.defer(partial(self._enter_fault, error, self._agent.stream.t))

    def reload(self, edit: DomainEdit) -> None:
        """Go on with an edited domain. A plan that it allows is kept, and then reviewed."""
        agent, domain = self._agent, edit.new
        if self.executor is None or not edit.allows(self.executor.plan, self.mode):
            self.interrupt(RELOADED)
        executor, before = self.executor, self.selector.copy()
        agent.change_domain(edit.brain, edit.state(agent.facts.state), edit.unchanged)
        if executor is None:
            self.selector.reset()
        else:
            executor.change_domain(edit)
            self.selector.change_domain(edit, executor.goal_context)
            self._policy.change_domain(edit, before)
            self.discard_selection()
        if self.mode not in domain.modes:
            self.enter_mode(domain.initial_mode)
        self.publish_snapshot()
        agent.report(events.Noted, f"the domain {domain.name} was reloaded")
        try:
            if executor and edit.may_break(executor.plan) and self._policy.is_broken(executor):
                self.interrupt(RELOADED)
        except BaseException as error:
            self._enter_fault(error, agent.stream.t)

    # What the agent tells about itself.

    @property
    def context(self) -> AgentContext:
        return self._agent

    @property
    def ignored_goals(self) -> dict[str, str]:
        """The goals that must wait for the running plan, each with the reason."""
        return dict(self._policy.ignored)

    @property
    def error(self) -> str | None:
        """The error from the game's code, while the agent is paused because of it; else None."""
        return self._last_end.detail if self.state is FAULTED else None

    def planning_state(self) -> State:
        """Return the facts from which a new plan would start."""
        return self.executor.state_if_cancelled() if self.executor else self._agent.facts.state

    def snapshot(self) -> events.AgentSnapshot:
        agent, executor = self._agent, self.executor
        return events.AgentSnapshot(
            agent.stream.t,
            agent.name,
            agent.brain.domain,
            agent.facts.state,
            self.selector.decided_event(),
            executor.index if executor else None,
            executor.running.started if executor and executor.running else None,
            self.mode,
            self.state is STOPPED,
            agent.memory.snapshot() if agent.brain.memory_rules else (),
            executor.targets.reservations() if executor and executor.targets else {},
            self.restrictions(),
            agent.availability.override_entries(),
            agent.sensors.schedules(),
            TickInterval(self._interval, agent.phase) if self._interval else None,
            travelling=executor is not None and executor.is_travelling,
            ignored=self.ignored_goals,
        )

    def publish_snapshot(self) -> None:
        self._agent.report.stream.publish(self.snapshot())

    def restrictions(self) -> tuple[Restriction, ...]:
        """Return everything that limits the agent now: cooldowns, back-offs, the queue, ..."""
        t, overdue = self._agent.stream.t, self._agent.crowd.queue.overdue
        found = self._agent.availability.restrictions(t)
        backoffs = {RestrictionKind.RETRY: self.selector.retry, RestrictionKind.FAULT: self._fault}
        for kind, backoff in backoffs.items():
            if backoff is not None and t < backoff.until:
                found.append(Restriction(kind, since=backoff.since, until=backoff.until))
        if self in overdue:
            found.append(Restriction(RestrictionKind.QUEUE, since=overdue[self]))
        return tuple(found)

    # The parts of a tick.

    def _find_transition(self, t: float) -> ModeTransition | None:
        """Return the first mode transition whose conditions hold; None if it keeps the mode."""
        agent = self._agent
        self._next_mode_check = next_due(t, agent.brain.domain.replan.transitions_every, 0.0)
        frame = agent.facts.frame(Context(agent.owner))
        for transition, when in agent.brain.transitions[self.mode or ""]:
            if when.first_unmet(frame) is None:
                return None if transition.to == self.mode else transition
        return None

    def _change_mode(self, transition: ModeTransition) -> None:
        agent, mode = self._agent, self._agent.brain.domain.modes[transition.to]
        when = to_source(all_of(transition.when))
        agent.report(events.ModeChanged, mode.name, self.mode or "", when)
        self.enter_mode(mode.name)
        self.interrupt(EndReason(Reason.MODE_CHANGED, mode.name))
        try:
            effects = agent.brain.written_effects(mode.on_enter)
            agent.facts.apply(effects, Context(agent.owner), mode.name)
        except UndefinedError as error:
            raise CallbackError(f"`on_enter` of {mode.name} has no value: {error}") from None

    def _execute(self, executor: PlanExecutor, dt: float, t: float) -> EndReason | None:
        """Follow the plan for one tick. Return why it has ended, or None if it goes on."""
        facts, policy = self._agent.facts, self._policy
        changed, rivals = facts.take_changed(), policy.rivals
        if end := executor.advance(dt, changed):
            return end
        if executor.running is None:
            changed |= facts.take_changed()
        if (
            (changed & rivals.inputs or t >= rivals.check_due)
            and rivals.rival_opened(executor, t)
            and policy.goal_opened(t)
        ):
            self._selection = self._postponed_review = None  # They began before the goal opened.
        if executor.running is not None:
            return None
        end = policy.check_between_steps(executor)
        # If a review is due, the next step waits for it, but only until `continue_plan`.
        return end if end or t >= policy.review_due else executor.start_step()

    def _join_queue(self, t: float) -> None:
        queue, executor = self._agent.crowd.queue, self.executor
        if self.state is FAULTED or (self.state is IDLE and self.selector.is_retry_due(t)):
            self.state = SELECTING
        if self.state is SELECTING:
            queue.waiting[self] = None
        elif self.state is IDLE and self.selector.problem_may_have_changed(t):
            queue.watching[self] = None
        elif self.state is EXECUTING and t < self._policy.review_due:
            if self._policy.blocked.problem_may_have_changed(t):
                queue.watching[self] = None
        elif self.state is EXECUTING and executor is not None and executor.interruptible:
            queue.waiting[self] = None
            if executor.running is None:
                queue.between_steps.append(self)

    def _begin_selection(self, t: float) -> PendingSelection:
        if self.executor is None:
            return self.selector.begin(self._agent.facts.state, self.mode, t)
        state = self.executor.state_if_cancelled()
        if not self._policy.reviews_other_goals(t):
            return self.selector.begin(state, self.mode, t, only=[self.executor.plan.goal or ""])
        margin = self._agent.brain.domain.replan.switch_margin
        ignored = self._policy.ignored_goals(t)
        return self.selector.begin(state, self.mode, t, margin=margin, ignored=ignored)

    def _apply_review(
        self, current: PlanExecutor, pending: PendingSelection, decision: Decision, t: float
    ) -> None:
        """Keep the running plan, or replace it with the one that a review chose.

        If the new plan is refused, the review stays due. If the running step cannot be interrupted,
        the review is kept for later.
        """
        if not current.interruptible:
            self._postponed_review = pending
            return
        self._postponed_review, policy = None, self._policy
        end = policy.reason_to_replace(current, pending, decision)
        if end is None:
            policy.review_finished(current, pending, decision, t)
        elif (new := self._prepare_plan(decision.plan, pending)) and policy.approve_switch(
            current, new, pending.t
        ):
            self._end_plan(end)
            self._start_plan(new, pending, decision, t)
            return
        if current.running is None and (end := current.check() or current.start_step()):
            self._end_plan(end)

    def _prepare_plan(self, plan: Plan, pending: PendingSelection) -> PlanExecutor | None:
        """Return an executor for `plan`, or None if it can no longer start after the search."""
        agent, candidates = self._agent, pending.candidates
        targets = None if candidates is None else PlanTargets(agent, plan, candidates)
        context = self.selector.context_for(plan.goal, pending)
        executor = PlanExecutor(agent, plan, context, targets, pending.mode)
        if targets is not None and not targets.are_free():
            return None
        outdated = pending.revision != agent.facts.revision or pending.t != agent.stream.t
        return None if outdated and not executor.can_start(self.planning_state()) else executor

    # The transitions.

    def _set_state(self, state: AgentState) -> None:
        """Change the state, unless the game's code has just removed the agent."""
        if self.state is not STOPPED:
            self.state = state

    def _start_plan(
        self, executor: PlanExecutor, pending: PendingSelection, decision: Decision, t: float
    ) -> None:
        """Go from SELECTING to EXECUTING, and start the first step."""
        facts = self._agent.facts
        self.selector.accept_plan(pending, decision, self._last_end, executor)
        self.executor, self._last_end = executor, _NO_PLAN
        self._set_state(EXECUTING)
        self._policy.restart(pending, decision, t)
        if facts_unchanged := pending.revision == facts.revision:
            facts.take_changed()
        else:
            self._policy.goals_changed()
        if end := executor.start_plan(facts_unchanged=facts_unchanged):
            self._end_plan(end)

    def _end_plan(self, end: EndReason) -> None:
        """Go from EXECUTING or IDLE to SELECTING. FAULTED and STOPPED stay as they are."""
        executor, self.executor = self.executor, None
        self._last_end, self._requested_end = end, None
        if self.state is EXECUTING:
            self.state = SELECTING
        self.discard_selection()
        if end.reason in _ENDS_THE_GOAL:
            self._policy.forget_takeovers(self.selector.goal)
            self.selector.drop_goal()
        if executor is not None:
            self._policy.plan_ended()
            executor.end_plan(end)

    def _enter_fault(self, raised: BaseException, t: float) -> None:
        """Go to FAULTED, and report the error. The back-off grows if errors follow each other."""
        error = as_callback_error(raised)
        _log.error("%s: %s", self._agent.name, error, exc_info=error.__cause__)
        self._agent.report(events.CallableFailed, str(error))
        self.interrupt(EndReason(Reason.ABORTED, str(error)))
        if self._fault is None or t > self._fault.until + max(1.0, self._interval):
            self._fault = Backoff()
        self._fault.fail(t)
        self.restrictions_changed()
        self._next_tick = max(self._next_tick, self._fault.until)
        self._set_state(FAULTED)

"""One agent's tick: sense, change mode, act, and queue for a plan when it needs one."""

import logging
import math
from functools import partial
from typing import Final, TypeAlias

from goap.agent import events
from goap.agent.availability import Availability
from goap.agent.callbacks import as_callback_error, call
from goap.agent.compiled_brain import CompiledBrain
from goap.agent.context import AgentContext
from goap.agent.events import Reason, Restriction, RestrictionKind, TickInterval
from goap.agent.executor import EndReason, PlanExecutor
from goap.agent.goal_selector import NO_LIMITS, GoalSelector, PendingSelection, report_blocked_goals
from goap.agent.modes import ModeMachine
from goap.agent.reload import migrate_state
from goap.agent.replanning import GoalWatcher, ReplanPolicy
from goap.agent.targets import PlanTargets, with_holders
from goap.agent.timers import Backoff, next_due
from goap.errors import CallbackError
from goap.expr.printer import to_source
from goap.expr.terms import all_of
from goap.expr.values import UndefinedError
from goap.model.declarations import ModeTransition
from goap.model.domain import Limits
from goap.model.state import Context, State
from goap.model.targets import BlockedCandidate
from goap.search.decision import Decision, Verdict
from goap.search.result import Plan

# MERGED: An agent's plan: how one is taken up, followed, questioned and left.

_IDLE: Final = EndReason(Reason.NO_PLAN)
_COMPLETED, _PREEMPTED = Reason.GOAL_COMPLETED, Reason.HIGHER_PRIORITY_GOAL
_GOAL_ENDINGS: Final = (_COMPLETED, Reason.GOAL_NO_LONGER_VALID)

_Unreported: TypeAlias = tuple[float, EndReason, State, Decision, str | None]
"""What a `Decided` event is made from, if a snapshot needs one that had no subscriber."""


class Will:
    __slots__ = (
        "_announced", "_blocked", "_body", "_cause", "_choosing", "_decided", "_doubts",
        "_postponed", "_watcher", "chooser", "decision", "pending", "pursuit", "repertoire",
        "spent",
    )  # fmt: skip

    def __init__(self, body: AgentContext, repertoire: Availability, limits: Limits) -> None:
        self.repertoire = repertoire
        self.chooser = GoalSelector(body, repertoire, limits)
        self.pursuit: PlanExecutor | None = None
        self._decided: events.Decided | _Unreported | None = None
        self.decision: Decision | None = None
        """The latest table, perhaps of a review that changed nothing."""
        self.pending: EndReason | None = None
        """What the game has asked for. It is done in the next tick, unless the plan ends first."""
        self.spent = 0
        """Expansions, in its latest turn."""
        self._body = body
        self._doubts = ReplanPolicy(body)
        self._watcher = GoalWatcher(body, repertoire)
        self._choosing: PendingSelection | None = None
        self._postponed: PendingSelection | None = None
        """A review that ended during a step that cannot be interrupted."""
        self._cause = _IDLE
        """Why the next choice will be made."""
        self._announced: str | None = None
        self._blocked: tuple[str, ...] = ()
        """The goals that have been reported as blocked."""

    @property
    def decided(self) -> events.Decided | None:
        """The latest choice that was acted on."""
        if isinstance(self._decided, tuple):
            t, (reason, detail), state, decision, held = self._decided
            agent = self._body.report.agent
            self._decided = events.Decided(t, agent, reason, detail, state, decision, held=held)
        return self._decided

    @property
    def state(self) -> State:
        """The facts from which a new plan would start."""
        return self.pursuit.state_if_abandoned() if self.pursuit else self._body.facts.state

    def act(self, dt: float, t: float) -> bool:
        """Follow the plan for one tick. True if a choice is wanted."""
        pursuit = self.pursuit
        if pursuit is not None:
            changed, watcher = self._body.facts.take_changed(), self._watcher
            ending = pursuit.advance(dt, changed)
            if ending is None:
                if pursuit.performance is None:
                    changed |= self._body.facts.take_changed()
                if (changed & watcher.inputs or t >= watcher.due) and watcher.check(pursuit, t):
                    self._goal_opened(t)
                if pursuit.performance is None:
                    ending = self._doubts.between_steps(pursuit)
                    if ending is None and t < self._doubts.due:
                        ending = pursuit.start()
                if ending is None:
                    return t >= self._doubts.due and pursuit.interruptible
            self.end(ending)
        return self._choosing is not None or self.chooser.due(t)

    def carry_on(self, t: float) -> bool:
        """Go on between two steps, though the review that is due has not ended in this tick.

        Returns True if an earlier review has served in its place.
        """
        pursuit, earlier = self.pursuit, self._postponed
        if pursuit is None or pursuit.performance is not None:
            return False
        if earlier is not None:
            self._choosing = None
            self._reconsider(pursuit, earlier, earlier.selection.run(), t)
        elif ending := pursuit.review() or pursuit.start():
            self.end(ending)
        return earlier is not None

    def deliberate(self, mode: str | None, expansions: int, t: float) -> bool:
        """Go on with the choice. True once it is made, and has been acted on."""
        self.spent = 0
        if self._body.wiring.senses:
            self._body.sense()  # The other agents have run since this one did.
        choosing = self._choosing = self._choosing or self._begin(mode, t)
        selection = choosing.selection
        before = selection.expanded
        try:
            decision = selection.advance(expansions)
        finally:
            self.spent = selection.expanded - before
        if decision is not None:
            commons = self._body.commons
            commons.searches += selection.searched
            commons.cache_hits += selection.cache_hits
            self._choosing, self.decision, self.chooser.once = None, decision, NO_LIMITS
            if selection.failed or self._blocked:
                self._blocked = report_blocked_goals(
                    self._body, decision, choosing.scene, self._blocked
                )
            if self.pursuit is None:
                self._conclude(choosing, decision, t)
            else:
                self._reconsider(self.pursuit, choosing, decision, t)
        return decision is not None

    def rethink(self) -> None:
        """What the agent may want or do has changed, so no earlier choice stands."""
        self._choosing = self._postponed = None
        self.chooser.reconsider()
        if self.pursuit is not None:
            self._watcher.goals_changed()

    def forget(self) -> None:
        """The agent has no plan, and a domain in which its earlier choices mean nothing."""
        self._decided = self.decision = self._announced = None
        self._blocked = ()
        self.repertoire.fit(self._body.wiring.domain)
        self.chooser.start_afresh()

    def end(self, ending: EndReason) -> None:
        """Stop following the plan, if there is one."""
        pursuit, self.pursuit, self._cause = self.pursuit, None, ending
        body, self.pending = self._body, None
        self.rethink()
        if ending.reason in _GOAL_ENDINGS:
            self.chooser.hold(None, None, body.commons.stream.t)
        if pursuit is None:
            return
        reason, detail = ending
        pursuit.abandon(f"{detail} took over" if reason is _PREEMPTED else detail or str(reason))
        goal = pursuit.plan.goal or ""
        if reason is not _COMPLETED:
            if body.commons.stream.subscribers:
                body.report(events.PlanInvalidated, goal, reason, detail)
            return
        body.report(events.PlanCompleted, goal)
        try:
            body.facts.apply(pursuit.purpose.then, pursuit.context(-1), goal)
        except UndefinedError as error:
            raise CallbackError(f"`then` of {goal} has no value: {error}") from None
        body.run_hooks(goal, pursuit.purpose.hooks)

    def _goal_opened(self, t: float) -> None:
        """A review that began before a goal opened is dropped, unless it is for a new goal too."""
        if self._doubts.goal_opened(t):
            self._choosing = self._postponed = None

    def _begin(self, mode: str | None, t: float) -> PendingSelection:
        body = self._body
        if self.pursuit is None:
            return self.chooser.begin(body.facts.state, mode, t)
        if not self._doubts.weighs_rivals(t):
            return self.chooser.begin(self.state, mode, t, only=self.pursuit.plan.goal)
        return self.chooser.begin(self.state, mode, t, body.wiring.domain.replan.switch_margin)

    def _conclude(self, choosing: PendingSelection, decision: Decision, t: float) -> None:
        plan = decision.plan
        if plan.cost is None:
            self._publish(choosing, decision, t)
            self.chooser.give_up(choosing, t)
            self._announced = None
            if plan.goal is not None:
                self._body.report(events.PlanFailed, plan.goal, plan.status)
        elif pursuit := self._prepared(plan, choosing):
            self._take_up(pursuit, choosing, decision, t)

    def _reconsider(
        self, old: PlanExecutor, choosing: PendingSelection, decision: Decision, t: float
    ) -> None:
        """Act on a review. If the winner's plan is out of date, the review stays due."""
        self._postponed = None if old.interruptible else choosing
        if self._postponed is not None:
            return
        ending = self._doubts.verdict(old, decision, choosing.t)
        if ending is None:
            self._doubts.reviewed(choosing.t, t)
        elif new := self._prepared(decision.plan, choosing):
            self.end(ending)
            self._take_up(new, choosing, decision, t)
            return
        if old.performance is None and (ending := old.review() or old.start()):
            self.end(ending)

    def _prepared(self, plan: Plan, choosing: PendingSelection) -> PlanExecutor | None:
        """None if the world has moved on since the search began, or a rival has its target."""
        body, chooser = self._body, self.chooser
        itinerary = None if choosing.scene is None else PlanTargets(body, plan, choosing.scene)
        context = chooser.context
        if plan.goal != chooser.goal:
            context = Context(body.owner, choosing.selection.state)
        pursuit = PlanExecutor(body, self.repertoire, plan, context, itinerary)
        if itinerary is not None and not itinerary.is_free():
            return None
        stale = choosing.revision != body.facts.revision or choosing.t != body.commons.stream.t
        return None if stale and not pursuit.can_start(self.state) else pursuit

    def _take_up(
        self, pursuit: PlanExecutor, choosing: PendingSelection, decision: Decision, t: float
    ) -> None:
        body, plan, reason = self._body, pursuit.plan, self._cause.reason
        goal = plan.goal or ""
        self._publish(choosing, decision, t)
        self.chooser.hold(goal, pursuit.base_context, t)
        self.chooser.reconsider()
        if body.commons.stream.subscribers:
            if goal != self._announced:
                body.report(events.GoalChanged, goal)
            bound = None if plan.optimal else plan.bound
            body.report(events.PlanStarted, goal, plan.steps, plan.cost or 0.0, reason, bound)
        self.pursuit, self._announced = pursuit, goal
        self._doubts.restart(t)
        self._watcher.state = choosing.selection.state
        if choosing.of_all_goals:
            self._watcher.start(decision, choosing.scene, choosing.mode)
        if unchanged := choosing.revision == body.facts.revision:
            body.facts.take_changed()
        else:
            self._watcher.goals_changed()
        if pursuit.itinerary is not None:
            pursuit.itinerary.claim()
        # From these very facts, the choice has tested all but targets and `keep_while`.
        purpose = pursuit.purpose
        tested = unchanged and not (
            pursuit.itinerary or purpose.volatile or purpose.goal.keep_while
        )
        if ending := (None if tested else pursuit.review()) or pursuit.start():
            self.end(ending)

    def _publish(self, choosing: PendingSelection, decision: Decision, t: float) -> None:
        report, selection = self._body.report, choosing.selection
        cause, self._cause, held = self._cause, _IDLE, self.chooser.goal
        if not report.stream.subscribers:
            self._decided = t, cause, selection.state, decision, held
            return
        searches, withheld = selection.records(), self._withheld(choosing, decision)
        self._decided = events.Decided(
            t, report.agent, *cause, selection.state, decision, searches, held, withheld
        )
        report.stream.publish(self._decided)

    def _withheld(
        self, choosing: PendingSelection, decision: Decision
    ) -> tuple[BlockedCandidate, ...]:
        if (scene := choosing.scene) is None or not scene.barred:
            return ()
        planless = any(row.verdict is Verdict.NO_PLAN for row in decision.rows)
        missed = planless or not all(scene.candidates.values())
        return with_holders(self._body, scene.barred) if missed else ()


_log: Final = logging.getLogger("goap")


class AgentController:
    """Joins the parts. It chooses at most once a tick, so no domain can make a tick endless."""

    __slots__ = ("_every", "_fault", "_owed", "_wake", "body", "modes", "will")

    def __init__(self, body: AgentContext, will: Will, modes: ModeMachine, every: float) -> None:
        self.body = body
        self.will = will
        self.modes = modes
        self._every = every
        self._wake = body.commons.stream.t + every * body.phase
        self._owed = 0.0
        self._fault: Backoff | None = None

    @property
    def stopped(self) -> bool:
        return self._wake == math.inf

    def tick(self, dt: float, t: float) -> None:
        if t < self._wake:
            self._owed += dt
            return
        if self._every:
            dt, self._owed = dt + self._owed, 0.0
            self._wake = next_due(t, self._every, self.body.phase)
        body, will = self.body, self.will
        try:
            if body.wiring.senses:
                body.sense()
            if t >= self.modes.due and (transition := self.modes.fired(t)):
                self._change_mode(transition)
            if will.pending is not None:
                self.interrupt(will.pending)
            abandon = body.wiring.parts.abandon
            if abandon and will.pursuit and (why := call("the policy", abandon, body.agent)):
                self.interrupt(
                    EndReason(Reason.ABORTED, why if isinstance(why, str) else "the policy")
                )
            if will.act(dt, t) and not self.stopped:
                body.commons.queue.waiting[self] = None
                if will.pursuit is not None and will.pursuit.performance is None:
                    body.commons.queue.between_steps.append(self)
            elif will.pursuit is None and will.chooser.should_look(t):
                body.commons.queue.watching[self] = None
        except Exception as error:
            self._recover(error, t)

    def deliberate(self, expansions: int) -> tuple[int, bool]:
        """Its turn in the planning queue."""
        t = self.body.commons.stream.t
        try:
            done = self.will.deliberate(self.modes.mode, expansions, t)
        except Exception as error:
            self._recover(error, t)
            done = True
        return self.will.spent, done

    def carry_on(self) -> bool:
        """Start the next step without waiting for a review. True if it no longer needs a turn."""
        t = self.body.commons.stream.t
        try:
            return self.will.carry_on(t)
        except Exception as error:
            self._recover(error, t)
            return True

    def look(self) -> bool:
        """Its turn among those that watch."""
        t = self.body.commons.stream.t
        try:
            return not self.stopped and self.will.chooser.look(self.modes.mode, t)
        except Exception as error:
            self._recover(error, t)
            return False

    def sense(self) -> None:
        """Update the facts outside its own tick. A failure is reported, not raised."""
        commons = self.body.commons
        try:
            self.body.sense()
        except CallbackError as error:
            commons.when_at_rest(partial(self._recover, error, commons.stream.t))

    def interrupt(self, ending: EndReason) -> None:
        """Drop the plan, and any choice that is under way."""
        self.body.commons.queue.waiting.pop(self, None)
        self.will.end(ending)

    def suspend(self) -> None:
        """Tick no more. Unlike `halt`, this is safe while one of its behaviours is running."""
        self._wake = math.inf
        self.body.commons.queue.waiting.pop(self, None)

    def halt(self, ending: EndReason) -> None:
        self.suspend()
        self.interrupt(ending)

    def wake(self) -> None:
        self._wake = self._owed = 0.0

    def snapshot(self) -> events.AgentSnapshot:
        body, pursuit = self.body, self.will.pursuit
        return events.AgentSnapshot(
            body.commons.stream.t,
            body.report.agent,
            body.wiring.domain,
            body.facts.state,
            self.will.decided,
            pursuit.position if pursuit else None,
            pursuit.performance.started if pursuit and pursuit.performance else None,
            self.modes.mode,
            self.stopped,
            body.memory.traces() if body.wiring.parts.retentions else (),
            pursuit.itinerary.claims() if pursuit and pursuit.itinerary else {},
            self._restraints(),
            self.will.repertoire.reweighings(),
            body.senses.schedules(),
            TickInterval(self._every, body.phase) if self._every else None,
        )

    def restraints_changed(self) -> None:
        self.body.report.restraints_changed()

    def report_restraints(self) -> None:
        reweighings = self.will.repertoire.reweighings()
        self.body.report(events.RestrictionsChanged, self._restraints(), reweighings)

    def rewire(self, wiring: CompiledBrain) -> None:
        """Go on with an edited domain, and plan afresh."""
        body, domain, mode = self.body, wiring.domain, self.modes.mode
        self.interrupt(EndReason(Reason.MANUAL, "the domain was reloaded"))
        body.wiring = wiring
        body.facts.lay_out(migrate_state(body.facts.state, domain), wiring.columns)
        body.expire(lambda _: True)
        self.will.forget()
        if mode not in domain.modes:
            self.modes.enter(domain.initial_mode)
        body.report.stream.publish(self.snapshot())
        body.report(events.Noted, f"the domain {domain.name} was reloaded")

    def _restraints(self) -> tuple[Restriction, ...]:
        commons = self.body.commons
        t, found = commons.stream.t, self.will.repertoire.restraints(commons.stream.t)
        for bar, rest in (
            (RestrictionKind.RETRY, self.will.chooser.retry),
            (RestrictionKind.FAULT, self._fault),
        ):
            if rest is not None and t < rest.until:
                found.append(Restriction(bar, since=rest.since, until=rest.until))
        if self in commons.queue.overdue:
            found.append(Restriction(RestrictionKind.QUEUE, since=commons.queue.overdue[self]))
        return tuple(found)

    def _change_mode(self, transition: ModeTransition) -> None:
        body, mode = self.body, self.body.wiring.domain.modes[transition.to]
        when = to_source(all_of(transition.when))
        body.report(events.ModeChanged, mode.name, self.modes.mode or "", when)
        self.modes.enter(mode.name)
        self.interrupt(EndReason(Reason.MODE_CHANGED, mode.name))
        try:
            body.facts.apply(body.wiring.real(mode.on_enter), Context(body.owner), mode.name)
        except UndefinedError as error:
            raise CallbackError(f"`on_enter` of {mode.name} has no value: {error}") from None

    def _recover(self, raised: Exception, t: float) -> None:
        """Report it, and rest for longer each time that it happens again at once."""
        error = as_callback_error(raised)
        _log.error("%s: %s", self.body.report.agent, error, exc_info=error.__cause__)
        self.body.report(events.CallableFailed, str(error))
        self.interrupt(EndReason(Reason.ABORTED, str(error)))
        if self._fault is None or t > self._fault.until + max(1.0, self._every):
            self._fault = Backoff()
        self._fault.fail(t)
        self.restraints_changed()
        self._wake = max(self._wake, self._fault.until)

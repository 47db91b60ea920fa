"""An agent's plan: how one is taken up, followed, questioned and left."""

from typing import Final

from goap.agent import events
from goap.agent.blocked_goals import report_blocked_goals
from goap.agent.body import Body
from goap.agent.chooser import Chooser, Choosing
from goap.agent.doubts import Doubts
from goap.agent.events import Reason
from goap.agent.itinerary import Itinerary
from goap.agent.pursuit import Ending, Pursuit
from goap.agent.repertoire import Repertoire
from goap.agent.scouting import with_holders
from goap.model.casting import Withheld
from goap.model.domain import Limits
from goap.model.errors import CallbackError
from goap.model.values import UndefinedError
from goap.search.decision import Decision, Verdict
from goap.search.result import Plan

_IDLE: Final = Ending(Reason.NO_PLAN)
_GOAL_ENDINGS: Final = (Reason.GOAL_COMPLETED, Reason.GOAL_NO_LONGER_VALID)


class Will:
    __slots__ = (
        "_announced", "_blocked", "_body", "_cause", "_choosing", "_doubts", "chooser", "decided",
        "decision", "pending", "pursuit", "repertoire", "spent",
    )  # fmt: skip

    def __init__(self, body: Body, repertoire: Repertoire, limits: Limits) -> None:
        self.repertoire = repertoire
        self.chooser = Chooser(body, repertoire, limits)
        self.pursuit: Pursuit | None = None
        self.decided: events.Decided | None = None
        """The latest choice that was acted on."""
        self.decision: Decision | None = None
        """The latest table, perhaps of a review that changed nothing."""
        self.pending: Ending | None = None
        """What the game has asked for. It is done in the next tick, unless the plan ends first."""
        self.spent = 0
        """Expansions, in its latest turn."""
        self._body = body
        self._doubts = Doubts(body)
        self._choosing: Choosing | None = None
        self._cause = _IDLE
        """Why the next choice will be made."""
        self._announced: str | None = None
        self._blocked: tuple[str, ...] = ()
        """The goals that have been reported as blocked."""

    def act(self, dt: float, t: float) -> bool:
        """Follow the plan for one tick. True if a choice is wanted."""
        pursuit = self.pursuit
        if pursuit is not None:
            ending = pursuit.advance(dt)
            if ending is None and pursuit.performance is None:
                ending = self._doubts.between_steps(pursuit)
                if ending is None and t < self._doubts.due:
                    ending = pursuit.start()
            if ending is None:
                return t >= self._doubts.due and pursuit.interruptible
            self.end(ending)
        return self._choosing is not None or self.chooser.due(t)

    def deliberate(self, mode: str | None, expansions: int, t: float) -> bool:
        """Go on with the choice. True once it is made, and has been acted on."""
        self.spent = 0
        self._body.sense()  # The other agents have run since this one did.
        choosing = self._choosing = self._choosing or self._begin(mode, t)
        before = choosing.selection.expanded
        try:
            decision = choosing.selection.advance(expansions)
        finally:
            self.spent = choosing.selection.expanded - before
        if decision is not None:
            self._body.commons.count(choosing.selection, decision)
            self._choosing, self.decision, self.chooser.once = None, decision, None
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
        self._choosing = None
        self.chooser.reconsider()

    def forget(self) -> None:
        """The agent has no plan, and a domain in which its earlier choices mean nothing."""
        self.decided = self.decision = self._announced = None
        self._blocked = ()
        self.repertoire.fit(self._body.wiring.domain)
        self.chooser.start_afresh()

    def end(self, ending: Ending) -> None:
        """Stop following the plan, if there is one."""
        pursuit, self.pursuit, self._cause = self.pursuit, None, ending
        body, self.pending = self._body, None
        self.rethink()
        if ending.reason in _GOAL_ENDINGS:
            self.chooser.hold(None, None, body.commons.stream.t)
        if pursuit is None:
            return
        preempted = ending.reason is Reason.HIGHER_PRIORITY_GOAL
        why = f"{ending.detail} took over" if preempted else ending.detail
        pursuit.abandon(why or ending.reason.value)
        goal = pursuit.plan.goal or ""
        if ending.reason is not Reason.GOAL_COMPLETED:
            body.report(events.PlanInvalidated, goal, ending.reason, ending.detail)
            return
        body.report(events.PlanCompleted, goal)
        try:
            body.facts.apply(pursuit.purpose.then, pursuit.context(-1), goal)
        except UndefinedError as error:
            raise CallbackError(f"`then` of {goal} has no value: {error}") from None
        body.run_hooks(goal, pursuit.purpose.hooks)

    def _begin(self, mode: str | None, t: float) -> Choosing:
        if self.pursuit is None:
            return self.chooser.begin(mode, t)
        if not self._doubts.weighs_rivals(t):
            return self.chooser.begin(mode, t, only=self.pursuit.plan.goal)
        return self.chooser.begin(mode, t, margin=self._body.wiring.domain.replan.switch_margin)

    def _conclude(self, choosing: Choosing, decision: Decision, t: float) -> None:
        plan = decision.plan
        if plan.cost is None:
            self._publish(choosing, decision, t)
            self.chooser.give_up(choosing, t)
            self._announced = None
            if plan.goal is not None:
                self._body.report(events.PlanFailed, plan.goal, plan.status)
        elif pursuit := self._prepared(plan, choosing):
            self._take_up(pursuit, choosing, decision, t)

    def _reconsider(self, old: Pursuit, choosing: Choosing, decision: Decision, t: float) -> None:
        if not old.interruptible:
            return
        ending = self._doubts.verdict(old, decision, choosing.t)
        self._doubts.reviewed(t)
        if ending is not None and (new := self._prepared(decision.plan, choosing)):
            self.end(ending)
            self._take_up(new, choosing, decision, t)
        elif old.performance is None and (ending := old.review() or old.start()):
            self.end(ending)

    def _prepared(self, plan: Plan, choosing: Choosing) -> Pursuit | None:
        """None if the world has moved on since the search began, or a rival has its target."""
        body, chooser = self._body, self.chooser
        itinerary = None if choosing.scene is None else Itinerary(body, plan, choosing.scene)
        held = chooser.start if plan.goal == chooser.goal else None
        pursuit = Pursuit(body, self.repertoire, plan, held or choosing.selection.state, itinerary)
        if itinerary is not None and not itinerary.is_free():
            return None
        stale = choosing.revision != body.facts.revision or choosing.t != body.commons.stream.t
        return None if stale and pursuit.review() else pursuit

    def _take_up(self, pursuit: Pursuit, choosing: Choosing, decision: Decision, t: float) -> None:
        plan, report, reason = pursuit.plan, self._body.report, self._cause.reason
        goal = plan.goal or ""
        self._publish(choosing, decision, t)
        self.chooser.hold(goal, choosing.selection.state, t)
        self.chooser.reconsider()
        if goal != self._announced:
            self._announced = goal
            report(events.GoalChanged, goal)
        bound = None if plan.optimal else plan.bound
        report(events.PlanStarted, goal, plan.steps, plan.cost or 0.0, reason, bound)
        self.pursuit = pursuit
        self._doubts.restart(t)
        if pursuit.itinerary is not None:
            pursuit.itinerary.claim()
        if ending := pursuit.review() or pursuit.start():
            self.end(ending)

    def _publish(self, choosing: Choosing, decision: Decision, t: float) -> None:
        report, selection = self._body.report, choosing.selection
        (reason, detail), self._cause = self._cause, _IDLE
        records = selection.records() if report.stream.subscribers else {}
        self.decided = events.Decided(
            t,
            report.agent,
            reason,
            detail,
            selection.state,
            decision,
            records,
            self.chooser.goal,
            withheld=self._withheld(choosing, decision) if report.stream.subscribers else (),
        )
        report.stream.publish(self.decided)

    def _withheld(self, choosing: Choosing, decision: Decision) -> tuple[Withheld, ...]:
        if (scene := choosing.scene) is None or not scene.barred:
            return ()
        planless = any(row.verdict is Verdict.NO_PLAN for row in decision.rows)
        missed = planless or not all(scene.offers.values())
        return with_holders(self._body, scene.barred) if missed else ()

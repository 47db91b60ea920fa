"""An agent's plan: how one is taken up, followed, questioned and left."""

from typing import Final, TypeAlias

from goap.agent import events
from goap.agent.blocked_goals import report_blocked_goals
from goap.agent.body import Body
from goap.agent.chooser import NO_LIMITS, Chooser, Choosing
from goap.agent.doubts import Doubts
from goap.agent.events import Reason
from goap.agent.goal_watcher import GoalWatcher
from goap.agent.itinerary import Itinerary
from goap.agent.pursuit import Ending, Pursuit
from goap.agent.repertoire import Repertoire
from goap.agent.scouting import with_holders
from goap.model.casting import Withheld
from goap.model.domain import Limits
from goap.model.errors import CallbackError
from goap.model.state import Context, State
from goap.model.values import UndefinedError
from goap.search.decision import Decision, Verdict
from goap.search.result import Plan

_IDLE: Final = Ending(Reason.NO_PLAN)
_COMPLETED, _PREEMPTED = Reason.GOAL_COMPLETED, Reason.HIGHER_PRIORITY_GOAL
_GOAL_ENDINGS: Final = (_COMPLETED, Reason.GOAL_NO_LONGER_VALID)

_Unreported: TypeAlias = tuple[float, Ending, State, Decision, str | None]
"""What a `Decided` event is made from, if a snapshot needs one that had no subscriber."""


class Will:
    __slots__ = (
        "_announced", "_blocked", "_body", "_cause", "_choosing", "_decided", "_doubts",
        "_postponed", "_watcher", "chooser", "decision", "pending", "pursuit", "repertoire",
        "spent",
    )  # fmt: skip

    def __init__(self, body: Body, repertoire: Repertoire, limits: Limits) -> None:
        self.repertoire = repertoire
        self.chooser = Chooser(body, repertoire, limits)
        self.pursuit: Pursuit | None = None
        self._decided: events.Decided | _Unreported | None = None
        self.decision: Decision | None = None
        """The latest table, perhaps of a review that changed nothing."""
        self.pending: Ending | None = None
        """What the game has asked for. It is done in the next tick, unless the plan ends first."""
        self.spent = 0
        """Expansions, in its latest turn."""
        self._body = body
        self._doubts = Doubts(body)
        self._watcher = GoalWatcher(body, repertoire)
        self._choosing: Choosing | None = None
        self._postponed: Choosing | None = None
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
            if selection.planless or self._blocked:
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

    def end(self, ending: Ending) -> None:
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

    def _begin(self, mode: str | None, t: float) -> Choosing:
        body = self._body
        if self.pursuit is None:
            return self.chooser.begin(body.facts.state, mode, t)
        if not self._doubts.weighs_rivals(t):
            return self.chooser.begin(self.state, mode, t, only=self.pursuit.plan.goal)
        return self.chooser.begin(self.state, mode, t, body.wiring.domain.replan.switch_margin)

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

    def _prepared(self, plan: Plan, choosing: Choosing) -> Pursuit | None:
        """None if the world has moved on since the search began, or a rival has its target."""
        body, chooser = self._body, self.chooser
        itinerary = None if choosing.scene is None else Itinerary(body, plan, choosing.scene)
        context = chooser.context
        if plan.goal != chooser.goal:
            context = Context(body.owner, choosing.selection.state)
        pursuit = Pursuit(body, self.repertoire, plan, context, itinerary)
        if itinerary is not None and not itinerary.is_free():
            return None
        stale = choosing.revision != body.facts.revision or choosing.t != body.commons.stream.t
        return None if stale and not pursuit.can_start(self.state) else pursuit

    def _take_up(self, pursuit: Pursuit, choosing: Choosing, decision: Decision, t: float) -> None:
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

    def _publish(self, choosing: Choosing, decision: Decision, t: float) -> None:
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

    def _withheld(self, choosing: Choosing, decision: Decision) -> tuple[Withheld, ...]:
        if (scene := choosing.scene) is None or not scene.barred:
            return ()
        planless = any(row.verdict is Verdict.NO_PLAN for row in decision.rows)
        missed = planless or not all(scene.offers.values())
        return with_holders(self._body, scene.barred) if missed else ()

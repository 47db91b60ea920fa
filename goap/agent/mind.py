"""One agent's tick: sense, act on the plan, and choose another once that has ended."""

import logging
from typing import Final

from goap.agent import events
from goap.agent.backoff import Backoff
from goap.agent.blackboard import Blackboard
from goap.agent.brain import Wiring
from goap.agent.chooser import Chooser
from goap.agent.events import Reason
from goap.agent.pursuit import Ending, Pursuit
from goap.agent.reporting import Reporter
from goap.model.errors import CallbackError
from goap.model.state import State
from goap.model.values import UndefinedError
from goap.search.record import SearchRecord
from goap.search.result import Plan

_log: Final = logging.getLogger("goap")
_IDLE: Final = Ending(Reason.NO_PLAN)


class Mind:
    """Joins the parts. It chooses at most once a tick, so no domain can make a tick endless."""

    def __init__(self, wiring: Wiring, owner: object, state: State, report: Reporter) -> None:
        self.facts = Blackboard(
            state, owner, wiring.bindings, report, keep_promises=wiring.keep_promises
        )
        self.chooser = Chooser(wiring.domain, owner)
        self.pursuit: Pursuit | None = None
        self.decided: events.Decided | None = None
        self.replan_wanted = False
        self._wiring = wiring
        self._report = report
        self._cause = _IDLE
        """Why the next choice will be made."""
        self._last_goal: str | None = None
        self._fault: Backoff | None = None

    def tick(self, dt: float) -> None:
        t = self._report.stream.t
        if self._fault is not None and t < self._fault.until:
            return
        try:
            self._think(dt, t)
        except CallbackError as error:
            _log.exception("%s: a callable raised", self._report.agent)
            self._report(events.CallableFailed, str(error))
            self.end(Ending(Reason.ABORTED, str(error)))
            self._fault = self._fault or Backoff()
            self._fault.extend(t)
        else:
            self._fault = None

    def end(self, ending: Ending) -> None:
        """Stop following the plan, if there is one."""
        pursuit, self.pursuit, self._cause = self.pursuit, None, ending
        self.chooser.reconsider()
        if pursuit is None:
            return
        pursuit.cancel(ending.detail or ending.reason.value)
        goal = pursuit.goal
        if ending.reason in (Reason.GOAL_COMPLETED, Reason.GOAL_NO_LONGER_VALID):
            self.chooser.drop_goal()
        if ending.reason is not Reason.GOAL_COMPLETED:
            self._report(events.PlanInvalidated, goal.name, ending.reason, ending.detail)
            return
        self._report(events.PlanCompleted, goal.name)
        try:
            self.facts.apply(goal.then, pursuit.context, goal.name)
        except UndefinedError as error:
            _log.error("%s: `then` of %s has no value: %s", self._report.agent, goal.name, error)

    def snapshot(self) -> events.Snapshot:
        pursuit = self.pursuit
        return events.Snapshot(
            self._report.stream.t,
            self._report.agent,
            self._wiring.domain,
            self.facts.state,
            self.decided,
            pursuit.position if pursuit else None,
            pursuit.performance.started if pursuit and pursuit.performance else None,
        )

    def _think(self, dt: float, t: float) -> None:
        self.facts.sense()
        if self.replan_wanted:
            self.replan_wanted = False
            self.end(Ending(Reason.MANUAL))
        elif self.pursuit is not None and (ending := self.pursuit.advance(dt)):
            self.end(ending)
        if self.pursuit is not None:
            return
        if self._cause is not _IDLE:
            self.facts.sense()  # A behaviour that failed or was cancelled may have left its mark.
        if self.chooser.due(self.facts.state, t):
            self.pursuit = self._choose(t)
            if self.pursuit is not None and (ending := self.pursuit.advance(0.0)):
                self.end(ending)

    def _choose(self, t: float) -> Pursuit | None:
        state, stream = self.facts.state, self._report.stream
        decision, searches = self.chooser.choose(state, t)
        cause, self._cause = self._cause, _IDLE
        records = {
            goal: SearchRecord.of(search) for goal, search in searches.items() if stream.subscribers
        }
        self.decided = events.Decided(
            t, self._report.agent, cause.reason, cause.detail, state, decision, records
        )
        stream.publish(self.decided)
        return self._take_up(decision.plan, cause.reason)

    def _take_up(self, plan: Plan, reason: Reason) -> Pursuit | None:
        last, self._last_goal = self._last_goal, self.chooser.goal
        if plan.goal is None:
            return None
        if plan.cost is None:
            self._report(events.PlanFailed, plan.goal, plan.status)
            return None
        if plan.goal != last:
            self._report(events.GoalChanged, plan.goal)
        self._report(events.PlanStarted, plan.goal, plan.steps, plan.cost, reason)
        wiring, chooser = self._wiring, self.chooser
        goal = wiring.domain.goals[plan.goal]
        return Pursuit(
            goal, plan.steps, chooser.context, wiring, self.facts, chooser.setbacks, self._report
        )

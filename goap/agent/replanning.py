"""Decides when an agent reviews a plan that could still go on, and whether to replace that plan.

A review is due on the domain's timers, when another goal becomes open, and when a goal that had no
plan may have one. Three rules keep the last two from causing dithering. A goal does not take over
if:

1. the plan's own effects opened it, and its plan would undo all the progress made so far;
2. the plan's own effects opened it again, and the plan has got no further than the last time;
3. it had no plan because of a back-off, and that action has failed after every retry.

A reload also causes a review. It replaces the plan only if the edit is what makes another win: the
domain from before the edit must choose differently in the same state.
"""

import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Final

from goap.agent.context import AgentContext
from goap.agent.domain_edit import DomainEdit
from goap.agent.events import Reason
from goap.agent.executor import GOAL_INDEX, EndReason, PlanExecutor
from goap.agent.goal_selector import GoalSelector, PendingSelection
from goap.agent.goal_watcher import BlockedGoalWatcher, GoalWatcher
from goap.agent.timers import next_due
from goap.expr.terms import reads
from goap.expr.values import Value, format_value
from goap.search.decision import Decision
from goap.search.replan_rules import preempting_goal, remaining_cost

RELOADED: Final = EndReason(Reason.MANUAL, "the domain was reloaded")
_EMPTY: Final[Mapping[Any, Any]] = MappingProxyType({})


class ReplanPolicy:
    """Decides when to reconsider the running plan, and whether a new plan may replace it."""

    __slots__ = (
        "_agent", "_before_edit", "_cheaper_due", "_goal_opened", "_preempt_due", "_requested_at",
        "_steps_left", "blocked", "ignored", "review_due", "rivals",
    )  # fmt: skip

    def __init__(self, agent: AgentContext) -> None:
        self.rivals = GoalWatcher(agent)
        self.blocked = BlockedGoalWatcher(agent)
        self.review_due = math.inf
        """When the next review is due. It then waits until the plan can be interrupted."""
        self._agent = agent
        self._preempt_due = self._cheaper_due = self._requested_at = math.inf
        self._goal_opened = False
        """True if the requested review is for a goal that has opened, and not only a retry."""
        self.ignored: Mapping[str, str] = _EMPTY
        """The goals that may not take over from this plan, each with the reason."""
        self._steps_left: Mapping[tuple[str, str], int] = _EMPTY
        """By goal and rival: the steps that were left when the rival took over, for rule 2."""
        self._before_edit: GoalSelector | None = None
        """From a reload until its review: the selector with the domain from before."""

    def restart(self, pending: PendingSelection, decision: Decision, t: float) -> None:
        """Start the timers and the watchers for a new plan."""
        replan = self._agent.brain.domain.replan
        self._preempt_due = self._cheaper_due = self._requested_at = self.review_due = math.inf
        self._goal_opened = False
        if replan.preempt_every is not None or replan.cheaper_every is not None:
            self._preempt_due = self._cheaper_due = t
            self._restart_timers(t)
        self.rivals.restart(pending, decision)
        self.blocked.restart(pending, decision, t)

    def change_domain(self, edit: DomainEdit, before: GoalSelector) -> None:
        """Ask to review the plan after a reload. `before` still has the old domain."""
        t, self._before_edit = self._agent.stream.t, self._before_edit or before
        self.ignored = {goal: why for goal, why in self.ignored.items() if edit.has_goal(goal)}
        self.rivals.change_domain(edit)
        self.blocked.change_domain(edit)
        if edit.old.replan != edit.new.replan:
            self._preempt_due = self._cheaper_due = t
            self._restart_timers(t)
        self.request_review(t)

    def goals_changed(self) -> None:
        """Look at the other goals again in the next tick."""
        self.rivals.goals_changed()
        self.blocked.check_soon()

    def goal_opened(self, t: float) -> bool:
        """Ask to review the plan, as another goal is now wanted. Return False if already asked."""
        is_first, self._goal_opened = not self._goal_opened, True
        if self.ignored:
            domain = self._agent.brain.domain
            still_open = {domain.goal(name).name for name in self.rivals.opened_by_plan}
            self.ignored = {goal: why for goal, why in self.ignored.items() if goal in still_open}
            self._agent.report.restrictions_changed()
        self.request_review(t)
        return is_first

    def request_review(self, t: float) -> None:
        self._requested_at, self.review_due = t, min(self.review_due, t)

    def review_finished(
        self, executor: PlanExecutor, pending: PendingSelection, decision: Decision, t: float
    ) -> None:
        """Note that a review kept the plan. A request made since it began still stands."""
        if self._requested_at <= pending.t:
            self._requested_at, self._goal_opened = math.inf, False
        new, current = decision.plan, executor.plan
        is_whole_plan = not executor.index and new.steps == current.steps
        if self._before_edit and is_whole_plan and new.goal == current.goal:
            executor.plan = new  # It has the edited cost.
        self._before_edit = None
        self._restart_timers(t)
        self.blocked.restart(pending, decision, t)

    def reviews_other_goals(self, t: float) -> bool:
        """Return False if the review that is due only looks for a cheaper plan."""
        return t >= self._preempt_due or self._requested_at < math.inf

    def ignored_goals(self, t: float) -> Mapping[str, str]:
        """Return the goals that this review skips, with reasons; none if `preempt_every` is due."""
        return _EMPTY if t >= self._preempt_due else self.ignored

    def plan_ended(self) -> None:
        """Let all goals compete again, and forget the review of an edit."""
        self._before_edit = None
        if self.ignored:
            self.ignored = _EMPTY
            self._agent.report.restrictions_changed()

    def forget_takeovers(self, goal: str | None) -> None:
        """Forget which other goals interrupted `goal`, because the agent is done with it."""
        if self._steps_left:
            self._steps_left = {key: n for key, n in self._steps_left.items() if key[0] != goal}

    def forget_closed_goals(self, decision: Decision) -> None:
        """Forget the interruptions of each goal that is now irrelevant or met."""
        if self._steps_left:
            still_open = {row.goal for row in decision.rows if row.is_open}
            self._steps_left = {k: n for k, n in self._steps_left.items() if k[0] in still_open}

    def check_between_steps(self, executor: PlanExecutor) -> EndReason | None:
        """Return a reason to end the plan under `check_ahead` or `on_sensor_refresh`, if any."""
        replan, facts = self._agent.brain.domain.replan, self._agent.facts
        if replan.check_ahead and isinstance(fault := self._remaining_cost(executor), str):
            return EndReason(Reason.PLAN_BROKEN, fault)
        if replan.on_sensor_refresh and facts.external_revision != executor.external_revision:
            return EndReason(Reason.SENSOR_REFRESH)
        return None

    def is_broken(self, executor: PlanExecutor) -> bool:
        """Return True if the remaining steps no longer reach the goal."""
        return isinstance(self._remaining_cost(executor), str)

    def reason_to_replace(
        self, executor: PlanExecutor, pending: PendingSelection, decision: Decision
    ) -> EndReason | None:
        """Return why the plan that a review chose should replace the running one, or None."""
        new, t, before = decision.plan, pending.t, self._before_edit
        is_other_goal = new.goal != executor.plan.goal
        if is_other_goal:
            is_unblocked = self._requested_at < math.inf and self.blocked.has_plan_in(decision)
            may_switch = t >= self._preempt_due or self._goal_opened or is_unblocked
        else:
            may_switch = t >= self._cheaper_due
        if new.cost is None or not (may_switch or before):
            return None
        end = self._advantage(executor, decision)
        if end is None or may_switch or before is None:
            return end
        old = before.repeat(pending, self.ignored)
        is_same = old.goal == new.goal and (is_other_goal or old.steps == new.steps)
        return None if is_same else RELOADED

    def approve_switch(self, current: PlanExecutor, new: PlanExecutor, t: float) -> bool:
        """Return True if `new` may replace `current`. If not, later reviews ignore its goal."""
        goal, rival = current.plan.goal or "", new.plan.goal or ""
        if rival == goal or t >= self._preempt_due:
            return True
        why, steps_left = None, len(current.steps) - current.index
        if rival in self.rivals.opened_by_plan:
            if self._undoes_progress(current, new):
                why = f"it would undo the progress towards {goal}"
            elif steps_left >= self._steps_left.get((goal, rival), math.inf):
                why = f"{goal} has got no further since it last took over"
            else:
                self._steps_left = {**self._steps_left, (goal, rival): steps_left}
        elif rival in self.blocked.goals:
            failing = filter(self._agent.availability.keeps_failing, new.plan.steps)
            why = next((f"{step} keeps failing" for step in failing), None)
        if why is not None:
            self.ignored = {**self.ignored, new.goal.goal.name: why}
            self._agent.report.restrictions_changed()
        return why is None

    def _advantage(self, executor: PlanExecutor, decision: Decision) -> EndReason | None:
        """Return how the plan of `decision` is better than the running one, or None."""
        new, current = decision.plan, executor.plan
        if new.goal != current.goal:
            rival = preempting_goal(decision, current.goal)
            return None if rival is None else EndReason(Reason.HIGHER_PRIORITY_GOAL, rival.goal)
        if new.cost is None or new.steps == current.steps[executor.index :]:
            return None
        remaining = self._remaining_cost(executor)
        if isinstance(remaining, str):
            return EndReason(Reason.CHEAPER_PLAN, remaining)
        costs = f"{format_value(new.cost)} against {format_value(remaining)}"
        return EndReason(Reason.CHEAPER_PLAN, costs) if new.cost < remaining else None

    def _undoes_progress(self, current: PlanExecutor, new: PlanExecutor) -> bool:
        """Return True if `current` has made progress, and `new` would undo all of it.

        Progress is a change to a condition that the rest of the plan needs, and that was false when
        the plan started: either it holds now, or a fact that it reads has moved.
        """
        layout, start, now = (
            self._agent.brain.layout,
            self.rivals.plan_start,
            self._agent.facts.state,
        )
        after, undone = new.predict(current.state_if_cancelled(), len(new.steps)), []
        needs = [(current.goal.goal.wants, GOAL_INDEX)]
        needs += [(step.action.requires, i) for i, step in enumerate(current.steps)][
            current.index :
        ]
        for conditions, index in needs:
            context = current.context(index)
            for condition in start.unmet(conditions, context):
                if now.holds([condition], context):
                    undone.append(not after.holds([condition], context))
                else:
                    facts = layout.with_belief_inputs(reads(condition))
                    moved = (fact for fact in facts if now[fact] != start[fact])
                    undone += [_is_undone(start[fact], now[fact], after[fact]) for fact in moved]
        return bool(undone) and all(undone)

    def _restart_timers(self, t: float) -> None:
        replan, phase = self._agent.brain.domain.replan, self._agent.phase

        def restarted(due: float, every: float | None) -> float:
            return math.inf if every is None else due if t < due else next_due(t, every, phase)

        self._preempt_due = restarted(self._preempt_due, replan.preempt_every)
        self._cheaper_due = restarted(self._cheaper_due, replan.cheaper_every)
        self.review_due = min(self._preempt_due, self._cheaper_due, self._requested_at)

    def _remaining_cost(self, executor: PlanExecutor) -> float | str:
        agent, plan = self._agent, executor.plan
        steps = (
            (plan.steps[index], executor.steps[index].action, executor.context(index))
            for index in range(executor.index, len(plan.steps))
        )
        goal = plan.goal or "", executor.goal.goal, executor.context(GOAL_INDEX)
        running = executor.running is not None
        return remaining_cost(
            agent.brain.domain, agent.facts.state, steps, goal, first_is_running=running
        )


def _is_undone(start: Value, now: Value, after: Value) -> bool:
    """Return True if `after` undoes a fact's change from `start` to `now`, or goes further back."""
    if (
        isinstance(start, int | float)
        and isinstance(now, int | float)
        and isinstance(after, int | float)
    ):
        return (after - start) * (now - start) <= 0
    return after == start

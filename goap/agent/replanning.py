"""Decides when an agent reviews a plan that could still go on, and whether to replace that plan.

A goal is *open* if it is relevant, unmet and not cooling down. A *rival* is a goal that could beat
the running plan.
"""

import math
from collections.abc import Container, Iterator
from contextlib import suppress
from typing import Final

from goap.agent.compiled_brain import BoundGoal, GoalGroup
from goap.agent.context import AgentContext
from goap.agent.events import Reason
from goap.agent.executor import GOAL_INDEX, EndReason, PlanExecutor
from goap.agent.goal_selector import PendingSelection
from goap.agent.targets import provided_targets
from goap.agent.timers import next_due
from goap.expr.values import UndefinedError, Value, format_value
from goap.model.declarations import SelectionRule
from goap.model.state import NO_CONTEXT, Context, Frame
from goap.model.targets import CandidateSet, Point, variant_name
from goap.search.decision import Decision
from goap.search.replan_rules import preempting_goal, remaining_cost

POLL_SECONDS: Final = 0.1
"""How often a rival is tested if it depends on a callable or on targets, and not only on facts."""


class ReplanPolicy:
    """Applies the domain's `replan` settings to the running plan."""

    __slots__ = ("_agent", "_cheaper_due", "_preempt_due", "_requested_at", "review_due")

    def __init__(self, agent: AgentContext) -> None:
        self._agent = agent
        self._preempt_due = self._cheaper_due = self._requested_at = math.inf
        self.review_due = math.inf
        """When the next review is due. It then waits until the plan can be interrupted."""

    def restart(self, t: float) -> None:
        """Start the timers for a new plan."""
        replan = self._agent.brain.domain.replan
        self._preempt_due = self._cheaper_due = self._requested_at = self.review_due = math.inf
        if replan.preempt_every is not None or replan.cheaper_every is not None:
            self._preempt_due = self._cheaper_due = t
            self.review_finished(t, t)

    def request_review(self, t: float) -> bool:
        """Make a review of all goals due now. Return False if one was already requested."""
        is_first = self._requested_at == math.inf
        self._requested_at, self.review_due = t, min(self.review_due, t)
        return is_first

    def review_finished(self, began: float, t: float) -> None:
        """Restart the timers that have expired. A request made since `began` still stands."""
        replan, phase = self._agent.brain.domain.replan, self._agent.phase

        def restarted(due: float, every: float | None) -> float:
            return math.inf if every is None else due if t < due else next_due(t, every, phase)

        self._preempt_due = restarted(self._preempt_due, replan.preempt_every)
        self._cheaper_due = restarted(self._cheaper_due, replan.cheaper_every)
        if self._requested_at <= began:
            self._requested_at = math.inf
        self.review_due = min(self._preempt_due, self._cheaper_due, self._requested_at)

    def reviews_other_goals(self, t: float) -> bool:
        """Return False if the review that is due only looks for a cheaper plan."""
        return t >= self._preempt_due or self._requested_at < math.inf

    def check_between_steps(self, executor: PlanExecutor) -> EndReason | None:
        """Return a reason to end the plan under `check_ahead` or `on_sensor_refresh`, if any."""
        replan, facts = self._agent.brain.domain.replan, self._agent.facts
        if replan.check_ahead and isinstance(fault := self._remaining_cost(executor), str):
            return EndReason(Reason.PLAN_BROKEN, fault)
        if replan.on_sensor_refresh and facts.external_revision != executor.external_revision:
            return EndReason(Reason.SENSOR_REFRESH)
        return None

    def reason_to_replace(
        self, executor: PlanExecutor, decision: Decision, t: float
    ) -> EndReason | None:
        """Return why the plan that a review chose should replace the running one, or None."""
        new, current = decision.plan, executor.plan
        if new.cost is None:
            return None
        if new.goal != current.goal:
            rival = preempting_goal(decision, current.goal) if self.reviews_other_goals(t) else None
            return None if rival is None else EndReason(Reason.HIGHER_PRIORITY_GOAL, rival.goal)
        if t < self._cheaper_due or new.steps == current.steps[executor.index :]:
            return None
        remaining = self._remaining_cost(executor)
        if isinstance(remaining, str):
            return EndReason(Reason.CHEAPER_PLAN, remaining)
        costs = f"{format_value(new.cost)} against {format_value(remaining)}"
        return EndReason(Reason.CHEAPER_PLAN, costs) if new.cost < remaining else None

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


class GoalWatcher:
    """Notices when a rival of the running plan becomes open.

    Call `rival_opened` when a fact in the mask `inputs` has changed, and from the time `check_due`.
    The rivals are found at the first such call, because many plans never need them.
    """

    __slots__ = (
        "_agent", "_decision", "_frame", "_last_flags", "_mode", "_open", "_plan_start", "_rivals",
        "check_due", "inputs",
    )  # fmt: skip

    def __init__(self, agent: AgentContext) -> None:
        self.inputs = 0
        self.check_due = math.inf
        self._agent = agent
        self._plan_start = agent.brain.domain.initial
        self._mode: str | None = None
        self._decision: Decision
        self._frame: Frame
        self._rivals: GoalGroup | None = None
        self._last_flags: tuple[bool, ...] = ()
        """For each rival, whether it was open at the last check. It lets most checks end early."""
        self._open: tuple[str, ...] | None = None
        """The goals and variants that were open when last seen; None if `_decision` tells."""

    def restart(self, pending: PendingSelection, decision: Decision) -> None:
        """Start to watch for a new plan. A cheaper plan for the same goal keeps the same rivals."""
        self._plan_start = pending.selection.state
        if not pending.has_all_goals:
            return
        brain = self._agent.brain
        self._decision, self._mode, self._open = decision, pending.mode, None
        self.inputs, self.check_due, self._rivals = brain.goal_inputs, math.inf, None
        if brain.always_poll or self._agent.availability.has_cooldowns:
            self.goals_changed()
        if pending.candidates is not None and brain.always_poll:
            self._open = (*self._last_open(), *self._skipped_variants(pending.candidates))

    def goals_changed(self) -> None:
        """Find the rivals again in the next tick."""
        if self._agent.brain.domain.replan.on_new_goal:
            self.check_due, self._rivals = 0.0, None

    def rival_opened(self, executor: PlanExecutor, t: float) -> bool:
        """Return True if a rival has opened since the last call, but not by the plan's effects."""
        rivals = self._rivals
        if rivals is None or t >= self.check_due:
            rivals = self._find_rivals(executor, t)
        frame = self._frame
        if not rivals.must_poll:
            if (flags := rivals.open_flags(frame)) == self._last_flags:
                return False
            self._last_flags = flags
        before, opened = set(self._last_open()), False
        now = self._last_open_except({rival.goal.name for rival in rivals.goals})
        for rival in rivals.goals:
            now += (names := self._open_variants(rival, frame))
            if new := set(names) - before:
                opened = opened or not new <= self._opened_by_plan(rival, executor)
        self._open = now
        return opened

    def _find_rivals(self, executor: PlanExecutor, t: float) -> GoalGroup:
        agent, brain = self._agent, self._agent.brain
        unavailable = agent.availability.unavailable_goals(t)
        of_other_modes = brain.domain.excluded_by_mode(self._mode)[1]
        to_beat = self._priority_to_beat(executor)
        goals = tuple(
            goal
            for name, goal in brain.goals.items()
            if goal.max_priority > to_beat and name != executor.goal.goal.name
            if name not in of_other_modes and name not in unavailable
        )
        if unavailable:
            self._open = self._last_open_except(unavailable)
        self._rivals = rivals = brain.goal_group(goals)
        self._frame, self._last_flags = agent.facts.frame(NO_CONTEXT), ()
        self.inputs, self.check_due = rivals.inputs, agent.availability.next_expiry(t)
        if rivals.must_poll:
            self.check_due = min(self.check_due, next_due(t, POLL_SECONDS, agent.phase))
        return rivals

    def _priority_to_beat(self, executor: PlanExecutor) -> float:
        """Return the priority that a goal must exceed to win, even with a plan that is free."""
        brain, chosen = self._agent.brain, self._decision.chosen
        if (
            brain.domain.selection is SelectionRule.WEIGHTED
            or brain.config.bias is not None
            or self._agent.availability.goal_overrides
            or executor.goal.max_priority == math.inf
            or chosen is None
        ):
            return -math.inf
        return (chosen.score or 0.0) - chosen.bias

    def _last_open(self) -> tuple[str, ...]:
        if self._open is None:
            return tuple([row.goal for row in self._decision.rows if row.is_open])
        return self._open

    def _last_open_except(self, goals: Container[str]) -> tuple[str, ...]:
        domain = self._agent.brain.domain
        return tuple([name for name in self._last_open() if domain.goal(name).name not in goals])

    def _skipped_variants(self, candidates: CandidateSet) -> set[str]:
        """Return the variants that the decision left out. Their targets do not count as new."""
        goals = (goal for goal in self._agent.brain.domain.goals.values() if goal.target)
        known = {variant_name(goal.name, target) for goal in goals for target in candidates.known}
        return known.difference(row.goal for row in self._decision.rows)

    def _open_variants(self, rival: BoundGoal, frame: Frame) -> tuple[str, ...]:
        """Return the names of the rival's open variants, or its own name if it takes no target."""
        if not rival.must_poll:
            return (rival.goal.name,) if rival.is_open(frame) else ()
        variants = self._variants(rival)
        return tuple([name for name, each in variants if rival.is_open(Frame(frame.row, each))])

    def _variants(self, rival: BoundGoal) -> Iterator[tuple[str, Context]]:
        """Yield the name of each of the rival's variants, with the context for its conditions."""
        agent, goal = self._agent, rival.goal
        if not goal.target:
            yield goal.name, Context(agent.owner, locate=self._locate)
        for parameter, provider in agent.brain.providers.items():
            if parameter.declaration is goal:
                for name, target in provided_targets(agent, parameter.kind, provider).items():
                    if not parameter.missing_attribute(target):
                        context = Context(agent.owner, target=target, locate=self._locate)
                        yield variant_name(goal.name, name), context

    def _locate(self, name: Value) -> Point:
        """Return the position of the named target, or the agent's own if it has none."""
        agent = self._agent
        for parameter, provider in agent.brain.providers.items() if name is not None else ():
            target = provided_targets(agent, parameter.kind, provider).get(str(name))
            if target is not None and target.position:
                return target.position
        return agent.position()

    def _opened_by_plan(self, rival: BoundGoal, executor: PlanExecutor) -> set[str]:
        """Return the rival's variants that the plan's effects so far were predicted to open.

        A goal that took over for that would often undo the step, and the two would alternate.
        """
        start = state = self._plan_start
        with suppress(UndefinedError):
            for index, step in enumerate(executor.steps[: executor.index]):
                state = state.apply_effects(step.action.effects, executor.context(index))
            if executor.running is not None:
                sensed_effects = executor.steps[executor.index].sensed_effects
                state = state.apply_effects(sensed_effects, executor.context(executor.index))
        if state is start:
            return set()
        before, after = (self._open_variants(rival, Frame(each.row)) for each in (start, state))
        return set(after).difference(before)

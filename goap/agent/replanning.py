"""Notices when a goal becomes relevant while the agent follows a plan for another."""

import math
from collections.abc import Container, Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Final

from goap.agent.availability import Availability
from goap.agent.compiled_brain import BoundGoal, CompiledBrain
from goap.agent.context import AgentContext
from goap.agent.events import Reason
from goap.agent.executor import EndReason, PlanExecutor
from goap.agent.targets import candidates_of
from goap.agent.timers import next_due
from goap.expr.printer import to_source
from goap.expr.values import MICRO, UndefinedError, Value, format_value
from goap.model.declarations import SelectionRule
from goap.model.state import NO_CONTEXT, Context, Frame
from goap.model.targets import CandidateSet, Point, variant_name
from goap.search.decision import Decision, GoalRow
from goap.search.goal_queries import column_getter
from goap.search.replay import ActionRefusal, try_action

# MERGED: The reasons for leaving a plan that could still go on, and when they are looked for.


class ReplanPolicy:
    """The timers of one plan. A review that is due waits until the plan can be interrupted."""

    __slots__ = ("_body", "_cheaper", "_new_goal", "_preempt", "due")

    def __init__(self, body: AgentContext) -> None:
        self._body = body
        self._preempt = self._cheaper = self._new_goal = self.due = math.inf

    def restart(self, t: float) -> None:
        replan = self._body.wiring.domain.replan
        self._preempt = self._cheaper = self._new_goal = self.due = math.inf
        if replan.preempt_every is not None or replan.cheaper_every is not None:
            self._preempt = self._cheaper = t
            self.reviewed(t, t)

    def goal_opened(self, t: float) -> bool:
        """Make a review of all goals due. Returns False if an earlier goal has done so."""
        first = self._new_goal == math.inf
        self._new_goal, self.due = t, min(self.due, t)
        return first

    def reviewed(self, began: float, t: float) -> None:
        """Set the timers after a review. A goal that has opened since it `began` needs another."""
        replan, phase = self._body.wiring.domain.replan, self._body.phase

        def after(due: float, every: float | None) -> float:
            return math.inf if every is None else due if t < due else next_due(t, every, phase)

        self._preempt = after(self._preempt, replan.preempt_every)
        self._cheaper = after(self._cheaper, replan.cheaper_every)
        if self._new_goal <= began:
            self._new_goal = math.inf
        self.due = min(self._preempt, self._cheaper, self._new_goal)

    def weighs_rivals(self, t: float) -> bool:
        """Whether the review that is due looks at other goals."""
        return t >= self._preempt or self._new_goal < math.inf

    def between_steps(self, pursuit: PlanExecutor) -> EndReason | None:
        replan = self._body.wiring.domain.replan
        if replan.check_ahead and isinstance(fault := self._rest(pursuit), str):
            return EndReason(Reason.PLAN_BROKEN, fault)
        if replan.on_sensor_refresh and self._body.facts.news != pursuit.news:
            return EndReason(Reason.SENSOR_REFRESH)
        return None

    def verdict(self, pursuit: PlanExecutor, decision: Decision, t: float) -> EndReason | None:
        """Why the plan that a review chose should replace the running one, if it should."""
        winner = decision.chosen
        if winner is None or winner.plan is None or winner.plan.cost is None:
            return None
        if winner.goal != pursuit.plan.goal:
            held = next((row for row in decision.rows if row.goal == pursuit.plan.goal), None)
            beaten = held is None or beats(winner, held, decision.selection)
            rival = EndReason(Reason.HIGHER_PRIORITY_GOAL, winner.goal)
            return rival if beaten and self.weighs_rivals(t) else None
        if t < self._cheaper or winner.plan.steps == pursuit.plan.steps[pursuit.position :]:
            return None
        rest = self._rest(pursuit)
        if isinstance(rest, str):
            return EndReason(Reason.CHEAPER_PLAN, rest)
        saving = f"{format_value(winner.plan.cost)} against {format_value(rest)}"
        return EndReason(Reason.CHEAPER_PLAN, saving) if winner.plan.cost < rest else None

    def _rest(self, pursuit: PlanExecutor) -> float | str:
        """What the rest of the plan costs from here, or why it no longer reaches the goal."""
        state, units = self._body.facts.state, 0
        for position in range(pursuit.position, len(pursuit.routines)):
            action = pursuit.routines[position].action
            if position == pursuit.position and pursuit.performance is not None:
                action = replace(action, requires=())
            outcome = try_action(self._body.wiring.domain, action, state, pursuit.context(position))
            if isinstance(outcome, ActionRefusal):
                return f"{pursuit.plan.steps[position]} {outcome.reason}"
            state, units = outcome.state, units + outcome.units
        for wanting in state.unmet(pursuit.purpose.goal.wants, pursuit.context(-1)):
            return f"{pursuit.plan.goal} would still want {to_source(wanting)}"
        return units / MICRO


def beats(winner: GoalRow, held: GoalRow, selection: SelectionRule) -> bool:
    """The margin is in the held goal's bias, and a tie keeps it.

    It may have no plan from here just because its running step has used something up; then only a
    goal that is more urgent takes over.
    """
    if held.score is not None:
        return winner.score != held.score
    if held.priority is None or selection is SelectionRule.WEIGHTED:
        return True
    return (winner.priority or 0) + winner.bias > held.priority + held.bias


POLL_SECONDS: Final = 0.1
"""How often a goal is tested if it depends on a callable or on targets, and not on facts alone."""
_MOST_RESULTS_KEPT: Final = 256


class _Rivals:
    """The goals that could beat a plan. Agents with the same ones share this."""

    def __init__(self, goals: tuple[BoundGoal, ...], wiring: CompiledBrain) -> None:
        self.goals = goals
        self.polled = any(goal.polled for goal in goals)
        self.inputs = wiring.columns.mask(t for g in goals for t in (*g.goal.when, *g.goal.wants))
        self._values = column_getter(index for _, index in wiring.columns.of(self.inputs))
        self._results: dict[Hashable, tuple[bool, ...]] = {}

    def are_open(self, frame: Frame) -> tuple[bool, ...]:
        """For goals that are not polled. It is cached by the facts that they read."""
        result = self._results.get(key := self._values(frame.row))
        if result is None:
            if len(self._results) >= _MOST_RESULTS_KEPT:
                self._results = {}
            result = self._results[key] = tuple([goal.is_open(frame) for goal in self.goals])
        return result


class GoalWatcher:
    """Tracks which rivals of one running plan are open: relevant, unmet and not cooling down.

    A rival is a goal that could beat the plan. Call `check` when a fact in `inputs` has changed,
    and from the time `due`. The rivals are worked out at the first check, as many plans have none.
    """

    __slots__ = (
        "_body", "_decision", "_frame", "_mode", "_open", "_repertoire", "_rivals", "_were_open",
        "due", "inputs", "state",
    )  # fmt: skip

    def __init__(self, body: AgentContext, repertoire: Availability) -> None:
        self.inputs = 0
        self.due = math.inf
        self.state = body.wiring.domain.initial
        """The state in which the plan was made."""
        self._body = body
        self._repertoire = repertoire
        self._mode: str | None = None
        self._decision: Decision
        self._frame: Frame
        self._rivals: _Rivals | None = None
        self._were_open: tuple[bool, ...] = ()
        self._open: tuple[str, ...] | None = None
        """The goals and variants that were open when they were last seen."""

    def start(self, decision: Decision, scene: CandidateSet | None, mode: str | None) -> None:
        """Watch the goals that lost `decision`."""
        wiring = self._body.wiring
        self._decision, self._mode, self._open = decision, mode, None
        self.inputs, self.due, self._rivals = wiring.goal_inputs, math.inf, None
        if wiring.restless or self._repertoire.has_cooldowns:
            self.goals_changed()
        if scene is not None and wiring.restless:
            self._open = (*self._last_open(), *self._left_out(scene))  # Those are not new.

    def goals_changed(self) -> None:
        """Work out the rivals again in the next tick."""
        if self._body.wiring.domain.replan.on_new_goal:
            self.due, self._rivals = 0.0, None

    def check(self, pursuit: PlanExecutor, t: float) -> bool:
        """Return True if a rival has opened since the last check, other than as planned."""
        rivals = self._rivals
        if rivals is None or t >= self.due:
            rivals = self._find_rivals(pursuit, t)
        frame = self._frame
        if not rivals.polled:
            if (are_open := rivals.are_open(frame)) == self._were_open:
                return False
            self._were_open = are_open
        before, opened = set(self._last_open()), False
        now = self._open_except({rival.goal.name for rival in rivals.goals})
        for rival in rivals.goals:
            now += (names := self._open_names(rival, frame))
            if new := set(names) - before:
                opened = opened or not new <= self._opened_by_plan(rival, pursuit)
        self._open = now
        return opened

    def _find_rivals(self, pursuit: PlanExecutor, t: float) -> _Rivals:
        body, repertoire = self._body, self._repertoire
        wiring, out = body.wiring, repertoire.excused(t)
        other_modes = wiring.domain.excluded_by_mode(self._mode)[1]
        least, own = self._priority_to_beat(pursuit), pursuit.purpose.goal.name
        goals = tuple(
            goal
            for name, goal in wiring.purposes.items()
            if goal.most_priority > least and name != own
            if name not in other_modes and name not in out
        )
        if out:
            self._open = self._open_except(out)
        rivals: _Rivals = wiring.memo.get_or_create(goals, lambda: _Rivals(goals, wiring))
        self._rivals = rivals
        self._frame, self._were_open = body.facts.frame(NO_CONTEXT), ()
        self.inputs, self.due = rivals.inputs, repertoire.next_change(t)
        if rivals.polled:
            self.due = min(self.due, next_due(t, POLL_SECONDS, body.phase))
        return rivals

    def _priority_to_beat(self, pursuit: PlanExecutor) -> float:
        """A goal with no more priority than this cannot win, even with a free plan."""
        wiring, chosen = self._body.wiring, self._decision.chosen
        if (
            wiring.domain.selection is SelectionRule.WEIGHTED
            or wiring.parts.bias is not None
            or self._repertoire.emphasis
            or pursuit.purpose.most_priority == math.inf
            or chosen is None
        ):
            return -math.inf
        return (chosen.score or 0.0) - chosen.bias

    def _last_open(self) -> tuple[str, ...]:
        if self._open is None:
            return tuple([row.goal for row in self._decision.rows if row.is_open])
        return self._open

    def _open_except(self, goals: Container[str]) -> tuple[str, ...]:
        declared = self._body.wiring.domain.goal
        return tuple([name for name in self._last_open() if declared(name).name not in goals])

    def _left_out(self, scene: CandidateSet) -> set[str]:
        """The variants for candidates that the decision knew of and did not weigh."""
        goals = (goal for goal in self._body.wiring.domain.goals.values() if goal.target)
        known = {variant_name(goal.name, target) for goal in goals for target in scene.known}
        return known.difference(row.goal for row in self._decision.rows)

    def _open_names(self, rival: BoundGoal, frame: Frame) -> tuple[str, ...]:
        if not rival.polled:
            return (rival.goal.name,) if rival.is_open(frame) else ()
        contexts = self._contexts(rival)
        return tuple([name for name, each in contexts if rival.is_open(Frame(frame.row, each))])

    def _contexts(self, rival: BoundGoal) -> Iterator[tuple[str, Context]]:
        """The name of the goal, or of each of its variants, and what its conditions can see."""
        body, goal = self._body, rival.goal

        def locate(name: Value) -> Point:
            for role, provider in body.wiring.providers.items() if name is not None else ():
                target = candidates_of(body, role.kind, provider).get(str(name))
                if target is not None and target.position:
                    return target.position
            return body.position()

        if not goal.target:
            yield goal.name, Context(body.owner, locate=locate)
        for role, provider in body.wiring.providers.items():
            if role.declaration is goal:
                for name, target in candidates_of(body, role.kind, provider).items():
                    if not role.missing_attribute(target):
                        context = Context(body.owner, target=target, locate=locate)
                        yield variant_name(goal.name, name), context

    def _opened_by_plan(self, rival: BoundGoal, pursuit: PlanExecutor) -> set[str]:
        """What the plan's effects so far were predicted to open, with the running step's hopes.

        A goal that took over for that would often undo the step, and the two would alternate.
        """
        state = self.state
        with suppress(UndefinedError):
            for position, routine in enumerate(pursuit.routines[: pursuit.position]):
                state = state.apply_effects(routine.action.effects, pursuit.context(position))
            if pursuit.performance is not None:
                hopes = pursuit.routines[pursuit.position].hopes
                state = state.apply_effects(hopes, pursuit.context(pursuit.position))
        if state is self.state:
            return set()
        before, after = (self._open_names(rival, Frame(each.row)) for each in (self.state, state))
        return set(after).difference(before)

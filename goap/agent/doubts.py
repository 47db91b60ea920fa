"""The reasons for leaving a plan that could still go on, and when they are looked for."""

import math
from dataclasses import replace

from goap.agent.body import Body
from goap.agent.events import Reason
from goap.agent.pacing import next_beat
from goap.agent.pursuit import Ending, Pursuit
from goap.model.goals import Selection
from goap.model.printer import text
from goap.model.replay import Refusal, attempt
from goap.model.values import MICRO, show
from goap.search.decision import Decision, Row


class Doubts:
    """The timers of one plan. A review that is due waits until the plan can be interrupted."""

    __slots__ = ("_body", "_cheaper", "_new_goal", "_preempt", "due")

    def __init__(self, body: Body) -> None:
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
            return math.inf if every is None else due if t < due else next_beat(t, every, phase)

        self._preempt = after(self._preempt, replan.preempt_every)
        self._cheaper = after(self._cheaper, replan.cheaper_every)
        if self._new_goal <= began:
            self._new_goal = math.inf
        self.due = min(self._preempt, self._cheaper, self._new_goal)

    def weighs_rivals(self, t: float) -> bool:
        """Whether the review that is due looks at other goals."""
        return t >= self._preempt or self._new_goal < math.inf

    def between_steps(self, pursuit: Pursuit) -> Ending | None:
        replan = self._body.wiring.domain.replan
        if replan.check_ahead and isinstance(fault := self._rest(pursuit), str):
            return Ending(Reason.PLAN_BROKEN, fault)
        if replan.on_sensor_refresh and self._body.facts.news != pursuit.news:
            return Ending(Reason.SENSOR_REFRESH)
        return None

    def verdict(self, pursuit: Pursuit, decision: Decision, t: float) -> Ending | None:
        """Why the plan that a review chose should replace the running one, if it should."""
        winner = decision.chosen
        if winner is None or winner.plan is None or winner.plan.cost is None:
            return None
        if winner.goal != pursuit.plan.goal:
            held = next((row for row in decision.rows if row.goal == pursuit.plan.goal), None)
            beaten = held is None or beats(winner, held, decision.selection)
            rival = Ending(Reason.HIGHER_PRIORITY_GOAL, winner.goal)
            return rival if beaten and self.weighs_rivals(t) else None
        if t < self._cheaper or winner.plan.steps == pursuit.plan.steps[pursuit.position :]:
            return None
        rest = self._rest(pursuit)
        if isinstance(rest, str):
            return Ending(Reason.CHEAPER_PLAN, rest)
        saving = f"{show(winner.plan.cost)} against {show(rest)}"
        return Ending(Reason.CHEAPER_PLAN, saving) if winner.plan.cost < rest else None

    def _rest(self, pursuit: Pursuit) -> float | str:
        """What the rest of the plan costs from here, or why it no longer reaches the goal."""
        state, units = self._body.facts.state, 0
        for position in range(pursuit.position, len(pursuit.routines)):
            action = pursuit.routines[position].action
            if position == pursuit.position and pursuit.performance is not None:
                action = replace(action, requires=())
            outcome = attempt(self._body.wiring.domain, action, state, pursuit.context(position))
            if isinstance(outcome, Refusal):
                return f"{pursuit.plan.steps[position]} {outcome.reason}"
            state, units = outcome.state, units + outcome.units
        for wanting in state.unmet(pursuit.purpose.goal.wants, pursuit.context(-1)):
            return f"{pursuit.plan.goal} would still want {text(wanting)}"
        return units / MICRO


def beats(winner: Row, held: Row, selection: Selection) -> bool:
    """The margin is in the held goal's bias, and a tie keeps it.

    It may have no plan from here just because its running step has used something up; then only a
    goal that is more urgent takes over.
    """
    if held.score is not None:
        return winner.score != held.score
    if held.priority is None or selection is Selection.WEIGHTED:
        return True
    return (winner.priority or 0) + winner.bias > held.priority + held.bias

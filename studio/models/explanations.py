"""Explanations of a decision, for the Why page and the panels. Each is computed in a job."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Final, NamedTuple, TypeVar

from goap.analysis.notation import format_symbols
from goap.explain.excluded_actions import RuntimeExclusions
from goap.explain.limits import higher_limit_note, nearest_note
from goap.explain.no_plan import NoPlan, why_no_plan
from goap.explain.obstacles import obstacle_summary
from goap.explain.probe import Probe
from goap.explain.steps import PlanComparison, StepPurpose, parse_steps, why_each_step, why_not_plan
from goap.explain.why import unreachable_goals
from goap.explain.why_not import WhyNot, why_not_action
from goap.history.moment import Choice, Moment
from goap.history.recorded_problem import ACTION_RESTRICTIONS
from goap.search.heuristics.table import Heuristic
from goap.search.problem import PlanningProblem
from goap.search.replay import replay
from goap.search.result import Plan
from studio.models.diagnostics import NO_DIAGNOSTICS, LiveDiagnostics, check_live_domain
from studio.models.game.live import LiveModel
from studio.models.jobs import (
    LIVE_CHECK_JOB,
    OBSTACLES_JOB,
    TUNING_JOBS,
    BackgroundResult,
    CancelToken,
)
from studio.models.notifier import Notifier
from studio.models.wording import RESTRICTION_TEXTS

T = TypeVar("T")

_MAX_UNASKED: Final = 40
"""At most this many actions, and this many goals, are explained before the user asks."""


class ExplainedDecision(NamedTuple):
    """A decision, with all that is needed to explain it."""

    problem: PlanningProblem
    choice: Choice
    game: RuntimeExclusions | None
    """The actions and candidates that the game had ruled out. None with no game."""


class GoalExplanation(NamedTuple):
    """The explanation of one goal: what each step of its plan is for, or why it has no plan."""

    plan: Plan
    purposes: tuple[StepPurpose, ...] = ()
    no_plan: NoPlan | None = None
    fault: str | None = None
    """Why the game's plan does not run in the studio, if so. `plan` is then the studio's own."""


class ExplanationModel:
    """The user's questions about a decision, and the cached answers.

    No method blocks. Each starts a job if it needs one, and returns what is known so far.
    """

    def __init__(self, notifier: Notifier) -> None:
        self._notifier = notifier
        self.goal: str | None = None
        """The goal to explain in place of the plan's, if the decision has it."""
        self.action: str | None = None
        """The action that the user asked "why not?" about."""
        self.steps = ""
        """A sequence of actions to compare with the plan, as the user typed it."""
        jobs = notifier.jobs
        self.goal_result = BackgroundResult[GoalExplanation](jobs, "Explaining")
        self.why_not = BackgroundResult[dict[str, WhyNot]](jobs, "Asking why not")
        self.comparison = BackgroundResult[PlanComparison](jobs, "Trying the sequence")
        self._unasked = BackgroundResult[dict[str, WhyNot]](jobs, "Explaining the other actions")
        self._live_diagnostics = BackgroundResult[LiveDiagnostics](
            jobs, LIVE_CHECK_JOB, after=TUNING_JOBS
        )
        self._limit_notes = BackgroundResult[list[str]](jobs, "Searching further")
        self._obstacles = BackgroundResult[dict[str, str]](jobs, OBSTACLES_JOB)

    def obstacles(self, decision: ExplainedDecision | None) -> dict[str, str]:
        """Return, for each unreachable goal, a summary of what blocks it."""
        if decision is None:
            return {}
        choice = decision.choice
        unreachable = unreachable_goals(choice.decision, decision.problem.domain)
        goals = [goal for goal in unreachable if not choice.wait_reason(goal)]

        def job(cancelled: CancelToken) -> Iterator[dict[str, str]]:
            found: dict[str, str] = {}
            for goal in goals[:_MAX_UNASKED]:
                summary = obstacle_summary(_make_probe(decision, goal, cancelled))
                found = found | {goal: format_symbols(summary)}
                yield found

        return (self._obstacles.get(choice, job) if goals else None) or {}

    def notes(self, decision: ExplainedDecision) -> list[str]:
        """Return notes on what `nearest` left out, and what a higher search limit would find."""
        problem, choice, _ = decision
        plans = [row.plan for row in choice.decision.rows if row.plan is not None]
        if all(plan.optimal for plan in (choice.plan, *plans) if plan.goal):
            self._limit_notes.clear()
            return []
        return self._limit_notes.get(choice, partial(_find_limit_notes, problem, choice.plan)) or []

    def live_diagnostics(self, live: LiveModel, moment: Moment) -> LiveDiagnostics:
        """Return the findings in a game's domain. They are empty until the check has finished.

        A domain that is bad, or partly decided in code, is not checked.
        """
        if moment.details.error or moment.details.procedural:
            return NO_DIAGNOSTICS
        key, work = (live.history, id(moment.domain)), partial(check_live_domain, moment.domain)
        return self._live_diagnostics.get(key, work) or NO_DIAGNOSTICS

    def goal_to_explain(self, choice: Choice) -> str | None:
        is_in_decision = any(row.goal == self.goal for row in choice.decision.rows)
        return self.goal if is_in_decision else choice.plan.goal

    def set_steps(self, steps: str) -> None:
        self.steps = steps
        self._notifier.changed()

    def clear(self) -> None:
        self.goal, self.action, self.steps = None, None, ""
        for result in vars(self).values():
            if isinstance(result, BackgroundResult):
                result.clear()

    def explain_goal(self, decision: ExplainedDecision) -> GoalExplanation | None:
        """Return the explanation of the goal's plan, or of why it has none."""

        def work(probe: Probe) -> Iterator[GoalExplanation]:
            rows = decision.choice.decision.rows
            plan = next((row.plan for row in rows if row.goal == probe.goal), None)
            fault = None
            if plan:
                fault = replay(probe.domain, plan.steps, probe.state, context=probe.context).fault
            if not plan or fault:
                plan = probe.plan
            if plan:
                yield GoalExplanation(plan, why_each_step(probe, plan.steps), fault=fault)
            else:
                yield GoalExplanation(plan, no_plan=why_no_plan(probe), fault=fault)

        return self._answer(self.goal_result, decision, None, work)

    def explain_actions(
        self, decision: ExplainedDecision, unused: Sequence[str]
    ) -> dict[str, WhyNot]:
        """Return why the plan omits `self.action` and the first of `unused`, by action name."""

        explanation = self.explain_goal(decision)
        shown = explanation.plan if explanation else None

        def work(actions: Sequence[str], probe: Probe) -> Iterator[dict[str, WhyNot]]:
            if shown and shown.goal == probe.goal:
                probe = probe.with_plan(shown)
            yield {action: why_not_action(probe, action) for action in actions}

        def answers(
            result: BackgroundResult[dict[str, WhyNot]], actions: Sequence[str]
        ) -> dict[str, WhyNot]:
            return self._answer(result, decision, actions, partial(work, actions)) or {}

        asked = answers(self.why_not, [self.action]) if self.action else {}
        return answers(self._unasked, unused[:_MAX_UNASKED]) | asked

    def explain_steps(self, decision: ExplainedDecision) -> PlanComparison | None:
        """Return how the typed `steps` compare with the plan. None if empty or not ready."""
        if not (typed := self.steps.strip()):
            return None

        def work(probe: Probe) -> Iterator[PlanComparison]:
            yield why_not_plan(probe, parse_steps(typed, probe.domain))

        return self._answer(self.comparison, decision, typed, work)

    def _answer(
        self,
        result: BackgroundResult[T],
        decision: ExplainedDecision,
        question: object,
        work: Callable[[Probe], Iterator[T]],
    ) -> T | None:
        """Return the cached answer to `question`, or None while a job runs `work` to find it."""
        if (goal := self.goal_to_explain(decision.choice)) is None:
            return None

        def job(cancelled: CancelToken) -> Iterator[T]:
            return work(_make_probe(decision, goal, cancelled))

        return result.get((decision.choice, goal, question), job)


def runtime_exclusions(live: LiveModel | None, moment: Moment | None) -> RuntimeExclusions | None:
    """Return the actions and candidates that the game barred at the last decision, or None."""
    if live is None or moment is None or moment.agent is None or moment.choice is None:
        return None
    t = moment.choice.t
    then = moment if moment.t == t else live.history.moment(moment.agent, t)
    restrictions = {
        each.name: RESTRICTION_TEXTS[each.bar]
        for each in then.restrictions
        if each.bar in ACTION_RESTRICTIONS
    }
    return RuntimeExclusions(moment.choice.blocked_candidates, restrictions)


def _find_limit_notes(
    problem: PlanningProblem, plan: Plan, cancelled: CancelToken
) -> Iterator[list[str]]:
    notes = []
    if plan.goal is not None:
        notes.append(nearest_note(Probe.of(problem, plan.goal, cancelled).with_plan(plan)))
        yield [*filter(None, notes)]
    notes.append(higher_limit_note(problem, plan, cancelled))
    yield [*filter(None, notes)]


def _make_probe(decision: ExplainedDecision, goal: str, cancelled: CancelToken) -> Probe:
    """Return the planning problem for explaining `goal`, with the limits that its search had."""
    problem, choice, game = decision
    options, context = problem.options, problem.context
    if record := choice.searches.get(goal):
        used = record.options.heuristic
        fell_short = used.admissible and not record.result
        heuristic = used if fell_short else Heuristic.AUTO
        options = replace(options, limits=record.options.limits, heuristic=heuristic)
    if goal != problem.current_goal:
        context = replace(context, start=None)
    return Probe.of(replace(problem, options=options, context=context), goal, cancelled, game)

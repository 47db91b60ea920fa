"""What the user is asking about a moment's decision, and the answers as they are worked out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Final, NamedTuple, TypeVar

from goap.analysis.notation import format_symbols
from goap.explain.excluded_actions import RuntimeExclusions
from goap.explain.goals import unreachable_goals
from goap.explain.limits import higher_limit_note, nearest_note
from goap.explain.no_plan import NoPlan, why_no_plan
from goap.explain.obstacles import obstacle_summary
from goap.explain.probe import Probe
from goap.explain.steps import PlanComparison, StepPurpose, parse_steps, why_each_step, why_not_plan
from goap.explain.why_not import WhyNot, why_not_action
from goap.history.moment import Choice, Moment
from goap.history.recorded_problem import ACTION_RESTRICTIONS
from goap.model.domain import Domain
from goap.search.heuristics.table import Heuristic
from goap.search.problem import PlanningProblem
from goap.search.replay import replay
from goap.search.result import Plan
from studio.models.diagnostics import NO_DIAGNOSTICS, LiveDiagnostics, check_live_domain
from studio.models.game.live import LiveModel
from studio.models.jobs import LIVE_CHECK_JOB, OBSTACLES_JOB, BackgroundResult, CancelToken
from studio.models.notifier import Notifier
from studio.models.wording import RESTRICTION_TEXTS

T = TypeVar("T")

_MOST_UNASKED: Final = 40
"""Of a domain's actions, and of its goals, this many are answered for before anyone asks."""


class ExplainedDecision(NamedTuple):
    """A decision that is asked about."""

    situation: PlanningProblem
    choice: Choice
    game: RuntimeExclusions | None


def runtime_exclusions(live: LiveModel | None, moment: Moment | None) -> RuntimeExclusions | None:
    """What the game knew at the latest decision of `moment`, which is the game's own."""
    if live is None or moment is None or moment.agent is None or moment.choice is None:
        return None
    t = moment.choice.t
    then = moment if moment.t == t else live.history.moment(moment.agent, t)
    bars = {
        each.name: RESTRICTION_TEXTS[each.bar]
        for each in then.restrictions
        if each.bar in ACTION_RESTRICTIONS
    }
    return RuntimeExclusions(moment.choice.blocked_candidates, bars)


class GoalExplanation(NamedTuple):
    """Of one goal: what each step of its plan is for, or why it has none."""

    plan: Plan
    purposes: tuple[StepPurpose, ...] = ()
    no_plan: NoPlan | None = None
    fault: str | None = None
    """Why the game's own plan does not run in the studio, which then explains its own."""


class ExplanationModel:
    def __init__(self, host: Notifier) -> None:
        self._host = host
        self.goal: str | None = None
        """Ask about this goal, if the decision weighed it, in place of the plan's."""
        self.action: str | None = None
        self.steps = ""
        """A sequence of actions, as it was typed."""
        self.goal_result: BackgroundResult[GoalExplanation] = BackgroundResult(
            host.jobs, "Explaining"
        )
        self.why_not: BackgroundResult[dict[str, WhyNot]] = BackgroundResult(
            host.jobs, "Asking why not"
        )
        self._unasked: BackgroundResult[dict[str, WhyNot]] = BackgroundResult(
            host.jobs, "Weighing the other actions"
        )
        self.comparison: BackgroundResult[PlanComparison] = BackgroundResult(
            host.jobs, "Trying the sequence"
        )
        self._checkup: BackgroundResult[LiveDiagnostics] = BackgroundResult(
            host.jobs, LIVE_CHECK_JOB
        )
        self._notes: BackgroundResult[list[str]] = BackgroundResult(host.jobs, "Searching further")
        self._obstacles: BackgroundResult[dict[str, str]] = BackgroundResult(
            host.jobs, OBSTACLES_JOB
        )

    def obstacles(self, subject: ExplainedDecision | None) -> dict[str, str]:
        """What keeps each unreachable goal out of reach, as far as that is known yet."""
        if subject is None:
            return {}
        choice = subject.choice
        goals = [
            goal for goal in unreachable_goals(choice.decision) if not choice.wait_reason(goal)
        ]

        def job(cancelled: CancelToken) -> Iterator[dict[str, str]]:
            found: dict[str, str] = {}
            for goal in goals[:_MOST_UNASKED]:
                found = found | {
                    goal: format_symbols(obstacle_summary(_case(subject, goal, cancelled)))
                }
                yield found

        return (self._obstacles.get(choice, job) if goals else None) or {}

    def notes(self, subject: ExplainedDecision) -> list[str]:
        """What `nearest` left out, and what a higher limit finds, as far as they are known."""
        situation, choice, _ = subject
        plans = [row.plan for row in choice.decision.rows if row.plan is not None]
        if all(plan.optimal for plan in (choice.plan, *plans) if plan.goal):
            self._notes.clear()
            return []
        return self._notes.get(choice, partial(_notes, situation, choice.plan)) or []

    def live_diagnostics(self, live: LiveModel, domain: Domain) -> LiveDiagnostics:
        """Of a game's domain; empty until the checker is done."""
        return (
            self._checkup.get((live.history, id(domain)), partial(check_live_domain, domain))
            or NO_DIAGNOSTICS
        )

    def goal_to_explain(self, choice: Choice) -> str | None:
        weighed = any(row.goal == self.goal for row in choice.decision.rows)
        return self.goal if weighed else choice.plan.goal

    def set_steps(self, steps: str) -> None:
        self.steps = steps
        self._host.changed()

    def clear(self) -> None:
        self.goal, self.action, self.steps = None, None, ""
        for answer in (
            self.goal_result,
            self.why_not,
            self._unasked,
            self.comparison,
            self._checkup,
        ):
            answer.clear()
        self._notes.clear()
        self._obstacles.clear()

    def explain_goal(self, subject: ExplainedDecision) -> GoalExplanation | None:
        def work(case: Probe) -> Iterator[GoalExplanation]:
            rows = subject.choice.decision.rows
            plan = next((row.plan for row in rows if row.goal == case.goal), None)
            fault = None
            if plan:
                fault = replay(case.declared, plan.steps, case.state, context=case.context).fault
            if not plan or fault:
                plan = case.plan
            if plan:
                yield GoalExplanation(plan, why_each_step(case, plan.steps), fault=fault)
            else:
                yield GoalExplanation(plan, no_plan=why_no_plan(case), fault=fault)

        return self._answer(self.goal_result, subject, None, work)

    def explain_actions(
        self, subject: ExplainedDecision, unused: Sequence[str]
    ) -> dict[str, WhyNot]:
        """As far as they are known: for `action`, and for the first of those `unused`."""

        account = self.explain_goal(subject)
        shown = account.plan if account else None

        def work(actions: Sequence[str], case: Probe) -> Iterator[dict[str, WhyNot]]:
            if shown and shown.goal == case.goal:
                case = case.with_plan(shown)
            yield {action: why_not_action(case, action) for action in actions}

        def answers(
            kept: BackgroundResult[dict[str, WhyNot]], actions: Sequence[str]
        ) -> dict[str, WhyNot]:
            return self._answer(kept, subject, actions, partial(work, actions)) or {}

        asked = answers(self.why_not, [self.action]) if self.action else {}
        return answers(self._unasked, unused[:_MOST_UNASKED]) | asked

    def explain_steps(self, subject: ExplainedDecision) -> PlanComparison | None:
        if not (typed := self.steps.strip()):
            return None

        def work(case: Probe) -> Iterator[PlanComparison]:
            yield why_not_plan(case, parse_steps(typed, case.domain))

        return self._answer(self.comparison, subject, typed, work)

    def _answer(
        self,
        answer: BackgroundResult[T],
        subject: ExplainedDecision,
        question: object,
        work: Callable[[Probe], Iterator[T]],
    ) -> T | None:
        if (goal := self.goal_to_explain(subject.choice)) is None:
            return None

        def job(cancelled: CancelToken) -> Iterator[T]:
            return work(_case(subject, goal, cancelled))

        return answer.get((subject.choice, goal, question), job)


def _notes(situation: PlanningProblem, plan: Plan, cancelled: CancelToken) -> Iterator[list[str]]:
    notes = []
    if plan.goal is not None:
        notes.append(nearest_note(Probe.of(situation, plan.goal, cancelled).with_plan(plan)))
        yield [*filter(None, notes)]
    notes.append(higher_limit_note(situation, plan, cancelled))
    yield [*filter(None, notes)]


def _case(subject: ExplainedDecision, goal: str, cancelled: CancelToken) -> Probe:
    """Under the limits that the goal was searched with, since those may be the answer."""
    situation, choice, game = subject
    options, context = situation.options, situation.context
    if record := choice.searches.get(goal):
        used = record.options.heuristic
        fell_short = used.admissible and not record.result
        heuristic = used if fell_short else Heuristic.AUTO
        options = replace(options, limits=record.options.limits, heuristic=heuristic)
    if goal != situation.current_goal:
        context = replace(context, start=None)
    return Probe.of(replace(situation, options=options, context=context), goal, cancelled, game)

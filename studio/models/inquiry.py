"""What the user is asking about a moment's decision, and the answers as they are worked out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Final, NamedTuple, TypeVar

from goap.analysis.notation import signed
from goap.analysis.whatif import Situation
from goap.explain.absence import Testimony
from goap.explain.case import Case
from goap.explain.goals import unreachable_goals
from goap.explain.nearest import nearest_note
from goap.explain.no_plan import NoPlan, why_no_plan
from goap.explain.obstacles import obstacle_summary
from goap.explain.steps import Comparison, Purpose, steps_of, why_each_step, why_not_plan
from goap.explain.why_not import WhyNot, why_not_action
from goap.history.moment import Choice, Moment
from goap.history.rescoring import ON_ACTIONS
from goap.model.domain import Domain
from goap.model.replay import replay
from goap.search.heuristics.table import Heuristic
from goap.search.result import Plan
from studio.models.deferred import Deferred
from studio.models.game.checkup import UNCHECKED, Checkup, checked
from studio.models.game.live import CHECKING, TRACING, Live
from studio.models.host import Host
from studio.models.jobs import Cancelled
from studio.models.wording import BARS

T = TypeVar("T")

_MOST_UNASKED: Final = 40
"""Of a domain's actions, and of its goals, this many are answered for before anyone asks."""


class Subject(NamedTuple):
    """A decision that is asked about."""

    situation: Situation
    choice: Choice
    game: Testimony | None


def testimony(live: Live | None, moment: Moment | None) -> Testimony | None:
    """What the game knew at the latest decision of `moment`, which is the game's own."""
    if live is None or moment is None or moment.agent is None or moment.choice is None:
        return None
    t = moment.choice.t
    then = moment if moment.t == t else live.past.moment(moment.agent, t)
    bars = {each.name: BARS[each.bar] for each in then.restraints if each.bar in ON_ACTIONS}
    return Testimony(moment.choice.withheld, bars)


class Account(NamedTuple):
    """Of one goal: what each step of its plan is for, or why it has none."""

    plan: Plan
    purposes: tuple[Purpose, ...] = ()
    no_plan: NoPlan | None = None
    fault: str | None = None
    """Why the game's own plan does not run in the studio, which then explains its own."""


class Inquiry:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.goal: str | None = None
        """Ask about this goal, if the decision weighed it, in place of the plan's."""
        self.action: str | None = None
        self.steps = ""
        """A sequence of actions, as it was typed."""
        self.account: Deferred[Account] = Deferred(host, "Explaining")
        self.why_not: Deferred[dict[str, WhyNot]] = Deferred(host, "Asking why not")
        self._unasked: Deferred[dict[str, WhyNot]] = Deferred(host, "Weighing the other actions")
        self.comparison: Deferred[Comparison] = Deferred(host, "Trying the sequence")
        self._checkup: Deferred[Checkup] = Deferred(host, CHECKING)
        self._notes: Deferred[list[str]] = Deferred(host, "Searching further")
        self._obstacles: Deferred[dict[str, str]] = Deferred(host, TRACING)

    def obstacles(self, subject: Subject | None) -> dict[str, str]:
        """What keeps each unreachable goal out of reach, as far as that is known yet."""
        if subject is None:
            return {}
        choice = subject.choice
        goals = [goal for goal in unreachable_goals(choice.decision) if not choice.wait_of(goal)]

        def job(cancelled: Cancelled) -> Iterator[dict[str, str]]:
            found: dict[str, str] = {}
            for goal in goals[:_MOST_UNASKED]:
                found = found | {goal: signed(obstacle_summary(_case(subject, goal, cancelled)))}
                yield found

        return (self._obstacles.get(choice, job) if goals else None) or {}

    def notes(self, situation: Situation, choice: Choice) -> list[str]:
        """What `nearest` left out, and what a higher limit finds, as far as they are known."""
        plans = [row.plan for row in choice.decision.rows if row.plan is not None]
        if all(plan.optimal for plan in (choice.plan, *plans) if plan.goal):
            self._notes.forget()
            return []
        return self._notes.get(choice, partial(_notes, situation, choice.plan)) or []

    def checkup(self, live: Live, domain: Domain) -> Checkup:
        """Of a game's domain; empty until the checker is done."""
        return self._checkup.get((live.past, id(domain)), partial(checked, domain)) or UNCHECKED

    def goal_in(self, choice: Choice) -> str | None:
        weighed = any(row.goal == self.goal for row in choice.decision.rows)
        return self.goal if weighed else choice.plan.goal

    def compare(self, steps: str) -> None:
        self.steps = steps
        self._host.changed()

    def drop(self) -> None:
        self.goal, self.action, self.steps = None, None, ""
        for answer in (self.account, self.why_not, self._unasked, self.comparison, self._checkup):
            answer.forget()
        self._notes.forget()
        self._obstacles.forget()

    def account_of(self, subject: Subject) -> Account | None:
        def work(case: Case) -> Iterator[Account]:
            rows = subject.choice.decision.rows
            plan = next((row.plan for row in rows if row.goal == case.goal), None)
            fault = None
            if plan:
                fault = replay(case.declared, plan.steps, case.state, context=case.context).fault
            if not plan or fault:
                plan = case.plan
            if plan:
                yield Account(plan, why_each_step(case, plan.steps), fault=fault)
            else:
                yield Account(plan, no_plan=why_no_plan(case), fault=fault)

        return self._answer(self.account, subject, None, work)

    def answers_on_actions(self, subject: Subject, unused: Sequence[str]) -> dict[str, WhyNot]:
        """As far as they are known: for `action`, and for the first of those `unused`."""

        account = self.account_of(subject)
        shown = account.plan if account else None

        def work(actions: Sequence[str], case: Case) -> Iterator[dict[str, WhyNot]]:
            if shown and shown.goal == case.goal:
                case = case.with_plan(shown)
            yield {action: why_not_action(case, action) for action in actions}

        def answers(kept: Deferred[dict[str, WhyNot]], actions: Sequence[str]) -> dict[str, WhyNot]:
            return self._answer(kept, subject, actions, partial(work, actions)) or {}

        asked = answers(self.why_not, [self.action]) if self.action else {}
        return answers(self._unasked, unused[:_MOST_UNASKED]) | asked

    def answer_on_steps(self, subject: Subject) -> Comparison | None:
        if not (typed := self.steps.strip()):
            return None

        def work(case: Case) -> Iterator[Comparison]:
            yield why_not_plan(case, steps_of(typed, case.domain))

        return self._answer(self.comparison, subject, typed, work)

    def _answer(
        self,
        answer: Deferred[T],
        subject: Subject,
        question: object,
        work: Callable[[Case], Iterator[T]],
    ) -> T | None:
        if (goal := self.goal_in(subject.choice)) is None:
            return None

        def job(cancelled: Cancelled) -> Iterator[T]:
            return work(_case(subject, goal, cancelled))

        return answer.get((subject.choice, goal, question), job)


def _notes(situation: Situation, plan: Plan, cancelled: Cancelled) -> Iterator[list[str]]:
    notes = []
    if plan.goal is not None:
        given = situation.domain, situation.state, plan.goal, situation.options, situation.context
        notes.append(nearest_note(replace(Case.of(*given), cancelled=cancelled).with_plan(plan)))
        yield [*filter(None, notes)]
    notes.append(situation.higher_limit_note(plan, cancelled))
    yield [*filter(None, notes)]


def _case(subject: Subject, goal: str, cancelled: Cancelled) -> Case:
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
    case = Case.of(situation.domain, situation.state, goal, options, context)
    return replace(case, cancelled=cancelled, game=game)

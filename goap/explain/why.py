"""Every question about one decision, in one place: what `goap explain` prints."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

from goap.explain.goals import explain_verdict, unreachable_goals
from goap.explain.limits import nearest_note
from goap.explain.no_plan import NoPlan, why_no_plan
from goap.explain.obstacles import obstacle_summary
from goap.explain.probe import Probe, action_variants
from goap.explain.steps import (
    PlanComparison,
    describe_purpose,
    fold_purposes,
    why_each_step,
    why_not_plan,
)
from goap.explain.why_not import WhyNot, WhyNotVerdict, why_not_action
from goap.expr.values import Value
from goap.model.domain import Domain, Limits
from goap.model.state import Context, State
from goap.search.options import Options
from goap.search.problem import PlanningProblem
from goap.search.result import format_step_numbers


def why(
    domain: Domain,
    state: Mapping[Any, object] | None = None,
    *,
    goal: str | None = None,
    max_expansions: int | None = None,
    max_depth: int | None = None,
    disabled: Iterable[str] = (),
    owner: object = None,
) -> "Why":
    """Explain what `goap.plan` gives for the same arguments."""
    start = state if isinstance(state, State) else domain.state(state)
    options = Options(limits=Limits(max_expansions, max_depth), disabled=frozenset(disabled))
    return Why(PlanningProblem(domain, start, options, goal, context=Context(owner)))


class Why:
    """Each answer is worked out when it is first asked for."""

    def __init__(self, problem: PlanningProblem) -> None:
        selection = problem.start_selection(exhaustive=True)
        self.decision = selection.run()
        self.plan = selection.plan
        """For the goal that was named, or else for the one that is chosen."""
        self._domain, goal = problem.domain, self.plan.goal
        case = None if goal is None else Probe.of(problem, goal)
        self._case = case and case.with_plan(self.plan)
        self._case_of = partial(Probe.of, problem)

    def __str__(self) -> str:
        width = max(map(len, self.goals), default=0)
        table = format_section(
            "Goals", (f"{goal:<{width}}  {said}" for goal, said in self.goals.items())
        )
        plan = self.plan
        if plan.goal is None:
            return f"{table}\n\nThere is nothing to plan: {plan}. Name one to ask about."
        if plan:
            account = format_section(f"{plan.goal}: {plan}", self._numbered())
        else:
            account = format_section(f"Why no plan for {plan.goal}?", self.no_plan)
        return "\n\n".join(filter(None, (table, account, self.nearest)))

    @cached_property
    def goals(self) -> dict[str, str]:
        """Why each goal won or lost."""
        decision = self.decision
        obstacles = {g: obstacle_summary(self._case_of(g)) for g in unreachable_goals(decision)}
        return {
            row.goal: explain_verdict(decision, row, obstacle=obstacles.get(row.goal, ""))
            for row in decision.rows
        }

    @property
    def steps(self) -> list[str]:
        """What each step of the plan is there for."""
        if (case := self._case) is None:
            return []
        steps = self.plan.steps
        return [
            describe_purpose(purpose, steps, case.goal) for purpose in why_each_step(case, steps)
        ]

    @cached_property
    def nearest(self) -> str:
        """The candidates that `nearest` dropped and that could matter; empty if there are none."""
        return nearest_note(self._case) if self._case else ""

    @property
    def no_plan(self) -> list[str]:
        """Why there is no plan, line by line; empty if there is one."""
        return [*self._failure.lines()] if self._failure else []

    @property
    def fixes(self) -> list[dict[str, Value]]:
        """With no plan: changes to the state that would give one, the smallest first."""
        return [fix.changes for fix in self._failure.fixes] if self._failure else []

    def not_action(self, action: str) -> WhyNot:
        self._require(action)
        return (
            why_not_action(self._case, action)
            if self._case
            else WhyNot(action, WhyNotVerdict.NO_GOAL)
        )

    def not_plan(self, steps: Sequence[str]) -> PlanComparison:
        self._require(*steps)
        if self._case is None:
            return PlanComparison("there is no goal to reach", None, None)
        return why_not_plan(self._case, steps)

    @cached_property
    def _failure(self) -> NoPlan | None:
        return why_no_plan(self._case) if self._case and not self.plan else None

    def _require(self, *actions: str) -> None:
        for action in actions:
            if not action_variants(self._domain, action):
                self._domain.action(action)

    def _numbered(self) -> Iterator[str]:
        if (case := self._case) is not None:
            steps = self.plan.steps
            for fold, purpose in fold_purposes(why_each_step(case, steps)):
                yield f"{format_step_numbers(fold)}. {fold} {describe_purpose(purpose, steps, case.goal)}"


def format_section(title: str, lines: Iterable[str]) -> str:
    return "\n  ".join((title, *lines))

"""Implements `goap.why`, which explains the choice of a goal, its plan, or why there is none."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Final

from goap.explain.limits import nearest_note
from goap.explain.no_plan import NoPlan, why_no_plan
from goap.explain.obstacles import obstacle_summary
from goap.explain.probe import Probe
from goap.explain.steps import (
    PlanComparison,
    StepPurpose,
    describe_purpose,
    fold_purposes,
    why_each_step,
    why_not_plan,
)
from goap.explain.why_not import WhyNot, WhyNotVerdict, why_not_action
from goap.expr.values import Value
from goap.model.declarations import SelectionRule
from goap.model.domain import Domain, Limits
from goap.model.state import Context, State
from goap.search.decision import Decision, GoalRow, Verdict
from goap.search.options import Options
from goap.search.problem import PlanningProblem
from goap.search.result import (
    Status,
    format_count,
    format_rounded,
    format_step_numbers,
    is_useful_bound,
)

_MAX_VARIANTS: Final = 5
"""How many variants of one goal are listed, and how many have their obstacles traced."""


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
    """Explain the result that `goap.plan` gives for the same arguments."""
    start = state if isinstance(state, State) else domain.state(state)
    options = Options(limits=Limits(max_expansions, max_depth), disabled=frozenset(disabled))
    return Why(PlanningProblem(domain, start, options, goal, context=Context(owner)))


class Why:
    """The explanations of one decision and its plan. Each is computed when it is first read."""

    def __init__(self, problem: PlanningProblem) -> None:
        selection = problem.start_selection(exhaustive=True)
        self.decision = selection.run()
        self.plan = plan = selection.plan
        """The plan for the goal that was named, or else for the chosen goal."""
        self._problem = problem
        self._probe = None if plan.goal is None else Probe.of(problem, plan.goal).with_plan(plan)

    def __str__(self) -> str:
        plan, table = self.plan, format_section("Goals", self._goal_lines())
        if plan.goal is None:
            return f"{table}\n\nThere is nothing to plan: {plan}. Name one to ask about."
        if plan:
            body = format_section(f"{plan.goal}: {plan}", self._numbered_steps(plan.goal))
        else:
            body = format_section(f"Why no plan for {plan.goal}?", self.no_plan)
        return "\n\n".join(filter(None, (table, body, self._targets_section(), self.nearest)))

    @cached_property
    def goals(self) -> dict[str, str]:
        """Why each goal won or lost."""
        decision, problem = self.decision, self._problem
        unreachable = unreachable_goals(decision, problem.domain)
        obstacles = {goal: obstacle_summary(Probe.of(problem, goal)) for goal in unreachable}
        return {
            row.goal: explain_verdict(decision, row, obstacle=obstacles.get(row.goal, ""))
            for row in decision.rows
        }

    @property
    def steps(self) -> list[str]:
        """What each step of the plan is needed for."""
        return [describe_purpose(p, self.plan.steps, self.plan.goal or "") for p in self._purposes]

    @property
    def other_targets(self) -> list[dict[str, str]]:
        """For each step of the plan: the best few targets that it does not use, each with why."""
        return [{each.name: str(each) for each in purpose.others} for purpose in self._purposes]

    @cached_property
    def nearest(self) -> str:
        """A note on the candidates that `nearest` left out. Empty if none of them could matter."""
        return nearest_note(self._probe) if self._probe else ""

    @property
    def no_plan(self) -> list[str]:
        """Why there is no plan, line by line. Empty if there is a plan."""
        return [*self._no_plan.lines()] if self._no_plan else []

    @property
    def fixes(self) -> list[dict[str, Value]]:
        """If there is no plan: changes to the state that would give one, the smallest first."""
        return [fix.changes for fix in self._no_plan.fixes] if self._no_plan else []

    def not_action(self, action: str) -> WhyNot:
        """Explain why the plan does not use `action`."""
        self._check_actions(action)
        if self._probe is None:
            return WhyNot(action, WhyNotVerdict.NO_GOAL)
        return why_not_action(self._probe, action)

    def not_plan(self, steps: Sequence[str]) -> PlanComparison:
        """Explain why the plan is not this sequence of actions."""
        self._check_actions(*steps)
        if self._probe is None:
            return PlanComparison("there is no goal to reach")
        return why_not_plan(self._probe, steps)

    @cached_property
    def _no_plan(self) -> NoPlan | None:
        return why_no_plan(self._probe) if self._probe and not self.plan else None

    @cached_property
    def _purposes(self) -> tuple[StepPurpose, ...]:
        return why_each_step(self._probe, self.plan.steps) if self._probe else ()

    def _check_actions(self, *actions: str) -> None:
        """Raise `DomainError` for a name that is neither an action nor a variant of one."""
        for action in actions:
            self._problem.domain.action(action)

    def _goal_lines(self) -> list[str]:
        """Return a line for each goal. Of a goal with many variants, only the best are listed."""
        domain, seen, listed = self._problem.domain, Counter[str](), set()
        for row in sorted(
            self.decision.rows, key=lambda row: (row is not self.decision.chosen, row.plan is None)
        ):
            seen[name := domain.goal(row.goal).name] += 1
            if seen[name] <= _MAX_VARIANTS:
                listed.add(row.goal)
        width = max(map(len, listed), default=0)
        lines = [f"{goal:<{width}}  {why}" for goal, why in self.goals.items() if goal in listed]
        rest = ((name, count - _MAX_VARIANTS) for name, count in seen.items())
        return lines + [
            f"and {name} for {format_count(count, 'more target')}"
            for name, count in rest
            if count > 0
        ]

    def _targets_section(self) -> str:
        lines = []
        for fold, purpose in fold_purposes(self._purposes):
            lines += [f"{format_step_numbers(fold)}. {fold}"] * bool(purpose.others)
            lines += (f"  not {each.name}: {each}" for each in purpose.others)
        return format_section("Why these targets?", lines) if lines else ""

    def _numbered_steps(self, goal: str) -> Iterator[str]:
        for fold, purpose in fold_purposes(self._purposes):
            text = describe_purpose(purpose, self.plan.steps, goal)
            yield f"{format_step_numbers(fold)}. {fold} {text}"


def explain_verdict(decision: Decision, row: GoalRow, margin: float = 0, obstacle: str = "") -> str:
    """Return a few words on why a goal won or lost.

    `margin` is the part of its bias that is the switch margin. `obstacle` says why it has no plan.
    """
    winner = decision.chosen
    match row.verdict:
        case Verdict.IRRELEVANT:
            return f"not relevant: {row.detail}".removesuffix(": ")
        case Verdict.SATISFIED:
            return "already met"
        case Verdict.NO_PLAN:
            return f"no plan: {obstacle}" if obstacle else str(row.plan)
        case Verdict.PRUNED if row.detail:
            return row.detail
        case Verdict.PRUNED:
            return f"not searched: it could score {format_rounded(row.score)} at best"
        case _ if decision.rule:
            score = "" if row.score is None else f": score {format_rounded(row.score)}"
            return f"{row.verdict}{score}, by {decision.rule}"
        case _ if winner is None or row is winner:
            return f"chosen: {_format_score(decision.selection, row, margin)}"
        case _:
            outcome = "ties with the earlier" if row.score == winner.score else "loses to"
            text = f"{_format_score(decision.selection, row, margin)} {outcome} {winner.goal}"
            return "; ".join(filter(None, (text, cheaper_plan_note(decision, row))))


def cheaper_plan_note(decision: Decision, row: GoalRow) -> str:
    """Return a note if a goal lost, but would win at the lower bound of its plan's cost.

    There is no note if the bound is so low that nearly every goal would win at it.
    """
    plan = row.plan
    if plan is None or not decision.could_win(row) or not is_useful_bound(plan.cost, plan.bound):
        return ""
    bound = format_rounded(plan.bound)
    return f"it could win with a cheaper plan, which may cost as little as {bound}"


def unreachable_goals(decision: Decision, domain: Domain) -> list[str]:
    """Return the goals that have no plan with the offered targets; at most five variants each."""
    seen, found = Counter[str](), []
    for row in decision.rows:
        if row.plan is not None and row.plan.status in (Status.UNREACHABLE, Status.NEAREST_LIMIT):
            seen[name := domain.goal(row.goal).name] += 1
            found += [row.goal] * (seen[name] <= _MAX_VARIANTS)
    return found


def format_section(title: str, lines: Iterable[str]) -> str:
    """Return a title with indented lines below it."""
    return "\n  ".join((title, *lines))


def _format_score(rule: SelectionRule, row: GoalRow, margin: float) -> str:
    """Return the calculation of a goal's score, such as `priority 50 - cost 7 = 43`."""
    cost, score = format_rounded(row.plan.cost if row.plan else None), format_rounded(row.score)
    parts = {"bias": round(row.bias - margin, 6), "switch margin": margin} if row.bias else {}
    sign = "-" if rule is SelectionRule.WEIGHTED else "+"
    bias = "".join(f" {sign} {name} {format_rounded(part)}" for name, part in parts.items() if part)
    if rule is SelectionRule.WEIGHTED:
        return f"cost {cost}, weighted{bias}{' =' if bias else ' to'} {score}"
    priority = f"priority {format_rounded(row.priority)}{bias}"
    return priority if rule is SelectionRule.PRIORITY else f"{priority} - cost {cost} = {score}"

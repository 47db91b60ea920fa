"""Turns a test into linear constraints on costs and priorities, from the plans that it gets.

A test passes if one plan that it accepts beats every plan that it does not. There are too many of
those to list, so a rival is added only when the planner has chosen it.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

from goap.analysis.checks import check
from goap.analysis.checks.failed_tests import is_expected_choice, missed_expectations
from goap.analysis.tuning.parameters import Parameters
from goap.analysis.tuning.program import Alternatives, Deltas, Linear, Parameter
from goap.analysis.tuning.wanted_plans import wanted_plans
from goap.explain.probe import Probe
from goap.model.declarations import DomainTest, SelectionRule
from goap.search.context import goal_variants
from goap.search.decision import GoalRow
from goap.search.problem import Cancelled, PlanningProblem, WhatIf, run_cancellable
from goap.search.result import Plan

_PlanKey: TypeAlias = tuple[str | None, tuple[str, ...]]


@dataclass(frozen=True)
class _Contender:
    """A plan that could win a test's decision, with its cost as a function of the deltas."""

    goal: str
    cost: Linear
    is_wanted: bool
    """The test accepts it, if it also has any `cost` that the test expects."""


def requirements_of(
    test: DomainTest, parameters: Parameters, cancelled: Cancelled
) -> Iterator["Requirement"]:
    """Yield a test's requirements. With both `goal` and `chosen`, it makes two decisions."""
    if test.run is not None and (run := RunRequirement(test, parameters, cancelled)).passes({}):
        yield run
    if test.goal is not None and test.chosen is not None:
        choice = replace(test, goal=None, status=None, cost=None, plan=None, uses=(), avoids=())
        yield DecisionRequirement(choice, parameters, cancelled)
        test = replace(test, chosen=None)
    yield DecisionRequirement(test, parameters, cancelled)


class Requirement(ABC):
    """What one part of a test asks of the parameters. It gains constraints as it fails."""

    def __init__(self, test: DomainTest, parameters: Parameters, cancelled: Cancelled) -> None:
        self.test, self._parameters, self._cancelled = test, parameters, cancelled
        self._frozen: set[Parameter] = set()
        """The parameters that must stay as they are, where no finer constraint is known."""

    @abstractmethod
    def passes(self, deltas: Deltas) -> bool: ...

    @abstractmethod
    def learn_from_failure(self, deltas: Deltas, margin: float) -> None:
        """Add constraints that rule out `deltas`, with which the test has failed."""

    def alternatives(self, margin: float) -> Alternatives:
        """Return the constraints that are known so far."""
        return [[Linear(0, {p: sign}) for p in sorted(self._frozen) for sign in (1, -1)]]


class RunRequirement(Requirement):
    """A test's run, which passes with nothing changed and must go on passing."""

    def passes(self, deltas: Deltas) -> bool:
        tests = {self.test.name: self.test}
        domain = replace(self._parameters.domain_with(deltas), tests=tests)
        return not check(domain, only=["test-failed"], cancelled=self._cancelled)

    def learn_from_failure(self, deltas: Deltas, margin: float) -> None:
        harmful = (p for p, delta in deltas.items() if not self.passes({p: delta}))
        self._frozen.add(next(harmful, next(iter(deltas))))


class DecisionRequirement(Requirement):
    """One decision of a test, in which a wanted plan must beat its rivals."""

    def __init__(self, test: DomainTest, parameters: Parameters, cancelled: Cancelled) -> None:
        super().__init__(test, parameters, cancelled)
        self._contenders: dict[_PlanKey, _Contender] = {}
        self._ruled_out: set[_PlanKey] = set()
        """Wanted plans that met their constraints, but that the planner still did not choose."""
        self._plans: dict[frozenset[tuple[Parameter, float]], Plan] = {}
        self._may_keep_its_lead = self.passes({})
        """The plan that passes at first needs no more of a lead than it has, even a tie."""

    def passes(self, deltas: Deltas) -> bool:
        return self._accepts(self.test, self._plan(deltas))

    def alternatives(self, margin: float) -> Alternatives:
        """Return, for each wanted plan, the constraints under which it beats the known rivals."""
        [frozen] = super().alternatives(margin)
        has_failed = self._contenders or self._ruled_out
        if not has_failed or (self.passes({}) and not self._plan({})):
            return [frozen]
        return [[*frozen, *self._to_win(key, margin)] for key in self._wanted()]

    def look_for_rival(self, deltas: Deltas) -> bool:
        """Plan with `deltas`. Return True if the plan is a rival that was not known."""
        plan = self._plan(deltas)
        return not self._accepts(replace(self.test, cost=None), plan) and self._add(plan, deltas)

    def learn_from_failure(self, deltas: Deltas, margin: float) -> None:
        if self._add(self._plan(deltas), deltas):
            return
        # The constraints hold, so a tie, a search's limit or a held goal has decided.
        rows = {key: self._to_win(key, margin) for key in self._wanted()}
        winners = [key for key in rows if all(row.holds(deltas) for row in rows[key])]
        if self._may_keep_its_lead:
            self._may_keep_its_lead = False
        elif self.passes({}) and deltas:
            involved = {p for key in winners for p in self._contenders[key].cost.weights}
            self._frozen |= involved.intersection(deltas) or set(deltas)
        else:
            self._ruled_out.update(winners or [_key(self._plan(deltas))])

    def _problem(self, deltas: Deltas) -> PlanningProblem:
        return WhatIf.of(self.test).apply(self._parameters.domain_with(deltas))

    def _plan(self, deltas: Deltas) -> Plan:
        if (key := frozenset(deltas.items())) not in self._plans:
            self._plans[key] = self._problem(deltas).solve(self._cancelled)
        return self._plans[key]

    def _accepts(self, test: DomainTest, plan: Plan) -> bool:
        domain = self._parameters.domain
        is_chosen = is_expected_choice(test, plan, domain)
        return is_chosen and not missed_expectations(test, plan, domain)

    def _wanted(self) -> list[_PlanKey]:
        known = self._contenders.items()
        return [key for key, each in known if each.is_wanted and key not in self._ruled_out]

    @cached_property
    def _open_goals(self) -> dict[str, GoalRow]:
        """The goals that compete and have a plan, with their unchanged priorities."""
        selection = self._problem({}).start_selection(exhaustive=True)
        rows = run_cancellable(selection, self._cancelled).run().rows
        return {row.goal: row for row in rows if row.is_open}

    def _add(self, plan: Plan, deltas: Deltas) -> bool:
        """Note a plan that was found with `deltas`. Return True if that changed what is known."""
        before = dict(self._contenders)
        for first in () if before else self._first_contenders():
            self._put(first, {})
        self._put(plan, deltas)
        return self._contenders != before

    def _put(self, plan: Plan, deltas: Deltas) -> None:
        if plan.cost is None or plan.goal is None:
            return
        names = (self._parameters.domain.action(step).name for step in plan.steps)
        uses = Counter(Parameter(name, "cost") for name in names if name not in self.test.costs)
        weights = {p: count for p, count in uses.items() if p in self._parameters.values}
        cost = Linear(round(plan.cost - Linear(0, weights).at(deltas), 6), weights)
        is_wanted = self._accepts(replace(self.test, cost=None), plan)
        self._contenders[_key(plan)] = _Contender(plan.goal, cost, is_wanted)

    def _first_contenders(self) -> Iterator[Plan]:
        """Yield each competing goal's plan with nothing changed, and plans that would pass."""
        problem, test = self._problem({}), self.test
        yield self._plan({})
        if test.goal is None:
            goals = [*self._open_goals]
            yield from (row.plan for row in self._open_goals.values() if row.plan)
        else:
            goals = goal_variants(problem.domain, test.goal, problem.context)
        takes_any_plan = test.plan is None and test.cost is None and not (test.uses + test.avoids)
        if takes_any_plan and problem.domain.selection is SelectionRule.PRIORITY:
            return
        for goal in goals:
            if test.chosen in (None, goal, problem.domain.goal(goal).name):
                yield from wanted_plans(test, Probe.of(problem, goal, self._cancelled))

    def _to_win(self, key: _PlanKey, margin: float) -> list[Linear]:
        """Return the constraints under which a wanted plan wins, at any expected cost."""
        own, rows = self._contenders[key], list[Linear]()
        if self.test.cost is not None:
            excess = own.cost - Linear(self.test.cost)
            rows += excess, excess * -1
        for rival in self._contenders.values():
            if rival.is_wanted and self.test.cost is None:
                continue
            by_cost = self.test.goal is not None or rival.goal == own.goal
            lead = rival.cost - own.cost if by_cost else self._score(own) - self._score(rival)
            needed = 0 if not lead.weights or (rival.is_wanted and by_cost) else margin
            if self._may_keep_its_lead and key == _key(self._plan({})):
                needed = min(needed, lead.constant)
            rows.append(lead - Linear(needed))
        return rows

    def _score(self, contender: _Contender) -> Linear:
        """Return a plan's score under the domain's selection rule. The highest wins."""
        domain = self._parameters.domain
        goal = domain.goal(contender.goal)
        if domain.selection is SelectionRule.WEIGHTED:
            return contender.cost * -goal.weight
        parameter = Parameter(goal.name, "priority")
        is_free = parameter in self._parameters.values and goal.name not in self.test.priorities
        weights = {parameter: 1} if is_free else {}
        priority = Linear(self._open_goals[contender.goal].priority or 0, weights)
        return priority - contender.cost if domain.selection is SelectionRule.UTILITY else priority


def _key(plan: Plan) -> _PlanKey:
    return plan.goal, plan.steps

"""A set-up to plan in: what the studio's "what if" holds, and the first half of a file's test."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Final, Self

from goap.model.domain import Domain
from goap.model.errors import CancelledError, DomainError
from goap.model.scenarios import Expectation, Scenario
from goap.model.state import State
from goap.model.terms import constant
from goap.model.values import MAX_FLOAT, Value
from goap.search.choice import Deliberation
from goap.search.options import Options
from goap.search.result import Plan, Status
from goap.search.search import Search

Cancelled = Callable[[], bool]
"""Asked now and then during long work, which raises `CancelledError` once it is true."""

_SLICE: Final = 200
"""Expansions between two such questions."""


def never() -> bool:
    return False


@dataclass(frozen=True, slots=True)
class Situation:
    """All that a search is given."""

    domain: Domain
    """With the changed costs in it."""
    state: State
    options: Options
    goal: str | None = None
    """None leaves it to the domain's selection rule."""
    current_goal: str | None = None

    def deliberation(self, *, exhaustive: bool = False) -> Deliberation:
        """The choice among goals, not yet advanced."""
        return Deliberation(
            self.domain, self.state, self.options, running=self.current_goal, exhaustive=exhaustive
        )

    def search(self, goal: str) -> Search:
        """The search for one goal, relevant or not, not yet advanced."""
        return Search(self.domain, self.state, goal, self.options)

    def plan(self, cancelled: Cancelled = never) -> Plan:
        """The plan for `goal`, or else for the goal that is chosen."""
        work = self.deliberation() if self.goal is None else self.search(self.goal)
        while not cancelled():
            if work.advance(_SLICE) is not None:
                return work.run() if isinstance(work, Search) else work.run().plan
        raise CancelledError("planning was cancelled")


@dataclass(frozen=True, slots=True)
class WhatIf:
    """Changes to look at a domain under. Immutable, so a list of them is an undo stack.

    Names and values are checked by `applied_to`. Use `dataclasses.replace` for the plain fields.
    """

    scenario: str | None = None
    state: Mapping[str, Value] = field(default_factory=dict)
    """Changed facts, laid over the scenario."""
    costs: Mapping[str, float] = field(default_factory=dict)
    disabled: frozenset[str] = frozenset()
    goal: str | None = None
    """Plan for this goal, relevant or not."""
    current_goal: str | None = None
    """The goal that is running, and so is judged by its `keep_while`."""

    @classmethod
    def of(cls, test: Expectation) -> Self:
        """A test's set-up."""
        disabled = frozenset(test.disabled)
        return cls(test.scenario, test.state, test.costs, disabled, test.goal, test.current_goal)

    def with_fact(self, fact: str, value: Value) -> Self:
        return replace(self, state={**self.state, fact: value})

    def without_fact(self, fact: str) -> Self:
        """With the fact back at the scenario's value."""
        return replace(self, state={name: v for name, v in self.state.items() if name != fact})

    def with_cost(self, action: str, cost: float | None) -> Self:
        """None brings back the action's own cost."""
        others = {name: old for name, old in self.costs.items() if name != action}
        return replace(self, costs=others if cost is None else others | {action: cost})

    def with_action(self, action: str, *, enabled: bool) -> Self:
        disabled = self.disabled - {action} if enabled else self.disabled | {action}
        return replace(self, disabled=disabled)

    def applied_to(self, domain: Domain) -> Situation:
        """Raises `DomainError` for a name that `domain` lacks, or a value that does not fit."""
        for action in sorted(self.disabled):
            domain.action(action)
        for goal in filter(None, (self.goal, self.current_goal)):
            domain.goal(goal)
        if self.costs:
            key = (WhatIf, frozenset(self.costs.items()))
            domain = domain.memo.keep(key, partial(_repriced, domain, self.costs))
        state = domain.state(self.state, scenario=self.scenario)
        options = Options(disabled=self.disabled)
        return Situation(domain, state, options, self.goal, self.current_goal)

    def fitted_to(self, domain: Domain) -> Self:
        """As much of this set-up as applies to `domain`: for a file that has changed."""
        state = {}
        for name, value in self.state.items():
            with suppress(DomainError):
                state[name] = domain.schema.fact(name).accept(value)
        return replace(
            self,
            scenario=self.scenario if self.scenario in domain.scenarios else None,
            state=state,
            costs={name: cost for name, cost in self.costs.items() if name in domain.actions},
            disabled=self.disabled.intersection(domain.actions),
            goal=self.goal if self.goal in domain.goals else None,
            current_goal=self.current_goal if self.current_goal in domain.goals else None,
        )

    def as_scenario(self, name: str, domain: Domain) -> Scenario:
        """The facts that differ from the initial ones. A scenario can hold nothing else."""
        changes = domain.state(self.state, scenario=self.scenario).changes(domain.initial)
        beliefs = domain.schema.beliefs
        return Scenario(name, {fact: v for fact, v in changes.items() if fact not in beliefs})

    def as_test(self, name: str, plan: Plan) -> Expectation:
        """A test that this set-up gives `plan`."""
        found = plan.status is Status.FOUND
        return Expectation(
            name,
            scenario=self.scenario,
            state=self.state,
            costs=self.costs,
            disabled=tuple(sorted(self.disabled)),
            goal=self.goal,
            current_goal=self.current_goal,
            chosen=plan.goal if found and self.goal is None else None,
            status=None if found else plan.status.value,
            cost=plan.cost if found else None,
            plan=plan.steps if found else None,
        )


def _repriced(domain: Domain, costs: Mapping[str, float]) -> Domain:
    actions = dict(domain.actions)
    for name, cost in costs.items():
        if not abs(cost) <= MAX_FLOAT:
            raise DomainError.at(None, f"the cost of '{name}' must be within ±1e9, not {cost}")
        actions[name] = replace(domain.action(name), cost=constant(cost))
    return replace(domain, actions=actions)

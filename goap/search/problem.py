"""A set-up to plan in: what the studio's "what if" holds, and the first half of a file's test."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from typing import Any, Final, Self, TypeVar

from goap.errors import CancelledError, DomainError
from goap.explain.limits import higher_limit_note
from goap.expr.terms import constant
from goap.expr.values import MAX_FLOAT, Value
from goap.history.recorded_problem import Setting
from goap.model.cache import cached_per_domain
from goap.model.declarations import DomainTest, Scenario
from goap.model.domain import Domain, Limits
from goap.model.state import NO_CONTEXT, Context, State
from goap.model.targets import TargetsByKind, split_variant
from goap.search.callbacks import RecordedAnswers
from goap.search.goal_selection import GoalSelection
from goap.search.options import Options, agent_options, ground_goal
from goap.search.result import Plan, Status
from goap.search.search import Search

Work = TypeVar("Work", Search, GoalSelection)
Cancelled = Callable[[], bool]
"""Asked now and then during long work, which raises `CancelledError` once it is true."""

_SLICE: Final = 200
"""Expansions between two such questions."""


def never_cancelled() -> bool:
    return False


@dataclass(frozen=True, slots=True)
class PlanningProblem:
    """All that a search is given."""

    domain: Domain
    """In the chosen mode, with the changed costs, targets and claims."""
    state: State
    options: Options
    goal: str | None = None
    """None leaves it to the domain's selection rule."""
    current_goal: str | None = None
    context: Context = NO_CONTEXT
    """For callables: the game's object, or recorded answers."""
    bias: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, domain: Domain, setting: Setting) -> "PlanningProblem":
        """An agent's decision, to be made again with no game."""
        return WhatIf.within(setting).applied_to(domain, setting)

    @property
    def assumed(self) -> tuple[str, ...]:
        """The callables that have so far been asked something that the game never answered."""
        answers = self.context.answers
        return tuple(sorted(answers.assumed)) if isinstance(answers, RecordedAnswers) else ()

    def selection(self, *, exhaustive: bool = False, goal_only: bool = False) -> GoalSelection:
        """The choice among goals, not yet advanced. It searches `goal` as well, for its `plan`.

        With `goal_only` and a `goal`, no other goal is weighed.
        """
        given = self.domain, self.state, self.options, self.context
        return GoalSelection(
            *given,
            goals=() if goal_only and self.goal else None,
            running=self.current_goal,
            goal=self.goal,
            bias=self.bias,
            exhaustive=exhaustive,
        )

    def search(self, goal: str) -> Search:
        """The search for one goal or one variant, relevant or not, not yet advanced."""
        ground, options = ground_goal(self.domain, goal, self.options)
        return Search(ground, self.state, goal, options, self.context)

    def plan(self, cancelled: Cancelled = never_cancelled) -> Plan:
        """The plan for `goal`, or else for the goal that is chosen."""
        return run_cancellable(self.selection(goal_only=True), cancelled).plan

    def higher_limit_note(self, plan: Plan, cancelled: Cancelled = never_cancelled) -> str:
        """What `goap plan` finds instead of this situation's `plan`; empty if nothing better."""
        if self.domain.limits.max_expansions is not None:
            return ""  # Agents and `goap plan` both keep to it.
        higher = replace(self, options=replace(self.options, limits=Limits()))
        return higher_limit_note(plan, higher.plan(cancelled))


@dataclass(frozen=True, slots=True)
class WhatIf:
    """Changes to look at a domain under. Immutable, so a list of them is an undo stack.

    Names and values are checked by `applied_to`. Use `dataclasses.replace` for the plain fields.
    """

    scenario: str | None = None
    state: Mapping[str, Value] = field(default_factory=dict)
    """Changed facts, laid over the scenario."""
    costs: Mapping[str, float] = field(default_factory=dict)
    """By action. One with a target has one cost for all its variants."""
    disabled: frozenset[str] = frozenset()
    goal: str | None = None
    """Plan for this goal, relevant or not."""
    current_goal: str | None = None
    """The goal that is running, and so is judged by its `keep_while`."""
    mode: str | None = None
    """None is the initial mode; or, for a `goal`, the first mode that has it."""
    targets: TargetsByKind = field(default_factory=dict)
    """For some kinds, the candidates that replace those listed."""
    claims: Mapping[str, int] = field(default_factory=dict)
    """How many others hold each target."""

    @classmethod
    def of(cls, test: DomainTest) -> Self:
        """A test's set-up."""
        return cls(**_set_up(test, disabled=frozenset(test.disabled)))

    @classmethod
    def within(cls, setting: Setting) -> Self:
        """All of `setting` but its facts, which stay apart from the changes laid over them."""
        return cls(
            disabled=setting.disabled,
            current_goal=setting.current_goal,
            mode=setting.mode,
            targets=setting.targets,
            claims=setting.claims,
        )

    def over(self, setting: Setting) -> Self:
        """With the facts of `setting` written out, so that it stands alone.

        The variants of actions that the agent was not offered are switched off.
        """
        beliefs = setting.state.schema.beliefs
        facts = {name: value for name, value in setting.state.items() if name not in beliefs}
        disabled = self.disabled | setting.actions_not_offered
        return replace(self, state=facts | dict(self.state), disabled=disabled)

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

    def applied_to(self, domain: Domain, setting: Setting | None = None) -> PlanningProblem:
        """With a `setting`, its facts stand in for the scenario, and its answers for callables.

        The options are those of a default agent.
        Raises `DomainError` for a name that `domain` lacks, or a value that does not fit.
        """
        for action in sorted(self.disabled):
            domain.action(action)
        for goal in filter(None, (self.goal, self.current_goal)):
            domain.goal(goal)
        if self.costs:
            domain = _repriced(domain, tuple(self.costs.items()))
        domain = domain.given(mode=self.mode, targets=self.targets, claims=self.claims)
        options = replace(agent_options(domain), disabled=self.disabled)
        asked = options, self.goal, self.current_goal
        if setting is None:
            return PlanningProblem(domain, domain.state(self.state, scenario=self.scenario), *asked)
        context = setting.context()
        state = State(domain.schema, setting.state.row).replace(self.state, context)
        return PlanningProblem(setting.with_offers(domain), state, *asked, context, setting.bias)

    def fitted_to(self, domain: Domain) -> Self:
        """As much of this set-up as applies to `domain`: for a file that has changed."""

        def known(name: str | None, among: Mapping[str, object]) -> bool:
            return name is not None and split_variant(name, among)[0] in among

        state = {}
        for name, value in self.state.items():
            with suppress(DomainError):
                state[name] = domain.schema.fact(name).accept(value)
        return replace(
            self,
            scenario=self.scenario if self.scenario in domain.scenarios else None,
            state=state,
            costs={name: cost for name, cost in self.costs.items() if known(name, domain.actions)},
            disabled=frozenset(name for name in self.disabled if known(name, domain.actions)),
            goal=self.goal if known(self.goal, domain.goals) else None,
            current_goal=self.current_goal if known(self.current_goal, domain.goals) else None,
            mode=self.mode if self.mode in domain.modes else None,
        )

    def as_scenario(self, name: str, domain: Domain) -> Scenario:
        """The facts that differ from the initial ones. A scenario can hold nothing else."""
        changes = domain.state(self.state, scenario=self.scenario).changes(domain.initial)
        beliefs = domain.schema.beliefs
        return Scenario(name, {fact: v for fact, v in changes.items() if fact not in beliefs})

    def as_test(self, name: str, plan: Plan) -> DomainTest:
        """A test that this set-up gives `plan`."""
        found = plan.status is Status.FOUND
        return DomainTest(
            name,
            **_set_up(self, disabled=tuple(sorted(self.disabled))),
            chosen=plan.goal if found and self.goal is None else None,
            status=None if found else plan.status.value,
            cost=plan.cost if found else None,
            plan=plan.steps if found else None,
        )


def _set_up(source: WhatIf | DomainTest, **others: object) -> dict[str, Any]:
    """The fields that a set-up and a test have in common."""
    return {key.name: getattr(source, key.name) for key in fields(WhatIf)} | others


def run_cancellable(work: Work, cancelled: Cancelled) -> Work:
    while not cancelled():
        if work.advance(_SLICE) is not None:
            return work
    raise CancelledError("planning was cancelled")


@cached_per_domain
def _repriced(domain: Domain, costs: tuple[tuple[str, float], ...]) -> Domain:
    actions = dict(domain.actions)
    for name, cost in costs:
        if not abs(cost) <= MAX_FLOAT:
            raise DomainError.at(None, f"the cost of '{name}' must be within ±1e9, not {cost}")
        action = domain.action(name)
        actions[action.name] = replace(action, cost=constant(cost))
    return replace(domain, actions=actions)

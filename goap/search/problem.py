"""A planning problem, and a what-if: a set of changes to a problem.

The studio, the checker, sweeps and explanations all say what to plan for with these two types.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from typing import Any, Final, Self, TypeAlias, TypeVar

from goap.errors import CancelledError, DomainError, look_up
from goap.expr.values import Value
from goap.model.cache import cached_per_domain
from goap.model.candidates import CandidateSet, listed_candidates
from goap.model.declarations import DomainTest, Scenario
from goap.model.domain import Domain
from goap.model.state import NO_CONTEXT, Context, State
from goap.model.targets import Point, Target, TargetsByKind, split_variant
from goap.search.callbacks import RecordedAnswers
from goap.search.goal_selection import AgentOverrides, GoalSelection
from goap.search.offers import refused_variants
from goap.search.options import Options, agent_options
from goap.search.result import Plan
from goap.search.search import Search

Work = TypeVar("Work", Search, GoalSelection)
Cancelled: TypeAlias = Callable[[], bool]
"""A function that long work calls regularly. If it returns True, `CancelledError` is raised."""
_Numbers: TypeAlias = tuple[tuple[str, float], ...]

_EXPANSIONS_PER_SLICE: Final = 200
"""How many nodes are expanded between two checks for cancellation."""


def never_cancelled() -> bool:
    return False


@dataclass(frozen=True, slots=True)
class PlanningProblem:
    """Everything that is needed to choose a goal and plan for it."""

    domain: Domain
    """It carries the mode, and the listed targets and claims; see `Domain.given`."""
    state: State
    options: Options = field(default_factory=Options)
    goal: str | None = None
    """The goal to plan for, relevant or not. If None, the domain's selection rule chooses."""
    current_goal: str | None = None
    """The goal that the agent is pursuing. It is tested by its `keep_while`, not its `when`."""
    context: Context = NO_CONTEXT
    """The game's object or its recorded answers, and any candidates of the game's own."""
    bias: Mapping[str, float] = field(default_factory=dict)
    """An amount in favour of each goal, from the game's policy and the switch margin."""
    overrides: AgentOverrides | None = None
    """What one agent changes about its goals."""

    @property
    def assumed(self) -> tuple[str, ...]:
        """The callables whose answers were guessed so far, because none were recorded."""
        answers = self.context.answers
        return tuple(sorted(answers.assumed)) if isinstance(answers, RecordedAnswers) else ()

    def solve(self, cancelled: Cancelled = never_cancelled) -> Plan:
        """Return the plan for `goal`, or for the goal that wins if `goal` is None."""
        return run_cancellable(self.start_selection(goal_only=True), cancelled).plan

    def start_selection(
        self, *, exhaustive: bool = False, goal_only: bool = False
    ) -> GoalSelection:
        """Return a new goal selection for this problem, which the caller advances.

        It also plans for `goal`. With `goal_only`, it plans for no other goal if `goal` is set.
        With `exhaustive`, it searches even the goals that cannot win.
        """
        return GoalSelection(
            self.domain,
            self.state,
            self.options,
            self.context,
            goals=() if goal_only and self.goal else None,
            running=self.current_goal,
            goal=self.goal,
            bias=self.bias,
            exhaustive=exhaustive,
            overrides=self.overrides or AgentOverrides(),
        )

    def start_search(self, goal: str) -> Search:
        """Return a new search for one goal or goal variant, which the caller advances."""
        return Search(self.domain, self.state, goal, self.options, self.context)


@dataclass(frozen=True, slots=True)
class WhatIf:
    """Changes to a planning problem: other facts, costs, disabled actions, targets or goal.

    It is immutable, so a list of them is an undo stack. A field that is None or empty changes
    nothing, except `disabled`. Names and values are not checked until `apply`.
    """

    scenario: str | None = None
    """Start from this scenario's facts."""
    state: Mapping[str, Value] = field(default_factory=dict)
    """New values for facts. They override the scenario's."""
    costs: Mapping[str, float] = field(default_factory=dict)
    """New constant costs, by action. All variants of an action get the same cost."""
    disabled: frozenset[str] = frozenset()
    """All disabled actions. It replaces the problem's set, so it can also enable an action."""
    goal: str | None = None
    current_goal: str | None = None
    mode: str | None = None
    """If no mode is set, the initial mode is used; for a `goal`, the first mode that has it."""
    targets: TargetsByKind = field(default_factory=dict)
    """New candidates, by kind. Other kinds keep theirs."""
    claims: Mapping[str, int] = field(default_factory=dict)
    """How many other agents have reserved each target."""
    position: Point | None = None
    """The agent's position."""
    attributes: Mapping[str, Mapping[str, Value]] = field(default_factory=dict)
    """New values for attributes, by the target's name."""
    priorities: Mapping[str, float] = field(default_factory=dict)
    """New constant priorities, by goal."""

    @classmethod
    def of(cls, test: DomainTest) -> Self:
        """Return a what-if with the same facts, costs, targets and goal as a domain's test."""
        return cls(**_shared_fields(test, disabled=frozenset(test.disabled)))

    def apply(self, base: PlanningProblem | Domain) -> PlanningProblem:
        """Return `base` with these changes.

        A domain stands for the problem of a default agent in the domain's initial state.
        Raises `DomainError` for an unknown name, or for a value that does not fit its fact.
        """
        if isinstance(base, Domain):
            base = PlanningProblem(base, base.initial, agent_options(base))
        domain, context = base.domain, base.context
        for action in sorted(self.disabled):
            domain.action(action)
        for goal in filter(None, (self.goal, self.current_goal)):
            domain.goal(goal)
        if self.costs or self.priorities:
            domain = _with_constants(domain, (*self.costs.items(),), (*self.priorities.items(),))
        domain = domain.given(mode=self.mode)
        if context.candidates is None:
            domain = self._with_listed_changes(domain)
        elif self.targets or self.claims or self.position or self.attributes:
            context = replace(context, candidates=self.select_again(base, domain))
        if isinstance(context.answers, RecordedAnswers):  # Each problem has its own `assumed`.
            context = replace(context, answers=RecordedAnswers(context.answers.recorded))
        state = base.state if self.scenario is None else domain.state(scenario=self.scenario)
        return replace(
            base,
            domain=domain,
            state=State(domain.schema, state.row).replace(self.state, context),
            options=replace(base.options, disabled=self.disabled),
            goal=self.goal or base.goal,
            current_goal=self.current_goal or base.current_goal,
            context=context,
        )

    def rebase(self, base: PlanningProblem, domain: Domain) -> Self:
        """Return this what-if plus the recorded facts and targets of `base`, to apply to `domain`.

        `base` is a recorded problem of `domain`. The action variants that the game refused become
        disabled. Bias and recorded answers and distances are lost: a what-if cannot hold them.
        """
        beliefs, candidates = base.state.schema.beliefs, base.context.candidates
        facts = {name: value for name, value in base.state.items() if name not in beliefs}
        rebased = replace(
            self,
            state=facts | dict(self.state),
            current_goal=self.current_goal or base.current_goal,
            mode=self.mode or base.domain.mode,
        )
        if candidates is None:
            return rebased
        refused = refused_variants(base.domain, candidates)
        disabled = self.disabled.union(v for v in refused if split_variant(v, domain.actions)[1])
        return replace(rebased._over(candidates, base.domain), disabled=disabled)

    def select_again(self, base: PlanningProblem, domain: Domain) -> CandidateSet | None:
        """Choose candidates again by `domain`'s rules, from the targets of `base` with changes.

        Raises `DomainError` if `domain` reads an attribute that was not recorded.
        """
        if (recorded := base.context.candidates) is None:
            return None
        listed = self._over(recorded, base.domain)._with_listed_changes(domain)
        selected = listed_candidates(listed, refused_variants(base.domain, recorded))
        return replace(selected, distances=recorded.distances)

    def _over(self, candidates: CandidateSet, domain: Domain) -> Self:
        """Return a copy that also sets the targets, reservations and position of `candidates`."""
        kinds = candidates.targets.items()
        targets = {k: some for k, some in kinds if not _is_listed(some, domain.targets.get(k, {}))}
        taken = {*candidates.penalties, *(each.target for each in candidates.blocked)}
        claims = {
            name: rule.capacity
            for kind, rule in domain.reserve.items()
            for name in candidates.targets.get(kind, ())
            if name in taken
        }
        moved = None if candidates.position == domain.position else candidates.position
        return replace(
            self,
            targets={**targets, **self.targets},
            claims=self.claims or claims,
            position=self.position or moved,
        )

    def _with_listed_changes(self, domain: Domain) -> Domain:
        targets = self._changed_targets(domain)
        return domain.given(targets=targets, claims=self.claims, position=self.position)

    def _changed_targets(self, domain: Domain) -> TargetsByKind:
        """Return `targets`, with `attributes` laid over them and over the listed targets."""
        every, changed = {**domain.targets, **self.targets}, dict(self.targets)
        kinds = {name: kind for kind in every for name in every[kind]} if self.attributes else {}
        for name, values in self.attributes.items():
            kind = look_up("target", name, kinds)
            some = changed.get(kind, every[kind])
            changed[kind] = {**some, name: some[name].with_attributes(values)}
        return changed

    def fit_to(self, domain: Domain) -> Self:
        """Return this what-if without the changes that do not apply to an edited `domain`."""

        def is_known(name: str | None, declared: Mapping[str, object]) -> bool:
            return name is not None and split_variant(name, declared)[0] in declared

        names = {name for some in {**domain.targets, **self.targets}.values() for name in some}
        state = {}
        for name, value in self.state.items():
            with suppress(DomainError):
                state[name] = domain.schema.fact(name).accept(value)
        return replace(
            self,
            scenario=self.scenario if self.scenario in domain.scenarios else None,
            state=state,
            costs={n: cost for n, cost in self.costs.items() if is_known(n, domain.actions)},
            priorities={n: p for n, p in self.priorities.items() if is_known(n, domain.goals)},
            disabled=frozenset(name for name in self.disabled if is_known(name, domain.actions)),
            goal=self.goal if is_known(self.goal, domain.goals) else None,
            current_goal=self.current_goal if is_known(self.current_goal, domain.goals) else None,
            mode=self.mode if self.mode in domain.modes else None,
            attributes={name: new for name, new in self.attributes.items() if name in names},
        )

    def with_fact(self, fact: str, value: Value) -> Self:
        return replace(self, state={**self.state, fact: value})

    def without_fact(self, fact: str) -> Self:
        """Return a copy that no longer changes `fact`."""
        return replace(self, state={name: v for name, v in self.state.items() if name != fact})

    def with_attribute(self, target: str, attribute: str, value: Value) -> Self:
        values = {**self.attributes.get(target, {}), attribute: value}
        return replace(self, attributes={**self.attributes, target: values})

    def without_attribute(self, target: str, attribute: str) -> Self:
        """Return a copy that no longer changes this attribute."""
        values = {
            name: v for name, v in self.attributes.get(target, {}).items() if name != attribute
        }
        others = {name: old for name, old in self.attributes.items() if name != target}
        return replace(self, attributes=others | {target: values} if values else others)

    def with_cost(self, action: str, cost: float | None) -> Self:
        """Return a copy that gives `action` this cost. None restores the action's own cost."""
        others = {name: old for name, old in self.costs.items() if name != action}
        return replace(self, costs=others if cost is None else others | {action: cost})

    def with_action(self, action: str, *, enabled: bool) -> Self:
        disabled = self.disabled - {action} if enabled else self.disabled | {action}
        return replace(self, disabled=disabled)

    def as_scenario(self, name: str, domain: Domain) -> Scenario:
        """Return a scenario of the facts that differ from the initial state, and nothing else."""
        changes = domain.state(self.state, scenario=self.scenario).changes(domain.initial)
        beliefs = domain.schema.beliefs
        return Scenario(name, {fact: v for fact, v in changes.items() if fact not in beliefs})

    def as_set_up(self, name: str, domain: Domain) -> DomainTest:
        """Return a test of `domain` that has these changes as its set-up, and expects nothing."""
        disabled, targets = tuple(sorted(self.disabled)), self._changed_targets(domain)
        return DomainTest(name, **_shared_fields(self, disabled=disabled, targets=targets))


def run_cancellable(work: Work, cancelled: Cancelled) -> Work:
    """Finish a search or a goal selection, and return it. Raises `CancelledError` if cancelled."""
    while not cancelled():
        if work.advance(_EXPANSIONS_PER_SLICE) is not None:
            return work
    raise CancelledError("planning was cancelled")


def _is_listed(recorded: Mapping[str, Target], listed: Mapping[str, Target]) -> bool:
    """Return True if recorded targets are the listed ones, which may have more attributes."""
    return list(recorded) == list(listed) and all(
        target.position == listed[name].position
        and target.attributes.items() <= listed[name].attributes.items()
        for name, target in recorded.items()
    )


def _shared_fields(source: WhatIf | DomainTest, **overrides: object) -> dict[str, Any]:
    """Return the fields that a what-if and a domain test both have."""
    names = (key.name for key in fields(WhatIf) if key.name != "attributes")
    return {name: getattr(source, name) for name in names} | overrides


@cached_per_domain
def _with_constants(domain: Domain, costs: _Numbers, priorities: _Numbers) -> Domain:
    return domain.with_constants(costs=dict(costs), priorities=dict(priorities))

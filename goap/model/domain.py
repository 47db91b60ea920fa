"""A domain: everything that a kind of agent knows, can do and can want."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, TypeVar

from goap.model.actions import Action
from goap.model.callables import CallableSpec, supplied
from goap.model.errors import DomainError, Place, unknown
from goap.model.facts import FactSpec
from goap.model.goals import Goal, Selection
from goap.model.memo import Memo
from goap.model.modes import Mode, ModeTransition, Replan
from goap.model.scenarios import Expectation, Scenario
from goap.model.state import Schema, State
from goap.model.targets import ORIGIN, Candidates, Point, Reserve, split_variant
from goap.model.templates import Template
from goap.model.terms import Lookup, leaves

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Limits:
    """Bounds on a search. None leaves a bound to the next layer, and in the end to the default."""

    max_expansions: int | None = None
    max_depth: int | None = None

    def over(self, fallback: "Limits") -> "Limits":
        return Limits(
            fallback.max_expansions if self.max_expansions is None else self.max_expansions,
            fallback.max_depth if self.max_depth is None else self.max_depth,
        )


@dataclass(frozen=True)
class Domain:
    """An immutable, checked domain. Get one from `goap.load` or a `DomainBuilder`."""

    name: str
    facts: Mapping[str, FactSpec] = field(default_factory=dict, repr=False)
    actions: Mapping[str, Action] = field(default_factory=dict, repr=False)
    goals: Mapping[str, Goal] = field(default_factory=dict, repr=False)
    scenarios: Mapping[str, Scenario] = field(default_factory=dict, repr=False)
    tests: Mapping[str, Expectation] = field(default_factory=dict, repr=False)
    selection: Selection = Selection.UTILITY
    limits: Limits = field(default_factory=Limits)
    min_cost: float = 0.01
    replan: Replan = field(default_factory=Replan, repr=False)
    modes: Mapping[str, Mode] = field(default_factory=dict, repr=False)
    transitions: tuple[ModeTransition, ...] = field(default=(), repr=False)
    """Tested in every mode, before the mode's own."""
    mode: str | None = field(default=None, repr=False)
    """The initial mode, if it is not the first."""
    targets: Candidates = field(default_factory=dict, repr=False)
    reserve: Mapping[str, Reserve] = field(default_factory=dict, repr=False)
    claims: Mapping[str, int] = field(default_factory=dict, repr=False)
    """With no game: how many others hold each target."""
    not_offered: frozenset[str] | None = field(default=None, repr=False)
    """Only for a game's decision that is made again: the variants that its agent was not offered.

    The game may have had more targets than are listed, so every full `nearest` counts as a cap.
    """
    position: Point = field(default=ORIGIN, repr=False)
    """With no game: where the agent is."""
    templates: Mapping[str, Template] = field(default_factory=dict, compare=False, repr=False)
    callables: Mapping[str, CallableSpec] = field(default_factory=dict, compare=False, repr=False)
    """Those that a file declares."""
    description: str = ""
    group: str = ""
    place: Place | None = field(default=None, compare=False, repr=False)

    def __reduce__(self) -> tuple[type["Domain"], tuple[object, ...]]:
        return Domain, tuple(getattr(self, field.name) for field in fields(self))

    @cached_property
    def schema(self) -> Schema:
        written = (e.fact.name for action in self.actions.values() for e in action.effects)
        return Schema(self.facts.values(), written)

    @cached_property
    def initial(self) -> State:
        row = [fact.initial for fact in self.facts.values()]
        self.schema.derive(row)
        return State(self.schema, tuple(row))

    @cached_property
    def memo(self) -> Memo:
        """Where other packages keep work that depends on the domain alone."""
        return Memo()

    @cached_property
    def has_targets(self) -> bool:
        """Whether it has to be grounded before it is searched."""
        users: list[Action | Goal] = [*self.actions.values(), *self.goals.values()]
        found = (leaf for user in users for term in user.terms for leaf in leaves(term))
        return any(user.target for user in users) or any(isinstance(x, Lookup) for x in found)

    @property
    def initial_mode(self) -> str | None:
        return self.mode or next(iter(self.modes), None)

    def given(
        self,
        *,
        mode: str | None = None,
        targets: Candidates | None = None,
        claims: Mapping[str, int] | None = None,
        callables: Mapping[str, Callable[..., object]] | None = None,
    ) -> "Domain":
        """This domain in another mode, with other candidates of some kinds, or with some taken.

        `callables` are the functions, by name, of those that its file declares.
        """
        if callables:
            whole = supplied(self, self.callables, callables)
            return whole.given(mode=mode, targets=targets, claims=claims)
        domain = self
        if mode is not None:
            name = named("mode", mode, self.modes).name
            domain = self.memo.keep((Mode, name), lambda: replace(self, mode=name))
        if not targets and not claims:
            return domain
        return replace(
            domain, targets={**self.targets, **(targets or {})}, claims=claims or self.claims
        )

    def outside(self, mode: str | None) -> tuple[frozenset[str], frozenset[str]]:
        """The actions and the goals that belong only to other modes than `mode`."""
        if mode is None:
            return frozenset(), frozenset()
        own, modes = named("mode", mode, self.modes), self.modes.values()
        return (
            frozenset(name for each in modes for name in each.actions).difference(own.actions),
            frozenset(name for each in modes for name in each.goals).difference(own.goals),
        )

    def state(
        self, values: Mapping[Any, object] | None = None, *, scenario: str | None = None
    ) -> State:
        """The initial state, changed by `scenario` and then by `values` (by name or handle)."""
        state = self.initial
        if scenario is not None:
            state = state.replace(named("scenario", scenario, self.scenarios).values)
        return state.replace(values) if values else state

    def action(self, name: str) -> Action:
        """The action of this name; for a variant, such as `Chop(oak)`, the one behind it."""
        return named("action", split_variant(name, self.actions)[0], self.actions)

    def goal(self, name: str) -> Goal:
        """The goal of this name; for a variant, the one behind it."""
        return named("goal", split_variant(name, self.goals)[0], self.goals)


def named(what: str, name: str, among: Mapping[str, T]) -> T:
    if name not in among:
        raise DomainError.at(None, unknown(what, name, among))
    return among[name]

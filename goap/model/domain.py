"""A domain: everything that a kind of agent knows, can do and can want."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, TypeVar

from goap.model.actions import Action
from goap.model.errors import DomainError, Place, unknown
from goap.model.facts import FactSpec
from goap.model.goals import Goal, Selection
from goap.model.memo import Memo
from goap.model.scenarios import Expectation, Scenario
from goap.model.state import Schema, State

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

    def state(
        self, values: Mapping[Any, object] | None = None, *, scenario: str | None = None
    ) -> State:
        """The initial state, changed by `scenario` and then by `values` (by name or handle)."""
        state = self.initial
        if scenario is not None:
            state = state.replace(named("scenario", scenario, self.scenarios).values)
        return state.replace(values) if values else state

    def action(self, name: str) -> Action:
        return named("action", name, self.actions)

    def goal(self, name: str) -> Goal:
        return named("goal", name, self.goals)


def named(what: str, name: str, among: Mapping[str, T]) -> T:
    if name not in among:
        raise DomainError.at(None, unknown(what, name, among))
    return among[name]

"""A domain: everything that a kind of agent knows, can do and can want."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Final, TypeVar

from goap.errors import Place, ProblemCollector, look_up
from goap.expr.callables import CallableSpec, supply_functions
from goap.expr.terms import Callback, TargetRead, Term, leaves, reads
from goap.model.cache import cached_per_domain
from goap.model.declarations import (
    Action,
    DomainTest,
    Goal,
    Mode,
    ModeTransition,
    Replan,
    Scenario,
    SelectionRule,
    Template,
)
from goap.model.facts import FactSpec
from goap.model.state import Schema, State
from goap.model.targets import (
    ORIGIN,
    Point,
    Reserve,
    TargetsByKind,
    split_variant,
)

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Limits:
    """Bounds on a search. None leaves a bound to the next layer, and in the end to the default."""

    max_expansions: int | None = None
    max_depth: int | None = None

    def with_defaults(self, fallback: "Limits") -> "Limits":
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
    tests: Mapping[str, DomainTest] = field(default_factory=dict, repr=False)
    selection: SelectionRule = SelectionRule.UTILITY
    limits: Limits = field(default_factory=Limits)
    min_cost: float = 0.01
    replan: Replan = field(default_factory=Replan, repr=False)
    modes: Mapping[str, Mode] = field(default_factory=dict, repr=False)
    transitions: tuple[ModeTransition, ...] = field(default=(), repr=False)
    """Tested in every mode, before the mode's own."""
    mode: str | None = field(default=None, repr=False)
    """The initial mode, if it is not the first."""
    targets: TargetsByKind = field(default_factory=dict, repr=False)
    reserve: Mapping[str, Reserve] = field(default_factory=dict, repr=False)
    claims: Mapping[str, int] = field(default_factory=dict, repr=False)
    """With no game: how many others hold each target."""
    excluded_variants: frozenset[str] | None = field(default=None, repr=False)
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
        self.schema.update_beliefs(row)
        return State(self.schema, tuple(row))

    @cached_property
    def has_targets(self) -> bool:
        """Whether it has to be grounded before it is searched."""
        users: list[Action | Goal] = [*self.actions.values(), *self.goals.values()]
        found = (leaf for user in users for term in user.terms for leaf in leaves(term))
        return any(user.target for user in users) or any(isinstance(x, TargetRead) for x in found)

    @property
    def initial_mode(self) -> str | None:
        return self.mode or next(iter(self.modes), None)

    def given(
        self,
        *,
        mode: str | None = None,
        targets: TargetsByKind | None = None,
        claims: Mapping[str, int] | None = None,
        callables: Mapping[str, Callable[..., object]] | None = None,
    ) -> "Domain":
        """This domain in another mode, with other candidates of some kinds, or with some taken.

        `callables` are the functions, by name, of those that its file declares.
        """
        if callables:
            whole = supply_functions(self, self.callables, callables)
            return whole.given(mode=mode, targets=targets, claims=claims)
        domain = self
        if mode is not None:
            name = look_up("mode", mode, self.modes).name
            domain = self._in_mode(name)
        if not targets and not claims:
            return domain
        return replace(
            domain, targets={**self.targets, **(targets or {})}, claims=claims or self.claims
        )

    @cached_per_domain
    def _in_mode(self, mode: str) -> "Domain":
        return replace(self, mode=mode)

    def excluded_by_mode(self, mode: str | None) -> tuple[frozenset[str], frozenset[str]]:
        """The actions and the goals that belong only to other modes than `mode`."""
        if mode is None:
            return frozenset(), frozenset()
        own, modes = look_up("mode", mode, self.modes), self.modes.values()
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
            state = state.replace(look_up("scenario", scenario, self.scenarios).values)
        return state.replace(values) if values else state

    def action(self, name: str) -> Action:
        """The action of this name; for a variant, such as `Chop(oak)`, the one behind it."""
        return look_up("action", split_variant(name, self.actions)[0], self.actions)

    def goal(self, name: str) -> Goal:
        """The goal of this name; for a variant, the one behind it."""
        return look_up("goal", split_variant(name, self.goals)[0], self.goals)


# MERGED: What callables have been seen to read. It serves only to draw the graph, never to search.


@cached_per_domain
def callbacks_without_reads(domain: Domain) -> list[Callback]:
    """The callables that did not say what they read, and so are taken to read every fact."""
    users: list[Action | Goal] = [*domain.actions.values(), *domain.goals.values()]
    found = (leaf for user in users for term in user.terms for leaf in leaves(term))
    return [leaf for leaf in found if isinstance(leaf, Callback) and _is_vague(domain, leaf)]


def count_observed_reads(domain: Domain) -> int:
    """A count that grows when one of them is seen to read another fact, once they are known."""
    return sum(len(callback.observed) for callback in callbacks_without_reads(domain))


def observed_reads(domain: Domain, term: Term) -> list[str]:
    """Like `reads`, but an undeclared callable counts only for what it has been seen to read."""
    names: dict[str, None] = {}
    for leaf in leaves(term):
        seen = leaf.observed if isinstance(leaf, Callback) and _is_vague(domain, leaf) else None
        names.update({name: None for name in reads(leaf) if seen is None or name in seen})
    return list(names)


def _is_vague(domain: Domain, callback: Callback) -> bool:
    return (
        not isinstance(callback, TargetRead) and len(callback.reads or ()) == len(domain.facts) > 1
    )


_SETTINGS: Final = ("selection", "limits", "replan", "min_cost", "position", "claims")
_DEFAULTS: Final = Domain("")


def merge_domains(
    whole: Domain, part: Domain, stated: Container[str], problems: ProblemCollector
) -> Domain:
    """`whole` with what `part` declares, and with its settings where `whole` has `stated` none.

    Both may declare a fact, a callable, a candidate or a rule for reserving, if they agree on it.
    """

    def joined(
        what: str, ours: Mapping[str, T], theirs: Mapping[str, T], *, shared: bool = False
    ) -> dict[str, T]:
        for name, item in theirs.items():
            if name in ours and not (shared and ours[name] == item):
                first = getattr(ours[name], "place", None)
                clash = f"{what} '{name}' of '{part.name}' is already declared"
                where = f" at {first}" if first else ""
                problems.add(getattr(item, "place", None) or part.place, clash + where)
        return {**ours, **{name: item for name, item in theirs.items() if name not in ours}}

    def grouped(items: Mapping[str, Any]) -> dict[str, Any]:
        return {
            name: replace(item, group="/".join(filter(None, (part.name, item.group))))
            for name, item in items.items()
        }

    settings = {}
    for key in (key for key in _SETTINGS if key not in stated):
        ours, theirs, default = (getattr(each, key) for each in (whole, part, _DEFAULTS))
        if ours == default:
            settings[key] = theirs
        elif theirs not in (ours, default):
            clash = f"'{part.name}' and an earlier include differ in `{key}`"
            problems.add(whole.place, f"{clash}; set it in '{whole.name}'")
    return replace(
        whole,
        **settings,
        callables=joined("callable", whole.callables, part.callables, shared=True),
        facts=joined("fact", whole.facts, part.facts, shared=True),
        actions=joined("action", whole.actions, grouped(part.actions)),
        goals=joined("goal", whole.goals, grouped(part.goals)),
        templates=joined("template", whole.templates, part.templates, shared=True),
        modes=joined("mode", whole.modes, part.modes),
        mode=whole.mode or (None if whole.modes else part.mode),
        transitions=(*whole.transitions, *part.transitions),
        scenarios=joined("scenario", whole.scenarios, part.scenarios),
        reserve=joined("the reserve of", whole.reserve, part.reserve, shared=True),
        targets={
            kind: joined(
                "target", whole.targets.get(kind, {}), part.targets.get(kind, {}), shared=True
            )
            for kind in {**whole.targets, **part.targets}
        },
    )

"""The domain: all the facts, actions and goals of one kind of agent."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Final, TypeVar

from goap.errors import DomainError, Place, ProblemCollector, look_up
from goap.expr.callables import CallableSpec, supply_functions
from goap.expr.terms import Callback, Leaf, TargetRead, Term, constant, leaves, reads
from goap.expr.values import MAX_FLOAT
from goap.model.cache import cached_per_domain
from goap.model.declarations import (
    Action,
    DomainTest,
    Goal,
    MemoryRule,
    Mode,
    ModeTransition,
    Replan,
    Scenario,
    SelectionRule,
    Template,
    Travel,
    WorldRule,
)
from goap.model.facts import FactSpec
from goap.model.ids import text_of
from goap.model.state import Schema, State
from goap.model.targets import (
    ORIGIN,
    Point,
    Reserve,
    Target,
    TargetsByKind,
    split_variant,
    to_point,
)

T = TypeVar("T")
_SETTINGS: Final = ("selection", "limits", "replan", "min_cost", "travel", "position", "claims")


@dataclass(frozen=True, slots=True)
class Limits:
    """Limits on a search. None means that the domain's limit, or else the default, applies."""

    max_expansions: int | None = None
    max_depth: int | None = None

    def with_defaults(self, fallback: "Limits") -> "Limits":
        """Return these limits, with each None replaced by the value from `fallback`."""
        return Limits(
            fallback.max_expansions if self.max_expansions is None else self.max_expansions,
            fallback.max_depth if self.max_depth is None else self.max_depth,
        )


@dataclass(frozen=True)
class Domain:
    """An immutable, validated domain. Get one from `goap.load` or a `DomainBuilder`."""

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
    """Transitions that are tested in every mode, before the mode's own."""
    mode: str | None = field(default=None, repr=False)
    """The initial mode. If None, it is the first mode."""
    targets: TargetsByKind = field(default_factory=dict, repr=False)
    reserve: Mapping[str, Reserve] = field(default_factory=dict, repr=False)
    claims: Mapping[str, int] = field(default_factory=dict, repr=False)
    """For planning without a game: how many other agents have reserved each target."""
    position: Point = field(default=ORIGIN, repr=False)
    """For planning without a game: the agent's position."""
    travel: Travel = field(default_factory=Travel, repr=False)
    remember: Mapping[str, MemoryRule] = field(default_factory=dict, repr=False)
    """The rule for each kind of stimulus that agents remember."""
    world: Mapping[str, WorldRule] = field(default_factory=dict, repr=False)
    """What changes by itself in a run without a game. Nothing else reads it."""
    templates: Mapping[str, Template] = field(default_factory=dict, compare=False, repr=False)
    callables: Mapping[str, CallableSpec] = field(default_factory=dict, compare=False, repr=False)
    """The callables that the domain's file declares."""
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
        """The state in which every fact has its initial value."""
        row = [fact.initial for fact in self.facts.values()]
        self.schema.update_beliefs(row)
        return State(self.schema, tuple(row))

    @cached_property
    def has_targets(self) -> bool:
        """Whether the domain uses targets, so that its searches need candidates."""
        travels = any(action.go for action in self.actions.values())
        return (
            travels
            or any(each.target for each in self.actions_and_goals)
            or any(isinstance(leaf, TargetRead) for leaf in _all_leaves(self))
        )

    @property
    def actions_and_goals(self) -> list[Action | Goal]:
        return [*self.actions.values(), *self.goals.values()]

    @property
    def initial_mode(self) -> str | None:
        return self.mode or next(iter(self.modes), None)

    def given(
        self,
        *,
        mode: str | None = None,
        targets: Mapping[str, Mapping[str, Target] | Iterable[Target]] | None = None,
        claims: Mapping[str, int] | None = None,
        position: Iterable[float] | None = None,
        callables: Mapping[str, Callable[..., object]] | None = None,
    ) -> "Domain":
        """Return this domain with another initial mode, targets, reservations or agent's position.

        `targets` replaces the candidates of the kinds that it names, each given as a list or by
        name. `callables` supplies, by name, the functions that the domain's file declares.
        """
        if callables:
            supplied = supply_functions(self, self.callables, callables)
            return supplied.given(mode=mode, targets=targets, claims=claims, position=position)
        domain = self
        if mode is not None:
            domain = self._in_mode(look_up("mode", mode, self.modes).name)
        if not targets and not claims and position is None:
            return domain
        given = {kind: _by_name(kind, some) for kind, some in (targets or {}).items()}
        return replace(
            domain,
            targets={**self.targets, **given},
            claims=claims or self.claims,
            position=self.position if position is None else to_point(position),
        )

    def with_constants(
        self, *, costs: Mapping[str, float], priorities: Mapping[str, float]
    ) -> "Domain":
        """Return this domain with these costs for actions, and these priorities for goals."""
        actions, goals = dict(self.actions), dict(self.goals)
        for key, values in ("cost", costs), ("priority", priorities):
            for name in (name for name, value in values.items() if not abs(value) <= MAX_FLOAT):
                message = f"the {key} of '{name}' must be within ±1e9, not {values[name]}"
                raise DomainError.at(None, message)
        for name, cost in costs.items():
            action = self.action(name)
            actions[action.name] = replace(action, cost=constant(cost))
        for name, priority in priorities.items():
            goal = self.goal(name)
            goals[goal.name] = replace(goal, priority=constant(priority))
        return replace(self, actions=actions, goals=goals) if costs or priorities else self

    @cached_per_domain
    def _in_mode(self, mode: str) -> "Domain":
        return replace(self, mode=mode)

    def excluded_by_mode(self, mode: str | None) -> tuple[frozenset[str], frozenset[str]]:
        """Return the names of the actions, and of the goals, that are unavailable in `mode`."""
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
        """Return the initial state, changed first by `scenario` and then by `values`."""
        state = self.initial
        if scenario is not None:
            state = state.replace(look_up("scenario", scenario, self.scenarios).values)
        return state.replace(values) if values else state

    def action(self, name: str) -> Action:
        """Return the action with this name. For a variant such as `Chop(oak)`, return `Chop`."""
        return look_up("action", split_variant(name, self.actions)[0], self.actions)

    def goal(self, name: str) -> Goal:
        """Return the goal with this name. For a variant such as `Guard(gate)`, return `Guard`."""
        return look_up("goal", split_variant(name, self.goals)[0], self.goals)


def merge_domains(
    base: Domain, included: Domain, explicit_settings: Container[str], problems: ProblemCollector
) -> Domain:
    """Add the declarations of `included` to `base`, and report name clashes to `problems`.

    Both may declare the same fact, callable, template, target, or rule of reservation, memory or
    the world, if they agree on it. Settings not in `explicit_settings` come from `included`.
    """

    def merge(
        what: str, ours: Mapping[str, T], theirs: Mapping[str, T], *, shared: bool = False
    ) -> dict[str, T]:
        for name, item in theirs.items():
            if name in ours and not (shared and ours[name] == item):
                first = getattr(ours[name], "place", None)
                clash = f"{what} '{name}' of '{included.name}' is already declared"
                where = f" at {first}" if first else ""
                problems.add(getattr(item, "place", None) or included.place, clash + where)
        return {**ours, **{name: item for name, item in theirs.items() if name not in ours}}

    def with_group_prefix(items: Mapping[str, Any]) -> dict[str, Any]:
        return {
            name: replace(item, group="/".join(filter(None, (included.name, item.group))))
            for name, item in items.items()
        }

    settings, defaults = {}, Domain("")
    for key in (key for key in _SETTINGS if key not in explicit_settings):
        ours, theirs, default = (getattr(each, key) for each in (base, included, defaults))
        if ours == default:
            settings[key] = theirs
        elif theirs not in (ours, default):
            clash = f"'{included.name}' and an earlier include differ in `{key}`"
            problems.add(base.place, f"{clash}; set it in '{base.name}'")
    return replace(
        base,
        **settings,
        callables=merge("callable", base.callables, included.callables, shared=True),
        facts=merge("fact", base.facts, included.facts, shared=True),
        actions=merge("action", base.actions, with_group_prefix(included.actions)),
        goals=merge("goal", base.goals, with_group_prefix(included.goals)),
        templates=merge("template", base.templates, included.templates, shared=True),
        modes=merge("mode", base.modes, included.modes),
        mode=base.mode or (None if base.modes else included.mode),
        transitions=(*base.transitions, *included.transitions),
        scenarios=merge("scenario", base.scenarios, included.scenarios),
        reserve=merge("the reserve of", base.reserve, included.reserve, shared=True),
        remember=merge("the memory of", base.remember, included.remember, shared=True),
        world=merge("world rule", base.world, included.world, shared=True),
        targets={
            kind: merge(
                "target", base.targets.get(kind, {}), included.targets.get(kind, {}), shared=True
            )
            for kind in {**base.targets, **included.targets}
        },
    )


@cached_per_domain
def callbacks_without_reads(domain: Domain) -> list[Callback]:
    """Return the callables that declare no `reads`, and so are assumed to read every fact."""
    callbacks = (leaf for leaf in _all_leaves(domain) if isinstance(leaf, Callback))
    return [callback for callback in callbacks if _reads_every_fact(domain, callback)]


def count_observed_reads(domain: Domain) -> int:
    """Count the facts read so far, summed over callables that declare no `reads`. It only grows."""
    return sum(len(callback.observed) for callback in callbacks_without_reads(domain))


def observed_reads(domain: Domain, term: Term) -> list[str]:
    """Return the facts that `term` reads, for drawing the graph. Never use this in a search.

    For a callable without `reads`, only the facts that it has actually read so far are included.
    """
    names: list[str] = []
    for leaf in leaves(term):
        if isinstance(leaf, Callback) and _reads_every_fact(domain, leaf):
            names += (name for name in reads(leaf) if name in leaf.observed)
        else:
            names += reads(leaf)
    return list(dict.fromkeys(names))


def _by_name(kind: str, targets: Mapping[str, Target] | Iterable[Target]) -> Mapping[str, Target]:
    """Return the targets of one kind by name. Raises `DomainError` for a wrong or repeated one."""
    found: dict[str, Target] = {}
    for target in targets.values() if isinstance(targets, Mapping) else targets:
        if not isinstance(target, Target):
            raise DomainError.at(None, f"each {kind} must be a goap.Target, not {target!r:.60}")
        if (name := text_of(target.name)) in found:
            raise DomainError.at(None, f"two targets of the kind {kind} are named '{name}'")
        found[name] = target.with_name(name)
    return found


def _reads_every_fact(domain: Domain, callback: Callback) -> bool:
    return type(callback) is Callback and len(callback.reads or ()) == len(domain.facts) > 1


def _all_leaves(domain: Domain) -> Iterator[Leaf]:
    return (leaf for each in domain.actions_and_goals for t in each.terms for leaf in leaves(t))

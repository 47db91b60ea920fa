"""Builds a domain in Python code."""

import builtins
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from enum import Enum
from typing import Any, Final, Literal, TypeAlias, TypedDict, TypeVar, Unpack, overload

from goap.errors import DomainError, ProblemCollector, look_up, unknown_name_message
from goap.expr.parser import parse_effect, parse_expression
from goap.expr.printer import to_source
from goap.expr.python_api import Attribute, Expr, Fact, to_term
from goap.expr.terms import (
    AnyEffect,
    Effect,
    Op,
    Ref,
    TargetRead,
    Term,
    all_of,
    make_effect,
    require_fact_effects,
    split_effects,
)
from goap.expr.values import BOOL, TARGET, word_of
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
from goap.model.domain import Domain, Limits, merge_domains
from goap.model.facts import FactSpec, infer_type
from goap.model.ids import text_of
from goap.model.state import name_of
from goap.model.targets import BARRED, Reserve, Target, to_point
from goap.model.validation import validate_domain

T = TypeVar("T")


Condition: TypeAlias = Expr[bool | None] | Callable[..., bool] | str | bool
Conditions: TypeAlias = Condition | Sequence[Condition] | Mapping[Any, object]
Effects: TypeAlias = AnyEffect | str | Sequence[AnyEffect | str] | Mapping[Any, object]
Amount: TypeAlias = Expr[float | None] | Callable[..., float] | str | float
_CONDITION_KEYS: Final = ("requires", "abort_when", "wants", "when", "keep_while")
_NAME_KEYS_OF_TESTS: Final = ("disabled", "plan", "uses", "avoids", "completes", "never")
Scalar = TypeVar("Scalar", bool, int, float)


class _SharedKeys(TypedDict, total=False):
    """The keyword arguments that actions and goals have in common."""

    then: Effects
    cooldown: float
    target: str | Sequence[str]
    nearest: int | None
    description: str
    group: str


class ActionKeys(_SharedKeys, total=False):
    """The keyword arguments of an action. They are the same as its keys in a domain file."""

    requires: Conditions
    effects: Effects
    cost: Amount
    duration: float
    interruptible: bool
    recheck: bool
    abort_when: Conditions
    timeout: float | None
    go: bool


class GoalKeys(_SharedKeys, total=False):
    """The keyword arguments of a goal. They are the same as its keys in a domain file."""

    wants: Conditions
    when: Conditions
    keep_while: Conditions | None
    priority: Amount
    weight: float
    heuristic: Amount | None
    within: str
    hold: bool


class WorldKeys(TypedDict, total=False):
    """The keyword arguments of a rule of the world. They are the same as its keys in a file."""

    every: float
    about_every: float
    target: str | Sequence[str]
    when: Conditions
    effects: Effects
    description: str
    group: str


class DomainBuilder:
    """Declares facts, actions and goals. `build` checks them and reports all mistakes at once.

    The keys are those of a domain file. An expression may be built from fact handles, be a
    callable, or be a string in the syntax of domain files. A setting that is left out comes from an
    included domain, or else has its default.
    """

    def __init__(
        self,
        name: str,
        *,
        description: str = "",
        selection: Literal["utility", "priority", "weighted"] | None = None,
        min_cost: float | None = None,
        max_expansions: int | None = None,
        max_depth: int | None = None,
        replan: Replan | None = None,
        position: Iterable[float] | None = None,
        travel: Travel | None = None,
    ) -> None:
        self._problems = ProblemCollector()
        self._converter = TermConverter(self._problems)
        self._facts: dict[str, FactSpec] = {}
        self._actions: dict[str, Action] = {}
        self._goals: dict[str, Goal] = {}
        self._scenarios: dict[str, Scenario] = {}
        self._tests: dict[str, DomainTest] = {}
        self._templates: dict[str, Template] = {}
        self._modes: dict[str, Mode] = {}
        self._targets: dict[str, dict[str, Target]] = {}
        self._reserve: dict[str, Reserve] = {}
        self._remember: dict[str, MemoryRule] = {}
        self._world: dict[str, WorldRule] = {}
        self._included: list[Domain] = []
        rules = {rule.value: rule for rule in SelectionRule}
        limits = Limits(max_expansions, max_depth)
        settings: dict[str, Any] = {
            "selection": None if selection is None else look_up("selection", selection, rules),
            "limits": None if limits == Limits() else limits,
            "min_cost": min_cost,
            "replan": replan,
            "travel": travel,
            "position": None if position is None else to_point(position),
        }
        self._explicit_settings = {
            key: value for key, value in settings.items() if value is not None
        }
        self._draft = Domain(
            name,
            self._facts,
            self._actions,
            self._goals,
            self._scenarios,
            self._tests,
            modes=self._modes,
            targets=self._targets,
            reserve=self._reserve,
            remember=self._remember,
            world=self._world,
            templates=self._templates,
            description=description,
            **self._explicit_settings,
        )

    def fact(
        self,
        name: str,
        initial: Scalar,
        *,
        min: float | None = None,
        max: float | None = None,
        step: float | None = None,
        description: str = "",
        group: str = "",
    ) -> Fact[Scalar]:
        """Declare a bool, int or float fact. The type of `initial` decides which."""
        type_ = infer_type(initial, values=(), optional=False)
        if type_ is None:
            message = f"fact '{name}': {initial!r} is not a bool or a number; see enum(), target()"
            raise DomainError.at(None, f"{message} and optional()")
        fact = FactSpec(name, type_, initial, min, max, step, None, description, group)
        return self._add_fact(fact)

    def optional(
        self,
        name: str,
        type: builtins.type[Scalar],
        initial: Scalar | None = None,
        *,
        min: float | None = None,
        max: float | None = None,
        step: float | None = None,
        description: str = "",
        group: str = "",
    ) -> Fact[Scalar | None]:
        """Declare a bool, int or float fact that may also be None."""
        type_ = infer_type(type(), values=(), optional=True)
        if type_ is None:
            raise DomainError.at(None, f"fact '{name}': the type must be bool, int or float")
        fact = FactSpec(name, type_, initial, min, max, step, None, description, group)
        return self._add_fact(fact)

    @overload
    def enum(
        self,
        name: str,
        values: Iterable[str | Enum],
        initial: str | Enum | None = None,
        *,
        optional: Literal[False] = False,
        description: str = "",
        group: str = "",
    ) -> Fact[str]: ...
    @overload
    def enum(
        self,
        name: str,
        values: Iterable[str | Enum],
        initial: str | Enum | None = None,
        *,
        optional: Literal[True],
        description: str = "",
        group: str = "",
    ) -> Fact[str | None]: ...
    def enum(
        self,
        name: str,
        values: Iterable[str | Enum],
        initial: str | Enum | None = None,
        *,
        optional: bool = False,
        description: str = "",
        group: str = "",
    ) -> Fact[Any]:
        """Declare a fact that holds one of the ordered `values`.

        Without `initial`, it starts as the first value, or as None if it is optional.
        """
        words = tuple(map(word_of, values))
        type_ = infer_type(None, values=words, optional=optional)
        if type_ is None:
            raise DomainError.at(None, f"fact '{name}': an enum needs at least one value")
        first = word_of(initial) if initial is not None else None if optional else words[0]
        return self._add_fact(FactSpec(name, type_, first, description=description, group=group))

    def target(
        self, name: str, initial: str | None = None, *, description: str = "", group: str = ""
    ) -> Fact[str | None]:
        """Declare a fact that holds the name of a target, or None."""
        return self._add_fact(FactSpec(name, TARGET, initial, description=description, group=group))

    def belief(
        self, name: str, condition: Conditions, *, description: str = "", group: str = ""
    ) -> Fact[bool]:
        """Declare a bool fact whose value is computed from other facts."""
        belief = all_of(self._converter.conditions(f"fact '{name}'", condition))
        fact = FactSpec(name, BOOL, False, belief=belief, description=description, group=group)
        return self._add_fact(fact)

    def action(self, name: str, **keys: Unpack[ActionKeys]) -> None:
        fields = self._converter.fields(f"action '{name}'", keys, ActionKeys)
        self._add("action", self._actions, name, Action(name, **fields))

    def goal(self, name: str, **keys: Unpack[GoalKeys]) -> None:
        fields = self._converter.fields(f"goal '{name}'", keys, GoalKeys)
        self._add("goal", self._goals, name, Goal(name, **fields))

    def template(
        self, name: str, slots: Iterable[Fact[Any] | str], **keys: Unpack[ActionKeys]
    ) -> None:
        """Declare a reusable action whose expressions name `slots` as if they were facts."""
        action = Action(name, **self._converter.fields(f"template '{name}'", keys, ActionKeys))
        self._add("template", self._templates, name, Template(tuple(map(name_of, slots)), action))

    def use(
        self,
        name: str,
        template: str,
        wiring: Mapping[Any, Fact[Any] | str],
        **keys: Unpack[ActionKeys],
    ) -> None:
        """Declare an action from a template. `wiring` gives each slot a fact; `keys` override."""
        subject, known = f"action '{name}'", self._merged_draft()
        wired = {name_of(slot): name_of(fact) for slot, fact in wiring.items()}
        fields = self._converter.fields(subject, keys, ActionKeys)
        with self._problems.collect(subject=subject):
            source = look_up("template", template, known.templates)
            action = source.instantiate(name, wired, known.facts, **fields)
            self._add("action", self._actions, name, action)

    def include(self, domain: Domain) -> None:
        """Merge in another domain. Its actions and goals are grouped under its name."""
        self._included.append(domain)

    def mode(
        self,
        name: str,
        *,
        actions: str | Iterable[str] = (),
        goals: str | Iterable[str] = (),
        min_time: float = 0.0,
        on_enter: Effects = (),
        description: str = "",
        group: str = "",
    ) -> None:
        """Declare a mode. The first mode declared is the initial one."""
        effects = self._converter.fact_effects(f"mode '{name}'", on_enter)
        mode = Mode(
            name, _to_names(actions), _to_names(goals), (), min_time, effects, description, group
        )
        self._add("mode", self._modes, name, mode)

    def transition(self, source: str | None, to: str, *, when: Conditions = ()) -> None:
        """Declare a switch to the mode `to` from `source`, or from any mode if that is None."""
        subject = f"transition to '{to}'"
        transition = ModeTransition(to, self._converter.conditions(subject, when))
        if source is None:
            self._draft = replace(self._draft, transitions=(*self._draft.transitions, transition))
            return
        with self._problems.collect(subject=subject):
            mode = look_up("mode", source, self._modes)
            self._modes[source] = replace(mode, transitions=(*mode.transitions, transition))

    def targets(self, kind: str, *candidates: Target) -> None:
        """List the targets of one kind, for planning without a game."""
        listed = self._targets.setdefault(kind, {})
        for target in map(_with_text_name, candidates):
            self._add("target", listed, text_of(target.name), target)

    def reserve(
        self,
        kind: str,
        *,
        capacity: int = 1,
        penalty: float | Literal["barred"] = 100.0,
        timeout: float | None = None,
    ) -> None:
        """Make agents reserve the targets of this kind that their plans use."""
        rule = Reserve(capacity, BARRED if penalty == "barred" else penalty, timeout)
        self._add("the reserve of", self._reserve, kind, rule)

    def remember(
        self,
        kind: str,
        *,
        seconds: float,
        reach: float = 10.0,
        known: Fact[bool] | str | None = None,
        confidence: Fact[float] | str | None = None,
        distance: Fact[float | None] | str | None = None,
        source: Fact[str | None] | str | None = None,
    ) -> None:
        """Remember stimuli of this kind for `seconds`, and set the given facts from the best one.

        The best stimulus has the most confidence. One that is `reach` away counts half.
        """
        given = {"known": known, "confidence": confidence, "distance": distance, "source": source}
        facts: dict[str, Any] = {k: name_of(fact) for k, fact in given.items() if fact is not None}
        self._add("the memory of", self._remember, kind, MemoryRule(seconds, reach, **facts))

    def world(self, name: str, **keys: Unpack[WorldKeys]) -> None:
        """Declare a change that happens by itself in a run without a game."""
        fields = self._converter.fields(f"world rule '{name}'", keys, WorldKeys)
        self._add("world rule", self._world, name, WorldRule(name, **fields))

    def scenario(self, name: str, values: Mapping[Any, Any]) -> None:
        """Declare a named start state, with values for some facts by name or handle."""
        self._add("scenario", self._scenarios, name, Scenario(name, _by_name(values)))

    def test(
        self,
        name: str,
        *,
        state: Mapping[Any, Any] | None = None,
        targets: Mapping[str, Iterable[Target]] | None = None,
        at: Mapping[float, Mapping[Any, Any]] | None = None,
        always: Conditions = (),
        eventually: Conditions = (),
        **keys: Any,
    ) -> None:
        """Declare a test of a decision or of a run, with the same keys as in a domain file."""
        keys = {key: tuple(item) if isinstance(item, list) else item for key, item in keys.items()}
        keys |= {key: _to_names(keys[key]) for key in _NAME_KEYS_OF_TESTS if keys.get(key)}
        keys["at"] = {t: _by_name(values) for t, values in (at or {}).items()}
        keys["always"] = self._converter.conditions(f"test '{name}'", always)
        keys["eventually"] = self._converter.conditions(f"test '{name}'", eventually)
        listed = {
            kind: {text_of(t.name): _with_text_name(t) for t in some}
            for kind, some in (targets or {}).items()
        }
        test = DomainTest(name, state=_by_name(state or {}), targets=listed, **keys)
        self._add("test", self._tests, name, test)

    def build(self) -> Domain:
        """Return the validated domain. Raises one `DomainError` that lists every mistake."""
        # The draft shares its dictionaries with this builder, which may be changed later.
        draft = self._merged_draft()
        targets = {kind: dict(by_name) for kind, by_name in draft.targets.items()}
        copies: dict[str, Any] = {
            key: dict(getattr(draft, key)) for key in ("reserve", "remember", "templates")
        }
        return validate_domain(replace(draft, targets=targets, **copies), self._problems)

    def _add_fact(self, fact: FactSpec) -> Fact[Any]:
        self._add("fact", self._facts, fact.name, fact)
        return Fact(fact.name)

    def _add(self, what: str, declared: dict[str, T], name: str, item: T) -> None:
        if declared.setdefault(name, item) is not item:
            self._problems.add(None, f"{what} '{name}' is declared twice")

    def _merged_draft(self) -> Domain:
        draft = self._draft
        for included in self._included:
            draft = merge_domains(draft, included, self._explicit_settings, self._problems)
        return draft


class TermConverter:
    """Converts handles, callables and strings to terms, and collects the mistakes in them."""

    def __init__(self, problems: ProblemCollector) -> None:
        self._problems = problems

    def fields(self, subject: str, given: Mapping[str, Any], allowed: type) -> dict[str, Any]:
        """Convert keyword arguments to fields. `allowed` is a class such as `ActionKeys`."""
        found: dict[str, Any] = {}
        for key, value in given.items():
            if key not in allowed.__annotations__:
                message = unknown_name_message("key", key, allowed.__annotations__)
                self._problems.add(None, f"{subject}: {message}")
            elif key == "effects" and value is not None:
                found |= split_effects(self._effects(subject, value))
            elif value is not None:
                found[key] = self._convert_field(subject, key, value)
        return found

    def conditions(self, subject: str, given: Conditions) -> tuple[Term, ...]:
        if isinstance(given, Mapping):
            return tuple(Op("==", pair) for pair in _pairs(given))
        return self._convert_each(subject, given, _to_term)

    def fact_effects(self, subject: str, given: Effects) -> tuple[Effect, ...]:
        with self._problems.collect(subject=subject):
            return require_fact_effects(self._effects(subject, given))
        return ()

    def _effects(self, subject: str, given: Effects) -> tuple[AnyEffect, ...]:
        if isinstance(given, Mapping):
            return tuple(make_effect(changed, "=", value) for changed, value in _pairs(given))
        return self._convert_each(subject, given, _to_effect)

    def _convert_field(self, subject: str, key: str, value: Any) -> object:
        if key in _CONDITION_KEYS:
            return self.conditions(subject, value)
        if key == "then":
            return self.fact_effects(subject, value)
        if key in ("cost", "priority", "heuristic"):
            return next(iter(self._convert_each(subject, [value], _to_term)), to_term(0))
        return _to_names(value) if key == "target" else value

    def _convert_each(
        self, subject: str, given: object, convert: Callable[[object], T]
    ) -> tuple[T, ...]:
        items = []
        for item in (
            given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        ):
            with self._problems.collect(subject=subject):
                items.append(convert(item))
        return tuple(items)


def _pairs(values: Mapping[Any, object]) -> list[tuple[Ref | TargetRead, Term]]:
    """Convert a mapping from facts or attributes to their values into pairs of terms."""
    return [
        (key.term if isinstance(key, Attribute) else Ref(name_of(key)), to_term(value))
        for key, value in values.items()
    ]


def _to_term(item: object) -> Term:
    if isinstance(item, AnyEffect):
        changed = item.fact.name if isinstance(item, Effect) else to_source(item.attribute)
        message = f"an effect on '{changed}' stands where a value is needed"
        raise DomainError.at(None, message)
    return parse_expression(item) if isinstance(item, str) else to_term(item)


def _to_effect(item: object) -> AnyEffect:
    if isinstance(item, str):
        return parse_effect(item)
    if not isinstance(item, AnyEffect):
        raise DomainError.at(None, f"{item!r} is not an effect; write fact.set(...) or .add(...)")
    return item


def _to_names(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _with_text_name(target: Target) -> Target:
    return target.with_name(text_of(target.name))


def _by_name(values: Mapping[Any, Any]) -> dict[str, Any]:
    return {name_of(fact): value for fact, value in values.items()}

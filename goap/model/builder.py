"""Builds a domain in Python."""

import builtins
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from typing import Any, Literal, TypeAlias, TypeVar, overload

from goap.model.actions import Action
from goap.model.domain import Domain, Limits, named
from goap.model.errors import DomainError, Problems
from goap.model.facts import FactSpec, infer_type, word_of
from goap.model.goals import Goal, Selection
from goap.model.handles import Expr, Fact, term_of
from goap.model.parser import parse_effect, parse_expression
from goap.model.scenarios import Expectation, Scenario
from goap.model.state import name_of
from goap.model.terms import Effect, Term, all_of
from goap.model.validation import validated
from goap.model.values import BOOL, TARGET

T = TypeVar("T")
Scalar = TypeVar("Scalar", bool, int, float)

Condition: TypeAlias = Expr[bool | None] | Callable[..., bool] | str | bool
Conditions: TypeAlias = Condition | Sequence[Condition]
Effects: TypeAlias = Effect | str | Sequence[Effect | str]
Amount: TypeAlias = Expr[float | None] | Callable[..., float] | str | float


class DomainBuilder:
    """Declares facts, actions and goals; `build` checks them and reports every mistake at once.

    Wherever an expression goes, it may be built from handles, be a callable, or be a string in
    the syntax of domain files.
    """

    def __init__(
        self,
        name: str,
        *,
        description: str = "",
        selection: Literal["utility", "priority", "weighted"] = "utility",
        min_cost: float = 0.01,
        max_expansions: int | None = None,
        max_depth: int | None = None,
    ) -> None:
        self._facts: dict[str, FactSpec] = {}
        self._actions: dict[str, Action] = {}
        self._goals: dict[str, Goal] = {}
        self._scenarios: dict[str, Scenario] = {}
        self._tests: dict[str, Expectation] = {}
        self._problems = Problems()
        self._draft = Domain(
            name,
            self._facts,
            self._actions,
            self._goals,
            self._scenarios,
            self._tests,
            selection=named("selection", selection, {rule.value: rule for rule in Selection}),
            limits=Limits(max_expansions, max_depth),
            min_cost=min_cost,
            description=description,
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
        """A bool, an int or a float, by the type of `initial`."""
        type_ = infer_type(initial, values=(), optional=False)
        if type_ is None:
            message = f"fact '{name}': {initial!r} is no bool or number; see enum(), target()"
            raise DomainError.at(None, f"{message} and optional()")
        return self._declare(
            FactSpec(name, type_, initial, min, max, step, None, description, group)
        )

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
        """A bool, an int or a float that may also be None."""
        type_ = infer_type(type(), values=(), optional=True)
        if type_ is None:
            raise DomainError.at(None, f"fact '{name}': the type must be bool, int or float")
        return self._declare(
            FactSpec(name, type_, initial, min, max, step, None, description, group)
        )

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
        """One of some ordered words; at first the first of them, or None if it is optional."""
        words = tuple(map(word_of, values))
        type_ = infer_type(None, values=words, optional=optional)
        if type_ is None:
            raise DomainError.at(None, f"fact '{name}': an enum needs at least one value")
        first = word_of(initial) if initial is not None else None if optional else words[0]
        return self._declare(FactSpec(name, type_, first, description=description, group=group))

    def target(
        self, name: str, initial: str | None = None, *, description: str = "", group: str = ""
    ) -> Fact[str | None]:
        """The name of something in the world, or None."""
        return self._declare(FactSpec(name, TARGET, initial, description=description, group=group))

    def belief(
        self, name: str, condition: Conditions, *, description: str = "", group: str = ""
    ) -> Fact[bool]:
        """A bool that is derived from other facts."""
        belief = all_of(self._conditions(f"fact '{name}'", condition))
        return self._declare(
            FactSpec(name, BOOL, False, belief=belief, description=description, group=group)
        )

    def action(
        self,
        name: str,
        *,
        requires: Conditions = (),
        effects: Effects = (),
        cost: Amount = 1,
        duration: float = 1.0,
        then: Effects = (),
        description: str = "",
        group: str = "",
    ) -> None:
        subject = f"action '{name}'"
        action = Action(
            name,
            requires=self._conditions(subject, requires),
            effects=self._effects(subject, effects),
            cost=self._amount(subject, cost),
            duration=duration,
            then=self._effects(subject, then),
            description=description,
            group=group,
        )
        self._add("action", self._actions, name, action)

    def goal(
        self,
        name: str,
        *,
        wants: Conditions = (),
        when: Conditions = (),
        keep_while: Conditions | None = None,
        priority: Amount = 0,
        weight: float = 1.0,
        heuristic: Amount | None = None,
        then: Effects = (),
        description: str = "",
        group: str = "",
    ) -> None:
        subject = f"goal '{name}'"
        goal = Goal(
            name,
            wants=self._conditions(subject, wants),
            when=self._conditions(subject, when),
            keep_while=None if keep_while is None else self._conditions(subject, keep_while),
            priority=self._amount(subject, priority),
            weight=weight,
            heuristic=None if heuristic is None else self._amount(subject, heuristic),
            then=self._effects(subject, then),
            description=description,
            group=group,
        )
        self._add("goal", self._goals, name, goal)

    def scenario(self, name: str, values: Mapping[Any, Any]) -> None:
        """A named state: values for some facts, by name or handle."""
        self._add("scenario", self._scenarios, name, Scenario(name, _by_name(values)))

    def test(self, name: str, *, state: Mapping[Any, Any] | None = None, **keys: Any) -> None:
        """An entry of `tests`, with the keys that it has in a domain file."""
        keys = {key: tuple(item) if isinstance(item, list) else item for key, item in keys.items()}
        self._add("test", self._tests, name, Expectation(name, state=_by_name(state or {}), **keys))

    def build(self) -> Domain:
        return validated(self._draft, self._problems)

    def _declare(self, fact: FactSpec) -> Fact[Any]:
        self._add("fact", self._facts, fact.name, fact)
        return Fact(fact.name)

    def _add(self, what: str, declared: dict[str, T], name: str, item: T) -> None:
        if declared.setdefault(name, item) is not item:
            self._problems.add(None, f"{what} '{name}' is declared twice")

    def _conditions(self, subject: str, given: Conditions) -> tuple[Term, ...]:
        return self._each(subject, given, _term)

    def _effects(self, subject: str, given: Effects) -> tuple[Effect, ...]:
        return self._each(subject, given, _effect)

    def _amount(self, subject: str, given: Amount) -> Term:
        return next(iter(self._each(subject, [given], _term)), term_of(0))

    def _each(self, subject: str, given: object, read: Callable[[object], T]) -> tuple[T, ...]:
        several = isinstance(given, Iterable) and not isinstance(given, str)
        items = []
        for item in given if several else [given]:  # type: ignore[attr-defined]
            with self._problems.gathering(subject=subject):
                items.append(read(item))
        return tuple(items)


def _term(item: object) -> Term:
    if isinstance(item, Effect):
        raise DomainError.at(
            None, f"an effect on '{item.fact.name}' stands where a value is needed"
        )
    return parse_expression(item) if isinstance(item, str) else term_of(item)


def _effect(item: object) -> Effect:
    if isinstance(item, str):
        return parse_effect(item)
    if not isinstance(item, Effect):
        raise DomainError.at(None, f"{item!r} is not an effect; write fact.set(...) or .add(...)")
    return item


def _by_name(values: Mapping[Any, Any]) -> dict[str, Any]:
    return {name_of(fact): value for fact, value in values.items()}

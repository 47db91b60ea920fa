"""What Python code may write where a file has conditions, effects or an expression."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Final, TypeAlias, TypedDict, TypeVar

from goap.model.errors import DomainError, Problems, unknown
from goap.model.handles import Expr, term_of
from goap.model.parser import parse_effect, parse_expression
from goap.model.state import name_of
from goap.model.terms import Effect, Op, Ref, Term

T = TypeVar("T")

Condition: TypeAlias = Expr[bool | None] | Callable[..., bool] | str | bool
Conditions: TypeAlias = Condition | Sequence[Condition] | Mapping[Any, object]
Effects: TypeAlias = Effect | str | Sequence[Effect | str] | Mapping[Any, object]
Amount: TypeAlias = Expr[float | None] | Callable[..., float] | str | float


class _SharedKeys(TypedDict, total=False):
    then: Effects
    cooldown: float
    target: str | Sequence[str]
    nearest: int | None
    description: str
    group: str


class ActionKeys(_SharedKeys, total=False):
    requires: Conditions
    effects: Effects
    cost: Amount
    duration: float
    interruptible: bool
    recheck: bool
    abort_when: Conditions
    timeout: float | None


class GoalKeys(_SharedKeys, total=False):
    wants: Conditions
    when: Conditions
    keep_while: Conditions | None
    priority: Amount
    weight: float
    heuristic: Amount | None
    within: str


_CONDITIONS: Final = ("requires", "abort_when", "wants", "when", "keep_while")


class Phrases:
    """Turns handles, callables and strings into terms, and gathers the mistakes in them."""

    def __init__(self, problems: Problems) -> None:
        self._problems = problems

    def keys(self, subject: str, given: Mapping[str, Any], allowed: type) -> dict[str, Any]:
        """The fields of an action or a goal. `allowed` is `ActionKeys` or `GoalKeys`."""
        found: dict[str, Any] = {}
        for key, value in given.items():
            if key not in allowed.__annotations__:
                message = unknown("key", key, allowed.__annotations__)
                self._problems.add(None, f"{subject}: {message}")
            elif value is not None:
                found[key] = self._field(subject, key, value)
        return found

    def conditions(self, subject: str, given: Conditions) -> tuple[Term, ...]:
        if isinstance(given, Mapping):
            return tuple(Op("==", pair) for pair in _pairs(given))
        return self._each(subject, given, _term)

    def effects(self, subject: str, given: Effects) -> tuple[Effect, ...]:
        if isinstance(given, Mapping):
            return tuple(Effect(fact, "=", value) for fact, value in _pairs(given))
        return self._each(subject, given, _effect)

    def _field(self, subject: str, key: str, value: Any) -> object:
        if key in _CONDITIONS:
            return self.conditions(subject, value)
        if key in ("effects", "then"):
            return self.effects(subject, value)
        if key in ("cost", "priority", "heuristic"):
            return next(iter(self._each(subject, [value], _term)), term_of(0))
        return names(value) if key == "target" else value

    def _each(self, subject: str, given: object, read: Callable[[object], T]) -> tuple[T, ...]:
        several = isinstance(given, Iterable) and not isinstance(given, str)
        items = []
        for item in given if several else [given]:  # type: ignore[attr-defined]
            with self._problems.gathering(subject=subject):
                items.append(read(item))
        return tuple(items)


def _pairs(values: Mapping[Any, object]) -> list[tuple[Ref, Term]]:
    """The mapping form of files: facts, by name or handle, and their values."""
    return [(Ref(name_of(fact)), term_of(value)) for fact, value in values.items()]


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


def names(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)

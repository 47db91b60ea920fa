"""Callables that a domain file declares by name, and the functions that a game supplies."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cache
from types import NoneType
from typing import Any, Final, TypeVar

from goap.errors import DomainError, Place, look_up
from goap.expr.python_api import adapt_arguments
from goap.expr.terms import Callback, Term
from goap.expr.values import NONE, Type, Value

T = TypeVar("T")

_MAX_MESSAGE_LENGTH: Final = 2000
_PLAIN: Final = frozenset((str, int, float, bool, NoneType, Place, Type))
"""Types that hold no terms."""


@dataclass(frozen=True, slots=True)
class CallableSpec:
    """The declaration of a callable, from the `callables` section of a domain file."""

    name: str
    reads: tuple[str, ...] | None = None
    stand_in: Term | None = None
    """The expression used when there is no game. It is type-checked separately at each call."""
    description: str = ""
    group: str = ""
    function: Callable[..., Value] | None = None
    place: Place | None = field(default=None, compare=False, repr=False)

    def to_callback(self, place: Place | None = None) -> Callback:
        """Return the term for one call, `name()`, in an expression."""
        return Callback(self.name, self.reads, self.function, stand_in=self.stand_in, place=place)


def find_callbacks(item: object) -> list[Callback]:
    """Return every call of a callable in a domain or in a part of one, except in templates."""
    found: list[Callback] = []

    def note(callback: Callback) -> Callback:
        found.append(callback)
        return callback

    replace_nodes(item, note)
    return [callback for callback in found if callback.type != NONE]


def supply_functions(
    item: T, declared: Mapping[str, CallableSpec], functions: Mapping[str, Callable[..., object]]
) -> T:
    """Return a copy of `item` in which the `declared` callables run the given `functions`."""
    for name, function in functions.items():
        look_up("callable", name, declared)
        if not callable(function):
            raise DomainError.at(None, f"{name}() needs a function, not {function!r}")
    adapted = {name: adapt_arguments(function) for name, function in functions.items()}

    def supply(each: Any) -> Any:
        return replace(each, function=adapted[each.name]) if each.name in adapted else each

    result: T = replace_nodes(item, supply, (Callback, CallableSpec))
    return result


def describe_exception(error: BaseException) -> str:
    """Return the type and message of an exception from the game's code. This never raises."""
    try:
        return f"{type(error).__name__}: {error}"[:_MAX_MESSAGE_LENGTH]
    except Exception:
        return type(error).__name__


def missing_function_message(name: str) -> str:
    return f"{name}() has no function; supply it with domain.given(callables={{{name!r}: ...}})"


def stand_in_note(declared: Mapping[str, CallableSpec]) -> str:
    """Return a note for users that names the callables whose stand-ins are used; "" if none."""
    names = ", ".join(f"{name}()" for name, spec in declared.items() if spec.function is None)
    return names and f"With no game, the file's `stand_in` answers for {names}."


def replace_nodes(
    value: Any, transform: Callable[[Any], Any], kinds: tuple[type, ...] = (Callback,)
) -> Any:
    """Apply `transform` to every object of one of `kinds` inside `value`, and return the result.

    It searches tuples, mappings and dataclasses. If nothing changes, it returns `value` itself.
    """
    kind: type = type(value)
    if kind in kinds:
        return transform(value)
    parts: Iterable[tuple[Any, Any]]
    if names := _field_names(kind):
        parts = [(name, getattr(value, name)) for name in names]
    elif isinstance(value, tuple):
        parts = enumerate(value)
    elif isinstance(value, Mapping):
        parts = value.items()
    else:
        return value
    changed: dict[Any, Any] = {
        key: new
        for key, old in parts
        if type(old) not in _PLAIN and (new := replace_nodes(old, transform, kinds)) is not old
    }
    if not changed:
        return value
    if names:
        return replace(value, **changed)
    if isinstance(value, tuple):
        return tuple(changed.get(index, old) for index, old in enumerate(value))
    return {**value, **changed}


@cache
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(each.name for each in fields(kind)) if is_dataclass(kind) else ()

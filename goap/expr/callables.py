"""Callables that a file declares by name, and the functions that a game gives them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, Final, TypeVar

from goap.errors import DomainError, Place, unknown_name_message
from goap.expr.python_api import adapt_arguments
from goap.expr.terms import Callback, Term
from goap.expr.values import NONE, Value

T = TypeVar("T")

_LONGEST_MESSAGE: Final = 2000


@dataclass(frozen=True, slots=True)
class CallableSpec:
    """An entry of `callables`. Each `name()` in an expression is a `Callback` made from it."""

    name: str
    reads: tuple[str, ...] | None = None
    stand_in: Term | None = None
    """Unchecked: its type is that of the place where it is used."""
    description: str = ""
    group: str = ""
    function: Callable[..., Value] | None = None
    place: Place | None = field(default=None, compare=False, repr=False)

    def to_callback(self, place: Place | None = None) -> Callback:
        return Callback(self.name, self.reads, self.function, stand_in=self.stand_in, place=place)


def find_callbacks(item: object) -> list[Callback]:
    """Each use of a callable in a domain, or in any part of one. A template is not a use."""
    found: list[Callback] = []

    def note(callback: Callback) -> Callback:
        found.append(callback)
        return callback

    replace_nodes(item, note)
    return [callback for callback in found if callback.type != NONE]


def supply_functions(
    item: T, declared: Mapping[str, CallableSpec], functions: Mapping[str, Callable[..., object]]
) -> T:
    """`item` with these functions behind the `declared` callables of their names."""
    for name, function in functions.items():
        if name not in declared:
            raise DomainError.at(None, unknown_name_message("callable", name, declared))
        if not callable(function):
            raise DomainError.at(None, f"{name}() needs a function, not {function!r}")
    code = {name: adapt_arguments(function) for name, function in functions.items()}

    def supply(each: Any) -> Any:
        return replace(each, function=code[each.name]) if each.name in code else each

    result: T = replace_nodes(item, supply, (Callback, CallableSpec))
    return result


def describe_exception(error: Exception) -> str:
    """The type and message of an exception from the game's code. This never raises."""
    try:
        return f"{type(error).__name__}: {error}"[:_LONGEST_MESSAGE]
    except Exception:
        return type(error).__name__


def missing_function_message(name: str) -> str:
    return f"{name}() has no function; supply it with domain.given(callables={{{name!r}: ...}})"


def stand_in_note(declared: Mapping[str, CallableSpec]) -> str:
    """Says which callables have no function, if any has none."""
    names = ", ".join(f"{name}()" for name, spec in declared.items() if spec.function is None)
    return names and f"With no game, the file's `stand_in` answers for {names}."


def replace_nodes(
    value: Any, swap: Callable[[Any], Any], kinds: tuple[type, ...] = (Callback,)
) -> Any:
    """`value` with `swap` applied to each callable in it; the same object if none changes."""
    if type(value) in kinds:
        return swap(value)
    if isinstance(value, tuple):
        parts: dict[Any, Any] = dict(enumerate(value))
    elif isinstance(value, Mapping):
        parts = dict(value)
    elif is_dataclass(value):
        parts = {each.name: getattr(value, each.name) for each in fields(value)}
    else:
        return value
    changed = {
        k: new for k, old in parts.items() if (new := replace_nodes(old, swap, kinds)) is not old
    }
    if not changed:
        return value
    if isinstance(value, tuple):
        return tuple((parts | changed).values())
    return parts | changed if isinstance(value, Mapping) else replace(value, **changed)

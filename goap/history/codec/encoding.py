"""Values to JSON-ready data."""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import MISSING
from enum import Enum
from operator import attrgetter
from types import NoneType, UnionType
from typing import Any, Final, TypeAlias, get_args, get_origin

from goap.agent.events import Decided, Event
from goap.expr.values import to_builtin
from goap.formats.document import to_document
from goap.history.codec.schema import is_object, schema
from goap.history.codec.searches import packed
from goap.model.domain import Domain
from goap.search.record import as_dict

Writer: TypeAlias = Callable[[Any], Any]

_LARGEST: Final = 1e299


def _scalar(value: object) -> object:
    """A domain that was built in Python may hold NumPy scalars."""
    if (built_in := to_builtin(value)) is value:
        raise TypeError(f"{type(value).__name__} cannot be written as JSON")
    return built_in


to_json_line: Final = json.JSONEncoder(
    separators=(",", ":"), check_circular=False, default=_scalar
).encode
"""JSON-ready data as one line of ASCII."""


class Encoder:
    """Writes one stream: a domain in full the first time, and by its number after that.

    `domain` says instead what is written for one.
    """

    def __init__(self, domain: Callable[[Domain], object] | None = None) -> None:
        self._numbers: dict[int, tuple[int, Domain]] = {}
        self._writers: dict[Any, Writer] = {Domain: domain or self._numbered}

    def encode(self, value: object) -> Any:
        """Of an event, a message, or any dataclass that those hold."""
        return (self._writers.get(type(value)) or self._object(type(value)))(value)

    def dumps(self, value: object) -> str:
        return to_json_line(self.encode(value))

    def _writer(self, hint: Any) -> Writer | None:
        """None for what is JSON-ready as it is."""
        origin, args = get_origin(hint), get_args(hint)
        if origin is UnionType:
            kinds = [arg for arg in args if arg is not NoneType]
            write = self._writer(kinds[0]) if len(kinds) == 1 else None
            return write and (lambda value: None if value is None else write(value))
        if origin is tuple:
            item = None if args[0] is float else self._writer(args[0])
            return list if item is None else lambda items: list(map(item, items))
        if origin is Mapping:
            return _mapping
        if hint is float:
            return _finite
        if origin is None and issubclass(hint, Enum):
            return attrgetter("_value_")
        return (self._writers.get(hint) or self._object(hint)) if is_object(hint) else None

    def _object(self, type_: Any) -> Writer:
        kind = type_.kind if issubclass(type_, Event) else None
        fields = [
            (field.name, field.key, self._writer(field.hint), field.default)
            for field in schema(type_)[2 if kind else 0 :]
            if (type_, field.name) != (Decided, "searches")
        ]

        def write(value: Any) -> dict[str, Any]:
            data = {"t": value.t, "agent": value.agent, "event": kind} if kind else {}
            for name, key, writer, default in fields:
                item = getattr(value, name)
                if default is MISSING or (item is not default and item != default):
                    data[key] = item if writer is None else writer(item)
            if type_ is Decided and value.searches:
                data["searches"] = packed(value)
            return data

        self._writers[type_] = write
        return write

    def _numbered(self, domain: Domain) -> object:
        if id(domain) in self._numbers:
            return self._numbers[id(domain)][0]
        self._numbers[id(domain)] = len(self._numbers), domain
        return to_document(domain)


def _mapping(values: Mapping[str, Any]) -> Mapping[str, Any]:
    return values if type(values) is dict else as_dict(values)


def _finite(number: float) -> float:
    """JSON has no infinity and no NaN, and a game's policy may give either."""
    if -_LARGEST < number < _LARGEST:
        return number
    return 0.0 if math.isnan(number) else math.copysign(_LARGEST, number)

"""Events and messages as JSON-ready data, and back.

The fields of the dataclasses are the schema: one walk writes them, and one walk, led by their
annotations, reads and checks them. A field that is empty by default is left out while it is, and
unknown keys are ignored, so either side may add fields.
"""

import math
from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

from goap.agent.events import EVENT_TYPES, Event
from goap.formats.document import from_document, to_document
from goap.model.domain import Domain
from goap.model.errors import GoapError
from goap.search.decision import Row
from goap.search.record import SearchRecord
from goap.search.result import Plan

T = TypeVar("T")

_EVENTS = {type_.kind: type_ for type_ in EVENT_TYPES}


class Encoder:
    """Writes one stream: a domain in full the first time, and by its number after that."""

    def __init__(self) -> None:
        self._domains: list[Domain] = []

    def encode(self, value: Any) -> Any:
        match value:
            case Enum():
                return value.value
            case str() | int() | None:
                return value
            case float():
                return value if math.isfinite(value) else None
            case Event():
                head = {"t": value.t, "agent": value.agent, "event": value.kind}
                return head | self._fields(value)
            case Domain():
                return self._domain(value)
            case SearchRecord():
                return value.to_data()
            case Mapping():
                return {key: self.encode(item) for key, item in value.items()}
            case _ if isinstance(value, Plan | Row) or is_dataclass(value):
                return self._fields(value)
            case _:
                return [self.encode(item) for item in value]

    def _fields(self, value: Any) -> dict[str, Any]:
        return {
            name.removesuffix("_"): self.encode(item)
            for name, _, default in _schema(value.__class__)
            if (item := getattr(value, name)) != default or default not in (None, "")
        }

    def _domain(self, domain: Domain) -> object:
        for number, known in enumerate(self._domains):
            if known is domain:
                return number
        self._domains.append(domain)
        return to_document(domain)


class Decoder:
    """Reads what one `Encoder` wrote. Data of the wrong shape raises `GoapError`."""

    def __init__(self) -> None:
        self._domains: list[Domain] = []

    def event(self, data: Mapping[str, object]) -> Event | None:
        """None for a kind of event that this version does not know."""
        type_ = _EVENTS.get(str(data.get("event")))
        return None if type_ is None else self.decode(type_, data, type_.kind)

    def decode(self, type_: type[T], data: object, where: str) -> T:
        decoded: T = self._decode(type_, data, where)
        return decoded

    def _decode(self, hint: Any, data: Any, where: str) -> Any:
        origin, args = get_origin(hint), get_args(hint)
        if origin is UnionType:
            return self._decode(type(data) if type(data) in args else args[0], data, where)
        if hint is float and type(data) in (int, float) and abs(data) < 1e300:
            return float(data)
        if hint in (str, bool, int, NoneType) and type(data) is hint:
            return data
        if origin is tuple and isinstance(data, list):
            hints = args[:1] * len(data) if args[-1] is ... else args
            if len(hints) == len(data):
                return tuple(self._decode(*pair, where) for pair in zip(hints, data, strict=True))
        elif origin is Mapping and isinstance(data, dict):
            return {k: self._decode(args[1], item, f"{where}.{k}") for k, item in data.items()}
        elif hint is Domain:
            return self._domain(data, where)
        elif hint is SearchRecord:
            return SearchRecord.from_data(data)
        elif (hint in (Plan, Row) or is_dataclass(hint)) and isinstance(data, dict):
            return self._object(hint, data, where)
        elif origin is None and issubclass(hint, Enum) and data in list(hint):
            return hint(data)
        raise GoapError(f"{where} cannot be {data!r:.60}")

    def _object(self, type_: Any, data: dict[str, object], where: str) -> object:
        values = {}
        for name, hint, default in _schema(type_):
            key = name.removesuffix("_")
            if key in data:
                values[name] = self._decode(hint, data[key], f"{where}.{key}")
            elif default is MISSING:
                raise GoapError(f"{where} lacks '{key}'")
        return type_(**values)

    def _domain(self, data: object, where: str) -> Domain:
        if type(data) is not int:
            self._domains.append(from_document(data))
            return self._domains[-1]
        if not 0 <= data < len(self._domains):
            raise GoapError(f"{where} is number {data}, which has not been sent")
        return self._domains[data]


class _Field(NamedTuple):
    name: str
    hint: Any
    default: object


@cache
def _schema(type_: Any) -> tuple[_Field, ...]:
    hints = get_type_hints(type_)
    if is_dataclass(type_):
        defaults = {
            field.name: field.default
            if field.default_factory is MISSING
            else field.default_factory()
            for field in fields(type_)
        }
    else:
        defaults = {name: type_._field_defaults.get(name, MISSING) for name in type_._fields}
    return tuple(_Field(name, hints[name], default) for name, default in defaults.items())

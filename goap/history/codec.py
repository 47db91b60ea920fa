"""Converts events and messages to JSON-ready data, and back.

The fields of the dataclasses are the schema. Their annotations are turned, once, into functions
that write values, and functions that read and check them. A field with its default value is left
out, and unknown keys are ignored, so either side may add fields. Each value stands alone, except
that a domain is written in full only once.
"""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields, is_dataclass
from enum import Enum
from functools import cache
from operator import attrgetter, call
from types import NoneType, UnionType
from typing import (
    Any,
    Final,
    NamedTuple,
    TypeAlias,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)
from weakref import ref

from goap.agent.events import EVENT_TYPES, AgentRemoved, AgentSnapshot, Decided, Event
from goap.errors import DomainError, GoapError
from goap.expr.values import Value, to_builtin
from goap.formats.document import from_document, to_document
from goap.history.stored_candidates import CandidateReader, Column, Count
from goap.history.stored_searches import (
    Answer,
    StoredSearch,
    as_dict,
    pack_searches,
    unpack_searches,
)
from goap.model.domain import Domain

T = TypeVar("T")
_Converter: TypeAlias = Callable[[Any], Any]

_EVENTS: Final = {type_.kind: type_ for type_ in EVENT_TYPES}
_LARGEST_FLOAT: Final = 1e299


class Field(NamedTuple):
    """A field of a class that is written as a JSON object."""

    name: str
    key: str
    hint: Any
    default: object
    """`MISSING` if it has none."""


def is_object(hint: Any) -> bool:
    """Return True for a type that is written as a JSON object: a dataclass or a named tuple."""
    return is_dataclass(hint) or hasattr(hint, "_field_defaults")


@cache
def schema(type_: Any) -> tuple[Field, ...]:
    """Return the name, JSON key, type and default of each field of a dataclass or named tuple."""
    hints = get_type_hints(type_)
    if is_dataclass(type_):
        defaults = {
            each.name: each.default if each.default_factory is MISSING else each.default_factory()
            for each in fields(type_)
        }
    else:
        defaults = {name: type_._field_defaults.get(name, MISSING) for name in type_._fields}
    return tuple(Field(n, n.removesuffix("_"), hints[n], value) for n, value in defaults.items())


def _write_scalar(value: object) -> object:
    """Convert a NumPy scalar, which a domain that was built in Python may hold."""
    if (built_in := to_builtin(value)) is value:
        raise TypeError(f"{type(value).__name__} cannot be written as JSON")
    return built_in


to_json_line: Final = json.JSONEncoder(
    separators=(",", ":"), check_circular=False, default=_write_scalar
).encode
"""Returns JSON-ready data as one line of ASCII."""


class DomainNumbers:
    """Numbers domains from 0. It keeps none alive: a game that is being tuned replaces many."""

    def __init__(self) -> None:
        self._numbers: dict[int, tuple[int, ref[Domain]]] = {}
        self._count = 0

    def __getitem__(self, domain: Domain) -> int:
        return self._numbers[id(domain)][0]

    def add(self, domain: Domain) -> bool:
        """Give a domain the next number. Return False if it has one already."""
        if (known := self._numbers.get(id(domain))) and known[1]() is domain:
            return False
        self._numbers[id(domain)] = self._count, ref(domain)
        self._count += 1
        return True


class Encoder:
    """Converts the values of one stream to JSON-ready data.

    A domain is written in full the first time, and as its number after that. `write_domain`
    replaces that rule.
    """

    def __init__(self, write_domain: Callable[[Domain], object] | None = None) -> None:
        self._domains = DomainNumbers()
        self._agent_domains: dict[str, Domain] = {}
        """The domain in each agent's latest snapshot. It tells which attributes to write."""
        self._writers: dict[Any, _Converter] = {Domain: write_domain or self._write_domain}

    def encode(self, value: object) -> Any:
        """Return the data for an event, a message, or any dataclass that those hold."""
        return (self._writers.get(type(value)) or self._object_writer(type(value)))(value)

    def dumps(self, value: object) -> str:
        return to_json_line(self.encode(value))

    def _writer(self, hint: Any) -> _Converter | None:
        """Return the function that writes values of a type, or None if they are JSON-ready."""
        origin, args = get_origin(hint), get_args(hint)
        if origin is UnionType:
            kinds = [arg for arg in args if arg is not NoneType]
            write = self._writer(kinds[0]) if len(kinds) == 1 else None
            return write and (lambda value: None if value is None else write(value))
        if origin is tuple:
            item = None if args[0] is float else self._writer(args[0])
            return list if item is None else lambda items: list(map(item, items))
        if origin is Mapping:
            return lambda values: values if type(values) is dict else as_dict(values)
        if hint is float:
            return _write_float
        if origin is None and issubclass(hint, Enum):
            return attrgetter("_value_")
        return (self._writers.get(hint) or self._object_writer(hint)) if is_object(hint) else None

    def _object_writer(self, type_: Any) -> _Converter:
        kind = type_.kind if issubclass(type_, Event) else None
        writers = [
            (field.name, field.key, self._writer(field.hint), field.default)
            for field in schema(type_)[2 if kind else 0 :]
            if (type_, field.name) != (Decided, "searches")
        ]

        def write(value: Any) -> dict[str, Any]:
            data = {"t": value.t, "agent": value.agent, "event": kind} if kind else {}
            if type_ is AgentSnapshot:
                self._agent_domains[value.agent] = value.domain
            elif type_ is AgentRemoved:
                self._agent_domains.pop(value.agent, None)
            for name, key, writer, default in writers:
                item = getattr(value, name)
                if default is MISSING or (item is not default and item != default):
                    data[key] = item if writer is None else writer(item)
            if type_ is Decided and value.searches:
                data["searches"] = pack_searches(value, self._agent_domains.get(value.agent))
            return data

        self._writers[type_] = write
        return write

    def _write_domain(self, domain: Domain) -> object:
        return to_document(domain) if self._domains.add(domain) else self._domains[domain]


class Decoder:
    """Reads what one `Encoder` wrote, and raises `GoapError` for data of the wrong shape.

    `read_domain` is the reverse of the encoder's `write_domain`.
    """

    def __init__(self, read_domain: Callable[[object], Domain] | None = None) -> None:
        self._domains: list[Domain | DomainError] = []
        """By number. A domain that could not be read keeps its number, and holds the error."""
        self._candidates = CandidateReader()
        self._readers: dict[Any, _Converter] = {
            Domain: read_domain or self._read_domain,
            Value: _read_value,
            Answer: _read_answer,
            Count: lambda data: _read_int(data, least=0),
            Column: _exact_reader(list),
            float: _read_float,
            int: _read_int,
            str: _exact_reader(str),
            bool: _exact_reader(bool),
            dict[str, Any]: _exact_reader(dict),
        }

    def event(self, data: Mapping[str, object]) -> Event | None:
        """Return the event in `data`, or None if its kind is unknown to this version."""
        kind = data.get("event")
        type_ = _EVENTS.get(kind) if isinstance(kind, str) else None
        return None if type_ is None else self.decode(type_, data, type_.kind)

    def decode(self, type_: type[T], data: object, name: str) -> T:
        """Return `data` as a value of `type_`. An error message calls the value `name`."""
        try:
            decoded: T = self._reader(type_)(data)
        except _ShapeError as error:
            raise GoapError(f"{name}{error.path} {error.message}") from None
        return decoded

    def _reader(self, hint: Any) -> _Converter:
        if hint not in self._readers:
            self._readers[hint] = self._make_reader(hint)
        return self._readers[hint]

    def _make_reader(self, hint: Any) -> _Converter:
        origin, args = get_origin(hint), get_args(hint)
        if origin in (UnionType, Union) and args[1:] == (NoneType,):
            read = self._reader(args[0])
            return lambda data: None if data is None else read(data)
        if origin is tuple and args[-1] is ...:
            return _list_reader(self._reader(args[0]))
        if origin is tuple:
            return _tuple_reader([self._reader(arg) for arg in args])
        if origin is Mapping:
            return _mapping_reader(self._reader(args[1]))
        return self._object_reader(hint) if is_object(hint) else _enum_reader(hint)

    def _object_reader(self, type_: Any) -> _Converter:
        stored = {"searches": Mapping[str, StoredSearch] | None} if type_ is Decided else {}
        readers = [
            (name, key, self._reader(stored.get(name, hint)), default is MISSING)
            for name, key, hint, default in schema(type_)
        ]

        def read(data: Any) -> object:
            if type(data) is not dict:
                raise _wrong_value(data)
            values = {}
            for name, key, reader, required in readers:
                if key in data:
                    try:
                        values[name] = reader(data[key])
                    except _ShapeError as error:
                        raise error.within(key) from None
                elif required:
                    raise _ShapeError(f"lacks '{key}'")
            if stored and (searches := values.pop("searches", None)):
                values["searches"] = unpack_searches(
                    searches, values["facts"], values["decision"], self._candidates
                )
            return type_(**values)

        return read

    def _read_domain(self, data: object) -> Domain:
        if type(data) is not int:
            try:
                self._domains.append(from_document(data))
            except DomainError as error:
                self._domains.append(error)
            data = len(self._domains) - 1
        if not 0 <= data < len(self._domains):
            raise _ShapeError(f"is number {_read_int(data)}, which has not been sent")
        if isinstance(domain := self._domains[data], DomainError):
            raise DomainError(*domain.problems)
        return domain


class _ShapeError(Exception):
    """Raised for data of the wrong shape. Each caller adds its key to `path` as it passes."""

    def __init__(self, message: str) -> None:
        self.message = message
        self.path = ""

    def within(self, key: str) -> "_ShapeError":
        self.path = f".{key:.60}{self.path}"
        return self


def _wrong_value(data: object) -> _ShapeError:
    try:
        return _ShapeError(f"cannot be {data!r:.60}")
    except RecursionError:
        return _ShapeError("is nested too deeply")


def _write_float(number: float) -> float:
    """Make a number finite. JSON has no infinity or NaN, and a game's policy may give either."""
    if -_LARGEST_FLOAT < number < _LARGEST_FLOAT:
        return number
    return 0.0 if math.isnan(number) else math.copysign(_LARGEST_FLOAT, number)


def _read_float(data: Any) -> float:
    if (type(data) is float or type(data) is int) and -1e300 < data < 1e300:
        return float(data)
    raise _wrong_value(data)


def _read_int(data: Any, least: int = -(2**63)) -> int:
    if type(data) is int and least <= data < 2**63:
        return data
    raise _wrong_value(data)


def _read_value(data: Any) -> Value:
    if data is None or type(data) is bool or type(data) is str:
        return data
    return _read_int(data) if type(data) is int else _read_float(data)


def _read_answer(data: object) -> object:
    """Read a callable's stored result. A JSON object stands for infinity; a list is an error."""
    if type(data) is list:
        raise _wrong_value(data)
    return math.inf if type(data) is dict else data


def _exact_reader(type_: type) -> _Converter:
    def read(data: object) -> object:
        if type(data) is not type_:
            raise _wrong_value(data)
        return data

    return read


def _enum_reader(enum: type[Enum]) -> _Converter:
    members = {member.value: member for member in enum}

    def read(data: object) -> object:
        if type(data) is not str or data not in members:
            raise _wrong_value(data)
        return members[data]

    return read


def _list_reader(read_item: _Converter) -> _Converter:
    def read(data: object) -> tuple[object, ...]:
        if type(data) is not list:
            raise _wrong_value(data)
        return tuple(map(read_item, data))

    return read


def _tuple_reader(readers: list[_Converter]) -> _Converter:
    def read(data: object) -> tuple[object, ...]:
        if type(data) is not list or len(data) != len(readers):
            raise _wrong_value(data)
        return tuple(map(call, readers, data))

    return read


def _mapping_reader(read_item: _Converter) -> _Converter:
    def read(data: object) -> dict[str, object]:
        if type(data) is not dict:
            raise _wrong_value(data)
        values = {}
        for key, value in data.items():
            try:
                values[key] = read_item(value)
            except _ShapeError as error:
                raise error.within(key) from None
        return values

    return read

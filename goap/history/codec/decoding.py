"""JSON data, from anyone, to checked values."""

from collections.abc import Callable, Mapping
from dataclasses import MISSING
from enum import Enum
from types import NoneType, UnionType
from typing import Any, Final, TypeAlias, TypeVar, get_args, get_origin

from goap.agent.events import EVENT_TYPES, Decided, Event
from goap.errors import GoapError
from goap.expr.values import Value
from goap.formats.document import from_document
from goap.history.codec.schema import is_object, schema
from goap.history.codec.searches import unpacked
from goap.model.domain import Domain

T = TypeVar("T")

Reader: TypeAlias = Callable[[Any], Any]

_EVENTS: Final = {type_.kind: type_ for type_ in EVENT_TYPES}


class _MisfitError(Exception):
    """Its path is gathered as it unwinds, so that sound data pays nothing for one."""

    def __init__(self, complaint: str) -> None:
        self.complaint = complaint
        self.path = ""

    def within(self, key: str) -> "_MisfitError":
        self.path = f".{key:.60}{self.path}"
        return self


def _misfit(data: object) -> _MisfitError:
    try:
        return _MisfitError(f"cannot be {data!r:.60}")
    except RecursionError:
        return _MisfitError("is nested too deeply")


class Decoder:
    """Reads what one `Encoder` wrote. Data of the wrong shape raises `GoapError`.

    `domain` undoes the encoder's.
    """

    def __init__(self, domain: Callable[[object], Domain] | None = None) -> None:
        self._domains: list[Domain] = []
        self._readers: dict[Any, Reader] = {
            Domain: domain or self._numbered,
            Value: _value,
            float: _float,
            int: _int,
            str: _exactly(str),
            bool: _exactly(bool),
            dict[str, Any]: _exactly(dict),
        }

    def event(self, data: Mapping[str, object]) -> Event | None:
        """None for a kind of event that this version does not know."""
        kind = data.get("event")
        type_ = _EVENTS.get(kind) if isinstance(kind, str) else None
        return None if type_ is None else self.decode(type_, data, type_.kind)

    def decode(self, type_: type[T], data: object, where: str) -> T:
        try:
            decoded: T = self._reader(type_)(data)
        except _MisfitError as error:
            raise GoapError(f"{where}{error.path} {error.complaint}") from None
        return decoded

    def _reader(self, hint: Any) -> Reader:
        reader = self._readers.get(hint)
        if reader is None:
            reader = self._readers[hint] = self._new_reader(hint)
        return reader

    def _new_reader(self, hint: Any) -> Reader:
        origin, args = get_origin(hint), get_args(hint)
        if origin is UnionType and args[1:] == (NoneType,):
            read = self._reader(args[0])
            return lambda data: None if data is None else read(data)
        if origin is tuple:
            return _sequence(self._reader(args[0]), None if args[-1] is ... else len(args))
        if origin is Mapping:
            return _mapping(self._reader(args[1]))
        if is_object(hint):
            return self._object(hint)
        return _member(hint)

    def _object(self, type_: Any) -> Reader:
        fields = [
            (field.name, field.key, self._reader(field.hint), field.default is MISSING)
            for field in schema(type_)
            if (type_, field.name) != (Decided, "searches")
        ]

        def read(data: Any) -> object:
            if type(data) is not dict:
                raise _misfit(data)
            values = {}
            for name, key, reader, required in fields:
                if key in data:
                    try:
                        values[name] = reader(data[key])
                    except _MisfitError as error:
                        raise error.within(key) from None
                elif required:
                    raise _MisfitError(f"lacks '{key}'")
            if type_ is Decided and (searches := data.get("searches")):
                values["searches"] = unpacked(searches, values["facts"], values["decision"])
            return type_(**values)

        return read

    def _numbered(self, data: object) -> Domain:
        if type(data) is not int:
            self._domains.append(from_document(data))
            return self._domains[-1]
        if not 0 <= data < len(self._domains):
            raise _MisfitError(f"is number {_int(data)}, which has not been sent")
        return self._domains[data]


def _exactly(type_: type) -> Reader:
    def read(data: object) -> object:
        if type(data) is not type_:
            raise _misfit(data)
        return data

    return read


def _float(data: Any) -> float:
    if (type(data) is float or type(data) is int) and -1e300 < data < 1e300:
        return float(data)
    raise _misfit(data)


def _int(data: Any) -> int:
    if type(data) is int and -(2**63) <= data < 2**63:
        return data
    raise _misfit(data)


def _value(data: Any) -> Value:
    if data is None or type(data) is bool or type(data) is str:
        return data
    return _int(data) if type(data) is int else _float(data)


def _member(enum: type[Enum]) -> Reader:
    members = {member.value: member for member in enum}

    def read(data: object) -> object:
        if type(data) is not str or data not in members:
            raise _misfit(data)
        return members[data]

    return read


def _sequence(item: Reader, length: int | None) -> Reader:
    def read(data: Any) -> tuple[object, ...]:
        if type(data) is not list or length not in (None, len(data)):
            raise _misfit(data)
        return tuple(map(item, data))

    return read


def _mapping(item: Reader) -> Reader:
    def read(data: Any) -> dict[str, object]:
        if type(data) is not dict:
            raise _misfit(data)
        values = {}
        for key, value in data.items():
            try:
                values[key] = item(value)
            except _MisfitError as error:
                raise error.within(key) from None
        return values

    return read

"""A domain as plain data, the shape of its file: for writing files, and for other processes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass
from math import isfinite
from typing import Any, Final, NamedTuple

from goap.errors import DomainError, excerpt
from goap.expr.callables import CallableSpec
from goap.expr.printer import to_source
from goap.expr.terms import Callback, Const, Effect, Term, leaves
from goap.expr.values import Kind, Type
from goap.formats.nodes import from_data
from goap.formats.reader import FORMAT_VERSION, read_domain
from goap.model.cache import cached_per_domain
from goap.model.declarations import Action, Scenario, Template
from goap.model.domain import Domain, callbacks_without_reads
from goap.model.facts import FactSpec
from goap.model.targets import BARRED, Reserve, Target


def to_document(domain: Domain) -> dict[str, Any]:
    """`domain` as JSON-ready data. Callables appear by name, listed under `callables`.

    One that a file declares is listed as it is there; any other, as just the facts that it reads.
    """
    writer = _Writer(domain)
    document = {"goap": FORMAT_VERSION, "name": domain.name, **writer.keys(domain)}
    if writer.callables:
        document["callables"] = document.get("callables", {}) | writer.callables
    if "callables" in document:
        document["observed"] = {
            each.name: sorted(each.observed) for each in callbacks_without_reads(domain)
        }
    return document


def python_only_callables(document: Mapping[str, Any]) -> list[str]:
    """The callables that have no stand-in, which no file can hold."""
    return [name for name, item in document.get("callables", {}).items() if isinstance(item, list)]


def from_document(document: object) -> Domain:
    """The domain that `to_document` described. Its callables have names, but no code."""
    if not isinstance(document, Mapping):
        raise DomainError.at(None, "a domain must be a mapping")
    rest = dict(document)
    callables, observed = rest.pop("callables", {}), rest.pop("observed", {})
    if isinstance(callables, Mapping):
        rest["callables"] = {name: c for name, c in callables.items() if isinstance(c, Mapping)}
        callables = {name: c for name, c in callables.items() if name not in rest["callables"]}
    opaque = {n: CallableSpec(n, reads) for n, reads in _facts_by("callables", callables).items()}
    seen = _facts_by("observed", observed)
    domain = read_domain(from_data(rest), "domain", opaque)
    for callback in callbacks_without_reads(domain) if seen else ():
        callback.observed.update(seen.get(callback.name, ()))
    return domain


def _facts_by(key: str, given: object) -> dict[str, tuple[str, ...]]:
    if not isinstance(given, Mapping) or not all(isinstance(r, list) for r in given.values()):
        raise DomainError.at(None, f"`{key}` must map each name to the facts that it reads")
    return {name: tuple(map(str, reads)) for name, reads in given.items()}


class _Writer:
    """A file's keys are the fields of the model's classes, so one walk writes them all."""

    def __init__(self, domain: Domain) -> None:
        self._facts = domain.facts
        self._templates = domain.templates
        self.callables: dict[str, list[str]] = {}

    def keys(self, item: Any) -> dict[str, Any]:
        stated = sorted(_stated(item), key=lambda pair: pair[0] != "description")
        return {key: self._data(value) for key, value in stated}

    def _data(self, value: Any) -> Any:
        match value:
            case Const(bool() | int() | float() as plain) if isfinite(plain):
                return plain
            case _ if isinstance(value, Term | Effect):
                return self._source(value)
            case FactSpec():
                return self._fact(value)
            case Scenario():
                return dict(value.values)
            case Template():
                return {"slots": list(value.slots), **self.keys(value.action)}
            case Action() if value.use:
                return self._instance(value)
            case Target():
                position = {"position": list(value.position)} if value.position else {}
                return {**value.attributes, **position}
            case Reserve() if value.penalty == BARRED:
                return self.keys(value) | {"penalty": "barred"}
            case Mapping():
                return {name: self._data(item) for name, item in value.items()}
            case tuple():
                return [self._data(item) for item in value]
            case _ if is_dataclass(value):
                return self.keys(value)
            case _:
                return str(value) if isinstance(value, str) else value

    def _source(self, item: Term | Effect) -> str:
        for leaf in leaves(item.value if isinstance(item, Effect) else item):
            if type(leaf) is Callback and leaf.stand_in is None:
                self.callables[leaf.name] = list(self._facts if leaf.reads is None else leaf.reads)
        return to_source(item, self._facts)

    def _instance(self, action: Action) -> dict[str, Any]:
        """An action made from a template, written out in full, with any key that it resets."""
        inherited = (key for key, _ in _stated(self._templates[action.use].action))
        keys = {key: self._data(getattr(action, key)) for key in inherited} | self.keys(action)
        return {"with" if key == "wiring" else key: value for key, value in keys.items()}

    def _fact(self, fact: FactSpec) -> Any:
        keys = self.keys(fact)
        if fact.belief is not None:
            del keys["initial"]
            return keys
        if keys.keys() == {"initial"} and fact.type == Type(fact.type.kind):
            return fact.initial
        if fact.type.optional and fact.type.kind is not Kind.TARGET:
            keys["optional"] = True
        values = fact.type.values
        return ({"values": list(values)} if values else {"type": fact.type.kind.value}) | keys


def _stated(item: Any) -> Iterator[tuple[str, Any]]:
    """The fields that differ from their defaults, and are not written another way."""
    for field in fields(item):
        default = field.default if field.default_factory is MISSING else field.default_factory()
        value = getattr(item, field.name)
        if field.name not in ("name", "type", "function", "place") and value != default:
            yield field.name, value


_NOT_RUN: Final = ("tests", "scenarios", "description", "observed")
_BY_NAME: Final = ("actions", "goals", "facts", "modes", "callables", "templates")
_MOST_NAMED: Final = 3


class DomainDiff(NamedTuple):
    """Declarations by their names, and the other keys of a file as themselves."""

    removed: list[str]
    added: list[str]
    changed: list[str]

    def __bool__(self) -> bool:
        return any(self)

    def __str__(self) -> str:
        """`removes Knife; changes Cut, Pry, Rig and 2 more`."""
        lists = zip(("removes", "adds", "changes"), self, strict=True)
        return "; ".join(f"{verb} {join_names(names)}" for verb, names in lists if names)


def diff_domains(old: Domain, new: Domain) -> DomainDiff:
    found, before, after = DomainDiff([], [], []), _essence(old), _essence(new)
    for key in _BY_NAME:
        was, now = before[key], after[key]
        kept = [name for name in was if name in now]
        found.removed.extend(name for name in was if name not in now)
        found.added.extend(name for name in now if name not in was)
        found.changed.extend(name for name in kept if was[name] != now[name])
        if kept != [name for name in now if name in was]:
            found.changed.append(f"the order of {key}")  # It settles ties.
    was, now = before[""], after[""]
    found.changed.extend(key for key in was | now if was.get(key) != now.get(key))
    return found


def join_names(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    shown = ", ".join(map(excerpt, names[:most]))
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown


@cached_per_domain
def _essence(domain: Domain) -> dict[str, dict[str, str]]:
    """The text of each declaration, by section; and under no name, that of each other key."""
    rest = {key: item for key, item in to_document(domain).items() if key not in _NOT_RUN}
    sections = {key: rest.pop(key, {}) for key in _BY_NAME} | {"": rest}
    return {
        key: {name: json.dumps(item) for name, item in section.items()}
        for key, section in sections.items()
    }

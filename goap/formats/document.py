"""Converts a domain to and from a document: plain data with the shape of a domain file.

Documents are written to files, sent to other processes, and compared to find what an edit changed.
"""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass
from math import isfinite
from typing import Any, Final, NamedTuple

from goap.errors import DomainError, excerpt
from goap.expr.callables import CallableSpec
from goap.expr.printer import to_source
from goap.expr.terms import AnyEffect, Callback, Const, Term, leaves
from goap.expr.values import Kind, Type, format_value
from goap.formats.nodes import from_data
from goap.formats.reader import FORMAT_VERSION, read_domain
from goap.model.cache import cached_per_domain
from goap.model.declarations import Action, Scenario, Template
from goap.model.domain import Domain, callbacks_without_reads
from goap.model.facts import FactSpec
from goap.model.targets import BARRED, Reserve, Target

_KEYS_WITHOUT_EFFECT: Final = ("tests", "scenarios", "description", "observed")
_FIELDS_WITHOUT_KEYS: Final = ("name", "type", "function", "place", "changes")
_NAMED_SECTIONS: Final = ("actions", "goals", "facts", "modes", "callables", "templates")


def to_document(domain: Domain) -> dict[str, Any]:
    """Convert a domain to data that can be written as JSON.

    `callables` lists each callable by name. One that a file declares has its full declaration. A
    Python callable has only the list of facts that it reads.
    """
    writer = _DocumentWriter(domain)
    document = {"goap": FORMAT_VERSION, "name": domain.name, **writer.keys(domain)}
    if writer.callables:
        document["callables"] = document.get("callables", {}) | writer.callables
    if "callables" in document:
        document["observed"] = {
            each.name: sorted(each.observed) for each in callbacks_without_reads(domain)
        }
    return document


def from_document(document: object) -> Domain:
    """Rebuild a domain from the result of `to_document`. Its callables have no functions."""
    if not isinstance(document, Mapping):
        raise DomainError.at(None, "a domain must be a mapping")
    rest = dict(document)
    callables, observed = rest.pop("callables", {}), rest.pop("observed", {})
    if isinstance(callables, Mapping):
        rest["callables"] = {name: c for name, c in callables.items() if isinstance(c, Mapping)}
        callables = {name: c for name, c in callables.items() if name not in rest["callables"]}
    reads, seen = _read_fact_lists("callables", callables), _read_fact_lists("observed", observed)
    specs = {name: CallableSpec(name, facts) for name, facts in reads.items()}
    domain = read_domain(from_data(rest), "domain", specs)
    for callback in callbacks_without_reads(domain) if seen else ():
        callback.observed.update(seen.get(callback.name, ()))
    return domain


def python_only_callables(document: Mapping[str, Any]) -> list[str]:
    """Return the names of the callables without a stand-in, which a file cannot hold."""
    return [name for name, item in document.get("callables", {}).items() if isinstance(item, list)]


class DomainDiff(NamedTuple):
    """What differs between two domains: the names of declarations, and top-level keys."""

    removed: list[str]
    added: list[str]
    changed: list[str]

    def __bool__(self) -> bool:
        return any(self)

    def __str__(self) -> str:
        """Return a summary such as `removes Knife; changes Cut, Pry, Rig and 2 more`."""
        lists = zip(("removes", "adds", "changes"), self, strict=True)
        return "; ".join(f"{verb} {join_names(names)}" for verb, names in lists if names)


def diff_domains(old: Domain, new: Domain, ignored: Collection[str] = ()) -> DomainDiff:
    """Compare two versions of a domain, but for tests, scenarios, its description and `ignored`."""
    before, after = _comparable_sections(old), _comparable_sections(new)
    found = DomainDiff([], [], [])
    for key in (key for key in _NAMED_SECTIONS if key not in ignored):
        old_items, new_items = before[key], after[key]
        kept = [name for name in old_items if name in new_items]
        found.removed.extend(name for name in old_items if name not in new_items)
        found.added.extend(name for name in new_items if name not in old_items)
        found.changed.extend(name for name in kept if old_items[name] != new_items[name])
        if kept != [name for name in new_items if name in old_items]:
            found.changed.append(f"the order of {key}")  # The order breaks ties.
    old_items, new_items = before[""], after[""]
    keys = (key for key in old_items | new_items if key not in ignored)
    found.changed.extend(key for key in keys if old_items.get(key) != new_items.get(key))
    return found


def join_names(names: Sequence[str], most: int = 3) -> str:
    """Join the first `most` names with commas, and say how many more there are."""
    shown = ", ".join(map(excerpt, names[:most]))
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown


def _read_fact_lists(key: str, given: object) -> dict[str, tuple[str, ...]]:
    if not isinstance(given, Mapping) or not all(isinstance(r, list) for r in given.values()):
        raise DomainError.at(None, f"`{key}` must map each name to the facts that it reads")
    return {name: tuple(map(str, reads)) for name, reads in given.items()}


class _DocumentWriter:
    """Converts a domain's dataclasses to plain data, with field names as the file's keys."""

    def __init__(self, domain: Domain) -> None:
        self._facts = domain.facts
        self._templates = domain.templates
        self.callables: dict[str, list[str]] = {}

    def keys(self, item: Any) -> dict[str, Any]:
        """Convert the non-default fields of a dataclass, with `description` first."""
        entries = sorted(_non_default_fields(item), key=lambda pair: pair[0] != "description")
        return {key: self._convert_data(value) for key, value in entries}

    def _convert_data(self, value: Any) -> Any:
        match value:
            case Const(bool() | int() | float() as plain) if isfinite(plain):
                return plain
            case _ if isinstance(value, Term | AnyEffect):
                return self._convert_source(value)
            case FactSpec():
                return self._convert_fact(value)
            case Scenario():
                return dict(value.values)
            case Template():
                return {"slots": list(value.slots), **self.keys(value.action)}
            case Action() if value.use:
                return self._convert_template_use(value)
            case Target():
                position = {"position": list(value.position)} if value.position else {}
                return {**value.attributes, **position}
            case Reserve() if value.penalty == BARRED:
                return self.keys(value) | {"penalty": "barred"}
            case Mapping():
                return {_key_text(key): self._convert_data(item) for key, item in value.items()}
            case tuple():
                return [self._convert_data(item) for item in value]
            case _ if is_dataclass(value):
                return self.keys(value)
            case _:
                return str(value) if isinstance(value, str) else value

    def _convert_source(self, item: Term | AnyEffect) -> str:
        for leaf in leaves(item.value if isinstance(item, AnyEffect) else item):
            if type(leaf) is Callback and leaf.stand_in is None:
                self.callables[leaf.name] = list(self._facts if leaf.reads is None else leaf.reads)
        return to_source(item, self._facts)

    def _convert_template_use(self, action: Action) -> dict[str, Any]:
        """Convert an action made from a template. Keys that it resets to a default are included."""
        inherited = (key for key, _ in _non_default_fields(self._templates[action.use].action))
        keys = {key: self._convert_data(_value_of(action, key)) for key in inherited}
        keys |= self.keys(action)
        return {"with" if key == "wiring" else key: value for key, value in keys.items()}

    def _convert_fact(self, fact: FactSpec) -> Any:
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


def _non_default_fields(item: Any) -> Iterator[tuple[str, Any]]:
    """Yield (name, value) for each non-default field, except those with no key in a file."""
    for field in fields(item):
        default = field.default if field.default_factory is MISSING else field.default_factory()
        if (
            field.name not in _FIELDS_WITHOUT_KEYS
            and (value := _value_of(item, field.name)) != default
        ):
            yield field.name, value


def _key_text(key: str | float) -> str:
    return key if isinstance(key, str) else format_value(key)


def _value_of(item: Any, key: str) -> Any:
    """Return the value that a file holds under `key`. `effects` include those on targets."""
    if key == "effects":
        return (*item.effects, *item.changes)
    return getattr(item, key)


@cached_per_domain
def _comparable_sections(domain: Domain) -> dict[str, dict[str, str]]:
    """Return each declaration as JSON text, by section. Other keys are in the section ""."""
    rest = {k: item for k, item in to_document(domain).items() if k not in _KEYS_WITHOUT_EFFECT}
    sections = {key: rest.pop(key, {}) for key in _NAMED_SECTIONS} | {"": rest}
    return {
        key: {name: json.dumps(item) for name, item in section.items()}
        for key, section in sections.items()
    }

"""Suggests what to type next: keys and values from the JSON Schema, and names from the domain."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Any, Final, NamedTuple

from goap.editing.refactoring import names_of
from goap.editing.structure import (
    Content,
    Item,
    KeyPath,
    ListOf,
    Named,
    NameKind,
    kinds_of,
    root_item,
    shape_at,
)
from goap.errors import DomainError
from goap.expr.parser import FUNCTIONS
from goap.expr.printer import name_source
from goap.expr.values import Kind
from goap.formats.load import is_json
from goap.formats.nodes import ScalarNode
from goap.formats.source_file import SourceFile
from goap.model.domain import Domain

_CURSOR: Final = "\N{LATIN LETTER ALVEOLAR CLICK}"
"""A rare letter that marks the cursor in text that is being parsed."""
_TOKEN: Final = re.compile(
    r"""(?<!\S)(?:#|//).*|(?P<open>"(?:\\.|[^"\\\n])*+\Z)|"(?:\\.|[^"\\\n])*"|[\[\]{}()]"""
)
_CLOSING: Final = {"[": "]", "{": "}", "(": ")"}
_NAME: Final = r"(?:`[^`]+`|[^\W\d][\w ]*?)"
_MEMBER: Final = re.compile(rf"({_NAME})\.\w*\Z")
_OPERAND: Final = re.compile(
    rf"({_NAME})(?:\.(\w+))? *(?:[=!<>]=?|[≠≤≥]| is(?: not)? | (?:not )?in *[(\[][\w ,]*?) *\w*\Z"
)
_MAX_CONTEXT: Final = 200
_HIDDEN_KEYS: Final = ("$schema", "preconditions", "conditions", "postconditions")


class Completion(NamedTuple):
    """Text to insert in place of the last `replaced` characters before the cursor."""

    text: str
    detail: str
    replaced: int = 0


def complete(domain: Domain, path: KeyPath, typed: str) -> list[Completion]:
    """Return the completions for the value at `path`, given its text before the cursor."""
    typed = typed[-_MAX_CONTEXT:]
    return _matching(_values(domain, path, typed), typed)


def complete_in_file(domain: Domain, file: str, before: str) -> list[Completion]:
    """Return the completions at the end of `before`, the text of `file` up to the cursor."""
    if (item := _item_at_end(file, before)) is None:
        return []
    node, is_key = item.node, item.key is not None and _CURSOR in item.key.text
    scalar = item.key if is_key else node
    assert isinstance(scalar, ScalarNode)
    typed = scalar.text.partition(_CURSOR)[0][-_MAX_CONTEXT:]
    starts_line = not before.rpartition("\n")[2].removesuffix(typed).strip(" -")
    if is_key or (starts_line and not isinstance(item.shape, Content | NameKind | ListOf)):
        keys = _keys(domain, item.path[:-1] if is_key else item.path)
        suffix = "" if scalar.quoted or is_json(file) else ": "
        return _matching((key._replace(text=key.text + suffix) for key in keys), typed)
    if item.key and isinstance(item.path[-1], int) and isinstance(item.shape, Content):
        typed = f"{name_source(item.key.text)} == {typed}"
    return complete(domain, item.path, typed)


def describe_key(path: KeyPath) -> str:
    """Return what the JSON Schema says of the key at `path`, or ""."""
    return next(filter(None, map(_description, _rules_at(path))), "")


def _description(rule: Any) -> str:
    return str(rule.get("description", "")).replace("`", "")


def _item_at_end(file: str, before: str) -> Item | None:
    """Return the item in which `before` ends, by parsing the lines that enclose that place."""
    text, closing, quote = _enclosing_lines(before), [], ""
    for token in _TOKEN.finditer(text):
        quote = '"' if token["open"] else ""
        if token[0] in _CLOSING:
            closing.append(_CLOSING[token[0]])
        elif closing and token[0] == closing[-1]:
            closing.pop()
    for colon in ("", ": 0"):
        with suppress(DomainError):
            source = SourceFile(text + _CURSOR + quote + colon + "".join(closing[::-1]), file)
            *_, last = root_item(source).walk()
            scalars = (each for each in (last.key, last.node) if isinstance(each, ScalarNode))
            return last if any(_CURSOR in each.text for each in scalars) else None
    return None


def _enclosing_lines(before: str) -> str:
    """Return the last line, below each earlier one that is indented less than all after it."""
    *earlier, last = before.split("\n")

    def level(line: str) -> float:
        return len(line) - len(line.lstrip()) + line.lstrip().startswith("- ") / 2

    lines = [last]
    for line in reversed(earlier):
        if level(line) < level(lines[-1]) and not re.match(r"\s*(#|//|$)", line):
            lines.append(line)
    return "\n".join(reversed(lines))


def _keys(domain: Domain, path: KeyPath) -> Iterator[Completion]:
    shape = shape_at(path)
    if isinstance(shape, ListOf):
        kind = NameKind.FACT if isinstance(shape.item, Content) else shape.item
        yield from _names(domain, kinds_of(kind))
    elif isinstance(shape, Named) and shape.kind:
        if not shape.declares or shape.kind is NameKind.KIND:
            yield from _names(domain, [shape.kind])
    elif isinstance(shape, Named | Mapping) or len(path) == 1:
        for rule in _rules_at(path):
            for key, own in rule.get("properties", {}).items():
                if key not in _HIDDEN_KEYS and (key != "name" or not path):
                    yield Completion(key, _description(own))


def _values(domain: Domain, path: KeyPath, typed: str) -> Iterator[Completion]:
    shape = shape_at(path)
    shape = shape.item if isinstance(shape, ListOf) else shape
    if shape is Content.VALUE:
        yield from _fact_values(domain, str(path[1] if path[0] == "facts" else path[-1]))
    elif isinstance(shape, Content):
        yield from _expression_words(domain, path, typed)
    elif kinds := kinds_of(shape):
        is_variant = kinds[0] in (NameKind.ACTION, NameKind.GOAL) and "(" in typed
        yield from _names(domain, [NameKind.TARGET] if is_variant else kinds)
    else:
        for rule in _rules_at(path):
            is_bool = rule.get("type") == ["boolean", "null"]
            yield from (Completion(v, "") for v in rule.get("enum", ["true", "false"] * is_bool))


def _expression_words(domain: Domain, path: KeyPath, typed: str) -> Iterator[Completion]:
    owners = domain.goals if path[0] == "goals" else domain.actions
    owner = owners.get(str(path[1])) if len(path) > 1 else None

    def attributes(of: str) -> list[Mapping[str, object]]:
        kinds = owner.target if owner and owner.target and of == "target" else domain.targets
        return [each.attributes for kind in kinds for each in domain.targets.get(kind, {}).values()]

    if member := _MEMBER.search(typed):
        name = _last_name(domain, member[1])
        if name in domain.facts and domain.facts[name].type.values:
            yield from _fact_values(domain, name)
        else:
            keys = (key for each in attributes(name) for key in each)
            yield from (Completion(name_source(key), "attribute") for key in (*keys, "distance"))
        return
    if operand := _OPERAND.search(typed):
        name = _last_name(domain, operand[1])
        words = (each.get(operand[2]) for each in attributes(name))
        yield from (Completion(word, "value") for word in words if isinstance(word, str))
        for value in () if operand[2] else _fact_values(domain, name):
            is_quoted = value.detail == "target" and " " in value.text
            yield value._replace(text=f"'{value.text}'") if is_quoted else value
    yield from (Completion(name_source(n), f"{f.type.kind} fact") for n, f in domain.facts.items())
    yield from (Completion(f"{name}()", "callable") for name in domain.callables)
    if owner is None or owner.target:
        yield Completion("target", "the candidate")
    yield from (Completion(f"{name}(", "function") for name in FUNCTIONS)


def _last_name(domain: Domain, words: str) -> str:
    """Return the fact that `words` end with, or else their last word."""
    words = words.strip("` ")
    names = (name for name in domain.facts if f" {words}".endswith(f" {name}"))
    return max(names, key=len, default=words.rpartition(" ")[2])


def _fact_values(domain: Domain, name: str) -> Iterator[Completion]:
    if fact := domain.facts.get(name):
        words = ("true", "false") if fact.type.kind is Kind.BOOL else fact.type.values
        yield from (Completion(word, "value") for word in (*words, *["none"] * fact.type.optional))
    if name == "target" or (fact and fact.type.kind is Kind.TARGET):
        yield from _names(domain, [NameKind.TARGET])


def _names(domain: Domain, kinds: Iterable[NameKind]) -> Iterator[Completion]:
    return (Completion(name, str(kind)) for kind in kinds for name in names_of(domain, kind))


def _matching(candidates: Iterable[Completion], typed: str) -> list[Completion]:
    """Return the candidates that continue the end of `typed`, then those with its last word."""
    starts = [word.start() for word in re.finditer(r"[`']|(?<!\w)(?=\w|\Z)", typed)]
    endings = [typed[start:].lower() for start in starts] or [""]
    ranked: dict[str, tuple[int, Completion]] = {}
    for each in candidates:
        text = each.text.lower()
        ending = next((e for e in endings if text.startswith(e) or text[1:].startswith(e)), None)
        if ending is not None and (text.startswith(ending) or text[0] in "`'"):
            ranked.setdefault(each.text, (-len(ending), each._replace(replaced=len(ending))))
        elif len(endings[-1]) > 1 and endings[-1] in text:
            ranked.setdefault(each.text, (1, each._replace(replaced=len(endings[-1]))))
    return [each for _, each in sorted(ranked.values(), key=lambda pair: pair[0])]


def _rules_at(path: KeyPath) -> list[Any]:
    """Return the parts of the JSON Schema that apply to the value at `path`."""
    rules = [_schema()]
    for step in path:
        key = "items" if isinstance(step, int) else "additionalProperties"
        found = (rule.get("properties", {}).get(step, rule.get(key)) for rule in rules)
        rules = [part for rule in found if isinstance(rule, dict) for part in _expanded(rule)]
    return rules


def _expanded(rule: Any) -> Iterator[Any]:
    yield rule
    linked = [_schema()["definitions"][rule["$ref"].rpartition("/")[2]]] if "$ref" in rule else []
    for part in (*linked, *rule.get("allOf", ()), *rule.get("anyOf", ())):
        yield from _expanded(part)


@cache
def _schema() -> Any:
    return json.loads((files("goap.resources") / "domain.schema.json").read_bytes())

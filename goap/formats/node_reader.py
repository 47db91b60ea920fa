"""Reads typed values from a document's nodes: numbers, names, mappings and expressions."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, Final, TypeAlias, TypeVar

from goap.errors import DomainError, ProblemCollector, excerpt, look_up, unknown_name_message
from goap.expr.parser import CallableSpecs, parse_effect, parse_expression, parse_subject
from goap.expr.terms import (
    AnyEffect,
    Effect,
    Op,
    Ref,
    TargetRead,
    Term,
    constant,
    make_effect,
    require_fact_effects,
)
from goap.expr.values import Kind, Value
from goap.formats.nodes import DocumentNode, ListNode, MappingNode, ScalarNode
from goap.formats.scalars import parse_fact_text, parse_literal
from goap.model.facts import FactSpec

T = TypeVar("T")
ReadNamed: TypeAlias = Callable[[ScalarNode, DocumentNode], T]
"""A function that reads one declaration, given its name and its body."""


_SEPARATORS: Final = str.maketrans("", "", "_- ")
_SYNONYMS: Final = {
    "preconditions": ("requires",),
    "conditions": ("requires", "wants"),
    "postconditions": ("effects",),
}
_COMMA_LIST: Final = re.compile(r"[^(]*,|.*\),")
_OPERATOR: Final = re.compile(r"[<>=≤≥≠]|[-+*/!]=")


def normalize_key(text: str) -> str:
    """Return a key in lower case without `_`, `-` and spaces: `abortWhen` equals `abort_when`."""
    return text.lower().translate(_SEPARATORS)


def read_scalar(node: DocumentNode, expected: str = "one value") -> ScalarNode:
    if not isinstance(node, ScalarNode):
        raise DomainError.at(node.place, f"expected {expected} here, not a list or a mapping")
    return node


def read_string(node: DocumentNode) -> str:
    found = read_scalar(node, "text")
    return "" if found.empty else found.text


def read_bool(node: DocumentNode) -> bool:
    value = parse_literal(read_scalar(node, "true or false").text)
    if not isinstance(value, bool):
        raise DomainError.at(node.place, f"expected true or false, not '{_excerpt_of(node)}'")
    return value


def read_number(node: DocumentNode) -> float:
    value = parse_literal(read_scalar(node, "a number").text)
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise DomainError.at(node.place, f"expected a number, not '{_excerpt_of(node)}'")
    return value


def read_count(node: DocumentNode) -> int:
    """Read a whole number that is not negative."""
    value = read_number(node)
    if value < 0 or not float(value).is_integer():
        raise DomainError.at(node.place, f"expected a whole number, not '{_excerpt_of(node)}'")
    return int(value)


def read_choice(what: str, node: DocumentNode, options: Mapping[str, T]) -> T:
    """Return the option that `node` names, ignoring letter case and word separators."""
    word = read_string(node)
    for name, option in options.items():
        if normalize_key(name) == normalize_key(word):
            return option
    raise DomainError.at(node.place, unknown_name_message(what, word, options))


def is_empty(node: DocumentNode) -> bool:
    """Return True for a missing value, a null or an empty list."""
    if isinstance(node, ScalarNode):
        return node.empty
    return isinstance(node, ListNode) and not node.items


def mapping_error(node: DocumentNode, message: str) -> DomainError:
    """Return the error for a node that should be a mapping, with advice for `key=value`."""
    if isinstance(node, ScalarNode) and (typo := re.match(r"(\w+)(?::| *= *)(\S+)", node.text)):
        message += f"; write '{typo[1]}: {typo[2]}', with a colon and a space"
    return DomainError.at(node.place, message)


class NodeReader:
    """Reads a document's mappings and lists. It collects problems and does not stop at one."""

    def __init__(self, problems: ProblemCollector) -> None:
        self.problems = problems

    def entries(self, node: DocumentNode) -> Iterator[tuple[ScalarNode, DocumentNode]]:
        """Yield the keys and values of a mapping. A repeated key is reported and skipped."""
        if is_empty(node):
            return
        if not isinstance(node, MappingNode):
            raise mapping_error(node, "expected a mapping of `name: value` entries here")
        seen: dict[str, ScalarNode] = {}
        for key, value in node.entries:
            if key.text in seen:
                self._report_duplicate(key, seen[key.text])
            else:
                seen[key.text] = key
                yield key, value

    def fields(
        self,
        node: DocumentNode,
        readers: Mapping[str, Callable[[DocumentNode], Any]],
        *,
        nullable: Collection[str] = (),
    ) -> dict[str, Any]:
        """Read a mapping with known keys, using the function in `readers` for each key.

        Keys are read in the order of `readers`. A key without a value counts as absent, unless it
        is `nullable`.
        """
        given: dict[str, tuple[ScalarNode, DocumentNode]] = {}
        inherited = node.inherited if isinstance(node, MappingNode) else frozenset()
        for key, value in self.entries(node):
            name = key.text if key.text in readers else match_key(key.text, readers)
            if name is None:
                self.problems.add(key.place, _unknown_key_message(key.text, readers))
            elif name in given and given[name][0].text not in inherited:
                self._report_duplicate(key, given[name][0])
            elif name not in given or key.text not in inherited:
                given[name] = key, value
        found = {}
        for name in filter(given.__contains__, readers):
            value = given[name][1]
            if name in nullable or not (isinstance(value, ScalarNode) and value.empty):
                with self.problems.collect(value.place):
                    found[name] = readers[name](value)
        return found

    def mapping(self, node: DocumentNode, read: Callable[[DocumentNode], T]) -> dict[str, T]:
        """Read a mapping with any keys, applying `read` to each value."""
        return {key.text: read(value) for key, value in self.entries(node)}

    def declarations(self, node: DocumentNode, what: str, read: ReadNamed[T]) -> dict[str, T]:
        """Read named items, written as a mapping or as a list whose entries each have a `name`."""
        if isinstance(node, ListNode):
            node = MappingNode(list(self.read_items(node, _named_entry)), node.place)
        found = {}
        for key, value in self.entries(node):
            with self.problems.collect(key.place):
                found[key.text] = read(key, value)
            if key.text not in found:
                self.problems.ignore_unknown(what, key.text)
        return found

    def read_items(self, node: DocumentNode, read: Callable[[DocumentNode], T]) -> tuple[T, ...]:
        """Apply `read` to each item of a list. A single value counts as a list of one."""
        found = []
        for item in _items(node):
            with self.problems.collect(item.place):
                found.append(read(item))
        return tuple(found)

    def names(
        self, node: DocumentNode, read: Callable[[DocumentNode], str] = read_string
    ) -> tuple[str, ...]:
        """Read a list of names. `A, B` without brackets is an error, not one name."""
        if isinstance(node, ScalarNode) and not node.quoted and _COMMA_LIST.match(node.text):
            raise DomainError.at(node.place, f"several names go in brackets, as [{node.text}]")
        return self.read_items(node, read)

    def _report_duplicate(self, key: ScalarNode, first: ScalarNode) -> None:
        where = f"; the first is on line {first.place.line}" if first.place else ""
        self.problems.add(key.place, f"'{key.text}' is given twice{where}")


class ExpressionReader:
    """Reads the parts of a document that depend on the facts: conditions, effects and values."""

    def __init__(
        self, nodes: NodeReader, facts: Mapping[str, FactSpec], callables: CallableSpecs
    ) -> None:
        self._nodes = nodes
        self._facts = facts
        self._callables = callables

    def values(self, node: DocumentNode) -> dict[str, Value]:
        """Read a `fact: value` mapping, and check each value against its fact."""
        values = {}
        for key, given in self._nodes.entries(node):
            with self._nodes.problems.collect(key.place):
                fact, value = look_up("fact", key.text, self._facts), read_scalar(given)
                parsed = parse_fact_text(fact, value.text, quoted=value.quoted)
                values[key.text] = fact.accept(parsed)
        return values

    def conditions(self, node: DocumentNode) -> tuple[Term, ...]:
        def equals(subject: Ref | TargetRead, value: Term) -> Term:
            return Op("==", (subject, value), place=subject.place)

        return self._read_clauses(node, self.expression, equals)

    def fact_effects(self, node: DocumentNode) -> tuple[Effect, ...]:
        return require_fact_effects(self.effects(node))

    def effects(self, node: DocumentNode) -> tuple[AnyEffect, ...]:
        def parse(node: DocumentNode) -> AnyEffect:
            source = read_scalar(node, "an effect")
            return parse_effect(source.text, source.text_place, self._callables)

        return self._read_clauses(
            node, parse, lambda subject, value: make_effect(subject, "=", value)
        )

    def _read_clauses(
        self,
        node: DocumentNode,
        parse: Callable[[DocumentNode], T],
        make_pair: Callable[[Ref | TargetRead, Term], T],
    ) -> tuple[T, ...]:
        """Read a list of expressions, a mapping from facts to values, or a list with both."""

        def clauses(item: DocumentNode) -> list[T]:
            if not isinstance(item, MappingNode):
                return [parse(item)]
            found = []
            for key, value in self._nodes.entries(item):
                with self._nodes.problems.collect(value.place):
                    found.append(make_pair(self._read_subject(key), self._read_operand(key, value)))
            return found

        return tuple(clause for some in self._nodes.read_items(node, clauses) for clause in some)

    def _read_subject(self, key: ScalarNode) -> Ref | TargetRead:
        """Read the key in `fact: value`, which may also be an attribute such as `target.lit`."""
        owner, dot, _ = key.text.partition(".")
        if dot and key.text not in self._facts and (owner == "target" or owner in self._facts):
            return parse_subject(key.text, key.text_place)
        return Ref(key.text, place=key.place)

    def _read_operand(self, name: ScalarNode, node: DocumentNode) -> Term:
        """Read the value in `fact: value`, as a constant if possible or else an expression."""
        fact, source = self._facts.get(name.text), read_scalar(node)
        if re.match(r"\+(?!=)", source.text):
            advice = f"write '{name.text} += {source.text[1:]}' to add, or drop the '+'"
            raise DomainError.at(source.place, f"'{source.text}' is ambiguous; {advice}")
        if _OPERATOR.match(source.text) and not (fact and source.text in fact.type.values):
            advice = f"write [{name.text} {source.text}]"
            raise DomainError.at(source.place, f"`fact: value` takes no operator; {advice}")
        if not source.text:
            raise DomainError.at(name.place, f"'{name.text}' needs a value; a list goes in [ ]")
        if fact is not None:
            value = parse_fact_text(fact, source.text)
            if not isinstance(value, str) or value in fact.type.values:
                return constant(value, source.place)
            if fact.type.kind is Kind.TARGET and re.fullmatch(r"(?!.* if )\w.* .*", value):
                return constant(value, source.place)
        return self.expression(source)

    def expression(self, node: DocumentNode) -> Term:
        source = read_scalar(node, "an expression")
        value = parse_literal(source.text)
        if isinstance(value, float):
            return constant(value, source.place)
        return parse_expression(source.text, source.text_place, self._callables)


def _excerpt_of(node: DocumentNode) -> str:
    return excerpt(read_scalar(node).text)


def _items(node: DocumentNode) -> Iterator[DocumentNode]:
    """Yield the items of a list. Flatten nested lists from aliases, and skip a bare `-`."""
    if isinstance(node, ListNode):
        for item in node.items:
            yield from _items(item)
    elif not isinstance(node, ScalarNode) or node.text or node.quoted:
        yield node


def match_key(key: str, known: Collection[str]) -> str | None:
    """Return the known key that `key` is another spelling or a synonym of, if any."""
    spellings = (normalize_key(key), *_SYNONYMS.get(normalize_key(key), ()))
    return next((name for name in known if normalize_key(name) in spellings), None)


def _unknown_key_message(key: str, known: Collection[str]) -> str:
    plural = f"{key}s"
    if match := match_key(plural, known):
        known = [plural if normalize_key(plural) in _SYNONYMS else match]
    return unknown_name_message("key", key, known)


def _named_entry(node: DocumentNode) -> tuple[ScalarNode, DocumentNode]:
    """Return the name and the body of `- {name: Chop, cost: 4}` or of `- Chop: {cost: 4}`."""
    if isinstance(node, MappingNode):
        names = [entry for entry in node.entries if normalize_key(entry[0].text) == "name"]
        if len(names) == 1:
            rest = [entry for entry in node.entries if entry is not names[0]]
            return read_scalar(names[0][1], "a name"), MappingNode(rest, node.place, node.inherited)
        if len(node.entries) == 1:
            return node.entries[0]
    raise DomainError.at(node.place, "an entry of this list needs one `name`")

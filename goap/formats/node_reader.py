"""Reads conditions, effects, expressions and values: all that depends on the facts' types."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, Final, TypeVar

from goap.errors import DomainError, ProblemCollector, look_up, unknown_name_message
from goap.expr.parser import CallableSpecs, parse_effect, parse_expression
from goap.expr.terms import Effect, Op, Ref, Term, constant
from goap.expr.values import Kind, Value
from goap.formats.nodes import DocumentNode, ListNode, MappingNode, ScalarNode
from goap.formats.scalars import (
    normalize_key,
    parse_fact_text,
    parse_literal,
    read_scalar,
    read_string,
)
from goap.model.facts import FactSpec

T = TypeVar("T")

# MERGED: Walks the mappings and lists of a document, gathering problems instead of stopping at one.

_SYNONYMS: Final = {
    "preconditions": ("requires",),
    "conditions": ("requires", "wants"),
    "postconditions": ("effects",),
}


class NodeReader:
    def __init__(self, problems: ProblemCollector) -> None:
        self.problems = problems

    def entries(self, node: DocumentNode) -> Iterator[tuple[ScalarNode, DocumentNode]]:
        """A mapping's entries; a key that is repeated is a problem."""
        if is_empty(node):
            return
        if not isinstance(node, MappingNode):
            raise not_a_mapping(node, "expected a mapping of `name: value` entries here")
        seen: dict[str, ScalarNode] = {}
        for key, value in node.entries:
            if key.text in seen:
                self._repeated(key, seen[key.text])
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
        """Each key of a mapping, read by its reader, in the order of `readers`.

        A key with no value counts as absent, unless it is `nullable`.
        """
        given: dict[str, tuple[ScalarNode, DocumentNode]] = {}
        inherited = node.inherited if isinstance(node, MappingNode) else frozenset()
        for key, value in self.entries(node):
            name = key.text if key.text in readers else _meant(key.text, readers)
            if name is None:
                self.problems.add(key.place, _unknown_key(key.text, readers))
            elif name in given and given[name][0].text not in inherited:
                self._repeated(key, given[name][0])
            elif name not in given or key.text not in inherited:
                given[name] = key, value
        found = {}
        for name in filter(given.__contains__, readers):
            value = given[name][1]
            if name in nullable or not (isinstance(value, ScalarNode) and value.empty):
                with self.problems.collect(value.place):
                    found[name] = readers[name](value)
        return found

    def declarations(
        self, node: DocumentNode, what: str, read: Callable[[ScalarNode, DocumentNode], T]
    ) -> dict[str, T]:
        """Named things, written as a mapping or as a list of entries that each have a `name`."""
        if isinstance(node, ListNode):
            node = MappingNode(list(self.each(node, _named_entry)), node.place)
        found = {}
        for key, value in self.entries(node):
            with self.problems.collect(key.place):
                found[key.text] = read(key, value)
            if key.text not in found:
                self.problems.ignore_unknown(what, key.text)
        return found

    def each(self, node: DocumentNode, read: Callable[[DocumentNode], T]) -> tuple[T, ...]:
        """Each item of a list; one item needs no list."""
        found = []
        for item in _items(node):
            with self.problems.collect(item.place):
                found.append(read(item))
        return tuple(found)

    def names(
        self, node: DocumentNode, read: Callable[[DocumentNode], str] = read_string
    ) -> tuple[str, ...]:
        """A list of names. Without brackets, `A, B` would be one name."""
        if (
            isinstance(node, ScalarNode)
            and not node.quoted
            and re.match(r"[^(]*,|.*\),", node.text)
        ):
            raise DomainError.at(node.place, f"several names go in brackets, as [{node.text}]")
        return self.each(node, read)

    def _repeated(self, key: ScalarNode, first: ScalarNode) -> None:
        where = f"; the first is on line {first.place.line}" if first.place else ""
        self.problems.add(key.place, f"'{key.text}' is given twice{where}")


def is_empty(node: DocumentNode) -> bool:
    return (isinstance(node, ScalarNode) and node.empty) or (
        isinstance(node, ListNode) and not node.items
    )


def not_a_mapping(node: DocumentNode, message: str) -> DomainError:
    if isinstance(node, ScalarNode) and (slip := re.match(r"(\w+)(?::| *= *)(\S+)", node.text)):
        message += f"; write '{slip[1]}: {slip[2]}', with a colon and a space"
    return DomainError.at(node.place, message)


def _items(node: DocumentNode) -> Iterator[DocumentNode]:
    """A list within a list, as an alias brings one, is spliced in; a bare `-` is no item."""
    if isinstance(node, ListNode):
        for item in node.items:
            yield from _items(item)
    elif not isinstance(node, ScalarNode) or node.text or node.quoted:
        yield node


def _meant(key: str, known: Collection[str]) -> str | None:
    spellings = (normalize_key(key), *_SYNONYMS.get(normalize_key(key), ()))
    return next((name for name in known if normalize_key(name) in spellings), None)


def _unknown_key(key: str, known: Collection[str]) -> str:
    if meant := _meant(f"{key}s", known):
        return unknown_name_message(
            "key", key, [f"{key}s" if normalize_key(f"{key}s") in _SYNONYMS else meant]
        )
    return unknown_name_message("key", key, known)


def _named_entry(node: DocumentNode) -> tuple[ScalarNode, DocumentNode]:
    """`- {name: Chop, cost: 4}`, or `- Chop: {cost: 4}`."""
    if isinstance(node, MappingNode):
        names = [entry for entry in node.entries if normalize_key(entry[0].text) == "name"]
        if len(names) == 1:
            rest = [entry for entry in node.entries if entry is not names[0]]
            return read_scalar(names[0][1], "a name"), MappingNode(rest, node.place, node.inherited)
        if len(node.entries) == 1:
            return node.entries[0]
    raise DomainError.at(node.place, "an entry of this list needs one `name`")


_OPERATOR: Final = re.compile(r"[<>=≤≥≠]|[-+*/!]=")


class ExpressionReader:
    def __init__(
        self, sections: NodeReader, facts: Mapping[str, FactSpec], opaque: CallableSpecs | None
    ) -> None:
        self._sections = sections
        self._facts = facts
        self._opaque = opaque

    def values(self, node: DocumentNode) -> dict[str, Value]:
        values = {}
        for key, given in self._sections.entries(node):
            with self._sections.problems.collect(key.place):
                fact, value = look_up("fact", key.text, self._facts), read_scalar(given)
                values[key.text] = fact.accept(
                    parse_fact_text(fact, value.text, quoted=value.quoted)
                )
        return values

    def conditions(self, node: DocumentNode) -> tuple[Term, ...]:
        def equals(fact: Ref, value: Term) -> Term:
            return Op("==", (fact, value), place=fact.place)

        return self._clauses(node, self.expression, equals)

    def effects(self, node: DocumentNode) -> tuple[Effect, ...]:
        def parsed(node: DocumentNode) -> Effect:
            source = read_scalar(node, "an effect")
            return parse_effect(source.text, source.text_place, self._opaque)

        return self._clauses(node, parsed, lambda fact, value: Effect(fact, "=", value))

    def _clauses(
        self,
        node: DocumentNode,
        parsed: Callable[[DocumentNode], T],
        paired: Callable[[Ref, Term], T],
    ) -> tuple[T, ...]:
        """A list of sources, or a mapping from facts to values, or a list with both."""

        def clauses(item: DocumentNode) -> list[T]:
            if not isinstance(item, MappingNode):
                return [parsed(item)]
            found = []
            for key, value in self._sections.entries(item):
                with self._sections.problems.collect(value.place):
                    found.append(paired(Ref(key.text, place=key.place), self._operand(key, value)))
            return found

        return tuple(clause for some in self._sections.each(node, clauses) for clause in some)

    def _operand(self, name: ScalarNode, node: DocumentNode) -> Term:
        """The value in `fact: value`: a plain one of the fact's own kind, or an expression."""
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
        return parse_expression(source.text, source.text_place, self._opaque)

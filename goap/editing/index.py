"""Finds where each name is declared and used in a domain's files, even inside expressions."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from os.path import realpath
from pathlib import Path
from typing import Final, NamedTuple

from goap.editing.draft import Draft
from goap.editing.structure import Content, Item, KeyPath, Named, NameKind, kinds_of, root_item
from goap.errors import DomainError, Place
from goap.expr.callables import replace_nodes
from goap.expr.lexer import Token, TokenStream
from goap.expr.terms import Const, Effect, Op, Ref, Term
from goap.expr.typecheck import KEYWORDS
from goap.expr.values import Kind
from goap.formats.nodes import ScalarNode
from goap.formats.saving import is_same_file
from goap.formats.source_file import TextSpan
from goap.model.domain import Domain

_NAME_TOKENS: Final = ("word", "escaped", "text")


class Symbol(NamedTuple):
    """A fact, an action or anything else that has a name."""

    kind: NameKind
    name: str

    def __str__(self) -> str:
        return f"{self.kind} '{self.name}'"

    @classmethod
    def of_value(cls, fact: str, value: str) -> "Symbol":
        return cls(NameKind.VALUE, f"{fact}.{value}")


class Occurrence(NamedTuple):
    """One place where a name is written: `node.text[start:end]`, in the value `item` or its key."""

    symbol: Symbol
    item: Item
    node: ScalarNode
    start: int
    end: int
    declares: bool = False
    token: Token | None = None
    """Its token, if it is in an expression. The range then includes any quotes or backticks."""

    @property
    def span(self) -> TextSpan:
        return self.item.source.locate(self.node, self.start, self.end)

    @property
    def place(self) -> Place:
        return self.item.source.place(self.span.start)


class Index:
    """The occurrences of every name in a draft, in the order of its files.

    Only types tell a fact from a value of the same name, so that needs text that loads.
    """

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self.domain: Domain | None = None
        """The domain that the text declares, or None if it has errors."""
        with suppress(DomainError):
            self.domain = draft.load()
        self._words: dict[tuple[Place | None, object], Kind] = {}
        """The type of each value that is written as a word, by its place and its text."""
        replace_nodes(self.domain, self._note_constant, (Const,))
        self._values: dict[tuple[Place | None, object], Symbol] = {}
        """The same for each value of an enum fact."""
        replace_nodes(self.domain, self._note_values, (Op, Effect))
        items = [item for source in draft.sources.values() for item in root_item(source).walk()]
        self._declared = {each.symbol for item in items for each in _key_of(item) if each.declares}
        self._slots: dict[KeyPath, set[str]] = defaultdict(set)
        for item in items:
            for each in (*_key_of(item), *self._names_in(item)):
                if each.symbol.kind is NameKind.SLOT:
                    self._slots[item.path[:2]].add(each.symbol.name)
        self.occurrences: dict[Symbol, list[Occurrence]] = defaultdict(list)
        for each in (each for item in items for each in self._scan(item)):
            self.occurrences[each.symbol].append(each)

    def definition(self, symbol: Symbol) -> Occurrence | None:
        """Return where `symbol` is declared. One under `targets` comes before a test's own."""
        found = [each for each in self.occurrences.get(symbol, ()) if each.declares]
        return min(found, key=lambda each: each.item.path[0] != "targets", default=None)

    def uses(self, symbol: Symbol) -> list[Occurrence]:
        """Return where `symbol` is used. What an alias repeats is listed once."""
        found = (each for each in self.occurrences.get(symbol, ()) if not each.declares)
        return [*{(each.node.place, each.start): each for each in found}.values()]

    def add_uses_in(self, main: str, symbol: Symbol) -> None:
        """Add the occurrences of `symbol` in another domain, if it shares a file that has one."""
        own = self.occurrences[symbol]
        with suppress(DomainError):
            theirs = Index(self._draft.beside(main)).occurrences[symbol]
            known = {realpath(each.item.source.name) for each in own}
            new = [each for each in theirs if realpath(each.item.source.name) not in known]
            if len(new) < len(theirs):
                own += new

    def symbol_at(self, place: Place) -> Symbol | None:
        """Return what the name that contains or touches `place` stands for."""
        for each in (each for some in self.occurrences.values() for each in some):
            source, first = each.item.source, each.node.place
            if first and first.file == place.file and first.line <= place.line <= each.node.end[0]:
                start, end = each.span
                if start <= source.offset(place.line, place.column) <= end:
                    return each.symbol
        return None

    def included_file(self, symbol: Symbol) -> str | None:
        """Return the name of the file that an entry of `include` refers to."""
        including = Path(self.occurrences[symbol][0].item.source.name)
        path = including.parent / symbol.name.replace("\\", "/")
        return next((name for name in self._draft.sources if is_same_file(name, path)), None)

    def _note_constant(self, constant: Const) -> Const:
        if isinstance(constant.value, str):
            self._words[constant.place, constant.value] = constant.type.kind
        return constant

    def _note_values(self, node: Term | Effect, enum: Ref | None = None) -> Term | Effect:
        """Note each word that is compared with an enum fact, or given to one."""
        match node:
            case Const(str(word)) if enum and word in enum.type.values:
                self._values[node.place, word] = Symbol.of_value(enum.name, word)
            case Effect(fact, _, value):
                self._note_values(value, fact)
            case Op(operator, args):
                if operator != "if":
                    enum = next((arg for arg in args if isinstance(arg, Ref)), None)
                for arg in args:
                    self._note_values(arg, enum)
        return node

    def _scan(self, item: Item) -> Iterator[Occurrence]:
        slots = self._slots.get(item.path[:2], ())
        for each in (*_key_of(item), *self._names_in(item), *self._content_of(item)):
            kind, name = each.symbol
            if kind is NameKind.FACT and name in slots and isinstance(item.shape, Content):
                continue
            if kind in (NameKind.ACTION, NameKind.GOAL) and each.symbol not in self._declared:
                yield from self._split_variant(each)
            elif kind not in (NameKind.TARGET, NameKind.CALLABLE) or each.symbol in self._declared:
                yield each

    def _names_in(self, item: Item) -> Iterator[Occurrence]:
        is_pair = item.key and isinstance(item.path[-1], int)
        node = item.key if is_pair else item.node
        if isinstance(node, ScalarNode) and not node.empty:
            kinds, name = kinds_of(item.shape), node.text.partition("(")[0]
            declared = [kind for kind in kinds if (kind, name) in self._declared]
            yield from (_whole(kind, item, node) for kind in declared or kinds)

    def _split_variant(self, whole: Occurrence) -> Iterator[Occurrence]:
        """Yield the action or goal, and the target, of a name such as `Chop(oak)`."""
        kind, text = whole.symbol
        for at in (at for at, char in enumerate(text) if char == "(" and text.endswith(")")):
            if (symbol := Symbol(kind, text[:at])) in self._declared:
                yield whole._replace(symbol=symbol, end=at)
                target = Symbol(NameKind.TARGET, text[at + 1 : -1])
                yield whole._replace(symbol=target, start=at + 1, end=len(text) - 1)
                return
        yield whole

    def _content_of(self, item: Item) -> Iterator[Occurrence]:
        node, key = item.node, item.key
        if not isinstance(node, ScalarNode):
            return
        whole = partial(Occurrence, item=item, node=node, start=0, end=len(node.text))
        match item.path:
            case ("facts", str(name), "values", _):
                yield whole(Symbol.of_value(name, node.text), declares=True)
        if not isinstance(item.shape, Content):
            return
        if item.shape is Content.VALUE:
            owner = item.path[1] if item.path[0] == "facts" else item.path[-1]
            fact = self.domain.facts.get(str(owner)) if self.domain else None
            if "targets" in item.path[:3] or (fact and fact.type.kind is Kind.TARGET):
                yield _whole(NameKind.TARGET, item, node)
            elif fact and node.text in fact.type.values:
                yield whole(Symbol.of_value(fact.name, node.text))
            return
        if key and isinstance(item.path[-1], int):
            if Symbol(NameKind.FACT, key.text) in self._declared or "." not in key.text:
                yield _whole(NameKind.FACT, item, key)
            else:
                yield from self._words_in(item, key)
            if kind := self._words.get((node.place, node.text)):
                if kind is Kind.TARGET:
                    yield _whole(NameKind.TARGET, item, node)
                if symbol := self._values.get((node.place, node.text)):
                    yield whole(symbol)
                return
        yield from self._words_in(item, node)

    def _words_in(self, item: Item, node: ScalarNode) -> Iterator[Occurrence]:
        """Yield the names in an expression, unless it cannot be lexed."""
        try:
            tokens = TokenStream(node.text, node.text_place)
        except DomainError:
            return
        place = None
        while tokens.next.kind != "end":
            if tokens.accept_not() or tokens.accept_word("and") or tokens.accept_word("or"):
                continue
            is_member, token = tokens.accept("."), tokens.take_name()
            is_keyword = token.kind == "word" and (
                token.text.lower() in KEYWORDS or token.text == "target"
            )
            place = place if is_member else token.place  # `Sky.Rain` has the place of `Sky`.
            end = len(node.text[: tokens.next.offset].rstrip("; \t\n"))
            if symbol := self._values.get((place, token.text)):
                yield Occurrence(symbol, item, node, token.offset, end, token=token)
            if is_member or is_keyword or token.kind not in _NAME_TOKENS:
                continue
            value = self._words.get((token.place, token.text))
            if token.kind == "word" and tokens.at("("):
                kind = NameKind.CALLABLE
            elif value is Kind.ENUM:
                continue
            else:
                kind = NameKind.TARGET if value or token.kind == "text" else NameKind.FACT
            yield Occurrence(Symbol(kind, token.text), item, node, token.offset, end, token=token)


def _key_of(item: Item) -> Iterator[Occurrence]:
    """Yield the occurrence of an item's key, if that is a name."""
    named = item.parent.shape if item.parent else None
    if isinstance(named, Named) and named.kind and item.key:
        yield _whole(named.kind, item, item.key)._replace(declares=named.declares)


def _whole(kind: NameKind, item: Item, node: ScalarNode) -> Occurrence:
    return Occurrence(Symbol(kind, node.text), item, node, 0, len(node.text))

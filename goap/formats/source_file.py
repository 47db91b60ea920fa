"""The text of a YAML or JSON file with its syntax tree, and where in the text each node is."""

import json
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache, partial
from typing import Any, Final, NamedTuple, TypeAlias

from goap.errors import DomainError, Place
from goap.formats.load import is_export, is_json, parse
from goap.formats.nodes import DocumentNode, ListNode, MappingNode, ScalarNode, normalize_text

Step: TypeAlias = str | int
Route: TypeAlias = tuple[Step, ...]
"""The keys, as they are spelt, and the list indices that lead from the root to a node."""

_ANCHOR: Final = re.compile(r"&[\w-]+(?:\s+(?:#[^\r\n]*)?)*")
_OPENING: Final = re.compile(r"""["']|[|>][^\r\n]*|""")
_CHARACTERS: Final = {
    '"': re.compile(r"(?i:\\ud[89ab]..\\u....)|\\(?:u....|U.{8}|x..|.)|.", re.DOTALL),
    "'": re.compile(r"''|.", re.DOTALL),
    "": re.compile(r".", re.DOTALL),
}
"""For each kind of quotes, the pattern of one character as it is written inside them."""
_JSON_LITERAL: Final = re.compile(r"true|false|-?(0|[1-9][0-9]{0,29})(\.[0-9]+)?(e[-+]?[0-9]+)?")


class TextSpan(NamedTuple):
    """A range of offsets in a text."""

    start: int
    end: int


class Unquoted(str):
    """Text that has no quotes in its file. Quotes would change the meaning of `none`."""

    __slots__ = ()


class SourceFile:
    """One version of a file's text, parsed. Get one from `parse_source`."""

    def __init__(self, text: str, name: str) -> None:
        if is_export(text):
            raise DomainError.at(Place(name), "an export is read-only; open the domain's own file")
        self.text, self.name, self.is_json = text, name, is_json(name)
        self.root = parse(text, name)
        breaks = re.finditer(r"\r\n?|\n" if self.is_json else "\r\n?|[\n\x85\u2028\u2029]", text)
        self._line_starts = [int(text.startswith("\ufeff")), *(each.end() for each in breaks)]
        comment = r"//[^\r\n]*|/\*(?s:.*?)\*/" if self.is_json else r"#[^\r\n]*"
        self._gap = re.compile(rf"(?:\s|{comment})*+")
        self._rest_of_line = re.compile(rf"(?:[^\S\r\n]|{comment})*+(?![^\r\n])")

    @cached_property
    def data(self) -> Any:
        return to_data(self.root)

    def node_at(self, route: Route) -> DocumentNode:
        node = self.root
        for step in route:
            node = children(node)[step]
        return node

    def offset(self, line: int, column: int) -> int:
        starts = self._line_starts
        return starts[line - 1] + max(column, 1) - 1 if line <= len(starts) else len(self.text)

    def place(self, offset: int) -> Place:
        line = bisect_right(self._line_starts, offset)
        return Place(self.name, line, offset - self._line_starts[line - 1] + 1)

    def span(self, node: DocumentNode) -> TextSpan:
        """Return what is written for `node` in its parent: an alias, or its anchor and body."""
        if node.alias:
            return TextSpan(self.offset(*node.alias[0]), self.offset(*node.alias[1]))
        return TextSpan(self._start(node), self.body(node).end)

    def body(self, node: DocumentNode) -> TextSpan:
        """Return the text of `node` itself, without its anchor."""
        start, end = self._start(node), self.offset(*node.end)
        while end > start and self.text[end - 1].isspace():
            end -= 1
        anchor = _ANCHOR.match(self.text, start, end)
        return TextSpan(anchor.end() if anchor else start, end)

    def members(self, node: DocumentNode) -> dict[Step, TextSpan]:
        """Return the text of each entry or item that is written in `node`, with its key or dash."""
        if isinstance(node, MappingNode):
            own = [entry for entry in node.entries if entry[0].text not in node.inherited]
            spans = (
                (TextSpan(self.span(key).start, self.span(value).end), key.text)
                for key, value in (*own, *node.merges)
            )
            return {key: span for span, key in sorted(spans)}
        found: dict[Step, TextSpan] = {}
        end, has_dashes = self.body(node).start, self.is_block(node)
        for index, item in children(node).items():
            start = self.skip_gap(end) if has_dashes else self.span(item).start
            found[index] = TextSpan(start, end := self.span(item).end)
        return found

    def locate(self, node: ScalarNode, start: int, end: int) -> TextSpan:
        """Return where `node.text[start:end]` is written, despite escapes and folded lines."""
        body, quote = self.body(node), self.quote(node)
        at = next(_OPENING.finditer(self.text, body.start)).end()
        if self.text[at : body.end - len(quote)] == node.text:
            return TextSpan(at + start, at + end)
        spans: list[TextSpan] = []
        for written in _CHARACTERS[quote].finditer(self.text, at, body.end):
            char = written[0]
            char = to_data(parse(quote + char + quote, self.name)) if len(char) > 1 else char
            spans += [TextSpan(*written.span())] * _count_letters(char)
        first, last = _count_letters(node.text[:start]), _count_letters(node.text[:end]) - 1
        return TextSpan(spans[first].start, spans[last].end)

    def quote(self, node: ScalarNode) -> str:
        """Return the quotation mark around a scalar, or ""."""
        mark = self.text[self.body(node).start] if node.quoted else ""
        return mark if mark in _CHARACTERS else ""

    def is_block(self, node: DocumentNode) -> bool:
        """Return True for a list or a mapping without brackets."""
        return not isinstance(node, ScalarNode) and self.text[self.body(node).start] not in "[{"

    def is_in_brackets(self, route: Route) -> bool:
        """Return True if the member at `route` has brackets around it, at any level."""
        return not all(self.is_block(self.node_at(route[:depth])) for depth in range(len(route)))

    def line_start(self, offset: int) -> int:
        return self._line_starts[self.place(offset).line - 1]

    def line_end(self, offset: int) -> int | None:
        """Return the end of the line, if only spaces and comments lie between it and `offset`."""
        rest = self._rest_of_line.match(self.text, offset)
        return rest.end() if rest else None

    def margin(self, offset: int) -> str | None:
        """Return the indentation before `offset`, or None if there is other text on its line."""
        before = self.text[self.line_start(offset) : offset]
        return None if before.strip() else before

    def skip_gap(self, offset: int) -> int:
        """Return the first offset from `offset` that is in no space or comment."""
        return next(self._gap.finditer(self.text, offset)).end()

    def _start(self, node: DocumentNode) -> int:
        assert node.place is not None
        return self.offset(node.place.line, node.place.column)


@lru_cache(maxsize=16)
def _parser_of(name: str) -> Callable[[str], SourceFile]:
    """Return a parser that keeps the last version of one file, which the next edit starts from."""
    return lru_cache(maxsize=1)(partial(SourceFile, name=name))


def parse_source(text: str, name: str) -> SourceFile:
    """Parse the text of the file `name`. Raises `DomainError` for a syntax error."""
    return _parser_of(name)(text)


def children(node: DocumentNode) -> dict[Step, DocumentNode]:
    """Return the values of a mapping by key, or the items of a list by index."""
    if isinstance(node, MappingNode):
        return {key.text: value for key, value in node.entries}
    return dict(enumerate(node.items)) if isinstance(node, ListNode) else {}


def scalars(node: DocumentNode) -> Iterator[ScalarNode]:
    """Yield every key and every single value in `node`, in order."""
    if isinstance(node, ScalarNode):
        yield node
    else:
        for member in node.items if isinstance(node, ListNode) else node.entries:
            for part in member if isinstance(member, tuple) else [member]:
                yield from scalars(part)


def to_data(node: DocumentNode) -> Any:
    """Convert a node to plain data. Only what JSON reads as a bool or a number becomes one."""
    if isinstance(node, MappingNode):
        return {key.text: to_data(value) for key, value in node.entries}
    if isinstance(node, ListNode):
        return [*map(to_data, node.items)]
    if node.quoted or node.empty:
        return node.text if node.quoted else None
    return json.loads(node.text) if _JSON_LITERAL.fullmatch(node.text) else Unquoted(node.text)


def _count_letters(text: str) -> int:
    """Count the visible characters, in a way that no folding or Unicode form changes."""
    return len("".join(unicodedata.normalize("NFD", normalize_text(text)).split()))

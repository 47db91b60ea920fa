"""JSON text to nodes. The standard parser gives no places; this one also allows comments."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable
from typing import Final, TypeVar

from goap.errors import DomainError, Place, decimal_comma_message
from goap.formats.nodes import (
    DocumentNode,
    ListNode,
    MappingNode,
    ScalarNode,
    check_nesting,
    make_scalar,
)

T = TypeVar("T")

_BLANK: Final = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_LITERAL: Final = re.compile(r"(?:true|false|null|-?[0-9.][0-9.e+-]*f?)(?!\w)", re.IGNORECASE)
_AFTER_A_COMMA: Final = re.compile(r",[0-9]+")
_WORD: Final = re.compile(r"\w{1,30}|.")
_DECODER: Final = json.JSONDecoder()


def parse_json(source: str, file: str) -> DocumentNode:
    return _JsonParser(source, file).document()


class _JsonParser:
    def __init__(self, source: str, file: str) -> None:
        self._source = source
        self._file = file
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", source))]
        self._at = 0

    def document(self) -> DocumentNode:
        node = self._node(0) if self._peek() else ScalarNode("", Place(self._file))
        if self._peek():
            raise self._expected("the end of the file")
        return node

    def _node(self, depth: int, *, keyed: bool = False) -> DocumentNode:
        first, place = self._peek(), self._place()
        check_nesting(depth, place)
        if first == "{":
            return MappingNode(self._listed("}", lambda: self._entry(depth + 1)), place)
        if first == "[":
            return ListNode(self._listed("]", lambda: self._node(depth + 1)), place)
        if first == '"':
            return self._string()
        literal = _LITERAL.match(self._source, self._at)
        if literal is None:
            raise self._expected("a value")
        self._at = literal.end()
        if keyed and (rest := _AFTER_A_COMMA.match(self._source, self._at)):
            raise DomainError.at(place, decimal_comma_message(literal.group() + rest.group()))
        return ScalarNode(literal.group().lower(), place)

    def _listed(self, closing: str, item: Callable[[], T]) -> list[T]:
        self._at += 1
        items = []
        while not self._accept(closing):
            items.append(item())
            if not self._accept(",") and self._peek() != closing:
                raise self._expected(f"',' or '{closing}'")
        return items

    def _entry(self, depth: int) -> tuple[ScalarNode, DocumentNode]:
        if self._peek() != '"':
            raise self._expected("a key in double quotes")
        key = self._string()
        if not self._accept(":"):
            raise self._expected("':'")
        return key, self._node(depth, keyed=True)

    def _string(self) -> ScalarNode:
        place = self._place()
        try:
            text, self._at = _DECODER.raw_decode(self._source, self._at)
            text.encode()
        except (json.JSONDecodeError, UnicodeEncodeError):
            raise DomainError.at(
                place, "this string is never closed, or has a bad escape"
            ) from None
        return make_scalar(text, place, quoted=True)

    def _peek(self) -> str:
        if blank := _BLANK.match(self._source, self._at):
            self._at = blank.end()
        return self._source[self._at : self._at + 1]

    def _accept(self, symbol: str) -> bool:
        found = self._peek() == symbol
        self._at += found
        return found

    def _place(self) -> Place:
        line = bisect_right(self._line_starts, self._at)
        return Place(self._file, line, self._at - self._line_starts[line - 1] + 1)

    def _expected(self, what: str) -> DomainError:
        word = self._peek() and _WORD.match(self._source, self._at)
        found = repr(word[0]) if word else "the end of the file"
        return DomainError.at(self._place(), f"expected {what} but found {found}")

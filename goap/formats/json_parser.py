"""Parses JSON into nodes. Unlike the `json` module, it records places and allows comments."""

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
    Position,
    ScalarNode,
    check_nesting,
    make_scalar,
)

T = TypeVar("T")

_SPACE_AND_COMMENTS: Final = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_LITERAL: Final = re.compile(r"(?:true|false|null|-?[0-9.][0-9.e+-]*f?)(?!\w)", re.IGNORECASE)
_AFTER_A_COMMA: Final = re.compile(r",[0-9]+")
_WORD: Final = re.compile(r"\w{1,30}|.")
_DECODER: Final = json.JSONDecoder()


def parse_json(source: str, file: str) -> DocumentNode:
    return _JsonParser(source, file).document()


class _JsonParser:
    """A recursive descent parser for JSON with comments and trailing commas."""

    def __init__(self, source: str, file: str) -> None:
        self._source = source
        self._file = file
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", source))]
        self._offset = 0

    def document(self) -> DocumentNode:
        node = self._parse_node(0) if self._peek() else ScalarNode("", Place(self._file))
        if self._peek():
            raise self._expected("the end of the file")
        return node

    def _parse_node(self, depth: int, *, after_key: bool = False) -> DocumentNode:
        first, place = self._peek(), self._place()
        check_nesting(depth, place)
        if first == "{":
            entries = self._parse_items("}", lambda: self._parse_entry(depth + 1))
            return MappingNode(entries, place, end=self._position())
        if first == "[":
            items = self._parse_items("]", lambda: self._parse_node(depth + 1))
            return ListNode(items, place, end=self._position())
        if first == '"':
            return self._parse_string()
        literal = _LITERAL.match(self._source, self._offset)
        if literal is None:
            raise self._expected("a value")
        self._offset = literal.end()
        if after_key and (rest := _AFTER_A_COMMA.match(self._source, self._offset)):
            raise DomainError.at(place, decimal_comma_message(literal.group() + rest.group()))
        return ScalarNode(literal.group().lower(), place, end=self._position())

    def _parse_items(self, closing: str, item: Callable[[], T]) -> list[T]:
        self._offset += 1
        items = []
        while not self._accept(closing):
            items.append(item())
            if not self._accept(",") and self._peek() != closing:
                raise self._expected(f"',' or '{closing}'")
        return items

    def _parse_entry(self, depth: int) -> tuple[ScalarNode, DocumentNode]:
        if self._peek() != '"':
            raise self._expected("a key in double quotes")
        key = self._parse_string()
        if not self._accept(":"):
            raise self._expected("':'")
        return key, self._parse_node(depth, after_key=True)

    def _parse_string(self) -> ScalarNode:
        place = self._place()
        try:
            text, self._offset = _DECODER.raw_decode(self._source, self._offset)
            text.encode()
        except (json.JSONDecodeError, UnicodeEncodeError):
            message = "this string is never closed, or has a bad escape"
            raise DomainError.at(place, message) from None
        return make_scalar(text, place, self._position(), quoted=True)

    def _peek(self) -> str:
        """Skip spaces and comments, and return the next character, or "" at the end."""
        if blank := _SPACE_AND_COMMENTS.match(self._source, self._offset):
            self._offset = blank.end()
        return self._source[self._offset : self._offset + 1]

    def _accept(self, symbol: str) -> bool:
        found = self._peek() == symbol
        self._offset += found
        return found

    def _position(self) -> Position:
        line = bisect_right(self._line_starts, self._offset)
        return line, self._offset - self._line_starts[line - 1] + 1

    def _place(self) -> Place:
        return Place(self._file, *self._position())

    def _expected(self, what: str) -> DomainError:
        word = self._peek() and _WORD.match(self._source, self._offset)
        found = repr(word[0]) if word else "the end of the file"
        return DomainError.at(self._place(), f"expected {what} but found {found}")

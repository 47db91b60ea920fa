"""Splits an expression into tokens, reading C-style spellings as their Python ones."""

import re
from typing import Final, Literal, NamedTuple

from goap.model.errors import DomainError, Place

WORD_OPERATORS: Final = frozenset({"and", "or", "not", "if", "else", "in", "is"})
WORD: Final = r"[^\W\d][^\s\x00-/:-@\[-^`{-\x7f≤≥≠−]*"
"""A letter or underscore, then anything but spaces and symbols: so combining accents too."""

_SPELLINGS: Final = {"&&": "and", "||": "or", "!": "not", "≤": "<=", "≥": ">=", "≠": "!=", "−": "-"}
_TOKEN: Final = re.compile(
    rf"""
      (?P<number>  (?:[0-9]+\.?[0-9]*|\.[0-9]+) (?:[eE][-+]?[0-9]+)? [fF]? )
    | (?P<word>    {WORD} )
    | (?P<escaped> `(?:[^`]|``)+` )
    | (?P<text>    '(?:[^']|'')*' | "(?:[^"]|"")*" )
    | (?P<symbol>  // | && | \|\| | [-+*<>=!]= | [-+*/%<>=!(),.\[\]≤≥≠−] )
    | (?P<space>   \s+ )
    | (?P<stray>   . )
    """,
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: Literal["number", "word", "escaped", "text", "symbol", "end"]
    text: str
    place: Place | None


def tokenize(source: str, start: Place | None) -> list[Token]:
    """The tokens of `source`, which begins at `start`; the last one is of kind `end`."""
    tokens = []
    for match in _TOKEN.finditer(source):
        text = match.group()
        place = start and start.shifted(match.start())
        match match.lastgroup:
            case "number":
                tokens.append(Token("number", text, place))
            case "word" if text in WORD_OPERATORS:
                tokens.append(Token("symbol", text, place))
            case "word":
                tokens.append(Token("word", text, place))
            case "escaped":
                tokens.append(Token("escaped", _unquoted(text), place))
            case "text":
                tokens.append(Token("text", _unquoted(text), place))
            case "symbol":
                tokens.append(Token("symbol", _SPELLINGS.get(text, text), place))
            case "stray":
                cause = f"{text} is never closed" if text in "`'\"" else f"unexpected {text!r}"
                raise DomainError.at(place, f"{cause} in '{source}'")
    return [*tokens, Token("end", "", start and start.shifted(len(source)))]


def _unquoted(text: str) -> str:
    return text[1:-1].replace(text[0] * 2, text[0])

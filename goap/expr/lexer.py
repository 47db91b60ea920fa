"""Splits an expression into tokens. C-style operators such as `&&` become Python's."""

import re
from typing import Final, Literal, NamedTuple

from goap.errors import DomainError, Place, decimal_comma_message, excerpt

MAX_LENGTH: Final = 100_000
WORD_OPERATORS: Final = frozenset({"and", "or", "not", "if", "else", "in", "is"})
WORD: Final = r"[^\W\d][^\s\x00-/:-@\[-^`{-\x7f≤≥≠−–×]*"
"""The pattern of a word: a letter or underscore, then anything except spaces and symbols."""

_OPERATOR_ALIASES: Final = {"&&": "and", "||": "or", "!": "not", "≤": "<=", "≥": ">=", "≠": "!="}
_SIGNS: Final = str.maketrans("−–×", "--*")
_SUGGESTIONS: Final = {
    "&": "'and' or '&&'",
    "|": "'or' or '||'",
    "~": "'not' or '!'",
    "=>": "'>='",
    "=<": "'<='",
    "<>": "'!='",
    "===": "'=='",
    "!==": "'!='",
    "?": "'a if condition else b'",
    "#": "a space before a comment",
    ";": "a list, as [A, B]",
    **dict.fromkeys(("^", "**"), "a product, as x * x"),
    **dict.fromkeys("“”‘’", "straight quotes"),  # noqa: RUF001
}
_TOKEN: Final = re.compile(
    rf"""
      (?P<number>  (?:[0-9]+\.?[0-9]*|\.[0-9]+) (?:[eE][-+]?[0-9]+)? [fF]? )
    | (?P<word>    {WORD} )
    | (?P<escaped> `(?:[^`]|``)++` )
    | (?P<text>    '(?:[^']|'')*+' | "(?:[^"]|"")*+" )
    | (?P<invalid> [=!]== | =[<>] | <> | \*\* )
    | (?P<symbol>  // | && | \|\| | [-+−–*×/<>=!]= | [-+*/%<>=!(),.\[\]≤≥≠−–×] )
    | (?P<space>   \s+ | ;\s*\Z )
    | (?P<stray>   . )
    """,
    re.VERBOSE,
)
_COMMA_IN_A_NUMBER: Final = re.compile(r"(?<![\w.])[0-9]+(,)[0-9]+(?![.0-9])")
_MAX_DIGITS: Final = 20


class Token(NamedTuple):
    """One token of an expression, with its place in the file and its offset in the expression."""

    kind: Literal["number", "word", "escaped", "text", "symbol", "end"]
    text: str
    place: Place | None
    offset: int


def tokenize(source: str, start: Place | None) -> list[Token]:
    """Split `source`, which begins at `start`, into tokens. The last one has the kind `end`."""
    if len(source) > MAX_LENGTH:
        raise DomainError.at(start, f"the expression is over {MAX_LENGTH:,} characters long")
    tokens = []
    for match in _TOKEN.finditer(source):
        if match.lastgroup == "space":
            continue
        text = match.group()
        where = (start and start.shifted(match.start()), match.start())
        match match.lastgroup:
            case "number":
                tokens.append(Token("number", text, *where))
            case "word":
                tokens.append(Token("symbol" if text in WORD_OPERATORS else "word", text, *where))
            case "escaped":
                tokens.append(Token("escaped", _unquote(text), *where))
            case "text":
                tokens.append(Token("text", _unquote(text), *where))
            case "symbol":
                symbol = _OPERATOR_ALIASES.get(text) or text.translate(_SIGNS)
                tokens.append(Token("symbol", symbol, *where))
            case _:
                cause = f"{text} is never closed" if text in "`'\"" else f"unexpected {text!r}"
                advice = f"; write {_SUGGESTIONS[text]}" if text in _SUGGESTIONS else ""
                raise DomainError.at(where[0], f"{cause} in '{excerpt(source)}'{advice}")
    return [*tokens, Token("end", "", start and start.shifted(len(source)), len(source))]


class TokenStream:
    """The tokens of an expression that the parser has not consumed yet."""

    def __init__(self, source: str, place: Place | None) -> None:
        self._source = source
        self._tokens = tokenize(source, place)[::-1]

    @property
    def next(self) -> Token:
        return self._tokens[-1]

    def take(self) -> Token:
        return self._tokens.pop()

    def source_has(self, spellings: str | tuple[str, ...], offset: int) -> bool:
        """Return True if the source has one of `spellings` at `offset`, including any spaces."""
        return self._source.startswith(spellings, offset)

    def accept(self, *symbols: str) -> Token | None:
        """Consume and return the next token if it is one of `symbols`."""
        if self.next.kind == "symbol" and self.next.text in symbols:
            return self._tokens.pop()
        return None

    def at(self, symbol: str) -> bool:
        return self.next[:2] == ("symbol", symbol)

    def _at_word(self, *words: str) -> bool:
        return self.next.kind == "word" and self.next.text.lower() in words

    def accept_word(self, word: str) -> Token | None:
        """Consume and return the next token if it is `word` in other letter case, as `AND` is."""
        return self._tokens.pop() if self._at_word(word) else None

    def accept_not(self) -> Token | None:
        """Consume `not`, or a `NOT` that has an operand. `Not Hungry` is a name, so it stays."""
        if self.next[:2] == ("word", "NOT"):
            after = self._tokens[-2]
            if after.kind in ("word", "escaped") or after[:2] == ("symbol", "("):
                return self._tokens.pop()
        return self.accept("not")

    def require(self, *symbols: str) -> Token:
        """Consume and return the next token, which must be one of `symbols`."""
        if token := self.accept(*symbols):
            return token
        raise self.expected(f"'{symbols[0]}'")

    def expected(self, what: str) -> DomainError:
        found = "the end" if self.next.kind == "end" else f"'{self.next.text}'"
        return self.error(f"expected {what} but found {found}")

    def error(self, message: str) -> DomainError:
        return DomainError.at(self.next.place, f"{message}, in '{excerpt(self._source)}'")

    def take_name(self) -> Token:
        """Consume a name. Several words in a row are one name that contains spaces."""
        first = self._tokens.pop()
        words = [first.text]
        while first.kind == self.next.kind == "word" and not self._at_word("and", "or"):
            words.append(self._tokens.pop().text)
        return first if len(words) == 1 else first._replace(text=" ".join(words))

    def reject_decimal_comma(self, commas: list[Token]) -> None:
        """Raise `DomainError` if one of `commas` is inside a number, as in `0,5`."""
        for comma in commas:
            nearby = max(0, comma.offset - _MAX_DIGITS), comma.offset + _MAX_DIGITS
            for number in _COMMA_IN_A_NUMBER.finditer(self._source, *nearby):
                if number.start(1) == comma.offset:
                    raise DomainError.at(comma.place, decimal_comma_message(number[0]))


def _unquote(text: str) -> str:
    return text[1:-1].replace(text[0] * 2, text[0])

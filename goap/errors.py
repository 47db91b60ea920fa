"""Exceptions that name a place and a cause, and helpers for their messages."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Final, TypeVar

T = TypeVar("T")

MAX_PROBLEMS: Final = 200
_MAX_NAMES_LISTED: Final = 8
_MAX_EXCERPT_LENGTH: Final = 120


class GoapError(Exception):
    """The base class of errors from bad input or misuse. The message can be shown to users."""


@dataclass(frozen=True, slots=True)
class Place:
    """A position in a file. Lines and columns count from 1, and 0 means unknown."""

    file: str
    line: int = 0
    column: int = 0

    def shifted(self, columns: int) -> "Place":
        """Return the place that is `columns` further right on the same line."""
        return Place(self.file, self.line, self.column + columns) if self.column else self

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)


@dataclass(frozen=True, slots=True)
class Problem:
    """One mistake in a domain, with its place in the file if that is known."""

    message: str
    place: Place | None = None

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


class DomainError(GoapError):
    """A domain, or a name or value given for it, is wrong. `problems` lists every mistake."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    @classmethod
    def at(cls, place: Place | None, message: str) -> "DomainError":
        """Create an error with a single problem."""
        return cls(Problem(message, place))

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class CallbackError(GoapError):
    """A user's callable raised an exception or returned the wrong type."""


class CancelledError(GoapError):
    """A search was cancelled, or was asked to continue after an error had stopped it."""


class _TooManyProblemsError(DomainError):
    """Raised to stop collecting at `MAX_PROBLEMS`, because spelling suggestions are slow."""


class ProblemCollector:
    """Collects the problems in a domain, so that they can all be reported together."""

    def __init__(self) -> None:
        self._found: dict[Problem, None] = {}
        self._ignored_prefixes: tuple[str, ...] = ()
        self.places: dict[Hashable, Place | None] = {}
        """Where each object without a `place` field, such as a target, was declared."""

    @property
    def count(self) -> int:
        return len(self._found)

    def add(self, place: Place | None, message: str) -> None:
        if not message.startswith(self._ignored_prefixes):
            self._found[Problem(message, place)] = None
        if self.count > MAX_PROBLEMS:
            last = Problem(f"stopped after {MAX_PROBLEMS} problems; there are more")
            raise _TooManyProblemsError(*self._sorted()[:MAX_PROBLEMS], last)

    def ignore_unknown(self, what: str, name: str) -> None:
        """Do not report `name` as unknown. Use it when its declaration already had a problem."""
        self._ignored_prefixes += (unknown_name_message(what, name, ()),)

    @contextmanager
    def collect(self, place: Place | None = None, subject: str = "") -> Iterator[None]:
        """Catch a `DomainError` from the `with` block and store its problems.

        A problem without a place gets `place`. If that is None too, `subject` starts its message.
        """
        try:
            yield
        except _TooManyProblemsError:
            raise
        except DomainError as error:
            for problem in error.problems:
                where = problem.place or place
                prefix = f"{subject}: " if subject and where is None else ""
                self.add(where, prefix + problem.message)

    def raise_any(self) -> None:
        """Raise one `DomainError` with all the problems in file order, if there are any."""
        if self._found:
            raise DomainError(*self._sorted())

    def _sorted(self) -> list[Problem]:
        def position(problem: Problem) -> tuple[str, int, int]:
            place = problem.place or Place("")
            return place.file, place.line, place.column

        return sorted(self._found, key=position)


@contextmanager
def reported_at(place: Place | None) -> Iterator[None]:
    """Give `place` to each problem from the `with` block that has no place of its own."""
    try:
        yield
    except DomainError as error:
        raise DomainError(*(Problem(p.message, p.place or place) for p in error.problems)) from None


def look_up(what: str, name: str, items: Mapping[str, T]) -> T:
    """Return `items[name]`, or raise a `DomainError` that suggests a similar name."""
    if name not in items:
        raise DomainError.at(None, unknown_name_message(what, name, items))
    return items[name]


def unknown_name_message(what: str, name: str, known: Iterable[str]) -> str:
    """Return the error message for a name that does not exist, with a spelling suggestion."""
    names = list(dict.fromkeys(known))
    message = f"unknown {what} '{excerpt(name)}'"
    if (suggestion := closest_name(name, names)) is not None:
        return f"{message}; did you mean '{suggestion}'?"
    if 0 < len(names) <= _MAX_NAMES_LISTED:
        return f"{message}; expected one of: {', '.join(names)}"
    return message


def closest_name(name: str, known: Iterable[str]) -> str | None:
    """Return the name in `known` that is most similar to `name`, or None if none is close."""
    return _closest_name(name, tuple(known))


def decimal_comma_message(number: str) -> str:
    """Return the error message for a number that contains a comma, such as `0,5` or `1,000`."""
    return f"'{number}' has a comma; write a point, no separator, or a space between two numbers"


def excerpt(text: str) -> str:
    """Shorten a user's text to one line that can be quoted in a message."""
    line = " ".join(text[: _MAX_EXCERPT_LENGTH + 1].splitlines())
    return line if len(text) <= _MAX_EXCERPT_LENGTH else f"{line[: _MAX_EXCERPT_LENGTH - 3]}..."


@lru_cache(maxsize=32)
def _closest_name(name: str, known: tuple[str, ...]) -> str | None:
    """Find the most similar name. Cached, because a renamed fact is unknown at every use."""
    from difflib import get_close_matches

    spellings = {_fold_case(candidate): candidate for candidate in known}
    found = get_close_matches(_fold_case(name), spellings, n=1)
    return spellings[found[0]] if found else None


def _fold_case(name: str) -> str:
    return unicodedata.normalize("NFKC", name[:_MAX_EXCERPT_LENGTH]).casefold()


def plain_message(message: str) -> str:
    """Return a message without the backticks around code, unless it tells the user to type them."""
    if "in backticks" in message:
        return message
    return re.sub(r"`((?:[^`\n]|``)+)`", lambda code: code[1].replace("``", "`"), message)

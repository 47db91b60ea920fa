"""Errors that name a place and a cause."""

import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Final, TypeVar

T = TypeVar("T")

MAX_PROBLEMS: Final = 200


class GoapError(Exception):
    """Bad input or misuse. The message is fit to show to the user as it is."""


@dataclass(frozen=True, slots=True)
class Place:
    """A position in a file; lines and columns count from 1, and 0 means unknown."""

    file: str
    line: int = 0
    column: int = 0

    def shifted(self, columns: int) -> "Place":
        return Place(self.file, self.line, self.column + columns) if self.column else self

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)


@dataclass(frozen=True, slots=True)
class Problem:
    """One thing that is wrong with a domain."""

    message: str
    place: Place | None = None

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


class DomainError(GoapError):
    """A domain, or a name or value meant for one, is wrong. Holds every problem found."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    @classmethod
    def at(cls, place: Place | None, message: str) -> "DomainError":
        return cls(Problem(message, place))

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class CallbackError(GoapError):
    """A user's callable raised, or returned the wrong type."""


class CancelledError(GoapError):
    """A search was cancelled, or was asked to go on after an error had stopped it."""


class _TooManyError(DomainError):
    """Ends the gathering: each suggestion of a spelling takes a look at every name."""


class ProblemCollector:
    """Gathers problems, so that all of them are reported together."""

    def __init__(self) -> None:
        self._found: dict[Problem, None] = {}
        self._echoes: tuple[str, ...] = ()
        self.places: dict[Hashable, Place | None] = {}
        """Where things that carry no place of their own were declared."""

    @property
    def count(self) -> int:
        return len(self._found)

    def add(self, place: Place | None, message: str) -> None:
        if not message.startswith(self._echoes):
            self._found[Problem(message, place)] = None
        if self.count > MAX_PROBLEMS:
            last = Problem(f"stopped after {MAX_PROBLEMS} problems; there are more")
            raise _TooManyError(*self._in_order()[:MAX_PROBLEMS], last)

    def ignore_unknown(self, what: str, name: str) -> None:
        """A declaration was refused: its uses are not further problems."""
        self._echoes += (unknown_name_message(what, name, ()),)

    @contextmanager
    def collect(self, place: Place | None = None, subject: str = "") -> Iterator[None]:
        """Keep what the block raises. A problem with no place gets `place`, or else `subject`."""
        try:
            yield
        except _TooManyError:
            raise
        except DomainError as error:
            for problem in error.problems:
                where = problem.place or place
                prefix = f"{subject}: " if subject and where is None else ""
                self.add(where, prefix + problem.message)

    def raise_any(self) -> None:
        if self._found:
            raise DomainError(*self._in_order())

    def _in_order(self) -> list[Problem]:
        def position(problem: Problem) -> tuple[str, int, int]:
            place = problem.place or Place("")
            return place.file, place.line, place.column

        return sorted(self._found, key=position)


_MOST_NAMES_LISTED: Final = 8
_LONGEST_QUOTED: Final = 120


def closest_name(name: str, known: Iterable[str]) -> str | None:
    """The one of `known` that `name` is most like, if it is much like any."""
    return _nearest(name, tuple(known))


@lru_cache(maxsize=32)
def _nearest(name: str, known: tuple[str, ...]) -> str | None:
    """Remembered, since a fact that was renamed is unknown wherever it is used."""
    from difflib import get_close_matches

    spellings = {_folded(candidate): candidate for candidate in known}
    found = get_close_matches(_folded(name), spellings, n=1)
    return spellings[found[0]] if found else None


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name[:_LONGEST_QUOTED]).casefold()


def unknown_name_message(what: str, name: str, known: Iterable[str]) -> str:
    """The message for a name that does not exist, with the nearest spelling."""
    names = list(dict.fromkeys(known))
    message = f"unknown {what} '{excerpt(name)}'"
    if (meant := closest_name(name, names)) is not None:
        return f"{message}; did you mean '{meant}'?"
    if 0 < len(names) <= _MOST_NAMES_LISTED:
        return f"{message}; expected one of: {', '.join(names)}"
    return message


def decimal_comma_message(number: str) -> str:
    """The message for a decimal comma, or one between thousands."""
    return f"'{number}' has a comma; write a point, no separator, or a space between two numbers"


def excerpt(text: str) -> str:
    """A user's text, fit to quote in a message of one line."""
    line = " ".join(text[: _LONGEST_QUOTED + 1].splitlines())
    return line if len(text) <= _LONGEST_QUOTED else f"{line[: _LONGEST_QUOTED - 3]}..."


def look_up(what: str, name: str, among: Mapping[str, T]) -> T:
    if name not in among:
        raise DomainError.at(None, unknown_name_message(what, name, among))
    return among[name]

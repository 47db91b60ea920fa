"""Errors that name a place and a cause."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches


class GoapError(Exception):
    """Bad input or misuse. The message is fit to show to the user as it is."""


@dataclass(frozen=True, slots=True)
class Place:
    """A position in a file; lines and columns count from 1, and 0 means unknown."""

    file: str
    line: int = 0
    column: int = 0

    def shifted(self, columns: int) -> "Place":
        return replace(self, column=self.column + columns) if self.column else self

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


class Problems:
    """Gathers problems, so that all of them are reported together."""

    def __init__(self) -> None:
        self._found: dict[Problem, None] = {}
        self._echoes: tuple[str, ...] = ()

    def add(self, place: Place | None, message: str) -> None:
        if not message.startswith(self._echoes):
            self._found[Problem(message, place)] = None

    def excuse(self, what: str, name: str) -> None:
        """A declaration was refused: its uses are not further problems."""
        self._echoes += (unknown(what, name, ()),)

    @contextmanager
    def gathering(self, place: Place | None = None, subject: str = "") -> Iterator[None]:
        """Keep what the block raises. A problem with no place gets `place`, or else `subject`."""
        try:
            yield
        except DomainError as error:
            for problem in error.problems:
                where = problem.place or place
                prefix = f"{subject}: " if subject and where is None else ""
                self.add(where, prefix + problem.message)

    def raise_any(self) -> None:
        def position(problem: Problem) -> tuple[str, int, int]:
            place = problem.place or Place("")
            return place.file, place.line, place.column

        if self._found:
            raise DomainError(*sorted(self._found, key=position))


_MOST_NAMES_LISTED = 8


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """The message for a name that does not exist, with the nearest spelling."""
    spellings = {candidate.casefold(): candidate for candidate in known}
    message = f"unknown {what} '{name}'"
    if nearest := get_close_matches(name.casefold(), spellings, n=1):
        return f"{message}; did you mean '{spellings[nearest[0]]}'?"
    if 0 < len(spellings) <= _MOST_NAMES_LISTED:
        return f"{message}; expected one of: {', '.join(spellings.values())}"
    return message

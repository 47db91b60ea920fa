"""Undo and redo: a stack of steps, and the change to a text that one step stores."""

from itertools import count, takewhile
from operator import eq
from typing import Final, Generic, NamedTuple, Self, TypeVar

T = TypeVar("T")

_clock: Final = count(1)
"""Orders the steps of all stacks, so that one Undo command can serve several."""


class UndoStack(Generic[T]):
    """The steps that can be undone, and those that can be redone."""

    def __init__(self) -> None:
        self._done: list[tuple[int, T]] = []
        self._undone: list[tuple[int, T]] = []

    def last(self, *, redo: bool = False) -> T | None:
        """Return the step that an undo, or a redo, would take."""
        steps = self._undone if redo else self._done
        return steps[-1][1] if steps else None

    def time(self, *, redo: bool = False) -> int:
        """Return when that step was put there, or 0 if there is none."""
        steps = self._undone if redo else self._done
        return steps[-1][0] if steps else 0

    def push(self, step: T, *, replace_last: bool = False) -> None:
        self._undone.clear()
        if replace_last:
            self._done.pop()
        self._done.append((next(_clock), step))

    def take(self, *, redo: bool = False) -> T | None:
        """Return the step to undo or to redo, and keep it for the opposite command."""
        source, sink = (self._undone, self._done) if redo else (self._done, self._undone)
        if source:
            sink.append((next(_clock), source.pop()[1]))
            return sink[-1][1]
        return None


class TextChange(NamedTuple):
    """The replacement of `old` by `new` at the offset `start` of a text."""

    start: int
    old: str
    new: str

    @classmethod
    def between(cls, before: str, after: str) -> Self:
        """Return the shortest single change that turns `before` into `after`."""
        head = _common_prefix_length(before, after)
        tail = _common_prefix_length(before[head:][::-1], after[head:][::-1])
        return cls(head, before[head : len(before) - tail], after[head : len(after) - tail])

    @property
    def inverse(self) -> "TextChange":
        return TextChange(self.start, self.new, self.old)

    def applied_to(self, text: str) -> str:
        return text[: self.start] + self.new + text[self.start + len(self.old) :]


def _common_prefix_length(first: str, second: str) -> int:
    return sum(takewhile(bool, map(eq, first, second)))

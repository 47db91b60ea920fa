"""The one stream through which events leave a crowd."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Final, TypeAlias, TypeVarTuple

from goap.agent.events import Event

# MERGED: Events that are kept in case anyone asks, without the cost of building them.


class LazyEventBuffer:
    """A subscriber. While it is the only one, it is given fields in place of events.

    They lie in one flat list, each run after its maker and its length, so that keeping an event
    leaves the garbage collector no object to trace.
    """

    __slots__ = ("cells", "count")

    def __init__(self) -> None:
        self.cells: list[Any] = []
        self.count = 0

    def __call__(self, event: Event) -> None:
        self.cells += _as_it_is, 1, event
        self.count += 1

    def __iter__(self) -> Iterator[Event]:
        """Those that it holds now, built one at a time, whatever happens to it meanwhile."""
        return _built(self.cells, len(self.cells))

    def move_to(self, other: "LazyEventBuffer") -> None:
        other.cells += self.cells
        other.count += self.count
        self.cells, self.count = [], 0


def _as_it_is(event: Event) -> Event:
    return event


def _built(cells: list[Any], end: int) -> Iterator[Event]:
    at = 0
    while at < end:
        make: Callable[..., Event] = cells[at]
        first = at + 2
        at = first + cells[at + 1]
        yield make(*cells[first:at])


Fields = TypeVarTuple("Fields")

Subscriber: TypeAlias = Callable[[Event], object]

_GAME: Final = "game"

_log: Final = logging.getLogger("goap")


class EventStream:
    """Delivers events in order, and never in the middle of a tick.

    A subscriber therefore sees agents at rest, and may do to them whatever the game may. If one
    raises, that is logged once and delivery goes on. An `OSError` means that its output is being
    lost, so it is raised, once the other subscribers have had their events.
    """

    def __init__(self) -> None:
        self.t = 0.0
        self.subscribers: list[Subscriber] = []
        self.journal: LazyEventBuffer | None = None
        """The only subscriber, if it is a journal and has been told everything so far."""
        self.author = _GAME
        """Whose code is running, and so is the writer of any fact that it sets."""
        self.restrained: dict[str, None] = {}
        """The agents whose restraints have changed, to be reported once at the tick's end."""
        self._pending: deque[tuple[Subscriber, Event]] = deque()
        self._holds = 0
        self._logged: list[Subscriber] = []
        """The subscribers whose failure has been logged."""

    def subscribe(self, subscriber: Subscriber, first: Iterable[Event]) -> None:
        self.subscribers.append(subscriber)
        self._pending.extend((subscriber, event) for event in first)
        self._find_journal()
        if not self._holds:
            self._deliver()

    def unsubscribe(self, subscriber: Subscriber) -> None:
        if subscriber in self.subscribers:
            self.subscribers.remove(subscriber)
            self._logged = [each for each in self._logged if each != subscriber]
            self._pending = deque(entry for entry in self._pending if entry[0] != subscriber)
            self._find_journal()

    def publish(self, event: Event) -> None:
        if self.journal is not None:
            self.journal(event)
            return
        for subscriber in self.subscribers:
            self._pending.append((subscriber, event))
        if not self._holds:
            self._deliver()

    @contextmanager
    def signed(self, author: str) -> Iterator[None]:
        outer, self.author = self.author, author
        try:
            yield
        finally:
            self.author = outer

    def __enter__(self) -> None:
        """What the block publishes is delivered only after it."""
        self._holds += 1

    def __exit__(self, error: object, *_: object) -> None:
        self._holds -= 1
        if self._pending and not self._holds and error is None:
            self._deliver()

    def _deliver(self) -> None:
        self._holds += 1
        outer, self.author = self.author, _GAME
        lost: OSError | None = None
        try:
            while self._pending:
                subscriber, event = self._pending.popleft()
                try:
                    subscriber(event)
                except OSError as error:
                    lost = lost or error
                except Exception:
                    if subscriber not in self._logged:
                        self._logged.append(subscriber)
                        _log.exception("a subscriber raised; its later errors are not logged")
        finally:
            self.author = outer
            self._holds -= 1
        if self.subscribers:
            self._find_journal()
        if lost is not None:
            raise lost

    def _find_journal(self) -> None:
        only = self.subscribers[0] if len(self.subscribers) == 1 and not self._pending else None
        self.journal = only if isinstance(only, LazyEventBuffer) else None


@dataclass(slots=True)
class Reporter:
    """One agent's voice: `report(GoalChanged, "Work")`. With no subscriber, nothing is built."""

    stream: EventStream
    agent: str

    def __call__(self, type_: Callable[[float, str, *Fields], Event], *fields: *Fields) -> None:
        stream = self.stream
        if not stream.subscribers:
            return
        if (journal := stream.journal) is None:
            stream.publish(type_(stream.t, self.agent, *fields))
        else:
            journal.cells += type_, 2 + len(fields), stream.t, self.agent, *fields
            journal.count += 1

    def restraints_changed(self) -> None:
        if self.stream.subscribers:
            self.stream.restrained[self.agent] = None

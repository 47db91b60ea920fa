"""The stream that delivers a crowd's events to its subscribers."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Final, TypeAlias, TypeVarTuple

from goap.agent.callbacks import reraise_exit
from goap.agent.events import Event

Fields = TypeVarTuple("Fields")

Subscriber: TypeAlias = Callable[[Event], object]

_GAME: Final = "game"

_log: Final = logging.getLogger("goap")


class EventStream:
    """Delivers events in order, and never in the middle of a tick.

    So a subscriber may do anything to an agent that the game may. If a subscriber raises, that is
    logged once and delivery goes on. One that must end the program raises `SystemExit`.
    """

    def __init__(self) -> None:
        self.t = 0.0
        """The crowd's time, in seconds."""
        self.subscribers: list[Subscriber] = []
        self.buffer: LazyEventBuffer | None = None
        """Set while the only subscriber is a `LazyEventBuffer` that has had every event so far."""
        self.writer = _GAME
        """The name of the running action, sensor or other code, for `FactsChanged.writer`."""
        self.restricted_agents: dict[str, None] = {}
        """The agents whose restrictions have changed. Each is reported once, at the tick's end."""
        self._pending: deque[tuple[Subscriber, Event]] = deque()
        self._holds = 0
        self._logged: list[Subscriber] = []
        """The subscribers whose failure has been logged."""

    def subscribe(self, subscriber: Subscriber, first: Iterable[Event]) -> None:
        """Add a subscriber, and send it the events `first` before any others."""
        self.subscribers.append(subscriber)
        self._pending.extend((subscriber, event) for event in first)
        self._find_buffer()
        if not self._holds:
            self._deliver()

    def unsubscribe(self, subscriber: Subscriber) -> None:
        if subscriber in self.subscribers:
            self.subscribers.remove(subscriber)
            self._logged = [each for each in self._logged if each != subscriber]
            self._pending = deque(entry for entry in self._pending if entry[0] != subscriber)
            self._find_buffer()

    def publish(self, event: Event) -> None:
        if self.buffer is not None:
            self.buffer(event)
            return
        for subscriber in self.subscribers:
            self._pending.append((subscriber, event))
        if not self._holds:
            self._deliver()

    @contextmanager
    def writing(self, writer: str) -> Iterator[None]:
        """Name `writer` as the writer of the facts that change inside the block."""
        outer, self.writer = self.writer, writer
        try:
            yield
        finally:
            self.writer = outer

    def __enter__(self) -> None:
        """Hold back the events that are published in the block, until the block ends."""
        self._holds += 1

    def __exit__(self, error: object, *_: object) -> None:
        self._holds -= 1
        if self._pending and not self._holds and error is None:
            self._deliver()

    def _deliver(self) -> None:
        self._holds += 1
        outer, self.writer = self.writer, _GAME
        try:
            while self._pending:
                subscriber, event = self._pending.popleft()
                try:
                    subscriber(event)
                except BaseException as error:
                    reraise_exit(error)
                    if subscriber not in self._logged:
                        self._logged.append(subscriber)
                        _log.exception("a subscriber raised; its later errors are not logged")
        finally:
            self.writer = outer
            self._holds -= 1
        if self.subscribers:
            self._find_buffer()

    def _find_buffer(self) -> None:
        only = self.subscribers[0] if len(self.subscribers) == 1 and not self._pending else None
        self.buffer = only if isinstance(only, LazyEventBuffer) else None


@dataclass(slots=True)
class Reporter:
    """Publishes one agent's events: `report(GoalChanged, "Work")`.

    It adds the time and the agent's name. With no subscriber, no event is built.
    """

    stream: EventStream
    agent: str

    def __call__(self, type_: Callable[[float, str, *Fields], Event], *fields: *Fields) -> None:
        stream = self.stream
        if not stream.subscribers:
            return
        if (buffer := stream.buffer) is None:
            stream.publish(type_(stream.t, self.agent, *fields))
        else:
            buffer.cells += type_, 2 + len(fields), stream.t, self.agent, *fields
            buffer.count += 1

    def restrictions_changed(self) -> None:
        """Have a `RestrictionsChanged` event published at the end of the tick."""
        if self.stream.subscribers:
            self.stream.restricted_agents[self.agent] = None


class LazyEventBuffer:
    """A subscriber that stores events, and builds them only if they are read.

    While it is the only subscriber, it receives fields instead of events. `cells` is one flat list:
    for each event its class, its number of fields, and the fields. So storing an event creates no
    object for the garbage collector to trace.
    """

    __slots__ = ("cells", "count")

    def __init__(self) -> None:
        self.cells: list[Any] = []
        self.count = 0

    def __call__(self, event: Event) -> None:
        self.cells += _same_event, 1, event
        self.count += 1

    def __iter__(self) -> Iterator[Event]:
        """Build the events that are stored now, one at a time. Later changes have no effect."""
        return _build_events(self.cells, len(self.cells))

    def move_to(self, other: "LazyEventBuffer") -> None:
        """Append all stored events to `other`, and empty this buffer."""
        other.cells += self.cells
        other.count += self.count
        self.cells, self.count = [], 0


def _same_event(event: Event) -> Event:
    return event


def _build_events(cells: list[Any], end: int) -> Iterator[Event]:
    at = 0
    while at < end:
        make: Callable[..., Event] = cells[at]
        first = at + 2
        at = first + cells[at + 1]
        yield make(*cells[first:at])

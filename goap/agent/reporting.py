"""The one stream through which events leave a crowd."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Concatenate, ParamSpec, TypeAlias

from goap.agent.events import Event

P = ParamSpec("P")

Subscriber: TypeAlias = Callable[[Event], object]


class EventStream:
    """Delivers events in order, and never in the middle of a tick.

    A subscriber therefore sees agents at rest, and may do to them whatever the game may.
    """

    def __init__(self) -> None:
        self.t = 0.0
        self.subscribers: list[Subscriber] = []
        self._pending: deque[tuple[Subscriber, Event]] = deque()
        self._held = False

    def subscribe(self, subscriber: Subscriber, first: Iterable[Event]) -> None:
        self.subscribers.append(subscriber)
        with self.held():
            self._pending.extend((subscriber, event) for event in first)

    def unsubscribe(self, subscriber: Subscriber) -> None:
        if subscriber in self.subscribers:
            self.subscribers.remove(subscriber)
            self._pending = deque(entry for entry in self._pending if entry[0] != subscriber)

    def publish(self, event: Event) -> None:
        self._pending.extend((subscriber, event) for subscriber in self.subscribers)
        if not self._held:
            self._deliver()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Deliver what the block publishes only after it."""
        outer, self._held = self._held, True
        try:
            yield
        finally:
            self._held = outer
        if not outer:
            self._deliver()

    def _deliver(self) -> None:
        self._held = True
        try:
            while self._pending:
                subscriber, event = self._pending.popleft()
                subscriber(event)
        finally:
            self._held = False


@dataclass(frozen=True, slots=True)
class Reporter:
    """One agent's voice: `report(GoalChanged, "Work")`. With no subscriber, nothing is built."""

    stream: EventStream
    agent: str

    def __call__(
        self, type_: Callable[Concatenate[float, str, P], Event], *args: P.args, **keys: P.kwargs
    ) -> None:
        if self.stream.subscribers:
            self.stream.publish(type_(self.stream.t, self.agent, *args, **keys))

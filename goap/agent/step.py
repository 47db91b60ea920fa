"""A step: one action being carried out, as its behaviour sees it."""

from collections.abc import Callable, Generator, Iterable, Mapping
from typing import Any, Final, TypeAlias

from goap.agent.blackboard import Blackboard
from goap.agent.body import Body
from goap.agent.memory import Memory
from goap.model.actions import Action
from goap.model.targets import Target, distance

Ticks: TypeAlias = Generator[None, None, None]
"""Work that is spread over ticks: each `yield` waits for the next one."""

TIME_TOLERANCE: Final = 1e-6
"""Ten ticks of 0.1 s make a second, whatever their sum is as floats."""


class Waiting:
    """Something that takes ticks: `await` it, `yield from` it, or return it."""

    __slots__ = ("_ticks",)

    def __init__(self, ticks: Ticks) -> None:
        self._ticks = ticks

    def __iter__(self) -> Ticks:
        return self._ticks

    def __await__(self) -> Ticks:
        return self._ticks


class Failure(BaseException):
    """Not an `Exception`, so that a behaviour's own handlers let it through."""


class Step:
    """What a behaviour is given, besides the game's object."""

    __slots__ = ("_body", "_failure", "_progress", "_running", "action", "dt", "elapsed", "target")

    def __init__(self, action: Action, target: Target | None, body: Body) -> None:
        self.action = action
        self.target: Any = target and target.as_given()
        """The `Target` that it was planned with; None if the action takes none."""
        self.dt = 0.0
        """Seconds since the behaviour last ran; 0 in the tick in which it starts."""
        self.elapsed = 0.0
        """Seconds since it started."""
        self._body = body
        self._progress: float | None = None
        self._failure: str | None = None
        self._running = False

    @property
    def facts(self) -> Blackboard:
        return self._body.facts

    @property
    def memory(self) -> Memory:
        return self._body.memory

    @property
    def slots(self) -> Mapping[str, str]:
        """If the action was made from a template: the name of the fact in each slot."""
        return self.action.wiring

    def progress(self, fraction: float) -> None:
        """Say how far the action has got, from 0 to 1."""
        self._progress = min(1.0, max(0.0, float(fraction)))

    def fail(self, reason: str) -> None:
        """End the action without its effects. Within the behaviour, this does not return."""
        self._failure = str(reason)
        if self._running:
            raise Failure

    def issue(self, command: object) -> None:
        """Have this tick return `command` for the agent."""
        self._body.commons.commands[self._body.name] = command

    def instant(self, do: Callable[[], object]) -> Waiting:
        """Call `do`, and go on in the same tick."""

        def ticks() -> Ticks:
            do()
            yield from ()

        return Waiting(ticks())

    def run(self, done: Callable[[], object]) -> Waiting:
        """Call `done` every tick, until it returns true."""

        def ticks() -> Ticks:
            while not done():
                yield

        return Waiting(ticks())

    def sequence(self, *parts: Iterable[None]) -> Waiting:
        """Each of these in turn."""

        def ticks() -> Ticks:
            for part in parts:
                yield from part

        return Waiting(ticks())

    def wait(self, seconds: float, *, progress: float | None = None) -> Waiting:
        """Let the game's time pass. Meanwhile the step's progress rises steadily to `progress`."""

        def ticks() -> Ticks:
            began, base = self.elapsed, self._progress or 0.0
            while (waited := self.elapsed - began) < seconds - TIME_TOLERANCE:
                if progress is not None:
                    self.progress(base + (progress - base) * waited / seconds)
                yield
            if progress is not None:
                self.progress(progress)

        return Waiting(ticks())

    def move_to(self, target: Any, *, progress: float | None = None) -> Waiting:
        """Call the game object's `move_towards(point)` every tick, until it returns true.

        `target` is a point of whatever type the game uses, or a function that gives one afresh.
        The step's progress rises to `progress` as the agent's position nears the point.
        """

        def ticks() -> Ticks:
            body, base, furthest = self._body, self._progress or 0.0, 0.0
            while not body.owner.move_towards(point := target() if callable(target) else target):
                if progress is not None:
                    left = distance(body.position(), tuple(point))
                    furthest = max(furthest, left, TIME_TOLERANCE)
                    self.progress(progress - (progress - base) * left / furthest)
                yield
            if progress is not None:
                self.progress(progress)

        return Waiting(ticks())

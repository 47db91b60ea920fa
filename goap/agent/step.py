"""A step: one action being carried out, as its behaviour sees it and as the agent drives it."""

import inspect
import logging
from collections.abc import Awaitable, Callable, Generator
from typing import Any, Final, NoReturn, TypeAlias

from goap.agent.blackboard import Blackboard
from goap.model.actions import Action
from goap.model.errors import GoapError

Ticks: TypeAlias = Generator[None, None, None]
"""Work that is spread over ticks: each `yield` waits for the next one."""

_log: Final = logging.getLogger("goap")
_TIME_TOLERANCE: Final = 1e-6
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


class _Failure(BaseException):
    """Not an `Exception`, so that a behaviour's own handlers let it through."""


class Step:
    """What a behaviour is given, besides the game's object."""

    __slots__ = ("_owner", "_progress", "action", "dt", "elapsed", "facts")

    def __init__(self, action: Action, owner: object, facts: Blackboard) -> None:
        self.action = action
        self.facts = facts
        self.dt = 0.0
        """Seconds since the behaviour last ran; 0 in the tick in which it starts."""
        self.elapsed = 0.0
        """Seconds since it started."""
        self._owner: Any = owner
        self._progress: float | None = None

    def wait(self, seconds: float, *, progress: float | None = None) -> Waiting:
        """Let the game's time pass. Meanwhile the step's progress rises steadily to `progress`."""

        def ticks() -> Ticks:
            began, base = self.elapsed, self._progress or 0.0
            while (waited := self.elapsed - began) < seconds - _TIME_TOLERANCE:
                if progress is not None:
                    self.progress(base + (progress - base) * waited / seconds)
                yield
            if progress is not None:
                self.progress(progress)

        return Waiting(ticks())

    def move_to(self, target: object) -> Waiting:
        """Call the game object's `move_towards(point)` every tick, until it returns true.

        `target` is a point of whatever type the game uses, or a function that gives one afresh.
        """

        def ticks() -> Ticks:
            while not self._owner.move_towards(target() if callable(target) else target):
                yield

        return Waiting(ticks())

    def progress(self, fraction: float) -> None:
        """Say how far the action has got, from 0 to 1."""
        self._progress = min(1.0, max(0.0, float(fraction)))

    def fail(self, reason: str) -> NoReturn:
        """End the action here, without its effects. The agent plans again."""
        raise _Failure(reason)


class Performance:
    """Drives a behaviour. Functions, generators and coroutines all become one generator."""

    __slots__ = ("_step", "_ticks", "failure", "started")

    def __init__(self, behaviour: Callable[[Any, Step], object], step: Step, t: float) -> None:
        self.started = t
        self.failure: str | None = None
        self._step = step
        self._ticks = _as_ticks(behaviour, step)

    @property
    def progress(self) -> float | None:
        return self._step._progress

    def advance(self, dt: float) -> bool:
        """Run the behaviour for one tick. True once it has ended, well or with a `failure`."""
        self._step.dt = dt
        self._step.elapsed += dt
        try:
            if (awaited := next(self._ticks)) is None:
                return False
            advice = "use `await` or `yield from` with step.wait() and step.move_to()"
            self._ticks.throw(
                GoapError(f"a tick cannot wait for {type(awaited).__name__}; {advice}")
            )
            return False
        except StopIteration:
            pass
        except _Failure as failure:
            self.failure = str(failure)
        except Exception as error:
            _log.exception("the behaviour of %s raised", self._step.action.name)
            self.failure = f"{type(error).__name__}: {error}"
        return True

    def cancel(self) -> None:
        """Stop the behaviour where it waits, which runs its `finally` blocks."""
        try:
            self._ticks.close()
        except (Exception, _Failure):
            _log.exception("the behaviour of %s raised when cancelled", self._step.action.name)


def _as_ticks(behaviour: Callable[[Any, Step], object], step: Step) -> Generator[Any, None, None]:
    result = behaviour(step._owner, step)
    if inspect.isgenerator(result):
        yield from result
    elif isinstance(result, Awaitable):
        yield from result.__await__()

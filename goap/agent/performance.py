"""Drives a behaviour. Functions, generators, coroutines, commands and tickets are one generator."""

import inspect
import logging
from collections.abc import Awaitable, Callable, Generator
from enum import StrEnum
from typing import Any, Final

from goap.agent.body import Body
from goap.agent.step import TIME_TOLERANCE, Failure, Step, Ticks, Waiting
from goap.model.actions import Action
from goap.model.callables import describe
from goap.model.errors import GoapError
from goap.model.targets import Target
from goap.model.values import plain, show

_log: Final = logging.getLogger("goap")


class Report(StrEnum):
    """How an action stands."""

    RUNNING = "running"
    WAITING = "waiting"
    """Running, but the time does not count towards its `timeout`."""
    SUCCESS = "success"
    FAILURE = "failure"
    CANCELLED = "cancelled"
    """Given up, through no fault of the action."""


_UNDER_WAY: Final = (Report.RUNNING, Report.WAITING)


class Performance(Step):
    """A step, with what only the runtime does to it."""

    __slots__ = ("_active", "_ticks", "candidate", "ended", "name", "reported", "started", "status")

    def __init__(
        self,
        behaviour: Callable[[Any, Step], object],
        name: str,
        action: Action,
        target: Target | None,
        body: Body,
    ) -> None:
        super().__init__(action, target, body)
        self.name = name
        """As in the plan."""
        self.candidate = target
        """`target` as the planner names it."""
        self.started = body.commons.stream.t
        self.status = Report.RUNNING
        self.ended = False
        self.reported = False
        """It was the game that ended it."""
        self._active = 0.0
        self._ticks = _as_ticks(behaviour, body.owner, self)

    @property
    def fraction(self) -> float | None:
        return self._progress

    @property
    def detail(self) -> str:
        return self._failure or ""

    @property
    def settled(self) -> bool:
        """The game has said how it ended, though the agent has yet to hear."""
        return self.reported or self._failure is not None

    def settle(self, status: Report, detail: str) -> None:
        if not self.ended and not self.settled:
            if status in (Report.FAILURE, Report.CANCELLED):
                self._failure = detail or f"the game reported {status}"
            self.status, self.reported = status, status not in _UNDER_WAY

    def advance(self, dt: float) -> bool:
        """Run the behaviour for one tick. True once it has ended, as `status` then says."""
        self.dt = dt
        self.elapsed += dt
        if self._failure is None and self._resume():
            timeout = self.action.timeout
            if timeout is None or self.status is Report.WAITING:
                return False
            self._active += dt
            if self._active < timeout - TIME_TOLERANCE:
                return False
            self._failure = f"timed out after {show(timeout)} s"
        if self.status is not Report.CANCELLED:
            self.status = Report.SUCCESS if self._failure is None else Report.FAILURE
        self.close()
        return True

    def close(self) -> None:
        """Stop the behaviour where it waits, which runs its `finally` blocks."""
        self.ended = True
        stream = self._body.commons.stream
        outer, stream.author = stream.author, self.name
        try:
            self._ticks.close()
        except Exception:
            _log.exception("the behaviour of %s raised when cancelled", self.action.name)
        finally:
            stream.author = outer

    def _resume(self) -> bool:
        """True if the behaviour wants another tick."""
        stream, self._running = self._body.commons.stream, True
        outer, stream.author = stream.author, self.name
        try:
            if (awaited := next(self._ticks)) is not None:
                advice = "use `await` or `yield from` with step.wait() and step.move_to()"
                refusal = GoapError(f"a tick cannot wait for {type(awaited).__name__}; {advice}")
                self._ticks.throw(refusal)
            return True
        except StopIteration as done:
            self._returned(done.value)
        except Failure:
            pass
        except Exception as error:
            _log.exception("the behaviour of %s raised", self.action.name)
            self._failure = describe(error)
        finally:
            stream.author, self._running = outer, False
        return False

    def _returned(self, result: object) -> None:
        """End as the behaviour's result says. Any result but False or a `Report` is a success."""
        if self._failure is not None:
            return
        if result is False:
            self._failure = "the behaviour returned False"
        elif isinstance(result, Report) and result is not Report.SUCCESS:
            advice = "; to go on, `yield` or `await` instead" * (result in _UNDER_WAY)
            self._failure = f"the behaviour returned {result}{advice}"
            if result is Report.CANCELLED:
                self.status = result


def _as_ticks(
    behaviour: Callable[[Any, Step], object], owner: object, step: Step
) -> Generator[Any, None, object]:
    """Run `behaviour`, and any work that it returns, to the end. Return the last result."""
    result = behaviour(owner, step)
    while result is not None:
        if type(result) is Waiting or inspect.isgenerator(result):
            result = yield from result
        elif isinstance(result, Awaitable):
            result = yield from result.__await__()
        elif inspect.isasyncgen(result):
            raise GoapError("a behaviour cannot be an `async def` with a `yield`")
        else:
            return plain(result)
    return None


def commanding(decide: Callable[[Any, Step], object]) -> Callable[[Any, Step], Ticks]:
    """The behaviour that issues what `decide` returns each tick, until that is None."""

    def behaviour(owner: object, step: Step) -> Ticks:
        while (command := decide(owner, step)) is not None:
            step.issue(command)
            yield

    return behaviour

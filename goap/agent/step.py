"""Running one action: the `Step` that a behaviour receives, and the code that drives it.

Plain functions, generators, coroutines, commands and tickets are all run as one generator, which is
resumed once in each tick.
"""

import inspect
import logging
from collections.abc import Awaitable, Callable, Generator, Mapping
from enum import StrEnum
from typing import Any, Final, TypeAlias

from goap.agent.blackboard import Blackboard
from goap.agent.callbacks import reraise_exit
from goap.agent.context import AgentContext
from goap.agent.memory import Memory
from goap.errors import GoapError, look_up
from goap.expr.callables import describe_exception
from goap.expr.values import format_value, to_builtin
from goap.model.declarations import Action
from goap.model.targets import Target, coordinates, distance

Ticks: TypeAlias = Generator[None, None, Any]
"""Work that is spread over ticks. Each `yield` waits for the next tick."""

TIME_TOLERANCE: Final = 1e-6
"""Seconds of rounding error to ignore, so that ten ticks of 0.1 s make one second."""


_log: Final = logging.getLogger("goap")


class Report(StrEnum):
    """The status of an action, as the game reports it."""

    RUNNING = "running"
    WAITING = "waiting"
    """Running, but the time does not count towards its `timeout`."""
    SUCCESS = "success"
    FAILURE = "failure"
    CANCELLED = "cancelled"
    """The action was given up. This does not count as a failure, so it causes no back-off."""


_UNDER_WAY: Final = (Report.RUNNING, Report.WAITING)


class Waiting:
    """Work that may take several ticks.

    A behaviour can `await` it, `yield from` it, or return it.
    """

    __slots__ = ("_ticks",)

    def __init__(self, ticks: Ticks) -> None:
        self._ticks = ticks

    def __iter__(self) -> Ticks:
        return self._ticks

    def __await__(self) -> Ticks:
        return self._ticks


class StepFailure(BaseException):
    """Raised by `Step.fail` to end a behaviour. `except Exception` does not catch it."""


class Step:
    """The running action, as its behaviour sees it. A behaviour takes the owner and a step."""

    __slots__ = (
        "_agent", "_failure", "_in_behaviour", "_progress", "_status", "action", "dt", "elapsed",
        "target",
    )  # fmt: skip

    def __init__(self, action: Action, target: Target | None, agent: AgentContext) -> None:
        self.action = action
        self.target: Any = target and target.with_game_id()
        """The `Target` that the step was planned with; None if the action takes none."""
        self.dt = 0.0
        """Seconds since the behaviour last ran; 0 in the tick in which it starts."""
        self.elapsed = 0.0
        """Seconds since the step started."""
        self._agent = agent
        self._progress: float | None = None
        self._failure: str | None = None
        self._in_behaviour = False
        self._status = Report.RUNNING

    @property
    def facts(self) -> Blackboard:
        return self._agent.facts

    @property
    def memory(self) -> Memory:
        return self._agent.memory

    @property
    def slots(self) -> Mapping[str, str]:
        """For an action that was made from a template, the name of the fact in each slot."""
        return self.action.wiring

    def progress(self, fraction: float) -> None:
        """Report how far the action has got, from 0 to 1."""
        self._progress = min(1.0, max(0.0, float(fraction)))

    def fail(self, reason: str) -> None:
        """Fail the action, without its effects.

        Called inside the behaviour, this does not return.
        """
        self._failure = str(reason)
        if self._in_behaviour:
            raise StepFailure

    def issue(self, command: object) -> None:
        """Make this tick's `Crowd.tick` return `command` for the agent."""
        self._agent.crowd.commands[self._agent.id] = command

    def instant(self, do: Callable[[], object]) -> Waiting:
        """Return work to `await` that calls `do` and takes no time. False fails the action."""

        def ticks() -> Ticks:
            self._end_if_failed(do())
            yield from ()

        return Waiting(ticks())

    def run(self, done: Callable[[], object]) -> Waiting:
        """Return work to `await` that calls `done` every tick, until that returns true."""

        def ticks() -> Ticks:
            while not done():
                yield

        return Waiting(ticks())

    def sequence(self, *parts: Any) -> Waiting:
        """Return work to `await` that runs `parts` in turn. False from one fails the action."""

        def ticks() -> Ticks:
            for part in parts:
                self._end_if_failed((yield from part))

        return Waiting(ticks())

    def wait(self, seconds: float, *, progress: float | None = None) -> Waiting:
        """Wait for `seconds` of game time, while the step's progress rises to `progress`."""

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
        """Call the owner's `move_towards(point)` every tick, until it returns true.

        `target` is a point of whatever type the game uses, or a function that returns the current
        point. The step's progress rises to `progress` as the agent gets nearer.
        """

        def ticks() -> Ticks:
            agent, base, furthest = self._agent, self._progress or 0.0, 0.0
            while not agent.owner.move_towards(point := target() if callable(target) else target):
                if progress is not None:
                    left = distance(agent.position(), coordinates(point))
                    furthest = max(furthest, left, TIME_TOLERANCE)
                    self.progress(progress - (progress - base) * left / furthest)
                yield
            if progress is not None:
                self.progress(progress)

        return Waiting(ticks())

    def _end_if_failed(self, result: object) -> None:
        """End the behaviour here if a part of it has returned a failure."""
        self._take_result(to_builtin(result))
        if self._failure is not None:
            raise StepFailure

    def _take_result(self, result: object) -> None:
        """Record what the behaviour returned. Anything but False or a `Report` is a success."""
        if self._failure is not None:
            return
        if result is False:
            self._failure = "the behaviour returned False"
        elif isinstance(result, Report) and result is not Report.SUCCESS:
            advice = "; to go on, `yield` or `await` instead" * (result in _UNDER_WAY)
            self._failure = f"the behaviour returned {result}{advice}"
            if result is Report.CANCELLED:
                self._status = result


class RunningAction(Step):
    """A step with the extra state and operations that the executor needs to run its behaviour."""

    __slots__ = (
        "_active_seconds", "_ticks", "candidate", "ended", "ended_by_game", "name", "started",
    )  # fmt: skip

    def __init__(
        self,
        behaviour: Callable[[Any, Step], object],
        name: str,
        action: Action,
        target: Target | None,
        agent: AgentContext,
    ) -> None:
        super().__init__(action, target, agent)
        self.name = name
        """The step's name in the plan, such as `Chop(oak)`."""
        self.candidate = target
        """The same target as `target`, but named by the text of its id, as in the plan."""
        self.started = agent.stream.t
        self.ended = False
        self.ended_by_game = False
        """True if the game has given a final report on the ticket."""
        self._active_seconds = 0.0
        """The time that counts towards the action's `timeout`."""
        self._ticks = _as_ticks(behaviour, agent.owner, self)

    @property
    def status(self) -> Report:
        return self._status

    @property
    def fraction(self) -> float | None:
        return self._progress

    @property
    def detail(self) -> str:
        return self._failure or ""

    @property
    def has_result(self) -> bool:
        """True if the game has already ended the step, though the agent may not have seen that."""
        return self.ended_by_game or self._failure is not None

    def take_report(self, status: Report, detail: str) -> None:
        """Record a report from a ticket, unless the step has already ended."""
        if not self.ended and not self.has_result:
            if status in (Report.FAILURE, Report.CANCELLED):
                self._failure = detail or f"the game reported {status}"
            self._status, self.ended_by_game = status, status not in _UNDER_WAY

    def advance(self, dt: float) -> bool:
        """Run the behaviour for one tick. Return True if it has ended; `status` then says how."""
        self.dt = dt
        self.elapsed += dt
        if self._failure is None and self._resume():
            timeout = self.action.timeout
            if timeout is None or self._status is Report.WAITING:
                return False
            self._active_seconds += dt
            if self._active_seconds < timeout - TIME_TOLERANCE:
                return False
            self._failure = f"timed out after {format_value(timeout)} s"
        if self._status is not Report.CANCELLED:
            self._status = Report.SUCCESS if self._failure is None else Report.FAILURE
        self.close()
        return True

    def close(self) -> None:
        """Stop the behaviour where it waits, which runs its `finally` blocks."""
        self.ended = True
        stream = self._agent.stream
        outer, stream.writer = stream.writer, self.name
        try:
            self._ticks.close()
        except BaseException as error:
            reraise_exit(error)
            _log.exception("the behaviour of %s raised when cancelled", self.action.name)
        finally:
            stream.writer = outer

    def _resume(self) -> bool:
        """Run the behaviour to its next `yield`. Return False if it ended instead."""
        stream, self._in_behaviour = self._agent.stream, True
        outer, stream.writer = stream.writer, self.name
        try:
            if (awaited := next(self._ticks)) is not None:
                advice = "use `await` or `yield from` with step.wait() and step.move_to()"
                refusal = GoapError(f"a tick cannot wait for {type(awaited).__name__}; {advice}")
                self._ticks.throw(refusal)
            return True
        except StopIteration as done:
            self._take_result(done.value)
        except StepFailure:
            pass
        except BaseException as error:
            reraise_exit(error)
            _log.exception("the behaviour of %s raised", self.action.name)
            self._failure = describe_exception(error)
        finally:
            stream.writer, self._in_behaviour = outer, False
        return False


class Ticket:
    """A request to the game to carry out one action. The game answers with `report`."""

    __slots__ = ("_action",)

    def __init__(self, action: RunningAction) -> None:
        self._action = action

    @property
    def step(self) -> Step:
        return self._action

    @property
    def stale(self) -> bool:
        """True once the action has ended or been cancelled. Later reports are ignored."""
        return self._action.ended or self._action.has_result

    def report(self, status: Report | str, detail: str = "") -> None:
        """Report the action's status, from any thread. The agent acts on it in its next tick."""
        known = look_up("report", status, {r.value: r for r in Report})
        self._action.take_report(known, str(detail) if detail else "")


def command_behaviour(decide: Callable[[Any, Step], object]) -> Callable[[Any, Step], Ticks]:
    """Return a behaviour that issues the result of `decide` in each tick, until that is None."""

    def behaviour(owner: object, step: Step) -> Ticks:
        while (command := decide(owner, step)) is not None:
            step.issue(command)
            yield

    return behaviour


def ticket_behaviour(
    dispatch: Callable[[Any, Ticket], object], cancel: Callable[[Any, Ticket], object] | None
) -> Callable[[Any, Any], Ticks]:
    """Return a behaviour that gives a ticket to `dispatch`, and waits for its final report."""

    def behaviour(owner: object, step: RunningAction) -> Ticks:
        ticket = Ticket(step)
        dispatch(owner, ticket)
        try:
            while not step.has_result:
                yield
        finally:
            if cancel is not None and not step.ended_by_game:
                cancel(owner, ticket)

    return behaviour


def _as_ticks(
    behaviour: Callable[[Any, Step], object], owner: object, step: Step
) -> Generator[Any, None, object]:
    """Run `behaviour` and any work that it returns, yielding once a tick. Return the result."""
    result = behaviour(owner, step)
    while result is not None:
        if type(result) is Waiting or inspect.isgenerator(result):
            result = yield from result
        elif isinstance(result, Awaitable):
            result = yield from result.__await__()
        elif inspect.isasyncgen(result):
            raise GoapError("a behaviour cannot be an `async def` with a `yield`")
        else:
            return to_builtin(result)
    return None

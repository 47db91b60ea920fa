"""A step: one action being carried out, as its behaviour sees it."""

import inspect
import logging
from collections.abc import Awaitable, Callable, Generator, Iterable, Mapping
from enum import StrEnum
from typing import Any, Final, TypeAlias

from goap.agent.blackboard import Blackboard
from goap.agent.context import AgentContext
from goap.agent.memory import Memory
from goap.errors import GoapError, look_up
from goap.expr.callables import describe_exception
from goap.expr.values import format_value, to_builtin
from goap.model.declarations import Action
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


class StepFailure(BaseException):
    """Not an `Exception`, so that a behaviour's own handlers let it through."""


class Step:
    """What a behaviour is given, besides the game's object."""

    __slots__ = ("_body", "_failure", "_progress", "_running", "action", "dt", "elapsed", "target")

    def __init__(self, action: Action, target: Target | None, body: AgentContext) -> None:
        self.action = action
        self.target: Any = target and target.with_game_id()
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
            raise StepFailure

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


# MERGED: Drives a behaviour. Functions, generators, coroutines, commands and tickets are one genera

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


class RunningAction(Step):
    """A step, with what only the runtime does to it."""

    __slots__ = ("_active", "_ticks", "candidate", "ended", "name", "reported", "started", "status")

    def __init__(
        self,
        behaviour: Callable[[Any, Step], object],
        name: str,
        action: Action,
        target: Target | None,
        body: AgentContext,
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
            self._failure = f"timed out after {format_value(timeout)} s"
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
        except StepFailure:
            pass
        except Exception as error:
            _log.exception("the behaviour of %s raised", self.action.name)
            self._failure = describe_exception(error)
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
            return to_builtin(result)
    return None


def command_behaviour(decide: Callable[[Any, Step], object]) -> Callable[[Any, Step], Ticks]:
    """The behaviour that issues what `decide` returns each tick, until that is None."""

    def behaviour(owner: object, step: Step) -> Ticks:
        while (command := decide(owner, step)) is not None:
            step.issue(command)
            yield

    return behaviour


# MERGED: Tickets: actions that the game carries out in its own time, and reports on.


class Ticket:
    """One dispatch of one action."""

    __slots__ = ("_performance",)

    def __init__(self, performance: RunningAction) -> None:
        self._performance = performance

    @property
    def step(self) -> Step:
        return self._performance

    @property
    def stale(self) -> bool:
        """Its action has ended, perhaps by being cancelled, so reports are ignored."""
        return self._performance.ended or self._performance.settled

    def report(self, status: Report | str, detail: str = "") -> None:
        """From any thread. The agent hears of it in its next tick."""
        known = look_up("report", status, {r.value: r for r in Report})
        self._performance.settle(known, str(detail) if detail else "")


def ticket_behaviour(
    dispatch: Callable[[Any, Ticket], object], cancel: Callable[[Any, Ticket], object] | None
) -> Callable[[Any, Any], Ticks]:
    """The behaviour that dispatches a ticket, and waits for its last report."""

    def behaviour(owner: object, step: RunningAction) -> Ticks:
        ticket = Ticket(step)
        dispatch(owner, ticket)
        try:
            while not step.settled:
                yield
        finally:
            if cancel is not None and not step.reported:
                cancel(owner, ticket)

    return behaviour

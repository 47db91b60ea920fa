"""One search: it can be advanced in slices, keeps its trace, and says why it ended."""

from dataclasses import replace
from typing import Final

from goap.compiler.reachability import out_of_reach
from goap.compiler.task import SetAside
from goap.model.domain import Domain
from goap.model.errors import CancelledError, GoapError
from goap.model.state import NO_CONTEXT, Context, State
from goap.model.values import MICRO
from goap.search.callbacks import CallbackCache
from goap.search.kernel import AT_GOAL, CUT_SHORT, DEAD_END, EXHAUSTED, RUNNING, Kernel
from goap.search.options import Heuristic, Options
from goap.search.planner import Planner
from goap.search.portfolio import PortfolioSearch
from goap.search.result import Plan, Status
from goap.search.trace import Trace

PROOF_AFTER: Final = 1000
"""Expansions after which a search pauses once, to see whether its goal is provably out of reach.
It also looks before it blames a limit. Most searches end sooner, and never pay for the proof."""

_DEFAULTS: Final = Options()
_FOUND, _SATISFIED = Status.FOUND, Status.SATISFIED
_FAILURES: Final = {
    RUNNING: Status.EXPANSION_LIMIT,
    EXHAUSTED: Status.UNREACHABLE,
    CUT_SHORT: Status.DEPTH_LIMIT,
}


class Search:
    """Finds the cheapest plan for `goal` from `state`, whether or not the goal is relevant."""

    __slots__ = ("_callbacks", "_context", "_kernel", "_pause", "_planner", "_state", "result")

    def __init__(
        self,
        domain: Domain,
        state: State,
        goal: str,
        options: Options = _DEFAULTS,
        context: Context = NO_CONTEXT,
    ) -> None:
        self._begin(Planner.of(domain, goal, options), state, context)

    def _begin(self, planner: Planner, state: State, context: Context) -> None:
        task = planner.task
        if state.schema is not task.schema and state.schema.facts != task.schema.facts:
            raise GoapError(f"this state is not of the domain '{task.domain.name}'")
        if task.counters and not task.counters_have_room(state.row, planner.longest_plan):
            planner = planner.with_counters
            task = planner.task
        self._planner = planner
        self._state = state
        self._context = context
        self._callbacks = callbacks = (
            CallbackCache(task, state, context) if task.needs_callbacks else None
        )
        start = state if context.start is None else context.start
        kernel = planner.start(state.row, start.row, callbacks)
        self._kernel: Kernel | PortfolioSearch = (
            _race(planner, kernel, state, start) if planner.races else kernel
        )
        self._pause: int | None = PROOF_AFTER
        self.result: Plan | None = None

    @property
    def expanded(self) -> int:
        return self._kernel.expanded

    @property
    def goal(self) -> str:
        return self._planner.goal

    @property
    def options(self) -> Options:
        """As they were settled: the heuristic that `auto` stood for, and the limits in force."""
        if isinstance(self._kernel, PortfolioSearch) and self._kernel.blind_won:
            return replace(self._planner.options, heuristic=Heuristic.BLIND)
        return self._planner.options

    @property
    def heuristic(self) -> Heuristic:
        return self.options.heuristic

    @property
    def set_aside(self) -> SetAside:
        return self._planner.task.set_aside

    @property
    def trace(self) -> Trace:
        task, state, context = self._planner.task, self._state, self._context
        if self._callbacks is None:
            self._callbacks = CallbackCache(task, state, context)
        kernel = self._kernel.leader if isinstance(self._kernel, PortfolioSearch) else self._kernel
        return Trace(kernel, task, state, self.options, context, self._callbacks)

    def advance(self, expansions: int) -> Status | None:
        """Expand at most this many more nodes. Gives the status once the search has ended."""
        result = self._advance(
            min(self.expanded + max(expansions, 0), self._planner.max_expansions)
        )
        return None if result is None else result.status

    def run(self) -> Plan:
        return self._advance(self._planner.max_expansions)  # type: ignore[return-value]

    def cancel(self) -> None:
        """From any thread: make `advance` and `run` raise `CancelledError`. The trace stays."""
        self._kernel.interrupted = True

    def _advance(self, until: int) -> Plan | None:
        if self.result is not None:
            return self.result
        kernel, planner, pause = self._kernel, self._planner, self._pause
        if kernel.interrupted:
            raise CancelledError(f"the search for '{self.goal}' has been stopped")
        try:
            outcome = kernel.advance(until if pause is None or until < pause else pause)
        except BaseException:
            kernel.interrupted = True  # An expansion may be half done.
            raise
        if outcome != AT_GOAL:
            return self._fall_short(outcome, until)
        steps, units = kernel.solution()
        fields = (
            _FOUND if steps else _SATISFIED,
            planner.goal,
            steps[::-1] if planner.backward else steps,
            units / MICRO,
            planner.optimal or not steps,
            kernel.expanded,
            planner.compiled,
            units / MICRO if planner.optimal or not steps else 0.0,
        )
        self.result = result = tuple.__new__(Plan, fields)  # In half the time of Plan(*fields).
        return result

    def _fall_short(self, outcome: int, until: int) -> Plan | None:
        planner, expanded = self._planner, self.expanded
        at_limit = outcome == CUT_SHORT or expanded >= planner.max_expansions
        if self._kernel.interrupted:
            return self._advance(until)
        if (
            outcome != EXHAUSTED
            and self._pause is not None
            and (at_limit or expanded >= self._pause)
        ):
            self._pause = None
            if not self._is_hopeless():
                return self._advance(until)
            outcome = EXHAUSTED
        if outcome == EXHAUSTED or at_limit:
            self.result = Plan(
                _FAILURES[outcome], self.goal, expanded=expanded, compiled=planner.compiled
            )
        return self.result

    def _is_hopeless(self) -> bool:
        planner, state = self._planner, self._state
        start = self._context.start or state
        if planner.heuristic not in (Heuristic.HMAX, Heuristic.LMCUT):
            probe = planner.forward_with(Heuristic.HMAX).start(
                state.row, start.row, self._callbacks
            )
            if probe.node(0)[3] == DEAD_END:
                return True
        return planner.task.computes and out_of_reach(planner.task, state, start)


def _race(planner: Planner, informed: Kernel, state: State, start: State) -> PortfolioSearch:
    def start_blind() -> Kernel:
        return planner.forward_with(Heuristic.BLIND).start(state.row, start.row, None)

    return PortfolioSearch(planner.task, informed, start_blind, planner.max_expansions)


def solve(planner: Planner, state: State, context: Context) -> Plan:
    """A whole search, for a caller that has its planner at hand."""
    search = Search.__new__(Search)
    search._begin(planner, state, context)
    return search._advance(planner.max_expansions)  # type: ignore[return-value]

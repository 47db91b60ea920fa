"""One search for a plan, which can be advanced in slices and inspected afterwards."""

import math
from bisect import bisect_left
from dataclasses import replace
from typing import Final

from goap.compiler.reachability import is_goal_unreachable
from goap.compiler.task import SetAside
from goap.errors import CancelledError, GoapError
from goap.expr.values import MICRO
from goap.model.domain import Domain
from goap.model.state import NO_CONTEXT, Context, State
from goap.model.targets import variant_name
from goap.search.context import goal_context
from goap.search.heuristics.table import Heuristic
from goap.search.kernel import (
    AT_GOAL,
    CUT_SHORT,
    DEAD_END,
    EXHAUSTED,
    FIRST_BATCH,
    RUNNING,
    AStarKernel,
)
from goap.search.options import AGENT_MAX_EXPANSIONS, Options, ground_goal
from goap.search.planner import PROOF_AFTER, Planner, RunStart
from goap.search.portfolio import Improvement, Phase, PortfolioSearch, SearchRun, Turn
from goap.search.result import Plan, Status
from goap.search.search_data import SearchData
from goap.search.trace import Trace

_DEFAULTS: Final = Options()
_FOUND, _SATISFIED = Status.FOUND, Status.SATISFIED
_FAILURES: Final = {
    RUNNING: Status.EXPANSION_LIMIT,
    EXHAUSTED: Status.UNREACHABLE,
    CUT_SHORT: Status.DEPTH_LIMIT,
}


class Search:
    """A search for a plan for `goal` from `state`, whether or not the goal is relevant.

    It begins as one run of A*. By default, a search that is not small goes on as a
    `PortfolioSearch` of several runs. Steps count the expansions of all runs, from 1.
    """

    __slots__ = ("_kernel", "_pause", "_planner", "context", "data", "goal", "result", "state")

    def __init__(
        self,
        domain: Domain,
        state: State,
        goal: str,
        options: Options = _DEFAULTS,
        context: Context = NO_CONTEXT,
    ) -> None:
        context = goal_context(domain, state, goal, context, options.disabled)
        if options.backward:
            domain, options = ground_goal(domain, goal, options, context)
            context = replace(context, target=None)
        self._begin(Planner.of(domain, goal, options), state, context)

    @classmethod
    def of(
        cls, planner: Planner, state: State, context: Context, kernel: AStarKernel | None
    ) -> "Search":
        """Create a search from its planner. `kernel` is an A* that has already begun, or None.

        `context` must be complete; see `goal_context`.
        """
        search = cls.__new__(cls)
        search._begin(planner, state, context, kernel)
        return search

    def _begin(
        self, planner: Planner, state: State, context: Context, kernel: AStarKernel | None = None
    ) -> None:
        task = planner.task
        if state.schema is not task.schema and state.schema.facts != task.schema.facts:
            raise GoapError(f"this state is not of the domain '{task.domain.name}'")
        if task.counters and not task.counters_have_room(state.row, planner.longest_plan):
            planner = planner.with_counters
            task = planner.task
        self._planner = planner
        self.state, self.context, self.goal = state, context, planner.goal
        if context.target is not None:
            self.goal = variant_name(planner.goal, context.target.name)
        self.data = SearchData(task, state, context) if task.needs_data else None
        if planner.options.optimal and self._is_capped:
            raise GoapError("no plan can be proved the cheapest while `nearest` drops candidates")
        self._kernel: AStarKernel | PortfolioSearch = kernel or planner.start(*self._start)
        self._pause = planner.first_pause
        self.result: Plan | None = None

    @property
    def expanded(self) -> int:
        return self._kernel.expanded

    @property
    def options(self) -> Options:
        """The options that would repeat this search, with its actual limits filled in.

        Once a search has ended as one run of A*, they name that run's heuristic.
        """
        planner, kernel = self._planner, self._kernel
        if not isinstance(kernel, PortfolioSearch):
            return planner.options if self.result is None else planner.plain_options
        if self.result is None or not kernel.is_plain:
            return planner.options
        return replace(planner.options, heuristic=self.heuristic)

    @property
    def heuristic(self) -> Heuristic:
        """The heuristic of the search's first run, which is A*."""
        return self.runs[0].heuristic

    @property
    def first_bound(self) -> float:
        """A lower bound on the cost, from the start state alone. It may be infinite."""
        if not self._planner.proves or not self._sees_all:
            return 0.0
        h = self.runs[0].kernel.node(0)[3]
        return math.inf if h == DEAD_END else h / MICRO

    @property
    def set_aside(self) -> SetAside:
        return self._planner.task.set_aside

    @property
    def runs(self) -> list[SearchRun]:
        """The search algorithms that have been started so far. The first is A*."""
        kernel = self._kernel
        if isinstance(kernel, PortfolioSearch):
            return kernel.runs
        return [SearchRun(kernel, self._planner.heuristic)]

    @property
    def turns(self) -> list[Turn]:
        kernel = self._kernel
        return kernel.turns if isinstance(kernel, PortfolioSearch) else [Turn(Phase.ASTAR, 0, 0, 0)]

    @property
    def improvements(self) -> list[Improvement]:
        """The plans that it has found so far. Each is cheaper than the one before."""
        kernel, plan = self._kernel, self.result
        if isinstance(kernel, PortfolioSearch):
            return kernel.improvements
        return [Improvement(kernel.expanded, 0, plan.steps, kernel.solution()[1])] if plan else []

    @property
    def bounds(self) -> list[tuple[int, int]]:
        """(Expansions so far, lower bound on cost in millionths), for each rise of the bound."""
        kernel, plan = self._kernel, self.result
        if isinstance(kernel, PortfolioSearch):
            return kernel.bounds
        return [(0, 0), (kernel.expanded, round((plan.bound or 0) * MICRO))] if plan else [(0, 0)]

    @property
    def trace(self) -> Trace:
        """The trace of the run that found the best plan or proved that none exists; else of A*."""
        if improvements := self.improvements:
            return self.trace_of(improvements[-1].run)
        ruled_out = self.result is not None and self.result.status is Status.UNREACHABLE
        return self.trace_of(self.turns[-1].run if ruled_out else 0)

    def trace_of(self, run: int) -> Trace:
        data = self.data or SearchData(self._planner.task, self.state, self.context)
        options = replace(self._planner.options, heuristic=self.runs[run].heuristic)
        return Trace(self.runs[run], data, options)

    def locate(self, step: int) -> tuple[Turn, int]:
        """Return (the turn that made expansion `step`, that expansion's number in its own run)."""
        turns = self.turns
        turn = turns[max(bisect_left(turns, step, key=lambda each: each.steps_before) - 1, 0)]
        return turn, turn.run_steps_before + step - turn.steps_before

    def advance(self, expansions: int) -> Status | None:
        """Expand at most this many more nodes. Return the status once the search has ended."""
        result = self._advance(
            min(self.expanded + max(expansions, 0), self._planner.max_expansions)
        )
        return None if result is None else result.status

    def run(self) -> Plan:
        """Finish the search, and return its result."""
        return self._advance(self._planner.max_expansions)  # type: ignore[return-value]

    def cancel(self) -> None:
        """Make `advance` and `run` raise `CancelledError`. Any thread may call this."""
        self._kernel.interrupted = True

    def _advance(self, until: int) -> Plan | None:
        if self.result is not None:
            return self.result
        kernel, planner, pause = self._kernel, self._planner, self._pause
        if kernel.interrupted:
            raise CancelledError(f"the search for '{self.goal}' has been stopped")
        try:
            outcome = kernel.advance(until if until < pause else pause)
        except BaseException:
            kernel.interrupted = True  # An expansion may be half done.
            raise
        if outcome != AT_GOAL:
            return self._after_pause(outcome, until)
        steps, units = kernel.solution()
        cost = units / MICRO
        is_astar = planner.proves and type(kernel) is not PortfolioSearch
        if not steps or (is_astar and (self.data is None or self._sees_all)):
            optimal, bound = True, cost
        else:
            optimal, bound = self._what_is_proved(units)
        fields = (
            _FOUND if steps else _SATISFIED,
            self.goal,
            steps[::-1] if planner.backward else steps,
            cost,
            optimal,
            kernel.expanded,
            planner.compiled,
            bound,
        )
        self.result = result = tuple.__new__(Plan, fields)  # In half the time of Plan(*fields).
        return result

    def _what_is_proved(self, cost: int) -> tuple[bool, float]:
        """Return whether a plan of this cost is proved the cheapest, and a lower bound."""
        if not self._sees_all:
            least = min(max(self._root_hmax(), self._planner.task.analysis.min_cost), cost)
            return cost == least, least / MICRO
        if isinstance(self._kernel, PortfolioSearch):
            return self._kernel.proved, self._kernel.bound / MICRO
        return False, self._root_hmax() / MICRO

    def _after_pause(self, outcome: int, until: int) -> Plan | None:
        """Do whichever is due: test for an unreachable goal, start the anytime search, or end."""
        planner, kernel, expanded = self._planner, self._kernel, self.expanded
        if kernel.interrupted:
            return self._advance(until)
        at_limit = outcome == CUT_SHORT or expanded >= planner.max_expansions
        untested = self._pause <= PROOF_AFTER and (at_limit or expanded >= PROOF_AFTER)
        is_due = outcome != EXHAUSTED and untested and not self.improvements
        if is_proved := is_due and self._is_unreachable(by_numbers=True):
            outcome = EXHAUSTED
        if outcome == EXHAUSTED or at_limit:
            too_costly = outcome == CUT_SHORT and planner.max_depth is None
            status = Status.EXPANSION_LIMIT if too_costly else _FAILURES[outcome]
            if outcome == EXHAUSTED and self._is_capped:
                # An agent does the same with either status, so its search skips the slow proofs.
                is_long = planner.max_expansions > AGENT_MAX_EXPANSIONS
                if not (is_proved or self._is_unreachable(by_numbers=is_long)):
                    status = Status.NEAREST_LIMIT
            self.result = Plan(status, self.goal, expanded=expanded, compiled=planner.compiled)
        elif expanded >= self._pause:
            self._pause = min(n for n in (planner.opening, PROOF_AFTER, DEAD_END) if n > expanded)
            if expanded == planner.opening and not isinstance(kernel, PortfolioSearch):
                self._kernel = PortfolioSearch(planner, self._start, kernel)
                self._kernel.interrupted = kernel.interrupted
            return self._advance(until)
        return self.result

    @property
    def _start(self) -> RunStart:
        state, data = self.state, self.data
        if data is None:
            return RunStart(state.row, (self.context.start or state).row, None)
        return RunStart(data.row, data.start_row, data)

    @property
    def _is_capped(self) -> bool:
        """Whether `nearest` left out a candidate of an action that could matter."""
        candidates, task = self.context.candidates, self._planner.task
        if candidates is None or not candidates.capped_actions:
            return False
        names = (each.name for each in task.enabled_actions)
        return self._lacks_variants or not candidates.capped_actions.isdisjoint(names)

    @property
    def _lacks_variants(self) -> bool:
        """Whether the domain was grounded without some variants that could matter."""
        candidates, task = self.context.candidates, self._planner.task
        capped = candidates.capped_actions.difference(task.domain.actions) if candidates else ()
        return any(
            write.variable in task.variables
            for name in capped
            for action in task.analysis.actions
            if action.name.startswith(f"{name}(") and action.name not in task.disabled
            for write in action.writes
        )

    @property
    def _sees_all(self) -> bool:
        """Whether the search's own bounds hold for all candidates.

        They do not if the game measures distances and some candidates wait in a later batch,
        since a path may be shorter than the straight line by which they are ranked.
        """
        table, uses = self.data.table if self.data else None, self._planner.task.uses.values()
        if table is None or table.candidates.distances is None:
            return not self._is_capped
        waits = any(use.rate and len(table.offered(use.action)) > FIRST_BATCH for use in uses)
        return not waits and not self._is_capped

    @property
    def _hopeful_start(self) -> RunStart:
        """The start state, with hidden facts that allow for candidates that `nearest` left out."""
        start = self._start
        if self.data is None or not self._is_capped:
            return start
        hidden, count = self.data.hidden_row(self.state, optimistic=True), len(self.state.row)
        return RunStart(start.row[:count] + hidden, start.start_row[:count] + hidden, self.data)

    def _root_hmax(self) -> int:
        """Return a lower bound on the cost of a plan that holds for all candidates."""
        if self._lacks_variants:
            return 0
        astar = self._planner.start_astar(self._hopeful_start, Heuristic.HMAX)
        return astar.node(0)[3] if self._sees_all else astar.relaxed_estimate()

    def _is_unreachable(self, *, by_numbers: bool) -> bool:
        """Return True if a test of the start proves that no plan exists, with any candidates.

        `by_numbers` adds the tests of ranges and supplies, which take milliseconds.
        """
        planner, task = self._planner, self._planner.task
        informed = planner.heuristic in (Heuristic.HMAX, Heuristic.LMCUT) and not self._is_capped
        if not informed and self._root_hmax() == DEAD_END:
            return True
        if not (by_numbers and task.has_arithmetic) or self._lacks_variants:
            return False
        start = self._hopeful_start
        return is_goal_unreachable(task, *start[:2]) or planner.counting_bound(start) == DEAD_END


def solve(planner: Planner, state: State, context: Context, kernel: AStarKernel | None) -> Plan:
    """Run a whole search from its planner. `kernel` is an A* that has already begun, or None."""
    return Search.of(planner, state, context, kernel).run()

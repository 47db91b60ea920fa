"""One search: it can be advanced in slices, keeps its trace, and says why it ended."""

from dataclasses import replace
from typing import Final

from goap.model.domain import Domain
from goap.model.errors import GoapError
from goap.model.state import NO_CONTEXT, Context, State
from goap.model.values import MICRO
from goap.search.kernel import AT_GOAL, CUT_SHORT, DEAD_END, EXHAUSTED, RUNNING
from goap.search.options import Heuristic, Options
from goap.search.planner import Planner
from goap.search.record import SearchRecord
from goap.search.result import Plan, Status
from goap.search.task.reachability import out_of_reach
from goap.search.task.task import SetAside
from goap.search.trace import Trace

PROOF_AFTER: Final = 1000
"""Expansions after which a search stops to see whether its goal is provably out of reach."""
_DEFAULTS: Final = Options()


class Search:
    """Finds the cheapest plan for `goal` from `state`, whether or not the goal is relevant."""

    def __init__(
        self,
        domain: Domain,
        state: State,
        goal: str,
        options: Options = _DEFAULTS,
        context: Context = NO_CONTEXT,
    ) -> None:
        if state.schema is not domain.schema and state.schema.facts != domain.schema.facts:
            raise GoapError(f"this state is not of the domain '{domain.name}'")
        planner = Planner.of(domain, goal, options)
        if not planner.task.tallies_have_room(state, planner.longest_plan):
            planner = Planner(planner.task.with_tallies, options)
        self._planner = planner
        self._state = state
        self._context = context
        self._kernel, self._oracle = planner.start(state, context)
        self._may_be_hopeless = True
        self.result: Plan | None = None

    @property
    def expanded(self) -> int:
        return self._kernel.expanded

    @property
    def goal(self) -> str:
        return self._planner.task.goal_name

    @property
    def options(self) -> Options:
        """As they were settled: the heuristic that `auto` stood for, and the limits in force."""
        return self._planner.options

    @property
    def heuristic(self) -> Heuristic:
        return self._planner.heuristic

    @property
    def set_aside(self) -> SetAside:
        return self._planner.task.set_aside

    @property
    def trace(self) -> Trace:
        context = replace(self._context, answers=self._oracle)
        task, backward = self._planner.task, self.options.backward
        return Trace(self._kernel, task, self._state, context, backward=backward)

    def advance(self, expansions: int) -> Status | None:
        """Expand at most this many more nodes. Gives the status once the search has ended."""
        if self.result is None:
            limit = self._planner.max_expansions
            until = min(self.expanded + expansions, limit)
            outcome = self._kernel.advance(
                min(until, PROOF_AFTER) if self._may_be_hopeless else until
            )
            stuck = outcome == CUT_SHORT or (
                outcome == RUNNING and self.expanded >= min(limit, PROOF_AFTER)
            )
            if stuck and self._may_be_hopeless:
                self._may_be_hopeless = False
                outcome = EXHAUSTED if self._is_hopeless() else self._kernel.advance(until)
            if outcome == RUNNING and self.expanded < limit:
                return None
            self.result = self._plan(outcome)
        return self.result.status

    def run(self) -> Plan:
        while self.result is None:
            self.advance(self._planner.max_expansions)
        return self.result

    def record(self) -> SearchRecord:
        """What another process needs to run this search again."""
        start = self._context.start
        answers = dict(self._oracle.answers)
        return SearchRecord(
            self.goal, dict(self._state), start and dict(start), self.options, answers, self.result
        )

    def _is_hopeless(self) -> bool:
        planner, task = self._planner, self._planner.task
        if planner.heuristic not in (Heuristic.HMAX, Heuristic.LMCUT):
            options = replace(planner.options, heuristic=Heuristic.HMAX, backward=False)
            kernel, _ = Planner(task, options).start(
                self._state, replace(self._context, answers=self._oracle)
            )
            if kernel.node(0)[3] == DEAD_END:
                return True
        return task.computes and out_of_reach(task, self._state, self._context.start or self._state)

    def _plan(self, outcome: int) -> Plan:
        planner, expanded = self._planner, self.expanded
        if outcome != AT_GOAL:
            return Plan(_FAILURES[outcome], self.goal, expanded=expanded, compiled=planner.compiled)
        steps, units = self._kernel.solution()
        return Plan(
            Status.FOUND if steps else Status.SATISFIED,
            self.goal,
            steps[::-1] if planner.options.backward else steps,
            units / MICRO,
            planner.optimal or not steps,
            expanded,
            planner.compiled,
        )


_FAILURES: Final = {
    RUNNING: Status.EXPANSION_LIMIT,
    EXHAUSTED: Status.UNREACHABLE,
    CUT_SHORT: Status.DEPTH_LIMIT,
}

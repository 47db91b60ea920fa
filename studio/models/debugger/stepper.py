"""The cursor of the search debugger.

The recorded search is run again to its end, off the UI thread, and reported as ever larger
snapshots. Stepping either way then only moves a number.
"""

import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Final, NamedTuple

from goap.history.moment import Choice
from goap.model.domain import Domain
from goap.search.heuristics.table import Heuristic
from goap.search.record import ALGORITHM
from goap.search.result import Plan
from studio.models.debugger.breakpoints import SearchBreakpoint, SearchBreakpoints
from studio.models.debugger.problem import SteppedProblem
from studio.models.debugger.snapshot import SearchPosition, SearchSnapshot
from studio.models.debugger.stats import SearchStats
from studio.models.debugger.tree import NEVER, SortOrder, TreeStep
from studio.models.jobs import CancelToken
from studio.models.notifier import Notifier, Topic

SPEEDS: Final = (1, 2, 5, 20, 100, 1_000, 10_000, 100_000)
"""In steps a second."""

_JOB: Final = "Searching"
_FIRST_SNAPSHOT, _GROWTH = 500, 8
"""A snapshot costs as much as the trace is long, so each is this many times the last."""
_END: Final = sys.maxsize


class _Motion(NamedTuple):
    """The cursor moves by itself: from step `origin` at the time `began`."""

    origin: int
    began: float
    speed: int | None
    """None is as fast as it can."""


class Stepper:
    def __init__(self, host: Notifier) -> None:
        self._host = host
        self.problem: SteppedProblem | None = None
        self.position: SearchPosition | None = None
        self.selected_node: int | None = None
        """A node that the user chose to look at, in place of the step's own."""
        self.breakpoints = SearchBreakpoints()
        self.hit: SearchBreakpoint | None = None
        """The breakpoint that stopped the cursor where it is."""
        self.stats = SearchStats(host)
        self.goal: str | None = None
        """Step this goal's search, if the choice made one, in place of the winner's."""
        self.speed = SPEEDS[1]
        self.sort_orders = {"open": SortOrder(), "closed": SortOrder()}
        self.shows_overview = False
        """The tree is shown whole, and not as cards."""
        self.initial_step = 1
        """Where the cursor starts on the next search."""
        self._preferred: dict[str, Any] = {}
        """The user's heuristic and direction. They carry over to any search but a game's."""
        self._before: tuple[SteppedProblem, int] | None = None
        """What was stepped, and where, until it was varied."""
        self._motion: _Motion | None = None
        self._wanted = 0
        """Where the cursor is to be, once the search has got that far."""

    @property
    def step(self) -> TreeStep | None:
        """The cursor, within the run that it is in."""
        return self.position.step if self.position else None

    @property
    def node(self) -> int:
        return (
            self.selected_node
            if self.selected_node is not None
            else self.step.node
            if self.step
            else 0
        )

    @property
    def is_moving(self) -> bool:
        return self._motion is not None

    @property
    def matches_record(self) -> bool | None:
        """Whether this search ended as the recorded one did; None until it has ended."""
        result = self.position.search.result if self.position else None
        if result is None or self.problem is None:
            return None
        return self.problem.record.matches(result)

    @property
    def cannot_repeat(self) -> bool:
        """Another version of the planner made the record, and today's search differs from it."""
        problem = self.problem
        if problem is None or problem.is_varied or problem.record.algorithm == ALGORITHM:
            return False
        return self.matches_record is False

    @property
    def result(self) -> Plan | None:
        """How the search ends. Only the record knows if `nearest` kept a game from a proof."""
        if self.problem and not self.problem.is_varied and self.matches_record:
            recorded = self.problem.record.result
            if recorded and recorded.bound is not None:
                return recorded
        return self.position.search.result if self.position else None

    # Which search

    def load(self, domain: Domain, choice: Choice | None) -> None:
        """Step the search that made `choice`, unless it is being stepped already."""
        record = choice.searches.get(self.goal or "", choice.search) if choice else None
        if choice is None or record is None:
            self._begin(None)
        elif self.problem is None or self.problem.record is not record:
            problem = SteppedProblem.of(domain, choice, record)
            self.stats.clear()
            self._begin(problem if problem.from_game else replace(problem, **self._preferred))

    def reset(self) -> None:
        self._begin(None)
        self._preferred, self.goal, self.shows_overview = {}, None, False
        self._before = None
        self.breakpoints.enabled.clear()

    def vary(self, **fields: Any) -> None:
        """Search again with another `heuristic`, or `backward`."""
        if self.problem is not None:
            problem = replace(self.problem, **fields)
            if problem.heuristic not in problem.heuristics:
                problem = replace(problem, heuristic=Heuristic.HMAX)
            self._preferred |= fields
            self._before = self.problem, self._wanted
            self._begin(problem)
            self._host.show_status("")

    def search_from(self, node: int | None) -> None:
        """Start anew at a forward node; None returns to the first start."""
        if self.problem is None or self.step is None:
            return
        tree = self.step.tree
        if node is None:
            self._begin(replace(self.problem, state=None, prior_actions=()))
        else:
            trail = (*self.problem.prior_actions, *tree.actions_to(node))
            self._begin(replace(self.problem, state=tree.trace.state(node), prior_actions=trail))
        self._host.changed(Topic.SEARCH)

    # Where in it

    def can_move(self, direction: int) -> bool:
        if self.position is None:
            return False
        return not self.position.is_last if direction > 0 else self.position.number > 0

    def move(self, steps: int) -> None:
        if self.position is not None:
            self.go_to(self.position.number + steps)

    def go_to_run_step(self, number: int, select: int | None = None) -> None:
        """To a step of the present run, by that run's own count."""
        if self.position is not None:
            self.go_to(self.position.step_in_search(number), select)

    def run_to_end(self) -> None:
        self.go_to(_END)

    def run_to(self, node: int) -> None:
        """To the step that expands it; if none does, to the one that made it."""
        if self.step is not None:
            tree = self.step.tree
            taken = tree.expanded_at[node] != NEVER
            at = int((tree.expanded_at if taken else tree.created_at)[node])
            self.go_to_run_step(at, select=None if taken else node)

    def go_to(self, number: int, select: int | None = None) -> None:
        if self.position is not None:
            self._wanted, self._motion, self.hit = max(number, 0), None, None
            self._show(self.position.search)
            self.selected_node = select
            self._host.changed(Topic.SEARCH)

    def select_node(self, node: object) -> None:
        """A node that does not exist yet is run to."""
        if isinstance(node, int) and self.step is not None and node >= self.step.size:
            self.run_to(node)
            return
        self.selected_node = node if isinstance(node, int) else None
        self._host.changed(Topic.SEARCH)

    def run(self) -> None:
        """To the next breakpoint, or the end."""
        self._set_off(None)

    def play(self) -> None:
        """At `speed`, until a breakpoint; or pause, if it is moving."""
        self.move(0) if self.is_moving else self._set_off(self.speed)

    def set_speed(self, speed: int) -> None:
        self.speed = speed
        self._set_off(speed) if self.is_moving else self._host.changed(Topic.SEARCH)

    def poll(self) -> bool:
        """Move on, if it is playing or running. Says whether anything changed."""
        if self._motion is None or (at := self.position) is None:
            return False
        origin, began, speed = self._motion
        due = _END if speed is None else origin + 1 + int((time.monotonic() - began) * speed)
        until = min(due, at.search.steps)
        self._wanted, self.hit = self.breakpoints.scan(at.search, at.number, until)
        self._show(at.search)
        if self.hit or not self.can_move(1):
            self._motion = None
        return self.position is not at or not self.is_moving

    def set_overview(self, *, shown: bool) -> None:
        self.shows_overview = shown
        self._host.changed(Topic.SEARCH)

    def sort(self, kind: str, order: SortOrder) -> None:
        self.sort_orders[kind] = order
        self._host.changed(Topic.SEARCH)

    def add_breakpoint(self, point: SearchBreakpoint) -> None:
        self.breakpoints.enabled[point] = True
        self._host.changed(Topic.SEARCH)

    def _set_off(self, speed: int | None) -> None:
        if self.position is not None:
            self._motion, self.selected_node = (
                _Motion(self.position.number, time.monotonic(), speed),
                None,
            )
            self.poll()
            self._host.changed(Topic.SEARCH)

    def _begin(self, problem: SteppedProblem | None) -> None:
        self._host.jobs.cancel(_JOB)
        self.stats.clear(runs=problem is None)
        self.problem, self.position, self.selected_node, self._motion, self.hit = (
            problem,
            *[None] * 4,
        )
        if problem is not None:
            self._wanted, self.initial_step = self.initial_step, 1
            self._host.jobs.start(_JOB, partial(_snapshots, problem), self._show, self._failed)

    def _failed(self, why: str) -> None:
        """A variation that cannot be searched gives way to what it was made from."""
        if (problem := self.problem) is not None and problem.is_varied:
            before, self._before, self._preferred = self._before, None, {}
            same = before is not None and before[0].record is problem.record
            problem, self.initial_step = before if before and same else (problem.as_recorded(), 1)
            self._begin(problem)
        self._host.show_error(why)

    def _show(self, search: SearchSnapshot) -> None:
        old, new = self.position, SearchPosition(search, min(self._wanted, search.steps))
        if old is not None and old.step.tree.trace.kernel is not new.step.tree.trace.kernel:
            self.selected_node = None  # Each run numbers its own nodes.
        self.position = old if new == old else new


def _snapshots(problem: SteppedProblem, cancelled: CancelToken) -> Iterator[SearchSnapshot]:
    search, due = problem.search(), _FIRST_SNAPSHOT
    cancelled.on_cancel(search.cancel)
    while search.result is None:
        search.advance(due - search.expanded)
        yield SearchSnapshot(search)
        due *= _GROWTH

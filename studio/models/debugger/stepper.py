"""The search debugger's cursor: the step of the search that is being shown.

A background job runs the recorded search again to its end, and reports ever larger snapshots.
Stepping forward or back then only changes a step number.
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
"""The speeds that Play offers, in steps per second."""

_JOB: Final = "Searching"
_FIRST_SNAPSHOT_STEPS, _SNAPSHOT_GROWTH = 500, 8
"""A snapshot copies the whole search, so each waits for several times as many steps as the last."""
_END: Final = sys.maxsize


class _Motion(NamedTuple):
    """Where and when Play or Continue started, and how fast it moves."""

    start_step: int
    start_time: float
    speed: int | None
    """In steps per second. None is as fast as possible."""


class Stepper:
    """The state of the search debugger: which search it shows, and at which step."""

    def __init__(self, notifier: Notifier) -> None:
        self._notifier = notifier
        self.problem: SteppedProblem | None = None
        self.position: SearchPosition | None = None
        self.selected_node: int | None = None
        """The node that the user selected, or None to show the one just expanded."""
        self.breakpoints = SearchBreakpoints()
        self.hit: SearchBreakpoint | None = None
        """The breakpoint that stopped the cursor at its current step."""
        self.stats = SearchStats(notifier.jobs)
        self.goal: str | None = None
        """The goal whose search to show. If it was not searched, the chosen goal's is shown."""
        self.speed = SPEEDS[1]
        self.sort_orders = {"open": SortOrder(), "closed": SortOrder()}
        self.shows_overview = False
        """Whether the whole tree is shown in place of the cards."""
        self.initial_step = 1
        """The step at which the cursor starts in the next search."""
        self._preferred: dict[str, Any] = {}
        """The user's heuristic and direction. They apply to later searches, except a game's."""
        self._before_change: tuple[SteppedProblem, int] | None = None
        """The problem and step before the last `vary`, to return to if the new search fails."""
        self._motion: _Motion | None = None
        self._target_step = 0
        """The step to show as soon as the background search has reached it."""

    @property
    def step(self) -> TreeStep | None:
        """The cursor's position within the current run."""
        return self.position.step if self.position else None

    @property
    def node(self) -> int:
        """The node that the views show: the selected one, or else the one just expanded."""
        if self.selected_node is not None:
            return self.selected_node
        return self.step.node if self.step else 0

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
        """Whether the record is from another version of the planner, and this search differs."""
        problem = self.problem
        if problem is None or problem.is_varied or problem.record.algorithm == ALGORITHM:
            return False
        return self.matches_record is False

    @property
    def result(self) -> Plan | None:
        """The search's final result, or None until it has ended.

        The recorded result is preferred, as only it knows whether `nearest` left out any targets.
        """
        if self.problem and not self.problem.is_varied and self.matches_record:
            recorded = self.problem.record.result
            if recorded and recorded.bound is not None:
                return recorded
        return self.position.search.result if self.position else None

    # Choosing the search

    def load(self, domain: Domain, choice: Choice | None) -> None:
        """Load the search of `choice` for `goal`, or else for its plan, unless it is loaded."""
        record = choice.searches.get(self.goal or "", choice.search) if choice else None
        if choice is None or record is None:
            self._start(None)
        elif self.problem is None or self.problem.record is not record:
            problem = SteppedProblem.of(domain, choice, record)
            self.stats.clear()
            self._start(problem if problem.from_game else replace(problem, **self._preferred))

    def reset(self) -> None:
        """Unload the search, and forget the breakpoints and the user's choices."""
        self._start(None)
        self._preferred, self.goal, self.shows_overview = {}, None, False
        self._before_change = None
        self.breakpoints.enabled.clear()

    def vary(self, **fields: Any) -> None:
        """Search again with other values of `heuristic` or `backward`."""
        if self.problem is not None:
            problem = replace(self.problem, **fields)
            if problem.heuristic not in problem.heuristics:
                problem = replace(problem, heuristic=Heuristic.HMAX)
            self._preferred |= fields
            self._before_change = self.problem, self._target_step
            self._start(problem)
            self._notifier.show_status("")

    def search_from(self, node: int | None) -> None:
        """Search again from `node`'s state (forward only), or with None from the first start."""
        if self.problem is None or self.step is None:
            return
        tree = self.step.tree
        if node is None:
            self._start(replace(self.problem, state=None, prior_actions=()))
        else:
            actions = (*self.problem.prior_actions, *tree.actions_to(node))
            self._start(replace(self.problem, state=tree.trace.state(node), prior_actions=actions))
        self._notifier.changed(Topic.SEARCH)

    # Moving the cursor

    def can_move(self, direction: int) -> bool:
        if self.position is None:
            return False
        return not self.position.is_last if direction > 0 else self.position.number > 0

    def move(self, steps: int) -> None:
        if self.position is not None:
            self.go_to(self.position.number + steps)

    def go_to_run_step(self, number: int, select: int | None = None) -> None:
        """Go to a step of the current run, by that run's own numbering."""
        if self.position is not None:
            self.go_to(self.position.step_in_search(number), select)

    def run_to_end(self) -> None:
        self.go_to(_END)

    def run_to(self, node: int) -> None:
        """Go to the step that expands `node`, or if none does, to the step that creates it."""
        if self.step is not None:
            tree = self.step.tree
            is_expanded = tree.expanded_at[node] != NEVER
            at = int((tree.expanded_at if is_expanded else tree.created_at)[node])
            self.go_to_run_step(at, select=None if is_expanded else node)

    def go_to(self, number: int, select: int | None = None) -> None:
        """Stop playing, go to step `number` of the whole search, and select the node `select`."""
        if self.position is not None:
            self._target_step, self._motion, self.hit = max(number, 0), None, None
            self._update_position(self.position.search)
            self.selected_node = select
            self._notifier.changed(Topic.SEARCH)

    def select_node(self, node: object) -> None:
        """Select a node, or none. If the node does not exist yet at this step, run to it."""
        if isinstance(node, int) and self.step is not None and node >= self.step.size:
            self.run_to(node)
            return
        self.selected_node = node if isinstance(node, int) else None
        self._notifier.changed(Topic.SEARCH)

    def run(self) -> None:
        """Move as fast as possible to the next breakpoint, or to the end."""
        self._start_moving(None)

    def play(self) -> None:
        """Start moving at `speed` until a breakpoint, or stop if the cursor is already moving."""
        if self.is_moving:
            self.move(0)
        else:
            self._start_moving(self.speed)

    def set_speed(self, speed: int) -> None:
        self.speed = speed
        if self.is_moving:
            self._start_moving(speed)
        else:
            self._notifier.changed(Topic.SEARCH)

    def poll(self) -> bool:
        """Advance the cursor if it is playing or running. Return True if anything changed."""
        if self._motion is None or (at := self.position) is None:
            return False
        start_step, start_time, speed = self._motion
        elapsed = time.monotonic() - start_time
        due = _END if speed is None else start_step + 1 + int(elapsed * speed)
        until = min(due, at.search.steps)
        self._target_step, self.hit = self.breakpoints.scan(at.search, at.number, until)
        self._update_position(at.search)
        if self.hit or not self.can_move(1):
            self._motion = None
        return self.position is not at or not self.is_moving

    def set_overview(self, *, shown: bool) -> None:
        self.shows_overview = shown
        self._notifier.changed(Topic.SEARCH)

    def sort(self, kind: str, order: SortOrder) -> None:
        """Set the order of the `open` or the `closed` list."""
        self.sort_orders[kind] = order
        self._notifier.changed(Topic.SEARCH)

    def add_breakpoint(self, point: SearchBreakpoint) -> None:
        self.breakpoints.enabled[point] = True
        self._notifier.changed(Topic.SEARCH)

    def _start_moving(self, speed: int | None) -> None:
        if self.position is not None:
            self._motion = _Motion(self.position.number, time.monotonic(), speed)
            self.selected_node = None
            self.poll()
            self._notifier.changed(Topic.SEARCH)

    def _start(self, problem: SteppedProblem | None) -> None:
        self._notifier.jobs.cancel(_JOB)
        self.stats.clear(runs=problem is None)
        self.problem = problem
        self.position = self.selected_node = self._motion = self.hit = None
        if problem is not None:
            self._target_step, self.initial_step = self.initial_step, 1
            work = partial(_snapshots, problem)
            self._notifier.jobs.start(_JOB, work, self._update_position, self._on_failure)

    def _on_failure(self, error: str) -> None:
        """Report the error. If the user's change caused it, return to the previous search."""
        if (problem := self.problem) is not None and problem.is_varied:
            before, self._before_change, self._preferred = self._before_change, None, {}
            same = before is not None and before[0].record is problem.record
            problem, self.initial_step = before if before and same else (problem.as_recorded(), 1)
            self._start(problem)
        self._notifier.show_error(error)

    def _update_position(self, search: SearchSnapshot) -> None:
        old, new = self.position, SearchPosition(search, min(self._target_step, search.steps))
        if old is not None and old.step.tree.trace.kernel is not new.step.tree.trace.kernel:
            self.selected_node = None  # Each run numbers its own nodes.
        self.position = old if new == old else new


def _snapshots(problem: SteppedProblem, cancelled: CancelToken) -> Iterator[SearchSnapshot]:
    search, due = problem.search(), _FIRST_SNAPSHOT_STEPS
    cancelled.on_cancel(search.cancel)
    while search.result is None:
        search.advance(due - search.expanded)
        yield SearchSnapshot(search)
        due *= _SNAPSHOT_GROWTH

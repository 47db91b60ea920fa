"""Plans for every pair of values of two facts, to show where each goal wins."""

from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Final, NamedTuple, TypeAlias

from goap.analysis.axes import Axis
from goap.analysis.parallel import run_in_order
from goap.errors import GoapError
from goap.expr.values import Value
from goap.model.domain import Domain, Limits
from goap.model.state import NO_CONTEXT, Context
from goap.search.options import AGENT_MAX_EXPANSIONS
from goap.search.problem import Cancelled, PlanningProblem, WhatIf, never_cancelled, run_cancellable
from goap.search.result import Plan

_UNCHANGED: Final = WhatIf()


class Cell(NamedTuple):
    """The decision for one pair of values in a sweep."""

    plan: Plan
    """The winning goal's plan. If there is none, this is false, and its status is `NO_GOAL` if no
    goal is relevant and unmet; any other status says why its `goal` has no plan."""
    blocked: str | None = None
    """A goal that has a higher priority than the winner, but no plan."""
    undecided: str | None = None
    """A goal whose search was inconclusive under the sweep's limit. An agent has a higher limit,
    so it might choose another goal or find a cheaper plan."""


Row: TypeAlias = tuple[Cell, ...]


@dataclass(frozen=True, slots=True)
class Sweep:
    """The result of `sweep`: a grid with one decision for each pair of values."""

    x: Axis
    y: Axis
    rows: tuple[Row, ...]
    """`rows[j][i]` is for `x.values[i]` and `y.values[j]`."""
    assumed: tuple[str, ...] = ()
    """The callables whose answers were guessed. Rows that ran in other processes do not count."""

    def values_at(self, i: int, j: int) -> dict[str, Value]:
        """Return the values of the two facts in column `i` and row `j`, by name."""
        return {self.x.fact: self.x.values[i], self.y.fact: self.y.values[j]}


def sweep(
    domain: Domain,
    x: Axis,
    y: Axis,
    what_if: WhatIf = _UNCHANGED,
    *,
    base: PlanningProblem | None = None,
    context: Context = NO_CONTEXT,
    executor: Executor | None = None,
    max_expansions: int = AGENT_MAX_EXPANSIONS,
    cancelled: Cancelled = never_cancelled,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Sweep:
    """Choose a goal and plan for every pair of values on the axes `x` and `y` (see `axis_of`).

    Everything else is as in the domain, or in an agent's recorded problem `base`, with `what_if`
    applied. Callables are given `context`, unless `base` has their answers. A search stops at
    `max_expansions`, or at a default agent's limit if that is lower.

    Each row is one task for `executor`, or runs on the calling thread if there is none.
    `progress(done, total)` is called on the calling thread after each row. Once `cancelled()`
    returns True, rows that have not started are dropped and `CancelledError` is raised.
    """
    if x.fact == y.fact:
        raise GoapError(f"a sweep needs two facts, but was given '{x.fact}' twice")
    problem = what_if.apply(base or domain)
    options = problem.options
    if limit_lowered := max_expansions < (options.limits.max_expansions or 0):
        options = replace(options, limits=Limits(max_expansions))
    context = problem.context if base else context
    problem = replace(problem, options=options, context=context)
    tasks = [partial(_plan_row, problem, limit_lowered, x, {y.fact: value}) for value in y.values]
    rows: list[Row] = []
    with closing(run_in_order(tasks, executor, cancelled)) as results:
        for row in results:
            rows.append(row)
            progress(len(rows), len(tasks))
    return Sweep(x, y, tuple(rows), problem.assumed)


def _plan_row(
    problem: PlanningProblem,
    limit_lowered: bool,
    x: Axis,
    y: dict[str, Value],
    cancelled: Cancelled,
) -> Row:
    start, context = problem.state, problem.context
    states = (start.replace(y | {x.fact: value}, context) for value in x.values)
    return tuple(
        _plan_cell(replace(problem, state=state), limit_lowered, cancelled) for state in states
    )


def _plan_cell(problem: PlanningProblem, limit_lowered: bool, cancelled: Cancelled) -> Cell:
    """Make the decision for one cell. `limit_lowered` means an agent would search longer."""
    selection = run_cancellable(problem.start_selection(goal_only=True), cancelled)
    if limit_lowered and (stopped := selection.inconclusive):
        return Cell(selection.plan, undecided=stopped[0])
    return Cell(selection.plan, next((row.goal for row in selection.run().blocked), None))

"""Which goal wins, and what its plan costs, across the ranges of two facts."""

import pickle
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, wait
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Final, NamedTuple, TypeAlias

from goap.analysis.axes import Axis
from goap.errors import CancelledError, GoapError
from goap.expr.values import Value
from goap.model.domain import Domain, Limits
from goap.model.state import NO_CONTEXT, Context
from goap.search.options import AGENT_MAX_EXPANSIONS
from goap.search.problem import Cancelled, PlanningProblem, WhatIf, never_cancelled, run_cancellable
from goap.search.result import Plan

_POLL_SECONDS: Final = 0.05
_UNCHANGED: Final = WhatIf()


class Cell(NamedTuple):
    plan: Plan
    """A true one has the winning `goal` and its `cost`. A false one has the status `NO_GOAL` if no
    goal is relevant and unmet there; any other status says why its `goal` has no plan."""
    blocked: str | None = None
    """A goal of higher priority than the winner's, which has no plan there."""
    undecided: str | None = None
    """A goal whose search was cut short by the sweep's limit, which is lower than an agent's.
    An agent might then choose otherwise, or find a cheaper plan."""


Row: TypeAlias = tuple[Cell, ...]


@dataclass(frozen=True, slots=True)
class Sweep:
    x: Axis
    y: Axis
    rows: tuple[Row, ...]
    """`rows[j][i]` is for `x.values[i]` and `y.values[j]`."""
    assumed: tuple[str, ...] = ()
    """The callables that were asked what the `base` does not record, in this process."""

    def values_at(self, i: int, j: int) -> dict[str, Value]:
        """The two facts' values in a cell."""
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
    """Plan in every pair of the axes' values (see `axis_of`), with all else as in `what_if`.

    Each row is one task for `executor`; with none, the work is done on the calling thread.
    `progress` is told, on that thread, how many rows are done out of how many. No search goes
    past `max_expansions`, or past a default agent's limit. Once `cancelled()` is true, rows that
    have not begun are withdrawn and `CancelledError` is raised. `context` is for callables;
    or `base` is an agent's problem, with their recorded answers.
    """
    if x.fact == y.fact:
        raise GoapError(f"a sweep needs two facts, but was given '{x.fact}' twice")
    situation = what_if.apply(base or domain)
    options = situation.options
    if hasty := max_expansions < (options.limits.max_expansions or 0):
        options = replace(options, limits=Limits(max_expansions))
    context = situation.context if base else context
    situation = replace(situation, options=options, context=context)
    tasks = [partial(_row, situation, hasty, x, {y.fact: value}) for value in y.values]
    if executor is None:
        results = ((at, task(cancelled)) for at, task in enumerate(tasks))
    else:
        results = _farmed_out(tasks, executor, cancelled)
    rows: dict[int, Row] = {}
    with closing(results):
        for at, row in results:
            rows[at] = row
            progress(len(rows), len(tasks))
    return Sweep(x, y, tuple(rows[at] for at in range(len(tasks))), situation.assumed)


def _row(
    situation: PlanningProblem,
    hasty: bool,
    x: Axis,
    y: dict[str, Value],
    cancelled: Cancelled = never_cancelled,
) -> Row:
    start, context = situation.state, situation.context
    states = (start.replace(y | {x.fact: value}, context) for value in x.values)
    return tuple(_cell(replace(situation, state=state), hasty, cancelled) for state in states)


def _cell(situation: PlanningProblem, hasty: bool, cancelled: Cancelled) -> Cell:
    """`hasty` says that the limit on expansions is the sweep's, and not an agent's."""
    selection = run_cancellable(situation.start_selection(goal_only=True), cancelled)
    if hasty and (stopped := selection.inconclusive):
        return Cell(selection.plan, undecided=stopped[0])
    return Cell(selection.plan, next((row.goal for row in selection.run().blocked), None))


def _farmed_out(
    tasks: Sequence[Callable[[], Row]], executor: Executor, cancelled: Cancelled
) -> Generator[tuple[int, Row], None, None]:
    pending = {executor.submit(task): at for at, task in enumerate(tasks)}
    try:
        while pending:
            if cancelled():
                raise CancelledError("the sweep was cancelled")
            for future in wait(pending, _POLL_SECONDS, FIRST_COMPLETED).done:
                yield pending.pop(future), future.result()
    except (pickle.PicklingError, AttributeError) as error:  # The second is for a local function.
        if "pickle" not in str(error):
            raise
        advice = "define its callables at the top of a module, or use threads"
        raise GoapError(f"the domain cannot go to another process: {error}; {advice}") from error
    finally:
        for future in pending:
            future.cancel()

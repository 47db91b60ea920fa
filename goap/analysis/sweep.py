"""Which goal wins, and what its plan costs, across the ranges of two facts."""

import pickle
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, wait
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Final, TypeAlias

from goap.analysis.axes import Axis
from goap.analysis.whatif import Cancelled, Situation, WhatIf, never
from goap.model.domain import Domain, Limits
from goap.model.errors import CancelledError, GoapError
from goap.model.state import NO_CONTEXT, Context
from goap.model.values import Value
from goap.search.result import Plan

_POLL_SECONDS: Final = 0.05
_UNCHANGED: Final = WhatIf()

Row: TypeAlias = tuple[Plan, ...]


@dataclass(frozen=True, slots=True)
class Sweep:
    x: Axis
    y: Axis
    rows: tuple[Row, ...]
    """`rows[j][i]` is the plan at `x.values[i]` and `y.values[j]`.

    A true plan has the winning `goal` and its `cost`. A false one has the status `NO_GOAL` if no
    goal is relevant and unmet there; any other status says why its `goal` has no plan.
    """

    def values_at(self, i: int, j: int) -> dict[str, Value]:
        """The two facts' values in a cell."""
        return {self.x.fact: self.x.values[i], self.y.fact: self.y.values[j]}


def sweep(
    domain: Domain,
    x: Axis,
    y: Axis,
    what_if: WhatIf = _UNCHANGED,
    *,
    context: Context = NO_CONTEXT,
    executor: Executor | None = None,
    max_expansions: int = 10_000,
    cancelled: Cancelled = never,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Sweep:
    """Plan in every pair of the axes' values (see `axis_of`), with all else as in `what_if`.

    Each row is one task for `executor`; with none, the work is done on the calling thread.
    `progress` is told, on that thread, how many rows are done out of how many. No search goes
    past `max_expansions`, or past the domain's own limit. Once `cancelled()` is true, rows that
    have not begun are withdrawn and `CancelledError` is raised. `context` is for callables.
    """
    if x.fact == y.fact:
        raise GoapError(f"a sweep needs two facts, but was given '{x.fact}' twice")
    situation = what_if.applied_to(domain)
    own = domain.limits.max_expansions
    limits = Limits(max_expansions if own is None else min(own, max_expansions))
    options = replace(situation.options, limits=limits)
    situation = replace(situation, options=options, context=context)
    tasks = [partial(_row, situation, x, {y.fact: value}) for value in y.values]
    if executor is None:
        results = ((at, task(cancelled)) for at, task in enumerate(tasks))
    else:
        results = _farmed_out(tasks, executor, cancelled)
    rows: dict[int, Row] = {}
    with closing(results):
        for at, row in results:
            rows[at] = row
            progress(len(rows), len(tasks))
    return Sweep(x, y, tuple(rows[at] for at in range(len(tasks))))


def _row(situation: Situation, x: Axis, y: dict[str, Value], cancelled: Cancelled = never) -> Row:
    states = (situation.state.replace(y | {x.fact: value}) for value in x.values)
    return tuple(replace(situation, state=state).plan(cancelled) for state in states)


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

"""Shows, on a terminal, that a long search is getting somewhere."""

import time
from typing import Final

from goap.model.domain import Domain
from goap.model.state import State
from goap.search.goal_selection import GoalSelection
from goap.search.options import Options
from goap.search.result import Plan
from goap.search.search import Search

_QUIET_SECONDS: Final = 0.3
_REDRAW_SECONDS: Final = 0.05


def plan_with_progress(domain: Domain, state: State, goal: str | None, options: Options) -> Plan:
    """What `goap.plan` gives, with a display on stderr if it takes a while."""
    if goal is None:
        selection = GoalSelection(domain, state, options)
        _watch(selection)
        return selection.run().plan
    search = Search(domain, state, goal, options)
    _watch(search)
    return search.run()


def _watch(work: Search | GoalSelection) -> None:
    if _advance_for(work, _QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task("")
        while not _advance_for(work, _REDRAW_SECONDS):
            search = work if isinstance(work, Search) else [*work.searches.values()][-1]
            done, limit = search.expanded, search.options.limits.max_expansions
            progress.update(bar, description=_summary(search), completed=done, total=limit)


def _advance_for(work: Search | GoalSelection, seconds: float) -> bool:
    """Work for about this long, in slices that double. True once the work is done."""
    deadline = time.perf_counter() + seconds
    expansions = 64
    while work.advance(expansions) is None:
        if time.perf_counter() > deadline:
            return False
        expansions *= 2
    return True


def _summary(search: Search) -> str:
    trace = search.trace
    f = trace.node(trace.expansion(trace.steps).node if trace.steps else 0).f
    return f"{search.goal}: {search.expanded:,} expanded, {len(trace):,} nodes, f {f:g}"

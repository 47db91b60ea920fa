"""Shows, on a terminal, that a long search is getting somewhere."""

import sys
import time
from typing import Final

from goap.search.choice import Deliberation
from goap.search.decision import Decision
from goap.search.result import Plan
from goap.search.search import Search

_QUIET_SECONDS: Final = 0.3
_SLICE_SECONDS: Final = 0.05


def run_with_progress(work: Search | Deliberation) -> Plan | Decision:
    """`work.run()`, with a display on stderr if that is a terminal and the work takes a while."""
    if sys.stderr.isatty() and not _advance_for(work, _QUIET_SECONDS):
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

        columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
            bar = progress.add_task("")
            while not _advance_for(work, _SLICE_SECONDS):
                search = work if isinstance(work, Search) else [*work.searches.values()][-1]
                limit = search.options.limits.max_expansions
                progress.update(
                    bar, description=_summary(search), completed=search.expanded, total=limit
                )
    return work.run()


def _advance_for(work: Search | Deliberation, seconds: float) -> bool:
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

"""Shows, on a terminal, that a long search is getting somewhere."""

import time
from typing import Final

from goap.explain.phrases import rounded
from goap.model.values import MICRO
from goap.search.goal_selection import GoalSelection
from goap.search.result import Plan
from goap.search.search import Search

_QUIET_SECONDS: Final = 0.3
_REDRAW_SECONDS: Final = 0.05


def plan_with_progress(selection: GoalSelection) -> Plan:
    """The selection's plan, with a display on stderr if it takes a while."""
    _watch(selection)
    return selection.plan


def _watch(work: GoalSelection) -> None:
    if _advance_for(work, _QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task("")
        while not _advance_for(work, _REDRAW_SECONDS):
            goal, search = [*work.searches.items()][-1]
            done, limit = search.expanded, search.options.limits.max_expansions
            progress.update(bar, description=_summary(goal, search), completed=done, total=limit)


def _advance_for(work: GoalSelection, seconds: float) -> bool:
    """Work for about this long, in slices that double. True once the work is done."""
    deadline = time.perf_counter() + seconds
    expansions = 64
    while work.advance(expansions) is None:
        if time.perf_counter() > deadline:
            return False
        expansions *= 2
    return True


def _summary(goal: str, search: Search) -> str:
    """`Build: 4,096 expanded, phase improve, best cost 334, bound 310`."""
    parts = [f"{search.expanded:,} expanded", f"phase {search.turns[-1].phase}"]
    if search.improvements:
        parts.append(f"best cost {rounded(search.improvements[-1].cost / MICRO)}")
    if bound := search.bounds[-1][1]:
        parts.append(f"bound {rounded(bound / MICRO)}")
    return f"{goal}: {', '.join(parts)}"

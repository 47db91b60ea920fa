"""What is worked out about a whole search when a view first asks: shape, profile and rivals."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from goap.explain.profile import SearchProfile, profile_search
from goap.model.targets import split_variant
from goap.search.heuristics.table import Heuristic
from goap.search.options import DEFAULT_MAX_EXPANSIONS
from goap.search.result import Plan
from studio.models.debugger.problem import SteppedProblem
from studio.models.debugger.snapshot import SearchSnapshot
from studio.models.debugger.tree import IntArray, SearchTree, sums_along_paths
from studio.models.jobs import CancelToken
from studio.models.notifier import BackgroundResult, Notifier

# MERGED: The whole tree from afar: a column for each depth, as tall as that depth is crowded.


@dataclass(frozen=True, eq=False)
class TreeLayout:
    """Within a column, nodes are in their parents' order, so no two branches cross."""

    depth: IntArray
    """A repeated action counts once."""
    height: NDArray[np.float32]
    """Of each node, from 0 at the top to 1."""
    counts: IntArray
    """How many nodes there are at each depth."""

    @classmethod
    def of(cls, tree: SearchTree) -> "TreeLayout":
        depth, size = tree.level, len(tree.parent)
        counts = np.bincount(depth)
        in_order = np.argsort(depth.astype(np.int64) * size + _places(tree.parent))
        rank = np.empty(size, np.float32)
        rank[in_order] = np.arange(size) - np.repeat(np.cumsum(counts) - counts, counts)
        # The square root keeps narrow columns visible beside wide ones.
        pitch = (1 / np.sqrt(counts * float(counts.max()))).astype(np.float32)
        middle = ((counts - 1) / 2).astype(np.float32)
        return cls(depth, 0.5 + (rank - middle[depth]) * pitch[depth], counts)

    def nearest(self, depth: int, height: float) -> int:
        nodes = np.flatnonzero(self.depth == min(max(depth, 0), len(self.counts) - 1))
        return int(nodes[np.abs(self.height[nodes] - height).argmin()])


def _places(parent: IntArray) -> IntArray:
    """Each node's number in a depth-first walk. Siblings are neighbours in a trace."""
    size, above = len(parent), parent
    below = np.ones(size)
    while len(lower := np.flatnonzero(above >= 0)):
        below += np.bincount(above[lower], below[lower], size)
        above = np.where(above >= 0, above[above], above)
    before = (np.cumsum(below) - below).astype(np.int64)
    eldest = np.where(np.diff(parent, prepend=-2) != 0, np.arange(size), 0)
    own = before - before[np.maximum.accumulate(eldest)] + 1
    own[0] = 0
    return sums_along_paths(parent, own)


SECONDS_PER_HEURISTIC: Final = 5.0
"""A heuristic is given this much of the processor's time in the comparison."""
_SLICE: Final = 200


class HeuristicRun(NamedTuple):
    """One heuristic on the problem."""

    heuristic: Heuristic
    result: Plan | None
    """None if it ran out of time."""
    expanded: int
    seconds: float


class SearchStats:
    def __init__(self, host: Notifier) -> None:
        self._shape: BackgroundResult[TreeLayout] = BackgroundResult(host, "Drawing the search")
        self._profile: BackgroundResult[SearchProfile] = BackgroundResult(host, "Profiling")
        self._runs: BackgroundResult[tuple[HeuristicRun, ...]] = BackgroundResult(
            host, "Comparing heuristics"
        )

    def layout(self, tree: SearchTree) -> TreeLayout | None:
        return self._shape.get(tree, lambda _: iter([TreeLayout.of(tree)]))

    def profile(self, problem: SteppedProblem, search: SearchSnapshot) -> SearchProfile | None:
        """None, too, while the search goes on."""
        if (result := search.result) is None:
            return None

        def declared_as(name: str) -> str:
            actions = problem.domain.actions
            return name.partition("(")[0] if name in actions else split_variant(name, actions)[0]

        work = partial(profile_search, [tree.trace for tree in search.trees], result, declared_as)
        return self._profile.get(search, lambda cancelled: iter([work(cancelled)]))

    def heuristic_runs(self, problem: SteppedProblem) -> tuple[HeuristicRun, ...]:
        """Those that have ended so far."""
        key = id(problem.record), problem.backward, problem.prior_actions
        return self._runs.get(key, partial(_compared, problem)) or ()

    def clear(self, *, runs: bool = True) -> None:
        self._shape.clear()
        self._profile.clear()
        if runs:
            self._runs.clear()


def _compared(
    problem: SteppedProblem, cancelled: CancelToken
) -> Iterator[tuple[HeuristicRun, ...]]:
    runs: tuple[HeuristicRun, ...] = ()
    limit = problem.record.options.limits.max_expansions or DEFAULT_MAX_EXPANSIONS
    for heuristic in problem.heuristics:
        rival = replace(problem, heuristic=heuristic)
        search = rival.search(min(limit, 10 * DEFAULT_MAX_EXPANSIONS))
        cancelled.on_cancel(search.cancel)
        spent = 0.0
        while search.result is None and spent < SECONDS_PER_HEURISTIC:
            if cancelled():
                return
            began = time.thread_time()
            search.advance(_SLICE + search.expanded // 8)
            spent += time.thread_time() - began
        yield (runs := (*runs, HeuristicRun(heuristic, search.result, search.expanded, spent)))

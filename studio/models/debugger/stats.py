"""Data about a whole search that is computed in the background when a view first needs it."""

import sys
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
from studio.models.jobs import BackgroundResult, CancelToken, Jobs, single_result

SECONDS_PER_HEURISTIC: Final = 5.0
"""The processor time that each heuristic gets in the comparison."""
_MIN_EXPANSIONS_PER_SLICE: Final = 200
_clock: Final = time.perf_counter if sys.platform == "win32" else time.thread_time
"""A thread's own time leaves out its waits, but on Windows it moves in steps of 16 ms."""


@dataclass(frozen=True, eq=False)
class TreeLayout:
    """The position of every node in the picture of the whole tree, with one column for each depth.

    Within a column, nodes are in the order of their parents, so no two branches cross.
    """

    depth: IntArray
    """Each node's column. A move that repeats an action counts as one level."""
    height: NDArray[np.float32]
    """Each node's vertical position, from 0 at the top to 1 at the bottom."""
    counts: IntArray
    """The number of nodes in each column."""

    @classmethod
    def of(cls, tree: SearchTree) -> "TreeLayout":
        depth, size = tree.level, len(tree.parent)
        counts = np.bincount(depth)
        in_order = np.argsort(depth.astype(np.int64) * size + _depth_first_numbers(tree.parent))
        rank = np.empty(size, np.float32)
        rank[in_order] = np.arange(size) - np.repeat(np.cumsum(counts) - counts, counts)
        # The square root keeps narrow columns visible beside wide ones.
        spacing = (1 / np.sqrt(counts * float(counts.max()))).astype(np.float32)
        middle = ((counts - 1) / 2).astype(np.float32)
        return cls(depth, 0.5 + (rank - middle[depth]) * spacing[depth], counts)

    def nearest(self, depth: int, height: float) -> int:
        """Return the node in column `depth` that is nearest to `height`."""
        nodes = np.flatnonzero(self.depth == min(max(depth, 0), len(self.counts) - 1))
        return int(nodes[np.abs(self.height[nodes] - height).argmin()])


class HeuristicRun(NamedTuple):
    """The result of searching the problem with one heuristic."""

    heuristic: Heuristic
    result: Plan | None
    """None if the search ran out of time."""
    expanded: int
    seconds: float


class SearchStats:
    """Computes a search's tree layout, profile and comparison of heuristics in background jobs."""

    def __init__(self, jobs: Jobs) -> None:
        self._layout = BackgroundResult[TreeLayout](jobs, "Drawing the search")
        self._profile = BackgroundResult[SearchProfile](jobs, "Profiling")
        self._runs = BackgroundResult[tuple[HeuristicRun, ...]](jobs, "Comparing heuristics")

    def layout(self, tree: SearchTree) -> TreeLayout | None:
        """Return the layout of `tree`, or None while it is being computed."""
        return self._layout.get(tree, single_result(TreeLayout.of, tree))

    def profile(self, problem: SteppedProblem, search: SearchSnapshot) -> SearchProfile | None:
        """Return which actions and facts make the search large, or None until computed."""
        if (result := search.result) is None:
            return None

        def declared_as(name: str) -> str:
            actions = problem.domain.actions
            return name.partition("(")[0] if name in actions else split_variant(name, actions)[0]

        work = partial(profile_search, [tree.trace for tree in search.trees], result, declared_as)
        return self._profile.get(search, lambda cancelled: iter([work(cancelled)]))

    def heuristic_runs(self, problem: SteppedProblem) -> tuple[HeuristicRun, ...]:
        """Start comparing the heuristics on `problem`, and return the results so far."""
        key = id(problem.record), problem.backward, problem.prior_actions
        return self._runs.get(key, partial(_compare_heuristics, problem)) or ()

    def clear(self, *, runs: bool = True) -> None:
        """Discard the layout and the profile, and if `runs`, the comparison of heuristics."""
        self._layout.clear()
        self._profile.clear()
        if runs:
            self._runs.clear()


def _depth_first_numbers(parent: IntArray) -> IntArray:
    """Return each node's number in a depth-first walk. Siblings must have consecutive ids."""
    size, ancestor = len(parent), parent
    subtree_size = np.ones(size)
    while len(descendants := np.flatnonzero(ancestor >= 0)):
        subtree_size += np.bincount(ancestor[descendants], subtree_size[descendants], size)
        ancestor = np.where(ancestor >= 0, ancestor[ancestor], ancestor)
    before = (np.cumsum(subtree_size) - subtree_size).astype(np.int64)
    first_sibling = np.where(np.diff(parent, prepend=-2) != 0, np.arange(size), 0)
    offset = before - before[np.maximum.accumulate(first_sibling)] + 1
    offset[0] = 0
    return sums_along_paths(parent, offset)


def _compare_heuristics(
    problem: SteppedProblem, cancelled: CancelToken
) -> Iterator[tuple[HeuristicRun, ...]]:
    """Search with each heuristic in turn. After each one, yield all the results so far."""
    runs: tuple[HeuristicRun, ...] = ()
    limit = problem.record.options.limits.max_expansions or DEFAULT_MAX_EXPANSIONS
    limit = min(limit, 10 * DEFAULT_MAX_EXPANSIONS)
    for heuristic in problem.heuristics:
        search = replace(problem, heuristic=heuristic).search(limit)
        cancelled.on_cancel(search.cancel)
        spent = 0.0
        while search.result is None and spent < SECONDS_PER_HEURISTIC:
            if cancelled():
                return
            started = _clock()
            search.advance(_MIN_EXPANSIONS_PER_SLICE + search.expanded // 8)
            spent += _clock() - started
        yield (runs := (*runs, HeuristicRun(heuristic, search.result, search.expanded, spent)))

"""What is worked out about a whole search when a view first asks: shape, profile and rivals."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Final, NamedTuple

from goap.explain.profile import Profile, profile_of
from goap.model.targets import split_variant
from goap.search.heuristics.table import Heuristic
from goap.search.options import DEFAULT_MAX_EXPANSIONS
from goap.search.result import Plan
from studio.models.debugger.problem import Problem
from studio.models.debugger.shape import Shape
from studio.models.debugger.snapshot import Snapshot
from studio.models.debugger.tree import Tree
from studio.models.deferred import Deferred
from studio.models.host import Host
from studio.models.jobs import Cancelled

PATIENCE_SECONDS: Final = 5.0
"""A heuristic is given this much of the processor's time in the comparison."""
_SLICE: Final = 200


class Run(NamedTuple):
    """One heuristic on the problem."""

    heuristic: Heuristic
    result: Plan | None
    """None if it ran out of time."""
    expanded: int
    seconds: float


class Study:
    def __init__(self, host: Host) -> None:
        self._shape: Deferred[Shape] = Deferred(host, "Drawing the search")
        self._profile: Deferred[Profile] = Deferred(host, "Profiling")
        self._runs: Deferred[tuple[Run, ...]] = Deferred(host, "Comparing heuristics")

    def shape(self, tree: Tree) -> Shape | None:
        return self._shape.get(tree, lambda _: iter([Shape.of(tree)]))

    def profile(self, problem: Problem, search: Snapshot) -> Profile | None:
        """None, too, while the search goes on."""
        if (result := search.result) is None:
            return None

        def declared_as(name: str) -> str:
            actions = problem.domain.actions
            return name.partition("(")[0] if name in actions else split_variant(name, actions)[0]

        work = partial(profile_of, [tree.trace for tree in search.trees], result, declared_as)
        return self._profile.get(search, lambda cancelled: iter([work(cancelled)]))

    def runs(self, problem: Problem) -> tuple[Run, ...]:
        """Those that have ended so far."""
        key = id(problem.record), problem.backward, problem.trail
        return self._runs.get(key, partial(_compared, problem)) or ()

    def forget(self, *, runs: bool = True) -> None:
        self._shape.forget()
        self._profile.forget()
        if runs:
            self._runs.forget()


def _compared(problem: Problem, cancelled: Cancelled) -> Iterator[tuple[Run, ...]]:
    runs: tuple[Run, ...] = ()
    limit = problem.record.options.limits.max_expansions or DEFAULT_MAX_EXPANSIONS
    for heuristic in problem.heuristics:
        rival = replace(problem, heuristic=heuristic)
        search = rival.search(min(limit, 10 * DEFAULT_MAX_EXPANSIONS))
        cancelled.then(search.cancel)
        spent = 0.0
        while search.result is None and spent < PATIENCE_SECONDS:
            if cancelled():
                return
            began = time.thread_time()
            search.advance(_SLICE + search.expanded // 8)
            spent += time.thread_time() - began
        yield (runs := (*runs, Run(heuristic, search.result, search.expanded, spent)))

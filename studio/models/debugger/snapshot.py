"""A copy of a search in progress, and a position in it.

A long search is made of several runs (A*, greedy search, beam searches), which can take turns. A
step is one expansion. The whole search numbers its steps, and each run also numbers its own.
"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from goap.explain.steps import PlanChange, plan_changes
from goap.search.kernel import DEAD_END
from goap.search.portfolio import Improvement, Phase
from goap.search.search import Search
from goap.search.trace import SearchNode
from studio.models.debugger.tree import SearchTree, TreeStep


class SearchStage(NamedTuple):
    """A range of consecutive expansions, all made by one run in one phase of the search."""

    phase: Phase
    run: int
    first: int
    last: int
    """`first` and `last` are step numbers of the whole search."""
    offset: int
    """Subtract this from a step number of the whole search to get the run's own number."""


class SearchSnapshot:
    """A copy of a paused or finished search, with a tree for each run. Costs are in millionths."""

    def __init__(self, search: Search) -> None:
        self.result, self.steps = search.result, search.expanded
        self.plans, self.bounds = tuple(search.improvements), tuple(search.bounds)
        turns = search.turns
        ends = [*(turn.steps_before for turn in turns[1:]), self.steps]
        self.stages = [
            SearchStage(phase, run, before + 1, last, before - run_before)
            for (phase, run, before, run_before), last in zip(turns, ends, strict=True)
            if last > before or not before
        ]
        self.trees = [self._tree(search, run) for run in range(len(search.runs))]
        self._changes: dict[int, list[PlanChange]] = {}

    @property
    def is_single_run(self) -> bool:
        """Whether the whole search is one run of A*."""
        return len(self.stages) == 1

    def changes(self, index: int) -> list[PlanChange]:
        """Return how `plans[index]` differs from the plan before it."""
        if index not in self._changes:
            self._changes[index] = plan_changes(self._path(index - 1), self._path(index))
        return self._changes[index]

    def _path(self, index: int) -> list[SearchNode]:
        tree = self.trees[self.plans[index].run]
        return tree.trace.path(next(reversed(tree.plan)))

    def _tree(self, search: Search, run: int) -> SearchTree:
        first_step = next((stage.first for stage in self.stages if stage.run == run), 0)
        ceiling = min(
            (plan.cost for plan in self.plans if plan.step < first_step), default=DEAD_END
        )
        number = next((n for n, plan in enumerate(self.plans, 1) if plan.run == run), None)
        return SearchTree(search.trace_of(run), ceiling, number)


@dataclass(frozen=True)
class SearchPosition:
    """The whole search as it was after `number` expansions."""

    search: SearchSnapshot
    number: int

    @cached_property
    def stage(self) -> SearchStage:
        stages = self.search.stages
        return stages[bisect_left(stages, self.number, key=lambda stage: stage.last)]

    @cached_property
    def step(self) -> TreeStep:
        """The tree of the run that made the latest expansion, as it was at this position."""
        return TreeStep(self.search.trees[self.stage.run], self.number - self.stage.offset)

    @property
    def is_last(self) -> bool:
        return self.search.result is not None and self.number == self.search.steps

    @property
    def plans(self) -> list[Improvement]:
        """The plans that were found up to this position."""
        return [plan for plan in self.search.plans if plan.step <= self.number]

    @property
    def best(self) -> int | None:
        """The cost of the cheapest plan found so far, or None if there is no plan yet."""
        return min((plan.cost for plan in self.plans), default=None)

    @property
    def bound(self) -> int:
        """The highest lower bound on a plan's cost that was proved so far."""
        return max(bound for step, bound in self.search.bounds if step <= self.number)

    def step_in_search(self, run_step: int) -> int:
        """Convert a step number of the current run to the nearest one of the whole search."""
        stages = [stage for stage in self.search.stages if stage.run == self.stage.run]
        stage = next((each for each in stages if run_step + each.offset <= each.last), stages[-1])
        return min(max(run_step + stage.offset, stage.first if stage.run else 0), stage.last)

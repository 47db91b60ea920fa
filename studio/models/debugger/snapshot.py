"""A whole search as far as it has got, with a tree for each run; and a position in it."""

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
    """Consecutive steps of one run in one phase: a `Turn` that expanded something."""

    phase: Phase
    run: int
    first: int
    last: int
    """Both are steps of the whole search."""
    offset: int
    """Subtract it from such a step to get the run's own."""


class SearchSnapshot:
    """A copy of a search that is paused or has ended. Costs are in millionths."""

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
        """Whether all of it is one run of A*."""
        return len(self.stages) == 1

    def changes(self, index: int) -> list[PlanChange]:
        """How one of `plans` differs from the one before it."""
        if index not in self._changes:
            self._changes[index] = plan_changes(self._path(index - 1), self._path(index))
        return self._changes[index]

    def _path(self, index: int) -> list[SearchNode]:
        tree = self.trees[self.plans[index].run]
        return tree.trace.path(next(reversed(tree.plan)))

    def _tree(self, search: Search, run: int) -> SearchTree:
        began = next((stage.first for stage in self.stages if stage.run == run), 0)
        ceiling = min((plan.cost for plan in self.plans if plan.step < began), default=DEAD_END)
        number = next((n for n, plan in enumerate(self.plans, 1) if plan.run == run), None)
        return SearchTree(search.trace_of(run), ceiling, number)


@dataclass(frozen=True)
class SearchPosition:
    """The whole search after `number` expansions."""

    search: SearchSnapshot
    number: int

    @cached_property
    def stage(self) -> SearchStage:
        stages = self.search.stages
        return stages[bisect_left(stages, self.number, key=lambda stage: stage.last)]

    @cached_property
    def step(self) -> TreeStep:
        """The same moment, in the run that made the latest expansion."""
        return TreeStep(self.search.trees[self.stage.run], self.number - self.stage.offset)

    @property
    def is_last(self) -> bool:
        return self.search.result is not None and self.number == self.search.steps

    @property
    def plans(self) -> list[Improvement]:
        """Those that were found by now."""
        return [plan for plan in self.search.plans if plan.step <= self.number]

    @property
    def best(self) -> int | None:
        return min((plan.cost for plan in self.plans), default=None)

    @property
    def bound(self) -> int:
        return max(bound for step, bound in self.search.bounds if step <= self.number)

    def step_in_search(self, run_step: int) -> int:
        """The step of the whole search that is, or is nearest to, a step of the present run."""
        own = [stage for stage in self.search.stages if stage.run == self.stage.run]
        stage = next((each for each in own if run_step + each.offset <= each.last), own[-1])
        return min(max(run_step + stage.offset, stage.first if stage.run else 0), stage.last)

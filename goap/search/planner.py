"""A task with its options settled: all of a search that serves from one start to the next."""

import threading
from collections.abc import Hashable
from dataclasses import replace
from typing import Final, cast

from goap.model.domain import Domain, Limits
from goap.model.errors import GoapError
from goap.model.state import Context, State
from goap.search.answers import Oracle
from goap.search.kernel import Kernel
from goap.search.options import DEFAULT_MAX_EXPANSIONS, Heuristic, Options
from goap.search.reference.astar import AStar, Space
from goap.search.reference.backward import BackwardSpace, check_reversible
from goap.search.reference.forward import ForwardSpace
from goap.search.reference.packed import Reader
from goap.search.task.task import Task

_MOST_KEPT: Final = 4096
"""Planners and tasks that one domain keeps; past this, the oldest are made again when needed."""
_lock: Final = threading.Lock()


class Planner:
    def __init__(self, task: Task, options: Options) -> None:
        self.task = task
        limits = options.limits.over(task.domain.limits).over(Limits(DEFAULT_MAX_EXPANSIONS))
        self.max_expansions = limits.max_expansions or 0
        self.max_depth = limits.max_depth
        if min(self.max_expansions, self.max_depth or 0) < 0:
            raise GoapError("max_expansions and max_depth cannot be negative")
        self.longest_plan = min(
            limit for limit in (self.max_expansions, self.max_depth) if limit is not None
        )
        if options.backward:
            check_reversible(task)
        self.heuristic = _resolved(task, options)
        self.options = replace(options, heuristic=self.heuristic, limits=limits)
        self.optimal = self.heuristic.admissible
        self.compiled = False

    @staticmethod
    def of(domain: Domain, goal: str, options: Options) -> "Planner":
        kept = domain.memo.setdefault(Planner, {})
        planner = kept.get((goal, options))
        if planner is None:
            for name in options.disabled:
                domain.action(name)
            task = kept.get((goal, options.disabled)) or Task(domain, goal, options.disabled)
            planner = Planner(task, options)
            _keep(kept, {(goal, options.disabled): task, (goal, options): planner})
        return cast(Planner, planner)

    def start(self, state: State, context: Context) -> tuple[Kernel, Oracle]:
        task = self.task
        began = context.start or state
        names = task.layout.names(state, began)
        packed = task.layout.pack(state, began, names)
        oracle = Oracle(task, state, names, context)
        if self.options.backward:
            reader = Reader(task, names, oracle)
            space: Space = BackwardSpace(
                task, self.heuristic, state, packed, reader, self.longest_plan
            )
            return AStar(space, task.formula, task.names, self.max_depth), oracle
        space = ForwardSpace(task, self.heuristic, names, oracle)
        return AStar(space, packed, task.names, self.max_depth), oracle


def _resolved(task: Task, options: Options) -> Heuristic:
    own = task.estimate is not None and not options.backward
    if options.heuristic is Heuristic.OWN and not own:
        lack = "does not apply backward" if task.estimate else "has no heuristic of its own"
        raise GoapError(f"goal '{task.goal_name}' {lack}")
    if options.heuristic is not Heuristic.AUTO:
        return Heuristic(options.heuristic)
    return Heuristic.OWN if own else Heuristic.HMAX


def _keep(kept: dict[Hashable, object], entries: dict[Hashable, object]) -> None:
    with _lock:
        kept.update(entries)
        while len(kept) > _MOST_KEPT:
            del kept[next(iter(kept))]

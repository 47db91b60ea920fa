"""A task with its options settled: all of a search that serves from one start to the next."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import TypeAlias

from goap.compiler.task import Task
from goap.model.domain import Domain, Limits
from goap.model.errors import GoapError
from goap.model.state import NO_CONTEXT
from goap.model.values import Value
from goap.search import compiled
from goap.search.callbacks import CallbackCache
from goap.search.kernel import MAX_TOTAL, Kernel
from goap.search.options import (
    DEFAULT_MAX_EXPANSIONS,
    GroundedOptions,
    Heuristic,
    Options,
    ground_goal,
)
from goap.search.portfolio import LEAST_LIMIT_FOR_A_RACE, suited_heuristic
from goap.search.reference.astar import AStar
from goap.search.reference.backward import BackwardSpace, check_reversible
from goap.search.reference.forward import ForwardSpace
from goap.search.reference.packed import Reader

Row: TypeAlias = tuple[Value, ...]


class Planner:
    def __init__(self, task: Task, options: Options) -> None:
        self.task = task
        self.goal = task.goal_name
        limits = options.limits.over(task.domain.limits).over(Limits(DEFAULT_MAX_EXPANSIONS))
        self.max_expansions = min(limits.max_expansions or 0, MAX_TOTAL)
        self.max_depth = limits.max_depth
        if min(self.max_expansions, self.max_depth or 0) < 0:
            raise GoapError("max_expansions and max_depth cannot be negative")
        self.longest_plan = min(self.max_expansions, self.max_depth or self.max_expansions)
        self.backward = options.backward
        if self.backward:
            check_reversible(task)
        self.heuristic = _resolved(task, options)
        self.options = replace(options, heuristic=self.heuristic, limits=limits)
        self.races = (
            (options.heuristic, self.heuristic) == (Heuristic.AUTO, Heuristic.LMCUT)
            and self.max_expansions >= LEAST_LIMIT_FOR_A_RACE
            and not task.needs_callbacks
        )
        self._asked = options
        self.optimal = self.heuristic.admissible
        self.compiled = compiled.INSTALLED and not (options.reference or options.backward)
        self.start: Callable[[Row, Row, CallbackCache | None], Kernel] = self._start_in_python
        """Makes a kernel from the state's row, the row that `start()` reads, and an callbacks."""
        if self.compiled:
            from goap.search.compiled import kernel

            program = task.domain.memo.keep((kernel.Program, task), lambda: kernel.Program(task))
            self.start = partial(kernel.AStar, program, self.heuristic.value, self.max_depth)

    @staticmethod
    def of(domain: Domain, goal: str, options: Options) -> "Planner":
        def task() -> Task:
            for name in options.disabled:
                domain.action(name)
            return Task(domain, goal, options.disabled)

        def planner() -> Planner:
            if not isinstance(options, GroundedOptions):
                ground, narrower = ground_goal(domain, goal, options)
                if narrower is not options:
                    return Planner.of(ground, goal, narrower)
            return Planner(domain.memo.keep((Task, goal, options.disabled), task), options)

        return domain.memo.keep((Planner, goal, options), planner)

    @cached_property
    def with_counters(self) -> "Planner":
        """The same planner for a start state in which a counter could overflow."""
        task = Task(self.task.domain, self.goal, self.task.disabled, keep_counters=True)
        return Planner(task, self._asked)

    def forward_with(self, heuristic: Heuristic) -> "Planner":
        options = replace(self.options, heuristic=heuristic, backward=False)
        return self.task.domain.memo.keep((self.task, options), lambda: Planner(self.task, options))

    def _start_in_python(self, row: Row, start_row: Row, callbacks: CallbackCache | None) -> Kernel:
        task = self.task
        packed = task.layout.pack(row, start_row, callbacks.names if callbacks else ())
        if self.backward:
            reader = Reader(task, callbacks or self._idle_callbacks)
            space = BackwardSpace(task, self.heuristic, row, packed, reader, self.longest_plan)
            return AStar(space, task.formula, task.names, self.max_depth)
        forward = ForwardSpace(task, self.heuristic, callbacks) if callbacks else self._shared_space
        return AStar(forward, packed, task.names, self.max_depth)

    @cached_property
    def _shared_space(self) -> ForwardSpace:
        return ForwardSpace(self.task, self.heuristic, self._idle_callbacks)

    @cached_property
    def _idle_callbacks(self) -> CallbackCache:
        """For a task that never consults one."""
        return CallbackCache(self.task, self.task.domain.initial, NO_CONTEXT)


def _resolved(task: Task, options: Options) -> Heuristic:
    own = task.estimate is not None and not options.backward
    if options.heuristic == Heuristic.OWN and not own:
        if task.estimate is None:
            raise GoapError(f"goal '{task.goal_name}' has no heuristic of its own")
        raise GoapError("a goal's own heuristic estimates a state, so it cannot search backward")
    if options.heuristic != Heuristic.AUTO:
        return Heuristic(options.heuristic)
    return Heuristic.OWN if own else suited_heuristic(task, backward=options.backward)

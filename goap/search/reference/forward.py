"""The space of packed states, from the start toward the goal."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from goap.compiler.operators import Operator
from goap.compiler.task import Task
from goap.model.values import MICRO, UndefinedError, cost_units
from goap.search.callbacks import CallbackCache
from goap.search.heuristics.relaxed import RelaxedHeuristic
from goap.search.options import Heuristic
from goap.search.reference.packed import Reader

_Finish: TypeAlias = Callable[[int], tuple[int, int] | None]
"""The part of an operator that bits cannot do: gives (the other fields, the cost), if it runs."""


class ForwardSpace:
    def __init__(self, task: Task, heuristic: Heuristic, callbacks: CallbackCache) -> None:
        self._task = task
        self._names = callbacks.names
        self._reader = Reader(task, callbacks)
        self._operators = [
            (index, op.guard.mask, op.guard.bits, ~op.erased, op.constants, op.least_cost, finish)
            for index, op in enumerate(task.operators)
            for finish in [None if op.plain else self._finish(op)]
        ]
        self.is_goal = self._reader.holds(task.goal)
        self.estimate = self._estimator(heuristic)

    def successors(self, state: int) -> Iterator[tuple[int, int, int]]:
        for index, mask, bits, kept, constants, cost, finish in self._operators:
            if state & mask != bits:
                continue
            if finish is None:
                yield index, state & kept | constants, cost
            elif outcome := finish(state):
                yield index, state & kept | constants | outcome[0], outcome[1]

    def _finish(self, operator: Operator) -> _Finish:
        guard, _, _, steps, results, least_cost, cost_term = operator
        holds = self._reader.holds(guard)
        cost = cost_term and self._reader.value(cost_term)
        shifts, min_cost = self._task.layout.shifts, self._task.analysis.min_cost
        values = [(variable, self._reader.value(term)) for variable, term in results]

        def finish(state: int) -> tuple[int, int] | None:
            if not holds(state):
                return None
            fields = 0
            for shift, mask, delta, lowest, top, clamped in steps:
                code = state >> shift & mask
                if code < lowest or not (clamped or lowest <= code + delta <= top):
                    return None
                fields |= min(max(code + delta, lowest), top) << shift
            try:
                units = cost_units(cost(state), min_cost) if cost else least_cost
                for variable, value in values:
                    code = variable.encode(variable.fact.store(value(state)), self._names)
                    fields |= code << shifts[variable]
            except UndefinedError:
                return None
            return fields, units

        return finish

    def _estimator(self, heuristic: Heuristic) -> Callable[[int], int]:
        task, is_goal, least_cost = self._task, self.is_goal, self._task.least_cost
        if heuristic is Heuristic.BLIND:
            return lambda state: 0 if is_goal(state) else least_cost
        if heuristic is Heuristic.COUNT:
            wants = [self._reader.holds(guard) for guard in task.wants]
            return lambda state: MICRO * sum(not holds(state) for holds in wants)
        if heuristic is Heuristic.OWN and task.estimate:
            own = self._reader.value(task.estimate)

            def estimate(state: int) -> int:
                try:
                    return cost_units(own(state), 0)
                except UndefinedError:
                    return 0

            return estimate
        relaxed = RelaxedHeuristic(task.relaxation, task.layout, self._reader)
        return relaxed.lmcut if heuristic is Heuristic.LMCUT else relaxed.hmax

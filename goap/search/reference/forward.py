"""The search space of a forward search, whose states are packed integers."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias, TypeVar

from goap.compiler.operators import Operator
from goap.compiler.task import Task
from goap.expr.values import UndefinedError, cost_units
from goap.search.callbacks import CallbackCache
from goap.search.heuristics.table import HEURISTICS, Heuristic
from goap.search.reference.packed import PackedReader

S = TypeVar("S")

_Finish: TypeAlias = Callable[[int], tuple[int, int] | None]
"""The part of an operator that bits cannot do: gives (the other fields, the cost), if it runs."""


class ForwardSpace:
    """A `Space` whose states are packed integers."""

    def __init__(self, task: Task, heuristic: Heuristic, callbacks: CallbackCache) -> None:
        self._task = task
        self._names = callbacks.names
        self._reader = PackedReader(task, callbacks)
        self._operators = {index: self._lower(index) for index in task.enabled}
        self._costs = {
            index: self._reader.value(cost)
            for index in task.enabled
            if task.ties_at_floor and (cost := task.operators[index].cost)
        }
        self._orders_ties = task.ties_at_floor
        self.is_goal = self._reader.holds(task.goal)
        self.estimate = HEURISTICS[heuristic].build(task, self._reader)

    def successors(self, state: int) -> list[tuple[int, int, int]]:
        """Return (operator, next state, cost) for each action that can run."""
        found = []
        for index, mask, bits, kept, constants, cost, finish in self._operators.values():
            if state & mask != bits:
                continue
            if finish is None:
                found.append((index, state & kept | constants, cost))
            elif outcome := finish(state):
                found.append((index, state & kept | constants | outcome[0], outcome[1]))
        if self._orders_ties:
            order_ties(found, self._task, partial(self._cost_before_floor, state))
        return found

    def apply(self, operator: int, state: int) -> tuple[int, int] | None:
        """Return the next state and the cost; None if the operator cannot run."""
        _, mask, bits, kept, constants, cost, finish = self._operators[operator]
        if state & mask != bits:
            return None
        outcome = (0, cost) if finish is None else finish(state)
        return outcome and (state & kept | constants | outcome[0], outcome[1])

    def _cost_before_floor(self, state: int, operator: int) -> float:
        cost = self._costs.get(operator)
        return float(cost(state)) if cost else self._task.actions[operator].cost_before_floor

    def _lower(self, index: int) -> tuple[int, int, int, int, int, int, _Finish | None]:
        operator, changing = self._task.operators[index], ~self._task.frozen_bits
        mask, bits = operator.guard[:2]
        kept, constants = ~(operator.erased & changing), operator.constants & changing
        finish = None if operator.plain else self._finish(operator)
        return index, mask, bits, kept, constants, operator.least_cost, finish

    def _finish(self, operator: Operator) -> _Finish:
        guard, _, _, steps, results, least_cost, cost_term = operator
        holds = self._reader.holds(guard)
        cost = cost_term and self._reader.value(cost_term)
        shifts, min_cost = self._task.layout.shifts, self._task.analysis.min_cost
        changing = ~self._task.frozen_bits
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
            return fields & changing, units

        return finish


def order_ties(
    successors: list[tuple[int, S, int]], task: Task, computed_cost: Callable[[int], float]
) -> None:
    """Sort the successors that cost `min_cost` by their computed cost, in the places they hold."""
    places = [at for at, (_, _, cost) in enumerate(successors) if cost == task.analysis.min_cost]
    if len(places) > 1:
        tied = sorted((successors[at] for at in places), key=lambda each: computed_cost(each[0]))
        for at, successor in zip(places, tied, strict=True):
            successors[at] = successor

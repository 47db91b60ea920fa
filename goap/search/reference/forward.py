"""The search space of a forward search, whose states are packed integers."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias, TypeVar

from goap.compiler.operators import Operator
from goap.compiler.task import Task
from goap.compiler.variables import WORD_BITS
from goap.expr.values import UndefinedError, cost_units
from goap.search.candidate_table import AGENT
from goap.search.heuristics.relaxed import RelaxedHeuristic
from goap.search.heuristics.table import HEURISTICS, Heuristic
from goap.search.kernel import DEAD_END, MAX_TOTAL
from goap.search.reference.candidates import Batch
from goap.search.reference.packed import PackedReader

S = TypeVar("S")

_Finish: TypeAlias = Callable[[int], tuple[int, int] | None]
"""The part of an operator that bits cannot do: gives (the other fields, the cost), if it runs."""


class ForwardSpace:
    """A `Space` whose states are packed integers, for a task in which no action takes a target."""

    def __init__(self, heuristic: Heuristic, reader: PackedReader) -> None:
        self.task = task = reader.task
        self._names = reader.data.names
        self._reader = reader
        self._operators = {index: self._lower(index) for index in task.enabled}
        self._costs = {
            index: self._reader.value(cost)
            for index in task.enabled
            if task.ties_at_floor and (cost := task.operators[index].cost)
        }
        self._orders_ties = task.ties_at_floor
        self.is_goal = self._reader.holds(task.goal)
        self.estimate = HEURISTICS[heuristic].build(task, self._reader)
        self.relaxed_estimate = self.estimate

    def step_name(self, operator: int) -> str | None:
        return self.task.names[operator]

    def operator_of(self, variant: int) -> int:
        return variant

    def detour(self, state: int) -> int:
        """Return a lower bound on the travel that every plan from `state` still needs."""
        return 0

    def successors(self, state: int, previous: int) -> list[tuple[int, int, int]]:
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
            order_ties(found, self.task, partial(self._cost_before_floor, state))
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
        return float(cost(state)) if cost else self.task.actions[operator].cost_before_floor

    def _lower(self, index: int) -> tuple[int, int, int, int, int, int, _Finish | None]:
        operator, changing = self.task.operators[index], ~self.task.frozen_bits
        mask, bits = operator.guard[:2]
        kept, constants = ~(operator.erased & changing), operator.constants & changing
        finish = None if operator.plain else self._finish(operator)
        return index, mask, bits, kept, constants, operator.least_cost, finish

    def _finish(self, operator: Operator) -> _Finish:
        guard, _, _, steps, results, least_cost, cost_term = operator
        holds = self._reader.holds(guard)
        cost = cost_term and self._reader.value(cost_term)
        shifts, min_cost = self.task.layout.shifts, self.task.analysis.min_cost
        changing = ~self.task.frozen_bits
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


class TargetSpace(ForwardSpace):
    """The space of a task with targets. Its steps are variants; see `CandidateIndex`.

    A continuation's state is its parent's, with the operator and the level of the batch in the
    last word. The operator's own number stands for the step that leads to it.
    """

    def __init__(self, heuristic: Heuristic, reader: PackedReader) -> None:
        super().__init__(heuristic, reader)
        task, self._index = reader.task, reader.index
        self._prechecks = {index: reader.holds(use.precheck) for index, use in task.uses.items()}
        self._shift = WORD_BITS * (task.layout.words - 1)
        self._relaxed = RelaxedHeuristic(task.relaxation, task.layout, reader)
        self._adds_travel = heuristic in (Heuristic.HMAX, Heuristic.LMCUT)
        self._next_keys: dict[int, int] = {}
        """For each continuation of the last expansion, the least cost of its steps."""
        self.estimate = self._estimate

    def step_name(self, operator: int) -> str | None:
        index, row = self._index.split(operator)
        if row is not None:
            return self._reader.data.step_name(index, row)
        return None if index in self.task.uses else self.task.names[index]

    def operator_of(self, variant: int) -> int:
        return self._index.split(variant)[0]

    def detour(self, state: int) -> int:
        return self._relaxed.detour(state, lambda rule: self._index.detour(rule, state))

    def successors(self, state: int, previous: int) -> list[tuple[int, int, int]]:
        found: list[tuple[int, int, int]] = []
        continuations = []
        self._next_keys.clear()
        base = self.without_mark(state)
        for operator, level, batch in self.batches(state, previous):
            steps = ((variant, self.apply(variant, base)) for variant in batch.variants)
            found += ((variant, *step) for variant, step in steps if step)
            if batch.next_key is not None:
                marked = self.with_mark(base, operator, level + 1)
                self._next_keys[marked] = batch.next_key
                continuations.append((operator, marked, 0))
        if self._orders_ties:
            order_ties(found, self.task, partial(self._cost_before_floor, base))
        return found + continuations

    def batches(self, state: int, previous: int) -> Iterator[tuple[int, int, Batch]]:
        """Yield (operator, level, batch) for each operator that an expansion tries."""
        uses, base = self.task.uses, self.without_mark(state)
        if level := state >> self._shift + 32:
            operator = state >> self._shift & 2**32 - 1
            yield operator, level, self._index.batch(operator, base, level)
            return
        last = uses.get(self.operator_of(previous))
        for operator in self.task.enabled:
            if operator not in uses:
                yield operator, 0, Batch([operator])
            elif not (last and last.is_walk and uses[operator].is_walk) and self._prechecks[
                operator
            ](state):
                yield operator, 0, self._index.batch(operator, state, 0)

    def with_mark(self, state: int, operator: int, level: int) -> int:
        """Return the state of the continuation that tries one batch of an operator."""
        return state | (level << 32 | operator) << self._shift

    def without_mark(self, state: int) -> int:
        return state & (1 << self._shift) - 1

    def apply(self, operator: int, state: int) -> tuple[int, int] | None:
        return super().apply(self._aim(operator), state)

    def _cost_before_floor(self, state: int, operator: int) -> float:
        return super()._cost_before_floor(state, self._aim(operator))

    def _aim(self, variant: int) -> int:
        """Make `target` stand for a variant's candidate, and return its operator."""
        operator, row = self._index.split(variant)
        self._reader.target = AGENT if row is None else row
        return operator

    def _estimate(self, state: int) -> int:
        base = self.without_mark(state)
        h = relaxed = self.relaxed_estimate(base)
        if self._adds_travel and relaxed != DEAD_END:
            detour = self.detour(base)
            h = DEAD_END if detour == DEAD_END else min(relaxed + detour, MAX_TOTAL)
        if state == base or h == DEAD_END:
            return h
        least = self.task.actions[state >> self._shift & 2**32 - 1].least_cost
        return min(max(h, self._next_keys[state] + max(relaxed - least, 0)), MAX_TOTAL)


def order_ties(
    successors: list[tuple[int, S, int]], task: Task, computed_cost: Callable[[int], float]
) -> None:
    """Sort the successors that cost `min_cost` by their computed cost, in the places they hold."""
    places = [at for at, (_, _, cost) in enumerate(successors) if cost == task.analysis.min_cost]
    if len(places) > 1:
        tied = sorted((successors[at] for at in places), key=lambda each: computed_cost(each[0]))
        for at, successor in zip(places, tied, strict=True):
            successors[at] = successor

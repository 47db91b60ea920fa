"""Compiles conditions and expressions to Python functions of a packed state."""

from collections.abc import Callable

from goap.compiler.operators import PackedCondition
from goap.compiler.relaxation import Relaxation
from goap.compiler.task import Task
from goap.expr.evaluate import Evaluator, compile_term, false_if_undefined
from goap.expr.terms import Callback, Leaf, Term, all_of
from goap.search.callbacks import CallbackCache


class PackedReader:
    """Creates functions that read packed states, using one search's names and callables."""

    def __init__(self, task: Task, callbacks: CallbackCache) -> None:
        self._task = task
        self._callbacks = callbacks

    def value(self, term: Term) -> Evaluator[int]:
        """Return a function that evaluates `term`."""
        return compile_term(term, self._leaf)

    def holds(self, guard: PackedCondition) -> Callable[[int], bool]:
        """Return a function that tests `guard`."""
        mask, bits, ranges, terms = guard
        if not ranges and not terms:
            return lambda state: state & mask == bits
        rest = false_if_undefined(self.value(all_of(terms))) if terms else None

        def holds(state: int) -> bool:
            for shift, field, first, width in ranges:
                if ((state >> shift) - first) & field > width:
                    return False
            return state & mask == bits and (rest is None or rest(state))

        return holds

    def true_atoms(self, relaxation: Relaxation) -> Callable[[int], list[int]]:
        """Return a function that lists the atoms of `relaxation` that are true."""
        ranges = relaxation.ranges
        terms = [(atom, false_if_undefined(self.value(term))) for atom, term in relaxation.terms]

        def true_in(state: int) -> list[int]:
            in_range = [
                atom
                for atom, (shift, mask, first, width) in ranges
                if ((state >> shift) - first) & mask <= width
            ]
            return [Relaxation.ALWAYS, *in_range, *(a for a, holds in terms if holds(state))]

        return true_in

    def _leaf(self, leaf: Leaf) -> Evaluator[int]:
        if isinstance(leaf, Callback):
            return lambda state: self._callbacks.ask(leaf, state)
        variable = self._task.analysis.variable(leaf)
        shift, mask = self._task.layout.shifts[variable], variable.mask
        return lambda state: variable.decode(state >> shift & mask, self._callbacks.names)

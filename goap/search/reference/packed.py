"""Compiles conditions and expressions to Python functions of a packed state."""

from collections.abc import Callable
from functools import cached_property

from goap.compiler.hidden import NO_TARGET, THE_TARGET, AttributeWrite, TravelDistance
from goap.compiler.operators import PackedCondition
from goap.compiler.relaxation import Relaxation
from goap.compiler.task import Task
from goap.expr.evaluate import Evaluator, compile_term, false_if_undefined
from goap.expr.terms import Callback, Leaf, Ref, TargetRead, Term, all_of
from goap.expr.values import Kind, UndefinedError, Value
from goap.model.state import store_attribute
from goap.model.targets import distance
from goap.search.candidate_table import AGENT, CandidateTable
from goap.search.reference.candidates import CandidateIndex, PythonChangeSets
from goap.search.search_data import SearchData


class PackedReader:
    """Creates functions that read packed states, with the data of one search."""

    def __init__(self, task: Task, data: SearchData) -> None:
        self.task, self.data = task, data
        self.target = AGENT
        """The row of the candidate that `target` stands for. It is set before each evaluation."""

    @property
    def table(self) -> CandidateTable:
        assert self.data.table is not None
        return self.data.table

    @cached_property
    def index(self) -> CandidateIndex:
        """Each operator's candidates in this search."""
        return CandidateIndex(self)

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

    def locator(self, name: Term) -> Callable[[int], int]:
        """Return a function that gives the row at which the named target is, or `AGENT`.

        None, and a target with no position, is where the agent is in that state.
        """
        row_of, points = self._row(name), self.table.points
        agent = self._code(self.task.analysis.lifted.location)

        def locate(state: int) -> int:
            row = row_of(state)
            return row if row is not None and points[row] else agent(state) - 1

        return locate

    def _leaf(self, leaf: Leaf) -> Evaluator[int]:
        if isinstance(leaf, TargetRead):
            return self._target_leaf(leaf)
        if isinstance(leaf, Callback):
            return lambda state: self.data.ask(leaf, state, self.target)
        variable = self.task.analysis.variable(leaf)
        shift, mask = self.task.layout.shifts[variable], variable.mask
        return lambda state: variable.decode(state >> shift & mask, self.data.names)

    def _target_leaf(self, leaf: TargetRead) -> Evaluator[int]:
        if isinstance(leaf, AttributeWrite):
            return self._write(*leaf.ends)
        if leaf.attribute:
            return self._attribute(leaf)
        if not leaf.ends and not isinstance(leaf, TravelDistance):
            return lambda _: self.data.names[self.target]
        start, end = map(self.locator, leaf.ends or (NO_TARGET, THE_TARGET))
        return lambda state: self.table.distance(start(state), end(state))

    def _attribute(self, read: TargetRead) -> Evaluator[int]:
        table, column = self.table, self.table.column(read)
        row_of, agent = self._row(*read.ends or [THE_TARGET]), self.locator(NO_TARGET)
        number, is_float = self._change_set(read), read.type.kind is Kind.FLOAT

        def attribute(state: int) -> Value:
            row, sets = row_of(state), self.data.change_sets
            if row is not None:
                raw = sets.look_up(number(state), row, is_float) if sets else None
                value = column[row] if raw is None else self.data.decode(raw, read)
                if value is not None:
                    return float(value) if is_float else value
                if read.attribute == "distance" and table.points[row]:
                    return distance(table.point(agent(state)), table.point(row))
            raise UndefinedError(f"the target has no '{read.attribute}'")

        return attribute

    def _write(self, read: Term, result: Term) -> Evaluator[int]:
        assert isinstance(read, TargetRead)
        column, number, value = self.table.column(read), self._change_set(read), self.value(result)

        def write(state: int) -> int:
            sets, new = self.data.change_sets, store_attribute(read, value(state))
            assert isinstance(sets, PythonChangeSets)
            raw = None if new == column[self.target] else self.data.encode(new, read)
            return sets.with_value(number(state), self.target, raw)

        return write

    def _row(self, name: Term) -> Callable[[int], int | None]:
        """Return a function that gives the row of the named target; None if it has no row."""
        value, codes, count = self.value(name), self.table.codes, len(self.table.targets)
        return lambda state: row if (row := codes.get(value(state), count)) < count else None

    def _change_set(self, read: TargetRead) -> Callable[[int], int]:
        return self._code(self.task.analysis.lifted.changes.get(read.attribute))

    def _code(self, fact: Ref | None) -> Callable[[int], int]:
        """Return a function that gives a fact's code, which is 0 if it has no field."""
        variable = self.task.analysis.variable(fact) if fact else None
        if variable is None or variable not in self.task.layout.shifts:
            return lambda _: 0
        return lambda state: self.task.layout.code(state, variable)

"""The data that differs between searches for one goal: names, candidates and hidden facts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol, TypeAlias

from goap.compiler.hidden import Count, GoalTarget, Held, Mirror, Source, Statistic, blank
from goap.compiler.task import Task
from goap.expr.terms import Callback, Ref, TargetRead
from goap.expr.values import Kind, Value
from goap.model.candidates import TargetState
from goap.model.facts import FactSpec
from goap.model.state import Context, State, bind_callback
from goap.model.targets import Target, split_variant, variant_name
from goap.search.callbacks import CallbackCache
from goap.search.candidate_table import CandidateTable

Raw: TypeAlias = int | float
"""An attribute's value as a kernel holds it: a number, a bool's 0 or 1, or a word's code."""


class ChangeSets(Protocol):
    """A table that numbers each set of changes that plans make to an attribute. Set 0 is empty.

    A set maps rows to raw values. Equal sets have the same number, so states stay comparable.
    """

    def look_up(self, number: int, row: int, is_float: bool, /) -> Raw | None:
        """Return a row's value in a set; None if the row is unchanged."""

    def find(self, changes: dict[int, Raw], is_float: bool, /) -> int | None:
        """Return the number of a set; None if the search has not met it."""


class SearchData:
    """The start state, candidate table and callable answers that all runs of one search share."""

    def __init__(self, task: Task, state: State, context: Context) -> None:
        self.task, self.state, self.context = task, state, context
        self.callbacks = CallbackCache(
            task, replace(context, target=None) if context.target else context
        )
        self.table: CandidateTable | None = None
        if task.reads_targets and context.candidates is not None:
            self.table = CandidateTable.of(task.analysis, context.candidates.after(state.targets))
        self.change_sets: ChangeSets | None = None
        """Set by the kernel that runs the search."""
        self._later: tuple[TargetState, CandidateTable] | None = None
        hidden = self.hidden_row(state)
        self.row = state.row + hidden
        self.start_row = (context.start or state).row + hidden
        """The row that `start()` reads."""
        known = self.table.codes if self.table else task.analysis.names
        held = (
            name for name in task.layout.names_in(self.row, self.start_row) if name not in known
        )
        self.names = [*(self.table.names if self.table else known), *held]
        """Target names and words by their codes: the table's, the start's, then callables'."""

    def hidden_row(self, state: State, *, optimistic: bool = False) -> tuple[Value, ...]:
        """Return the values of the hidden facts in a state of this search, to extend its row.

        If `optimistic`, they allow for any candidates that `nearest` may have left out.
        """
        task = self.task
        if not task.hidden:
            return ()
        first, sources = len(state.row), task.analysis.lifted.hidden.sources
        row: list[Value] = [None] * len(sources)
        for variable in task.hidden:
            fact = variable.fact
            value = self._source_value(sources[fact.name], fact, state, optimistic)
            row[variable.index - first] = fact.initial if value is None else value
        return tuple(row)

    def ask(self, callback: Callback, packed: int, row: int) -> Value:
        """Return a callable's answer in a packed state. `row` is the target of the step."""
        state = self.task.layout.unpack(packed, self.state, self.names)
        if self.table is not None and callback.target is not None:
            callback, row = self._bind(callback, packed, row, self.table)
            changes = self._changes(packed, row, self.table)
            state.targets = TargetState(None, {self.table.targets[row].name: changes})
        answer = self.callbacks(callback, state)
        is_name = callback.type.kind is Kind.TARGET and isinstance(answer, str)
        if is_name and answer not in self.names:
            self.names.append(str(answer))
        return answer

    def step_name(self, operator: int, row: int) -> str:
        """Return the name of an operator's variant for the target in a row."""
        action = self.task.uses[operator].action
        if action.candidate is not None or self.table is None:
            return action.name
        return variant_name(action.name, self.table.targets[row].name)

    def decode(self, raw: Raw, read: TargetRead) -> Value:
        """Return an attribute's value from the number that the kernel stores for it."""
        if read.type.numeric:
            return raw
        words: Sequence[Value] = read.type.values or self.names
        return bool(raw) if read.type.kind is Kind.BOOL else words[int(raw)]

    def encode(self, value: Value, read: TargetRead) -> Raw:
        """Return the number that the kernel stores for an attribute's value."""
        if isinstance(value, str):
            return (read.type.values or self.names).index(value)
        return float(value or 0) if read.type.kind is Kind.FLOAT else int(value or 0)

    def _source_value(
        self, source: Source, fact: FactSpec, state: State, optimistic: bool
    ) -> Value:
        table, domain, target = self.table, self.task.domain, self.context.target
        if table and state.targets != self.state.targets:
            if source is None:
                return self._progress(fact, state.targets)
            if isinstance(source, Count | Mirror):
                table = self._table_after(state.targets)
        match source:
            case Held(goal):
                held = dict(split_variant(name, domain.goals) for name in self.context.held or ())
                return held.get(goal) if fact.type.kind is Kind.TARGET else goal in held
            case GoalTarget() if table and target:
                return table.name_of(target, domain.goals[self.task.goal_name].target)
            case Mirror(pointer, read):
                sources = self.task.analysis.lifted.hidden.sources
                if pointer.name in sources:
                    name = self._source_value(sources[pointer.name], fact, state, optimistic)
                else:
                    name = state[pointer.name]
                return table.value(name, read) if read and table else name is not None
            case Count() | Statistic(which="most") if optimistic:
                return fact.max
            case Statistic(which="least") if optimistic:
                return fact.min
            case Count() | Statistic() if table:
                return table.summary(source)
        return blank(fact.type)

    def _progress(self, fact: FactSpec, targets: TargetState) -> Value:
        """Return a hidden fact's value after some steps: a place, or the id of a set of changes."""
        if not fact.type.numeric:
            return None if targets.location == self.state.targets.location else targets.location
        read = next(r for r, variable in self.task.changes.items() if variable.fact is fact)
        assert self.table is not None
        old, new = self.table.column(read), self._table_after(targets).column(read)
        rows = map(self.table.codes.__getitem__, {*targets.changes, *self.state.targets.changes})
        changes = {row: self.encode(new[row], read) for row in rows if new[row] != old[row]}
        sets = self.change_sets
        number = sets.find(changes, read.type.kind is Kind.FLOAT) if sets else None
        return fact.max if number is None else number

    def _table_after(self, targets: TargetState) -> CandidateTable:
        if self._later is None or self._later[0] is not targets:
            assert self.context.candidates is not None
            candidates = self.context.candidates.after(targets)
            self._later = targets, CandidateTable.of(self.task.analysis, candidates)
        return self._later[1]

    def _bind(
        self, callback: Callback, packed: int, row: int, table: CandidateTable
    ) -> tuple[Callback, int]:
        """Return the callable for its own target, and that target's row."""
        if isinstance(callback.target, Target):
            return callback, table.codes[callback.target.name]
        if isinstance(callback.target, Ref):
            row = self.task.layout.code(packed, self.task.analysis.variable(callback.target)) - 1
        return bind_callback(callback, table.targets[row]), row

    def _changes(self, packed: int, row: int, table: CandidateTable) -> dict[str, Value]:
        """Return the attributes of one target that have changed in a packed state."""
        changed = {}
        for read, variable in self.task.changes.items():
            number, is_float = self.task.layout.code(packed, variable), read.type.kind is Kind.FLOAT
            raw = self.change_sets.look_up(number, row, is_float) if self.change_sets else None
            if raw is not None:
                changed[read.attribute] = self.decode(raw, read)
        return changed

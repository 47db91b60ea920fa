"""What one agent believes, kept in step with the game's object."""

from collections.abc import Iterable, Mapping
from itertools import compress, count
from operator import is_not
from typing import Any, Final, TypeVar, overload

from goap.agent.columns import Column, Columns
from goap.agent.events import FactsChanged
from goap.agent.keys import Key
from goap.agent.reporting import Reporter
from goap.model.errors import DomainError, GoapError
from goap.model.handles import Fact
from goap.model.state import Context, Frame, State
from goap.model.terms import Effect
from goap.model.values import Value

T = TypeVar("T")

_GAME: Final = "game"


class Blackboard:
    """An agent's facts, by name or handle. A wrong name, type or range is refused on writing."""

    __slots__ = (
        "_columns", "_dirty", "_keys", "_news", "_owner", "_readings", "_report", "_revision",
        "_row", "_state", "_writer",
    )  # fmt: skip

    def __init__(self, state: State, owner: object, columns: Columns, report: Reporter) -> None:
        self._row = list(state.row)
        self._state: State | None = state
        self._keys: dict[Key[Any], object] | None = None
        self._owner = owner
        self._columns = columns
        self._report = report
        self._writer = _GAME
        self._readings: tuple[object, ...] | None = None
        self._revision = self._news = self._dirty = 0

    @property
    def state(self) -> State:
        """Every fact as it is now. It is another object only once a value has changed."""
        if self._state is None:
            self._state = State(self._columns.schema, tuple(self._row))
        return self._state

    @property
    def revision(self) -> int:
        """Moves only when a fact's value has changed."""
        return self._revision

    @overload
    def __getitem__(self, fact: Fact[T]) -> T: ...
    @overload
    def __getitem__(self, fact: Key[T]) -> T | None: ...
    @overload
    def __getitem__(self, fact: str) -> Any: ...
    def __getitem__(self, fact: Fact[Any] | Key[Any] | str) -> Any:
        if isinstance(fact, Key):
            return self._keys.get(fact) if self._keys else None
        return self._row[self._column(fact).index]

    @overload
    def __setitem__(self, fact: Fact[T], value: T) -> None: ...
    @overload
    def __setitem__(self, fact: Key[T], value: T | None) -> None: ...
    @overload
    def __setitem__(self, fact: str, value: object) -> None: ...
    def __setitem__(self, fact: Fact[Any] | Key[Any] | str, value: object) -> None:
        if isinstance(fact, Key):
            self._keys = self._keys or {}
            self._keys[fact] = fact.accept(value)
            return
        column = self._column(fact)
        spec, writer = column.fact, self._writer
        accepted = spec.accept(value) if writer is _GAME else spec.sense(value)
        if column.binding is not None:
            self._mirror(column, accepted)
        self._news += self._store([(column, accepted)], writer)

    def _column(self, fact: Fact[Any] | str) -> Column:
        name = fact if isinstance(fact, str) else fact.name
        return self._columns.get(name) or self._columns[self._columns.schema.fact(name).name]

    def _mirror(self, column: Column, value: Value) -> None:
        if column.binding is None or column.binding.write is None:
            raise GoapError(f"'{column.fact.name}' is bound read-only; change it in the game")
        column.binding.write(self._owner, value)
        self._readings = None

    def _store(self, values: list[tuple[Column, Value]], writer: str) -> bool:
        """A belief is recomputed when an input changes, unless it is itself among `values`."""
        row, changed = self._row, 0
        for column, value in values:
            if row[column.index] != value:
                row[column.index] = value
                changed |= column.bit
        if not changed:
            return False
        if changed & self._columns.belief_inputs:
            frame, given = Frame(row), sum(column.bit for column, _ in values)
            for belief in self._columns.beliefs:
                column = belief.column
                stale = changed & belief.inputs and not given & column.bit
                if stale and (value := belief.holds(frame)) != row[column.index]:
                    row[column.index] = value
                    changed |= column.bit
        self._state = None
        self._revision += 1
        self._dirty |= changed
        if self._report.stream.subscribers:
            facts = {n: row[c.index] for n, c in self._columns.items() if changed & c.bit}
            self._report(FactsChanged, facts, writer)
        return True


class KeptBlackboard(Blackboard):
    """A blackboard, with what only the runtime does to it."""

    __slots__ = ()

    @property
    def news(self) -> int:
        """Counts the changes that did not come from the agent's own effects."""
        return self._news

    def frame(self, context: Context) -> Frame:
        """Always shows the present values."""
        return Frame(self._row, context)

    def touched(self, facts: int) -> int:
        """Which of these facts have changed since the last call."""
        dirty, self._dirty = self._dirty, 0
        return dirty & facts

    def sign(self, writer: str | None) -> None:
        """Until it is signed None, what is written is `writer`'s reading: stepped and clamped."""
        self._writer = _GAME if writer is None else writer

    def read_bindings(self) -> None:
        columns, last = self._columns, self._readings
        if not columns.bound or (readings := columns.read(self._owner)) == last:
            return
        bound = columns.bound
        fresh = (
            range(len(bound)) if last is None else compress(count(), map(is_not, readings, last))
        )
        try:
            values = [(bound[at], bound[at].fact.sense(readings[at])) for at in fresh]
        except DomainError as error:
            raise GoapError(f"{self._report.agent}, reading a binding: {error}") from None
        self._readings = readings
        self._news += self._store(values, "binding")

    def apply(self, effects: Iterable[Effect], context: Context, writer: str) -> None:
        """Make `effects` real. They all read the state before any of them."""
        if effects:
            self.write(self.state.results(effects, context), writer)

    def write(self, values: Mapping[str, Value], writer: str) -> None:
        pairs = [(self._columns[name], value) for name, value in values.items()]
        for column, value in pairs:
            if column.binding is not None:
                self._mirror(column, value)
        self._store(pairs, writer)

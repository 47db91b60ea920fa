"""What one agent believes, kept in step with the game's object."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import compress, count
from operator import is_not
from typing import Any, Generic, TypeVar, overload

from goap.agent.bindings import (
    FactColumn,
    FactLayout,
    bad_reading,
    view_of,
    write_all,
    writes_to_apply,
    writes_to_set,
)
from goap.agent.callbacks import failure
from goap.agent.event_stream import Reporter
from goap.agent.events import FactsChanged
from goap.errors import DomainError, GoapError, unknown_name_message
from goap.expr.python_api import Fact
from goap.expr.terms import Effect
from goap.expr.values import Value, to_builtin
from goap.model.ids import id_of
from goap.model.state import Context, Frame, State

T = TypeVar("T")

# MERGED: Keys: what a blackboard holds besides facts.


@dataclass(frozen=True, slots=True, eq=False)
class Key(Generic[T]):
    """A value that is never searched, such as a position or an object. It is None until set."""

    name: str
    type: type[T]
    saved: bool = field(default=True, kw_only=True)
    """False leaves it out of `save` and `restore`."""

    def accept(self, given: Any) -> T | None:
        if given is not None and not isinstance(given, self.type):
            if isinstance(scalar := to_builtin(given), self.type):
                return scalar
            raise GoapError(
                f"'{self.name}' holds a {self.type.__name__}, so it cannot be {given!r}"
            )
        return given


class Blackboard:
    """An agent's facts, by name or handle. A wrong name, type or range is refused on writing."""

    __slots__ = (
        "_columns", "_dirty", "_keys", "_news", "_owner", "_readings", "_report", "_restored",
        "_revision", "_row", "_sensing", "_state",
    )  # fmt: skip

    def __init__(self, state: State, owner: object, columns: FactLayout, report: Reporter) -> None:
        self._row = list(state.row)
        self._state: State | None = state
        self._keys: dict[Key[Any] | str, object] | None = None
        """With them, by name, the facts that a reloaded domain no longer has."""
        self._restored: dict[str, object] | None = None
        """Keys' values from a save, by name. Each moves to `_keys` when its key is first used."""
        self._owner = owner
        self._columns = columns
        self._report = report
        self._sensing = False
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
            if self._restored and fact.saved and fact.name in self._restored:
                self[fact] = self._restored[fact.name]
            return self._keys.get(fact) if self._keys else None
        name = fact if isinstance(fact, str) else fact.name
        column = self._columns.get(name)
        return self._retired(name)[name] if column is None else id_of(self._row[column.index])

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
            if self._restored and fact.saved:
                self._restored.pop(fact.name, None)
            return
        name = fact if isinstance(fact, str) else fact.name
        column = self._columns.get(name)
        if column is None:
            self._retired(name)[name] = value
            return
        accepted = column.reading(value) if self._sensing else column.fact.accept(value)
        if column.binding is not None:
            is_reading = self._sensing and column.fact.type.numeric
            self._set_in_game(column, to_builtin(value) if is_reading else accepted)
        self._news += self._store([(column, accepted)], self._report.stream.author)

    def _retired(self, name: str) -> dict[Key[Any] | str, object]:
        """The game's code may go on using a fact that a reload took away, and must not fail."""
        if self._keys is None or name not in self._keys:
            raise DomainError.at(None, unknown_name_message("fact", name, self._columns))
        return self._keys

    def _set_in_game(self, column: FactColumn, value: object) -> None:
        """Write an assigned value to the game's object, unless the fact already reads as that."""
        if column.binding is None or column.binding.write is None:
            raise GoapError(f"'{column.fact.name}' is bound read-only; change it in the game")
        self._readings = None
        write_all(writes_to_set(column, self._owner, value, exact=False))

    def _store(self, values: list[tuple[FactColumn, Value]], writer: str) -> bool:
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
            self._report(FactsChanged, {n: row[at] for n, at in self._columns.of(changed)}, writer)
        return True


class RuntimeBlackboard(Blackboard):
    """A blackboard, with what only the runtime does to it."""

    __slots__ = ()

    @property
    def news(self) -> int:
        """Counts the changes that did not come from the agent's own effects."""
        return self._news

    def frame(self, context: Context) -> Frame:
        """Always shows the present values."""
        return Frame(self._row, context)

    def take_changed(self) -> int:
        """The mask of the facts that have changed since the last call."""
        dirty, self._dirty = self._dirty, 0
        return dirty

    def begin_sensing(self, writer: str) -> str:
        """What is written now is `writer`'s reading: stepped and clamped. Gives the last author."""
        stream, self._sensing = self._report.stream, True
        outer, stream.author = stream.author, writer
        return outer

    def end_sensing(self, outer: str) -> None:
        self._report.stream.author, self._sensing = outer, False

    def lay_out(self, state: State, columns: FactLayout) -> None:
        """Hold the facts of another domain."""
        retired = {name: value for name, value in self.state.items() if name not in state}
        if retired:
            self._keys = self._keys or {}
            self._keys.update(retired.items())
        self._row, self._state, self._columns, self._readings = [*state.row], state, columns, None
        self._revision += 1

    def read_bindings(self, writer: str = "binding") -> None:
        columns, last = self._columns, self._readings
        try:
            if not columns.bound or (readings := columns.read(self._owner)) == last:
                return
        except Exception as error:
            raise failure("reading a binding", error) from error
        bound = columns.bound
        fresh = (
            range(len(bound)) if last is None else compress(count(), map(is_not, readings, last))
        )
        try:
            values = [(bound[at], bound[at].reading(readings[at])) for at in fresh]
        except Exception as error:
            raise bad_reading(error) from error
        self._readings = readings
        self._news += self._store(values, writer)

    def apply(self, effects: Iterable[Effect], context: Context, writer: str) -> dict[str, Value]:
        """Apply all of `effects` or none, and return the facts' new values.

        They all read the state before any. One on a bound fact is computed from the game's own
        values, not from their views.
        """
        if not effects:
            return {}
        columns = self._columns
        bound = [e for e in effects if columns[e.fact.name].binding] if columns.bound else ()
        unbound = [e for e in effects if not columns[e.fact.name].binding] if bound else effects
        values = self.state.effect_values(unbound, context)
        if bound:
            writes = writes_to_apply(bound, columns, self.state, context, self._owner)
            values |= {write.fact: view_of(columns[write.fact], write.new) for write in writes}
            write_all(writes)
        self.store(values, writer)
        return values

    def store(self, values: Mapping[str, Value], writer: str) -> None:
        """Change the blackboard alone, not the game's object."""
        pairs = [(self._columns[name], value) for name, value in values.items()]
        if any(column.binding for column, _ in pairs):
            self._readings = None
        self._store(pairs, writer)

    def keys_by_name(self) -> list[tuple[str, object]]:
        """The keys that have a value and are to be saved."""
        held = (self._keys or {}).items()
        named = [(k.name, v) for k, v in held if isinstance(k, Key) and k.saved and v is not None]
        return [*named, *(self._restored or {}).items()]

    def restore_keys(self, values: Mapping[str, object]) -> None:
        """Replace the values of all keys that are saved."""
        held = (self._keys or {}).items()
        self._keys = {k: v for k, v in held if not (isinstance(k, Key) and k.saved)} or None
        self._restored = dict(values) or None

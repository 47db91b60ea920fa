"""The blackboard: one agent's facts, synchronised with the game object that it controls."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import compress, count
from operator import attrgetter, is_not
from typing import Any, Generic, TypeVar, overload

from goap.agent.bindings import (
    Binding,
    BoundNumber,
    FactColumn,
    assign_number,
    compute_effects,
    read_game_value,
    reading_error,
    write_all,
    writes_to_set,
)
from goap.agent.callbacks import callback_error
from goap.agent.event_stream import Reporter
from goap.agent.events import FactsChanged
from goap.errors import CallbackError, DomainError, GoapError, unknown_name_message
from goap.expr.evaluate import false_if_undefined
from goap.expr.python_api import Fact
from goap.expr.terms import Effect, Term, reads
from goap.expr.values import Value, to_builtin
from goap.model.ids import id_of
from goap.model.state import Context, Frame, Schema, State

T = TypeVar("T")


@dataclass(frozen=True, slots=True, eq=False)
class Key(Generic[T]):
    """Names a blackboard value that is not a fact, such as a position or an object.

    The planner never sees it. Its value is None until it is set.
    """

    name: str
    type: type[T]
    saved: bool = field(default=True, kw_only=True)
    """If False, `save` and `restore` leave the value out."""

    def accept(self, given: Any) -> T | None:
        """Return `given` as the key's type. Raise `GoapError` if it has another type."""
        if given is not None and not isinstance(given, self.type):
            if isinstance(scalar := to_builtin(given), self.type):
                return scalar
            raise GoapError(
                f"'{self.name}' holds a {self.type.__name__}, so it cannot be {given!r}"
            )
        return given


@dataclass(frozen=True, slots=True)
class BeliefColumn:
    """A belief's place on the blackboard, the bit mask of its inputs, and its compiled test."""

    column: FactColumn
    inputs: int
    holds: Callable[[Frame], bool]


class FactLayout(dict[str, FactColumn]):
    """Maps each fact's name to its `FactColumn`, and converts sets of facts to bit masks."""

    def __init__(self, schema: Schema, bindings: Mapping[str, Binding], sensed: set[str]) -> None:
        for index, fact in enumerate(schema.facts):
            binding = bindings.get(fact.name)
            is_sensed = fact.name in sensed or (binding is not None and binding.write is None)
            self[fact.name] = FactColumn(fact, index, 1 << index, binding, is_sensed)
        self.schema = schema
        self.beliefs = [
            BeliefColumn(self[name], self.mask([term]), false_if_undefined(schema.evaluator(term)))
            for name, term in schema.beliefs.items()
        ]
        self.belief_inputs = self.mask(schema.beliefs.values())
        paths = {name: binding.path for name, binding in bindings.items() if binding.path}
        others = {name: binding.read for name, binding in bindings.items() if not binding.path}
        self.bound = [self[name] for name in (*paths, *others)]
        self.read_bound = _make_reader(list(paths.values()), list(others.values()))
        """A function that takes the owner, and returns the game's value for each fact in
        `bound`."""

    def facts_in(self, mask: int) -> list[tuple[str, int]]:
        """Return the name and the index of each fact in `mask`."""
        facts, found = self.schema.facts, []
        while mask:
            index = (mask & -mask).bit_length() - 1
            found.append((facts[index].name, index))
            mask &= mask - 1
        return found

    def mask(self, terms: Iterable[Term]) -> int:
        """Return the mask of the facts that `terms` read."""
        return sum(self[name].bit for name in reads(*terms))

    def with_belief_inputs(self, facts: Iterable[str]) -> frozenset[str]:
        """Return `facts`, and all the facts from which the beliefs among them are derived."""
        mask = sum(self[name].bit for name in facts)
        for belief in reversed(self.beliefs):
            mask |= belief.inputs if mask & belief.column.bit else 0
        return frozenset(name for name, _ in self.facts_in(mask))


class Blackboard:
    """An agent's facts, read and written as `facts[name]`, or with a `Fact` or a `Key`.

    Writing an unknown name, a wrong type or a number out of range raises an error.
    """

    __slots__ = (
        "_changed", "_external_revision", "_keys", "_layout", "_owner", "_readings", "_report",
        "_restored_keys", "_revision", "_row", "_sensing", "_state",
    )  # fmt: skip

    def __init__(self, state: State, owner: object, layout: FactLayout, report: Reporter) -> None:
        self._row = list(state.row)
        self._state: State | None = state
        self._keys: dict[Key[Any] | str, object] | None = None
        """The value of each `Key`; and, by name, the last value of each fact a reload removed."""
        self._restored_keys: dict[str, object] | None = None
        """Keys' values from a save, by name. Each moves to `_keys` when its key is first used."""
        self._owner = owner
        self._layout = layout
        self._report = report
        self._sensing = False
        self._readings: tuple[object, ...] | None = None
        """The game's values for the bound facts when they were last read."""
        self._revision = self._external_revision = self._changed = 0

    @property
    def state(self) -> State:
        """All facts as they are now. The same object is returned until a value changes."""
        if self._state is None:
            self._state = State(self._layout.schema, tuple(self._row))
        return self._state

    @property
    def revision(self) -> int:
        """A number that grows each time that a fact's value changes."""
        return self._revision

    @overload
    def __getitem__(self, fact: Fact[T]) -> T: ...
    @overload
    def __getitem__(self, fact: Key[T]) -> T | None: ...
    @overload
    def __getitem__(self, fact: str) -> Any: ...
    def __getitem__(self, fact: Fact[Any] | Key[Any] | str) -> Any:
        if isinstance(fact, Key):
            if self._restored_keys and fact.saved and fact.name in self._restored_keys:
                self[fact] = self._restored_keys[fact.name]
            return self._keys.get(fact) if self._keys else None
        name = fact if isinstance(fact, str) else fact.name
        column = self._layout.get(name)
        if column is None:
            return self._removed_facts(name)[name]
        value = self._row[column.index]
        if column.is_two_way and column.fact.type.numeric:
            with suppress(CallbackError):  # The agent reports that in its next tick.
                return BoundNumber.of(column, value, read_game_value(column, self._owner))
        return id_of(value)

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
            if self._restored_keys and fact.saved:
                self._restored_keys.pop(fact.name, None)
            return
        name = fact if isinstance(fact, str) else fact.name
        column = self._layout.get(name)
        if column is None:
            self._removed_facts(name)[name] = value
            return
        if column.binding is not None:
            accepted = self._set_in_game(column, value)
        else:
            accepted = column.to_view(value) if self._sensing else column.fact.accept(value)
        self._external_revision += self._store([(column, accepted)], self._report.stream.writer)

    def _removed_facts(self, name: str) -> dict[Key[Any] | str, object]:
        """Return the dict that holds the value of `name`, which is not a fact of the domain.

        When a reload removes a fact, its value moves to `_keys`, so that the game can still read
        and write it. Raises `DomainError` if `name` is not there either.
        """
        if self._keys is None or name not in self._keys:
            raise DomainError.at(None, unknown_name_message("fact", name, self._layout))
        return self._keys

    def _set_in_game(self, column: FactColumn, value: object) -> Value:
        """Write a bound fact to the owner, if it differs. Return the value for the blackboard."""
        if not column.is_two_way:
            raise GoapError(f"'{column.fact.name}' is bound read-only; change it in the game")
        self._readings = None
        if isinstance(value, BoundNumber) and value.column is column:
            return assign_number(self._owner, value)
        view = column.to_view(value) if self._sensing else column.fact.accept(value)
        written = to_builtin(value) if self._sensing and column.fact.type.numeric else view
        write_all(writes_to_set(column, self._owner, written, exact=False))
        return view

    def _store(self, values: list[tuple[FactColumn, Value]], writer: str) -> bool:
        """Store values and report the changes. Return True if anything changed.

        A belief is recomputed when one of its inputs changes, unless it is itself among `values`.
        """
        row, changed = self._row, 0
        for column, value in values:
            if row[column.index] != value:
                row[column.index] = value
                changed |= column.bit
        if not changed:
            return False
        if changed & self._layout.belief_inputs:
            frame, given = Frame(row), sum(column.bit for column, _ in values)
            for belief in self._layout.beliefs:
                column = belief.column
                stale = changed & belief.inputs and not given & column.bit
                if stale and (value := belief.holds(frame)) != row[column.index]:
                    row[column.index] = value
                    changed |= column.bit
        self._state = None
        self._revision += 1
        self._changed |= changed
        if self._report.stream.subscribers:
            self._report(
                FactsChanged, {n: row[at] for n, at in self._layout.facts_in(changed)}, writer
            )
        return True


class RuntimeBlackboard(Blackboard):
    """A blackboard with the extra operations that only the runtime may use."""

    __slots__ = ()

    @property
    def external_revision(self) -> int:
        """Like `revision`, but changes by the agent's own effects are not counted."""
        return self._external_revision

    def frame(self, context: Context) -> Frame:
        """Return a frame for evaluating expressions, which always shows the current values."""
        return Frame(self._row, context)

    def take_changed(self) -> int:
        """Return the bit mask of the facts that have changed since the last call, and clear it."""
        changed, self._changed = self._changed, 0
        return changed

    def begin_sensing(self, writer: str) -> str:
        """Until `end_sensing`, treat writes as sensor readings by `writer`: step and clamp them.

        Returns the previous writer, to be passed to `end_sensing`.
        """
        stream, self._sensing = self._report.stream, True
        outer, stream.writer = stream.writer, writer
        return outer

    def end_sensing(self, outer: str) -> None:
        self._report.stream.writer, self._sensing = outer, False

    def change_layout(self, state: State, layout: FactLayout) -> None:
        """Switch to the facts of a reloaded domain. Removed facts keep their last values."""
        removed = {name: value for name, value in self.state.items() if name not in state}
        if removed:
            self._keys = self._keys or {}
            self._keys.update(removed.items())
        self._row, self._state, self._layout, self._readings = [*state.row], state, layout, None
        self._revision += 1

    def read_bindings(self, writer: str = "binding") -> None:
        """Update the bound facts from the owner."""
        layout, last = self._layout, self._readings
        try:
            if not layout.bound or (readings := layout.read_bound(self._owner)) == last:
                return
        except BaseException as error:
            raise callback_error("reading a binding", error) from error
        bound = layout.bound
        fresh = (
            range(len(bound)) if last is None else compress(count(), map(is_not, readings, last))
        )
        try:
            values = [(bound[at], bound[at].to_view(readings[at])) for at in fresh]
        except BaseException as error:
            raise reading_error(error) from error
        self._readings = readings
        self._external_revision += self._store(values, writer)

    def apply(self, effects: Sequence[Effect], context: Context, writer: str) -> dict[str, Value]:
        """Apply all of `effects` or none, and return the facts' new values.

        Every effect reads the state from before any of them, with bound facts as the game has them.
        """
        if not effects:
            return {}
        if self._layout.bound:
            values, writes = compute_effects(
                effects, self._layout, self.state, context, self._owner
            )
            write_all(writes)
        else:
            values = self.state.effect_values(effects, context)
        self.store(values, writer)
        return values

    def store(self, values: Mapping[str, Value], writer: str) -> None:
        """Change facts on the blackboard only, and not on the owner."""
        pairs = [(self._layout[name], value) for name, value in values.items()]
        if any(column.binding for column, _ in pairs):
            self._readings = None
        self._store(pairs, writer)

    def store_external(self, values: Mapping[str, Value], writer: str) -> None:
        """Change facts that are not bound, all at once, as something other than the plan does."""
        pairs = [(self._layout[name], value) for name, value in values.items()]
        self._external_revision += self._store(pairs, writer)

    def saved_keys(self) -> list[tuple[str, object]]:
        """Return the name and value of each key that has a value and is to be saved."""
        entries = (self._keys or {}).items()
        named = [
            (k.name, v) for k, v in entries if isinstance(k, Key) and k.saved and v is not None
        ]
        return [*named, *(self._restored_keys or {}).items()]

    def restore_keys(self, values: Mapping[str, object]) -> None:
        """Replace the values of all keys that are saved."""
        entries = (self._keys or {}).items()
        self._keys = {k: v for k, v in entries if not (isinstance(k, Key) and k.saved)} or None
        self._restored_keys = dict(values) or None


def _make_reader(
    paths: list[str], functions: list[Callable[[Any], object]]
) -> Callable[[Any], tuple[object, ...]]:
    """Return a function that reads these attribute paths, and then these functions, from an owner.

    One `attrgetter` for all attributes is several times faster than one for each.
    """
    if len(paths) < 2:
        each: list[Callable[[Any], object]] = [*map(attrgetter, paths), *functions]
        return lambda owner: tuple([read(owner) for read in each])
    attributes: Callable[[Any], tuple[object, ...]] = attrgetter(*paths)
    if not functions:
        return attributes
    return lambda owner: attributes(owner) + tuple([read(owner) for read in functions])

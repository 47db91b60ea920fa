"""What one agent believes, kept in step with the game's object."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar, overload

from goap.agent.bindings import Binding
from goap.agent.events import FactsChanged
from goap.agent.reporting import Reporter
from goap.model.errors import DomainError, GoapError
from goap.model.handles import Fact
from goap.model.state import Context, State, name_of
from goap.model.terms import Effect
from goap.model.values import Value

T = TypeVar("T")


class Blackboard:
    """An agent's facts, by name or handle. A wrong name, type or range is refused on writing."""

    __slots__ = ("_bindings", "_context", "_keep_promises", "_report", "_state")

    def __init__(
        self,
        state: State,
        owner: object,
        bindings: Mapping[str, Binding],
        report: Reporter,
        *,
        keep_promises: bool,
    ) -> None:
        self._state = state
        self._context = Context(owner)
        self._bindings = bindings
        self._report = report
        self._keep_promises = keep_promises

    @property
    def state(self) -> State:
        """Every fact as it is now. It is another object only once a value has changed."""
        return self._state

    @overload
    def __getitem__(self, fact: Fact[T]) -> T: ...
    @overload
    def __getitem__(self, fact: str) -> Any: ...
    def __getitem__(self, fact: Fact[Any] | str) -> Any:
        return self._state[self._state.schema.fact(name_of(fact)).name]

    @overload
    def __setitem__(self, fact: Fact[T], value: T) -> None: ...
    @overload
    def __setitem__(self, fact: str, value: object) -> None: ...
    def __setitem__(self, fact: Fact[Any] | str, value: object) -> None:
        name = name_of(fact)
        accepted = self._state.schema.fact(name).accept(value)
        if name in self._bindings and self._bindings[name].write is None:
            raise GoapError(f"'{name}' is bound read-only; change it in the game")
        self._write({name: accepted}, "game")

    def sense(self) -> None:
        """Read the bindings now, and recompute the beliefs. Every tick starts with this."""
        state, readings = self._state, {}
        for name, binding in self._bindings.items():
            reading, known = binding.read(self._context.owner), state[name]
            if type(reading) is not type(known) or reading != known:
                try:
                    readings[name] = state.schema.fact(name).sense(reading)
                except DomainError as error:
                    raise GoapError(f"{self._report.agent}, reading a binding: {error}") from None
        if readings or state.schema.beliefs:
            self._store(readings, "binding")

    def apply(
        self, effects: Iterable[Effect], context: Context, writer: str, *, mirror: bool = True
    ) -> None:
        """Make `effects` real, save on facts that only the game changes. They read one state."""

        def is_ours(name: str) -> bool:
            if name in self._bindings:
                return mirror and self._bindings[name].write is not None
            return self._keep_promises or name not in self._state.schema.beliefs

        ours = [effect for effect in effects if is_ours(effect.fact.name)]
        self._write(self._state.results(ours, context), writer)

    def _write(self, values: Mapping[str, Value], writer: str) -> None:
        for name, value in values.items():
            if (binding := self._bindings.get(name)) and binding.write:
                binding.write(self._context.owner, value)
        self._store(values, writer)

    def _store(self, values: Mapping[str, Value], writer: str) -> None:
        before, schema = self._state, self._state.schema
        row = list(before.row)
        for name, value in values.items():
            row[schema.index[name]] = value
        if self._keep_promises:
            schema.derive(row, self._context, since=before.row, keep=frozenset(values))
        else:
            schema.derive(row, self._context)
        if tuple(row) != before.row:
            self._state = State(schema, tuple(row))
            self._report(FactsChanged, self._state.changes(before), writer)

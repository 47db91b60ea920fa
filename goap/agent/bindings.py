"""A binding: how a fact is read from the game's object, and written to it."""

import logging
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from operator import attrgetter
from typing import Any, Final, NamedTuple

from goap.agent.callbacks import call, failure
from goap.errors import CallbackError, DomainError
from goap.expr.evaluate import false_if_undefined
from goap.expr.terms import Effect, Ref, TargetRead, Term, leaves, reads
from goap.expr.values import MAX_INT, Kind, UndefinedError, Value, to_builtin
from goap.model.facts import FactSpec
from goap.model.ids import id_of
from goap.model.state import Context, Frame, Schema, State


@dataclass(frozen=True, slots=True)
class Binding:
    read: Callable[[Any], object]
    write: Callable[[Any, Any], object] | None = None
    """None if the fact is the game's alone to change."""
    path: str | None = None
    """The attribute that `read` gives, if that is all it does."""

    @classmethod
    def to_attribute(cls, path: str) -> "Binding":
        """A two-way binding to `energy`, or to `stats.energy`."""
        read = attrgetter(path)
        parent, _, name = path.rpartition(".")

        def write(owner: object, value: object) -> None:
            held = read(owner)
            if isinstance(held, Enum) and isinstance(value, str) and not isinstance(value, Enum):
                value = type(held)[value]
            setattr(attrgetter(parent)(owner) if parent else owner, name, value)

        return cls(read, write, path)


# MERGED: How a brain's facts are laid out on its agents' blackboards. Sets of facts are bit masks.

_INT: Final = Kind.INT


@dataclass(frozen=True, slots=True)
class FactColumn:
    fact: FactSpec
    index: int
    bit: int
    binding: Binding | None
    fed: bool
    """A sensor, a memory or a read-only binding gives its value, so effects only hope for one."""

    def reading(self, given: object) -> Value:
        """The view of a value from the game. For an int fact, a fraction is rounded."""
        fact = self.fact
        if fact.type.kind is _INT and type(given) is not int:
            given = to_builtin(given)
            if isinstance(given, float) and not math.isnan(given):
                given = round(given if math.isfinite(given) else min(max(given, -MAX_INT), MAX_INT))
        return fact.sense(given, strict=True)


@dataclass(frozen=True, slots=True)
class BeliefColumn:
    column: FactColumn
    inputs: int
    holds: Callable[[Frame], bool]


class FactLayout(dict[str, FactColumn]):
    def __init__(self, schema: Schema, bindings: Mapping[str, Binding], fed: set[str]) -> None:
        for index, fact in enumerate(schema.facts):
            binding = bindings.get(fact.name)
            is_fed = fact.name in fed or (binding is not None and binding.write is None)
            self[fact.name] = FactColumn(fact, index, 1 << index, binding, is_fed)
        self.schema = schema
        self.beliefs = [
            BeliefColumn(self[name], self.mask([term]), false_if_undefined(schema.evaluator(term)))
            for name, term in schema.beliefs.items()
        ]
        self.belief_inputs = self.mask(schema.beliefs.values())
        paths = {name: binding.path for name, binding in bindings.items() if binding.path}
        others = {name: binding.read for name, binding in bindings.items() if not binding.path}
        self.bound = [self[name] for name in (*paths, *others)]
        self.read = _reader(list(paths.values()), list(others.values()))
        """Gives the game's value for each of `bound`."""

    def of(self, mask: int) -> list[tuple[str, int]]:
        """The name and the index of each fact in `mask`."""
        facts, found = self.schema.facts, []
        while mask:
            index = (mask & -mask).bit_length() - 1
            found.append((facts[index].name, index))
            mask &= mask - 1
        return found

    def mask(self, terms: Iterable[Term]) -> int:
        return sum(self[name].bit for name in reads(*terms))


class CompiledConditions:
    """Conditions made ready to be checked every tick."""

    __slots__ = ("_tests", "inputs", "volatile")

    def __init__(self, terms: tuple[Term, ...], columns: FactLayout) -> None:
        self._tests = [(term, columns.schema.compile(term)) for term in terms]
        self.inputs = columns.mask(terms)
        self.volatile = any(
            bool(leaf.ends or leaf.attribute)
            if isinstance(leaf, TargetRead)
            else type(leaf) is not Ref
            for term in terms
            for leaf in leaves(term)
        )
        """They can change though none of `inputs` does."""

    def unmet(self, frame: Frame) -> Term | None:
        """The first that does not hold; an undefined one does not."""
        for term, holds in self._tests:
            try:
                if not holds(frame):
                    return term
            except UndefinedError:
                return term
        return None


def _reader(
    paths: list[str], functions: list[Callable[[Any], object]]
) -> Callable[[Any], tuple[object, ...]]:
    """One `attrgetter` reads all the attributes several times faster than one for each."""
    if len(paths) < 2:
        each: list[Callable[[Any], object]] = [*map(attrgetter, paths), *functions]
        return lambda owner: tuple([read(owner) for read in each])
    attributes: Callable[[Any], tuple[object, ...]] = attrgetter(*paths)
    if not functions:
        return attributes
    return lambda owner: attributes(owner) + tuple([read(owner) for read in functions])


# MERGED: Reads and changes the game's own values for bound facts.
# MERGED: The blackboard holds a view of each: clamped, stepped and rounded. Effects are computed fr
# MERGED: game's own value, and the view is never written back.

_log: Final = logging.getLogger("goap")


class BindingWrite(NamedTuple):
    """One change to the game's object, with the value that undoes it."""

    fact: str
    write: Callable[[Any, Any], object]
    owner: object
    old: object
    new: object


def write_all(writes: Iterable[BindingWrite]) -> None:
    """Make every write. If one fails, undo the earlier ones and raise `CallbackError`."""
    done: list[BindingWrite] = []
    try:
        for each in writes:
            call(f"writing '{each.fact}'", each.write, each.owner, id_of(each.new))
            done.append(each)
    except CallbackError:
        for each in reversed(done):
            try:
                call(f"undoing the write of '{each.fact}'", each.write, each.owner, each.old)
            except CallbackError as error:
                _log.error("%s", error, exc_info=error.__cause__)
        raise


def own_value(column: FactColumn, owner: object) -> Any:
    """The game's present value for a bound fact."""
    assert column.binding is not None
    read = column.binding.read
    return call("reading a binding", lambda: to_builtin(read(owner)))


def view_of(column: FactColumn, own: object) -> Value:
    """What the game's value reads as. Raises `CallbackError` if the fact cannot hold it."""
    try:
        return column.reading(own)
    except Exception as error:
        raise bad_reading(error) from error


def bad_reading(error: Exception) -> CallbackError:
    if not isinstance(error, DomainError):
        return failure("reading a binding", error)
    advice = "convert it with `read=`, or declare the fact with another type"
    return CallbackError(f"reading a binding: {error}; {advice}")


def writes_to_set(
    column: FactColumn, owner: object, value: object, *, exact: bool
) -> list[BindingWrite]:
    """The write that gives the game's object `value`; none if it has that already.

    Unless `exact`, a number that reads the same as `value` counts as the same.
    """
    old = own_value(column, owner)
    with suppress(CallbackError):  # The object may have no usable value yet.
        same_view = view_of(column, old) == column.reading(value)
        if same_view and (not exact or not column.fact.type.numeric or old == value):
            return []
    return [_write(column, owner, old, value)]


def writes_to_apply(
    effects: Sequence[Effect], columns: FactLayout, state: State, context: Context, owner: object
) -> list[BindingWrite]:
    """The writes for effects on bound facts. They read every bound fact as the game has it."""
    row, own = list(state.row), {}
    for name in reads(*(term for effect in effects for term in (effect.fact, effect.value))):
        if (column := columns[name]).binding is not None:
            own[name] = value = own_value(column, owner)
            view = view_of(column, value)
            row[column.index] = value if _is_finite_number(column.fact, value) else view
    exact, writes = State(state.schema, tuple(row)), []
    for effect in effects:
        column, old = columns[effect.fact.name], own[effect.fact.name]
        new = _new_value(column.fact, effect, old, exact.evaluate(effect.result, context))
        writes.append(_write(column, owner, old, new))
    return writes


def _new_value(fact: FactSpec, effect: Effect, old: Any, result: Any) -> object:
    if result is None or old is None or not fact.type.numeric:
        return fact.store(result)
    if _is_finite_number(fact, old):
        return _changed_number(fact, old, result)
    return old if fact.name in reads(effect.result) else fact.store(result)  # Infinity stays.


def _changed_number(fact: FactSpec, old: float, result: float) -> float:
    """The game's new value when an effect turns its `old` one into `result`.

    A bound of the fact applies only if the game's value was within it. The value keeps its type
    where it can, and any digits beyond a millionth. Raises `UndefinedError` on overflow.
    """
    if not math.isfinite(result):
        raise UndefinedError("not a finite number")
    if fact.min is not None and result < fact.min <= old:
        result = fact.min
    if fact.max is not None and result > fact.max >= old:
        result = fact.max
    if fact.overflows(result):
        raise UndefinedError(f"{fact.name} overflows")
    if round(old, 6) == old:
        result = round(result, 6)
    if isinstance(old, int) and (fact.type.kind is Kind.INT or result == int(result)):
        return round(result)
    return float(result)


def _is_finite_number(fact: FactSpec, value: Any) -> bool:
    return fact.type.numeric and value is not None and abs(value) != math.inf


def _write(column: FactColumn, owner: object, old: object, new: object) -> BindingWrite:
    assert column.binding is not None
    assert column.binding.write is not None
    return BindingWrite(column.fact.name, column.binding.write, owner, old, new)

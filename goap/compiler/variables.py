"""Encodes facts as small unsigned integers, and packs a state into one integer.

Every value has a raw integer: a bool's 0 or 1, an int itself, a float's millionths, or the position
of an enum value or a target's name. Its code is `raw - base`, so codes keep the order of values and
start at 0. In an optional fact, code 0 is none and the values start at 1. A set of codes is a
sorted tuple of spans.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from goap.expr.intervals import Interval, full_interval
from goap.expr.terms import Ref
from goap.expr.values import BOOL, MICRO, Kind, Value, to_micro
from goap.model.facts import FactSpec
from goap.model.state import State


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Variable:
    """A fact (or its value at the start of a goal), and how its values map to integer codes."""

    fact: FactSpec
    index: int
    """The fact's place in a state's row."""
    at_start: bool
    """Stands for `start(fact)`, which no action changes."""
    base: int
    top: int
    """The greatest code."""
    value_names: tuple[str, ...]
    """An enum's values; for a target, the names that the domain mentions."""
    mask: int
    """A mask as wide as the variable's field in a packed state."""

    @classmethod
    def of(
        cls, fact: FactSpec, index: int, at_start: bool, names: tuple[str, ...], spare: int
    ) -> "Variable":
        """Create the variable of a fact.

        `names` are the target names that the domain mentions, and `spare` is how many more a search
        can meet.
        """
        value_names = names if fact.type.kind is Kind.TARGET else fact.type.values
        if fact.type.numeric:
            low = raw_number(fact, -fact.limit if fact.min is None else fact.min)
            high = raw_number(fact, fact.limit if fact.max is None else fact.max)
        elif fact.type.kind is Kind.BOOL:
            low, high = 0, 1
        else:
            low, high = 0, len(value_names) - 1 + (spare if fact.type.kind is Kind.TARGET else 0)
        base = low - fact.type.optional
        mask = (1 << max(1, (high - base).bit_length())) - 1
        return cls(fact, index, at_start, base, high - base, value_names, mask)

    def __repr__(self) -> str:
        return f"start({self.fact.name})" if self.at_start else self.fact.name

    @property
    def ref(self) -> Ref:
        """The term that reads this variable."""
        return replace(self.fact.ref, at_start=self.at_start)

    @property
    def lowest(self) -> int:
        """The least code that is not none."""
        return int(self.fact.type.optional)

    def encode(self, value: Any, names: Sequence[str] = ()) -> int:
        """Return the integer that encodes a value. `names` are the target names of the search."""
        if value is None:
            return 0
        if isinstance(value, str):
            return self._vocabulary(names).index(value) - self.base
        return raw_number(self.fact, value) - self.base

    def decode(self, code: int, names: Sequence[str] = ()) -> Value:
        """Return the value that an integer encodes. `names` are the target names of the search."""
        if code < self.lowest:
            return None
        raw = code + self.base
        match self.fact.type.kind:
            case Kind.BOOL:
                return bool(raw)
            case Kind.INT:
                return raw
            case Kind.FLOAT:
                return raw / MICRO
            case _:
                return self._vocabulary(names)[raw]

    def has_room(self, value: Any, change: int) -> bool:
        """Return True if `value` can move by `change` codes either way without overflowing."""
        limit = raw_number(self.fact, self.fact.limit)
        return value is None or abs(raw_number(self.fact, value)) + change <= limit

    def _vocabulary(self, names: Sequence[str]) -> Sequence[str]:
        return names if names and self.fact.type.kind is Kind.TARGET else self.value_names


def raw_number(fact: FactSpec, number: float) -> int:
    """Return a number as an integer: itself for an int fact, and its millionths for a float."""
    return to_micro(number) if fact.type.kind is Kind.FLOAT else int(number)


WORD_BITS = 64


class StateLayout:
    """Packs a state into one integer, with a field for each variable.

    No field crosses a 64-bit word, so the compiled kernel reads the same bits. With `extra_word`,
    one more word follows the fields, for a kernel to mark its continuation nodes.
    """

    def __init__(self, variables: Iterable[Variable], *, extra_word: bool = False) -> None:
        self.shifts: dict[Variable, int] = {}
        used = 0
        for variable in sorted(variables, key=lambda v: (v.mask, v.index, v.at_start)):
            width = variable.mask.bit_length()
            if used % WORD_BITS + width > WORD_BITS:
                used += -used % WORD_BITS
            self.shifts[variable] = used
            used += width
        self.words = max(1, -(-used // WORD_BITS)) + extra_word
        self.targets = [v for v in self.shifts if v.fact.type.kind is Kind.TARGET]
        flags = {v: at for v, at in self.shifts.items() if v.fact.type == BOOL and not v.at_start}
        self._flags = [(variable.index, 1 << shift) for variable, shift in flags.items()]
        self._others = [variable for variable in self.shifts if variable not in flags]

    def names_in(self, row: Sequence[Value], start_row: Sequence[Value]) -> list[str]:
        """Return the target names that the fields of a start state hold."""
        held = ((start_row if v.at_start else row)[v.index] for v in self.targets)
        return list(dict.fromkeys(name for name in held if isinstance(name, str)))

    def pack(self, row: Sequence[Value], start_row: Sequence[Value], names: Sequence[str]) -> int:
        """Return the packed state for a row of values. `start()` reads `start_row`."""
        packed = sum(bit for index, bit in self._flags if row[index])
        for variable in self._others:
            value = (start_row if variable.at_start else row)[variable.index]
            packed |= variable.encode(value, names) << self.shifts[variable]
        return packed

    def unpack(self, packed: int, rest: State, names: Sequence[str]) -> State:
        """Return the state that `packed` encodes. Other facts are copied from `rest`."""
        row = list(rest.row)
        for variable in self.shifts:
            if not variable.at_start and variable.index < len(row):
                row[variable.index] = variable.decode(self.code(packed, variable), names)
        rest.schema.update_beliefs(row, since=rest.row, keep=rest.schema.written_beliefs)
        return State(rest.schema, tuple(row))

    def code(self, packed: int, variable: Variable) -> int:
        """Return the encoded value of one variable in a packed state."""
        return packed >> self.shifts[variable] & variable.mask


Span: TypeAlias = tuple[int, int]
"""A range of codes, as (first, last). Both ends are included."""
Spans: TypeAlias = tuple[Span, ...]


def union(spans: Iterable[Span]) -> Spans:
    """Return the union of spans, sorted and merged. Empty spans are dropped."""
    result: list[Span] = []
    for low, high in sorted(span for span in spans if span[0] <= span[1]):
        if result and low <= result[-1][1] + 1:
            result[-1] = (result[-1][0], max(high, result[-1][1]))
        else:
            result.append((low, high))
    return tuple(result)


def intersection(first: Spans, second: Spans) -> Spans:
    return union((max(a, c), min(b, d)) for a, b in first for c, d in second)


def complement(spans: Spans, top: int) -> Spans:
    """Return the integers from 0 to `top` that are not in `spans`."""
    lows = (0, *(high + 1 for _, high in spans))
    highs = (*(low - 1 for low, _ in spans), top)
    return union(zip(lows, highs, strict=True))


def contains(spans: Spans, number: int) -> bool:
    return any(low <= number <= high for low, high in spans)


def declared_interval(fact: FactSpec) -> Interval:
    """Return the interval of all values that a fact can hold."""
    if not fact.type.numeric:
        return full_interval(fact.type)._replace(undefined=False)
    low = -fact.limit if fact.min is None else fact.min
    return Interval(low, fact.limit if fact.max is None else fact.max, fact.type.optional)


def stored_interval(result: Interval, fact: FactSpec) -> Interval:
    """Return the values that `fact` can hold after an effect stores `result` in it."""
    undefined = result.undefined or (result.none and not fact.type.optional)
    declared = declared_interval(fact)
    low, high = result.low, result.high
    if fact.type.numeric and not result.empty:
        undefined |= (low < declared.low and fact.min is None) or (
            high > declared.high and fact.max is None
        )
        low, high = (min(max(end, declared.low), declared.high) for end in (low, high))
        if fact.type.kind is Kind.FLOAT:
            low, high = to_micro(low) / MICRO, to_micro(high) / MICRO
    return Interval(low, high, result.none and fact.type.optional, undefined)

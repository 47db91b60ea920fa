"""Facts as small unsigned integers.

Every value has a raw integer: a bool's 0 or 1, an int itself, a float's millionths, a word's
position. Its code is `raw - base`, so codes keep the order of values and start at 0; in an
optional fact, 0 is none and the values start at 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from goap.model.facts import FactSpec
from goap.model.values import MICRO, Kind, Value, micro


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Variable:
    fact: FactSpec
    index: int
    """The fact's place in a state's row."""
    at_start: bool
    """Stands for `start(fact)`, which no action changes."""
    base: int
    top: int
    """The greatest code."""
    words: tuple[str, ...]
    """An enum's values; for a target, the names that the domain mentions."""

    @classmethod
    def of(
        cls, fact: FactSpec, index: int, at_start: bool, names: tuple[str, ...], spare: int
    ) -> "Variable":
        """`spare` is how many names beyond `names` a start state can bring."""
        words = names if fact.type.kind is Kind.TARGET else fact.type.values
        if fact.type.numeric:
            low = raw_number(fact, -fact.limit if fact.min is None else fact.min)
            high = raw_number(fact, fact.limit if fact.max is None else fact.max)
        elif fact.type.kind is Kind.BOOL:
            low, high = 0, 1
        else:
            low, high = 0, len(words) - 1 + (spare if fact.type.kind is Kind.TARGET else 0)
        base = low - fact.type.optional
        return cls(fact, index, at_start, base, high - base, words)

    def __repr__(self) -> str:
        return f"start({self.fact.name})" if self.at_start else self.fact.name

    @property
    def lowest(self) -> int:
        """The least code that is not none."""
        return int(self.fact.type.optional)

    @property
    def mask(self) -> int:
        return (1 << max(1, self.top.bit_length())) - 1

    def encode(self, value: Any, names: Sequence[str] = ()) -> int:
        """`names` are a search's target names: `words`, then those that its start state adds."""
        if value is None:
            return 0
        if isinstance(value, str):
            return self._vocabulary(names).index(value) - self.base
        return raw_number(self.fact, value) - self.base

    def decode(self, code: int, names: Sequence[str] = ()) -> Value:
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
        """Whether a number can move `change` codes either way without overflowing."""
        limit = raw_number(self.fact, self.fact.limit)
        return value is None or abs(raw_number(self.fact, value)) + change <= limit

    def _vocabulary(self, names: Sequence[str]) -> Sequence[str]:
        return names if names and self.fact.type.kind is Kind.TARGET else self.words


def raw_number(fact: FactSpec, number: float) -> int:
    return micro(number) if fact.type.kind is Kind.FLOAT else int(number)

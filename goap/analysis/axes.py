"""The values that a sweep gives one fact."""

import math
from dataclasses import dataclass
from typing import Final

from goap.analysis.thresholds import thresholds
from goap.errors import DomainError
from goap.expr.values import MICRO, Kind, Value
from goap.model.domain import Domain
from goap.model.facts import FactSpec
from goap.model.state import State

_MARGIN: Final = 0.25
"""Of the landmarks' span, shown beyond them."""
_OUTLIER: Final = 10
"""A value this many times any landmark, such as a distance of 999 for "far", is left off."""


@dataclass(frozen=True, slots=True)
class Axis:
    fact: str
    values: tuple[Value, ...]
    """In order, after none if the fact is optional. Numbers are round and evenly spaced, but
    for the two ends."""

    def nearest(self, value: Value) -> int | None:
        """The position that stands for `value`; None if it is off the axis."""
        if value in self.values:
            return self.values.index(value)
        numbers = [number for number in self.values if isinstance(number, int | float)]
        if isinstance(value, int | float) and numbers and numbers[0] < value < numbers[-1]:
            return self.values.index(min(numbers, key=lambda number: abs(number - value)))
        return None


def axis_of(
    domain: Domain,
    fact: str,
    state: State | None = None,
    *,
    steps: int = 50,
    low: float | None = None,
    high: float | None = None,
) -> Axis:
    """All the values of a bool, an enum or a target, or about `steps` values of a number.

    A number runs from `low` to `high`. They default to its `min` and `max`, and where it has
    none, to a little past what the domain compares it with and what it is in `state`.
    Raises `DomainError` for a belief, which cannot be set.
    """
    spec = domain.schema.fact(fact)
    spec.accept(spec.initial)
    states = [domain.initial if state is None else state]
    states += (domain.state(scenario=name) for name in domain.scenarios)
    held = [known[fact] for known in states if known[fact] is not None]
    marks = thresholds(domain)[fact]
    values: list[Value]
    match spec.type.kind:
        case Kind.BOOL:
            values = [False, True]
        case Kind.ENUM:
            values = [*spec.type.values]
        case Kind.TARGET:
            values = [*sorted({name for name in (*marks, *held) if isinstance(name, str)})]
        case _:
            least, most = _extent(spec, [m for m in marks if isinstance(m, int | float)], held)
            least, most = least if low is None else low, most if high is None else high
            if not (least <= most and math.isfinite(most - least) and steps > 0):
                message = f"'{fact}' cannot go from {least} to {most} in {steps} steps"
                raise DomainError.at(None, message)
            values = [*dict.fromkeys(map(spec.sense, _spaced(spec, least, most, steps)))]
    return Axis(fact, (None, *values) if spec.type.optional else tuple(values))


def _extent(fact: FactSpec, marks: list[float], held: list[float]) -> tuple[float, float]:
    marks = [mark for mark in marks if abs(mark) <= fact.limit]
    reach = _OUTLIER * max(map(abs, marks), default=0) or math.inf
    bounds = [bound for bound in (fact.min, fact.max) if bound is not None]
    known = [*(bounds or [0]), *marks, *(value for value in held if abs(value) <= reach)]
    least, most = min(known), max(known)
    margin = _MARGIN * (most - least) or 10
    low = least - margin if least < 0 or 0 in marks or fact.max == least else least
    return low if fact.min is None else fact.min, most + margin if fact.max is None else fact.max


def _spaced(fact: FactSpec, low: float, high: float, steps: int) -> list[float]:
    whole = fact.type.kind is Kind.INT
    least = max((high - low) / steps, 1 if whole else fact.step or 1 / MICRO)
    power = 10 ** math.floor(math.log10(least))
    step = next(power * times for times in (1, 2, 5, 10) if power * times >= least * (1 - 1e-9))
    if whole:
        low, high = math.floor(low), math.ceil(high)
    first, last = math.ceil(low / step), math.floor(high / step)
    return [low, *(step * times for times in range(first, last + 1)), high]

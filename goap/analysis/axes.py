"""Chooses the values of a fact to try in a sweep, which plans for a grid of two facts' values."""

import math
from dataclasses import dataclass
from itertools import islice
from typing import Final

from goap.analysis.expressions import kinds_assigned, thresholds
from goap.errors import DomainError
from goap.expr.values import MICRO, Kind, Value
from goap.model.domain import Domain
from goap.model.facts import FactSpec
from goap.model.state import State

_MARGIN: Final = 0.25
"""How far an axis extends past a fact's thresholds, as a fraction of their range."""
_CANDIDATES_PER_KIND: Final = 5
"""How many listed candidates of each kind the axis of a target fact has."""
_OUTLIER: Final = 10
"""An axis omits a value over this many times the largest threshold, such as 999 for "far"."""


@dataclass(frozen=True, slots=True)
class Axis:
    """One axis of a sweep: a fact, and the values to try for it."""

    fact: str
    values: tuple[Value, ...]
    """In order, with None first if the fact is optional. Numbers are round and evenly spaced,
    except for the two ends."""

    def nearest(self, value: Value) -> int | None:
        """Return the index of the value nearest to `value`, or None if it is outside the axis."""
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
    """Return an axis with every value of a fact, or with about `steps` values if it is a number.

    A number runs from `low` to `high`, which default to its `min` and `max`. Without those, the
    axis covers the constants that the fact is compared with and its value in `state`, and a margin.
    Raises `DomainError` for a belief, which cannot be set.
    """
    spec = domain.schema.fact(fact)
    spec.accept(spec.initial)
    states = [domain.initial if state is None else state]
    states += (domain.state(scenario=name) for name in domain.scenarios)
    seen = [known[fact] for known in states if known[fact] is not None]
    constants = thresholds(domain)[fact]
    values: list[Value]
    match spec.type.kind:
        case Kind.BOOL:
            values = [False, True]
        case Kind.ENUM:
            values = [*spec.type.values]
        case Kind.TARGET:
            kinds = (domain.targets.get(kind, ()) for kind in kinds_assigned(domain, fact))
            listed = (name for names in kinds for name in islice(names, _CANDIDATES_PER_KIND))
            values = [*sorted({n for n in (*constants, *seen, *listed) if isinstance(n, str)})]
        case _:
            numbers = [number for number in constants if isinstance(number, int | float)]
            least, most = _default_range(spec, numbers, seen)
            least, most = least if low is None else low, most if high is None else high
            if not (least <= most and math.isfinite(most - least) and steps > 0):
                message = f"'{fact}' cannot go from {least} to {most} in {steps} steps"
                raise DomainError.at(None, message)
            values = [*dict.fromkeys(map(spec.sense, _round_values(spec, least, most, steps)))]
    return Axis(fact, (None, *values) if spec.type.optional else tuple(values))


def _default_range(
    fact: FactSpec, constants: list[float], seen: list[float]
) -> tuple[float, float]:
    """Return the ends of a number's axis, from its thresholds and the values seen in states."""
    constants = [number for number in constants if abs(number) <= fact.limit]
    cutoff = _OUTLIER * max(map(abs, constants), default=0) or math.inf
    bounds = [bound for bound in (fact.min, fact.max) if bound is not None]
    known = [*(bounds or [0]), *constants, *(value for value in seen if abs(value) <= cutoff)]
    least, most = min(known), max(known)
    margin = _MARGIN * (most - least) or 10
    low = least - margin if least < 0 or 0 in constants or fact.max == least else least
    return low if fact.min is None else fact.min, most + margin if fact.max is None else fact.max


def _round_values(fact: FactSpec, low: float, high: float, steps: int) -> list[float]:
    """Return `low`, `high`, and the multiples of a round step between them."""
    is_int = fact.type.kind is Kind.INT
    min_step = max((high - low) / steps, 1 if is_int else fact.step or 1 / MICRO)
    power = 10 ** math.floor(math.log10(min_step))
    step = next(power * n for n in (1, 2, 5, 10) if power * n >= min_step * (1 - 1e-9))
    if is_int:
        low, high = math.floor(low), math.ceil(high)
    first, last = math.ceil(low / step), math.floor(high / step)
    return [low, *(step * n for n in range(first, last + 1)), high]

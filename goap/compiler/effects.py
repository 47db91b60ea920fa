"""What can be told about an effect without knowing the state."""

import math
from dataclasses import dataclass

from goap.compiler.intervals import Interval, World, bounds, stored
from goap.compiler.variables import Spans, Variable, intersection, merged
from goap.model.terms import Const, Op, Ref, Term
from goap.model.values import MAX_INT, MICRO, Kind, micro


@dataclass(frozen=True, slots=True)
class Write:
    """One effect, with the values that it can leave in its variable."""

    variable: Variable
    result: Term
    codes: Spans
    """Every code that it can leave."""
    fallible: bool
    """It can make its action unavailable."""
    constant: int | None = None
    """The code that it always leaves."""
    change: tuple[int, int] | None = None
    """If it adds an amount that always has a value: bounds on what that adds to the code."""
    step: int | None = None
    """What it always adds to the code, up to the ends of the range."""

    def can_enter(self, spans: Spans) -> bool:
        """Whether it can move the variable from outside `spans` to inside."""
        if self.change is not None:
            falls, rises = self.change[0] < 0, self.change[1] > 0
            spans = tuple(
                (low, high)
                for low, high in spans
                if (rises and low > self.variable.lowest) or (falls and high < self.variable.top)
            )
        return bool(intersection(spans, self.codes))

    @property
    def clamped(self) -> bool:
        """Whether a step past the end of the range stops there, rather than overflows."""
        fact = self.variable.fact
        return (fact.max if (self.step or 0) > 0 else fact.min) is not None


def write_of(variable: Variable, result: Term, world: World) -> Write:
    """`world` holds the states in which the effect's action can run."""
    fact = variable.fact
    outcome = stored(bounds(result, world), fact)
    if isinstance(result, Const) and not outcome.undefined:
        code = variable.encode(fact.store(result.value))
        return Write(variable, result, ((code, code),), fallible=False, constant=code)
    codes = _codes(variable, outcome)
    amount = _amount(variable, result, world)
    if amount is None:
        return Write(variable, result, codes, outcome.undefined)
    change = _raw_change(variable, amount)
    step = change[0] if change[0] == change[1] and _steps_exactly(variable, change[0]) else None
    return Write(variable, result, codes, outcome.undefined, change=change, step=step)


def _codes(variable: Variable, values: Interval) -> Spans:
    spans = [(0, 0)] if values.none else []
    if values.empty:
        return tuple(spans)
    if variable.fact.type.kind is Kind.TARGET:
        return merged([*spans, (variable.lowest, variable.top)])
    return merged([*spans, (variable.encode(values.low), variable.encode(values.high))])


def _amount(variable: Variable, result: Term, world: World) -> Interval | None:
    """The values of `e` in `F = F + e`, if it is of that form and `e` always has a value."""
    match result:
        case Op("+" | "-" as sign, (Ref(name, at_start=False), term)) if name == variable.fact.name:
            amount = bounds(term, world)
            if amount.undefined or amount.none or amount.empty:
                return None
            if max(-amount.low, amount.high) > variable.fact.limit:
                return None
            return amount if sign == "+" else Interval(-amount.high, -amount.low)
        case _:
            return None


def _raw_change(variable: Variable, amount: Interval) -> tuple[int, int]:
    if variable.fact.type.kind is Kind.INT:
        return int(amount.low), int(amount.high)

    def outward(end: float, direction: int) -> int:
        """An amount that is no whole millionth may round either way."""
        exact = micro(end) / MICRO == end
        return micro(end) + (0 if exact or math.copysign(1, end) != direction else direction)

    low, high = outward(amount.low, -1), outward(amount.high, 1)
    inexact = micro(amount.low) / MICRO != amount.low or micro(amount.high) / MICRO != amount.high
    return (min(low, 0), max(high, 0)) if inexact else (low, high)


def _steps_exactly(variable: Variable, step: int) -> bool:
    """A sum that overflows 64 bits is unavailable even where a clamp would have caught it."""
    end = variable.fact.max if step > 0 else variable.fact.min
    return end is None or abs(end + step) <= MAX_INT

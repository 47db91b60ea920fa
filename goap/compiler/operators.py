"""Compiles conditions and actions to operations on a packed state (all facts in one integer).

The common forms need no expression. Equality with a constant is a bit mask, and a comparison with
one is a `RangeTest`. An effect that sets a constant is a bit mask, and one that adds a constant is
an `Increment`. The rest stay terms.
"""

from collections.abc import Iterable
from typing import NamedTuple

from goap.compiler.actions import AnalysedAction, Condition
from goap.compiler.conditions import Formula, Test, conjuncts, formula_to_expr
from goap.compiler.variables import StateLayout, Variable
from goap.expr.terms import Term


class RangeTest(NamedTuple):
    """A test of one field: `((state >> shift) - first) & mask <= width`. For `!=` it wraps."""

    shift: int
    mask: int
    first: int
    width: int


class PackedCondition(NamedTuple):
    """A condition on a packed state: `state & mask == bits`, then `ranges`, then `terms`."""

    mask: int
    bits: int
    ranges: tuple[RangeTest, ...]
    terms: tuple[Term, ...]


class Increment(NamedTuple):
    """An effect that adds `delta` to one field.

    It fails if the field is none. Past an end of the range it stops if `clamped`, and fails
    otherwise.
    """

    shift: int
    mask: int
    delta: int
    lowest: int
    top: int
    clamped: bool


class Operator(NamedTuple):
    """An action on a packed state.

    If `guard` holds, the next state is `state & ~erased | constants`, with the fields of `steps`
    and `results` then filled in.
    """

    guard: PackedCondition
    erased: int
    constants: int
    steps: tuple[Increment, ...]
    results: tuple[tuple[Variable, Term], ...]
    least_cost: int
    cost: Term | None

    @property
    def terms(self) -> tuple[Term, ...]:
        costs = (self.cost,) if self.cost else ()
        return (*self.guard.terms, *costs, *(term for _, term in self.results))

    @property
    def plain(self) -> bool:
        """Whether bit masks alone describe the operator."""
        return not (self.guard.ranges or self.steps or self.terms)


def pack_test(test: Test, layout: StateLayout) -> RangeTest | None:
    """Compile a test to a `RangeTest`; None unless it accepts, or rejects, exactly one range."""
    variable = test.variable
    match test.spans:
        case ((first, last),):
            pass
        case ((0, last), (first, variable.top)):
            pass
        case _:
            return None
    return RangeTest(layout.shifts[variable], variable.mask, first, (last - first) & variable.mask)


def pack_conditions(conditions: Iterable[Condition], layout: StateLayout) -> PackedCondition:
    """Compile conditions that must all hold into one condition on a packed state."""
    mask = bits = 0
    ranges, terms = [], []
    for condition in conditions:
        parts = [_range_or_none(part, layout) for part in conjuncts(condition.formula)]
        if not condition.exact or None in parts:
            terms.append(_term_of(condition))
            continue
        for part in filter(None, parts):
            field = part.mask << part.shift
            if part.width == 0 and not mask & field:
                mask |= field
                bits |= part.first << part.shift
            else:
                ranges.append(part)
    return PackedCondition(mask, bits, tuple(ranges), tuple(terms))


def _range_or_none(formula: Formula, layout: StateLayout) -> RangeTest | None:
    return pack_test(formula, layout) if isinstance(formula, Test) else None


def _term_of(condition: Condition) -> Term:
    """Return a term for a condition that reads only variables which are in the layout."""
    return formula_to_expr(condition.formula) if condition.exact else condition.term


def pack_action(action: AnalysedAction, layout: StateLayout) -> Operator:
    """Compile an action for packed states, without effects on variables not in the layout."""
    erased = constants = 0
    steps, results = [], []
    for write in action.writes:
        variable = write.variable
        shift = layout.shifts.get(variable)
        if shift is None:
            continue
        erased |= variable.mask << shift
        if write.constant is not None:
            constants |= write.constant << shift
        elif write.step is not None:
            ends = variable.lowest, variable.top
            steps.append(Increment(shift, variable.mask, write.step, *ends, write.clamped))
        else:
            results.append((variable, write.result))
    guard = pack_conditions(action.conditions, layout)
    return Operator(
        guard, erased, constants, tuple(steps), tuple(results), action.least_cost, action.cost
    )

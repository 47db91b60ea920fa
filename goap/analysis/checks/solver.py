"""Decides whether conditions can hold together, in any state that the facts' ranges allow.

A formula is split at its `or`s until each branch is a box (the allowed values of each fact) and
some terms that a box cannot express. A branch is dropped only if it is proved empty. So an answer
of "impossible" is always right, and a formula that is too hard counts as possible.
"""

from collections.abc import Iterable, Iterator
from typing import Final, TypeAlias

from goap.analysis.expressions import all_terms
from goap.compiler.actions import DomainAnalysis
from goap.compiler.conditions import (
    FALSE,
    TRUE,
    AllOf,
    AnyOf,
    Formula,
    Opaque,
    Test,
    all_of,
    any_of,
    conjuncts,
    to_formula,
)
from goap.compiler.variables import Spans, Variable, intersection
from goap.expr.intervals import Interval, exact_interval, interval_of, narrow_intervals
from goap.expr.terms import COMPARISONS, MIRRORED, Const, Op, Ref, Term
from goap.expr.values import BOOL, Kind

Box: TypeAlias = dict[Variable, Spans]
"""A set of states, given as the encoded values that each variable may have."""

_MAX_STEPS: Final = 2000
_ALLOWED: Final = {
    "<": {"less"},
    "<=": {"less", "equal"},
    ">": {"more"},
    ">=": {"more", "equal"},
    "==": {"equal", "both none"},
    "!=": {"less", "more", "one none"},
}
"""For each comparison, the relations between its two sides that make it true."""
_RELATIONS: Final = _ALLOWED["=="] | _ALLOWED["!="]


class ConditionSolver:
    """Turns the conditions of one domain into formulas, and finds the states that satisfy them."""

    def __init__(self, analysis: DomainAnalysis) -> None:
        self._analysis = analysis
        self._variables: dict[tuple[str, bool], Variable] = {}
        # The search's own variables omit targets that are named only in a `when`.
        terms = all_terms(analysis.domain)
        targets = (t.value for t in terms if isinstance(t, Const) and t.type.kind is Kind.TARGET)
        self._target_names = tuple(dict.fromkeys(map(str, targets)))

    def all_hold(self, conditions: Iterable[Term]) -> Formula:
        """Return a formula that is true where all the conditions hold."""
        simplified = map(self._analysis.simplify, conditions)
        return all_of(to_formula(term, self._variable) for term in simplified)

    def any_fails(self, conditions: Iterable[Term]) -> Formula:
        """Return a formula that is true where some condition is false or has no value."""
        return any_of(map(self._negate, map(self._analysis.simplify, conditions)))

    def is_impossible(self, *formulas: Formula) -> bool:
        """Return True if it is proved that no state satisfies all the formulas."""
        return next(self.solve(all_of(formulas)), None) is None

    def implies(self, given: Iterable[Term], conditions: Iterable[Term]) -> bool:
        """Return True if it is proved that `conditions` hold wherever `given` holds."""
        given = tuple(given)
        rest = [condition for condition in conditions if condition not in given]
        return self.is_impossible(self.all_hold(given), self.any_fails(rest))

    def find_conflict(self, conditions: Iterable[Term]) -> tuple[Term, ...]:
        """Return a minimal subset of the conditions that cannot hold together; empty if none."""
        kept = list(dict.fromkeys(conditions))
        if not self.is_impossible(self.all_hold(kept)):
            return ()
        for condition in reversed(tuple(kept)):
            fewer = [other for other in kept if other is not condition]
            if self.is_impossible(self.all_hold(fewer)):
                kept = fewer
        return tuple(kept)

    def solve(self, formula: Formula) -> Iterator[Box]:
        """Yield boxes (allowed values by variable) that cover every state where `formula` holds."""
        branches: list[tuple[Formula, Box]] = [(formula, {})]
        for _ in range(_MAX_STEPS):
            if not branches:
                return
            formula, box = branches.pop()
            parts = conjuncts(_restrict(formula, box))
            choices = [part for part in parts if isinstance(part, AnyOf)]
            if FALSE in choices:
                continue
            if tests := {p.variable: p.spans for p in parts if isinstance(p, Test)}:
                branches.append((AllOf(parts), box | tests))
            elif choices:
                choice = min(choices, key=lambda choice: len(choice.parts))
                rest = tuple(part for part in parts if part is not choice)
                branches += [(AllOf((*rest, option)), box) for option in reversed(choice.parts)]
            elif self._may_hold([p.term for p in parts if isinstance(p, Opaque)], box):
                yield box
        yield from (box for _, box in branches)

    def _negate(self, term: Term) -> Formula:
        if interval_of(term, self._analysis.declared_interval).undefined:
            return Opaque(Op("not", (Op("holds", (term,), type=BOOL),), type=BOOL))
        return to_formula(term, self._variable, positive=False)

    def _may_hold(self, terms: list[Term], box: Box) -> bool:
        def within_box(ref: Ref) -> Interval:
            variable = self._variable(ref)
            if variable not in box or ref.type.kind is Kind.TARGET:
                return self._analysis.declared_interval(ref)
            return _hull(variable, box[variable])

        intervals = narrow_intervals(within_box, terms)
        return all(interval_of(term, intervals).may_hold for term in terms) and _comparisons_agree(
            terms
        )

    def _variable(self, ref: Ref) -> Variable:
        key, domain = (ref.name, ref.at_start), self._analysis.domain
        if key not in self._variables:
            fact, index = domain.facts[ref.name], domain.schema.index[ref.name]
            self._variables[key] = Variable.of(
                fact, index, ref.at_start, self._target_names, spare=1
            )
        return self._variables[key]


def _restrict(formula: Formula, box: Box) -> Formula:
    """Return `formula` simplified for the states in `box`."""
    match formula:
        case Test(variable, spans) if variable in box:
            left = intersection(spans, box[variable])
            return TRUE if left == box[variable] else Test(variable, left) if left else FALSE
        case AllOf(members):
            return all_of(_restrict(member, box) for member in members)
        case AnyOf(members):
            return any_of(_restrict(member, box) for member in members)
    return formula


def _hull(variable: Variable, spans: Spans) -> Interval:
    """Return the smallest interval that contains all the values encoded in `spans`."""
    first, last = spans[0][0], spans[-1][1]
    codes = (first, min(max(first, variable.lowest), last), last)
    low, middle, high = (
        exact_interval(variable.decode(code), variable.fact.type) for code in codes
    )
    return low.join(middle).join(high)


def _comparisons_agree(terms: list[Term]) -> bool:
    """Return False if two comparisons of the same sides conflict, such as `A < B` and `A > B`."""
    allowed: dict[tuple[Term, ...], set[str]] = {}
    for term in terms:
        negated = isinstance(term, Op) and term.operator == "not"
        inner = term.args[0] if isinstance(term, Op) and negated else term
        sides: tuple[Term, Term] = inner, Const(True)
        symbol = "=="
        if isinstance(inner, Op) and inner.operator in COMPARISONS:
            sides, symbol = (inner.args[0], inner.args[1]), inner.operator
        if sides[::-1] in allowed:
            sides, symbol = sides[::-1], MIRRORED[symbol]
        relations = _RELATIONS - _ALLOWED[symbol] if negated else _ALLOWED[symbol]
        allowed[sides] = allowed.get(sides, _RELATIONS) & relations
    return all(allowed.values())

"""Which conditions can hold together, in any state that the facts' ranges allow.

A formula is split into cases until each is a box (a set of codes for each variable) and some
opaque terms. A case is dropped only where it is proved empty, so `impossible` is never wrong;
where the terms are too hard, or the cases too many, it merely says no.
"""

from collections.abc import Iterable, Iterator
from typing import Final, TypeAlias

from goap.analysis.thresholds import all_expressions, subterms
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

_MOST_STEPS: Final = 2000
_ALLOWED: Final = {
    "<": {"less"},
    "<=": {"less", "equal"},
    ">": {"more"},
    ">=": {"more", "equal"},
    "==": {"equal", "both none"},
    "!=": {"less", "more", "one none"},
}
_RELATIONS: Final = _ALLOWED["=="] | _ALLOWED["!="]


class ConditionSolver:
    def __init__(self, analysis: DomainAnalysis) -> None:
        self._analysis = analysis
        self._variables: dict[tuple[str, bool], Variable] = {}
        # A search knows only the targets that plans can meet, and not those in a `when`.
        named = (part for item in all_expressions(analysis.domain) for part in subterms(item))
        targets = (t.value for t in named if isinstance(t, Const) and t.type.kind is Kind.TARGET)
        self._names = tuple(dict.fromkeys(map(str, targets)))

    def holding(self, conditions: Iterable[Term]) -> Formula:
        """True wherever all of the conditions hold."""
        prepared = map(self._analysis.simplify, conditions)
        return all_of(to_formula(term, self._variable) for term in prepared)

    def failing(self, conditions: Iterable[Term]) -> Formula:
        """True wherever one of the conditions does not hold, if only for having no value."""
        return any_of(map(self._failing, map(self._analysis.simplify, conditions)))

    def impossible(self, *formulas: Formula) -> bool:
        return next(self.boxes(all_of(formulas)), None) is None

    def implies(self, given: Iterable[Term], conditions: Iterable[Term]) -> bool:
        given = tuple(given)
        rest = [condition for condition in conditions if condition not in given]
        return self.impossible(self.holding(given), self.failing(rest))

    def clash(self, conditions: Iterable[Term]) -> tuple[Term, ...]:
        """Some of the conditions that cannot hold together, none to spare; or none."""
        kept = list(dict.fromkeys(conditions))
        if not self.impossible(self.holding(kept)):
            return ()
        for condition in reversed(tuple(kept)):
            fewer = [other for other in kept if other is not condition]
            if self.impossible(self.holding(fewer)):
                kept = fewer
        return tuple(kept)

    def boxes(self, formula: Formula) -> Iterator[Box]:
        """Boxes that between them cover every state in which `formula` is true."""
        cases: list[tuple[Formula, Box]] = [(formula, {})]
        for _ in range(_MOST_STEPS):
            if not cases:
                return
            formula, box = cases.pop()
            open_parts = conjuncts(_given(formula, box))
            choices = [part for part in open_parts if isinstance(part, AnyOf)]
            if FALSE in choices:
                continue
            if tests := {p.variable: p.spans for p in open_parts if isinstance(p, Test)}:
                cases.append((AllOf(open_parts), box | tests))
            elif choices:
                choice = min(choices, key=lambda some: len(some.parts))
                rest = tuple(part for part in open_parts if part is not choice)
                cases += [(AllOf((*rest, option)), box) for option in reversed(choice.parts)]
            elif self._may_hold([p.term for p in open_parts if isinstance(p, Opaque)], box):
                yield box
        yield from (box for _, box in cases)

    def _failing(self, term: Term) -> Formula:
        if interval_of(term, self._analysis.declared_interval).undefined:
            return Opaque(Op("not", (Op("holds", (term,), type=BOOL),), type=BOOL))
        return to_formula(term, self._variable, positive=False)

    def _may_hold(self, terms: list[Term], box: Box) -> bool:
        def within_box(ref: Ref) -> Interval:
            variable = self._variable(ref)
            if variable not in box or ref.type.kind is Kind.TARGET:
                return self._analysis.declared_interval(ref)
            return _hull(variable, box[variable])

        world = narrow_intervals(within_box, terms)
        return all(interval_of(term, world).may_hold for term in terms) and _agree(terms)

    def _variable(self, ref: Ref) -> Variable:
        key, domain = (ref.name, ref.at_start), self._analysis.domain
        if key not in self._variables:
            fact, index = domain.facts[ref.name], domain.schema.index[ref.name]
            self._variables[key] = Variable.of(fact, index, ref.at_start, self._names, spare=1)
        return self._variables[key]


def _given(formula: Formula, box: Box) -> Formula:
    """What is left to decide of `formula` inside `box`."""
    match formula:
        case Test(variable, spans) if variable in box:
            left = intersection(spans, box[variable])
            return TRUE if left == box[variable] else Test(variable, left) if left else FALSE
        case AllOf(members):
            return all_of(_given(member, box) for member in members)
        case AnyOf(members):
            return any_of(_given(member, box) for member in members)
    return formula


def _hull(variable: Variable, spans: Spans) -> Interval:
    first, last = spans[0][0], spans[-1][1]
    codes = (first, min(max(first, variable.lowest), last), last)
    low, middle, high = (
        exact_interval(variable.decode(code), variable.fact.type) for code in codes
    )
    return low.join(middle).join(high)


def _agree(terms: list[Term]) -> bool:
    """Whether the terms that speak of the same two sides allow them some one relation."""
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

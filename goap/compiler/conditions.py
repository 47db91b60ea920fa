"""Converts conditions to formulas in negation normal form, and back.

A comparison of one fact with constants becomes a `Test` on the fact's code. Anything else becomes
an `Opaque` leaf. Wherever a condition is true its formula is true. The reverse holds too, unless
the condition can be undefined.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Final, NamedTuple, TypeAlias

from goap.compiler.variables import Span, Spans, Variable, complement, contains, intersection, union
from goap.expr.terms import COMPARISONS, MIRRORED, Const, Op, Ref, Term, constant
from goap.expr.values import BOOL, MAX_FLOAT, MICRO, NONE, Kind, Value, to_micro


class Test(NamedTuple):
    """A formula that holds when a variable's encoded value is in one of the ranges `spans`."""

    variable: Variable
    spans: Spans


@dataclass(frozen=True, slots=True)
class Opaque:
    """A formula that is not analysed: it holds when its term is true."""

    term: Term


@dataclass(frozen=True, slots=True)
class AllOf:
    """A conjunction of formulas."""

    parts: tuple["Formula", ...]


@dataclass(frozen=True, slots=True)
class AnyOf:
    """A disjunction of formulas."""

    parts: tuple["Formula", ...]


Formula: TypeAlias = Test | Opaque | AllOf | AnyOf
Variables: TypeAlias = Callable[[Ref], Variable]

TRUE: Final = AllOf(())
FALSE: Final = AnyOf(())
_FACT_ORDER: Final = attrgetter("variable.index", "variable.at_start")


def to_formula(term: Term, variables: Variables, *, positive: bool = True) -> Formula:
    """Convert a condition to a formula; with `positive` false, convert its negation."""
    match term:
        case Const(value):
            return TRUE if bool(value) == positive else FALSE
        case Op("not", (inner,)):
            return to_formula(inner, variables, positive=not positive)
        case Op("holds", (inner,)) if positive:
            return to_formula(inner, variables)
        case Op("and" | "or" as operator, args):
            parts = (to_formula(arg, variables, positive=positive) for arg in args)
            return all_of(parts) if (operator == "and") == positive else any_of(parts)
    test = _test_of(term, variables)
    if test is None:
        return Opaque(term if positive else Op("not", (term,), type=BOOL))
    return make_test(
        test.variable, test.spans if positive else complement(test.spans, test.variable.top)
    )


def make_test(variable: Variable, spans: Spans) -> Formula:
    """Return a test that the variable is in `spans`; `TRUE` or `FALSE` if it always or never is."""
    if spans == ((0, variable.top),):
        return TRUE
    return Test(variable, spans) if spans else FALSE


def all_of(formulas: Iterable[Formula]) -> Formula:
    """Return the simplified conjunction of formulas."""
    return _join(AllOf, formulas, intersection, FALSE)


def any_of(formulas: Iterable[Formula]) -> Formula:
    """Return the simplified disjunction of formulas."""
    return _join(AnyOf, formulas, lambda first, second: union(first + second), TRUE)


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return formula.parts if isinstance(formula, AllOf) else (formula,)


def atoms(formula: Formula) -> Iterator[Test | Opaque]:
    """Yield the leaves of a formula."""
    if isinstance(formula, Test | Opaque):
        yield formula
    else:
        for part in formula.parts:
            yield from atoms(part)


def _join(
    kind: type[AllOf | AnyOf],
    formulas: Iterable[Formula],
    combine: Callable[[Spans, Spans], Spans],
    decisive: Formula,
) -> Formula:
    """Join formulas: flatten them, and merge the tests on each variable.

    Tests come first, in the order of their facts. One `decisive` part decides the result.
    """
    tests: dict[Variable, Test] = {}
    others: dict[Formula, None] = {}
    for formula in formulas:
        for part in formula.parts if isinstance(formula, kind) else (formula,):
            if isinstance(part, Test) and part.variable in tests:
                part = make_test(part.variable, combine(tests[part.variable].spans, part.spans))
            if isinstance(part, Test):
                tests[part.variable] = part
            elif part == decisive:
                return decisive
            else:
                others[part] = None
    parts = (*sorted(tests.values(), key=_FACT_ORDER), *others)
    return parts[0] if len(parts) == 1 else kind(parts)


def _test_of(term: Term, variables: Variables) -> Test | None:
    """Return the term as a `Test` if it compares one fact with constants."""
    options: tuple[Term, ...]
    match term:
        case Ref():
            ref, operator, options = term, "==", (Const(True),)
        case Op("in", (Ref() as ref, *rest)):
            operator, options = "==", tuple(rest)
        case Op(operator, (Ref() as ref, other)) if operator in COMPARISONS:
            options = (other,)
        case Op(written, (other, Ref() as ref)) if written in COMPARISONS:
            operator, options = MIRRORED[written], (other,)
        case _:
            return None
    values = [option.value for option in options if _is_exact_constant(option)]  # type: ignore[union-attr]
    if len(values) < len(options):
        return None
    variable = variables(ref)
    return Test(variable, union(s for v in values for s in _codes_where(variable, operator, v)))


def _is_exact_constant(term: Term) -> bool:
    """Return True for a constant that is small enough to compare exactly in millionths."""
    return isinstance(term, Const) and (
        not isinstance(term.value, float) or abs(term.value) <= MAX_FLOAT
    )


def _codes_where(variable: Variable, operator: str, value: Value) -> Spans:
    """Return the ranges of encoded values for which `variable operator value` is true."""
    if operator == "!=":
        return complement(_codes_where(variable, "==", value), variable.top)
    if value is None:
        return union([(0, variable.lowest - 1)]) if operator == "==" else ()
    if isinstance(value, float) and variable.fact.type.kind is Kind.INT:
        floor, remainder = divmod(to_micro(value), MICRO)
        at_most = floor - variable.base
        at_least = at_most + bool(remainder)
    else:
        at_least = at_most = variable.encode(value)
    span = {
        "==": (at_least, at_most),
        "<": (0, at_least - 1),
        "<=": (0, at_most),
        ">": (at_most + 1, variable.top),
        ">=": (at_least, variable.top),
    }[operator]
    return intersection((span,), ((variable.lowest, variable.top),))


def formula_to_expr(formula: Formula) -> Term:
    """Convert a formula back to a readable condition."""
    match formula:
        case Opaque(term):
            return term
        case AllOf(parts):
            return _join_terms("and", [formula_to_expr(part) for part in parts])
        case AnyOf(parts):
            return _join_terms("or", [formula_to_expr(part) for part in parts])
        case Test():
            return _test_to_expr(formula)


def _test_to_expr(test: Test) -> Term:
    variable, spans = test.variable, test.spans
    ref = variable.ref
    if ref.type == BOOL:
        return ref if contains(spans, 1) else Op("not", (ref,), type=BOOL)
    outside = complement(spans, variable.top)
    if ref.type.numeric:
        if len(outside) == 1 and outside[0][0] == outside[0][1] and len(spans) > 1:
            return _compare(ref, "!=", variable, outside[0][0])
        nones = [_compare(ref, "==", variable, 0)] if spans[0][0] < variable.lowest else []
        numbers = [
            (max(low, variable.lowest), high) for low, high in spans if high >= variable.lowest
        ]
        return _join_terms("or", nones + [_between(ref, variable, span) for span in numbers])
    # A target's last codes have no names until a search begins, so the others are excluded.
    if ref.type.kind is Kind.TARGET:
        by_exclusion = contains(spans, variable.top)
    else:
        by_exclusion = len(_codes(outside)) < len(_codes(spans))
    if by_exclusion:
        return _join_terms("and", [_compare(ref, "!=", variable, code) for code in _codes(outside)])
    return _join_terms("or", [_compare(ref, "==", variable, code) for code in _codes(spans)])


def _codes(spans: Spans) -> list[int]:
    return [code for low, high in spans for code in range(low, high + 1)]


def _between(ref: Ref, variable: Variable, span: Span) -> Term:
    low, high = span
    if low == high:
        return _compare(ref, "==", variable, low)
    ends = [_bound(ref, ">", variable, low)] if low > variable.lowest else []
    ends += [_bound(ref, "<", variable, high)] if high < variable.top else []
    return _join_terms("and", ends) if ends else _compare(ref, "!=", variable, 0)


def _bound(ref: Ref, side: str, variable: Variable, code: int) -> Term:
    """Return a comparison with one end of a span: `< 30` rather than `<= 29.999999`."""
    beyond = code + (1 if side == "<" else -1)
    if ref.type.kind is Kind.FLOAT and (beyond + variable.base) % 10 == 0:
        return _compare(ref, side, variable, beyond)
    return _compare(ref, f"{side}=", variable, code)


def _compare(ref: Ref, operator: str, variable: Variable, code: int) -> Term:
    value = variable.decode(code)
    type_ = NONE if value is None else replace(ref.type, optional=False)
    return Op(operator, (ref, Const(value, type=type_)), type=BOOL)


def _join_terms(operator: str, parts: list[Term]) -> Term:
    if not parts:
        return constant(operator == "and")
    return parts[0] if len(parts) == 1 else Op(operator, tuple(parts), type=BOOL)

"""Builds `and`, `or` and `not` terms for PDDL conditions, and simplifies constant parts.

`TRUE` and `FALSE` are the only constant conditions, so `is` tests for them.
"""

from collections.abc import Iterable, Mapping
from typing import Final

from goap.expr.terms import Op, Ref, Term, constant
from goap.expr.values import BOOL

TRUE: Final = constant(True)
FALSE: Final = constant(False)


def conjunction(parts: Iterable[Term]) -> Term:
    return _join("and", parts, TRUE, FALSE)


def disjunction(parts: Iterable[Term]) -> Term:
    return _join("or", parts, FALSE, TRUE)


def _join(operator: str, parts: Iterable[Term], neutral: Term, decisive: Term) -> Term:
    kept: dict[int, Term] = {}  # A repeated literal is the same object, and ids hash faster.
    for part in parts:
        if part is decisive:
            return decisive
        if isinstance(part, Op) and part.operator == operator:
            kept.update((id(arg), arg) for arg in part.args)
        elif part is not neutral:
            kept[id(part)] = part
    if len(kept) > 1:
        return Op(operator, tuple(kept.values()), type=BOOL)
    return next(iter(kept.values()), neutral)


def negation(condition: Term) -> Term:
    if condition is TRUE or condition is FALSE:
        return FALSE if condition is TRUE else TRUE
    if isinstance(condition, Op) and condition.operator == "not":
        return condition.args[0]
    return Op("not", (condition,), type=BOOL)


def split(condition: Term) -> tuple[Term, ...]:
    """Return the parts of a conjunction."""
    if isinstance(condition, Op) and condition.operator == "and":
        return condition.args
    return () if condition is TRUE else (condition,)


def implied_values(condition: Term) -> dict[str, Term]:
    """Return the bool facts that a condition fixes, each with `TRUE` or `FALSE`."""
    values: dict[str, Term] = {}
    for part in split(condition):
        if isinstance(part, Ref):
            values[part.name] = TRUE
        elif isinstance(part, Op) and part.operator == "not" and isinstance(part.args[0], Ref):
            values[part.args[0].name] = FALSE
    return values


def assuming(values: Mapping[str, Term], condition: Term) -> Term:
    """Simplify a condition for the states in which some bool facts have these `values`."""
    if isinstance(condition, Ref):
        return values.get(condition.name, condition)
    if not isinstance(condition, Op) or condition.operator not in ("and", "or", "not"):
        return condition
    parts = [assuming(values, arg) for arg in condition.args]
    if all(new is old for new, old in zip(parts, condition.args, strict=True)):
        return condition
    if condition.operator == "not":
        return negation(parts[0])
    return conjunction(parts) if condition.operator == "and" else disjunction(parts)

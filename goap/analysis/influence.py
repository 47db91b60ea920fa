"""Which way an effect moves a condition, judged from their text alone."""

from collections.abc import Iterable

from goap.expr.evaluate import compile_term, false_if_undefined
from goap.expr.terms import ORDERINGS, Const, Effect, Leaf, Op, Ref, Term, leaves, reads
from goap.expr.values import Value


def value_after(effects: Iterable[Effect], condition: Term) -> bool | None:
    """The condition's value after the effects, where they alone decide it."""
    assigned: dict[Leaf, Value] = {
        effect.fact: effect.value.value
        for effect in effects
        if effect.operator == "=" and isinstance(effect.value, Const)
    }
    if not all(leaf in assigned for leaf in leaves(condition)):
        return None
    return false_if_undefined(compile_term(condition, lambda leaf: lambda _: assigned[leaf]))(None)


def may_help(effect: Effect, condition: Term, *, wanted: bool = True) -> bool:
    """Whether the effect can bring the condition closer to `wanted`. In doubt, it can."""
    if isinstance(condition, Ref) and isinstance(effect.value, Const):
        return condition == effect.fact and bool(effect.value.value) is wanted
    if effect.fact.name not in reads(condition):
        return False
    if (outcome := value_after([effect], condition)) is not None:
        return outcome is wanted
    match condition:
        case Op("not", (inner,)):
            return may_help(effect, inner, wanted=not wanted)
        case Op("and" | "or", parts):
            return any(may_help(effect, part, wanted=wanted) for part in parts)
        case Op(operator, (left, right)) if operator in ORDERINGS:
            upward = increases(effect)
            if upward is not None and left == effect.fact and effect.fact.name not in reads(right):
                return (upward == operator.startswith(">")) is wanted
            if upward is not None and right == effect.fact and effect.fact.name not in reads(left):
                return (upward == operator.startswith("<")) is wanted
    return True


def consumes(effect: Effect) -> bool:
    """Whether the effect lowers, empties or clears its fact."""
    if effect.operator == "=":
        return isinstance(effect.value, Const) and effect.value.value in (False, None)
    upward = increases(effect)
    return effect.operator == "-=" if upward is None else not upward


def increases(effect: Effect) -> bool | None:
    """Whether it adds or takes away a constant; None if it does neither."""
    match effect:
        case Effect(_, "+=" | "-=", Const(int(amount) | float(amount))):
            return (amount > 0) == (effect.operator == "+=")
    return None

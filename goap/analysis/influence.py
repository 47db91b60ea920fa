"""Which way an effect moves a condition, judged from their text alone."""

from goap.model.evaluation import evaluator, or_false
from goap.model.terms import ORDERINGS, Const, Effect, Op, Ref, Term, leaves, reads


def settles(effect: Effect, condition: Term) -> bool | None:
    """The condition's value after the effect, where the effect alone decides it."""
    if effect.operator != "=" or not isinstance(effect.value, Const):
        return None
    for leaf in leaves(condition):
        if not isinstance(leaf, Ref) or leaf.at_start or leaf.name != effect.fact.name:
            return None
    value = effect.value.value
    return or_false(evaluator(condition, lambda _: lambda _: value))(None)


def may_help(effect: Effect, condition: Term, *, wanted: bool = True) -> bool:
    """Whether the effect can bring the condition closer to `wanted`. In doubt, it can."""
    if effect.fact.name not in reads(condition):
        return False
    if (outcome := settles(effect, condition)) is not None:
        return outcome is wanted
    match condition:
        case Op("not", (inner,)):
            return may_help(effect, inner, wanted=not wanted)
        case Op("and" | "or", parts):
            return any(may_help(effect, part, wanted=wanted) for part in parts)
        case Op(operator, (left, right)) if operator in ORDERINGS:
            rises = _rises(effect)
            if rises is not None and left == effect.fact and effect.fact.name not in reads(right):
                return (rises == operator.startswith(">")) is wanted
            if rises is not None and right == effect.fact and effect.fact.name not in reads(left):
                return (rises == operator.startswith("<")) is wanted
    return True


def _rises(effect: Effect) -> bool | None:
    match effect:
        case Effect(_, "+=" | "-=", Const(int(amount) | float(amount))):
            return (amount > 0) == (effect.operator == "+=")
    return None

"""Static analysis of expressions: the values they test, and how effects move conditions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import TypeGuard

from goap.compiler.hidden import is_the_target
from goap.expr.evaluate import compile_term, false_if_undefined
from goap.expr.terms import (
    COMPARISONS,
    ORDERINGS,
    AttributeEffect,
    Const,
    Effect,
    Leaf,
    Op,
    Ref,
    TargetRead,
    Term,
    leaves,
    reads,
    substitute,
)
from goap.expr.values import Value
from goap.model.cache import cached_per_domain
from goap.model.declarations import Action, Goal
from goap.model.domain import Domain
from goap.model.targets import Target


def all_terms(domain: Domain) -> Iterator[Term]:
    """Yield every term in the domain, including the terms inside other terms and effects."""
    return (term for item in _expressions(domain) for term in _subterms(item))


@cached_per_domain
def thresholds(domain: Domain) -> Mapping[str, tuple[Value, ...]]:
    """Return, for each fact, the values at which the domain's behaviour may change.

    These are the constants that the fact is compared with or set to, and the x values of the
    curves that read it.
    """
    found: defaultdict[str, dict[Value, None]] = defaultdict(dict)
    for item in _expressions(domain):
        for fact, value in _thresholds_in(item):
            found[fact][value] = None
    return {name: tuple(found[name]) for name in domain.facts}


def value_after(effects: Iterable[Effect], condition: Term) -> bool | None:
    """Return the condition's value after the effects, or None if it depends on the state too."""
    assigned: dict[Leaf, Value] = {
        effect.fact: effect.value.value
        for effect in effects
        if effect.operator == "=" and isinstance(effect.value, Const)
    }
    if not all(leaf in assigned for leaf in leaves(condition)):
        return None
    return false_if_undefined(compile_term(condition, lambda leaf: lambda _: assigned[leaf]))(None)


def may_help(effect: Effect, condition: Term, *, wanted: bool = True) -> bool:
    """Return False if the effect can never move the condition toward the value `wanted`."""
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


def attribute_reads(*terms: Term) -> list[TargetRead]:
    """Return each `target.x` and `F.x` in the terms. A distance does not count as an attribute."""
    return [leaf for term in terms for leaf in leaves(term) if _is_attribute(leaf)]


def kinds_read(domain: Domain, owner: Action | Goal, read: TargetRead) -> tuple[str, ...]:
    """Return the kinds of target that `read` may refer to, in an expression of `owner`.

    For `F.x`, these are the kinds with `x` that actions set `F` to, or else all kinds with `x`.
    """
    return _kinds_through_fact(domain, read) if read.ends else owner.target


def kinds_assigned(domain: Domain, *facts: str) -> tuple[str, ...]:
    """Return the kinds of target that an effect such as `Holding = target` puts in these facts."""
    setters = (
        action
        for action in domain.actions.values()
        if any(e.fact.name in facts and is_the_target(e.value) for e in action.effects)
    )
    return tuple(dict.fromkeys(kind for action in setters for kind in action.target))


def attributes_as_facts(term: Term) -> Term:
    """Replace each `target.x` and `F.x` by a fact named `target.x`.

    The functions of this module can then reason about attributes as they do about facts.
    """

    def as_fact(leaf: Leaf) -> Term:
        return Ref(f"target.{leaf.attribute}", type=leaf.type) if _is_attribute(leaf) else leaf

    return substitute(term, as_fact)


def change_as_effect(change: AttributeEffect) -> Effect:
    """Return an effect on an attribute as an effect on a fact; see `attributes_as_facts`."""
    fact = Ref(f"target.{change.attribute.attribute}", type=change.attribute.type)
    return Effect(fact, change.operator, attributes_as_facts(change.value))


def change_may_help(change: AttributeEffect, condition: Term, *, wanted: bool = True) -> bool:
    """Return False if an effect on a target's attribute can never move `condition` to `wanted`."""
    reads_of_it = {
        r for r in attribute_reads(condition) if r.attribute == change.attribute.attribute
    }
    if len(reads_of_it) > 1:  # The condition compares two targets.
        return True
    return may_help(change_as_effect(change), attributes_as_facts(condition), wanted=wanted)


def consumes(effect: Effect) -> bool:
    """Return True if the effect lowers its fact, or sets it to zero, false or none."""
    if effect.operator == "=":
        return isinstance(effect.value, Const) and effect.value.value in (False, None)
    upward = increases(effect)
    return effect.operator == "-=" if upward is None else not upward


def increases(effect: Effect) -> bool | None:
    """Return True if the effect raises its fact by a constant, False if it lowers it, else None."""
    match effect:
        case Effect(_, "+=" | "-=", Const(int(amount) | float(amount))):
            return (amount > 0) == (effect.operator == "+=")
    return None


@cached_per_domain
def _kinds_through_fact(domain: Domain, read: TargetRead) -> tuple[str, ...]:
    listing = tuple(
        kind
        for kind, targets in domain.targets.items()
        if any(read.attribute in target.attributes for target in targets.values())
    )
    assigned = kinds_assigned(domain, *reads(read))
    # The game may provide a kind that the file does not list.
    return tuple(k for k in assigned if k in listing or not domain.targets.get(k)) or listing


def _is_attribute(leaf: Leaf) -> TypeGuard[TargetRead]:
    return isinstance(leaf, TargetRead) and leaf.attribute not in ("", "distance")


def _expressions(item: object) -> Iterator[Term | Effect]:
    """Yield every top-level expression and effect in a domain, or in any part of a domain."""
    if isinstance(item, Term | Effect):
        yield item
    elif isinstance(item, Mapping | tuple):
        for part in item.values() if isinstance(item, Mapping) else item:
            yield from _expressions(part)
    elif is_dataclass(item) and not isinstance(item, Target):
        for field in fields(item):
            if field.compare:
                yield from _expressions(getattr(item, field.name))


def _subterms(item: Term | Effect) -> Iterator[Term]:
    if isinstance(item, Effect):
        yield item.fact
        item = item.value
    yield item
    for arg in item.args if isinstance(item, Op) else ():
        yield from _subterms(arg)


def _thresholds_in(item: Term | Effect) -> Iterator[tuple[str, Value]]:
    if isinstance(item, Effect) and item.operator == "=" and isinstance(item.value, Const):
        yield item.fact.name, item.value.value
    for term in _subterms(item):
        if isinstance(term, Op) and term.operator in (*COMPARISONS, "in", "curve"):
            args = term.args[1::2] if term.operator == "curve" else term.args
            facts = [leaf for leaf in leaves(term) if isinstance(leaf, Ref)]
            for const in (arg for arg in args if isinstance(arg, Const)):
                yield from ((fact.name, const.value) for fact in facts if _comparable(const, fact))


def _comparable(const: Const, fact: Ref) -> bool:
    if fact.type.numeric:
        return const.type.numeric
    return (const.type.kind, const.type.values) == (fact.type.kind, fact.type.values)

"""The values of each fact at which something in a domain changes its mind."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass

from goap.expr.terms import COMPARISONS, Const, Effect, Op, Ref, Term, leaves
from goap.expr.values import Value
from goap.model.cache import cached_per_domain
from goap.model.domain import Domain


def all_expressions(item: object) -> Iterator[Term | Effect]:
    """Every whole expression and effect in a domain, or in any part of one."""
    if isinstance(item, Term | Effect):
        yield item
    elif isinstance(item, Mapping | tuple):
        for part in item.values() if isinstance(item, Mapping) else item:
            yield from all_expressions(part)
    elif is_dataclass(item):
        for field in fields(item):
            if field.compare:
                yield from all_expressions(getattr(item, field.name))


def subterms(item: Term | Effect) -> Iterator[Term]:
    """An expression and all that is inside it; of an effect, its fact and its value's parts."""
    if isinstance(item, Effect):
        yield item.fact
        item = item.value
    yield item
    for arg in item.args if isinstance(item, Op) else ():
        yield from subterms(arg)


@cached_per_domain
def thresholds(domain: Domain) -> Mapping[str, tuple[Value, ...]]:
    """For each fact, the constants that it is compared with or set to, and its curves' corners."""
    found: defaultdict[str, dict[Value, None]] = defaultdict(dict)
    for item in all_expressions(domain):
        for fact, value in _thresholds_in(item):
            found[fact][value] = None
    return {name: tuple(found[name]) for name in domain.facts}


def _thresholds_in(item: Term | Effect) -> Iterator[tuple[str, Value]]:
    if isinstance(item, Effect) and item.operator == "=" and isinstance(item.value, Const):
        yield item.fact.name, item.value.value
    for part in subterms(item):
        if isinstance(part, Op) and part.operator in (*COMPARISONS, "in", "curve"):
            marks = part.args[1::2] if part.operator == "curve" else part.args
            facts = [leaf for leaf in leaves(part) if isinstance(leaf, Ref)]
            for mark in (mark for mark in marks if isinstance(mark, Const)):
                yield from ((fact.name, mark.value) for fact in facts if _suits(mark, fact))


def _suits(mark: Const, fact: Ref) -> bool:
    if fact.type.numeric:
        return mark.type.numeric
    return (mark.type.kind, mark.type.values) == (fact.type.kind, fact.type.values)

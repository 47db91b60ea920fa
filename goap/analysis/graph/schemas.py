"""Merges the instances of a PDDL action or predicate into one schema, to be drawn as one node.

An instance is named after its group, as `move(a, b)` is in the group `move`. The PDDL reader names
ground actions and atoms in this way. The schema of such instances is named `move(…)`.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any, Final, NamedTuple, TypeVar

import networkx as nx

from goap.expr.terms import (
    Callback,
    Const,
    Effect,
    Op,
    Ref,
    Term,
    all_of,
    conjuncts,
    reads,
)
from goap.model.cache import cached_per_domain
from goap.model.declarations import Action
from goap.model.domain import Domain
from goap.model.facts import FactSpec

Expression = TypeVar("Expression", bound=Term | Effect)
Declaration = TypeVar("Declaration", Action, FactSpec)

VARYING: Final = "…"
"""The name of the callable that stands for a number that differs between instances."""


class Schemas(NamedTuple):
    """The actions and the facts that are drawn as one, as {`move(…)`: [`move(a, b)`, ...]}."""

    actions: Mapping[str, list[str]]
    facts: Mapping[str, list[str]]


@cached_per_domain
def schemas_of(domain: Domain) -> Schemas:
    return Schemas(_instances(domain.actions), _instances(domain.facts))


@cached_per_domain
def fold_instances(domain: Domain, opened: frozenset[str]) -> Domain:
    """Return a domain with one action or fact for each schema that is not `opened`.

    A schema has every condition and effect that one of its instances has, so the result is only
    for drawing: it cannot be searched.
    """
    actions, facts = (
        {name: schema for schema, names in some.items() if schema not in opened for name in names}
        for some in schemas_of(domain)
    )
    merger = _Merger(facts)
    goals = {
        name: replace(
            goal,
            wants=merger.merge(goal.wants),
            when=merger.merge(goal.when),
            keep_while=goal.keep_while and merger.merge(goal.keep_while),
            priority=merger.merge([goal.priority])[0],
            then=merger.merge(goal.then),
        )
        for name, goal in domain.goals.items()
    }
    return Domain(
        domain.name,
        _merge_facts(_grouped(domain.facts, facts), merger),
        {
            name: _merge_actions(name, instances, merger)
            for name, instances in _grouped(domain.actions, actions).items()
        },
        goals,
        targets=domain.targets,
    )


def _instances(declared: Mapping[str, Action | FactSpec]) -> dict[str, list[str]]:
    found: defaultdict[str, list[str]] = defaultdict(list)
    for name, item in declared.items():
        if item.group and name.startswith(f"{item.group}("):
            found[f"{item.group}(…)"].append(name)
    return {schema: names for schema, names in found.items() if len(names) > 1}


def _grouped(
    declared: Mapping[str, Declaration], schema_of: Mapping[str, str]
) -> dict[str, list[Declaration]]:
    groups: defaultdict[str, list[Declaration]] = defaultdict(list)
    for name, item in declared.items():
        groups[schema_of.get(name, name)].append(item)
    return groups


def _merge_actions(name: str, instances: list[Action], merger: "_Merger") -> Action:
    return replace(
        instances[0],
        name=name,
        requires=merger.merge(term for each in instances for term in each.requires),
        effects=merger.merge(effect for each in instances for effect in each.effects),
        then=merger.merge(effect for each in instances for effect in each.then),
        abort_when=merger.merge(term for each in instances for term in each.abort_when),
        cost=merger.merge(each.cost for each in instances)[0],
    )


def _merge_facts(groups: Mapping[str, list[FactSpec]], merger: "_Merger") -> dict[str, FactSpec]:
    """Return one fact for each group. A belief loses the conditions that would form a cycle."""
    facts = {}
    inputs: nx.DiGraph[str] = nx.DiGraph()
    inputs.add_nodes_from(groups)
    for name, instances in groups.items():
        kept = []
        beliefs = [each.belief for each in instances if each.belief is not None]
        for term in merger.merge(part for belief in beliefs for part in conjuncts(belief)):
            if not any(nx.has_path(inputs, read, name) for read in reads(term)):
                inputs.add_edges_from((name, read) for read in reads(term))
                kept.append(term)
        belief = all_of(tuple(kept)) if beliefs else None
        facts[name] = replace(instances[0], name=name, belief=belief)
    return facts


class _Merger:
    """Replaces facts such as `at(a)` by `at(…)`, and merges expressions that differ in numbers."""

    def __init__(self, schema_of: Mapping[str, str]) -> None:
        self._schema_of = schema_of

    def merge(self, items: Iterable[Expression]) -> tuple[Expression, ...]:
        first: dict[Hashable, tuple[Expression, set[float]]] = {}
        varying: defaultdict[Hashable, set[float]] = defaultdict(set)
        for item in items:
            numbers: set[float] = set()
            shape = self._shape(item, numbers)
            varying[shape] |= first.setdefault(shape, (item, numbers))[1] - numbers
        return tuple(self._rewrite(item, varying[shape]) for shape, (item, _) in first.items())

    def _shape(self, item: Term | Effect, numbers: set[float]) -> Hashable:
        """Return a key that ignores instances and numbers. Add the numbers to `numbers`."""
        if isinstance(item, Ref):
            return self._schema_of.get(item.name, item.name), item.at_start
        if isinstance(item, Effect):
            return self._shape(item.fact, numbers), item.operator, self._shape(item.value, numbers)
        if isinstance(item, Op):
            args = [self._shape(arg, numbers) for arg in item.args]
            return item.operator, frozenset(args) if item.operator in ("and", "or") else tuple(args)
        if isinstance(item, Const) and isinstance(item.value, int | float) and item.type.numeric:
            numbers.add(item.value)
            return VARYING
        return (item.value,) if isinstance(item, Const) else item

    def _rewrite(self, item: Any, varying: set[float]) -> Any:
        match item:
            case Ref(name):
                return replace(item, name=self._schema_of.get(name, name))
            case Effect(fact, operator, value):
                return Effect(self._rewrite(fact, varying), operator, self._rewrite(value, varying))
            case Op("and" | "or", args):
                parts = self.merge(args)
                return replace(item, args=parts) if len(parts) > 1 else parts[0]
            case Op(args=args):
                return replace(item, args=tuple(self._rewrite(arg, varying) for arg in args))
            case Const(value) if item.type.numeric and value in varying:
                return Callback(VARYING, (), type=item.type)
            case Callback(reads=tuple(names)):
                return replace(item, reads=tuple(self._schema_of.get(n, n) for n in names))
        return item

"""Every tie between a domain's actions, facts and goals, as a networkx graph."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import StrEnum
from functools import cache
from pathlib import PurePath
from typing import NamedTuple

import networkx as nx

from goap.analysis.influence import consumes, increases, may_help, value_after
from goap.expr.terms import Const, Effect, Op, Ref, TargetRead, Term, conjuncts, leaves, reads
from goap.model.cache import cached_per_domain
from goap.model.declarations import Action, Goal
from goap.model.domain import Domain, count_observed_reads, observed_reads
from goap.model.facts import FactSpec


class NodeKind(StrEnum):
    ACTION = "action"
    FACT = "fact"
    GOAL = "goal"
    BUNDLE = "bundle"
    """In a flow, the actions and facts of a group, an include or a mode, folded into one."""


class Folding(StrEnum):
    GROUP = "group"
    INCLUDE = "include"
    MODE = "mode"


class GraphNode(NamedTuple):
    kind: NodeKind
    name: str
    value: str | None = None
    """In a flow, the one value of an enum or a target that this node stands for."""
    duplicate: bool = False
    """In a flow, a fact's second appearance, where a folded chain goes on."""

    @property
    def base(self) -> "GraphNode":
        return GraphNode(self.kind, self.name)


class Relation(StrEnum):
    """Why an edge is there. Edges run from a fact to its reader, and from a writer to its fact."""

    REQUIRES = "requires"
    GUARDS = "guards"
    """A condition that only stops an action from repeating itself: `not HasAxe`, for GetAxe."""
    WANTS = "wants"
    WHEN = "when"
    ABORTS = "abort when"
    WEIGHS = "weighs"
    """Read by a cost, a priority or the value of an effect."""
    DERIVES = "derives"
    PRODUCES = "produces"
    """An effect that can help to meet a condition."""
    ALTERS = "alters"
    """An effect that helps none: it undoes, uses up or merely counts."""
    THEN = "then"


class EdgeKind(StrEnum):
    """What a drawing tells apart."""

    REQUIRES = "requires"
    PRODUCES = "produces"
    USES_UP = "uses up"
    CALLABLE = "read by a callable"


class Dependency(NamedTuple):
    source: GraphNode
    target: GraphNode
    relation: Relation
    expression: Term | Effect

    @property
    def fact(self) -> GraphNode:
        return self.target if isinstance(self.expression, Effect) else self.source

    @property
    def owner(self) -> GraphNode:
        """The action, goal or belief that `expression` belongs to."""
        return self.source if isinstance(self.expression, Effect) else self.target

    @property
    def kind(self) -> EdgeKind:
        if isinstance(self.expression, Effect):
            spent = self.relation is not Relation.PRODUCES and consumes(self.expression)
            return EdgeKind.USES_UP if spent else EdgeKind.PRODUCES
        if isinstance(self.expression, Ref):
            return EdgeKind.REQUIRES
        seen = (leaf for leaf in leaves(self.expression) if isinstance(leaf, Ref | TargetRead))
        return EdgeKind.REQUIRES if self.source.name in reads(*seen) else EdgeKind.CALLABLE


def domain_graph(domain: Domain) -> "nx.MultiDiGraph[GraphNode]":
    """Nodes are `GraphNode`s, and each edge carries its `Dependency` as `tie`. Frozen, and kept.

    Under each `Folding`, a node has the name of its bundle, which is empty if it has none.
    """
    return _frozen_graph(domain, count_observed_reads(domain))


@cached_per_domain
def _frozen_graph(domain: Domain, _observed_reads: int) -> "nx.MultiDiGraph[GraphNode]":
    graph: nx.MultiDiGraph[GraphNode] = nx.freeze(_build(domain))
    return graph


def declarations(domain: Domain, role: NodeKind) -> Mapping[str, Action | FactSpec | Goal]:
    """The domain's actions, facts or goals, by name."""
    if role is NodeKind.ACTION:
        return domain.actions
    return domain.facts if role is NodeKind.FACT else domain.goals if role is NodeKind.GOAL else {}


def bundle_names(domain: Domain, folding: Folding) -> dict[GraphNode, str]:
    """For the actions and facts that have a group, are in an included file, or belong to modes."""
    names: dict[GraphNode, str] = {}
    if folding is Folding.MODE:
        for mode in domain.modes.values():
            for node in (GraphNode(NodeKind.ACTION, name) for name in mode.actions):
                names[node] = f"{names[node]}, {mode.name}" if node in names else mode.name
        return names
    main = domain.place.file if domain.place else None
    for role in (NodeKind.ACTION, NodeKind.FACT):
        for name, item in declarations(domain, role).items():
            if folding is Folding.GROUP and item.group:
                names[GraphNode(role, name)] = item.group
            elif folding is Folding.INCLUDE and main and item.place and item.place.file != main:
                names[GraphNode(role, name)] = PurePath(item.place.file).stem
    return names


def _build(domain: Domain) -> "nx.MultiDiGraph[GraphNode]":
    graph: nx.MultiDiGraph[GraphNode] = nx.MultiDiGraph()
    names = {folding.value: bundle_names(domain, folding) for folding in Folding}
    for role in (NodeKind.ACTION, NodeKind.FACT, NodeKind.GOAL):
        for node in (GraphNode(role, name) for name in declarations(domain, role)):
            graph.add_node(node, **{key: found.get(node, "") for key, found in names.items()})
    readings = list(_readings(domain))
    for tie in (*readings, *_writings(domain, readings)):
        graph.add_edge(tie.source, tie.target, tie=tie)
    return graph


def dependencies(
    graph: "nx.MultiDiGraph[GraphNode]", node: GraphNode | None = None
) -> list[Dependency]:
    """The ties into and out of `node`, or all of them."""
    if node is None:
        return [data["tie"] for _, _, data in graph.edges(data=True)]
    edges = (*graph.in_edges(node, data=True), *graph.out_edges(node, data=True))
    return [data["tie"] for _, _, data in edges]


def _readings(domain: Domain) -> Iterator[Dependency]:
    def reading(reader: GraphNode, relation: Relation, *terms: Term) -> Iterator[Dependency]:
        for term in terms:
            for name in observed_reads(domain, term):
                yield Dependency(GraphNode(NodeKind.FACT, name), reader, relation, term)

    wanted = {name for goal in domain.goals.values() for name in reads(*goal.wants)}
    for action in domain.actions.values():
        node = GraphNode(NodeKind.ACTION, action.name)
        for condition in action.requires:
            guards = _guards(condition, action, wanted)
            yield from reading(node, Relation.GUARDS if guards else Relation.REQUIRES, condition)
        yield from reading(node, Relation.ABORTS, *action.abort_when)
        yield from reading(node, Relation.WEIGHS, action.cost, *(e.value for e in action.effects))
    for goal in domain.goals.values():
        node = GraphNode(NodeKind.GOAL, goal.name)
        yield from reading(node, Relation.WANTS, *goal.wants)
        yield from reading(node, Relation.WHEN, *goal.when, *goal.keep_while or ())
        yield from reading(node, Relation.WEIGHS, goal.priority)
    for fact in domain.facts.values():
        if fact.belief is not None:
            yield from reading(
                GraphNode(NodeKind.FACT, fact.name), Relation.DERIVES, *conjuncts(fact.belief)
            )


def _guards(condition: Term, action: Action, wanted: set[str]) -> bool:
    """What the action uses up is no guard: a flag, a value, or a stock that no goal reads."""
    match condition:
        case Op("<" | "<=", (Ref() as fact, Const())) if any(
            effect.fact == fact and increases(effect) for effect in action.effects
        ):
            return True
        case Op(">" | ">=", (Ref(name), Const())) if name not in wanted:
            return False
        case Op(operator, _) if operator not in ("==", "in"):
            return value_after(action.effects, condition) is False
    return False


def _writings(domain: Domain, readings: list[Dependency]) -> Iterator[Dependency]:
    needs: defaultdict[str, set[Term]] = defaultdict(set)
    for tie in readings:
        if tie.relation in (Relation.REQUIRES, Relation.WANTS):
            assert not isinstance(tie.expression, Effect)
            needs[tie.source.name].add(tie.expression)
    feeding: set[str] = set()
    for name, condition in reversed(domain.schema.beliefs.items()):
        if name in needs or name in feeding:
            feeding.update(reads(condition))

    @cache
    def helps(effect: Effect) -> bool:
        name = effect.fact.name
        return name in feeding or any(may_help(effect, need) for need in needs[name])

    for action in domain.actions.values():
        node = GraphNode(NodeKind.ACTION, action.name)
        for effect in action.effects:
            relation = Relation.PRODUCES if helps(effect) else Relation.ALTERS
            yield Dependency(node, GraphNode(NodeKind.FACT, effect.fact.name), relation, effect)
    for role, owners in ((NodeKind.ACTION, domain.actions), (NodeKind.GOAL, domain.goals)):
        for name, owner in owners.items():
            for effect in owner.then:
                fact = GraphNode(NodeKind.FACT, effect.fact.name)
                yield Dependency(GraphNode(role, name), fact, Relation.THEN, effect)

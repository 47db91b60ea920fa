"""The full dependency graph of a domain: which actions and goals read and write each fact."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import StrEnum
from functools import cache
from pathlib import PurePath
from typing import NamedTuple, TypeAlias

import networkx as nx

from goap.analysis.expressions import consumes, increases, may_help, value_after
from goap.expr.terms import Const, Effect, Op, Ref, TargetRead, Term, conjuncts, leaves, reads
from goap.model.cache import cached_per_domain
from goap.model.declarations import Action, Goal
from goap.model.domain import Domain, count_observed_reads, observed_reads
from goap.model.facts import FactSpec


class NodeKind(StrEnum):
    """What a graph node represents. The values are stored in the user's settings."""

    ACTION = "action"
    FACT = "fact"
    GOAL = "goal"
    BUNDLE = "bundle"
    """Several actions and facts that are folded into one node."""


class Folding(StrEnum):
    """What decides which actions and facts are folded into the same bundle."""

    GROUP = "group"
    INCLUDE = "include"
    MODE = "mode"


class GraphNode(NamedTuple):
    """Identifies an action, a fact, a goal or a bundle. The studio's selection is one too."""

    kind: NodeKind
    name: str
    value: str | None = None
    """Set if a drawing has one node for each value of this enum or target fact."""
    duplicate: bool = False
    """True for a second copy of a fact, which a drawing uses to cut a long chain in two."""

    @property
    def base(self) -> "GraphNode":
        """This node as the domain graph has it: with no `value`, and not a `duplicate`."""
        return GraphNode(self.kind, self.name)

    @property
    def title(self) -> str:
        return self.name if self.value is None else f"{self.name} = {self.value}"


DomainGraph: TypeAlias = "nx.MultiDiGraph[GraphNode]"


class Relation(StrEnum):
    """How an action, a goal or a belief uses a fact."""

    REQUIRES = "requires"
    GUARDS = "guards"
    """A precondition that only stops an action from repeating, such as `not HasAxe` for GetAxe."""
    WANTS = "wants"
    WHEN = "when"
    ABORTS = "abort when"
    COMPUTES = "computes"
    """A cost, a priority or the value of an effect is computed from the fact."""
    DERIVES = "derives"
    """A belief is derived from the fact."""
    PRODUCES = "produces"
    """An effect that can help to meet some condition."""
    ALTERS = "alters"
    """An effect that helps no condition: it undoes, uses up or counts something."""
    THEN = "then"


class EdgeKind(StrEnum):
    """The kinds of edge that a drawing shows in different styles."""

    REQUIRES = "requires"
    PRODUCES = "produces"
    USES_UP = "uses up"
    CALLABLE = "read by a callable"


class Dependency(NamedTuple):
    """One edge of the domain graph: from a fact to its reader, or from a writer to the fact."""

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
            uses_up = self.relation is not Relation.PRODUCES and consumes(self.expression)
            return EdgeKind.USES_UP if uses_up else EdgeKind.PRODUCES
        if isinstance(self.expression, Ref):
            return EdgeKind.REQUIRES
        direct = (leaf for leaf in leaves(self.expression) if isinstance(leaf, Ref | TargetRead))
        return EdgeKind.REQUIRES if self.source.name in reads(*direct) else EdgeKind.CALLABLE


def domain_graph(domain: Domain) -> DomainGraph:
    """Return the domain's dependency graph, which is cached and read-only.

    Read its edges with `dependencies`. Each node has one attribute for each `Folding`: the name
    of its bundle, or "".
    """
    return _build_graph(domain, count_observed_reads(domain))


def dependencies(graph: DomainGraph, node: GraphNode | None = None) -> list[Dependency]:
    """Return the edges into and out of `node`, or all edges if no node is given."""
    if node is None:
        return [data["dependency"] for _, _, data in graph.edges(data=True)]
    edges = (*graph.in_edges(node, data=True), *graph.out_edges(node, data=True))
    return [data["dependency"] for _, _, data in edges]


def declarations(domain: Domain, kind: NodeKind) -> Mapping[str, Action | FactSpec | Goal]:
    """Return the domain's actions, facts or goals by name, depending on `kind`."""
    if kind is NodeKind.ACTION:
        return domain.actions
    return domain.facts if kind is NodeKind.FACT else domain.goals if kind is NodeKind.GOAL else {}


def bundle_names(domain: Domain, folding: Folding) -> dict[GraphNode, str]:
    """Return the name of the group, included file or modes of each action and fact that has one."""
    names: dict[GraphNode, str] = {}
    if folding is Folding.MODE:
        for mode in domain.modes.values():
            for node in (GraphNode(NodeKind.ACTION, name) for name in mode.actions):
                names[node] = f"{names[node]}, {mode.name}" if node in names else mode.name
        return names
    main = domain.place.file if domain.place else None
    for kind in (NodeKind.ACTION, NodeKind.FACT):
        for name, item in declarations(domain, kind).items():
            if folding is Folding.GROUP and item.group:
                names[GraphNode(kind, name)] = item.group
            elif folding is Folding.INCLUDE and main and item.place and item.place.file != main:
                names[GraphNode(kind, name)] = PurePath(item.place.file).stem
    return names


@cached_per_domain
def _build_graph(domain: Domain, _observed_reads: int) -> DomainGraph:
    """Build the graph. `_observed_reads` renews the cache once a callable reads another fact."""
    graph: DomainGraph = nx.MultiDiGraph()
    names = {folding.value: bundle_names(domain, folding) for folding in Folding}
    for kind in (NodeKind.ACTION, NodeKind.FACT, NodeKind.GOAL):
        for node in (GraphNode(kind, name) for name in declarations(domain, kind)):
            graph.add_node(node, **{key: found.get(node, "") for key, found in names.items()})
    read_edges = list(_read_edges(domain))
    for edge in (*read_edges, *_write_edges(domain, read_edges)):
        graph.add_edge(edge.source, edge.target, dependency=edge)
    nx.freeze(graph)
    return graph


def _read_edges(domain: Domain) -> Iterator[Dependency]:
    def edges(reader: GraphNode, relation: Relation, *terms: Term) -> Iterator[Dependency]:
        for term in terms:
            for name in observed_reads(domain, term):
                yield Dependency(GraphNode(NodeKind.FACT, name), reader, relation, term)

    wanted = {name for goal in domain.goals.values() for name in reads(*goal.wants)}
    for action in domain.actions.values():
        node = GraphNode(NodeKind.ACTION, action.name)
        for condition in action.requires:
            is_guard = _is_guard(condition, action, wanted)
            yield from edges(node, Relation.GUARDS if is_guard else Relation.REQUIRES, condition)
        yield from edges(node, Relation.ABORTS, *action.abort_when)
        yield from edges(node, Relation.COMPUTES, action.cost, *(e.value for e in action.effects))
    for goal in domain.goals.values():
        node = GraphNode(NodeKind.GOAL, goal.name)
        yield from edges(node, Relation.WANTS, *goal.wants)
        yield from edges(node, Relation.WHEN, *goal.when, *goal.keep_while or ())
        yield from edges(node, Relation.COMPUTES, goal.priority)
    for name, fact in domain.facts.items():
        if fact.belief is not None:
            node = GraphNode(NodeKind.FACT, name)
            yield from edges(node, Relation.DERIVES, *conjuncts(fact.belief))


def _is_guard(condition: Term, action: Action, wanted: set[str]) -> bool:
    """Return True if the precondition only stops the action from repeating.

    A precondition on what the action uses up is a real one: a flag, an enum value, or an amount
    that is not among the facts `wanted` by goals.
    """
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


def _write_edges(domain: Domain, read_edges: list[Dependency]) -> Iterator[Dependency]:
    conditions: defaultdict[str, set[Term]] = defaultdict(set)
    for edge in read_edges:
        if edge.relation in (Relation.REQUIRES, Relation.WANTS):
            assert not isinstance(edge.expression, Effect)
            conditions[edge.source.name].add(edge.expression)
    belief_inputs: set[str] = set()
    for name, belief in reversed(domain.schema.beliefs.items()):
        if name in conditions or name in belief_inputs:
            belief_inputs.update(reads(belief))

    @cache
    def helps(effect: Effect) -> bool:
        name = effect.fact.name
        return name in belief_inputs or any(may_help(effect, term) for term in conditions[name])

    for action in domain.actions.values():
        node = GraphNode(NodeKind.ACTION, action.name)
        for effect in action.effects:
            relation = Relation.PRODUCES if helps(effect) else Relation.ALTERS
            yield Dependency(node, GraphNode(NodeKind.FACT, effect.fact.name), relation, effect)
    for kind, owners in ((NodeKind.ACTION, domain.actions), (NodeKind.GOAL, domain.goals)):
        for name, owner in owners.items():
            for effect in owner.then:
                fact = GraphNode(NodeKind.FACT, effect.fact.name)
                yield Dependency(GraphNode(kind, name), fact, Relation.THEN, effect)

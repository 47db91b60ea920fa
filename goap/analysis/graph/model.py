"""The full dependency graph of a domain: what reads and writes each fact and kind of target."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from functools import cache
from pathlib import PurePath
from typing import NamedTuple, TypeAlias, TypeVar

import networkx as nx

from goap.analysis.expressions import (
    attribute_reads,
    change_as_effect,
    change_may_help,
    consumes,
    increases,
    kinds_read,
    may_help,
    value_after,
)
from goap.analysis.graph.schemas import schemas_of
from goap.compiler.hidden import THE_TARGET
from goap.errors import Place
from goap.expr.terms import (
    AnyEffect,
    AttributeEffect,
    Const,
    Effect,
    Op,
    Ref,
    TargetRead,
    Term,
    conjuncts,
    leaves,
    reads,
)
from goap.model.cache import cached_per_domain
from goap.model.declarations import Action, Goal, Mode, WorldRule
from goap.model.domain import Domain, count_observed_reads, observed_reads
from goap.model.facts import FactSpec


class NodeKind(StrEnum):
    """What a graph node represents. The values are stored in the user's settings."""

    ACTION = "action"
    FACT = "fact"
    GOAL = "goal"
    TARGET = "target"
    """A kind of target, such as Tree."""
    BUNDLE = "bundle"
    """Several actions and facts that are folded into one node."""
    MODE = "mode"
    RULE = "rule"
    """A rule of `world`."""

    @property
    def is_drawn(self) -> bool:
        """A mode or a rule can be selected, but no graph has it as a node."""
        return self not in (NodeKind.MODE, NodeKind.RULE)


class Folding(StrEnum):
    """What decides which actions and facts are folded into the same bundle."""

    GROUP = "group"
    INCLUDE = "include"
    MODE = "mode"
    SCHEMA = "schema"
    """One node for all the instances of a PDDL action or predicate, such as `move(…)`."""


class TargetKind(NamedTuple):
    """The declaration of a kind of target. Only its `reserve` rule has a place in the file."""

    name: str
    place: Place | None
    group: str = ""
    description: str = ""


class GraphNode(NamedTuple):
    """Identifies an action, fact, goal, kind of target or bundle. The studio selects one too."""

    kind: NodeKind
    name: str
    value: str | None = None
    """Set if a drawing has one node for each value of this enum or target fact."""

    @property
    def base(self) -> "GraphNode":
        """This node as the domain graph has it: with no `value`."""
        return GraphNode(self.kind, self.name)

    @property
    def title(self) -> str:
        return self.name if self.value is None else f"{self.name} = {self.value}"


Owner: TypeAlias = Action | Goal | FactSpec
"""A declaration that has expressions. A fact has one if it is a belief."""
G = TypeVar("G")
DomainGraph: TypeAlias = "nx.MultiDiGraph[GraphNode]"


class Relation(StrEnum):
    """How an action, a goal or a belief uses a fact or a kind of target."""

    TAKES = "takes"
    """The action or goal has a target of this kind."""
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
    """One edge of the domain graph: from a fact to its reader, or from a writer to the fact.

    A kind of target counts as a fact here. It is read and written through its attributes.
    """

    source: GraphNode
    target: GraphNode
    relation: Relation
    expression: Term | AnyEffect

    @property
    def is_write(self) -> bool:
        return isinstance(self.expression, AnyEffect)

    @property
    def fact(self) -> GraphNode:
        return self.target if self.is_write else self.source

    @property
    def owner(self) -> GraphNode:
        """The action, goal or belief that `expression` belongs to."""
        return self.source if self.is_write else self.target

    @property
    def kind(self) -> EdgeKind:
        item = self.expression
        if isinstance(item, AnyEffect):
            effect = change_as_effect(item) if isinstance(item, AttributeEffect) else item
            uses_up = self.relation is not Relation.PRODUCES and consumes(effect)
            return EdgeKind.USES_UP if uses_up else EdgeKind.PRODUCES
        if isinstance(item, Ref) or self.source.kind is NodeKind.TARGET:
            return EdgeKind.REQUIRES
        direct = (leaf for leaf in leaves(item) if isinstance(leaf, Ref | TargetRead))
        return EdgeKind.REQUIRES if self.source.name in reads(*direct) else EdgeKind.CALLABLE


def enables(write: Dependency, read: Dependency) -> bool:
    """Return False if `write` changes an attribute in a way that cannot help `read`."""
    if not isinstance(write.expression, AttributeEffect) or isinstance(read.expression, AnyEffect):
        return True
    return change_may_help(write.expression, read.expression)


def domain_graph(domain: Domain) -> DomainGraph:
    """Return the domain's dependency graph, which is cached and read-only.

    Read its edges with `dependencies`. Each node has one attribute for each `Folding`: the name
    of its bundle, or "". Its `declaration` is the action, fact, goal or kind of target.
    """
    return _build_graph(domain, count_observed_reads(domain))


def dependencies(graph: DomainGraph, node: GraphNode | None = None) -> list[Dependency]:
    """Return the edges into and out of `node`, or all edges if no node is given."""
    if node is None:
        return [data["dependency"] for _, _, data in graph.edges(data=True)]
    edges = (*graph.in_edges(node, data=True), *graph.out_edges(node, data=True))
    return [data["dependency"] for _, _, data in edges]


def dependencies_of_fact(domain: Domain, name: str, most: int) -> tuple[list[Dependency], int]:
    """Return a fact's edges with up to `most` actions, goals and beliefs, and the number of others.

    It builds no graph, so it is quick in a domain of any size once `fact_users` has run.
    """
    users, node = fact_users(domain).get(name, []), GraphNode(NodeKind.FACT, name)
    edges = _all_edges(domain, users[:most])
    return [edge for edge in edges if edge.fact == node], max(len(users) - most, 0)


@cached_per_domain
def fact_users(domain: Domain) -> Mapping[str, list[Owner]]:
    """Return the goals, actions and beliefs that may read or write each fact."""
    users: defaultdict[str, list[Owner]] = defaultdict(list)
    for owner in sorted(_owners(domain), key=lambda owner: not isinstance(owner, Goal)):
        terms = [*filter(None, [owner.belief])] if isinstance(owner, FactSpec) else owner.terms
        for name in reads(*terms, *(effect.fact for effect in _effects(owner))):
            users[name].append(owner)
    return dict(users)


def declarations(
    domain: Domain, kind: NodeKind
) -> Mapping[str, Owner | TargetKind | Mode | WorldRule]:
    """Return the domain's declarations of one kind by name."""
    if not kind.is_drawn:
        return domain.modes if kind is NodeKind.MODE else domain.world
    if kind is NodeKind.ACTION:
        return domain.actions
    if kind is NodeKind.TARGET:
        return _target_kinds(domain)
    return domain.facts if kind is NodeKind.FACT else domain.goals if kind is NodeKind.GOAL else {}


def default_folding(domain: Domain) -> Folding | None:
    """Return how nodes are grouped at first: by PDDL action and predicate if any, or else None."""
    return Folding.SCHEMA if any(schemas_of(domain)) else None


@cached_per_domain
def bundle_names(domain: Domain, folding: Folding) -> dict[GraphNode, str]:
    """Return the group, included file, modes or schema of each action and fact that has one."""
    names: dict[GraphNode, str] = {}
    if folding is Folding.SCHEMA:
        for kind, schemas in zip((NodeKind.ACTION, NodeKind.FACT), schemas_of(domain), strict=True):
            names |= {GraphNode(kind, n): schema for schema, some in schemas.items() for n in some}
        return names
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


def new_graph(kind: type[G]) -> G:
    """Return an empty graph that is freed as soon as it is unused, with no garbage collection.

    networkx keeps a graph's views of its edges on the graph, and they refer back to it.
    """
    views = {n: property(getattr(kind, n).func) for n in ("edges", "in_edges", "out_edges")}
    graph: G = type(kind.__name__, (kind,), views)()
    return graph


@cached_per_domain
def _build_graph(domain: Domain, _observed_reads: int) -> DomainGraph:
    """Build the graph. `_observed_reads` renews the cache once a callable reads another fact."""
    graph: DomainGraph = new_graph(nx.MultiDiGraph)
    names = {folding.value: bundle_names(domain, folding) for folding in Folding}
    for kind in (NodeKind.ACTION, NodeKind.FACT, NodeKind.TARGET, NodeKind.GOAL):
        for name, item in declarations(domain, kind).items():
            node = GraphNode(kind, name)
            bundles = {key: found.get(node, "") for key, found in names.items()}
            graph.add_node(node, declaration=item, **bundles)
    for edge in _all_edges(domain, _owners(domain)):
        graph.add_edge(edge.source, edge.target, dependency=edge)
    nx.freeze(graph)
    return graph


@cached_per_domain
def _target_kinds(domain: Domain) -> dict[str, TargetKind]:
    taken = (kind for each in domain.actions_and_goals for kind in each.target)
    places = {kind: rule.place for kind, rule in domain.reserve.items()}
    return {kind: TargetKind(kind, places.get(kind)) for kind in (*domain.targets, *taken)}


def _owners(domain: Domain) -> list[Owner]:
    beliefs = (fact for fact in domain.facts.values() if fact.belief is not None)
    return [*domain.actions_and_goals, *beliefs]


def _node_of(owner: Owner) -> GraphNode:
    if isinstance(owner, FactSpec):
        return GraphNode(NodeKind.FACT, owner.name)
    return GraphNode(NodeKind.ACTION if isinstance(owner, Action) else NodeKind.GOAL, owner.name)


def _effects(owner: Owner) -> tuple[Effect, ...]:
    if isinstance(owner, FactSpec):
        return ()
    return (*owner.effects, *owner.then) if isinstance(owner, Action) else owner.then


def _all_edges(domain: Domain, owners: list[Owner]) -> list[Dependency]:
    wanted = {name for goal in domain.goals.values() for name in reads(*goal.wants)}
    read_edges = [edge for owner in owners for edge in _read_edges(domain, owner, wanted)]
    return [*read_edges, *_write_edges(domain, owners, read_edges)]


def _read_edges(domain: Domain, owner: Owner, wanted: set[str]) -> Iterator[Dependency]:
    node = _node_of(owner)

    def edges(relation: Relation, terms: Iterable[Term]) -> Iterator[Dependency]:
        for term in terms:
            for name in observed_reads(domain, term):
                yield Dependency(GraphNode(NodeKind.FACT, name), node, relation, term)
            if domain.has_targets and not isinstance(owner, FactSpec):
                kinds = (k for r in attribute_reads(term) for k in kinds_read(domain, owner, r))
                # A guard such as `not target.lifted` still says which candidates will do.
                use = Relation.REQUIRES if relation is Relation.GUARDS else relation
                for kind in dict.fromkeys(kinds):
                    yield Dependency(GraphNode(NodeKind.TARGET, kind), node, use, term)

    if isinstance(owner, FactSpec):
        yield from edges(Relation.DERIVES, conjuncts(owner.belief) if owner.belief else ())
        return
    for kind in owner.target:
        yield Dependency(GraphNode(NodeKind.TARGET, kind), node, Relation.TAKES, THE_TARGET)
    if isinstance(owner, Action):
        for condition in owner.requires:
            is_guard = _is_guard(condition, owner, wanted)
            yield from edges(Relation.GUARDS if is_guard else Relation.REQUIRES, [condition])
        yield from edges(Relation.ABORTS, owner.abort_when)
        values = [*(e.value for e in owner.effects), *(change.value for change in owner.changes)]
        yield from edges(Relation.COMPUTES, (owner.cost, *values))
    else:
        yield from edges(Relation.WANTS, owner.wants)
        yield from edges(Relation.WHEN, (*owner.when, *(owner.keep_while or ())))
        yield from edges(Relation.COMPUTES, [owner.priority])


def _is_guard(condition: Term, action: Action, wanted: set[str]) -> bool:
    """Return True if the precondition only stops the action from repeating.

    A precondition on what the action uses up is a real one: a flag, an enum value, a target, or
    an amount that is not among the facts `wanted` by goals.
    """
    match condition:
        case Op("<" | "<=", (Ref() as fact, Const())) if any(
            effect.fact == fact and increases(effect) for effect in action.effects
        ):
            return True
        case Op(">" | ">=", (Ref(name), Const())) if name not in wanted:
            return False
        case Op("==", (Ref() as fact, Const(None))):
            return any(effect.fact == fact for effect in action.effects)
        case Op("!=", (Ref(), Const(None))):
            return False
        case Op(operator, _) if operator not in ("==", "in"):
            return value_after(action.effects, condition) is False
    return False


def _write_edges(
    domain: Domain, owners: list[Owner], read_edges: list[Dependency]
) -> Iterator[Dependency]:
    conditions: defaultdict[GraphNode, set[Term]] = defaultdict(set)
    for edge in read_edges:
        if edge.relation in (Relation.REQUIRES, Relation.WANTS):
            assert not isinstance(edge.expression, AnyEffect)
            conditions[edge.source].add(edge.expression)
    belief_inputs: set[str] = set()
    for name, belief in reversed(domain.schema.beliefs.items()):
        if GraphNode(NodeKind.FACT, name) in conditions or name in belief_inputs:
            belief_inputs.update(reads(belief))

    @cache
    def helps(effect: AnyEffect, written: GraphNode) -> bool:
        if isinstance(effect, AttributeEffect):
            return any(change_may_help(effect, term) for term in conditions[written])
        return written.name in belief_inputs or any(
            may_help(effect, term) for term in conditions[written]
        )

    for action in (owner for owner in owners if isinstance(owner, Action)):
        writes: list[tuple[AnyEffect, GraphNode]] = [
            *((effect, GraphNode(NodeKind.FACT, effect.fact.name)) for effect in action.effects),
            *((c, GraphNode(NodeKind.TARGET, k)) for c in action.changes for k in action.target),
        ]
        for write, written in writes:
            relation = Relation.PRODUCES if helps(write, written) else Relation.ALTERS
            yield Dependency(_node_of(action), written, relation, write)
    for owner in owners:
        for effect in () if isinstance(owner, FactSpec) else owner.then:
            fact = GraphNode(NodeKind.FACT, effect.fact.name)
            yield Dependency(_node_of(owner), fact, Relation.THEN, effect)

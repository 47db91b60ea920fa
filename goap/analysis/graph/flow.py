"""Reduces the domain graph to a flow graph: the nodes and edges that are worth drawing.

A drawing of every dependency has too many crossings to read. So a flow graph keeps the edges that
move a plan forward, and turns other important ones into badges: short lines of text on their
action or goal. An enum that is only set to constants and compared with them gets one node for each
value. Very long chains are cut at each fact that a goal wants.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Final, TypeAlias

import networkx as nx

from goap.analysis.graph.model import (
    Dependency,
    DomainGraph,
    EdgeKind,
    Folding,
    GraphNode,
    NodeKind,
    Relation,
    bundle_names,
    dependencies,
    domain_graph,
    enables,
)
from goap.analysis.graph.schemas import fold_instances
from goap.analysis.notation import attribute_label, edge_label, format_short
from goap.expr.terms import Const, Effect, Op, Ref
from goap.model.domain import Domain

FlowGraph: TypeAlias = "nx.DiGraph[GraphNode]"

HUB_DEGREE: Final = 6
"""A fact or kind of target with more edges is a hub. Half as many if the fact is never set."""
_HUB_DEGREE_IN_PLAN: Final = 4
"""The lower limit for a drawing of one plan, which should stay a narrow chain."""
_MAX_CHAIN_NODES: Final = 9
PLAN_RELATIONS: Final = (Relation.REQUIRES, Relation.WANTS, Relation.PRODUCES, Relation.DERIVES)
"""The relations through which a step can enable a later step or meet a goal."""


@dataclass(frozen=True, slots=True)
class GraphFilter:
    """Options that choose which part of a domain is drawn, and in how much detail."""

    columns: bool = False
    """Keep every dependency as an edge, for the three-column layout."""
    focus: GraphNode | None = None
    """Keep only what leads to this goal, follows from this fact, or does either for this action."""
    steps: frozenset[str] | None = None
    """Keep only these actions, and the facts and goals that they are connected to."""
    folding: Folding | None = None
    opened: frozenset[str] = frozenset()
    """The names of the bundles that are not folded."""
    hubs: bool = True
    """Turn the edges of a hub, a fact with very many edges, into badges."""


_NO_FILTER: Final = GraphFilter()


def domain_flow(domain: Domain, options: GraphFilter = _NO_FILTER) -> FlowGraph:
    """Return the graph to draw for a domain, filtered and folded as `options` says.

    `graph["domain"]` has a declaration for each node. With `Folding.SCHEMA`, a schema is drawn as
    an action or a fact of that domain, and its node has the number of its `instances`.
    """
    if options.folding is not Folding.SCHEMA:
        flow = flow_graph(domain_graph(domain), options)
        flow.graph["domain"] = domain
        return flow
    schema_of = {
        node: GraphNode(node.kind, schema)
        for node, schema in bundle_names(domain, Folding.SCHEMA).items()
        if schema not in options.opened
    }
    focus, steps = options.focus and schema_of.get(options.focus, options.focus), options.steps
    if steps is not None:
        actions = (GraphNode(NodeKind.ACTION, step) for step in steps)
        steps = frozenset(schema_of.get(action, action).name for action in actions)
    folded = fold_instances(domain, options.opened)
    flow = domain_flow(folded, replace(options, folding=None, focus=focus, steps=steps))
    flow.graph["bundle_of"] = schema_of
    counts = Counter(schema_of.values())
    for node in flow:
        flow.nodes[node]["instances"] = counts[node.base]
    return flow


def flow_graph(graph: DomainGraph, options: GraphFilter = _NO_FILTER) -> FlowGraph:
    """Return the graph to draw for a domain graph.

    Each node has a `note`, and `badges`: a dict from text to `EdgeKind`. Each edge has a `kind`, a
    `label` and the `dependencies` that it represents. `graph["bundle_of"]` maps folded nodes to the
    node that shows them.
    """
    everything = dependencies(graph)
    nodes, drawn = _apply_filter(graph, everything, options)
    badged = [dep for dep in everything if not options.columns and _needs_badge(graph, dep)]
    bundle_of = _folded_nodes(graph, options)

    def shown(node: GraphNode) -> GraphNode:
        return bundle_of.get(node.base, node)

    drawn = [dep for dep in drawn if shown(dep.source) != shown(dep.target)]
    if options.hubs:
        drawn, hub_edges = _separate_hub_edges(drawn, options, bundle_of)
        badged += hub_edges
    if not (options.columns or options.focus or bundle_of):
        drawn = _cut_long_chains(drawn)

    flow: FlowGraph = nx.DiGraph(bundle_of=bundle_of)
    flow.add_nodes_from(map(shown, nodes))
    parallel: defaultdict[tuple[GraphNode, GraphNode], list[Dependency]] = defaultdict(list)
    for dep in drawn:
        parallel[shown(dep.source), shown(dep.target)].append(dep)
    for (tail, head), deps in parallel.items():
        labels = () if NodeKind.BUNDLE in (tail.kind, head.kind) else map(_label, deps)
        label = ", ".join(filter(None, dict.fromkeys(labels)))
        flow.add_edge(tail, head, dependencies=deps, kind=deps[0].kind, label=label)

    for node in flow:
        note = graph.nodes[node]["note"] if node in graph else ""
        flow.nodes[node].update(note=note, badges={}, instances=0)
    for dep in sorted(badged, key=lambda dep: dep.relation is not Relation.REQUIRES):
        if dep.owner in flow and dep.relation is not Relation.TAKES:  # The note names the kind.
            flow.nodes[dep.owner]["badges"][_badge_text(graph, dep)] = dep.kind
    return flow


def bundle_members(graph: DomainGraph, folding: Folding) -> dict[str, list[GraphNode]]:
    """Return the actions and facts that are folded into each bundle node, by the bundle's name.

    A fact with no bundle of its own joins a bundle if only that bundle uses it.
    """
    names = {n: data[folding] for n, data in graph.nodes(data=True) if n.kind is not NodeKind.GOAL}
    members: defaultdict[str, list[GraphNode]] = defaultdict(list)
    for node, name in names.items():
        if node.kind is NodeKind.FACT and not name:
            users = {names.get(user, "") for user in nx.all_neighbors(graph, node)}
            name = users.pop() if len(users) == 1 else ""
        if name:
            members[name].append(node)
    return dict(members)


def _apply_filter(
    graph: DomainGraph, everything: list[Dependency], options: GraphFilter
) -> tuple[list[GraphNode], list[Dependency]]:
    """Return the nodes to draw even if they have no edge, and the dependencies to draw as edges."""
    focus, steps = options.focus, options.steps
    drawn = _split_by_value([d for d in everything if d.source == focus or _is_edge(graph, d)])
    kept = set(graph)
    if focus is not None:
        drawn = _connected_to(focus, drawn)
        kept = {focus, *(end.base for dep in drawn for end in (dep.source, dep.target))}
    elif steps is not None:
        actions = {GraphNode(NodeKind.ACTION, name) for name in steps}
        used = [dep for dep in drawn if dep.owner in actions]
        facts = {dep.fact for dep in used if dep.fact.kind is NodeKind.FACT}
        changes = [dep for dep in used if dep.target.kind is NodeKind.TARGET]

        def is_connected(dep: Dependency) -> bool:
            if dep.owner.kind is NodeKind.ACTION:
                return dep.owner in actions
            return dep.fact in facts or any(c.fact == dep.fact and enables(c, dep) for c in changes)

        drawn = [*filter(is_connected, drawn)]
        kept = {*actions, *(end.base for dep in drawn for end in (dep.source, dep.target))}
    if options.columns:
        return [node for node in graph if node in kept], [
            dep
            for dep in everything
            if {dep.source, dep.target} <= kept
            and (dep.relation is not Relation.COMPUTES or dep.kind is EdgeKind.CALLABLE)
        ]
    lone = {focus, *nx.isolates(graph)} - {dep.source.base for dep in drawn}
    return [n for n in graph if n in kept and (n.kind is not NodeKind.FACT or n in lone)], drawn


def _is_edge(graph: DomainGraph, dep: Dependency) -> bool:
    """Return True if the dependency can move a plan forward, or is a callable reading a fact.

    A kind of target also has an edge to all that takes it, and from all that changes it.
    """
    if dep.relation is Relation.TAKES or dep.target.kind is NodeKind.TARGET:
        return True
    if dep.relation is Relation.DERIVES:
        readers = (later for later in dependencies(graph, dep.target) if later.source == dep.target)
        return any(_is_edge(graph, later) for later in readers)
    return dep.relation in PLAN_RELATIONS or dep.kind is EdgeKind.CALLABLE


def _split_by_value(deps: list[Dependency]) -> list[Dependency]:
    """Connect edges to one node for each value of an enum or target fact, where that is possible.

    A precondition that names no value to have, such as `Load != Nothing`, keeps the fact's node.
    """
    split = {d.fact for d in deps if _named_values(d) and not d.is_write}
    split -= {d.fact for d in deps if not _named_values(d) and d.relation is not Relation.REQUIRES}

    def reconnect(dep: Dependency) -> Iterator[Dependency]:
        if dep.fact not in split or not _named_values(dep):
            yield dep
            return
        for node in (dep.fact._replace(value=value) for value in _named_values(dep)):
            yield dep._replace(target=node) if dep.is_write else dep._replace(source=node)

    return [part for dep in deps for part in reconnect(dep)]


def _named_values(dep: Dependency) -> list[str]:
    """Return the enum or target values that the expression sets, or tests with `==` or `in`."""
    match dep.expression:
        case Effect(_, "=", Const(str(value))):
            return [value]
        case Op("==" | "in", (Ref(), *args)):
            values = [a.value for a in args if isinstance(a, Const) and isinstance(a.value, str)]
            return values if len(values) == len(args) else []
    return []


def _connected_to(focus: GraphNode, deps: Sequence[Dependency]) -> list[Dependency]:
    """Return the dependencies that lead to a goal, follow from a fact, or both for an action."""
    backward = ((dep.target, dep.source) for dep in deps if focus.kind is not NodeKind.FACT)
    forward = ((dep.source, dep.target) for dep in deps if focus.kind is not NodeKind.GOAL)
    before, after = _reachable(focus, backward), _reachable(focus, forward)
    return [dep for dep in deps if dep.target in before or dep.source in after]


def _reachable(start: GraphNode, edges: Iterable[tuple[GraphNode, GraphNode]]) -> set[GraphNode]:
    """Return the nodes that `edges` lead to from `start`, or from one of its values."""
    graph: FlowGraph = nx.DiGraph(list(edges))
    sources = [node for node in graph if node.base == start]
    return {node for layer in nx.bfs_layers(graph, sources) for node in layer}


def _folded_nodes(graph: DomainGraph, options: GraphFilter) -> dict[GraphNode, GraphNode]:
    """Return the bundle node for each node that is folded into one."""
    bundles = bundle_members(graph, options.folding) if options.folding else {}
    return {
        member: GraphNode(NodeKind.BUNDLE, name)
        for name, members in bundles.items()
        if name not in options.opened
        for member in members
        if member != options.focus
    }


def _separate_hub_edges(
    deps: list[Dependency], options: GraphFilter, bundle_of: dict[GraphNode, GraphNode]
) -> tuple[list[Dependency], list[Dependency]]:
    """Return (dependencies that stay edges, those shown as text because they touch a hub).

    An action that takes many kinds of target, as a walk does, is a hub too.
    """
    links = {(dep.fact, bundle_of.get(dep.owner, dep.owner)) for dep in deps}
    degree = Counter(fact for fact, _ in links)
    written = {dep.target for dep in deps}
    split = {dep.fact.base for dep in deps if dep.fact.value is not None}
    wanted = {dep.source for dep in deps if dep.relation is Relation.WANTS}
    kinds_taken = Counter(dep.owner for dep in deps if dep.relation is Relation.TAKES)
    hub_degree = HUB_DEGREE if options.steps is None else _HUB_DEGREE_IN_PLAN

    def is_badge(dep: Dependency) -> bool:
        fact, owner = dep.fact, dep.owner
        if fact.base in bundle_of or owner in bundle_of or owner.kind is NodeKind.FACT:
            return False
        if dep.relation is Relation.TAKES and kinds_taken[owner] > HUB_DEGREE // 2:
            return degree[fact] > 1 and options.focus not in (fact, owner)
        essential = dep.relation is Relation.WANTS or (
            dep.relation is Relation.PRODUCES and (fact in wanted or options.columns)
        )
        limit = 0 if fact in split else hub_degree if fact in written else HUB_DEGREE // 2
        limit = HUB_DEGREE if fact.kind is NodeKind.TARGET else limit
        return degree[fact] > limit and not essential and fact.base != options.focus

    parts: tuple[list[Dependency], list[Dependency]] = [], []
    for dep in deps:
        parts[is_badge(dep)].append(dep)
    return parts


def _cut_long_chains(deps: list[Dependency]) -> list[Dependency]:
    """If some chain is too long, make actions read a duplicate of each fact that a goal wants."""
    on_facts = [dep for dep in deps if dep.fact.kind is NodeKind.FACT]
    wanted = {dep.source for dep in on_facts if dep.relation is Relation.WANTS}
    chains: FlowGraph = nx.DiGraph([(dep.source, dep.target) for dep in on_facts])
    if not chains or len(nx.dag_longest_path(nx.condensation(chains))) <= _MAX_CHAIN_NODES:
        return deps
    return [
        dep._replace(source=dep.source._replace(duplicate=True))
        if dep.relation is Relation.REQUIRES and dep.source in wanted and chains.pred[dep.source]
        else dep
        for dep in deps
    ]


def _label(dep: Dependency) -> str:
    if dep.fact.value is not None or dep.relation is Relation.TAKES:
        return ""
    is_kind = dep.fact.kind is NodeKind.TARGET
    label = (
        attribute_label(dep.expression) if is_kind else edge_label(dep.expression, dep.fact.name)
    )
    if dep.relation in (Relation.WHEN, Relation.ABORTS, Relation.THEN):
        return f"{dep.relation} {label}".strip()
    return "" if dep.kind is EdgeKind.USES_UP and label == "not" else label


def _needs_badge(graph: DomainGraph, dep: Dependency) -> bool:
    """Return True for a goal's `when`, and for an effect that helps no condition.

    An effect on a fact that many actions set and nothing reads, such as an animation, gets none.
    """
    if dep.relation is Relation.ALTERS and dep.target.kind is NodeKind.FACT:
        return bool(graph.succ[dep.target]) or len(graph.pred[dep.target]) <= HUB_DEGREE
    return dep.relation is Relation.WHEN and dep.kind is not EdgeKind.CALLABLE


def _badge_text(graph: DomainGraph, dep: Dependency) -> str:
    match dep:
        case Dependency(_, _, Relation.REQUIRES | Relation.GUARDS, condition):
            return f"if {format_short(condition)}"
        case Dependency(_, _, Relation.WHEN | Relation.ABORTS, condition):
            return f"{dep.relation} {format_short(condition)}"
        case Dependency(action, fact, _, Effect(_, "=", Const(bool(value)))):
            verb = "sets" if value else "uses up" if graph.has_edge(fact, action) else "clears"
            return f"{verb} {fact.name}"
    return format_short(dep.expression)

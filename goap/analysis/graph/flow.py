"""Turns the domain graph into a flow graph: the nodes and edges of a drawing.

A drawing of every dependency has too many crossings to read. So only the edges that move a plan
forward are major ones, and the others are marked as minor. An enum that is only set to constants
and compared with them gets one node for each value.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Final, TypeAlias

import networkx as nx

from goap.analysis.graph.cards import card_lines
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
    new_graph,
)
from goap.analysis.graph.schemas import fold_instances
from goap.expr.terms import Const, Effect, Op, Ref
from goap.model.declarations import Action, Goal
from goap.model.domain import Domain

FlowGraph: TypeAlias = "nx.DiGraph[GraphNode]"
Edge: TypeAlias = tuple[GraphNode, GraphNode]

DATA_KINDS: Final = NodeKind.FACT, NodeKind.TARGET
"""The kinds of node that actions and goals read and write."""
HUB_DEGREE: Final = 6
"""A fact or a kind of target that more actions read is a hub."""
_PLAN_RELATIONS: Final = (Relation.REQUIRES, Relation.WANTS, Relation.PRODUCES, Relation.DERIVES)
"""The relations through which a step can enable a later step or meet a goal."""


@dataclass(frozen=True, slots=True)
class GraphFilter:
    """Options that choose which part of a domain is drawn, and in how much detail."""

    columns: bool = False
    """Make every dependency a major edge, for the three-column layout."""
    focus: GraphNode | None = None
    """Keep only what leads to this goal, follows from this fact, or does either for this action."""
    steps: frozenset[str] | None = None
    """Keep only these actions, and the facts and goals that they are connected to."""
    folding: Folding | None = None
    opened: frozenset[str] = frozenset()
    """The names of the bundles that are not folded."""
    long_edges: bool = False
    """Draw the edges of hubs too, and edges of any length."""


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

    Each node has the `lines` of its card. Each edge has a `kind`, the `dependencies` that it
    represents, and says if it is `minor`. `graph["bundle_of"]` maps folded nodes to the node that
    shows them.
    """
    everything = dependencies(graph)
    major: list[Dependency] = []
    minor: list[Dependency] = []
    for dep in everything:
        (major if dep.source == options.focus or _is_forward(graph, dep) else minor).append(dep)
    split = set() if options.columns else _facts_to_split(major, minor)
    major, minor = _apply_filter(_by_value(major, split), _by_value(minor, split), options)
    if options.columns:
        major, minor = major + minor, []
    bundle_of = _folded_nodes(graph, options)

    def shown(node: GraphNode) -> GraphNode:
        return bundle_of.get(node.base, node)

    parallel: defaultdict[Edge, list[Dependency]] = defaultdict(list)
    for dep in major:
        parallel[shown(dep.source), shown(dep.target)].append(dep)
    major_edges = _without_clutter(parallel, options)
    for dep in minor:
        parallel[shown(dep.source), shown(dep.target)].append(dep)

    flow: FlowGraph = new_graph(nx.DiGraph)
    flow.graph["bundle_of"] = bundle_of
    flow.add_nodes_from(
        shown(node) for node in graph if node not in split and _keeps(options, node)
    )
    for (tail, head), deps in parallel.items():
        if tail != head:
            is_minor = (tail, head) not in major_edges
            flow.add_edge(tail, head, dependencies=deps, kind=deps[0].kind, minor=is_minor)
    guards = {(d.owner, d.expression) for d in everything if d.relation is Relation.GUARDS}
    for node, data in flow.nodes(data=True):
        data.update(lines=[], instances=0)
        owner = graph.nodes[node]["declaration"] if node in graph else None
        if isinstance(owner, Action | Goal):
            terms = owner.requires if isinstance(owner, Action) else ()
            data["lines"] = card_lines(owner, [term for term in terms if (node, term) in guards])
    return flow


def plan_edges(flow: FlowGraph, plan: Sequence[GraphNode]) -> dict[Edge, int]:
    """Return the edges that lead from a step to a later step or the goal, which ends `plan`.

    Each has the last position in `plan` that it leads to. A step that meets no later condition,
    as when it only lowers a cost, is joined to whatever reads its effects.
    """
    shown = ((node, flow.graph["bundle_of"].get(node, node)) for node in plan)
    # A schema has dependencies of its own, but a bundle has those of its members.
    order = list(enumerate(own if node.kind is NodeKind.BUNDLE else node for own, node in shown))
    last_use = {node: index for index, node in order}
    edges: dict[Edge, int] = {}
    for step, index in {node: index for index, node in reversed(order)}.items():
        for relations in (_PLAN_RELATIONS, tuple(Relation)) if index < len(plan) - 1 else ():
            readers = _readers_of(flow, step, relations, [], None)
            if links := [(last_use[n], path) for n, path in readers if last_use.get(n, -1) > index]:
                for last, path in links:
                    edges |= {edge: max(last, edges.get(edge, 0)) for edge in path}
                break
    return edges


def joining_edges(drawn: Iterable[Edge], others: Iterable[Edge]) -> list[Edge]:
    """Return the first of `others` for each node that has none of the `drawn` edges."""
    connected, joining = {end for edge in drawn for end in edge}, []
    for edge in others:
        if not connected.issuperset(edge):
            connected.update(edge)
            joining.append(edge)
    return joining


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


def _keeps(options: GraphFilter, node: GraphNode) -> bool:
    """Return True if the node is drawn even if the filter leaves it no edge."""
    if options.focus is not None:
        return node == options.focus
    return options.steps is None or (node.kind is NodeKind.ACTION and node.name in options.steps)


def _apply_filter(
    major: list[Dependency], minor: list[Dependency], options: GraphFilter
) -> tuple[list[Dependency], list[Dependency]]:
    """Return the major dependencies that the filter keeps, and the minor ones among their ends."""
    if options.focus is not None:
        major = _connected_to(options.focus, major)
        kept = {options.focus}
    elif options.steps is not None:
        kept = {GraphNode(NodeKind.ACTION, name) for name in options.steps}
        used = [dep for dep in major if dep.owner in kept]
        facts = {dep.fact for dep in used if dep.fact.kind is NodeKind.FACT}
        changes = [dep for dep in used if dep.target.kind is NodeKind.TARGET]

        def is_connected(dep: Dependency) -> bool:
            if dep.owner.kind is NodeKind.ACTION:
                return dep.owner in kept
            return dep.fact in facts or any(c.fact == dep.fact and enables(c, dep) for c in changes)

        major = [*filter(is_connected, major)]
    else:
        return major, minor
    kept |= {end for dep in major for end in (dep.source, dep.target)}
    return major, [dep for dep in minor if dep.source in kept and dep.target in kept]


def _is_forward(graph: DomainGraph, dep: Dependency) -> bool:
    """Return True if the dependency can move a plan forward, or is a callable reading a fact.

    It is also True between a kind of target and all that takes it or changes it.
    """
    if dep.relation is Relation.TAKES or dep.target.kind is NodeKind.TARGET:
        return True
    if dep.relation is Relation.DERIVES:
        readers = (later for later in dependencies(graph, dep.target) if later.source == dep.target)
        return any(_is_forward(graph, later) for later in readers)
    return dep.relation in _PLAN_RELATIONS or dep.kind is EdgeKind.CALLABLE


def _facts_to_split(major: list[Dependency], minor: list[Dependency]) -> set[GraphNode]:
    """Return the enum and target facts that can have one node for each of their values."""
    split = {dep.fact for dep in major if not dep.is_write and _named_values(dep)}
    writes = (dep for dep in minor if dep.is_write)
    return split - {d.fact for d in (*major, *writes) if d.fact in split and not _named_values(d)}


def _by_value(deps: list[Dependency], split: set[GraphNode]) -> list[Dependency]:
    """Move each dependency on one of the facts `split` to the values that it names, if any."""

    def reconnect(dep: Dependency) -> Iterator[Dependency]:
        for node in (dep.fact._replace(value=value) for value in _named_values(dep)):
            yield dep._replace(target=node) if dep.is_write else dep._replace(source=node)

    return [part for dep in deps for part in (reconnect(dep) if dep.fact in split else [dep])]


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


def _without_clutter(edges: Mapping[Edge, list[Dependency]], options: GraphFilter) -> set[Edge]:
    """Return the edges that stay major. Most edges from a fact or a kind to an action do.

    These do not: from a hub, back to an action that produces the fact, and to an action that takes
    many kinds of target, as a walk does.
    """
    reads = [(tail, head) for tail, head in edges if head.kind is NodeKind.ACTION]
    readers = Counter(tail for tail, _ in reads)
    kinds_taken = Counter(head for tail, head in reads if tail.kind is NodeKind.TARGET)

    def is_clutter(tail: GraphNode, head: GraphNode) -> bool:
        if options.long_edges or tail.kind not in DATA_KINDS or tail.base == options.focus:
            return False
        is_walk = tail.kind is NodeKind.TARGET and kinds_taken[head] > HUB_DEGREE // 2
        is_return = (head, tail) in edges and not options.columns
        return readers[tail] > HUB_DEGREE or is_return or (is_walk and readers[tail] > 1)

    return edges.keys() - {edge for edge in reads if is_clutter(*edge)}


def _readers_of(
    flow: FlowGraph,
    node: GraphNode,
    relations: Collection[Relation],
    path: list[Edge],
    write: Dependency | None,
) -> Iterator[tuple[GraphNode, list[Edge]]]:
    """Yield each action or goal that `node` leads to through facts alone, with the edges to it.

    `path` has the edges so far, and `write` is the dependency by which it reached `node`.
    """
    tail = flow.graph["bundle_of"].get(node.base, node)
    for head, data in flow.succ[tail].items() if tail in flow else ():
        for dep in data["dependencies"]:
            if dep.source != node or dep.relation not in relations:
                continue
            if write is not None and not enables(write, dep):
                continue
            if dep.target.kind in DATA_KINDS:
                yield from _readers_of(flow, dep.target, relations, [*path, (tail, head)], dep)
            else:
                yield dep.target, [*path, (tail, head)]

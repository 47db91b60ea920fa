"""The part of a domain's graph that is worth drawing: what leads to what.

Drawing every tie buries the chains in crossings. So only the edges that carry a plan forward
stay, and the others that matter become badges on their action or goal. An enum that is only set
to and compared with constants gets a node for each value, which untangles "go there, do this".
Where chains are too long to take in, they fold at each fact that a goal wants.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Final

import networkx as nx

from goap.analysis.graph.model import (
    Dependency,
    EdgeKind,
    Folding,
    GraphNode,
    NodeKind,
    Relation,
    dependencies,
)
from goap.analysis.notation import edge_label, format_short
from goap.expr.terms import Const, Effect, Op, Ref

# MERGED: How much of a domain is drawn: all of it, what bears on one node, or some of it folded.


@dataclass(frozen=True, slots=True)
class GraphFilter:
    columns: bool = False
    """For the layout in three columns, which has room for every tie."""
    focus: GraphNode | None = None
    """Only what leads to this goal, follows from this fact, or does either for this action."""
    steps: frozenset[str] | None = None
    """Only these actions, and what they touch."""
    folding: Folding | None = None
    opened: frozenset[str] = frozenset()
    """The bundles that are not folded."""
    hubs: bool = True
    """Whether the edges of a fact that has too many become badges."""


def bundle_members(
    graph: "nx.MultiDiGraph[GraphNode]", folding: Folding
) -> dict[str, list[GraphNode]]:
    """The members of each bundle. A fact with no bundle joins the only one that uses it.

    Goals are never folded, as they are what a drawing leads to.
    """
    named = {n: data[folding] for n, data in graph.nodes(data=True) if n.kind is not NodeKind.GOAL}
    found: defaultdict[str, list[GraphNode]] = defaultdict(list)
    for node, name in named.items():
        if node.kind is NodeKind.FACT and not name:
            users = {named.get(user, "") for user in nx.all_neighbors(graph, node)}
            name = users.pop() if len(users) == 1 else ""
        if name:
            found[name].append(node)
    return dict(found)


def _connected_to(focus: GraphNode, chains: Sequence[Dependency]) -> list[Dependency]:
    """The ties of `chains` that `GraphFilter.focus` keeps."""
    back = _reached(
        focus, ((t.target, t.source) for t in chains if focus.kind is not NodeKind.FACT)
    )
    on = _reached(focus, ((t.source, t.target) for t in chains if focus.kind is not NodeKind.GOAL))
    return [tie for tie in chains if tie.target in back or tie.source in on]


def _reached(start: GraphNode, links: Iterable[tuple[GraphNode, GraphNode]]) -> set[GraphNode]:
    following: defaultdict[GraphNode, list[GraphNode]] = defaultdict(list)
    for tail, head in links:
        following[tail].append(head)
    waiting = [node for node in following if node.base == start]
    reached = set(waiting)
    while waiting:
        fresh = set(following[waiting.pop()]) - reached
        reached |= fresh
        waiting += fresh
    return reached


HUB_DEGREE: Final = 6
"""A fact with more edges than this has them folded into badges; half as many, if none writes it."""
_HUB_DEGREE_IN_A_PLAN: Final = 4
"""A plan is a long thin chain, which more edges from one fact would fan out."""
LONGEST_CHAIN: Final = 9
"""In nodes, before chains are folded."""

PLAN_RELATIONS: Final = (Relation.REQUIRES, Relation.WANTS, Relation.PRODUCES, Relation.DERIVES)
_WHOLE: Final = GraphFilter()


def flow_graph(
    graph: "nx.MultiDiGraph[GraphNode]", lens: GraphFilter = _WHOLE
) -> "nx.DiGraph[GraphNode]":
    """Nodes have `badges` and their `badge_kinds`, and edges `ties`, a `kind` and a `label`.

    The graph's `homes` maps each folded node to its bundle; ties keep their own ends.
    """
    everything = dependencies(graph)
    nodes, drawn = _in_view(graph, everything, lens)
    badged = [tie for tie in everything if not lens.columns and _is_worth_a_badge(graph, tie)]
    homes = _homes(graph, lens)
    drawn = [tie for tie in drawn if _home(tie.source, homes) != _home(tie.target, homes)]
    if lens.hubs:
        drawn, of_hubs = _part_hubs(drawn, lens, homes)
        badged += of_hubs

    flow: nx.DiGraph[GraphNode] = nx.DiGraph(homes=homes)
    flow.add_nodes_from(_home(node, homes) for node in nodes)
    grouped: dict[tuple[GraphNode, GraphNode], list[Dependency]] = {}
    for tie in drawn if lens.columns or lens.focus or homes else _fold_chains(drawn):
        grouped.setdefault((_home(tie.source, homes), _home(tie.target, homes)), []).append(tie)
    for (tail, head), found in grouped.items():
        labels = (
            () if NodeKind.BUNDLE in (tail.kind, head.kind) else dict.fromkeys(map(_label, found))
        )
        label = ", ".join(filter(None, labels))
        flow.add_edge(tail, head, ties=found, kind=found[0].kind, label=label)

    badges: dict[GraphNode, dict[str, EdgeKind]] = {node: {} for node in flow}
    for tie in sorted(badged, key=lambda tie: tie.relation is not Relation.REQUIRES):
        if tie.owner in badges:
            badges[tie.owner][_badge(graph, tie)] = tie.kind
    for node, kinds in badges.items():
        flow.nodes[node].update(badges=tuple(kinds), badge_kinds=tuple(kinds.values()))
    return flow


def _in_view(
    graph: "nx.MultiDiGraph[GraphNode]", everything: list[Dependency], lens: GraphFilter
) -> tuple[list[GraphNode], list[Dependency]]:
    """The nodes that are drawn even if they have no edge, and the ties that may be edges."""
    focus, steps = lens.focus, lens.steps
    drawn = _split_by_value([t for t in everything if t.source == focus or _carries(graph, t)])
    kept = set(graph)
    if focus is not None:
        drawn = _connected_to(focus, drawn)
        kept = {focus, *(end.base for tie in drawn for end in tie[:2])}
    elif steps is not None:
        made = {t.fact for t in drawn if t.owner.kind is NodeKind.ACTION and t.owner.name in steps}
        drawn = [
            tie
            for tie in drawn
            if (tie.owner.name in steps if tie.owner.kind is NodeKind.ACTION else tie.fact in made)
        ]
        kept = {GraphNode(NodeKind.ACTION, name) for name in steps}
        kept |= {end.base for tie in drawn for end in tie[:2]}
    if lens.columns:
        drawn = [
            tie
            for tie in everything
            if {tie.source, tie.target} <= kept
            and (tie.relation is not Relation.WEIGHS or tie.kind is EdgeKind.CALLABLE)
        ]
    lone = {focus, *nx.isolates(graph)} - {tie.source.base for tie in drawn}
    nodes = [
        n for n in graph if n in kept and (lens.columns or n.kind != NodeKind.FACT or n in lone)
    ]
    return nodes, drawn


def _homes(graph: "nx.MultiDiGraph[GraphNode]", lens: GraphFilter) -> dict[GraphNode, GraphNode]:
    found = bundle_members(graph, lens.folding) if lens.folding else {}
    return {
        member: GraphNode(NodeKind.BUNDLE, name)
        for name, members in found.items()
        if name not in lens.opened
        for member in members
        if member != lens.focus
    }


def _home(node: GraphNode, homes: dict[GraphNode, GraphNode]) -> GraphNode:
    return homes.get(node.base, node)


def _part_hubs(
    candidates: list[Dependency], lens: GraphFilter, homes: dict[GraphNode, GraphNode]
) -> tuple[list[Dependency], list[Dependency]]:
    """Those that stay edges, and those that become badges."""
    degree = Counter(
        fact for fact, _ in {(tie.fact, _home(tie.owner, homes)) for tie in candidates}
    )
    written = {tie.target for tie in candidates}
    split = {tie.fact.base for tie in candidates if tie.fact.value is not None}
    wanted = {tie.source for tie in candidates if tie.relation is Relation.WANTS}
    crowd = HUB_DEGREE if lens.steps is None else _HUB_DEGREE_IN_A_PLAN

    def is_badge(tie: Dependency) -> bool:
        fact, owner = tie.fact, tie.owner
        if fact.base in homes or owner in homes or owner.kind is NodeKind.FACT:
            return False
        vital = tie.relation is Relation.WANTS or (
            tie.relation is Relation.PRODUCES and (fact in wanted or lens.columns)
        )
        most = 0 if fact in split else crowd if fact in written else HUB_DEGREE // 2
        return degree[fact] > most and not vital and fact.base != lens.focus

    parts: tuple[list[Dependency], list[Dependency]] = [], []
    for tie in candidates:
        parts[is_badge(tie)].append(tie)
    return parts


def _carries(graph: "nx.MultiDiGraph[GraphNode]", tie: Dependency) -> bool:
    if tie.relation is Relation.DERIVES:
        readers = (later for later in dependencies(graph, tie.target) if later.source == tie.target)
        return any(_carries(graph, later) for later in readers)
    return tie.relation in PLAN_RELATIONS or tie.kind is EdgeKind.CALLABLE


def _is_worth_a_badge(graph: "nx.MultiDiGraph[GraphNode]", tie: Dependency) -> bool:
    """A fact that many set and none reads, such as an animation, would only be noise."""
    if tie.relation is Relation.ALTERS:
        return bool(graph.succ[tie.target]) or len(graph.pred[tie.target]) <= HUB_DEGREE
    return tie.relation is Relation.WHEN and tie.kind is not EdgeKind.CALLABLE


def _fold_chains(drawn: list[Dependency]) -> list[Dependency]:
    wanted = {tie.source for tie in drawn if tie.relation is Relation.WANTS}
    chains: nx.DiGraph[GraphNode] = nx.DiGraph([(tie.source, tie.target) for tie in drawn])
    if not chains or len(nx.dag_longest_path(nx.condensation(chains))) <= LONGEST_CHAIN:
        return drawn
    return [
        tie._replace(source=tie.source._replace(duplicate=True))
        if tie.relation is Relation.REQUIRES and tie.source in wanted and chains.pred[tie.source]
        else tie
        for tie in drawn
    ]


def _words(tie: Dependency) -> list[str]:
    """The values of an enum or a target that the tie sets or asks for outright."""
    match tie.expression:
        case Effect(_, "=", Const(str(word))):
            return [word]
        case Op("==" | "in", (Ref(), *options)):
            words = [o.value for o in options if isinstance(o, Const) and isinstance(o.value, str)]
            return words if len(words) == len(options) else []
    return []


def _split_by_value(carrying: list[Dependency]) -> list[Dependency]:
    """An action's other conditions on such a fact, as `Load != Nothing`, go to the whole fact."""
    worded = {
        tie.fact for tie in carrying if _words(tie) and not isinstance(tie.expression, Effect)
    }
    worded -= {t.fact for t in carrying if not _words(t) and t.relation is not Relation.REQUIRES}

    def split(tie: Dependency) -> Iterator[Dependency]:
        if tie.fact not in worded or not _words(tie):
            yield tie
            return
        for node in (tie.fact._replace(value=word) for word in _words(tie)):
            writes = isinstance(tie.expression, Effect)
            yield tie._replace(target=node) if writes else tie._replace(source=node)

    return [part for tie in carrying for part in split(tie)]


def _label(tie: Dependency) -> str:
    if tie.fact.value is not None:
        return ""
    label = edge_label(tie.expression, tie.fact.name)
    if tie.relation in (Relation.WHEN, Relation.ABORTS, Relation.THEN):
        return f"{tie.relation} {label}".strip()
    return "" if tie.kind is EdgeKind.USES_UP and label == "not" else label


def _badge(graph: "nx.MultiDiGraph[GraphNode]", tie: Dependency) -> str:
    match tie:
        case Dependency(_, _, Relation.REQUIRES | Relation.GUARDS, condition):
            return f"if {format_short(condition)}"
        case Dependency(_, _, Relation.WHEN | Relation.ABORTS, condition):
            return f"{tie.relation} {format_short(condition)}"
        case Dependency(action, fact, _, Effect(_, "=", Const(bool(value)))):
            verb = "sets" if value else "uses up" if graph.has_edge(fact, action) else "clears"
            return f"{verb} {fact.name}"
    return format_short(tie.expression)

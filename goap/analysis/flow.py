"""The part of a domain's graph that is worth drawing: what leads to what.

Drawing every tie buries the chains in crossings. So only the edges that carry a plan forward
stay, and the others that matter become badges on their action or goal. An enum that is only set
to and compared with constants gets a node for each value, which untangles "go there, do this".
Where chains are too long to take in, they fold at each fact that a goal wants.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Final

import networkx as nx

from goap.analysis.graph import EdgeKind, Node, Relation, Role, Tie, ties
from goap.analysis.lens import Lens, bearing_on, bundles
from goap.analysis.notation import brief, edge_label
from goap.model.terms import Const, Effect, Op, Ref

HUB_DEGREE: Final = 6
"""A fact with more edges than this has them folded into badges; half as many, if none writes it."""
_HUB_DEGREE_IN_A_PLAN: Final = 4
"""A plan is a long thin chain, which more edges from one fact would fan out."""
LONGEST_CHAIN: Final = 9
"""In nodes, before chains are folded."""

CARRYING: Final = (Relation.REQUIRES, Relation.WANTS, Relation.PRODUCES, Relation.DERIVES)
_WHOLE: Final = Lens()


def flow_graph(graph: "nx.MultiDiGraph[Node]", lens: Lens = _WHOLE) -> "nx.DiGraph[Node]":
    """Nodes have `badges` and their `badge_kinds`, and edges `ties`, a `kind` and a `label`.

    The graph's `homes` maps each folded node to its bundle; ties keep their own ends.
    """
    everything = ties(graph)
    nodes, drawn = _in_view(graph, everything, lens)
    badged = [tie for tie in everything if not lens.columns and _is_worth_a_badge(graph, tie)]
    homes = _homes(graph, lens)
    drawn = [tie for tie in drawn if _home(tie.source, homes) != _home(tie.target, homes)]
    if lens.hubs:
        drawn, of_hubs = _part_hubs(drawn, lens, homes)
        badged += of_hubs

    flow: nx.DiGraph[Node] = nx.DiGraph(homes=homes)
    flow.add_nodes_from(_home(node, homes) for node in nodes)
    grouped: dict[tuple[Node, Node], list[Tie]] = {}
    for tie in drawn if lens.columns or lens.focus or homes else _fold_chains(drawn):
        grouped.setdefault((_home(tie.source, homes), _home(tie.target, homes)), []).append(tie)
    for (tail, head), found in grouped.items():
        labels = () if Role.BUNDLE in (tail.role, head.role) else dict.fromkeys(map(_label, found))
        label = ", ".join(filter(None, labels))
        flow.add_edge(tail, head, ties=found, kind=found[0].kind, label=label)

    badges: dict[Node, dict[str, EdgeKind]] = {node: {} for node in flow}
    for tie in sorted(badged, key=lambda tie: tie.relation is not Relation.REQUIRES):
        if tie.owner in badges:
            badges[tie.owner][_badge(graph, tie)] = tie.kind
    for node, kinds in badges.items():
        flow.nodes[node].update(badges=tuple(kinds), badge_kinds=tuple(kinds.values()))
    return flow


def _in_view(
    graph: "nx.MultiDiGraph[Node]", everything: list[Tie], lens: Lens
) -> tuple[list[Node], list[Tie]]:
    """The nodes that are drawn even if they have no edge, and the ties that may be edges."""
    focus, steps = lens.focus, lens.steps
    drawn = _split_by_value([t for t in everything if t.source == focus or _carries(graph, t)])
    kept = set(graph)
    if focus is not None:
        drawn = bearing_on(focus, drawn)
        kept = {focus, *(end.whole for tie in drawn for end in tie[:2])}
    elif steps is not None:
        made = {t.fact for t in drawn if t.owner.role is Role.ACTION and t.owner.name in steps}
        drawn = [
            tie
            for tie in drawn
            if (tie.owner.name in steps if tie.owner.role is Role.ACTION else tie.fact in made)
        ]
        kept = {Node(Role.ACTION, name) for name in steps}
        kept |= {end.whole for tie in drawn for end in tie[:2]}
    if lens.columns:
        drawn = [
            tie
            for tie in everything
            if {tie.source, tie.target} <= kept
            and (tie.relation is not Relation.WEIGHS or tie.kind is EdgeKind.CALLABLE)
        ]
    lone = {focus, *nx.isolates(graph)} - {tie.source.whole for tie in drawn}
    nodes = [n for n in graph if n in kept and (lens.columns or n.role != Role.FACT or n in lone)]
    return nodes, drawn


def _homes(graph: "nx.MultiDiGraph[Node]", lens: Lens) -> dict[Node, Node]:
    found = bundles(graph, lens.folding) if lens.folding else {}
    return {
        member: Node(Role.BUNDLE, name)
        for name, members in found.items()
        if name not in lens.opened
        for member in members
        if member != lens.focus
    }


def _home(node: Node, homes: dict[Node, Node]) -> Node:
    return homes.get(node.whole, node)


def _part_hubs(
    candidates: list[Tie], lens: Lens, homes: dict[Node, Node]
) -> tuple[list[Tie], list[Tie]]:
    """Those that stay edges, and those that become badges."""
    degree = Counter(
        fact for fact, _ in {(tie.fact, _home(tie.owner, homes)) for tie in candidates}
    )
    written = {tie.target for tie in candidates}
    split = {tie.fact.whole for tie in candidates if tie.fact.value is not None}
    wanted = {tie.source for tie in candidates if tie.relation is Relation.WANTS}
    crowd = HUB_DEGREE if lens.steps is None else _HUB_DEGREE_IN_A_PLAN

    def is_badge(tie: Tie) -> bool:
        fact, owner = tie.fact, tie.owner
        if fact.whole in homes or owner in homes or owner.role is Role.FACT:
            return False
        vital = tie.relation is Relation.WANTS or (
            tie.relation is Relation.PRODUCES and (fact in wanted or lens.columns)
        )
        most = 0 if fact in split else crowd if fact in written else HUB_DEGREE // 2
        return degree[fact] > most and not vital and fact.whole != lens.focus

    parts: tuple[list[Tie], list[Tie]] = [], []
    for tie in candidates:
        parts[is_badge(tie)].append(tie)
    return parts


def _carries(graph: "nx.MultiDiGraph[Node]", tie: Tie) -> bool:
    if tie.relation is Relation.DERIVES:
        readers = (later for later in ties(graph, tie.target) if later.source == tie.target)
        return any(_carries(graph, later) for later in readers)
    return tie.relation in CARRYING or tie.kind is EdgeKind.CALLABLE


def _is_worth_a_badge(graph: "nx.MultiDiGraph[Node]", tie: Tie) -> bool:
    """A fact that many set and none reads, such as an animation, would only be noise."""
    if tie.relation is Relation.ALTERS:
        return bool(graph.succ[tie.target]) or len(graph.pred[tie.target]) <= HUB_DEGREE
    return tie.relation is Relation.WHEN and tie.kind is not EdgeKind.CALLABLE


def _fold_chains(drawn: list[Tie]) -> list[Tie]:
    wanted = {tie.source for tie in drawn if tie.relation is Relation.WANTS}
    chains: nx.DiGraph[Node] = nx.DiGraph([(tie.source, tie.target) for tie in drawn])
    if not chains or len(nx.dag_longest_path(nx.condensation(chains))) <= LONGEST_CHAIN:
        return drawn
    return [
        tie._replace(source=tie.source._replace(echo=True))
        if tie.relation is Relation.REQUIRES and tie.source in wanted and chains.pred[tie.source]
        else tie
        for tie in drawn
    ]


def _words(tie: Tie) -> list[str]:
    """The values of an enum or a target that the tie sets or asks for outright."""
    match tie.cause:
        case Effect(_, "=", Const(str(word))):
            return [word]
        case Op("==" | "in", (Ref(), *options)):
            words = [o.value for o in options if isinstance(o, Const) and isinstance(o.value, str)]
            return words if len(words) == len(options) else []
    return []


def _split_by_value(carrying: list[Tie]) -> list[Tie]:
    """An action's other conditions on such a fact, as `Load != Nothing`, go to the whole fact."""
    worded = {tie.fact for tie in carrying if _words(tie) and not isinstance(tie.cause, Effect)}
    worded -= {t.fact for t in carrying if not _words(t) and t.relation is not Relation.REQUIRES}

    def split(tie: Tie) -> Iterator[Tie]:
        if tie.fact not in worded or not _words(tie):
            yield tie
            return
        for node in (tie.fact._replace(value=word) for word in _words(tie)):
            writes = isinstance(tie.cause, Effect)
            yield tie._replace(target=node) if writes else tie._replace(source=node)

    return [part for tie in carrying for part in split(tie)]


def _label(tie: Tie) -> str:
    if tie.fact.value is not None:
        return ""
    label = edge_label(tie.cause, tie.fact.name)
    if tie.relation in (Relation.WHEN, Relation.ABORTS, Relation.THEN):
        return f"{tie.relation} {label}".strip()
    return "" if tie.kind is EdgeKind.USES_UP and label == "not" else label


def _badge(graph: "nx.MultiDiGraph[Node]", tie: Tie) -> str:
    match tie:
        case Tie(_, _, Relation.REQUIRES | Relation.GUARDS, condition):
            return f"if {brief(condition)}"
        case Tie(_, _, Relation.WHEN | Relation.ABORTS, condition):
            return f"{tie.relation} {brief(condition)}"
        case Tie(action, fact, _, Effect(_, "=", Const(bool(value)))):
            verb = "sets" if value else "uses up" if graph.has_edge(fact, action) else "clears"
            return f"{verb} {fact.name}"
    return brief(tie.cause)

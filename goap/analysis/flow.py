"""The part of a domain's graph that is worth drawing: what leads to what.

Drawing every tie buries the chains in crossings. So only the edges that carry a plan forward
stay, and the others that matter become badges on their action or goal. An enum that is only set
to and compared with constants gets a node for each value, which untangles "go there, do this".
Where chains are too long to take in, they fold at each fact that a goal wants.
"""

from collections import Counter
from typing import Final

import networkx as nx

from goap.analysis.graph import Node, Relation, Role, Tie, ties
from goap.analysis.notation import brief, edge_label
from goap.model.terms import Const, Effect, Op, Ref

HUB_DEGREE: Final = 6
"""A fact with more edges than this has them folded into badges; half as many, if none writes it."""
LONGEST_CHAIN: Final = 9
"""In nodes, before chains are folded."""

_CARRYING: Final = (Relation.REQUIRES, Relation.WANTS, Relation.PRODUCES, Relation.DERIVES)


def flow_graph(graph: "nx.MultiDiGraph[Node]") -> "nx.DiGraph[Node]":
    """Nodes have `badges`, and edges `ties` and a `label`. Facts left with no edge are left out."""
    everything = ties(graph)
    carrying = _split_by_value([tie for tie in everything if _carries(graph, tie)])
    degree = Counter(end for pair in {tie[:2] for tie in carrying} for end in pair)
    written = {tie.target for tie in carrying}
    wanted = {tie.source for tie in carrying if tie.relation is Relation.WANTS}

    flow: nx.DiGraph[Node] = nx.DiGraph()
    flow.add_nodes_from(node for node in graph if node.role is not Role.FACT)
    folded = [tie for tie in everything if _is_worth_a_badge(graph, tie)]
    drawn = []
    for tie in carrying:
        fact = _fact(tie)
        foldable = tie.relation is Relation.REQUIRES or (
            tie.relation is Relation.PRODUCES and fact not in wanted
        )
        if foldable and degree[fact] > (HUB_DEGREE if fact in written else HUB_DEGREE // 2):
            folded.append(tie)
        else:
            drawn.append(tie)
    for tie in _fold_chains(drawn, wanted):
        flow.add_edge(tie.source, tie.target)
        flow.edges[tie[:2]].setdefault("ties", []).append(tie)

    for _, _, data in flow.edges(data=True):
        data["label"] = ", ".join(filter(None, dict.fromkeys(map(_label, data["ties"]))))
    badges: dict[Node, dict[str, None]] = {node: {} for node in flow}
    for tie in sorted(folded, key=lambda tie: tie.relation is not Relation.REQUIRES):
        owner = tie.source if isinstance(tie.cause, Effect) else tie.target
        badges[owner][_badge(graph, tie)] = None
    for node, found in badges.items():
        flow.nodes[node]["badges"] = tuple(found)
    return flow


def _carries(graph: "nx.MultiDiGraph[Node]", tie: Tie) -> bool:
    if tie.relation is Relation.DERIVES:
        readers = (later for later in ties(graph, tie.target) if later.source == tie.target)
        return any(_carries(graph, later) for later in readers)
    return tie.relation in _CARRYING


def _is_worth_a_badge(graph: "nx.MultiDiGraph[Node]", tie: Tie) -> bool:
    """A fact that many set and none reads, such as an animation, would only be noise."""
    if tie.relation is Relation.ALTERS:
        return bool(graph.succ[tie.target]) or len(graph.pred[tie.target]) <= HUB_DEGREE
    return tie.relation is Relation.WHEN


def _fold_chains(drawn: list[Tie], wanted: set[Node]) -> list[Tie]:
    chains: nx.DiGraph[Node] = nx.DiGraph([(tie.source, tie.target) for tie in drawn])
    if len(nx.dag_longest_path(nx.condensation(chains))) <= LONGEST_CHAIN:
        return drawn
    return [
        tie._replace(source=tie.source._replace(echo=True))
        if tie.relation is Relation.REQUIRES and tie.source in wanted and chains.pred[tie.source]
        else tie
        for tie in drawn
    ]


def _fact(tie: Tie) -> Node:
    return tie.target if isinstance(tie.cause, Effect) else tie.source


def _word(tie: Tie) -> str | None:
    match tie.cause:
        case Effect(_, "=", Const(str(word))) | Op("==", (Ref(), Const(str(word)))):
            return None if tie.relation is Relation.DERIVES else word
    return None


def _split_by_value(carrying: list[Tie]) -> list[Tie]:
    unsplit = {_fact(tie) for tie in carrying if _word(tie) is None}

    def split(tie: Tie) -> Tie:
        if _fact(tie) in unsplit:
            return tie
        node = _fact(tie)._replace(value=_word(tie))
        writes = isinstance(tie.cause, Effect)
        return tie._replace(target=node) if writes else tie._replace(source=node)

    return [split(tie) for tie in carrying]


def _label(tie: Tie) -> str:
    return "" if _fact(tie).value is not None else edge_label(tie.cause, _fact(tie).name)


def _badge(graph: "nx.MultiDiGraph[Node]", tie: Tie) -> str:
    match tie:
        case Tie(_, _, Relation.REQUIRES, condition):
            return f"if {brief(condition)}"
        case Tie(_, _, Relation.WHEN, condition):
            return f"when {brief(condition)}"
        case Tie(action, fact, _, Effect(_, "=", Const(bool(value)))):
            verb = "sets" if value else "uses up" if graph.has_edge(fact, action) else "clears"
            return f"{verb} {fact.name}"
    return brief(tie.cause)

"""Writes a domain's graph as SVG, PNG, DOT or Mermaid, without Qt.

Nodes are identified by number, so the user's names appear only in labels, and only escaped.
"""

import html
import os
import re
import string
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Final, NamedTuple

import networkx as nx

from goap.analysis.child_process import run_python
from goap.analysis.graph.cards import limit_lines
from goap.analysis.graph.flow import (
    Edge,
    FlowGraph,
    GraphFilter,
    domain_flow,
    joining_edges,
    plan_edges,
)
from goap.analysis.graph.model import EdgeKind, GraphNode, NodeKind, default_folding
from goap.analysis.notation import format_short
from goap.errors import GoapError, excerpt
from goap.expr.values import format_value
from goap.formats.saving import write_generated
from goap.model.domain import Domain
from goap.model.state import State
from goap.search.problem import Cancelled, never_cancelled
from goap.search.result import format_count

SUFFIXES: Final = (".svg", ".png", ".dot", ".mmd")

_TEXT, _DIM, _PLAN = "#1b1f26", "#5b6472", "#b86e00"
_FONT: Final = "Helvetica,Arial,sans-serif"
_MAX_EDGES_AT_FULL_QUALITY: Final = 600
"""With more edges than this, `dot` gets settings that are faster but draw less well."""
_MAX_LINES: Final = 16
_MERMAID_EDGES, _MERMAID_CHARACTERS = 500, 50_000
"""Mermaid refuses more than these, and a diagram cannot raise its own limits."""
_MERMAID_RESERVE: Final = 20 * _MERMAID_EDGES + 1000
"""The characters that are kept for the edges, the classes and the checksum."""
_ENTITY_CODES: Final = {ord(c): f"#{ord(c)};" for c in string.punctuation if c not in ",=()"}
_MERMAID_SYNTAX: Final = re.compile(r":(?=fa-)|\$(?=\$)|direction(?=\s)")
"""Mermaid finds `fa:fa-car`, `$$x$$` and `direction TB` in a label, unless U+2060 splits them."""


class _NodeFormat(NamedTuple):
    """A kind of node's DOT attributes, Mermaid brackets and fill colour."""

    dot: str
    brackets: tuple[str, str]
    fill: str


_NODE_FORMATS: Final = {
    NodeKind.ACTION: _NodeFormat('shape=box style="filled,rounded"', ("(", ")"), "#eef1f5"),
    NodeKind.FACT: _NodeFormat("shape=ellipse style=filled margin=0.02", ("([", "])"), "#ffffff"),
    NodeKind.GOAL: _NodeFormat("shape=hexagon style=filled margin=0", ("{{", "}}"), "#ece4ff"),
    NodeKind.TARGET: _NodeFormat(
        "shape=parallelogram style=filled margin=0", ("[/", "/]"), "#e3f1f4"
    ),
    NodeKind.BUNDLE: _NodeFormat("shape=folder style=filled", ("[[", "]]"), "#eef1f5"),
}
_ARROWS: Final = {
    EdgeKind.REQUIRES: (f'color="{_DIM}" arrowhead=vee', "-->"),
    EdgeKind.PRODUCES: ('color="#1f7a4d" penwidth=1.5', "==>"),
    EdgeKind.USES_UP: ('color="#c03939" arrowhead=tee', "--x"),
    EdgeKind.CALLABLE: (f'color="{_DIM}" arrowhead=vee style=dashed', "-.->"),
}
"""The DOT attributes and the Mermaid arrow of each kind of edge."""


def export(
    domain: Domain,
    path: str | os.PathLike[str],
    *,
    flow: "FlowGraph | None" = None,
    state: State | None = None,
    plan: Sequence[str] = (),
    cancelled: Cancelled = never_cancelled,
    force: bool = False,
) -> None:
    """Write the domain's graph to `path`, whose suffix chooses the format: see `SUFFIXES`.

    `flow` defaults to the whole domain, and `state` to the initial state. The steps of `plan` are
    highlighted. An existing file is replaced only if it is an unedited export, or with `force`.
    If `GoapError` is raised, nothing has been written.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise GoapError(f"{os.fspath(path)}: the name must end in one of {', '.join(SUFFIXES)}")
    if flow is None:
        flow = domain_flow(domain, GraphFilter(folding=default_folding(domain)))
    to_source = to_mermaid if suffix == ".mmd" else to_dot
    steps = [domain.action(step).name for step in plan]
    source = to_source(domain, flow, domain.initial if state is None else state, steps)
    data = source.encode()
    if suffix in (".svg", ".png"):  # Graphviz holds the GIL and cannot be stopped.
        if find_spec("pygraphviz") is None:
            raise GoapError("SVG and PNG need the package pygraphviz; DOT and Mermaid do not")
        script = str(Path(__file__).with_name("graphviz_child.py"))
        data = run_python([script, suffix[1:]], data, cancelled, task="Graphviz")
    write_generated(path, data, suffix[1:], "goap graph", force=force)


def to_dot(domain: Domain, flow: FlowGraph, state: State, plan: Sequence[str]) -> str:
    ids = {node: index for index, node in enumerate(flow)}
    lines = [
        "graph [rankdir=LR ranksep=0.4 nodesep=0.3 pad=0.2]",
        f'node [fontname="{_FONT}" fontsize=12 fontcolor="{_TEXT}" color="{_DIM}"]',
        "edge [arrowsize=0.8]",
    ]
    if len(edges := _drawn_edges(flow, plan)) > _MAX_EDGES_AT_FULL_QUALITY:
        lines.append("graph [nslimit=1 nslimit1=1 mclimit=0.2 splines=polyline]")
    for node, index in ids.items():
        title, *notes = map(_escape_dot, _caption(domain, flow, node, state, plan))
        small = (f'<font point-size="10" color="{_DIM}">{note}</font>' for note in notes)
        rows = "".join(f"<tr><td>{row}</td></tr>" for row in (title, *small))
        label = f'<<table border="0" cellspacing="0" cellpadding="1">{rows}</table>>'
        style = _NODE_FORMATS[node.kind]
        accent = f' color="{_PLAN}" penwidth=2.5' if _step_numbers(flow, node, plan) else ""
        lines.append(f'n{index} [{style.dot} fillcolor="{style.fill}"{accent} label={label}]')
    for tail, head in edges:
        lines.append(f"n{ids[tail]} -> n{ids[head]} [{_ARROWS[flow[tail][head]['kind']][0]}]")
    goals = " ".join(f"n{index}" for node, index in ids.items() if node.kind is NodeKind.GOAL)
    lines.append(f"{{rank=sink {goals}}}")
    return "digraph domain {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def to_mermaid(domain: Domain, flow: FlowGraph, state: State, plan: Sequence[str]) -> str:
    """Return a flowchart that is within Mermaid's limits, and says what that leaves out."""
    lines = [
        f"classDef {kind} fill:{_NODE_FORMATS[kind].fill},stroke:{_DIM},color:{_TEXT}"
        for kind in dict.fromkeys(node.kind for node in flow)
    ]
    edges, ids = _drawn_edges(flow, plan), dict[GraphNode, int]()
    room = _MERMAID_CHARACTERS - _MERMAID_RESERVE
    for node in _nearest_to_goals(flow):
        opening, closing = _NODE_FORMATS[node.kind].brackets
        label = "<br/>".join(map(_escape_mermaid, _caption(domain, flow, node, state, plan)))
        text = f'n{len(ids)}{opening}"{label}"{closing}:::{node.kind}'
        if _step_numbers(flow, node, plan):
            text += f"\n  style n{len(ids)} stroke:{_PLAN},stroke-width:3px"
        if (room := room - len(text.encode("utf-16-le")) // 2 - 3) < 0:
            break
        ids[node] = len(ids)
        lines.append(text)
    kept = sorted(
        (e for e in edges if ids.keys() >= set(e)), key=lambda e: max(map(ids.__getitem__, e))
    )
    for tail, head in (kept := kept[:_MERMAID_EDGES]):
        lines.append(f"n{ids[tail]} {_ARROWS[flow[tail][head]['kind']][1]} n{ids[head]}")
    if len(kept) < len(edges) or len(ids) < len(flow):
        nodes = f"{format_count(len(flow) - len(ids), 'node')} and " * (len(ids) < len(flow))
        lost = nodes + format_count(len(edges) - len(kept), "edge")
        lines.append(f'limit["Mermaid has no room for {lost}. An SVG has them all."]')
    return "flowchart LR\n" + "".join(f"  {line}\n" for line in lines)


def _drawn_edges(flow: FlowGraph, plan: Sequence[str]) -> list[Edge]:
    """Return the major edges, those of the plan, and one for each node that then has none."""
    planned = plan_edges(flow, [GraphNode(NodeKind.ACTION, step) for step in plan])
    drawn = [edge for edge in flow.edges if not flow.edges[edge]["minor"] or edge in planned]
    return drawn + joining_edges(drawn, flow.edges)


def _nearest_to_goals(flow: FlowGraph) -> list[GraphNode]:
    goals = [node for node in flow if node.kind is NodeKind.GOAL]
    near = (node for layer in nx.bfs_layers(flow.reverse(copy=False), goals) for node in layer)
    return [*dict.fromkeys((*near, *flow))]


def _caption(
    domain: Domain, flow: FlowGraph, node: GraphNode, state: State, plan: Sequence[str]
) -> Iterator[str]:
    """Yield a node's title, then the lines of text under it."""
    steps = _step_numbers(flow, node, plan)
    yield f"{steps}. {node.title}" if steps else node.title
    if instances := flow.nodes[node]["instances"]:
        yield format_count(instances, "instance")
    elif node.kind is NodeKind.TARGET:
        yield format_count(len(domain.targets.get(node.name, ())), "candidate")
    elif node.kind is NodeKind.ACTION:
        yield f"cost {format_short(domain.actions[node.name].cost)}"
    elif node.kind is NodeKind.GOAL:
        yield f"priority {format_short(domain.goals[node.name].priority)}"
    elif node.kind is NodeKind.FACT and node.value is None:
        yield format_value(state[node.name])
    yield from map(str, limit_lines(flow.nodes[node]["lines"], _MAX_LINES))


def _step_numbers(flow: FlowGraph, node: GraphNode, plan: Sequence[str]) -> str:
    actions, shown = (GraphNode(NodeKind.ACTION, step) for step in plan), flow.graph["bundle_of"]
    numbers = (n for n, action in enumerate(actions, 1) if shown.get(action, action) == node)
    return ", ".join(map(str, numbers))


def _escape_dot(text: str) -> str:
    r"""Escape text for an HTML label, in which Graphviz still expands sequences such as `\N`."""
    return html.escape(_printable(text)).replace("\\", "\\\\")


def _escape_mermaid(text: str) -> str:
    """Replace punctuation by entity codes, because Mermaid reads HTML and Markdown in labels."""
    return _MERMAID_SYNTAX.sub("\\g<0>\N{WORD JOINER}", _printable(text)).translate(_ENTITY_CODES)


def _printable(text: str) -> str:
    """Return short, printable text. Graphviz rejects empty text, and labels over 16 kB."""
    return "".join(char if char.isprintable() else " " for char in excerpt(text)) or " "

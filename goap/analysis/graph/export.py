"""Writes a domain's graph to a file, with no Qt."""

import html
import os
import re
import string
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Final, NamedTuple

import networkx as nx

from goap.analysis.child_process import run_python
from goap.analysis.graph.flow import flow_graph
from goap.analysis.graph.model import EdgeKind, GraphNode, NodeKind, domain_graph
from goap.analysis.notation import format_short
from goap.errors import GoapError, excerpt
from goap.expr.values import format_value
from goap.formats.saving import write_generated
from goap.model.domain import Domain
from goap.model.state import State
from goap.search.problem import Cancelled, never_cancelled

# MERGED: A domain's flow as DOT or Mermaid source.
# MERGED: Nodes are known by number, so a name appears only inside a label, and only escaped.

_INK, _DIM, _PLAN = "#1b1f26", "#5b6472", "#b86e00"
_FONT: Final = "Helvetica,Arial,sans-serif"
_THOROUGH_UP_TO: Final = 600
"""Edges. Past that, `dot` is told to hurry."""
_ENTITY_CODES: Final = {ord(c): f"#{ord(c)};" for c in string.punctuation if c not in ",=()"}
_ICON_OR_FORMULA: Final = re.compile(r":(?=fa-)|\$(?=\$)")
"""Mermaid finds `fa:fa-car` and `$$x$$` even in entity codes, unless a joiner splits them."""


class _Look(NamedTuple):
    dot: str
    brackets: tuple[str, str]
    fill: str


_LOOKS: Final = {
    NodeKind.ACTION: _Look('shape=box style="filled,rounded"', ("(", ")"), "#eef1f5"),
    NodeKind.FACT: _Look("shape=ellipse style=filled margin=0.02", ("([", "])"), "#ffffff"),
    NodeKind.GOAL: _Look("shape=hexagon style=filled margin=0", ("{{", "}}"), "#ece4ff"),
    NodeKind.BUNDLE: _Look("shape=folder style=filled", ("[[", "]]"), "#eef1f5"),
}
_ARROWS: Final = {
    EdgeKind.REQUIRES: (f'color="{_DIM}" arrowhead=vee', "-->"),
    EdgeKind.PRODUCES: ('color="#1f7a4d" penwidth=1.5', "==>"),
    EdgeKind.USES_UP: ('color="#c03939" arrowhead=tee', "--x"),
    EdgeKind.CALLABLE: (f'color="{_DIM}" arrowhead=vee style=dashed', "-.->"),
}


def to_dot(domain: Domain, flow: "nx.DiGraph[GraphNode]", state: State, plan: Sequence[str]) -> str:
    number = {node: index for index, node in enumerate(flow)}
    lines = [
        "graph [rankdir=LR ranksep=0.4 nodesep=0.3 pad=0.2]",
        f'node [fontname="{_FONT}" fontsize=12 fontcolor="{_INK}" color="{_DIM}"]',
        f'edge [fontname="{_FONT}" fontsize=10 fontcolor="{_DIM}" arrowsize=0.8]',
    ]
    if flow.number_of_edges() > _THOROUGH_UP_TO:
        lines.append("graph [nslimit=1 nslimit1=1 mclimit=0.2 splines=polyline]")
    for node, index in number.items():
        title, *notes = map(_for_dot, _caption(domain, flow, node, state, plan))
        small = (f'<font point-size="10" color="{_DIM}">{note}</font>' for note in notes)
        rows = "".join(f"<tr><td>{row}</td></tr>" for row in (title, *small))
        label = f'<<table border="0" cellspacing="0" cellpadding="1">{rows}</table>>'
        look = _LOOKS[node.kind]
        accent = f' color="{_PLAN}" penwidth=2.5' if _steps(node, plan) else ""
        lines.append(f'n{index} [{look.dot} fillcolor="{look.fill}"{accent} label={label}]')
    for tail, head, data in flow.edges(data=True):
        label = f" label=<{_for_dot(data['label'])}>" if data["label"] else ""
        lines.append(f"n{number[tail]} -> n{number[head]} [{_ARROWS[data['kind']][0]}{label}]")
    goals = " ".join(f"n{index}" for node, index in number.items() if node.kind is NodeKind.GOAL)
    lines.append(f"{{rank=sink {goals}}}")
    return "digraph domain {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def to_mermaid(
    domain: Domain, flow: "nx.DiGraph[GraphNode]", state: State, plan: Sequence[str]
) -> str:
    number = {node: index for index, node in enumerate(flow)}
    lines = []
    for node, index in number.items():
        opening, closing = _LOOKS[node.kind].brackets
        label = "<br/>".join(map(_for_mermaid, _caption(domain, flow, node, state, plan)))
        lines.append(f'n{index}{opening}"{label}"{closing}:::{node.kind}')
        if _steps(node, plan):
            lines.append(f"style n{index} stroke:{_PLAN},stroke-width:3px")
    for tail, head, data in flow.edges(data=True):
        label = f'|"{_for_mermaid(data["label"])}"|' if data["label"] else ""
        lines.append(f"n{number[tail]} {_ARROWS[data['kind']][1]}{label} n{number[head]}")
    for role in dict.fromkeys(node.kind for node in flow):
        lines.append(f"classDef {role} fill:{_LOOKS[role].fill},stroke:{_DIM},color:{_INK}")
    return "flowchart LR\n" + "".join(f"  {line}\n" for line in lines)


def _caption(
    domain: Domain,
    flow: "nx.DiGraph[GraphNode]",
    node: GraphNode,
    state: State,
    plan: Sequence[str],
) -> Iterator[str]:
    """A node's title, then the lines under it."""
    steps = _steps(node, plan)
    title = node.name if node.value is None else f"{node.name} = {node.value}"
    yield f"{steps}. {title}" if steps else title
    if node.kind is NodeKind.ACTION:
        yield f"cost {format_short(domain.actions[node.name].cost)}"
    elif node.kind is NodeKind.GOAL:
        yield f"priority {format_short(domain.goals[node.name].priority)}"
    elif node.kind is NodeKind.FACT and node.value is None:
        yield format_value(state[node.name])
    yield from flow.nodes[node]["badges"]


def _steps(node: GraphNode, plan: Sequence[str]) -> str:
    taken = (at for at, step in enumerate(plan, 1) if GraphNode(NodeKind.ACTION, step) == node)
    return ", ".join(map(str, taken))


def _for_dot(text: str) -> str:
    r"""Even in an HTML label, Graphviz expands `\N` and its like."""
    return html.escape(_printable(text)).replace("\\", "\\\\")


def _for_mermaid(text: str) -> str:
    """Mermaid reads HTML and Markdown in a label, so punctuation goes in as entity codes."""
    return _ICON_OR_FORMULA.sub("\\g<0>\N{WORD JOINER}", _printable(text)).translate(_ENTITY_CODES)


def _printable(text: str) -> str:
    """Graphviz refuses an empty piece of a label, and a label of over 16 kB."""
    return "".join(char if char.isprintable() else " " for char in excerpt(text)) or " "


SUFFIXES: Final = (".svg", ".png", ".dot", ".mmd")


def export(
    domain: Domain,
    path: str | os.PathLike[str],
    *,
    flow: "nx.DiGraph[GraphNode] | None" = None,
    state: State | None = None,
    plan: Sequence[str] = (),
    cancelled: Cancelled = never_cancelled,
    force: bool = False,
) -> None:
    """Write the graph in the format that `path` ends in: one of `SUFFIXES`.

    `flow` is what to draw, if not the whole domain, and `state` has the facts, if not the initial
    ones. The steps of `plan` are marked. Graphviz runs in a child process, so other threads go on.
    Only with `force` does it replace a file that is not an earlier, unedited export.
    On a `GoapError`, nothing has been written.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise GoapError(f"{os.fspath(path)}: the name must end in one of {', '.join(SUFFIXES)}")
    if flow is None:
        flow = flow_graph(domain_graph(domain))
    write, steps = to_mermaid if suffix == ".mmd" else to_dot, [domain.action(s).name for s in plan]
    data = write(domain, flow, domain.initial if state is None else state, steps).encode()
    if suffix in (".svg", ".png"):
        script = str(Path(__file__).with_name("render.py"))
        data = run_python([script, suffix[1:]], data, cancelled, task="Graphviz's drawing")
    write_generated(path, data, suffix[1:], "goap graph", force=force)

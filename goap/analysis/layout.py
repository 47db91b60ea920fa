"""Places a flow's boxes and routes its edges, left to right.

Graphviz's `dot` draws best, but its time grows steeply: past a few hundred nodes `layers.py`
takes over.

`dot` holds the GIL and cannot be interrupted, so it runs in a child process: this module's
neighbour `dot.py`, which reads a graph's source and writes the geometry as JSON.
"""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Final

import networkx as nx

from goap.analysis.child import run_python
from goap.analysis.geometry import Edge, Layout, Point, Route, Size
from goap.analysis.graph import Node, Role
from goap.analysis.layers import depths_of, in_layers

__all__ = ["Edge", "Layout", "Point", "Route", "Size", "lay_out"]

_POINTS_PER_INCH: Final = 72
_ROOMY, _TIGHT = "ranksep=0.36 nodesep=1.05", "ranksep=0.3 nodesep=0.2"
_TANGLED, _TANGLE = "ranksep=0.7 nodesep=0.2", 1.15
"""Past this many edges a node, those that cross need room between the columns."""
_ROOMY_UP_TO: Final = 20
_MOST_NODES, _MOST_EDGES = 400, 600
_SHELF_GAP, _LEAST_SHELF = 26, 900
_MOST_KEPT: Final = 100
_KEPT: Final[dict[str, Any]] = {}


def lay_out(
    flow: "nx.DiGraph[Node]",
    sizes: Mapping[Node, Size],
    label_sizes: Mapping[Edge, Size],
    cancelled: Callable[[], bool] = lambda: False,
) -> Layout:
    if len(flow) > _MOST_NODES or flow.number_of_edges() > _MOST_EDGES:
        return in_layers(flow, sizes, label_sizes)
    nodes = list(flow)
    placed = _run_dot(_source(flow, sizes, label_sizes), cancelled)
    centres = {nodes[int(name)]: _point(at) for name, at in placed["nodes"]}
    routes = {}
    for tail, head, spline, label in placed["edges"]:
        way = (
            -1 if spline.startswith("s") else 1
        )  # An edge that was turned has its tip at its start.
        tail, head = (tail, head)[::way]
        tip, *curve = map(_point, spline.split())
        at = _point(label) if label else None
        routes[nodes[int(tail)], nodes[int(head)]] = Route(tuple(curve[::way]), tip, at)
    loose = [node for node in flow if node not in centres]
    return Layout(centres | _shelved(loose, centres, sizes), routes)


def _shelved(
    loose: list[Node], placed: Mapping[Node, Point], sizes: Mapping[Node, Size]
) -> dict[Node, Point]:
    """Nodes with no edge go in rows below the rest, where `dot` would scatter them."""
    left = min((x - sizes[node][0] / 2 for node, (x, _) in placed.items()), default=0)
    right = max((x + sizes[node][0] / 2 for node, (x, _) in placed.items()), default=0)
    bottom = max((y + sizes[node][1] / 2 for node, (_, y) in placed.items()), default=0)
    x, top, centres = left, bottom + _SHELF_GAP, {}
    for node in loose:
        width, height = sizes[node]
        if x > left and x + width > max(right, left + _LEAST_SHELF):
            x, top = left, bottom + _SHELF_GAP
        centres[node] = x + width / 2, top + height / 2
        x, bottom = x + width + _SHELF_GAP, max(bottom, top + height)
    return centres


def _source(
    flow: "nx.DiGraph[Node]", sizes: Mapping[Node, Size], label_sizes: Mapping[Edge, Size]
) -> str:
    """Only numbers go in, so no name needs quoting and no font is consulted."""
    number = {node: n for n, node in enumerate(flow) if flow.degree[node] or node.role is Role.GOAL}
    depth = depths_of(flow)
    loop_of = nx.condensation(flow).graph["mapping"] if flow else {}
    spacing = _TANGLED if flow.number_of_edges() > _TANGLE * len(flow) else _TIGHT
    lines = [
        f"rankdir=LR {_ROOMY if len(flow) <= _ROOMY_UP_TO else spacing}",
        'node [shape=box fixedsize=true label=""] edge [arrowsize=0.8]',
    ]
    for node, index in number.items():
        width, height = (side / _POINTS_PER_INCH for side in sizes[node])
        lines.append(f"{index} [width={width:.4f} height={height:.4f}]")
    for tail, head in flow.edges:
        attributes = []
        if (tail, head) in label_sizes:
            width, height = map(round, label_sizes[tail, head])
            cell = f'<td fixedsize="true" width="{width}" height="{height}"></td>'
            attributes.append(f'label=<<table border="0" cellspacing="0"><tr>{cell}</tr></table>>')
        if not attributes and _is_lone_input(flow, tail, head):
            attributes.append("minlen=0")
        elif loop_of[tail] != loop_of[head]:
            attributes.append("tailport=e headport=w")
        if flow.pred[tail] or tail.role is not Role.FACT:
            attributes.append("weight=4")  # Chains stay short and straight; given facts stretch.
        if depth[tail] < depth[head]:  # So a loop is broken where it leads away from the goals.
            lines.append(f"{number[head]} -> {number[tail]} [dir=back {' '.join(attributes)}]")
        else:
            lines.append(f"{number[tail]} -> {number[head]} [{' '.join(attributes)}]")
    goals = " ".join(str(index) for node, index in number.items() if node.role is Role.GOAL)
    return "\n".join(("digraph {", *lines, f"{{rank=max {goals}}}", "}"))


def _is_lone_input(flow: "nx.DiGraph[Node]", fact: Node, reader: Node) -> bool:
    """A given fact that is all an action needs may stand over it, which saves a column."""
    given = fact.role is Role.FACT and not flow.pred[fact]
    return (
        given
        and reader.role is Role.ACTION
        and len(flow.pred[reader]) == 1
        and len(flow) <= _ROOMY_UP_TO
    )


def _run_dot(source: str, cancelled: Callable[[], bool]) -> Any:
    """An agent's plans come round again, and so do a user's lenses: the latest layouts are kept."""
    if (placed := _KEPT.get(source)) is None:
        script = str(Path(__file__).with_name("dot.py"))
        output = run_python([script], source.encode(), cancelled, task="Graphviz's layout")
        if len(_KEPT) >= _MOST_KEPT:
            _KEPT.clear()
        placed = _KEPT[source] = json.loads(output)
    return placed


def _point(text: str) -> Point:
    x, y = text.split(",")[-2:]
    return float(x), -float(y)

"""Writes a domain's graph to a file, with no Qt."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Final

import networkx as nx

from goap.analysis.child import run_python
from goap.analysis.diagram import to_dot, to_mermaid
from goap.analysis.flow import flow_graph
from goap.analysis.graph import Node, domain_graph
from goap.analysis.whatif import Cancelled, never
from goap.formats.generated import write_generated
from goap.model.domain import Domain
from goap.model.errors import GoapError
from goap.model.state import State

SUFFIXES: Final = (".svg", ".png", ".dot", ".mmd")


def export(
    domain: Domain,
    path: str | os.PathLike[str],
    *,
    flow: "nx.DiGraph[Node] | None" = None,
    state: State | None = None,
    plan: Sequence[str] = (),
    cancelled: Cancelled = never,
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

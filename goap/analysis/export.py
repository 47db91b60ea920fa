"""Writes a domain's graph to a file, with no Qt."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import Final

import networkx as nx

from goap.analysis.diagram import to_dot, to_mermaid
from goap.analysis.flow import flow_graph
from goap.analysis.graph import Node, domain_graph
from goap.analysis.whatif import Cancelled, never
from goap.formats.saving import write_atomically
from goap.model.domain import Domain
from goap.model.errors import CancelledError, GoapError

SUFFIXES: Final = (".svg", ".png", ".dot", ".mmd")

_POLL_SECONDS: Final = 0.05


def export(
    domain: Domain,
    path: str | os.PathLike[str],
    *,
    flow: "nx.DiGraph[Node] | None" = None,
    plan: Sequence[str] = (),
    cancelled: Cancelled = never,
) -> None:
    """Write the graph in the format that `path` ends in: one of `SUFFIXES`.

    `flow` is what to draw, if not the whole domain, and the steps of `plan` are marked. Graphviz
    runs in a child process, so other threads go on. On a `GoapError`, nothing has been written.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise GoapError(f"{os.fspath(path)}: the name must end in one of {', '.join(SUFFIXES)}")
    if flow is None:
        flow = flow_graph(domain_graph(domain))
    data = (to_mermaid if suffix == ".mmd" else to_dot)(domain, flow, plan).encode()
    if suffix in (".svg", ".png"):
        data = _rendered(data, suffix[1:], cancelled)
    write_atomically(path, data)


def _rendered(dot: bytes, image_format: str, cancelled: Cancelled) -> bytes:
    command = [sys.executable, "-P", str(Path(__file__).with_name("render.py")), image_format]
    with TemporaryFile() as given:
        given.write(dot)
        given.seek(0)
        pipe = subprocess.PIPE
        child = subprocess.Popen(command, stdin=given, stdout=pipe, stderr=pipe)
    with child:
        while not cancelled():
            try:
                image, complaint = child.communicate(timeout=_POLL_SECONDS)
            except subprocess.TimeoutExpired:
                continue
            if child.returncode != 0:
                cause = complaint.decode(errors="replace").strip().rpartition("\n")[2]
                raise GoapError(f"Graphviz could not draw the graph: {cause or child.returncode}")
            return image
        child.kill()
    raise CancelledError("the export was cancelled")

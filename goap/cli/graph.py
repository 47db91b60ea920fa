"""`goap graph`."""

from pathlib import Path
from typing import Annotated

import typer

from goap.cli.arguments import Source
from goap.formats.sources import open_source


def command(
    source: Source,
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="OUT", help="Ends in .svg, .png, .dot or .mmd.")
    ],
    goal: Annotated[
        str | None, typer.Option(metavar="G", help="Draw only what leads to this goal.")
    ] = None,
) -> None:
    """Draw what leads to what."""
    # networkx takes longer to import than most commands take to run.
    from goap.analysis.export import export
    from goap.analysis.flow import flow_graph
    from goap.analysis.graph import Node, Role, domain_graph
    from goap.analysis.lens import Lens

    domain = open_source(*source)
    focus = None if goal is None else Node(Role.GOAL, domain.goal(goal).name)
    export(domain, out, flow=flow_graph(domain_graph(domain), Lens(focus=focus)))

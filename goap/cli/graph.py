"""`goap graph`."""

import click

from goap.analysis.graph.export import export
from goap.analysis.graph.flow import GraphFilter, flow_graph
from goap.analysis.graph.model import GraphNode, NodeKind, domain_graph
from goap.cli import arguments
from goap.formats.load import load_any


@click.command(epilog=arguments.ABOUT_FILE)
@arguments.source
@click.option("--out", "-o", required=True, metavar="OUT", help="Ends in .svg, .png, .dot or .mmd.")
@click.option("--goal", metavar="G", help="Draw only what leads to this goal.")
@arguments.force
def command(source: tuple[str, ...], out: str, goal: str | None, force: bool) -> None:
    """Draw what leads to what."""
    domain = load_any(*source)
    focus = None if goal is None else GraphNode(NodeKind.GOAL, domain.goal(goal).name)
    export(
        domain, out, flow=flow_graph(domain_graph(domain), GraphFilter(focus=focus)), force=force
    )

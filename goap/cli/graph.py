"""`goap graph`: draws a domain as a graph."""

import click

from goap.analysis.graph.export import export
from goap.analysis.graph.flow import GraphFilter, flow_graph
from goap.analysis.graph.model import GraphNode, NodeKind, domain_graph
from goap.cli import common
from goap.formats.load import load_any


@click.command(epilog=common.FILE_HELP)
@common.source
@click.option("--out", "-o", required=True, metavar="OUT", help="Ends in .svg, .png, .dot or .mmd.")
@click.option("--goal", metavar="G", help="Draw only what leads to this goal.")
@common.force
def command(source: tuple[str, ...], out: str, goal: str | None, force: bool) -> None:
    """Draw a graph of how the facts, actions and goals depend on each other."""
    domain = load_any(*source)
    focus = None if goal is None else GraphNode(NodeKind.GOAL, domain.goal(goal).name)
    flow = flow_graph(domain_graph(domain), GraphFilter(focus=focus))
    export(domain, out, flow=flow, force=force)

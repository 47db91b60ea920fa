"""`goap graph`: draws a domain as a graph."""

import click

from goap.analysis.graph.export import export
from goap.analysis.graph.flow import GraphFilter, domain_flow
from goap.analysis.graph.model import GraphNode, NodeKind, default_folding
from goap.cli import common


@click.command(epilog=common.FILE_HELP)
@common.source
@click.option("--out", "-o", required=True, metavar="OUT", help="Ends in .svg, .png, .dot or .mmd.")
@click.option("--goal", metavar="G", help="Draw only what leads to this goal.")
@common.force
def command(source: tuple[str, ...], out: str, goal: str | None, force: bool) -> None:
    """Draw a graph of how the facts, actions and goals depend on each other."""
    domain = common.load_source(source)
    focus = None if goal is None else GraphNode(NodeKind.GOAL, domain.goal(goal).name)
    flow = domain_flow(domain, GraphFilter(focus=focus, folding=default_folding(domain)))
    export(domain, out, flow=flow, force=force)

"""`goap graph`."""

import click

from goap.analysis.export import export
from goap.analysis.flow import flow_graph
from goap.analysis.graph import Node, Role, domain_graph
from goap.analysis.lens import Lens
from goap.cli import arguments
from goap.formats.sources import open_source


@click.command(epilog=arguments.ABOUT_FILE)
@arguments.source
@click.option("--out", "-o", required=True, metavar="OUT", help="Ends in .svg, .png, .dot or .mmd.")
@click.option("--goal", metavar="G", help="Draw only what leads to this goal.")
@arguments.force
def command(source: tuple[str, ...], out: str, goal: str | None, force: bool) -> None:
    """Draw what leads to what."""
    domain = open_source(*source)
    focus = None if goal is None else Node(Role.GOAL, domain.goal(goal).name)
    export(domain, out, flow=flow_graph(domain_graph(domain), Lens(focus=focus)), force=force)

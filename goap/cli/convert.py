"""`goap convert`: writes a domain as YAML or JSON."""

import click

from goap.cli import common
from goap.formats.load import is_json
from goap.formats.saving import write_generated
from goap.formats.writer import dumps


@click.command(epilog=common.FILE_HELP)
@common.source
@click.option("--out", "-o", required=True, metavar="OUT", help="A .yaml or .json file.")
@common.force
def command(source: tuple[str, ...], out: str, force: bool) -> None:
    """Write the domain as YAML or JSON. Comments are not carried over."""
    domain, inputs = common.load_with_inputs(source)
    data, format_ = dumps(domain, out).encode(), "json" if is_json(out) else "yaml"
    write_generated(out, data, format_, "goap convert", inputs=inputs, force=force)

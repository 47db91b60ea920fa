"""`goap convert`: writes a domain as YAML or JSON."""

import click

from goap.cli import common
from goap.formats.load import declaring_files, is_json, read_text, runs_code
from goap.formats.saving import write_generated
from goap.formats.writer import dumps


@click.command(epilog=common.FILE_HELP)
@common.source
@click.option("--out", "-o", required=True, metavar="OUT", help="A .yaml or .json file.")
@common.force
def command(source: tuple[str, ...], out: str, force: bool) -> None:
    """Write the domain as YAML or JSON. Comments are not carried over."""
    inputs: list[str] = []

    def read(file: str) -> str:
        inputs.append(file)
        return read_text(file)

    domain = common.load_source(source, read)
    if runs_code(source[0]):
        inputs += declaring_files(domain)
    data, format_ = dumps(domain, out).encode(), "json" if is_json(out) else "yaml"
    write_generated(out, data, format_, "goap convert", inputs=inputs, force=force)

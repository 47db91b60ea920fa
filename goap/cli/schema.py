"""`goap schema`: prints the JSON Schema of domain files."""

from importlib.resources import files

import click

from goap.cli import common
from goap.formats.saving import add_signature, write_generated


@click.command()
@click.option("--out", "-o", metavar="OUT", help="Write it to this file.")
@common.force
def command(out: str | None, force: bool) -> None:
    """Print the JSON Schema of domain files, for editors."""
    schema = (files("goap.resources") / "domain.schema.json").read_text(encoding="utf-8").encode()
    if out is None:
        print(add_signature(schema, "json-schema", "goap schema").decode(), end="")
    else:
        write_generated(out, schema, "json-schema", "goap schema", force=force)

"""`goap convert`."""

from pathlib import Path
from typing import Annotated

import typer

from goap.cli.arguments import Source
from goap.formats.saving import write_atomically
from goap.formats.sources import open_source
from goap.formats.writing import dumps
from goap.model.errors import GoapError


def command(
    source: Source,
    out: Annotated[str, typer.Option("--out", "-o", metavar="OUT", help="A .yaml or .json file.")],
) -> None:
    """Write the domain as YAML or JSON. Comments are not carried over."""
    if Path(out).resolve() in (Path(file).resolve() for file in source):
        raise GoapError(f"{out}: this is the file being read, and its comments would be lost")
    write_atomically(out, dumps(open_source(*source), out).encode())

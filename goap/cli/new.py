"""`goap new`: starts a domain file."""

import json
import os
from pathlib import Path

import click

from goap.cli import common
from goap.editing.copying import bundled_file, write_copy
from goap.editing.draft import Draft
from goap.errors import GoapError
from goap.formats.load import is_json, loads
from goap.formats.saving import TextFile, write_atomically
from goap.formats.writer import dumps


@click.command()
@click.argument("out", type=click.Path(path_type=Path))
@click.option(
    "--from", "start", default="starter", metavar="SAMPLE", help="Copy this sample, or `empty`."
)
@common.as_json
def command(out: Path, start: str, as_json: bool) -> None:
    """Write a small commented domain to OUT, a .yaml or .json file. Never replace a file."""
    draft = Draft(str(bundled_file(start)))
    if os.path.lexists(out):
        raise GoapError(f"{out}: exists already; give another name")
    if out.suffix.lower() in (".yaml", ".yml"):
        texts = {file: file.text for file in map(TextFile.read, draft.sources)}
        written = [copy.path for copy in write_copy(texts, out).values()]
    elif is_json(str(out)):
        named_after_out = str(Path(draft.main).with_stem(out.stem))
        text = draft.sources[draft.main].text
        domain = draft.load() if draft.get(("name",)) else loads(text, named_after_out)
        write_atomically(out, dumps(domain, "domain.json").encode())
        written = [out]
    else:
        raise GoapError(f"{out}: the name must end in .yaml or .json")
    names = [*map(str, written)]
    print(json.dumps({"files": names}) if as_json else f"Wrote {', '.join(names)}.")

"""`goap export`: writes a compiled domain for a game, with its names and runtime in C#."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Final

import click

from goap.cli import common
from goap.errors import GoapError
from goap.export.csharp_names import csharp_names
from goap.export.file import unsigned_export
from goap.formats.load import EXPORT_COMMAND
from goap.formats.saving import (
    add_signature,
    check_replaceable,
    is_same_file,
    remove_generated,
    write_together,
)

_RUNTIME_COMMAND: Final = f"{EXPORT_COMMAND} --runtime"


@click.command(epilog=common.FILE_HELP)
@common.source
@click.option("--out", "-o", required=True, metavar="OUT", help="The export. It is JSON.")
@click.option("--csharp", metavar="NAMES.cs", help="Also write a class of typed names.")
@click.option("--runtime", metavar="FOLDER", help="Also copy the C# runtime's source here.")
@common.force
@common.as_json
def command(
    source: tuple[str, ...],
    out: str,
    csharp: str | None,
    runtime: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Compile the domain for a game that runs without Python."""
    domain, inputs = common.load_with_inputs(source)
    outputs = [(Path(out), unsigned_export(domain), "json")]
    if csharp is not None:
        outputs.append((Path(csharp), csharp_names(domain, Path(csharp).stem).encode(), "cs"))
    sources = {} if runtime is None else _runtime_sources(Path(runtime))
    for at, (path, _, _) in enumerate(outputs):
        others = (*(other for other, _, _ in outputs[:at]), *sources)
        if any(is_same_file(path, other) for other in others):
            raise GoapError(f"{path}: two of the outputs would be this one file")

    for path, data, _ in () if force else outputs:
        check_replaceable(path, data, EXPORT_COMMAND, inputs)
    for path, data in () if force else sources.items():
        check_replaceable(path, data, _RUNTIME_COMMAND)
    signed = {path: add_signature(data, format_, EXPORT_COMMAND) for path, data, format_ in outputs}
    signed |= {path: add_signature(data, "cs", _RUNTIME_COMMAND) for path, data in sources.items()}
    try:
        for path in sources:
            path.parent.mkdir(parents=True, exist_ok=True)
        write_together(signed.items())
        if runtime is not None:  # Remove the unedited files that only another version has.
            for path in set(Path(runtime).rglob("*.cs")).difference(sources):
                remove_generated(path, _RUNTIME_COMMAND)
    except OSError as error:
        raise GoapError(f"{error.filename}: cannot be written: {error.strerror}") from None
    if as_json:
        print(json.dumps({"files": [*map(str, signed)]}))


def _runtime_sources(folder: Path) -> dict[Path, bytes]:
    """Return each C# file of the runtime, by the path of its copy in `folder`."""
    original = Path(str(files("goap.resources"))) / "csharp" / "Runtime"
    return {
        folder / path.relative_to(original): path.read_bytes().replace(b"\r\n", b"\n")
        for path in sorted(original.rglob("*.cs"))
    }

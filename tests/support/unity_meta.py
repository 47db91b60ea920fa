"""Keeps a .meta file beside each file and folder of resources/csharp.

Unity ignores whatever has none in a package from git. `python -m tests.support.unity_meta` adds
the missing ones and deletes the stale ones. Scenes refer to a script by the GUID in its .meta file,
so one that exists is never rewritten: move it with its script.
"""

import uuid
from pathlib import Path

PACKAGE = Path(__file__).parents[2] / "resources/csharp"


def missing_and_stale(package=PACKAGE):
    """Return the .meta files that should exist and do not, and those that should not and do."""
    paths = {path for path in package.rglob("*") if not _is_hidden(path.relative_to(package))}
    present = {path for path in paths if path.suffix == ".meta"}
    files = [path.relative_to(package) for path in paths - present if path.is_file()]
    wanted = {package / f"{each}.meta" for file in files for each in (file, *file.parents[:-1])}
    return sorted(wanted - present), sorted(present - wanted)


def update(package=PACKAGE):
    missing, stale = missing_and_stale(package)
    for path in stale:
        path.unlink()
    for path in missing:
        guid = uuid.uuid5(uuid.NAMESPACE_URL, f"goap:{path.relative_to(package).as_posix()}").hex
        folder = "folderAsset: yes\n" if path.with_suffix("").is_dir() else ""
        path.write_text(f"fileFormatVersion: 2\nguid: {guid}\n{folder}", newline="\n")


def _is_hidden(path):
    """Return True for what Unity does not import, such as the folder `Samples~`."""
    return any(part.startswith(".") or part.endswith("~") for part in path.parts)


if __name__ == "__main__":
    update()

"""Starts a new domain file as a copy of a starter, a sample or another domain."""

import os
from collections.abc import Mapping
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Final

from goap.errors import GoapError, look_up
from goap.formats.load import sample_names
from goap.formats.saving import TextFile, is_same_file

STARTERS: Final = {
    "starter": "A small domain, with comments that explain it.",
    "empty": "A blank domain, with no facts, actions or goals yet.",
}
"""The description of each bundled domain that is there only to be copied."""


def bundled_file(name: str) -> Path:
    """Return the file of a starter or a sample."""
    folders = dict.fromkeys(STARTERS, "starters") | dict.fromkeys(sample_names(), "samples")
    return Path(str(files("goap.resources")), look_up("sample", name, folders), f"{name}.yaml")


def write_copy(texts: Mapping[TextFile, str], path: Path) -> dict[TextFile, TextFile]:
    """Write the text of a domain's files, the main one first, as `path` and the files beside it.

    Return the copy of each file that needed one. No include replaces a different file.
    """
    main, *included = texts
    copies = {main: TextFile(path, main.data)}
    for file in included:
        own = Path(os.path.normpath(file.path))
        if own.is_relative_to(main.path.parent):
            place = path.parent / own.relative_to(main.path.parent)
            if place == path or not is_same_file(place, own):
                copies[file] = TextFile(place, file.data)
    for file, copy in [*copies.items()][1:]:
        if copy.path == path or (
            copy.path.exists() and TextFile.read(copy.path).text != texts[file]
        ):
            clash = f"The domain includes {copy.path.name}, and another file has that name there"
            raise GoapError(f"{clash}; save the copy in another folder.")
    for file, copy in reversed(copies.items()):
        if copy.path.parent != path.parent:
            with suppress(OSError):  # Saving reports it.
                copy.path.parent.mkdir(parents=True, exist_ok=True)
        is_there = file is not main and copy.path.exists()
        copies[file] = TextFile.read(copy.path) if is_there else copy.save(texts[file], force=True)
    return copies

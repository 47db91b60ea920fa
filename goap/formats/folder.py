"""Finds the domains among the YAML and JSON files of a folder."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Final, NamedTuple

from goap.errors import DomainError, Place, ProblemCollector
from goap.formats.includes import read_includes
from goap.formats.load import is_export, is_json, parse, read_text, sample_names
from goap.formats.node_reader import NodeReader, normalize_key
from goap.formats.nodes import MappingNode, ScalarNode, normalize_text

_SECTIONS: Final = "facts", "actions", "goals", "include"
_KEY: Final = re.compile(rf"""\b(goap|{"|".join(_SECTIONS)})["']?\s*:""", re.IGNORECASE)


class DomainFile(NamedTuple):
    """What is known of a domain's file without loading it."""

    path: str
    name: str
    """The name of the domain."""
    files: frozenset[str]
    """The real paths of the file and of all that it includes."""
    is_part: bool
    """True if another file of the folder includes it, and it has no tests of its own."""


def is_folder(source: str) -> bool:
    """Return True if what a user names is a folder. A sample's bare name means the sample."""
    return os.path.isdir(source) and source not in sample_names()  # noqa: PTH112 - never raises.


def scan_folder(folder: str, cancelled: Callable[[], bool] = lambda: False) -> list[DomainFile]:
    """Return the files of `folder` that are meant as domains, by name, even those with errors.

    Subfolders, hidden files and exports are left out. Raises `DomainError` if it is unreadable.
    """
    try:
        paths = sorted(path for path in Path(folder).iterdir() if _is_data_file(path))
    except OSError as error:
        raise DomainError.at(Place(folder), f"cannot be read: {error.strerror}") from None
    found = [file for path in paths if not cancelled() and (file := _describe_file(path))]
    parts = {name for file in found for name in file.files - {os.path.realpath(file.path)}}
    return [f._replace(is_part=f.is_part and os.path.realpath(f.path) in parts) for f in found]


def domain_paths(folder: str) -> list[str]:
    """Return the files of a folder's domains, without their parts. Raises `DomainError` if none."""
    if files := scan_folder(folder):
        return [file.path for file in files if not file.is_part] or [files[0].path]
    raise DomainError.at(Place(folder), "this folder has no YAML or JSON file that is a domain")


def expand_folders(sources: Iterable[str]) -> list[str]:
    """Return what a user names, with each folder replaced by the files of its domains."""
    paths = []
    for source in sources:
        paths += domain_paths(source) if is_folder(source) else [source]
    return paths


def _is_data_file(path: Path) -> bool:
    is_data = path.suffix.lower() in (".yaml", ".yml") or is_json(path.name)
    return is_data and not path.name.startswith(".") and path.is_file()


def _are_domain_keys(keys: Iterable[str]) -> bool:
    found = set(map(normalize_key, keys))
    return "goap" in found or len(found.intersection(_SECTIONS)) > 1


def _describe_file(path: Path) -> DomainFile | None:
    """Describe a file, or return None if it is no domain. `is_part` says only that it may be."""
    try:
        text = read_text(path)
    except DomainError:
        return None
    if is_export(text) or not _are_domain_keys(_KEY.findall(text)):
        return None
    name, files, has_tests = normalize_text(path.stem), {os.path.realpath(path)}, False

    def open_file(included: Path) -> MappingNode:
        files.add(os.path.realpath(included))
        if not isinstance(root := parse(read_text(included), str(included)), MappingNode):
            raise DomainError.at(None, "this is no domain")
        return root

    with suppress(DomainError):  # Loading it reports a syntax error.
        root = parse(text, str(path))
        entries = root.entries if isinstance(root, MappingNode) else ()
        keys = {normalize_key(key.text): node for key, node in entries}
        if not isinstance(root, MappingNode) or not _are_domain_keys(keys):
            return None
        name = own.text if isinstance(own := keys.get("name"), ScalarNode) else name
        has_tests = "tests" in keys
        read_includes(root, name, open_file, NodeReader(ProblemCollector()), Path())
    return DomainFile(str(path), name, frozenset(files), not has_tests)

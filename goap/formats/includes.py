"""Finds and reads the files that a domain file includes."""

import os
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from goap.errors import DomainError, closest_name
from goap.formats.node_reader import NodeReader, is_empty, normalize_key, read_string
from goap.formats.nodes import DocumentNode, MappingNode, normalize_text

MAX_INCLUDE_DEPTH: Final = 32


@dataclass(frozen=True, slots=True)
class IncludedFile:
    """A parsed domain file, with the files that it includes."""

    name: str
    document: MappingNode
    includes: tuple["IncludedFile", ...]

    def all_files(self) -> list["IncludedFile"]:
        """Return this file and all the files that it includes, directly or indirectly."""
        return [self, *(each for file in self.includes for each in file.all_files())]


def read_includes(
    document: MappingNode,
    name: str,
    open_file: Callable[[Path], MappingNode] | None,
    nodes: NodeReader,
    folder: Path,
) -> IncludedFile:
    """Read all the files that `document` includes. A file that is included twice is read once."""
    seen: set[Hashable] = set()

    def read_file(document: MappingNode, name: str, chain: tuple[Path, ...]) -> IncludedFile:
        def read_include(node: DocumentNode) -> IncludedFile | None:
            if open_file is None or node.place is None:
                raise DomainError.at(node.place, "only a domain file can include another")
            including = (*chain, folder / node.place.file)
            if len(including) > MAX_INCLUDE_DEPTH:
                message = f"files include each other more than {MAX_INCLUDE_DEPTH} deep"
                raise DomainError.at(node.place, message)
            path = _find_file(including[-1].parent / read_string(node).replace("\\", "/"))
            identity, ancestors = _file_identity(path), [*map(_file_identity, including)]
            if identity in ancestors:
                cycle = " > ".join(p.name for p in (*including[ancestors.index(identity) :], path))
                raise DomainError.at(node.place, f"files include each other in a cycle: {cycle}")
            if identity in seen:
                return None
            seen.add(identity)
            return read_file(open_file(path), normalize_text(path.stem), including)

        lists = [value for key, value in document.entries if normalize_key(key.text) == "include"]
        found = (nodes.read_items(node, read_include) for node in lists if not is_empty(node))
        return IncludedFile(name, document, tuple(each for some in found for each in some if each))

    return read_file(document, name, ())


def _find_file(path: Path) -> Path:
    """Return the path of an existing file, or raise `DomainError` that suggests a similar name."""
    advice = ""
    with suppress(OSError, ValueError):
        if path.is_file():
            return path
        files = filter(Path.is_file, path.parent.iterdir())
        siblings = {normalize_text(file.name): file for file in files}
        if path.name in siblings:  # The name differs only in how macOS stores accents.
            return siblings[path.name]
        if similar := closest_name(path.name, siblings):
            advice = f"; did you mean '{similar}'?"
    raise DomainError.at(None, f"there is no file '{path}' to include{advice}")


def _file_identity(path: Path) -> Hashable:
    """Return a value that is equal for all paths to one file, even in other letter case."""
    with suppress(OSError, ValueError):
        if (status := path.stat()).st_ino:
            return status.st_dev, status.st_ino
    return os.path.normcase(path.absolute())

"""Finds the documents that a document includes."""

import os
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Final, TypeAlias

from goap.errors import DomainError, closest_name
from goap.formats.node_reader import NodeReader, is_empty
from goap.formats.nodes import DocumentNode, MappingNode, normalize_text
from goap.formats.scalars import normalize_key, read_string

MAX_INCLUDE_DEPTH: Final = 32

Opener: TypeAlias = Callable[[Path], MappingNode]


@dataclass(frozen=True, slots=True)
class IncludedFile:
    name: str
    document: MappingNode
    parts: tuple["IncludedFile", ...]

    def flattened(self) -> list["IncludedFile"]:
        return [self, *(each for part in self.parts for each in part.flattened())]


def read_includes(
    document: MappingNode, name: str, opener: Opener | None, sections: NodeReader
) -> IncludedFile:
    """`document` with all that it includes. A file that is reached twice is taken once."""
    seen: set[Hashable] = set()

    def part(document: MappingNode, name: str, chain: tuple[Path, ...]) -> IncludedFile:
        def included(node: DocumentNode) -> IncludedFile | None:
            if opener is None or node.place is None:
                raise DomainError.at(node.place, "only a domain file can include another")
            above = (*chain, Path(node.place.file))
            if len(above) > MAX_INCLUDE_DEPTH:
                message = f"files include each other more than {MAX_INCLUDE_DEPTH} deep"
                raise DomainError.at(node.place, message)
            path = _existing(above[-1].parent / read_string(node).replace("\\", "/"))
            identity, ancestors = _identity(path), [*map(_identity, above)]
            if identity in ancestors:
                cycle = " > ".join(p.name for p in (*above[ancestors.index(identity) :], path))
                raise DomainError.at(node.place, f"files include each other in a cycle: {cycle}")
            if identity in seen:
                return None
            seen.add(identity)
            return part(opener(path), normalize_text(path.stem), above)

        nodes = [value for key, value in document.entries if normalize_key(key.text) == "include"]
        found = (sections.each(node, included) for node in nodes if not is_empty(node))
        return IncludedFile(name, document, tuple(each for some in found for each in some if each))

    return part(document, name, ())


def _existing(path: Path) -> Path:
    """A name that Windows finds in any letter case is pointed out where case matters."""
    advice = ""
    with suppress(OSError, ValueError):
        if path.is_file():
            return path
        siblings = {
            normalize_text(file.name): file for file in path.parent.iterdir() if file.is_file()
        }
        if path.name in siblings:  # Its accents are stored the way that macOS writes them.
            return siblings[path.name]
        if near := closest_name(path.name, siblings):
            advice = f"; did you mean '{near}'?"
    raise DomainError.at(None, f"there is no file '{path}' to include{advice}")


def _identity(path: Path) -> Hashable:
    """The same for each path to a file, even one that differs only in case, as on macOS."""
    with suppress(OSError, ValueError):
        if (status := path.stat()).st_ino:
            return status.st_dev, status.st_ino
    return os.path.normcase(path.absolute())

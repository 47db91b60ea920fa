"""Finds the documents that a document includes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from goap.formats.nodes import Entries, Node, check_nesting
from goap.formats.scalars import words
from goap.formats.sections import Sections
from goap.model.errors import DomainError

Opener: TypeAlias = Callable[[Path], Entries]


@dataclass(frozen=True, slots=True)
class Part:
    name: str
    document: Entries
    parts: tuple["Part", ...]

    def flattened(self) -> list["Part"]:
        return [self, *(each for part in self.parts for each in part.flattened())]


def gather(document: Entries, name: str, opener: Opener | None, sections: Sections) -> Part:
    """`document` with all that it includes. A file that is reached twice is taken once."""
    seen: set[Path] = set()

    def part(document: Entries, name: str, chain: tuple[Path, ...]) -> Part:
        def included(node: Node) -> Part | None:
            if opener is None or node.place is None:
                raise DomainError.at(node.place, "only a domain file can include another")
            check_nesting(len(chain), node.place)
            path = Path(node.place.file).parent / words(node)
            above = (*chain, Path(node.place.file).resolve())
            if (real := path.resolve()) in above:
                cycle = " > ".join(each.name for each in (*above[above.index(real) :], real))
                raise DomainError.at(node.place, f"files include each other in a cycle: {cycle}")
            if real in seen:
                return None
            if not path.is_file():
                raise DomainError.at(node.place, f"there is no file '{path}' to include")
            seen.add(real)
            return part(opener(path), path.stem, above)

        nodes = [value for key, value in document.entries if key.text.lower() == "include"]
        found = (each for node in nodes for each in sections.each(node, included))
        return Part(name, document, tuple(filter(None, found)))

    return part(document, name, ())

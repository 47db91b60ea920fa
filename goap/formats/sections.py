"""Walks the mappings and lists of a document, gathering problems instead of stopping at one."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Final, TypeVar

from goap.formats.nodes import Entries, Items, Node, Scalar
from goap.formats.scalars import scalar
from goap.model.errors import DomainError, Problems, unknown

T = TypeVar("T")

_SYNONYMS: Final = {
    "preconditions": ("requires",),
    "conditions": ("requires", "wants"),
    "postconditions": ("effects",),
}


class Sections:
    def __init__(self, problems: Problems) -> None:
        self.problems = problems

    def entries(self, node: Node) -> Iterator[tuple[Scalar, Node]]:
        """A mapping's entries; a key that is repeated is a problem."""
        if isinstance(node, Scalar) and node.empty:
            return
        if not isinstance(node, Entries):
            raise DomainError.at(node.place, "expected a mapping of `name: value` entries here")
        seen: dict[str, Scalar] = {}
        for key, value in node.entries:
            if key.text in seen:
                self._repeated(key, seen[key.text])
            else:
                seen[key.text] = key
                yield key, value

    def fields(self, node: Node, readers: Mapping[str, Callable[[Node], Any]]) -> dict[str, Any]:
        """Each key of a mapping, read by its reader, in the order of `readers`."""
        given: dict[str, tuple[Scalar, Node]] = {}
        for key, value in self.entries(node):
            spellings = (key.text.lower(), *_SYNONYMS.get(key.text.lower(), ()))
            name = next((name for name in spellings if name in readers), None)
            if name is None:
                self.problems.add(key.place, unknown("key", key.text, readers))
            elif name in given:
                self._repeated(key, given[name][0])
            else:
                given[name] = key, value
        found = {}
        for name in filter(given.__contains__, readers):
            value = given[name][1]
            if not (isinstance(value, Scalar) and value.empty):
                with self.problems.gathering(value.place):
                    found[name] = readers[name](value)
        return found

    def declarations(
        self, node: Node, what: str, read: Callable[[Scalar, Node], T]
    ) -> dict[str, T]:
        """Named things, written as a mapping or as a list of entries that each have a `name`."""
        if isinstance(node, Items):
            node = Entries(list(self.each(node, _named_entry)), node.place)
        found = {}
        for key, value in self.entries(node):
            with self.problems.gathering(key.place):
                found[key.text] = read(key, value)
            if key.text not in found:
                self.problems.excuse(what, key.text)
        return found

    def each(self, node: Node, read: Callable[[Node], T]) -> tuple[T, ...]:
        """Each item of a list; one item needs no list."""
        found = []
        for item in node.items if isinstance(node, Items) else [node]:
            with self.problems.gathering(item.place):
                found.append(read(item))
        return tuple(found)

    def _repeated(self, key: Scalar, first: Scalar) -> None:
        where = f"; the first is on line {first.place.line}" if first.place else ""
        self.problems.add(key.place, f"'{key.text}' is given twice{where}")


def _named_entry(node: Node) -> tuple[Scalar, Node]:
    entries = node.entries if isinstance(node, Entries) else []
    names = [entry for entry in entries if entry[0].text.lower() == "name"]
    if len(names) != 1:
        raise DomainError.at(node.place, "an entry of this list needs one `name`")
    rest = [entry for entry in entries if entry is not names[0]]
    return scalar(names[0][1], "a name"), Entries(rest, node.place)

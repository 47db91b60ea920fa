"""YAML text to nodes.

Expressions are typed without quotes, and YAML would misread some: `!` starts a tag, a backtick
does not scan, and a comma inside parentheses splits a flow list. Those characters are swapped
for placeholders, one for one so that columns hold, and swapped back in every scalar.
"""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any, Final

import yaml

from goap.formats.nodes import Entries, Items, Node, Scalar, check_nesting
from goap.model.errors import DomainError, Place

MAX_NODES: Final = 5_000_000
"""In a document, with its aliases written out."""

_HIDDEN: Final = "!`,:#[]{}"
_PRIVATE_USE: Final = 0xE000
_BACKTICKED: Final = re.compile(r"`[^`\n\"]*`")
_LANDMARK: Final = re.compile(r"[(),\]}\"]|:\s")
_LOADER: Final = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def parse_yaml(source: str, file: str) -> Node:
    unused = (char for char in map(chr, count(_PRIVATE_USE)) if char not in source)
    placeholders = dict(zip(_HIDDEN, unused, strict=False))
    events = yaml.parse(_masked(source, placeholders), Loader=_LOADER)
    try:
        return _Composer(events, file, placeholders).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, source, file) from None
    except yaml.YAMLError:
        raise DomainError.at(Place(file), "the file holds control characters") from None


def _masked(source: str, placeholders: dict[str, str]) -> str:
    hide = str.maketrans(placeholders)
    source = _BACKTICKED.sub(lambda name: name.group().translate(hide), source)
    chars = list(source.replace("!", placeholders["!"]).replace("`", placeholders["`"]))
    open_groups: list[list[int]] = []
    for mark in _LANDMARK.finditer(source):
        if mark.group() == "(":
            open_groups.append([])
        elif open_groups and mark.group() == ",":
            open_groups[-1].append(mark.start())
        elif open_groups and mark.group() == ")":
            for comma in open_groups.pop():
                chars[comma] = placeholders[","]
        else:
            open_groups.clear()
    return "".join(chars)


class _Composer:
    def __init__(self, events: Iterator[Any], file: str, placeholders: dict[str, str]) -> None:
        self._events = events
        self._file = file
        self._reveal = str.maketrans({mask: char for char, mask in placeholders.items()})
        self._anchors: dict[str, tuple[Node, int]] = {}
        self._size = 0

    def document(self) -> Node:
        nodes = [
            self._node(next(self._events), 0)
            for event in self._events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
        nodes = [node for node in nodes if not (isinstance(node, Scalar) and node.empty)]
        if len(nodes) > 1:
            raise DomainError.at(nodes[1].place, "a second document starts here; one is allowed")
        return nodes[0] if nodes else Scalar("", Place(self._file))

    def _node(self, event: Any, depth: int) -> Node:
        place = Place(self._file, event.start_mark.line + 1, event.start_mark.column + 1)
        check_nesting(depth, place)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(str(event.anchor), place)
        size_before = self._size
        self._size += 1
        node: Node
        if isinstance(event, yaml.ScalarEvent):
            node = Scalar(event.value.translate(self._reveal), place, bool(event.style))
        elif isinstance(event, yaml.SequenceStartEvent):
            node = Items(self._children(depth), place)
        else:
            node = Entries(_merged(self._children(depth)), place)
        if event.anchor:
            self._anchors[event.anchor] = node, self._size - size_before
        return node

    def _children(self, depth: int) -> list[Node]:
        children = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            children.append(self._node(event, depth + 1))
        return children

    def _alias(self, anchor: str, place: Place) -> Node:
        if anchor not in self._anchors:
            raise DomainError.at(place, f"no anchor &{anchor} is complete before this alias")
        node, size = self._anchors[anchor]
        self._size += size
        if self._size > MAX_NODES:
            raise DomainError.at(place, f"aliases expand to more than {MAX_NODES:,} values")
        return node


def _merged(children: list[Node]) -> list[tuple[Scalar, Node]]:
    """A mapping's entries, with those that its `<<` keys bring and it does not override."""
    own: list[tuple[Scalar, Node]] = []
    inherited: dict[str, tuple[Scalar, Node]] = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key, Scalar):
            raise DomainError.at(key.place, "a key must be a name")
        if key.text != "<<" or key.quoted:
            own.append((key, value))
            continue
        for base in value.items if isinstance(value, Items) else [value]:
            if not isinstance(base, Entries):
                raise DomainError.at(key.place, "<< merges mappings only")
            for entry in base.entries:
                inherited.setdefault(entry[0].text, entry)
    overridden = {key.text for key, _ in own}
    return [entry for name, entry in inherited.items() if name not in overridden] + own


def _syntax_error(error: yaml.MarkedYAMLError, source: str, file: str) -> DomainError:
    mark = error.problem_mark
    place = Place(file, mark.line + 1, mark.column + 1) if mark else Place(file)
    line = "".join(source.split("\n")[place.line - 1 : place.line])
    if re.match(r" *\t", line):
        return DomainError.at(place, "this line is indented with a tab; YAML needs spaces")
    context = error.context_mark
    within = f" ({error.context} that starts on line {context.line + 1})" if context else ""
    return DomainError.at(place, f"not valid YAML: {error.problem}{within}")

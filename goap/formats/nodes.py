"""The syntax tree of a YAML, JSON or PDDL document, with the place of each node.

Scalars stay text, because only the domain reader knows what they mean: `Off` is a bool for one fact
and an enum value for another.
"""

import json
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Final, TypeAlias

from goap.errors import DomainError, Place

MAX_NESTING: Final = 64
_ODD_SPACE: Final = re.compile("[\u00a0\u2000-\u200a\u202f\u205f]")
_ZERO_WIDTH: Final = re.compile("[\u00ad\u200b\u2060\ufeff]")
_BLANK_LINE: Final = re.compile(r"^[ \t]+$", re.MULTILINE)
_OPENING_FENCE: Final = re.compile(r"\A(\s*+)```\w*[ \t]*(?=\n)")

Position: TypeAlias = tuple[int, int]
"""A line and a column, both counted from 1."""


@dataclass(frozen=True, slots=True, kw_only=True)
class _Node:
    """What every node records so that its text can be edited."""

    end: Position = (0, 0)
    """The position just after its text."""
    alias: tuple[Position, Position] | None = None
    """If a YAML alias stands for it here, where that alias starts and ends."""


@dataclass(frozen=True, slots=True)
class ScalarNode(_Node):
    """A single value in a document, as text."""

    text: str
    place: Place | None = None
    quoted: bool = False
    text_offset: int | None = 0
    """The number of columns from `place` to the text. None if the text spans several lines."""

    @property
    def empty(self) -> bool:
        """Whether the value is missing or null."""
        return not self.quoted and self.text in ("", "~", "null", "Null", "NULL")

    @property
    def text_place(self) -> Place | None:
        """The place where the text starts, after any quote and spaces."""
        if self.place is None or self.text_offset == 0:
            return self.place
        if self.text_offset is None:
            return Place(self.place.file, self.place.line)
        return self.place.shifted(self.text_offset)


@dataclass(frozen=True, slots=True)
class ListNode(_Node):
    """A list in a document."""

    items: list["DocumentNode"] = field(default_factory=list)
    place: Place | None = None


@dataclass(frozen=True, slots=True)
class MappingNode(_Node):
    """A mapping in a document. Its entries are in order, and may repeat a key."""

    entries: list[tuple[ScalarNode, "DocumentNode"]] = field(default_factory=list)
    place: Place | None = None
    inherited: frozenset[str] = frozenset()
    """The keys that came from a YAML merge (`<<`). They come first and may be overridden."""
    merges: tuple[tuple[ScalarNode, "DocumentNode"], ...] = ()
    """The `<<` entries, as they are written."""


DocumentNode: TypeAlias = ScalarNode | ListNode | MappingNode


def check_nesting(depth: int, place: Place | None) -> None:
    if depth > MAX_NESTING:
        raise DomainError.at(place, f"the document is nested more than {MAX_NESTING} deep")


def from_data(data: object, depth: int = 0) -> DocumentNode:
    """Convert plain data, such as the result of `json.loads`, to nodes without places."""
    check_nesting(depth, None)
    if isinstance(data, Mapping):
        entries = [(ScalarNode(str(key)), from_data(data[key], depth + 1)) for key in data]
        return MappingNode(entries)
    if isinstance(data, list | tuple):
        return ListNode([from_data(item, depth + 1) for item in data])
    return ScalarNode(data, quoted=True) if isinstance(data, str) else ScalarNode(json.dumps(data))


def normalize_document(source: str) -> str:
    """Remove what editors and chat windows add to text, such as odd spaces and code fences.

    Every word stays on its line and in its column.
    """
    source = source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    source = _BLANK_LINE.sub("", _ODD_SPACE.sub(" ", source))
    unfenced, fences = _OPENING_FENCE.subn(r"\1", source)
    return unfenced.rstrip().removesuffix("```") if fences else source


def normalize_text(text: str) -> str:
    """Return one standard form for texts that look the same, such as the two forms of `é`."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ZERO_WIDTH.sub("", _ODD_SPACE.sub(" ", text)))
    return text.strip()


def make_scalar(text: str, place: Place, end: Position, *, quoted: bool) -> ScalarNode:
    """Create a scalar node from a file's text, without outer spaces and invisible characters."""
    text_offset = None if end[0] > place.line else quoted + len(text) - len(text.lstrip())
    return ScalarNode(normalize_text(text), place, quoted, text_offset, end=end)

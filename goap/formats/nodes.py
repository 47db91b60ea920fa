"""A document as a tree of text with places, whichever syntax it was written in.

Scalars stay text, because only the reader knows what one means: `Off` is a bool for one fact
and a word for another.
"""

import json
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Final, TypeAlias

from goap.errors import DomainError, Place

MAX_NESTING: Final = 64


@dataclass(frozen=True, slots=True)
class ScalarNode:
    text: str
    place: Place | None = None
    quoted: bool = False
    lead: int | None = 0
    """The columns from `place` to the text; None if the text runs over several lines."""

    @property
    def empty(self) -> bool:
        return not self.quoted and self.text in ("", "~", "null", "Null", "NULL")

    @property
    def text_place(self) -> Place | None:
        if self.place is None or self.lead == 0:
            return self.place
        if self.lead is None:
            return Place(self.place.file, self.place.line)
        return self.place.shifted(self.lead)


@dataclass(frozen=True, slots=True)
class ListNode:
    items: list["DocumentNode"] = field(default_factory=list)
    place: Place | None = None


@dataclass(frozen=True, slots=True)
class MappingNode:
    entries: list[tuple[ScalarNode, "DocumentNode"]] = field(default_factory=list)
    place: Place | None = None
    inherited: frozenset[str] = frozenset()
    """The keys that a merge brought, which come first and may be overridden."""


DocumentNode: TypeAlias = ScalarNode | ListNode | MappingNode


def check_nesting(depth: int, place: Place | None) -> None:
    if depth > MAX_NESTING:
        raise DomainError.at(place, f"the document is nested more than {MAX_NESTING} deep")


def from_data(data: object, depth: int = 0) -> DocumentNode:
    """The tree for what `json.loads` gives."""
    check_nesting(depth, None)
    if isinstance(data, Mapping):
        return MappingNode(
            [(ScalarNode(str(key)), from_data(data[key], depth + 1)) for key in data]
        )
    if isinstance(data, list | tuple):
        return ListNode([from_data(item, depth + 1) for item in data])
    return ScalarNode(data, quoted=True) if isinstance(data, str) else ScalarNode(json.dumps(data))


# MERGED: Undoes what editors, browsers and chat windows do to text without showing it.

_ODD_SPACE: Final = re.compile("[\u00a0\u2000-\u200a\u202f\u205f]")
_ZERO_WIDTH: Final = re.compile("[\u00ad\u200b\u2060\ufeff]")
_BLANK_LINE: Final = re.compile(r"^[ \t]+$", re.MULTILINE)
_OPENING_FENCE: Final = re.compile(r"\A(\s*+)```\w*[ \t]*(?=\n)")


def normalize_document(source: str) -> str:
    """`source` ready to parse, with each word still on its line and in its column."""
    source = source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    source = _BLANK_LINE.sub("", _ODD_SPACE.sub(" ", source))
    unfenced, fences = _OPENING_FENCE.subn(r"\1", source)
    return unfenced.rstrip().removesuffix("```") if fences else source


def normalize_text(text: str) -> str:
    """One spelling for texts that look alike: `é` may be one character or two, for instance."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ZERO_WIDTH.sub("", _ODD_SPACE.sub(" ", text)))
    return text.strip()


def make_scalar(text: str, place: Place, *, quoted: bool, folded: bool = False) -> ScalarNode:
    """A scalar as a file has it. A `folded` one runs over several lines there."""
    lead = quoted + len(text) - len(text.lstrip())
    return ScalarNode(normalize_text(text), place, quoted, None if folded else lead)

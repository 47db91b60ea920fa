"""Ranks names against what the user has typed."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Final

from studio.models.rows import Ink

_MOST_FOUND: Final = 60


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    text: str
    hint: str
    run: Callable[[], object]
    ink: Ink = "text"


def found(query: str, entries: Iterable[Entry]) -> list[Entry]:
    """The whole name first, then its start, a part of it, its words, and its letters in order."""
    query = query.casefold().strip()
    words = query.split()
    letters = re.compile("".join(f"[^{c}]*+{c}" for c in map(re.escape, "".join(words))))
    tiers: list[list[Entry]] = [[], [], [], [], []]
    for entry in entries:
        text = entry.text.casefold()
        if letters.match(text) or all(word in text for word in words):
            tests = text == query, text.startswith(query), query in text
            tiers[[*tests, all(word in text for word in words), True].index(True)].append(entry)
    return [entry for tier in tiers for entry in tier][:_MOST_FOUND]

"""What differs between two versions of a domain, in all that a game runs by."""

import json
from collections.abc import Sequence
from typing import Final, NamedTuple

from goap.errors import excerpt
from goap.formats.document import to_document
from goap.model.cache import cached_per_domain
from goap.model.domain import Domain

_NOT_RUN: Final = ("tests", "scenarios", "description", "observed")
_BY_NAME: Final = ("actions", "goals", "facts", "modes", "callables", "templates")
_MOST_NAMED: Final = 3


class DomainDiff(NamedTuple):
    """Declarations by their names, and the other keys of a file as themselves."""

    removed: list[str]
    added: list[str]
    changed: list[str]

    def __bool__(self) -> bool:
        return any(self)

    def __str__(self) -> str:
        """`removes Knife; changes Cut, Pry, Rig and 2 more`."""
        lists = zip(("removes", "adds", "changes"), self, strict=True)
        return "; ".join(f"{verb} {join_names(names)}" for verb, names in lists if names)


def diff_domains(old: Domain, new: Domain) -> DomainDiff:
    found, before, after = DomainDiff([], [], []), _essence(old), _essence(new)
    for key in _BY_NAME:
        was, now = before[key], after[key]
        kept = [name for name in was if name in now]
        found.removed.extend(name for name in was if name not in now)
        found.added.extend(name for name in now if name not in was)
        found.changed.extend(name for name in kept if was[name] != now[name])
        if kept != [name for name in now if name in was]:
            found.changed.append(f"the order of {key}")  # It settles ties.
    was, now = before[""], after[""]
    found.changed.extend(key for key in was | now if was.get(key) != now.get(key))
    return found


def join_names(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    shown = ", ".join(map(excerpt, names[:most]))
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown


@cached_per_domain
def _essence(domain: Domain) -> dict[str, dict[str, str]]:
    """The text of each declaration, by section; and under no name, that of each other key."""
    rest = {key: item for key, item in to_document(domain).items() if key not in _NOT_RUN}
    sections = {key: rest.pop(key, {}) for key in _BY_NAME} | {"": rest}
    return {
        key: {name: json.dumps(item) for name, item in section.items()}
        for key, section in sections.items()
    }

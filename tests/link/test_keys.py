"""The keys of the protocol and of recordings are those in keys.txt.

Most keys are the names of dataclass fields, so renaming a field would change a stored format.
Keys may only be added. `python -m tests.link.test_keys` prints the file anew.
"""

from enum import Enum
from pathlib import Path
from typing import get_args

from goap.agent.events import EVENT_TYPES
from goap.history.apply_event import Keyframe
from goap.history.codec import is_object, schema
from goap.history.recording.database import TABLES
from goap.link.discovery import Endpoint
from goap.link.messages import GAME_MESSAGES, REQUESTS
from goap.model.domain import Domain
from goap.search.record import SearchRecord

WRITTEN_BY_HAND = (Domain, SearchRecord)
"""Their keys are spelt out where they are written, and the fixtures of version 1 hold them."""


def keys(path, hint):
    """Yield a line for each object and enum within a type: its path, and its keys or values."""
    if hint in WRITTEN_BY_HAND:
        return
    if isinstance(hint, type) and issubclass(hint, Enum):
        yield f"{path} = {' | '.join(member.value for member in hint)}"
    elif is_object(hint):
        yield f"{path}: {' '.join(field.key for field in schema(hint))}".rstrip()
        for field in schema(hint):
            yield from keys(f"{path}.{field.key}", field.hint)
    else:
        for argument in get_args(hint):
            yield from keys(path, argument)


def all_keys():
    roots = {f"event {type_.kind}": type_ for type_ in EVENT_TYPES}
    roots |= {f"message {name}": type_ for name, type_ in (REQUESTS | GAME_MESSAGES).items()}
    roots |= {"recording keyframe": Keyframe, "discovery file": Endpoint}
    for path, type_ in sorted(roots.items()):
        yield from keys(path, type_)
    for name, columns in TABLES.items():
        yield f"recording table {name}: {columns}"


def test_no_key_of_the_protocol_or_of_recordings_has_changed():
    pinned = Path(__file__).with_name("keys.txt").read_text(encoding="utf-8")
    assert list(all_keys()) == pinned.splitlines()


if __name__ == "__main__":
    print(*all_keys(), sep="\n")

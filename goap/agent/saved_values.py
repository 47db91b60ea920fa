"""The game's values in a saved game: to JSON-ready data, and back with the same types.

What JSON has is written as it is. Anything else is an object whose one key names the type, such as
`{"tuple": [3, 4]}`.
"""

import math
from collections.abc import Callable
from typing import Any, Final
from uuid import UUID

from goap.model.values import plain

_COLLECTIONS: Final[dict[str, Callable[[Any], object]]] = {
    each.__name__: each for each in (tuple, set, frozenset, dict)
}


def encode(value: object) -> Any:
    """Raises `TypeError` for a value that would not come back as it is."""
    value = plain(value)
    kind = type(value)
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or kind in (bool, int, float, str):
        return value
    if kind is UUID:
        return {"uuid": str(value)}
    if isinstance(value, list | tuple | set | frozenset | dict) and kind.__module__ == "builtins":
        parts = map(list, value.items()) if isinstance(value, dict) else value
        items = [encode(part) for part in parts]
        return items if kind is list else {kind.__name__: items}
    raise TypeError(f"a {kind.__name__} cannot be saved")


def decode(data: Any) -> Any:
    if isinstance(data, list):
        return [decode(item) for item in data]
    if not isinstance(data, dict):
        return data
    [(kind, content)] = data.items()
    if kind == "float":
        return float(content)
    return UUID(content) if kind == "uuid" else _COLLECTIONS[kind](decode(content))

"""A bounded store for work that can always be done again."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, Final, TypeVar

T = TypeVar("T")

MOST_KEPT: Final = 4096
_lock: Final = threading.Lock()


class Memo(dict[Hashable, Any]):
    """Read it as a dict, from any thread. Once it is full, the oldest entries go."""

    def keep(self, key: Hashable, make: Callable[[], T]) -> T:
        """What is kept under `key`, which is made first if there is nothing."""
        value: T | None = self.get(key)
        if value is None:
            made = make()
            with _lock:
                value = self.setdefault(key, made)
                if len(self) > MOST_KEPT:
                    del self[next(iter(self))]
        return value

"""Scales the threshold of Python's garbage collector with the number of agents.

Each tick of a large crowd frees and creates thousands of objects. At Python's default threshold
that looks like growth, so every few seconds a full collection stops the game and finds nothing.
"""

import gc
import threading
import weakref
from typing import Final

_MIN_AGENTS: Final = 500
"""With fewer agents than this in the process, the threshold is not changed."""
_OBJECTS_PER_AGENT: Final = 64
"""More objects than an agent holds, so that only real growth or garbage starts a collection."""

_ORIGINAL: Final = gc.get_threshold()[0]


class _Threshold:
    """Sets the garbage collector's threshold for the process, unless the game has set its own."""

    def __init__(self) -> None:
        self._agents = 0
        self._last_set = _ORIGINAL
        self._lock = threading.RLock()

    def add_agents(self, count: int) -> None:
        with self._lock:
            self._agents += count
            if _ORIGINAL and gc.get_threshold()[0] == self._last_set:
                scaled = self._agents * _OBJECTS_PER_AGENT if self._agents >= _MIN_AGENTS else 0
                self._last_set = max(scaled, _ORIGINAL)
                gc.set_threshold(self._last_set)


_threshold: Final = _Threshold()


class ThresholdShare:
    """One crowd's part of the agent count that sets the GC threshold. It ends when freed."""

    def __init__(self) -> None:
        self.agents = 0
        self._finalizer = weakref.finalize(self, _threshold.add_agents, 0)

    def resize(self, agents: int) -> None:
        self._finalizer.detach()
        _threshold.add_agents(agents - self.agents)
        self.agents = agents
        self._finalizer = weakref.finalize(self, _threshold.add_agents, -agents)

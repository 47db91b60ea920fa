"""Scales the threshold of Python's garbage collector with the number of agents.

Each tick of a large crowd frees and makes thousands of objects. At Python's own threshold that
swing looks like growth, so every few seconds a full collection stops the game, and finds nothing.
"""

import gc
import threading
import weakref
from typing import Final

LEAST_AGENTS: Final = 500
"""With fewer in the process, the threshold is left as it was."""
OBJECTS_PER_AGENT: Final = 64
"""More than an agent holds, so only real growth, or real garbage, starts a collection."""

_ORIGINAL: Final = gc.get_threshold()[0]


class _Threshold:
    """The one threshold of the process. If the game sets its own, that stays."""

    def __init__(self) -> None:
        self._agents = 0
        self._last_set = _ORIGINAL
        self._lock = threading.RLock()

    def add_agents(self, count: int) -> None:
        with self._lock:
            self._agents += count
            if _ORIGINAL and gc.get_threshold()[0] == self._last_set:
                scaled = self._agents * OBJECTS_PER_AGENT if self._agents >= LEAST_AGENTS else 0
                self._last_set = max(scaled, _ORIGINAL)
                gc.set_threshold(self._last_set)


_threshold: Final = _Threshold()


class CrowdSize:
    """One crowd's share of the threshold, which is given back when this object goes."""

    def __init__(self) -> None:
        self.agents = 0
        self._give_back = weakref.finalize(self, _threshold.add_agents, 0)

    def set(self, agents: int) -> None:
        self._give_back.detach()
        _threshold.add_agents(agents - self.agents)
        self.agents = agents
        self._give_back = weakref.finalize(self, _threshold.add_agents, -agents)

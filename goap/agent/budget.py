"""The queue of agents that want to plan, served within a budget each tick."""

import sys
from collections import OrderedDict
from typing import Final, Protocol

from goap.model.errors import GoapError

_LEAST_SHARE: Final = 256
"""Most searches end within this, so a long queue does not leave them all half done."""


class Thinker(Protocol):
    def deliberate(self, expansions: int) -> tuple[int, bool]:
        """Search for at most this long. Gives the expansions used, and whether it is done."""


class PlanningQueue:
    """First come, first served; whoever needs more than its share goes to the back."""

    def __init__(self, expansions: int | None, agents: int | None) -> None:
        if any(limit is not None and limit < 1 for limit in (expansions, agents)):
            raise GoapError("a budget must allow 1 or more a tick")
        self._expansions = expansions or sys.maxsize
        self._agents = agents or sys.maxsize
        self.waiting: OrderedDict[Thinker, None] = OrderedDict()

    def serve(self) -> int:
        """Gives the expansions used."""
        waiting, left = self.waiting, self._expansions
        served: set[Thinker] = set()
        while waiting and left > 0:
            thinker = next(iter(waiting))
            if thinker not in served and len(served) == self._agents:
                break
            served.add(thinker)
            share = max(left // len(waiting), min(left, _LEAST_SHARE))
            del waiting[thinker]
            used, done = thinker.deliberate(share)
            left -= used if done else share
            if not done:
                waiting[thinker] = None
        return self._expansions - left

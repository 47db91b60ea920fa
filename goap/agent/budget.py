"""The queue of agents that want to plan, served within a budget each tick."""

import sys
from collections import OrderedDict
from typing import Final, Protocol

from goap.model.errors import GoapError

_LONGEST_TURN: Final = 1024
"""In expansions. Most choices end within it, so a long queue does not leave them all half made."""


class Thinker(Protocol):
    def deliberate(self, expansions: int) -> tuple[int, bool]:
        """Search for at most this long. Gives the expansions used, and whether it is done."""


class PlanningQueue:
    """First come, first served. Whoever is not done after a whole turn goes to the back.

    A turn that the end of a tick's budget cuts short goes on in the next tick.
    """

    def __init__(self, expansions: int | None, agents: int | None) -> None:
        if any(limit is not None and limit < 1 for limit in (expansions, agents)):
            raise GoapError("a budget must allow 1 or more a tick")
        self._expansions = expansions or sys.maxsize
        self._agents = agents or sys.maxsize
        self._turn = min(expansions, _LONGEST_TURN) if expansions else sys.maxsize
        self._unfinished: dict[Thinker, int] = {}
        """What is left of the turn that was cut short, if one was."""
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
            turn, self._unfinished = self._unfinished.get(thinker, self._turn), {}
            share = min(turn, left)
            used, done = thinker.deliberate(share)
            left -= used if done else share
            if done or thinker not in waiting:
                waiting.pop(thinker, None)
            elif share < turn:
                self._unfinished = {thinker: turn - share}
            else:
                waiting.move_to_end(thinker)
        return self._expansions - left

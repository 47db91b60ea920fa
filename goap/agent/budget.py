"""The queue of agents that want to plan, served within a budget each tick."""

import sys
from collections import OrderedDict
from typing import Final, NamedTuple, Protocol

from goap.model.errors import GoapError

_LONGEST_TURN: Final = 1024
"""In expansions. Most choices end within it, so a long queue does not leave them all half made."""

OVERHEAD: Final = 100
"""What a turn or a look counts for, in expansions, besides those that it makes: sensing, finding
targets and screening goals take time even if every search is cached."""


class Load(NamedTuple):
    """How much planning the latest tick did."""

    expansions: int = 0
    """Those that were made. The budget is also charged for each agent's turn."""
    waiting: int = 0
    """Agents that are left in the queue for a plan."""
    searches: int = 0
    cache_hits: int = 0
    """Searches that were spared; they are not among `searches`."""
    seconds: float = 0.0
    """Of the wall clock. It is only reported: nothing that an agent does depends on it."""
    tick: int = 0
    """How many ticks there have been."""


class Thinker(Protocol):
    def deliberate(self, expansions: int) -> tuple[int, bool]:
        """Search for at most this long. Gives the expansions used, and whether it is done."""

    def look(self) -> bool:
        """Whether choosing again could now give another result than no plan."""

    def restraints_changed(self) -> None:
        """It has joined `overdue`, or left it."""


class PlanningQueue:
    """First come, first served. Whoever is not done after a whole turn goes to the back.

    A turn that the end of a tick's budget cuts short goes on in the next tick. Agents that
    are `watching` share at most half of the budget, so neither line can starve the other.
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
        self.watching: OrderedDict[Thinker, None] = OrderedDict()
        """Those with no plan that must look at their goals and targets to know whether to try."""
        self.overdue: dict[Thinker, float] = {}
        """Those that were left waiting at the end of a tick, and since when."""

    def serve(self) -> int:
        """Gives the expansions made."""
        waiting, made, left = self.waiting, 0, self._expansions - self._let_look()
        served: set[Thinker] = set()
        while waiting and left > 0:
            thinker = next(iter(waiting))
            if thinker not in served and len(served) == self._agents:
                break
            served.add(thinker)
            turn, self._unfinished = self._unfinished.get(thinker, self._turn), {}
            share = min(turn, left)
            used, done = thinker.deliberate(share)
            made += used
            left -= OVERHEAD + (used if done else share)
            if done or thinker not in waiting:
                waiting.pop(thinker, None)
            elif share < turn:
                self._unfinished = {thinker: turn - share}
            else:
                waiting.move_to_end(thinker)
        return made

    def note_overdue(self, t: float) -> None:
        """Call this at the end of a tick."""
        waiting, overdue = self.waiting, self.overdue
        for thinker in [thinker for thinker in overdue if thinker not in waiting]:
            del overdue[thinker]
            thinker.restraints_changed()
        if len(waiting) > len(overdue):
            for thinker in [thinker for thinker in waiting if thinker not in overdue]:
                overdue[thinker] = t
                thinker.restraints_changed()

    def _let_look(self) -> int:
        """Gives what that has taken of the budget."""
        half = self._expansions // 2
        looks = min(len(self.watching), max(1, half // OVERHEAD))
        for _ in range(looks):
            thinker = self.watching.popitem(last=False)[0]
            if thinker.look():
                self.waiting[thinker] = None
        return min(looks * OVERHEAD, half)

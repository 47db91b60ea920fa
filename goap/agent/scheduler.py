"""The queue of agents that want to plan, served within a budget each tick."""

import math
import sys
from collections import OrderedDict
from typing import Final, NamedTuple, Protocol

from goap.errors import GoapError

_LONGEST_TURN: Final = 1024
"""In expansions. Most choices end within it, so a long queue does not leave them all half made."""

OVERHEAD: Final = 100
"""What a turn or a look counts for, in expansions, besides those that it makes: sensing, finding
targets and screening goals take time even if every search is cached."""

SMALL_CROWD: Final = 32
"""Up to this many agents have no default budget."""
DEFAULT_RATE: Final = 500_000
"""The default budget, in expansions for each second of game time."""
_LEAST_DEFAULT: Final = 15_000
"""The default budget of a tick, however little time passes in it."""
_BURST_SECONDS: Final = 3.0
"""A queue that has not emptied for this long is steady demand, which the default rises to meet."""
_EASING_SECONDS: Final = 10.0
"""How long a raised default takes to fall by `DEFAULT_RATE` while the queue is empty."""


class PlanningLoad(NamedTuple):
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


class Schedulable(Protocol):
    def deliberate(self, expansions: int) -> tuple[int, bool]:
        """Search for at most this long. Gives the expansions used, and whether it is done."""

    def look(self) -> bool:
        """Whether choosing again could now give another result than no plan."""

    def carry_on(self) -> bool:
        """Start the next step without waiting for a review. True if it no longer needs a turn."""

    def restraints_changed(self) -> None:
        """It has joined `overdue`, or left it."""


class DefaultBudget:
    """The budget of a crowd that was given none. It spreads bursts, and follows steady demand."""

    def __init__(self) -> None:
        self._rate: float = DEFAULT_RATE
        self._last_served = self._backlog_began = 0.0

    def for_tick(self, t: float, dt: float, agents: int, *, backlog: bool) -> float:
        """In expansions. `backlog` says whether the last tick left agents waiting."""
        if not backlog:
            eased = DEFAULT_RATE * (t - self._last_served) / _EASING_SECONDS
            self._rate, self._backlog_began = max(self._rate - eased, DEFAULT_RATE), t
        elif t - self._backlog_began > _BURST_SECONDS:
            self._rate += DEFAULT_RATE * dt
        self._last_served = t
        return math.inf if agents <= SMALL_CROWD else max(self._rate * dt, _LEAST_DEFAULT)


class PlanningQueue:
    """First come, first served. Whoever is not done after a whole turn goes to the back.

    A turn that the end of a tick's budget cuts short goes on in the next tick. Agents that
    are `watching` share at most half of the budget, so neither line can starve the other.
    """

    def __init__(self, expansions: float | None, agents: int | None) -> None:
        if any(limit is not None and not limit >= 1 for limit in (expansions, agents)):
            raise GoapError("a budget must allow 1 or more a tick")
        self._expansions = expansions or math.inf
        self._agents = agents or sys.maxsize
        self._default = DefaultBudget() if expansions is agents is None else None
        self._unfinished: dict[Schedulable, int] = {}
        """What is left of the turn that was cut short, if one was."""
        self.waiting: OrderedDict[Schedulable, None] = OrderedDict()
        self.watching: OrderedDict[Schedulable, None] = OrderedDict()
        """Those with no plan that must look at their goals and targets to know whether to try."""
        self.between_steps: list[Schedulable] = []
        """Those in `waiting` that have held back their next step in this tick, for a review."""
        self.overdue: dict[Schedulable, float] = {}
        """Those that were left waiting at the end of a tick, and since when."""

    def serve(self, t: float, dt: float, agents: int) -> int:
        """Plan for a tick of `dt` seconds in a crowd of `agents`. Gives the expansions made."""
        if self._default is not None:
            self._expansions = self._default.for_tick(t, dt, agents, backlog=bool(self.overdue))
        budget = int(min(self._expansions, sys.maxsize))
        longest = budget if self._expansions == math.inf else min(budget, _LONGEST_TURN)
        waiting, made, left = self.waiting, 0, budget - self._let_look(budget // 2)
        served: set[Schedulable] = set()
        unfinished, self._unfinished = self._unfinished, {}
        while waiting and left > 0:
            thinker = next(iter(waiting))
            if len(served) == self._agents and thinker not in served:
                break
            served.add(thinker)
            turn = unfinished.pop(thinker, longest) if unfinished else longest
            share = turn if turn < left else left
            used, done = thinker.deliberate(share)
            made += used
            left -= OVERHEAD + (used if done else share)
            if done or thinker not in waiting:
                waiting.pop(thinker, None)
            elif share < turn:
                self._unfinished = {thinker: turn - share}
            else:
                waiting.move_to_end(thinker)
        held, self.between_steps = self.between_steps, []
        for thinker in held:
            if thinker in waiting and thinker.carry_on():
                waiting.pop(thinker, None)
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

    def _let_look(self, half: int) -> int:
        """Gives what that has taken of its half of the budget."""
        looks = min(len(self.watching), max(1, half // OVERHEAD))
        for _ in range(looks):
            thinker = self.watching.popitem(last=False)[0]
            if thinker.look():
                self.waiting[thinker] = None
        return min(looks * OVERHEAD, half)

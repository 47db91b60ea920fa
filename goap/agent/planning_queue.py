"""The queue of agents that need to plan, which is served within a budget in each tick."""

import math
import sys
from collections import OrderedDict
from typing import Final, NamedTuple, Protocol

from goap.errors import GoapError

_MAX_TURN: Final = 1024
"""The most expansions in one turn. Most selections need fewer, so a long queue does not leave
them all half finished."""

OVERHEAD: Final = 100
"""The expansions that a turn or a `should_retry` is charged besides those that it makes.
Sensing, finding targets and filtering goals take time even if every search is cached."""

_PLAIN_COSTS: Final = OVERHEAD, 1
_COST_OF_READING_A_TARGET: Final = 5
_COST_OF_EXPANDING_WITH_TARGETS: Final = 20
_TARGETS_PER_EXTRA_COST: Final = 10
"""The default budget charges work with targets by its time, in expansions of a plain search."""

SMALL_CROWD: Final = 32
"""A crowd of up to this many agents has no default budget, unless its targets need one."""
DEFAULT_RATE: Final = 500_000
"""The default budget, in expansions for each second of game time."""
_MIN_DEFAULT_BUDGET: Final = 15_000
"""The least default budget of a tick, however short the tick is."""
_BURST_SECONDS: Final = 3.0
"""If the queue has not been empty for this long, the default budget starts to rise."""
_EASING_SECONDS: Final = 10.0
"""How long a raised budget takes to fall by `DEFAULT_RATE` while the queue is empty."""


class PlanningLoad(NamedTuple):
    """How much planning the latest tick did."""

    expansions: int = 0
    """The expansions that were made, without the overhead that each turn is charged."""
    waiting: int = 0
    """How many agents are still in the queue."""
    searches: int = 0
    cache_hits: int = 0
    """How many searches the cache answered. They are not counted in `searches`."""
    seconds: float = 0.0
    """Real time spent on planning. It is only reported: no agent's behaviour depends on it."""
    tick: int = 0
    """How many ticks there have been."""


class Schedulable(Protocol):
    """What the planning queue needs from an agent. `AgentController` implements it."""

    @property
    def targets_read(self) -> int | None:
        """How many targets its latest goal selection had; None if they are not to be charged."""

    def select_goal(self, expansions: int) -> tuple[int, bool]:
        """Search for at most `expansions`. Return how many were used, and True if finished."""

    def should_retry(self) -> bool:
        """Return True if anything relevant has changed since a goal was left with no plan."""

    def continue_plan(self) -> bool:
        """Start the next step without waiting for a review. Return True to leave the queue."""

    def restrictions_changed(self) -> None:
        """Note that the agent has begun or ceased to wait in the queue past the end of a tick."""


class DefaultBudget:
    """The planning budget of a crowd that was given none. It rises if agents keep waiting."""

    def __init__(self) -> None:
        self.has_costly_targets = False
        self._rate: float = DEFAULT_RATE
        self._last_served = self._backlog_began = 0.0

    def for_tick(self, t: float, dt: float, agents: int, *, backlog: bool) -> float:
        """Return this tick's budget in expansions.

        `backlog` is True if agents were left waiting.
        """
        if not backlog:
            eased = DEFAULT_RATE * (t - self._last_served) / _EASING_SECONDS
            self._rate, self._backlog_began = max(self._rate - eased, DEFAULT_RATE), t
        elif t - self._backlog_began > _BURST_SECONDS:
            self._rate += DEFAULT_RATE * dt
        self._last_served = t
        if agents > SMALL_CROWD:
            return max(self._rate * dt, _MIN_DEFAULT_BUDGET)
        return max(DEFAULT_RATE * dt, _MIN_DEFAULT_BUDGET) if self.has_costly_targets else math.inf


class PlanningQueue:
    """Gives agents turns to plan, first come, first served, until the tick's budget is spent.

    An agent that has not finished after a whole turn goes to the back. A turn that the budget cuts
    short continues in the next tick. The agents in `watching` share at most half of the budget, so
    neither line can starve the other.
    """

    def __init__(self, expansions: float | None, agents: int | None) -> None:
        if any(limit is not None and not limit >= 1 for limit in (expansions, agents)):
            raise GoapError("a budget must allow 1 or more a tick")
        self._expansions = expansions or math.inf
        self._agents = agents or sys.maxsize
        self._default = DefaultBudget() if expansions is agents is None else None
        self._charges_targets = False
        self._unfinished: dict[Schedulable, int] = {}
        """The expansions that are left of the turn that the last tick cut short, if any."""
        self.waiting: OrderedDict[Schedulable, None] = OrderedDict()
        """The agents that need a turn of `select_goal`."""
        self.watching: OrderedDict[Schedulable, None] = OrderedDict()
        """The agents that have a goal with no plan, and need a call of `should_retry`."""
        self.between_steps: list[Schedulable] = []
        """The agents in `waiting` that have delayed their next step for a review in this tick."""
        self.overdue: dict[Schedulable, float] = {}
        """The agents that were still waiting at the end of a tick, and since when."""

    def charge_for_targets(self) -> None:
        """Count targets in the default budget from now on, and apply it to a small crowd too."""
        if self._default is not None:
            self._default.has_costly_targets = self._charges_targets = True

    def serve(self, t: float, dt: float, agents: int) -> int:
        """Run the planning of one tick, for a crowd of `agents`. Return the expansions made."""
        if self._default is not None:
            self._expansions = self._default.for_tick(t, dt, agents, backlog=bool(self.overdue))
        budget = int(min(self._expansions, sys.maxsize))
        full_turn = budget if self._expansions == math.inf else min(budget, _MAX_TURN)
        left = budget - self._check_watching(budget // 2)
        waiting, made = self.waiting, 0
        served: set[Schedulable] = set()
        unfinished, self._unfinished = self._unfinished, {}
        while waiting and left > 0:
            agent = next(iter(waiting))
            if len(served) == self._agents and agent not in served:
                break
            served.add(agent)
            turn = unfinished.pop(agent, full_turn) if unfinished else full_turn
            affordable = max(left // self._costs(agent)[1], 1) if self._charges_targets else left
            share = turn if turn < affordable else affordable
            used, done = agent.select_goal(share)
            made += used
            of_turn, of_expansion = self._costs(agent) if self._charges_targets else _PLAIN_COSTS
            left -= of_turn + of_expansion * (used if done else share)
            if done or agent not in waiting:
                waiting.pop(agent, None)
            elif share < turn:
                self._unfinished = {agent: turn - share}
                break
            else:
                waiting.move_to_end(agent)
        between_steps, self.between_steps = self.between_steps, []
        for agent in between_steps:
            if agent in waiting and agent.continue_plan():
                waiting.pop(agent, None)
        return made

    def update_overdue(self, t: float) -> None:
        """Record which agents still wait to plan at the end of a tick, and since when."""
        waiting, overdue = self.waiting, self.overdue
        for agent in [agent for agent in overdue if agent not in waiting]:
            del overdue[agent]
            agent.restrictions_changed()
        if len(waiting) > len(overdue):
            for agent in [agent for agent in waiting if agent not in overdue]:
                overdue[agent] = t
                agent.restrictions_changed()

    def _check_watching(self, budget: int) -> int:
        """Queue the agents whose goal with no plan is worth a retry. Return the budget used."""
        used = 0
        while self.watching and (not used or used + OVERHEAD <= budget):
            agent = self.watching.popitem(last=False)[0]
            if agent.should_retry():
                self.waiting[agent] = None
            used += self._costs(agent)[0]
        return min(used, budget)

    def _costs(self, agent: Schedulable) -> tuple[int, int]:
        """Return (the budget that an agent's turn or check costs, the cost of each expansion)."""
        if not self._charges_targets or (targets := agent.targets_read) is None:
            return _PLAIN_COSTS
        return (
            OVERHEAD + _COST_OF_READING_A_TARGET * targets,
            _COST_OF_EXPANDING_WITH_TARGETS + targets // _TARGETS_PER_EXTRA_COST,
        )

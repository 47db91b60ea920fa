"""Plays the settlement as fast as it can, and judges its agents by what happens in its world."""

import math
import time
from collections import Counter
from functools import partial

from goap import events
from goap.simulation.demos.settlement.world import REACH
from tests.support.soak import Soak


class SettlementAudit(Soak):
    """`faults` lists all work that a settler tried and should not have."""

    def __init__(self, game):
        super().__init__(game)
        self.faults = []
        self.work = Counter()
        self.longest_plan = 0
        self.tick_seconds = []
        self._felled = set()
        self._longest_pause = 0.0
        self._last_work = dict.fromkeys(game.crowd.agents, 0.0)
        game.crowd.subscribe(self._note_plan)
        for district in game.districts:
            district.work = partial(self._judge, district.work)

    def play(self, seconds, dt=0.1):
        for _ in range(round(seconds / dt)):
            began = time.process_time()
            self.game.update(dt, self.game.crowd.tick(dt))
            self.tick_seconds.append(time.process_time() - began)
            self._felled = {tree for tree in self._felled if tree.attributes["stage"] != "Sapling"}

    @property
    def longest_pause(self):
        """The most seconds for which any settler has done no work in the world."""
        return max(self._longest_pause, self.game.crowd.time - min(self._last_work.values()))

    @property
    def goals_never_completed(self):
        goals = {goal for agent in self.game.crowd.agents.values() for goal in agent.domain.goals}
        return sorted(goal for goal in goals if not self.counts[goal])

    def _judge(self, work, settler, action, thing):
        now = self.game.crowd.time
        checks = {
            "out of reach": math.dist(settler.position, thing.position) > REACH + 1e-6,
            "from indoors": settler.indoors,
            "felled twice": action == "Fell" and thing in self._felled,
            "impossible": not (is_done := work(settler, action, thing)),
        }
        what = f"{now:.1f} s: {settler.name}: {action}({thing.name})"
        self.faults += [f"{what}: {fault}" for fault, is_found in checks.items() if is_found]
        if action == "Fell":
            self._felled.add(thing)
        self.work[action] += 1
        self._longest_pause = max(self._longest_pause, now - self._last_work[settler.name])
        self._last_work[settler.name] = now
        return is_done

    def _note_plan(self, event):
        if isinstance(event, events.PlanStarted):
            self.longest_plan = max(self.longest_plan, len(event.plan))

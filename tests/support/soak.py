"""Plays a demo as fast as it can, watching for agents that get nothing done."""

from collections import Counter

from goap import events


class Soak:
    def __init__(self, game):
        self.game = game
        self.counts = Counter()
        self._longest = 0.0
        self._last_completed = dict.fromkeys(game.crowd.agents, 0.0)
        game.crowd.subscribe(self._note)

    def play(self, seconds, dt=0.1):
        for _ in range(round(seconds / dt)):
            self.game.update(dt, self.game.crowd.tick(dt))

    @property
    def longest_wait(self):
        """The most seconds that any agent has gone without completing a goal."""
        return max(self._longest, self.game.crowd.time - min(self._last_completed.values()))

    def _note(self, event):
        self.counts[event.kind] += 1
        match event:
            case events.PlanCompleted():
                self._longest = max(self._longest, event.t - self._last_completed[event.agent])
                self._last_completed[event.agent] = event.t
                self.counts[event.goal.partition("(")[0]] += 1
            case events.PlanInvalidated():
                self.counts[event.reason.value] += 1
            case events.ModeChanged():
                self.counts[event.mode] += 1

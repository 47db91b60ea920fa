"""Changing mode: the transitions of one agent, tested on a timer."""

import math

from goap.agent.context import AgentContext
from goap.agent.timers import next_due
from goap.model.declarations import ModeTransition
from goap.model.state import Context


class ModeMachine:
    __slots__ = ("_body", "due", "mode")

    def __init__(self, body: AgentContext, mode: str | None) -> None:
        self._body = body
        self.mode = mode
        self.due = math.inf
        """When the transitions are next tested."""
        self.enter(mode)

    def enter(self, mode: str | None) -> None:
        """None in a domain with no modes."""
        least = math.inf if mode is None else self._body.wiring.domain.modes[mode].min_time
        self.mode, self.due = mode, round(self._body.commons.stream.t + least, 6)

    def fired(self, t: float) -> ModeTransition | None:
        """The first that holds. If that leads to the present mode, it keeps the agent there."""
        body = self._body
        self.due = next_due(t, body.wiring.domain.replan.transitions_every, 0.0)
        frame = body.facts.frame(Context(body.owner))
        for transition, when in body.wiring.transitions[self.mode or ""]:
            if when.unmet(frame) is None:
                return None if transition.to == self.mode else transition
        return None

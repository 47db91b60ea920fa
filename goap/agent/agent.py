"""An agent, as the game sees it."""

from typing import Generic, TypeVar

from goap.agent.blackboard import Blackboard
from goap.agent.mind import Mind
from goap.search.decision import Decision
from goap.search.result import Plan

Owner = TypeVar("Owner", covariant=True)


class Agent(Generic[Owner]):
    """One character in a crowd. `Crowd.add` makes it, and `Crowd.tick` runs it."""

    __slots__ = ("_mind", "name", "owner")

    def __init__(self, name: str, owner: Owner, mind: Mind) -> None:
        self.name = name
        self.owner = owner
        """The game's object."""
        self._mind = mind

    def __repr__(self) -> str:
        return f"<Agent {self.name}: {self.action or 'idle'}>"

    @property
    def facts(self) -> Blackboard:
        return self._mind.facts

    @property
    def decision(self) -> Decision | None:
        """The table of its latest choice: every goal, and why it won or lost."""
        return self._mind.decided.decision if self._mind.decided else None

    @property
    def plan(self) -> Plan | None:
        """The plan that it is following, finished steps included."""
        return self.decision.plan if self.decision and self._mind.pursuit else None

    @property
    def goal(self) -> str | None:
        return self._mind.chooser.goal

    @property
    def action(self) -> str | None:
        """The running step."""
        pursuit = self._mind.pursuit
        return pursuit.steps[pursuit.position] if pursuit and pursuit.performance else None

    @property
    def progress(self) -> float | None:
        """Of the running step, from 0 to 1, if its behaviour reports it."""
        pursuit = self._mind.pursuit
        return pursuit.performance.progress if pursuit and pursuit.performance else None

    def replan(self) -> None:
        """At the next tick, drop the plan and choose again, with the reason `manual`."""
        self._mind.replan_wanted = True

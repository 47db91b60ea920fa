"""An agent, as the game sees it."""

from collections.abc import Mapping
from typing import Any, Final, Generic, TypeVar, Unpack

from goap.agent.blackboard import Blackboard
from goap.agent.controller import AgentController
from goap.agent.describe import describe_agent
from goap.agent.events import Noted, Reason
from goap.agent.executor import EndReason
from goap.agent.goal_selector import checked_limits
from goap.agent.memory import Memory
from goap.agent.saving import checked_override, restore, save
from goap.errors import look_up
from goap.model.builder import GoalKeys
from goap.model.domain import Domain
from goap.model.targets import Point
from goap.search.decision import Decision
from goap.search.result import Plan

Owner = TypeVar("Owner", covariant=True)

_MANUAL: Final = EndReason(Reason.MANUAL)


class Agent(Generic[Owner]):
    """One character in a crowd. `Crowd.add` makes it, and `Crowd.tick` runs it."""

    __slots__ = ("_mind", "name", "owner")

    def __init__(self, owner: Owner, mind: AgentController) -> None:
        self.name: Any = mind.body.name
        """The string or other id that `Crowd.add` was given."""
        self.owner = owner
        """The game's object."""
        self._mind = mind

    def __repr__(self) -> str:
        return f"<Agent {self.name}: {self.action or 'idle'}>"

    @property
    def domain(self) -> Domain:
        """With the goals that it has been given, and as it was last reloaded."""
        return self._mind.body.wiring.domain

    @property
    def facts(self) -> Blackboard:
        return self._mind.body.facts

    @property
    def memory(self) -> Memory:
        return self._mind.body.memory

    @property
    def position(self) -> Point:
        return self._mind.body.position()

    @property
    def mode(self) -> str | None:
        return self._mind.modes.mode

    @property
    def stopped(self) -> bool:
        return self._mind.stopped

    @property
    def decision(self) -> Decision | None:
        """The table of its latest choice: every goal, and why it won or lost."""
        return self._mind.will.decision

    @property
    def plan(self) -> Plan | None:
        """The plan that it is following, finished steps included."""
        pursuit = self._mind.will.pursuit
        return pursuit.plan if pursuit else None

    @property
    def goal(self) -> str | None:
        return self._mind.will.chooser.goal

    @property
    def action(self) -> str | None:
        """The running step."""
        pursuit = self._mind.will.pursuit
        return pursuit.plan.steps[pursuit.position] if pursuit and pursuit.performance else None

    @property
    def progress(self) -> float | None:
        """Of the running step, from 0 to 1, if its behaviour reports it."""
        pursuit = self._mind.will.pursuit
        return pursuit.performance.fraction if pursuit and pursuit.performance else None

    def explain(self) -> str:
        """Its state, its plan and the table of its latest choice, ready to print."""
        return describe_agent(self._mind)

    def note(self, text: str) -> None:
        """Put a note on its timeline."""
        self._mind.body.report(Noted, str(text))

    def replan(self, *, max_expansions: int | None = None, max_depth: int | None = None) -> None:
        """At the next tick, drop the plan and choose again, this once within these limits."""
        self._mind.will.chooser.once = checked_limits(max_expansions, max_depth)
        self._mind.will.pending = self._mind.will.pending or _MANUAL

    def refresh(self, sensor: str | None = None) -> None:
        """Run this sensor now, or all of them."""
        body = self._mind.body
        wanted = sensor and look_up("sensor", sensor, body.wiring.parts.sensors)
        body.expire(lambda each: wanted in (None, each))
        body.sense()

    def add_goal(self, goal: str, **keys: Unpack[GoalKeys]) -> None:
        """Put a goal in the running. With `keys`, it is declared anew for this agent alone."""
        mind = self._mind
        if keys:
            wiring = mind.body.wiring.with_goal(goal, keys)
            if goal in mind.body.wiring.domain.goals:
                self.remove_goal(goal)
            mind.body.wiring = wiring
            mind.body.report.stream.publish(mind.snapshot())
        mind.will.repertoire.removed -= {self._goal(goal)}
        self._rethink()

    def remove_goal(self, goal: str) -> None:
        """Take a goal out of the running. If it is being pursued, that ends at the next tick."""
        mind = self._mind
        mind.will.repertoire.removed |= {self._goal(goal)}
        self._rethink()
        if self.goal is not None and mind.body.wiring.domain.goal(self.goal).name == goal:
            mind.will.pending = EndReason(Reason.GOAL_NO_LONGER_VALID, f"{goal} was removed")

    def reweigh(
        self, goal: str, *, priority: float | None = None, weight: float | None = None
    ) -> None:
        """Give a goal its own numbers from the next choice on. None brings back the domain's."""
        will = self._mind.will
        own = {self._goal(goal): checked_override(priority, weight)}
        will.repertoire.emphasis = {**will.repertoire.emphasis, **own}
        self._rethink()

    def enable(self, action: str) -> None:
        will = self._mind.will
        will.repertoire.disabled -= {self._action(action)}
        self._rethink()

    def disable(self, action: str) -> None:
        """Leave an action out of its plans. One that still needs it ends at the next tick."""
        mind, pursuit = self._mind, self._mind.will.pursuit
        mind.will.repertoire.disabled |= {self._action(action)}
        self._rethink()
        if pursuit and any(r.action.name == action for r in pursuit.routines[pursuit.position :]):
            mind.will.pending = mind.will.pending or EndReason(
                Reason.MANUAL, f"{action} was switched off"
            )

    def stop(self) -> None:
        """Cancel what it is doing, and tick it no more. In a tick, this waits for its end."""
        self._set_stopped(stopped=True)

    def resume(self) -> None:
        self._set_stopped(stopped=False)

    def save(self) -> dict[str, Any]:
        """Its state as JSON-ready data. `GoapError` names any value that cannot be saved."""
        return save(self._mind)

    def restore(self, saved: Mapping[str, Any]) -> None:
        """Go back to what `save` gave, and plan afresh. On `GoapError`, nothing has changed."""
        restore(self._mind.body.commons, [(self._mind, saved)])

    def _set_stopped(self, *, stopped: bool) -> None:
        mind = self._mind

        def change() -> None:
            if mind.stopped != stopped and mind.body.agent is self:
                if stopped:
                    mind.halt(EndReason(Reason.MANUAL, "the agent was stopped"))
                else:
                    mind.wake()
                mind.body.commons.stream.publish(mind.snapshot())

        mind.body.commons.when_at_rest(change)

    def _rethink(self) -> None:
        self._mind.will.rethink()
        self._mind.restraints_changed()

    def _goal(self, name: str) -> str:
        declared = self._mind.body.wiring.parts.declared
        return name if name in declared.goals else look_up("goal", name, self.domain.goals).name

    def _action(self, name: str) -> str:
        declared = self._mind.body.wiring.parts.declared
        return (
            name if name in declared.actions else look_up("action", name, self.domain.actions).name
        )

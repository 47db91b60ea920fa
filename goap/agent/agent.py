"""`Agent`: the public object through which a game inspects and directs one character.

It does not run the character: the `AgentController` behind it does.
"""

from collections.abc import Mapping
from typing import Any, Final, Generic, TypeVar, Unpack

from goap.agent.availability import checked_override
from goap.agent.blackboard import Blackboard
from goap.agent.context import AgentContext
from goap.agent.controller import STOPPED, AgentController
from goap.agent.describe import describe_agent
from goap.agent.events import Noted, Reason
from goap.agent.executor import EndReason
from goap.agent.goal_selector import checked_limits
from goap.agent.memory import Memory
from goap.agent.saving import restore, save
from goap.errors import GoapError, look_up, unknown_name_message
from goap.model.builder import GoalKeys
from goap.model.declarations import in_group
from goap.model.domain import Domain
from goap.model.targets import Point
from goap.search.decision import Decision
from goap.search.result import Plan

Owner = TypeVar("Owner", covariant=True)

_MANUAL: Final = EndReason(Reason.MANUAL)


class Agent(Generic[Owner]):
    """The game's interface to one character. `Crowd.add` creates it, and `Crowd.tick` runs it."""

    __slots__ = ("_context", "_controller", "name", "owner")

    def __init__(self, owner: Owner, controller: AgentController) -> None:
        self.name: Any = controller.context.id
        """The string or other id that was given to `Crowd.add`."""
        self.owner = owner
        """The game's object that the agent controls."""
        self._controller = controller
        self._context = controller.context

    def __repr__(self) -> str:
        return f"<Agent {self.name}: {self.action or 'idle'}>"

    @property
    def domain(self) -> Domain:
        """The agent's domain, as last reloaded, with any goals that `add_goal` has declared."""
        return self._context.brain.domain

    @property
    def facts(self) -> Blackboard:
        return self._context.facts

    @property
    def memory(self) -> Memory:
        return self._context.memory

    @property
    def position(self) -> Point:
        return self._context.position()

    @property
    def mode(self) -> str | None:
        return self._controller.mode

    @property
    def stopped(self) -> bool:
        return self._controller.state is STOPPED

    @property
    def decision(self) -> Decision | None:
        """The result of the latest goal selection: every goal, and why it won or lost."""
        return self._controller.selector.decision

    @property
    def plan(self) -> Plan | None:
        """The plan that the agent is following, including the steps that are finished."""
        executor = self._controller.executor
        return executor.plan if executor else None

    @property
    def goal(self) -> str | None:
        return self._controller.selector.goal

    @property
    def action(self) -> str | None:
        """The name of the running step, such as `Chop(oak)`."""
        executor = self._controller.executor
        return executor.running.name if executor and executor.running else None

    @property
    def progress(self) -> float | None:
        """The progress of the running step, from 0 to 1, if its behaviour reports it."""
        executor = self._controller.executor
        return executor.running.fraction if executor and executor.running else None

    @property
    def travelling(self) -> bool:
        """Whether the agent is on its way to the target of the running step."""
        executor = self._controller.executor
        return executor is not None and executor.is_travelling

    @property
    def disabled_groups(self) -> frozenset[str]:
        return self._context.availability.disabled_groups

    def explain(self) -> str:
        """Return the agent's facts, plan and latest decision as text, ready to print."""
        return describe_agent(self._controller)

    def note(self, text: str) -> None:
        """Put a note on the agent's timeline."""
        self._context.report(Noted, str(text))

    def replan(self, *, max_expansions: int | None = None, max_depth: int | None = None) -> None:
        """End the plan in the next tick, and decide again. The limits apply to that decision."""
        self._controller.selector.limit_next_selection(checked_limits(max_expansions, max_depth))
        self._controller.request_end(_MANUAL)

    def refresh(self, sensor: str | None = None) -> None:
        """Run the named sensor now, or all sensors if no name is given."""
        wanted = sensor and look_up("sensor", sensor, self._context.brain.config.sensors)
        self._context.sensors.make_due(lambda each: wanted in (None, each))
        self._context.sense()

    def add_goal(self, goal: str, **keys: Unpack[GoalKeys]) -> None:
        """Let the agent pursue a goal. With `keys`, declare that goal for this agent alone."""
        if keys:
            brain = self._context.brain.with_goal(goal, keys)
            if goal in self.domain.goals:
                self.remove_goal(goal)
            self._context.brain = brain
            self._context.availability.set_disabled_groups(brain.domain, self.disabled_groups)
            self._controller.publish_snapshot()
        self._context.availability.add_goal(self._goal_name(goal))
        self._controller.discard_selection()

    def remove_goal(self, goal: str) -> None:
        """Stop the agent from pursuing a goal. A plan for that goal ends in the next tick."""
        self._context.availability.remove_goal(self._goal_name(goal))
        self._controller.discard_selection()
        if self.goal is not None and self.domain.goal(self.goal).name == goal:
            end = EndReason(Reason.GOAL_NO_LONGER_VALID, f"{goal} was removed")
            self._controller.request_end(end, replace=True)

    def reweigh(
        self, goal: str, *, priority: float | None = None, weight: float | None = None
    ) -> None:
        """Override a goal's priority and weight for this agent. None uses the domain's value."""
        name, override = self._goal_name(goal), checked_override(priority, weight)
        self._context.availability.override_goal(name, override)
        self._controller.discard_selection()

    def enable(self, action: str) -> None:
        """Let new plans use an action again, after `disable`."""
        self._context.availability.enable_action(self._action_name(action))
        self._controller.discard_selection()

    def disable(self, action: str) -> None:
        """Leave an action out of new plans. A plan that still needs it ends in the next tick."""
        self._context.availability.disable_action(self._action_name(action))
        self._controller.discard_selection()
        executor = self._controller.executor
        if executor and any(
            step.action.name == action for step in executor.steps[executor.index :]
        ):
            self._controller.request_end(EndReason(Reason.MANUAL, f"{action} was switched off"))

    def enable_group(self, group: str) -> None:
        """Undo `disable_group`. An action or goal that was switched off by name stays off."""
        self._set_disabled_groups(self.disabled_groups - {self._group_name(group)})

    def disable_group(self, group: str) -> None:
        """Switch off the actions and goals of a group, such as an included file.

        A plan that still needs one of them ends in the next tick.
        """
        self._set_disabled_groups(self.disabled_groups | {self._group_name(group)})
        if executor := self._controller.executor:
            is_goal = in_group(executor.goal.goal.group, group)
            steps = executor.steps[executor.index :]
            if is_goal or any(in_group(step.action.group, group) for step in steps):
                reason = Reason.GOAL_NO_LONGER_VALID if is_goal else Reason.MANUAL
                end = EndReason(reason, f"{group} was switched off")
                self._controller.request_end(end, replace=is_goal)

    def stop(self) -> None:
        """End the plan, and stop ticking the agent. During a tick, this happens at its end."""
        self._context.crowd.defer(lambda: self._set_stopped(stopped=True))

    def resume(self) -> None:
        """Let a stopped agent run again. During a tick, this happens at its end."""
        self._context.crowd.defer(lambda: self._set_stopped(stopped=False))

    def save(self) -> dict[str, Any]:
        """Return the agent's state as JSON-ready data. `GoapError` names any unsaveable value."""
        return save(self._controller)

    def restore(self, saved: Mapping[str, Any]) -> None:
        """Load the data that `save` returned, and plan again. On `GoapError`, nothing changes."""
        restore(self._context.crowd, [(self._controller, saved)])

    def _set_stopped(self, *, stopped: bool) -> None:
        if self.stopped == stopped or self._context.is_removed:
            return
        if stopped:
            self._controller.stop(EndReason(Reason.MANUAL, "the agent was stopped"))
        else:
            self._controller.resume()
        self._controller.publish_snapshot()

    def _set_disabled_groups(self, groups: frozenset[str]) -> None:
        self._context.availability.set_disabled_groups(self.domain, groups)
        self._controller.discard_selection()

    def _group_name(self, name: str) -> str:
        """Return `name` if the group exists, or did before a reload. Else raise `GoapError`."""
        domains = self.domain, self._context.brain.config.original_domain
        paths = {each.group for domain in domains for each in domain.actions_and_goals} - {""}
        if name not in self.disabled_groups and not any(in_group(path, name) for path in paths):
            groups = sorted({part for path in paths for part in path.split("/")})
            raise GoapError(unknown_name_message("group", name, groups))
        return name

    def _goal_name(self, name: str) -> str:
        """Return `name` if the goal exists, or did before a reload. Else raise `DomainError`."""
        original = self._context.brain.config.original_domain
        return name if name in original.goals else look_up("goal", name, self.domain.goals).name

    def _action_name(self, name: str) -> str:
        """Return `name` if the action exists, or did before a reload. Else raise `DomainError`."""
        if name in self._context.brain.config.original_domain.actions:
            return name
        return look_up("action", name, self.domain.actions).name


def context_of(agent: Agent[Any]) -> AgentContext:
    """Return an agent's internal data, for a simulation that stands in for the game."""
    return agent._context

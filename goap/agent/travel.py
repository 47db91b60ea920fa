"""Takes an agent to the target of a step with `go`, and keeps it there while it works."""

import logging
import math
from collections.abc import Generator
from typing import Final

from goap.agent.callbacks import call
from goap.agent.compiled_brain import CompiledBrain
from goap.agent.context import AgentContext
from goap.agent.step import Report, RunningAction, Step, Waiting
from goap.agent.targets import MAX_AGE, TargetTracker, TrackedTarget
from goap.errors import CallbackError
from goap.expr.values import format_value
from goap.model.targets import Point, distance

_TOLERANCE: Final = 1e-6
_MAX_CHECKS_ON_A_DETOUR: Final = 6
"""An agent that moves but gets no nearer has this many times the patience of one that is stuck."""
_MAX_PATH_IN_REACHES: Final = 2
"""A target that is within reach in a straight line may be this many reaches away by the game's
path, which may follow a grid. A longer path means that something, such as a wall, is in between."""
_MAX_ESCAPES: Final = 3
"""How often a target may get out of reach during the work before the step fails."""
_log: Final = logging.getLogger("goap")


class TravelError(Exception):
    """The agent cannot get to the target. The message says why."""


class Journey:
    """Moves an agent to one step's target. The behaviour runs only while `is_travelling` is False.

    With no game, the agent goes all the way to the target, in a straight line.
    """

    __slots__ = (
        "_agent", "_checks_left", "_escapes", "_follows", "_is_moving", "_is_simulated",
        "_last_position", "_next_check", "_point", "_tracked", "_tracker", "is_travelling",
        "least_distance",
    )  # fmt: skip

    def __init__(self, agent: AgentContext, tracker: TargetTracker, tracked: TrackedTarget) -> None:
        self.is_travelling = False
        self.least_distance = math.inf
        """The shortest way to the target that has been measured since the agent set out."""
        self._agent, self._tracker, self._tracked = agent, tracker, tracked
        self._is_simulated = is_simulated(agent.brain, agent.owner)
        self._point: Point = ()
        """Where the target was last seen."""
        self._follows = False
        """True once the target has moved. The agent then follows it during the work too."""
        self._is_moving = False
        """True if the game has been told to move the agent, and not yet to stop."""
        self._escapes = 0
        self._checks_left, self._next_check = 0, math.inf
        self._last_position: Point = ()

    @property
    def target(self) -> str:
        return self._tracked.target.name

    def begin(self, step: RunningAction) -> None:
        """Start to travel, unless the target is within reach. Raises `TravelError`."""
        self._locate(step)
        if not self._has_arrived(self._agent.brain.domain.travel.reach):
            self._set_out()

    def travel(self, step: RunningAction, dt: float) -> None:
        """Go on towards the target for one tick. Raises `TravelError`."""
        self._locate(step, MAX_AGE)
        reach = 0.0 if self._is_simulated else self._agent.brain.domain.travel.reach
        has_stopped = not self._has_arrived(reach) and self._move(step, dt)
        if has_stopped or self._is_within(reach):
            has_moved = self._locate(step)
            if self._is_within(reach) if has_stopped else self._has_arrived(reach):
                self.is_travelling = False
                if not self._follows:
                    self.stop()
                return
            if has_stopped and not has_moved:
                gap = format_value(round(distance(self._agent.position(), self._point), 2))
                raise TravelError(
                    f"the walk ended {gap} away, but `reach` is {format_value(reach)}"
                )
        if self._agent.stream.t >= self._next_check:
            self._check_progress()

    def stay_in_reach(self, step: RunningAction, dt: float) -> None:
        """Follow the target as the behaviour runs; travel if it gets away. Raises `TravelError`."""
        self._locate(step)
        if self._follows:
            self._move(step, dt)
        if not self._is_within(self._agent.brain.domain.travel.reach):
            self._escapes += 1
            if self._escapes > _MAX_ESCAPES:
                raise TravelError("it keeps getting out of reach")
            self._set_out()

    def stop(self) -> None:
        """Tell the game to stop moving the agent. An error is only logged, as the walk is over."""
        stop, was_moving = self._agent.brain.config.travel.stop, self._is_moving
        self._is_moving = False
        if was_moving and stop is not None:
            try:
                call("`stop`", stop, self._agent.owner)
            except CallbackError as error:
                _log.error("%s: %s", self._agent.name, error, exc_info=error.__cause__)

    def _set_out(self) -> None:
        self.is_travelling, self.least_distance = True, math.inf
        self._check_progress()

    def _locate(self, step: RunningAction, max_age: float = 0.0) -> bool:
        """Read the target again, and give it to the step. Return True if it has moved."""
        target = self._tracker.read(self._tracked, max_age)
        if target.position is None:
            raise TravelError("it has no position")
        if target is not step.candidate:
            step.candidate, step.target = target, target.with_game_id()
        has_moved = self._point not in ((), target.position)
        self._point, self._follows = target.position, self._follows or has_moved
        return has_moved

    def _is_within(self, reach: float) -> bool:
        return distance(self._agent.position(), self._point) <= reach + _TOLERANCE

    def _has_arrived(self, reach: float) -> bool:
        """Return True if the target is within `reach`, and the path is at most twice that."""
        if not self._is_within(reach):
            return False
        agent = self._agent
        if agent.brain.config.travel.distance is None or self._is_within(0.0):
            return True
        return agent.measure(agent.position(), self._point) <= reach * _MAX_PATH_IN_REACHES

    def _move(self, step: RunningAction, dt: float) -> bool:
        """Move the agent for one tick. Return True if the game says that it has arrived."""
        agent = self._agent
        if self._is_simulated:
            length = agent.brain.domain.travel.speed * dt
            agent.stored_position = _towards(agent.position(), self._point, length)
            return False
        step.dt, self._is_moving = dt, True
        try:
            with agent.stream.writing(step.name):
                has_arrived = call("the walk", self._ask_game_to_move, step)
        except CallbackError as error:
            _log.error("%s: %s", agent.name, error, exc_info=error.__cause__)
            raise TravelError(str(error)) from None
        if step.has_result:
            raise TravelError(step.detail)
        return has_arrived

    def _ask_game_to_move(self, step: Step) -> bool:
        move, owner = self._agent.brain.config.travel.move, self._agent.owner
        result = owner.move_towards(self._point) if move is None else move(owner, step)
        if isinstance(result, Waiting | Generator):
            raise TypeError("it must move the agent for one tick, and not return work to wait for")
        if not isinstance(result, Report):
            return bool(result)
        if result in (Report.FAILURE, Report.CANCELLED):
            step.fail(f"the game reported {result}")
        return result is Report.SUCCESS

    def _check_progress(self) -> None:
        """Raise `TravelError` if there is no way, or the agent has got no nearer for too long."""
        agent, patience = self._agent, self._agent.brain.config.travel.patience
        position = agent.position()
        length = agent.measure(position, self._point)
        if length == math.inf:
            raise TravelError("there is no way")
        least_change = max(agent.brain.domain.travel.reach / 100, _TOLERANCE)
        if length < self.least_distance - least_change:
            self.least_distance, self._checks_left = length, _MAX_CHECKS_ON_A_DETOUR
        elif distance(position, self._last_position) < least_change:
            raise TravelError(f"it has not moved for {format_value(patience)} s")
        else:
            self._checks_left -= 1
            if not self._checks_left:
                seconds = format_value(patience * _MAX_CHECKS_ON_A_DETOUR)
                raise TravelError(f"it has got no nearer for {seconds} s")
        self._last_position, self._next_check = position, round(agent.stream.t + patience, 6)


def find_travel_mistakes(brain: CompiledBrain, owner: object) -> list[str]:
    """Return a message for each thing that `owner` lacks for the brain's actions with `go`."""
    if not brain.go_actions or is_simulated(brain, owner):
        return []
    lacks, subject = [], f"action '{brain.go_actions[0].name}' has `go`, but the owner has no"
    if not brain.can_move(owner):
        lacks.append(f"{subject} `move_towards`; add it, or call `brain.travel(move=...)`")
    has_position = hasattr(type(owner), "position") or hasattr(owner, "position")
    if brain.config.position is None and not has_position:
        lacks.append(f"{subject} `position`; add it, or pass `Brain(position=...)`")
    return lacks


def is_simulated(brain: CompiledBrain, owner: object) -> bool:
    """Return True if there is no game to move the agent, so the runtime keeps its position."""
    return brain.config.keep_promises and not brain.can_move(owner)


def _towards(start: Point, end: Point, length: float) -> Point:
    """Return the point that is `length` along the straight line from `start` to `end`."""
    gap = distance(start, end)
    if gap <= length + _TOLERANCE:
        return end
    pairs = zip((*start, 0.0), (*end, 0.0), strict=False)
    return tuple([a + (b - a) * length / gap for a, b in pairs][: max(len(start), len(end))])

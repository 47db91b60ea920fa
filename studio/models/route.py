"""The route of a plan, or of a path in a search: the trips that its steps make to targets."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from goap.compiler.hidden import all_leaves, is_distance, is_the_target
from goap.model.candidates import CandidateSet
from goap.model.declarations import Action
from goap.model.domain import Domain
from goap.model.state import State
from goap.model.targets import Point, split_variant


class LegStatus(Enum):
    """How far an agent is with one leg of its route."""

    FINISHED = auto()
    RUNNING = auto()
    AHEAD = auto()


class Leg(NamedTuple):
    """One trip to a target, and the steps in a row that happen there."""

    start: Point
    end: Point
    target: str
    first: int
    last: int
    """`first` and `last` are positions in the plan, from 0."""

    @property
    def numbers(self) -> str:
        """The steps' numbers, as the plan shows them: `3`, or `3-5`."""
        return f"{self.first + 1}" + (f"-{self.last + 1}" if self.last > self.first else "")


class Route(NamedTuple):
    """The trips (legs) that a plan makes to targets, and how many of its steps are done."""

    legs: tuple[Leg, ...] = ()
    done: int = 0
    is_running: bool = False
    """Whether an agent is carrying out the step after those that are done."""

    def status(self, leg: Leg) -> LegStatus:
        if leg.last < self.done:
            return LegStatus.FINISHED
        return LegStatus.RUNNING if self.is_running and leg.first <= self.done else LegStatus.AHEAD


def route_legs(
    domain: Domain, candidates: CandidateSet, start: State, steps: Sequence[str]
) -> tuple[Leg, ...]:
    """Return the trips that `steps` make from `start`, by `go` or by setting a place fact."""
    legs: list[Leg] = []
    for index, step in enumerate(steps):
        name, target_name = split_variant(step, domain.actions)
        target = candidates.offered(name, target_name) or candidates.known.get(target_name or "")
        if target is None or target.position is None:
            continue
        action = domain.actions[name]
        place = None if action.go else _place_fact(action)
        if not action.go and place is None:
            continue
        if legs and legs[-1].target == target.name and legs[-1].last == index - 1:
            legs[-1] = legs[-1]._replace(last=index)
            continue
        origin = candidates.locate(place and start[place], start.targets.location)
        legs.append(
            Leg(legs[-1].end if legs else origin, target.position, target.name, index, index)
        )
    return tuple(legs)


def _place_fact(action: Action) -> str | None:
    """Return the fact that an action with a distance cost sets to its target (`At`), or None."""
    if not any(map(is_distance, all_leaves(action.cost))):
        return None
    return next((each.fact.name for each in action.effects if is_the_target(each.value)), None)

"""The targets of one plan: where they are, whether they still exist, and the claims on them."""

from typing import NamedTuple

from goap.agent.body import Body
from goap.agent.scouting import is_valid, rivals
from goap.model.actions import Action
from goap.model.casting import Role, Scene
from goap.model.goals import Goal
from goap.model.targets import Point, Target, split_variant
from goap.model.values import Value
from goap.search.result import Plan


class _Stop(NamedTuple):
    role: Role
    target: Target
    contested: bool
    """It was taken when the plan was made, and the plan has paid for that."""


class Itinerary:
    """The goal's target comes after those of the steps, so it is held until the plan ends."""

    __slots__ = ("_body", "_places", "_stops")

    def __init__(self, body: Body, plan: Plan, scene: Scene) -> None:
        domain = body.wiring.domain
        self._body = body
        self._stops = [
            *(_stop(step, domain.action(step), scene) for step in plan.steps),
            _stop(plan.goal or "", domain.goal(plan.goal or ""), scene),
        ]
        names = (
            *(stop.target.name for stop in self._stops if stop),
            *(value for value in body.facts.state.row if isinstance(value, str)),
            *body.wiring.landmarks,
        )
        self._places = {name: scene.known[name] for name in names if name in scene.known}

    def target(self, position: int) -> Target | None:
        """Of a step; at -1, of the goal."""
        stop = self._stops[position]
        return stop.target if stop else None

    def locate(self, name: Value) -> Point:
        target = self._places.get(name) if isinstance(name, str) else None
        return (target and target.position) or self._body.position()

    def lost(self, position: int) -> str | None:
        """The first target from this step on that is gone or rejected."""
        body, asked = self._body, set()
        for stop in self._stops[position:]:
            if stop and (key := (body.wiring.providers[stop.role], stop.target.name)) not in asked:
                asked.add(key)
                if not is_valid(body, stop.role, stop.target):
                    return stop.target.name
        return None

    def is_free(self) -> bool:
        """False if another agent has taken one of the targets since the plan was made."""
        reserve = self._body.wiring.domain.reserve
        return all(
            stop.contested or rivals(self._body, stop.target.name) < rule.capacity
            for stop in self._stops
            if stop and (rule := reserve.get(stop.role.kind))
        )

    def claim(self) -> None:
        body = self._body
        commons, reserve = body.commons, body.wiring.domain.reserve
        for stop in self._stops:
            if stop and (rule := reserve.get(stop.role.kind)):
                name = stop.target.name
                commons.reservations.claim(name, body.report.agent, commons.stream.t, rule.timeout)

    def release(self, position: int | None = None) -> None:
        """Let go of the targets that are not needed from this step on; by default, of all."""
        needed = () if position is None else [s.target.name for s in self._stops[position:] if s]
        for stop in self._stops[:position]:
            if stop and stop.target.name not in needed:
                self._body.commons.reservations.release(stop.target.name, self._body.report.agent)


def _stop(name: str, user: Action | Goal, scene: Scene) -> _Stop | None:
    wanted = split_variant(name, {user.name: user})[1]
    for role, offers in scene.offers.items() if wanted is not None else ():
        for offer in offers if role.user is user else ():
            if offer.target.name == wanted:
                return _Stop(role, offer.target, offer.taken)
    return None

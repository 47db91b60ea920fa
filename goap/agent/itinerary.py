"""The targets of one plan: where they are, whether they still exist, and the claims on them."""

from typing import NamedTuple

from goap.agent.body import Body
from goap.agent.events import ClaimsChanged
from goap.agent.scouting import is_valid, taken
from goap.agent.wiring import Provider
from goap.model.actions import Action
from goap.model.casting import Scene
from goap.model.goals import Goal
from goap.model.targets import Point, Target, split_variant
from goap.model.values import Value
from goap.search.result import Plan


class _Stop(NamedTuple):
    kind: str
    provider: Provider | None
    target: Target
    contested: bool
    """It was taken when the plan was made, and the plan has paid for that."""


class Itinerary:
    """The goal's target comes after those of the steps, so it is held until the plan ends."""

    __slots__ = ("_ahead", "_body", "_landmarks", "_stops")

    def __init__(self, body: Body, plan: Plan, scene: Scene) -> None:
        domain, goal = body.wiring.domain, plan.goal or ""
        users: list[tuple[str, Action | Goal]] = [
            (step, domain.action(step)) for step in plan.steps
        ]
        stops = [_stop(body, *user, scene) for user in (*users, (goal, domain.goal(goal)))]
        self._body = body
        self._stops = tuple(stops[stops.index(stop)] for stop in stops)
        """One for each step, with equal ones shared."""
        self._ahead = self._distinct(0)
        names = (*body.facts.state.row, *body.wiring.landmarks)
        self._landmarks = tuple(scene.known[str(name)] for name in names if name in scene.known)

    def target(self, position: int) -> Target | None:
        """Of a step; at -1, of the goal."""
        stop = self._stops[position]
        return stop.target if stop else None

    def locate(self, name: Value) -> Point:
        known = (*(stop.target for stop in self._stops if stop), *self._landmarks)
        points = (target.position for target in known if target.name == name)
        return next(points, None) or self._body.position()

    def lost(self, spared: Target | None) -> str | None:
        """The first target that is still needed, and is gone or rejected."""
        for kind, provider, target, _ in self._ahead:
            if target is not spared and not is_valid(self._body, kind, provider, target):
                return target.name
        return None

    def is_free(self) -> bool:
        """False if another agent has taken one of the targets since the plan was made."""
        reserve = self._body.wiring.domain.reserve
        return all(
            stop.contested or not taken(self._body, stop.target.name, reserve[stop.kind].capacity)
            for stop in self._ahead
            if stop.kind in reserve
        )

    def claim(self) -> None:
        body = self._body
        commons, reserve = body.commons, body.wiring.domain.reserve
        for stop in self._ahead:
            if rule := reserve.get(stop.kind):
                name = stop.target.name
                commons.reservations.claim(name, body.report.agent, commons.stream.t, rule.timeout)
        if reserve and commons.stream.subscribers and (claims := self.claims()):
            body.report(ClaimsChanged, claims)

    def claims(self) -> dict[str, float | None]:
        names = [stop.target.name for stop in self._ahead]
        return self._body.commons.reservations.timeouts(names, self._body.report.agent)

    def release(self, position: int | None = None) -> None:
        """Let go of the targets that are not needed from this step on; by default, of all."""
        held, self._ahead = self._ahead, () if position is None else self._distinct(position)
        body, released = self._body, False
        for name in {stop.target.name for stop in held} - {s.target.name for s in self._ahead}:
            released |= body.commons.reservations.release(name, body.report.agent)
        if released and body.commons.stream.subscribers:
            body.report(ClaimsChanged, self.claims())

    def _distinct(self, position: int) -> tuple[_Stop, ...]:
        return tuple({id(stop): stop for stop in self._stops[position:] if stop}.values())


def _stop(body: Body, name: str, user: Action | Goal, scene: Scene) -> _Stop | None:
    wanted = split_variant(name, {user.name: user})[1]
    for role, offers in scene.offers.items() if wanted is not None else ():
        for offer in offers if role.user is user else ():
            if offer.target.name == wanted:
                return _Stop(role.kind, body.wiring.providers[role], offer.target, offer.taken)
    return None

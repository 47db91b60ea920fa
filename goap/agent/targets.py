"""The targets of one plan: where they are, whether they still exist, and the claims on them."""

import math
from collections.abc import Iterable, Mapping
from functools import partial
from typing import NamedTuple

from goap.agent.callbacks import call, failure
from goap.agent.compiled_brain import Provider
from goap.agent.context import AgentContext
from goap.agent.events import ClaimsChanged
from goap.errors import CallbackError
from goap.expr.values import MAX_FLOAT, Kind, Value
from goap.model.declarations import Action, Goal
from goap.model.ids import id_of, text_of
from goap.model.targets import (
    BlockedCandidate,
    Candidate,
    CandidateSet,
    Point,
    Target,
    TargetParameter,
    rank_candidates,
    split_variant,
    variant_name,
)
from goap.search.result import Plan

# MERGED: Finds the candidates that one agent plans with, and tells when one has gone.


def collect_candidates(body: AgentContext, barred: frozenset[str]) -> CandidateSet:
    """Each provider is asked once. `barred` holds variants that are to be left out."""
    position, domain = body.position(), body.wiring.domain
    known: dict[str, Target] = {}
    withheld: dict[str, BlockedCandidate] = {}
    lists: dict[tuple[str, Provider | None], list[Candidate]] = {}
    offers, capped, is_taken = {}, [], partial(taken, body)
    for role, provider in body.wiring.providers.items():
        best = lists.get((role.kind, provider))
        if best is None:
            candidates = candidates_of(body, role.kind, provider)
            if known and not known.keys().isdisjoint(candidates):
                _check_shared_names(body, role.kind, candidates, lists, known)
            known.update(candidates)
            best = rank_candidates(
                candidates.values(), position, domain.reserve.get(role.kind), is_taken
            )
            lists[role.kind, provider] = best
            if len(best) < len(candidates):
                offered = {offer.target.name for offer in best}
                withheld |= {
                    n: BlockedCandidate(n, role.kind) for n in candidates if n not in offered
                }
        offers[role] = kept = _suitable(body, role, provider, best, barred)
        if len(kept) == role.declaration.nearest and kept[-1] is not best[-1]:
            capped.append(role)
    for listed in domain.targets.values() if body.wiring.landmarks else ():
        known = {**listed, **known}
    return CandidateSet(position, offers, known, tuple(withheld.values()), frozenset(capped))


def taken(body: AgentContext, target: str, capacity: int) -> bool:
    """Whether at least `capacity` others hold `target`."""
    commons = body.commons
    rivals = commons.reservations.rivals(target, body.report.agent, commons.stream.t, capacity)
    return len(rivals) + body.wiring.domain.claims.get(target, 0) >= capacity


def with_holders(
    body: AgentContext, barred: Iterable[BlockedCandidate]
) -> tuple[BlockedCandidate, ...]:
    rivals, agent, t = body.commons.reservations.rivals, body.report.agent, body.commons.stream.t
    return tuple(
        [BlockedCandidate(target, kind, rivals(target, agent, t)) for target, kind, _ in barred]
    )


def is_valid(body: AgentContext, kind: str, provider: Provider | None, target: Target) -> bool:
    """By its provider's validator; without one, while the provider still gives it."""
    if provider is None:
        return True
    try:
        if provider.valid is None:
            return _is_among(target.name, provider.provide(body.owner))
        return bool(provider.valid(body.owner, target.with_game_id()))
    except Exception as error:
        what = "provider" if provider.valid is None else "validator"
        raise failure(f"the {what} of {kind}", error) from error


def _is_among(name: str, targets: Iterable[Target]) -> bool:
    """This runs every tick, so it leaves the checks to `scout`."""
    names = [target.name for target in targets]
    return id_of(name) in names or name in map(text_of, names)


def candidates_of(body: AgentContext, kind: str, provider: Provider | None) -> Mapping[str, Target]:
    if provider is None:
        return body.wiring.domain.targets.get(kind, {})
    return call(f"the provider of {kind}", _provided, body.owner, kind, provider)


def _provided(owner: object, kind: str, provider: Provider) -> dict[str, Target]:
    """A provider's targets, each under the text of its id."""
    found: dict[str, Target] = {}
    for given in provider.provide(owner):
        if not isinstance(given, Target):
            raise TypeError(f"it gave {type(given).__name__}, not goap.Target")
        target = given if type(given.name) is str else given.with_name(text_of(given.name))
        first = found.setdefault(target.name, target)
        if first is not target and (first.thing is not target.thing or first != target):
            raise CallbackError(f"the provider of {kind} gave two targets named '{target.name}'")
    return found


def _check_shared_names(
    body: AgentContext,
    kind: str,
    candidates: Mapping[str, Target],
    asked: Iterable[tuple[str, Provider | None]],
    known: Mapping[str, Target],
) -> None:
    """Refuse one name for two places, if the domain could take one of them for the other."""
    domain = body.wiring.domain
    if (
        body.wiring.landmarks
        or (kind in domain.reserve and len(domain.reserve) > 1)
        or any(other == kind for other, _ in asked)
        or any(
            kind == role.kind and len(role.declaration.target) > 1 for role in body.wiring.providers
        )
        or any(fact.type.kind is Kind.TARGET for fact in domain.facts.values())
    ):
        for name, target in candidates.items():
            places = {target.position, known.get(name, target).position}
            if len(places) > 1 and None not in places:
                advice = f"give each its own name, such as ('{kind}', {name})"
                raise CallbackError(f"two targets in different places are named '{name}'; {advice}")


def _fault(role: TargetParameter, target: Target) -> str | None:
    """Why `target` cannot be planned with in this role, if it cannot."""
    if missing := role.missing_attribute(target):
        return f"needs a '{missing}'"
    for name, type_ in role.attributes.items():
        value = target.attributes.get(name)
        too_large = isinstance(value, int | float) and MAX_FLOAT < abs(value) < math.inf
        if too_large and type_.kind is Kind.FLOAT:
            return f"has a '{name}' of {value}, beyond ±{MAX_FLOAT:g}"
    return None


def _suitable(
    body: AgentContext,
    role: TargetParameter,
    provider: Provider | None,
    best: list[Candidate],
    barred: frozenset[str],
) -> list[Candidate]:
    found: list[Candidate] = []
    validated = provider is not None and provider.valid is not None
    for offer in best:
        target = offer.target
        if fault := _fault(role, target):
            about = f"{role.kind} '{target.name}', as a target of '{role.declaration.name}'"
            raise CallbackError(f"{about}, {fault}")
        if barred and variant_name(role.declaration.name, target.name) in barred:
            continue
        if not validated or is_valid(body, role.kind, provider, target):
            found.append(offer)
            if len(found) == role.declaration.nearest:
                break
    return found


class _Stop(NamedTuple):
    kind: str
    provider: Provider | None
    target: Target
    contested: bool
    """It was taken when the plan was made, and the plan has paid for that."""


class PlanTargets:
    """The goal's target comes after those of the steps, so it is held until the plan ends."""

    __slots__ = ("_ahead", "_body", "_landmarks", "_stops")

    def __init__(self, body: AgentContext, plan: Plan, scene: CandidateSet) -> None:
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


def _stop(body: AgentContext, name: str, user: Action | Goal, scene: CandidateSet) -> _Stop | None:
    wanted = split_variant(name, {user.name: user})[1]
    for role, offers in scene.candidates.items() if wanted is not None else ():
        for offer in offers if role.declaration is user else ():
            if offer.target.name == wanted:
                return _Stop(role.kind, body.wiring.providers[role], offer.target, offer.taken)
    return None

"""Finds the candidates that one agent plans with, and tells when one has gone."""

import math
from collections.abc import Iterable, Mapping
from functools import partial

from goap.agent.body import Body
from goap.agent.callouts import call, failure
from goap.agent.wiring import Provider
from goap.model.casting import Offer, Role, Scene, Withheld, ranked
from goap.model.errors import CallbackError
from goap.model.ids import id_of, text_of
from goap.model.targets import Target, variant
from goap.model.values import MAX_FLOAT, Kind


def scout(body: Body, barred: frozenset[str]) -> Scene:
    """Each provider is asked once. `barred` holds variants that are to be left out."""
    position, domain = body.position(), body.wiring.domain
    known: dict[str, Target] = {}
    withheld: dict[str, Withheld] = {}
    lists: dict[tuple[str, Provider | None], list[Offer]] = {}
    offers, capped, is_taken = {}, [], partial(taken, body)
    for role, provider in body.wiring.providers.items():
        best = lists.get((role.kind, provider))
        if best is None:
            candidates = candidates_of(body, role.kind, provider)
            if known and not known.keys().isdisjoint(candidates):
                _check_shared_names(body, role.kind, candidates, lists, known)
            known.update(candidates)
            best = ranked(candidates.values(), position, domain.reserve.get(role.kind), is_taken)
            lists[role.kind, provider] = best
            if len(best) < len(candidates):
                offered = {offer.target.name for offer in best}
                withheld |= {n: Withheld(n, role.kind) for n in candidates if n not in offered}
        offers[role] = kept = _suitable(body, role, provider, best, barred)
        if len(kept) == role.user.nearest and kept[-1] is not best[-1]:
            capped.append(role)
    for listed in domain.targets.values() if body.wiring.landmarks else ():
        known = {**listed, **known}
    return Scene(position, offers, known, tuple(withheld.values()), frozenset(capped))


def taken(body: Body, target: str, capacity: int) -> bool:
    """Whether at least `capacity` others hold `target`."""
    commons = body.commons
    rivals = commons.reservations.rivals(target, body.report.agent, commons.stream.t, capacity)
    return len(rivals) + body.wiring.domain.claims.get(target, 0) >= capacity


def with_holders(body: Body, barred: Iterable[Withheld]) -> tuple[Withheld, ...]:
    rivals, agent, t = body.commons.reservations.rivals, body.report.agent, body.commons.stream.t
    return tuple([Withheld(target, kind, rivals(target, agent, t)) for target, kind, _ in barred])


def is_valid(body: Body, kind: str, provider: Provider | None, target: Target) -> bool:
    """By its provider's validator; without one, while the provider still gives it."""
    if provider is None:
        return True
    try:
        if provider.valid is None:
            return _is_among(target.name, provider.provide(body.owner))
        return bool(provider.valid(body.owner, target.as_given()))
    except Exception as error:
        what = "provider" if provider.valid is None else "validator"
        raise failure(f"the {what} of {kind}", error) from error


def _is_among(name: str, targets: Iterable[Target]) -> bool:
    """This runs every tick, so it leaves the checks to `scout`."""
    names = [target.name for target in targets]
    return id_of(name) in names or name in map(text_of, names)


def candidates_of(body: Body, kind: str, provider: Provider | None) -> Mapping[str, Target]:
    if provider is None:
        return body.wiring.domain.targets.get(kind, {})
    return call(f"the provider of {kind}", _provided, body.owner, kind, provider)


def _provided(owner: object, kind: str, provider: Provider) -> dict[str, Target]:
    """A provider's targets, each under the text of its id."""
    found: dict[str, Target] = {}
    for given in provider.provide(owner):
        if not isinstance(given, Target):
            raise TypeError(f"it gave {type(given).__name__}, not goap.Target")
        target = given if type(given.name) is str else given.renamed(text_of(given.name))
        first = found.setdefault(target.name, target)
        if first is not target and (first.thing is not target.thing or first != target):
            raise CallbackError(f"the provider of {kind} gave two targets named '{target.name}'")
    return found


def _check_shared_names(
    body: Body,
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
        or any(kind == role.kind and len(role.user.target) > 1 for role in body.wiring.providers)
        or any(fact.type.kind is Kind.TARGET for fact in domain.facts.values())
    ):
        for name, target in candidates.items():
            places = {target.position, known.get(name, target).position}
            if len(places) > 1 and None not in places:
                advice = f"give each its own name, such as ('{kind}', {name})"
                raise CallbackError(f"two targets in different places are named '{name}'; {advice}")


def _fault(role: Role, target: Target) -> str | None:
    """Why `target` cannot be planned with in this role, if it cannot."""
    if missing := role.lacks(target):
        return f"needs a '{missing}'"
    for name, type_ in role.attributes.items():
        value = target.attributes.get(name)
        too_large = isinstance(value, int | float) and MAX_FLOAT < abs(value) < math.inf
        if too_large and type_.kind is Kind.FLOAT:
            return f"has a '{name}' of {value}, beyond ±{MAX_FLOAT:g}"
    return None


def _suitable(
    body: Body, role: Role, provider: Provider | None, best: list[Offer], barred: frozenset[str]
) -> list[Offer]:
    found: list[Offer] = []
    validated = provider is not None and provider.valid is not None
    for offer in best:
        target = offer.target
        if fault := _fault(role, target):
            about = f"{role.kind} '{target.name}', as a target of '{role.user.name}'"
            raise CallbackError(f"{about}, {fault}")
        if barred and variant(role.user.name, target.name) in barred:
            continue
        if not validated or is_valid(body, role.kind, provider, target):
            found.append(offer)
            if len(found) == role.user.nearest:
                break
    return found

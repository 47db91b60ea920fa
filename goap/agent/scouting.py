"""Finds the candidates that one agent plans with, and tells when one has gone."""

from collections.abc import Iterable, Mapping
from functools import partial

from goap.agent.body import Body
from goap.agent.callouts import failure
from goap.agent.wiring import Provider
from goap.model.casting import Offer, Role, Scene, Withheld, ranked
from goap.model.errors import CallbackError
from goap.model.targets import Target, variant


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
            candidates = _candidates(body, role.kind, provider)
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
    if provider.valid is None:
        return target.name in _candidates(body, kind, provider)
    try:
        return bool(provider.valid(body.owner, target))
    except Exception as error:
        raise failure(f"the validator of {kind}", error) from error


def _candidates(body: Body, kind: str, provider: Provider | None) -> Mapping[str, Target]:
    if provider is None:
        return body.wiring.domain.targets.get(kind, {})
    try:
        return {target.name: target for target in provider.provide(body.owner)}
    except CallbackError:
        raise
    except Exception as error:
        raise failure(f"the provider of {kind}", error) from error


def _suitable(
    body: Body, role: Role, provider: Provider | None, best: list[Offer], barred: frozenset[str]
) -> list[Offer]:
    found: list[Offer] = []
    validated = provider is not None and provider.valid is not None
    for offer in best:
        target = offer.target
        if missing := role.lacks(target):
            about = f"{role.kind} '{target.name}', as a target of '{role.user.name}'"
            raise CallbackError(f"{about}, needs a '{missing}'")
        if barred and variant(role.user.name, target.name) in barred:
            continue
        if not validated or is_valid(body, role.kind, provider, target):
            found.append(offer)
            if len(found) == role.user.nearest:
                break
    return found

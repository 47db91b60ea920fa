"""Casting: which candidates each targeted action and goal is planned with."""

import math
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from goap.model.actions import Action
from goap.model.domain import Domain
from goap.model.goals import Goal
from goap.model.targets import BARRED, Point, Reserve, Target, distance, variant
from goap.model.terms import Lookup, Ref, leaves
from goap.model.values import Type


@dataclass(frozen=True, slots=True, eq=False)
class Role:
    """An action's or a goal's need for targets of one kind."""

    user: Action | Goal
    kind: str
    attributes: Mapping[str, Type]
    """Those that its expressions read."""
    located: bool
    """It measures a distance to its target."""

    def lacks(self, target: Target) -> str | None:
        """What `target` would need, and has not, to play this role."""
        if self.located and target.position is None:
            return "position"
        for name in self.attributes:
            if target.attributes.get(name) is None and (name != "distance" or not target.position):
                return name
        return None


class Offer(NamedTuple):
    target: Target
    penalty: float = 0.0
    taken: bool = False
    """Others hold as much of it as its kind allows."""


class Withheld(NamedTuple):
    """A candidate that is barred, as others hold it."""

    target: str
    kind: str
    holders: tuple[str, ...] = ()


class Scene(NamedTuple):
    """The targets of one decision."""

    position: Point
    """The agent's."""
    offers: Mapping[Role, list[Offer]]
    known: Mapping[str, Target]
    """Every candidate, offered or not."""
    barred: tuple[Withheld, ...] = ()
    """In a game; without their holders."""
    capped: frozenset[Role] = frozenset()
    """The roles for which `nearest` left candidates out."""

    def locate(self, name: object) -> Point:
        """Where a target is; for none, and for a name without a position, where the agent is."""
        target = self.known.get(name) if isinstance(name, str) else None
        return (target and target.position) or self.position


def roles(domain: Domain) -> tuple[Role, ...]:
    return domain.memo.keep(Role, lambda: tuple(_roles(domain)))


def _roles(domain: Domain) -> Iterator[Role]:
    users: list[Action | Goal] = [*domain.actions.values(), *domain.goals.values()]
    for user in (user for user in users if user.target):
        found = [leaf for term in user.terms for leaf in leaves(term) if isinstance(leaf, Lookup)]
        attributes = {each.attribute: each.type for each in found if each.attribute}
        located = any(isinstance(end, Lookup) for each in found for end in each.ends)
        yield from (Role(user, kind, attributes, located) for kind in user.target)


def location_facts(domain: Domain) -> set[str]:
    """The facts that say where the agent is.

    `At` is one if an action has both `At = target` and `distance(At, target)`.
    """
    found = set()
    for action in domain.actions.values():
        lookups = (x for term in action.terms for x in leaves(term) if isinstance(x, Lookup))
        measured = [{e.name for e in x.ends if isinstance(e, Ref | Lookup)} for x in lookups]
        for effect in action.effects:
            fact, value = effect.fact.name, effect.value
            if isinstance(value, Lookup) and {fact, value.name} in measured:
                found.add(fact)
    return found


def ranked(
    candidates: Iterable[Target],
    position: Point,
    rule: Reserve | None,
    is_taken: Callable[[str, int], bool],
) -> list[Offer]:
    """The candidates that are not barred: the free ones first, and of those the nearest.

    `is_taken` says whether others hold a target at least so many times.
    """

    def remoteness(target: Target) -> float:
        given = target.attributes.get("distance")
        if isinstance(given, int | float):
            return given
        return math.inf if target.position is None else distance(position, target.position)

    free, taken = [], []
    for target in sorted(candidates, key=remoteness):
        if rule is None or not is_taken(target.name, rule.capacity):
            free.append(Offer(target))
        elif rule.penalty != BARRED:
            taken.append(Offer(target, rule.penalty, taken=True))
    return free + taken


def listed_scene(
    domain: Domain, *, nearest_first: bool = False, barred: Container[str] = ()
) -> Scene:
    """The scene that the domain's own `targets`, `claims` and `position` describe.

    Offers are in the order of declaration, or with `nearest_first` in an agent's order.
    `barred` holds variants that are to be left out.
    """

    def is_taken(name: str, capacity: int) -> bool:
        return domain.claims.get(name, 0) >= capacity

    def is_offered(name: str) -> bool:
        return name not in barred and name not in (domain.not_offered or ())

    offers, capped = {}, set()
    for role in roles(domain):
        candidates = domain.targets.get(role.kind, {}).values()
        rule = domain.reserve.get(role.kind)
        best = ranked(candidates, domain.position, rule, is_taken)
        best = [offer for offer in best if is_offered(variant(role.user.name, offer.target.name))]
        kept = {offer.target.name: offer for offer in best[: role.user.nearest]}
        declared = (kept[target.name] for target in candidates if target.name in kept)
        offers[role] = list(kept.values() if nearest_first else declared)
        may_have_more = domain.not_offered is not None and len(kept) == role.user.nearest
        if may_have_more or len(kept) < len(best):
            capped.add(role)
    known = {name: target for some in domain.targets.values() for name, target in some.items()}
    return Scene(domain.position, offers, known, capped=frozenset(capped))


def capped_roles(domain: Domain) -> frozenset[Role]:
    """The roles for which `nearest` leaves out some of the domain's listed targets."""
    if not domain.has_targets:
        return frozenset()
    return domain.memo.keep(capped_roles, lambda: listed_scene(domain).capped)


def dropped_candidates(domain: Domain) -> dict[Role, list[str]]:
    """For each role that `nearest` caps, the listed targets that it leaves out, nearest first."""
    kept = listed_scene(domain).offers
    whole = listed_scene(without_nearest(domain), nearest_first=True).offers.values()
    return {
        role: [offer.target.name for offer in offers[len(kept[role]) :]]
        for role, offers in zip(kept, whole, strict=True)
        if len(offers) > len(kept[role])
    }


def without_nearest(domain: Domain) -> Domain:
    """`domain` with every listed candidate on offer."""

    def uncapped() -> Domain:
        actions = {name: replace(each, nearest=None) for name, each in domain.actions.items()}
        goals = {name: replace(each, nearest=None) for name, each in domain.goals.items()}
        return replace(domain, actions=actions, goals=goals)

    return domain.memo.keep(without_nearest, uncapped) if capped_roles(domain) else domain

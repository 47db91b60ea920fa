"""Works out which targets an action or a goal was not allowed to use in a decision, and why."""

import math
from collections.abc import Iterator
from dataclasses import replace

from goap.model.candidates import CandidateSet
from goap.model.declarations import Action, Goal
from goap.model.domain import Domain
from goap.model.targets import Target, variant_name


def beyond_nearest(candidates: CandidateSet, declared: Action | Goal) -> list[Target]:
    """Return the targets that the `nearest` of an action or a goal left out, best first."""
    is_action = isinstance(declared, Action)
    if declared.name not in (candidates.capped_actions if is_action else candidates.capped_goals):
        return []
    offered, dropped = _offered_names(candidates, declared), []
    for kind in declared.target:
        ranked = sorted(_not_blocked(candidates, kind), key=lambda t: _rank(candidates, t))
        kept = [at for at, target in enumerate(ranked) if target.name in offered]
        if kept and len(kept) == declared.nearest:
            dropped += ranked[kept[-1] + 1 :]
    return dropped


def without_caps(domain: Domain, candidates: CandidateSet) -> CandidateSet:
    """Return a copy of `candidates` that also offers the targets that `nearest` left out."""
    actions, goals = dict(candidates.actions), dict(candidates.goals)
    for declared in domain.actions_and_goals:
        if dropped := beyond_nearest(candidates, declared):
            offers = actions if isinstance(declared, Action) else goals
            offers[declared.name] = [*offers[declared.name], *dropped]
    none = frozenset[str]()
    return replace(candidates, actions=actions, goals=goals, capped_actions=none, capped_goals=none)


def refused_variants(domain: Domain, candidates: CandidateSet) -> frozenset[str]:
    """Return the variants that the game left out, by a validator, a provider or a back-off."""
    refused: list[str] = []
    for declared in (each for each in domain.actions_and_goals if each.target):
        known = _offered_names(candidates, declared)
        known.update(target.name for target in beyond_nearest(candidates, declared))
        targets = (t for kind in declared.target for t in _not_blocked(candidates, kind))
        refused += (variant_name(declared.name, t.name) for t in targets if t.name not in known)
    return frozenset(refused)


def _offered_names(candidates: CandidateSet, declared: Action | Goal) -> set[str]:
    offers = candidates.actions if isinstance(declared, Action) else candidates.goals
    return {target.name for target in offers.get(declared.name, ())}


def _not_blocked(candidates: CandidateSet, kind: str) -> Iterator[Target]:
    blocked = {each.target for each in candidates.blocked if each.kind == kind}
    return (t for t in candidates.targets.get(kind, {}).values() if t.name not in blocked)


def _rank(candidates: CandidateSet, target: Target) -> tuple[bool, float]:
    length = target.attribute("distance", candidates.position)
    is_reserved = target.name in candidates.penalties
    return is_reserved, length if isinstance(length, int | float) else math.inf

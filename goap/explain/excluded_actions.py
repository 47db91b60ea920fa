"""Explains why an action took no part in a search: it was left out, or it had no target."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Final, NamedTuple

from goap.compiler.grounding import ground_listed
from goap.model.declarations import Action, in_group
from goap.model.domain import Domain
from goap.model.targets import BARRED, BlockedCandidate, split_variant

_MAX_NAMED: Final = 4


class RuntimeExclusions(NamedTuple):
    """The candidates and actions that an agent could not use, for reasons only its game knew."""

    blocked: Sequence[BlockedCandidate]
    """The candidates that other agents had reserved. A recorded problem does not list them."""
    restrictions: Mapping[str, str]
    """Why each action or variant was not available, such as `cooling down`."""


def why_excluded(
    domain: Domain, goal: str, action: str, game: RuntimeExclusions | None = None
) -> str:
    """Return why the search for `goal` could not use `action`: `only in the mode Danger`."""
    wanted, declared = domain.goal(goal), domain.action(action)
    having = (mode for mode in domain.modes if wanted.name not in domain.excluded_by_mode(mode)[1])
    if declared.name in domain.excluded_by_mode(domain.mode or next(having, None))[0]:
        modes = [mode.name for mode in domain.modes.values() if declared.name in mode.actions]
        return f"only in the mode {' or '.join(modes)}"
    if wanted.within and not in_group(declared.group, wanted.within):
        return f"outside the group {wanted.within}"
    return (game and game.restrictions.get(declared.name)) or "switched off"


def why_no_target(domain: Domain, action: Action, game: RuntimeExclusions | None = None) -> str:
    """Return why `action` has no candidate at all: `every Wreck is claimed: ferry by Bo`."""
    kinds, claimed = " or ".join(action.target), _claimed_candidates(domain, action, game)
    restricted = [
        f"{target} is {reason}"
        for name, reason in (game.restrictions.items() if game else ())
        if (target := split_variant(name, {action.name: action})[1])
    ]
    if claimed and not restricted:
        return f"every {kinds} is claimed: {format_first_few(map(_format_claim, claimed))}"
    reasons = [*restricted, *(_format_claim(each, " is claimed") for each in claimed)]
    return f"no {kinds} is on offer" + (f": {format_first_few(reasons)}" if reasons else "")


def why_target_missing(
    domain: Domain, action: Action, target: str, game: RuntimeExclusions | None = None
) -> str:
    """Return why `action` has no variant for `target`. Empty if the target is of another kind."""
    for claim in _claimed_candidates(domain, action, game):
        if claim.target == target:
            return _format_claim(claim, " is claimed")
    kinds = {kind for kind, some in domain.targets.items() if target in some}
    kinds.update(each.kind for each in (game.blocked if game else ()) if each.target == target)
    if kinds and kinds.isdisjoint(action.target):
        return ""
    offered = sum(domain.action(name) is action for name in ground_listed(domain).actions)
    if action.nearest and offered >= action.nearest and (kinds or game):
        return f"{target} is not within its `nearest: {action.nearest}`"
    return f"{target} is not on offer"


def format_first_few(parts: Iterable[str], separator: str = ", ") -> str:
    """Join the first few of `parts`, followed by a count of the rest."""
    names = list(parts)
    more = [f"{len(names) - _MAX_NAMED:,} more"] if len(names) > _MAX_NAMED else []
    return separator.join([*names[:_MAX_NAMED], *more])


def _claimed_candidates(
    domain: Domain, action: Action, game: RuntimeExclusions | None
) -> list[BlockedCandidate]:
    """Return the candidates that `action` may not use because other agents have reserved them."""
    listed = (
        BlockedCandidate(name, kind)
        for kind, rule in domain.reserve.items()
        for name in domain.targets.get(kind, ())
        if rule.penalty == BARRED and domain.claims.get(name, 0) >= rule.capacity
    )
    reported = game.blocked if game else ()
    return [each for each in (*reported, *listed) if each.kind in action.target]


def _format_claim(claim: BlockedCandidate, verb: str = "") -> str:
    holders = f" by {format_first_few(claim.holders, ' and ')}" if claim.holders else ""
    return f"{claim.target}{verb}{holders}"

"""Why an action took no part in a search: it was left out, or it had no target."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Final, NamedTuple

from goap.compiler.grounding import ground_listed
from goap.model.declarations import Action, in_group
from goap.model.domain import Domain
from goap.model.targets import BARRED, BlockedCandidate, split_variant

_MOST_NAMED: Final = 4


class RuntimeExclusions(NamedTuple):
    """What only the game knew of a decision. Its domain then lists just the targets on offer."""

    blocked: Sequence[BlockedCandidate]
    restrictions: Mapping[str, str]
    """By action or variant, what barred it: `cooling down`."""


def why_excluded(
    domain: Domain, goal: str, action: str, game: RuntimeExclusions | None = None
) -> str:
    """Of an action that the search for `goal` was not allowed: `only in the mode Danger`."""
    wanted, declared = domain.goal(goal), domain.action(action)
    having = (mode for mode in domain.modes if wanted.name not in domain.excluded_by_mode(mode)[1])
    if declared.name in domain.excluded_by_mode(domain.mode or next(having, None))[0]:
        homes = [mode.name for mode in domain.modes.values() if declared.name in mode.actions]
        return f"only in the mode {' or '.join(homes)}"
    if wanted.within and not in_group(declared.group, wanted.within):
        return f"outside the group {wanted.within}"
    return (game and game.restrictions.get(declared.name)) or "switched off"


def why_no_target(domain: Domain, action: Action, game: RuntimeExclusions | None = None) -> str:
    """Of an action that has no variant: `every Wreck is claimed: galleon by Ama, ferry by Bo`."""
    kinds, claimed = " or ".join(action.target), _claimed(domain, action, game)
    resting = [
        f"{target} is {bar}"
        for name, bar in (game.restrictions.items() if game else ())
        if (target := split_variant(name, {action.name: action})[1])
    ]
    if claimed and not resting:
        return f"every {kinds} is claimed: {format_first_few(map(_held, claimed))}"
    reasons = [*resting, *(_held(each, " is claimed") for each in claimed)]
    return f"no {kinds} is on offer" + (f": {format_first_few(reasons)}" if reasons else "")


def why_target_missing(
    domain: Domain, action: Action, target: str, game: RuntimeExclusions | None = None
) -> str:
    """Why `action` has no variant for `target`; nothing if that is of a kind it does not take."""
    if claim := next((c for c in _claimed(domain, action, game) if c.target == target), None):
        return _held(claim, " is claimed")
    kinds = {kind for kind, some in domain.targets.items() if target in some}
    kinds.update(each.kind for each in (game.blocked if game else ()) if each.target == target)
    if kinds and kinds.isdisjoint(action.target):
        return ""
    offered = sum(domain.action(name) is action for name in ground_listed(domain).actions)
    if action.nearest and offered >= action.nearest and (kinds or game):
        return f"{target} is not within its `nearest: {action.nearest}`"
    return f"{target} is not on offer"


def _claimed(
    domain: Domain, action: Action, game: RuntimeExclusions | None
) -> list[BlockedCandidate]:
    in_file = (
        BlockedCandidate(name, kind)
        for kind, rule in domain.reserve.items()
        for name in domain.targets.get(kind, ())
        if rule.penalty == BARRED and domain.claims.get(name, 0) >= rule.capacity
    )
    reported = game.blocked if game else ()
    return [each for each in (*reported, *in_file) if each.kind in action.target]


def _held(claim: BlockedCandidate, verb: str = "") -> str:
    return (
        claim.target
        + verb
        + (f" by {format_first_few(claim.holders, ' and ')}" if claim.holders else "")
    )


def format_first_few(parts: Iterable[str], joint: str = ", ") -> str:
    """The first few of `parts`, and a count of the rest."""
    names = list(parts)
    more = [f"{len(names) - _MOST_NAMED:,} more"] if len(names) > _MOST_NAMED else []
    return joint.join([*names[:_MOST_NAMED], *more])

"""Explains why an action took no part in a search: it was left out, or it had no target."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Final, NamedTuple

from goap.expr.printer import to_source
from goap.expr.terms import COMPARISONS, Op, Ref, TargetRead, Term, leaves
from goap.expr.values import Kind, UndefinedError
from goap.model.candidates import CandidateSet
from goap.model.declarations import Action, in_group
from goap.model.domain import Domain
from goap.model.state import Context, State
from goap.model.targets import BlockedCandidate, split_variant, variant_name
from goap.search.context import mode_of
from goap.search.goal_queries import describe_unmet
from goap.search.offers import beyond_nearest
from goap.search.result import format_rounded

_MAX_NAMED: Final = 4


class RuntimeExclusions(NamedTuple):
    """The candidates and actions that an agent could not use, for reasons only its game knew."""

    blocked: Sequence[BlockedCandidate]
    """The candidates that other agents had reserved, with the names of those agents."""
    restrictions: Mapping[str, str]
    """Why each action or variant was not available, such as `cooling down`."""


def why_excluded(
    domain: Domain, goal: str, action: str, game: RuntimeExclusions | None = None
) -> str:
    """Return why the search for `goal` could not use `action`: `only in the mode Danger`."""
    wanted, declared = domain.goal(goal), domain.action(action)
    if declared.name in domain.excluded_by_mode(mode_of(domain, wanted.name))[0]:
        modes = [mode.name for mode in domain.modes.values() if declared.name in mode.actions]
        return f"only in the mode {' or '.join(modes)}"
    if wanted.within and not in_group(declared.group, wanted.within):
        return f"outside the group {wanted.within}"
    return (game and game.restrictions.get(declared.name)) or "switched off"


def why_no_target(
    candidates: CandidateSet, action: Action, game: RuntimeExclusions | None = None
) -> str:
    """Return why `action` has no candidate at all: `every Wreck is claimed: ferry by Bo`."""
    kinds, claimed = " or ".join(action.target), _claimed_candidates(candidates, action, game)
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
    candidates: CandidateSet, action: Action, target: str, game: RuntimeExclusions | None = None
) -> str:
    """Return why `target` is not a candidate of `action`. Empty if it is of another kind."""
    for claim in _claimed_candidates(candidates, action, game):
        if claim.target == target:
            return _format_claim(claim, " is claimed")
    kinds = {kind for kind, some in candidates.targets.items() if target in some}
    kinds.update(each.kind for each in (game.blocked if game else ()) if each.target == target)
    if kinds and kinds.isdisjoint(action.target):
        return ""
    if game and (reason := game.restrictions.get(variant_name(action.name, target))):
        return f"{target} is {reason}"
    if any(each.name == target for each in beyond_nearest(candidates, action)):
        return f"{target} is not within its `nearest: {action.nearest}`"
    return f"{target} is not on offer"


def describe_no_match(candidates: CandidateSet, action: Action, condition: Term) -> str:
    """Return text that says no candidate meets a condition: `no Tree has logs >= 1`."""
    kinds = " or ".join(action.target)
    if any(each.kind in action.target for each in candidates.blocked):
        kinds = f"unclaimed {kinds}"
    if action.name in candidates.capped_actions:
        kinds += " that `nearest` keeps"
    source = to_source(condition)
    if (
        isinstance(condition, Op)
        and condition.operator in COMPARISONS
        and source.startswith("target.")
    ):
        return f"no {kinds} has {source.removeprefix('target.')}"
    return f"no {kinds} meets `{source}`"


def describe_failed(condition: Term, state: State, context: Context) -> str:
    """Return a failed condition with the values that it reads: `needs target.logs >= 1, is 0`."""
    attributes = {x: None for x in leaves(condition) if isinstance(x, TargetRead) and x.attribute}
    if not attributes or all(each.type.kind is Kind.BOOL for each in attributes):
        return (
            describe_unmet(condition, state) if not attributes else f"needs {to_source(condition)}"
        )
    try:
        values = {
            to_source(x): state.evaluate(x, context)
            for x in leaves(condition)
            if x in attributes or isinstance(x, Ref)
        }
    except UndefinedError as error:
        facts = (end for each in attributes for end in each.ends if isinstance(end, Ref))
        unset = next((f"{fact.name} is none" for fact in facts if state[fact.name] is None), error)
        return f"needs {to_source(condition)}, but {unset}"
    if len(values) == 1:
        return f"needs {to_source(condition)}, is {format_rounded(*values.values())}"
    shown = [f"{name} is {format_rounded(value)}" for name, value in values.items()][:_MAX_NAMED]
    return ", ".join((f"needs {to_source(condition)}", *shown))


def format_first_few(parts: Iterable[str], separator: str = ", ") -> str:
    """Join the first few of `parts`, followed by a count of the rest."""
    names = list(parts)
    more = [f"{len(names) - _MAX_NAMED:,} more"] if len(names) > _MAX_NAMED else []
    return separator.join([*names[:_MAX_NAMED], *more])


def _claimed_candidates(
    candidates: CandidateSet, action: Action, game: RuntimeExclusions | None
) -> list[BlockedCandidate]:
    """Return the candidates that `action` may not use because other agents have reserved them."""
    blocked = {each[:2]: each for each in (*candidates.blocked, *(game.blocked if game else ()))}
    return [each for each in blocked.values() if each.kind in action.target]


def _format_claim(claim: BlockedCandidate, verb: str = "") -> str:
    holders = f" by {format_first_few(claim.holders, ' and ')}" if claim.holders else ""
    return f"{claim.target}{verb}{holders}"

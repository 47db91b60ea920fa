"""Finds what an edit merely renamed, so that a recording can be compared with it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import fields, replace
from itertools import product
from typing import Any, Final, NamedTuple, TypeVar

from goap.formats.document import to_document
from goap.model.actions import Action
from goap.model.callables import swapped
from goap.model.domain import Domain
from goap.model.facts import FactSpec
from goap.model.goals import Goal
from goap.model.modes import Mode, ModeTransition
from goap.model.terms import Callback, Lookup, Ref

T = TypeVar("T", FactSpec, Action, Goal, Mode)

_LEAST_LIKENESS: Final = 0.5
"""The share of their uses that a removed and an added fact must have in common."""
_NOT_COMPARED: Final = "description", "group", "use", "with", "transitions"


class Renaming(NamedTuple):
    domain: Domain
    """The edited domain, with the old names."""
    names: tuple[tuple[str, str], ...]
    """Each old name with its new one."""


def with_old_names(old: Domain, edited: Domain) -> Renaming:
    """Pair what `edited` removes with what it adds.

    Facts pair up if they have one type and are used in the same places. Actions, goals and modes
    pair up if all else about them is the same.
    """
    # The entry holds `old`, so that its id is not used again.
    return edited.memo.keep((Renaming, id(old)), lambda: (old, _renaming(old, edited)))[1]


def _renaming(old: Domain, edited: Domain) -> Renaming:
    facts = _pairs(old.facts, edited.facts, _fact_likeness(old, edited))
    edited = _with_facts(edited, facts) if facts else edited
    actions = _pairs(old.actions, edited.actions, _sameness(old, edited, "actions"))
    goals = _pairs(old.goals, edited.goals, _sameness(old, edited, "goals"))
    edited = _with_actions_and_goals(edited, actions, goals) if actions or goals else edited
    modes = _pairs(old.modes, edited.modes, _sameness(old, edited, "modes"))
    edited = _with_modes(edited, modes) if modes else edited
    names = ((was, now) for each in (facts, actions, goals, modes) for now, was in each.items())
    return Renaming(edited, tuple(names))


def _pairs(
    old: Mapping[str, T], new: Mapping[str, T], likeness: Callable[[str, str], float]
) -> dict[str, str]:
    """The old name for each new one. The most alike pair up first, and equals in their order."""
    removed, added = [n for n in old if n not in new], [n for n in new if n not in old]
    scores = {pair: likeness(*pair) for pair in product(removed, added)}
    found: dict[str, str] = {}
    for was, now in sorted(scores, key=lambda pair: -scores[pair]):
        if scores[was, now] >= _LEAST_LIKENESS and now not in found and was not in found.values():
            found[now] = was
    return found


def _fact_likeness(old: Domain, new: Domain) -> Callable[[str, str], float]:
    before, after = _uses(old), _uses(new)

    def likeness(was: str, now: str) -> float:
        if old.facts[was].type != new.facts[now].type:
            return 0
        every = before[was] | after[now]
        return len(before[was] & after[now]) / len(every) if every else _LEAST_LIKENESS

    return likeness


def _uses(domain: Domain) -> defaultdict[str, set[Hashable]]:
    """For each fact, where it occurs. A place counts once by name and once by position, so that
    it is still half the same if its owner was renamed or moved.
    """
    uses: defaultdict[str, set[Hashable]] = defaultdict(set)
    for section in ("facts", "actions", "goals", "modes"):
        for at, (name, item) in enumerate(getattr(domain, section).items()):
            for key in (each.name for each in fields(item)):
                for number, ref in enumerate(_refs_in(getattr(item, key))):
                    uses[ref.name] |= {(section, owner, key, number) for owner in (name, at)}
    return uses


def _refs_in(value: object) -> list[Ref]:
    found: list[Ref] = []

    def note(ref: Ref) -> Ref:
        found.append(ref)
        return ref

    swapped(value, note, (Ref,))
    return found


def _sameness(old: Domain, new: Domain, section: str) -> Callable[[str, str], float]:
    def body(domain: Domain, name: str) -> dict[str, Any]:
        keys = domain.memo.keep(_sameness, lambda: to_document(domain))[section][name]
        return {key: value for key, value in keys.items() if key not in _NOT_COMPARED}

    return lambda was, now: body(old, was) == body(new, now)


def _renamed(items: Mapping[str, T], names: Mapping[str, str]) -> dict[str, T]:
    return {names.get(n, n): replace(item, name=names.get(n, n)) for n, item in items.items()}


def _with_facts(domain: Domain, names: Mapping[str, str]) -> Domain:
    def rename(value: Any) -> Any:
        return swapped(value, swap, (Ref, Callback, Lookup))

    def swap(leaf: Ref | Callback) -> Ref | Callback:
        if isinstance(leaf, Ref):
            return replace(leaf, name=names.get(leaf.name, leaf.name))
        reads = leaf.reads and tuple(names.get(name, name) for name in leaf.reads)
        if isinstance(leaf, Lookup):
            return replace(leaf, reads=reads, ends=rename(leaf.ends))
        return replace(leaf, reads=reads, stand_in=rename(leaf.stand_in))

    renamed: Domain = rename(replace(domain, scenarios={}, tests={}))
    return replace(renamed, facts=_renamed(renamed.facts, names))


def _with_actions_and_goals(
    domain: Domain, actions: Mapping[str, str], goals: Mapping[str, str]
) -> Domain:
    modes = {
        name: replace(
            mode,
            actions=tuple(actions.get(each, each) for each in mode.actions),
            goals=tuple(goals.get(each, each) for each in mode.goals),
        )
        for name, mode in domain.modes.items()
    }
    return replace(
        domain,
        actions=_renamed(domain.actions, actions),
        goals=_renamed(domain.goals, goals),
        modes=modes,
    )


def _with_modes(domain: Domain, names: Mapping[str, str]) -> Domain:
    def swap(transition: ModeTransition) -> ModeTransition:
        return replace(transition, to=names.get(transition.to, transition.to))

    renamed: Domain = swapped(domain, swap, (ModeTransition,))
    first = domain.mode and names.get(domain.mode, domain.mode)
    return replace(renamed, modes=_renamed(renamed.modes, names), mode=first)

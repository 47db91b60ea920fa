"""Asks the game for its targets: all the candidates of a decision, or one target again."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice
from typing import Final

from goap.agent.callbacks import call, callback_error
from goap.agent.compiled_brain import Provider, TargetSource
from goap.agent.context import AgentContext
from goap.errors import CallbackError, DomainError
from goap.model.candidates import CandidateSet, Supply, select_candidates
from goap.model.ids import id_of, text_of
from goap.model.targets import (
    BARRED,
    MAX_CANDIDATES,
    BlockedCandidate,
    Point,
    Target,
    TargetParameter,
)

MAX_AGE: Final = 0.25
"""How many seconds old a target's values may be, if reading them takes an extra provider call."""


@dataclass(slots=True, eq=False)
class TrackedTarget:
    """A target that is read again as time passes. `target` has the last values that were read."""

    source: TargetSource
    target: Target
    read_at: float = -math.inf


class TargetTracker(Mapping[str, Target]):
    """Reads single targets as they are now. It calls a provider at most once in a tick.

    As a mapping, it finds any target by name. One that is gone keeps its last values.
    """

    __slots__ = ("_agent", "_by_name", "_listed_at", "_listings", "_tracked")

    def __init__(self, agent: AgentContext) -> None:
        self._agent = agent
        self._tracked: dict[tuple[TargetSource, str], TrackedTarget] = {}
        self._by_name: dict[str, TrackedTarget] = {}
        self._listings: dict[Provider, dict[Hashable, Target]] = {}
        """What each provider gave at the time `_listed_at`, by the game's ids."""
        self._listed_at = -math.inf

    def __getitem__(self, name: str) -> Target:
        tracked = self.find(name)
        if tracked is None:
            raise KeyError(name)
        return self.read(tracked, MAX_AGE)

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self._by_name)

    def track(self, source: TargetSource, target: Target) -> TrackedTarget:
        """Start to track a target, unless it is tracked already."""
        tracked = self._tracked.setdefault((source, target.name), TrackedTarget(source, target))
        self._by_name.setdefault(target.name, tracked)
        return tracked

    def find(self, name: object) -> TrackedTarget | None:
        """Return the target with this name, of whichever kind has one."""
        if not isinstance(name, str):
            return None
        for source in () if name in self._by_name else self._agent.brain.sources:
            if target := self._look_up(source, name):
                return self.track(source, target)
        return self._by_name.get(name)

    def expire(self) -> None:
        """Forget what has been read in this tick, because the game may have changed since."""
        self._listed_at = -math.inf
        for tracked in self._tracked.values():
            tracked.read_at = -math.inf

    def is_valid(self, tracked: TrackedTarget) -> bool:
        """Return True if the game's `valid` accepts a target or, without one, it is still listed.

        Any new values that come with the answer are kept.
        """
        (kind, provider), name = tracked.source, tracked.target.name
        if provider is None or provider.valid is None:
            answer: object = self._look_up(tracked.source, name)
        else:
            answer = _ask_validator(self._agent.owner, kind, provider, tracked.target)
        if isinstance(answer, Target) and text_of(answer.name) == name:
            tracked.target, tracked.read_at = _named(answer, name), self._agent.stream.t
        return bool(answer)

    def read(self, tracked: TrackedTarget, max_age: float = 0.0) -> Target:
        """Return a target's current values.

        If its validator does not return them, they may be up to `max_age` seconds old.
        """
        provider, t = tracked.source.provider, self._agent.stream.t
        if provider is None or tracked.read_at < t:
            self.is_valid(tracked)
        if tracked.read_at < t - max_age:
            found = self._look_up(tracked.source, tracked.target.name)
            tracked.target, tracked.read_at = found or tracked.target, t
        return tracked.target

    def _look_up(self, source: TargetSource, name: str) -> Target | None:
        agent, (kind, provider) = self._agent, source
        if provider is None:
            return provided_targets(agent, source).get(name)
        if self._listed_at != agent.stream.t:
            self._listings, self._listed_at = {}, agent.stream.t
        try:
            if (listing := self._listings.get(provider)) is None:
                # This runs in every tick, so it skips the checks of `_ask_provider`.
                listing = {each.name: each for each in provider.provide(agent.owner)}
                self._listings[provider] = listing
            found = listing.get(id_of(name))
            if found is None:
                found = next((each for id_, each in listing.items() if text_of(id_) == name), None)
            return found and _named(found, name)
        except BaseException as error:
            raise callback_error(f"the provider of {kind}", error) from error


@dataclass(frozen=True, eq=False)
class LiveCandidates(CandidateSet):
    """The targets for expressions that are evaluated outside a search. Each is read on demand."""

    live: Mapping[str, Target] = field(default_factory=dict)

    @classmethod
    def of(
        cls, agent: AgentContext, live: Mapping[str, Target], penalties: Mapping[str, float]
    ) -> "LiveCandidates":
        measure = agent.measure if agent.brain.config.travel.distance else None
        distances: dict[tuple[Point, Point], float] | None = None if measure is None else {}
        return cls(
            agent.position(), penalties=penalties, distances=distances, measure=measure, live=live
        )

    @cached_property
    def known(self) -> Mapping[str, Target]:
        return self.live


def collect_candidates(agent: AgentContext, excluded: frozenset[str]) -> CandidateSet:
    """Ask each provider once, and return the candidates of every action and goal.

    The variants that are named in `excluded` are left out.
    """
    brain, position = agent.brain, agent.position()
    supplies = {source: _supply(agent, source) for source in brain.sources}
    _check_shared_names(agent, supplies)

    def taken(kind: str) -> list[str]:
        reserved, claims = agent.crowd.reservations.targets, brain.domain.claims
        offered = (each.targets.keys() for source, each in supplies.items() if source.kind == kind)
        names = (name for keys in offered for name in (keys & reserved) | (keys & claims.keys()))
        return [name for name in names if is_taken(agent, kind, name)]

    def supply(parameter: TargetParameter) -> Supply:
        return supplies[brain.providers[parameter]]

    def select() -> CandidateSet:
        try:
            return select_candidates(brain.domain, position, supply, taken, excluded)
        except DomainError as error:
            raise CallbackError(str(error)) from None

    candidates = call("reading the targets", select)
    if brain.passive_sources:
        others = {source.kind: supplies[source].targets for source in brain.passive_sources}
        candidates = replace(candidates, targets={**candidates.targets, **others})
    if brain.config.travel.distance:
        candidates = replace(candidates, distances={}, measure=agent.measure)
    return candidates


def count_targets(candidates: CandidateSet | None) -> int:
    return 0 if candidates is None else sum(map(len, candidates.targets.values()))


def lacking_candidates(agent: AgentContext, candidates: CandidateSet) -> list[TargetParameter]:
    """Return the target parameters of the actions and goals that have no candidate."""
    return [
        each
        for each in agent.brain.providers
        if not (candidates.goals if each.is_goal else candidates.actions)[each.declaration.name]
    ]


def has_usable_target(agent: AgentContext, source: TargetSource) -> bool:
    """Return True if some target from `source` is valid, and not barred by reservations."""
    rule, (targets, is_valid) = agent.brain.domain.reserve.get(source.kind), _supply(agent, source)
    return any(
        not (rule and rule.penalty == BARRED and is_taken(agent, source.kind, name))
        and (is_valid is None or is_valid(target))
        for name, target in targets.items()
    )


def provided_targets(agent: AgentContext, source: TargetSource) -> Mapping[str, Target]:
    """Return the targets of a kind by name: from its provider, or else from the domain's list."""
    kind, provider = source
    if provider is None:
        return agent.crowd.listed_targets.current(agent.brain.base, kind)
    return call(f"the provider of {kind}", _ask_provider, agent.owner, kind, provider)


def is_taken(agent: AgentContext, kind: str, target: str) -> bool:
    """Return True if as many other agents have reserved `target` as its kind allows."""
    domain = agent.brain.domain
    capacity = domain.reserve[kind].capacity
    others = agent.crowd.reservations.other_holders(target, agent.name, agent.stream.t, capacity)
    return len(others) + domain.claims.get(target, 0) >= capacity


def with_holders(
    agent: AgentContext, blocked: Iterable[BlockedCandidate]
) -> tuple[BlockedCandidate, ...]:
    """Return the blocked candidates, each with the names of the agents that have reserved it."""
    holders = partial(agent.crowd.reservations.other_holders, agent=agent.name, t=agent.stream.t)
    return tuple([BlockedCandidate(target, kind, holders(target)) for target, kind, _ in blocked])


def _supply(agent: AgentContext, source: TargetSource) -> Supply:
    targets, (kind, provider) = provided_targets(agent, source), source
    if provider is None or provider.valid is None:
        return Supply(targets)
    return Supply(targets, lambda each: bool(_ask_validator(agent.owner, kind, provider, each)))


def _ask_provider(owner: object, kind: str, provider: Provider) -> dict[str, Target]:
    found: dict[str, Target] = {}
    for given in islice(provider.provide(owner), MAX_CANDIDATES + 1):
        if not isinstance(given, Target):
            raise TypeError(f"it gave {type(given).__name__}, not goap.Target")
        target = given if type(given.name) is str else given.with_name(text_of(given.name))
        first = found.setdefault(target.name, target)
        if first is not target and (first.thing is not target.thing or first != target):
            raise CallbackError(f"the provider of {kind} gave two targets named '{target.name}'")
    if len(found) > MAX_CANDIDATES:
        limit = f"a decision takes at most {MAX_CANDIDATES:,} targets"
        raise CallbackError(f"{limit}, but the provider of {kind} gave more")
    return found


def _ask_validator(owner: object, kind: str, provider: Provider, target: Target) -> Target | bool:
    """Return the target as it is now, if the validator gives that, or else whether it is valid."""
    assert provider.valid is not None
    try:
        answer = provider.valid(owner, target.with_game_id())
        return answer if isinstance(answer, Target) else bool(answer)
    except BaseException as error:
        raise callback_error(f"the validator of {kind}", error) from error


def _named(target: Target, name: str) -> Target:
    """Return a target from the game with the text of its id as its name."""
    return target if type(target.name) is str else target.with_name(name)


def _check_shared_names(agent: AgentContext, supplies: Mapping[TargetSource, Supply]) -> None:
    """Raise `CallbackError` if one name means two places, and the domain could confuse them."""
    known: dict[str, Target] = {}
    kinds: list[str] = []
    for (kind, _), (targets, _) in supplies.items() if len(supplies) > 1 else ():
        shared = known.keys() & targets.keys()
        if shared and (kind in kinds or agent.brain.needs_unique_names(kind)):
            for name in sorted(shared):
                places = {targets[name].position, known[name].position}
                if len(places) > 1 and None not in places:
                    fault = f"two targets in different places are named '{name}'"
                    advice = f"give each its own name, such as ('{kind}', {name})"
                    raise CallbackError(f"{fault}; {advice}")
        known.update(targets)
        kinds.append(kind)

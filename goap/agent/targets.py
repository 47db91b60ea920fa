"""Live targets: the candidates for a goal selection, and the targets of a running plan."""

import math
from collections.abc import Iterable, Mapping
from functools import partial
from typing import NamedTuple

from goap.agent.callbacks import call, callback_error
from goap.agent.compiled_brain import Provider
from goap.agent.context import AgentContext
from goap.agent.events import ClaimsChanged
from goap.errors import CallbackError
from goap.expr.values import MAX_FLOAT, Kind, Value
from goap.model.declarations import Action, Goal
from goap.model.ids import id_of, text_of
from goap.model.targets import (
    BARRED,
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


class _PlannedTarget(NamedTuple):
    """The target of one step, or of the goal."""

    kind: str
    provider: Provider | None
    target: Target
    was_taken: bool
    """True if others had already reserved it, so the plan's cost includes the penalty."""


class PlanTargets:
    """The targets of one plan: their positions, whether they are valid, and their reservations."""

    __slots__ = ("_agent", "_by_step", "_named", "_needed")

    def __init__(self, agent: AgentContext, plan: Plan, candidates: CandidateSet) -> None:
        domain, goal, known = agent.brain.domain, plan.goal or "", candidates.known
        found = [_find_target(agent, step, domain.action(step), candidates) for step in plan.steps]
        found.append(_find_target(agent, goal, domain.goal(goal), candidates))
        self._agent = agent
        self._by_step = tuple(found[found.index(each)] for each in found)
        """One for each step, and last the goal's. Equal targets are the same object."""
        self._needed = self._needed_from(0)
        names = (*agent.facts.state.row, *agent.brain.named_targets)
        self._named = tuple(known[str(name)] for name in names if name in known)
        """The targets that a fact or a `distance(...)` names, whose positions may be needed."""

    def target(self, index: int) -> Target | None:
        """Return the target of the step at `index`, or of the goal at -1."""
        planned = self._by_step[index]
        return planned.target if planned else None

    def locate(self, name: Value) -> Point:
        """Return the position of the named target, or the agent's own if it has none."""
        known = (*(each.target for each in self._by_step if each), *self._named)
        points = (target.position for target in known if target.name == name)
        return next(points, None) or self._agent.position()

    def first_invalid(self, ignored: Target | None) -> str | None:
        """Return the name of the first target that is still needed, but is gone or invalid."""
        for kind, provider, target, _ in self._needed:
            if target is not ignored and not _is_valid(self._agent, kind, provider, target):
                return target.name
        return None

    def are_free(self) -> bool:
        """Return False if another agent has reserved one of the targets since the search."""
        rules = self._agent.brain.domain.reserve
        return all(
            was_taken or not _is_taken(self._agent, target.name, rules[kind].capacity)
            for kind, _, target, was_taken in self._needed
            if kind in rules
        )

    def reserve(self) -> None:
        """Reserve every target whose kind has a `reserve` rule in the domain."""
        agent, rules = self._agent, self._agent.brain.domain.reserve
        for kind, _, target, _ in self._needed:
            if rule := rules.get(kind):
                agent.crowd.reservations.add(target.name, agent.name, agent.stream.t, rule.timeout)
        if rules and agent.stream.subscribers and (reservations := self.reservations()):
            agent.report(ClaimsChanged, reservations)

    def reservations(self) -> dict[str, float | None]:
        """Return the targets that the agent has reserved, each with the time of its timeout."""
        names = [each.target.name for each in self._needed]
        return self._agent.crowd.reservations.timeouts(names, self._agent.name)

    def release(self, index: int | None = None) -> None:
        """Release the targets that are not needed from the step at `index` on; by default, all."""
        before, self._needed = self._needed, () if index is None else self._needed_from(index)
        agent, released = self._agent, False
        for name in {each.target.name for each in before} - {n.target.name for n in self._needed}:
            released |= agent.crowd.reservations.release(name, agent.name)
        if released and agent.stream.subscribers:
            agent.report(ClaimsChanged, self.reservations())

    def _needed_from(self, index: int) -> tuple[_PlannedTarget, ...]:
        return tuple({id(each): each for each in self._by_step[index:] if each}.values())


def collect_candidates(agent: AgentContext, excluded: frozenset[str]) -> CandidateSet:
    """Ask each provider once, and return the candidates for every target parameter.

    The variants that are named in `excluded` are left out.
    """
    position, domain = agent.position(), agent.brain.domain
    known: dict[str, Target] = {}
    blocked: dict[str, BlockedCandidate] = {}
    rankings: dict[tuple[str, Provider | None], list[Candidate]] = {}
    candidates, capped, is_taken = {}, [], partial(_is_taken, agent)
    for parameter, provider in agent.brain.providers.items():
        kind = parameter.kind
        ranked = rankings.get((kind, provider))
        if ranked is None:
            targets = provided_targets(agent, kind, provider)
            if known and not known.keys().isdisjoint(targets):
                _check_shared_names(agent, kind, targets, rankings, known)
            known.update(targets)
            ranked = rank_candidates(targets.values(), position, domain.reserve.get(kind), is_taken)
            rankings[kind, provider] = ranked
            if len(ranked) < len(targets):
                free = {each.target.name for each in ranked}
                blocked |= {n: BlockedCandidate(n, kind) for n in targets if n not in free}
        candidates[parameter] = kept = _best_usable(agent, parameter, provider, ranked, excluded)
        if len(kept) == parameter.declaration.nearest and kept[-1] is not ranked[-1]:
            capped.append(parameter)
    for listed in domain.targets.values() if agent.brain.named_targets else ():
        known = {**listed, **known}
    return CandidateSet(position, candidates, known, tuple(blocked.values()), frozenset(capped))


def has_usable_target(agent: AgentContext, kind: str, provider: Provider | None) -> bool:
    """Return True if some target of this kind is valid, and not barred by reservations."""
    rule = agent.brain.domain.reserve.get(kind)
    return any(
        not (rule and rule.penalty == BARRED and _is_taken(agent, name, rule.capacity))
        and (provider is None or provider.valid is None or _is_valid(agent, kind, provider, target))
        for name, target in provided_targets(agent, kind, provider).items()
    )


def provided_targets(
    agent: AgentContext, kind: str, provider: Provider | None
) -> Mapping[str, Target]:
    """Return the targets of a kind by name: from its provider, or else from the domain's list."""
    if provider is None:
        return agent.brain.domain.targets.get(kind, {})
    return call(f"the provider of {kind}", _ask_provider, agent.owner, kind, provider)


def with_holders(
    agent: AgentContext, blocked: Iterable[BlockedCandidate]
) -> tuple[BlockedCandidate, ...]:
    """Return the blocked candidates, each with the names of the agents that have reserved it."""
    holders = partial(agent.crowd.reservations.other_holders, agent=agent.name, t=agent.stream.t)
    return tuple([BlockedCandidate(target, kind, holders(target)) for target, kind, _ in blocked])


def _ask_provider(owner: object, kind: str, provider: Provider) -> dict[str, Target]:
    found: dict[str, Target] = {}
    for given in provider.provide(owner):
        if not isinstance(given, Target):
            raise TypeError(f"it gave {type(given).__name__}, not goap.Target")
        target = given if type(given.name) is str else given.with_name(text_of(given.name))
        first = found.setdefault(target.name, target)
        if first is not target and (first.thing is not target.thing or first != target):
            raise CallbackError(f"the provider of {kind} gave two targets named '{target.name}'")
    return found


def _is_taken(agent: AgentContext, target: str, capacity: int) -> bool:
    """Return True if at least `capacity` other agents have reserved `target`."""
    others = agent.crowd.reservations.other_holders(target, agent.name, agent.stream.t, capacity)
    return len(others) + agent.brain.domain.claims.get(target, 0) >= capacity


def _is_valid(agent: AgentContext, kind: str, provider: Provider | None, target: Target) -> bool:
    """Ask the provider's validator; without one, test whether the provider still has `target`."""
    if provider is None:
        return True
    try:
        if provider.valid is not None:
            return bool(provider.valid(agent.owner, target.with_game_id()))
        # This runs in every tick, so it skips the checks of `_ask_provider`.
        names = [each.name for each in provider.provide(agent.owner)]
        return id_of(target.name) in names or target.name in map(text_of, names)
    except BaseException as error:
        what = "provider" if provider.valid is None else "validator"
        raise callback_error(f"the {what} of {kind}", error) from error


def _check_shared_names(
    agent: AgentContext,
    kind: str,
    targets: Mapping[str, Target],
    already_asked: Iterable[tuple[str, Provider | None]],
    known: Mapping[str, Target],
) -> None:
    """Raise `CallbackError` if one name means two places, and the domain could confuse them."""
    brain, domain = agent.brain, agent.brain.domain
    if (
        brain.named_targets
        or (kind in domain.reserve and len(domain.reserve) > 1)
        or any(other == kind for other, _ in already_asked)
        or any(kind == each.kind and len(each.declaration.target) > 1 for each in brain.providers)
        or any(fact.type.kind is Kind.TARGET for fact in domain.facts.values())
    ):
        for name, target in targets.items():
            places = {target.position, known.get(name, target).position}
            if len(places) > 1 and None not in places:
                advice = f"give each its own name, such as ('{kind}', {name})"
                raise CallbackError(f"two targets in different places are named '{name}'; {advice}")


def _best_usable(
    agent: AgentContext,
    parameter: TargetParameter,
    provider: Provider | None,
    ranked: list[Candidate],
    excluded: frozenset[str],
) -> list[Candidate]:
    """Return the first of `ranked` that are valid and not excluded, up to the limit `nearest`."""
    found: list[Candidate] = []
    user, has_validator = parameter.declaration, provider is not None and provider.valid is not None
    for candidate in ranked:
        target = candidate.target
        if fault := _attribute_fault(parameter, target):
            about = f"{parameter.kind} '{target.name}', as a target of '{user.name}'"
            raise CallbackError(f"{about}, {fault}")
        if excluded and variant_name(user.name, target.name) in excluded:
            continue
        if not has_validator or _is_valid(agent, parameter.kind, provider, target):
            found.append(candidate)
            if len(found) == user.nearest:
                break
    return found


def _attribute_fault(parameter: TargetParameter, target: Target) -> str | None:
    """Describe an attribute that `parameter` needs and `target` lacks or has out of range."""
    if missing := parameter.missing_attribute(target):
        return f"needs a '{missing}'"
    for name, type_ in parameter.attributes.items():
        value = target.attributes.get(name)
        too_large = isinstance(value, int | float) and MAX_FLOAT < abs(value) < math.inf
        if too_large and type_.kind is Kind.FLOAT:
            return f"has a '{name}' of {value}, beyond ±{MAX_FLOAT:g}"
    return None


def _find_target(
    agent: AgentContext, variant: str, user: Action | Goal, candidates: CandidateSet
) -> _PlannedTarget | None:
    """Return the candidate that a variant such as `Chop(oak)` names, or None if it names none."""
    wanted = split_variant(variant, {user.name: user})[1]
    for parameter, offered in candidates.candidates.items() if wanted is not None else ():
        for each in offered if parameter.declaration is user else ():
            if each.target.name == wanted:
                provider = agent.brain.providers[parameter]
                return _PlannedTarget(parameter.kind, provider, each.target, each.taken)
    return None

"""The targets of a running plan: their current values, their validity and their reservations."""

from collections import ChainMap
from collections.abc import Mapping
from typing import Any, cast

from goap.agent.context import AgentContext
from goap.agent.events import ClaimsChanged, TargetChanged
from goap.agent.targets import MAX_AGE, LiveCandidates, TargetTracker, TrackedTarget, is_taken
from goap.expr.values import Value
from goap.model.candidates import CandidateSet
from goap.model.declarations import Action, Goal
from goap.model.state import Context
from goap.model.targets import Target, split_variant
from goap.search.result import Plan


class PlanTargets:
    """Tracks and reserves one plan's targets. As the index of a step, -1 stands for the goal."""

    __slots__ = ("_agent", "_before_work", "_by_step", "_needed", "_penalties", "tracker")

    def __init__(self, agent: AgentContext, plan: Plan, candidates: CandidateSet) -> None:
        domain, goal = agent.brain.domain, plan.goal or ""
        self._agent = agent
        self.tracker = TargetTracker(agent)
        steps = [self._track(step, domain.action(step), candidates) for step in plan.steps]
        self._by_step = (*steps, self._track(goal, domain.goal(goal), candidates))
        """The target of each step, and last the goal's. Equal targets are the same object."""
        self._needed = self._needed_from(0)
        names = (each.target.name for each in self._needed)
        self._penalties = {n: candidates.penalties[n] for n in names if n in candidates.penalties}
        """The extra cost of each target that others had already reserved when the plan was made."""
        self._before_work: Mapping[TrackedTarget, Target] = {}
        for name in map(str, filter(None, agent.brain.named_targets(agent.facts.state))):
            for source in agent.brain.sources:
                if target := candidates.targets[source.kind].get(name):
                    self.tracker.track(source, target)

    def tracked(self, index: int) -> TrackedTarget | None:
        return self._by_step[index]

    def is_listed(self, index: int) -> bool:
        """Return True if a step's target comes from the domain's list, and not from the game."""
        own = self._by_step[index]
        return own is not None and own.source.provider is None

    def context(self, index: int, base: Context, *, is_read: bool) -> Context:
        """Return the context `base` with a step's target. `is_read` refreshes its values."""
        own = self._by_step[index]
        if own is not None and is_read:
            self.tracker.read(own, MAX_AGE)
        return self._context(base, own.target if own else None, self.tracker)

    def begin_work(self, index: int) -> None:
        """Note the values that a step's effects will read, before its behaviour changes them."""
        names = self._agent.brain.named_targets(self._agent.facts.state)
        used = filter(None, (self._by_step[index], *map(self.tracker.find, names)))
        self._before_work = {each: self.tracker.read(each) for each in used if each.source.provider}

    def effect_context(self, index: int, base: Context) -> Context:
        """Return the context for a step's effects: the game's targets as before its behaviour ran.

        Listed targets are as they are now: only other agents can have changed them.
        """
        own, before = self._by_step[index], self._before_work
        if own is not None and self.is_listed(index):
            self.tracker.read(own)
        target = before.get(own, own.target) if own else None
        by_name = {each.name: each for each in before.values()}
        return self._context(base, target, ChainMap(by_name, cast(Any, self.tracker)))

    def store(self, index: int, step: str, values: Mapping[str, Value]) -> None:
        """Store new attribute values of a step's target, which must be a listed one."""
        own = self._by_step[index]
        assert own is not None
        self._agent.crowd.listed_targets.store(own.source.kind, own.target.name, values)
        self._agent.report(TargetChanged, step, own.target.name, values)

    def first_invalid(self, ignored: TrackedTarget | None) -> str | None:
        """Return the name of the first target that is still needed, but is gone or invalid."""
        for each in self._needed:
            if each is not ignored and not self.tracker.is_valid(each):
                return each.target.name
        return None

    def are_free(self) -> bool:
        """Return False if another agent has reserved one of the targets since the search."""
        rules = self._agent.brain.domain.reserve
        return not any(
            is_taken(self._agent, each.source.kind, each.target.name)
            for each in self._needed
            if each.source.kind in rules and each.target.name not in self._penalties
        )

    def reserve(self) -> None:
        """Reserve every target whose kind has a `reserve` rule in the domain."""
        agent, rules = self._agent, self._agent.brain.domain.reserve
        for each in self._needed:
            if rule := rules.get(each.source.kind):
                name = each.target.name
                agent.crowd.reservations.add(name, agent.name, agent.stream.t, rule.timeout)
        if rules and agent.stream.subscribers and (reservations := self.reservations()):
            agent.report(ClaimsChanged, reservations)

    def reservations(self) -> dict[str, float | None]:
        """Return the targets that the agent has reserved, each with the time of its timeout."""
        names = [each.target.name for each in self._needed]
        return self._agent.crowd.reservations.timeouts(names, self._agent.name)

    def release(self, index: int | None = None) -> None:
        """Release the targets that are not needed from the step at `index` on; by default, all."""
        before, self._needed = self._needed, () if index is None else self._needed_from(index)
        agent, released, self._before_work = self._agent, False, {}
        for name in {each.target.name for each in before} - {n.target.name for n in self._needed}:
            released |= agent.crowd.reservations.release(name, agent.name)
        if released and agent.stream.subscribers:
            agent.report(ClaimsChanged, self.reservations())

    def _context(self, base: Context, own: Target | None, live: Mapping[str, Target]) -> Context:
        candidates = LiveCandidates.of(self._agent, live, self._penalties)
        return Context(base.owner, base.start, None, own, candidates)

    def _needed_from(self, index: int) -> tuple[TrackedTarget, ...]:
        return tuple(dict.fromkeys(filter(None, self._by_step[index:])))

    def _track(
        self, variant: str, user: Action | Goal, candidates: CandidateSet
    ) -> TrackedTarget | None:
        """Track the candidate that a variant such as `Chop(oak)` names, if it names one."""
        if not user.target:
            return None
        name = split_variant(variant, {user.name: user})[1]
        offers = candidates.goals if isinstance(user, Goal) else candidates.actions
        target = next(each for each in offers[user.name] if each.name == name)
        source = next(
            source
            for parameter, source in self._agent.brain.providers.items()
            if parameter.declaration is user and name in candidates.targets[source.kind]
        )
        return self.tracker.track(source, target)

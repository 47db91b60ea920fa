"""Applies the rules of a domain's `world` to the agents of a run without a game."""

import heapq
import math
import random
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, count
from typing import NamedTuple

from goap.agent.context import AgentContext
from goap.agent.events import Noted, TargetChanged
from goap.expr.values import UndefinedError
from goap.model.candidates import CandidateSet
from goap.model.declarations import WorldRule
from goap.model.domain import Domain
from goap.model.state import NO_CONTEXT, Context
from goap.model.targets import Target, variant_name


class RuleOccurrence(NamedTuple):
    """One time that a rule of the world is due. That of a random rule is a *disturbance*."""

    t: float
    rule: str
    kind: str = ""
    target: str = ""

    @property
    def name(self) -> str:
        """The rule's name, with its target if it has one: `grows(oak)`."""
        return variant_name(self.rule, self.target) if self.target else self.rule


class World:
    """The `world` of one run. All agents share its timers, and each is tested for a rule's `when`.

    Each timer has its own random numbers, so its times depend on no other rule and on no agent.
    """

    def __init__(self, agents: Sequence[AgentContext], seed: int) -> None:
        self.allows: Callable[[RuleOccurrence], bool] = lambda _: True
        """Decides whether a disturbance happens."""
        self.disturbances: list[RuleOccurrence] = []
        """The disturbances so far that changed something."""
        self._agents = agents
        self._seed = seed
        self._domain: Domain | None = None
        self._schedule: Iterator[RuleOccurrence] = iter(())
        self._next: RuleOccurrence | None = None
        self._t = -math.inf

    def advance(self, t: float) -> None:
        """Apply all that is due by the time `t`."""
        domain = self._agents[0].brain.domain
        if domain is not self._domain:  # This is the start, or the studio has pushed an edit.
            self._domain, self._schedule = domain, _schedule(domain, self._seed)
            self._next = next((each for each in self._schedule if each.t > self._t), None)
        self._t = t
        while (due := self._next) is not None and due.t <= t:
            self._next, rule = next(self._schedule), domain.world[due.rule]
            if rule.every is not None:
                self._apply(domain, rule, due)
            elif self.allows(due) and self._apply(domain, rule, due):
                self.disturbances.append(due)

    def _apply(self, domain: Domain, rule: WorldRule, due: RuleOccurrence) -> bool:
        """Apply a rule to every agent. Return True if that changed anything."""
        target, changed = None, False
        if due.target:  # All agents read it as it is now, so it changes only once.
            stored = self._agents[0].crowd.listed_targets.values.get(due.kind, {})
            listed = domain.targets[due.kind][due.target]
            target = listed.with_attributes(stored.get(due.target, {}))
        for agent in self._agents:
            try:
                changed |= _apply_to_agent(agent, rule, due, target)
            except UndefinedError as error:
                agent.report(Noted, f"an effect of {due.name} has no value: {error}")
        return changed


def _apply_to_agent(
    agent: AgentContext, rule: WorldRule, due: RuleOccurrence, target: Target | None
) -> bool:
    """Apply a rule if its `when` holds for the agent. Return True if that changed anything."""
    state, context = agent.facts.state, NO_CONTEXT
    if target is not None:
        context = Context(target=target, candidates=CandidateSet(agent.position()))
    if not state.holds(rule.when, context):
        return False
    facts = state.effect_values(rule.effects, context)
    attributes = state.attribute_values(rule.changes, context)
    changes_target = target is not None and not attributes.items() <= target.attributes.items()
    if changes_target:
        agent.crowd.listed_targets.store(due.kind, due.target, attributes)
        agent.report(TargetChanged, due.name, due.target, attributes)
    agent.facts.store_external(facts, due.name)
    return changes_target or agent.facts.state is not state


def _schedule(domain: Domain, seed: int) -> Iterator[RuleOccurrence]:
    """Return the occurrences of all rules, by time and then in the order of declaration."""
    timers = []
    for rule in domain.world.values():
        targets = [(kind, name) for kind in rule.target for name in domain.targets[kind]]
        timers += [_timer(rule, seed, *each) for each in targets or [("", "")]]
    return heapq.merge(*timers, key=lambda occurrence: occurrence.t)


def _timer(rule: WorldRule, seed: int, kind: str, target: str) -> Iterator[RuleOccurrence]:
    """Yield the occurrences of a rule for one target. Random ones form a Poisson process."""
    times: Iterator[float]
    if rule.about_every is None:
        times = (number * (rule.every or 0) for number in count(1))
    else:
        numbers = random.Random(ascii((seed, rule.name, target)))
        times = accumulate(numbers.expovariate(1 / rule.about_every) for _ in count())
    return (RuleOccurrence(round(t, 6), rule.name, kind, target) for t in times)

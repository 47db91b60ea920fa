"""One run of a soak: its description, and its simulation under watch."""

import math
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import Final, NamedTuple
from uuid import UUID, uuid4

from goap.agent import events
from goap.agent.agent import context_of
from goap.analysis.soak.watcher import SAMPLES, AgentWatcher, Symptom, SymptomKey
from goap.errors import CallbackError
from goap.expr.values import format_value
from goap.model.cache import BoundedCache
from goap.model.domain import Domain
from goap.search.problem import Cancelled, WhatIf
from goap.simulation.headless import HeadlessSimulation, quiet_log
from goap.simulation.world import RuleOccurrence

_MIN_SECONDS: Final = 1e-6
_domains: Final[BoundedCache[UUID, Domain]] = BoundedCache(2)
"""The first copy of a soak's domain to reach this process. It keeps its compiled goals."""


@dataclass(frozen=True, slots=True)
class SoakRun:
    """The description of one run, which gives the same result in any process."""

    domain: Domain
    start: WhatIf
    agents: int
    seconds: float
    seed: int
    key: SymptomKey | None = None
    only: tuple[RuleOccurrence, ...] = ()
    """With `key`, the only disturbances until that symptom shows. The world then goes on as usual,
    so a symptom does not count if it comes only from leaving out, say, the end of a storm."""
    banned: tuple[str, ...] = ()
    """The rules that do not go on."""
    soak_id: UUID = field(default_factory=uuid4)

    def play(self, cancelled: Cancelled) -> "RunResult":
        return WatchedRun(self).play(cancelled)


class Reproduction(NamedTuple):
    """A run that has a symptom, and the disturbances that may have caused it."""

    run: SoakRun
    symptom: Symptom
    causes: tuple[RuleOccurrence, ...]
    """Those that came before it, or were chosen for the run."""
    later: tuple[RuleOccurrence, ...]
    """The run's other disturbances."""


class RunResult(NamedTuple):
    """The confirmed symptoms of a run, and the actions that it started."""

    found: list[Reproduction]
    used: set[str]


class WatchedRun:
    """The simulation of a `SoakRun`, with a watcher for each agent."""

    def __init__(self, run: SoakRun) -> None:
        domain = _domains.add(run.soak_id, run.domain)
        self.simulation = HeadlessSimulation.from_what_if(
            domain, run.start, agents=run.agents, seed=run.seed
        )
        self._run = run
        self._disturbances = self.simulation.world.disturbances
        focus = run.key[1] if run.key else None
        self._watchers = {
            name: AgentWatcher(context_of(agent), run.seconds, self._disturbances, focus)
            for name, agent in self.simulation.crowd.agents.items()
        }
        self._steps: set[str] = set()
        self._error: events.CallableFailed | None = None
        self._only = frozenset(run.only)
        self._last_chosen = max((each.t for each in run.only), default=-math.inf)
        if run.key is not None:
            self.simulation.world.allows = self._allows
        self.simulation.crowd.subscribe(self._note)

    def play(self, cancelled: Cancelled, until: float = math.inf) -> RunResult:
        """Run `until` a time; by default, until each symptom in the run's seconds is decided.

        Raises `CallbackError` if one of the domain's callables fails.
        """
        run, found, samples = self._run, dict[SymptomKey, Symptom](), 0
        sample_seconds = max(run.seconds, _MIN_SECONDS)
        with quiet_log():
            for t in self.simulation.ticks(until, cancelled):
                if (samples_due := int(t * SAMPLES / sample_seconds)) == samples:
                    continue
                for _ in range(samples, min(samples_due, SAMPLES)):
                    for watcher in self._watchers.values():
                        watcher.sample(t)
                samples = samples_due
                for symptom in (each for each in self._suspected() if each.due <= t):
                    found.setdefault(symptom.key, symptom)
                if self._error or (until == math.inf and self._is_decided(t, found)):
                    break
        if error := self._error:
            raise CallbackError(f"seed {run.seed}, at {format_value(error.t)} s: {error.detail}")
        used = {run.domain.action(step).name for step in self._steps}
        return RunResult([*map(self._reproduction, found.values())], used)

    def _reproduction(self, symptom: Symptom) -> Reproduction:
        chosen = sum(each.t <= self._last_chosen for each in self._disturbances)
        count, all_ = max(chosen, symptom.disturbances), tuple(self._disturbances)
        return Reproduction(self._run, symptom, all_[:count], all_[count:])

    def _is_decided(self, t: float, found: Container[SymptomKey]) -> bool:
        """Return True if going on cannot change the result."""
        run, suspected = self._run, [each.key for each in self._suspected()]
        if run.key is not None and not suspected:
            was_cured = not self._only.issuperset(self._disturbances)
            if was_cured or not any(each.may_have(run.key) for each in self._watchers.values()):
                return True
        is_over = t >= run.seconds or run.key in found
        return t >= 2 * run.seconds or (is_over and all(key in found for key in suspected))

    def _suspected(self) -> Iterator[Symptom]:
        symptoms = (each for watcher in self._watchers.values() for each in watcher.suspected())
        return (s for s in symptoms if s.t <= self._run.seconds and self._run.key in (None, s.key))

    def _allows(self, disturbance: RuleOccurrence) -> bool:
        if disturbance.t <= self._last_chosen:
            return disturbance in self._only
        return disturbance.rule not in self._run.banned and any(self._suspected())

    def _note(self, event: events.Event) -> None:
        self._watchers[event.agent].update(event)
        if isinstance(event, events.ActionStarted):
            self._steps.add(event.action)
        elif isinstance(event, events.CallableFailed):
            self._error = self._error or event

"""One run of a soak: what it is, how it is played, and how it is cut down to a symptom's causes."""

import math
from collections.abc import Container, Iterator
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Final, NamedTuple
from uuid import UUID, uuid4

from goap.agent import events
from goap.agent.agent import context_of
from goap.analysis.parallel import run_in_order
from goap.analysis.soak.watcher import SAMPLES, AgentWatcher, Symptom, SymptomKey
from goap.errors import CallbackError, CancelledError
from goap.expr.values import format_value
from goap.model.cache import BoundedCache
from goap.model.domain import Domain
from goap.search.problem import Cancelled, WhatIf
from goap.simulation.headless import HeadlessSimulation, quiet_log
from goap.simulation.world import Occurrence

_MAX_TRIALS: Final = 100
"""The most runs that are tried to cut down one symptom."""
_SPARE_SECONDS: Final = 90.0
"""How much later a symptom may show in such a run."""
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
    only: tuple[Occurrence, ...] = ()
    """With `key`, the only disturbances until that symptom shows. The world then goes on as usual,
    so a symptom does not count if it comes only from leaving out, say, the end of a storm."""
    soak_id: UUID = field(default_factory=uuid4)

    def play(self, cancelled: Cancelled) -> "RunResult":
        return WatchedRun(self).play(cancelled)


class RunResult(NamedTuple):
    """The confirmed symptoms of a run, each with the disturbances before it; its used actions."""

    symptoms: dict[Symptom, tuple[Occurrence, ...]]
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
        """Run for the run's seconds, and on while a symptom from that time is only suspected.

        Raises `CallbackError` if one of the domain's callables fails.
        """
        run, found, samples = self._run, dict[SymptomKey, Symptom](), 0
        with quiet_log():
            for t in self.simulation.ticks(until):
                if cancelled():
                    raise CancelledError("the soak was cancelled")
                if (samples_due := int(t * SAMPLES / run.seconds)) == samples:
                    continue
                for _ in range(samples, min(samples_due, SAMPLES)):
                    for watcher in self._watchers.values():
                        watcher.sample(t)
                samples = samples_due
                for symptom in (each for each in self._suspected() if each.due <= t):
                    found.setdefault(symptom.key, symptom)
                if self._error or self._is_decided(t, found):
                    break
        if error := self._error:
            raise CallbackError(f"seed {run.seed}, at {format_value(error.t)} s: {error.detail}")
        symptoms = {s: tuple(self._disturbances[: s.disturbances]) for s in found.values()}
        return RunResult(symptoms, {run.domain.action(step).name for step in self._steps})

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

    def _allows(self, disturbance: Occurrence) -> bool:
        if disturbance.t <= self._last_chosen:
            return disturbance in self._only
        return any(self._suspected())

    def _note(self, event: events.Event) -> None:
        self._watchers[event.agent].update(event)
        if isinstance(event, events.ActionStarted):
            self._steps.add(event.action)
        elif isinstance(event, events.CallableFailed):
            self._error = self._error or event


class Reproduction(NamedTuple):
    """A run that has a symptom, and the disturbances that come before it."""

    run: SoakRun
    symptom: Symptom
    causes: tuple[Occurrence, ...]


def cut_down(found: Reproduction, executor: Executor | None, cancelled: Cancelled) -> Reproduction:
    """Return a run with the same symptom after as few disturbances as delta debugging finds.

    Smaller runs are tried in a fixed order, so the result does not depend on the executor.
    """
    trial = replace(found.run, key=found.symptom.key)
    if found.symptom.code != "starved":  # The others do not depend on the length of the run.
        trial = replace(trial, seconds=min(trial.seconds, found.symptom.t + _SPARE_SECONDS))
    tried: set[tuple[Occurrence, ...]] = set()
    while True:
        untried = (each for each in _subsets(found.causes) if each not in tried)
        subsets = islice(untried, _MAX_TRIALS - len(tried))
        runs = [replace(trial, only=only) for only in subsets]
        with closing(run_in_order([run.play for run in runs], executor, cancelled)) as results:
            for run, result in zip(runs, results, strict=True):
                tried.add(run.only)
                shown = (Reproduction(run, *each) for each in result.symptoms.items())
                if smaller := next((r for r in shown if {*r.causes} <= {*run.only}), None):
                    found = smaller
                    break
            else:
                return found


def _subsets(causes: tuple[Occurrence, ...]) -> list[tuple[Occurrence, ...]]:
    """Return the causes without each rule, half, quarter and so on; the smallest sets first."""
    rules = dict.fromkeys(each.rule for each in causes)
    subsets = [tuple(each for each in causes if each.rule != rule) for rule in rules]
    size = len(causes)
    while size and len(subsets) < _MAX_TRIALS:
        subsets += (causes[:at] + causes[at + size :] for at in range(0, len(causes), size))
        size = (size + 1) // 2 if size > 1 else 0
    return sorted(dict.fromkeys(subsets), key=len)

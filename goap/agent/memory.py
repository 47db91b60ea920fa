"""An agent's memory: stimuli that it has noticed, whose confidence fades with time."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any, Final, NamedTuple

from goap.agent.blackboard import Key, RuntimeBlackboard
from goap.agent.event_stream import EventStream, Reporter
from goap.agent.events import MemoryChanged, RememberedStimulus
from goap.errors import GoapError, look_up
from goap.model.declarations import MEMORY_TYPES, MemoryRule
from goap.model.ids import id_of, text_of
from goap.model.targets import Point, Vector, distance, to_point


class Recollection(NamedTuple):
    """A remembered stimulus, as `Memory.recall` returns it."""

    kind: str
    source: Any
    """The id that was given to `notice`."""
    position: Point | None
    confidence: float
    """It falls steadily to 0, from the confidence with which it was last noticed."""


class SavedStimulus(NamedTuple):
    """A remembered stimulus, in a form that does not depend on the crowd's time."""

    kind: str
    source: str
    position: Point | None
    confidence: float
    age: float


class _Stimulus(NamedTuple):
    position: Point | None
    confidence: float
    noticed: float


_NO_STIMULI: Final[dict[str, dict[str, _Stimulus]]] = {}
"""Shared by all agents that have no memory rules, so it always stays empty."""


class Memory:
    """What one agent has noticed (stimuli), fading with time. A domain or brain sets the kinds."""

    __slots__ = ("_changed", "_clock", "_locate", "_rules", "_stimuli")

    def __init__(
        self, rules: Mapping[str, MemoryRule], clock: EventStream, locate: Callable[[], Point]
    ) -> None:
        self._rules = rules
        self._clock = clock
        self._locate = locate
        self._changed = False
        self._stimuli: dict[str, dict[str, _Stimulus]] = {kind: {} for kind in rules} or _NO_STIMULI
        """By kind and source. An empty kind stays here until its facts have been reset."""

    def notice(
        self,
        kind: str,
        source: Hashable,
        position: Vector | None = None,
        confidence: float = 1.0,
    ) -> None:
        """Remember a stimulus. It replaces an earlier one of the same kind and source."""
        look_up("kind of stimulus", kind, self._rules)
        if not 0 < confidence <= 1:
            raise GoapError(f"a confidence is above 0 and at most 1, not {confidence}")
        point = None if position is None else to_point(position)
        stimulus = _Stimulus(point, float(confidence), self._clock.t)
        self._stimuli.setdefault(kind, {})[text_of(source)] = stimulus
        self._changed = True

    def forget(self, kind: str) -> None:
        """Forget every stimulus of this kind."""
        look_up("kind of stimulus", kind, self._rules)
        self._changed |= bool(self._stimuli.get(kind))
        self._stimuli[kind] = {}

    def recall(self, kind: str) -> list[Recollection]:
        """Return the remembered stimuli of a kind, the best first by confidence and nearness."""
        rule = look_up("kind of stimulus", kind, self._rules)
        found = [
            Recollection(kind, id_of(source), stimulus.position, stimulus.confidence * left)
            for source, stimulus in self._stimuli.get(kind, {}).items()
            if (left := round(1 - (self._clock.t - stimulus.noticed) / rule.seconds, 9)) > 0
        ]
        return sorted(found, key=lambda r: -r.confidence / (1 + self._distance(r) / rule.reach))

    def _distance(self, recollection: Recollection) -> float:
        point = recollection.position
        return 0.0 if point is None else distance(self._locate(), point)


class RuntimeMemory(Memory):
    """A memory with the extra operations that only the runtime may use."""

    __slots__ = ()

    def change_rules(self, rules: Mapping[str, MemoryRule]) -> None:
        """Switch to the rules of a reloaded domain. A removed kind stays, but sets no facts."""
        no_facts: dict[str, Any] = dict.fromkeys(MEMORY_TYPES)
        self._rules = {kind: replace(old, **no_facts) for kind, old in self._rules.items()} | {
            **rules
        }
        self._stimuli = {kind: self._stimuli.get(kind, {}) for kind in self._rules} or _NO_STIMULI

    def update_facts(
        self, facts: RuntimeBlackboard, keys: Mapping[str, Key[Any]], report: Reporter
    ) -> None:
        """Drop the stimuli that have faded, and set facts and `keys` from each kind's best one."""
        if self._changed and report.stream.subscribers:
            report(MemoryChanged, self.snapshot())
        self._changed = False
        for kind, by_source in list(self._stimuli.items()):
            kept = self.recall(kind)
            if not kept:
                del self._stimuli[kind]
            elif len(kept) < len(by_source):
                alive = {text_of(each.source) for each in kept}
                self._stimuli[kind] = {n: each for n, each in by_source.items() if n in alive}
            self._write_facts(facts, keys.get(kind), kind, kept[0] if kept else None)

    def snapshot(self) -> tuple[RememberedStimulus, ...]:
        """Return the remembered stimuli, in the form that events carry."""
        return tuple(
            RememberedStimulus(kind, source, confidence, noticed, until, position)
            for kind, by_source in self._stimuli.items()
            for source, (position, confidence, noticed) in by_source.items()
            if self._clock.t < (until := round(noticed + self._rules[kind].seconds, 6))
        )

    def save(self) -> list[SavedStimulus]:
        now = self._clock.t
        return [
            SavedStimulus(
                kind,
                source,
                stimulus.position,
                stimulus.confidence,
                round(now - stimulus.noticed, 6),
            )
            for kind, by_source in self._stimuli.items()
            for source, stimulus in by_source.items()
        ]

    def restore(self, stimuli: Iterable[SavedStimulus]) -> None:
        """Replace all that is remembered with `stimuli`."""
        self._stimuli = {kind: {} for kind in self._rules} or _NO_STIMULI
        for kind, source, position, confidence, age in stimuli:
            self._stimuli[kind][source] = _Stimulus(position, confidence, self._clock.t - age)

    def _write_facts(
        self, facts: RuntimeBlackboard, key: Key[Any] | None, kind: str, best: Recollection | None
    ) -> None:
        rule = self._rules[kind]
        values = {
            "known": best is not None,
            "confidence": best.confidence if best else 0.0,
            "distance": self._distance(best) if best and best.position else None,
            "source": None if best is None or best.source is None else text_of(best.source),
        }
        outer = facts.begin_sensing("memory")
        try:
            for what, fact in rule.facts.items():
                facts[fact] = values[what]
            if key is not None:
                facts[key] = best.position if best else None
        finally:
            facts.end_sensing(outer)

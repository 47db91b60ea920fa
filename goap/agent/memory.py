"""Recollection: stimuli that an agent remembers with fading confidence."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Final, NamedTuple

from goap.agent.blackboard import Key, RuntimeBlackboard
from goap.agent.event_stream import EventStream, Reporter
from goap.agent.events import MemoryChanged, RememberedStimulus
from goap.errors import GoapError, look_up
from goap.model.ids import id_of, text_of
from goap.model.targets import Point, distance, to_point


class Recollection(NamedTuple):
    kind: str
    source: Any
    """The id that `notice` was given."""
    position: Point | None
    confidence: float
    """It falls steadily from what it was when last noticed to 0."""


@dataclass(frozen=True, slots=True)
class MemoryRule:
    """How a kind of stimulus is remembered, and what the best of them feeds."""

    seconds: float
    reach: float
    """The distance at which a recollection counts half."""
    facts: Mapping[str, str]
    """By what they are given: `known`, `confidence`, `distance` or `source`."""
    position: Key[Any] | None


class SavedStimulus(NamedTuple):
    """A remembered stimulus, in a form that does not depend on the crowd's time."""

    kind: str
    source: str
    position: Point | None
    confidence: float
    age: float


class _Trace(NamedTuple):
    position: Point | None
    confidence: float
    noticed: float


_NO_TRACES: Final[dict[str, dict[str, _Trace]]] = {}
"""Shared by the agents that remember nothing, so nothing is ever put in it."""


class Memory:
    __slots__ = ("_clock", "_locate", "_news", "_rules", "_traces")

    def __init__(
        self, rules: Mapping[str, MemoryRule], clock: EventStream, locate: Callable[[], Point]
    ) -> None:
        self._rules = rules
        self._clock = clock
        self._locate = locate
        self._news = False
        self._traces: dict[str, dict[str, _Trace]] = {kind: {} for kind in rules} or _NO_TRACES
        """A kind stays here until its facts have been told that nothing of it is left."""

    def notice(
        self,
        kind: str,
        source: Hashable,
        position: Iterable[float] | None = None,
        confidence: float = 1.0,
    ) -> None:
        """Remember a stimulus. One from the same source is refreshed."""
        look_up("kind of stimulus", kind, self._rules)
        if not 0 < confidence <= 1:
            raise GoapError(f"a confidence is above 0 and at most 1, not {confidence}")
        point = None if position is None else to_point(position)
        trace = _Trace(point, float(confidence), self._clock.t)
        self._traces.setdefault(kind, {})[text_of(source)] = trace
        self._news = True

    def forget(self, kind: str) -> None:
        look_up("kind of stimulus", kind, self._rules)
        self._news |= bool(self._traces.get(kind))
        self._traces[kind] = {}

    def recall(self, kind: str) -> list[Recollection]:
        """What is still remembered; first the best, by confidence and nearness."""
        rule = look_up("kind of stimulus", kind, self._rules)
        found = [
            Recollection(kind, id_of(source), trace.position, trace.confidence * left)
            for source, trace in self._traces.get(kind, {}).items()
            if (left := round(1 - (self._clock.t - trace.noticed) / rule.seconds, 9)) > 0
        ]
        return sorted(found, key=lambda r: -r.confidence / (1 + self._distance(r) / rule.reach))

    def _distance(self, recollection: Recollection) -> float:
        point = recollection.position
        return 0.0 if point is None else distance(self._locate(), point)


class RuntimeMemory(Memory):
    """A memory, with what only the runtime does to it."""

    __slots__ = ()

    def feed(self, board: RuntimeBlackboard, report: Reporter) -> None:
        """Let go of what has faded, and write the best of the rest to the blackboard."""
        if self._news and report.stream.subscribers:
            report(MemoryChanged, self.traces())
        self._news = False
        for kind, traces in list(self._traces.items()):
            kept = self.recall(kind)
            if not kept:
                del self._traces[kind]
            elif len(kept) < len(traces):
                alive = {text_of(each.source) for each in kept}
                self._traces[kind] = {name: t for name, t in traces.items() if name in alive}
            self._tell(board, kind, kept[0] if kept else None)

    def traces(self) -> tuple[RememberedStimulus, ...]:
        return tuple(
            RememberedStimulus(kind, source, confidence, noticed, until, position)
            for kind, traces in self._traces.items()
            for source, (position, confidence, noticed) in traces.items()
            if self._clock.t < (until := round(noticed + self._rules[kind].seconds, 6))
        )

    def stimuli(self) -> list[SavedStimulus]:
        now = self._clock.t
        return [
            SavedStimulus(
                kind, source, trace.position, trace.confidence, round(now - trace.noticed, 6)
            )
            for kind, traces in self._traces.items()
            for source, trace in traces.items()
        ]

    def restore(self, stimuli: Iterable[SavedStimulus]) -> None:
        """Remember these and nothing else."""
        self._traces = {kind: {} for kind in self._rules} or _NO_TRACES
        for kind, source, position, confidence, age in stimuli:
            self._traces[kind][source] = _Trace(position, confidence, self._clock.t - age)

    def _tell(self, board: RuntimeBlackboard, kind: str, best: Recollection | None) -> None:
        rule = self._rules[kind]
        values = {
            "known": best is not None,
            "confidence": best.confidence if best else 0.0,
            "distance": self._distance(best) if best and best.position else None,
            "source": None if best is None or best.source is None else text_of(best.source),
        }
        outer = board.begin_sensing("memory")
        try:
            for what, fact in rule.facts.items():
                board[fact] = values[what]
            if rule.position is not None:
                board[rule.position] = best.position if best else None
        finally:
            board.end_sensing(outer)

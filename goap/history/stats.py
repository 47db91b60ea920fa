"""Statistics over all agents, counted in bins of time. The charts show them."""

from collections import deque
from collections.abc import Callable, Iterator
from enum import StrEnum
from itertools import dropwhile, takewhile
from typing import Final, NamedTuple, TypeAlias

from goap.agent import events
from goap.history.samples import Sample
from goap.model.domain import Domain
from goap.model.targets import split_variant

BIN_SECONDS: Final = 0.25
_MAX_BINS: Final = 7200
_LAST_BIN: Final = 2**62
_MIN_MISSES: Final = 2
_MIN_SHARE: Final = 0.25


class Metric(StrEnum):
    """A statistic. Each has several keys, such as action names, and an amount for each key."""

    PLANNING = "planning"
    """`ms`: the longest that one tick spent on planning."""
    QUEUE = "queue"
    """`waiting`: the most agents that were left waiting for a plan."""
    CACHE = "cache"
    """`hits` and `misses`."""
    REPLANS = "replans"
    """By reason: how often agents planned."""
    FAILURES = "failures"
    """By action: the steps that failed. In all metrics, variants count under their action."""
    STEPS = "steps"
    """By action: the steps that succeeded, and whose effects were checked."""
    MISSES = "misses"
    """By action: the steps that succeeded, but after which an effect did not appear."""
    MISSED_FACTS = "missed_facts"
    """By action and fact, joined with a newline: how often that effect did not appear."""

    def combine(self, first: float, second: float) -> float:
        return max(first, second) if self.is_peak else first + second

    @property
    def is_peak(self) -> bool:
        """True if amounts are combined by taking the maximum, and not the sum."""
        return self in (Metric.PLANNING, Metric.QUEUE)


MetricAmount: TypeAlias = tuple[Metric, str, float]


class Series(NamedTuple):
    """The values of one metric over time."""

    times: list[float]
    """The start of each bin."""
    step: float
    """The length of a bin, in seconds."""
    values: dict[str, list[float]]
    """For each key that occurs in the period, one value for each bin."""
    reported: list[bool]
    """For each bin, whether anything was counted in it, even 0."""


class UnreliableAction(NamedTuple):
    """An action whose effects often fail to appear."""

    action: str
    missed: int
    runs: int
    facts: tuple[str, ...]
    """The facts that did not get their predicted value, the most frequent first."""

    def __str__(self) -> str:
        facts, share = ", ".join(self.facts), f"{self.missed:,} of {self.runs:,}"
        return f"{self.action} did not have its predicted effect on {facts} in {share} runs."


def bin_of(t: float) -> int:
    return max(min(int(t / BIN_SECONDS), _LAST_BIN), 0)


def event_amounts(event: events.Event, domain: Domain) -> list[MetricAmount]:
    """Return (metric, key, amount) for each statistic that an event adds to."""
    match event:
        case events.Decided():
            return [(Metric.REPLANS, event.reason.value, 1)]
        case events.ActionFailed():
            return [(Metric.FAILURES, split_variant(event.action, domain.actions)[0], 1)]
        case events.StepChecked():
            action = split_variant(event.action, domain.actions)[0]
            amounts: list[MetricAmount] = [(Metric.STEPS, action, 1)]
            if event.missed:
                amounts.append((Metric.MISSES, action, 1))
                amounts += [(Metric.MISSED_FACTS, f"{action}\n{fact}", 1) for fact in event.missed]
            return amounts
        case _:
            return []


def sample_amounts(sample: Sample) -> list[MetricAmount]:
    """Return (metric, key, amount) for each statistic that a sample adds to."""
    if (telemetry := sample.telemetry) is None:
        return []
    return [
        (Metric.PLANNING, "ms", telemetry.longest * 1000),
        (Metric.QUEUE, "waiting", telemetry.waiting),
        (Metric.CACHE, "hits", telemetry.cache_hits),
        (Metric.CACHE, "misses", telemetry.searches),
    ]


def find_unreliable_actions(totals: Callable[[Metric], dict[str, float]]) -> list[UnreliableAction]:
    runs, facts = totals(Metric.STEPS), totals(Metric.MISSED_FACTS)
    found = []
    for action, missed in totals(Metric.MISSES).items():
        ran, prefix = max(runs.get(action, 0), missed), f"{action}\n"
        if missed >= max(_MIN_MISSES, _MIN_SHARE * ran):
            named = tuple(key.removeprefix(prefix) for key in facts if key.startswith(prefix))
            found.append(UnreliableAction(action, int(missed), int(ran), named))
    return sorted(found, key=lambda each: -each.missed / each.runs)


class MetricBins:
    """Stores one statistic: per quarter second for the last half hour or more, and in total."""

    def __init__(self, metric: Metric) -> None:
        self.totals: dict[str, float] = {}
        self._combine = metric.combine
        self._bins: deque[tuple[int, dict[str, float]]] = deque(maxlen=_MAX_BINS)

    def add(self, t: float, key: str, amount: float) -> None:
        index = bin_of(t)
        if not self._bins or self._bins[-1][0] != index:
            self._bins.append((index, {}))
        for amounts in (self._bins[-1][1], self.totals):
            amounts[key] = self._combine(amounts.get(key, 0.0), amount)

    def bins(self, first: int, last: int) -> Iterator[tuple[int, str, float]]:
        up_to_last = dropwhile(lambda each: each[0] > last, reversed(self._bins))
        for index, amounts in takewhile(lambda each: each[0] >= first, up_to_last):
            yield from ((index, key, amount) for key, amount in amounts.items())

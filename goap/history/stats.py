"""The planning load of all agents, in bins of time. The report's curves show it."""

from collections import deque
from collections.abc import Iterator
from enum import StrEnum
from itertools import dropwhile, takewhile
from typing import Final, NamedTuple, TypeAlias

from goap.history.samples import Sample

BIN_SECONDS: Final = 0.25
_MAX_BINS: Final = 7200
_LAST_BIN: Final = 2**62


class Metric(StrEnum):
    """A statistic. Each has keys, and an amount for each key."""

    PLANNING = "planning"
    """`ms`: the longest that one tick spent on planning."""
    QUEUE = "queue"
    """`waiting`: the most agents that were left waiting for a plan."""
    CACHE = "cache"
    """`hits` and `misses`."""
    REPLANS = "replans"
    """By reason: how often agents planned. Only a recording has it, to count its decisions."""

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


def bin_of(t: float) -> int:
    return max(min(int(t / BIN_SECONDS), _LAST_BIN), 0)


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


class MetricBins:
    """Stores one statistic per quarter second, for the last half hour or more."""

    def __init__(self, metric: Metric) -> None:
        self._combine = metric.combine
        self._bins: deque[tuple[int, dict[str, float]]] = deque(maxlen=_MAX_BINS)

    def add(self, t: float, key: str, amount: float) -> None:
        index = bin_of(t)
        if not self._bins or self._bins[-1][0] != index:
            self._bins.append((index, {}))
        amounts = self._bins[-1][1]
        amounts[key] = self._combine(amounts.get(key, 0.0), amount)

    def bins(self, first: int, last: int) -> Iterator[tuple[int, str, float]]:
        up_to_last = dropwhile(lambda each: each[0] > last, reversed(self._bins))
        for index, amounts in takewhile(lambda each: each[0] >= first, up_to_last):
            yield from ((index, key, amount) for key, amount in amounts.items())

"""Sets of integers, as sorted spans that neither overlap nor touch."""

from collections.abc import Iterable
from typing import TypeAlias

Span: TypeAlias = tuple[int, int]
"""Both ends are included."""
Spans: TypeAlias = tuple[Span, ...]


def merged(spans: Iterable[Span]) -> Spans:
    """The union of spans in any order; empty ones are dropped."""
    result: list[Span] = []
    for low, high in sorted(span for span in spans if span[0] <= span[1]):
        if result and low <= result[-1][1] + 1:
            result[-1] = (result[-1][0], max(high, result[-1][1]))
        else:
            result.append((low, high))
    return tuple(result)


def intersection(first: Spans, second: Spans) -> Spans:
    return merged((max(a, c), min(b, d)) for a, b in first for c, d in second)


def complement(spans: Spans, top: int) -> Spans:
    """The integers from 0 to `top` that are not in `spans`."""
    lows = (0, *(high + 1 for _, high in spans))
    highs = (*(low - 1 for low, _ in spans), top)
    return merged(zip(lows, highs, strict=True))


def contains(spans: Spans, number: int) -> bool:
    return any(low <= number <= high for low, high in spans)

"""What the game measured of its own planning, as a curve and a figure."""

import math
from functools import reduce
from typing import Final, NamedTuple

from goap.history.measures import Measure, Series
from goap.history.past import Past
from studio.models.rows import rounded

_LEAST_BIN_SECONDS: Final = 1.0
_MOST_BINS: Final = 120


class Reading(NamedTuple):
    edges: list[float]
    """Of the bins, in seconds."""
    levels: list[float]
    """From 0 to 1, the top of the chart; NaN where nothing is known."""
    unwatched: list[tuple[float, float]]
    """The stretches of which the game reported nothing: before the attach, and lost ones."""
    figure: str
    """It gives the scale, in place of an axis."""


def reading_of(past: Past, measure: Measure) -> Reading:
    series = past.series(measure)
    first = next((t for t, told in zip(series.times, series.reported, strict=True) if told), None)
    late = first is None or first > past.start + _LEAST_BIN_SECONDS
    unwatched = [(past.start, past.now if first is None else first)] * late + [*past.gaps]
    series = _coarser(series, measure)
    levels, figure = (_shares if measure is Measure.CACHE else _peaks)(series, measure)
    for at, t in enumerate(series.times):
        if not series.reported[at] and any(a < t + series.step and t <= b for a, b in unwatched):
            levels[at] = math.nan
    edges = [*series.times, series.times[-1] + series.step]
    return Reading(edges, levels, unwatched, "not reported" if first is None else figure)


def _peaks(series: Series, measure: Measure) -> tuple[list[float], str]:
    values = next(iter(series.values.values()), [0.0] * len(series.times))
    peak = max(values)
    amount = f"{peak:,.0f}" if peak >= 10 else rounded(peak)
    unit = " ms" if measure is Measure.PLANNING else ""
    return [value / (peak or 1) for value in values], f"peak {amount}{unit}"


def _shares(series: Series, _: Measure) -> tuple[list[float], str]:
    hits, misses = (series.values.get(key, [0.0] * len(series.times)) for key in ("hits", "misses"))
    levels = [h / (h + m) if h + m else math.nan for h, m in zip(hits, misses, strict=True)]
    asked = sum(hits) + sum(misses)
    return levels, f"{sum(hits) / asked:.0%} of {asked:,.0f}" if asked else "no searches"


def _coarser(series: Series, measure: Measure) -> Series:
    """A large game reports only every so often, and a narrower bin would read as nothing."""
    width = math.ceil(max(_LEAST_BIN_SECONDS / series.step, len(series.times) / _MOST_BINS))
    starts = range(0, len(series.times), width)
    values = {
        key: [reduce(measure.combine, each[at : at + width]) for at in starts]
        for key, each in series.values.items()
    }
    reported = [any(series.reported[at : at + width]) for at in starts]
    return Series([series.times[at] for at in starts], series.step * width, values, reported)

"""The curves of a game's planning load, beside its report."""

import math
from functools import reduce
from itertools import compress, pairwise
from typing import Final, NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QBrush, QPainterPath
from PySide6.QtWidgets import QGraphicsPathItem, QHBoxLayout

from goap.history.source import HistorySource
from goap.history.stats import Metric, Series
from goap.search.result import format_rounded
from studio import theme
from studio.models.game.live import LiveModel, ThrottledCache
from studio.models.notifier import Topic
from studio.models.session import Session
from studio.widgets.plot import ScrubPlot, round_ticks
from studio.widgets.text import ElidedLabel, tooltip
from studio.widgets.view import View

_MIN_BIN_SECONDS: Final = 1.0
_MAX_BINS: Final = 120
_CAPTION_HEIGHT, _MAX_CURVE_HEIGHT = 17, 110
_CURVES: Final = {
    Metric.PLANNING: ("Planning per tick", "selection"),
    Metric.QUEUE: ("Waiting to plan", "goal"),
    Metric.CACHE: ("Cache hits", "holds"),
}


class LoadCurves(View):
    """Charts a game's planning load over time. A click on a curve goes to that time."""

    depends_on = Topic.GAME

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Planning load")
        self.curves = {
            metric: MetricPlot(name, colour, shows_time_axis=metric is Metric.CACHE)
            for metric, (name, colour) in _CURVES.items()
        }
        self.captions = {metric: _caption(align=Qt.AlignmentFlag.AlignRight) for metric in _CURVES}
        self.column.setContentsMargins(0, 4, 0, 0)
        for metric, plot in self.curves.items():
            self.column.addLayout(labels := QHBoxLayout())
            labels.setContentsMargins(0, 0, theme.MARGIN, 0)
            labels.addWidget(_caption(_CURVES[metric][0]), stretch=1)
            labels.addWidget(self.captions[metric], stretch=1)
            self.column.addWidget(plot, stretch=4 if plot.x_axis.isVisible() else 3)
            self.column.addSpacing(8)
            plot.setMaximumHeight(_MAX_CURVE_HEIGHT)
            plot.scrubbed.connect(session.navigation.seek)
        self.column.addStretch()
        self._drawn: ThrottledCache[None] = ThrottledCache()

    def refresh(self) -> None:
        if (live := self.session.live) is None:
            return
        self._drawn.get(live, live.throttled_revision(2), lambda: self._draw(live), theme.colours())
        for plot in self.curves.values():
            plot.cursor_line.setVisible(live.held_at is not None)
            plot.cursor_line.setPos(live.held_at or 0)

    def _draw(self, live: LiveModel) -> None:
        history = live.history
        for metric, plot in self.curves.items():
            plot.restyle()
            plot.show_curve(curve := metric_curve(history, metric), history.start, history.now)
            self.captions[metric].set_text(curve.caption, "dim")


class MetricCurve(NamedTuple):
    """One metric over a game's history, ready to be plotted."""

    edges: list[float]
    """The boundaries of the time bins, in seconds."""
    levels: list[float]
    """Each bin's height, from 0 to 1. NaN where the value is unknown."""
    unreported: list[tuple[float, float]]
    """The time ranges with no data: before the studio attached, or where events were lost."""
    caption: str
    """A summary such as `peak 6 ms`, which stands in for a vertical axis."""


def metric_curve(history: HistorySource, metric: Metric) -> MetricCurve:
    """Return the curve of `metric` over the whole of `history`."""
    series = history.series(metric)
    first = next(compress(series.times, series.reported), None)
    unreported = [*history.gaps]
    if first is None or first > history.start + _MIN_BIN_SECONDS:
        unreported.insert(0, (history.start, history.now if first is None else first))
    series = _merge_bins(series, metric)
    is_rate = metric is Metric.CACHE
    levels, caption = _cache_hit_rates(series) if is_rate else _scale_to_peak(series, metric)
    for at, t in enumerate(series.times):
        if not series.reported[at] and any(a < t + series.step and t <= b for a, b in unreported):
            levels[at] = math.nan
    edges = [*series.times, series.times[-1] + series.step]
    return MetricCurve(edges, levels, unreported, "not reported" if first is None else caption)


class MetricPlot(ScrubPlot):
    """A step plot of one metric over time. Time ranges with no data are hatched."""

    def __init__(self, name: str, colour: str, *, shows_time_axis: bool) -> None:
        super().__init__(name)
        self.setAntialiasing(False)
        self.setMinimumSize(1, 1)
        self.grid.setContentsMargins(0, 2, theme.MARGIN, 2)
        self.y_axis.hide()
        self.x_axis.setVisible(shows_time_axis)
        self._colour = colour
        self.line, self._hatching = pg.PlotCurveItem(fillLevel=0), QGraphicsPathItem()
        self._hatching.setPen(Qt.PenStyle.NoPen)
        self.view_box.addItem(self._hatching)
        self.view_box.addItem(self.line)

    def show_curve(self, curve: MetricCurve, start: float, end: float) -> None:
        pen, brush = self.pen(theme.colour(self._colour)), theme.colour(self._colour, 0.18)
        end = max(end, start + 1)
        times = [edge for pair in pairwise(curve.edges) for edge in pair]
        levels = [level for level in curve.levels for _ in range(2)]
        self.line.setData(times, levels, connect="finite", pen=pen, brush=brush)
        self.view_box.setRange(xRange=(start, end), yRange=(-0.04, 1.04), padding=0)
        gaps = QPainterPath()
        for since, until in curve.unreported:
            gaps.addRect(since, 0, until - since, 1)
        self._hatching.setPath(gaps)
        self._hatching.setBrush(QBrush(theme.colour("line"), Qt.BrushStyle.BDiagPattern))
        self.setToolTip(tooltip("Hatched: not reported by the game." * bool(curve.unreported)))
        margin = (end - start) / 12
        ticks = round_ticks(start + margin, end - margin, max_count=4, min_step=1)
        self.x_axis.setTicks([[(t, f"{t:g} s") for t in ticks]])


def _scale_to_peak(series: Series, metric: Metric) -> tuple[list[float], str]:
    values = next(iter(series.values.values()), [0.0] * len(series.times))
    peak = max(values)
    amount = f"{peak:,.0f}" if peak >= 10 else format_rounded(peak)
    unit = " ms" if metric is Metric.PLANNING else ""
    return [value / (peak or 1) for value in values], f"peak {amount}{unit}"


def _cache_hit_rates(series: Series) -> tuple[list[float], str]:
    hits, misses = (series.values.get(key, [0.0] * len(series.times)) for key in ("hits", "misses"))
    levels = [h / (h + m) if h + m else math.nan for h, m in zip(hits, misses, strict=True)]
    total = sum(hits) + sum(misses)
    return levels, f"{sum(hits) / total:.0%} of {total:,.0f}" if total else "no searches"


def _merge_bins(series: Series, metric: Metric) -> Series:
    """Return `series` with wider bins. A large game reports rarely, so narrow bins look empty."""
    width = math.ceil(max(_MIN_BIN_SECONDS / series.step, len(series.times) / _MAX_BINS))
    starts = range(0, len(series.times), width)
    values = {
        key: [reduce(metric.combine, each[at : at + width]) for at in starts]
        for key, each in series.values.items()
    }
    reported = [any(series.reported[at : at + width]) for at in starts]
    return Series([series.times[at] for at in starts], series.step * width, values, reported)


def _caption(text: str = "", align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft) -> ElidedLabel:
    label = ElidedLabel(align)
    label.setFixedHeight(_CAPTION_HEIGHT)
    label.set_text(text, "text")
    return label

"""The Charts tab of a game or recording: planning load, replans and failures."""

import math
from collections.abc import Mapping
from functools import reduce
from itertools import compress, pairwise
from typing import Final, NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QGraphicsPathItem, QGridLayout, QHBoxLayout, QVBoxLayout, QWidget

from goap.history.source import HistorySource
from goap.history.stats import Metric, Series
from goap.search.result import format_rounded
from studio import theme
from studio.models.game.live import LiveModel, ThrottledCache
from studio.models.notifier import Topic
from studio.models.session import Session
from studio.widgets.plot import ScrubPlot, round_ticks
from studio.widgets.text import ElidedLabel, elide, text_width, tooltip
from studio.widgets.view import View

_MIN_BIN_SECONDS: Final = 1.0
_MAX_BINS: Final = 120
_BAR_SPACING: Final = 26
_CAPTION_WIDTH, _CAPTION_HEIGHT = 112, 17
_CURVES: Final = {
    Metric.PLANNING: ("Planning per tick", "selection"),
    Metric.QUEUE: ("Waiting to plan", "goal"),
    Metric.CACHE: ("Cache hits", "holds"),
}
_BAR_CHARTS: Final = {
    Metric.REPLANS: ("Replans by reason", "selection"),
    Metric.FAILURES: ("Failures by action", "fails"),
}


class LiveChartsView(View):
    """Charts a game's planning load over time, and counts its replans and failures.

    A click on a curve goes to that time.
    """

    depends_on = Topic.GAME

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Charts")
        self.curves = {
            metric: MetricPlot(name, colour, shows_time_axis=metric is Metric.CACHE)
            for metric, (name, colour) in _CURVES.items()
        }
        self.captions = {metric: _caption() for metric in _CURVES}
        self.bar_charts = {metric: BarChart(*style) for metric, style in _BAR_CHARTS.items()}
        row = QHBoxLayout()
        row.setContentsMargins(theme.MARGIN, 7, 0, 0)
        row.setSpacing(0)
        row.addLayout(self._stacked_curves(), stretch=9)
        for metric, chart in self.bar_charts.items():
            column = QVBoxLayout()
            column.addWidget(_caption(_BAR_CHARTS[metric][0]))
            column.addSpacing(4)
            column.addWidget(chart, stretch=1)
            row.addLayout(column, stretch=4)
        self.column.addLayout(row)
        self._drawn: ThrottledCache[None] = ThrottledCache()

    def refresh(self) -> None:
        if (live := self.session.live) is None:
            return
        self._drawn.get(live, live.throttled_revision(2), lambda: self._draw(live), theme.colours())
        for plot in self.curves.values():
            plot.cursor_line.setVisible(live.held_at is not None)
            plot.cursor_line.setPos(live.held_at or 0)

    def _stacked_curves(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setSpacing(0)
        grid.setColumnMinimumWidth(0, _CAPTION_WIDTH)
        grid.setColumnStretch(1, 1)
        for at, (metric, plot) in enumerate(self.curves.items()):
            labels = QVBoxLayout()
            labels.addWidget(_caption(_CURVES[metric][0]))
            labels.addWidget(self.captions[metric])
            labels.addStretch()
            grid.addLayout(labels, at, 0)
            grid.addWidget(plot, at, 1)
            grid.setRowStretch(at, 3 if plot.x_axis.isVisible() else 2)
            plot.scrubbed.connect(self.session.navigation.seek)
        return grid

    def _draw(self, live: LiveModel) -> None:
        history = live.history
        for metric, plot in self.curves.items():
            plot.restyle()
            plot.show_curve(curve := metric_curve(history, metric), history.start, history.now)
            self.captions[metric].set_text(curve.caption, "dim")
        for metric, chart in self.bar_charts.items():
            totals = history.totals(metric)
            if metric is Metric.REPLANS:
                totals = {reason.replace("_", " "): count for reason, count in totals.items()}
            chart.show_counts(totals)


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


class BarChart(QWidget):
    """A horizontal bar chart of counts by name. The bars that do not fit are summed into one."""

    def __init__(self, name: str, colour: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._colour = colour
        self.counts: Mapping[str, float] = {}

    def show_counts(self, counts: Mapping[str, float]) -> None:
        """Show `counts`, which must be sorted from the largest to the smallest."""
        if counts != self.counts:
            self.counts = counts
            lines = [f"{name}: {count:,.0f}" for name, count in counts.items()]
            self.setToolTip(tooltip(*lines))
            self.setAccessibleDescription(", ".join(lines))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        shown, max_bars = list(self.counts.items()), max(self.height() // _BAR_SPACING, 2)
        if len(shown) > max_bars:
            rest = shown[max_bars - 1 :]
            shown[max_bars - 1 :] = [(f"{len(rest)} others", sum(count for _, count in rest))]
        largest, middle = max([1, *(count for _, count in shown)]), Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            painter.setFont(font := theme.font(theme.SMALL))
            painter.setPen(theme.colour("text" if shown else "dim"))
            for at, (name, count) in enumerate(shown or [("None so far.", 0)]):
                line = QRectF(0, at * _BAR_SPACING, self.width() - theme.MARGIN, _BAR_SPACING - 8)
                number = f"{count:,.0f}" if count else ""
                painter.drawText(line, middle | Qt.AlignmentFlag.AlignRight, number)
                name_width = line.width() - text_width(number, font) - 8
                painter.drawText(line, middle, elide(name, font, name_width))
                length = max(line.width() * count / largest, 2 * bool(count))
                painter.fillRect(QRectF(0, line.bottom(), length, 4), theme.colour(self._colour))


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


def _caption(text: str = "") -> ElidedLabel:
    label = ElidedLabel()
    label.setFixedHeight(_CAPTION_HEIGHT)
    label.set_text(text, "text")
    return label

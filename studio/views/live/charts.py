"""The whole past: three curves on one time axis, and two tallies. A click goes back in time."""

import math
from collections.abc import Mapping
from functools import reduce
from itertools import pairwise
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

# MERGED: What the game measured of its own planning, as a curve and a figure.

_LEAST_BIN_SECONDS: Final = 1.0
_MOST_BINS: Final = 120


class MeasureCurve(NamedTuple):
    edges: list[float]
    """Of the bins, in seconds."""
    levels: list[float]
    """From 0 to 1, the top of the chart; NaN where nothing is known."""
    unreported: list[tuple[float, float]]
    """The stretches of which the game reported nothing: before the attach, and lost ones."""
    caption: str
    """It gives the scale, in place of an axis."""


def measure_curve(past: HistorySource, measure: Metric) -> MeasureCurve:
    series = past.series(measure)
    first = next((t for t, told in zip(series.times, series.reported, strict=True) if told), None)
    late = first is None or first > past.start + _LEAST_BIN_SECONDS
    unwatched = [(past.start, past.now if first is None else first)] * late + [*past.gaps]
    series = _coarser(series, measure)
    levels, figure = (_shares if measure is Metric.CACHE else _peaks)(series, measure)
    for at, t in enumerate(series.times):
        if not series.reported[at] and any(a < t + series.step and t <= b for a, b in unwatched):
            levels[at] = math.nan
    edges = [*series.times, series.times[-1] + series.step]
    return MeasureCurve(edges, levels, unwatched, "not reported" if first is None else figure)


def _peaks(series: Series, measure: Metric) -> tuple[list[float], str]:
    values = next(iter(series.values.values()), [0.0] * len(series.times))
    peak = max(values)
    amount = f"{peak:,.0f}" if peak >= 10 else format_rounded(peak)
    unit = " ms" if measure is Metric.PLANNING else ""
    return [value / (peak or 1) for value in values], f"peak {amount}{unit}"


def _shares(series: Series, _: Metric) -> tuple[list[float], str]:
    hits, misses = (series.values.get(key, [0.0] * len(series.times)) for key in ("hits", "misses"))
    levels = [h / (h + m) if h + m else math.nan for h, m in zip(hits, misses, strict=True)]
    asked = sum(hits) + sum(misses)
    return levels, f"{sum(hits) / asked:.0%} of {asked:,.0f}" if asked else "no searches"


def _coarser(series: Series, measure: Metric) -> Series:
    """A large game reports only every so often, and a narrower bin would read as nothing."""
    width = math.ceil(max(_LEAST_BIN_SECONDS / series.step, len(series.times) / _MOST_BINS))
    starts = range(0, len(series.times), width)
    values = {
        key: [reduce(measure.combine, each[at : at + width]) for at in starts]
        for key, each in series.values.items()
    }
    reported = [any(series.reported[at : at + width]) for at in starts]
    return Series([series.times[at] for at in starts], series.step * width, values, reported)


# MERGED: The two kinds of chart: a measure over time, and a tally by name.

_BAR_PITCH: Final = 26


class MeasurePlot(ScrubPlot):
    def __init__(self, name: str, ink: str, *, timed: bool) -> None:
        """Of curves that share their time, only the one that is `timed` shows the axis."""
        super().__init__(name)
        self.setAntialiasing(False)
        self.setMinimumSize(1, 1)
        self.grid.setContentsMargins(0, 2, theme.MARGIN, 2)
        self.y_axis.hide()
        self.x_axis.setVisible(timed)
        self._ink = ink
        self.line, self._hatching = pg.PlotCurveItem(fillLevel=0), QGraphicsPathItem()
        self._hatching.setPen(Qt.PenStyle.NoPen)
        self.view_box.addItem(self._hatching)
        self.view_box.addItem(self.line)

    def show_curve(self, reading: MeasureCurve, start: float, end: float) -> None:
        pen, brush = self.pen(theme.colour(self._ink)), theme.colour(self._ink, 0.18)
        end = max(end, start + 1)
        times = [edge for pair in pairwise(reading.edges) for edge in pair]
        levels = [level for level in reading.levels for _ in range(2)]
        self.line.setData(times, levels, connect="finite", pen=pen, brush=brush)
        self.view_box.setRange(xRange=(start, end), yRange=(-0.04, 1.04), padding=0)
        unwatched = QPainterPath()
        for since, until in reading.unreported:
            unwatched.addRect(since, 0, until - since, 1)
        self._hatching.setPath(unwatched)
        self._hatching.setBrush(QBrush(theme.colour("line"), Qt.BrushStyle.BDiagPattern))
        self.setToolTip(tooltip("Hatched: not reported by the game." * bool(reading.unreported)))
        margin = (end - start) / 12
        ticks = round_ticks(start + margin, end - margin, max_count=4, min_step=1)
        self.x_axis.setTicks([[(t, f"{t:g} s") for t in ticks]])


class BarChart(QWidget):
    def __init__(self, name: str, ink: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._ink = ink
        self.counts: Mapping[str, float] = {}

    def show_counts(self, counts: Mapping[str, float]) -> None:
        """The largest comes first."""
        if counts != self.counts:
            self.counts = counts
            lines = [f"{name}: {count:,.0f}" for name, count in counts.items()]
            self.setToolTip(tooltip(*lines))
            self.setAccessibleDescription(", ".join(lines))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        shown, room = list(self.counts.items()), max(self.height() // _BAR_PITCH, 2)
        if len(shown) > room:
            rest = shown[room - 1 :]
            shown[room - 1 :] = [(f"{len(rest)} others", sum(count for _, count in rest))]
        most, left = max([1, *(count for _, count in shown)]), Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            painter.setFont(font := theme.font(theme.SMALL))
            painter.setPen(theme.colour("text" if shown else "dim"))
            for at, (name, count) in enumerate(shown or [("None so far.", 0)]):
                line = QRectF(0, at * _BAR_PITCH, self.width() - theme.MARGIN, _BAR_PITCH - 8)
                figure = f"{count:,.0f}" if count else ""
                painter.drawText(line, left | Qt.AlignmentFlag.AlignRight, figure)
                name_width = line.width() - text_width(figure, font) - 8
                painter.drawText(line, left, elide(name, font, name_width))
                bar = QRectF(0, line.bottom(), max(line.width() * count / most, 2 * bool(count)), 4)
                painter.fillRect(bar, theme.colour(self._ink))


_CAPTION_WIDTH, _CAPTION_HEIGHT = 112, 17
_CURVES: Final = {
    Metric.PLANNING: ("Planning a tick", "selection"),
    Metric.QUEUE: ("Waiting to plan", "goal"),
    Metric.CACHE: ("Cache hits", "holds"),
}
_TALLIES: Final = {
    Metric.REPLANS: ("Replans by reason", "selection"),
    Metric.FAILURES: ("Failures by action", "fails"),
}


class LiveChartsView(View):
    depends_on = Topic.GAME

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Charts")
        self.curves = {
            measure: MeasurePlot(name, ink, timed=measure is Metric.CACHE)
            for measure, (name, ink) in _CURVES.items()
        }
        self.figures = {measure: _caption() for measure in _CURVES}
        self.bar_charts = {
            measure: BarChart(name, ink) for measure, (name, ink) in _TALLIES.items()
        }
        row = QHBoxLayout()
        row.setContentsMargins(theme.MARGIN, 7, 0, 0)
        row.setSpacing(0)
        row.addLayout(self._stacked_curves(), stretch=9)
        for measure, tally in self.bar_charts.items():
            column = QVBoxLayout()
            column.addWidget(_caption(_TALLIES[measure][0]))
            column.addSpacing(4)
            column.addWidget(tally, stretch=1)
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
        for at, (measure, plot) in enumerate(self.curves.items()):
            captions = QVBoxLayout()
            captions.addWidget(_caption(_CURVES[measure][0]))
            captions.addWidget(self.figures[measure])
            captions.addStretch()
            grid.addLayout(captions, at, 0)
            grid.addWidget(plot, at, 1)
            grid.setRowStretch(at, 3 if plot.x_axis.isVisible() else 2)
            plot.scrubbed.connect(self.session.navigation.seek)
        return grid

    def _draw(self, live: LiveModel) -> None:
        past = live.history
        for measure, plot in self.curves.items():
            plot.restyle()
            plot.show_curve(reading := measure_curve(past, measure), past.start, past.now)
            self.figures[measure].set_text(reading.caption, "dim")
        for measure, tally in self.bar_charts.items():
            totals = past.totals(measure)
            if measure is Metric.REPLANS:
                totals = {reason.replace("_", " "): count for reason, count in totals.items()}
            tally.show_counts(totals)


def _caption(text: str = "") -> ElidedLabel:
    label = ElidedLabel()
    label.setFixedHeight(_CAPTION_HEIGHT)
    label.set_text(text, "text")
    return label

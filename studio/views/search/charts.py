"""The search debugger's Charts tab: costs, list sizes and the best plan at each step."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any, Final, TypeAlias

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from goap.expr.values import MICRO
from goap.search.portfolio import Phase
from goap.search.result import Plan
from studio import theme
from studio.models.debugger.snapshot import SearchPosition, SearchSnapshot
from studio.models.debugger.text import format_amount
from studio.models.debugger.tree import SearchTree
from studio.models.notifier import Topic
from studio.models.session import Session
from studio.models.wording import cost_text
from studio.widgets.plot import ScrubPlot, round_ticks
from studio.widgets.text import ElidedLabel, draw_text_line, elide
from studio.widgets.view import View

StepValues: TypeAlias = Callable[[Any], NDArray[Any]]
"""A function that returns a curve's value at a step, or at each of an array of steps."""
_MAX_POINTS: Final = 600
_MAX_DOTS: Final = 40
_LEGEND_WIDTH: Final = 240
_STRIP_HEIGHT: Final = 18
_MAX_TICKS: Final = 10
_PHASE_COLOURS: Final = {Phase.ASTAR: 7, Phase.FIRST_PLAN: 2, Phase.IMPROVE: 1, Phase.PROVE: 0}
"""The number of each phase's colour among the theme's series colours."""
_WIDTH_FOR_THREE: Final = 1500


class SearchChartsView(View):
    """Charts the costs and list sizes of the current run, and the progress of a longer search.

    A click or drag on a chart goes to that step.
    """

    depends_on = Topic.SEARCH

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Charts")
        colours = {"g": "selection", "h": "goal", "f": "holds"}
        self.progress = ProgressChart(session.stepper.go_to)
        self.costs = RunChart("Cost so far, estimate and sum, by step", colours, first=1)
        self.sizes = RunChart("Nodes, by step", {"closed": "dim", "open": "selection"}, first=0)
        row = QHBoxLayout()
        self.column.addLayout(row)
        row.addWidget(self.progress, stretch=8)
        for chart in (self.costs, self.sizes):
            chart.plot.scrubbed.connect(lambda x: session.stepper.go_to_run_step(round(x)))
            row.addWidget(chart, stretch=5)
        self._drawn: tuple[SearchTree, theme.Colours] | None = None

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh_in_event()

    def refresh(self) -> None:
        position = self.session.stepper.position
        has_phases = position is not None and not position.search.is_single_run
        crowded = has_phases and self.width() < _WIDTH_FOR_THREE
        self.progress.setVisible(has_phases)
        self.costs.setVisible(position is not None)
        self.sizes.setVisible(position is not None and not crowded)
        if position is None:
            return
        if has_phases:
            self.progress.show_position(position, self.session.stepper.result)
        step = position.step
        if self._drawn != (step.tree, theme.colours()):
            self._drawn = step.tree, theme.colours()
            self._draw(step.tree, has_phases=has_phases)
        for chart in (self.costs, self.sizes):
            chart.set_cursor(step.number)

    def _draw(self, tree: SearchTree, *, has_phases: bool) -> None:
        def by_step(of_nodes: StepValues) -> StepValues:
            return lambda steps: of_nodes(tree.order[steps - 1]) / MICRO

        costs = {"g": by_step(tree.g.take), "h": by_step(tree.h.take)}
        if not tree.is_greedy:
            costs["f"] = by_step(tree.f)
        self.costs.draw(costs, len(tree.order))
        self.sizes.draw({"closed": np.asarray, "open": tree.open_sizes.take}, len(tree.order))
        for chart, name in ((self.costs, "Costs in this tree"), (self.sizes, "Nodes in this tree")):
            chart.title.set_text(name if has_phases else chart.plot.accessibleName(), "dim")


class CursorPlot(ScrubPlot):
    """A plot that dims everything to the right of its cursor.

    The curves are painted once and cached, so that moving the cursor is fast.
    """

    dimming = 0.62

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.cursor_line.hide()
        self.step = 0.0
        self._cache: QPixmap | None = None
        self.scene().changed.connect(self._clear_cache)

    def set_cursor(self, step: float) -> None:
        ends = sorted(map(self.x_of, (self.step, step)))
        self.step = step
        self.viewport().update(QRect(ends[0] - 2, 0, ends[1] - ends[0] + 5, self.height()))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.drawPixmap(0, 0, self._cached_picture())
            ahead = self.view_box.sceneBoundingRect()
            ahead.setLeft(x := self.x_of(self.step))
            painter.fillRect(ahead, theme.colour("panel", self.dimming))
            painter.setPen(theme.pen("text", 1.5))
            painter.drawLine(QLineF(x, ahead.top(), x, ahead.bottom()))

    def x_of(self, step: float) -> int:
        """Convert a value on the horizontal axis to a pixel column."""
        return int(self.view_box.mapViewToScene(QPointF(step, 0)).x())

    def _cached_picture(self) -> QPixmap:
        size = self.viewport().size() * self.devicePixelRatioF()
        if self._cache is None or self._cache.size() != size:
            self._cache = QPixmap(size)
            self._cache.setDevicePixelRatio(self.devicePixelRatioF())
            with QPainter(self._cache) as painter:
                self.render(painter, self.viewport().rect(), self.viewport().rect())
        return self._cache

    def _clear_cache(self, regions: list[object]) -> None:
        if regions:
            self._cache = None


class PhasePlot(CursorPlot):
    """A plot below a strip that names the search's phases. Stage n lies from x = n to n + 1."""

    dimming = 0.35

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.phases: Sequence[Phase] = ()
        self.grid.setContentsMargins(4, _STRIP_HEIGHT + 4, theme.MARGIN, 4)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        font, first = theme.font(theme.SMALL), 0
        with QPainter(self.viewport()) as painter:
            painter.setFont(font)
            painter.setPen(theme.colour("text"))
            for phase, stages in groupby(self.phases):
                left, first = self.x_of(first), first + len(list(stages))
                box = QRectF(left + 1, 2, self.x_of(first) - left - 1, _STRIP_HEIGHT)
                painter.fillRect(box, theme.series_colour(_PHASE_COLOURS[phase]))
                draw_text_line(painter, box, elide(phase, font, box.width()), font, 0.5)


class Chart(QWidget):
    """A plot below its title and a legend, which shows each curve's value at the cursor."""

    def __init__(self, plot: CursorPlot, colours: dict[str, str]) -> None:
        """`colours` maps each curve's name to the name of a theme colour."""
        super().__init__()
        self.plot, self.colours = plot, colours
        plot.y_axis.setGrid(110)
        plot.y_axis.setWidth(52)
        self.curves = {series: pg.PlotDataItem() for series in colours}
        for curve in self.curves.values():
            plot.view_box.addItem(curve)
        self.legend = {series: ElidedLabel(Qt.AlignmentFlag.AlignRight) for series in colours}
        self.title = ElidedLabel()
        self.title.set_text(plot.accessibleName(), "dim")
        header = QHBoxLayout()
        header.setContentsMargins(theme.MARGIN, 6, theme.MARGIN, 0)
        header.setSpacing(0)
        header.addWidget(self.title, stretch=1)
        for label in self.legend.values():
            label.setFixedWidth(_LEGEND_WIDTH // len(colours))
            header.addWidget(label)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 4)
        column.addLayout(header)
        column.addWidget(plot)

    def scale_to(self, top: float, bottom: float = 0, max_ticks: int = 5) -> None:
        """Set the range of the vertical axis."""
        self.plot.view_box.setYRange(bottom, top, padding=0.07)
        heights = round_ticks(bottom, top, max_count=max_ticks, min_step=1 if top >= 1 else 0.001)
        self.plot.y_axis.setTicks([[(tick, format_amount(tick)) for tick in heights]])

    def show_value(self, series: str, value: float | None) -> None:
        """Show a curve's value in the legend. None shows a dash."""
        text = "–" if value is None else format_amount(value)
        self.legend[series].set_text(f"{series} {text}", self.colours[series])


class RunChart(Chart):
    """A chart whose curves have a value for each step of one run, from step `first` on."""

    def __init__(self, name: str, colours: dict[str, str], first: int) -> None:
        super().__init__(CursorPlot(name), colours)
        self._first, self._last = first, 0
        self._series: dict[str, StepValues] = {}

    def draw(self, series: dict[str, StepValues], last: int) -> None:
        """Plot `series` up to step `last`, and hide the curves that it does not name."""
        self._series, self._last = series, last
        self.plot.restyle()
        count = last + 1 - self._first
        at = np.unique(np.linspace(self._first, last, min(count, _MAX_POINTS)).astype(int))
        sampled = {name: values(at) for name, values in series.items()}
        for name, curve in self.curves.items():
            curve.setVisible(name in series)
            self.legend[name].setVisible(name in series)
        for name, values in sampled.items():
            colour = theme.colour(self.colours[name])
            dots = {"symbol": "o" if count <= _MAX_DOTS else None, "symbolSize": 6}
            style = {"pen": self.plot.pen(colour, 1.6), "symbolBrush": colour, "symbolPen": None}
            self.curves[name].setData(at, values, antialias=True, **style, **dots)
        last = max(last, self._first + 1)
        self.plot.view_box.setXRange(self._first, last, padding=0.025)
        self.scale_to(max(float(values.max(initial=0)) for values in sampled.values()) or 1)
        steps = round_ticks(self._first, last, max_count=8, min_step=1)
        self.plot.x_axis.setTicks([[(tick, format_amount(tick)) for tick in steps]])

    def set_cursor(self, step: int) -> None:
        self.plot.set_cursor(step)
        for name, values in self._series.items():
            is_in_run = self._first <= step <= self._last
            self.show_value(name, float(values(step)) if is_in_run else None)


class ProgressChart(Chart):
    """A chart of the best plan's cost and the lower bound, over all runs of a search.

    Every stage has the same width, as the one that finds the first plan may have very few steps.
    """

    def __init__(self, go_to: Callable[[int], None]) -> None:
        """A click or drag calls `go_to` with a step number of the whole search."""
        self._plot = PhasePlot("Best cost and lower bound")
        super().__init__(self._plot, {"best": "plan", "bound": "holds"})
        self.dots = pg.ScatterPlotItem(size=8, pen=pg.mkPen(None))
        self._borders = pg.PlotCurveItem(connect="pairs")
        self._borders.setZValue(-1)
        for item in (self._borders, self.dots):
            self.plot.view_box.addItem(item)
        self._edges = [0]
        """The number of steps before each stage, followed by the total."""
        self._drawn: tuple[SearchSnapshot, theme.Colours] | None = None
        self.plot.scrubbed.connect(lambda x: go_to(self._step_at(x)))

    def x_of(self, step: int) -> float:
        """Convert a step number of the whole search to a value on the horizontal axis."""
        return float(np.interp(step, self._edges, range(len(self._edges))))

    def show_position(self, position: SearchPosition, result: Plan | None) -> None:
        if self._drawn != (position.search, theme.colours()):
            self._drawn = position.search, theme.colours()
            self._draw(position.search)
        name = self.plot.accessibleName()
        self.title.set_text(f"Ends with {cost_text(result)}" if result else name, "dim")
        self.plot.set_cursor(self.x_of(position.number))
        self.show_value("best", position.best / MICRO if position.best is not None else None)
        self.show_value("bound", position.bound / MICRO)

    def _step_at(self, x: float) -> int:
        """Return the step at `x`, or that of a plan whose dot is within a few pixels."""
        plans = self._drawn[0].plans if self._drawn else ()
        for plan in plans:
            if abs(self.plot.x_of(self.x_of(plan.step)) - self.plot.x_of(x)) <= 3:
                return plan.step
        return round(float(np.interp(x, range(len(self._edges)), self._edges)))

    def _draw(self, search: SearchSnapshot) -> None:
        self._edges = [0, *(stage.last for stage in search.stages)]
        self._plot.phases = [stage.phase for stage in search.stages]
        self.plot.restyle()
        plans = [(plan.step, plan.cost) for plan in search.plans]
        for name, points in (("best", plans), ("bound", search.bounds)):
            xs = [*(self.x_of(step) for step, _ in points), len(search.stages)]
            costs = [cost / MICRO for _, cost in points]
            style = Qt.PenStyle.SolidLine if name == "best" else Qt.PenStyle.DashLine
            pen = self.plot.pen(theme.colour(self.colours[name]), 1.8)
            pen.setStyle(style)
            self.curves[name].setData(np.repeat(xs, 2)[1:-1], np.repeat(costs, 2), pen=pen)
        points_xy = [(self.x_of(step), cost / MICRO) for step, cost in plans]
        self.dots.setData(pos=np.reshape(points_xy, (-1, 2)), brush=theme.colour("plan"))
        self.plot.view_box.setXRange(0, len(search.stages), padding=0.025)
        # The axis leaves out the early bounds, which are often far below, so that the gap shows.
        top = max(cost for _, cost in (*plans, *search.bounds)) or MICRO
        gap = top - SearchPosition(search, plans[0][0]).bound if plans else top
        self.scale_to(top / MICRO, max(top - 1.3 * (gap or top), 0) / MICRO, max_ticks=4)
        borders = np.repeat(range(len(self._edges)), 2)
        heights = np.tile(self.plot.view_box.viewRange()[1], len(self._edges))
        self._borders.setData(borders, heights, pen=self.plot.pen(theme.colour("line")))
        ticks = [(x, f"{step:,}") for x, step in enumerate(self._edges)]
        self.plot.x_axis.setTicks([ticks[:: 1 + len(search.stages) // _MAX_TICKS]])
        self.plot.viewport().update()

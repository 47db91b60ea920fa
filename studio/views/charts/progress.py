"""The best cost and the lower bound over a whole anytime search, under a strip of its phases.

Every stage has the same width. The one that finds the first plan may be a hundredth of the steps.
"""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Final

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent

from goap.model.values import MICRO
from goap.search.portfolio import Phase
from goap.search.result import Plan
from studio import theme
from studio.models.debugger.snapshot import Position, Snapshot
from studio.models.debugger.wording import cost_text
from studio.views.charts.chart import Chart
from studio.views.charts.plot import VeiledPlot
from studio.widgets.text import draw_line, elided

_STRIP_HEIGHT: Final = 18
_MOST_TICKS: Final = 10
_GROUNDS: Final = {Phase.ASTAR: 7, Phase.FIRST_PLAN: 2, Phase.IMPROVE: 1, Phase.PROVE: 0}
"""Positions in the theme's series."""


class PhasePlot(VeiledPlot):
    """Stage n lies between n and n + 1 on its horizontal axis."""

    veil = 0.35

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.phases: Sequence[Phase] = ()
        self.grid.setContentsMargins(4, _STRIP_HEIGHT + 4, theme.MARGIN, 4)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        font, first = theme.font(theme.SMALL), 0
        with QPainter(self.viewport()) as painter:
            painter.setFont(font)
            painter.setPen(theme.ink("text"))
            for phase, stages in groupby(self.phases):
                left, first = self.x_of(first), first + len(list(stages))
                box = QRectF(left + 1, 2, self.x_of(first) - left - 1, _STRIP_HEIGHT)
                painter.fillRect(box, theme.ground(_GROUNDS[phase]))
                draw_line(painter, box, elided(phase, font, box.width()), font, 0.5)


class ProgressChart(Chart):
    """A click or a drag calls `go_to` with a step of the whole search."""

    def __init__(self, go_to: Callable[[int], None]) -> None:
        self._plot = PhasePlot("Best cost and lower bound")
        super().__init__(self._plot, {"best": "plan", "bound": "holds"})
        self.dots = pg.ScatterPlotItem(size=8, pen=pg.mkPen(None))
        self._borders = pg.PlotCurveItem(connect="pairs")
        self._borders.setZValue(-1)
        for item in (self._borders, self.dots):
            self.plot.box.addItem(item)
        self._edges = [0]
        """The steps before each stage, and after the last."""
        self._drawn: tuple[Snapshot, theme.Colours] | None = None
        self.plot.scrubbed.connect(lambda x: go_to(self._step_at(x)))

    def x_of(self, step: int) -> float:
        return float(np.interp(step, self._edges, range(len(self._edges))))

    def show_position(self, position: Position, result: Plan | None) -> None:
        if self._drawn != (position.search, theme.colours()):
            self._drawn = position.search, theme.colours()
            self._draw(position.search)
        name = self.plot.accessibleName()
        self.title.say(f"Ends with {cost_text(result)}" if result else name, "dim")
        self.plot.point_at(self.x_of(position.number))
        self.tell("best", position.best / MICRO if position.best is not None else None)
        self.tell("bound", position.bound / MICRO)

    def _step_at(self, x: float) -> int:
        """A click within a few pixels of a plan's dot goes to that plan."""
        plans = self._drawn[0].plans if self._drawn else ()
        for plan in plans:
            if abs(self.plot.x_of(self.x_of(plan.step)) - self.plot.x_of(x)) <= 3:
                return plan.step
        return round(float(np.interp(x, range(len(self._edges)), self._edges)))

    def _draw(self, search: Snapshot) -> None:
        self._edges = [0, *(stage.last for stage in search.stages)]
        self._plot.phases = [stage.phase for stage in search.stages]
        self.plot.restyle()
        plans = [(plan.step, plan.cost) for plan in search.plans]
        for name, points in (("best", plans), ("bound", search.bounds)):
            across = [*(self.x_of(step) for step, _ in points), len(search.stages)]
            costs = [cost / MICRO for _, cost in points]
            style = Qt.PenStyle.SolidLine if name == "best" else Qt.PenStyle.DashLine
            pen = self.plot.pen(theme.ink(self.inks[name]), 1.8)
            pen.setStyle(style)
            self.curves[name].setData(np.repeat(across, 2)[1:-1], np.repeat(costs, 2), pen=pen)
        spots = [(self.x_of(step), cost / MICRO) for step, cost in plans]
        self.dots.setData(pos=np.reshape(spots, (-1, 2)), brush=theme.ink("plan"))
        self.plot.box.setXRange(0, len(search.stages), padding=0.025)
        # The axis leaves out the early bounds, which are often far below, so that the gap shows.
        top = max(cost for _, cost in (*plans, *search.bounds)) or MICRO
        gap = top - Position(search, plans[0][0]).bound if plans else top
        self.scale_to(top / MICRO, max(top - 1.3 * (gap or top), 0) / MICRO, most_ticks=4)
        borders = np.repeat(range(len(self._edges)), 2)
        heights = np.tile(self.plot.box.viewRange()[1], len(self._edges))
        self._borders.setData(borders, heights, pen=self.plot.pen(theme.ink("line")))
        ticks = [(x, f"{step:,}") for x, step in enumerate(self._edges)]
        self.plot.across.setTicks([ticks[:: 1 + len(search.stages) // _MOST_TICKS]])
        self.plot.viewport().update()

"""Two charts. What lies ahead of the cursor is veiled, and a click or a drag moves the cursor."""

from collections.abc import Callable
from typing import Any, Final, TypeAlias

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from goap.model.values import MICRO
from studio import theme
from studio.models.debugger.tree import Numbers, Tree
from studio.models.debugger.wording import amount
from studio.models.session import Session
from studio.views.charts.plot import VeiledPlot
from studio.widgets.plot import round_ticks
from studio.widgets.text import ElidedLabel
from studio.widgets.view import View

Series: TypeAlias = Callable[[Any], NDArray[Any]]
"""The values at some steps."""

_MOST_POINTS: Final = 600
_MOST_DOTS: Final = 40
_LEGEND_WIDTH: Final = 240


class Chart(QWidget):
    """Each series has a value for every step from `first` on."""

    def __init__(self, name: str, inks: dict[str, str], first: int) -> None:
        super().__init__()
        self.plot = VeiledPlot(name)
        self.plot.left.setGrid(110)
        self.plot.left.setWidth(52)
        self.curves = {series: pg.PlotDataItem() for series in inks}
        for curve in self.curves.values():
            self.plot.box.addItem(curve)
        self.legend = {series: ElidedLabel(Qt.AlignmentFlag.AlignRight) for series in inks}
        title = ElidedLabel()
        title.say(name, "dim")
        self._inks, self._first = inks, first
        self._series: dict[str, Series] = {}
        self._last = 0
        head = QHBoxLayout()
        head.setContentsMargins(theme.MARGIN, 6, theme.MARGIN, 0)
        head.setSpacing(0)
        head.addWidget(title, stretch=1)
        for label in self.legend.values():
            label.setFixedWidth(_LEGEND_WIDTH // len(inks))
            head.addWidget(label)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 4)
        column.addLayout(head)
        column.addWidget(self.plot)

    def draw(self, series: dict[str, Series], last: int) -> None:
        self._series, self._last = series, last
        self.plot.restyle()
        count = last + 1 - self._first
        at = np.unique(np.linspace(self._first, last, min(count, _MOST_POINTS)).astype(int))
        sampled = {name: values(at) for name, values in series.items()}
        for name, values in sampled.items():
            colour = theme.ink(self._inks[name])
            dots = {"symbol": "o" if count <= _MOST_DOTS else None, "symbolSize": 6}
            look = {"pen": self.plot.pen(colour, 1.6), "symbolBrush": colour, "symbolPen": None}
            self.curves[name].setData(at, values, antialias=True, **look, **dots)
        last = max(last, self._first + 1)
        top = max(float(values.max(initial=0)) for values in sampled.values()) or 1
        self.plot.box.setXRange(self._first, last, padding=0.025)
        self.plot.box.setYRange(0, top, padding=0.07)
        steps = round_ticks(self._first, last, most=8, least_step=1)
        heights = round_ticks(0, top, most=5, least_step=1 if top >= 1 else 0.001)
        for axis, ticks in ((self.plot.across, steps), (self.plot.left, heights)):
            axis.setTicks([[(tick, amount(tick)) for tick in ticks]])

    def point_at(self, step: int) -> None:
        self.plot.point_at(step)
        for name, values in self._series.items():
            value = amount(float(values(step))) if self._first <= step <= self._last else "–"
            self.legend[name].say(f"{name} {value}", self._inks[name])


class ChartsView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Charts")
        inks = {"g": "selection", "h": "goal", "f": "holds"}
        self.costs = Chart("Cost so far, estimate and sum, by step", inks, first=1)
        self.sizes = Chart("Nodes, by step", {"closed": "dim", "open": "selection"}, first=0)
        row = QHBoxLayout()
        self.column.addLayout(row)
        for chart in (self.costs, self.sizes):
            chart.plot.scrubbed.connect(lambda x: session.stepper.go_to(round(x)))
            row.addWidget(chart, stretch=1)
        self._drawn: tuple[Tree, theme.Colours] | None = None

    def refresh(self) -> None:
        step = self.session.stepper.step
        for chart in (self.costs, self.sizes):
            chart.setVisible(step is not None)
        if step is None:
            return
        tree = step.tree
        if self._drawn != (tree, theme.colours()):
            self._drawn = tree, theme.colours()

            def cost(*columns: Numbers) -> Series:
                return lambda steps: (
                    np.add.reduce([c[tree.order[steps - 1]] for c in columns]) / MICRO
                )

            costs = {"g": cost(tree.g), "h": cost(tree.h), "f": cost(tree.g, tree.h)}
            self.costs.draw(costs, len(tree.order))
            self.sizes.draw({"closed": np.asarray, "open": tree.open_sizes.take}, len(tree.order))
        for chart in (self.costs, self.sizes):
            chart.point_at(step.number)

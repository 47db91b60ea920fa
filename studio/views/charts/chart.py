"""A plot under its title and legend, and the kind that has a value for each step of a run."""

from collections.abc import Callable
from typing import Any, Final, TypeAlias

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from studio import theme
from studio.models.debugger.wording import amount
from studio.views.charts.plot import VeiledPlot
from studio.widgets.plot import round_ticks
from studio.widgets.text import ElidedLabel

Series: TypeAlias = Callable[[Any], NDArray[Any]]
"""The values at some steps."""

_MOST_POINTS: Final = 600
_MOST_DOTS: Final = 40
_LEGEND_WIDTH: Final = 240


class Chart(QWidget):
    """`inks` gives the name and the colour of each curve."""

    def __init__(self, plot: VeiledPlot, inks: dict[str, str]) -> None:
        super().__init__()
        self.plot, self.inks = plot, inks
        plot.left.setGrid(110)
        plot.left.setWidth(52)
        self.curves = {series: pg.PlotDataItem() for series in inks}
        for curve in self.curves.values():
            plot.box.addItem(curve)
        self.legend = {series: ElidedLabel(Qt.AlignmentFlag.AlignRight) for series in inks}
        self.title = ElidedLabel()
        self.title.say(plot.accessibleName(), "dim")
        head = QHBoxLayout()
        head.setContentsMargins(theme.MARGIN, 6, theme.MARGIN, 0)
        head.setSpacing(0)
        head.addWidget(self.title, stretch=1)
        for label in self.legend.values():
            label.setFixedWidth(_LEGEND_WIDTH // len(inks))
            head.addWidget(label)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 4)
        column.addLayout(head)
        column.addWidget(plot)

    def scale_to(self, top: float, bottom: float = 0, most_ticks: int = 5) -> None:
        """Set the range of the vertical axis."""
        self.plot.box.setYRange(bottom, top, padding=0.07)
        heights = round_ticks(bottom, top, most=most_ticks, least_step=1 if top >= 1 else 0.001)
        self.plot.left.setTicks([[(tick, amount(tick)) for tick in heights]])

    def tell(self, series: str, value: float | None) -> None:
        said = "–" if value is None else amount(value)
        self.legend[series].say(f"{series} {said}", self.inks[series])


class RunChart(Chart):
    """Each series has a value for every step of one run, from `first` on."""

    def __init__(self, name: str, inks: dict[str, str], first: int) -> None:
        super().__init__(VeiledPlot(name), inks)
        self._first, self._last = first, 0
        self._series: dict[str, Series] = {}

    def draw(self, series: dict[str, Series], last: int) -> None:
        self._series, self._last = series, last
        self.plot.restyle()
        count = last + 1 - self._first
        at = np.unique(np.linspace(self._first, last, min(count, _MOST_POINTS)).astype(int))
        sampled = {name: values(at) for name, values in series.items()}
        for name, curve in self.curves.items():
            curve.setVisible(name in series)
            self.legend[name].setVisible(name in series)
        for name, values in sampled.items():
            colour = theme.ink(self.inks[name])
            dots = {"symbol": "o" if count <= _MOST_DOTS else None, "symbolSize": 6}
            look = {"pen": self.plot.pen(colour, 1.6), "symbolBrush": colour, "symbolPen": None}
            self.curves[name].setData(at, values, antialias=True, **look, **dots)
        last = max(last, self._first + 1)
        self.plot.box.setXRange(self._first, last, padding=0.025)
        self.scale_to(max(float(values.max(initial=0)) for values in sampled.values()) or 1)
        steps = round_ticks(self._first, last, most=8, least_step=1)
        self.plot.across.setTicks([[(tick, amount(tick)) for tick in steps]])

    def point_at(self, step: int) -> None:
        self.plot.point_at(step)
        for name, values in self._series.items():
            self.tell(name, float(values(step)) if self._first <= step <= self._last else None)

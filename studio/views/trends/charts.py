"""The two kinds of chart: a measure over time, and a tally by name."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Final

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QGraphicsPathItem, QWidget

from studio import theme
from studio.views.trends.readings import Reading
from studio.widgets.plot import ScrubPlot, round_ticks
from studio.widgets.text import elided, tooltip, width_of

_BAR_PITCH: Final = 26


class Curve(ScrubPlot):
    def __init__(self, name: str, ink: str, *, timed: bool) -> None:
        """Of curves that share their time, only the one that is `timed` shows the axis."""
        super().__init__(name)
        self.setAntialiasing(False)
        self.setMinimumSize(1, 1)
        self.grid.setContentsMargins(0, 2, theme.MARGIN, 2)
        self.left.hide()
        self.across.setVisible(timed)
        self._ink = ink
        self.line, self._hatching = pg.PlotCurveItem(fillLevel=0), QGraphicsPathItem()
        self._hatching.setPen(Qt.PenStyle.NoPen)
        self.box.addItem(self._hatching)
        self.box.addItem(self.line)

    def show_reading(self, reading: Reading, start: float, end: float) -> None:
        pen, brush = self.pen(theme.ink(self._ink)), theme.ink(self._ink, 0.18)
        end = max(end, start + 1)
        times = [edge for pair in pairwise(reading.edges) for edge in pair]
        levels = [level for level in reading.levels for _ in range(2)]
        self.line.setData(times, levels, connect="finite", pen=pen, brush=brush)
        self.box.setRange(xRange=(start, end), yRange=(-0.04, 1.04), padding=0)
        unwatched = QPainterPath()
        for since, until in reading.unwatched:
            unwatched.addRect(since, 0, until - since, 1)
        self._hatching.setPath(unwatched)
        self._hatching.setBrush(QBrush(theme.ink("line"), Qt.BrushStyle.BDiagPattern))
        self.setToolTip(tooltip("Hatched: not reported by the game." * bool(reading.unwatched)))
        margin = (end - start) / 12
        ticks = round_ticks(start + margin, end - margin, most=4, least_step=1)
        self.across.setTicks([[(t, f"{t:g} s") for t in ticks]])


class Tally(QWidget):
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
            painter.setPen(theme.ink("text" if shown else "dim"))
            for at, (name, count) in enumerate(shown or [("None so far.", 0)]):
                line = QRectF(0, at * _BAR_PITCH, self.width() - theme.MARGIN, _BAR_PITCH - 8)
                figure = f"{count:,.0f}" if count else ""
                painter.drawText(line, left | Qt.AlignmentFlag.AlignRight, figure)
                name_width = line.width() - width_of(figure, font) - 8
                painter.drawText(line, left, elided(name, font, name_width))
                bar = QRectF(0, line.bottom(), max(line.width() * count / most, 2 * bool(count)), 4)
                painter.fillRect(bar, theme.ink(self._ink))

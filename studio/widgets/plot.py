"""pyqtgraph plots in the studio's theme."""

import math

import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QGraphicsGridLayout

from studio import theme


class Plot(pg.GraphicsView):  # type: ignore[misc]
    """A view box and two axes. `pg.PlotWidget` would add a hidden menu of fifty widgets."""

    def __init__(self, name: str, background: str = "panel", across: str = "bottom") -> None:
        """The horizontal axis is at the `bottom` or the `top`."""
        super().__init__()
        self.setAccessibleName(name)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.view_box = pg.ViewBox(enableMenu=False, enableMouse=False)
        self.view_box.disableAutoRange()
        self.y_axis, self.x_axis = pg.AxisItem("left"), pg.AxisItem(across)
        self.setCentralItem(frame := pg.GraphicsWidget())
        self.grid = QGraphicsGridLayout(frame)
        self.grid.setContentsMargins(4, 4, theme.MARGIN, 4)
        self.grid.setSpacing(0)
        self.grid.addItem(self.y_axis, 1, 0)
        self.grid.addItem(self.view_box, 1, 1)
        self.grid.addItem(self.x_axis, 2 if across == "bottom" else 0, 1)
        self.grid.setRowStretchFactor(1, 100)
        self.grid.setColumnStretchFactor(1, 100)
        for axis in (self.y_axis, self.x_axis):
            axis.linkToView(self.view_box)
        self._background = background
        self._colours: theme.Colours | None = None

    def restyle(self) -> None:
        if self._colours is not theme.colours():
            self._colours = theme.colours()
            self._apply_theme()

    def pen(self, colour: QColor, width: float = 1.0) -> QPen:
        """pyqtgraph's pens count the screen's own pixels, and would thin out on a dense one."""
        made: QPen = pg.mkPen(colour, width=width * self.devicePixelRatioF())
        return made

    def _apply_theme(self) -> None:
        self.setBackground(theme.colour(self._background))
        for axis in (self.y_axis, self.x_axis):
            axis.setPen(pg.mkPen(None))
            axis.setTickPen(pg.mkPen(theme.colour("line")))
            axis.setTextPen(theme.colour("dim"))
            axis.setStyle(tickFont=theme.font(theme.SMALL), maxTickLevel=0, tickLength=0)
            axis.setStyle(tickTextOffset=6, hideOverlappingLabels=False)
            axis.setZValue(-1000)


class ScrubPlot(Plot):
    """With a cursor that is moved by clicking and dragging."""

    scrubbed = Signal(float)
    wheeled = Signal(float)
    """By so many notches, away from the user."""

    def __init__(self, name: str, across: str = "bottom") -> None:
        super().__init__(name, across=across)
        self.setAntialiasing(True)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.cursor_line = pg.InfiniteLine()
        self.cursor_line.setZValue(10)
        self.view_box.addItem(self.cursor_line)

    def _apply_theme(self) -> None:
        super()._apply_theme()
        self.cursor_line.setPen(self.pen(theme.colour("text"), 1.5))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.scrubbed.emit(self.view_box.mapSceneToView(event.position()).x())

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.wheeled.emit(event.angleDelta().y() / 120)


def round_ticks(low: float, high: float, *, most: int, least_step: float = 1e-6) -> list[float]:
    """Up to about `most` multiples of 1, 2 or 5 times a power of ten, from `low` to `high`."""
    rough = max((high - low) / most, least_step)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]

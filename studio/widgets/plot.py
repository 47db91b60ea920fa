"""pyqtgraph plots in the studio's theme."""

import math

import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QGraphicsGridLayout

from studio import theme


class Plot(pg.GraphicsView):  # type: ignore[misc]
    """A pyqtgraph view box with two axes. (`pg.PlotWidget` adds a hidden menu of fifty widgets.)"""

    def __init__(self, name: str, background: str = "panel", x_axis_side: str = "bottom") -> None:
        """`background` names a theme colour. `x_axis_side` is `bottom` or `top`."""
        super().__init__()
        self.setAccessibleName(name)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.view_box = pg.ViewBox(enableMenu=False, enableMouse=False)
        self.view_box.disableAutoRange()
        self.y_axis, self.x_axis = pg.AxisItem("left"), pg.AxisItem(x_axis_side)
        self.setCentralItem(frame := pg.GraphicsWidget())
        self.grid = QGraphicsGridLayout(frame)
        self.grid.setContentsMargins(4, 4, theme.MARGIN, 4)
        self.grid.setSpacing(0)
        self.grid.addItem(self.y_axis, 1, 0)
        self.grid.addItem(self.view_box, 1, 1)
        self.grid.addItem(self.x_axis, 2 if x_axis_side == "bottom" else 0, 1)
        self.grid.setRowStretchFactor(1, 100)
        self.grid.setColumnStretchFactor(1, 100)
        for axis in (self.y_axis, self.x_axis):
            axis.linkToView(self.view_box)
        self._background_name = background
        self._colours: theme.Colours | None = None

    def restyle(self) -> None:
        """Apply the theme's colours, if they changed since the last call."""
        if self._colours is not theme.colours():
            self._colours = theme.colours()
            self._apply_theme()

    def pen(self, colour: QColor, width: float = 1.0) -> QPen:
        """Return a pen `width` logical pixels wide. pyqtgraph's own pens count device pixels."""
        return QPen(pg.mkPen(colour, width=width * self.devicePixelRatioF()))

    def _apply_theme(self) -> None:
        self.setBackground(theme.colour(self._background_name))
        for axis in (self.y_axis, self.x_axis):
            axis.setPen(pg.mkPen(None))
            axis.setTickPen(pg.mkPen(theme.colour("line")))
            axis.setTextPen(theme.colour("dim"))
            axis.setStyle(tickFont=theme.font(theme.SMALL), maxTickLevel=0, tickLength=0)
            axis.setStyle(tickTextOffset=6, hideOverlappingLabels=False)
            axis.setZValue(-1000)


class ScrubPlot(Plot):
    """A plot with a vertical cursor line that the user moves by clicking or dragging."""

    scrubbed = Signal(float)
    """Emitted with the x value that the user clicked or dragged to."""
    wheeled = Signal(float)
    """Emitted with the notches that the mouse wheel turned. Away from the user is positive."""

    def __init__(self, name: str, x_axis_side: str = "bottom") -> None:
        super().__init__(name, x_axis_side=x_axis_side)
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


def round_ticks(low: float, high: float, *, max_count: int, min_step: float = 1e-6) -> list[float]:
    """Return at most about `max_count` evenly spaced round values from `low` to `high`."""
    rough = max((high - low) / max_count, min_step)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]

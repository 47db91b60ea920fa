"""A plot whose curves stand still while its cursor moves."""

from PySide6.QtCore import QLineF, QPointF, QRect
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap

from studio import theme
from studio.widgets.plot import ScrubPlot


class VeiledPlot(ScrubPlot):
    """What lies ahead of the cursor is veiled. The rest is painted once, and kept as a picture."""

    veil = 0.62

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.marker.hide()
        self.step = 0.0
        self._picture: QPixmap | None = None
        self.scene().changed.connect(self._forget)

    def point_at(self, step: float) -> None:
        ends = sorted(map(self.x_of, (self.step, step)))
        self.step = step
        self.viewport().update(QRect(ends[0] - 2, 0, ends[1] - ends[0] + 5, self.height()))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.drawPixmap(0, 0, self._still())
            ahead = self.box.sceneBoundingRect()
            ahead.setLeft(x := self.x_of(self.step))
            painter.fillRect(ahead, theme.ink("panel", self.veil))
            painter.setPen(theme.pen("text", 1.5))
            painter.drawLine(QLineF(x, ahead.top(), x, ahead.bottom()))

    def x_of(self, step: float) -> int:
        return int(self.box.mapViewToScene(QPointF(step, 0)).x())

    def _still(self) -> QPixmap:
        size = self.viewport().size() * self.devicePixelRatioF()
        if self._picture is None or self._picture.size() != size:
            self._picture = QPixmap(size)
            self._picture.setDevicePixelRatio(self.devicePixelRatioF())
            with QPainter(self._picture) as painter:
                self.render(painter, self.viewport().rect(), self.viewport().rect())
        return self._picture

    def _forget(self, regions: list[object]) -> None:
        if regions:
            self._picture = None

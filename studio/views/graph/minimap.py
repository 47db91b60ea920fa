"""The whole graph in small, with a frame around what is in sight. A click or a drag pans."""

from typing import Final

from PySide6.QtCore import QMarginsF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap, QTransform
from PySide6.QtWidgets import QWidget

from studio import theme
from studio.views.graph.canvas import GraphCanvas
from studio.views.graph.painting import paint_boxes
from studio.views.graph.style import GraphStyle

_HEIGHT, _LEAST_HEIGHT = 170, 80
_PADDING: Final = QMarginsF(theme.MARGIN, 12, theme.MARGIN, 12)
_THINNEST: Final = 44
"""In pixels. A graph that would be a thinner strip is stretched."""


class Minimap(QWidget):
    """It stands beside the canvas, where it covers nothing, while some of the graph is unseen."""

    def __init__(self, canvas: GraphCanvas) -> None:
        super().__init__()
        self.setAccessibleName("Minimap")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumHeight(_LEAST_HEIGHT)
        self.setMaximumHeight(_HEIGHT)
        self._canvas = canvas
        self._looks: GraphStyle | None = None
        self._picture = QPixmap()
        canvas.moved.connect(self._follow)

    def sizeHint(self) -> QSize:
        return QSize(theme.LEFT_WIDTH, _HEIGHT)

    def show_looks(self, looks: GraphStyle | None) -> None:
        if looks is None or self._looks is None or looks.afar != self._looks.afar:
            self._looks = looks
            self.redraw()

    def redraw(self) -> None:
        self._picture = QPixmap()
        self._follow()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._picture.deviceIndependentSize().toSize() != self.size():
            self._picture = self._drawn()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            painter.fillRect(0, 0, self.width(), 1, theme.colour("rule"))
            painter.setPen(theme.pen("dim"))
            painter.setBrush(theme.colour("text", 0.08))
            painter.drawRect(
                self._shrink().mapRect(self._canvas.visible_rect() & self._canvas.bounds())
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._canvas.pan_to(self._shrink().inverted()[0].map(event.position()))

    def _follow(self) -> None:
        whole = self._canvas.bounds()
        drawn = self._looks is not None and not whole.isEmpty()
        self.setVisible(drawn and not self._canvas.visible_rect().contains(whole))
        self.update()

    def _shrink(self) -> QTransform:
        room, whole = QRectF(self.rect()) - _PADDING, self._canvas.bounds()
        width, height = whole.width() or 1, whole.height() or 1
        scale = min(room.width() / width, room.height() / height)
        across, down = max(scale, _THINNEST / width), max(scale, _THINNEST / height)
        offset = room.center() - QPointF(whole.center().x() * across, whole.center().y() * down)
        return QTransform(across, 0, 0, down, offset.x(), offset.y())

    def _drawn(self) -> QPixmap:
        picture = QPixmap(self.size() * self.devicePixelRatioF())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        picture.fill(theme.colour("panel"))
        if self._looks is not None:
            with QPainter(picture) as painter:
                painter.setTransform(shrink := self._shrink())
                nodes = list(self._looks.drawing.centres)
                paint_boxes(painter, self._looks, nodes, thin=shrink.m22() < 0.04, fading=False)
        return picture

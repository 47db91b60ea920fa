"""The whole of a canvas in its corner, shown while some of it is out of sight."""

from functools import reduce
from typing import Final

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QWidget

from studio import theme
from studio.widgets.canvas import Canvas

_LARGEST, _LEAST = QSizeF(150, 130), QSizeF(30, 30)
_PADDING: Final = 7


class Minimap(QWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.setAccessibleName("Minimap")
        self._canvas = canvas
        self._boxes: list[tuple[QRectF, str]] = []
        self._whole = QRectF()
        self._shrink = QTransform()
        canvas.moved.connect(self._place)
        self.hide()

    def show_boxes(self, boxes: list[tuple[QRectF, str]]) -> None:
        """Each is a place on the canvas, and an ink."""
        if boxes != self._boxes:
            self._boxes = boxes
            self._whole = reduce(QRectF.united, (box for box, _ in boxes), QRectF())
            self._place()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.pen("line"))
            painter.setBrush(theme.ink("panel"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            for box, ink in self._boxes:
                painter.fillRect(self._shrink.mapRect(box), theme.ink(ink))
            painter.setPen(theme.pen("dim"))
            painter.setBrush(theme.ink("text", 0.06))
            painter.drawRect(self._shrink.mapRect(self._in_sight() & self._whole))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._canvas.pan_to(self._shrink.inverted()[0].map(event.position()))

    def _in_sight(self) -> QRectF:
        return self._canvas.mapToScene(self._canvas.viewport().rect()).boundingRect()

    def _place(self) -> None:
        self.setVisible(bool(self._boxes) and not self._in_sight().contains(self._whole))
        if self._boxes:
            size = self._whole.size().scaled(_LARGEST, Qt.AspectRatioMode.KeepAspectRatio)
            scale = size.width() / self._whole.width()
            self.resize((size.expandedTo(_LEAST) + QSizeF(_PADDING, _PADDING) * 2).toSize())
            self.move(theme.MARGIN, self._canvas.height() - self.height() - 4)
            offset = QPointF(self.rect().center()) - self._whole.center() * scale
            self._shrink = QTransform(scale, 0, 0, scale, offset.x(), offset.y())
            self.update()

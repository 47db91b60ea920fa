"""The whole of a canvas in its emptiest corner, shown while some of it is out of sight."""

from functools import reduce
from typing import Final

from PySide6.QtCore import QPointF, QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QStyle, QWidget

from studio import theme
from studio.widgets.canvas import Canvas

_LARGEST, _LEAST = QSizeF(150, 130), QSizeF(30, 30)
_PADDING: Final = 7
_CORNERS: Final = [
    down | across
    for down in (Qt.AlignmentFlag.AlignBottom, Qt.AlignmentFlag.AlignTop)
    for across in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
]


class Minimap(QWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.setAccessibleName("Minimap")
        self._canvas = canvas
        self._boxes: list[tuple[QRectF, str]] = []
        self._whole = QRectF()
        self._shrink = QTransform()
        self._corner = _CORNERS[0]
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

    def _at(self, corner: Qt.AlignmentFlag) -> QRect:
        room = self._canvas.rect().adjusted(theme.MARGIN, 10, -theme.MARGIN, -4)
        return QStyle.alignedRect(Qt.LayoutDirection.LeftToRight, corner, self.size(), room)

    def _hidden_in(self, corner: Qt.AlignmentFlag) -> tuple[int, int]:
        """How many boxes of the plan it would cover there, and how many in all."""
        covered = self._canvas.mapToScene(self._at(corner)).boundingRect()
        inks = [ink for box, ink in self._boxes if box.intersects(covered)]
        return inks.count("plan"), len(inks)

    def _place(self) -> None:
        self.setVisible(bool(self._boxes) and not self._in_sight().contains(self._whole))
        if self._boxes:
            size = self._whole.size().scaled(_LARGEST, Qt.AspectRatioMode.KeepAspectRatio)
            scale = size.width() / self._whole.width()
            self.resize((size.expandedTo(_LEAST) + QSizeF(_PADDING, _PADDING) * 2).toSize())
            if self._canvas.presenting:
                self._corner = min(_CORNERS, key=self._hidden_in)
            self.setGeometry(self._at(self._corner))
            offset = QPointF(self.rect().center()) - self._whole.center() * scale
            self._shrink = QTransform(scale, 0, 0, scale, offset.x(), offset.y())
            self.update()

"""One entry of the graph's legend: a kind of edge, which a click hides or shows."""

from typing import Final

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolButton

from goap.analysis.graph.layout import ARROWHEAD
from goap.analysis.graph.model import EdgeKind
from studio import theme
from studio.views.graph.node_painting import write
from studio.views.graph.painting import STROKES
from studio.widgets.shapes import paint_arrowhead
from studio.widgets.text import text_width

_SAMPLE, _SPACE = 22, 5
_NAMES: Final = {EdgeKind.CALLABLE: "callable"}


class LegendEntry(QToolButton):
    def __init__(self, kind: EdgeKind, toggle: QAction) -> None:
        super().__init__()
        self.setDefaultAction(toggle)
        self._kind, self._name = kind, _NAMES.get(kind, kind.value)

    def sizeHint(self) -> QSize:
        width = text_width(self._name, theme.font(theme.SMALL)) + _SAMPLE + 3 * _SPACE + 2
        return QSize(round(width), theme.ROW_HEIGHT)

    def minimumSizeHint(self) -> QSize:
        return QSize(_SAMPLE + 2 * _SPACE, theme.ROW_HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        ink, head = STROKES[self._kind]
        box, y = QRectF(self.rect()), self.height() / 2
        tip = QPointF(_SPACE + _SAMPLE, y)
        end = tip - QPointF(ARROWHEAD, 0)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.underMouse() or self.hasFocus():
                painter.setPen(theme.pen("line"))
                painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
            text = box.adjusted(tip.x() + _SPACE, 0, 0, 0)
            write(painter, text, self._name, theme.font(theme.SMALL), "dim")
            if not self.isChecked():
                painter.drawLine(text.topLeft() + QPointF(0, y), QPointF(box.right() - _SPACE, y))
                painter.setOpacity(0.3)
            painter.setPen(theme.pen(ink, 1.4, dashed=self._kind is EdgeKind.CALLABLE))
            painter.drawLine(QPointF(_SPACE, y), end)
            paint_arrowhead(painter, head, end, tip, ink, 1.4)

"""Stands in for the plan's goal, at the edge of a canvas that has no room to show it."""

from collections.abc import Iterator
from typing import Final

from PySide6.QtCore import QMargins, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton

from goap.analysis.graph.model import GraphNode, NodeKind
from studio import theme
from studio.views.graph.canvas import GraphCanvas
from studio.views.graph.drawing import OVERHANG, Drawing
from studio.views.graph.node_painting import MIDDLE, write
from studio.widgets import shapes
from studio.widgets.text import text_width, tooltip

_HEIGHT, _WIDEST, _PADDING = 24, 220, 10
_RIM: Final = QMargins(6, 6, 6, 6)


class OffscreenIndicator(QAbstractButton):
    """A click goes to the goal. Once the user pans or zooms, it gets out of the way."""

    def __init__(self, canvas: GraphCanvas) -> None:
        super().__init__(canvas)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.label = ""
        self._canvas = canvas
        self._goal = QRectF()
        self.hide()
        canvas.moved.connect(self.refresh)
        self.clicked.connect(self._go)

    def refresh(self) -> None:
        goal = self._unseen_goal()
        if goal is not None:
            self._point_at(goal)
        self.setVisible(goal is not None)

    def paintEvent(self, event: QPaintEvent) -> None:
        box = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            pointed = self.underMouse() or self.hasFocus()
            painter.setPen(theme.pen("selection" if pointed else "plan", dashed=True))
            painter.setBrush(theme.colour("goal_fill"))
            painter.drawPath(shapes.card_path(box))
            line = box.adjusted(_PADDING / 2, 0, -_PADDING / 2, 0)
            write(painter, line, self.label, theme.font(theme.SMALL, bold=True), "goal", MIDDLE)

    def _unseen_goal(self) -> GraphNode | None:
        looks = self._canvas.graph_style
        if looks is None or not self._canvas.is_auto_framing:
            return None
        sight, boxes = self._canvas.visible_rect(), looks.drawing.boxes
        goals = (node for node in looks.planned if node.kind is NodeKind.GOAL)
        return next((goal for goal in goals if not sight.contains(boxes[goal].center())), None)

    def _point_at(self, goal: GraphNode) -> None:
        canvas = self._canvas
        assert canvas.drawing is not None
        self._goal = canvas.drawing.boxes[goal]
        room, at = canvas.viewport().rect() - _RIM, canvas.mapFromScene(self._goal.center())
        if room.left() <= at.x() <= room.right():
            label = f"{'↑' if at.y() < room.center().y() else '↓'} {goal.name}"
        else:
            label = f"← {goal.name}" if at.x() < room.left() else f"{goal.name} →"
        if label != self.label:
            self.label = label
            self.setAccessibleName(said := f"Go to the goal {goal.name}")
            self.setToolTip(tooltip(said))
            self.update()
        width = round(text_width(label, theme.font(theme.SMALL, bold=True))) + 2 * _PADDING
        self.setGeometry(self._free_place(room, at, min(width, _WIDEST)))

    def _free_place(self, room: QRect, at: QPoint, width: int) -> QRect:
        """The nearest to `at`, up or down, that covers no text."""
        canvas = self._canvas
        assert canvas.drawing is not None
        x = max(min(at.x() - width // 2, room.right() - width), room.left())
        column = canvas.mapToScene(QRect(x, 0, width, canvas.height())).boundingRect()
        taken = [canvas.mapFromScene(box).boundingRect() for box in _texts(canvas.drawing, column)]
        ends = (y for box in taken for y in (box.top() - _HEIGHT, box.bottom() + 1))
        heights = (at.y() - _HEIGHT // 2, *ends)
        places = [
            QRect(x, max(min(y, room.bottom() - _HEIGHT), room.top()), width, _HEIGHT)
            for y in heights
        ]
        return min(
            places,
            key=lambda place: (any(map(place.intersects, taken)), abs(place.center().y() - at.y())),
        )

    def _go(self) -> None:
        places = self._canvas.places()
        self._canvas.stop_auto_framing()
        self._canvas.reveal(self._goal)
        self._canvas.setFocus()
        self._canvas.glide_from(places)


def _texts(drawing: Drawing, area: QRectF) -> Iterator[QRectF]:
    """Of nodes, with the numbers that overhang them, and of edges."""
    for node in drawing.nodes_in(area):
        yield drawing.boxes[node].adjusted(-OVERHANG, -OVERHANG, OVERHANG, OVERHANG)
    for edge in drawing.edges_in(area):
        if (at := drawing.routes[edge].label) is not None:
            width, height = drawing.diagram.label_sizes[edge]
            yield QRectF(at[0] - width / 2, at[1] - height / 2, width, height)

"""Small widgets around the graph's canvas: the legend, the minimap and the goal indicator."""

from typing import Final

from PySide6.QtCore import QMargins, QMarginsF, QPoint, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QMouseEvent, QPainter, QPaintEvent, QPixmap, QTransform
from PySide6.QtWidgets import QAbstractButton, QToolButton, QWidget

from goap.analysis.graph.model import EdgeKind, GraphNode, NodeKind
from studio import theme
from studio.views.graph.canvas import GraphCanvas
from studio.views.graph.drawing import Drawing
from studio.views.graph.painting import CENTRED, EDGE_STYLES, draw_text, paint_boxes
from studio.views.graph.style import GraphStyle
from studio.widgets import shapes
from studio.widgets.text import text_width, tooltip


class LegendEntry(QToolButton):
    """A button that shows how one kind of edge is drawn. A click hides or shows those edges."""

    _ARROW_LENGTH, _GAP = 22, 5

    def __init__(self, kind: EdgeKind, toggle: QAction) -> None:
        super().__init__()
        self.setDefaultAction(toggle)
        self._kind, self._name = kind, "callable" if kind is EdgeKind.CALLABLE else kind.value

    def sizeHint(self) -> QSize:
        width = text_width(self._name, theme.font(theme.SMALL)) + self._GAP + 2
        return self.minimumSizeHint() + QSize(round(width), 0)

    def minimumSizeHint(self) -> QSize:
        return QSize(self._ARROW_LENGTH + 2 * self._GAP, theme.ROW_HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        colour, head = EDGE_STYLES[self._kind]
        box, y, gap = QRectF(self.rect()), self.height() / 2, self._GAP
        tip = QPointF(gap + self._ARROW_LENGTH, y)
        end = tip - QPointF(shapes.ARROWHEAD, 0)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.underMouse() or self.hasFocus():
                painter.setPen(theme.pen("line"))
                painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
            text = box.adjusted(tip.x() + gap, 0, 0, 0)
            draw_text(painter, text, self._name, theme.font(theme.SMALL), "dim")
            if not self.isChecked():
                painter.drawLine(text.topLeft() + QPointF(0, y), QPointF(box.right() - gap, y))
                painter.setOpacity(0.3)
            painter.setPen(theme.pen(colour, 1.4, dashed=self._kind is EdgeKind.CALLABLE))
            painter.drawLine(QPointF(gap, y), end)
            shapes.paint_arrowhead(painter, head, end, tip, colour, 1.4)


class Minimap(QWidget):
    """A small picture of the whole graph, with a frame around the visible part. A click pans.

    It is placed beside the canvas, and is hidden while the whole graph is visible.
    """

    _PADDING: Final = QMarginsF(theme.MARGIN, 12, theme.MARGIN, 12)
    _MIN_SIDE: Final = 44
    """A picture with a side of fewer pixels than this is stretched."""

    def __init__(self, canvas: GraphCanvas) -> None:
        super().__init__(minimumHeight=80, maximumHeight=170)
        self.setAccessibleName("Minimap")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._canvas = canvas
        self._style: GraphStyle | None = None
        self._picture = QPixmap()
        canvas.moved.connect(self._update_visibility)

    def sizeHint(self) -> QSize:
        return QSize(theme.LEFT_WIDTH, self.maximumHeight())

    def set_graph_style(self, style: GraphStyle | None) -> None:
        if style is None or self._style is None or style.overview_key != self._style.overview_key:
            self._style = style
            self.redraw()

    def redraw(self) -> None:
        self._picture = QPixmap()
        self._update_visibility()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._picture.deviceIndependentSize().toSize() != self.size():
            self._picture = self._render_picture()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            painter.fillRect(0, 0, self.width(), 1, theme.colour("rule"))
            painter.setPen(theme.pen("dim"))
            painter.setBrush(theme.colour("text", 0.08))
            visible = self._canvas.visible_rect() & self._canvas.bounds()
            painter.drawRect(self._transform().mapRect(visible))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._canvas.pan_to(self._transform().inverted()[0].map(event.position()))

    def _update_visibility(self) -> None:
        bounds = self._canvas.bounds()
        has_graph = self._style is not None and not bounds.isEmpty()
        self.setVisible(has_graph and not self._canvas.visible_rect().contains(bounds))
        self.update()

    def _transform(self) -> QTransform:
        """Return the transform from the graph's coordinates to this widget's."""
        room, bounds = QRectF(self.rect()) - self._PADDING, self._canvas.bounds()
        width, height = bounds.width() or 1, bounds.height() or 1
        scale = min(room.width() / width, room.height() / height)
        sx, sy = max(scale, self._MIN_SIDE / width), max(scale, self._MIN_SIDE / height)
        offset = room.center() - QPointF(bounds.center().x() * sx, bounds.center().y() * sy)
        return QTransform(sx, 0, 0, sy, offset.x(), offset.y())

    def _render_picture(self) -> QPixmap:
        picture = QPixmap(self.size() * self.devicePixelRatioF())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        picture.fill(theme.colour("panel"))
        if self._style is not None:
            with QPainter(picture) as painter:
                painter.setTransform(transform := self._transform())
                nodes, is_tiny = list(self._style.drawing.centres), transform.m22() < 0.04
                paint_boxes(painter, self._style, nodes, outlined=is_tiny, fading=False)
        return picture


class OffscreenIndicator(QAbstractButton):
    """A button at the canvas's edge that points to the plan's goal while that is out of view.

    A click pans to the goal. The button disappears once the user pans or zooms.
    """

    _HEIGHT, _MAX_WIDTH, _PADDING = 24, 220, 10
    _MARGINS: Final = QMargins(6, 6, 6, 6)

    def __init__(self, canvas: GraphCanvas) -> None:
        super().__init__(canvas)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.label = ""
        self._canvas = canvas
        self._goal_box = QRectF()
        self.hide()
        canvas.moved.connect(self.refresh)
        self.clicked.connect(self._pan_to_goal)

    def refresh(self) -> None:
        style, goal = self._canvas.graph_style, None
        if style is not None and self._canvas.is_auto_framing:
            visible, boxes = self._canvas.visible_rect(), style.drawing.boxes
            goals = (node for node in style.planned if node.kind is NodeKind.GOAL)
            if goal := next((g for g in goals if not visible.contains(boxes[g].center())), None):
                self._point_at(style.drawing, goal)
        self.setVisible(goal is not None)

    def paintEvent(self, event: QPaintEvent) -> None:
        box = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            is_active = self.underMouse() or self.hasFocus()
            painter.setPen(theme.pen("selection" if is_active else "plan", dashed=True))
            painter.setBrush(theme.colour("goal_fill"))
            painter.drawPath(shapes.card_path(box))
            line = box.adjusted(self._PADDING / 2, 0, -self._PADDING / 2, 0)
            font = theme.font(theme.SMALL, bold=True)
            draw_text(painter, line, self.label, font, "goal", CENTRED)

    def _point_at(self, drawing: Drawing, goal: GraphNode) -> None:
        self._goal_box = drawing.boxes[goal]
        room = self._canvas.viewport().rect() - self._MARGINS
        point = self._canvas.mapFromScene(self._goal_box.center())
        if room.left() <= point.x() <= room.right():
            label = f"{'↑' if point.y() < room.center().y() else '↓'} {goal.name}"
        else:
            label = f"← {goal.name}" if point.x() < room.left() else f"{goal.name} →"
        if label != self.label:
            self.label = label
            self.setAccessibleName(f"Go to the goal {goal.name}")
            self.setToolTip(tooltip(self.accessibleName()))
            self.update()
        width = round(text_width(label, theme.font(theme.SMALL, bold=True))) + 2 * self._PADDING
        self.setGeometry(self._find_free_rect(drawing, room, point, min(width, self._MAX_WIDTH)))

    def _find_free_rect(self, drawing: Drawing, room: QRect, point: QPoint, width: int) -> QRect:
        """Return the rectangle in `room` nearest to `point`, moved up or down to cover no text."""
        canvas, height = self._canvas, self._HEIGHT
        x = max(min(point.x() - width // 2, room.right() - width), room.left())
        column = canvas.mapToScene(QRect(x, 0, width, canvas.height())).boundingRect()
        boxes = [*map(drawing.outer_box, drawing.nodes_in(column))]
        taken = [canvas.mapFromScene(box).boundingRect() for box in boxes]
        tops = [point.y() - height // 2]
        tops += (y for box in taken for y in (box.top() - height, box.bottom() + 1))

        def badness(rect: QRect) -> tuple[bool, int]:
            return any(map(rect.intersects, taken)), abs(rect.center().y() - point.y())

        clamped = (max(min(y, room.bottom() - height), room.top()) for y in tops)
        return min((QRect(x, y, width, height) for y in clamped), key=badness)

    def _pan_to_goal(self) -> None:
        with self._canvas.animated():
            self._canvas.stop_auto_framing()
            self._canvas.reveal(self._goal_box)
            self._canvas.setFocus()

"""The widget that paints the graph and handles the mouse and keyboard on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from PySide6.QtCore import (
    QEasingCurve,
    QEvent,
    QPoint,
    QPointF,
    QRect,
    QRectF,
    Qt,
    QVariantAnimation,
    Signal,
)
from PySide6.QtGui import (
    QAction,
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QMenu, QToolTip

from goap.analysis.graph.boxes import Point
from goap.analysis.graph.layout import LEGIBLE_ZOOM, MAX_ZOOM
from goap.analysis.graph.model import GraphNode
from studio import theme
from studio.views.graph.drawing import Drawing
from studio.views.graph.painting import (
    CENTRED,
    MIN_TEXT_ZOOM,
    AnimationFrame,
    draw_text,
    paint_detailed,
    paint_overview,
)
from studio.views.graph.style import GraphStyle
from studio.widgets.canvas import Canvas
from studio.widgets.text import tooltip

_MAX_DIRTY_RECTS: Final = 4
_FEW_NODES: Final = 6
"""A graph of no more nodes is not enlarged, so that there is room to add more."""
_DIRECTIONS: Final[dict[int, tuple[int, int]]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class GraphCanvas(Canvas):
    """A canvas on which the user can hover over, select and drag the nodes of the graph."""

    hover_changed = Signal()
    resized = Signal()
    node_activated = Signal(object)
    """Emitted with a node on a double click, or on Enter."""
    nodes_dropped = Signal(object)
    """Emitted at the end of a drag, with the new centre of each node that moved."""

    def __init__(self) -> None:
        super().__init__("Actions, facts and goals")
        self.viewport().setMouseTracking(True)
        self.setResizeAnchor(Canvas.ViewportAnchor.NoAnchor)  # The plan strip changes its height.
        self.graph_style: GraphStyle | None = None
        self.hovered: GraphNode | None = None
        self.empty_text = ""
        """What is shown in place of a graph with no nodes."""
        self.animation = QVariantAnimation(self, duration=260, startValue=0.0, endValue=1.0)
        self.animation.setEasingCurve(QEasingCurve.Type.OutCubic)
        self.animation.valueChanged.connect(lambda _: self.viewport().update())
        self._offsets: dict[GraphNode, QPointF] = {}
        self._pressed: tuple[GraphNode, QPoint, QPointF] | None = None
        """While a button is down on a node: the node, the press position and the node's centre."""
        self._dragging = False
        self._menu = QMenu(self)

    @property
    def drawing(self) -> Drawing | None:
        return self.graph_style.drawing if self.graph_style else None

    @property
    def is_animating(self) -> bool:
        return self.animation.state() is QVariantAnimation.State.Running

    def bounds(self) -> QRectF:
        return self.drawing.bounds if self.drawing else QRectF()

    def key_at(self, at: QPoint) -> GraphNode | None:
        node = self._node_at(at)
        return self._subject(node) if node else None

    def can_show(self, area: QRectF) -> bool:
        """Return True if `area` fits in the view at a legible zoom."""
        return self._zoom_to_fit(area) >= LEGIBLE_ZOOM

    def set_graph_style(self, style: GraphStyle | None) -> None:
        """Show `style`. If only some nodes differ, as in most frames of a game, repaint those."""
        old, self.graph_style = self.graph_style, style
        if old is None or style is None or old.repaint_key != style.repaint_key:
            self.viewport().update()
        elif self.zoom >= MIN_TEXT_ZOOM:
            style.reuse_cache(old)
            for node in style.drawing.nodes_in(self.visible_rect()):
                if old.of(node) != style.of(node):
                    box = self.mapFromScene(style.drawing.outer_box(node))
                    self.viewport().update(box.boundingRect())

    @contextmanager
    def animated(self) -> Iterator[None]:
        """Animate the change that a `with` block makes to the view or to the drawing."""
        old = self.drawing
        nodes = old.nodes_in(self.visible_rect()) if old else []
        on_screen = {node: self.mapFromScene(*old.centres[node]) for node in nodes} if old else {}
        yield
        if (drawing := self.drawing) and nodes and self.zoom >= MIN_TEXT_ZOOM:
            self._offsets = {
                node: self.mapToScene(point) - QPointF(*drawing.centres[node])
                for node, point in on_screen.items()
                if node in drawing.centres
            }
            self.animation.stop()
            self.animation.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        progress = self.animation.currentValue()
        frame = AnimationFrame(self._offsets, progress) if self.is_animating else None
        # After a pan, paint only the strips that came into view. The stubs lack QRegion.__iter__.
        rects: list[QRect] = list(event.region())  # type: ignore[call-overload]
        for rect in rects if len(rects) <= _MAX_DIRTY_RECTS else [event.rect()]:
            with QPainter(self.viewport()) as painter:
                painter.setClipRect(rect)
                painter.fillRect(rect, theme.colour("background"))
                painter.setRenderHints(self.renderHints())
                painter.setTransform(self.viewportTransform())
                area = self.mapToScene(rect.adjusted(-2, -2, 2, 2)).boundingRect()
                if self.graph_style and self.zoom >= MIN_TEXT_ZOOM:
                    paint_detailed(painter, self.graph_style, area, self.zoom, frame)
                elif self.graph_style:
                    paint_overview(painter, self.graph_style, area, self.zoom)
                if self.drawing and not self.drawing.centres:
                    painter.resetTransform()
                    box = QRectF(self.viewport().rect())
                    draw_text(painter, box, self.empty_text, theme.font(), "dim", CENTRED)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.resized.emit()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.graph_style:
            node = self._node_at(event.pos())
            text = tooltip(*self.graph_style.tooltip_lines(node)) if node else ""
            QToolTip.showText(event.globalPos(), text, self)
            return True
        if event.type() is QEvent.Type.Leave:
            self._set_hovered(None)
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        node = self._node_at(point)
        if event.button() is Qt.MouseButton.RightButton:
            self.picked.emit(self.key_at(point))
        elif node and self.drawing and event.button() is Qt.MouseButton.LeftButton:
            self._pressed = node, point, QPointF(*self.drawing.centres[node])
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if self._pressed is None or self.drawing is None:
            super().mouseMoveEvent(event)
            if not event.buttons():
                self._set_hovered(self._node_at(point))
            return
        node, pressed_at, origin = self._pressed
        self._dragging |= (point - pressed_at).manhattanLength() >= QApplication.startDragDistance()
        if self._dragging and node in self.drawing.centres:
            centre = origin + QPointF(point - pressed_at) / self.zoom
            step = (centre - QPointF(*self.drawing.centres[node])).toPoint()
            for each, (x, y) in self._dragged_with(node).items():
                self.drawing.move(each, (x + step.x(), y + step.y()))
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, dragged = self._pressed, self._dragging
        self._pressed, self._dragging = None, False
        if pressed is None:
            super().mouseReleaseEvent(event)
        elif not dragged:
            self.picked.emit(self._subject(pressed[0]))
        elif self.drawing and pressed[0] in self.drawing.centres:
            self.stop_auto_framing()
            self.nodes_dropped.emit(self._dragged_with(pressed[0]))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
        if self._pressed is not None:
            self.node_activated.emit(self._subject(self._pressed[0]))

    def menu_actions(self) -> list[QAction]:
        """Return the commands for the context menu, which lists those that are enabled."""
        return self.actions()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._menu.clear()
        self._menu.addActions([action for action in self.menu_actions() if action.isEnabled()])
        if not self._menu.isEmpty():
            self._menu.popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Move the selection with the arrow keys. With nothing selected, they pan."""
        current = next(iter(self.graph_style.selected), None) if self.graph_style else None
        if current and event.key() in _DIRECTIONS:
            self.picked.emit(self._subject(self._nearest_node(current, *_DIRECTIONS[event.key()])))
        elif current and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.node_activated.emit(self._subject(current))
        else:
            super().keyPressEvent(event)

    def _dragged_with(self, node: GraphNode) -> dict[GraphNode, Point]:
        """Return the centre of a dragged node, and of any others that are selected with it."""
        assert self.graph_style is not None
        selected, centres = self.graph_style.selected, self.graph_style.drawing.centres
        is_one_of_several = node in selected and any(n.base != node.base for n in selected)
        return {each: centres[each] for each in (selected if is_one_of_several else [node])}

    def _framing_zoom(self, focus: QRectF) -> float:
        """Fit the whole graph if it stays legible, or else `focus` while its names can be read."""
        most = MAX_ZOOM if self.drawing and len(self.drawing.centres) > _FEW_NODES else 1
        whole, part = self._zoom_to_fit(self.bounds(), most), self._zoom_to_fit(focus, 1)
        if whole >= min(LEGIBLE_ZOOM, 0.95 * part) and whole >= MIN_TEXT_ZOOM:
            return whole
        return part if part >= MIN_TEXT_ZOOM else LEGIBLE_ZOOM

    def _nearest_node(self, current: GraphNode, right: int, down: int) -> GraphNode:
        """Return the nearest node in a direction. Left and right prefer a connected node."""
        assert self.drawing is not None
        centres, flow = self.drawing.centres, self.drawing.flow
        x, y = centres[current]

        def distance(node: GraphNode) -> tuple[bool, float]:
            dx, dy = abs(centres[node][0] - x), abs(centres[node][1] - y)
            connected = flow.has_edge(current, node) or flow.has_edge(node, current)
            return (not connected, dx + 3 * dy) if right else (True, 3 * dx + dy)

        ahead = (
            node
            for node, (x1, y1) in centres.items()
            if (x1 - x) * right + (y1 - y) * down > 1 and node.base != current.base
        )
        return min(ahead, key=distance, default=current)

    def _subject(self, node: GraphNode) -> GraphNode:
        drawing = self.drawing
        return drawing.subject(node) if drawing and node in drawing.centres else node.base

    def _node_at(self, point: QPoint) -> GraphNode | None:
        return self.drawing.node_at(self.mapToScene(point)) if self.drawing else None

    def _set_hovered(self, node: GraphNode | None) -> None:
        if node != self.hovered:
            self.hovered = node
            self.hover_changed.emit()

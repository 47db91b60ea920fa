"""The graph's canvas: pointing at nodes, dragging them, walking them by key, and gliding."""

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
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QApplication, QMenu, QToolTip

from goap.analysis.graph.model import GraphNode
from studio import theme
from studio.views.graph.drawing import OVERHANG, Drawing
from studio.views.graph.painting import MIN_TEXT_ZOOM, Glide, paint_afar, paint_close
from studio.views.graph.style import GraphStyle
from studio.widgets.canvas import Canvas
from studio.widgets.text import tooltip

_GLIDE_MS: Final = 260
_MOST_PARTS: Final = 4
_HEADINGS: Final[dict[int, tuple[int, int]]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class GraphCanvas(Canvas):
    pointed = Signal()
    """`hovered` has changed."""
    entered = Signal(object)
    """A node was double-clicked, or entered from the keyboard."""
    dropped = Signal(object, object)
    """A node was dragged to a centre."""

    def __init__(self) -> None:
        super().__init__("Actions, facts and goals")
        self.viewport().setMouseTracking(True)
        self.graph_style: GraphStyle | None = None
        self.hovered: GraphNode | None = None
        self.glide = QVariantAnimation(self, duration=_GLIDE_MS, startValue=0.0, endValue=1.0)
        self.glide.setEasingCurve(QEasingCurve.Type.OutCubic)
        self.glide.valueChanged.connect(lambda _: self.viewport().update())
        self._offsets: dict[GraphNode, QPointF] = {}
        self._held: tuple[GraphNode, QPoint, QPointF] | None = None
        """The node under the button, where the press was, and where the node was."""
        self._dragging = False
        self._menu = QMenu(self)

    @property
    def drawing(self) -> Drawing | None:
        return self.graph_style.drawing if self.graph_style else None

    @property
    def gliding(self) -> bool:
        return self.glide.state() is QVariantAnimation.State.Running

    def bounds(self) -> QRectF:
        return self.drawing.bounds if self.drawing else QRectF()

    def key_at(self, at: QPoint) -> GraphNode | None:
        node = self._node_at(at)
        return node.base if node else None

    def show_looks(self, looks: GraphStyle | None) -> None:
        """While a game runs little changes from frame to frame, and only that is painted."""
        old, self.graph_style = self.graph_style, looks
        if old is None or looks is None or old.overall != looks.overall:
            self.viewport().update()
        elif self.zoom >= MIN_TEXT_ZOOM:
            looks.take_over(old)
            for node in looks.drawing.nodes_in(self.visible_rect()):
                if old.of(node) != looks.of(node):
                    box = looks.drawing.boxes[node].adjusted(
                        -OVERHANG, -OVERHANG, OVERHANG, OVERHANG
                    )
                    self.viewport().update(self.mapFromScene(box).boundingRect())

    def places(self) -> dict[GraphNode, QPoint]:
        """Where on the screen the nodes in sight are."""
        if (drawing := self.drawing) is None:
            return {}
        nodes = drawing.nodes_in(self.visible_rect())
        return {node: self.mapFromScene(*drawing.centres[node]) for node in nodes}

    def glide_from(self, places: dict[GraphNode, QPoint]) -> None:
        if (drawing := self.drawing) and places and self.zoom >= MIN_TEXT_ZOOM:
            self._offsets = {
                node: self.mapToScene(place) - QPointF(*drawing.centres[node])
                for node, place in places.items()
                if node in drawing.centres
            }
            self.glide.stop()
            self.glide.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        glide = Glide(self._offsets, self.glide.currentValue()) if self.gliding else None
        # After a pan, only the strips that came into sight. The stubs omit that a region iterates.
        parts: list[QRect] = list(event.region())  # type: ignore[call-overload]
        for part in parts if len(parts) <= _MOST_PARTS else [event.rect()]:
            with QPainter(self.viewport()) as painter:
                painter.setClipRect(part)
                painter.fillRect(part, theme.colour("background"))
                painter.setRenderHints(self.renderHints())
                painter.setTransform(self.viewportTransform())
                area = self.mapToScene(part.adjusted(-2, -2, 2, 2)).boundingRect()
                if self.graph_style and self.zoom >= MIN_TEXT_ZOOM:
                    paint_close(painter, self.graph_style, area, glide)
                elif self.graph_style:
                    paint_afar(painter, self.graph_style, area, self.zoom)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.graph_style:
            node = self._node_at(event.pos())
            text = tooltip(*self.graph_style.description(node)) if node else ""
            QToolTip.showText(event.globalPos(), text, self)
            return True
        if event.type() is QEvent.Type.Leave:
            self._hover(None)
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        node = self._node_at(at)
        if event.button() is Qt.MouseButton.RightButton:
            self.picked.emit(self.key_at(at))
        elif node and self.drawing and event.button() is Qt.MouseButton.LeftButton:
            self._held = node, at, QPointF(*self.drawing.centres[node])
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        if self._held is None or self.drawing is None:
            super().mouseMoveEvent(event)
            if not event.buttons():
                self._hover(self._node_at(at))
            return
        node, pressed_at, origin = self._held
        self._dragging |= (at - pressed_at).manhattanLength() >= QApplication.startDragDistance()
        if self._dragging and node in self.drawing.centres:
            centre = origin + QPointF(at - pressed_at) / self.zoom
            self.drawing.move(node, (centre.x(), centre.y()))
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held, dragged = self._held, self._dragging
        self._held, self._dragging = None, False
        if held is None:
            super().mouseReleaseEvent(event)
        elif not dragged:
            self.picked.emit(held[0].base)
        elif self.drawing and held[0] in self.drawing.centres:
            self.stop_auto_framing()
            self.dropped.emit(held[0], self.drawing.centres[held[0]])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
        if self._held is not None:
            self.entered.emit(self._held[0].base)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Offers those of its `actions` that apply to the selection."""
        self._menu.clear()
        self._menu.addActions([action for action in self.actions() if action.isEnabled()])
        if not self._menu.isEmpty():
            self._menu.popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """With a selection the arrows walk from node to node; with none they pan."""
        here = next(iter(self.graph_style.selected), None) if self.graph_style else None
        if here and event.key() in _HEADINGS:
            self.picked.emit(self._next_to(here, *_HEADINGS[event.key()]).base)
        elif here and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered.emit(here.base)
        else:
            super().keyPressEvent(event)

    def _next_to(self, here: GraphNode, across: int, down: int) -> GraphNode:
        """The nearest that way. Across, one that an edge leads to is preferred."""
        assert self.drawing is not None
        centres, flow = self.drawing.centres, self.drawing.diagram.flow
        x, y = centres[here]

        def remoteness(node: GraphNode) -> tuple[bool, float]:
            dx, dy = abs(centres[node][0] - x), abs(centres[node][1] - y)
            joined = flow.has_edge(here, node) or flow.has_edge(node, here)
            return (not joined, dx + 3 * dy) if across else (True, 3 * dx + dy)

        ahead = (
            node
            for node, (x1, y1) in centres.items()
            if (x1 - x) * across + (y1 - y) * down > 1 and node.base != here.base
        )
        return min(ahead, key=remoteness, default=here)

    def _node_at(self, at: QPoint) -> GraphNode | None:
        return self.drawing.node_at(self.mapToScene(at)) if self.drawing else None

    def _hover(self, node: GraphNode | None) -> None:
        if node != self.hovered:
            self.hovered = node
            self.pointed.emit()

"""The Graph page's canvas, on which nodes are also added, connected and selected together."""

from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from PySide6.QtCore import QEvent, QLineF, QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QAction, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip

from goap.analysis.graph.boxes import Point
from goap.analysis.graph.flow import DATA_KINDS, Edge
from goap.analysis.graph.model import GraphNode, NodeKind
from goap.analysis.notation import format_symbols
from goap.expr.terms import AttributeEffect, Effect, reads
from studio import theme
from studio.models import forms
from studio.models.graph_edits import Link, disconnect, link_between
from studio.models.session import Session
from studio.views.graph.canvas import GraphCanvas
from studio.views.graph.drawing import LINE_HEIGHT
from studio.views.graph.painting import (
    CENTRED,
    MIN_LINES_ZOOM,
    MIN_TEXT_ZOOM,
    draw_text,
    edge_at,
    edge_shape,
)
from studio.views.graph.style import GraphStyle
from studio.widgets import shapes
from studio.widgets.form_list import REMOVE_KEYS
from studio.widgets.text import text_width, tooltip

_RADIUS, _REACH = 7, 10
"""A handle's radius, and the distance from which it can be grabbed, in pixels."""
_OUTSET: Final = 4
_EDGE_REACH: Final = 5
_ADVICE: Final = {
    NodeKind.FACT: "Drag to an action that requires {}, or to a goal that wants it",
    NodeKind.ACTION: "Drag to a fact that {} changes",
    NodeKind.TARGET: "Drag to an action or a goal that takes a {}",
}
"""The tooltip of a handle, for each kind of node that has one."""
_ADDING: Final = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


class Handle(NamedTuple):
    """The place from which a connection is dragged."""

    node: GraphNode
    centre: QPointF
    """In scene coordinates."""


class _Drop(NamedTuple):
    """What is under the pointer while a connection is dragged, if that can be connected."""

    node: GraphNode
    box: QRectF
    link: Link


class EditableCanvas(GraphCanvas):
    """Connects nodes by a drag from a handle, or by dropping one node on another.

    A fact that a card names has a handle beside that line, and the line can be dropped on too.
    Ctrl or Shift with a click or a drag selects several nodes. A click on an edge selects that,
    with the action or goal that it belongs to, and Delete then removes only the edge.
    """

    connected = Signal(object, object)
    """Emitted with the two ends of a new connection."""
    node_wanted = Signal(object)
    """Emitted to ask for a new node, with the node to connect to it, or None."""

    def __init__(self, session: Session, add_commands: Sequence[QAction]) -> None:
        super().__init__()
        self._session, self._add_commands = session, add_commands
        self._pointer: QPoint | None = None
        """Where the pointer is on the canvas, or where it opened the context menu."""
        self._near: list[Handle] = []
        self._source: Handle | None = None
        self._drop: _Drop | None = None
        self._corner: QPoint | None = None
        """Where the rectangle that selects nodes began."""
        self.selected_edge: Edge | None = None

    @property
    def is_editable(self) -> bool:
        return not forms.read_only_reason(self._session)

    def place_for_node(self) -> tuple[QPoint, Point | None]:
        """Return the pointer's place in the window and in the scene, or else the view's middle."""
        at = self.viewport().rect().center() if self._pointer is None else self._pointer
        centre = self.mapToScene(at).toPoint()
        in_scene = None if self._pointer is None else (centre.x(), centre.y())
        return self.viewport().mapTo(self.window(), at), in_scene

    def handles_of(self, node: GraphNode, at: QPointF | None = None) -> Iterator[Handle]:
        """Yield a drawn node's handle, and that of the fact on its line at the height of `at`."""
        if (drawing := self.drawing) and self.zoom >= MIN_TEXT_ZOOM and self.is_editable:
            box = drawing.boxes[node]
            if node.kind in _ADVICE:
                yield Handle(node, QPointF(box.right() + _OUTSET, box.center().y()))
            if at is not None and (line := self._line_at(node, at)):
                yield Handle(line[0], QPointF(box.left() - _OUTSET, line[1].center().y()))

    def set_graph_style(self, style: GraphStyle | None) -> None:
        super().set_graph_style(style)
        if (edge := self.selected_edge) and not (
            style and edge in style.drawing.kinds and _owner(edge) in style.selected
        ):
            self._select_edge(None)
        self._point_at(self._pointer)

    def menu_actions(self) -> list[QAction]:
        is_on_node = self._session.navigation.selection is not None
        return [*(() if is_on_node else self._add_commands), *super().menu_actions()]

    def event(self, event: QEvent) -> bool:
        """Take Delete for the selected edge, before the window can delete the selected node."""
        is_asked = event.type() is QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent)
        if is_asked and self.selected_edge and event.key() in REMOVE_KEYS:  # type: ignore[attr-defined]
            event.accept()
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        selected = self.graph_style.selected if self.graph_style else []
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.selected_edge and self.drawing:
                path = edge_shape(self.drawing.route(self.selected_edge))[0]
                painter.strokePath(self.viewportTransform().map(path), theme.pen("selection", 3))
            elif self._corner is not None and self._pointer is not None:
                painter.setPen(theme.pen("selection", dashed=True))
                painter.setBrush(theme.colour("selection", 0.1))
                painter.drawRect(QRect(self._corner, self._pointer).normalized())
            elif self._source is not None and self._pointer is not None:
                self._paint_connection(painter, self._source, QPointF(self._pointer))
            elif not (self._dragging or self.is_animating):
                own = [handle for node in selected[:1] for handle in self.handles_of(node)]
                for handle in (*own, *self._near):
                    self._paint_handle(painter, handle)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (handle := self._handle_at(event.pos())):
            advice = _ADVICE[handle.node.kind].format(handle.node.title)
            QToolTip.showText(event.globalPos(), tooltip(advice), self)
            return True
        if event.type() is QEvent.Type.Leave and not self._menu.isVisible():
            self._point_at(None)
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._point_at(at := event.position().toPoint())
        navigation, is_left = self._session.navigation, event.button() is Qt.MouseButton.LeftButton
        self._select_edge(None)
        if is_left and event.modifiers() & _ADDING:
            self._corner = at
        elif is_left and (handle := self._handle_at(at)):
            self._begin_connection(handle)
        elif is_left or self.key_at(at) not in navigation.selected_nodes:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(at := event.position().toPoint())
        if self._pressed and (drawing := self.drawing) and self._pressed[0] in drawing.centres:
            node, _, origin = self._pressed
            is_alone = len(self._dragged_with(node)) == 1
            self._source = None
            self._drop = self._drop_at(node, at, on_lines=False) if is_alone else None
            if self._drop is not None:  # The node stays where it was, and is connected instead.
                drawing.move(node, (origin.x(), origin.y()))
                self._dragging = True
                self._source = next(self.handles_of(node), None)
        elif self._source is not None:
            self._drop = self._drop_at(self._source.node, at, on_lines=True)
        if self._source or self._corner:
            self.viewport().update()
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        source, drop, corner, at = (
            self._source,
            self._drop,
            self._corner,
            event.position().toPoint(),
        )
        self._source = self._drop = self._corner = None
        self.viewport().update()
        is_on_background = not (self._pressed or source or corner)
        is_click = event.button() is Qt.MouseButton.LeftButton and not self._is_drag(event)
        edge = self._edge_at(at) if is_on_background and is_click else None
        if self._pressed or is_on_background:
            super().mouseReleaseEvent(event)
        if edge is not None:
            self._select_edge(edge)
        elif corner is not None:
            self._select_more(QRect(corner, at).normalized())
        elif source and drop:
            self.connected.emit(source.node, drop.node)
        elif source and self._handle_at(at) == source:  # A click on a handle asks for a new node.
            self._pointer = None
            self.node_wanted.emit(source.node)
        elif source and self._node_at(at) is None and self.viewport().rect().contains(at):
            self.node_wanted.emit(source.node)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._point_at(at := event.position().toPoint())
        is_plain = event.button() is Qt.MouseButton.LeftButton and not event.modifiers()
        if is_plain and self._node_at(at) is None and self.is_editable:
            self.node_wanted.emit(None)
        else:
            super().mouseDoubleClickEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._source is not None:
            self._source = self._drop = None
            self.viewport().update()
        elif event.key() in REMOVE_KEYS and self.selected_edge and self.drawing:
            disconnect(self._session, self.drawing.flow.edges[self.selected_edge]["dependencies"])
        else:
            super().keyPressEvent(event)

    def _edge_at(self, at: QPoint) -> Edge | None:
        """Return the edge at a point, unless it cannot be edited or stands for a folded group's."""
        if not (self.graph_style and self.is_editable and self.zoom >= MIN_TEXT_ZOOM):
            return None
        edge = edge_at(self.graph_style, self.mapToScene(at), _EDGE_REACH / self.zoom)
        return edge if edge and all(end.kind is not NodeKind.BUNDLE for end in edge) else None

    def _select_edge(self, edge: Edge | None) -> None:
        if edge != self.selected_edge:
            self.selected_edge = edge
            self.viewport().update()
            if edge is not None:
                self.picked.emit(_owner(edge).base)

    def _begin_connection(self, handle: Handle) -> None:
        """Start the drag with nothing selected or hovered, so that no node is faded."""
        self._source = handle
        self._set_hovered(None)
        self.picked.emit(None)

    def _select_more(self, area: QRect) -> None:
        """Add the nodes in `area` to the selection. A single one that is in it leaves it."""
        if (drawing := self.drawing) is None:
            return
        box, navigation = (
            self.mapToScene(area.adjusted(0, 0, 2, 2)).boundingRect(),
            self._session.navigation,
        )
        inside = (n.base for n in drawing.nodes_in(box) if drawing.boxes[n].intersects(box))
        new = [n for n in dict.fromkeys(inside) if n.kind is not NodeKind.BUNDLE]
        old = navigation.selected_nodes
        is_removal = len(new) == 1 and new[0] in old
        navigation.select_nodes([*(n for n in old if n not in new), *(() if is_removal else new)])

    def _point_at(self, at: QPoint | None) -> None:
        self._pointer, near = at, []
        if at is not None and (drawing := self.drawing):
            point, reach = self.mapToScene(at), _OUTSET + _REACH / self.zoom
            area = QRectF(point, point).adjusted(-reach, -1, reach, 1)
            nodes = (n for n in drawing.nodes_in(area) if drawing.boxes[n].intersects(area))
            near = [handle for node in nodes for handle in self.handles_of(node, point)]
        if near != self._near:
            self._near = near
            self.viewport().update()

    def _handle_at(self, at: QPoint) -> Handle | None:
        return next((handle for handle in self._near if self._is_on(handle, at)), None)

    def _is_on(self, handle: Handle, at: QPoint) -> bool:
        return QLineF(self.mapFromScene(handle.centre), at).length() <= _REACH

    def _line_at(self, node: GraphNode, point: QPointF) -> tuple[GraphNode, QRectF] | None:
        """Return the first fact that a card names at the height of `point`, and that line's box."""
        assert self.drawing is not None
        box, lines = self.drawing.boxes[node], self.drawing.lines[node]
        top = box.top() + self.drawing.header_height(node)
        row = int((point.y() - top) // LINE_HEIGHT)
        if self.zoom < MIN_LINES_ZOOM or not 0 <= row < len(lines) or not lines[row].expressions:
            return None
        if isinstance(first := lines[row].expressions[0], AttributeEffect):
            return None
        names = (first.fact.name,) if isinstance(first, Effect) else reads(first)
        line = QRectF(box.left(), top + row * LINE_HEIGHT, box.width(), LINE_HEIGHT)
        return (GraphNode(NodeKind.FACT, names[0]), line) if names else None

    def _drop_at(self, source: GraphNode, at: QPoint, *, on_lines: bool) -> _Drop | None:
        drawing, document, point = self.drawing, self._session.document, self.mapToScene(at)
        if drawing is None or document is None or not self.is_editable:
            return None
        for node in drawing.nodes_in(QRectF(point, point)):
            line = self._line_at(node, point) if on_lines else None
            for end, box in filter(None, ((node, drawing.boxes[node]), line)):
                if box.contains(point) and (link := link_between(document.domain, source, end)):
                    return _Drop(end, box, link)
        return None

    def _paint_handle(self, painter: QPainter, handle: Handle) -> None:
        centre = QPointF(self.mapFromScene(handle.centre))
        is_pointed = self._pointer is not None and self._is_on(handle, self._pointer)
        painter.setPen(theme.pen("selection", 1.4))
        painter.setBrush(theme.colour("selection" if is_pointed else "panel"))
        painter.drawEllipse(centre, _RADIUS, _RADIUS)
        painter.setPen(theme.pen("panel" if is_pointed else "selection", 1.4))
        for arm in (QPointF(_RADIUS / 2, 0), QPointF(0, _RADIUS / 2)):
            painter.drawLine(centre - arm, centre + arm)

    def _paint_connection(self, painter: QPainter, source: Handle, tip: QPointF) -> None:
        """Paint the line from a handle to the pointer, and what a drop there would add."""
        start, drop = QPointF(self.mapFromScene(source.centre)), self._drop
        back = QLineF(tip, start)
        back.setLength(shapes.ARROWHEAD)
        painter.setPen(theme.pen("selection", 2, dashed=drop is None))
        painter.drawLine(start, back.p2())
        shapes.paint_arrowhead(painter, shapes.ArrowheadStyle.FULL, back.p2(), tip, "selection", 2)
        self._paint_handle(painter, source)
        if drop is not None:
            outline = QRectF(self.mapFromScene(drop.box).boundingRect()).adjusted(-3, -3, 2, 2)
            painter.strokePath(shapes.card_path(outline), theme.pen("selection", 2))
            text = f"{drop.link.key}: {format_symbols(drop.link.text)}"
        elif self._node_at(tip.toPoint()) is None:
            text = "a new fact…" if source.node.kind is NodeKind.ACTION else "a new action or goal…"
        else:
            return
        box = QRectF(tip.x() + 14, tip.y() + 14, text_width(text, theme.font()) + 16, 22)
        box.moveRight(min(box.right(), self.viewport().width()))
        painter.setPen(theme.pen("selection"))
        painter.setBrush(theme.colour("selection_fill"))
        painter.drawPath(shapes.card_path(box, 5))
        draw_text(painter, box, text, theme.font(), "text", CENTRED)


def _owner(edge: Edge) -> GraphNode:
    """Return the end of an edge that declares it."""
    return edge[edge[0].kind in DATA_KINDS]

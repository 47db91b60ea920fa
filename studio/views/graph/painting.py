"""Paints the part of the graph that is in a rectangle.

No Qt item is made for a node or an edge, so opening, selecting and panning take the same time for
a graph of any size. When zoomed out, plain boxes and lines are painted in a few batches.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Final, NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QPainter, QPainterPath, QPainterPathStroker, QPen

from goap.analysis.checks import Severity
from goap.analysis.graph.flow import DATA_KINDS, Edge
from goap.analysis.graph.model import EdgeKind, GraphNode, NodeKind
from goap.analysis.graph.routing import Route
from studio import theme
from studio.views.graph.drawing import (
    GOAL_INSET,
    LINE_HEIGHT,
    MARK_WIDTH,
    OVERHANG,
    PADDING,
    TITLE_HEIGHT,
    Drawing,
)
from studio.views.graph.style import GraphStyle, NodeStyle
from studio.widgets import shapes
from studio.widgets.text import elide, text_width

MIN_TEXT_ZOOM: Final = 0.45
"""Below this zoom, use `paint_overview` instead of `paint_detailed`."""
MIN_LINES_ZOOM: Final = 0.72
"""Below this zoom a node shows only its name, in letters of `NAME_PIXELS` on screen."""
NAME_PIXELS: Final = 10
EDGE_STYLES: Final = {
    EdgeKind.REQUIRES: ("edge", shapes.ArrowheadStyle.OPEN),
    EdgeKind.PRODUCES: ("produces", shapes.ArrowheadStyle.FULL),
    EdgeKind.USES_UP: ("uses_up", shapes.ArrowheadStyle.BAR),
    EdgeKind.CALLABLE: ("edge", shapes.ArrowheadStyle.OPEN),
}
"""The colour and arrowhead of each kind of edge. The last is dashed, so all differ in shape."""
_LEFT, CENTRED, _RIGHT = (
    int(horizontal | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip)
    for horizontal in (
        Qt.AlignmentFlag.AlignLeft,
        Qt.AlignmentFlag.AlignHCenter,
        Qt.AlignmentFlag.AlignRight,
    )
)
_FILLS: Final = {
    NodeKind.FACT: "panel",
    NodeKind.GOAL: "goal_fill",
    NodeKind.TARGET: "selection_fill",
}
_PAINT_ORDER: Final = "line", "edge", "goal", "fails", "plan", "selection"
_FADED_OPACITY, _FADED_PLAN_OPACITY, _DONE_OPACITY = 0.55, 0.8, 0.5
"""A faded node stays readable, because the user may want to connect it to the selected one."""
_MAX_THICK_NODES: Final = 150
"""A graph with more nodes paints its ordinary edges one pixel wide, which is faster."""
_PLAN_TINT: Final = 0.5
_MAX_SHADE: Final = 0.26
_SLANT: Final = 8
_TAG_FONT_SIZE, _TAG_HEIGHT, _TAG_PADDING, _MAX_TAG_WIDTH = 10, 14, 3, 120
_MIN_TAG_ZOOM: Final = 0.1
_MAX_TAGS: Final = 200


class AnimationFrame(NamedTuple):
    """One frame of the animation that moves nodes from their old positions to their new ones."""

    offsets: Mapping[GraphNode, QPointF]
    """Each node's old position, relative to its new one."""
    progress: float
    """From 0 to 1."""


def paint_detailed(
    painter: QPainter, style: GraphStyle, area: QRectF, zoom: float, frame: AnimationFrame | None
) -> None:
    """Paint the edges and nodes in `area`, with as much text as can be read at `zoom`."""
    drawing = style.drawing
    offsets, progress = frame or ({}, 1.0)
    for edge in _edges_in(style, area):
        painter.setOpacity(
            progress**4 * _opacity(style.is_edge_faded(edge), edge in style.plan_edges)
        )
        _paint_edge(painter, style, edge)
    for node in drawing.nodes_in(area):
        node_style, corner = style.of(node), drawing.boxes[node].topLeft()
        if node in offsets:
            corner += offsets[node] * (1 - progress)
        painter.translate(corner)
        if node_style.faded:  # Hides the edges that would show through the node.
            painter.setOpacity(1)
            painter.fillPath(_outline(node.kind, *drawing.sizes[node]), theme.colour("background"))
        fade_in = 1.0 if node in offsets else progress
        painter.setOpacity(fade_in * _opacity(node_style.faded, node_style.planned))
        _paint_node(painter, drawing, node, node_style, zoom)
        painter.translate(-corner)


def paint_overview(painter: QPainter, style: GraphStyle, area: QRectF, zoom: float) -> None:
    """Paint the zoomed-out graph in `area`: straight lines, plain boxes and a few name tags."""
    drawing = style.drawing
    batches: defaultdict[tuple[bool, str], list[QLineF]] = defaultdict(list)
    for edge in filter(style.is_edge_visible, (*drawing.edges_in(area), *style.extra_edges)):
        colour = "plan" if edge in style.plan_edges else "line"
        route = drawing.route(edge)
        batches[style.edge_weight(edge) > 0, colour].append(QLineF(*route[0], *route[-1]))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(drawing.routes) <= 1000)
    for (_, colour), lines in sorted(batches.items()):
        painter.setPen(theme.pen(colour, 0))
        painter.drawLines(lines)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, on=False)
    paint_boxes(painter, style, drawing.nodes_in(area), outlined=zoom < 0.1, fading=True)
    _paint_tags(painter, style, zoom)


def paint_boxes(
    painter: QPainter, style: GraphStyle, nodes: list[GraphNode], *, outlined: bool, fading: bool
) -> None:
    """Paint nodes as plain coloured boxes. `outlined` keeps boxes under a pixel high visible."""
    batches: defaultdict[str, list[QRectF]] = defaultdict(list)
    colours, boxes = style.overview_colours, style.drawing.boxes
    for node in nodes:
        colour = colours.get(node) or ("line" if fading and style.is_faded(node) else "edge")
        batches[colour].append(boxes[node])
    for colour in sorted(batches, key=_PAINT_ORDER.index):
        painter.setPen(theme.pen(colour, 0) if outlined else Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(colour))
        painter.drawRects(batches[colour])


def name_tags(style: GraphStyle, zoom: float) -> list[tuple[GraphNode, QRectF]]:
    """Choose which nodes show their names when zoomed out. Return each with its zoomed box.

    As on a map, the most important come first, tags never overlap, and panning changes none.
    """
    boxes = style.drawing.boxes
    goals = [node for node in boxes if node.kind is NodeKind.GOAL] if zoom >= _MIN_TAG_ZOOM else []
    others = list(boxes) if goals and len(boxes) <= _MAX_TAGS else []
    nodes = [*dict.fromkeys([*style.selected, *style.planned, *goals, *others])]
    nodes.sort(key=lambda node: node.kind is NodeKind.FACT and node not in style.selected)
    return _place_tags(tuple((node, boxes[node].getRect()) for node in nodes[:_MAX_TAGS]), zoom)


def edge_at(style: GraphStyle, point: QPointF, reach: float) -> Edge | None:
    """Return the drawn edge that passes within `reach` of a point, or the topmost of several."""
    area = QRectF(point, point).adjusted(-reach, -reach, reach, reach)
    paths = ((e, edge_shape(style.drawing.route(e))[0]) for e in reversed(_edges_in(style, area)))
    stroker = QPainterPathStroker()
    return next((edge for edge, path in paths if stroker.createStroke(path).intersects(area)), None)


def _edges_in(style: GraphStyle, area: QRectF) -> list[Edge]:
    """Return the edges that may show in `area`, in the order in which they are painted."""
    edges = (*style.drawing.edges_in(area), *style.extra_edges)
    return sorted(filter(style.is_edge_visible, edges), key=style.edge_weight)


def draw_text(
    painter: QPainter, box: QRectF, text: str, font: QFont, colour: str, alignment: int = _LEFT
) -> None:
    """Draw one line of text in `box`, shortened with an ellipsis if it is too wide."""
    painter.setFont(font)
    painter.setPen(theme.colour(colour))
    painter.drawText(box, alignment, elide(text, font, box.width()))


def _opacity(faded: bool, planned: bool) -> float:
    return 1 if not faded else _FADED_PLAN_OPACITY if planned else _FADED_OPACITY


def _paint_edge(painter: QPainter, style: GraphStyle, edge: Edge) -> None:
    drawing = style.drawing
    (path, end, tip), kind = edge_shape(drawing.route(edge)), drawing.kinds[edge]
    colour, head = EDGE_STYLES[kind]
    colour = "plan" if edge in style.plan_edges else colour
    ordinary = 1.2 if len(drawing.centres) <= _MAX_THICK_NODES else 0
    width = (ordinary, 1.6, 1.9)[style.edge_weight(edge)]
    painter.strokePath(path, theme.pen(colour, width, dashed=kind is EdgeKind.CALLABLE))
    shapes.paint_arrowhead(painter, head, end, tip, colour, width)


@lru_cache(maxsize=4096)
def edge_shape(route: Route) -> tuple[QPainterPath, QPointF, QPointF]:
    """Return an edge's path, and the start and the tip of its arrowhead."""
    *corners, tip = (QPointF(*point) for point in route)
    head = QLineF(tip, corners[-1])
    head.setLength(shapes.ARROWHEAD)
    return shapes.rounded_path([*corners, head.p2()]), head.p2(), tip


def _paint_node(
    painter: QPainter, drawing: Drawing, node: GraphNode, style: NodeStyle, zoom: float
) -> None:
    """Paint one node with its top left corner at the origin."""
    width, height = drawing.sizes[node]
    outline = _outline(node.kind, width, height)
    painter.setPen(_border_pen(style))
    painter.setBrush(theme.colour("plan_fill" if style.running else _FILLS.get(node.kind, "card")))
    if node.kind is NodeKind.BUNDLE or drawing.instances(node):
        painter.drawPath(outline.translated(4, 4).subtracted(outline))
    painter.drawPath(outline)
    if style.steps and not (style.done or style.running):
        painter.fillPath(outline, theme.colour("plan_fill", _PLAN_TINT))
    if style.shade:
        painter.fillPath(outline, theme.colour("selection", round(_MAX_SHADE * style.shade, 2)))
    inner = QRectF(PADDING, 0, width - 2 * PADDING, height)
    is_dim, is_far = style.done or style.disabled, zoom < MIN_LINES_ZOOM
    colour = "goal" if node.kind is NodeKind.GOAL else "dim" if is_dim else "text"
    size = math.ceil(NAME_PIXELS / zoom) if is_far else 0
    if node.kind in DATA_KINDS:
        inner.adjust(2, 0, -2, 0)
        bold = theme.font(size or theme.BODY, bold=True)
        value = elide(style.detail, bold, inner.width() * 0.6)
        draw_text(painter, inner, value, bold, style.detail_colour, _RIGHT)
        inner.adjust(0, 0, -text_width(value, bold) - 4, 0)
        name = node.value if is_far and node.value else node.title
        draw_text(painter, inner, name, theme.font(size or theme.BODY), colour)
    elif is_far:
        _paint_large_name(painter, node.name, inner.adjusted(-4, 0, 4, 0), size, colour)
    else:
        inner.adjust(0, 0, -GOAL_INSET * (node.kind is NodeKind.GOAL), 0)
        _paint_header(painter, node, style, inner, drawing.header_height(node), colour)
        _paint_lines(painter, style, inner.adjusted(0, drawing.header_height(node), 0, 0))
    if style.progress is not None:
        bar = QLineF(inner.left(), height - 3, inner.right(), height - 3)
        painter.setPen(theme.pen("plan", 3))
        painter.drawLine(bar.p1(), bar.pointAt(min(max(style.progress, 0), 1)))
    if style.steps:
        _paint_step_numbers(painter, style, size or theme.SMALL)
    if style.severity:
        inset = shapes.BANNER_POINT if node.kind is NodeKind.GOAL else 4
        _paint_problem_mark(painter, style.severity, width - inset)


@lru_cache(maxsize=4096)
def _outline(kind: NodeKind, width: float, height: float) -> QPainterPath:
    outlines: dict[NodeKind, Callable[[QRectF], QPainterPath]] = {
        NodeKind.FACT: shapes.pill_path,
        NodeKind.GOAL: shapes.banner_path,
        NodeKind.TARGET: _parallelogram_path,
    }
    return outlines.get(kind, shapes.card_path)(QRectF(0, 0, width, height))


def _parallelogram_path(rect: QRectF) -> QPainterPath:
    slant = QPointF(_SLANT, 0)
    path = QPainterPath()
    path.addPolygon(
        [rect.topLeft() + slant, rect.topRight(), rect.bottomRight() - slant, rect.bottomLeft()]
    )
    path.closeSubpath()
    return path


def _border_pen(style: NodeStyle) -> QPen:
    if style.selected:
        return theme.pen("selection", 2.4)
    if style.planned:
        alpha = _DONE_OPACITY if style.done else 1
        return theme.pen("plan", 2.6 if style.running else 1.4, alpha=alpha)
    return theme.pen("changed", 1.4, dashed=True) if style.changed else theme.pen("line", 1.2)


def _paint_header(
    painter: QPainter, node: GraphNode, style: NodeStyle, inner: QRectF, height: float, colour: str
) -> None:
    """Paint a card's name, and its detail: below the name if there is room, or else beside it."""
    small, large, detail = theme.font(theme.SMALL), theme.font(theme.LARGE, bold=True), style.detail
    box = QRectF(inner.left(), 1, inner.width(), TITLE_HEIGHT)
    draw_text(painter, box, node.name, large, colour)
    if height > TITLE_HEIGHT:
        if text_width(detail, small) > box.width():
            detail = re.sub(r".* = ", "score ", detail)
        line = QRectF(box.left(), TITLE_HEIGHT - 2, box.width(), LINE_HEIGHT)
        draw_text(painter, line, detail, small, style.detail_colour)
        return
    room = box.width() - text_width(node.name, large) - 4
    text = detail if text_width(detail, small) <= room else detail.removeprefix("cost ")
    if text_width(text, small) > room:
        box = badge_box(text, inner.width() + 2 * PADDING)
        painter.setPen(theme.pen("line"))
        painter.drawRoundedRect(box, 4, 4)
        box.adjust(0, 0, -4, 0)
    draw_text(painter, box, text, small, style.detail_colour, _RIGHT)


def badge_box(text: str, card_width: float) -> QRectF:
    """Return the box for a detail on a card's top edge, right of the arrow that ends mid-edge."""
    width = text_width(text, theme.font(theme.SMALL)) + 8
    left = max(card_width - PADDING - 6 - width, card_width / 2 + 6)
    left = min(left, card_width + OVERHANG - width)
    return QRectF(left, -LINE_HEIGHT / 2 - 1, width, LINE_HEIGHT)


def fit_line(text: str, spent: str, width: float) -> tuple[str, str]:
    """Shorten a card's line to `width`: first drop the amount used up, then shorten the name."""
    small = theme.font(theme.SMALL)
    if spent and text_width(text, small) + text_width(spent, small) + 4 <= width:
        return text, spent
    if text_width(text, small) > width and (end := re.search(r" [<>≤≥=≠] \S{1,6}$", text)):
        text = elide(text[: end.start()], small, width - text_width(end[0], small) - 1) + end[0]
    return text, ""


def _paint_lines(painter: QPainter, style: NodeStyle, area: QRectF) -> None:
    small, is_dim = theme.font(theme.SMALL), style.done or style.disabled
    for row, (mark, whole, colour, amount) in enumerate(style.lines):
        box = QRectF(area.left(), area.top() + row * LINE_HEIGHT, area.width(), LINE_HEIGHT)
        if mark:
            draw_text(painter, box, mark, small, "holds" if mark in "✓→" else "dim")
        box.adjust(MARK_WIDTH * (colour != "selection"), 0, 0, 0)
        text, spent = fit_line(whole, amount, box.width())
        if spent:
            draw_text(painter, box, spent, small, "fails", _RIGHT)
        draw_text(painter, box, text, small, "dim" if is_dim else colour)


def _paint_large_name(painter: QPainter, name: str, box: QRectF, size: int, colour: str) -> None:
    """Paint a name alone. One that is too wide is broken between the words near its middle."""
    font, lines = theme.font(size, bold=True), [name]
    if text_width(name, font) > box.width() and box.height() >= 2 * size:
        breaks = (found.start() for found in re.finditer(r"(?<=[a-z])[A-Z]|(?<=[ _-]).", name))
        if at := min(breaks, key=lambda at: abs(at - len(name) / 2), default=0):
            lines = [name[:at], name[at:]]
    for row, line in enumerate(lines):
        down = (row - (len(lines) - 1) / 2) * size * 1.1
        draw_text(painter, box.translated(0, down), line, font, colour, CENTRED)


def _paint_step_numbers(painter: QPainter, style: NodeStyle, size: int) -> None:
    font, height = theme.font(size, bold=True), size + 6
    radius, width = height / 2, max(height, text_width(style.steps, font) + 10)
    box = QRectF(-7, -2 - radius, width, height)
    painter.setPen(theme.pen("plan", 1.4, alpha=_DONE_OPACITY) if style.done else Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour("plan_fill" if style.done else "plan"))
    painter.drawRoundedRect(box, radius, radius)
    opacity = painter.opacity()
    painter.setOpacity(opacity if style.done else 1)  # Text in the background colour never fades.
    draw_text(painter, box, style.steps, font, "plan" if style.done else "background", CENTRED)
    painter.setOpacity(opacity)


def _paint_problem_mark(painter: QPainter, severity: Severity, x: float) -> None:
    """Paint a filled disc with a cross for an error, or a ring with "!" for a warning."""
    is_error, box = severity is Severity.ERROR, QRectF(x - 9, -10, 18, 18)
    painter.setPen(theme.pen("fails" if is_error else "dim", 1.4))
    painter.setBrush(theme.colour("fails" if is_error else "card"))
    painter.drawEllipse(box)
    sign, colour = ("✗", "background") if is_error else ("!", "text")
    draw_text(painter, box, sign, theme.font(theme.SMALL, bold=True), colour, CENTRED)


def _paint_tags(painter: QPainter, style: GraphStyle, zoom: float) -> None:
    painter.save()
    painter.scale(1 / zoom, 1 / zoom)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for node, box in name_tags(style, zoom):
        colour = style.overview_colours.get(node)
        painter.setPen(theme.pen(colour or "line"))
        painter.setBrush(theme.colour("background" if node.kind is NodeKind.FACT else "card"))
        painter.drawRoundedRect(box, 3, 3)
        colour = colour or ("dim" if style.is_faded(node) else "text")
        draw_text(painter, box, node.title, theme.font(_TAG_FONT_SIZE), colour, CENTRED)
    painter.restore()


@lru_cache(maxsize=4)
def _place_tags(
    nodes: tuple[tuple[GraphNode, tuple[float, ...]], ...], zoom: float
) -> list[tuple[GraphNode, QRectF]]:
    """Centre a tag on each node's rectangle, but skip any that would overlap an earlier tag."""
    placed: list[tuple[GraphNode, QRectF]] = []
    for node, rect in nodes:
        zoomed = QRectF(*(side * zoom for side in rect))
        width = min(text_width(node.title, theme.font(_TAG_FONT_SIZE)), _MAX_TAG_WIDTH)
        box = QRectF(0, 0, width + 2 * _TAG_PADDING, _TAG_HEIGHT)
        box.moveCenter(zoomed.center())
        box |= zoomed
        if not any(box.intersects(other) for _, other in placed):
            placed.append((node, box))
    return placed

"""Paints one node close up: a card, a pill, a banner or a stack of cards."""

import re
from functools import lru_cache
from typing import Final

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QFont, QPainter, QPainterPath, QPen

from goap.analysis.checks import Severity
from goap.analysis.graph.model import GraphNode, NodeKind
from studio import theme
from studio.views.graph import drawing as metrics
from studio.views.graph.drawing import Diagram
from studio.views.graph.style import NodeStyle
from studio.widgets import shapes
from studio.widgets.text import elide, text_width

_OUTLINES: Final = {NodeKind.FACT: shapes.pill_path, NodeKind.GOAL: shapes.banner_path}
_GROUNDS: Final = {NodeKind.FACT: "panel", NodeKind.GOAL: "goal_fill"}
_DISC: Final = 20
_RECEDED: Final = 0.5
_LEFT, MIDDLE, _RIGHT = (
    int(across | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip)
    for across in (
        Qt.AlignmentFlag.AlignLeft,
        Qt.AlignmentFlag.AlignHCenter,
        Qt.AlignmentFlag.AlignRight,
    )
)


def paint_node(painter: QPainter, diagram: Diagram, node: GraphNode, look: NodeStyle) -> None:
    """With its top left corner at the origin."""
    size = diagram.sizes[node]
    box, outline = QRectF(0, 0, *size), outline_of(node.kind, *size)
    painter.setPen(_border(look))
    painter.setBrush(theme.colour("plan_fill" if look.running else _GROUNDS.get(node.kind, "card")))
    if node.kind is NodeKind.BUNDLE:
        painter.drawPath(outline.translated(4, 4))
    painter.drawPath(outline)
    inner = box.adjusted(metrics.PADDING, 0, -metrics.PADDING, 0)
    if node.kind is NodeKind.FACT:
        value = metrics.value_width(diagram.domain, node)
        write(painter, inner.adjusted(0, 0, -value, 0), metrics.name_of(node), theme.font(), "text")
        slot = inner.adjusted(inner.width() - value - 4, 0, 0, 0)
        write(painter, slot, look.detail, theme.font(bold=True), look.detail_ink, _RIGHT)
    else:
        _paint_lines(painter, node, look, inner)
    if look.steps:
        _paint_steps(painter, look)
    if look.mark:
        _paint_mark(
            painter, look, box.width() - (shapes.BANNER_POINT if node.kind is NodeKind.GOAL else 4)
        )


@lru_cache(maxsize=4096)
def outline_of(role: NodeKind, width: float, height: float) -> QPainterPath:
    return _OUTLINES.get(role, shapes.card_path)(QRectF(0, 0, width, height))


def write(
    painter: QPainter, box: QRectF, text: str, font: QFont, ink: str, to: int = _LEFT
) -> None:
    painter.setFont(font)
    painter.setPen(theme.colour(ink))
    painter.drawText(box, to, elide(text, font, box.width()))


def _border(look: NodeStyle) -> QPen:
    if look.selected:
        return theme.pen("selection", 2.4)
    if look.planned:
        return theme.pen("plan", 2.6 if look.running else 1.4, alpha=_RECEDED if look.done else 1)
    return theme.pen("changed", 1.4, dashed=True) if look.changed else theme.pen("line", 1.2)


def _paint_lines(painter: QPainter, node: GraphNode, look: NodeStyle, inner: QRectF) -> None:
    small = theme.font(theme.SMALL)
    height = metrics.TITLE_HEIGHT + metrics.LINE_HEIGHT * (1 + len(look.badges))
    top = QRectF(inner.left(), (inner.height() - height) / 2, inner.width(), metrics.TITLE_HEIGHT)
    name_ink = "goal" if node.kind is NodeKind.GOAL else "dim" if look.done or look.off else "text"
    write(painter, top, node.name, theme.font(theme.LARGE, bold=True), name_ink)
    line = QRectF(top.left(), top.bottom(), top.width(), metrics.LINE_HEIGHT)
    detail = look.detail
    if node.kind is NodeKind.GOAL and text_width(detail, small) > line.width():
        detail = re.sub(r".* = ", "score ", detail)
    write(painter, line, detail, small, look.detail_ink)
    if look.progress is not None:
        left, y = min(line.left() + text_width(detail, small) + 10, line.right()), line.center().y()
        whole = QLineF(left, y, line.right(), y)
        for ink, share in (("line", 1.0), ("plan", min(max(look.progress, 0), 1))):
            painter.setPen(theme.pen(ink, 5))
            painter.drawLine(whole.p1(), whole.pointAt(share))
    for badge in look.badges:
        line.translate(0, metrics.LINE_HEIGHT)
        write(painter, line, badge, small, "dim")


def _paint_steps(painter: QPainter, look: NodeStyle) -> None:
    font = theme.font(theme.SMALL, bold=True)
    box = QRectF(
        -_DISC / 2 + 2, -_DISC / 2 - 1, max(_DISC, text_width(look.steps, font) + 11), _DISC
    )
    painter.setPen(theme.pen("plan", 1.4, alpha=_RECEDED) if look.done else Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour("plan_fill" if look.done else "plan"))
    painter.drawRoundedRect(box, _DISC / 2, _DISC / 2)
    opacity = painter.opacity()
    painter.setOpacity(opacity if look.done else 1)  # The number is a hole in the disc.
    write(painter, box, look.steps, font, "plan" if look.done else "background", MIDDLE)
    painter.setOpacity(opacity)


def _paint_mark(painter: QPainter, look: NodeStyle, x: float) -> None:
    """An error is a full disc with a cross, and a warning a ring with an exclamation mark."""
    error = look.mark is Severity.ERROR
    box = QRectF(x - 9, -10, 18, 18)
    painter.setPen(theme.pen("fails" if error else "dim", 1.4))
    painter.setBrush(theme.colour("fails" if error else "card"))
    painter.drawEllipse(box)
    font = theme.font(theme.SMALL, bold=True)
    write(painter, box, "✗" if error else "!", font, "background" if error else "text", MIDDLE)

"""The graph's nodes and edges on the canvas: made once, and dressed anew for each moment."""

import re
from typing import Final

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtWidgets import QGraphicsLineItem, QGraphicsPathItem

from goap.analysis.graph import Node, Role
from goap.analysis.layout import Edge
from studio import theme
from studio.views.graph import diagram as metrics
from studio.views.graph.diagram import Diagram
from studio.views.graph.looks import Look
from studio.widgets import shapes
from studio.widgets.shapes import Arrow, Caption
from studio.widgets.text import tooltip, width_of

_OUTLINES: Final = {Role.ACTION: shapes.card, Role.FACT: shapes.pill, Role.GOAL: shapes.banner}
_GROUNDS: Final = {Role.ACTION: "card", Role.FACT: "panel", Role.GOAL: "goal_ground"}
_STEP_SIZE: Final = 20
_RECEDED: Final = 0.5


class NodeItem(QGraphicsPathItem):
    def __init__(self, diagram: Diagram, node: Node) -> None:
        self._rect = QRectF(0, 0, *diagram.sizes[node])
        super().__init__(_OUTLINES[node.role](self._rect))
        self.setPos(QPointF(*diagram.layout.centres[node]) - self._rect.center())
        self.node = node
        self.look: Look | None = None
        badges = diagram.flow.nodes[node]["badges"]
        self.setToolTip(tooltip(metrics.name_of(node), *badges))

        inner = self._rect.adjusted(metrics.PADDING, 0, -metrics.PADDING, 0)
        self._badges = []
        if node.role is Role.FACT:
            value = metrics.value_width(diagram.domain, node)
            self._name = Caption(self, inner.adjusted(0, 0, -value, 0), theme.font())
            slot = inner.adjusted(inner.width() - value, 0, 0, 0)
            self._detail = Caption(self, slot, theme.font(bold=True), align=1)
        else:
            top = QRectF(inner.left(), 8, inner.width(), metrics.TITLE_HEIGHT)
            self._name = Caption(self, top, theme.font(theme.LARGE, bold=True))
            self._line = QRectF(top.left(), top.bottom(), top.width(), metrics.LINE_HEIGHT)
            self._detail = Caption(self, self._line, theme.font(theme.SMALL))
            for number, badge in enumerate(metrics.shown_badges(badges), 1):
                line = self._line.translated(0, number * metrics.LINE_HEIGHT)
                self._badges.append(Caption(self, line, theme.font(theme.SMALL)))
                self._badges[-1].write(badge, "dim")
        self._step: QGraphicsPathItem | None = None
        self._bars: list[QGraphicsLineItem] = []

    @property
    def ink(self) -> str:
        """The one colour that stands for it from afar."""
        if self.look and (self.look.selected or self.look.planned):
            return "selection" if self.look.selected else "plan"
        return "goal" if self.node.role is Role.GOAL else "edge"

    def dress(self, look: Look) -> None:
        if look == self.look:
            return
        self.look, role = look, self.node.role
        outline = theme.pen("line", 1.2)
        if look.selected:
            outline = theme.pen("selection", 2.4)
        elif look.planned:
            outline = theme.pen("plan", 2.6 if look.running else 1.4)
            outline.setColor(theme.ink("plan", _RECEDED if look.done else 1))
        self.setPen(outline)
        self.setBrush(theme.ink("plan_ground" if look.running else _GROUNDS[role]))
        name_ink = "goal" if role is Role.GOAL else "dim" if look.done else "text"
        self._name.write(metrics.name_of(self.node), name_ink)
        plain_cost = role is Role.ACTION and not look.done
        detail = look.detail
        if role is Role.GOAL and width_of(detail, self._detail.font()) > self._line.width():
            detail = re.sub(r".* = ", "score ", detail)
        self._detail.write(detail, "text" if plain_cost else look.detail_ink)
        self._show_step(look)
        self._show_progress(look)

    def show_text(self, shown: bool) -> None:
        for caption in (self._name, self._detail, *self._badges):
            caption.setVisible(shown)

    def _show_step(self, look: Look) -> None:
        if self._step is not None:
            self.scene().removeItem(self._step)
            self._step = None
        if look.steps:
            font = theme.font(theme.SMALL, bold=True)
            width = max(_STEP_SIZE, width_of(look.steps, font) + 11)
            box = QRectF(-_STEP_SIZE / 2 + 2, -_STEP_SIZE / 2 - 1, width, _STEP_SIZE)
            self._step = QGraphicsPathItem(shapes.pill(box), self)
            self._step.setPen(self.pen() if look.done else Qt.PenStyle.NoPen)
            self._step.setBrush(theme.ink("plan_ground" if look.done else "plan"))
            self._number = Caption(self._step, box, font, align=0.5)
            self._number.write(look.steps, "plan" if look.done else "background")

    def _show_progress(self, look: Look) -> None:
        for bar in self._bars:
            self.scene().removeItem(bar)
        self._bars = []
        if look.progress is not None:
            left = self._line.left() + width_of(look.detail, theme.font(theme.SMALL)) + 10
            y = self._line.center().y()
            whole = QLineF(min(left, self._line.right()), y, self._line.right(), y)
            for ink, share in (("line", 1.0), ("plan", min(max(look.progress, 0), 1))):
                self._bars.append(QGraphicsLineItem(QLineF(whole.p1(), whole.pointAt(share)), self))
                self._bars[-1].setPen(theme.pen(ink, 5))


class EdgeItem(Arrow):
    def __init__(self, diagram: Diagram, edge: Edge) -> None:
        route = diagram.layout.routes[edge]
        super().__init__([QPointF(*point) for point in route.curve], QPointF(*route.tip))
        self.style: tuple[str, bool] | None = None
        self._label = None
        if route.label is not None:
            text = diagram.flow.edges[edge]["label"]
            box = QRectF(0, 0, *metrics.label_size(text))
            box.moveCenter(QPointF(*route.label))
            self._label = Caption(self, box, theme.font(theme.SMALL), align=0.5)
            self._label.write(text, "dim")
            self._label.setToolTip(tooltip(text))

    def dress(self, ink: str, *, done: bool) -> None:
        if (ink, done) != self.style:
            self.style = ink, done
            self.stroke(ink, strong=ink != "edge" and not done)

    def show_text(self, shown: bool) -> None:
        if self._label is not None:
            self._label.setVisible(shown)

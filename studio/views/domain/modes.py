"""The Modes panel: a state diagram of the domain's modes."""

from functools import partial
from typing import Final

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip

from goap.analysis.graph.model import GraphNode, NodeKind
from goap.analysis.notation import format_short
from goap.expr.terms import all_of
from goap.model.declarations import ModeTransition
from goap.model.domain import Domain
from studio import theme
from studio.models.notifier import Topic
from studio.models.rows import heading
from studio.models.session import Session
from studio.models.what_if import WhatIfModel
from studio.widgets import shapes
from studio.widgets.row_list import paint_row, row_height
from studio.widgets.text import elide, tooltip
from studio.widgets.view import View

_MAX_ROW_HEIGHT, _MIN_ROW_HEIGHT, _PREFERRED_HEIGHT = 32, 20, 220
_ARROW_MARGIN: Final = 48
_ANY_MODE: Final = None
"""The key of the "any mode" box, where the domain's global transitions start."""


class ModesView(View):
    """Draws the modes in a column, with transitions as arrows. A click selects and plans in one.

    Arrows that point down are on the right, and arrows that point up are on the left.
    """

    depends_on = Topic.MOMENT

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Modes")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.exits: dict[str | None, tuple[ModeTransition, ...]] = {}
        self.current: str | None = None
        self._heading_height = row_height(heading("Modes"), theme.LEFT_WIDTH)

    def refresh(self) -> None:
        domain, current = self.session.domain, self.session.mode
        exits = _transitions_by_mode(domain) if domain else {}
        if (exits, current) != (self.exits, self.current):
            self.exits, self.current = exits, current
            self.setAccessibleDescription(f"In {current}")
            self.updateGeometry()
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(
            theme.LEFT_WIDTH, self._heading_height + self._row_height * len(self.exits) + 6
        )

    def box_of(self, mode: str | None) -> QRectF:
        top = self._heading_height + self._row_height * list(self.exits).index(mode)
        return QRectF(
            _ARROW_MARGIN, top + 1, self.width() - 2 * _ARROW_MARGIN, min(self._row_height - 3, 24)
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            title = self.rect().adjusted(0, 0, 0, self._heading_height - self.height())
            paint_row(painter, heading("Modes"), title, None, outlined=False)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for mode, transitions in self.exits.items():
                for transition in transitions:
                    self._paint_transition(painter, mode, transition.to)
                box, current = self.box_of(mode), mode == self.current
                painter.setPen(
                    theme.pen("selection" if current else "edge", dashed=mode is _ANY_MODE)
                )
                painter.setBrush(theme.colour("selection_fill" if current else "panel"))
                painter.drawPath(shapes.card_path(box, 5))
                painter.setFont(font := theme.font(bold=current))
                painter.setPen(theme.colour("dim" if mode is _ANY_MODE else "text"))
                name = elide(mode or "any mode", font, box.width() - 10)
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, name)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        for mode in filter(None, self._modes_at(event.position())):
            self.session.navigation.select(GraphNode(NodeKind.MODE, mode))
            self.session.change_what_if(partial(WhatIfModel.update, mode=mode))

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        lines = [
            line
            for mode in self._modes_at(QPointF(event.pos()))
            for line in (mode or "", *map(_describe, self.exits[mode]))
        ]
        QToolTip.showText(event.globalPos(), tooltip(*lines), self)
        return True

    @property
    def _row_height(self) -> int:
        height = _PREFERRED_HEIGHT // max(len(self.exits), 1)
        return max(min(height, _MAX_ROW_HEIGHT), _MIN_ROW_HEIGHT)

    def _modes_at(self, point: QPointF) -> list[str | None]:
        return [mode for mode in self.exits if self.box_of(mode).contains(point)]

    def _paint_transition(self, painter: QPainter, mode: str | None, to: str) -> None:
        first, second = self.box_of(mode), self.box_of(to)
        rows = (second.top() - first.top()) / self._row_height
        direction = 1 if rows >= 0 else -1
        x = first.right() if direction > 0 else first.left()
        start = QPointF(x, first.center().y() + 4 * direction)
        tip = QPointF(x, second.center().y() - 4 * direction)
        bend = QPointF(direction * min(14 + 12 * abs(rows), _ARROW_MARGIN), 0)
        end = tip + QPointF(direction * shapes.ARROWHEAD, 0)
        colour = "selection" if mode in (self.current, _ANY_MODE) and to != self.current else "edge"
        path = shapes.curve_path([start, start + bend, tip + bend, end])
        painter.strokePath(path, theme.pen(colour, 1.2))
        shapes.paint_arrowhead(painter, shapes.ArrowheadStyle.FULL, end, tip, colour, 1.2)


def _transitions_by_mode(domain: Domain) -> dict[str | None, tuple[ModeTransition, ...]]:
    anywhere = [(_ANY_MODE, domain.transitions)] if domain.transitions else []
    return dict([*((name, mode.transitions) for name, mode in domain.modes.items()), *anywhere])


def _describe(transition: ModeTransition) -> str:
    return f"→ {transition.to} when {format_short(all_of(transition.when))}"

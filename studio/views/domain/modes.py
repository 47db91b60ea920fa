"""Modes in a column. Transitions run down the right side and up the left. A click enters one."""

from functools import partial
from typing import Final

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip

from goap.analysis.graph.layout import ARROWHEAD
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

_ROOMY, _TIGHT, _TALLEST = 32, 20, 220
_SIDE: Final = 48
_ANY: Final = None
"""Stands for every mode, as the start of a top-level transition."""


class ModesView(View):
    depends_on = Topic.MOMENT

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Modes")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.exits: dict[str | None, tuple[ModeTransition, ...]] = {}
        self.current: str | None = None
        self._top = row_height(heading("Modes"), theme.LEFT_WIDTH)

    def refresh(self) -> None:
        domain, current = self.session.domain, self.session.mode
        exits = _exits(domain) if domain else {}
        if (exits, current) != (self.exits, self.current):
            self.exits, self.current = exits, current
            self.setAccessibleDescription(f"In {current}")
            self.updateGeometry()
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(theme.LEFT_WIDTH, self._top + self._pitch * len(self.exits) + 6)

    def box_of(self, mode: str | None) -> QRectF:
        top = self._top + self._pitch * list(self.exits).index(mode)
        return QRectF(_SIDE, top + 1, self.width() - 2 * _SIDE, min(self._pitch - 3, 24))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            title = self.rect().adjusted(0, 0, 0, self._top - self.height())
            paint_row(painter, heading("Modes"), title, None, outlined=False)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for mode, transitions in self.exits.items():
                for transition in transitions:
                    self._paint_transition(painter, mode, transition.to)
                box, current = self.box_of(mode), mode == self.current
                painter.setPen(theme.pen("selection" if current else "edge", dashed=mode is _ANY))
                painter.setBrush(theme.colour("selection_fill" if current else "panel"))
                painter.drawPath(shapes.card_path(box, 5))
                painter.setFont(font := theme.font(bold=current))
                painter.setPen(theme.colour("dim" if mode is _ANY else "text"))
                name = elide(mode or "any mode", font, box.width() - 10)
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, name)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        for mode in filter(None, self._at(event.position())):
            self.session.change_what_if(partial(WhatIfModel.update, mode=mode))

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        lines = [
            line
            for mode in self._at(QPointF(event.pos()))
            for line in (mode or "", *map(_said, self.exits[mode]))
        ]
        QToolTip.showText(event.globalPos(), tooltip(*lines), self)
        return True

    @property
    def _pitch(self) -> int:
        return max(min(_TALLEST // max(len(self.exits), 1), _ROOMY), _TIGHT)

    def _at(self, point: QPointF) -> list[str | None]:
        return [mode for mode in self.exits if self.box_of(mode).contains(point)]

    def _paint_transition(self, painter: QPainter, mode: str | None, to: str) -> None:
        first, second = self.box_of(mode), self.box_of(to)
        rows = (second.top() - first.top()) / self._pitch
        way = 1 if rows >= 0 else -1
        x = first.right() if way > 0 else first.left()
        start, tip = (
            QPointF(x, first.center().y() + 4 * way),
            QPointF(x, second.center().y() - 4 * way),
        )
        reach = QPointF(way * min(14 + 12 * abs(rows), _SIDE), 0)
        end = tip + QPointF(way * ARROWHEAD, 0)
        ink = "selection" if mode in (self.current, _ANY) and to != self.current else "edge"
        painter.strokePath(
            shapes.curve_path([start, start + reach, tip + reach, end]), theme.pen(ink, 1.2)
        )
        shapes.paint_arrowhead(painter, shapes.ArrowheadStyle.FULL, end, tip, ink, 1.2)


def _exits(domain: Domain) -> dict[str | None, tuple[ModeTransition, ...]]:
    anywhere = [(_ANY, domain.transitions)] if domain.transitions else []
    return dict([*((name, mode.transitions) for name, mode in domain.modes.items()), *anywhere])


def _said(transition: ModeTransition) -> str:
    return f"→ {transition.to} when {format_short(all_of(transition.when))}"

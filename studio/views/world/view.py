"""Draws each marker at its place, to scale. A click on an agent's marker follows that agent."""

import math
from typing import Final

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QTransform

from goap.history.samples import Marker
from studio import theme
from studio.models.live import Live
from studio.models.session import Session
from studio.widgets.icons import icon
from studio.widgets.text import elided, width_of
from studio.widgets.view import View

_BORDER: Final = 70
_RADIUS: Final = 17
_GRID: Final = 32
_WIDEST_LABEL: Final = 170
_SYMBOLS: Final = {"tree": ("pine-tree", "holds"), "building": ("home-variant", "goal")}
"""By kind of marker: an icon and an ink."""


class WorldView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "World")
        self.markers: tuple[Marker, ...] = ()
        self._live: Live | None = None
        self._extent = QRectF()
        """Everywhere that a marker has been, so that the map holds still."""

    def refresh(self) -> None:
        live = self.session.live
        if live is not self._live:
            self._live, self._extent = live, QRectF()
        self.markers = live.history.markers(live.time) if live else ()
        for x, y in (marker.position for marker in self.markers):
            self._extent |= QRectF(x - 0.01, y - 0.01, 0.02, 0.02)
        self.update()

    def place_of(self, position: tuple[float, float]) -> QPointF:
        room = QRectF(self.rect()).adjusted(_BORDER, _BORDER, -_BORDER, -_BORDER)
        scale = min(room.width() / self._extent.width(), room.height() / self._extent.height())
        offset = QPointF(*position) - self._extent.center()
        return room.center() + QTransform.fromScale(scale, -scale).map(offset)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), theme.ink("background"))
            painter.setFont(theme.font())
            painter.setPen(theme.pen("rule", 2))
            across, down = (range(_GRID // 2, n, _GRID) for n in (self.width(), self.height()))
            painter.drawPoints([QPointF(x, y) for x in across for y in down])
            if not self.markers:
                painter.setPen(theme.ink("dim"))
                message = "The game has sent no markers for this moment."
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, message)
            painter.setPen(theme.pen("edge", 1.5, dashed=True))
            for marker in self.markers:
                if marker.target is not None:
                    painter.drawLine(self.place_of(marker.position), self.place_of(marker.target))
            for marker in sorted(self.markers, key=lambda marker: marker.agent is not None):
                self._paint_marker(painter, marker)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        nearest, agent = math.inf, None
        for marker in self.markers:
            distance = QLineF(self.place_of(marker.position), event.position()).length()
            if marker.agent is not None and distance < min(nearest, _RADIUS):
                nearest, agent = distance, marker.agent
        if agent is not None:
            self.session.follow(agent)

    def _paint_marker(self, painter: QPainter, marker: Marker) -> None:
        at = self.place_of(marker.position)
        followed = self._live is not None and marker.agent == self._live.agent
        symbol, ink = _SYMBOLS.get(marker.kind, ("map-marker", "dim"))
        if marker.agent is not None:
            symbol, ink = "walk", "selection" if followed else "text"
        painter.setPen(theme.pen("selection", 2) if followed else theme.pen("line"))
        painter.setBrush(theme.ink("selection_ground" if marker.agent else "card"))
        painter.drawEllipse(at, _RADIUS, _RADIUS)
        icon(symbol, ink).paint(painter, QRectF(at.x() - 11, at.y() - 11, 22, 22).toRect())

        if not marker.label:
            return
        # Agents are named above and places below, so both can be read when one visits the other.
        label = elided(marker.label, theme.font(), _WIDEST_LABEL)
        box = QRectF(0, 0, width_of(label, theme.font()) + 8, 18)
        box.moveCenter(at + QPointF(0, (_RADIUS + 12) * (-1 if marker.agent else 1)))
        painter.fillRect(box, theme.ink("background"))
        painter.setPen(theme.ink("text" if marker.agent else "dim"))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, label)

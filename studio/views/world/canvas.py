"""The map itself: markers as dots from afar, and with icons and names once few are in sight."""

import math
from collections.abc import Sequence
from typing import Final

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from goap.history.samples import Marker
from studio import theme
from studio.views.world.symbols import Symbol, Symbols
from studio.widgets.canvas import Canvas
from studio.widgets.icons import icon
from studio.widgets.text import elided, width_of

_RADIUS: Final = 13
_GRID: Final = 32
_WIDEST_LABEL: Final = 170
_LEGEND_LINE: Final = 18
_ROOM_PER_ICON: Final = 70 * 70
"""With fewer pixels than this for each marker in sight, they are drawn as dots."""
_LEAST_SIDE, _SPACING, _RIM = 1600, 160, 0.06
"""The map's longer side in the scene: at least so long, or so long for each marker across it."""

Points = NDArray[np.float64]


class WorldCanvas(Canvas):
    def __init__(self) -> None:
        super().__init__("World", least_zoom=0)
        self.setViewportUpdateMode(Canvas.ViewportUpdateMode.FullViewportUpdate)
        self.markers: Sequence[Marker] = ()
        self._symbols = Symbols()
        self._followed: str | None = None
        self._positions: Points = np.zeros((0, 2))
        self.legend: list[Symbol] = []
        self._kinds: NDArray[np.int_] = np.array([], dtype=int)
        """For each marker, the index of its symbol in `legend`."""
        self._extent = QRectF()
        """Everywhere that a marker has been, so that the map holds still."""
        self._origin, self._scale = np.zeros(2), np.array([1.0, -1.0])

    def start_over(self, *, y_down: bool) -> None:
        self._symbols = Symbols()
        self._extent, self._scale = QRectF(), np.array([1.0, 1.0 if y_down else -1.0])

    def show_markers(self, markers: Sequence[Marker], followed: str | None) -> None:
        turned, self._followed = followed != self._followed, followed
        moved = markers is not self.markers or self._extent.isNull()
        if moved:
            self.markers = markers
            self._positions = np.array([m.position for m in markers]).reshape(-1, 2)
            self.legend = self._symbols.legend(markers)
            index = {id(symbol): at for at, symbol in enumerate(self.legend)}
            self._kinds = np.array([index[id(self._symbols.of(m))] for m in markers], dtype=int)
            if markers:
                self._take_in()
        if turned and not self.presenting and (own := self._own()) is not None:
            x, y = (self._positions[own] - self._origin) * self._scale
            if not self.in_sight().contains(x, y):
                self.pan_to(QPointF(x, y))
        if moved or turned:
            self.viewport().update()

    def bounds(self) -> QRectF:
        corners = np.array(self._extent.getCoords()).reshape(2, 2)
        (left, top), (right, bottom) = np.sort((corners - self._origin) * self._scale, axis=0)
        rim = _RIM * max(right - left, bottom - top)
        return QRectF(left, top, right - left, bottom - top).adjusted(-rim, -rim, rim, rim)

    def place_of(self, position: tuple[float, float]) -> QPointF:
        return QPointF(*self._pixels(np.array(position)))

    def key_at(self, at: QPoint) -> str | None:
        """The nearest agent."""
        distances = np.hypot(*(self._pixels(self._positions) - (at.x(), at.y())).T)
        near = sorted(np.flatnonzero(distances <= _RADIUS).tolist(), key=lambda at: distances[at])
        return next(filter(None, (self.markers[index].agent for index in near)), None)

    def drawBackground(self, painter: QPainter, _: object) -> None:
        painter.save()
        painter.resetTransform()
        room = self.viewport().rect()
        painter.fillRect(room, theme.ink("background"))
        pixels = self._pixels(self._positions)
        within = (pixels > -_RADIUS) & (pixels < (room.width() + _RADIUS, room.height() + _RADIUS))
        seen = np.flatnonzero(within.all(axis=1))
        is_close = len(seen) * _ROOM_PER_ICON <= room.width() * room.height()
        if is_close:
            grid = np.mgrid[_GRID // 2 : room.width() : _GRID, _GRID // 2 : room.height() : _GRID]
            _paint_dots(painter, grid.reshape(2, -1).T.astype(float), "rule", 2)
            self._paint_closely(painter, [self.markers[index] for index in seen.tolist()])
        else:
            cell = min(max(round(math.sqrt(room.width() * room.height() / len(seen)) / 14), 1), 3)
            for at, symbol in reversed([*enumerate(self.legend)]):
                _paint_patterns(painter, pixels[seen[self._kinds[seen] == at]], symbol, cell)
            if (own := self._own()) is not None:
                self._paint_closely(painter, [self.markers[own]])
        _paint_legend(painter, self.legend, room, with_icons=is_close)
        painter.restore()

    def _take_in(self) -> None:
        low, high = self._positions.min(axis=0), self._positions.max(axis=0)
        first, old = self._extent.isNull(), self._extent
        self._extent = old | QRectF(QPointF(*low - 0.01), QPointF(*high + 0.01))
        if first or (self.presenting and self._extent != old):
            side = max(_LEAST_SIDE, _SPACING * math.sqrt(len(self.markers)))
            self._origin = np.array([self._extent.center().x(), self._extent.center().y()])
            self._scale = (
                np.sign(self._scale) * side / max(self._extent.width(), self._extent.height())
            )
            self.present(self.bounds())

    def _own(self) -> int | None:
        found = (at for at, marker in enumerate(self.markers) if marker.agent == self._followed)
        return next(found, None) if self._followed else None

    def _pixels(self, positions: Points) -> Points:
        view = self.viewportTransform()
        shift = np.array([view.dx(), view.dy()])
        return np.asarray((positions - self._origin) * self._scale * self.zoom + shift)

    def _paint_closely(self, painter: QPainter, markers: list[Marker]) -> None:
        """The followed agent lies on top, and its name alone may cover others."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        markers.sort(key=lambda m: (m.agent is not None, m.agent == self._followed))
        places = [self.place_of(marker.position) for marker in markers]
        painter.setPen(theme.pen("edge", 1.5, dashed=True))
        for marker, at in zip(markers, places, strict=True):
            if marker.target is not None:
                painter.drawLine(at, self.place_of(marker.target))
        for marker, at in zip(markers, places, strict=True):
            followed = marker.agent is not None and marker.agent == self._followed
            symbol = self._symbols.of(marker)
            painter.setPen(theme.pen("selection", 2) if followed else theme.pen("line"))
            painter.setBrush(theme.ink("selection_ground" if marker.agent else "card"))
            painter.drawEllipse(at, _RADIUS, _RADIUS)
            box = QRectF(at.x() - 9, at.y() - 9, 18, 18).toRect()
            icon(symbol.icon, symbol.ink).paint(painter, box)
        reach = QPointF(_RADIUS - 2, _RADIUS - 2)
        taken = [QRectF(at - reach, at + reach) for at in places]
        for marker, at in zip(reversed(markers), reversed(places), strict=True):
            if marker.label:
                followed = marker.agent is not None and marker.agent == self._followed
                _paint_label(painter, marker, at, taken, always=followed)


def _paint_legend(
    painter: QPainter, legend: list[Symbol], room: QRect, *, with_icons: bool
) -> None:
    """A line for each kind, in as many columns as that takes."""
    font, lines = theme.font(theme.SMALL), max((room.height() - 20) // _LEGEND_LINE, 1)
    painter.setFont(font)
    x = float(theme.MARGIN)
    for first in range(0, len(legend), lines):
        column = legend[first : first + lines]
        names = [elided(symbol.name, font, _WIDEST_LABEL) for symbol in column]
        width = max(width_of(name, font) for name in names) + 28
        ground = QRectF(x - 4, 8, width, len(column) * _LEGEND_LINE + 4)
        painter.fillRect(ground, theme.ink("background", 0.85))
        for at, (symbol, name) in enumerate(zip(column, names, strict=True)):
            line = QRectF(x, 10 + _LEGEND_LINE * at, width, _LEGEND_LINE)
            if with_icons:
                icon(symbol.icon, symbol.ink).paint(
                    painter, QRect(int(x), int(line.y()) + 2, 14, 14)
                )
            else:
                _paint_patterns(painter, np.array([[x + 7, line.center().y()]]), symbol, 3)
            painter.setPen(theme.ink("text" if symbol.is_agent else "dim"))
            painter.drawText(line.adjusted(20, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, name)
        x += width


def _paint_patterns(painter: QPainter, centres: Points, symbol: Symbol, cell: int) -> None:
    if len(centres):
        dots = centres.round()[:, np.newaxis] + cell * np.array(symbol.dot)
        _paint_dots(painter, dots.reshape(-1, 2), symbol.ink, cell)


def _paint_dots(painter: QPainter, dots: Points, ink: str, size: int) -> None:
    """Square and without smoothing, which is many times quicker."""
    pen = QPen(theme.pen(ink, size))
    pen.setCapStyle(Qt.PenCapStyle.SquareCap)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, on=False)
    painter.setPen(pen)
    painter.drawPointsNp(dots[:, 0].copy(), dots[:, 1].copy())  # type: ignore[arg-type]


def _paint_label(
    painter: QPainter, marker: Marker, at: QPointF, taken: list[QRectF], *, always: bool
) -> None:
    """Agents are named above and places below, so both can be read when one visits the other."""
    label = elided(marker.label, theme.font(), _WIDEST_LABEL)
    box = QRectF(0, 0, width_of(label, theme.font()) + 8, 18)
    box.moveCenter(at + QPointF(0, (_RADIUS + 12) * (-1 if marker.agent else 1)))
    if always or not any(map(box.intersects, taken)):
        taken.append(box)
        painter.fillRect(box, theme.ink("background", 0.85))
        painter.setFont(theme.font())
        painter.setPen(theme.ink("text" if marker.agent else "dim"))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, label)

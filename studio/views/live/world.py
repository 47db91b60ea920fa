"""Draws each marker at its place, to scale. A click on an agent's marker follows that agent."""

import math
from collections.abc import Iterable, Sequence
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QAction, QPainter, QPen

from goap.history.samples import Marker
from goap.history.source import HistorySource
from goap.search.result import format_count
from studio import theme
from studio.models.notifier import Topic
from studio.models.session import Session
from studio.widgets.canvas import Canvas
from studio.widgets.containers import ViewFrame, tool_button
from studio.widgets.icons import has_icon, icon
from studio.widgets.text import ElidedLabel, elide, text_width
from studio.widgets.view import View

# MERGED: How each kind of marker is drawn. No two kinds differ by colour alone.

_FAMILIAR: Final = {
    "tree": ("pine-tree", "holds"),
    "field": ("barley", "holds"),
    "rock": ("image-filter-hdr", "dim"),
    "pond": ("waves", "selection"),
    "building": ("home-variant", "goal"),
    "intruder": ("run-fast", "fails"),
    "noise": ("volume-high", "changed"),
    "": ("map-marker", "dim"),
}
_AGENT_ICONS: Final = "walk", "account", "chess-pawn", "human-handsup", "ghost", "robot"
_AGENT_INKS: Final = "text", "holds", "changed", "goal"
_PLACE_ICONS: Final = (
    *("triangle", "square", "star", "hexagon", "rhombus", "circle", "plus-thick", "flag"),
    *("triangle-outline", "square-outline", "star-outline", "circle-outline", "close-thick"),
)
_PLACE_INKS: Final = "goal", "holds", "selection", "changed", "dim"
_LETTERS: Final = tuple(f"alpha-{letter}-box" for letter in "abcdefghijklmnopqrstuvwxyz")
_DOTS: Final = (
    *("### ### ###", ".#. ### .#.", "#.# .#. #.#", "### #.# ###", "... ### ...", ".#. .#. .#."),
    *(".#. #.# .#.", "### .#. .#.", "#.. #.. ###", "..# .#. #..", "#.. .#. ..#", "#.# #.# ###"),
    *("### ... ###", "#.# #.# #.#", ".#. .#. ###", "### ..# ..#"),
)
"""Patterns of three rows. The two boldest go to agents first."""


class MarkerSymbol(NamedTuple):
    name: str
    """As the legend has it."""
    icon: str
    ink: str
    dot: tuple[tuple[int, int], ...]
    """The cells of a 3×3 pattern, by their offsets from its centre. It is drawn from afar."""
    is_agent: bool


class MarkerSymbols:
    """A kind gets the icon of its name, or else the next free shape, and keeps it."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, bool], MarkerSymbol] = {}

    def of(self, marker: Marker) -> MarkerSymbol:
        key = marker.kind, marker.agent is not None
        if key not in self._known:
            self._known[key] = self._new(*key)
        return self._known[key]

    def legend(self, markers: Iterable[Marker]) -> list[MarkerSymbol]:
        """One for each kind among `markers`: agents first, then by name."""
        samples = {(each.kind, each.agent is None): each for each in markers}.values()
        return sorted(map(self.of, samples), key=lambda each: (not each.is_agent, each.name))

    def _new(self, kind: str, is_agent: bool) -> MarkerSymbol:
        known = self._known.values()
        inks = _AGENT_INKS if is_agent else _PLACE_INKS
        ink = inks[sum(each.is_agent == is_agent for each in known) % len(inks)]
        named = [kind.lower()] if has_icon(kind.lower()) else []
        if kind in _FAMILIAR and not is_agent:
            named, ink = [_FAMILIAR[kind][0]], _FAMILIAR[kind][1]
        taken = {each.icon for each in known}
        icons = (*named, *(_AGENT_ICONS if is_agent else _PLACE_ICONS), *_LETTERS)
        icon = next((each for each in icons if each not in taken), icons[-1])
        dots = [*map(_cells, _DOTS if is_agent else (*_DOTS[2:], *_DOTS[:2]))]
        dot = min(dots, key=[each.dot for each in known].count)
        return MarkerSymbol(kind or ("agent" if is_agent else "other"), icon, ink, dot, is_agent)


def _cells(pattern: str) -> tuple[tuple[int, int], ...]:
    rows = pattern.split()
    return tuple((x - 1, y - 1) for y in range(3) for x in range(3) if rows[y][x] == "#")


# MERGED: The map itself: markers as dots from afar, and with icons and names once few are in sight.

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
        super().__init__("World", readable_zoom=0)
        self.setViewportUpdateMode(Canvas.ViewportUpdateMode.FullViewportUpdate)
        self.markers: Sequence[Marker] = ()
        self._symbols = MarkerSymbols()
        self._followed: str | None = None
        self._positions: Points = np.zeros((0, 2))
        self.legend: list[MarkerSymbol] = []
        self._kinds: NDArray[np.int_] = np.array([], dtype=int)
        """For each marker, the index of its symbol in `legend`."""
        self._extent = QRectF()
        """Everywhere that a marker has been, so that the map holds still."""
        self._origin, self._scale = np.zeros(2), np.array([1.0, -1.0])

    def start_over(self, *, y_down: bool) -> None:
        self._symbols = MarkerSymbols()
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
        if turned and not self.is_auto_framing and (own := self._own()) is not None:
            x, y = (self._positions[own] - self._origin) * self._scale
            if not self.visible_rect().contains(x, y):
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
        painter.fillRect(room, theme.colour("background"))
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
        if first or (self.is_auto_framing and self._extent != old):
            side = max(_LEAST_SIDE, _SPACING * math.sqrt(len(self.markers)))
            self._origin = np.array([self._extent.center().x(), self._extent.center().y()])
            self._scale = (
                np.sign(self._scale) * side / max(self._extent.width(), self._extent.height())
            )
            self.auto_frame(self.bounds())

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
            painter.setBrush(theme.colour("selection_fill" if marker.agent else "card"))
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
    painter: QPainter, legend: list[MarkerSymbol], room: QRect, *, with_icons: bool
) -> None:
    """A line for each kind, in as many columns as that takes."""
    font, lines = theme.font(theme.SMALL), max((room.height() - 20) // _LEGEND_LINE, 1)
    painter.setFont(font)
    x = float(theme.MARGIN)
    for first in range(0, len(legend), lines):
        column = legend[first : first + lines]
        names = [elide(symbol.name, font, _WIDEST_LABEL) for symbol in column]
        width = max(text_width(name, font) for name in names) + 28
        ground = QRectF(x - 4, 8, width, len(column) * _LEGEND_LINE + 4)
        painter.fillRect(ground, theme.colour("background", 0.85))
        for at, (symbol, name) in enumerate(zip(column, names, strict=True)):
            line = QRectF(x, 10 + _LEGEND_LINE * at, width, _LEGEND_LINE)
            if with_icons:
                icon(symbol.icon, symbol.ink).paint(
                    painter, QRect(int(x), int(line.y()) + 2, 14, 14)
                )
            else:
                _paint_patterns(painter, np.array([[x + 7, line.center().y()]]), symbol, 3)
            painter.setPen(theme.colour("text" if symbol.is_agent else "dim"))
            painter.drawText(line.adjusted(20, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, name)
        x += width


def _paint_patterns(painter: QPainter, centres: Points, symbol: MarkerSymbol, cell: int) -> None:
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
    label = elide(marker.label, theme.font(), _WIDEST_LABEL)
    box = QRectF(0, 0, text_width(label, theme.font()) + 8, 18)
    box.moveCenter(at + QPointF(0, (_RADIUS + 12) * (-1 if marker.agent else 1)))
    if always or not any(map(box.intersects, taken)):
        taken.append(box)
        painter.fillRect(box, theme.colour("background", 0.85))
        painter.setFont(theme.font())
        painter.setPen(theme.colour("text" if marker.agent else "dim"))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, label)


_NO_MARKERS = (
    "The game has sent no markers for this moment.\n"
    "Give goap.link.listen a `markers` function to see your world here."
)


class WorldView(View):
    depends_on = Topic.GAME | Topic.FRAME

    def __init__(self, session: Session, y_down: QAction) -> None:
        super().__init__(session, "World")
        self.canvas, self._caption = WorldCanvas(), ElidedLabel()
        self.canvas.picked.connect(
            lambda agent: session.navigation.follow(agent) if agent else None
        )
        self.view_frame = ViewFrame(self.canvas, self._caption, flip := tool_button(y_down))
        flip.setObjectName("tool")
        self.column.addWidget(self.view_frame)
        self._subject: tuple[HistorySource, bool] | None = None

    def refresh(self) -> None:
        live = self.session.live
        y_down = self.session.preferences.y_down
        if live is not None and (live.history, y_down) != self._subject:
            self._subject = live.history, y_down
            self.canvas.start_over(y_down=y_down)
        markers = live.history.markers(live.time) if live else ()
        self.view_frame.show_message("" if markers else _NO_MARKERS)
        self.canvas.show_markers(markers, live.agent if live else None)
        advice = "click an agent to follow it, drag to pan, turn the wheel to zoom"
        self._caption.set_text(f"{format_count(len(markers), 'marker')} · {advice}", "dim")

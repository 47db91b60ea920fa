"""The World tab: a map of the markers that a game sends."""

import math
from collections.abc import Iterable, Sequence
from typing import Final, NamedTuple, TypeAlias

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

_KNOWN_KINDS: Final = {
    "tree": ("pine-tree", "holds"),
    "field": ("barley", "holds"),
    "rock": ("image-filter-hdr", "dim"),
    "pond": ("waves", "selection"),
    "building": ("home-variant", "goal"),
    "intruder": ("run-fast", "fails"),
    "noise": ("volume-high", "changed"),
    "": ("map-marker", "dim"),
}
"""The icon and colour of some common kinds of marker."""
_AGENT_ICONS: Final = "walk", "account", "chess-pawn", "human-handsup", "ghost", "robot"
_AGENT_COLOURS: Final = "text", "holds", "changed", "goal"
_PLACE_ICONS: Final = (
    *("triangle", "square", "star", "hexagon", "rhombus", "circle", "plus-thick", "flag"),
    *("triangle-outline", "square-outline", "star-outline", "circle-outline", "close-thick"),
)
_PLACE_COLOURS: Final = "goal", "holds", "selection", "changed", "dim"
_LETTERS: Final = tuple(f"alpha-{letter}-box" for letter in "abcdefghijklmnopqrstuvwxyz")
_PATTERNS: Final = (
    *("### ### ###", ".#. ### .#.", "#.# .#. #.#", "### #.# ###", "... ### ...", ".#. .#. .#."),
    *(".#. #.# .#.", "### .#. .#.", "#.. #.. ###", "..# .#. #..", "#.. .#. ..#", "#.# #.# ###"),
    *("### ... ###", "#.# #.# #.#", ".#. .#. ###", "### ..# ..#"),
)
"""3×3 patterns, row by row, for a crowded map. Agents get the first two, which are the boldest."""
_RADIUS: Final = 13
_GRID: Final = 32
_MAX_LABEL_WIDTH: Final = 170
_LEGEND_LINE: Final = 18
_PIXELS_PER_ICON: Final = 70 * 70
"""If each visible marker has less area than this, patterns are drawn in place of icons."""
_MIN_SIDE, _SPACING, _BORDER = 1600, 160, 0.06
"""In scene units, the map's longer side is `_SPACING` per marker across it, or `_MIN_SIDE`."""
Points: TypeAlias = NDArray[np.float64]
_NO_MARKERS: Final = (
    "The game has sent no markers for this moment.\n"
    "Give goap.link.listen a `markers` function to see your world here."
)


class WorldView(View):
    """Shows a map of the game's markers at the time in view. A click on an agent follows it."""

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
        self._shown: tuple[HistorySource, bool] | None = None

    def refresh(self) -> None:
        live = self.session.live
        y_down = self.session.preferences.y_down
        if live is not None and (live.history, y_down) != self._shown:
            self._shown = live.history, y_down
            self.canvas.reset(y_down=y_down)
        markers = live.history.markers(live.time) if live else ()
        self.view_frame.show_message("" if markers else _NO_MARKERS)
        self.canvas.show_markers(markers, live.agent if live else None)
        advice = "click an agent to follow it, drag to pan, turn the wheel to zoom"
        self._caption.set_text(f"{format_count(len(markers), 'marker')} · {advice}", "dim")


class MarkerSymbol(NamedTuple):
    """How one kind of marker is drawn."""

    name: str
    """The kind's name in the legend."""
    icon: str
    colour: str
    pattern: tuple[tuple[int, int], ...]
    """The filled cells of its 3×3 pattern, as offsets from the centre."""
    is_agent: bool


class MarkerSymbols:
    """Gives each kind of marker a lasting symbol, so that no two differ by colour alone.

    A kind gets the icon that has its name if there is one, or else the next free shape.
    """

    def __init__(self) -> None:
        self._known: dict[tuple[str, bool], MarkerSymbol] = {}

    def of(self, marker: Marker) -> MarkerSymbol:
        key = marker.kind, marker.agent is not None
        if key not in self._known:
            self._known[key] = self._new_symbol(*key)
        return self._known[key]

    def legend(self, markers: Iterable[Marker]) -> list[MarkerSymbol]:
        """Return the symbol of each kind in `markers`: agents first, then sorted by name."""
        samples = {(each.kind, each.agent is None): each for each in markers}.values()
        return sorted(map(self.of, samples), key=lambda each: (not each.is_agent, each.name))

    def _new_symbol(self, kind: str, is_agent: bool) -> MarkerSymbol:
        known = self._known.values()
        colours = _AGENT_COLOURS if is_agent else _PLACE_COLOURS
        colour = colours[sum(each.is_agent == is_agent for each in known) % len(colours)]
        named = [kind.lower()] if has_icon(kind.lower()) else []
        if kind in _KNOWN_KINDS and not is_agent:
            named, colour = [_KNOWN_KINDS[kind][0]], _KNOWN_KINDS[kind][1]
        taken = {each.icon for each in known}
        icons = (*named, *(_AGENT_ICONS if is_agent else _PLACE_ICONS), *_LETTERS)
        icon = next((each for each in icons if each not in taken), icons[-1])
        patterns = [
            *map(_pattern_cells, _PATTERNS if is_agent else (*_PATTERNS[2:], *_PATTERNS[:2]))
        ]
        pattern = min(patterns, key=[each.pattern for each in known].count)
        name = kind or ("agent" if is_agent else "other")
        return MarkerSymbol(name, icon, colour, pattern, is_agent)


class WorldCanvas(Canvas):
    """Draws markers to scale: as icons with names, or as small patterns when many are visible."""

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
        """The rectangle around all positions so far. It never shrinks, so the map holds still."""
        self._origin, self._scale = np.zeros(2), np.array([1.0, -1.0])

    def reset(self, *, y_down: bool) -> None:
        """Forget the symbols and the map's extent, and set the direction of the y axis."""
        self._symbols = MarkerSymbols()
        self._extent, self._scale = QRectF(), np.array([1.0, 1.0 if y_down else -1.0])

    def show_markers(self, markers: Sequence[Marker], followed: str | None) -> None:
        """Show `markers`, and pan to the followed agent if it changed and is out of view."""
        followed_changed, self._followed = followed != self._followed, followed
        moved = markers is not self.markers or self._extent.isNull()
        if moved:
            self.markers = markers
            self._positions = np.array([m.position for m in markers]).reshape(-1, 2)
            self.legend = self._symbols.legend(markers)
            index = {id(symbol): at for at, symbol in enumerate(self.legend)}
            self._kinds = np.array([index[id(self._symbols.of(m))] for m in markers], dtype=int)
            if markers:
                self._grow_extent()
        if (
            followed_changed
            and not self.is_auto_framing
            and (followed_index := self._followed_index()) is not None
        ):
            x, y = (self._positions[followed_index] - self._origin) * self._scale
            if not self.visible_rect().contains(x, y):
                self.pan_to(QPointF(x, y))
        if moved or followed_changed:
            self.viewport().update()

    def bounds(self) -> QRectF:
        corners = np.array(self._extent.getCoords()).reshape(2, 2)
        (left, top), (right, bottom) = np.sort((corners - self._origin) * self._scale, axis=0)
        pad = _BORDER * max(right - left, bottom - top)
        return QRectF(left, top, right - left, bottom - top).adjusted(-pad, -pad, pad, pad)

    def pixel_of(self, position: tuple[float, float]) -> QPointF:
        """Convert a position in the game's world to a point in the viewport."""
        return QPointF(*self._pixels(np.array(position)))

    def key_at(self, at: QPoint) -> str | None:
        """Return the name of the nearest agent under the point `at`, or None."""
        distances = np.hypot(*(self._pixels(self._positions) - (at.x(), at.y())).T)
        near = sorted(np.flatnonzero(distances <= _RADIUS).tolist(), key=lambda at: distances[at])
        return next(filter(None, (self.markers[index].agent for index in near)), None)

    def drawBackground(self, painter: QPainter, _: object) -> None:
        painter.save()
        painter.resetTransform()
        area = self.viewport().rect()
        painter.fillRect(area, theme.colour("background"))
        pixels = self._pixels(self._positions)
        within = (pixels > -_RADIUS) & (pixels < (area.width() + _RADIUS, area.height() + _RADIUS))
        visible = np.flatnonzero(within.all(axis=1))
        with_icons = len(visible) * _PIXELS_PER_ICON <= area.width() * area.height()
        if with_icons:
            grid = np.mgrid[_GRID // 2 : area.width() : _GRID, _GRID // 2 : area.height() : _GRID]
            _paint_dots(painter, grid.reshape(2, -1).T.astype(float), "rule", 2)
            self._paint_icons(painter, [self.markers[index] for index in visible.tolist()])
        else:
            spacing = math.sqrt(area.width() * area.height() / len(visible))
            cell = min(max(round(spacing / 14), 1), 3)
            for at, symbol in reversed([*enumerate(self.legend)]):
                _paint_patterns(painter, pixels[visible[self._kinds[visible] == at]], symbol, cell)
            if (followed_index := self._followed_index()) is not None:
                self._paint_icons(painter, [self.markers[followed_index]])
        _paint_legend(painter, self.legend, area, with_icons=with_icons)
        painter.restore()

    def _grow_extent(self) -> None:
        """Grow the extent to hold the markers, and fit it unless the user has panned or zoomed."""
        low, high = self._positions.min(axis=0), self._positions.max(axis=0)
        first, old = self._extent.isNull(), self._extent
        self._extent = old | QRectF(QPointF(*low - 0.01), QPointF(*high + 0.01))
        if first or (self.is_auto_framing and self._extent != old):
            side = max(_MIN_SIDE, _SPACING * math.sqrt(len(self.markers)))
            self._origin = np.array([self._extent.center().x(), self._extent.center().y()])
            longest = max(self._extent.width(), self._extent.height())
            self._scale = np.sign(self._scale) * side / longest
            self.auto_frame(self.bounds())

    def _followed_index(self) -> int | None:
        found = (at for at, marker in enumerate(self.markers) if marker.agent == self._followed)
        return next(found, None) if self._followed else None

    def _pixels(self, positions: Points) -> Points:
        view = self.viewportTransform()
        shift = np.array([view.dx(), view.dy()])
        return np.asarray((positions - self._origin) * self._scale * self.zoom + shift)

    def _paint_icons(self, painter: QPainter, markers: list[Marker]) -> None:
        """Paint markers as icons with names. The followed agent is on top, and is always named."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        markers.sort(key=lambda m: (m.agent is not None, m.agent == self._followed))
        pixels = [self.pixel_of(marker.position) for marker in markers]
        painter.setPen(theme.pen("edge", 1.5, dashed=True))
        for marker, at in zip(markers, pixels, strict=True):
            if marker.target is not None:
                painter.drawLine(at, self.pixel_of(marker.target))
        for marker, at in zip(markers, pixels, strict=True):
            followed = marker.agent is not None and marker.agent == self._followed
            symbol = self._symbols.of(marker)
            painter.setPen(theme.pen("selection", 2) if followed else theme.pen("line"))
            painter.setBrush(theme.colour("selection_fill" if marker.agent else "card"))
            painter.drawEllipse(at, _RADIUS, _RADIUS)
            box = QRectF(at.x() - 9, at.y() - 9, 18, 18).toRect()
            icon(symbol.icon, symbol.colour).paint(painter, box)
        reach = QPointF(_RADIUS - 2, _RADIUS - 2)
        taken = [QRectF(at - reach, at + reach) for at in pixels]
        for marker, at in zip(reversed(markers), reversed(pixels), strict=True):
            if marker.label:
                followed = marker.agent is not None and marker.agent == self._followed
                _paint_label(painter, marker, at, taken, always=followed)


def _pattern_cells(pattern: str) -> tuple[tuple[int, int], ...]:
    rows = pattern.split()
    return tuple((x - 1, y - 1) for y in range(3) for x in range(3) if rows[y][x] == "#")


def _paint_legend(
    painter: QPainter, legend: list[MarkerSymbol], area: QRect, *, with_icons: bool
) -> None:
    """Paint a line for each kind of marker, in as many columns as they need."""
    font, lines = theme.font(theme.SMALL), max((area.height() - 20) // _LEGEND_LINE, 1)
    painter.setFont(font)
    x = float(theme.MARGIN)
    for first in range(0, len(legend), lines):
        column = legend[first : first + lines]
        names = [elide(symbol.name, font, _MAX_LABEL_WIDTH) for symbol in column]
        width = max(text_width(name, font) for name in names) + 28
        background = QRectF(x - 4, 8, width, len(column) * _LEGEND_LINE + 4)
        painter.fillRect(background, theme.colour("background", 0.85))
        for at, (symbol, name) in enumerate(zip(column, names, strict=True)):
            line = QRectF(x, 10 + _LEGEND_LINE * at, width, _LEGEND_LINE)
            if with_icons:
                box = QRect(int(x), int(line.y()) + 2, 14, 14)
                icon(symbol.icon, symbol.colour).paint(painter, box)
            else:
                _paint_patterns(painter, np.array([[x + 7, line.center().y()]]), symbol, 3)
            painter.setPen(theme.colour("text" if symbol.is_agent else "dim"))
            painter.drawText(line.adjusted(20, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, name)
        x += width


def _paint_patterns(painter: QPainter, centres: Points, symbol: MarkerSymbol, cell: int) -> None:
    if len(centres):
        dots = centres.round()[:, np.newaxis] + cell * np.array(symbol.pattern)
        _paint_dots(painter, dots.reshape(-1, 2), symbol.colour, cell)


def _paint_dots(painter: QPainter, dots: Points, colour: str, size: int) -> None:
    """Paint square dots without antialiasing, which is many times faster than round ones."""
    pen = QPen(theme.pen(colour, size))
    pen.setCapStyle(Qt.PenCapStyle.SquareCap)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, on=False)
    painter.setPen(pen)
    painter.drawPointsNp(dots[:, 0].copy(), dots[:, 1].copy())  # type: ignore[arg-type]


def _paint_label(
    painter: QPainter, marker: Marker, at: QPointF, taken: list[QRectF], *, always: bool
) -> None:
    """Paint a marker's name, unless it would overlap a rectangle in `taken`.

    An agent's name goes above it and a place's below, so both can be read when they meet.
    """
    label = elide(marker.label, theme.font(), _MAX_LABEL_WIDTH)
    box = QRectF(0, 0, text_width(label, theme.font()) + 8, 18)
    box.moveCenter(at + QPointF(0, (_RADIUS + 12) * (-1 if marker.agent else 1)))
    if always or not any(map(box.intersects, taken)):
        taken.append(box)
        painter.fillRect(box, theme.colour("background", 0.85))
        painter.setFont(theme.font())
        painter.setPen(theme.colour("text" if marker.agent else "dim"))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, label)

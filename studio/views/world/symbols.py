"""The symbols of the kinds of marker on the map, and their legend."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Final, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPen, QPixmap

from goap.history.samples import Marker
from studio import theme
from studio.widgets.icons import has_icon, icon
from studio.widgets.text import elide, text_width

Points: TypeAlias = NDArray[np.float64]

RADIUS: Final = 13
"""The radius of a marker that is drawn as an icon, in pixels."""
MAX_LABEL_WIDTH: Final = 170

_KNOWN_KINDS: Final = {
    "tree": ("pine-tree", "holds"),
    "field": ("barley", "holds"),
    "rock": ("image-filter-hdr", "dim"),
    "pond": ("waves", "selection"),
    "building": ("home-variant", "goal"),
    "house": ("home", "goal"),
    "crate": ("package-variant-closed", "changed"),
    "bush": ("flower", "holds"),
    "well": ("water-well", "selection"),
    "wolf": ("dog-side", "fails"),
    "sapling": ("sprout", "holds"),
    "stump": ("circle-double", "dim"),
    "trunk": ("minus-thick", "changed"),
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
_LEGEND_LINE: Final = 18
_SMALL_ICON, _SMALL_AGENT_ICON = 14, 18
_MIN_ICON_SPACING: Final = 0.7
"""The least distance between two small icons of one kind, as a share of their size."""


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
        if kind.lower() in _KNOWN_KINDS and not is_agent:
            named, colour = [_KNOWN_KINDS[kind.lower()][0]], _KNOWN_KINDS[kind.lower()][1]
        taken = {each.icon for each in known}
        icons = (*named, *(_AGENT_ICONS if is_agent else _PLACE_ICONS), *_LETTERS)
        icon = next((each for each in icons if each not in taken), icons[-1])
        patterns = [
            *map(_pattern_cells, _PATTERNS if is_agent else (*_PATTERNS[2:], *_PATTERNS[:2]))
        ]
        pattern = min(patterns, key=[each.pattern for each in known].count)
        name = kind or ("agent" if is_agent else "other")
        return MarkerSymbol(name, icon, colour, pattern, is_agent)


def paint_legend(
    painter: QPainter, legend: list[MarkerSymbol], area: QRect, *, with_icons: bool
) -> None:
    """Paint a line for each kind of marker, in as many columns as they need."""
    font, lines = theme.font(theme.SMALL), max((area.height() - 20) // _LEGEND_LINE, 1)
    painter.setFont(font)
    x = float(theme.MARGIN)
    for first in range(0, len(legend), lines):
        column = legend[first : first + lines]
        names = [elide(symbol.name, font, MAX_LABEL_WIDTH) for symbol in column]
        width = max(text_width(name, font) for name in names) + 28
        background = QRectF(x - 4, 8, width, len(column) * _LEGEND_LINE + 4)
        painter.fillRect(background, theme.colour("background", 0.85))
        for at, (symbol, name) in enumerate(zip(column, names, strict=True)):
            line = QRectF(x, 10 + _LEGEND_LINE * at, width, _LEGEND_LINE)
            if with_icons:
                box = QRect(int(x), int(line.y()) + 2, 14, 14)
                icon(symbol.icon, symbol.colour).paint(painter, box)
            else:
                paint_patterns(painter, np.array([[x + 7, line.center().y()]]), symbol, 3)
            painter.setPen(theme.colour("text" if symbol.is_agent else "dim"))
            painter.drawText(line.adjusted(20, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, name)
        x += width


def paint_small_icons(painter: QPainter, centres: Points, symbol: MarkerSymbol) -> None:
    """Paint a symbol's icon at each of `centres`, with no disc. Of a pile, only one is painted."""
    size = _SMALL_AGENT_ICON if symbol.is_agent else _SMALL_ICON
    picture = _picture(symbol, size, painter.device().devicePixelRatioF(), theme.colours())
    corners = (centres - size / 2).round().astype(int).tolist()
    for x, y in without_overlaps(corners, _MIN_ICON_SPACING * size):
        painter.drawPixmap(x, y, picture)


def without_overlaps(points: list[list[int]], spacing: float) -> list[list[int]]:
    """Return the points, except those within `spacing` of an earlier one in both directions."""
    kept: dict[tuple[float, float], list[int]] = {}
    for x, y in points:
        column, row = x // spacing, y // spacing
        near = (kept.get((column + i, row + j)) for i in (0, -1, 1) for j in (0, -1, 1))
        if not any(at and abs(at[0] - x) < spacing and abs(at[1] - y) < spacing for at in near):
            kept[column, row] = [x, y]
    return [*kept.values()]


def paint_patterns(painter: QPainter, centres: Points, symbol: MarkerSymbol, cell: int) -> None:
    if len(centres):
        dots = centres.round()[:, np.newaxis] + cell * np.array(symbol.pattern)
        paint_dots(painter, dots.reshape(-1, 2), symbol.colour, cell)


def paint_dots(painter: QPainter, dots: Points, colour: str, size: int) -> None:
    """Paint square dots without antialiasing, which is many times faster than round ones."""
    pen = QPen(theme.pen(colour, size))
    pen.setCapStyle(Qt.PenCapStyle.SquareCap)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, on=False)
    painter.setPen(pen)
    painter.drawPointsNp(dots[:, 0].copy(), dots[:, 1].copy())  # type: ignore[arg-type]


def _pattern_cells(pattern: str) -> tuple[tuple[int, int], ...]:
    rows = pattern.split()
    return tuple((x - 1, y - 1) for y in range(3) for x in range(3) if rows[y][x] == "#")


@lru_cache(maxsize=256)
def _picture(symbol: MarkerSymbol, size: int, ratio: float, _: theme.Colours) -> QPixmap:
    """Return a symbol's icon as a picture. The last argument keys the cache by theme."""
    return icon(symbol.icon, symbol.colour).pixmap(QSize(size, size), ratio)

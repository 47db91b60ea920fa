"""The drawing of the map: markers, the selected target, the route and a game's layers."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QToolTip

from goap.agent.describe import describe_event
from goap.history.samples import Marker
from goap.model.targets import Point
from studio import theme
from studio.models.map_layers import MapLayers, PlacedFailure
from studio.models.world import WorldScene
from studio.views.world.layers import (
    FailureBadge,
    failure_badges,
    paint_failures,
    paint_flags,
    paint_heat,
    paint_trails,
)
from studio.views.world.route import paint_legs, paint_stops
from studio.views.world.symbols import (
    MAX_LABEL_WIDTH,
    RADIUS,
    MarkerSymbol,
    MarkerSymbols,
    Points,
    paint_dots,
    paint_legend,
    paint_patterns,
    paint_small_icons,
)
from studio.widgets.canvas import Canvas
from studio.widgets.icons import icon
from studio.widgets.text import elide, text_width, tooltip

_GRID: Final = 32
_MIN_RADIUS, _ICON_SHARE = 9, 9 / RADIUS
_MAX_TOOLTIP_LINES: Final = 6
_ROUTE_BORDER: Final = 0.15
_PIXELS_PER_DISC, _PIXELS_PER_ICON = 70 * 70, 28 * 28
"""The least area for each visible marker to be drawn as a named disc, and as a small icon."""
_MIN_SIDE, _SPACING, _BORDER = 1600, 160, 0.06
"""In scene units, the map's longer side is `_SPACING` per marker across it, or `_MIN_SIDE`."""


class MapPick(NamedTuple):
    """What a click on the map has hit: an agent or a target, by name."""

    name: str
    is_agent: bool


class WorldCanvas(Canvas):
    """Draws markers to scale: as named discs, or if many are visible as icons or patterns."""

    agent_dropped = Signal(tuple)
    """Emitted with a position in the world when the user has dragged the followed agent there."""

    def __init__(self) -> None:
        super().__init__("World")
        self.setViewportUpdateMode(Canvas.ViewportUpdateMode.FullViewportUpdate)
        self.markers: Sequence[Marker] = ()
        self._symbols = MarkerSymbols()
        self.shown = WorldScene()
        self.layers = MapLayers()
        self.badges: list[FailureBadge] = []
        """The badges of the failures, as they were last painted."""
        self._followed: str | None = None
        self._selected: str | None = None
        self._frames_route = False
        """Whether auto-framing shows the route, and not the whole map."""
        self._dragged_to: QPointF | None = None
        """The pixel at which the user holds the followed agent."""
        self._positions: Points = np.zeros((0, 2))
        self.legend: list[MarkerSymbol] = []
        self._kinds: NDArray[np.int_] = np.array([], dtype=int)
        """For each marker, the index of its symbol in `legend`."""
        self._extent = QRectF()
        """The rectangle around all positions so far. It never shrinks, so the map holds still."""
        self._origin, self._scale = np.zeros(2), np.array([1.0, -1.0])

    def reset(self, *, y_down: bool) -> None:
        """Forget the symbols and the map's extent, and set the direction of the y axis."""
        self._symbols, self._frames_route = MarkerSymbols(), False
        self._extent, self._scale = QRectF(), np.array([1.0, 1.0 if y_down else -1.0])

    def show_scene(self, scene: WorldScene, selected: str | None) -> None:
        """Show a scene and the `selected` target. Pan to a newly followed agent if it is hidden."""
        markers, followed = scene.markers, scene.agent
        has_changed = scene[1:] != self.shown[1:] or selected != self._selected
        has_new_route = scene.route.legs != self.shown.route.legs
        self.shown, self._selected = scene, selected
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
        may_reframe = has_new_route and self._frames_route and self.is_auto_framing
        if may_reframe and not self.visible_rect().contains(self._framed_area()):
            self.auto_frame(self._framed_area())
        if moved or has_changed:
            self.viewport().update()

    def show_layers(self, layers: MapLayers) -> None:
        old, self.layers = self.layers, layers
        if layers.heat is not old.heat or layers._replace(heat=None) != old._replace(heat=None):
            self.viewport().update()

    def zoom_to_route(self) -> None:
        """Frame the route, and later ones too, until the user pans or zooms."""
        self._frames_route = True
        self.auto_frame(self._framed_area())

    def auto_frame(self, focus: QRectF, core: QRectF | None = None) -> None:
        """Zoom and pan to fit `focus`, with no limit for readability. `core` is ignored."""
        self._focus = focus
        self._set_view(focus.center(), self._zoom_to_fit(focus))

    def bounds(self) -> QRectF:
        return self._area_around(np.array(self._extent.getCoords()).reshape(2, 2), _BORDER)

    def pixel_of(self, position: Point) -> QPointF:
        """Convert a position in the game's world to a point in the viewport."""
        return QPointF(*self._pixels(np.array(position[:2])))

    def position_at(self, pixel: QPointF) -> Point:
        """Convert a point in the viewport to a position, with no more digits than a pixel has."""
        scale, offset = self._scale * self.zoom, pixel - self.pixel_of(tuple(self._origin))
        digits = math.floor(math.log10(abs(scale[0])))
        x, y = self._origin + np.array([offset.x(), offset.y()]) / scale
        return round(float(x), digits) + 0.0, round(float(y), digits) + 0.0

    def key_at(self, at: QPoint) -> MapPick | PlacedFailure | None:
        """Return the failure, agent or target at pixel `at`. The followed agent comes last."""
        if failures := self._failures_at(at):
            return failures[0]
        agents = [(MapPick(m.agent, True), m.position) for m in self.markers if m.agent]
        known = self.shown.candidates.known if self.shown.candidates else {}
        targets = [(MapPick(n, False), t.position[:2]) for n, t in known.items() if t.position]
        found = [*agents, *targets]
        pixels = self._pixels(np.array([position for _, position in found]).reshape(-1, 2))
        distances = np.hypot(*(pixels - (at.x(), at.y())).T)
        near = sorted(np.flatnonzero(distances <= RADIUS).tolist(), key=lambda at: distances[at])
        picks = (found[index][0] for index in near)
        return min(picks, key=lambda pick: pick == (self._followed, True), default=None)

    def tooltip_lines(self, at: QPoint) -> list[str]:
        """Return lines about the failures, or the flagged agent, at pixel `at`."""
        if causes := Counter(describe_event(each.event) for each in self._failures_at(at)):
            lines = [
                f"{count:,} × {text}" for text, count in causes.most_common(_MAX_TOOLTIP_LINES)
            ]
            return [*lines, "Click to go to the latest."]
        pick = self.key_at(at)
        name = pick.name if isinstance(pick, MapPick) and pick.is_agent else ""
        return [f"{name}: {flag}. {flag.meaning}" for flag in self.layers.flags.get(name, ())]

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        QToolTip.showText(event.globalPos(), tooltip(*self.tooltip_lines(event.pos())), self)
        return True

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Pick up the followed agent, if the press is on it and its position matters to a plan."""
        agent = self._followed_pixel() if self.shown.candidates else None
        offset = math.inf if agent is None else math.hypot(*(event.position() - agent).toTuple())
        if offset <= RADIUS and event.button() is Qt.MouseButton.LeftButton:
            self._dragged_to = agent
        self.setDragMode(
            Canvas.DragMode.ScrollHandDrag if self._dragged_to is None else Canvas.DragMode.NoDrag
        )
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragged_to is None:
            super().mouseMoveEvent(event)
        else:
            self._dragged_to = event.position()
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_drop, self._dragged_to = self._dragged_to is not None and self._is_drag(event), None
        super().mouseReleaseEvent(event)
        self.setDragMode(Canvas.DragMode.ScrollHandDrag)
        self.viewport().update()
        if is_drop:
            self.agent_dropped.emit(self.position_at(event.position()))

    def drawBackground(self, painter: QPainter, _: object) -> None:
        painter.save()
        painter.resetTransform()
        area = self.viewport().rect()
        painter.fillRect(area, theme.colour("background"))
        self._paint_past(painter)
        pixels = self._pixels(self._positions)
        within = (pixels > -RADIUS) & (pixels < (area.width() + RADIUS, area.height() + RADIUS))
        visible = np.flatnonzero(within.all(axis=1))
        room = area.width() * area.height() / max(len(visible), 1)
        with_icons = room >= _PIXELS_PER_ICON
        if room >= _PIXELS_PER_DISC:
            grid = np.mgrid[_GRID // 2 : area.width() : _GRID, _GRID // 2 : area.height() : _GRID]
            paint_dots(painter, grid.reshape(2, -1).T.astype(float), "rule", 2)
            discs = [self.markers[index] for index in visible.tolist()]
        else:
            cell = min(max(round(math.sqrt(room) / 14), 1), 3)
            for at, symbol in reversed([*enumerate(self.legend)]):
                centres = pixels[visible[self._kinds[visible] == at]]
                if with_icons:
                    paint_small_icons(painter, centres, symbol)
                else:
                    paint_patterns(painter, centres, symbol, cell)
            stops = self._stops()
            discs = [
                marker
                for marker in self.markers
                if (self._is_followed(marker) if marker.agent else marker.position in stops)
            ]
        paint_legs(painter, self.shown.route, self.pixel_of, self._followed_pixel())
        self._paint_discs(painter, discs)
        if flags := self.layers.flags:
            flagged = [at for at in visible.tolist() if self.markers[at].agent in flags]
            paint_flags(painter, pixels[flagged], 0.8 * RADIUS if with_icons else 0)
        self.badges = failure_badges(self.layers.failures, self._pixels)
        paint_failures(painter, self.badges)
        paint_legend(painter, self.legend, area, with_icons=with_icons)
        painter.restore()

    def _paint_past(self, painter: QPainter) -> None:
        """Paint the heat map, and the trails up to where their agents are now."""
        if self.layers.heat is not None:
            paint_heat(painter, self.layers.heat, self._pixels)
        if past := self.layers.trails:
            agents = (marker for marker in self.markers if marker.agent in past)
            trails = {m.agent: [*past[m.agent], m.position] for m in agents if m.agent}
            paint_trails(painter, trails, self._followed, self._pixels)

    def _failures_at(self, at: QPoint) -> list[PlacedFailure]:
        return next((badge.failures for badge in self.badges if badge.box.contains(at)), [])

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
            self.auto_frame(self._framed_area())

    def _framed_area(self) -> QRectF:
        ends = [end[:2] for leg in self.shown.route.legs for end in (leg.start, leg.end)]
        if self._frames_route and ends:
            return self._area_around(np.array(ends), _ROUTE_BORDER)
        return self.bounds()

    def _area_around(self, positions: Points, border: float) -> QRectF:
        """Return the scene's rectangle around `positions`, with this share of it as a border."""
        points = (positions - self._origin) * self._scale
        (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
        pad = border * max(right - left, bottom - top, _SPACING)
        return QRectF(left, top, right - left, bottom - top).adjusted(-pad, -pad, pad, pad)

    def _followed_index(self) -> int | None:
        found = (at for at, marker in enumerate(self.markers) if marker.agent == self._followed)
        return next(found, None) if self._followed else None

    def _followed_pixel(self) -> QPointF | None:
        index = self._followed_index()
        return None if index is None else self.pixel_of(self.markers[index].position)

    def _stops(self) -> set[Point]:
        return {leg.end[:2] for leg in self.shown.route.legs}

    def _is_followed(self, marker: Marker) -> bool:
        return marker.agent is not None and marker.agent == self._followed

    def _pixels(self, positions: Points) -> Points:
        view = self.viewportTransform()
        shift = np.array([view.dx(), view.dy()])
        return np.asarray((positions - self._origin) * self._scale * self.zoom + shift)

    def _paint_discs(self, painter: QPainter, markers: list[Marker]) -> None:
        """Paint markers as discs, then the route's stops, then the names that have room.

        The followed agent is on top, and is always named. The stops are named next.
        """
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        stops = self._stops()
        markers.sort(
            key=lambda m: (self._is_followed(m), m.position in stops and not m.agent, bool(m.agent))
        )
        pixels = [self.pixel_of(marker.position) for marker in markers]
        if self._dragged_to is not None and markers and self._is_followed(markers[-1]):
            pixels[-1] = self._dragged_to
        radius = _disc_radius([at for m, at in zip(markers, pixels, strict=True) if not m.agent])
        painter.setPen(theme.pen("edge", 1.5, dashed=True))
        for marker, at in zip(markers, pixels, strict=True):
            if marker.target and not (self.shown.route.legs and self._is_followed(marker)):
                painter.drawLine(at, self.pixel_of(marker.target))
        for marker, at in zip(markers, pixels, strict=True):
            symbol, is_followed = self._symbols.of(marker), self._is_followed(marker)
            painter.setPen(theme.pen("selection", 2) if is_followed else theme.pen("line"))
            painter.setBrush(theme.colour("selection_fill" if marker.agent else "card"))
            painter.drawEllipse(at, radius, radius)
            half = QPointF(radius, radius) * _ICON_SHARE
            box = QRectF(at - half, at + half).toRect()
            icon(symbol.icon, symbol.colour).paint(painter, box)
        taken: list[QRectF] = []
        labelled = [
            (marker, at) for marker, at in zip(markers, pixels, strict=True) if marker.label
        ]
        if labelled and self._is_followed(labelled[-1][0]):
            _paint_label(painter, *labelled.pop(), taken, always=True)
        self._paint_selection(painter, taken)
        paint_stops(painter, self.shown.route, self.pixel_of, taken, radius)
        reach = QPointF(RADIUS - 2, RADIUS - 2)
        taken += [QRectF(at - reach, at + reach) for at in pixels]
        for marker, at in reversed(labelled):
            _paint_label(painter, marker, at, taken, always=False)

    def _paint_selection(self, painter: QPainter, taken: list[QRectF]) -> None:
        """Paint a ring around the selected target, and its name."""
        known = self.shown.candidates.known if self.shown.candidates else {}
        if (target := known.get(self._selected or "")) and target.position:
            at = self.pixel_of(target.position)
            painter.setPen(theme.pen("selection", 2.4))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(at, RADIUS + 3, RADIUS + 3)
            _paint_label(painter, Marker(target.position, target.name), at, taken, always=True)


def _disc_radius(places: list[QPointF]) -> float:
    """Return `RADIUS`, or less if the discs of two places would overlap."""
    points = np.array([at.toTuple() for at in places]).reshape(-1, 1, 2)
    distances = np.linalg.norm(points - points.reshape(1, -1, 2), axis=2)
    return float(max(distances[distances > 0].min(initial=2 * RADIUS) / 2, _MIN_RADIUS))


def _paint_label(
    painter: QPainter, marker: Marker, at: QPointF, taken: list[QRectF], *, always: bool
) -> None:
    """Paint a marker's name, unless it would overlap a rectangle in `taken`.

    An agent's name goes above it and a place's below, so both can be read when they meet.
    """
    label = elide(marker.label, theme.font(), MAX_LABEL_WIDTH)
    box = QRectF(0, 0, text_width(label, theme.font()) + 8, 18)
    box.moveCenter(at + QPointF(0, (RADIUS + 12) * (-1 if marker.agent else 1)))
    if always or not any(map(box.intersects, taken)):
        taken.append(box)
        painter.fillRect(box, theme.colour("background", 0.85))
        painter.setFont(theme.font())
        painter.setPen(theme.colour("text" if marker.agent else "dim"))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, label)

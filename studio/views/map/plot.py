"""The map's image and axes. Cell (i, j) covers the unit square from (i, j)."""

import math
from typing import Final

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QKeyEvent, QMouseEvent, QPainterPath, QResizeEvent
from PySide6.QtWidgets import QGraphicsPathItem

from goap.analysis.axes import Axis
from goap.analysis.sweep import Sweep
from studio import theme
from studio.models.rows import rounded
from studio.views.map.colouring import Region, picture_of, roomiest, runs
from studio.widgets.plot import Plot
from studio.widgets.text import elided, tooltip, width_of

_MOST_TICKS: Final = 12
_WIDEST_TICK: Final = 110
_MOVES: Final[dict[int, tuple[int, int]]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


class MapPlot(Plot):
    picked = Signal(int, int)
    pointed = Signal(object)
    """A cell, or None."""

    def __init__(self) -> None:
        self._shown: tuple[Sweep, list[Region]] | None = None
        super().__init__("Decision map", ground="background")
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.image = pg.ImageItem(axisOrder="row-major")
        self.marker = pg.ScatterPlotItem(size=13)
        self.marker.setZValue(10)
        self.box.addItem(self.image)
        self.box.addItem(self.marker)
        self.current: tuple[int, int] | None = None
        self._overlays: list[object] = []
        self._names: dict[pg.TextItem, QRectF] = {}
        """Each with the block of cells that it stands in."""

    def show_regions(self, sweep: Sweep, regions: list[Region]) -> None:
        self._shown = sweep, regions
        self.image.setImage(picture_of(regions), levels=(0, 255))
        self.box.setRange(QRectF(0, 0, len(sweep.x.values), len(sweep.y.values)), padding=0)
        self._annotate()

    def mark(self, cell: tuple[int, int] | None) -> None:
        self.current = cell
        spots = [(cell[0] + 0.5, cell[1] + 0.5)] if cell else []
        self.marker.setData(pos=spots, pen=theme.pen("background", 0), brush=theme.ink("text"))
        self._place_names()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:
            self._annotate()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointed.emit(self._cell_at(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton and (
            cell := self._cell_at(event.position())
        ):
            self.picked.emit(*cell)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in _MOVES:
            event.ignore()
            return
        (i, j), (across, up) = self.current or (0, 0), _MOVES[event.key()]
        if self._holds(i + across, j + up):
            self.picked.emit(i + across, j + up)

    def _holds(self, i: int, j: int) -> bool:
        rows = self._shown[0].rows if self._shown else ()
        return 0 <= j < len(rows) and 0 <= i < len(rows[j])

    def _cell_at(self, position: QPointF) -> tuple[int, int] | None:
        point = self.box.mapSceneToView(position)
        cell = math.floor(point.x()), math.floor(point.y())
        return cell if self._holds(*cell) else None

    def _annotate(self) -> None:
        if self._shown is None:
            return
        sweep, regions = self._shown
        for overlay in self._overlays:
            self.box.removeItem(overlay)
        self._overlays, self._names = [], {}
        room = self.width() / min(len(sweep.x.values), _MOST_TICKS) - 14
        self._label(self.across, sweep.x, room)
        self.left.setWidth(self._label(self.left, sweep.y, _WIDEST_TICK) + 34)
        self.across.setHeight(46)
        cell = self.width() / len(sweep.x.values), self.height() / len(sweep.y.values)
        for region in regions:
            i, j, width, height = roomiest(region.cells)
            if region.hatching:
                self._overlays.append(_hatching(region))
            wide = width * cell[0] > width_of(region.name, theme.font()) + 30
            if region.colour is not None and wide and height * cell[1] > 30:
                name = pg.TextItem(
                    region.name, theme.ink("text"), anchor=(0.5, 0.5), fill=theme.ink("panel")
                )
                name.setFont(theme.font())
                self._names[name] = QRectF(i, j, width, height)
                self._overlays.append(name)
        for overlay in self._overlays:
            self.box.addItem(overlay, ignoreBounds=True)
        self._place_names()

    def _place_names(self) -> None:
        """In the upper half of a block, or in the lower while the dot is in the upper."""
        dot = QPointF(*self.current) + QPointF(0.5, 0.5) if self.current else None
        for name, block in self._names.items():
            crowded = dot is not None and block.contains(dot) and dot.y() > block.center().y()
            name.setPos(block.center().x(), block.y() + block.height() * (0.3 if crowded else 0.7))

    def _label(self, side: pg.AxisItem, axis: Axis, room: float) -> float:
        """Gives the width of the widest tick."""
        font, numeric = theme.font(theme.SMALL), isinstance(axis.values[-1], int | float)
        every = next(n for n in (1, 2, 5, 10, 20) if len(axis.values) <= n * _MOST_TICKS or n == 20)
        ticks = [
            (at + 0.5, elided(rounded(value).removesuffix(".0"), font, room))
            for at, value in enumerate(axis.values)
            if not (numeric or side is self.across) or at % every == 0
        ]
        side.setTicks([ticks])
        side.setLabel(tooltip(axis.fact), color=theme.colours().text)
        return max(width_of(text, font) for _, text in ticks)


def _hatching(region: Region) -> QGraphicsPathItem:
    path = QPainterPath()
    for j, row in enumerate(region.cells):
        for start, end in runs(row):
            path.addRect(start, j, end - start, 1)
    item = QGraphicsPathItem(path)
    item.setPen(Qt.PenStyle.NoPen)
    style = Qt.BrushStyle
    slant = style.FDiagPattern if region.hatching == "fails" else style.BDiagPattern
    item.setBrush(QBrush(theme.ink(region.hatching, 0.55 if region.colour else 1), slant))
    return item

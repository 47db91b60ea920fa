"""The map beside its legend, over a strip that reads out the cell under the pointer."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QAction,
    QBrush,
    QColor,
    QHideEvent,
    QKeyEvent,
    QMouseEvent,
    QPainterPath,
    QResizeEvent,
)
from PySide6.QtWidgets import QGraphicsPathItem, QHBoxLayout, QWidget

from goap.analysis.axes import Axis
from goap.analysis.graph.model import NodeKind
from goap.analysis.sweep import Cell, Sweep
from goap.model.domain import Domain
from goap.search.result import Plan, Status, format_rounded
from studio import theme
from studio.models.decision_map import MapColouring
from studio.models.notifier import Topic
from studio.models.rows import PanelRow, RowStyle, heading
from studio.models.session import Session
from studio.models.variants import node_for
from studio.models.wording import assumption_text, plan_text
from studio.widgets.containers import ViewFrame, tool_button
from studio.widgets.plot import Plot
from studio.widgets.row_list import RowList
from studio.widgets.text import ElidedLabel, elide, text_width, tooltip
from studio.widgets.view import View

# MERGED: A sweep as colours, with their legend.

NO_GOAL, NO_PLAN, UNDECIDED = "no goal", "no plan", "undecided"
_MOST_BANDS: Final = 10


@dataclass(frozen=True, slots=True)
class Region:
    name: str
    colour: str | None
    """None lets the regions under it show."""
    cells: NDArray[np.bool_]
    """By row, then column."""
    target: Hashable = None
    hatching: str = ""
    """The ink of its lines, if something is amiss here."""


def regions_of(sweep: Sweep, domain: Domain, measure: MapColouring) -> list[Region]:
    every = [cell for row in sweep.rows for cell in row]
    plans = [Plan(Status.EXPANSION_LIMIT) if cell.undecided else cell.plan for cell in every]

    def cells(wanted: list[bool]) -> NDArray[np.bool_]:
        return np.array(wanted).reshape(len(sweep.rows), -1)

    if measure is MapColouring.GOAL:
        winners = [
            node_for(domain, NodeKind.GOAL, plan.goal or "") if plan else None for plan in plans
        ]
        series, order = theme.colours().series, list(domain.goals)
        won = sorted(set(filter(None, winners)), key=lambda goal: order.index(goal.name))
        places = range(len(won)) if len(order) > len(series) else [order.index(g.name) for g in won]
        regions = [
            Region(
                goal.name, theme.series_colour(at).name(), cells([w == goal for w in winners]), goal
            )
            for at, goal in zip(places, won, strict=True)
        ]
    else:
        bands = _bands(plans)
        ramp = pg.ColorMap(None, theme.colours().ramp)
        shades = ramp.map(np.linspace(0, 1, len(bands)), mode="qcolor")
        regions = [
            Region(_span(band), shade.name(), cells([plan.cost in band for plan in plans]))
            for band, shade in zip(bands, shades, strict=True)
        ]
    idle = cells([plan.status is Status.NO_GOAL for plan in plans])
    undecided = cells([cell.undecided is not None for cell in every])
    stuck = cells([not plan for plan in plans]) & ~idle & ~undecided
    regions.append(Region(NO_GOAL, theme.colours().panel, idle, hatching="edge"))
    regions.append(Region(NO_PLAN, theme.colours().fails_fill, stuck, hatching="fails"))
    regions.append(Region(UNDECIDED, theme.colours().line, undecided))
    goals = [
        node_for(domain, NodeKind.GOAL, cell.blocked) if cell.blocked else None for cell in every
    ]
    for goal in filter(None, dict.fromkeys(goals)):
        where = cells([each == goal for each in goals])
        regions.append(Region(f"{goal.name}: {NO_PLAN}", None, where, goal, "fails"))
    return [region for region in regions if region.cells.any()]


def picture_of(regions: list[Region]) -> NDArray[np.uint8]:
    picture = np.zeros((*regions[0].cells.shape, 3), np.uint8)
    for region in regions:
        if region.colour is not None:
            colour = QColor(region.colour)
            picture[region.cells] = colour.red(), colour.green(), colour.blue()
    return picture


def legend_of(regions: list[Region], measure: MapColouring) -> list[PanelRow]:
    return [heading(measure)] + [
        PanelRow(
            region.name,
            f"{region.cells.mean():.0%}" if region.cells.mean() >= 0.01 else "<1%",
            colour="fails" if region.hatching == "fails" else "text",
            style=RowStyle.ENTRY,
            target=region.target,
            swatch=theme.colour(region.hatching).name() if region.hatching else region.colour or "",
        )
        for region in regions
    ]


def roomiest(cells: NDArray[np.bool_]) -> tuple[int, int, int, int]:
    """The largest block of equal runs in adjacent rows: its column, row, width and height."""
    best = (0, 0, 0, 0)
    growing: Counter[tuple[int, int]] = Counter()
    for j, row in enumerate(cells):
        growing = Counter({run: growing[run] + 1 for run in runs(row)})
        for (start, end), height in growing.items():
            if (end - start) * height > best[2] * best[3]:
                best = start, j + 1 - height, end - start, height
    return best


def runs(row: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """Where each stretch of true cells starts and ends."""
    turns = np.flatnonzero(np.diff(row, prepend=False, append=False)).tolist()
    return list(zip(turns[::2], turns[1::2], strict=True))


def _bands(plans: list[Plan]) -> list[set[float]]:
    costs = sorted({plan.cost for plan in plans if plan.cost is not None})
    parts = np.array_split(np.array(costs), min(len(costs), _MOST_BANDS)) if costs else []
    return [set(part.tolist()) for part in parts]


def _span(band: set[float]) -> str:
    ends = dict.fromkeys(format_rounded(pick(band)).removesuffix(".0") for pick in (min, max))
    return " to ".join(ends)


# MERGED: The map's image and axes. Cell (i, j) covers the unit square from (i, j).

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
        super().__init__("Decision map", background="background")
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.image = pg.ImageItem(axisOrder="row-major")
        self.marker = pg.ScatterPlotItem(size=13)
        self.marker.setZValue(10)
        self.view_box.addItem(self.image)
        self.view_box.addItem(self.marker)
        self.current: tuple[int, int] | None = None
        self._overlays: list[object] = []
        self._names: dict[pg.TextItem, QRectF] = {}
        """Each with the block of cells that it stands in."""

    def show_regions(self, sweep: Sweep, regions: list[Region]) -> None:
        self._shown = sweep, regions
        self.image.setImage(picture_of(regions), levels=(0, 255))
        self.view_box.setRange(QRectF(0, 0, len(sweep.x.values), len(sweep.y.values)), padding=0)
        self._annotate()

    def mark(self, cell: tuple[int, int] | None) -> None:
        self.current = cell
        spots = [(cell[0] + 0.5, cell[1] + 0.5)] if cell else []
        self.marker.setData(pos=spots, pen=theme.pen("background", 0), brush=theme.colour("text"))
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
        point = self.view_box.mapSceneToView(position)
        cell = math.floor(point.x()), math.floor(point.y())
        return cell if self._holds(*cell) else None

    def _annotate(self) -> None:
        if self._shown is None:
            return
        sweep, regions = self._shown
        for overlay in self._overlays:
            self.view_box.removeItem(overlay)
        self._overlays, self._names = [], {}
        room = self.width() / min(len(sweep.x.values), _MOST_TICKS) - 14
        self._label(self.x_axis, sweep.x, room)
        self.y_axis.setWidth(self._label(self.y_axis, sweep.y, _WIDEST_TICK) + 34)
        self.x_axis.setHeight(46)
        cell = self.width() / len(sweep.x.values), self.height() / len(sweep.y.values)
        for region in regions:
            i, j, width, height = roomiest(region.cells)
            if region.hatching:
                self._overlays.append(_hatching(region))
            wide = width * cell[0] > text_width(region.name, theme.font()) + 30
            if region.colour is not None and wide and height * cell[1] > 30:
                name = pg.TextItem(
                    region.name, theme.colour("text"), anchor=(0.5, 0.5), fill=theme.colour("panel")
                )
                name.setFont(theme.font())
                self._names[name] = QRectF(i, j, width, height)
                self._overlays.append(name)
        for overlay in self._overlays:
            self.view_box.addItem(overlay, ignoreBounds=True)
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
            (at + 0.5, elide(format_rounded(value).removesuffix(".0"), font, room))
            for at, value in enumerate(axis.values)
            if not (numeric or side is self.x_axis) or at % every == 0
        ]
        side.setTicks([ticks])
        side.setLabel(tooltip(axis.fact), color=theme.colours().text)
        return max(text_width(text, font) for _, text in ticks)


def _hatching(region: Region) -> QGraphicsPathItem:
    path = QPainterPath()
    for j, row in enumerate(region.cells):
        for start, end in runs(row):
            path.addRect(start, j, end - start, 1)
    item = QGraphicsPathItem(path)
    item.setPen(Qt.PenStyle.NoPen)
    style = Qt.BrushStyle
    slant = style.FDiagPattern if region.hatching == "fails" else style.BDiagPattern
    item.setBrush(QBrush(theme.colour(region.hatching, 0.55 if region.colour else 1), slant))
    return item


_LEGEND_WIDTH: Final = 210
_HINT: Final = "Click a state to make it the current one, which the dot marks."


class DecisionMapView(View):
    depends_on = Topic.MOMENT

    def __init__(self, session: Session, tools: Sequence[QAction]) -> None:
        super().__init__(session, "Decision map")
        self.plot = MapPlot()
        self.legend = RowList("Legend")
        self.legend.setObjectName("view_frame")
        self.legend.setFixedWidth(_LEGEND_WIDTH)
        self.readout = ElidedLabel()
        row = QHBoxLayout(both := QWidget())
        row.setContentsMargins(6, 4, 0, 0)
        row.setSpacing(0)
        row.addWidget(self.plot, stretch=1)
        row.addWidget(self.legend)
        self.view_frame = ViewFrame(both, self.readout)
        self.view_frame.add_tools([*map(tool_button, tools)])
        self.column.addWidget(self.view_frame)
        self._drawn: tuple[Sweep, MapColouring, theme.Colours] | None = None
        self.plot.picked.connect(self._pick)
        self.plot.pointed.connect(self._read_out)
        self.legend.chosen.connect(session.navigation.select)

    def refresh(self) -> None:
        domain, moment, survey = self.session.domain, self.session.moment, self.session.decision_map
        sweep = survey.sweep
        if domain is None or moment is None:
            self.view_frame.show_message("There is no state to map yet.")
        elif len(survey.facts) < 2:
            self.view_frame.show_message(
                "A map needs two facts that can be set. Declare them on the Source tab."
            )
        elif sweep is None and (self._drawn is None or self.session.notifier.error):
            self.view_frame.show_message(
                self.session.notifier.error.partition("\n")[0] or "Planning in every state…"
            )
        elif sweep is not None:
            self.view_frame.show_message("")
            self.plot.restyle()
            if self._drawn != (drawn := (sweep, survey.colouring, theme.colours())):
                self._drawn = drawn
                regions = regions_of(sweep, domain, survey.colouring)
                self.plot.show_regions(sweep, regions)
                self.legend.show_rows(legend_of(regions, survey.colouring))
            i, j = (axis.nearest(moment.state[axis.fact]) for axis in (sweep.x, sweep.y))
            self.plot.mark(None if i is None or j is None else (i, j))
            self._read_out(None)

    def hideEvent(self, event: QHideEvent) -> None:
        self._drawn = None

    def _pick(self, i: int, j: int) -> None:
        if (sweep := self.session.decision_map.sweep) is not None:
            self.session.change_what_if(lambda trial: trial.set_facts(sweep.values_at(i, j)))

    def _read_out(self, cell: tuple[int, int] | None) -> None:
        if self._drawn is None:
            return
        sweep = self._drawn[0]
        if cell is None:
            said = assumption_text(sweep.assumed) if sweep.assumed else _HINT
            self.readout.set_text(said, "changed" if sweep.assumed else "dim")
            return
        state = ", ".join(
            f"{f} = {format_rounded(value)}" for f, value in sweep.values_at(*cell).items()
        )
        self.readout.set_text(f"{state}   →   {_outcome(sweep.rows[cell[1]][cell[0]])}", "text")


def _outcome(cell: Cell) -> str:
    plan, blocked, undecided = cell
    if undecided:
        return f"{undecided} needs a longer search: click to run it"
    passed_over = f"no plan for {blocked}, so " if blocked else ""
    return passed_over + plan_text(plan)

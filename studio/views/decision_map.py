"""The Decision map page: which goal wins, or what its plan costs, over the values of two facts."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Final, TypeAlias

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
from goap.analysis.graph.model import GraphNode, NodeKind
from goap.analysis.sweep import Cell, Sweep
from goap.expr.values import Value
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

Mask: TypeAlias = NDArray[np.bool_]
"""A flag for each cell of the map, by row and then by column."""

_MAX_COST_BANDS: Final = 10
_MAX_TICKS: Final = 12
_MAX_TICK_WIDTH: Final = 110
_MOVES: Final[dict[int, tuple[int, int]]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}
_LEGEND_WIDTH: Final = 210
_HINT: Final = "The dot marks the current state. Click a cell to use its state."
_TOO_FEW_FACTS: Final = "A map needs two facts that can be set. Add them on the Graph tab."


@dataclass(frozen=True, slots=True)
class Region:
    """The cells of the map that have the same outcome. Each region is one row of the legend."""

    name: str
    colour: str | None
    """The fill colour, or None for a region that is only hatched over other regions."""
    cells: Mask
    payload: Hashable = None
    hatching: str = ""
    """The theme colour of the diagonal lines across the region, if it has any."""


class DecisionMapView(View):
    """Shows the map, its legend, and a line that describes the cell under the pointer."""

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
        self.plot.picked.connect(self._use_cell)
        self.plot.hovered.connect(self._describe_cell)
        self.legend.chosen.connect(session.navigation.select)

    def refresh(self) -> None:
        domain, moment, model = self.session.domain, self.session.moment, self.session.decision_map
        sweep, error = model.sweep, self.session.notifier.error
        if domain is None or moment is None:
            self.view_frame.show_message("There is no state to map yet.")
        elif len(model.facts) < 2:
            self.view_frame.show_message(_TOO_FEW_FACTS)
        elif moment.planner and model.colouring is MapColouring.GOAL:
            advice = "Colour the map by cost, to see the plan for the game’s goal."
            self.view_frame.show_message(f"Only {moment.planner} knows which goal wins. {advice}")
        elif sweep is None and (self._drawn is None or error):
            self.view_frame.show_message(error.partition("\n")[0] or "Planning in every state…")
        elif sweep is not None:
            self.view_frame.show_message("")
            self.plot.restyle()
            if self._drawn != (drawn := (sweep, model.colouring, theme.colours())):
                self._drawn = drawn
                regions = _find_regions(sweep, domain, model.colouring)
                self.plot.show_regions(sweep, regions)
                self.legend.show_rows(_legend_rows(regions, model.colouring))
            i, j = (axis.nearest(moment.state[axis.fact]) for axis in (sweep.x, sweep.y))
            self.plot.mark(None if i is None or j is None else (i, j))
            self._describe_cell(None)

    def hideEvent(self, event: QHideEvent) -> None:
        self._drawn = None

    def _use_cell(self, i: int, j: int) -> None:
        if (sweep := self.session.decision_map.sweep) is not None:
            self.session.change_what_if(lambda what_if: what_if.set_facts(sweep.values_at(i, j)))

    def _describe_cell(self, cell: tuple[int, int] | None) -> None:
        if self._drawn is None:
            return
        sweep = self._drawn[0]
        if cell is None:
            text = assumption_text(sweep.assumed) if sweep.assumed else _HINT
            self.readout.set_text(text, "changed" if sweep.assumed else "dim")
            return
        values = sweep.values_at(*cell)
        state = ", ".join(f"{fact} = {format_rounded(value)}" for fact, value in values.items())
        self.readout.set_text(
            f"{state}   →   {_outcome_text(sweep.rows[cell[1]][cell[0]])}", "text"
        )


class MapPlot(Plot):
    """The map's image and axes. Cell (i, j) is the unit square with its corner at (i, j)."""

    picked = Signal(int, int)
    hovered = Signal(object)
    """Emitted with the cell under the pointer, or with None."""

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
        """The name label of each region, with the block of cells that it is placed in."""

    def show_regions(self, sweep: Sweep, regions: list[Region]) -> None:
        self._shown = sweep, regions
        self.image.setImage(_render_regions(regions), levels=(0, 255))
        self.view_box.setRange(QRectF(0, 0, len(sweep.x.values), len(sweep.y.values)), padding=0)
        self._annotate()

    def mark(self, cell: tuple[int, int] | None) -> None:
        """Put the dot that shows the current state on `cell`, or hide it."""
        self.current = cell
        spots = [(cell[0] + 0.5, cell[1] + 0.5)] if cell else []
        self.marker.setData(pos=spots, pen=theme.pen("background", 0), brush=theme.colour("text"))
        self._place_names()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:
            self._annotate()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.hovered.emit(self._cell_at(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        cell = self._cell_at(event.position())
        if cell and event.button() is Qt.MouseButton.LeftButton:
            self.picked.emit(*cell)

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in _MOVES:
            event.ignore()
            return
        (i, j), (across, up) = self.current or (0, 0), _MOVES[event.key()]
        if self._contains(i + across, j + up):
            self.picked.emit(i + across, j + up)

    def _contains(self, i: int, j: int) -> bool:
        rows = self._shown[0].rows if self._shown else ()
        return 0 <= j < len(rows) and 0 <= i < len(rows[j])

    def _cell_at(self, position: QPointF) -> tuple[int, int] | None:
        point = self.view_box.mapSceneToView(position)
        cell = math.floor(point.x()), math.floor(point.y())
        return cell if self._contains(*cell) else None

    def _annotate(self) -> None:
        """Rebuild what depends on the widget's size: the ticks, the hatching and the names."""
        if self._shown is None:
            return
        sweep, regions = self._shown
        for overlay in self._overlays:
            self.view_box.removeItem(overlay)
        self._overlays, self._names = [], {}
        room = self.width() / min(len(sweep.x.values), _MAX_TICKS) - 14
        self._label_axis(self.x_axis, sweep.x, room)
        self.y_axis.setWidth(self._label_axis(self.y_axis, sweep.y, _MAX_TICK_WIDTH) + 34)
        self.x_axis.setHeight(46)
        cell = self.width() / len(sweep.x.values), self.height() / len(sweep.y.values)
        for region in regions:
            i, j, width, height = _largest_block(region.cells)
            if region.hatching:
                self._overlays.append(_hatching_item(region))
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
        """Put each name in the upper half of its block, or in the lower half to avoid the dot."""
        dot = QPointF(*self.current) + QPointF(0.5, 0.5) if self.current else None
        for name, block in self._names.items():
            crowded = dot is not None and block.contains(dot) and dot.y() > block.center().y()
            name.setPos(block.center().x(), block.y() + block.height() * (0.3 if crowded else 0.7))

    def _label_axis(self, side: pg.AxisItem, axis: Axis, room: float) -> float:
        """Set the title and the tick labels of one axis. Return the widest label's width."""
        font, numeric = theme.font(theme.SMALL), isinstance(axis.values[-1], int | float)
        every = next(n for n in (1, 2, 5, 10, 20) if len(axis.values) <= n * _MAX_TICKS or n == 20)
        ticks = [
            (index + 0.5, elide(_format_tick(value), font, room))
            for index, value in enumerate(axis.values)
            if not (numeric or side is self.x_axis) or index % every == 0
        ]
        side.setTicks([ticks])
        side.setLabel(tooltip(axis.fact), color=theme.colours().text)
        return max(text_width(text, font) for _, text in ticks)


def _find_regions(sweep: Sweep, domain: Domain, colouring: MapColouring) -> list[Region]:
    """Group the map's cells by winning goal or by cost, and add regions for cells with no plan."""
    cells, colours = [cell for row in sweep.rows for cell in row], theme.colours()
    plans = [Plan(Status.EXPANSION_LIMIT) if cell.undecided else cell.plan for cell in cells]

    def mask(flags: Iterable[bool]) -> Mask:
        return np.array(list(flags)).reshape(len(sweep.rows), -1)

    def goal_node(name: str | None) -> GraphNode | None:
        return node_for(domain, NodeKind.GOAL, name) if name else None

    regions = []
    if colouring is MapColouring.GOAL:
        winners, order = [goal_node(plan.goal) if plan else None for plan in plans], [*domain.goals]
        goals = sorted(set(filter(None, winners)), key=lambda goal: order.index(goal.name))
        for rank, goal in enumerate(goals):
            # Each goal keeps one colour on every map, if there are enough colours.
            index = rank if len(order) > len(colours.series) else order.index(goal.name)
            colour = theme.series_colour(index).name()
            regions.append(Region(goal.name, colour, mask(w == goal for w in winners), goal))
    else:
        bands = _cost_bands(plans)
        shades = pg.ColorMap(None, colours.ramp).map(np.linspace(0, 1, len(bands)), mode="qcolor")
        for band, shade in zip(bands, shades, strict=True):
            name = " to ".join(dict.fromkeys(map(_format_tick, (min(band), max(band)))))
            regions.append(Region(name, shade.name(), mask(plan.cost in band for plan in plans)))
    no_goal = mask(plan.status is Status.NO_GOAL for plan in plans)
    undecided = mask(cell.undecided is not None for cell in cells)
    no_plan = mask(not plan for plan in plans) & ~no_goal & ~undecided
    regions.append(Region("no goal", colours.panel, no_goal, hatching="edge"))
    regions.append(Region("no plan", colours.fails_fill, no_plan, hatching="fails"))
    regions.append(Region("undecided", colours.line, undecided))
    blocked = [goal_node(cell.blocked) for cell in cells]
    for goal in filter(None, dict.fromkeys(blocked)):
        where = mask(each == goal for each in blocked)
        regions.append(Region(f"{goal.name}: no plan", None, where, goal, "fails"))
    return [region for region in regions if region.cells.any()]


def _render_regions(regions: list[Region]) -> NDArray[np.uint8]:
    picture = np.zeros((*regions[0].cells.shape, 3), np.uint8)
    for region in regions:
        if region.colour is not None:
            colour = QColor(region.colour)
            picture[region.cells] = colour.red(), colour.green(), colour.blue()
    return picture


def _legend_rows(regions: list[Region], colouring: MapColouring) -> list[PanelRow]:
    return [heading(colouring)] + [
        PanelRow(
            region.name,
            f"{region.cells.mean():.0%}" if region.cells.mean() >= 0.01 else "<1%",
            colour="fails" if region.hatching == "fails" else "text",
            style=RowStyle.ENTRY,
            payload=region.payload,
            swatch=theme.colour(region.hatching).name() if region.hatching else region.colour or "",
        )
        for region in regions
    ]


def _largest_block(cells: Mask) -> tuple[int, int, int, int]:
    """Return (column, row, width, height) of the largest rectangle of identical runs of cells."""
    best = (0, 0, 0, 0)
    growing: Counter[tuple[int, int]] = Counter()
    for j, row in enumerate(cells):
        growing = Counter({run: growing[run] + 1 for run in _runs(row)})
        for (start, end), height in growing.items():
            if (end - start) * height > best[2] * best[3]:
                best = start, j + 1 - height, end - start, height
    return best


def _runs(row: Mask) -> list[tuple[int, int]]:
    """Return the start and the end of each run of true cells."""
    ends = np.flatnonzero(np.diff(row, prepend=False, append=False)).tolist()
    return list(zip(ends[::2], ends[1::2], strict=True))


def _cost_bands(plans: list[Plan]) -> list[set[float]]:
    """Split the distinct costs of the plans into a few groups of equal size, lowest first."""
    costs = sorted({plan.cost for plan in plans if plan.cost is not None})
    parts = np.array_split(np.array(costs), min(len(costs), _MAX_COST_BANDS)) if costs else []
    return [set(part.tolist()) for part in parts]


def _format_tick(value: Value) -> str:
    return format_rounded(value).removesuffix(".0")


def _hatching_item(region: Region) -> QGraphicsPathItem:
    path = QPainterPath()
    for j, row in enumerate(region.cells):
        for start, end in _runs(row):
            path.addRect(start, j, end - start, 1)
    item = QGraphicsPathItem(path)
    item.setPen(Qt.PenStyle.NoPen)
    style = Qt.BrushStyle
    slant = style.FDiagPattern if region.hatching == "fails" else style.BDiagPattern
    item.setBrush(QBrush(theme.colour(region.hatching, 0.55 if region.colour else 1), slant))
    return item


def _outcome_text(cell: Cell) -> str:
    plan, blocked, undecided = cell
    if undecided:
        return f"{undecided} needs a longer search: click to run it"
    passed_over = f"no plan for {blocked}, so " if blocked else ""
    return passed_over + plan_text(plan)

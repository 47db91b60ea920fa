"""A sweep as colours, with their legend."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Final

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtGui import QColor

from goap.analysis.graph import Role
from goap.analysis.sweep import Sweep
from goap.model.domain import Domain
from goap.search.result import Plan, Status
from studio import theme
from studio.models.aims import node_for
from studio.models.rows import Row, Style, heading, rounded
from studio.models.survey import Measure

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


def regions_of(sweep: Sweep, domain: Domain, measure: Measure) -> list[Region]:
    every = [cell for row in sweep.rows for cell in row]
    plans = [Plan(Status.EXPANSION_LIMIT) if cell.undecided else cell.plan for cell in every]

    def cells(wanted: list[bool]) -> NDArray[np.bool_]:
        return np.array(wanted).reshape(len(sweep.rows), -1)

    if measure is Measure.GOAL:
        winners = [node_for(domain, Role.GOAL, plan.goal or "") if plan else None for plan in plans]
        series, order = theme.colours().series, list(domain.goals)
        won = sorted(set(filter(None, winners)), key=lambda goal: order.index(goal.name))
        places = range(len(won)) if len(order) > len(series) else [order.index(g.name) for g in won]
        regions = [
            Region(goal.name, theme.ground(at).name(), cells([w == goal for w in winners]), goal)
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
    regions.append(Region(NO_PLAN, theme.colours().fails_ground, stuck, hatching="fails"))
    regions.append(Region(UNDECIDED, theme.colours().line, undecided))
    goals = [node_for(domain, Role.GOAL, cell.blocked) if cell.blocked else None for cell in every]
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


def legend_of(regions: list[Region], measure: Measure) -> list[Row]:
    return [heading(measure)] + [
        Row(
            region.name,
            f"{region.cells.mean():.0%}" if region.cells.mean() >= 0.01 else "<1%",
            ink="fails" if region.hatching == "fails" else "text",
            style=Style.ENTRY,
            target=region.target,
            swatch=theme.ink(region.hatching).name() if region.hatching else region.colour or "",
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
    ends = dict.fromkeys(rounded(pick(band)).removesuffix(".0") for pick in (min, max))
    return " to ".join(ends)

"""The charts. What lies ahead of the cursor is veiled, and a click or a drag moves the cursor."""

from typing import Final

import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout

from goap.model.values import MICRO
from studio import theme
from studio.models.debugger.tree import Tree
from studio.models.session import Session
from studio.views.charts.chart import RunChart, Series
from studio.views.charts.progress import ProgressChart
from studio.widgets.view import View

_WIDTH_FOR_THREE: Final = 1500


class ChartsView(View):
    """Two charts of the present run and, for an anytime search, one of all its runs."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Charts")
        inks = {"g": "selection", "h": "goal", "f": "holds"}
        self.progress = ProgressChart(session.stepper.go_to)
        self.costs = RunChart("Cost so far, estimate and sum, by step", inks, first=1)
        self.sizes = RunChart("Nodes, by step", {"closed": "dim", "open": "selection"}, first=0)
        row = QHBoxLayout()
        self.column.addLayout(row)
        row.addWidget(self.progress, stretch=8)
        for chart in (self.costs, self.sizes):
            chart.plot.scrubbed.connect(lambda x: session.stepper.go_to_run_step(round(x)))
            row.addWidget(chart, stretch=5)
        self._drawn: tuple[Tree, theme.Colours] | None = None

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        position = self.session.stepper.position
        is_long = position is not None and not position.search.is_plain
        crowded = is_long and self.width() < _WIDTH_FOR_THREE
        self.progress.setVisible(is_long)
        self.costs.setVisible(position is not None)
        self.sizes.setVisible(position is not None and not crowded)
        if position is None:
            return
        if is_long:
            self.progress.show_position(position, self.session.stepper.result)
        step = position.step
        if self._drawn != (step.tree, theme.colours()):
            self._drawn = step.tree, theme.colours()
            self._draw(step.tree, is_long=is_long)
        for chart in (self.costs, self.sizes):
            chart.point_at(step.number)

    def _draw(self, tree: Tree, *, is_long: bool) -> None:
        def by_step(of_nodes: Series) -> Series:
            return lambda steps: of_nodes(tree.order[steps - 1]) / MICRO

        costs = {"g": by_step(tree.g.take), "h": by_step(tree.h.take)}
        if not tree.is_greedy:
            costs["f"] = by_step(tree.f)
        self.costs.draw(costs, len(tree.order))
        self.sizes.draw({"closed": np.asarray, "open": tree.open_sizes.take}, len(tree.order))
        for chart, name in ((self.costs, "Costs in this run"), (self.sizes, "Nodes in this run")):
            chart.title.say(name if is_long else chart.plot.accessibleName(), "dim")

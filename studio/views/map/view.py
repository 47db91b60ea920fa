"""The map beside its legend, over a strip that reads out the cell under the pointer."""

from collections.abc import Sequence
from typing import Final

from PySide6.QtGui import QAction, QHideEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from goap.analysis.sweep import Cell, Sweep
from studio import theme
from studio.models.rows import rounded
from studio.models.session import Session
from studio.models.survey import Measure
from studio.models.wording import assumption, plan_text
from studio.views.map.colouring import legend_of, regions_of
from studio.views.map.plot import MapPlot
from studio.widgets.sheet import Sheet
from studio.widgets.stage import Stage, tool_button
from studio.widgets.text import ElidedLabel
from studio.widgets.view import View

_LEGEND_WIDTH: Final = 210
_HINT: Final = "Click a state to make it the current one, which the dot marks."


class MapView(View):
    def __init__(self, session: Session, tools: Sequence[QAction]) -> None:
        super().__init__(session, "Decision map")
        self.plot = MapPlot()
        self.legend = Sheet("Legend")
        self.legend.setObjectName("stage")
        self.legend.setFixedWidth(_LEGEND_WIDTH)
        self.readout = ElidedLabel()
        row = QHBoxLayout(both := QWidget())
        row.setContentsMargins(6, 4, 0, 0)
        row.setSpacing(0)
        row.addWidget(self.plot, stretch=1)
        row.addWidget(self.legend)
        self.stage = Stage(both, self.readout)
        self.stage.add_tools([*map(tool_button, tools)])
        self.column.addWidget(self.stage)
        self._drawn: tuple[Sweep, Measure, theme.Colours] | None = None
        self.plot.picked.connect(self._pick)
        self.plot.pointed.connect(self._read_out)
        self.legend.chosen.connect(session.select)

    def refresh(self) -> None:
        domain, moment, survey = self.session.domain, self.session.moment, self.session.survey
        sweep = survey.sweep
        if domain is None or moment is None:
            self.stage.say("There is no state to map yet.")
        elif len(survey.facts) < 2:
            self.stage.say("A map needs two facts that can be set. Declare them under Source.")
        elif sweep is None and (self._drawn is None or self.session.problem):
            self.stage.say(self.session.problem.partition("\n")[0] or "Planning in every state…")
        elif sweep is not None:
            self.stage.say("")
            self.plot.restyle()
            if self._drawn != (drawn := (sweep, survey.measure, theme.colours())):
                self._drawn = drawn
                regions = regions_of(sweep, domain, survey.measure)
                self.plot.show_regions(sweep, regions)
                self.legend.show_rows(legend_of(regions, survey.measure))
            i, j = (axis.nearest(moment.state[axis.fact]) for axis in (sweep.x, sweep.y))
            self.plot.mark(None if i is None or j is None else (i, j))
            self._read_out(None)

    def hideEvent(self, event: QHideEvent) -> None:
        self._drawn = None

    def _pick(self, i: int, j: int) -> None:
        if (sweep := self.session.survey.sweep) is not None:
            self.session.try_out(lambda trial: trial.set_facts(sweep.values_at(i, j)))

    def _read_out(self, cell: tuple[int, int] | None) -> None:
        if self._drawn is None:
            return
        sweep = self._drawn[0]
        if cell is None:
            said = assumption(sweep.assumed) if sweep.assumed else _HINT
            self.readout.say(said, "changed" if sweep.assumed else "dim")
            return
        state = ", ".join(f"{f} = {rounded(value)}" for f, value in sweep.values_at(*cell).items())
        self.readout.say(f"{state}   →   {_outcome(sweep.rows[cell[1]][cell[0]])}", "text")


def _outcome(cell: Cell) -> str:
    plan, blocked, undecided = cell
    if undecided:
        return f"{undecided} needs a longer search: click to run it"
    passed_over = f"no plan for {blocked}, so " if blocked else ""
    return passed_over + plan_text(plan)

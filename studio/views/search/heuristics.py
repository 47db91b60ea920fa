"""The search debugger's Heuristics tab: the same search, compared under each heuristic."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Final

from goap.search.heuristics.table import Heuristic
from studio.models.debugger.stats import HeuristicRun
from studio.models.debugger.text import format_amount, heuristic_name
from studio.models.notifier import Topic
from studio.models.rows import ColourRole, PanelRow, RowStyle, heading
from studio.models.session import Session
from studio.models.wording import status_text
from studio.widgets.view import RowListView

_COLUMN_WIDTH: Final = 130
_DESCRIPTIONS: Final = {
    Heuristic.BLIND: "knows only that one more action is needed",
    Heuristic.HMAX: "follows the most expensive chain of conditions",
    Heuristic.LMCUT: "adds up costs that every plan must pay",
    Heuristic.COUNT: "counts the unmet conditions, whatever they cost",
    Heuristic.DEMAND: "adds up the actions that are still needed",
    Heuristic.OWN: "is the heuristic that the goal declares",
    Heuristic.AUTO: "is the default: A*, then greedy and beam searches if that is slow",
}
_COLUMNS: Final = "expansions\ttime\tplan’s cost\talways cheapest"


class HeuristicsView(RowListView):
    """Compares the heuristics on the current problem. A click searches again with that one."""

    depends_on = Topic.SEARCH

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Heuristics")

    def rows(self) -> list[PanelRow]:
        stepper = self.session.stepper
        if (problem := stepper.problem) is None:
            return []
        runs = {run.heuristic: run for run in stepper.stats.heuristic_runs(problem)}
        costs = (run.result.cost for run in runs.values() if run.result)
        best = min((cost for cost in costs if cost is not None), default=0)
        rows = (_row(heuristic, runs.get(heuristic), best) for heuristic in problem.heuristics)
        return [replace(heading("Heuristic", _COLUMNS), column_width=_COLUMN_WIDTH), *rows]

    def selected(self) -> Hashable:
        return self.session.stepper.problem and self.session.stepper.problem.heuristic

    def choose(self, payload: Hashable) -> None:
        self.session.stepper.vary(heuristic=payload)


def _row(heuristic: Heuristic, run: HeuristicRun | None, best_cost: float) -> PanelRow:
    cells = ["…", "", ""]
    colour: ColourRole = "text"
    if run is not None:
        cells = [f"{run.expanded:,}", _format_duration(run.seconds), "out of time"]
        if (result := run.result) is not None and result.cost is not None:
            cells[2] = format_amount(result.cost)
            if result.cost > best_cost:
                cells[2], colour = f"{cells[2]} (not the best)", "fails"
        elif result is not None:
            cells[2] = status_text(result.status)
    value = "\t".join([*cells, "yes" if heuristic.admissible else "no"])
    name = f"{heuristic_name(heuristic)} – {_DESCRIPTIONS[heuristic]}"
    row = PanelRow(name, value, colour, style=RowStyle.ENTRY, payload=heuristic)
    return replace(row, column_width=_COLUMN_WIDTH)


def _format_duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.2f} s"
    if seconds < 0.001:
        return f"{seconds * 1e6:.1f} µs"
    return f"{seconds * 1000:.{2 if seconds < 0.01 else 0}f} ms"

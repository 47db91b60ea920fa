"""Each heuristic on this problem. A click steps the search that it makes."""

from collections.abc import Hashable
from typing import Final

from goap.search.heuristics.table import Heuristic
from studio.models.debugger.stats import HeuristicRun
from studio.models.debugger.text import format_amount, heuristic_name
from studio.models.notifier import Topic
from studio.models.rows import ColourRole, PanelRow, RowStyle
from studio.models.session import Session
from studio.widgets.row_list_view import RowListView

_PITCH: Final = 130
_IDEAS: Final = {
    Heuristic.BLIND: "knows only that one more action is needed",
    Heuristic.HMAX: "follows the dearest chain of conditions",
    Heuristic.LMCUT: "adds up sets of actions of which every plan takes one",
    Heuristic.COUNT: "counts the unmet conditions, whatever they cost",
    Heuristic.DEMAND: "adds up the actions that are still needed",
    Heuristic.OWN: "is the heuristic that the goal declares",
    Heuristic.AUTO: "is the default: A*, then greedy and beam searches if that is slow",
}
_COLUMNS: Final = "expansions\ttime\tplan’s cost\talways cheapest"


class HeuristicsView(RowListView):
    depends_on = Topic.SELECTION | Topic.SEARCH

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Heuristics")

    def rows(self) -> list[PanelRow]:
        stepper = self.session.stepper
        if (problem := stepper.problem) is None:
            return []
        runs = {run.heuristic: run for run in stepper.stats.heuristic_runs(problem)}
        costs = (run.result.cost for run in runs.values() if run.result)
        best = min((cost for cost in costs if cost is not None), default=0)
        return [
            PanelRow(
                "HEURISTIC", _COLUMNS, colour="dim", style=RowStyle.HEADING, column_width=_PITCH
            ),
            *(_row(heuristic, runs.get(heuristic), best) for heuristic in problem.heuristics),
        ]

    def selected(self) -> Hashable:
        return self.session.stepper.problem and self.session.stepper.problem.heuristic

    def choose(self, target: Hashable) -> None:
        self.session.stepper.vary(heuristic=target)


def _row(heuristic: Heuristic, run: HeuristicRun | None, best: float) -> PanelRow:
    cells = ["…", "", ""]
    ink: ColourRole = "text"
    if run is not None:
        cells = [f"{run.expanded:,}", _duration(run.seconds), "out of time"]
        if (result := run.result) is not None and result.cost is not None:
            dearer = result.cost > best
            cells[2], ink = (
                format_amount(result.cost) + " (dearer)" * dearer,
                "fails" if dearer else ink,
            )
        elif result is not None:
            cells[2] = result.status.replace("_", " ")
    value = "\t".join([*cells, "yes" if heuristic.admissible else "no"])
    name = f"{heuristic_name(heuristic)} – {_IDEAS[heuristic]}"
    return PanelRow(name, value, ink, style=RowStyle.ENTRY, target=heuristic, column_width=_PITCH)


def _duration(seconds: float) -> str:
    return (
        f"{seconds:.2f} s"
        if seconds >= 1
        else f"{seconds * 1000:.{2 if seconds < 0.01 else 0}f} ms"
    )

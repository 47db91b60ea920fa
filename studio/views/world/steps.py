"""The Route panel, beside the map."""

from collections.abc import Hashable, Iterator
from typing import Final

from goap.history.moment import Moment
from goap.model.targets import split_variant
from goap.search.replay import ActionResult
from goap.search.result import fold_steps, format_rounded, format_step_numbers
from studio.models.notifier import Topic
from studio.models.rows import (
    AGENT_POSITION,
    ColourRole,
    EditableValue,
    PanelRow,
    RowStyle,
    heading,
    note,
    position_text,
)
from studio.models.session import Session
from studio.models.variants import candidates_of, step_results
from studio.widgets.view import RowListView

_COLUMN_WIDTH: Final = 48


class RouteView(RowListView):
    """Lists the plan's steps with the cost of their travel and work. A click selects a target."""

    depends_on = Topic.MOMENT

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Route")

    def rows(self) -> list[PanelRow]:
        moment, what_if = self.session.moment, self.session.what_if
        if moment is None or (candidates := candidates_of(moment)) is None:
            return [heading("Route"), note("There is no plan to follow.")]
        text, is_moved = position_text(candidates.position), what_if and what_if.changes.position
        colour: ColourRole = "changed" if is_moved else "text"
        start = PanelRow("Starts at", text, colour, editable=EditableValue(AGENT_POSITION, text))
        if moment.plan is None or not moment.plan.steps:
            return [heading("Route"), start, note("There is no plan to follow.")]
        return [heading("Route", moment.goal or ""), start, *_step_rows(moment)]

    def choose(self, target: Hashable) -> None:
        self.session.navigation.select_target(str(target))


def _step_rows(moment: Moment) -> Iterator[PanelRow]:
    assert moment.plan is not None
    steps, results, done = moment.plan.steps, step_results(moment), moment.position or 0
    yield PanelRow(
        "STEP", "travel\twork", "dim", "dim", RowStyle.HEADING, column_width=_COLUMN_WIDTH
    )
    for fold in fold_steps(steps):
        end = fold.first + fold.repeats
        colour: ColourRole = "dim" if end <= done else "text"
        if moment.action is not None and fold.first <= done < end:
            colour = "plan"
        yield PanelRow(
            f"{format_step_numbers(fold)}  {fold}",
            _costs_text(results[fold.first : end]) if end <= len(results) else "?\t?",
            colour,
            colour,
            RowStyle.ENTRY,
            split_variant(fold.action, moment.domain.actions)[1],
            column_width=_COLUMN_WIDTH,
        )
    if len(results) == len(steps) > 1:
        yield PanelRow("In all", _costs_text(results), colour="dim", column_width=_COLUMN_WIDTH)


def _costs_text(results: list[ActionResult]) -> str:
    travel = sum(result.travel for result in results)
    work = sum(result.cost for result in results) - travel
    return f"{format_rounded(round(travel, 1)) if travel else '–'}\t{format_rounded(work)}"

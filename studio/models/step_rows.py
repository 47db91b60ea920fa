"""The rows that list a plan's steps with their costs, in the inspector and beside the map."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Final

from goap.history.moment import Moment
from goap.search.result import fold_steps, format_rounded, format_step_numbers
from studio.models.rows import ColourRole, PanelRow, RowStyle, heading
from studio.models.variants import step_costs, step_results

_COLUMN_WIDTH: Final = 50


def step_rows(moment: Moment, title: str, target: Callable[[str], Hashable]) -> list[PanelRow]:
    """Return the plan's steps with their costs. If it travels, split each into travel and work.

    `target` returns what a click on a step chooses.
    """
    steps, results = moment.plan.steps if moment.plan else (), step_results(moment)
    travels, done = any(result.travel for result in results), moment.position or 0
    totals = step_costs(moment)

    def costs(first: int, end: int) -> str:
        if len(known := [cost for cost in totals[first:end] if cost is not None]) < end - first:
            return "?"
        travel = sum(result.travel for result in results[first:end])
        work = format_rounded(round(sum(known) - travel, 6))
        return f"{format_rounded(travel) if travel else '–'}\t{work}" if travels else work

    rows = [heading(title, "travel\twork" if travels else "cost")] if steps else []
    style = RowStyle.ENTRY if travels else RowStyle.PAIR
    for fold in fold_steps(steps):
        end = fold.first + fold.repeats
        colour: ColourRole = "dim" if end <= done else "text"
        if moment.action is not None and fold.first <= done < end:
            colour = "plan"
        text = f"{format_step_numbers(fold)}   {fold}"
        rows.append(
            PanelRow(text, costs(fold.first, end), colour, colour, style, target(fold.action))
        )
    if travels and len(steps) > 1:
        rows.append(PanelRow("In all", costs(0, len(steps)), colour="dim", style=style))
    return [replace(row, column_width=_COLUMN_WIDTH) for row in rows]

"""A plan step by step: its rows of costs, the state after each step, and its resources."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from itertools import pairwise
from typing import Final, NamedTuple

from goap.history.moment import Moment
from goap.search.result import fold_cycles, format_rounded, format_step_numbers
from studio.models.rows import ColourRole, PanelRow, RowStyle, heading
from studio.models.variants import cached_per_choice, step_costs, step_results

_COLUMN_WIDTH: Final = 50


class PlanStep(NamedTuple):
    """A step of the plan that can be selected, to see the state after it."""

    position: int


class Resource(NamedTuple):
    """A number that the plan changes, with its value at the start and after each step."""

    fact: str
    values: list[float]


def moment_after(moment: Moment, step: PlanStep | None) -> Moment:
    """Return the moment that the plan predicts after `step`, or `moment` if that is not known."""
    if step is None or step.position >= len(results := step_results(moment)):
        return moment
    state, done = results[step.position].state, step.position + 1
    return replace(moment, state=state, position=done, step_started=None)


def resources(moment: Moment) -> list[Resource]:
    """Return the numbers that the plan changes, with those that it changes most often first."""
    return cached_per_choice(moment, _resources)


def step_rows(
    moment: Moment, title: str, payload: Callable[[str], Hashable] | None = None
) -> list[PanelRow]:
    """Return the plan's folded steps with their costs, split into travel and work if it travels.

    `payload` returns what a click on a step chooses. By default, that is its `PlanStep`.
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

    def row(text: str, first: int, end: int, chosen: Hashable) -> PanelRow:
        is_running = moment.action is not None and first <= done < end
        colour: ColourRole = "plan" if is_running else "dim" if end <= done else "text"
        return PanelRow(text, costs(first, end), colour, colour, style, chosen)

    rows = [heading(title, "travel\twork" if travels else "cost")] if steps else []
    style = RowStyle.ENTRY if travels else RowStyle.PAIR
    for cycle in fold_cycles(steps):
        first, end, is_cycle = cycle.steps.start, cycle.steps.stop, cycle.rounds > 1
        if is_cycle:
            text, whole = f"{first + 1}-{end}   {cycle.rounds} rounds of", PlanStep(end - 1)
            rows.append(row(text, first, end, None if payload else whole))
        for fold in cycle.round_at(done)[1]:
            end = fold.first + fold.repeats
            chosen = payload(fold.action) if payload else PlanStep(end - 1)
            step = row(f"{format_step_numbers(fold)}   {fold}", fold.first, end, chosen)
            rows.append(step.indented() if is_cycle else step)
    if travels and len(steps) > 1:
        rows.append(PanelRow("In all", costs(0, len(steps)), colour="dim", style=style))
    return [replace(each, column_width=_COLUMN_WIDTH) for each in rows]


def _resources(moment: Moment) -> list[Resource]:
    if moment.choice is None:
        return []
    states = [moment.choice.state, *(result.state for result in step_results(moment))]
    actions = {
        moment.domain.action(step).name for step in moment.choice.plan.steps[: len(states) - 1]
    }
    effects = (e for name, a in moment.domain.actions.items() if name in actions for e in a.effects)
    found = []
    for fact in dict.fromkeys(effect.fact.name for effect in effects if effect.fact.type.numeric):
        values = [value if isinstance(value := s[fact], int | float) else 0 for s in states]
        if len(set(values)) > 1:
            found.append(Resource(fact, values))
    return sorted(found, key=lambda each: -sum(a != b for a, b in pairwise(each.values)))

"""`goap plan`: searches for a plan and prints it."""

import json
import sys
import time
from dataclasses import replace
from typing import Final

import click

from goap.cli import common
from goap.compiler.actions import DomainAnalysis
from goap.explain.limits import agent_limit_note, nearest_note
from goap.explain.probe import ANY_DEPTH, Probe
from goap.explain.steps import describe_costs
from goap.expr.values import MICRO, format_value
from goap.model.candidates import without_nearest
from goap.model.domain import Domain, Limits
from goap.model.state import NO_CONTEXT, State
from goap.search.context import with_candidates
from goap.search.goal_selection import GoalSelection
from goap.search.heuristics.table import Heuristic
from goap.search.options import Options
from goap.search.planning import plan
from goap.search.problem import PlanningProblem
from goap.search.replay import ActionResult, try_step
from goap.search.result import Plan, Status, fold_steps, format_rounded, format_step_numbers
from goap.search.search import Search

_REDRAW_SECONDS: Final = 0.05


@click.command(epilog=common.FILE_HELP)
@common.source
@click.option("--goal", metavar="G", help="Plan for this goal, relevant or not.")
@click.option(
    "--heuristic",
    type=click.Choice(Heuristic, case_sensitive=False),
    default=Heuristic.AUTO,
    help="What guides the search.",
)
@click.option("--backward", is_flag=True, help="Search from the goal toward the state.")
@click.option("--first", is_flag=True, help="Stop at the first plan.")
@click.option("--optimal", is_flag=True, help="Accept only a plan that is proved the cheapest.")
@common.max_expansions
@common.max_depth
@click.option(
    "--repeat",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    help="Search N times, and report the median time.",
)
@common.scenario
@common.mode
@common.settings
@common.as_json
def command(
    source: tuple[str, ...],
    goal: str | None,
    heuristic: Heuristic,
    backward: bool,
    first: bool,
    optimal: bool,
    max_expansions: int | None,
    max_depth: int | None,
    repeat: int,
    scenario: str | None,
    mode: str | None,
    settings: tuple[str, ...],
    as_json: bool,
) -> None:
    """Find the best plan within the limit."""
    domain = common.open_domain(source).given(mode=mode)
    state = common.start_state(domain, scenario, settings)
    domain = without_nearest(domain) if optimal else domain
    limits = Limits(max_expansions, max_depth)
    options = Options(heuristic, backward, limits, first=first, optimal=optimal)
    DomainAnalysis.of(domain)  # Part of loading, so it is not timed.
    times = []
    for number in range(repeat):
        on_terminal = number == 0 and sys.stderr.isatty()
        start = time.perf_counter()
        if on_terminal:
            selection = GoalSelection(domain, state, options, goals=() if goal else None, goal=goal)
            _show_progress(selection)
            result = selection.plan
        else:
            result = plan(
                domain,
                state,
                goal=goal,
                heuristic=heuristic,
                backward=backward,
                max_expansions=max_expansions,
                max_depth=max_depth,
                first=first,
                optimal=optimal,
            )
        times.append(time.perf_counter() - start)
    times.sort()
    median = (times[repeat // 2] + times[~(repeat // 2)]) / 2  # `statistics` is slow to import.
    if as_json:
        print(_as_json(result, median))
    else:
        problem = PlanningProblem(domain, state, options)
        probe = Probe.of(problem, result.goal).with_plan(result) if result.goal else None
        text = (
            _plan_text(domain, state, result, median)
            if result.steps
            else _failure_text(result, probe)
        )
        print(text, flush=True)
        limit_note = agent_limit_note(domain, state, goal, limits, result)
        for note in filter(None, (probe and nearest_note(probe), limit_note)):
            print(note)
    sys.exit(0 if result else 1)


def _show_progress(selection: GoalSelection) -> None:
    """Run the selection to its end, with a progress bar on stderr if it takes a while."""
    if _advance_for(selection, common.QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task("")
        while not _advance_for(selection, _REDRAW_SECONDS):
            goal, search = [*selection.searches.items()][-1]
            done, limit = search.expanded, search.options.limits.max_expansions
            text = _progress_text(goal, search)
            progress.update(bar, description=text, completed=done, total=limit)


def _advance_for(selection: GoalSelection, seconds: float) -> bool:
    """Search for about `seconds`, in steps that double in size. Return True when finished."""
    deadline = time.perf_counter() + seconds
    expansions = 64
    while selection.advance(expansions) is None:
        if time.perf_counter() > deadline:
            return False
        expansions *= 2
    return True


def _progress_text(goal: str, search: Search) -> str:
    """Return a line such as `Build: 4,096 expanded, phase improve, best cost 334, bound 310`."""
    parts = [f"{search.expanded:,} expanded", f"phase {search.turns[-1].phase}"]
    if search.improvements:
        parts.append(f"best cost {format_rounded(search.improvements[-1].cost / MICRO)}")
    if bound := search.bounds[-1][1]:
        parts.append(f"bound {format_rounded(bound / MICRO)}")
    return f"{goal}: {', '.join(parts)}"


def _as_json(result: Plan, seconds: float) -> str:
    fields = {"plan" if key == "steps" else key: value for key, value in result._asdict().items()}
    return json.dumps(fields | {"seconds": seconds})


def _failure_text(result: Plan, probe: Probe | None) -> str:
    """Return the status of a result that has no steps, with advice on the limit that caused it."""
    if probe is None:
        return str(result)
    match result.status:
        case Status.EXPANSION_LIMIT if probe.options.optimal:
            return (
                f"no plan for {result.goal} was proved the cheapest within {result.expanded:,} "
                "expansions; raise --max-expansions, or leave out --optimal for the best plan found"
            )
        case Status.EXPANSION_LIMIT if (depth := _needed_depth(probe)) is not None:
            return f"{result}; raise --max-depth: there is a plan of {depth:,} steps"
        case Status.EXPANSION_LIMIT:
            return f"{result}; raise --max-expansions"
        case Status.DEPTH_LIMIT:
            return f"{result}; raise --max-depth"
        case Status.NEAREST_LIMIT:
            return f"{result}; raise or remove `nearest`"
    return str(result)


def _needed_depth(probe: Probe) -> int | None:
    """Return the length of a plan found without the depth limit, if it is over it; else None."""
    if (cap := probe.search.options.limits.max_depth) is None:
        return None
    plan = probe.with_first_plan().with_limits(probe.plan.expanded, ANY_DEPTH).plan
    return len(plan.steps) if len(plan.steps) > cap else None


def _plan_text(domain: Domain, state: State, result: Plan, seconds: float) -> str:
    """Return a plan as text: a heading, then each step with its number, cost and travel."""
    context, costs, travels = replace(with_candidates(domain, NO_CONTEXT), start=state), [], []
    for step in result.steps:
        outcome = try_step(domain, step, state, context)
        assert isinstance(outcome, ActionResult)
        state = outcome.state
        costs.append(outcome.cost)
        travels.append(outcome.travel)
    rows = []
    for fold in fold_steps(result.steps):
        cost, travel = (sum(each[fold.first :][: fold.repeats]) for each in (costs, travels))
        parts = f"({describe_costs(travel, cost - travel)})" if travel else ""
        rows.append((format_step_numbers(fold), str(fold), format_value(round(cost, 6)), parts))
    digits, width, room = (max(len(row[column]) for row in rows) for column in range(3))
    steps = (
        f"  {at:>{digits}}. {step:<{width}}  {cost:<{room}}  {parts}".rstrip()
        for at, step, cost, parts in rows
    )
    quality = f"{result.cost_text}, the cheapest plan" if result.optimal else result.cost_text
    effort = f"{result.expanded:,} expanded in {seconds * 1000:,.2f} ms"
    return "\n".join((f"{result.goal}: {quality} ({effort})", *steps))

"""`goap plan`."""

import itertools
import json
import sys
import time
from typing import Final

import click

from goap.cli import arguments
from goap.compiler.actions import DomainAnalysis
from goap.compiler.grounding import ground_listed, without_nearest
from goap.explain.limits import agent_limit_note, nearest_note
from goap.explain.probe import Probe
from goap.expr.values import MICRO, format_value
from goap.model.domain import Domain, Limits
from goap.model.state import State
from goap.search.goal_selection import GoalSelection
from goap.search.heuristics.table import Heuristic
from goap.search.options import Options
from goap.search.planning import plan
from goap.search.problem import PlanningProblem
from goap.search.replay import replay
from goap.search.result import Plan, Status, fold_steps, format_rounded, format_step_numbers
from goap.search.search import Search

# MERGED: Shows, on a terminal, that a long search is getting somewhere.

_QUIET_SECONDS: Final = 0.3
_REDRAW_SECONDS: Final = 0.05


def plan_with_progress(selection: GoalSelection) -> Plan:
    """The selection's plan, with a display on stderr if it takes a while."""
    _watch(selection)
    return selection.plan


def _watch(work: GoalSelection) -> None:
    if _advance_for(work, _QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task("")
        while not _advance_for(work, _REDRAW_SECONDS):
            goal, search = [*work.searches.items()][-1]
            done, limit = search.expanded, search.options.limits.max_expansions
            progress.update(bar, description=_summary(goal, search), completed=done, total=limit)


def _advance_for(work: GoalSelection, seconds: float) -> bool:
    """Work for about this long, in slices that double. True once the work is done."""
    deadline = time.perf_counter() + seconds
    expansions = 64
    while work.advance(expansions) is None:
        if time.perf_counter() > deadline:
            return False
        expansions *= 2
    return True


def _summary(goal: str, search: Search) -> str:
    """`Build: 4,096 expanded, phase improve, best cost 334, bound 310`."""
    parts = [f"{search.expanded:,} expanded", f"phase {search.turns[-1].phase}"]
    if search.improvements:
        parts.append(f"best cost {format_rounded(search.improvements[-1].cost / MICRO)}")
    if bound := search.bounds[-1][1]:
        parts.append(f"bound {format_rounded(bound / MICRO)}")
    return f"{goal}: {', '.join(parts)}"


@click.command(epilog=arguments.ABOUT_FILE)
@arguments.source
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
@arguments.max_expansions
@arguments.max_depth
@click.option(
    "--repeat",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    help="Search N times, and report the median time.",
)
@arguments.scenario
@arguments.mode
@arguments.settings
@arguments.as_json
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
    domain = arguments.open_domain(source).given(mode=mode)
    state = arguments.start_state(domain, scenario, settings)
    domain = without_nearest(domain) if optimal else domain
    limits = Limits(max_expansions, max_depth)
    options = Options(heuristic, backward, limits, first=first, optimal=optimal)
    DomainAnalysis.of(ground_listed(domain))  # The end of loading: it knows neither goal nor state.
    times = []
    for watched in itertools.chain([sys.stderr.isatty()], itertools.repeat(False, repeat - 1)):
        began = time.perf_counter()
        if watched:
            selection = GoalSelection(domain, state, options, goals=() if goal else None, goal=goal)
            result = plan_with_progress(selection)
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
        times.append(time.perf_counter() - began)
    times.sort()
    seconds = (times[repeat // 2] + times[~(repeat // 2)]) / 2  # The median.
    if as_json:
        print(_as_json(result, seconds))
    else:
        print(_as_text(domain, state, options, result, seconds), flush=True)
        problem = PlanningProblem(domain, state, options)
        case = result.goal and Probe.of(problem, result.goal).with_plan(result)
        notes = case and nearest_note(case), agent_limit_note(domain, state, goal, limits, result)
        for note in filter(None, notes):
            print(note)
    sys.exit(0 if result else 1)


def _as_json(result: Plan, seconds: float) -> str:
    fields = {"plan" if key == "steps" else key: value for key, value in result._asdict().items()}
    return json.dumps(fields | {"seconds": seconds})


def _as_text(domain: Domain, state: State, options: Options, result: Plan, seconds: float) -> str:
    if result.status is Status.EXPANSION_LIMIT and options.optimal:
        return (
            f"no plan for {result.goal} was proved the cheapest within {result.expanded:,} "
            "expansions; raise --max-expansions, or leave out --optimal for the best plan found"
        )
    if result.status is not Status.FOUND:
        advice = {
            Status.DEPTH_LIMIT: "; raise --max-depth",
            Status.EXPANSION_LIMIT: "; raise --max-expansions",
        }
        return f"{result}{advice.get(result.status, '')}"
    costs = replay(domain, result.steps, state).costs
    rows = [
        (format_step_numbers(fold), str(fold), round(sum(costs[fold.first :][: fold.repeats]), 6))
        for fold in fold_steps(result.steps)
    ]
    digits, width = max(len(row[0]) for row in rows), max(len(row[1]) for row in rows)
    steps = (f"  {at:>{digits}}. {step:<{width}}  {format_value(cost)}" for at, step, cost in rows)
    quality = f"{result.cost_text}, the cheapest plan" if result.optimal else result.cost_text
    effort = f"{result.expanded:,} expanded in {seconds * 1000:,.2f} ms"
    return "\n".join((f"{result.goal}: {quality} ({effort})", *steps))

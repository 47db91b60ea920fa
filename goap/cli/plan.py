"""`goap plan`."""

import itertools
import json
import sys
import time

import click

from goap.cli import arguments
from goap.cli.progress import plan_with_progress
from goap.compiler.actions import Analysis
from goap.explain.case import Case
from goap.explain.limits import agent_note
from goap.explain.nearest import nearest_note
from goap.explain.phrases import step_numbers
from goap.model.casting import without_nearest
from goap.model.domain import Domain, Limits
from goap.model.grounding import grounded
from goap.model.replay import replay
from goap.model.state import State
from goap.model.values import show
from goap.search.goal_selection import GoalSelection
from goap.search.heuristics.table import Heuristic
from goap.search.options import Options
from goap.search.planning import plan
from goap.search.result import Plan, Status, fold_steps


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
    domain = arguments.opened(source).given(mode=mode)
    state = arguments.start_state(domain, scenario, settings)
    domain = without_nearest(domain) if optimal else domain
    limits = Limits(max_expansions, max_depth)
    options = Options(heuristic, backward, limits, first=first, optimal=optimal)
    Analysis.of(grounded(domain))  # The end of loading: it knows neither goal nor state.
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
        case = result.goal and Case.of(domain, state, result.goal, options).with_plan(result)
        notes = case and nearest_note(case), agent_note(domain, state, goal, limits, result)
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
        (step_numbers(fold), str(fold), round(sum(costs[fold.first :][: fold.repeats]), 6))
        for fold in fold_steps(result.steps)
    ]
    digits, width = max(len(row[0]) for row in rows), max(len(row[1]) for row in rows)
    steps = (f"  {at:>{digits}}. {step:<{width}}  {show(cost)}" for at, step, cost in rows)
    quality = f"{result.cost_text}, the cheapest plan" if result.optimal else result.cost_text
    effort = f"{result.expanded:,} expanded in {seconds * 1000:,.2f} ms"
    return "\n".join((f"{result.goal}: {quality} ({effort})", *steps))

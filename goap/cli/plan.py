"""`goap plan`."""

import itertools
import json
import sys
import time

import click

from goap.cli import arguments
from goap.cli.progress import plan_with_progress
from goap.compiler.actions import Analysis
from goap.model.casting import without_nearest
from goap.model.domain import Domain, Limits
from goap.model.grounding import grounded
from goap.model.replay import replay
from goap.model.state import State
from goap.model.values import show
from goap.search.heuristics.table import Heuristic
from goap.search.options import Options
from goap.search.planning import plan
from goap.search.result import Plan, Status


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
        if watched and (goal is None or goal in grounded(domain).goals):
            result = plan_with_progress(domain, state, goal, options)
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
    print(_as_json(result, seconds) if as_json else _as_text(domain, state, result, seconds))
    sys.exit(0 if result else 1)


def _as_json(result: Plan, seconds: float) -> str:
    fields = {"plan" if key == "steps" else key: value for key, value in result._asdict().items()}
    return json.dumps(fields | {"seconds": seconds})


def _as_text(domain: Domain, state: State, result: Plan, seconds: float) -> str:
    if result.status is not Status.FOUND:
        advice = {
            Status.DEPTH_LIMIT: "; raise --max-depth",
            Status.EXPANSION_LIMIT: "; raise --max-expansions",
        }
        return f"{result}{advice.get(result.status, '')}"
    costs = replay(domain, result.steps, state).costs
    digits, width = len(str(len(costs))), max(map(len, result.steps))
    steps = (
        f"  {number:>{digits}}. {step:<{width}}  {show(cost)}"
        for number, (step, cost) in enumerate(zip(result.steps, costs, strict=False), 1)
    )
    quality = "the cheapest plan" if result.optimal else "perhaps not the cheapest plan"
    effort = f"{result.expanded:,} expanded in {seconds * 1000:,.2f} ms"
    return "\n".join((f"{result.goal}: cost {show(result.cost)}, {quality} ({effort})", *steps))

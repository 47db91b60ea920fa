"""`goap plan`."""

import json
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Annotated

import typer

from goap.cli.arguments import AsJson, ScenarioName, Settings, Source, start_state
from goap.cli.progress import run_with_progress
from goap.formats.sources import open_source
from goap.model.domain import Domain, Limits
from goap.model.replay import replay
from goap.model.state import State
from goap.model.values import show
from goap.search.choice import Deliberation
from goap.search.decision import Decision
from goap.search.options import Heuristic, Options
from goap.search.planner import Planner
from goap.search.result import Plan, Status
from goap.search.search import Search


def command(
    source: Source,
    goal: Annotated[
        str | None, typer.Option(metavar="G", help="Plan for this goal, relevant or not.")
    ] = None,
    heuristic: Annotated[Heuristic, typer.Option(case_sensitive=False)] = Heuristic.AUTO,
    backward: Annotated[
        bool, typer.Option("--backward", help="Search from the goal toward the state.")
    ] = False,
    max_expansions: Annotated[int | None, typer.Option(metavar="N", min=0)] = None,
    max_depth: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="The most steps that a plan may have.")
    ] = None,
    repeat: Annotated[
        int, typer.Option(metavar="N", min=1, help="Search N times, and report the median time.")
    ] = 1,
    scenario: ScenarioName = None,
    settings: Settings = None,
    as_json: AsJson = False,
) -> None:
    """Find the cheapest plan."""
    domain = open_source(*source)
    state = start_state(domain, scenario, settings)
    options = Options(heuristic, backward, Limits(max_expansions, max_depth))
    if goal is None:
        begin: Callable[[], Search | Deliberation] = partial(Deliberation, domain, state, options)
    else:
        Planner.of(domain, goal, options)
        begin = partial(Search, domain, state, goal, options)
    times = []
    for _ in range(repeat):
        began = time.perf_counter()
        outcome = run_with_progress(begin())
        times.append(time.perf_counter() - began)
    result = outcome.plan if isinstance(outcome, Decision) else outcome
    seconds = statistics.median(times)
    print(_as_json(result, seconds) if as_json else _as_text(domain, state, result, seconds))
    raise typer.Exit(0 if result else 1)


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

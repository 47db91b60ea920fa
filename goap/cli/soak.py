"""`goap soak`: runs a domain in many seeded worlds, and reports agents that go wrong."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import click
from rich.console import Console
from rich.progress import Progress

from goap.analysis.checks import Severity
from goap.analysis.parallel import process_pool
from goap.analysis.soak import DEFAULT_RUNS, DEFAULT_SECONDS, soak
from goap.analysis.soak.runs import WatchedRun
from goap.cli import common
from goap.cli.check import format_findings
from goap.cli.run import agents_option, check_recording, force_option, record_option, recording
from goap.expr.values import format_value
from goap.search.problem import WhatIf, never_cancelled
from goap.search.result import format_count


@click.command(epilog=common.FILE_HELP)
@common.source
@click.option(
    "--runs",
    type=click.IntRange(1, 100_000),
    default=DEFAULT_RUNS,
    show_default=True,
    metavar="N",
    help="How many runs.",
)
@click.option(
    "--seconds",
    type=click.FloatRange(0, min_open=True),
    default=DEFAULT_SECONDS,
    show_default=True,
    metavar="S",
    help="The simulated time of each run.",
)
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="The first seed.")
@agents_option
@common.scenario
@click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Use N processes, not one for each core."
)
@common.ignore
@record_option
@click.option("--shortest", is_flag=True, help="Let --record leave out all but the causes.")
@force_option
@common.as_json
def command(
    source: tuple[str, ...],
    runs: int,
    seconds: float,
    seed: int,
    agents: int | None,
    scenario: str | None,
    jobs: int | None,
    ignore: tuple[str, ...],
    out: Path | None,
    shortest: bool,
    force: bool,
    as_json: bool,
) -> None:
    """Run many seeded worlds, and find agents that get stuck, dither or starve a goal.

    Exit with 1 if one is stuck or dithers. `goap run --seed` repeats a finding, and --record keeps
    the run of the earliest.
    """
    domain = common.open_domain(source)
    check_recording(out, force)
    bar = Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    task = bar.add_task("Soaking")
    with bar, process_pool(domain, jobs) as pool:
        findings = soak(
            domain,
            WhatIf(scenario),
            runs=runs,
            seconds=seconds,
            seed=seed,
            agents=agents or 1,
            ignore=ignore,
            executor=pool,
            progress=lambda done, total: bar.update(task, completed=done, total=total),
        )
    if as_json:
        print(json.dumps({"runs": runs, "findings": [each.to_data() for each in findings]}))
    else:
        what = f"{domain.name} in {format_count(runs, 'run')} of {format_value(seconds)} s"
        print(format_findings(findings, f"Soaked {what}"))
    if not domain.world:
        click.echo("The domain has no `world`, so every run is the same.", err=True)
    if out and findings and (earliest := findings[0].shortest):
        run = WatchedRun(earliest.run if shortest else replace(earliest.run, key=None))
        with recording(run.simulation.crowd, run.simulation.markers, out, force):
            run.play(never_cancelled, until=seconds)
    elif out:
        click.echo(f"No finding has a run, so {out} was not written.", err=True)
    sys.exit(1 if any(each.severity is Severity.ERROR for each in findings) else 0)

"""`goap run`: agents with no game."""

import math
from pathlib import Path
from typing import Final

import click

from goap.cli import arguments, event_output
from goap.errors import GoapError
from goap.model.domain import Domain
from goap.simulation.headless import HeadlessSimulation, ScheduledChange, silence_tracebacks

DEFAULT_SECONDS: Final = 30.0


def _not_nan(_: click.Context, __: click.Parameter, seconds: float | None) -> float | None:
    if seconds is not None and math.isnan(seconds):
        raise click.BadParameter("nan is not a number of seconds.")
    return seconds


seconds_option = click.option(
    "--seconds",
    type=click.FloatRange(0),
    metavar="S",
    callback=_not_nan,
    help="Stop at this simulated time.",
)
agents_option = click.option(
    "--agents", type=click.IntRange(1, 100_000), metavar="N", help="How many agents."
)
traceback_option = click.option(
    "--traceback", is_flag=True, help="Show the traceback of a callable that raises."
)


@click.command(epilog=arguments.ABOUT_FILE)
@arguments.source
@seconds_option
@click.option(
    "--at",
    multiple=True,
    metavar="T:FACT=VALUE",
    help="Set every agent's fact at T. May be repeated.",
)
@agents_option
@click.option("--listen", is_flag=True, help="Run in real time, and let the studio attach.")
@event_output.record_option
@event_output.force_option
@traceback_option
@arguments.scenario
@arguments.mode
@arguments.settings
@arguments.as_json
def command(
    source: tuple[str, ...],
    seconds: float | None,
    at: tuple[str, ...],
    agents: int | None,
    listen: bool,
    out: Path | None,
    force: bool,
    traceback: bool,
    scenario: str | None,
    mode: str | None,
    settings: tuple[str, ...],
    as_json: bool,
) -> None:
    """Run agents with no game, and print their events.

    An action takes its duration, then its effects become real. Without --seconds it runs for 30
    simulated seconds, or with --listen until it is interrupted.
    """
    if not traceback:
        silence_tracebacks()
    domain = arguments.open_domain(source).given(mode=mode)
    state = arguments.start_state(domain, scenario, settings)
    rehearsal = HeadlessSimulation(
        domain,
        facts={name: state[name] for name in state if name not in domain.schema.beliefs},
        agents=agents or 1,
        disturbances=[_disturbance(domain, text) for text in at],
    )
    with event_output.recording(rehearsal.crowd, rehearsal.markers, out, force):
        rehearsal.crowd.subscribe(event_output.printer(as_json=as_json, flush=listen))
        if listen:
            rehearsal.run_listening(math.inf if seconds is None else seconds)
        else:
            rehearsal.run(DEFAULT_SECONDS if seconds is None else seconds)


def _disturbance(domain: Domain, text: str) -> ScheduledChange:
    time, colon, setting = text.partition(":")
    try:
        t = float(time)
    except ValueError:
        t = math.nan
    if not colon or not 0 <= t < math.inf:
        raise GoapError(f"--at {text}: expected T:FACT=VALUE, where T is 0 or more seconds")
    return ScheduledChange(t, *arguments.assignment(domain, setting, f"--at {time}:"))

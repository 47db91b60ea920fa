"""`goap run`: runs agents without a game and prints their events."""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Final

import click

from goap.agent.crowd import Crowd
from goap.cli import common
from goap.errors import GoapError
from goap.history.recording import record
from goap.history.recording.database import check_path
from goap.history.samples import Marker
from goap.model.domain import Domain
from goap.simulation.headless import HeadlessSimulation, ScheduledChange, silence_tracebacks

DEFAULT_SECONDS: Final = 30.0


def _reject_nan(_: click.Context, __: click.Parameter, seconds: float | None) -> float | None:
    if seconds is not None and math.isnan(seconds):
        raise click.BadParameter("nan is not a number of seconds.")
    return seconds


seconds_option = click.option(
    "--seconds",
    type=click.FloatRange(0),
    metavar="S",
    callback=_reject_nan,
    help="Stop at this simulated time.",
)
agents_option = click.option(
    "--agents", type=click.IntRange(1, 100_000), metavar="N", help="How many agents."
)
seed_option = click.option(
    "--seed", type=click.IntRange(0), default=0, metavar="N", help="Seed the domain's `world`."
)
record_option = click.option(
    "--record",
    "out",
    metavar="OUT",
    type=click.Path(readable=False, path_type=Path),
    help="Write a recording; its name ends in .goaprec.",
)
force_option = click.option("--force", is_flag=True, help="Let --record replace a recording.")


@click.command(epilog=common.FILE_HELP)
@common.source
@seconds_option
@click.option(
    "--at",
    multiple=True,
    metavar="T:FACT=VALUE",
    help="Set every agent's fact at T. May be repeated.",
)
@agents_option
@seed_option
@click.option("--listen", is_flag=True, help="Run in real time, and let the studio attach.")
@record_option
@force_option
@click.option("--traceback", is_flag=True, help="Show the traceback of a callable that raises.")
@common.scenario
@common.mode
@common.settings
@common.as_json
def command(
    source: tuple[str, ...],
    seconds: float | None,
    at: tuple[str, ...],
    agents: int | None,
    seed: int,
    listen: bool,
    out: Path | None,
    force: bool,
    traceback: bool,
    scenario: str | None,
    mode: str | None,
    settings: tuple[str, ...],
    as_json: bool,
) -> None:
    """Run agents without a game, and print their events.

    An action takes its duration, and then its effects are applied. The domain's `world` changes
    facts too. Without --seconds the run lasts 30 simulated seconds, or with --listen until it is
    interrupted.
    """
    if not traceback:
        silence_tracebacks()
    domain = common.open_domain(source).given(mode=mode)
    state = common.start_state(domain, scenario, settings)
    simulation = HeadlessSimulation(
        domain,
        facts={name: state[name] for name in state if name not in domain.schema.beliefs},
        agents=agents or 1,
        changes=[_parse_change(domain, text) for text in at],
        seed=seed,
    )
    with recording(simulation.crowd, simulation.markers, out, force):
        simulation.crowd.subscribe(common.event_printer(as_json=as_json, flush=listen))
        if listen:
            simulation.run_listening(math.inf if seconds is None else seconds)
        else:
            simulation.run(DEFAULT_SECONDS if seconds is None else seconds)


def check_recording(out: Path | None, force: bool) -> None:
    """Raise `GoapError` if --record has a bad path, or would replace a file without --force."""
    if out is None:
        return
    check_path(out)
    if os.path.lexists(out) and not force:
        raise GoapError(f"{out}: it exists already; give --force to replace it")


@contextmanager
def recording(
    crowd: Crowd, markers: Callable[[], Iterable[Marker]], out: Path | None, force: bool
) -> Iterator[None]:
    """Record the `with` block to `out`, if given. Raises `GoapError` if recording stops early."""
    if out is None:
        yield
        return
    check_recording(out, force)
    with record(crowd, out, markers=markers, overwrite=force) as recorder:
        yield
    if recorder.error is not None:
        raise GoapError(recorder.error)


def _parse_change(domain: Domain, text: str) -> ScheduledChange:
    """Parse the `T:FACT=VALUE` of an `--at` option."""
    time, colon, setting = text.partition(":")
    try:
        t = float(time)
    except ValueError:
        t = math.nan
    if not colon or not 0 <= t < math.inf:
        raise GoapError(f"--at {text}: expected T:FACT=VALUE, where T is 0 or more seconds")
    return ScheduledChange(t, *common.parse_assignment(domain, setting, f"--at {time}:"))

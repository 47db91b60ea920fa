"""`goap run`: agents with no game."""

import json
import math
from typing import Annotated, Final

import typer

from goap.agent.events import DebugEvent, Event
from goap.cli.arguments import (
    AsJson,
    ModeName,
    ScenarioName,
    Settings,
    Source,
    assignment,
    start_state,
)
from goap.formats.sources import open_source
from goap.history.codec import Encoder
from goap.history.narration import narrate
from goap.model.domain import Domain
from goap.model.errors import GoapError
from goap.simulation.rehearsal import Disturbance, Rehearsal

DEFAULT_SECONDS: Final = 30.0


def _not_nan(seconds: float | None) -> float | None:
    if seconds is not None and math.isnan(seconds):
        raise typer.BadParameter("nan is not a number of seconds.")
    return seconds


Seconds = Annotated[
    float | None,
    typer.Option(min=0, metavar="S", callback=_not_nan, help="Stop at this simulated time."),
]
Agents = Annotated[int, typer.Option(min=1, max=100_000, metavar="N", help="How many agents.")]


def command(
    source: Source,
    seconds: Seconds = None,
    at: Annotated[
        list[str] | None,
        typer.Option(metavar="T:FACT=VALUE", help="Set every agent's fact at T. May be repeated."),
    ] = None,
    agents: Agents = 1,
    listen: Annotated[
        bool, typer.Option("--listen", help="Run in real time, and let the studio attach.")
    ] = False,
    scenario: ScenarioName = None,
    mode: ModeName = None,
    settings: Settings = None,
    as_json: AsJson = False,
) -> None:
    """Run agents with no game, and print their events.

    An action takes its duration, then its effects become real. Without --seconds it runs for 30
    simulated seconds, or with --listen until it is interrupted.
    """
    domain = open_source(*source).given(mode=mode)
    state = start_state(domain, scenario, settings)
    rehearsal = Rehearsal(
        domain,
        facts={name: state[name] for name in state if name not in domain.schema.beliefs},
        agents=agents,
        disturbances=[_disturbance(domain, text) for text in at or ()],
    )
    encoder = Encoder()

    def show(event: Event) -> None:
        if not isinstance(event, DebugEvent):
            line = json.dumps(encoder.encode(event)) if as_json else _line(event)
            print(line, flush=listen)

    rehearsal.crowd.subscribe(show)
    if listen:
        rehearsal.run_listening(math.inf if seconds is None else seconds)
    else:
        rehearsal.run(DEFAULT_SECONDS if seconds is None else seconds)


def _line(event: Event) -> str:
    return f"{event.t:7.2f}  {event.agent}  {narrate(event)}"


def _disturbance(domain: Domain, text: str) -> Disturbance:
    time, colon, setting = text.partition(":")
    try:
        t = float(time)
    except ValueError:
        t = math.nan
    if not colon or not 0 <= t < math.inf:
        raise GoapError(f"--at {text}: expected T:FACT=VALUE, where T is 0 or more seconds")
    return Disturbance(t, *assignment(domain, setting, f"--at {time}:"))

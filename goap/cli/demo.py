"""`goap demo`: runs a bundled simulation that the studio can attach to."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from goap.cli.run import agents_option, force_option, record_option, recording, seconds_option
from goap.errors import look_up
from goap.simulation.demos import DEMOS, Game


@click.command()
@click.argument("name", required=False)
@agents_option
@seconds_option
@record_option
@force_option
def command(
    name: str | None, agents: int | None, seconds: float | None, out: Path | None, force: bool
) -> None:
    """Run a bundled simulation that the studio can attach to. Without NAME, list them."""
    if name is None:
        if out is not None:
            raise click.UsageError(f"--record needs the NAME of a demo: {', '.join(DEMOS)}.")
        for known, demo in DEMOS.items():
            print(f"{known}  {demo.description}")
        return

    @contextmanager
    def around(game: Game) -> Iterator[None]:
        with recording(game.crowd, game.markers, out, force):
            advice = "Watch it with `goap-studio --attach`; Ctrl+C ends it."
            print(f"Running {name}. {advice}", flush=True)
            yield

    demo = look_up("demo", name, DEMOS)
    demo.play(agents or demo.agents, math.inf if seconds is None else seconds, around)

"""`goap demo`: a bundled simulation for the studio to attach to."""

import math
from typing import Annotated

import typer

from goap.cli.run import Agents, Seconds
from goap.model.domain import named
from goap.simulation.demos import DEMOS


def command(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", show_default=False)] = None,
    agents: Agents = 1,
    seconds: Seconds = None,
) -> None:
    """Run a bundled simulation in real time, listening. With no name, list them."""
    if name is None:
        for known, demo in DEMOS.items():
            print(f"{known}  {demo.description}")
        return
    demo = named("demo", name, DEMOS)
    print(f"Running {name}. Watch it with `goap-studio --attach`; Ctrl+C ends it.", flush=True)
    demo.play(agents, math.inf if seconds is None else seconds)

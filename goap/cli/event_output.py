"""What the commands that deal in events share: printing them, and `--record`."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from goap.agent.crowd import Crowd
from goap.agent.describe import describe_event
from goap.agent.events import DebugEvent, Event
from goap.errors import GoapError
from goap.history.codec import Encoder
from goap.history.recording import record
from goap.history.samples import Marker

record_option = click.option(
    "--record",
    "out",
    metavar="OUT",
    type=click.Path(readable=False, path_type=Path),
    help="Write a recording; its name ends in .goaprec.",
)
force_option = click.option("--force", is_flag=True, help="Let --record replace a recording.")


def printer(*, as_json: bool, flush: bool = False) -> Callable[[Event], None]:
    """Prints an event on a line, unless it is only for a debugger."""
    encoder = Encoder()

    def show(event: Event) -> None:
        if isinstance(event, DebugEvent):
            return
        if as_json:
            print(json.dumps(encoder.encode(event)), flush=flush)
        else:
            print(f"{event.t:7.2f}  {event.agent}  {describe_event(event)}", flush=flush)

    return show


@contextmanager
def recording(
    crowd: Crowd, markers: Callable[[], Iterable[Marker]], out: Path | None, force: bool
) -> Iterator[None]:
    """Record the block in `out`, if there is one. A recording that stopped early is an error."""
    if out is None:
        yield
        return
    if os.path.lexists(out) and not force:
        raise GoapError(f"{out}: it exists already; give --force to replace it")
    with record(crowd, out, markers=markers, overwrite=force) as recorder:
        yield
    if recorder.error is not None:
        raise GoapError(recorder.error)

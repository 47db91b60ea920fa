"""The arguments, options and helpers that several commands share."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from goap.cli.app import exit_for_output_error
from goap.errors import DomainError, GoapError
from goap.expr.callables import stand_in_note
from goap.expr.values import Value
from goap.formats.load import (
    ReadText,
    ReportProgress,
    declaring_files,
    is_pddl,
    load_any,
    read_text,
    runs_code,
)
from goap.formats.scalars import parse_setting
from goap.model.domain import Domain
from goap.model.state import State

if TYPE_CHECKING:
    from goap.agent.events import Event
    from goap.history.recording import Recording

source = click.argument("source", nargs=-1, required=True, metavar="FILE")
scenario = click.option("--scenario", metavar="NAME", help="Start from this scenario.")
mode = click.option("--mode", metavar="NAME", help="Start in this mode, rather than the first.")
settings = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="FACT=VALUE",
    help="Start with this value. May be repeated.",
)
max_expansions = click.option(
    "--max-expansions",
    type=click.IntRange(0),
    metavar="N",
    help="Give up a search after this many expansions.",
)
max_depth = click.option(
    "--max-depth", type=click.IntRange(0), metavar="N", help="The most steps that a plan may have."
)
ignore = click.option(
    "--ignore",
    multiple=True,
    metavar="CODE[:SUBJECT]",
    help="Leave out these findings. May be repeated.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
force = click.option(
    "--force", is_flag=True, help="Replace OUT even if it was written or edited by hand."
)

QUIET_SECONDS = 0.3
"""Work that ends sooner shows no progress."""
FILE_HELP = "FILE is a domain file, DOMAIN.pddl PROBLEM.pddl, module.py:name, or a sample's name."


def load_source(source: Iterable[str], read: ReadText = read_text) -> Domain:
    """Load the domain that FILE names. On a terminal, a long load shows its progress."""
    files = list(source)
    with status_line() as show:
        domain = load_any(*files, read=read, progress=show if sys.stderr.isatty() else None)
    if any(map(is_pddl, files)) and domain.description:  # It says what the translation rounds.
        click.echo(domain.description, err=True)
    return domain


def load_with_inputs(source: tuple[str, ...]) -> tuple[Domain, list[str]]:
    """Return the domain that FILE names, and the files that an output must not replace."""
    inputs: list[str] = []
    domain = load_source(source, noting_reader(inputs))
    return domain, inputs + (declaring_files(domain) if runs_code(source[0]) else [])


def noting_reader(names: list[str]) -> ReadText:
    """Return a function that reads a file, and adds its name to `names`."""

    def read(name: str) -> str:
        names.append(name)
        return read_text(name)

    return read


@contextmanager
def status_line() -> Iterator[ReportProgress]:
    """Yield a function that shows a line on a terminal, once the block has taken a while."""
    shown_from, status = time.perf_counter() + QUIET_SECONDS, None

    def show(text: str) -> None:
        nonlocal status
        if status is not None:
            status.update(text)
        elif time.perf_counter() > shown_from and sys.stderr.isatty():
            from rich.console import Console

            status = stack.enter_context(Console(stderr=True).status(text))

    with ExitStack() as stack:
        yield show


def raise_unless_included(errors: Mapping[str, DomainError], loaded: Iterable[str]) -> None:
    """Raise the errors of these files together, except of those `loaded` as part of another."""
    parts = set(map(os.path.realpath, loaded))
    own = (error for name, error in errors.items() if os.path.realpath(name) not in parts)
    if problems := dict.fromkeys(problem for error in own for problem in error.problems):
        raise DomainError(*problems)


def open_domain(source: Iterable[str], read: ReadText = read_text) -> Domain:
    """Load the domain that FILE names. If stand-ins replace its callables, say so on stderr."""
    domain = load_source(source, read)
    if note := stand_in_note(domain.callables):
        click.echo(note, err=True)
    return domain


def open_recording(path: Path) -> "Recording":
    """Open a recording. If it lacks the events of some periods, say so on stderr."""
    from goap.history.recording import Recording

    recording = Recording(path)
    for since, until in recording.gaps:
        print(f"{path}: events from {since:g} s to {until:g} s were lost", file=sys.stderr)
    return recording


def start_state(domain: Domain, scenario: str | None, settings: Iterable[str]) -> State:
    """Return the domain's initial state, changed by `--scenario` and then by each `--set`."""
    values = dict(parse_assignment(domain, setting, "--set") for setting in settings)
    return domain.state(values, scenario=scenario)


def parse_assignment(domain: Domain, text: str, flag: str) -> tuple[str, Value]:
    """Parse the `FACT=VALUE` that was given to the option `flag`."""
    try:
        return parse_setting(domain, text)
    except DomainError as error:
        raise GoapError(f"{flag} {text}: {error}") from None


def event_printer(*, as_json: bool, flush: bool = False) -> Callable[["Event"], None]:
    """Return a function that prints each event on one line, except debugger events."""
    # Imported here, because `goap plan` starts faster without the agent's code.
    from goap.agent.describe import describe_event
    from goap.agent.events import DebugEvent
    from goap.history.codec import Encoder

    encoder = Encoder()

    def show(event: "Event") -> None:
        if isinstance(event, DebugEvent):
            return
        if as_json:
            line = json.dumps(encoder.encode(event))
        else:
            line = f"{event.t:7.2f}  {event.agent}  {describe_event(event)}"
        try:
            print(line, flush=flush)
        except OSError as error:  # The crowd would only log it, and run on.
            exit_for_output_error(error)

    return show

"""`goap events`: what a recording holds, and what an edited domain would change in it."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from goap.cli import arguments
from goap.cli.event_output import printer
from goap.errors import look_up
from goap.explain.decision_replay import DecisionReplay, ReplayedDecision
from goap.explain.edits import EditAnalysis
from goap.explain.why import format_section
from goap.formats.load import load_any
from goap.history.recording import Recording
from goap.history.source import HistorySource
from goap.model.domain import Domain
from goap.search.result import Plan


@click.command(epilog=arguments.ABOUT_FILE)
@click.argument("path", metavar="RECORDING", type=click.Path(readable=False, path_type=Path))
@click.option("--agent", metavar="NAME", help="Only this agent's.")
@click.option("--find", metavar="TEXT", default="", help="Only those with all of these words.")
@click.option(
    "--against",
    metavar="FILE",
    help="List the decisions, and the other behaviour, that this domain would change.",
)
@arguments.as_json
def command(path: Path, agent: str | None, find: str, against: str | None, as_json: bool) -> None:
    """Print a recording's events, as `goap run` prints them.

    With --against, the exit status is 1 if a decision would change, or if the run would have
    met another edit, such as a shorter timeout.
    """
    if against is not None and find:
        raise click.UsageError("--find searches events, and cannot be used with --against.")
    with Recording(path) as recording:
        if agent is not None:
            look_up("agent", agent, dict.fromkeys(recording.agents))
        for since, until in recording.gaps:
            print(f"{path}: events from {since:g} s to {until:g} s were lost", file=sys.stderr)
        if against is None:
            show = printer(as_json=as_json)
            for event in recording.events(find, agent=agent):
                show(event)
        elif _print_changes(recording, load_any(against), agent, as_json):
            sys.exit(1)


def _print_changes(past: HistorySource, edited: Domain, agent: str | None, as_json: bool) -> bool:
    """Gives whether there were any. With `as_json`, only the decisions go to standard output."""
    retrial, remarks = DecisionReplay(past, edited, agent), sys.stderr if as_json else sys.stdout
    tried = changed = guessed = 0
    for ruling in _with_progress(retrial):
        tried, guessed = tried + 1, guessed + bool(ruling.assumed)
        if ruling.changed:
            changed += 1
            print(_json(ruling) if as_json else f"{ruling.t:7.2f}  {ruling.agent}  {ruling}")
    summary = f"{changed:,} of {tried:,} decisions would change."
    if guessed:
        summary += f" In {guessed:,}, answers of the game's callables had to be assumed."
    print(summary, file=remarks)
    found = EditAnalysis(past, edited, agent).run()
    if found.edits:
        print(
            format_section("Edits that act between decisions:", map(str, found.edits)), file=remarks
        )
    if found.renames:
        print(found.renames_note, file=remarks)
    return bool(changed or found.affecting)


def _with_progress(retrial: DecisionReplay) -> Iterator[ReplayedDecision]:
    if not sys.stderr.isatty():
        yield from retrial
        return
    from rich.console import Console
    from rich.progress import Progress

    console, shared = Console(stderr=True), sys.stdout.isatty()
    with Progress(console=console, transient=True, redirect_stdout=shared) as progress:
        bar = progress.add_task("Deciding again", total=retrial.total)
        for ruling in retrial:
            progress.update(bar, completed=retrial.done)
            yield ruling


def _json(ruling: ReplayedDecision) -> str:
    def data(plan: Plan) -> dict[str, object]:
        return {"status": plan.status, "goal": plan.goal, "plan": plan.steps, "cost": plan.cost}

    plans = {"before": data(ruling.before), "after": data(ruling.after)}
    remarks = {"kept": ruling.keeps_plan, "assumed": ruling.assumed}
    return json.dumps({"t": ruling.t, "agent": ruling.agent, **plans, **remarks})

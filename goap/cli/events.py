"""`goap events`: prints a recording's events, or what an edited domain would change in it."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from goap.cli import common
from goap.errors import look_up
from goap.explain.decision_replay import DecisionReplay, ReplayedDecision
from goap.explain.edits import EditAnalysis
from goap.explain.why import format_section
from goap.formats.load import load_any
from goap.history.source import HistorySource
from goap.model.domain import Domain
from goap.search.result import Plan


@click.command(epilog=common.FILE_HELP)
@click.argument("path", metavar="RECORDING", type=click.Path(readable=False, path_type=Path))
@click.option("--agent", metavar="NAME", help="Show only this agent's events.")
@click.option("--find", metavar="TEXT", default="", help="Show only events with all these words.")
@click.option(
    "--against",
    metavar="FILE",
    help="List the decisions, and the other behaviour, that this domain would change.",
)
@common.as_json
def command(path: Path, agent: str | None, find: str, against: str | None, as_json: bool) -> None:
    """Print a recording's events, as `goap run` prints them.

    With --against, the exit status is 1 if a decision would change, or if another edit, such as a
    shorter timeout, would have affected the run.
    """
    if against is not None and find:
        raise click.UsageError("--find searches events, and cannot be used with --against.")
    with common.open_recording(path) as recording:
        if agent is not None:
            look_up("agent", agent, dict.fromkeys(recording.agents))
        if against is None:
            show = common.event_printer(as_json=as_json)
            for event in recording.events(find, agent=agent):
                show(event)
        elif _print_changes(recording, load_any(against), agent, as_json):
            sys.exit(1)


def _print_changes(
    history: HistorySource, edited: Domain, agent: str | None, as_json: bool
) -> bool:
    """Print what `edited` would change in the history, and return True if there is anything.

    With `as_json`, only the decisions go to standard output, and the rest goes to stderr.
    """
    replay, notes = DecisionReplay(history, edited, agent), sys.stderr if as_json else sys.stdout
    total = changed = assumed = 0
    for decision in _with_progress(replay):
        total, assumed = total + 1, assumed + bool(decision.assumed)
        if decision.changed:
            changed += 1
            print(
                _to_json(decision)
                if as_json
                else f"{decision.t:7.2f}  {decision.agent}  {decision}"
            )
    summary = f"{changed:,} of {total:,} decisions would change."
    if assumed:
        summary += f" In {assumed:,}, answers of the game's callables had to be assumed."
    print(summary, file=notes)
    analysis = EditAnalysis(history, edited, agent).run()
    if analysis.edits:
        title = "Edits that act between decisions:"
        print(format_section(title, map(str, analysis.edits)), file=notes)
    if analysis.renames:
        print(analysis.renames_note, file=notes)
    return bool(changed or analysis.affecting)


def _with_progress(replay: DecisionReplay) -> Iterator[ReplayedDecision]:
    """Yield the replayed decisions, with a progress bar if stderr is a terminal."""
    if not sys.stderr.isatty():
        yield from replay
        return
    from rich.console import Console
    from rich.progress import Progress

    console, same_terminal = Console(stderr=True), sys.stdout.isatty()
    with Progress(console=console, transient=True, redirect_stdout=same_terminal) as progress:
        bar = progress.add_task("Replaying decisions", total=replay.total)
        for decision in replay:
            progress.update(bar, completed=replay.done)
            yield decision


def _to_json(decision: ReplayedDecision) -> str:
    def data(plan: Plan) -> dict[str, object]:
        return {"status": plan.status, "goal": plan.goal, "plan": plan.steps, "cost": plan.cost}

    plans = {"before": data(decision.before), "after": data(decision.after)}
    notes = {"kept": decision.keeps_plan, "assumed": decision.assumed}
    return json.dumps({"t": decision.t, "agent": decision.agent, **plans, **notes})

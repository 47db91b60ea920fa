"""`goap tune`: finds the least change of costs and priorities that makes the tests pass."""

import json
import sys

import click

from goap.analysis.tuning import DEFAULT_MARGIN, Tuning, tune
from goap.cli import common
from goap.editing.disk import DiskFiles
from goap.search.result import format_count


@click.command(epilog=common.FILE_HELP)
@common.source
@click.option("--write", is_flag=True, help="Put the new values in the files that declare them.")
@click.option(
    "--margin",
    type=click.FloatRange(0.001, 1e6),
    default=DEFAULT_MARGIN,
    metavar="N",
    show_default=True,
    help="How far a wanted plan or goal must lead. Changes are multiples of it.",
)
@common.as_json
def command(source: tuple[str, ...], write: bool, margin: float, as_json: bool) -> None:
    """Find the least change of constant costs and priorities that makes the tests pass.

    If there is none, name the tests that conflict, and exit with 1.
    """
    files = DiskFiles()
    draft = files.draft(source[0]) if write else None
    domain = common.open_domain(source)
    tuning = tune(domain, margin=margin)
    written: list[str] = []
    if draft and tuning.changes:
        draft.set_constants(costs=tuning.costs, priorities=tuning.priorities)
        draft.load()
        written = files.write(draft.changed)
    if as_json:
        print(json.dumps(tuning.to_data()))
    elif not domain.tests:
        print(f"{domain.name} has no tests. Write one for each decision that you want.")
    else:
        print(*tuning.changes, _summary(tuning, written), sep="\n")
    sys.exit(1 if tuning.conflict else 0)


def _summary(tuning: Tuning, written: list[str]) -> str:
    if tuning.conflict:
        return tuning.conflict_text
    if not tuning.changes:
        return "Every test of a decision passes already."
    count = format_count(len(tuning.changes), "change")
    if written:
        return f"Wrote {count} to {', '.join(written)}."
    return f"The tests of decisions pass with {count}. Add --write to edit the file."

"""`goap report`: sums up a recording, or compares two."""

import json
import sys
from pathlib import Path

import click
from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table

from goap.cli import common
from goap.report.page import write_page
from goap.report.report import Run, RunReport, describe_example, to_json
from goap.report.tables import ReportTable

_PIPE_WIDTH = 160
"""The width of the tables in a file or a pipe."""
_RECORDING = click.Path(readable=False, path_type=Path)


@click.command()
@click.argument("path", metavar="RECORDING", type=_RECORDING)
@click.option("--against", metavar="OTHER", type=_RECORDING, help="Compare with this recording.")
@click.option("--out", "-o", metavar="OUT.html", help="Write a web page, instead of printing.")
@common.force
@common.as_json
def command(path: Path, against: Path | None, out: str | None, force: bool, as_json: bool) -> None:
    """Report how a recording's agents spent their time, with the worst findings first."""
    if out is not None and Path(out).suffix.lower() not in (".html", ".htm"):
        raise click.UsageError("--out writes a web page: give a name that ends in .html.")
    report = RunReport(*(_read_run(each) for each in (path, against) if each is not None))
    if out is not None:
        write_page(report, out, force=force)
    if as_json:
        data, *other = (to_json(run.counts) for run in report.runs)
        findings = [finding.text for finding in report.problems]
        print(json.dumps(data | {"findings": findings} | ({"against": other[0]} if other else {})))
    elif out is None:
        _print_report(report)


def _read_run(path: Path) -> Run:
    with common.open_recording(path) as recording, common.status_line() as show:
        counts = recording.counts(lambda done: show(f"Reading {path.name}: {done:.0%}"))
    return Run(str(path), counts, str(path.absolute() if str(path).startswith("-") else path))


def _print_report(report: RunReport) -> None:
    width = None if sys.stdout.isatty() else _PIPE_WIDTH
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    with console.capture() as captured:  # Rich would handle a closed pipe in its own way.
        for title, run in zip(report.run_titles, report.runs, strict=True):
            console.print(title, style="bold")
            console.print(run.summary)
        for heading, findings in report.findings.items():
            console.print(f"\n{heading}{'' if findings else ': none'}", style="bold")
            for number, (_, text, cell, *_) in enumerate(findings, 1):
                console.print(f"{number:2}. {text}", soft_wrap=True)
                for example in cell.figure.examples(1):
                    command = report.runs[cell.run].command(example)
                    console.print(f"    {command}", style="dim", soft_wrap=True)
        for section in report.sections:
            console.print(f"\n{section.kind}: {section.summary}", style="bold")
            for table in section.tables:
                console.print(Padding(_rich_table(table, report), (1, 0, 0, 2), expand=False))
    print(captured.get(), end="")
    print("\nOpen a moment with: goap-studio RECORDING --agent NAME --at SECONDS")


def _rich_table(table: ReportTable, report: RunReport) -> Table:
    """Return a table whose last column names a moment behind each row."""
    runs = len(report.runs)
    result = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    result.add_column(table.title, overflow="fold")
    for column in table.columns:
        result.add_column(f"{column}\nA | B" if runs > 1 else column, justify="right", no_wrap=True)
    for name, columns, _ in table.rows:
        texts = [" | ".join(cell.text for cell in cells) for cells in columns]
        examples = [
            f"{label} {describe_example(example, cells[run])}".strip()
            for run, label in enumerate(report.run_labels)
            for cells in columns
            for example in cells[run].figure.examples(1)
        ]
        if examples and len(result.columns) == len(texts) + 1:
            result.add_column("For example", style="dim", overflow="fold")
        result.add_row(name, *texts, *examples[:1])
    return result

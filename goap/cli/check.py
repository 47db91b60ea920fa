"""`goap check`."""

import json
from collections import Counter
from typing import Annotated

import typer

from goap.cli.arguments import AsJson, Source
from goap.formats.sources import open_source


def command(
    source: Source,
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="CODE[:SUBJECT]", help="Leave out these findings. May be repeated."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find what is wrong with a domain, and run its tests. Only errors exit with 1."""
    from goap.analysis.checks import Severity, check  # Here, so that other commands start sooner.

    domain = open_source(*source)
    findings = check(domain, ignore=ignore or ())
    found = Counter(finding.severity for finding in findings)
    if as_json:
        print(json.dumps({"findings": [finding.to_data() for finding in findings]}))
    else:
        tally = ", ".join(_counted(found[severity], severity) for severity in Severity)
        tests = f", with {_counted(len(domain.tests), 'test')}" if domain.tests else ""
        print(*findings, f"Checked {domain.name}{tests}: {tally}.", sep="\n\n")
    raise typer.Exit(1 if found[Severity.ERROR] else 0)


def _counted(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' * (number != 1)}"

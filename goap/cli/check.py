"""`goap check`: finds mistakes in a domain and runs its tests."""

import json
import sys
from collections import Counter

import click

from goap.analysis.checks import Severity, check
from goap.cli import common


@click.command(epilog=common.FILE_HELP)
@common.source
@click.option(
    "--ignore",
    multiple=True,
    metavar="CODE[:SUBJECT]",
    help="Leave out these findings. May be repeated.",
)
@common.as_json
def command(source: tuple[str, ...], ignore: tuple[str, ...], as_json: bool) -> None:
    """Find mistakes in a domain, and run its tests. Exit with 1 for errors, not for warnings."""
    domain = common.open_domain(source)
    findings = check(domain, ignore=ignore)
    counts = Counter(finding.severity for finding in findings)
    if as_json:
        print(json.dumps({"findings": [finding.to_data() for finding in findings]}))
    else:
        summary = ", ".join(_format_count(counts[severity], severity) for severity in Severity)
        tests = f", with {_format_count(len(domain.tests), 'test')}" if domain.tests else ""
        print(*findings, f"Checked {domain.name}{tests}: {summary}.", sep="\n\n")
    sys.exit(1 if counts[Severity.ERROR] else 0)


def _format_count(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' * (number != 1)}"

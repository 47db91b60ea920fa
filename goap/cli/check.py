"""`goap check`."""

import json
import sys
from collections import Counter

import click

from goap.analysis.checks import Severity, check
from goap.cli import arguments


@click.command(epilog=arguments.ABOUT_FILE)
@arguments.source
@click.option(
    "--ignore",
    multiple=True,
    metavar="CODE[:SUBJECT]",
    help="Leave out these findings. May be repeated.",
)
@arguments.as_json
def command(source: tuple[str, ...], ignore: tuple[str, ...], as_json: bool) -> None:
    """Find what is wrong with a domain, and run its tests. Only errors exit with 1."""
    domain = arguments.open_domain(source)
    findings = check(domain, ignore=ignore)
    found = Counter(finding.severity for finding in findings)
    if as_json:
        print(json.dumps({"findings": [finding.to_data() for finding in findings]}))
    else:
        tally = ", ".join(_counted(found[severity], severity) for severity in Severity)
        tests = f", with {_counted(len(domain.tests), 'test')}" if domain.tests else ""
        print(*findings, f"Checked {domain.name}{tests}: {tally}.", sep="\n\n")
    sys.exit(1 if found[Severity.ERROR] else 0)


def _counted(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' * (number != 1)}"

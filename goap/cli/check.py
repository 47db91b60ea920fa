"""`goap check`: finds mistakes in domains and runs their tests."""

import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import click

from goap.analysis.checks import Finding, Severity, check
from goap.cli import common
from goap.errors import DomainError
from goap.formats.folder import domain_paths, is_folder
from goap.formats.load import is_pddl, needs_second_file, read_text
from goap.model.domain import Domain


@click.command(epilog=common.FILE_HELP)
@click.argument("sources", nargs=-1, required=True, metavar="FILE...")
@common.ignore
@common.as_json
def command(sources: tuple[str, ...], ignore: tuple[str, ...], as_json: bool) -> None:
    """Find mistakes in each domain, and run its tests. Exit with 1 for errors, not for warnings.

    A folder stands for all the domains in it.
    """
    checked: list[tuple[Domain, list[Finding]]] = []
    errors, loaded = {}, []
    for source in _each_domain(sources):
        files: list[str] = []
        try:
            domain = common.open_domain(source, partial(_read_and_note, files))
        except DomainError as error:
            errors[source[-1]] = error
        else:
            checked.append((domain, check(domain, ignore=ignore)))
            loaded += files
    if checked and as_json:
        found = [each.to_data() | {"domain": d.name} for d, some in checked for each in some]
        print(json.dumps({"findings": found}))
    elif checked:
        print(*(_report(*each) for each in checked), sep="\n\n")
    common.raise_unless_included(errors, loaded)
    sys.exit(int(any(each.severity is Severity.ERROR for _, some in checked for each in some)))


def _each_domain(sources: Sequence[str]) -> Iterator[list[str]]:
    """Yield the arguments of each domain: one, or the two files of a PDDL pair."""
    rest = [
        path for each in sources for path in (domain_paths(each) if is_folder(each) else [each])
    ]
    while rest:
        is_pair = len(rest) > 1 and is_pddl(rest[1]) and any(map(needs_second_file, rest[:2]))
        yield [rest.pop(0) for _ in range(1 + (is_pair and is_pddl(rest[0])))]


def _read_and_note(files: list[str], name: str) -> str:
    files.append(name)
    return read_text(name)


def _report(domain: Domain, findings: list[Finding]) -> str:
    tests = f", with {_format_count(len(domain.tests), 'test')}" if domain.tests else ""
    return format_findings(findings, f"Checked {domain.name}{tests}")


def format_findings(findings: Sequence[Finding], work: str) -> str:
    """Return the findings as text. The last line starts with `work`, and counts them."""
    counts = Counter(finding.severity for finding in findings)
    summary = ", ".join(_format_count(counts[severity], severity) for severity in Severity)
    return "\n\n".join([*map(str, findings), f"{work}: {summary}."])


def _format_count(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' * (number != 1)}"

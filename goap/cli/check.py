"""`goap check`: finds mistakes in domains and runs their tests."""

import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence

import click

from goap.analysis.checks import Finding, Severity, check
from goap.cli import common
from goap.errors import DomainError
from goap.formats.folder import expand_folders
from goap.formats.load import is_pddl, needs_second_file
from goap.model.domain import Domain
from goap.search.result import format_count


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
            domain = common.open_domain(source, common.noting_reader(files))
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
    rest = expand_folders(sources)
    while rest:
        is_pair = all(map(is_pddl, rest[:2])) and any(map(needs_second_file, rest[:2]))
        count = 2 if is_pair else 1
        yield rest[:count]
        del rest[:count]


def _report(domain: Domain, findings: list[Finding]) -> str:
    tests = f", with {format_count(len(domain.tests), 'test')}" if domain.tests else ""
    return format_findings(findings, f"Checked {domain.name}{tests}")


def format_findings(findings: Sequence[Finding], work: str) -> str:
    """Return the findings as text. The last line starts with `work`, and counts them."""
    counts = Counter(finding.severity for finding in findings)
    summary = ", ".join(
        format_count(counts[each], each) if counts[each] else f"no {each}s" for each in Severity
    )
    return "\n\n".join([*map(str, findings), f"{work}: {summary}."])

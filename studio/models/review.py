"""What is wrong with a document: why its text does not load, and what the checks find in it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Final, NamedTuple

from goap.analysis.checks import Finding, Severity, check
from goap.analysis.graph import Node, Role
from goap.model.errors import Place, Problem
from studio.models.host import Host
from studio.models.jobs import LAYING_OUT, Cancelled
from studio.models.offload import offloaded
from studio.models.source import Reading, Source, read

_JOB: Final = "Checking"
_MOST_CHECKED_HERE: Final = 60
"""In actions. Checking more takes longer than starting a process does."""


class Remark(NamedTuple):
    """An error or a finding, as it is shown on its line."""

    place: Place
    severity: Severity
    message: str


class Review:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.errors: tuple[Problem, ...] = ()
        self.findings: tuple[Finding, ...] | None = None
        """Of the last domain that loaded, errors first; None until one has been checked."""
        self.by_node: dict[Node, list[Finding]] = {}

    @property
    def has_any(self) -> bool:
        return bool(self.errors or self.findings)

    @property
    def remarks(self) -> list[Remark]:
        """The findings' lines are out of date while the text does not load."""
        if self.errors:
            return [Remark(e.place, Severity.ERROR, e.message) for e in self.errors if e.place]
        return [Remark(f.place, f.severity, f.message) for f in self.findings or () if f.place]

    def take(self, reading: Reading) -> None:
        self.errors = reading.errors
        if reading.domain is not None:
            work = partial(_findings, reading)
            self._host.jobs.start(_JOB, work, self._show, self._host.fail, after=[LAYING_OUT])

    def _show(self, findings: tuple[Finding, ...]) -> None:
        self.findings, self.by_node = findings, by_node(findings)


def by_node(findings: Iterable[Finding]) -> dict[Node, list[Finding]]:
    found: dict[Node, list[Finding]] = {}
    for finding in findings:
        if node := node_of(finding):
            found.setdefault(node, []).append(finding)
    return found


def node_of(finding: Finding) -> Node | None:
    return Node(Role(finding.kind), finding.subject) if finding.kind in set(Role) else None


def _check_afresh(source: Source, drafts: Mapping[str, str]) -> Sequence[Finding]:
    domain = read(source, drafts).domain
    return () if domain is None else check(domain)


def _findings(reading: Reading, cancelled: Cancelled) -> Iterator[tuple[Finding, ...]]:
    """Another process reads a large domain for itself, unless that would run its code again."""
    source, domain = reading.source, reading.domain
    assert domain is not None
    if len(domain.actions) > _MOST_CHECKED_HERE and not source.runs_code:
        found = offloaded(partial(_check_afresh, source, reading.drafts), cancelled)
    else:
        found = check(domain, cancelled=cancelled)
    yield tuple(found)

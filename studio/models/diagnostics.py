"""What the checker finds in a game's own domain, whether or not its file is open."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Final, NamedTuple

from goap.analysis.checks import Finding, Severity, check
from goap.analysis.graph.model import GraphNode, NodeKind
from goap.errors import Place, Problem
from goap.model.cache import cache_of
from goap.model.domain import Domain
from studio.models.jobs import LAYOUT_JOB, CancelToken, run_in_process
from studio.models.notifier import Notifier
from studio.models.source import DomainSource, LoadResult, load_source

# MERGED: What is wrong with a document: why its text does not load, and what the checks find in it.

_JOB: Final = "Checking"
_MOST_CHECKED_HERE: Final = 60
"""In actions. Checking more takes longer than starting a process does."""


class LineMessage(NamedTuple):
    """An error or a finding, as it is shown on its line."""

    place: Place
    severity: Severity
    message: str


class Diagnostics:
    def __init__(self, host: Notifier) -> None:
        self._host = host
        self.errors: tuple[Problem, ...] = ()
        self.findings: tuple[Finding, ...] | None = None
        """Of the last domain that loaded, errors first; None until one has been checked."""
        self.by_node: dict[GraphNode, list[Finding]] = {}

    @property
    def has_problems(self) -> bool:
        return bool(self.errors or self.findings)

    @property
    def line_messages(self) -> list[LineMessage]:
        """The findings' lines are out of date while the text does not load."""
        if self.errors:
            return [LineMessage(e.place, Severity.ERROR, e.message) for e in self.errors if e.place]
        return [LineMessage(f.place, f.severity, f.message) for f in self.findings or () if f.place]

    def update(self, reading: LoadResult) -> None:
        self.errors = reading.errors
        if reading.domain is not None:
            work = partial(_findings, reading)
            self._host.jobs.start(_JOB, work, self._show, self._host.show_error, after=[LAYOUT_JOB])

    def _show(self, findings: tuple[Finding, ...]) -> None:
        self.findings, self.by_node = findings, group_by_node(findings)


def group_by_node(findings: Iterable[Finding]) -> dict[GraphNode, list[Finding]]:
    found: dict[GraphNode, list[Finding]] = {}
    for finding in findings:
        if node := node_of(finding):
            found.setdefault(node, []).append(finding)
    return found


def node_of(finding: Finding) -> GraphNode | None:
    return (
        GraphNode(NodeKind(finding.kind), finding.subject)
        if finding.kind in set(NodeKind)
        else None
    )


def _check_afresh(source: DomainSource, drafts: Mapping[str, str]) -> Sequence[Finding]:
    domain = load_source(source, drafts).domain
    return () if domain is None else check(domain)


def _findings(reading: LoadResult, cancelled: CancelToken) -> Iterator[tuple[Finding, ...]]:
    """Another process reads a large domain for itself, unless that would run its code again."""
    source, domain = reading.source, reading.domain
    assert domain is not None
    if len(domain.actions) > _MOST_CHECKED_HERE and not source.runs_code:
        found = run_in_process(partial(_check_afresh, source, reading.drafts), cancelled)
    else:
        found = check(domain, cancelled=cancelled)
    yield tuple(found)


class LiveDiagnostics(NamedTuple):
    errors: tuple[Finding, ...]
    warnings: tuple[Finding, ...]
    by_node: Mapping[GraphNode, list[Finding]]
    """Errors first."""


NO_DIAGNOSTICS: Final = LiveDiagnostics((), (), {})


def check_live_domain(domain: Domain, cancelled: CancelToken) -> Iterator[LiveDiagnostics]:
    """A job. Each domain is checked once, however often the user turns to its agents."""

    def make() -> LiveDiagnostics:
        findings = check(domain, cancelled=cancelled)
        errors = tuple(each for each in findings if each.severity is Severity.ERROR)
        warnings = tuple(each for each in findings if each.severity is not Severity.ERROR)
        return LiveDiagnostics(errors, warnings, group_by_node(findings))

    yield cache_of(make, domain).get_or_create((), make)

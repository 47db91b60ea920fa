"""The problems in a domain: why its text does not load, and what the checks find in it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Final, NamedTuple

from goap.analysis.checks import Finding, Severity, check
from goap.analysis.graph.model import GraphNode, NodeKind
from goap.errors import Place, Problem, plain_message
from goap.model.cache import cache_of, drop_cached_results
from goap.model.domain import Domain
from studio.models.jobs import LAYOUT_JOB, TUNING_JOBS, CancelToken, run_in_process
from studio.models.notifier import Notifier
from studio.models.source import DomainSource, LoadResult, load_source

_JOB: Final = "Checking"
_MAX_ACTIONS_IN_THREAD: Final = 60
"""A larger domain is checked in a child process: checking it takes longer than starting one."""


class LineMessage(NamedTuple):
    """An error or a finding, to be shown beside its line in the editor."""

    place: Place
    severity: Severity
    problem: Problem | Finding

    @property
    def message(self) -> str:
        return plain_message(self.problem.message)


class LiveDiagnostics(NamedTuple):
    """The errors and warnings that the checks found in the domain that a game reported."""

    errors: tuple[Finding, ...]
    warnings: tuple[Finding, ...]
    by_node: Mapping[GraphNode, list[Finding]]
    """The findings about each fact, action and goal, errors first."""


class SoakResult(NamedTuple):
    """The findings of a soak, and the version of the domain that it ran."""

    domain: Domain
    findings: tuple[Finding, ...]


NO_DIAGNOSTICS: Final = LiveDiagnostics((), (), {})


class Diagnostics:
    """The problems of an open document: its load errors, and what the domain checks found."""

    def __init__(self, notifier: Notifier) -> None:
        self._notifier = notifier
        self.errors: tuple[Problem, ...] = ()
        self.findings: tuple[Finding, ...] | None = None
        """The findings in the last version that loaded, errors first. None until it is checked."""
        self.by_node: dict[GraphNode, list[Finding]] = {}
        self.soak: SoakResult | None = None
        """The latest soak. It stays through edits, until the next one."""
        self._unchecked: LoadResult | None = None

    @property
    def is_due(self) -> bool:
        """Whether the last version that loaded has yet to be checked."""
        return self._unchecked is not None

    @property
    def has_problems(self) -> bool:
        return bool(self.errors or self.findings or (self.soak and self.soak.findings))

    @property
    def line_messages(self) -> list[LineMessage]:
        """The messages to show in the editor: the load errors, or if none, the findings."""
        if self.errors:
            return [LineMessage(e.place, Severity.ERROR, e) for e in self.errors if e.place]
        return [LineMessage(f.place, f.severity, f) for f in self.findings or () if f.place]

    def update(self, loaded: LoadResult) -> None:
        """Take the errors of a new load. If it has a domain, that is then due to be checked."""
        self.errors = loaded.errors
        if loaded.domain is not None:
            self._unchecked = loaded

    def check(self, job: str = _JOB) -> None:
        """Start checking the domain, if that is due. The document in view is checked first."""
        if (loaded := self._unchecked) is None:
            return

        def on_checked(findings: tuple[Finding, ...]) -> None:
            self.findings, self.by_node = findings, group_by_node(findings)
            self._unchecked = None if self._unchecked is loaded else self._unchecked

        def on_failed(error: str) -> None:
            self._unchecked = None
            self._notifier.show_error(error)

        first = {LAYOUT_JOB, *TUNING_JOBS, _JOB} - {job}
        work = partial(_check_document, loaded)
        self._notifier.jobs.start(job, work, on_checked, on_failed, after=first)


def is_error(problem: Problem | Finding) -> bool:
    return isinstance(problem, Problem) or problem.severity is Severity.ERROR


def group_by_node(findings: Iterable[Finding]) -> dict[GraphNode, list[Finding]]:
    found: dict[GraphNode, list[Finding]] = {}
    for finding in findings:
        if node := node_of(finding):
            found.setdefault(node, []).append(finding)
    return found


def node_of(finding: Finding) -> GraphNode | None:
    """Return the fact, action or goal that a finding is about, or None for anything else."""
    is_node = finding.kind in set(NodeKind)
    return GraphNode(NodeKind(finding.kind), finding.subject) if is_node else None


def check_live_domain(domain: Domain, cancelled: CancelToken) -> Iterator[LiveDiagnostics]:
    """Yield one object with all the findings in a game's domain. It is cached for each domain."""

    def make() -> LiveDiagnostics:
        # The history keeps every version, so what the check compiles is left on a copy.
        copy = replace(domain)
        try:
            findings = check(copy, cancelled=cancelled)
        finally:
            drop_cached_results(copy)
        errors = tuple(each for each in findings if each.severity is Severity.ERROR)
        warnings = tuple(each for each in findings if each.severity is not Severity.ERROR)
        return LiveDiagnostics(errors, warnings, group_by_node(findings))

    yield cache_of(make, domain).get_or_create((), make)


def _load_and_check(source: DomainSource, drafts: Mapping[str, str]) -> Sequence[Finding]:
    domain = load_source(source, drafts).domain
    return () if domain is None else check(domain)


def _check_document(loaded: LoadResult, cancelled: CancelToken) -> Iterator[tuple[Finding, ...]]:
    """Yield one tuple of all findings. A large domain, unless Python, is checked in a process."""
    source, domain = loaded.source, loaded.domain
    assert domain is not None
    if len(domain.actions) > _MAX_ACTIONS_IN_THREAD and not source.runs_code:
        found = run_in_process(partial(_load_and_check, source, loaded.drafts), cancelled)
    else:
        found = check(domain, cancelled=cancelled)
    yield tuple(found)

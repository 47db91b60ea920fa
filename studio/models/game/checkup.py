"""What the checker finds in a game's own domain, whether or not its file is open."""

from collections.abc import Iterator, Mapping
from typing import Final, NamedTuple

from goap.analysis.checks import Finding, Severity, check
from goap.analysis.graph import Node
from goap.model.domain import Domain
from studio.models.jobs import Cancelled
from studio.models.review import by_node


class Checkup(NamedTuple):
    errors: tuple[Finding, ...]
    warnings: tuple[Finding, ...]
    by_node: Mapping[Node, list[Finding]]
    """Errors first."""


UNCHECKED: Final = Checkup((), (), {})


def checked(domain: Domain, cancelled: Cancelled) -> Iterator[Checkup]:
    """A job. Each domain is checked once, however often the user turns to its agents."""

    def make() -> Checkup:
        findings = check(domain, cancelled=cancelled)
        errors = tuple(each for each in findings if each.severity is Severity.ERROR)
        warnings = tuple(each for each in findings if each.severity is not Severity.ERROR)
        return Checkup(errors, warnings, by_node(findings))

    yield domain.memo.keep(Checkup, make)

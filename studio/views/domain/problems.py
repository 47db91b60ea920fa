"""A click on a problem selects its subject, or goes to its line; some offer their state."""

from collections.abc import Hashable, Iterator
from typing import Final, NamedTuple

from goap.analysis.checks import Finding, Severity
from goap.analysis.notation import format_symbols
from goap.errors import Place
from goap.search.result import format_count
from studio.models.diagnostics import node_of
from studio.models.notifier import Topic
from studio.models.rows import ColourRole, PanelRow, RowStyle, heading, note, place_text
from studio.models.session import Page, Session
from studio.widgets.view import RowListView

_MOST_LISTED: Final = 100


class _StateOf(NamedTuple):
    finding: Finding


class ProblemsView(RowListView):
    depends_on = Topic.MOMENT | Topic.SELECTION

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Problems")

    def inputs(self) -> object:
        review = self.session.document.diagnostics if self.session.document else None
        return review and (review.errors, review.findings)

    def rows(self) -> list[PanelRow]:
        if self.session.document is None:
            return []
        review = self.session.document.diagnostics
        if review.errors:
            rows = [heading("Does not load", format_count(len(review.errors), "error"))]
            for error in review.errors:
                rows += [_head("✗ error", error.place, error.place), note(error.message, "text")]
            return rows
        findings = review.findings or ()
        severities = [finding.severity for finding in findings]
        counts = (
            format_count(severities.count(each), each) for each in Severity if each in severities
        )
        rows = [row for finding in findings[:_MOST_LISTED] for row in _rows(finding)]
        if (more := len(findings) - _MOST_LISTED) > 0:
            rows.append(
                note(f"{more:,} more are on the graph and in the source; goap check lists all.")
            )
        return [heading("Problems", ", ".join(counts)), *rows]

    def choose(self, target: Hashable) -> None:
        session = self.session
        match target:
            case _StateOf(finding) if session.document is not None:
                state = dict(finding.state or {})
                session.document.what_if.update(scenario=None, mode=finding.mode, state=state)
            case Finding() if (
                node := node_of(target)
            ) and session.navigation.page is not Page.SOURCE:
                session.navigation.reveal(node)
            case Finding(place=place) | (Place() as place):
                session.navigation.show_source(place)


def _head(text: str, place: Place | None, target: Hashable, ink: ColourRole = "fails") -> PanelRow:
    return PanelRow(text, place_text(place), colour=ink, style=RowStyle.HEADING, target=target)


def _rows(finding: Finding) -> Iterator[PanelRow]:
    error = finding.severity is Severity.ERROR
    head = f"{'✗' if error else '!'} {finding.code}"
    yield _head(head, finding.place, finding, "fails" if error else "text")
    yield PanelRow(format_symbols(finding.message), style=RowStyle.NOTE, target=finding)
    sampled = " Found by sampling: a game may never be in this state." if finding.sampled else ""
    yield note(f"Try: {finding.advice}{sampled}")
    if finding.state is not None:
        yield PanelRow("Go to that state  ›", colour="selection", target=_StateOf(finding))

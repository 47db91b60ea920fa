"""The Problems panel: why the file does not load, or the findings of the checks and of a soak."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Final, NamedTuple

from goap.analysis.checks import Finding, Severity
from goap.analysis.graph.model import GraphNode
from goap.analysis.notation import format_symbols
from goap.editing.fixes import Fix
from goap.errors import Place, Problem, plain_message
from goap.formats.document import diff_domains
from goap.search.result import format_count
from studio.models.diagnostics import is_error, node_of
from studio.models.document import Document
from studio.models.notifier import Topic
from studio.models.rows import ColourRole, PanelRow, RowStyle, heading, note, place_text
from studio.models.session import Page, Session
from studio.models.soaking import open_run
from studio.widgets.view import RowListView

_MAX_LISTED: Final = 100
_UNFOLD: Final = "unfold"


class _GoToState(NamedTuple):
    """The click action of a row that sets the what-if to the state in which a problem occurs."""

    finding: Finding


class _OpenRun(NamedTuple):
    """The click action of a row that opens the run in which a problem occurs."""

    finding: Finding


class _Elsewhere(NamedTuple):
    """The click action of a row that switches to another domain, at the place of its problem."""

    document: Document
    place: Place | None


class ProblemsView(RowListView):
    """Lists the open document's problems. A click selects the subject, or goes to its line.

    In a short window it leaves its room to the form of a node that was selected elsewhere.
    """

    depends_on = Topic.MOMENT | Topic.SELECTION

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Problems")
        self._open_for: GraphNode | None = None
        """The selection that was made from this list, or for which the user unfolded it."""

    @property
    def is_folded(self) -> bool:
        node, document = self.session.navigation.selection, self.session.document
        has_errors = document and document.diagnostics.errors
        return self._fits_rows and node not in (None, self._open_for) and not has_errors

    def inputs(self) -> object:
        if (document := self.session.document) is None:
            return None
        found = document.diagnostics
        others = document.sharing, document.problems_elsewhere
        soak = found.soak and (found.soak, document.domain)
        return found.errors, found.findings, soak, others, self.is_folded

    def rows(self) -> list[PanelRow]:
        if (document := self.session.document) is None:
            return []
        others = [row for pair in document.problems_elsewhere.items() for row in _rows_of(*pair)]
        own = self._own_rows(document)
        if self.is_folded:
            titles = (r for r in (*others, *own) if r.style is RowStyle.HEADING and not r.payload)
            return [replace(row, value=f"{row.value} ▴", payload=_UNFOLD) for row in titles]
        return [*own, *others] if document.diagnostics.errors else [*others, *own]

    def _own_rows(self, document: Document) -> list[PanelRow]:
        diagnostics = document.diagnostics
        if diagnostics.errors:
            rows = [heading("Does not load", format_count(len(diagnostics.errors), "error"))]
            for error in diagnostics.errors:
                rows += [
                    _problem_heading("✗ error", error.place, error.place),
                    note(plain_message(error.message), "text"),
                    *self._fix_rows(error),
                ]
            return rows
        rows = self._section("Problems", diagnostics.findings or ())
        if (soak := diagnostics.soak) is None:
            return rows
        is_old = diff_domains(soak.domain, document.domain)
        title = "Soak, before your edits" if is_old else "Soak"
        return [*self._section(title, soak.findings), *rows]

    def _section(self, title: str, findings: Sequence[Finding]) -> list[PanelRow]:
        severities = [finding.severity for finding in findings]
        counts = (
            format_count(severities.count(each), each) for each in Severity if each in severities
        )
        listed = findings[:_MAX_LISTED]
        rows = [row for each in listed for row in (*_finding_rows(each), *self._fix_rows(each))]
        if (more := len(findings) - _MAX_LISTED) > 0:
            text = f"{more:,} more are on the graph and in the source; goap check lists all."
            rows.append(note(text))
        return [heading(title, ", ".join(counts)), *rows] if rows else []

    def choose(self, payload: Hashable) -> None:
        document, navigation = self.session.document, self.session.navigation
        match payload:
            case str():
                self._open_for = navigation.selection
                self.refresh()
            case Fix() if document is not None:
                document.fix(payload)
            case _Elsewhere(other, place):
                self.session.show_document(other)
                navigation.show_source(place)
            case _OpenRun(finding):
                open_run(self.session, finding)
            case _GoToState(finding) if document is not None:
                document.go_to_state_of(finding)
            case Finding() if (node := node_of(payload)) and navigation.page is not Page.SOURCE:
                self._open_for = node
                navigation.reveal(node)
            case Finding(place=place) | (Place() as place):
                navigation.show_source(place)

    def _fix_rows(self, problem: Problem | Finding) -> Iterator[PanelRow]:
        for fix in self.session.document.fixes_for(problem) if self.session.document else ():
            yield PanelRow(f"Fix: {fix.title}  ›", colour="selection", payload=fix)


def _problem_heading(
    text: str, place: Place | None, payload: Hashable, colour: ColourRole = "fails"
) -> PanelRow:
    return PanelRow(text, place_text(place), colour=colour, style=RowStyle.HEADING, payload=payload)


def _rows_of(other: Document, problems: list[Problem | Finding]) -> Iterator[PanelRow]:
    """Yield the problems of another domain that shares a file with the open one."""
    count = format_count(len(problems), "problem")
    yield heading(f"In {other.domain.name}", "does not load" if other.diagnostics.errors else count)
    for each in problems[:_MAX_LISTED]:
        payload = _Elsewhere(other, each.place)
        head = f"{'✗' if is_error(each) else '!'} {getattr(each, 'code', 'error')}"
        yield _problem_heading(head, each.place, payload, "fails" if is_error(each) else "text")
        yield PanelRow(plain_message(each.message), style=RowStyle.NOTE, payload=payload)


def _finding_rows(finding: Finding) -> Iterator[PanelRow]:
    error = finding.severity is Severity.ERROR
    head = f"{'✗' if error else '!'} {finding.code}"
    yield _problem_heading(head, finding.place, finding, "fails" if error else "text")
    if finding.t is not None:
        yield PanelRow("Open the run  ›", colour="selection", payload=_OpenRun(finding))
    yield PanelRow(format_symbols(finding.message), style=RowStyle.NOTE, payload=finding)
    sampled = " Found by sampling: a game may never be in this state." if finding.sampled else ""
    yield note(f"Try: {format_symbols(finding.advice)}{sampled}")
    if finding.state is not None and finding.t is None:
        yield PanelRow("Go to that state  ›", colour="selection", payload=_GoToState(finding))

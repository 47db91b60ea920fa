"""The Report page: findings and tables on a whole run, and the moments behind each figure."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Final, NamedTuple

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QWidget

from goap.analysis.graph.model import GraphNode, NodeKind
from goap.analysis.notation import format_short
from goap.model.domain import Domain
from goap.report.findings import ReportFinding
from goap.report.report import RunReport, Section
from goap.report.tables import ReportTable, format_number
from studio import theme
from studio.models.game import control
from studio.models.game.live import LiveModel, ReportFigure
from studio.models.jobs import REPORT_JOB
from studio.models.notifier import Topic
from studio.models.rows import PanelRow, RowStyle, heading, link, note, title
from studio.models.session import Session
from studio.models.wording import seconds
from studio.views.live.load_curves import LoadCurves
from studio.widgets.containers import ViewFrame, tool_button
from studio.widgets.row_list import RowList
from studio.widgets.text import text_width
from studio.widgets.view import View

_COLUMN_GAP: Final = 14
_FIRST_FINDINGS: Final = 8
_SERIOUS: Final = 0.5


class _Fold(NamedTuple):
    """What a click on a title opens or closes."""

    name: str


class _Visit(NamedTuple):
    """What a click on a moment goes to."""

    run: int
    agent: str
    t: float


class _AskWhy(NamedTuple):
    """What a click on a link to the Why page explains."""

    node: GraphNode | None


class ReportView(View):
    """Shows the report. Beside it are the chosen figure's links, or else the planning load."""

    depends_on = Topic.GAME | Topic.MOMENT

    def __init__(self, session: Session, tools: Sequence[QAction]) -> None:
        super().__init__(session, "Report")
        self.row_list, self.moments = RowList("Report"), RowList("Moments")
        self.curves = LoadCurves(session)
        self.row_list.chosen.connect(self._choose)
        self.moments.chosen.connect(self._choose)
        row = QHBoxLayout(page := QWidget())
        page.setObjectName("page")
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.row_list, stretch=2)
        row.addWidget(self.moments, stretch=1)
        row.addWidget(self.curves, stretch=1)
        self.view_frame = ViewFrame(page)
        self.view_frame.add_tools([*map(tool_button, tools)])
        self.column.addWidget(self.view_frame)
        self._toggled: frozenset[str] = frozenset()
        """The folds that the user has opened or closed."""
        self._inputs: object = None

    def refresh(self) -> None:
        if (live := self.session.live) is None:
            return
        if (report := live.report) is None:
            reading = f"Counting the events… {self.session.jobs.progress.get(REPORT_JOB, '')}"
            self.view_frame.show_message(live.report_error or reading)
            return
        self.view_frame.show_message("")
        figure = live.figure
        self.moments.setVisible(figure is not None)
        self.curves.setVisible(figure is None and len(report.runs) == 1)
        if self._inputs != (inputs := (report, figure, self._toggled)):
            self._inputs, rows = inputs, [*self._report_rows(report)]
            self.row_list.show_rows(rows, next((r.payload for r in rows if _has(r, figure)), None))
        if figure is not None:
            rows = [*_link_rows(figure, self.session.domain), *_moment_rows(figure, report, live)]
            self.moments.show_rows(rows, _Visit(0, live.agent or "", live.time))

    def _choose(self, payload: Hashable) -> None:
        session, live = self.session, self.session.live
        match payload:
            case _Fold(name):
                self._toggled ^= {name}
            case ReportFigure() if live and live.figure and payload.title == live.figure.title:
                live.figure = None
            case ReportFigure():
                control.show_figure(session, payload)
                self.moments.scrollToTop()
            case _Visit(0, agent, t):
                session.navigation.visit(agent, t)
            case _Visit(_, agent, t):
                control.visit_compared(session, agent, t)
            case _AskWhy(node):
                session.navigation.ask_why(node)
        self.refresh()

    def _report_rows(self, report: RunReport) -> Iterator[PanelRow]:
        for label, run in zip(report.run_labels, report.runs, strict=True):
            yield note(f"{label}: {run.name} · " * bool(label) + run.summary, "text")
        for name, findings in report.findings.items():
            yield heading(name)
            shown = findings if name in self._toggled else findings[:_FIRST_FINDINGS]
            yield from map(finding_row, shown)
            if (more := len(findings) - _FIRST_FINDINGS) > 0:
                text = "▴ Fewer" if name in self._toggled else f"▾ {more:,} more"
                yield PanelRow(text, colour="selection", payload=_Fold(name))
            elif not findings:
                yield note("None.")
        for section in report.sections:
            yield from self._section_rows(section)

    def _section_rows(self, section: Section) -> Iterator[PanelRow]:
        fold = _Fold(f"kind {section.kind}")
        is_open = fold.name not in self._toggled
        yield heading("")
        yield replace(
            title(f"{'▾' if is_open else '▸'} {section.kind}", section.summary), payload=fold
        )
        for table in section.tables if is_open else ():
            yield from _table_rows(section.kind, table)


def finding_row(finding: ReportFinding) -> PanelRow:
    text = f"{'⚠' if finding.severity >= _SERIOUS else '•'} {finding.text}"
    return replace(note(text, "text"), payload=ReportFigure.of(finding))


def _has(row: PanelRow, figure: ReportFigure | None) -> bool:
    """Return True if a row shows `figure`, perhaps with newer counts."""
    own = (each for each in (row.payload, *row.cells) if isinstance(each, ReportFigure))
    return figure is not None and any(each.title == figure.title for each in own)


def _table_rows(kind: str, table: ReportTable) -> Iterator[PanelRow]:
    texts = [
        [" | ".join(cell.text for cell in cells) for cells in row.columns] for row in table.rows
    ]
    widest = max(text_width(text, theme.font()) for text in {*table.columns, *chain(*texts)})
    width = round(widest) + _COLUMN_GAP
    yield replace(heading(table.title, "\t".join(table.columns)), column_width=width)
    for row, values in zip(table.rows, texts, strict=True):
        name = f"{kind}: {table.title} › {row.name}"
        figures = [
            ReportFigure(f"{name}: {column.lower()}", cells, kind, (row.subject,))
            for column, cells in zip(table.columns, row.columns, strict=True)
        ]
        payloads = [each if any(c.figure.count for c in each.cells) else None for each in figures]
        yield PanelRow(
            row.name,
            "\t".join(values),
            "text",
            style=RowStyle.ENTRY,
            payload=next(filter(None, payloads), figures[0]),
            cells=tuple(payloads),
            column_width=width,
            bar=next((own.share for own, *_ in row.columns if own.share is not None), 0.0),
        )


def _link_rows(figure: ReportFigure, domain: Domain | None) -> Iterator[PanelRow]:
    """Yield the figure's title, and links to the Why page for its goals and actions."""
    yield replace(note(figure.title, "text"), value="✕", payload=figure)
    if domain is None or not (nodes := control.figure_nodes(figure, domain)):
        yield link("Why this decision?", _AskWhy(None))
        return
    for node in nodes:
        if node.kind is NodeKind.GOAL:
            value = f"priority {format_short(domain.goals[node.name].priority)}"
        else:
            value = f"cost {format_short(domain.actions[node.name].cost)}"
        yield link(f"Ask about {node.name}", _AskWhy(node), value)


def _moment_rows(figure: ReportFigure, report: RunReport, live: LiveModel) -> Iterator[PanelRow]:
    for cell in figure.cells:
        examples = cell.figure.examples()
        label, order = report.run_labels[cell.run], "largest" if cell.unit else "latest"
        name = f"{label}: {order}" if label else order
        yield heading(name, f"{len(examples):,} of {cell.figure.count:,}")
        for example in examples:
            amount = f"{format_number(example.amount)}{' s' * (cell.unit == 's')}\t"
            is_kept = cell.run or example.t >= live.history.start
            yield PanelRow(
                example.agent,
                f"{amount * bool(cell.unit)}at {seconds(example.t)}",
                colour="text" if is_kept else "dim",
                style=RowStyle.ENTRY,
                payload=_Visit(cell.run, example.agent, example.t) if is_kept else None,
                column_width=76,
            )

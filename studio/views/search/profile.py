"""Three tables side by side: the actions, the facts, and what to change."""

from collections.abc import Iterator
from typing import Final

from PySide6.QtWidgets import QHBoxLayout

from goap.analysis.graph.model import GraphNode, NodeKind, declarations
from goap.explain.profile import MAX_PROFILED_NODES, SearchProfile
from goap.model.domain import Domain
from goap.search.result import format_count
from studio.models.notifier import Topic
from studio.models.rows import PanelRow, RowStyle, heading, note
from studio.models.session import Session
from studio.widgets.row_list import RowList
from studio.widgets.view import View

_PITCH, _LEAST_NAME = 72, 100
_LEAST_FACTOR: Final = 1.05


class ProfileView(View):
    depends_on = Topic.SEARCH

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Profile")
        self.action_list, self.fact_list = RowList("Nodes by action"), RowList("States by fact")
        self.advice_list = RowList("What to change")
        row = QHBoxLayout()
        self.column.addLayout(row)
        for sheet, share in ((self.action_list, 5), (self.fact_list, 3), (self.advice_list, 3)):
            sheet.chosen.connect(self._reveal)
            row.addWidget(sheet, stretch=share)
        self.action_list.setMinimumWidth(4 * _PITCH + _LEAST_NAME)
        self.fact_list.setMinimumWidth(2 * _PITCH + _LEAST_NAME)
        self._shown: SearchProfile | None = None

    def _reveal(self, node: GraphNode) -> None:
        domain = self.session.domain
        if domain is not None and node.name in declarations(domain, node.kind):
            self.session.navigation.reveal(node)

    def refresh(self) -> None:
        stepper = self.session.stepper
        at, problem = stepper.position, stepper.problem
        profile = stepper.stats.profile(problem, at.search) if at and problem else None
        tables: tuple[list[PanelRow], list[PanelRow], list[PanelRow]]
        if profile is None or problem is None:
            tables = [heading("Action"), note("Once the search has ended…")], [], []
        elif profile is not self._shown:
            advice = [heading("What to change"), *(note(n, "text") for n in profile.advice())]
            tables = [*_actions(profile)], [*_facts(profile, problem.domain)], advice
        else:
            return
        self._shown = profile
        for sheet, rows in zip(
            (self.action_list, self.fact_list, self.advice_list), tables, strict=True
        ):
            sheet.show_rows(rows)


def _header(text: str, *columns: str) -> PanelRow:
    return PanelRow(
        text.upper(), "\t".join(columns), colour="dim", style=RowStyle.HEADING, column_width=_PITCH
    )


def _entry(node: GraphNode, *cells: str) -> PanelRow:
    return PanelRow(
        node.name, "\t".join(cells), "text", style=RowStyle.ENTRY, target=node, column_width=_PITCH
    )


def _actions(profile: SearchProfile) -> Iterator[PanelRow]:
    yield _header("Action", "nodes", "share", "expanded", "in plan")
    for name, made, expanded, in_plan in profile.actions:
        cells = f"{made:,}", f"{made / profile.nodes:.0%}", f"{expanded:,}", str(in_plan or "–")
        yield _entry(GraphNode(NodeKind.ACTION, name), *cells)


def _facts(profile: SearchProfile, domain: Domain) -> Iterator[PanelRow]:
    yield _header("Fact", "values", "states")
    facts = [fact for fact in profile.facts if fact.fact in domain.facts]
    telling = [fact for fact in facts if fact.factor >= _LEAST_FACTOR]
    for name, values, factor, _ in telling:
        yield _entry(GraphNode(NodeKind.FACT, name), f"{values:,}", f"× {factor:.1f}")
    if tied := len(facts) - len(telling):
        yield note(
            f"Changing only along with others, and adding no states: {format_count(tied, 'fact')}."
        )
    if profile.nodes > MAX_PROFILED_NODES:
        yield note(f"Among the first {MAX_PROFILED_NODES:,} nodes.")

"""The search debugger's Profile tab: which actions and facts make a search large."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Final

from PySide6.QtWidgets import QHBoxLayout

from goap.analysis.graph.model import GraphNode, NodeKind, declarations
from goap.errors import plain_message
from goap.explain.profile import MAX_PROFILED_NODES, SearchProfile
from goap.search.result import format_count
from studio.models.notifier import Topic
from studio.models.rows import PanelRow, RowStyle, heading, note
from studio.models.session import Session
from studio.widgets.row_list import RowList
from studio.widgets.view import View

_COLUMN_WIDTH, _MIN_NAME_WIDTH = 72, 100
_MIN_FACTOR: Final = 1.05
"""A fact is listed only if it multiplies the number of states by at least this."""


class ProfileView(View):
    """Shows which actions and facts make the search large, and what to change in the domain."""

    depends_on = Topic.SEARCH

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Profile")
        self.action_list, self.fact_list = RowList("Nodes by action"), RowList("States by fact")
        self.advice_list = RowList("What to change")
        row = QHBoxLayout()
        self.column.addLayout(row)
        for row_list, share in ((self.action_list, 5), (self.fact_list, 3), (self.advice_list, 3)):
            row_list.chosen.connect(self._reveal)
            row.addWidget(row_list, stretch=share)
        self.action_list.setMinimumWidth(4 * _COLUMN_WIDTH + _MIN_NAME_WIDTH)
        self.fact_list.setMinimumWidth(2 * _COLUMN_WIDTH + _MIN_NAME_WIDTH)
        self._shown: SearchProfile | None = None

    def _reveal(self, node: GraphNode) -> None:
        domain = self.session.domain
        if domain is not None and node.name in declarations(domain, node.kind):
            self.session.navigation.reveal(node)

    def refresh(self) -> None:
        stepper = self.session.stepper
        position, problem = stepper.position, stepper.problem
        profile = stepper.stats.profile(problem, position.search) if position and problem else None
        if profile is None or problem is None:
            self.action_list.show_rows([heading("Action"), note("Waiting for the search to end…")])
            self.fact_list.show_rows([])
            self.advice_list.show_rows([])
        elif profile is not self._shown:
            self.action_list.show_rows([*_action_rows(profile)])
            self.fact_list.show_rows([*_fact_rows(profile)])
            advice = (note(plain_message(text), "text") for text in profile.advice())
            self.advice_list.show_rows([heading("What to change"), *advice])
        self._shown = profile


def _header(text: str, *columns: str) -> PanelRow:
    return replace(heading(text, "\t".join(columns)), column_width=_COLUMN_WIDTH)


def _entry(node: GraphNode, *cells: str) -> PanelRow:
    row = PanelRow(node.name, "\t".join(cells), "text", style=RowStyle.ENTRY, payload=node)
    return replace(row, column_width=_COLUMN_WIDTH)


def _action_rows(profile: SearchProfile) -> Iterator[PanelRow]:
    yield _header("Action", "nodes", "share", "expanded", "in plan")
    for name, generated, expanded, in_plan in profile.actions:
        share = f"{generated / profile.nodes:.0%}"
        cells = f"{generated:,}", share, f"{expanded:,}", str(in_plan or "–")
        yield _entry(GraphNode(NodeKind.ACTION, name), *cells)


def _fact_rows(profile: SearchProfile) -> Iterator[PanelRow]:
    yield _header("Fact", "values", "states")
    facts = profile.facts
    significant = [fact for fact in facts if fact.factor >= _MIN_FACTOR]
    for name, values, factor, *_ in significant:
        yield _entry(GraphNode(NodeKind.FACT, name), f"{values:,}", f"× {factor:.1f}")
    if dependent := len(facts) - len(significant):
        count = format_count(dependent, "fact")
        yield note(f"Not listed: {count}. A fact that changes only with others adds no states.")
    if profile.nodes > MAX_PROFILED_NODES:
        yield note(f"Among the first {MAX_PROFILED_NODES:,} nodes.")

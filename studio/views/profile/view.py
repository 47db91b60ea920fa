"""Three tables side by side: the actions, the facts, and what to change."""

from collections.abc import Iterator
from typing import Final

from PySide6.QtWidgets import QHBoxLayout

from goap.analysis.graph import Node, Role, declarations
from goap.explain.profile import NODES_LOOKED_AT, Profile
from goap.model.domain import Domain
from studio.models.rows import Row, Style, counted, heading, note
from studio.models.session import Session
from studio.widgets.sheet import Sheet
from studio.widgets.view import View

_PITCH, _LEAST_NAME = 72, 100
_LEAST_FACTOR: Final = 1.05


class ProfileView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Profile")
        self.actions_, self.facts = Sheet("Nodes by action"), Sheet("States by fact")
        self.advice = Sheet("What to change")
        row = QHBoxLayout()
        self.column.addLayout(row)
        for sheet, share in ((self.actions_, 5), (self.facts, 3), (self.advice, 3)):
            sheet.chosen.connect(self._reveal)
            row.addWidget(sheet, stretch=share)
        self.actions_.setMinimumWidth(4 * _PITCH + _LEAST_NAME)
        self.facts.setMinimumWidth(2 * _PITCH + _LEAST_NAME)
        self._shown: Profile | None = None

    def _reveal(self, node: Node) -> None:
        domain = self.session.domain
        if domain is not None and node.name in declarations(domain, node.role):
            self.session.reveal(node)

    def refresh(self) -> None:
        stepper = self.session.stepper
        at, problem = stepper.position, stepper.problem
        profile = stepper.study.profile(problem, at.search) if at and problem else None
        tables: tuple[list[Row], list[Row], list[Row]]
        if profile is None or problem is None:
            tables = [heading("Action"), note("Once the search has ended…")], [], []
        elif profile is not self._shown:
            advice = [heading("What to change"), *(note(n, "text") for n in profile.advice())]
            tables = [*_actions(profile)], [*_facts(profile, problem.domain)], advice
        else:
            return
        self._shown = profile
        for sheet, rows in zip((self.actions_, self.facts, self.advice), tables, strict=True):
            sheet.show_rows(rows)


def _header(text: str, *columns: str) -> Row:
    return Row(text.upper(), "\t".join(columns), ink="dim", style=Style.HEADING, pitch=_PITCH)


def _entry(node: Node, *cells: str) -> Row:
    return Row(node.name, "\t".join(cells), "text", style=Style.ENTRY, target=node, pitch=_PITCH)


def _actions(profile: Profile) -> Iterator[Row]:
    yield _header("Action", "nodes", "share", "expanded", "in plan")
    for name, made, expanded, in_plan in profile.actions:
        cells = f"{made:,}", f"{made / profile.nodes:.0%}", f"{expanded:,}", str(in_plan or "–")
        yield _entry(Node(Role.ACTION, name), *cells)


def _facts(profile: Profile, domain: Domain) -> Iterator[Row]:
    yield _header("Fact", "values", "states")
    facts = [fact for fact in profile.facts if fact.fact in domain.facts]
    telling = [fact for fact in facts if fact.factor >= _LEAST_FACTOR]
    for name, values, factor, _ in telling:
        yield _entry(Node(Role.FACT, name), f"{values:,}", f"× {factor:.1f}")
    if tied := len(facts) - len(telling):
        yield note(
            f"Changing only along with others, and adding no states: {counted(tied, 'fact')}."
        )
    if profile.nodes > NODES_LOOKED_AT:
        yield note(f"Among the first {NODES_LOOKED_AT:,} nodes.")

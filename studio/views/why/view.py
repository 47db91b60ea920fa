"""At the left why, at the right why not, and under both the graph that they speak of."""

from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any, Final

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QCompleter, QHBoxLayout, QLineEdit, QSplitter, QVBoxLayout, QWidget

from goap.analysis.graph import Node, Role
from goap.search.result import fold_steps
from studio import theme
from studio.models.aims import decision_row, node_for
from studio.models.deferred import Deferred
from studio.models.inquiry import Subject
from studio.models.rows import Row, heading, note
from studio.models.session import Session
from studio.views.why import answers
from studio.views.why.answers import About, TryCost, TryFacts, Unfold
from studio.widgets.sheet import Sheet
from studio.widgets.stage import Stage
from studio.widgets.view import View

_ANSWER_HEIGHT: Final = 40
_HEIGHT_FOR_BOTH: Final = 700
"""From here up the graph has its share, however long the answers are."""
_LEAST_GRAPH: Final = 260
_LINES_ABOVE_THE_ACTIONS: Final = 7


class WhyView(View):
    def __init__(self, session: Session, graph: QWidget) -> None:
        super().__init__(session, "Why")
        self.why, self.why_not = Sheet("Why"), Sheet("Why not this action")
        self.verdict = Sheet("Why not this plan")
        self.verdict.setFixedHeight(_ANSWER_HEIGHT)
        self.line = _StepsLine()
        self.line.returnPressed.connect(lambda: session.inquiry.compare(self.line.text()))
        label = Sheet("Question")
        label.show_rows([heading("Why not this plan?")])
        label.setFixedHeight(theme.ROW_HEIGHT + 14)
        label.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        inset = QHBoxLayout()
        inset.setContentsMargins(theme.MARGIN, 0, theme.MARGIN, 4)
        inset.addWidget(self.line)
        right = QVBoxLayout()
        right.addWidget(label)
        right.addLayout(inset)
        right.addWidget(self.verdict)
        right.addWidget(self.why_not, stretch=1)
        row = QHBoxLayout(page := QWidget())
        page.setObjectName("page")
        row.setContentsMargins(8, 0, 8, 0)
        row.setSpacing(0)
        row.addWidget(self.why, stretch=1)
        row.addSpacing(16)
        row.addLayout(right, stretch=1)
        rows = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=True, handleWidth=1)
        rows.setObjectName("why")
        for widget in (page, graph):
            rows.addWidget(widget)
        rows.setSizes([5800, 4200])
        self.stage = Stage(rows)
        self.column.addWidget(self.stage)
        self._rows, self._graph = rows, graph
        self._shown: object = None
        self._lines = 0
        self._every_goal = False
        self.why.chosen.connect(self._choose)
        self.why_not.chosen.connect(partial(self._choose, asking=True))

    def showEvent(self, event: QShowEvent) -> None:
        """It opens on the selected goal, or else on the plan's."""
        self.session.inquiry.goal = None
        super().showEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_the_height()

    def _share_the_height(self) -> None:
        """In a low window, the graph gets only what the answers would leave empty."""
        height, needed = self.height(), self._lines * theme.ROW_HEIGHT
        low, spare = height < _HEIGHT_FOR_BOTH, height - needed
        self._graph.setVisible(not low or spare >= _LEAST_GRAPH)
        if low and spare >= _LEAST_GRAPH:
            self._rows.setSizes([needed, spare])

    def refresh(self) -> None:
        moment, subject, inquiry = self.session.moment, self.session.subject, self.session.inquiry
        if moment is None or moment.choice is None:
            self.stage.say("Planning…" if self.session.chores else "No decision has been made yet.")
            return
        if subject is None:  # A change is being planned for, and the last answers may stay.
            return
        self.stage.say("")
        choice, selection = moment.choice, self.session.selection
        if selection is not None and selection.role is Role.GOAL:
            own = inquiry.goal and node_for(moment.domain, Role.GOAL, inquiry.goal) == selection
            row = decision_row(moment, selection)
            inquiry.goal = inquiry.goal if own else row and row.goal
        goal = inquiry.goal_in(choice)
        actions = len(moment.domain.actions) + _LINES_ABOVE_THE_ACTIONS
        if self._lines != (lines := max(answers.lines_needed(choice), actions)):
            self._lines = lines
            self._share_the_height()
        self.why.show_rows([*self._why(subject)], About(goal or ""))
        asked = Node(Role.ACTION, inquiry.action or "")
        self.why_not.show_rows([*self._why_not(subject)], asked)
        if self._shown != (now := (asked, len(self.why_not.rows))):
            self._shown = now
            self.why_not.bring_up(asked)
        compared = inquiry.answer_on_steps(subject)
        if compared is not None:
            self.verdict.show_rows([note(str(compared), "fails" if compared.fault else "text")])
        else:
            waiting = inquiry.steps.strip() and goal
            hint = note("Type actions in order, and press Enter.")
            self.verdict.show_rows([_pending(inquiry.comparison) if waiting else hint])
        self.line.offer([*moment.domain.actions], choice.plan.steps)

    def _why(self, subject: Subject) -> Iterator[Row]:
        (situation, choice, _), inquiry = subject, self.session.inquiry
        games, goal = self.session.games_moment, inquiry.goal_in(choice)
        games_choice = games.choice if games else None
        obstacles, everything = inquiry.obstacles(subject), self._every_goal
        yield from answers.goal_rows(choice, games_choice, goal, obstacles, everything=everything)
        if not situation.domain.goals:
            yield note("This domain has no goals yet. Write one under Source.")
        elif goal is None:
            yield note("No goal is both relevant and unmet. Click one to plan for it all the same.")
        elif account := inquiry.account_of(subject):
            yield from answers.account_rows(
                account, situation.domain, chosen=account.plan.goal == choice.plan.goal
            )
        else:
            yield _pending(inquiry.account)
        if situation.assumed:
            names = ", ".join(f"{name}()" for name in situation.assumed)
            yield note(f"Assumed, where the game’s answer was never recorded: {names}.", "changed")

    def _why_not(self, subject: Subject) -> Iterator[Row]:
        inquiry, domain = self.session.inquiry, subject.situation.domain
        yield heading("Why not this action?", "click one for more" if domain.actions else "")
        if not domain.actions:
            yield note("This domain has no actions yet.")
        goal = inquiry.goal_in(subject.choice)
        account = inquiry.account_of(subject)
        plan = account and account.plan
        used = dict.fromkeys(domain.action(step).name for step in (plan.steps if plan else ()))
        unused = [name for name in domain.actions if name not in used]
        known = inquiry.answers_on_actions(subject, unused) if account else {}
        for name in [*sorted(unused, key=lambda n: answers.closeness(known.get(n))), *used]:
            answer = known.get(name)
            said = "in the plan" if name in used else answers.verdict_of(answer) if answer else ""
            yield Row(name, said, target=Node(Role.ACTION, name))
            if name == inquiry.action and goal is not None:
                rows = answer and answers.why_not_rows(answer, domain.min_cost)
                yield from (row.indented() for row in rows or [_pending(inquiry.why_not)])

    def _choose(self, target: Hashable, *, asking: bool = False) -> None:
        session = self.session
        try_out = partial(session.try_out, on_the_decision=True)
        if isinstance(target, About):
            session.inquiry.goal, self._every_goal = target.goal, False
            session.select(session.domain and node_for(session.domain, Role.GOAL, target.goal))
        elif isinstance(target, Unfold):
            self._every_goal = target.everything
            self.refresh()
        elif isinstance(target, TryFacts):
            try_out(lambda trial: trial.set_facts(dict(target.values)))
        elif isinstance(target, TryCost):
            action = Node(Role.ACTION, target.action)
            try_out(lambda trial: trial.type_in(action, str(target.cost)))
        elif isinstance(target, Node):
            if asking:
                session.inquiry.action = target.name
            session.select(target)


def _pending(answer: Deferred[Any]) -> Row:
    return note(answer.problem, "fails") if answer.problem else note("Working it out…")


class _StepsLine(QLineEdit):
    """Completes the name after the last `>`."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("A sequence of actions")
        self._names: list[str] = []
        self._options = QStringListModel(self)
        completer = QCompleter(self._options, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.setCompleter(completer)
        self.textEdited.connect(self._complete)

    def offer(self, names: list[str], example: tuple[str, ...]) -> None:
        self._names = names
        self.setPlaceholderText(" > ".join([*map(str, fold_steps(example)[:4])] or names[:2]))

    def _complete(self, text: str) -> None:
        last = text.rpartition(">")[2].lstrip()
        before = text.removesuffix(last)
        self._options.setStringList([before + name for name in self._names] if last else [])

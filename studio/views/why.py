"""At the left why, at the right why not, and under both the graph that they speak of."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from functools import partial
from typing import Any, Final, NamedTuple

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QCompleter, QHBoxLayout, QLineEdit, QSplitter, QVBoxLayout, QWidget

from goap.analysis.graph.model import GraphNode, NodeKind
from goap.analysis.notation import format_short, format_symbols
from goap.explain.no_plan import NoPlan, StateFix, describe_limit
from goap.explain.obstacles import Obstacle, ObstacleCause
from goap.explain.steps import describe_purpose, fold_purposes
from goap.explain.why import explain_verdict
from goap.explain.why_not import WhyNot, WhyNotVerdict
from goap.expr.values import Value
from goap.history.moment import Choice
from goap.model.domain import Domain
from goap.search.decision import Verdict
from goap.search.result import (
    Plan,
    fold_steps,
    format_count,
    format_rounded,
    format_step_numbers,
    is_useful_bound,
)
from studio import theme
from studio.models.explanations import ExplainedDecision, GoalExplanation
from studio.models.jobs import BackgroundResult
from studio.models.notifier import Topic
from studio.models.rows import PanelRow, heading, note
from studio.models.session import Session
from studio.models.variants import decision_row, node_for
from studio.models.wording import cost_text, gap_text, goal_outcome_text, seconds, steps_text
from studio.widgets.containers import ViewFrame
from studio.widgets.row_list import RowList
from studio.widgets.view import View

# MERGED: Explanations, as rows.

_MOST_STEPS: Final = 200
_MOST_IN_A_LINE: Final = 8
_DEEPEST: Final = 10
_LINES_FOR_NO_PLAN: Final = 10
_MOST_GOALS: Final = 5
_PROMINENCE: Final = Verdict.CHOSEN, Verdict.NO_PLAN, Verdict.OUTSCORED, Verdict.PRUNED
_FOLDED: Final = {
    Verdict.NO_PLAN: "with no plan",
    Verdict.IRRELEVANT: "not relevant",
    Verdict.SATISFIED: "already met",
}
_VERDICTS: Final = {
    WhyNotVerdict.IN_PLAN: "in a plan as cheap",
    WhyNotVerdict.NO_PLAN_WITH: "in no plan",
    WhyNotVerdict.NO_GOAL: "no goal",
    WhyNotVerdict.LIMIT: "past a limit",
}


class About(NamedTuple):
    """As a row's target: ask about this goal."""

    goal: str


class Unfold(NamedTuple):
    """As a row's target: list every goal, or only the foremost."""

    everything: bool


class TryFacts(NamedTuple):
    values: tuple[tuple[str, Value], ...]


class TryCost(NamedTuple):
    action: str
    cost: float


def goal_rows(
    choice: Choice,
    games: Choice | None,
    asked: str | None,
    obstacles: Mapping[str, str],
    *,
    everything: bool,
) -> Iterator[PanelRow]:
    """`games` is the game's own choice, if `choice` is that or a what if on it."""
    decision = choice.decision
    when = f"as decided at {seconds(choice.t)}" if choice.reason else "click one to ask about it"
    yield heading("Why this goal?", when if decision.rows else "")
    rank = {verdict: at for at, verdict in enumerate(_PROMINENCE)}
    rows = sorted(decision.rows, key=lambda row: rank.get(row.verdict, len(rank)))
    foremost = sorted(rows, key=lambda row: row.goal != asked)[: _MOST_GOALS - 1]
    folds = len(rows) > _MOST_GOALS
    for row in (row for row in rows if everything or not folds or row in foremost):
        margin = games.margin_of(row.goal) if games else 0
        said = format_symbols(explain_verdict(decision, row, margin, obstacles.get(row.goal, "")))
        said = said.replace(" - ", " − ").replace(" = -", " = −")
        ink = goal_outcome_text(choice, row)[1]
        if wait := choice.wait_reason(row.goal):
            said, ink = f"no plan: {wait}", "text"
        yield PanelRow(row.goal, said, ink, target=About(row.goal))
    if folds:
        rest = Counter(_FOLDED.get(row.verdict, "outscored") for row in rows if row not in foremost)
        said = ", ".join(f"{count:,} {verdict}" for verdict, count in rest.items())
        label, said = ("Show fewer", "") if everything else (f"Show {rest.total():,} more", said)
        yield PanelRow(label, said, colour="selection", target=Unfold(not everything))


def lines_needed(choice: Choice) -> int:
    """About how many rows the goals and their account take, before the account is known."""
    account = len(fold_steps(choice.plan.steps)) if choice.plan else _LINES_FOR_NO_PLAN
    return min(len(choice.decision.rows), _MOST_GOALS) + account + 3


def account_rows(account: GoalExplanation, domain: Domain, *, chosen: bool) -> Iterator[PanelRow]:
    plan = account.plan
    goal = plan.goal or ""
    if account.fault:
        said = f"The game’s plan does not run here: {format_symbols(account.fault)}. This is the studio’s."
        yield note(said, "changed")
    if account.no_plan is not None:
        yield heading("Why no plan?", goal)
        yield from _no_plan(account.no_plan, goal)
        return
    yield heading("Why this step?", f"{goal}, cost {format_rounded(plan.cost)}")
    if (gap := gap_text(plan)) and is_useful_bound(plan.cost, plan.bound):
        yield note(f"This plan is {gap}.")
    if plan.steps and not chosen:
        yield note(f"{goal} was not chosen. This is the plan that it would have had.", "changed")
    if not plan.steps:
        yield note(f"{plan}.")
    folds = fold_purposes(account.purposes)
    for fold, purpose in folds[:_MOST_STEPS]:
        said = format_symbols(describe_purpose(purpose, plan.steps, goal))
        node = node_for(domain, NodeKind.ACTION, purpose.action)
        yield PanelRow(f"{format_step_numbers(fold)}. {fold}", said, target=node)
    if len(folds) > _MOST_STEPS:
        yield note(f"and {len(folds) - _MOST_STEPS:,} more")


def verdict_of(answer: WhyNot) -> str:
    """In a few words."""
    if answer.verdict is WhyNotVerdict.UNPROVED:
        return f"the best found costs {format_rounded(answer.cost_with)}; not proved"
    if answer.verdict in (WhyNotVerdict.DEARER, WhyNotVerdict.TIED):
        limit = answer.break_even
        wins = "" if limit is None else f"; it wins at under {format_rounded(limit)}"
        best = (
            "its best plan" if answer.plan_with and answer.plan_with.optimal else "the best found"
        )
        return f"{best} costs {format_rounded(answer.cost_with)}{wins}"
    if answer.is_redundant:
        return "its effects hold already"
    if obstacle := answer.obstacle:
        return f"cannot run: needs {_needs(obstacle)}"
    return answer.detail.partition(": ")[0] or _VERDICTS[answer.verdict]


def closeness(answer: WhyNot | None) -> tuple[bool, bool, float]:
    """Sorts first the actions that another cost would let win, and those that can never run."""
    if answer is None:
        return True, True, math.inf
    return answer.break_even is None, answer.verdict is WhyNotVerdict.DEARER, answer.cost_with or 0


def why_not_rows(answer: WhyNot, least_cost: float) -> Iterator[PanelRow]:
    yield note(answer.summary, "holds" if answer.verdict is WhyNotVerdict.IN_PLAN else "text")
    if answer.obstacle:
        yield from _obstacle(answer.obstacle, "It")
    if answer.plan_with:
        best = "The cheapest plan" if answer.is_cheapest else "The best plan found"
        yield PanelRow(f"{best} with it", cost_text(answer.plan_with), "text")
        yield note(_steps(answer.plan_with), indent=1)
    if (limit := answer.break_even) is not None:
        yield PanelRow("It wins while it costs less than", format_rounded(limit), "text")
        if answer.verdict is not WhyNotVerdict.IN_PLAN:
            cost = max(round(limit - min(limit / 10, 1), 2), least_cost)
            said = f"Try it at cost {format_rounded(cost)}"
            yield PanelRow(said, "›", "selection", "selection", target=TryCost(answer.action, cost))


def _no_plan(answer: NoPlan, goal: str) -> Iterator[PanelRow]:
    if answer.limit_reached:
        yield from (note(line, "text") for line in describe_limit(answer.limit_reached))
    if answer.obstacle:
        yield from _obstacle(answer.obstacle, goal)
    yield heading("The closest it gets")
    steps = answer.closest.steps
    yield note(steps_text(steps) if steps else "The start itself.", "text")
    yield from (
        PanelRow(format_short(term), "✗ still wanted", "fails") for term in answer.closest.unmet
    )
    yield heading("What would give a plan", "click one to try it" if answer.fixes else "")
    yield from map(_fix, answer.fixes)
    if not answer.fixes:
        yield note("No change to three facts or fewer was found.")


def _obstacle(obstacle: Obstacle, subject: str, indent: int = 0) -> Iterator[PanelRow]:
    """A link of the chain speaks for itself, so only its ends say their cause."""
    if obstacle.conditions:
        cause: str = "" if obstacle.cause is ObstacleCause.BLOCKED else obstacle.cause
        said = ": ".join(filter(None, (cause, obstacle.detail)))
    else:
        cause = said = obstacle.detail
    text = f"{subject} needs {_needs(obstacle)}"
    yield PanelRow(text, f"✗ {said}" if cause else said, "fails" if cause else "dim", indent=indent)
    for action, below in obstacle.providers:
        if below:
            yield from _obstacle(below, action, min(indent + 1, _DEEPEST))
        else:
            yield PanelRow(action, "may run", indent=min(indent + 1, _DEEPEST))


def _needs(obstacle: Obstacle) -> str:
    return " and ".join(map(format_short, obstacle.conditions)) or obstacle.cause


def _fix(fix: StateFix) -> PanelRow:
    outcome = f"{_steps(fix.plan)}, {cost_text(fix.plan)}"
    said = outcome if fix.plan.steps else "grants the goal"
    return PanelRow(str(fix), said, colour="selection", target=TryFacts(tuple(fix.changes.items())))


def _steps(plan: Plan) -> str:
    long = len(fold_steps(plan.steps)) > _MOST_IN_A_LINE
    return format_count(len(plan.steps), "step") if long else steps_text(plan.steps)


_ANSWER_HEIGHT: Final = 40
_HEIGHT_FOR_BOTH: Final = 700
"""From here up the graph has its share, however long the answers are."""
_LEAST_GRAPH: Final = 260
_LINES_ABOVE_THE_ACTIONS: Final = 7


class WhyView(View):
    depends_on = Topic.MOMENT | Topic.SELECTION

    def __init__(self, session: Session, graph: QWidget) -> None:
        super().__init__(session, "Why")
        self.why, self.why_not = RowList("Why"), RowList("Why not this action")
        self.verdict = RowList("Why not this plan")
        self.verdict.setFixedHeight(_ANSWER_HEIGHT)
        self.line = _StepsLine()
        self.line.returnPressed.connect(lambda: session.explanations.set_steps(self.line.text()))
        label = RowList("Question")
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
        self.view_frame = ViewFrame(rows)
        self.column.addWidget(self.view_frame)
        self._rows, self._graph = rows, graph
        self._shown: object = None
        self._lines = 0
        self._every_goal = False
        self.why.chosen.connect(self._choose)
        self.why_not.chosen.connect(partial(self._choose, asking=True))

    def showEvent(self, event: QShowEvent) -> None:
        """It opens on the selected goal, or else on the plan's."""
        self.session.explanations.goal = None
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
        moment, subject, inquiry = (
            self.session.moment,
            self.session.decision,
            self.session.explanations,
        )
        if moment is None or moment.choice is None:
            self.view_frame.show_message(
                "Planning…" if self.session.jobs.blocking else "No decision has been made yet."
            )
            return
        if subject is None:  # A change is being planned for, and the last answers may stay.
            return
        self.view_frame.show_message("")
        choice, selection = moment.choice, self.session.navigation.selection
        if selection is not None and selection.kind is NodeKind.GOAL:
            own = inquiry.goal and node_for(moment.domain, NodeKind.GOAL, inquiry.goal) == selection
            row = decision_row(moment, selection)
            inquiry.goal = inquiry.goal if own else row and row.goal
        goal = inquiry.goal_to_explain(choice)
        actions = len(moment.domain.actions) + _LINES_ABOVE_THE_ACTIONS
        if self._lines != (lines := max(lines_needed(choice), actions)):
            self._lines = lines
            self._share_the_height()
        self.why.show_rows([*self._why(subject)], About(goal or ""))
        asked = GraphNode(NodeKind.ACTION, inquiry.action or "")
        self.why_not.show_rows([*self._why_not(subject)], asked)
        if self._shown != (now := (asked, len(self.why_not.rows))):
            self._shown = now
            self.why_not.scroll_to_target(asked)
        compared = inquiry.explain_steps(subject)
        if compared is not None:
            self.verdict.show_rows([note(str(compared), "fails" if compared.fault else "text")])
        else:
            waiting = inquiry.steps.strip() and goal
            hint = note("Type actions in order, and press Enter.")
            self.verdict.show_rows([_pending(inquiry.comparison) if waiting else hint])
        self.line.offer([*moment.domain.actions], choice.plan.steps)

    def _why(self, subject: ExplainedDecision) -> Iterator[PanelRow]:
        (situation, choice, _), inquiry = subject, self.session.explanations
        games, goal = self.session.game_moment, inquiry.goal_to_explain(choice)
        games_choice = games.choice if games else None
        obstacles, everything = inquiry.obstacles(subject), self._every_goal
        yield from goal_rows(choice, games_choice, goal, obstacles, everything=everything)
        if not situation.domain.goals:
            yield note("This domain has no goals yet. Write one on the Source tab.")
        elif goal is None:
            yield note("No goal is both relevant and unmet. Click one to plan for it all the same.")
        elif account := inquiry.explain_goal(subject):
            yield from account_rows(
                account, situation.domain, chosen=account.plan.goal == choice.plan.goal
            )
        else:
            yield _pending(inquiry.goal_result)
        if situation.assumed:
            names = ", ".join(f"{name}()" for name in situation.assumed)
            yield note(f"Assumed, where the game’s answer was never recorded: {names}.", "changed")

    def _why_not(self, subject: ExplainedDecision) -> Iterator[PanelRow]:
        inquiry, domain = self.session.explanations, subject.problem.domain
        yield heading("Why not this action?", "click one for more" if domain.actions else "")
        if not domain.actions:
            yield note("This domain has no actions yet.")
        goal = inquiry.goal_to_explain(subject.choice)
        account = inquiry.explain_goal(subject)
        plan = account and account.plan
        used = dict.fromkeys(domain.action(step).name for step in (plan.steps if plan else ()))
        unused = [name for name in domain.actions if name not in used]
        known = inquiry.explain_actions(subject, unused) if account else {}
        for name in [*sorted(unused, key=lambda n: closeness(known.get(n))), *used]:
            answer = known.get(name)
            said = "in the plan" if name in used else verdict_of(answer) if answer else ""
            yield PanelRow(name, said, target=GraphNode(NodeKind.ACTION, name))
            if name == inquiry.action and goal is not None:
                rows = answer and why_not_rows(answer, domain.min_cost)
                yield from (row.indented() for row in rows or [_pending(inquiry.why_not)])

    def _choose(self, target: Hashable, *, asking: bool = False) -> None:
        session = self.session
        try_out = partial(session.change_what_if, on_the_decision=True)
        if isinstance(target, About):
            session.explanations.goal, self._every_goal = target.goal, False
            session.navigation.select(
                session.domain and node_for(session.domain, NodeKind.GOAL, target.goal)
            )
        elif isinstance(target, Unfold):
            self._every_goal = target.everything
            self.refresh()
        elif isinstance(target, TryFacts):
            try_out(lambda trial: trial.set_facts(dict(target.values)))
        elif isinstance(target, TryCost):
            action = GraphNode(NodeKind.ACTION, target.action)
            try_out(lambda trial: trial.set_from_text(action, str(target.cost)))
        elif isinstance(target, GraphNode):
            if asking:
                session.explanations.action = target.name
            session.navigation.select(target)


def _pending(answer: BackgroundResult[Any]) -> PanelRow:
    return note(answer.error, "fails") if answer.error else note("Working it out…")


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

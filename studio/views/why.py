"""The Why page: why this goal and these steps, and why not another action or plan."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from functools import partial
from typing import Any, Final, NamedTuple

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QCompleter, QHBoxLayout, QLineEdit, QSplitter, QVBoxLayout, QWidget

from goap.analysis.graph.model import GraphNode, NodeKind
from goap.analysis.graph.schemas import schemas_of
from goap.analysis.notation import format_short, format_symbols
from goap.errors import plain_message
from goap.explain.no_plan import NoPlan, StateFix, describe_limit
from goap.explain.obstacles import Obstacle, ObstacleCause
from goap.explain.steps import describe_purpose, fold_purposes, parse_steps
from goap.explain.why import explain_verdict
from goap.explain.why_not import WhyNot, WhyNotVerdict
from goap.expr.values import Value
from goap.history.moment import Choice, Moment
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
from studio.models.rows import PanelRow, heading, link, note
from studio.models.session import Session
from studio.models.tuning import tune_to_wish
from studio.models.variants import decision_row, node_for
from studio.models.wording import cost_text, gap_text, goal_outcome_text, seconds, steps_text
from studio.widgets.containers import ViewFrame
from studio.widgets.row_list import RowList
from studio.widgets.view import View

_MAX_STEPS: Final = 200
_MAX_STEPS_IN_LINE: Final = 8
_MAX_INDENT: Final = 10
_LINES_FOR_NO_PLAN: Final = 10
_LINES_FOR_OTHER_TARGETS: Final = 4
_MAX_GOALS: Final = 5
_ANSWER_HEIGHT: Final = 2 * theme.ROW_HEIGHT + 6
_HEIGHT_FOR_BOTH: Final = 700
"""A view at least this tall always shows the graph, however long the answers are."""
_MIN_GRAPH_HEIGHT: Final = 260
_LINES_ABOVE_ACTIONS: Final = 7
_VERDICT_ORDER: Final = Verdict.CHOSEN, Verdict.NO_PLAN, Verdict.OUTSCORED, Verdict.PRUNED
_HIDDEN_GOAL_TEXTS: Final = {
    Verdict.NO_PLAN: "with no plan",
    Verdict.IRRELEVANT: "not relevant",
    Verdict.SATISFIED: "already met",
}
_WHY_NOT_TEXTS: Final = {
    WhyNotVerdict.IN_PLAN: "in an equally cheap plan",
    WhyNotVerdict.NO_PLAN_WITH: "in no plan",
    WhyNotVerdict.NO_GOAL: "no goal",
    WhyNotVerdict.LIMIT: "search limit reached",
}


class _AskAboutGoal(NamedTuple):
    """The click action of a row that explains another goal."""

    goal: str


class _ShowAllGoals(NamedTuple):
    """The click action of a row that switches between listing all goals and only the first few."""

    show_all: bool


class _OpenStep(NamedTuple):
    """The click action of a row that selects a step's action, and lists its other candidates."""

    position: int
    node: GraphNode


class _TryFacts(NamedTuple):
    """The click action of a row that sets facts in the what-if."""

    values: tuple[tuple[str, Value], ...]


class _TryCost(NamedTuple):
    """The click action of a row that sets an action's cost in the what-if."""

    action: str
    cost: float


class _MakeItWin(NamedTuple):
    """The click action of a row that tunes costs and priorities, so that a goal or a plan wins."""

    goal: str
    typed_steps: str = ""


class WhyView(View):
    """Explains the decision on the left and the alternatives on the right, above the graph."""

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
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=True, handleWidth=1)
        splitter.setObjectName("why")
        for widget in (page, graph):
            splitter.addWidget(widget)
        splitter.setSizes([5800, 4200])
        self.view_frame = ViewFrame(splitter)
        self.column.addWidget(self.view_frame)
        self._splitter, self._graph = splitter, graph
        self._scrolled_for: object = None
        self._lines = 0
        self._show_all_goals = False
        self._opened_step: int | None = None
        """The step whose other targets are listed; None for the first that has any."""
        self.why.chosen.connect(self._choose)
        self.verdict.chosen.connect(self._choose)
        self.why_not.chosen.connect(partial(self._choose, asks_why_not=True))

    def showEvent(self, event: QShowEvent) -> None:
        """Start with the selected goal, or else with the chosen one."""
        self.session.explanations.goal = None
        super().showEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_height()

    def _share_height(self) -> None:
        """In a short window, give the graph only the height that the answers do not need."""
        height, needed = self.height(), self._lines * theme.ROW_HEIGHT
        is_short, spare = height < _HEIGHT_FOR_BOTH, height - needed
        self._graph.setVisible(not is_short or spare >= _MIN_GRAPH_HEIGHT)
        if is_short and spare >= _MIN_GRAPH_HEIGHT:
            self._splitter.setSizes([needed, spare])

    def refresh(self) -> None:
        session, explanations = self.session, self.session.explanations
        moment, decision = session.moment, session.decision
        if moment is None or (choice := moment.choice) is None:
            message = "Planning…" if session.jobs.blocking else "No decision has been made yet."
            self.view_frame.show_message(message)
            return
        if step := next(filter(moment.is_procedural, choice.plan.steps), None):
            self.view_frame.show_message(f"Only the game knows what {step} needs and does.")
            return
        if decision is None:  # A new plan is on its way. The old answers stay until then.
            return
        self.view_frame.show_message("")
        self._follow_selected_goal(moment)
        goal = explanations.goal_to_explain(choice)
        if self._lines != (lines := _estimate_lines(choice, moment.domain)):
            self._lines = lines
            self._share_height()
        self.why.show_rows([*self._why_rows(decision)], _AskAboutGoal(goal or ""))
        asked = _action(explanations.action or "")
        self.why_not.show_rows([*self._why_not_rows(decision)], asked)
        if self._scrolled_for != (key := (asked, [row.payload for row in self.why_not.rows])):
            self._scrolled_for = key
            self.why_not.scroll_to_payload(asked)
        if (comparison := explanations.explain_steps(decision)) is not None:
            rows = [note(plain_message(str(comparison)), "fails" if comparison.fault else "text")]
            if goal and not comparison.fault and (comparison.extra or goal != choice.plan.goal):
                rows.append(link("Make this plan win", _MakeItWin(goal, explanations.steps)))
            self.verdict.show_rows(rows)
        elif explanations.steps.strip() and goal:
            self.verdict.show_rows([_pending_row(explanations.comparison)])
        else:
            self.verdict.show_rows([note("Type actions in order, and press Enter.")])
        self.line.set_options(
            [*dict.fromkeys((*moment.domain.actions, *choice.plan.steps))], choice.plan.steps
        )

    def _follow_selected_goal(self, moment: Moment) -> None:
        """If a goal is selected, explain it, unless one of its variants is being explained."""
        selection, explanations = self.session.navigation.selection, self.session.explanations
        if selection is not None and selection.kind is NodeKind.GOAL:
            goal = explanations.goal
            if not goal or node_for(moment.domain, NodeKind.GOAL, goal) != selection:
                row = decision_row(moment, selection)
                explanations.goal = row and row.goal

    def _why_rows(self, decision: ExplainedDecision) -> Iterator[PanelRow]:
        (problem, choice, _), explanations = decision, self.session.explanations
        game, goal = self.session.game_moment, explanations.goal_to_explain(choice)
        game_choice, obstacles = game.choice if game else None, explanations.obstacles(decision)
        yield from _goal_rows(choice, game_choice, goal, obstacles, show_all=self._show_all_goals)
        if not problem.domain.goals:
            yield note("This domain has no goals yet. Add one on the Graph tab.")
        elif goal is None:
            yield note("No goal is both relevant and unmet. Click one to plan for it anyway.")
        elif explanation := explanations.explain_goal(decision):
            chosen = explanation.plan.goal == choice.plan.goal
            rivals = (r for r in choice.decision.rows if r.is_open and r.goal == goal)
            if not chosen and explanation.plan and any(rivals):
                yield link(f"Make {goal} win", _MakeItWin(goal))
            yield from _plan_rows(explanation, problem.domain, self._opened_step, chosen=chosen)
        else:
            yield _pending_row(explanations.goal_result)
        if problem.assumed:
            names = ", ".join(f"{name}()" for name in problem.assumed)
            yield note(f"Assumed, where the game’s answer was never recorded: {names}.", "changed")

    def _why_not_rows(self, decision: ExplainedDecision) -> Iterator[PanelRow]:
        (problem, choice, _), explanations = decision, self.session.explanations
        domain, goal = problem.domain, explanations.goal_to_explain(choice)
        yield heading("Why not this action?", "click one for more" if domain.actions else "")
        if not domain.actions:
            yield note("This domain has no actions yet.")
        explanation = explanations.explain_goal(decision)
        plan = explanation and explanation.plan
        used = dict.fromkeys(domain.action(step).name for step in (plan.steps if plan else ()))
        folded = self.session.graph_state.folded(schemas_of(domain).actions)
        hidden = {name for names in folded.values() for name in names} - {explanations.action}
        unused = [name for name in domain.actions if name not in used and name not in hidden]
        for schema, names in folded.items():
            if count := sum(name not in used for name in names):
                node = GraphNode(NodeKind.BUNDLE, schema)
                yield PanelRow(schema, f"{count:,} not in the plan", "dim", payload=node)
        answers = explanations.explain_actions(decision, unused) if explanation else {}
        for name in [*sorted(unused, key=lambda name: _why_not_order(answers.get(name))), *used]:
            answer = answers.get(name)
            text = "in the plan" if name in used else _why_not_summary(answer) if answer else ""
            yield PanelRow(name, text, payload=_action(name))
            if name == explanations.action and goal is not None:
                rows = answer and _why_not_details(answer, domain.min_cost)
                yield from (row.indented() for row in rows or [_pending_row(explanations.why_not)])

    def _choose(self, payload: Hashable, *, asks_why_not: bool = False) -> None:
        session, select = self.session, self.session.navigation.select
        change_what_if = partial(session.change_what_if, on_the_decision=True)
        match payload:
            case _AskAboutGoal(goal):
                session.explanations.goal, self._show_all_goals = goal, False
                select(session.domain and node_for(session.domain, NodeKind.GOAL, goal))
            case _ShowAllGoals(show_all):
                self._show_all_goals = show_all
                self.refresh()
            case _OpenStep(position, node):
                self._opened_step = position
                select(node)
                self.refresh()
            case _TryFacts(values):
                change_what_if(lambda what_if: what_if.set_facts(dict(values)))
            case _TryCost(action, cost):
                node = _action(action)
                change_what_if(lambda what_if: what_if.set_from_text(node, str(cost)))
            case _MakeItWin(goal, typed) if session.domain:
                steps = tuple(parse_steps(typed, session.domain)) if typed else None
                tune_to_wish(session, goal, steps)
            case GraphNode():
                if asks_why_not and payload.kind is NodeKind.ACTION:
                    session.explanations.action = payload.name
                select(payload)


class _StepsLine(QLineEdit):
    """A text field for a sequence of actions, which completes the name after the last `>`."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("A sequence of actions")
        self._names: list[str] = []
        self._options = QStringListModel(self)
        completer = QCompleter(self._options, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.setCompleter(completer)
        self.textEdited.connect(self._complete)

    def set_options(self, names: list[str], example: tuple[str, ...]) -> None:
        """Set the names to complete, and the steps to show as placeholder text."""
        self._names = names
        self.setPlaceholderText(" > ".join([*map(str, fold_steps(example)[:4])] or names[:2]))

    def _complete(self, text: str) -> None:
        last = text.rpartition(">")[2].lstrip()
        before = text.removesuffix(last)
        self._options.setStringList([before + name for name in self._names] if last else [])


def _goal_rows(
    choice: Choice,
    game_choice: Choice | None,
    asked: str | None,
    obstacles: Mapping[str, str],
    *,
    show_all: bool,
) -> Iterator[PanelRow]:
    """Yield the "Why this goal?" section. A long list is shortened, but keeps the goal `asked`.

    `game_choice` is the game's real decision, if `choice` is that decision or a what-if of it.
    """
    decision = choice.decision
    when = f"as decided at {seconds(choice.t)}" if choice.reason else "click one to ask about it"
    yield heading("Why this goal?", when if decision.rows else "")
    rank = {verdict: index for index, verdict in enumerate(_VERDICT_ORDER)}
    rows = sorted(decision.rows, key=lambda row: rank.get(row.verdict, len(rank)))
    first_rows = sorted(rows, key=lambda row: row.goal != asked)[: _MAX_GOALS - 1]
    is_long = len(rows) > _MAX_GOALS
    for row in (row for row in rows if show_all or not is_long or row in first_rows):
        margin = game_choice.margin_of(row.goal) if game_choice else 0
        text = format_symbols(explain_verdict(decision, row, margin, obstacles.get(row.goal, "")))
        text = text.replace(" - ", " − ").replace(" = -", " = −")
        colour = goal_outcome_text(choice, row)[1]
        if wait := choice.wait_reason(row.goal):
            text, colour = f"no plan: {wait}", "text"
        yield PanelRow(row.goal, text, colour, payload=_AskAboutGoal(row.goal))
    if is_long:
        hidden = (row.verdict for row in rows if row not in first_rows)
        rest = Counter(_HIDDEN_GOAL_TEXTS.get(verdict, "outscored") for verdict in hidden)
        text = ", ".join(f"{count:,} {verdict}" for verdict, count in rest.items())
        label, text = ("Show fewer", "") if show_all else (f"Show {rest.total():,} more", text)
        yield PanelRow(label, text, colour="selection", payload=_ShowAllGoals(not show_all))


def _estimate_lines(choice: Choice, domain: Domain) -> int:
    """Estimate the rows that the longer column needs, before its answers are computed."""
    steps = len(fold_steps(choice.plan.steps)) if choice.plan else _LINES_FOR_NO_PLAN
    if choice.plan and domain.has_targets:  # Their steps take two lines.
        steps = 2 * steps + _LINES_FOR_OTHER_TARGETS
    left = min(len(choice.decision.rows), _MAX_GOALS) + steps + 3
    return max(left, len(domain.actions) + _LINES_ABOVE_ACTIONS)


def _plan_rows(
    explanation: GoalExplanation, domain: Domain, opened: int | None, *, chosen: bool
) -> Iterator[PanelRow]:
    """Yield what each step of a goal's plan is for, or why the goal has no plan."""
    plan = explanation.plan
    goal = plan.goal or ""
    if explanation.fault:
        text = f"The game’s plan does not run here: {format_symbols(explanation.fault)}."
        yield note(f"{text} The studio’s own plan is shown instead.", "changed")
    if explanation.no_plan is not None:
        yield heading("Why no plan?", goal)
        yield from _no_plan_rows(explanation.no_plan, goal)
        return
    yield heading("Why this step?", f"{goal}, cost {format_rounded(plan.cost)}")
    if (gap := gap_text(plan)) and is_useful_bound(plan.cost, plan.bound):
        yield note(f"This plan is {gap}.")
    if plan.steps and not chosen:
        yield note(f"{goal} was not chosen. This is the plan that it would have had.", "changed")
    if not plan.steps:
        yield note(f"{plan}.")
    folds = fold_purposes(explanation.purposes)
    with_others = [fold.first for fold, purpose in folds if purpose.others]
    opened = opened if opened in with_others else next(iter(with_others), None)
    for fold, purpose in folds[:_MAX_STEPS]:
        text = format_symbols(describe_purpose(purpose, plan.steps, goal))
        node = node_for(domain, NodeKind.ACTION, purpose.action)
        payload = _OpenStep(fold.first, node) if node and purpose.others else node
        yield PanelRow(f"{format_step_numbers(fold)}. {fold}", text, payload=payload)
        for other in purpose.others if fold.first == opened else ():
            mark = "✗ " * (other.extra is None)
            yield PanelRow(
                f"Why not {other.name}?",
                mark + format_symbols(str(other)),
                "fails" if mark else "dim",
                indent=1,
            )
    if len(folds) > _MAX_STEPS:
        yield note(f"and {len(folds) - _MAX_STEPS:,} more")


def _why_not_summary(answer: WhyNot) -> str:
    """Say in a few words why the plan does not use an action."""
    if answer.verdict is WhyNotVerdict.UNPROVED:
        cost = format_rounded(answer.cost_with)
        return f"best plan found with it costs {cost}; a cheaper one may exist"
    if answer.verdict in (WhyNotVerdict.DEARER, WhyNotVerdict.TIED):
        limit = answer.break_even
        wins = "" if limit is None else f"; it wins if it costs under {format_rounded(limit)}"
        found = "" if answer.plan_with and answer.plan_with.optimal else " found"
        return f"best plan{found} with it costs {format_rounded(answer.cost_with)}{wins}"
    if answer.is_redundant:
        return "its effects hold already"
    if obstacle := answer.obstacle:
        if not obstacle.conditions and obstacle.cause in (
            ObstacleCause.NO_TARGET,
            ObstacleCause.HELD,
        ):
            return f"cannot run: {format_symbols(obstacle.detail)}"
        return f"cannot run: needs {_conditions_text(obstacle)}"
    return plain_message(answer.detail).partition(": ")[0] or _WHY_NOT_TEXTS[answer.verdict]


def _why_not_order(answer: WhyNot | None) -> tuple[bool, bool, float]:
    """Return a sort key: first actions that a lower cost would let win, then unusable ones."""
    if answer is None:
        return True, True, math.inf
    return answer.break_even is None, answer.verdict is WhyNotVerdict.DEARER, answer.cost_with or 0


def _why_not_details(answer: WhyNot, min_cost: float) -> Iterator[PanelRow]:
    """Yield the full answer to "Why not this action?", with a link to try a winning cost."""
    summary = format_symbols(answer.summary)
    yield note(summary, "holds" if answer.verdict is WhyNotVerdict.IN_PLAN else "text")
    if answer.obstacle:
        yield from _obstacle_rows(answer.obstacle, "It")
    if answer.plan_with:
        best = "The cheapest plan" if answer.is_cheapest else "The best plan found"
        yield PanelRow(f"{best} with it", cost_text(answer.plan_with), "text")
        yield note(_short_steps_text(answer.plan_with), indent=1)
    if answer.main_cost:
        name, cost = answer.main_cost
        yield link(f"{name} costs {format_rounded(cost)} of that", _action(name)).indented()
    if (limit := answer.break_even) is not None:
        yield PanelRow("It wins while it costs less than", format_rounded(limit), "text")
        if answer.verdict is not WhyNotVerdict.IN_PLAN:
            cost = max(round(limit - min(limit / 10, 1), 2), min_cost)
            yield link(f"Try it at cost {format_rounded(cost)}", _TryCost(answer.action, cost))


def _no_plan_rows(answer: NoPlan, goal: str) -> Iterator[PanelRow]:
    if answer.limit_reached:
        yield from (
            note(plain_message(line), "text") for line in describe_limit(answer.limit_reached)
        )
    if answer.obstacle:
        yield from _obstacle_rows(answer.obstacle, goal)
    yield heading("The closest it gets")
    steps = answer.closest.steps
    yield note(steps_text(steps) if steps else "The start state.", "text")
    yield from (
        PanelRow(format_short(term), "✗ still wanted", "fails") for term in answer.closest.unmet
    )
    yield heading("What would give a plan", "click one to try it" if answer.fixes else "")
    yield from map(_fix_row, answer.fixes)
    if not answer.fixes:
        yield note("No change to three facts or fewer was found.")


def _obstacle_rows(obstacle: Obstacle, subject: str, indent: int = 0) -> Iterator[PanelRow]:
    """Yield an unmet condition, and under it why each action that could meet it cannot run.

    The actions that may lack an effect come first. A click on an action's row selects it.
    """
    for action, why in () if indent else obstacle.all_suspects:
        yield link(f"Does {action} lack an effect?", _action(action))
        yield note(format_symbols(why), "text", 1)
    if obstacle.conditions:
        cause: str = "" if obstacle.cause is ObstacleCause.BLOCKED else obstacle.cause
        is_clear = obstacle.cause is ObstacleCause.HELD
        detail = obstacle.detail if is_clear else ": ".join(filter(None, (cause, obstacle.detail)))
    else:
        cause = detail = obstacle.detail
    is_forbidden = obstacle.cause is ObstacleCause.HELD and not obstacle.conditions
    text = (
        f"{subject} may not run"
        if is_forbidden
        else f"{subject} needs {_conditions_text(obstacle)}"
    )
    mark = f"✗ {format_symbols(detail)}" if cause else format_symbols(detail)
    node, deeper = (
        _action(subject) if indent else None,
        min(indent + 1, _MAX_INDENT),
    )
    yield PanelRow(text, mark, "fails" if cause else "dim", payload=node, indent=indent)
    for action, below in obstacle.providers:
        if below:
            yield from _obstacle_rows(below, action, deeper)
        else:
            yield PanelRow(action, "may run", payload=_action(action), indent=deeper)


def _action(name: str) -> GraphNode:
    return GraphNode(NodeKind.ACTION, name)


def _conditions_text(obstacle: Obstacle) -> str:
    return " and ".join(map(format_short, obstacle.conditions)) or obstacle.cause


def _fix_row(fix: StateFix) -> PanelRow:
    outcome = f"{_short_steps_text(fix.plan)}, {cost_text(fix.plan)}"
    text = outcome if fix.plan.steps else "meets the goal"
    return PanelRow(
        str(fix), text, colour="selection", payload=_TryFacts(tuple(fix.changes.items()))
    )


def _short_steps_text(plan: Plan) -> str:
    long = len(fold_steps(plan.steps)) > _MAX_STEPS_IN_LINE
    return format_count(len(plan.steps), "step") if long else steps_text(plan.steps)


def _pending_row(answer: BackgroundResult[Any]) -> PanelRow:
    """Return the row to show in place of an answer that is not ready, or that failed."""
    return note(plain_message(answer.error), "fails") if answer.error else note("Computing…")

"""The Decision panel: why the agent planned, how each goal scored, and how the plan changed."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Final

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from goap.agent.events import Reason
from goap.analysis.graph.model import GraphNode, NodeKind
from goap.analysis.notation import format_symbols
from goap.errors import plain_message
from goap.explain.decision_replay import ReplayedDecision
from goap.explain.excluded_actions import format_first_few
from goap.explain.oscillation import explain_drop
from goap.explain.why import cheaper_plan_note
from goap.history.moment import Choice, Moment
from goap.model.declarations import SelectionRule
from goap.search.decision import Verdict
from goap.search.result import format_rounded, is_useful_bound
from studio.models.document import PLANNING_JOB
from studio.models.game.live import LiveModel
from studio.models.notifier import Topic
from studio.models.rows import PanelRow, heading, note, section
from studio.models.session import Session
from studio.models.variants import node_for
from studio.models.wording import (
    assumption_text,
    cause_text,
    cost_text,
    gap_text,
    goal_outcome_text,
    is_failure,
    plan_change_lines,
    seconds,
    steps_text,
)
from studio.widgets.containers import button_row
from studio.widgets.view import RowListView

_RULES: Final = {
    SelectionRule.UTILITY: "priority − cost",
    SelectionRule.PRIORITY: "highest priority",
    SelectionRule.WEIGHTED: "lowest cost × weight",
}
_GOAL_DROPPED: Final = Reason.GOAL_NO_LONGER_VALID, Reason.HIGHER_PRIORITY_GOAL
_MAX_VARIANTS: Final = 3
"""A goal with more candidates lists only this many, the best first."""


class DecisionView(RowListView):
    """Lists the goals of the current decision with their scores, and notes on the decision."""

    depends_on = Topic.MOMENT | Topic.SELECTION | Topic.GAME

    def __init__(self, session: Session, game_commands: Sequence[QAction]) -> None:
        super().__init__(session, "Decision")
        self._buttons = QWidget()
        self._buttons.setLayout(button_row(*game_commands))
        self.column.addWidget(self._buttons)

    def refresh(self) -> None:
        super().refresh()
        self._buttons.setVisible(self.session.live is not None)

    def inputs(self) -> object:
        moment, live = self.session.moment, self.session.live
        return moment and (
            moment.choice,
            moment.stopped,
            self._limit_notes(),
            self._is_searching,
            self.session.explanations.obstacles(self.session.decision),
            live and (live.audit, _replayed_decision(live, moment)),
            live and live.has_outlasted_reload(moment),
        )

    def rows(self) -> list[PanelRow]:
        moment, live = self.session.moment, self.session.live
        if moment is None or (choice := moment.choice) is None:
            return [heading("Decision"), note("None yet.")]
        other = "the game’s" if live and moment.agent is None else "the last"
        obstacles = self.session.explanations.obstacles(self.session.decision)
        notes = self._limit_notes()
        if not any(text.startswith("`nearest`") for text in notes):
            notes = [*_unproved_notes(choice, is_searching=self._is_searching), *notes]
        return [
            *(_game_notices(live, moment) if live else ()),
            *_reason_rows(live, moment, choice),
            heading("Decision", choice.decision.rule or _RULES[choice.decision.selection]),
            *([*_goal_rows(moment, choice, obstacles)] or [note("There is no goal to choose.")]),
            *section("Limits", (note(plain_message(text), "text") for text in notes)),
            *section(
                f"Compared with {other} plan", (note(*row) for row in plan_change_lines(choice))
            ),
        ]

    @property
    def _is_searching(self) -> bool:
        return self.session.live is None and PLANNING_JOB in self.session.jobs.running

    def _limit_notes(self) -> list[str]:
        """Return notes on what the search's limits left out. There are none in a game."""
        decision = None if self.session.live else self.session.decision
        return self.session.explanations.notes(decision) if decision else []


def _replayed_decision(live: LiveModel, moment: Moment) -> ReplayedDecision | None:
    """Return the decision that the replay makes at this moment, if it differs from the game's."""
    if live.replay is None or moment.agent is None or moment.choice is None:
        return None
    return live.replay.changed.get((moment.agent, moment.choice.t))


def _game_notices(live: LiveModel, moment: Moment) -> Iterator[PanelRow]:
    """Yield rows on a stopped agent, assumed answers, a replay's result or a game's own planner."""
    if moment.stopped:
        yield from section("Stopped", [note("The game has stopped this agent.", "text")])
    if live.has_outlasted_reload(moment):
        text = "The plan was kept through an edit. The scores below are from before it."
        yield from section("Kept", [note(text, "changed")])
    if live.what_if is not None and live.what_if.assumed:
        yield from section("Assumed", [note(assumption_text(live.what_if.assumed), "changed")])
    if live.replay is not None and (replayed := _replayed_decision(live, moment)):
        after = replayed.after
        text = f"{after.goal}: {steps_text(after.steps)}" if after.steps else str(after)
        if replayed.keeps_plan:
            text = f"It would have kept its plan for {after.goal}."
        yield from section(f"With {live.replay.title}", [note(text, "changed")])
    if moment.planner and moment.agent is None:
        text = f"Only {moment.planner} knows which goal it would choose, so its goal is kept."
        if live.what_if is not None and live.what_if.game_moment.details.procedural:
            text += " What its code adds to procedural actions is left out."
        yield from section("The game’s own planner", [note(text, "changed")])
    elif moment.planner and (audit := live.audit) is not None:
        summary = note(audit.summary, "text" if audit.is_ok else "fails")
        yield from section("The game’s own planner", [summary, note(audit.notice)])


def _reason_rows(live: LiveModel | None, moment: Moment, choice: Choice) -> Iterator[PanelRow]:
    """Yield why the agent planned, and what made it drop its goal."""
    if choice.reason is not None:
        yield heading("Why it planned", f"at {seconds(choice.t)}")
        yield note(cause_text(choice), "fails" if is_failure(choice.reason) else "text")
    if live and moment.agent and choice.reason in _GOAL_DROPPED:
        cause = format_symbols(explain_drop(live.history, moment.agent, choice.t))
        yield from [note(cause, "text")] if cause else []


def _unproved_notes(choice: Choice, *, is_searching: bool) -> Iterator[str]:
    """Yield the reason why the chosen plan, or one that could beat it, may not be the cheapest."""
    decision = choice.decision
    rows = (row for row in decision.rows if row is decision.chosen or decision.could_win(row))
    if not (goals := [row.goal for row in rows if row.plan and gap_text(row.plan)]):
        return
    if is_searching:
        yield "This is the first plan found. The search for a cheaper one goes on."
    elif (offered := choice.candidates) and (offered.capped_actions or offered.capped_goals):
        yield "Only the nearest targets were tried. Others may give cheaper plans."
    else:
        yield f"The search did not prove its plan the cheapest for {format_first_few(goals)}."


def _goal_rows(moment: Moment, choice: Choice, obstacles: Mapping[str, str]) -> Iterator[PanelRow]:
    """Yield the rows of each goal: the chosen one first, then the others by verdict and score."""
    decision = choice.decision
    order = (Verdict.CHOSEN, Verdict.OUTSCORED, Verdict.PRUNED, Verdict.NO_PLAN)
    rank = {verdict: index for index, verdict in enumerate(order)}
    sign = 1 if decision.selection is SelectionRule.WEIGHTED else -1
    rows = sorted(
        decision.rows, key=lambda row: (rank.get(row.verdict, len(rank)), sign * (row.score or 0))
    )
    goals = [node_for(moment.domain, NodeKind.GOAL, row.goal) for row in rows]
    variants, seen = Counter(goals), Counter[GraphNode]()
    for goal, row in zip(goals, rows, strict=True):
        seen[goal] += 1
        if seen[goal] > _MAX_VARIANTS and variants[goal] > _MAX_VARIANTS + 1:
            if seen[goal] == _MAX_VARIANTS + 1:
                more = f"{variants[goal] - _MAX_VARIANTS:,} more"
                yield PanelRow(f"{goal.name}(…)", more, colour="dim", payload=goal)
            continue
        text, colour = goal_outcome_text(choice, row)
        if row.verdict is Verdict.CHOSEN:
            text = text if row.score is None else f"{text}  {row.verdict}"
        elif obstacle := obstacles.get(row.goal):
            text = f"{text}: {obstacle}"
        elif row.detail and row.plan is None:
            text = format_symbols(row.detail)
        yield PanelRow(row.goal, text, colour, payload=goal)
        if row.verdict is Verdict.CHOSEN and (plan := row.plan) and gap_text(plan):
            if is_useful_bound(plan.cost, plan.bound):
                yield note(cost_text(plan), indent=1)
        elif text := cheaper_plan_note(decision, row):
            yield note(text, indent=1)
        if row.score is not None and (margin := choice.margin_of(row.goal)):
            yield note(f"with the switch margin of {format_rounded(margin)}", indent=1)

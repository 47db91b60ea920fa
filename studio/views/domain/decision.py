"""The reason for a choice, how its plan differs from the last, and its table of goals."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Final

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from goap.agent.events import Reason
from goap.analysis.graph.model import NodeKind
from goap.analysis.notation import format_symbols
from goap.explain.decision_replay import ReplayedDecision
from goap.explain.oscillation import advice_on_own_step
from goap.explain.why import cheaper_plan_note
from goap.history.moment import Choice, Moment
from goap.model.declarations import SelectionRule
from goap.model.domain import Domain
from goap.model.targets import target_parameters
from goap.search.decision import Verdict
from goap.search.result import format_rounded, is_useful_bound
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
    plan_changes,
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


class DecisionView(RowListView):
    depends_on = Topic.MOMENT | Topic.SELECTION | Topic.GAME

    def __init__(self, session: Session, on_a_game: Sequence[QAction]) -> None:
        super().__init__(session, "Decision")
        self._foot = QWidget()
        self._foot.setLayout(button_row(*on_a_game))
        self.column.addWidget(self._foot)

    def refresh(self) -> None:
        super().refresh()
        self._foot.setVisible(self.session.live is not None)

    def inputs(self) -> object:
        moment, live = self.session.moment, self.session.live
        return moment and (
            moment.choice,
            moment.stopped,
            self._notes(),
            self.session.explanations.obstacles(self.session.decision),
            live and (live.audit, _ruling(live, moment)),
        )

    def _notes(self) -> list[str]:
        """Of a file's decision. A game does not report the candidates that it dropped."""
        session = self.session
        if session.live is not None or (decision := session.decision) is None:
            return []
        return session.explanations.notes(decision)

    def rows(self) -> list[PanelRow]:
        moment, live = self.session.moment, self.session.live
        if moment is None or (choice := moment.choice) is None:
            return [heading("Decision"), note("None yet.")]
        compared = "the game’s" if live and moment.agent is None else "the last"
        table = list(
            _table(moment, choice, self.session.explanations.obstacles(self.session.decision))
        )
        notes = self._notes()
        if not any(said.startswith("`nearest`") for said in notes):
            notes = [*_unproved(choice, moment.domain), *notes]
        return [
            *(_caveats(live, moment) if live else ()),
            *_cause(choice),
            *_lapse(live, moment),
            heading("Decision", _RULES[choice.decision.selection]),
            *(table or [note("There is no goal to weigh.")]),
            *section("Limits", (note(said.replace("`", ""), "text") for said in notes)),
            *section(f"Against {compared} plan", (note(*each) for each in plan_changes(choice))),
        ]


def _ruling(live: LiveModel, moment: Moment) -> ReplayedDecision | None:
    """If the replay would make this decision otherwise."""
    if live.replay is None or moment.agent is None or moment.choice is None:
        return None
    return live.replay.changed.get((moment.agent, moment.choice.t))


def _caveats(live: LiveModel, moment: Moment) -> Iterator[PanelRow]:
    """What must be known before the table is believed."""
    if moment.stopped:
        yield from section("Stopped", [note("The game has stopped this agent.", "text")])
    if live.what_if is not None and live.what_if.assumed:
        yield from section("Assumed", [note(assumption_text(live.what_if.assumed), "changed")])
    if live.replay is not None and (ruling := _ruling(live, moment)):
        after = ruling.after
        said = f"{after.goal}: {steps_text(after.steps)}" if after.steps else str(after)
        said = (
            f"It would not have planned, but kept to {after.goal}." if ruling.keeps_plan else said
        )
        yield from section(f"With {live.replay.title}", [note(said, "changed")])
    if moment.planner and (audit := live.audit) is not None:
        remark = note(audit.summary, "text" if audit.is_ok else "fails")
        yield from section("The game’s own planner", [remark, note(audit.notice)])


def _cause(choice: Choice) -> Iterator[PanelRow]:
    if choice.reason is not None:
        yield heading("Why it planned", f"at {seconds(choice.t)}")
        yield note(cause_text(choice), "fails" if is_failure(choice.reason) else "text")


def _lapse(live: LiveModel | None, moment: Moment) -> Iterator[PanelRow]:
    choice = moment.choice
    if live and moment.agent and choice and choice.reason is Reason.GOAL_NO_LONGER_VALID:
        advice = advice_on_own_step(live.history, moment.agent, choice.t)
        yield from [note(advice)] if advice else []


def _unproved(choice: Choice, domain: Domain) -> Iterator[str]:
    """One sentence for all the plans whose lower bound says nothing of their cost."""
    plans = (row.plan for row in choice.decision.rows if row.plan and gap_text(row.plan))
    bounds = [plan.bound or 0 for plan in plans if not is_useful_bound(plan.cost, plan.bound)]
    capped = any(role.declaration.nearest for role in target_parameters(domain))
    if bounds and capped and max(bounds) <= domain.min_cost:
        yield "Only the nearest targets were tried. Others may give cheaper plans."
    elif bounds:
        yield "The search stopped at its limit. There may be cheaper plans."


def _table(moment: Moment, choice: Choice, obstacles: Mapping[str, str]) -> Iterator[PanelRow]:
    """The winner first, then those that were in the running, by their scores."""
    decision = choice.decision
    order = (Verdict.CHOSEN, Verdict.OUTSCORED, Verdict.PRUNED, Verdict.NO_PLAN)
    rank = {verdict: at for at, verdict in enumerate(order)}
    sign = 1 if decision.selection is SelectionRule.WEIGHTED else -1
    for row in sorted(
        decision.rows, key=lambda row: (rank.get(row.verdict, len(rank)), sign * (row.score or 0))
    ):
        said, ink = goal_outcome_text(choice, row)
        if row.verdict is Verdict.CHOSEN:
            said = f"{said}  {row.verdict}"
        elif obstacle := obstacles.get(row.goal):
            said = f"{said}: {obstacle}"
        elif row.detail and row.plan is None:
            said = format_symbols(row.detail)
        yield PanelRow(row.goal, said, ink, target=node_for(moment.domain, NodeKind.GOAL, row.goal))
        if row.verdict is Verdict.CHOSEN and (plan := row.plan) and gap_text(plan):
            if is_useful_bound(plan.cost, plan.bound):
                yield note(cost_text(plan), indent=1)
        elif said := cheaper_plan_note(decision, row):
            yield note(said, indent=1)
        if row.score is not None and (margin := choice.margin_of(row.goal)):
            yield note(f"with the switch margin of {format_rounded(margin)}", indent=1)

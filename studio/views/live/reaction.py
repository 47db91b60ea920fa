"""The Reaction tab: why the followed agent did not switch to another goal or plan."""

from itertools import groupby
from typing import Final

from goap.analysis.graph.model import NodeKind
from goap.errors import plain_message
from goap.history.moment import Moment
from goap.history.reaction import ReactionCause, ReactionReport, explain_reaction
from goap.search.decision import Verdict
from studio.models.jobs import SCORING_JOB, BackgroundResult, single_result
from studio.models.notifier import Topic
from studio.models.rows import PanelRow, heading, note, section
from studio.models.session import Session
from studio.models.variants import node_for
from studio.models.wording import score_text, seconds
from studio.widgets.view import RowListView

_CAUSES: Final = {
    ReactionCause.PREEMPTION_OFF: "Preemption is off",
    ReactionCause.NO_PLAN: "A goal has no plan",
    ReactionCause.MARGIN: "The switch margin",
    ReactionCause.UNINTERRUPTIBLE: "An uninterruptible step",
    ReactionCause.MODE: "Its mode",
    ReactionCause.BACKOFF: "A back-off",
    ReactionCause.QUEUE: "It is waiting for its turn to plan",
    ReactionCause.STALE_SENSOR: "A sensor is out of date",
    ReactionCause.TIMER: "It is about to replan",
    ReactionCause.REMOVED: "Removed by the game",
    ReactionCause.STOPPED: "It is stopped",
    ReactionCause.CHEAPER_OFF: "It does not look for cheaper plans",
    ReactionCause.CHECK_AHEAD_OFF: "It does not check the rest of its plan",
    ReactionCause.HELD: "A held goal",
    ReactionCause.DITHERING: "A rule against dithering",
}


class ReactionView(RowListView):
    """Scores the goals at the moment in view, and says what kept the agent on its current plan."""

    depends_on = Topic.MOMENT | Topic.SELECTION | Topic.GAME

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Why didn’t it react?")
        self._scored = BackgroundResult[list[PanelRow]](session.jobs, SCORING_JOB)

    def rows(self) -> list[PanelRow]:
        live, moment = self.session.live, self.session.game_moment
        if live is None or moment is None:
            return []
        if moment.planner:
            return [note(explain_reaction(moment).summary)]
        work = single_result(lambda: _rows(explain_reaction(moment), moment))
        # While time moves, score twice for each second of it.
        version = moment.t * 2 // 1 if live.is_running and live.follows_time else moment
        rows = self._scored.get((live.history, moment.agent), work, version)
        return rows or [note(self._scored.error or "Scoring…")]


def _rows(reaction: ReactionReport, moment: Moment) -> list[PanelRow]:
    decision, scores, blockers = reaction.decision, [], []
    ranked = sorted(decision.rows, key=lambda r: (r.verdict is not Verdict.CHOSEN, not r.plan))
    for row in ranked:
        score, colour = score_text(row, decision)
        mark = "  (current)" if row.goal == moment.goal else ""
        node = node_for(moment.domain, NodeKind.GOAL, row.goal)
        scores.append(PanelRow(row.goal, score + mark, colour, target=node))
    for cause, alike in groupby(reaction.blockers, key=lambda each: each.cause):
        blockers += [
            PanelRow(_CAUSES[cause], colour="fails"),
            *(note(plain_message(each.text)) for each in alike),
        ]
    return [
        heading("Why didn’t it react?", f"at {seconds(moment.t)}"),
        note(plain_message(reaction.summary), "text"),
        *blockers,
        *map(note, reaction.assumed),
        *section("Goals, scored at this moment", scores),
    ]

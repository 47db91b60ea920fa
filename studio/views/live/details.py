"""The Details tab: why the followed agent kept its plan, and what it remembers and waits for."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import Final, TypeAlias

from goap.analysis.graph.model import GraphNode, NodeKind
from goap.errors import plain_message
from goap.expr.values import format_value
from goap.history.moment import Moment
from goap.history.reaction import ReactionCause, ReactionReport, explain_reaction
from goap.search.decision import Verdict
from studio.models.game.live import LiveModel
from studio.models.jobs import SCORING_JOB, BackgroundResult, single_result
from studio.models.notifier import Topic
from studio.models.rows import PanelRow, RowStyle, heading, note, section
from studio.models.session import Session
from studio.models.variants import node_for
from studio.models.wording import RESTRICTION_TEXTS, score_text, seconds
from studio.widgets.view import RowListView

_Reaction: TypeAlias = tuple[list[PanelRow], list[PanelRow]]
"""The rows on what kept the agent on its plan, and those with the scores of its goals."""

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


class DetailsView(RowListView):
    """Says what kept the agent on its plan, lists its inner state, and scores its goals afresh."""

    depends_on = Topic.MOMENT | Topic.SELECTION | Topic.GAME

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Details")
        self._scored = BackgroundResult[_Reaction](session.jobs, SCORING_JOB)

    def rows(self) -> list[PanelRow]:
        live, moment = self.session.live, self.session.game_moment
        if live is None or moment is None:
            return []
        causes, scores = self._reaction(live, moment)
        subtitle = f"{moment.domain.name} · {moment.mode}" if moment.mode else moment.domain.name
        return [
            heading("Why didn’t it react?", subtitle),
            *causes,
            *_state_rows(moment),
            *_prediction_rows(moment),
            *section("Goals, scored at this moment", scores),
        ]

    def _reaction(self, live: LiveModel, moment: Moment) -> _Reaction:
        if moment.planner:
            return [note(explain_reaction(moment).summary)], []
        work = single_result(lambda: _reaction_rows(explain_reaction(moment), moment))
        # While time moves, score twice for each second of it.
        version = moment.t * 2 // 1 if live.is_running and live.follows_time else moment
        rows = self._scored.get((live.history, moment.agent), work, version)
        return rows or ([note(self._scored.error or "Scoring…")], [])


def _reaction_rows(reaction: ReactionReport, moment: Moment) -> _Reaction:
    decision, scores, blockers = reaction.decision, [], []
    ranked = sorted(decision.rows, key=lambda r: (r.verdict is not Verdict.CHOSEN, not r.plan))
    for row in ranked:
        score, colour = score_text(row, decision)
        mark = "  (current)" if row.goal == moment.goal else ""
        node = node_for(moment.domain, NodeKind.GOAL, row.goal)
        scores.append(PanelRow(row.goal, score + mark, colour, payload=node))
    for cause, alike in groupby(reaction.blockers, key=lambda each: each.cause):
        blockers += [
            PanelRow(_CAUSES[cause], colour="fails"),
            *(note(plain_message(each.text)) for each in alike),
        ]
    summary = note(plain_message(reaction.summary), "text")
    return [summary, *blockers, *map(note, reaction.assumed)], scores


def _state_rows(moment: Moment) -> list[PanelRow]:
    """Return the agent's memories, reservations, cooldowns, back-offs and last sensor runs."""

    def time_left(until: float | None) -> str:
        return "" if until is None else f"{seconds(until - moment.t)} left"

    entry = partial(PanelRow, style=RowStyle.ENTRY)
    memory, reservations, restrictions, sensors = [], [], [], []
    for item in moment.memory:
        memory.append(entry(f"{item.kind}: {item.source}", f"{item.confidence_at(moment.t):.0%}"))
    for target, until in moment.claims.items():
        reservations.append(entry(target, time_left(until) or "reserved"))
    for each in moment.restrictions:
        parts = RESTRICTION_TEXTS[each.bar], time_left(each.until)
        restrictions.append(PanelRow(each.name or "Planning", ", ".join(filter(None, parts))))
    for name, age in moment.sensor_ages.items():
        sensors.append(entry(name, "never ran" if age is None else f"{seconds(age)} ago"))
    return [
        *section("Memory", memory),
        *section("Reservations", reservations),
        *section("Restrictions", restrictions),
        *section("Sensors", sensors),
    ]


def _prediction_rows(moment: Moment) -> Iterator[PanelRow]:
    """Yield rows that compare the last step's predicted effects with the sensed values."""
    if (step := moment.check) is None:
        return
    yield heading("Predicted and sensed values", f"at {seconds(step.t)}")
    yield note(f"After {step.action}:")
    for fact, value in step.predicted.items():
        node = GraphNode(NodeKind.FACT, fact)
        if fact in step.missed:
            sensed = format_value(step.missed[fact])
            yield PanelRow(fact, f"✗ {sensed}, not {format_value(value)}", "fails", payload=node)
        else:
            yield PanelRow(fact, f"✓ {format_value(value)}", "holds", payload=node)

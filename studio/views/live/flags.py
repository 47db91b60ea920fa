"""Errors in the game's domain first, then the followed agent's troubles, then everyone's."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from functools import partial
from itertools import islice
from math import inf, nextafter
from typing import Final

from goap.agent import events
from goap.analysis.checks import Finding, Severity
from goap.analysis.graph.model import GraphNode, NodeKind
from goap.analysis.notation import format_symbols
from goap.explain.oscillation import explain_dithering
from goap.expr.values import format_value
from goap.history.moment import Choice, Moment
from goap.history.roster import FAILING_SECONDS, Flag
from goap.history.source import HistorySource
from goap.search.decision import Verdict
from goap.search.result import format_count
from studio.models.diagnostics import node_of
from studio.models.game.live import LiveModel, ThrottledCache
from studio.models.notifier import Topic
from studio.models.rows import ColourRole, PanelRow, RowStyle, heading, note, section
from studio.models.session import Session
from studio.models.variants import node_for
from studio.models.wording import event_text, goal_outcome_text, seconds
from studio.widgets.row_list_view import RowListView

# MERGED: What an agent's flag rests on, and what to do about it.

_MOST_READ: Final = 50
_MOST_SHOWN: Final = 3


def evidence(
    flag: Flag, moment: Moment, past: HistorySource, obstacles: Mapping[str, str]
) -> Iterator[PanelRow]:
    if flag is Flag.FAILING:
        yield from _failures(moment, past)
    elif flag is Flag.DITHERING:
        swaps = [*islice(explain_dithering(past, moment.agent or "", moment.t), _MOST_SHOWN)]
        yield from (note(format_symbols(swap.cause), "text") for swap in swaps)
        yield from map(note, dict.fromkeys(format_symbols(swap.advice) for swap in swaps))
    elif moment.choice is not None:
        yield from islice(_planless(moment, moment.choice, obstacles), _MOST_SHOWN)


def _failures(moment: Moment, past: HistorySource) -> Iterator[PanelRow]:
    since, until = moment.t - FAILING_SECONDS, nextafter(moment.t, inf)
    found = past.events(
        agent=moment.agent, kind=events.ActionFailed, newest_first=True, after=since, before=until
    )
    failures = dict.fromkeys(event_text(event)[0] for event in islice(found, _MOST_READ))
    return (note(text, "text") for text in islice(failures, _MOST_SHOWN))


def _planless(moment: Moment, choice: Choice, obstacles: Mapping[str, str]) -> Iterator[PanelRow]:
    """The most urgent first, but those that merely wait for a target last."""
    rows = (row for row in choice.decision.rows if row.verdict is Verdict.NO_PLAN)
    for row in sorted(
        rows, key=lambda row: (row.goal in choice.waiting_goals, -(row.priority or 0))
    ):
        said = obstacles.get(row.goal) or goal_outcome_text(choice, row)[0]
        yield PanelRow(
            row.goal, said, colour="goal", target=node_for(moment.domain, NodeKind.GOAL, row.goal)
        )


_MOST_FINDINGS = 30


class FlagsView(RowListView):
    depends_on = Topic.MOMENT | Topic.SELECTION | Topic.GAME

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Flags")
        self._flags: ThrottledCache[list[PanelRow]] = ThrottledCache()

    def rows(self) -> list[PanelRow]:
        live, moment = self.session.live, self.session.game_moment
        if live is None or moment is None:
            return []
        revision = live.throttled_revision(2), live.held_at
        is_the_games = self.session.moment is moment
        obstacles = (
            self.session.explanations.obstacles(self.session.decision) if is_the_games else {}
        )
        make = partial(_flag_rows, live, moment, obstacles)
        flags = self._flags.get(live, revision, make, live.agent, *obstacles.items())
        errors, warnings, _ = self.session.explanations.live_diagnostics(live, moment.domain)
        calm = [heading("In the game"), note("No agent and no action is flagged.")]
        return [
            *section("Errors in its domain", map(_finding_row, errors[:_MOST_FINDINGS])),
            *(flags or calm),
            *_prediction(moment),
            *section("The checker, on its domain", map(_finding_row, warnings[:_MOST_FINDINGS])),
        ]

    def choose(self, target: Hashable) -> None:
        if isinstance(target, Flag) and self.session.live is not None:
            self.session.live.agent_filter.text = target.value
            self.session.notifier.changed()
        else:
            super().choose(target)


def _prediction(moment: Moment) -> Iterator[PanelRow]:
    if (step := moment.check) is None:
        return
    yield heading("Predicted against sensed", f"at {seconds(step.t)}")
    yield note(f"After {step.action}:")
    for fact, value in step.predicted.items():
        node = GraphNode(NodeKind.FACT, fact)
        if fact in step.missed:
            yield PanelRow(
                fact,
                f"✗ {format_value(step.missed[fact])}, not {format_value(value)}",
                "fails",
                target=node,
            )
        else:
            yield PanelRow(fact, f"✓ {format_value(value)}", "holds", target=node)


def _finding_row(finding: Finding) -> PanelRow:
    error = finding.severity is Severity.ERROR
    text = f"{'✗' if error else '!'} {format_symbols(finding.message)} {finding.advice}"
    return PanelRow(
        text, colour="fails" if error else "text", style=RowStyle.NOTE, target=node_of(finding)
    )


def _ink(flag: Flag) -> ColourRole:
    return "fails" if flag.is_trouble else "text"


def _flag_rows(live: LiveModel, moment: Moment, obstacles: Mapping[str, str]) -> list[PanelRow]:
    flags = {line.agent: line.flags(live.time) for line in live.history.roster(live.held_at)}
    counts = Counter(flag for raised in flags.values() for flag in raised)
    own = []
    for flag in flags.get(moment.agent or "", ()):
        own += [note(flag.meaning, _ink(flag)), *evidence(flag, moment, live.history, obstacles)]
    agents = (
        PanelRow(f.capitalize(), format_count(n, "agent"), _ink(f), target=f)
        for f, n in counts.items()
    )
    actions = []
    for each in live.unreliable_actions:
        node = GraphNode(NodeKind.ACTION, each.action)
        actions += [PanelRow(f"⚠ {each.action}", colour="fails", target=node), note(str(each))]
    return [
        *section(moment.agent or "", own),
        *section("Flagged agents", agents),
        *section("Effects that fail to appear", actions),
    ]

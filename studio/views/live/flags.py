"""The Flags tab: warnings (flags) about a game's agents, its run and its domain."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from math import inf, nextafter
from typing import Final, NamedTuple

from goap.agent import events
from goap.analysis.checks import Finding, Severity
from goap.analysis.graph.model import GraphNode, NodeKind
from goap.analysis.notation import format_symbols
from goap.errors import plain_message
from goap.explain.oscillation import explain_dithering
from goap.history.moment import Choice, Moment
from goap.history.roster import FAILING_SECONDS, Flag
from goap.history.source import HistorySource
from goap.search.decision import Verdict
from goap.search.result import format_count
from studio.models.diagnostics import node_of
from studio.models.game.control import show_figure
from studio.models.game.live import LiveModel, ReportFigure, ThrottledCache
from studio.models.notifier import Topic
from studio.models.rows import ColourRole, PanelRow, heading, note, section
from studio.models.session import Session
from studio.models.variants import node_for
from studio.models.wording import event_text, goal_outcome_text
from studio.views.live.report import finding_row
from studio.widgets.view import RowListView

_MAX_FAILURES_READ: Final = 50
_MAX_EVIDENCE: Final = 3
_MAX_FINDINGS: Final = 30


class _NoPlan(NamedTuple):
    """The click action of a row on a goal with no plan."""

    goal: GraphNode


class FlagsView(RowListView):
    """Lists what looks wrong in a game: errors in its domain, flagged agents, and findings.

    A click on a flag filters the Agents panel by it. A goal with no plan leads to the Why page,
    and a finding of the run to the report.
    """

    depends_on = Topic.MOMENT | Topic.SELECTION | Topic.GAME

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Flags")
        self._flags: ThrottledCache[list[PanelRow]] = ThrottledCache()

    def rows(self) -> list[PanelRow]:
        live, moment = self.session.live, self.session.game_moment
        if live is None or moment is None:
            return []
        revision = live.throttled_revision(2), live.held_at, *live.plan_failures().items()
        obstacles: Mapping[str, str] = {}
        if self.session.moment is moment:  # Otherwise a what-if has replaced the game's decision.
            obstacles = self.session.explanations.obstacles(self.session.decision)
        make = partial(_flag_rows, live, moment, obstacles)
        summary = live.audit and live.audit.summary
        flags = self._flags.get(live, revision, make, live.agent, summary, *obstacles.items())
        errors, warnings, _ = self.session.explanations.live_diagnostics(live, moment)
        problems = report.problems if (report := live.report) else []
        no_flags = [heading("Flagged agents"), note("None.")]
        return [
            *section("Errors in its domain", map(_finding_row, errors[:_MAX_FINDINGS])),
            *(flags or no_flags),
            *section("Findings in the run", map(finding_row, problems[:_MAX_FINDINGS])),
            *section("Warnings in its domain", map(_finding_row, warnings[:_MAX_FINDINGS])),
        ]

    def choose(self, payload: Hashable) -> None:
        if isinstance(payload, Flag) and self.session.live is not None:
            self.session.live.agent_filter.text = payload.value
            self.session.notifier.changed()
        elif isinstance(payload, ReportFigure):
            show_figure(self.session, payload)
        elif isinstance(payload, _NoPlan):
            self.session.navigation.ask_why(payload.goal)
        else:
            super().choose(payload)


def _flag_rows(live: LiveModel, moment: Moment, obstacles: Mapping[str, str]) -> list[PanelRow]:
    """Return rows for the agent's flags, and counts of the flagged agents."""
    flags = {line.agent: line.flags(live.time) for line in live.roster()}
    counts = Counter(flag for raised in flags.values() for flag in raised)
    followed = []
    for flag in flags.get(moment.agent or "", ()):
        followed += [
            note(flag.meaning, _flag_colour(flag)),
            *_evidence_rows(flag, moment, live, obstacles),
        ]
    agents = (
        PanelRow(f.capitalize(), format_count(n, "agent"), _flag_colour(f), payload=f)
        for f, n in counts.items()
    )
    return [*section(moment.agent or "", followed), *section("Flagged agents", agents)]


def _evidence_rows(
    flag: Flag, moment: Moment, live: LiveModel, obstacles: Mapping[str, str]
) -> Iterator[PanelRow]:
    """Yield rows that say why the agent has `flag`, and what to do about it."""
    if flag is Flag.FAILING:
        yield from _failure_rows(moment, live.history)
    elif flag is Flag.DITHERING:
        oscillations = [
            *islice(explain_dithering(live.history, moment.agent or "", moment.t), _MAX_EVIDENCE)
        ]
        yield from (note(format_symbols(each.cause), "text") for each in oscillations)
        yield from map(note, dict.fromkeys(format_symbols(each.advice) for each in oscillations))
    elif flag is Flag.BAD_DOMAIN:
        yield from (note(plain_message(e), "text") for e in moment.details.error.splitlines())
    elif live.audit is not None and not live.audit.is_ok:
        yield note(live.audit.summary, "text")
    elif moment.choice is not None:
        yield from islice(_no_plan_rows(moment, moment.choice, obstacles), _MAX_EVIDENCE)


def _failure_rows(moment: Moment, history: HistorySource) -> Iterator[PanelRow]:
    since, until = moment.t - FAILING_SECONDS, nextafter(moment.t, inf)
    found = history.events(
        agent=moment.agent, kind=events.ActionFailed, newest_first=True, after=since, before=until
    )
    failures = dict.fromkeys(event_text(event) for event in islice(found, _MAX_FAILURES_READ))
    return (note(text, "text") for text in islice(failures, _MAX_EVIDENCE))


def _no_plan_rows(
    moment: Moment, choice: Choice, obstacles: Mapping[str, str]
) -> Iterator[PanelRow]:
    """Yield a row for each goal with no plan, by priority. Goals that wait for a target go last."""
    rows = (row for row in choice.decision.rows if row.verdict is Verdict.NO_PLAN)
    waiting = choice.waiting_goals
    for row in sorted(rows, key=lambda row: (row.goal in waiting, -(row.priority or 0))):
        cause = obstacles.get(row.goal) or goal_outcome_text(choice, row)[0]
        node = node_for(moment.domain, NodeKind.GOAL, row.goal)
        yield PanelRow(row.goal, cause, colour="goal", payload=_NoPlan(node))


def _finding_row(finding: Finding) -> PanelRow:
    error = finding.severity is Severity.ERROR
    text = format_symbols(f"{'✗' if error else '!'} {finding.message} {finding.advice}")
    return replace(note(text, "fails" if error else "text"), payload=node_of(finding))


def _flag_colour(flag: Flag) -> ColourRole:
    return "fails" if flag.is_trouble else "text"

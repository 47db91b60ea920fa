"""The Replay tab: which of a game's past decisions an edited domain would change."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import NamedTuple

from goap.explain.decision_replay import ReplayedDecision
from goap.explain.edits import EditReport
from goap.search.result import format_count
from studio.models.game.replay import ReplayModel
from studio.models.notifier import Topic
from studio.models.rows import PanelRow, RowStyle, note
from studio.models.session import Session
from studio.models.wording import seconds
from studio.widgets.view import RowListView

_MAX_GROUPS, _MAX_PER_GROUP = 200, 1000


class _Change(NamedTuple):
    """A decision's plan before and after the edit, as text. Equal ones are listed as one group."""

    before: str
    after: str


class ReplayView(RowListView):
    """Lists the past decisions that an edited domain would change. A click goes to a decision."""

    depends_on = Topic.GAME

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Replay")
        self._expanded: _Change | None = None

    def inputs(self) -> object:
        replay = self.session.live.replay if self.session.live else None
        return replay and (replay, replay.replayed_count, replay.finished, self._expanded)

    def rows(self) -> list[PanelRow]:
        if self.session.live is None or (replay := self.session.live.replay) is None:
            return []
        groups = sorted(replay.groups.items(), key=lambda item: -len(item[1]))
        rows = [note(_summary(replay), "text"), *_edit_rows(replay.edits)]
        for change, decisions in groups[:_MAX_GROUPS]:
            rows += self._group_rows(_Change(*change), decisions)
        return rows + _overflow_note(len(groups) - _MAX_GROUPS)

    def selected(self) -> Hashable:
        live = self.session.live
        return live and (live.agent, live.held_at)

    def choose(self, payload: Hashable) -> None:
        live = self.session.live
        if isinstance(payload, _Change) and live is not None and live.replay is not None:
            self._expanded = None if payload == self._expanded else payload
            first = live.replay.groups[payload][0]
            self.session.navigation.visit(first.agent, first.t)
        elif isinstance(payload, tuple):
            self.session.navigation.visit(*payload)

    def _group_rows(self, change: _Change, decisions: list[ReplayedDecision]) -> Iterator[PanelRow]:
        mark = "▾" if change == self._expanded else "▸"
        title = f"{mark} {format_count(len(decisions), 'decision')}"
        yield PanelRow(title, colour="selection", style=RowStyle.HEADING, payload=change)
        yield replace(note(f"− {change.before}", "fails", indent=1), payload=change)
        yield replace(note(f"+ {change.after}", "holds", indent=1), payload=change)
        if change == self._expanded:
            for each in decisions[:_MAX_PER_GROUP]:
                time, payload = seconds(each.t), (each.agent, each.t)
                yield PanelRow(each.agent, time, style=RowStyle.ENTRY, payload=payload, indent=1)
            yield from _overflow_note(len(decisions) - _MAX_PER_GROUP)


def _summary(replay: ReplayModel) -> str:
    replayed = format_count(replay.replayed_count, "decision")
    text = f"With {replay.title}, {len(replay.changed):,} of {replayed} would change"
    text += "." if replay.finished else f"; {replay.remaining:,} to go…"
    assumed = ", ".join(f"{name}()" for name in sorted(replay.assumed))
    return f"{text} Some answers of {assumed} were assumed." if assumed else text


def _edit_rows(report: EditReport | None) -> Iterator[PanelRow]:
    """Yield a row for each edit to the domain. A click goes to the first moment that it affects."""
    for edit in report.edits if report else ():
        yield replace(note(f"{edit}.", "changed" if edit.first else "dim"), payload=edit.first)
    if report and report.renames:
        yield note(report.renames_note)


def _overflow_note(count: int) -> list[PanelRow]:
    return [note(f"…and {count:,} more; goap events --against lists all.")] if count > 0 else []

"""Changes of one kind are listed together. A click goes to a decision's agent and moment."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from goap.explain.decision_replay import ReplayedDecision
from goap.explain.edits import EditReport
from goap.search.result import format_count
from studio.models.game.replay import ReplayModel
from studio.models.notifier import Topic
from studio.models.rows import PanelRow, RowStyle, note
from studio.models.session import Session
from studio.models.wording import seconds
from studio.widgets.row_list_view import RowListView

_MOST_KINDS, _MOST_OF_A_KIND = 200, 1000


class _Kind(NamedTuple):
    before: str
    after: str


class ReplayView(RowListView):
    depends_on = Topic.SELECTION | Topic.GAME

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Replay")
        self._opened: _Kind | None = None

    def inputs(self) -> object:
        replay = self.session.live.replay if self.session.live else None
        return replay and (replay, replay.replayed_count, replay.finished, self._opened)

    def rows(self) -> list[PanelRow]:
        if self.session.live is None or (replay := self.session.live.replay) is None:
            return []
        kinds = sorted(replay.groups.items(), key=lambda item: -len(item[1]))
        rows = [row for kind, some in kinds[:_MOST_KINDS] for row in self._rows(_Kind(*kind), some)]
        return [
            note(_summary(replay), "text"),
            *_edit_rows(replay.edits),
            *rows,
            *_more(len(kinds) - _MOST_KINDS),
        ]

    def selected(self) -> Hashable:
        live = self.session.live
        return live and (live.agent, live.held_at)

    def choose(self, target: Hashable) -> None:
        live = self.session.live
        if isinstance(target, _Kind) and live is not None and live.replay is not None:
            self._opened = None if target == self._opened else target
            first = live.replay.groups[target][0]
            self.session.navigation.visit(first.agent, first.t)
        elif isinstance(target, tuple):
            self.session.navigation.visit(*target)

    def _rows(self, kind: _Kind, rulings: list[ReplayedDecision]) -> Iterator[PanelRow]:
        mark = "▾" if kind == self._opened else "▸"
        yield PanelRow(
            f"{mark} {format_count(len(rulings), 'decision')}",
            colour="selection",
            style=RowStyle.HEADING,
            target=kind,
        )
        yield PanelRow(
            f"− {kind.before}", colour="fails", style=RowStyle.NOTE, target=kind, indent=1
        )
        yield PanelRow(
            f"+ {kind.after}", colour="holds", style=RowStyle.NOTE, target=kind, indent=1
        )
        if kind == self._opened:
            for each in rulings[:_MOST_OF_A_KIND]:
                target = each.agent, each.t
                yield PanelRow(
                    each.agent, seconds(each.t), style=RowStyle.ENTRY, target=target, indent=1
                )
            yield from _more(len(rulings) - _MOST_OF_A_KIND)


def _summary(replay: ReplayModel) -> str:
    tried = format_count(replay.replayed_count, "decision")
    said = f"With {replay.title}, {len(replay.changed):,} of {tried} would change"
    said += "." if replay.finished else f"; {replay.remaining:,} to go…"
    assumed = ", ".join(f"{name}()" for name in sorted(replay.assumed))
    return f"{said} Some answers of {assumed} were assumed." if assumed else said


def _edit_rows(found: EditReport | None) -> Iterator[PanelRow]:
    """A click on an edit goes to where the past first met it."""
    for edit in found.edits if found else ():
        yield PanelRow(
            f"{edit}.",
            colour="changed" if edit.first else "dim",
            style=RowStyle.NOTE,
            target=edit.first,
        )
    if found and found.renames:
        yield note(found.renames_note)


def _more(count: int) -> list[PanelRow]:
    return [note(f"…and {count:,} more; goap events --against lists all.")] if count > 0 else []

"""Changes of one kind are listed together. A click goes to a decision's agent and moment."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from goap.history.edits import Edits
from goap.history.retrial import Ruling
from studio.models.game.replay import Replay
from studio.models.rows import Row, Style, counted, note
from studio.models.session import Session
from studio.models.wording import seconds
from studio.widgets.panel import Panel

_MOST_KINDS, _MOST_OF_A_KIND = 200, 1000


class _Kind(NamedTuple):
    before: str
    after: str


class ReplayView(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Replay")
        self._opened: _Kind | None = None

    def inputs(self) -> object:
        replay = self.session.live.replay if self.session.live else None
        return replay and (replay, replay.tried, replay.finished, self._opened)

    def rows(self) -> list[Row]:
        if self.session.live is None or (replay := self.session.live.replay) is None:
            return []
        kinds = sorted(replay.kinds.items(), key=lambda item: -len(item[1]))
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
            first = live.replay.kinds[target][0]
            self.session.visit(first.agent, first.t)
        elif isinstance(target, tuple):
            self.session.visit(*target)

    def _rows(self, kind: _Kind, rulings: list[Ruling]) -> Iterator[Row]:
        mark = "▾" if kind == self._opened else "▸"
        yield Row(
            f"{mark} {counted(len(rulings), 'decision')}",
            ink="selection",
            style=Style.HEADING,
            target=kind,
        )
        yield Row(f"− {kind.before}", ink="fails", style=Style.NOTE, target=kind, indent=1)
        yield Row(f"+ {kind.after}", ink="holds", style=Style.NOTE, target=kind, indent=1)
        if kind == self._opened:
            for each in rulings[:_MOST_OF_A_KIND]:
                target = each.agent, each.t
                yield Row(each.agent, seconds(each.t), style=Style.ENTRY, target=target, indent=1)
            yield from _more(len(rulings) - _MOST_OF_A_KIND)


def _summary(replay: Replay) -> str:
    tried = counted(replay.tried, "decision")
    said = f"With {replay.title}, {len(replay.changed):,} of {tried} would change"
    said += "." if replay.finished else f"; {replay.remaining:,} to go…"
    assumed = ", ".join(f"{name}()" for name in sorted(replay.assumed))
    return f"{said} Some answers of {assumed} were assumed." if assumed else said


def _edit_rows(found: Edits | None) -> Iterator[Row]:
    """A click on an edit goes to where the past first met it."""
    for edit in found.edits if found else ():
        yield Row(
            f"{edit}.", ink="changed" if edit.first else "dim", style=Style.NOTE, target=edit.first
        )
    if found and found.renames:
        yield note(found.renaming)


def _more(count: int) -> list[Row]:
    return [note(f"…and {count:,} more; goap events --against lists all.")] if count > 0 else []

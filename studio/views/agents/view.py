"""A click on an agent makes every view follow it."""

from collections.abc import Hashable

from goap.history.track import Track
from studio.models.rows import Row, heading, note
from studio.models.session import Session
from studio.widgets.panel import Panel


class AgentsView(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Agents")

    def rows(self) -> list[Row]:
        live = self.session.live
        if live is None:
            return []
        rows = [_row(track, live.time) for track in live.history.tracks.values()]
        return [heading("Agents", f"{len(rows):,}"), *(rows or [note("None yet.")])]

    def selected(self) -> Hashable:
        return self.session.live.agent if self.session.live else None

    def choose(self, target: Hashable) -> None:
        self.session.follow(str(target))


def _row(track: Track, t: float) -> Row:
    moment = track.at(t)
    if track.removed and moment is track.latest:
        return Row(track.name, "gone", ink="dim", target=track.name)
    if moment.choice and not moment.choice.plan and moment.choice.plan.goal:
        return Row(track.name, "✗ no plan", "fails", target=track.name)
    return Row(track.name, moment.action or moment.goal or "idle", target=track.name)

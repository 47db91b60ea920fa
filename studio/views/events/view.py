"""A click on an event goes back to its moment."""

from bisect import bisect_right
from collections.abc import Hashable
from typing import Final

from goap.agent.events import Event
from studio.models.digest import Digest
from studio.models.rows import Row, Style, heading, note
from studio.models.session import Session
from studio.models.wording import event_text, seconds
from studio.widgets.panel import Panel

_MOST_SHOWN: Final = 100
_MOST_AHEAD: Final = 4
"""In the past, this many later events are listed above the moment's own."""


class EventsView(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Events")
        self._log: Digest[list[Event]] = Digest()

    def rows(self) -> list[Row]:
        live = self.session.live
        if live is None or live.track is None:
            return []
        log = self._log.of(live, live.track.log)
        end = bisect_right(log, live.time, key=lambda event: event.t) + _MOST_AHEAD
        rows = [_row(event) for event in reversed(log[max(end - _MOST_SHOWN, 0) : end])]
        return [heading("Events", "newest first"), *(rows or [note("None yet.")])]

    def selected(self) -> Hashable:
        return self.session.live.held_at if self.session.live else None

    def choose(self, target: Hashable) -> None:
        assert isinstance(target, float)
        self.session.seek(target)


def _row(event: Event) -> Row:
    text, ink = event_text(event)
    return Row(text, seconds(event.t), ink=ink, style=Style.ENTRY, target=float(event.t))

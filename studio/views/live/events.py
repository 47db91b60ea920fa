"""The Events tab: a list of a game's events that can be searched."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice
from math import inf, nextafter
from typing import Final

from PySide6.QtGui import QAction

from goap.agent.events import ActionStarted, ActionSucceeded, Event, FactsChanged
from studio.models.game.live import LiveModel, ThrottledCache
from studio.models.jobs import EVENT_SEARCH_JOB, BackgroundResult, single_result
from studio.models.notifier import Topic
from studio.models.rows import PanelRow, RowStyle, note
from studio.models.session import Session
from studio.models.wording import event_colour, event_text, seconds
from studio.widgets.containers import FilterBar
from studio.widgets.row_list import RowList
from studio.widgets.view import View

_MAX_SHOWN, _MAX_FOUND = 100, 1000
_MIN_REPEATS_TO_FOLD: Final = 3
_MAX_LATER_EVENTS: Final = 3
"""When the user goes back in time, this many later events are listed too."""


class EventsView(View):
    """Lists and searches the events of one agent or of all. A click goes to an event's time."""

    depends_on = Topic.GAME

    def __init__(self, session: Session, tools: Sequence[QAction]) -> None:
        super().__init__(session, "Events")
        self.filter = FilterBar("Search events", self._set_query, *tools)
        self.row_list = RowList("Events")
        self.row_list.chosen.connect(lambda payload: session.navigation.visit(*payload))
        self.column.addWidget(self.filter)
        self.column.addWidget(self.row_list, stretch=1)
        self._recent: ThrottledCache[list[Event]] = ThrottledCache()
        self._found = BackgroundResult[list[Event]](session.jobs, EVENT_SEARCH_JOB)
        self._shown: object = None

    def refresh(self) -> None:
        if (live := self.session.live) is None:
            return
        self.filter.show_text(live.event_query)
        events = self._search(live) if live.event_query.strip() else self._list_recent(live)
        selected = live.agent, live.held_at
        if (events, selected) == self._shown:
            return
        self._shown = events, selected
        if events:
            rows = [_row(event, with_agent=live.shows_all_events) for event in events]
            self.row_list.show_rows(rows, selected)
        else:
            text = "No event matches." if live.event_query else "No events yet."
            if events is None:
                text = self._found.error or "Searching…"
            self.row_list.show_rows([note(text)])

    def _list_recent(self, live: LiveModel) -> list[Event]:
        """Return the events around the time in view, the newest first."""
        agent = None if live.shows_all_events else live.agent

        def make() -> list[Event]:
            later = islice(live.history.events(agent=agent, after=live.time), _MAX_LATER_EVENTS)
            until = nextafter(live.time, inf)
            earlier = live.history.events(agent=agent, before=until, newest_first=True)
            condensed = _drop_numeric_updates(_fold_repeats(islice(earlier, _MAX_FOUND)))
            return [*reversed(list(later)), *islice(condensed, _MAX_SHOWN)]

        revision = live.throttled_revision(4) if live.shows_all_events else live.revision
        return self._recent.get(live, revision, make, agent, live.held_at) if live.agent else []

    def _search(self, live: LiveModel) -> list[Event] | None:
        """Search the whole history in the background. Return None until there is a result."""
        agent = None if live.shows_all_events else live.agent
        events = live.history.events(live.event_query, agent=agent, newest_first=True)
        work = single_result(lambda: list(islice(events, _MAX_FOUND)))
        version = live.throttled_revision(1)
        return self._found.get((live.history, live.event_query, agent), work, version)

    def _set_query(self, text: str) -> None:
        if self.session.live is not None:
            self.session.live.event_query = text
            self.session.notifier.changed()


def _fold_repeats(events: Iterable[Event]) -> Iterator[Event]:
    """Merge the events of a repeated action into one, such as `Chop ×8`. The newest comes first."""

    def step(event: Event) -> object:
        if isinstance(event, ActionStarted | ActionSucceeded):
            return event.agent, event.action
        return (event.agent, event.writer) if isinstance(event, FactsChanged) else id(event)

    for _, group in groupby(events, step):
        run = list(group)
        successes = [event for event in run if isinstance(event, ActionSucceeded)]
        if len(successes) < _MIN_REPEATS_TO_FOLD:
            yield from run
            continue
        latest, at = successes[0], run.index(successes[0])
        yield from run[:at]
        yield replace(latest, action=f"{latest.action} ×{len(successes)}")
        yield from (event for event in run[at + 1 : at + 2] if isinstance(event, FactsChanged))


def _drop_numeric_updates(events: Iterable[Event]) -> Iterator[Event]:
    """Keep only the first of consecutive events in which one writer changes only numbers."""

    def group_key(event: Event) -> object:
        if isinstance(event, FactsChanged) and {*map(type, event.facts.values())} <= {int, float}:
            return event.agent, event.writer
        return id(event)

    return (next(run) for _, run in groupby(events, group_key))


def _row(event: Event, *, with_agent: bool) -> PanelRow:
    text, colour = event_text(event), event_colour(event)
    text = f"{event.agent}: {text}" if with_agent else text
    payload = event.agent, event.t
    return PanelRow(text, seconds(event.t), colour=colour, style=RowStyle.NOTE, payload=payload)

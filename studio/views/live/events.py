"""A click on an event goes back to its moment, and to its agent."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, islice
from math import inf, nextafter
from typing import Final

from PySide6.QtGui import QAction

from goap.agent.events import ActionStarted, ActionSucceeded, Event, FactsChanged
from studio.models.game.live import LiveModel, ThrottledCache
from studio.models.jobs import EVENT_SEARCH_JOB, BackgroundResult
from studio.models.notifier import Topic
from studio.models.rows import PanelRow, RowStyle
from studio.models.session import Session
from studio.models.wording import event_text, seconds
from studio.widgets.containers import FilterBar
from studio.widgets.row_list import LazyRowList
from studio.widgets.view import View

_MOST_SHOWN, _MOST_FOUND = 100, 1000
_LEAST_FOLDED: Final = 3
_MOST_AHEAD: Final = 3
"""In the past, this many later events are listed above the moment's own."""


class EventsView(View):
    depends_on = Topic.GAME

    def __init__(self, session: Session, tools: Sequence[QAction]) -> None:
        super().__init__(session, "Events")
        self.filter, self.row_list = (
            FilterBar("Search events", self._search, *tools),
            LazyRowList("Events"),
        )
        self.row_list.chosen.connect(lambda target: session.navigation.visit(*target))
        self.column.addWidget(self.filter)
        self.column.addWidget(self.row_list, stretch=1)
        self._recent: ThrottledCache[list[Event]] = ThrottledCache()
        self._found: BackgroundResult[list[Event]] = BackgroundResult(
            session.jobs, EVENT_SEARCH_JOB
        )
        self._shown: object = None

    def refresh(self) -> None:
        if (live := self.session.live) is None:
            return
        self.filter.show_text(live.event_query)
        events = self._matches(live) if live.event_query.strip() else self._around(live)
        selected = live.agent, live.held_at
        if (events, selected) == self._shown:
            return
        self._shown = events, selected
        if events:
            self.row_list.show_items(events, partial(_row, named=live.shows_all_events), selected)
        else:
            said = "None matches." if live.event_query else ""
            said = self._found.error or "Searching…" if events is None else said
            self.row_list.show_items(
                [PanelRow(said or "None yet.", colour="dim")], lambda row: row, None
            )

    def _around(self, live: LiveModel) -> list[Event]:
        agent = None if live.shows_all_events else live.agent

        def make() -> list[Event]:
            later = islice(live.history.events(agent=agent, after=live.time), _MOST_AHEAD)
            until = nextafter(live.time, inf)
            earlier = live.history.events(agent=agent, before=until, newest_first=True)
            return [
                *reversed(list(later)),
                *islice(_calmed(_folded(islice(earlier, _MOST_FOUND))), _MOST_SHOWN),
            ]

        revision = live.throttled_revision(4) if live.shows_all_events else live.revision
        return self._recent.get(live, revision, make, agent, live.held_at) if live.agent else []

    def _matches(self, live: LiveModel) -> list[Event] | None:
        """From the whole past, wherever the moment is."""
        agent = None if live.shows_all_events else live.agent
        events = live.history.events(live.event_query, agent=agent, newest_first=True)

        def work(_: object) -> Iterator[list[Event]]:
            yield list(islice(events, _MOST_FOUND))

        version = live.throttled_revision(1)
        return self._found.get((live.history, live.event_query, agent), work, version)

    def _search(self, text: str) -> None:
        if self.session.live is not None:
            self.session.live.event_query = text
            self.session.notifier.changed()


def _folded(events: Iterable[Event]) -> Iterator[Event]:
    """Of a step that is repeated, the latest events, with one success for all: `Chop ×8`.

    `events` come newest first.
    """

    def step(event: Event) -> object:
        if isinstance(event, ActionStarted | ActionSucceeded):
            return event.agent, event.action
        return (event.agent, event.writer) if isinstance(event, FactsChanged) else id(event)

    for _, group in groupby(events, step):
        run = list(group)
        successes = [event for event in run if isinstance(event, ActionSucceeded)]
        if len(successes) < _LEAST_FOLDED:
            yield from run
            continue
        latest, at = successes[0], run.index(successes[0])
        yield from run[:at]
        yield replace(latest, action=f"{latest.action} ×{len(successes)}")
        yield from (event for event in run[at + 1 : at + 2] if isinstance(event, FactsChanged))


def _calmed(events: Iterable[Event]) -> Iterator[Event]:
    """Of a run in which one writer only moves numbers, the first. A search finds them all."""

    def drift(event: Event) -> object:
        if isinstance(event, FactsChanged) and all(
            type(v) in (int, float) for v in event.facts.values()
        ):
            return event.agent, event.writer
        return id(event)

    return (next(run) for _, run in groupby(events, drift))


def _row(event: Event, *, named: bool) -> PanelRow:
    text, ink = event_text(event)
    text = f"{event.agent}: {text}" if named else text
    return PanelRow(
        text, seconds(event.t), colour=ink, style=RowStyle.ENTRY, target=(event.agent, event.t)
    )

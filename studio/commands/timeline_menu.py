"""Moving about a game's past and among its agents, and what is shown of them."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Final

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from studio.commands.command import ChoiceCommand, MenuCommand, MenuOption, ToggleCommand
from studio.models.game import control
from studio.models.game.agent_filter import AgentOrder
from studio.models.game.connection import EndedRun
from studio.models.game.live import LiveModel, Pane
from studio.models.session import Page, Session
from studio.models.wording import seconds

_STRIDE_SECONDS: Final = 0.5


class TimelineMenu(QObject):
    filtering_agents, searching_events = Signal(), Signal()
    zooming = Signal(float)
    """By so many notches of a wheel."""

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._session = session

        def attached() -> object:
            return session.live

        def new(
            text: str, keys: str, symbol: str, run: Callable[[LiveModel], object]
        ) -> MenuCommand:
            return MenuCommand(
                window, text, keys, symbol, lambda: session.live and run(session.live), attached
            )

        def jump(
            text: str, keys: str, symbol: str, go: Callable[[Session, int], None], way: int
        ) -> MenuCommand:
            return MenuCommand(
                window,
                text,
                keys,
                symbol,
                partial(session.notifier.guard, partial(go, session, way)),
                attached,
            )

        def in_the_past() -> bool:
            return session.live is not None and (session.live.held_at, session.live.run) != (
                None,
                None,
            )

        self.go_live = MenuCommand(
            window,
            "Go live",
            "F8",
            "broadcast",
            partial(session.navigation.show_run, None),
            in_the_past,
        )
        self.runs = ChoiceCommand(
            window,
            "Runs",
            "Ctrl+F8",
            "history",
            self._runs,
            lambda: (live := session.live) and live.connection and live.earlier_runs,
            self._run_in_view,
            in_full="Earlier runs",
        )
        replans = [
            jump("Previous replan", "Ctrl+[", "chevron-left", control.to_replan, -1),
            jump("Next replan", "Ctrl+]", "chevron-right", control.to_replan, 1),
        ]
        zoom = [
            new("Show more time", "Alt+-", "minus", lambda _: self.zooming.emit(-2)),
            new("Show less time", "Alt+=", "plus", lambda _: self.zooming.emit(2)),
        ]
        lanes = ChoiceCommand(
            window,
            "Lanes",
            "Ctrl+Shift+K",
            "playlist-edit",
            self._lanes,
            lambda: session.live and session.moment,
        )
        self.sort = ChoiceCommand(window, "Sort agents", "Alt+O", "sort", self._orders, attached)
        self.everyone = ToggleCommand(
            window,
            "Every agent’s events",
            "Alt+Shift+E",
            "account-multiple-outline",
            self._flip_everyone,
            attached,
            lambda: session.live is not None and session.live.shows_all_events,
        )
        self.react = new(
            "Why didn’t it react?",
            "Ctrl+Shift+W",
            "sleep",
            lambda live: live.show_tab(Pane.REACTION),
        )
        self.y_down = ToggleCommand(
            window,
            "Y grows downward",
            "Alt+D",
            "flip-vertical",
            self._flip_y,
            lambda: session.navigation.page is Page.WORLD,
            lambda: session.preferences.y_down,
        )
        self.tools = [*replans, lanes, *zoom]
        self.entries: list[MenuCommand | None] = [
            *(self.go_live, self.runs, *replans),
            new(
                "Previous change of the fact",
                "F3",
                "history",
                lambda _: session.notifier.guard(partial(control.to_previous_change, session)),
            ),
            jump("Earlier", "Alt+Left", "rewind", _stride, -1),
            jump("Later", "Alt+Right", "fast-forward", _stride, 1),
            None,
            jump("Previous agent", "Ctrl+PgUp", "arrow-up", control.to_agent, -1),
            jump("Next agent", "Ctrl+PgDown", "arrow-down", control.to_agent, 1),
            new(
                "Filter agents",
                "Ctrl+Shift+A",
                "account-search-outline",
                lambda _: self.filtering_agents.emit(),
            ),
            *(self.sort, None),
            new("Search events", "Alt+E", "text-search", self._search_events),
            *(self.everyone, self.react),
            ChoiceCommand(window, "Bring up a tab", "Ctrl+J", "dock-bottom", self._panes, attached),
            *(None, lanes, *zoom, None, self.y_down),
        ]

    def _search_events(self, live: LiveModel) -> None:
        live.show_tab(Pane.EVENTS)
        self.searching_events.emit()

    def _flip_everyone(self) -> None:
        if (live := self._session.live) is not None:
            live.shows_all_events = not live.shows_all_events
            live.show_tab(Pane.EVENTS)

    def _flip_y(self) -> None:
        self._session.preferences.y_down ^= True
        self._session.notifier.changed()

    def _run_in_view(self) -> str:
        if (live := self._session.live) is None:
            return ""
        runs = [*live.earlier_runs, None]
        return f"{runs.index(live.run) + 1} of {len(runs)}"

    def _runs(self) -> Iterator[MenuOption]:
        session, live = self._session, self._session.live
        if live is None:
            return

        def drop(*runs: EndedRun) -> None:
            live.drop_runs(*runs)
            session.notifier.show_status("")

        for number, run in enumerate(live.earlier_runs, 1):
            ended = time.strftime("%H:%M:%S", time.localtime(run.ended_at))
            text = f"Run {number}: {run.name}, {seconds(run.history.now)}, ended at {ended}"
            yield MenuOption(text, partial(session.navigation.show_run, run), run is live.run)
        text = f"Run {len(live.earlier_runs) + 1}: the latest"
        yield MenuOption(text, partial(session.navigation.show_run, None), live.run is None)
        if live.run is not None:
            yield MenuOption("Drop the run in view", partial(drop, live.run))
        yield MenuOption("Drop all earlier runs", partial(drop, *live.earlier_runs))

    def _panes(self) -> Iterator[MenuOption]:
        if (live := self._session.live) is not None:
            yield from (MenuOption(p, partial(live.show_tab, p)) for p in Pane if p in live.panes)

    def _orders(self) -> Iterator[MenuOption]:
        if (live := self._session.live) is None:
            return

        def choose(order: AgentOrder) -> None:
            live.agent_filter.order = order
            self._session.notifier.changed()

        for order in AgentOrder:
            yield MenuOption(order, partial(choose, order), order is live.agent_filter.order)

    def _lanes(self) -> Iterator[MenuOption]:
        live, domain = self._session.live, self._session.domain
        if live is None or domain is None:
            return

        def choose(lanes: frozenset[str]) -> None:
            live.lanes = lanes
            live.show_tab(Pane.TIMELINE)

        yield MenuOption("those that change most", partial(choose, frozenset()), not live.lanes)
        yield MenuOption("every fact", partial(choose, frozenset(domain.facts)))
        for fact in domain.facts:
            yield MenuOption(fact, partial(choose, live.lanes ^ {fact}), fact in live.lanes)


def _stride(session: Session, direction: int) -> None:
    if session.live is not None:
        session.navigation.seek(session.live.time + direction * _STRIDE_SECONDS)

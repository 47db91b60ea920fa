"""The Timeline menu: move through a game's history and agents, and choose what its tabs show."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Final

from PySide6.QtWidgets import QMainWindow

from studio.commands import dialogs
from studio.commands.command import Menu, MenuCommand, MenuOption, PanelActions, Thunk
from studio.models.game import control, sharing
from studio.models.game.connection import EndedRun
from studio.models.game.live import AgentOrder, GameTab, LiveModel, MapLayer
from studio.models.session import Page, Session
from studio.models.wording import seconds

_STEP_SECONDS: Final = 0.5


class TimelineMenu(Menu):
    """The commands that look at a game or a recording without changing it."""

    def __init__(self, window: QMainWindow, session: Session, panels: PanelActions) -> None:
        super().__init__(window, session, "&Timeline")
        self._panels = panels
        choice, toggle = self.add_choice, self.add_toggle

        def attached() -> object:
            return session.live

        def add(text: str, keys: str, symbol: str, run: Thunk) -> MenuCommand:
            return self.add(text, keys, symbol, partial(session.notifier.guard, run), attached)

        def on_game(run: Callable[[LiveModel], object]) -> Thunk:
            return lambda: session.live and session.live.agent is not None and run(session.live)

        def jump(
            text: str, keys: str, symbol: str, go: Callable[[Session, int], None], way: int
        ) -> MenuCommand:
            return add(text, keys, symbol, partial(go, session, way))

        go_live = partial(session.navigation.show_run, None)
        self.go_live = self.add("Go live", "F8", "broadcast", go_live, self._is_in_history)
        self.runs = choice(
            "Runs",
            "Ctrl+F8",
            "history",
            self._runs,
            self._has_runs,
            self._run_number,
            long_name="Earlier runs",
        )
        self.tools = [
            jump("Previous replan", "Ctrl+[", "chevron-left", control.seek_replan, -1),
            jump("Next replan", "Ctrl+]", "chevron-right", control.seek_replan, 1),
        ]
        previous_change = partial(control.seek_previous_change, session)
        add("Previous change of the fact", "F3", "history", previous_change)
        jump("Earlier", "Alt+Left", "rewind", _step_time, -1)
        jump("Later", "Alt+Right", "fast-forward", _step_time, 1)
        self.add_separator()
        jump("Previous agent", "Ctrl+PgUp", "arrow-up", control.follow_next_agent, -1)
        jump("Next agent", "Ctrl+PgDown", "arrow-down", control.follow_next_agent, 1)
        add("Filter agents", "Ctrl+Shift+A", "account-search-outline", panels.focus_agent_filter)
        self.sort = choice("Sort agents", "Alt+O", "sort", self._agent_orders, attached)
        self.add_separator()
        add("Search events", "Ctrl+F3", "text-search", self._search_events)
        self.all_events = toggle(
            "Every agent’s events",
            "Alt+Shift+E",
            "account-multiple-outline",
            self._toggle_all_events,
            attached,
            lambda: session.live and session.live.shows_all_events,
        )
        show_reaction = partial(self._show_tab, GameTab.DETAILS)
        add("Why didn’t it react?", "Ctrl+Shift+W", "sleep", show_reaction)
        choice("Bring up a tab", "Ctrl+J", "dock-bottom", self._tabs, attached)
        self.add_separator()
        bookmark = on_game(partial(sharing.ask_for_bookmark, session.notifier, session.preferences))
        add("Bookmark this moment…", "Alt+Shift+K", "bookmark-plus-outline", bookmark)
        self.tools.append(
            choice(
                "Bookmarks",
                "Alt+K",
                "bookmark-outline",
                partial(self._bookmarks, bookmark),
                attached,
            )
        )
        clip = on_game(
            lambda live: sharing.ask_for_clip(session.notifier, live, *panels.timeline_period())
        )
        add("Save a clip…", "Alt+Shift+X", "content-cut", clip)
        self.add_separator()
        with self.submenu("Report"):
            self.report_tools = [
                choice("Compare with", "Alt+Shift+C", "compare", self._other_runs, attached),
                self.add(
                    "Save as a web page…",
                    "Alt+Shift+S",
                    "language-html5",
                    on_game(self._save_report),
                    lambda: session.live and session.live.report,
                ),
            ]
        with self.submenu("Lanes"):
            self.tools += [
                toggle(
                    "A lane for each agent",
                    "Alt+A",
                    "account-group-outline",
                    on_game(self._toggle_all_agents),
                    attached,
                    lambda: session.live and session.live.shows_all_agents,
                ),
                choice(
                    "Lanes",
                    "Ctrl+Shift+K",
                    "playlist-edit",
                    self._lanes,
                    lambda: session.game_moment,
                ),
                add("Show more time", "Alt+-", "minus", partial(panels.zoom_timeline, -2)),
                add("Show less time", "Alt+=", "plus", partial(panels.zoom_timeline, 2)),
            ]
        with self.submenu("World"):
            self.map_layers = choice(
                "Layers",
                "Alt+Shift+L",
                "layers-outline",
                self._map_layers,
                attached,
                long_name="Layers of the map",
            )
            self.y_down = toggle(
                "Y grows downward",
                "Alt+D",
                "flip-vertical",
                self._toggle_y_down,
                lambda: session.navigation.page is Page.WORLD,
                lambda: session.preferences.y_down,
            )

    def _is_in_history(self) -> object:
        return (live := self._session.live) and (live.held_at is not None or live.run)

    def _show_tab(self, title: str) -> None:
        if self._session.live is not None:
            self._session.live.show_tab(title)

    def _search_events(self) -> None:
        self._show_tab(GameTab.EVENTS)
        self._panels.focus_event_search()

    def _toggle_all_events(self) -> None:
        if (live := self._session.live) is not None:
            live.shows_all_events ^= True
            live.show_tab(GameTab.EVENTS)

    def _toggle_all_agents(self, live: LiveModel) -> None:
        live.shows_all_agents ^= True
        live.show_tab(GameTab.TIMELINE)

    def _bookmarks(self, add: Thunk) -> Iterator[MenuOption]:
        if (live := self._session.live) is None:
            return
        yield MenuOption("Bookmark this moment…", add)
        for (t, agent), comment in sorted(live.history.bookmarks.items()):
            visit = partial(self._session.navigation.visit, agent, t)
            is_current = (t, agent) == (live.time, live.agent)
            yield MenuOption(f"{agent} at {seconds(t)}: {comment}", visit, is_current)

    def _other_runs(self) -> Iterator[MenuOption]:
        if (live := self._session.live) is None:
            return

        def choose(run: EndedRun | None) -> None:
            live.compare_with(run)
            self._session.navigation.turn_to(Page.REPORT)

        opener = partial(control.compare_with_file, self._session)
        ask = partial(dialogs.choose_recording, self._window, "Compare with", opener)
        yield MenuOption("a recording…", ask)
        for number, run in enumerate(live.earlier_runs, 1):
            if run is not live.run:
                yield MenuOption(f"run {number}", partial(choose, run), run is live.compared)
        yield MenuOption("nothing", partial(choose, None), live.compared is None)

    def _save_report(self, live: LiveModel) -> None:
        write = partial(sharing.save_report, self._session.notifier, live)
        name = Path(f"{live.name}.html")
        dialogs.choose_output(self._window, "Save the report", name, {".html": "Web page"}, write)

    def _map_layers(self) -> Iterator[MenuOption]:
        if (live := self._session.live) is None:
            return

        def toggle(layer: MapLayer) -> None:
            live.map_layers ^= {layer}
            self._session.navigation.turn_to(Page.WORLD)

        for layer in MapLayer:
            yield MenuOption(layer, partial(toggle, layer), layer in live.map_layers)

    def _toggle_y_down(self) -> None:
        self._session.preferences.y_down ^= True
        self._session.notifier.changed()

    def _has_runs(self) -> object:
        return (live := self._session.live) and live.connection and live.earlier_runs

    def _run_number(self) -> str:
        if (live := self._session.live) is None:
            return ""
        runs = [*live.earlier_runs, None]
        return f"{runs.index(live.run) + 1} of {len(runs)}"

    def _runs(self) -> Iterator[MenuOption]:
        show = self._session.navigation.show_run
        if (live := self._session.live) is None:
            return

        def drop(*runs: EndedRun) -> None:
            live.drop_runs(*runs)
            self._session.notifier.show_status("")

        for number, run in enumerate(live.earlier_runs, 1):
            ended = time.strftime("%H:%M:%S", time.localtime(run.ended_at))
            text = f"Run {number}: {run.name}, {seconds(run.history.now)}, ended at {ended}"
            yield MenuOption(text, partial(show, run), run is live.run)
        text = f"Run {len(live.earlier_runs) + 1}: the latest"
        yield MenuOption(text, partial(show, None), live.run is None)
        if live.run is not None:
            yield MenuOption("Drop the run in view", partial(drop, live.run))
        yield MenuOption("Drop all earlier runs", partial(drop, *live.earlier_runs))

    def _tabs(self) -> Iterator[MenuOption]:
        return (MenuOption(t, partial(self._show_tab, t)) for t in self._panels.game_tabs())

    def _agent_orders(self) -> Iterator[MenuOption]:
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
            live.lanes, live.shows_all_agents = lanes, False
            live.show_tab(GameTab.TIMELINE)

        yield MenuOption("those that change most", partial(choose, frozenset()), not live.lanes)
        yield MenuOption("every fact", partial(choose, frozenset(domain.facts)))
        for fact in domain.facts:
            yield MenuOption(fact, partial(choose, live.lanes ^ {fact}), fact in live.lanes)


def _step_time(session: Session, direction: int) -> None:
    if session.live is not None:
        session.navigation.seek(session.live.time + direction * _STEP_SECONDS)

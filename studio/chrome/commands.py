"""Every command of the studio: its name, its keys, what it does and when it can."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Final

from PySide6.QtWidgets import QWidget

from goap.link.messages import Controls
from studio import theme
from studio.chrome import choosers, dialogs
from studio.chrome.command import Command
from studio.models.session import Page, Session
from studio.widgets.canvas import ZOOM_STEP, Canvas

_NUMBERED_COMMANDS: Final = 9


class Commands:
    def __init__(
        self, window: QWidget, session: Session, canvas: Callable[[], Canvas | None]
    ) -> None:
        """`canvas` gives the drawing that is in view."""
        self._window, self._session = window, session
        self.game: list[Command] = []
        """The commands that the attached game registers."""
        self._game_names: tuple[str, ...] = ()
        self.menus: dict[str, list[Command | None]] = {
            "&File": self._file(),
            "&View": self._view(canvas),
            "&Search": self._search(),
            "&Live": self._live(),
            "&Help": [
                Command(
                    window, "About", "F1", "information-outline", partial(dialogs.about, window)
                )
            ],
        }
        """None stands for a separator."""

    def refresh(self) -> None:
        controls = self._controls()
        self.pause.rename(*(("Resume", "play") if controls.paused else ("Pause", "pause")))
        if controls.commands != self._game_names:
            for command in self.game:
                self._window.removeAction(command)
                command.deleteLater()
            self._game_names = controls.commands
            self.game = [self._game_command(n, name) for n, name in enumerate(controls.commands, 1)]
        for command in filter(None, chain(*self.menus.values(), self.game)):
            command.refresh()

    def _file(self) -> list[Command | None]:
        window, session = self._window, self._session
        new = partial(Command, window)
        choose = partial(dialogs.choose_domain, window, session)
        self.open = new("Open…", "Ctrl+O", "folder-open-outline", choose)
        return [
            self.open,
            new("Reload", "Ctrl+R", "refresh", session.reload, lambda: session.document),
            new("Close", "Ctrl+W", "close", session.close, self._can_close),
            None,
            new("Quit", "Ctrl+Q", "exit-to-app", window.close),
        ]

    def _view(self, canvas: Callable[[], Canvas | None]) -> list[Command | None]:
        window, session = self._window, self._session
        new = partial(Command, window)

        def on_canvas(text: str, keys: str, symbol: str, act: Callable[[Canvas], None]) -> Command:
            def run() -> None:
                if shown := canvas():
                    act(shown)

            return new(text, keys, symbol, run, canvas)

        def page(page: Page, keys: str, symbol: str, needs: Callable[[], object]) -> Command:
            return new(page, keys, symbol, partial(session.turn_to, page), needs)

        def switch_theme() -> None:
            theme.apply(window, theme.LIGHT if theme.colours() is theme.DARK else theme.DARK)

        self.zoom = [
            on_canvas("Zoom out", "Ctrl+-", "minus", lambda shown: shown.zoom_by(1 / ZOOM_STEP)),
            on_canvas("Zoom in", "Ctrl+=", "plus", lambda shown: shown.zoom_by(ZOOM_STEP)),
            on_canvas("Fit", "Ctrl+0", "fit-to-screen-outline", Canvas.fit),
        ]
        deselect = partial(session.select, None)
        return [
            page(Page.GRAPH, "Alt+1", "graph-outline", lambda: session.moment),
            page(Page.SEARCH, "Alt+2", "file-tree-outline", lambda: session.moment),
            page(Page.WORLD, "Alt+3", "map-outline", lambda: session.live),
            None,
            *self.zoom,
            new("Clear selection", "Esc", "selection-off", deselect, lambda: session.selection),
            None,
            new("Switch theme", "Ctrl+Shift+T", "theme-light-dark", switch_theme),
        ]

    def _search(self) -> list[Command | None]:
        window, session, stepper = self._window, self._session, self._session.stepper
        new = partial(Command, window)

        def stepping() -> bool:
            return session.page is Page.SEARCH and stepper.step is not None

        def can(direction: int) -> Callable[[], bool]:
            return lambda: stepping() and stepper.can_move(direction)

        def has_search() -> object:
            return session.moment and session.moment.choice and session.moment.choice.search

        self.scenario = choosers.scenario_chooser(window, session)
        self.goal = choosers.goal_chooser(window, session)
        self.heuristic = choosers.heuristic_chooser(window, session)
        begin = partial(session.turn_to, Page.SEARCH)
        self.step_search = new("Step this search", "F11", "debug-step-into", begin, has_search)
        self.stepping = [
            new("Restart", "Ctrl+Shift+F5", "skip-backward", partial(stepper.go_to, 0), can(-1)),
            new("Back", "Shift+F10", "step-backward", partial(stepper.move, -1), can(-1)),
            new("Step", "F10", "step-forward", partial(stepper.move, 1), can(1)),
            new("Run", "F5", "skip-forward", stepper.run_to_end, can(1)),
        ]
        return [self.scenario, self.goal, self.heuristic, None, self.step_search, *self.stepping]

    def _live(self) -> list[Command | None]:
        window, session = self._window, self._session
        new = partial(Command, window)

        def toggle_pause() -> None:
            if live := session.live:
                (live.client.resume if live.client.controls.paused else live.client.pause)()

        def tick() -> None:
            if session.live:
                session.live.client.step()

        def jump(direction: int) -> None:
            if session.live and (t := session.live.replan(direction)) is not None:
                session.seek(t)

        def can_pause() -> bool:
            return self._controls().can_pause

        def attached() -> object:
            return session.live

        def in_the_past() -> bool:
            return session.live is not None and session.live.held_at is not None

        self.attach = choosers.simulation_chooser(window, session)
        self.pause = new("Pause", "F6", "pause", toggle_pause, can_pause)
        self.tick = new("Step tick", "F7", "debug-step-over", tick, can_pause)
        self.go_live = new("Go live", "F8", "broadcast", partial(session.seek, None), in_the_past)
        return [
            self.attach,
            self.pause,
            self.tick,
            None,
            new("Previous replan", "Ctrl+[", "chevron-left", partial(jump, -1), attached),
            new("Next replan", "Ctrl+]", "chevron-right", partial(jump, 1), attached),
            self.go_live,
        ]

    def _game_command(self, number: int, name: str) -> Command:
        def run() -> None:
            if live := self._session.live:
                live.client.command(name, live.agent)

        keys = f"Ctrl+{number}" if number <= _NUMBERED_COMMANDS else ""
        return Command(self._window, name, keys, "lightning-bolt-outline", run)

    def _can_close(self) -> object:
        return self._session.document or self._session.live or self._session.jobs.running

    def _controls(self) -> Controls:
        return self._session.live.client.controls if self._session.live else Controls()

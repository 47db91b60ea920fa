"""Finding or starting a simulation, and controlling it as far as it allows."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Final

from PySide6.QtWidgets import QWidget

from goap.errors import GoapError
from goap.history.recording import SUFFIX
from goap.link.client import Client
from goap.link.discovery import list_endpoints
from goap.link.messages import Control, GameBreakpoint, Trigger
from goap.simulation.demos import DEMOS
from studio.commands import dialogs
from studio.commands.command import ChoiceCommand, MenuCommand, MenuOption, ToggleCommand
from studio.models.exporting import confirm_replacing
from studio.models.game import control as steering
from studio.models.game import launching
from studio.models.game.live import LiveModel
from studio.models.notifier import Question
from studio.models.opening import open_beside_game
from studio.models.session import Page, Session

_NUMBERED_COMMANDS: Final = 9
_ON_ANY_GOAL: Final = Trigger.PLAN_FAILED, Trigger.PLAN_DROPPED, Trigger.GOAL_CHANGED
_SPEEDS: Final = (0.1, 0.25, 0.5, 1, 2, 4, 8)


class LiveMenu:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._window, self._session = window, session
        new, choice, allowed = (
            partial(MenuCommand, window),
            partial(ChoiceCommand, window),
            self._allowed,
        )
        can_pause, can_pace = (self._playable(c) for c in (Control.PAUSE, Control.SPEED))

        def live() -> LiveModel | None:
            return session.live

        self.attach = choice("Attach", "Ctrl+L", "access-point", self._simulations)
        self.run = new(
            "Run",
            "Ctrl+Return",
            "play-circle-outline",
            partial(launching.run, session),
            lambda: session.document,
        )
        self.pause = new("Pause", "F6", "pause", self._play_or_pause, can_pause)
        self.tick = self._request("Step tick", "F7", "debug-step-over", Control.PAUSE, Client.step)
        self.speed = choice("Speed", "Shift+F6", "speedometer", self._speeds, can_pace, self._speed)
        self.breakpoints = choice(
            "Break when",
            "Ctrl+B",
            "pause-octagon-outline",
            self._breakpoints,
            allowed(Control.PAUSE),
        )
        self._only_its_own = False
        self._address = ""
        """As last typed. It holds a token, so it is never stored."""
        push, replay = (
            partial(self._with_file, act) for act in (steering.push_domain, steering.start_replay)
        )
        self.push = new(
            "Push the domain", "Ctrl+Shift+P", "upload", push, allowed(Control.PUSH_DOMAIN)
        )
        self.replay = new("Replay with edits", "Ctrl+Shift+Y", "compare-horizontal", replay, live)
        self.record = new(
            "Record…",
            "Shift+F8",
            "record-circle-outline",
            self._record,
            lambda: session.live and session.live.connection,
        )
        self.game: list[MenuCommand] = []
        """The commands that the attached game registers."""
        self.folded = choice(
            "Game",
            "Ctrl+Shift+G",
            "lightning-bolt-outline",
            self._game_options,
            lambda: self.game,
            in_full="The game’s commands",
        )
        """The same, for a toolbar with no room for them."""
        self._names: tuple[str, ...] = ()
        self.choose_file = new(
            "Open its domain file…", "Ctrl+Shift+I", "file-link-outline", self._choose_file, live
        )
        self._own: list[MenuCommand | None] = [
            self.attach,
            new("Attach to an address…", "Ctrl+Shift+J", "lan-connect", self._ask_address),
            self.run,
            new("Detach", "Ctrl+Shift+L", "lan-disconnect", session.detach, live),
            *(None, self.pause, self.tick, self.speed),
            new(
                "Set a fact…",
                "Shift+F2",
                "pencil-outline",
                partial(steering.ask_for_fact, session),
                allowed(Control.SET_FACT),
            ),
            self._request(
                "Force a replan",
                "Shift+F7",
                "reload",
                Control.REPLAN,
                lambda client: client.replan(session.live.agent if session.live else None),
            ),
            *(None, self.breakpoints),
            ToggleCommand(
                window,
                "New breakpoints are for this agent only",
                "Alt+B",
                "account-outline",
                self._flip_scope,
                allowed(Control.PAUSE),
                lambda: self._only_its_own,
            ),
            self._request(
                "Clear the breakpoints",
                "Ctrl+Shift+B",
                "close-octagon-outline",
                Control.PAUSE,
                lambda client: client.set_breakpoints(()),
            ),
            None,
            *(self.choose_file, self.push, self.replay, self.record),
        ]

    @property
    def entries(self) -> list[MenuCommand | None]:
        return [*self._own, None, self.folded, *self.game]

    def refresh(self) -> None:
        live = self._session.live
        if live and live.playback and not live.playback.playing:
            self.pause.rename("Play", "play")
        else:
            self.pause.rename(
                *(("Resume", "play") if live and live.controls.paused else ("Pause", "pause"))
            )
        if live and live.connection and live.connection.recorder:
            self.record.rename("Stop recording", "stop-circle", "fails")
        else:
            self.record.rename("Record…", "record-circle-outline")
        if (names := live.controls.commands if live else ()) != self._names:
            self._names = names
            for command in self.game:
                self._window.removeAction(command)
                command.deleteLater()
            self.game = [self._game_command(*pair) for pair in enumerate(names, 1)]

    def _allowed(self, control: Control) -> Callable[[], object]:
        return lambda: self._session.live and self._session.live.allows(control)

    def _playable(self, control: Control) -> Callable[[], object]:
        return lambda: (live := self._session.live) and (live.playback or live.allows(control))

    def _request(
        self, text: str, keys: str, symbol: str, control: Control, ask: Callable[[Client], object]
    ) -> MenuCommand:
        def run() -> None:
            if (live := self._session.live) and live.client:
                ask(live.client)

        return MenuCommand(self._window, text, keys, symbol, run, self._allowed(control))

    def _simulations(self) -> Iterator[MenuOption]:
        session, found = self._session, list_endpoints()
        client = session.live.client if session.live else None
        for listing in found:
            attached = client is not None and client.endpoint == listing
            choose = partial(launching.attach, session, listing)
            yield MenuOption(f"{listing.name} at {listing.address}", choose, attached)
        if not found:
            yield MenuOption("No simulation is listening", None)
        for name in DEMOS:
            yield MenuOption(f"Start the {name} demo", partial(launching.run_demo, session, name))

    def _ask_address(self) -> None:
        def fault(typed: str) -> str:
            lacking = ":" in typed and "@" not in typed
            listed = any(each.address == typed.strip() for each in list_endpoints())
            return "Put the game’s token and an @ before the host." * (lacking and not listed)

        def attach(typed: str) -> None:
            self._address = typed.strip()
            launching.attach_to(self._session, self._address)

        text = "For a game on another machine, give TOKEN@HOST:PORT. The link is not encrypted."
        answers, entry = {"Attach": attach}, ("Address", self._address)
        self._session.notifier.ask(
            Question("Attach", text, answers, entry, risky=False, validate=fault)
        )

    def _play_or_pause(self) -> None:
        if self._session.live is not None:
            self._session.live.play_or_pause()
            self._session.notifier.changed()

    def _speed(self) -> str:
        live = self._session.live
        return f"{(live.playback or live.controls).speed:g}×" if live else ""

    def _speeds(self) -> Iterator[MenuOption]:
        def choose(speed: float) -> None:
            if (live := self._session.live) and live.playback:
                live.playback.speed = speed
            elif live and live.client:
                live.client.set_speed(speed)
            self._session.notifier.changed()

        for speed in _SPEEDS:
            yield MenuOption(f"{speed:g}×", partial(choose, speed), f"{speed:g}×" == self._speed())

    def _flip_scope(self) -> None:
        self._only_its_own = not self._only_its_own
        self._session.notifier.changed()

    def _breakpoints(self) -> Iterator[MenuOption]:
        live, domain = self._session.live, self._session.domain
        if live is None or live.connection is None or domain is None:
            return
        agent = live.agent if self._only_its_own else None
        yield MenuOption(
            "facts come true…", partial(steering.ask_for_condition, self._session, agent)
        )
        points = (
            *(GameBreakpoint(trigger, agent=agent) for trigger in _ON_ANY_GOAL),
            *(GameBreakpoint(Trigger.GOAL, name, agent) for name in domain.goals),
            *(GameBreakpoint(Trigger.ACTION, name, agent) for name in domain.actions),
        )
        for point in dict.fromkeys((*live.controls.breakpoints, *points)):
            is_set = point in live.controls.breakpoints
            yield MenuOption(str(point), partial(live.connection.toggle_breakpoint, point), is_set)

    def _choose_file(self, then: Callable[[], object] | None = None) -> None:
        session = self._session
        take = partial(
            open_beside_game, session, then=then or partial(session.navigation.turn_to, Page.SOURCE)
        )
        dialogs.choose_domain(self._window, session, "Open the game’s domain", take)

    def _with_file(self, act: Callable[[Session], None]) -> None:
        run = partial(act, self._session)
        run() if self._session.document else self._choose_file(run)

    def _record(self) -> None:
        session, live = self._session, self._session.live
        if live is None or (connection := live.connection) is None:
            return

        def begin(path: Path) -> None:
            try:
                connection.record(path, live.run)
                session.notifier.changed()
            except GoapError as error:
                session.notifier.show_error(str(error))

        def chosen(path: Path) -> None:
            confirm_replacing(session.notifier, path, partial(begin, path))

        if connection.recorder is None:
            name = Path(live.name + SUFFIX)
            dialogs.choose_output(self._window, "Record", name, {SUFFIX: "Recording"}, chosen)
        else:
            connection.stop_recording()
            session.notifier.changed()

    def _game_command(self, number: int, name: str) -> MenuCommand:
        def run() -> None:
            if (live := self._session.live) and live.client:
                live.client.command(name, live.agent)

        keys = f"Ctrl+{number}" if number <= _NUMBERED_COMMANDS else ""
        return MenuCommand(self._window, name, keys, "lightning-bolt-outline", run)

    def _game_options(self) -> Iterator[MenuOption]:
        return (MenuOption(name, c.trigger) for name, c in zip(self._names, self.game, strict=True))

"""The Live menu: attach to a game or start one, and control it as far as it allows."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Final

from PySide6.QtWidgets import QMainWindow

from goap.errors import GoapError
from goap.history.recording import SUFFIX
from goap.link.client import Client
from goap.link.discovery import list_endpoints
from goap.link.messages import Control, GameBreakpoint, Trigger
from goap.simulation.demos import DEMOS
from studio.commands import dialogs
from studio.commands.command import Menu, MenuCommand, MenuOption, Thunk
from studio.models.game import control, launching
from studio.models.notifier import Question
from studio.models.opening import open_beside_game
from studio.models.session import Page, Session
from studio.models.soaking import soak_document

_NUMBERED_COMMANDS: Final = 9
"""This many of a game's own commands get a shortcut: Ctrl+1 and up."""
_UNNAMED_TRIGGERS: Final = Trigger.PLAN_FAILED, Trigger.PLAN_DROPPED, Trigger.GOAL_CHANGED
_SPEEDS: Final = (0.1, 0.25, 0.5, 1, 2, 4, 8)
_GAME_ICON: Final = "lightning-bolt-outline"


class LiveMenu(Menu):
    """The menu of commands that act on a running game, and of the game's own commands."""

    def __init__(self, window: QMainWindow, session: Session) -> None:
        super().__init__(window, session, "&Live")
        self.game_commands: list[MenuCommand] = []
        self._game_command_names: tuple[str, ...] = ()
        self._is_agent_only = False
        """New breakpoints apply to the followed agent alone."""
        self._address = ""
        """The game's address as last typed. It holds a token, so it is never stored."""
        add, choice, allowed = self.add, self.add_choice, self._allowed
        can_pause, can_break = self._can_play(Control.PAUSE), allowed(Control.PAUSE)

        def attached() -> object:
            return session.live

        def has_file() -> object:
            return session.document

        self.attach = choice("Attach", "Ctrl+L", "access-point", self._games)
        add("Attach to an address…", "Ctrl+Shift+J", "lan-connect", self._ask_for_address)
        run = partial(launching.run_document, session)
        self.run = add("Run", "Ctrl+Return", "play-circle-outline", run, has_file)
        soak = partial(soak_document, session)
        self.soak = add("Soak", "Ctrl+Shift+Return", "dice-5-outline", soak, has_file)
        self.detach = add("Detach", "Ctrl+Shift+L", "lan-disconnect", session.detach, attached)
        self.add_separator()
        self.pause = add("Pause", "F6", "pause", self._play_or_pause, can_pause)
        self.tick = add("Step tick", "F7", "debug-step-over", self._sender(Client.step), can_break)
        can_pace = self._can_play(Control.SPEED)
        self.speed = choice("Speed", "Shift+F6", "speedometer", self._speeds, can_pace, self._speed)
        set_fact = partial(control.ask_for_fact, session)
        add("Set a fact…", "Shift+F2", "pencil-outline", set_fact, allowed(Control.SET_FACT))
        replan = self._sender(lambda client: client.replan(self._agent))
        add("Force a replan", "Shift+F7", "reload", replan, allowed(Control.REPLAN))
        self.add_separator()
        self.breakpoints = choice(
            "Break when", "Ctrl+B", "pause-octagon-outline", self._breakpoints, can_break
        )
        self.add_toggle(
            "New breakpoints are for this agent only",
            "Alt+B",
            "account-outline",
            self._toggle_agent_only,
            can_break,
            lambda: self._is_agent_only,
        )
        clear = self._sender(lambda client: client.set_breakpoints(()))
        add("Clear the breakpoints", "Ctrl+Shift+B", "close-octagon-outline", clear, can_break)
        self.add_separator()
        text, choose = "Open its domain file…", self._choose_file
        self.choose_file = add(text, "Ctrl+Shift+I", "file-link-outline", choose, attached)
        push, can_push = partial(self._with_file, control.push_domain), allowed(Control.PUSH_DOMAIN)
        self.push = add("Push the domain", "Ctrl+Shift+P", "upload", push, can_push)
        self.tuning = self.add_toggle(
            "Live tuning",
            "Alt+Shift+P",
            "tune-variant",
            self._toggle_tuning,
            can_push,
            lambda: session.is_live_tuning,
        )

        def is_tuned() -> object:
            return can_push() and session.pusher and session.pusher.edits

        self.keep_or_revert = (
            add("Keep the edits", "Alt+Shift+V", "content-save-outline", self._keep, is_tuned),
            add("Revert the edits", "Alt+Shift+R", "restore", self._revert, is_tuned),
        )
        replay = partial(self._with_file, control.start_replay)
        self.replay = add(
            "Replay with edits", "Ctrl+Shift+Y", "compare-horizontal", replay, attached
        )
        self.record = add(
            "Record…", "Shift+F8", "record-circle-outline", self._record, self._can_record
        )
        self.add_separator()
        self.game_choice = choice(
            "Game",
            "Ctrl+Shift+G",
            _GAME_ICON,
            self._game_options,
            lambda: self.game_commands,
            long_name="The game’s commands",
        )
        """The game's commands under one button, for a toolbar that has no room for them."""

    def refresh(self) -> None:
        live = self._session.live
        if live and live.playback and not live.playback.playing:
            self.pause.rename("Play", "play")
        elif live and live.controls.paused:
            self.pause.rename("Resume", "play")
        else:
            self.pause.rename("Pause", "pause")
        is_run = self._session.is_running_document
        self.detach.rename(*(("End the run", "stop") if is_run else ("Detach", "lan-disconnect")))
        if live and live.connection and live.connection.recorder:
            self.record.rename("Stop recording", "stop-circle", "fails")
        else:
            self.record.rename("Record…", "record-circle-outline")
        if (names := live.controls.commands if live else ()) != self._game_command_names:
            self._game_command_names = names
            for command in self.game_commands:
                self._remove(command)
            self.game_commands = [self._add_game_command(*pair) for pair in enumerate(names, 1)]
        super().refresh()

    @property
    def _agent(self) -> str | None:
        return self._session.live.agent if self._session.live else None

    def _allowed(self, kind: Control) -> Thunk:
        """Return a function that tells whether the game allows this kind of control."""
        return lambda: self._session.live and self._session.live.allows(kind)

    def _can_play(self, kind: Control) -> Thunk:
        """Return a function that is true for a recording, or if the game allows `kind`."""
        return lambda: (live := self._session.live) and (live.playback or live.allows(kind))

    def _sender(self, send: Callable[[Client], object]) -> Thunk:
        """Return a function that calls `send` on the game's client, if it is connected."""
        return lambda: (live := self._session.live) and live.client and send(live.client)

    def _games(self) -> Iterator[MenuOption]:
        session, endpoints = self._session, list_endpoints()
        client = session.live.client if session.live else None
        for endpoint in endpoints:
            is_attached = client is not None and client.endpoint == endpoint
            choose = partial(launching.attach, session, endpoint)
            yield MenuOption(f"{endpoint.name} at {endpoint.address}", choose, is_attached)
        if not endpoints:
            yield MenuOption("No game is listening", None)
        for name in DEMOS:
            yield MenuOption(f"Start the {name} demo", partial(launching.run_demo, session, name))

    def _ask_for_address(self) -> None:
        def validate(typed: str) -> str:
            lacks_token = ":" in typed and "@" not in typed
            is_local = any(each.address == typed.strip() for each in list_endpoints())
            return "Put the game’s token and an @ before the host." * (lacks_token and not is_local)

        def attach(typed: str) -> None:
            self._address = typed.strip()
            launching.attach_to_address(self._session, self._address)

        text = "For a game on another machine, give TOKEN@HOST:PORT. The link is not encrypted."
        answers, entry = {"Attach": attach}, ("Address", self._address)
        question = Question("Attach", text, answers, entry, risky=False, validate=validate)
        self._session.notifier.ask(question)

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

    def _toggle_agent_only(self) -> None:
        self._is_agent_only ^= True
        self._session.notifier.changed()

    def _toggle_tuning(self) -> None:
        self._session.is_live_tuning ^= True
        self._session.notifier.changed()

    def _keep(self) -> None:
        if project := self._session.project:
            project.editor.save()

    def _revert(self) -> None:
        if pusher := self._session.pusher:
            pusher.revert()

    def _breakpoints(self) -> Iterator[MenuOption]:
        live, domain = self._session.live, self._session.domain
        if live is None or live.connection is None or domain is None:
            return
        agent = live.agent if self._is_agent_only else None
        ask = partial(control.ask_for_condition, self._session, agent)
        yield MenuOption("facts come true…", ask)
        points = (
            *(GameBreakpoint(trigger, agent=agent) for trigger in _UNNAMED_TRIGGERS),
            *(GameBreakpoint(Trigger.GOAL, name, agent) for name in domain.goals),
            *(GameBreakpoint(Trigger.ACTION, name, agent) for name in domain.actions),
        )
        for point in dict.fromkeys((*live.controls.breakpoints, *points)):
            is_set = point in live.controls.breakpoints
            yield MenuOption(str(point), partial(live.connection.toggle_breakpoint, point), is_set)

    def _choose_file(self, then: Thunk | None = None) -> None:
        """Ask for the game's domain file, open it, and call `then` (default: show the text)."""
        then = then or partial(self._session.navigation.turn_to, Page.SOURCE)
        open_file = partial(open_beside_game, self._session, then=then)
        dialogs.choose_domain(self._window, self._session, "Open the game’s domain", open_file)

    def _with_file(self, action: Callable[[Session], None]) -> None:
        """Call `action`, after asking for the game's domain file if no document is open."""
        run = partial(action, self._session)
        run() if self._session.document else self._choose_file(run)

    def _can_record(self) -> object:
        return self._session.live and self._session.live.connection

    def _record(self) -> None:
        notifier, live = self._session.notifier, self._session.live
        if live is None or (connection := live.connection) is None:
            return

        def begin(path: Path) -> None:
            try:
                connection.record(path, live.run)
                notifier.changed()
            except GoapError as error:
                notifier.show_error(str(error))

        def on_chosen(path: Path) -> None:
            notifier.confirm_replacing(path, partial(begin, path))

        if connection.recorder is None:
            name = Path(live.name + SUFFIX)
            dialogs.choose_output(self._window, "Record", name, {SUFFIX: "Recording"}, on_chosen)
        else:
            connection.stop_recording()
            notifier.changed()

    def _add_game_command(self, number: int, name: str) -> MenuCommand:
        keys = f"Ctrl+{number}" if number <= _NUMBERED_COMMANDS else ""
        send = self._sender(lambda client: client.command(name, self._agent))
        return self.add(name, keys, _GAME_ICON, send)

    def _game_options(self) -> Iterator[MenuOption]:
        for name, command in zip(self._game_command_names, self.game_commands, strict=True):
            yield MenuOption(name, command.trigger)

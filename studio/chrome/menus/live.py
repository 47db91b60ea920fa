"""Attaching to a simulation, controlling it, and moving about in its past."""

from collections.abc import Iterator
from functools import partial
from typing import Final

from PySide6.QtWidgets import QWidget

from goap.link.discovery import listings
from goap.link.messages import Controls
from goap.simulation.demos import DEMOS
from studio.chrome.command import Chooser, Command, Option
from studio.models.session import Session

_NUMBERED_COMMANDS: Final = 9


class LiveMenu:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._window, self._session = window, session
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

        self.attach = Chooser(window, "Attach", "Ctrl+L", "access-point", self._simulations)
        self.pause = new("Pause", "F6", "pause", toggle_pause, can_pause)
        self.tick = new("Step tick", "F7", "debug-step-over", tick, can_pause)
        self.go_live = new("Go live", "F8", "broadcast", partial(session.seek, None), in_the_past)
        self.game: list[Command] = []
        """The commands that the attached game registers."""
        self._shown = Controls()
        self._own: list[Command | None] = [
            *(self.attach, self.pause, self.tick, None),
            new("Previous replan", "Ctrl+[", "chevron-left", partial(jump, -1), attached),
            new("Next replan", "Ctrl+]", "chevron-right", partial(jump, 1), attached),
            self.go_live,
        ]

    @property
    def entries(self) -> list[Command | None]:
        return [*self._own, None, *self.game]

    def refresh(self) -> None:
        old, self._shown = self._shown, self._controls()
        if self._shown.paused != old.paused:
            self.pause.rename(*(("Resume", "play") if self._shown.paused else ("Pause", "pause")))
        if self._shown.commands != old.commands:
            for command in self.game:
                self._window.removeAction(command)
                command.deleteLater()
            self.game = [self._game_command(*pair) for pair in enumerate(self._shown.commands, 1)]

    def _simulations(self) -> Iterator[Option]:
        session, found = self._session, listings()
        for listing in found:
            attached = session.live is not None and session.live.client.listing == listing
            choose = partial(session.attach, listing)
            yield Option(f"{listing.name} at {listing.address}", choose, attached)
        if not found:
            yield Option("No simulation is listening", None)
        for name in DEMOS:
            yield Option(f"Start the {name} demo", partial(session.run_demo, name))

    def _game_command(self, number: int, name: str) -> Command:
        def run() -> None:
            if live := self._session.live:
                live.client.command(name, live.agent)

        keys = f"Ctrl+{number}" if number <= _NUMBERED_COMMANDS else ""
        return Command(self._window, name, keys, "lightning-bolt-outline", run)

    def _controls(self) -> Controls:
        return self._session.live.client.controls if self._session.live else Controls()

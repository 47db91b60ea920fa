"""The menu bar and the toolbar, which shows only the commands that suit what is open."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QToolBar

from studio import theme
from studio.chrome.command import Command
from studio.chrome.commands import Commands
from studio.models.rows import Ink, counted
from studio.models.session import Page, Session
from studio.models.wording import seconds
from studio.widgets.text import elided, plain_label


class Bars:
    def __init__(self, window: QMainWindow, session: Session, commands: Commands) -> None:
        self._session, self._commands = session, commands
        self._menus = {name: window.menuBar().addMenu(name) for name in commands.menus}
        self.toolbar = QToolBar("Commands", movable=False, iconSize=QSize(16, 16))
        self.toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toolbar.toggleViewAction().setVisible(False)
        window.addToolBar(self.toolbar)
        self.status = plain_label()
        self.status.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.status.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.status.setMinimumWidth(1)
        self._status_slot = self.toolbar.addWidget(self.status)
        self._shown: list[Command | None] = []
        self._game: list[Command] | None = None

    def refresh(self) -> None:
        commands = self._commands
        commands.refresh()
        if commands.game != self._game:
            self._game = commands.game
            for name, menu in self._menus.items():
                extra = [None, *commands.game] if name == "&Live" else []
                menu.clear()
                for command in (*commands.menus[name], *extra):
                    menu.addAction(command) if command else menu.addSeparator()
        if (buttons := self._buttons()) != self._shown:
            self._shown = buttons
            for action in self.toolbar.actions()[:-1]:
                self.toolbar.removeAction(action)
                if action.isSeparator():
                    action.deleteLater()
            for command in buttons:
                if command:
                    self.toolbar.insertAction(self._status_slot, command)
                else:
                    self.toolbar.insertSeparator(self._status_slot)
        text, ink = status_of(self._session)
        self.status.setText(elided(text, theme.font(), self.status.width() - 4))
        if (style := f"color: {theme.ink(ink).name()}") != self.status.styleSheet():
            self.status.setStyleSheet(style)

    def _buttons(self) -> list[Command | None]:
        session, commands = self._session, self._commands
        buttons: list[Command | None] = [commands.open, commands.attach]
        if session.document:
            buttons += [None, commands.scenario, commands.goal]
        elif session.live:
            buttons += [None, commands.go_live, commands.pause]
        if session.page is Page.SEARCH:
            buttons += [None, commands.heuristic, *commands.stepping]
        elif session.live:
            buttons += [commands.tick, *([None, *commands.game] if commands.game else [])]
        return buttons


def status_of(session: Session) -> tuple[str, Ink]:
    if session.jobs.running:
        return f"{session.jobs.running[0]}…", "selection"
    if (live := session.live) is None:
        return session.document.domain.name if session.document else "", "dim"
    name = live.client.listing.name
    if live.client.closed:
        return f"Disconnected · {name}", "fails"
    if not live.client.attached:
        return f"Waiting for {name} to answer…", "dim"
    if live.held_at is not None:
        return f"At {seconds(live.held_at)} of {seconds(live.history.now)} · {name}", "selection"
    agents = counted(sum(not track.removed for track in live.history.tracks.values()), "agent")
    if live.client.controls.paused:
        return f"Paused · {name} · {agents}", "text"
    return f"● Live · {name} · {agents}", "holds"

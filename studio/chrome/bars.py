"""The menu bar and the toolbar, which shows only the commands that suit what is open."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QMainWindow, QToolBar

from studio.chrome.command import Command
from studio.chrome.commands import Commands
from studio.models.rows import Ink, counted
from studio.models.session import Page, Session
from studio.models.wording import seconds
from studio.widgets.text import ElidedLabel


class Bars:
    def __init__(self, window: QMainWindow, session: Session, commands: Commands) -> None:
        self._session, self._commands = session, commands
        self._menus = {name: window.menuBar().addMenu(name) for name in commands.menus}
        self.toolbar = QToolBar("Commands", movable=False, iconSize=QSize(16, 16))
        self.toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toolbar.toggleViewAction().setVisible(False)
        window.addToolBar(self.toolbar)
        self.status = ElidedLabel(Qt.AlignmentFlag.AlignRight)
        self._status_slot = self.toolbar.addWidget(self.status)
        self.toolbar.addAction(find := commands.view.find_anything)
        self.toolbar.widgetForAction(find).setObjectName("finder")
        find.setIconText(f"Find  {find.keys}")
        self._shown: list[Command | None] = []
        self._game: list[Command] | None = None

    def refresh(self) -> None:
        commands = self._commands
        commands.refresh()
        if commands.live.game != self._game:
            self._game = commands.live.game
            for name, entries in commands.menus.items():
                (menu := self._menus[name]).clear()
                for command in entries:
                    menu.addAction(command) if command else menu.addSeparator()
        if (buttons := self._buttons()) != self._shown:
            self._shown = buttons
            for action in self.toolbar.actions()[:-2]:
                self.toolbar.removeAction(action)
                if action.isSeparator():
                    action.deleteLater()
            for command in buttons:
                if command:
                    self.toolbar.insertAction(self._status_slot, command)
                else:
                    self.toolbar.insertSeparator(self._status_slot)
        self.status.say(*status_of(self._session))

    def _buttons(self) -> list[Command | None]:
        session, commands = self._session, self._commands
        what_if, live = commands.what_if, commands.live
        buttons: list[Command | None] = [commands.file.open, live.attach]
        if session.document:
            modal = session.document.domain.modes and session.page is not Page.SEARCH
            buttons += [None, what_if.scenario, *([what_if.mode] if modal else []), what_if.goal]
        elif session.live:
            buttons += [None, live.go_live, live.pause]
        if session.page is Page.SEARCH:
            buttons += [None, *commands.search.tools]
        elif session.live:
            buttons += [live.tick, *([None, *live.game] if live.game else [])]
        return buttons


def status_of(session: Session) -> tuple[str, Ink]:
    if session.jobs.running:
        return f"{session.jobs.running[0]}…", "selection"
    if session.document is not None and session.document.review.errors:
        return f"✗ {session.document.source.title} does not load", "fails"
    if session.remark and session.live is None:
        return session.remark, "holds"
    if (document := session.document) is not None:
        clean = document.review.findings == ()
        return document.source.title + (" · ✓ no problems" if clean else ""), "dim"
    if (live := session.live) is None:
        return "", "dim"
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

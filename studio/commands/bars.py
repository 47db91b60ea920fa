"""The menu bar and the toolbar, which shows only the commands that suit what is open."""

from typing import Final

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QToolBar

from studio import theme
from studio.commands.command import MenuCommand
from studio.commands.menus import Menus
from studio.models.session import Page, Session
from studio.models.status import status_line
from studio.widgets.text import ElidedLabel, text_width

_BARE, _BEFORE_TEXT, _SEPARATOR = 38, 6, 17
"""Widths with their spacing: an icon's button, what a text adds beyond itself, a separator."""
_RESERVED: Final = 390
"""For the status and the finder."""
_VERDICT: Final = 90
"""More for the status, while it says whether a search is the game's."""


class Bars:
    def __init__(self, window: QMainWindow, session: Session, commands: Menus) -> None:
        self._window, self._session, self._commands = window, session, commands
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
        self._wanted: object = None
        self._shown: list[MenuCommand | None] = []
        self._game: list[MenuCommand] | None = None

    def refresh(self) -> None:
        commands = self._commands
        commands.refresh()
        if commands.live.game != self._game:
            self._game = commands.live.game
            for name, entries in commands.menus.items():
                (menu := self._menus[name]).clear()
                for command in entries:
                    menu.addAction(command) if command else menu.addSeparator()
        buttons = self._buttons()
        wanted = buttons, [each.iconText() for each in buttons if each], self._window.width()
        if wanted != self._wanted:
            self._wanted = wanted
            self._show(self._fitted(buttons))
            self._centre_icons()
        self.status.set_text(*status_line(self._session))

    def _buttons(self) -> list[MenuCommand | None]:
        session, commands = self._session, self._commands
        what_if, menu, live = commands.what_if, commands.live, session.live
        stepping = session.navigation.page is Page.SEARCH
        groups: list[list[MenuCommand]] = [[commands.file.open, menu.attach]]
        if live is not None:
            groups.append([commands.timeline.go_live] if live.connection else [])
            groups[-1] += filter(MenuCommand.isEnabled, [commands.timeline.runs])
            groups[-1] += [menu.pause] if menu.pause.isEnabled() and not stepping else []
        elif session.document is not None:
            modal = session.document.domain.modes and not stepping
            groups[0] += [] if stepping else [menu.run]
            groups.append([what_if.scenario, *([what_if.mode] if modal else []), what_if.goal])
        if stepping:
            groups += [commands.search.tools, [what_if.keep_as_test] if live else []]
        elif live is not None:
            groups[-1] += filter(MenuCommand.isEnabled, (menu.tick, menu.speed, menu.breakpoints))
            groups.append([menu.record if live.connection else menu.replay])
            groups.append(menu.game)
        return [each for group in groups if group for each in (None, *group)][1:]

    def _fitted(self, buttons: list[MenuCommand | None]) -> list[MenuCommand | None]:
        """Short of room, buttons lose their texts, and at last the game's fold into a menu."""
        menu, room = self._commands.live, self._window.width() - _RESERVED
        if self._session.live is not None and self._session.navigation.page is Page.SEARCH:
            room -= _VERDICT
        file, priority = self._commands.file, QAction.Priority
        rarer = menu.record, menu.breakpoints, file.open, menu.tick, menu.attach, menu.replay
        sparing = (*rarer, self._commands.timeline.runs)
        folded = [each for each in buttons if each not in menu.game[1:]]
        folded = [menu.folded if each in menu.game else each for each in folded]
        counts = range(len(sparing) + 1)
        options = [(shown, sparing[:count]) for shown in (buttons, folded) for count in counts]
        shown, bare = next((o for o in options if _width(*o) <= room), options[-1])
        for command in sparing:
            command.setPriority(
                priority.LowPriority if command in bare else priority.NormalPriority
            )
        return shown

    def _centre_icons(self) -> None:
        """A button that has lost its text loses the padding that suited it, too."""
        for command in filter(None, self._shown):
            button = self.toolbar.widgetForAction(command)
            name = "square" if command.priority() is QAction.Priority.LowPriority else ""
            if button.objectName() != name:
                button.setObjectName(name)
                button.style().polish(button)

    def _show(self, buttons: list[MenuCommand | None]) -> None:
        if buttons == self._shown:
            return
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


def _width(buttons: list[MenuCommand | None], bare: tuple[MenuCommand, ...]) -> float:
    texts = (each.iconText() for each in buttons if each and each not in bare)
    frames = sum(_BARE if each else _SEPARATOR for each in buttons)
    return frames + sum(_BEFORE_TEXT + text_width(text, theme.font()) for text in texts)

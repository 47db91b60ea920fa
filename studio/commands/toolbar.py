"""The toolbar: buttons for the commands that suit what is open, the status line, and Find."""

from typing import Final, TypeAlias

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QToolBar

from studio import theme
from studio.commands.command import MenuCommand
from studio.commands.menus import Menus
from studio.models.session import Page, Session
from studio.models.status import status_line
from studio.widgets.text import ElidedLabel, text_width

_Buttons: TypeAlias = list[MenuCommand | None]
"""The commands of a row of buttons. None stands for a separator."""

_ICON_WIDTH, _TEXT_GAP, _SEPARATOR_WIDTH = 38, 6, 17
"""With their spacing: a button with only an icon, the gap before its text, and a separator."""
_RESERVED_WIDTH: Final = 390
"""The width that is kept free for the status line and the Find button."""
_VERDICT_WIDTH: Final = 90
"""Extra width for the status line, while it says whether a search matches the game's."""


class Toolbar(QToolBar):
    """The window's toolbar. It drops buttons' texts to fit a narrow window."""

    def __init__(self, window: QMainWindow, session: Session, menus: Menus) -> None:
        super().__init__("Commands", movable=False, iconSize=QSize(16, 16))
        self._session, self._menus = session, menus
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggleViewAction().setVisible(False)
        window.addToolBar(self)
        self.status = ElidedLabel(Qt.AlignmentFlag.AlignRight)
        self._status_action = self.addWidget(self.status)
        self.addAction(find := menus.view.find_anything)
        self.widgetForAction(find).setObjectName("find_button")
        find.setIconText(f"Find  {find.keys}")
        self._layout_key: object = None
        self._shown: _Buttons = []

    def refresh(self) -> None:
        buttons = self._wanted_buttons()
        key = buttons, [each.iconText() for each in buttons if each], self.window().width()
        if key != self._layout_key:
            self._layout_key = key
            self._show_buttons(self._fit(buttons))
            self._centre_icons()
        self.status.set_text(*status_line(self._session))

    def _wanted_buttons(self) -> _Buttons:
        menus, live, document = self._menus, self._session.live, self._session.document
        what_if, game = menus.what_if, menus.live
        is_stepping = self._session.navigation.page is Page.SEARCH
        groups: list[list[MenuCommand]] = [[menus.file.open, game.attach]]
        if live is not None:
            leads_back = (live.playback and document) or self._session.is_running_document
            groups.append([menus.timeline.go_live] if live.connection else [])
            groups[0] += [game.detach] if leads_back else []
            groups[-1] += filter(MenuCommand.isEnabled, [menus.timeline.runs])
            groups[-1] += [game.pause] if game.pause.isEnabled() and not is_stepping else []
        elif document is not None:
            mode = [what_if.mode] if document.domain.modes and not is_stepping else []
            groups[0] += [] if is_stepping else [game.run, game.soak]
            domain = [menus.file.domain] if menus.file.domain.isEnabled() else []
            groups.append([*domain, what_if.scenario, *mode, what_if.goal])
        if is_stepping:
            groups += [menus.search.step_tools, [what_if.save_test] if live else []]
        elif live is not None:
            groups[-1] += filter(MenuCommand.isEnabled, (game.tick, game.speed, game.breakpoints))
            groups += [[game.record if live.connection else game.replay], game.game_commands]
        groups.append([menus.file.cancel] if menus.file.cancel.isEnabled() else [])
        return [each for group in groups if group for each in (None, *group)][1:]

    def _fit(self, buttons: _Buttons) -> _Buttons:
        """Return the buttons to show. To fit, hide labels, then merge the game's commands."""
        menus, game, room = self._menus, self._menus.live, self.window().width() - _RESERVED_WIDTH
        if self._session.live is not None and self._session.navigation.page is Page.SEARCH:
            room -= _VERDICT_WIDTH
        rare = [game.record, game.breakpoints, menus.file.open, game.tick, game.attach, game.replay]
        rare += menus.timeline.runs, game.soak  # They lose their texts in this order.
        folded = [each for each in buttons if each not in game.game_commands[1:]]
        folded = [game.game_choice if each in game.game_commands else each for each in folded]
        layouts = [(shown, rare[:n]) for shown in (buttons, folded) for n in range(len(rare) + 1)]
        shown, icon_only = next((each for each in layouts if _width(*each) <= room), layouts[-1])
        low, normal = QAction.Priority.LowPriority, QAction.Priority.NormalPriority
        for command in rare:
            command.setPriority(low if command in icon_only else normal)
        return shown

    def _centre_icons(self) -> None:
        """Give even padding to the buttons that have lost their text."""
        for command in filter(None, self._shown):
            button = self.widgetForAction(command)
            name = "square" if command.priority() is QAction.Priority.LowPriority else ""
            if button.objectName() != name:
                button.setObjectName(name)
                button.style().polish(button)

    def _show_buttons(self, buttons: _Buttons) -> None:
        if buttons == self._shown:
            return
        self._shown = buttons
        for action in self.actions()[:-2]:
            self.removeAction(action)
            if action.isSeparator():
                action.deleteLater()
        for command in buttons:
            if command:
                self.insertAction(self._status_action, command)
            else:
                self.insertSeparator(self._status_action)


def _width(buttons: _Buttons, icon_only: list[MenuCommand]) -> float:
    texts = (each.iconText() for each in buttons if each and each not in icon_only)
    frames = sum(_ICON_WIDTH if each else _SEPARATOR_WIDTH for each in buttons)
    return frames + sum(_TEXT_GAP + text_width(text, theme.font()) for text in texts)

"""The menu bar: every menu in order, and the Help menu."""

from collections.abc import Iterable, Iterator
from functools import partial

from PySide6.QtWidgets import QMainWindow

from studio.commands import dialogs
from studio.commands.command import Menu, MenuCommand, PanelActions
from studio.commands.edit_menu import EditMenu
from studio.commands.file_menu import FileMenu
from studio.commands.graph_menu import GraphMenu
from studio.commands.live_menu import LiveMenu
from studio.commands.palette import PaletteEntry
from studio.commands.search_menu import SearchMenu
from studio.commands.timeline_menu import TimelineMenu
from studio.commands.view_menu import ViewMenu
from studio.commands.what_if_menu import WhatIfMenu
from studio.models.session import Session
from studio.widgets.manual import show_manual


class Menus:
    """All the menus of a window. Their commands are also the toolbar's and panels' buttons."""

    def __init__(self, window: QMainWindow, session: Session, panels: PanelActions) -> None:
        self.file = FileMenu(window, session)
        self.edit = EditMenu(window, session, panels, self._offer)
        self.view = ViewMenu(window, session, panels, self._palette_entries)
        self.graph = GraphMenu(window, session, panels, self.view.palette)
        self.what_if = WhatIfMenu(window, session, panels)
        self.search = SearchMenu(window, session)
        self.live = LiveMenu(window, session)
        self.timeline = TimelineMenu(window, session, panels)
        self.help = Menu(window, session, "&Help")
        self.help.add("Manual", "Ctrl+F1", "book-open-outline", partial(show_manual, window))
        self.help.add("Commands and keys", "F1", "keyboard-outline", self._list_commands)
        about = partial(dialogs.show_about, window)
        command = self.help.add("About", "Shift+F1", "information-outline", about)
        command.setMenuRole(MenuCommand.MenuRole.AboutRole)
        self._menus: list[Menu] = [*vars(self).values()]

    def refresh(self) -> None:
        for menu in self._menus:
            menu.refresh()

    def _offer(self, prompt: str, entries: Iterable[PaletteEntry]) -> None:
        self.view.palette.offer(prompt, entries)

    def _list_commands(self) -> None:
        self._offer("What can be done here", self._palette_entries())

    def _palette_entries(self) -> Iterator[PaletteEntry]:
        for menu in self._menus:
            for command in filter(MenuCommand.isEnabled, menu.commands):
                yield from command.palette_entries()

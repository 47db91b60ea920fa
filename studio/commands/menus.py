"""All the menus together."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

from PySide6.QtWidgets import QWidget

from studio.commands import dialogs
from studio.commands.command import MenuCommand
from studio.commands.file_menu import FileMenu
from studio.commands.graph_menu import GraphMenu
from studio.commands.live_menu import LiveMenu
from studio.commands.palette import PaletteEntry
from studio.commands.search_menu import SearchMenu, WhyMenu
from studio.commands.timeline_menu import TimelineMenu
from studio.commands.view_menu import ViewMenu
from studio.commands.what_if_menu import MapMenu, WhatIfMenu
from studio.models.session import Session
from studio.widgets.canvas import Canvas


class Menus:
    def __init__(
        self,
        window: QWidget,
        session: Session,
        canvas: Callable[[], Canvas | None],
        edit_selection: Callable[[], None],
    ) -> None:
        self.file = FileMenu(window, session)
        self.view = ViewMenu(window, session, canvas, self._findable)
        self.graph = GraphMenu(window, session)
        self.what_if = WhatIfMenu(window, session, edit_selection)
        self.map = MapMenu(window, session)
        self.search = SearchMenu(window, session)
        self.why = WhyMenu(window, session)
        self.live = LiveMenu(window, session)
        self.timeline = TimelineMenu(window, session)
        about = partial(dialogs.about, window)
        self._keys = MenuCommand(window, "Commands and keys", "F1", "keyboard-outline", self._list)
        self._about = MenuCommand(window, "About", "Shift+F1", "information-outline", about)
        self._about.setMenuRole(MenuCommand.MenuRole.AboutRole)

    @property
    def menus(self) -> dict[str, list[MenuCommand | None]]:
        """None stands for a separator."""
        return {
            "&File": self.file.entries,
            "&View": self.view.entries,
            "&Graph": self.graph.entries,
            "&What if": [*self.what_if.entries, None, *self.map.tools],
            "&Search": [*self.why.entries, None, *self.search.entries],
            "&Live": self.live.entries,
            "&Timeline": self.timeline.entries,
            "&Help": [self._keys, self._about],
        }

    def refresh(self) -> None:
        self.live.refresh()
        self.search.refresh()
        for command in self._all():
            command.refresh()

    def _all(self) -> Iterator[MenuCommand]:
        return filter(None, chain(*self.menus.values()))

    def _list(self) -> None:
        self.view.palette.offer("What can be done here", self._findable())

    def _findable(self) -> Iterator[PaletteEntry]:
        return (
            entry for command in self._all() if command.isEnabled() for entry in command.entries()
        )

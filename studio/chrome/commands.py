"""All the menus together."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

from PySide6.QtWidgets import QWidget

from studio.chrome import dialogs
from studio.chrome.command import Command
from studio.chrome.menus.file import FileMenu
from studio.chrome.menus.graph import GraphMenu
from studio.chrome.menus.live import LiveMenu
from studio.chrome.menus.map import MapMenu
from studio.chrome.menus.search import SearchMenu
from studio.chrome.menus.timeline import TimelineMenu
from studio.chrome.menus.view import ViewMenu
from studio.chrome.menus.what_if import WhatIfMenu
from studio.chrome.menus.why import WhyMenu
from studio.models.finder import Entry
from studio.models.session import Session
from studio.widgets.canvas import Canvas


class Commands:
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
        self._keys = Command(window, "Commands and keys", "F1", "keyboard-outline", self._list)
        self._about = Command(window, "About", "Shift+F1", "information-outline", about)
        self._about.setMenuRole(Command.MenuRole.AboutRole)

    @property
    def menus(self) -> dict[str, list[Command | None]]:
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

    def _all(self) -> Iterator[Command]:
        return filter(None, chain(*self.menus.values()))

    def _list(self) -> None:
        self.view.palette.offer("What can be done here", self._findable())

    def _findable(self) -> Iterator[Entry]:
        return (
            entry for command in self._all() if command.isEnabled() for entry in command.entries()
        )

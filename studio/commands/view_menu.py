"""The View menu: pages, finding, zooming and the theme."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Final

from PySide6.QtWidgets import QMainWindow

from goap.analysis.graph.model import GraphNode, NodeKind, declarations
from studio.commands.command import Menu, MenuCommand, MenuOption, PanelActions
from studio.commands.palette import CommandPalette, PaletteEntry
from studio.models.rows import ColourRole
from studio.models.session import Page, Session
from studio.models.settings import Theme
from studio.models.variants import has_places
from studio.widgets.canvas import ZOOM_STEP, Canvas

_PAGE_ICONS: Final = {
    Page.GRAPH: "graph-outline",
    Page.SEARCH: "file-tree-outline",
    Page.WHY: "help-circle-outline",
    Page.DECISION_MAP: "checkerboard",
    Page.SOURCE: "code-braces",
    Page.WORLD: "map-outline",
    Page.REPORT: "chart-box-outline",
}


class ViewMenu(Menu):
    """The commands that choose a page, find things by name, zoom, and set the theme."""

    def __init__(
        self,
        window: QMainWindow,
        session: Session,
        panels: PanelActions,
        command_entries: Callable[[], Iterator[PaletteEntry]],
    ) -> None:
        """`command_entries` gives the palette's lines for all the commands that are enabled."""
        super().__init__(window, session, "&View")
        self._navigation = navigation = session.navigation
        self._command_entries, self._panels = command_entries, panels
        self.palette = CommandPalette(window)
        add = self.add

        def add_zoom(
            text: str, keys: str, symbol: str, run: Callable[[Canvas], object]
        ) -> MenuCommand:
            return add(text, keys, symbol, lambda: (c := panels.canvas()) and run(c), panels.canvas)

        for number, (page, symbol) in enumerate(_PAGE_ICONS.items(), 1):
            turn = partial(navigation.turn_to, page)
            add(page, f"Alt+{number}", symbol, turn, partial(self._has_page, page))
        self.add_separator()
        self.find_anything = add("Find anything…", "Ctrl+K", "magnify", self._find_anything)
        add("Find…", "Ctrl+F", "text-search", self._find, lambda: session.moment)
        deselect = partial(navigation.select, None)
        add(
            "Clear selection",
            "Esc",
            "selection-off",
            deselect,
            lambda: navigation.selection or navigation.step,
        )
        self.add_separator()
        self.tools = [
            add_zoom("Zoom out", "Ctrl+-", "minus", lambda canvas: canvas.zoom_by(1 / ZOOM_STEP)),
            add_zoom("Zoom in", "Ctrl+=", "plus", lambda canvas: canvas.zoom_by(ZOOM_STEP)),
            add_zoom("Fit", "Ctrl+0", "fit-to-screen-outline", Canvas.fit),
            self.add_toggle(
                "Hide the panels",
                "Alt+0",
                "dock-right",
                self._toggle_panels,
                lambda: navigation.pages,
                lambda: navigation.is_page_alone,
            ),
        ]
        self.zoom_to_route = add(
            "Zoom to the route",
            "Ctrl+9",
            "map-marker-path",
            panels.zoom_to_route,
            lambda: navigation.page is Page.WORLD and has_places(session.moment),
        )
        self.add_separator()
        self.add_choice("Theme", "Ctrl+Shift+T", "theme-light-dark", self._themes)

    def _has_page(self, page: Page) -> bool:
        return page in self._navigation.pages

    def _toggle_panels(self) -> None:
        self._navigation.is_page_alone ^= True
        self._session.notifier.changed()

    def _find_anything(self) -> None:
        prompt = "Find a command, an action, a fact or a goal"
        self.palette.offer(prompt, [*self._node_entries(), *self._command_entries()])

    def _find(self) -> None:
        if self._navigation.page is Page.SOURCE:
            self._panels.find_text(replace=False)
        else:
            self.palette.offer("Find an action, a fact or a goal", self._node_entries())

    def _node_entries(self) -> Iterator[PaletteEntry]:
        if domain := self._session.domain:
            for kind in (
                NodeKind.GOAL,
                NodeKind.ACTION,
                NodeKind.FACT,
                NodeKind.TARGET,
                NodeKind.MODE,
                NodeKind.RULE,
            ):
                colour: ColourRole = "goal" if kind is NodeKind.GOAL else "text"
                for name in declarations(domain, kind):
                    reveal = partial(self._navigation.reveal, GraphNode(kind, name))
                    yield PaletteEntry(name, kind, reveal, colour)

    def _themes(self) -> Iterator[MenuOption]:
        preferences = self._session.preferences

        def choose(theme: Theme) -> None:
            preferences.theme = theme
            self._session.notifier.changed()

        return (MenuOption(t, partial(choose, t), t is preferences.theme) for t in Theme)

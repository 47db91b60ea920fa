"""Pages, finding, zooming and the theme."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Final

from PySide6.QtWidgets import QWidget

from goap.analysis.graph.model import GraphNode, NodeKind, declarations
from goap.errors import Place
from studio.commands.command import ChoiceCommand, MenuCommand, MenuOption, ToggleCommand
from studio.commands.palette import CommandPalette, PaletteEntry
from studio.models.session import Page, Session
from studio.models.settings import Theme
from studio.widgets.canvas import ZOOM_STEP, Canvas

_PAGES: Final = {
    Page.GRAPH: "graph-outline",
    Page.SEARCH: "file-tree-outline",
    Page.WHY: "help-circle-outline",
    Page.MAP: "checkerboard",
    Page.SOURCE: "code-braces",
    Page.WORLD: "map-outline",
}


class ViewMenu:
    def __init__(
        self,
        window: QWidget,
        session: Session,
        canvas: Callable[[], Canvas | None],
        commands: Callable[[], Iterator[PaletteEntry]],
    ) -> None:
        """`canvas` gives the drawing that is in view, and `commands` those that can run."""
        self._session, self._commands = session, commands
        self.palette = CommandPalette(window)
        new = partial(MenuCommand, window)

        def on_canvas(
            text: str, keys: str, symbol: str, act: Callable[[Canvas], None]
        ) -> MenuCommand:
            def run() -> None:
                if shown := canvas():
                    act(shown)

            return new(text, keys, symbol, run, canvas)

        def page(number: int, page: Page) -> MenuCommand:
            turn = partial(session.navigation.turn_to, page)
            return new(
                page, f"Alt+{number}", _PAGES[page], turn, lambda: page in session.navigation.pages
            )

        def place() -> Place | None:
            return (
                session.document.place_of(session.navigation.selection)
                if session.document
                else None
            )

        zoom = [
            on_canvas("Zoom out", "Ctrl+-", "minus", lambda shown: shown.zoom_by(1 / ZOOM_STEP)),
            on_canvas("Zoom in", "Ctrl+=", "plus", lambda shown: shown.zoom_by(ZOOM_STEP)),
            on_canvas("Fit", "Ctrl+0", "fit-to-screen-outline", Canvas.fit),
        ]
        self.find_anything = new("Find anything…", "Ctrl+K", "magnify", self._find_anything)
        self.show_source = new(
            "Go to its source",
            "F12",
            "code-braces",
            lambda: session.navigation.show_source(place()),
            place,
        )
        alone = ToggleCommand(
            window,
            "Hide the panels",
            "Alt+0",
            "dock-right",
            self._flip_panels,
            lambda: session.navigation.pages,
            lambda: session.navigation.is_page_alone,
        )
        self.tools = [*zoom, alone]
        deselect = partial(session.navigation.select, None)
        self.entries: list[MenuCommand | None] = [
            *(page(number, each) for number, each in enumerate(_PAGES, 1)),
            None,
            self.find_anything,
            new("Find…", "Ctrl+F", "text-search", self._find, lambda: session.moment),
            self.show_source,
            new(
                "Clear selection",
                "Esc",
                "selection-off",
                deselect,
                lambda: session.navigation.selection,
            ),
            None,
            *self.tools,
            None,
            ChoiceCommand(window, "Theme", "Ctrl+Shift+T", "theme-light-dark", self._themes),
        ]

    def _flip_panels(self) -> None:
        self._session.navigation.is_page_alone ^= True
        self._session.notifier.changed()

    def _find_anything(self) -> None:
        prompt = "Find a command, an action, a fact or a goal"
        self.palette.offer(prompt, [*self._nodes(), *self._commands()])

    def _find(self) -> None:
        if self._session.navigation.page is Page.SOURCE:
            self.palette.offer("Find a line", self._lines())
        else:
            self.palette.offer("Find an action, a fact or a goal", self._nodes())

    def _nodes(self) -> Iterator[PaletteEntry]:
        if domain := self._session.domain:
            for role in (NodeKind.GOAL, NodeKind.ACTION, NodeKind.FACT):
                for name in declarations(domain, role):
                    reveal = partial(self._session.navigation.reveal, GraphNode(role, name))
                    yield PaletteEntry(
                        name, role, reveal, "goal" if role is NodeKind.GOAL else "text"
                    )

    def _lines(self) -> Iterator[PaletteEntry]:
        editor = self._session.document.editor if self._session.document else None
        if editor is not None and editor.shown_file in editor.buffers:
            for number, line in enumerate(editor.buffers[editor.shown_file].text.split("\n"), 1):
                if text := line.strip():
                    show = partial(
                        self._session.navigation.show_source, Place(editor.shown_file, number, 1)
                    )
                    yield PaletteEntry(text, f"line {number}", show)

    def _themes(self) -> Iterator[MenuOption]:
        def choose(theme: Theme) -> None:
            self._session.preferences.theme = theme
            self._session.notifier.changed()

        for theme in Theme:
            yield MenuOption(
                theme, partial(choose, theme), theme is self._session.preferences.theme
            )

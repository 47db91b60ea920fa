"""The Insert menu: new actions, facts, goals, kinds of target and modes."""

from functools import partial
from typing import Final

from PySide6.QtWidgets import QMainWindow

from goap.analysis.graph.model import GraphNode, NodeKind
from studio.commands.command import Menu, PanelActions
from studio.commands.palette import CommandPalette, PaletteEntry
from studio.models import forms, graph_edits
from studio.models.graph_edits import NewNode
from studio.models.session import Page, Session

_COMMANDS: Final = {
    NodeKind.ACTION: ("an action", "A", "card-plus-outline"),
    NodeKind.FACT: ("a fact", "F", "tag-plus-outline"),
    NodeKind.GOAL: ("a goal", "G", "flag-plus-outline"),
    NodeKind.TARGET: ("a kind of target", "K", "map-marker-plus-outline"),
    NodeKind.MODE: ("a mode", "M", "state-machine"),
}


class InsertMenu(Menu):
    """The commands that ask for a name, on the graph, and add a node there."""

    def __init__(
        self, window: QMainWindow, session: Session, panels: PanelActions, palette: CommandPalette
    ) -> None:
        super().__init__(window, session, "&Insert")
        self._panels, self._palette = panels, palette
        for kind, (what, keys, symbol) in _COMMANDS.items():
            command = self.add(f"Add {what}…", keys, symbol, partial(self.ask, kind), self._can_add)
            command.setIconText(f"Add {kind}")

    def ask(self, kind: NodeKind | None = None, source: GraphNode | None = None) -> None:
        """Ask for a new node's name, and offer `kind` first. `source` will be connected to it."""
        at, centre = self._panels.place_for_node()
        offered = graph_edits.new_nodes(source)

        def add(new: NewNode) -> None:
            name, edit_field = self._palette.query.text(), self._panels.edit_field
            graph_edits.add(self._session, new, name, edit_field, centre, source)

        entries = [PaletteEntry(new.label, new.hint, partial(add, new)) for new in offered]
        first = next((index for index, new in enumerate(offered) if new.kind is kind), 0)
        self._palette.ask("Type its name, then press Enter", entries, first, at)

    def _can_add(self) -> bool:
        session = self._session
        return session.navigation.page is Page.GRAPH and not forms.read_only_reason(session)

"""The Graph menu: new nodes, and the graph's layout, focus, folding and edges."""

from collections.abc import Iterator
from functools import partial
from typing import Final

from PySide6.QtWidgets import QMainWindow

from goap.analysis.graph.model import EdgeKind, Folding, GraphNode, NodeKind, bundle_names
from studio.commands.command import Menu, MenuOption, PanelActions, ToggleCommand
from studio.commands.palette import CommandPalette, PaletteEntry
from studio.models import forms, graph_edits
from studio.models.graph_state import planned_actions
from studio.models.session import Page, Session

_ADDERS: Final = {
    NodeKind.ACTION: ("an action", "A", "card-plus-outline"),
    NodeKind.FACT: ("a fact", "F", "tag-plus-outline"),
    NodeKind.GOAL: ("a goal", "G", "flag-plus-outline"),
    NodeKind.TARGET: ("a kind of target", "K", "map-marker-plus-outline"),
    NodeKind.MODE: ("a mode", "M", "state-machine"),
    NodeKind.RULE: ("a world rule", "W", "clock-plus-outline"),
}
_EDGE_KEYS: Final = dict(zip(EdgeKind, ("Alt+R", "Alt+P", "Alt+U", "Alt+C"), strict=True))


class GraphMenu(Menu):
    """The commands that add to the Graph page, and change what it shows and how."""

    def __init__(
        self, window: QMainWindow, session: Session, panels: PanelActions, palette: CommandPalette
    ) -> None:
        super().__init__(window, session, "&Graph")
        self._graph = graph = session.graph_state
        toggle, shown = self.add_toggle, self._is_shown
        self._panels, self._palette = panels, palette
        for kind, (what, keys, symbol) in _ADDERS.items():
            ask = partial(self.ask_for_node, kind)
            self.add(f"Add {what}…", keys, symbol, ask, self._can_add).setIconText(f"Add {kind}")
        self.adders = [*self.commands]
        self.add_separator()
        self._add_filter_toggle("Columns", "Ctrl+Shift+C", "view-column-outline", "columns")
        self.focus = toggle(
            "Focus", "Ctrl+.", "target", self._toggle_focus, self._can_focus, self._is_focused
        )
        toggle("Plan only", "Ctrl+,", "routes", self._toggle_plan, self._has_plan, self._is_on_plan)
        self.add_choice(
            "Fold", "Ctrl+Shift+F", "arrow-collapse-all", self._foldings, shown, self._folding
        )
        self.tools = self.commands[len(self.adders) :]
        self.shade = toggle(
            "Shade by use",
            "Alt+Shift+U",
            "gradient-horizontal",
            graph.toggle_shading,
            lambda: shown() and session.live,
            lambda: graph.is_shaded and session.live,
        )
        self._add_filter_toggle("Long edges", "Ctrl+Shift+H", "vector-polyline", "long_edges")
        with self.submenu("Edges"):
            self.edge_toggles = {kind: self._add_edge_toggle(kind) for kind in EdgeKind}
        self.add_separator()
        self.lay_out = self.add(
            "Lay out afresh", "Ctrl+Shift+R", "auto-fix", graph.lay_out_afresh, shown
        )
        self.lay_out.setIconText("Lay out")

    def ask_for_node(self, kind: NodeKind | None = None, source: GraphNode | None = None) -> None:
        """Ask for a new node's name, and offer `kind` first. `source` will be connected to it."""
        at, centre = self._panels.place_for_node()
        offered = graph_edits.new_nodes(source)

        def add(new: graph_edits.NewNode) -> None:
            name, edit_field = self._palette.query.text(), self._panels.edit_field
            graph_edits.add(self._session, new, name, edit_field, centre, source)

        entries = [PaletteEntry(new.label, new.hint, partial(add, new)) for new in offered]
        first = next((index for index, new in enumerate(offered) if new.kind is kind), 0)
        self._palette.ask("Type its name, then press Enter", entries, first, at)

    def _can_add(self) -> bool:
        session = self._session
        return session.navigation.page is Page.GRAPH and not forms.read_only_reason(session)

    def _add_filter_toggle(self, text: str, keys: str, symbol: str, field: str) -> None:
        """Add a command that flips a boolean `field` of the graph's filter."""

        def is_on() -> object:
            return getattr(self._graph.filter, field)

        def toggle() -> None:
            self._graph.set_filter(**{field: not is_on()})

        self.add_toggle(text, keys, symbol, toggle, self._is_shown, is_on)

    def _add_edge_toggle(self, kind: EdgeKind) -> ToggleCommand:
        def is_on() -> bool:
            return kind not in self._graph.hidden_edges

        text, keys = f"Edges: {kind}", _EDGE_KEYS[kind]
        toggle = partial(self._graph.toggle_edges, kind)
        return self.add_toggle(text, keys, "ray-start-arrow", toggle, self._is_shown, is_on)

    def _is_shown(self) -> bool:
        return self._session.navigation.page is Page.GRAPH and self._session.moment is not None

    def _is_focused(self) -> bool:
        return self._graph.filter.focus is not None

    def _can_focus(self) -> object:
        node = self._session.navigation.selection
        return self._is_shown() and (node.kind.is_drawn if node else self._is_focused())

    def _toggle_focus(self) -> None:
        if node := self._session.navigation.selection or self._graph.filter.focus:
            self._graph.activate(node)

    def _is_on_plan(self) -> bool:
        return self._graph.filter.steps is not None

    def _has_plan(self) -> object:
        return self._is_shown() and (self._is_on_plan() or planned_actions(self._session.moment))

    def _toggle_plan(self) -> None:
        steps = None if self._is_on_plan() else planned_actions(self._session.moment)
        self._graph.set_filter(steps=steps, focus=None)

    def _folding(self) -> str:
        return self._graph.filter.folding or ""

    def _foldings(self) -> Iterator[MenuOption]:
        domain, current = self._session.domain, self._graph.filter.folding
        yield MenuOption("nothing", partial(self._graph.set_filter, folding=None), current is None)
        for folding in Folding:
            if domain is not None and bundle_names(domain, folding):
                choose = partial(self._graph.set_filter, folding=folding, opened=frozenset())
                yield MenuOption(f"by {folding}", choose, folding is current)
            elif folding is not Folding.SCHEMA:
                yield MenuOption(f"by {folding}: this domain has none", None)

"""The Graph menu: the graph's layout, focus, folding and edges."""

from collections.abc import Iterator
from functools import partial
from typing import Final

from PySide6.QtWidgets import QMainWindow

from goap.analysis.graph.model import EdgeKind, Folding, NodeKind, bundle_names
from studio.commands.command import Menu, MenuOption, ToggleCommand
from studio.models.graph_state import planned_actions
from studio.models.session import Page, Session

_EDGE_KEYS: Final = dict(zip(EdgeKind, ("Alt+R", "Alt+P", "Alt+U", "Alt+C"), strict=True))


class GraphMenu(Menu):
    """The commands that change what the Graph page shows, and how it is laid out."""

    def __init__(self, window: QMainWindow, session: Session) -> None:
        super().__init__(window, session, "&Graph")
        self._graph = graph = session.graph_state
        toggle, shown = self.add_toggle, self._is_shown
        self._add_filter_toggle("Columns", "Ctrl+Shift+C", "view-column-outline", "columns")
        self.focus = toggle(
            "Focus", "Ctrl+.", "target", self._toggle_focus, self._can_focus, self._is_focused
        )
        toggle("Plan only", "Ctrl+,", "routes", self._toggle_plan, self._has_plan, self._is_on_plan)
        self.add_choice(
            "Fold", "Ctrl+Shift+F", "arrow-collapse-all", self._foldings, shown, self._folding
        )
        toggle(
            "Shade by use",
            "Alt+Shift+U",
            "gradient-horizontal",
            graph.toggle_shading,
            lambda: shown() and session.live,
            lambda: graph.is_shaded and session.live,
        )
        self.tools = [*self.commands]
        self._add_filter_toggle("Long edges", "Ctrl+Shift+H", "vector-polyline", "long_edges")
        self.add_separator()
        self.edge_toggles = {kind: self._add_edge_toggle(kind) for kind in EdgeKind}
        self.add_separator()
        self.lay_out = self.add(
            "Lay out afresh", "Ctrl+Shift+R", "auto-fix", graph.lay_out_afresh, shown
        )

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
        return self._is_shown() and (node.kind is not NodeKind.MODE if node else self._is_focused())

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

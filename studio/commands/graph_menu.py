"""The graph's layout, focus, folding and edges."""

from collections.abc import Iterator
from functools import partial
from typing import Final

from PySide6.QtWidgets import QWidget

from goap.analysis.graph.flow import GraphFilter
from goap.analysis.graph.model import EdgeKind, Folding, bundle_names
from studio.commands.command import ChoiceCommand, MenuCommand, MenuOption, ToggleCommand
from studio.models.graph_state import planned_actions
from studio.models.session import Page, Session

_EDGE_KEYS: Final = dict(zip(EdgeKind, ("Alt+R", "Alt+P", "Alt+U", "Alt+C"), strict=True))


class GraphMenu:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._session = session
        viewpoint, shown = session.graph_state, self._is_shown

        def lens_switch(text: str, keys: str, symbol: str, field: str) -> ToggleCommand:
            def is_on() -> bool:
                return bool(getattr(viewpoint.filter, field))

            def flip() -> None:
                viewpoint.set_filter(**{field: not is_on()})

            return ToggleCommand(window, text, keys, symbol, flip, shown, is_on)

        def edge_switch(kind: EdgeKind) -> ToggleCommand:
            def is_on() -> bool:
                return kind not in viewpoint.hidden_edges

            text, flip = f"Edges: {kind}", partial(viewpoint.toggle_edges, kind)
            return ToggleCommand(
                window, text, _EDGE_KEYS[kind], "ray-start-arrow", flip, shown, is_on
            )

        columns = lens_switch("Columns", "Ctrl+Shift+C", "view-column-outline", "columns")
        self.focus = ToggleCommand(
            window, "Focus", "Ctrl+.", "target", self._focus, self._can_focus, self._is_focused
        )
        plan = ToggleCommand(
            window, "Plan only", "Ctrl+,", "routes", self._plan, self._has_plan, self._is_on_plan
        )
        fold = ChoiceCommand(
            window,
            "Fold",
            "Ctrl+Shift+F",
            "arrow-collapse-all",
            self._foldings,
            shown,
            self._folding,
        )
        self.tools: list[MenuCommand] = [columns, self.focus, plan, fold]
        self.kinds = {kind: edge_switch(kind) for kind in EdgeKind}
        self.entries: list[MenuCommand | None] = [
            *self.tools,
            lens_switch("Hub facts as badges", "Ctrl+Shift+H", "label-outline", "hubs"),
            None,
            *self.kinds.values(),
            None,
            MenuCommand(
                window,
                "Forget dragged positions",
                "Ctrl+Shift+R",
                "pin-off-outline",
                viewpoint.unpin,
                lambda: shown() and viewpoint.pins(viewpoint.filter),
            ),
        ]

    @property
    def _lens(self) -> GraphFilter:
        return self._session.graph_state.filter

    def _is_shown(self) -> bool:
        return self._session.navigation.page is Page.GRAPH and self._session.moment is not None

    def _is_focused(self) -> bool:
        return self._lens.focus is not None

    def _can_focus(self) -> object:
        return self._is_shown() and (self._session.navigation.selection or self._lens.focus)

    def _focus(self) -> None:
        if node := self._session.navigation.selection or self._lens.focus:
            self._session.graph_state.activate(node)

    def _is_on_plan(self) -> bool:
        return self._lens.steps is not None

    def _has_plan(self) -> object:
        return self._is_shown() and (self._is_on_plan() or planned_actions(self._session.moment))

    def _plan(self) -> None:
        steps = None if self._is_on_plan() else planned_actions(self._session.moment)
        self._session.graph_state.set_filter(steps=steps, focus=None)

    def _folding(self) -> str:
        return self._lens.folding or ""

    def _foldings(self) -> Iterator[MenuOption]:
        domain, adjust = self._session.domain, self._session.graph_state.set_filter
        yield MenuOption("nothing", partial(adjust, folding=None), self._lens.folding is None)
        for folding in Folding:
            if domain is not None and bundle_names(domain, folding):
                choose = partial(adjust, folding=folding, opened=frozenset())
                yield MenuOption(f"by {folding}", choose, folding is self._lens.folding)
            else:
                yield MenuOption(f"by {folding}: this domain has none", None)

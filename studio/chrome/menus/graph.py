"""The graph's layout, focus, folding and edges."""

from collections.abc import Iterator
from functools import partial
from typing import Final

from PySide6.QtWidgets import QWidget

from goap.analysis.graph import EdgeKind, Folding, bundle_names
from goap.analysis.lens import Lens
from studio.chrome.command import Chooser, Command, Option, Switch
from studio.models.session import Page, Session
from studio.models.viewpoint import planned_actions

_EDGE_KEYS: Final = dict(zip(EdgeKind, ("Alt+R", "Alt+P", "Alt+U", "Alt+C"), strict=True))


class GraphMenu:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._session = session
        viewpoint, shown = session.viewpoint, self._is_shown

        def lens_switch(text: str, keys: str, symbol: str, field: str) -> Switch:
            def is_on() -> bool:
                return bool(getattr(viewpoint.lens, field))

            def flip() -> None:
                viewpoint.adjust(**{field: not is_on()})

            return Switch(window, text, keys, symbol, flip, shown, is_on)

        def edge_switch(kind: EdgeKind) -> Switch:
            def is_on() -> bool:
                return kind not in viewpoint.hidden

            text, flip = f"Edges: {kind}", partial(viewpoint.toggle, kind)
            return Switch(window, text, _EDGE_KEYS[kind], "ray-start-arrow", flip, shown, is_on)

        columns = lens_switch("Columns", "Ctrl+Shift+C", "view-column-outline", "columns")
        self.focus = Switch(
            window, "Focus", "Ctrl+.", "target", self._focus, self._can_focus, self._is_focused
        )
        plan = Switch(
            window, "Plan only", "Ctrl+,", "routes", self._plan, self._has_plan, self._is_on_plan
        )
        fold = Chooser(
            window,
            "Fold",
            "Ctrl+Shift+F",
            "arrow-collapse-all",
            self._foldings,
            shown,
            self._folding,
        )
        self.tools: list[Command] = [columns, self.focus, plan, fold]
        self.kinds = {kind: edge_switch(kind) for kind in EdgeKind}
        self.entries: list[Command | None] = [
            *self.tools,
            lens_switch("Hub facts as badges", "Ctrl+Shift+H", "label-outline", "hubs"),
            None,
            *self.kinds.values(),
            None,
            Command(
                window,
                "Forget dragged positions",
                "Ctrl+Shift+R",
                "pin-off-outline",
                viewpoint.unpin,
                lambda: shown() and viewpoint.pins(viewpoint.lens),
            ),
        ]

    @property
    def _lens(self) -> Lens:
        return self._session.viewpoint.lens

    def _is_shown(self) -> bool:
        return self._session.page is Page.GRAPH and self._session.moment is not None

    def _is_focused(self) -> bool:
        return self._lens.focus is not None

    def _can_focus(self) -> object:
        return self._is_shown() and (self._session.selection or self._lens.focus)

    def _focus(self) -> None:
        if node := self._session.selection or self._lens.focus:
            self._session.viewpoint.enter(node)

    def _is_on_plan(self) -> bool:
        return self._lens.steps is not None

    def _has_plan(self) -> object:
        return self._is_shown() and (self._is_on_plan() or planned_actions(self._session.moment))

    def _plan(self) -> None:
        steps = None if self._is_on_plan() else planned_actions(self._session.moment)
        self._session.viewpoint.adjust(steps=steps, focus=None)

    def _folding(self) -> str:
        return self._lens.folding or ""

    def _foldings(self) -> Iterator[Option]:
        domain, adjust = self._session.domain, self._session.viewpoint.adjust
        yield Option("nothing", partial(adjust, folding=None), self._lens.folding is None)
        for folding in Folding:
            if domain is not None and bundle_names(domain, folding):
                choose = partial(adjust, folding=folding, opened=frozenset())
                yield Option(f"by {folding}", choose, folding is self._lens.folding)
            else:
                yield Option(f"by {folding}: this domain has none", None)

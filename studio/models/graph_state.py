"""How the graph is shown: its filter, its hidden edges, and where the user has put nodes."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Final, NamedTuple, TypeGuard

from goap.analysis.graph.boxes import Point
from goap.analysis.graph.flow import GraphFilter
from goap.analysis.graph.model import (
    EdgeKind,
    Folding,
    GraphNode,
    NodeKind,
    declarations,
    default_folding,
)
from goap.history.moment import Moment
from studio.models.settings import SettingsStore

_KINDS: Final = {kind.value: kind for kind in NodeKind}


class Arrangement(NamedTuple):
    """The centres of a graph's nodes, and the width of a node, or 0 if that is not known."""

    centres: Mapping[GraphNode, Point]
    width: float = 0


class GraphViewState:
    """The user's view settings for the graph.

    Once the user has placed a node, the positions of all nodes are stored between runs.
    """

    def __init__(self, store: SettingsStore, changed: Callable[[], None]) -> None:
        self._store, self._changed = store, changed
        self.filter = GraphFilter()
        self.hidden_edges: frozenset[EdgeKind] = frozenset()
        self.is_shaded = False
        """Actions and goals are shaded by how much a game's agents used them."""
        self.positions_key = ""
        """The name that positions are stored under: a domain's source or a game's name."""
        self.may_filter_plan = True
        """The view may still switch to "Plan only", which it does at most once for a game."""
        self._has_default_folding = False
        self.resets = self.placings = self.fresh_layouts = 0
        """How often `reset`, `place` and `lay_out_afresh` were called. Each needs a new drawing."""

    def reset(self, key: str) -> None:
        """Reset the filter for the domain or game `key`. Keep only `columns` and `long_edges`."""
        self.positions_key, self.may_filter_plan = key, True
        self._has_default_folding, self.resets = False, self.resets + 1
        self.filter = GraphFilter(columns=self.filter.columns, long_edges=self.filter.long_edges)

    def move_to(self, key: str) -> None:
        """Go on under another name, as after Save as, and take the stored positions along."""
        stored, self.positions_key = self.stored(self.filter), key
        if stored.centres:
            self.store(self.filter, stored)

    def set_filter(self, **fields: Any) -> None:
        self.filter = replace(self.filter, **fields)
        self._changed()

    def update(self, moment: Moment) -> None:
        """Fit the filter to a new moment: follow its plan, and drop a focus on a removed node."""
        if not self._has_default_folding and moment.domain.actions:
            self._has_default_folding = True
            self.filter = replace(
                self.filter, folding=self.filter.folding or default_folding(moment.domain)
            )
        focus = self.filter.focus
        if focus is not None and focus.name not in declarations(moment.domain, focus.kind):
            self.filter = replace(self.filter, focus=None)
        if self.filter.steps is not None and (steps := planned_actions(moment)):
            self.filter = replace(self.filter, steps=steps)
        elif self.filter.steps and not self.filter.steps <= moment.domain.actions.keys():
            self.filter = replace(self.filter, steps=None)

    def toggle_shading(self) -> None:
        """Shade the graph by use, or stop. It leaves "Plan only", which hides what is unused."""
        self.is_shaded, self.may_filter_plan = not self.is_shaded, False
        self.set_filter(steps=None)

    def toggle_edges(self, kind: EdgeKind) -> None:
        self.hidden_edges ^= {kind}
        self._changed()

    def folded(self, schemas: Mapping[str, list[str]]) -> dict[str, list[str]]:
        """Return those of `schemas` whose instances the graph draws as one node."""
        if self.filter.folding is not Folding.SCHEMA:
            return {}
        return {name: some for name, some in schemas.items() if name not in self.filter.opened}

    def activate(self, node: GraphNode) -> None:
        """Handle a double click: unfold a folded node, or else toggle the focus on the node."""
        if node.kind is NodeKind.BUNDLE:
            self.set_filter(opened=self.filter.opened | {node.name})
        else:
            self.set_filter(focus=None if node == self.filter.focus else node, steps=None)

    def place(self, centres: Mapping[GraphNode, Point]) -> None:
        """Put nodes at points of the drawing, or else in the nearest free places.

        A node need not exist yet: call this before the edit that adds it. A rename needs no
        call, as a node that replaces another takes its place.
        """
        stored = self.stored(self.filter)
        self.store(self.filter, stored._replace(centres={**stored.centres, **centres}))
        self.placings += 1
        self._changed()

    def lay_out_afresh(self) -> None:
        """Forget the positions of the current filter, and lay it out around the current plan."""
        if self.stored(self.filter).centres:
            self.store(self.filter, Arrangement({}))
        self.fresh_layouts += 1
        self._changed()

    def stored(self, graph_filter: GraphFilter) -> Arrangement:
        """Return the stored positions. Each filter has its own."""
        key, centres = _storage_key(graph_filter), dict[GraphNode, Point]()
        entries, width = (self._store.get(self._file, name) for name in (key, f"{key}: width"))
        for entry in entries if isinstance(entries, list) else []:
            match entry:
                case [str(kind), str(name), str() | None as value, bool(is_copy), x, y] if (
                    kind in _KINDS and _is_coordinate(x) and _is_coordinate(y)
                ):
                    # The first release drew some facts twice. The original's position wins.
                    if (node := GraphNode(_KINDS[kind], name, value)) not in centres or not is_copy:
                        centres[node] = x, y
        return Arrangement(centres, width if _is_coordinate(width) and width > 0 else 0)

    def store(self, graph_filter: GraphFilter, arrangement: Arrangement) -> None:
        key, centres = _storage_key(graph_filter), arrangement.centres.items()
        entries = [[*node, False, round(x, 1), round(y, 1)] for node, (x, y) in centres]
        self._store.put(self._file, "subject", self.positions_key)
        self._store.put(self._file, key, entries)
        self._store.put(self._file, f"{key}: width", arrangement.width)

    @property
    def _file(self) -> str:
        digest = hashlib.sha256(self.positions_key.encode(errors="replace")).hexdigest()
        return f"positions/{digest[:16]}.json"


def planned_actions(moment: Moment | None) -> frozenset[str]:
    """Return the names of the actions in the moment's plan, without their targets."""
    if moment is None or not moment.plan:
        return frozenset()
    return frozenset(moment.domain.action(step).name for step in moment.plan.steps)


def _is_coordinate(number: object) -> TypeGuard[float]:
    return isinstance(number, int | float) and abs(number) < 1e6


def _storage_key(graph_filter: GraphFilter) -> str:
    """Return the key of a filter in the positions file. It is stored, so it must not change."""
    parts = (
        "columns" if graph_filter.columns else "flow",
        graph_filter.focus and f"focus {graph_filter.focus.kind} {graph_filter.focus.name}",
        graph_filter.steps is not None and f"steps {sorted(graph_filter.steps)}",
        graph_filter.folding and f"by {graph_filter.folding} but {sorted(graph_filter.opened)}",
        graph_filter.long_edges and "with hubs",
    )
    return ", ".join(part for part in parts if part)

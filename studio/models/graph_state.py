"""How the graph is shown: its filter, its hidden edges, and where the user has dragged nodes."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from goap.analysis.graph.flow import GraphFilter
from goap.analysis.graph.layout import Point
from goap.analysis.graph.model import EdgeKind, GraphNode, NodeKind, declarations, default_folding
from goap.history.moment import Moment
from studio.models.settings import SettingsStore


class GraphViewState:
    """The user's view settings for the graph. Dragged positions are stored between runs."""

    def __init__(self, store: SettingsStore, changed: Callable[[], None]) -> None:
        self._store, self._changed = store, changed
        self.filter = GraphFilter()
        self.hidden_edges: frozenset[EdgeKind] = frozenset()
        self.positions_key = ""
        """The name that dragged positions are stored under: a domain's source or a game's name."""
        self.has_initial_filter = False
        """The view has chosen a first filter for this domain. From now on, the user chooses."""
        self._has_default_folding = False
        self.unpin_count = 0
        """How often dragged positions were forgotten. Each time needs a new layout."""

    def reset(self, key: str) -> None:
        """Reset the filter for the domain or game `key`. Keep only `columns` and `hubs`."""
        self.positions_key, self.has_initial_filter = key, False
        self._has_default_folding = False
        self.filter = GraphFilter(columns=self.filter.columns, hubs=self.filter.hubs)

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

    def toggle_edges(self, kind: EdgeKind) -> None:
        self.hidden_edges ^= {kind}
        self._changed()

    def activate(self, node: GraphNode) -> None:
        """Handle a double click: unfold a folded node, or else toggle the focus on the node."""
        if node.kind is NodeKind.BUNDLE:
            self.set_filter(opened=self.filter.opened | {node.name})
        else:
            self.set_filter(focus=None if node == self.filter.focus else node, steps=None)

    def pins(self, graph_filter: GraphFilter) -> dict[GraphNode, Point]:
        """Return the centres of the dragged nodes. Each filter has its own layout and positions."""
        stored = self._store.get(self._file, _storage_key(graph_filter))
        found = {}
        for entry in stored if isinstance(stored, list) else []:
            match entry:
                case [str(kind), str(name), str() | None as value, bool(echo), x, y] if (
                    kind in set(NodeKind) and _is_coordinate(x) and _is_coordinate(y)
                ):
                    found[GraphNode(NodeKind(kind), name, value, echo)] = x, y
        return found

    def pin(self, graph_filter: GraphFilter, node: GraphNode, centre: Point) -> None:
        """Store the position that a node was dragged to, in the layout of this filter."""
        pins = self.pins(graph_filter) | {node: centre}
        entries = [[*node, round(x, 1), round(y, 1)] for node, (x, y) in pins.items()]
        self._store.put(self._file, "subject", self.positions_key)
        self._store.put(self._file, _storage_key(graph_filter), entries)
        self._changed()

    def unpin(self) -> None:
        """Forget the dragged positions of the current filter."""
        self._store.put(self._file, _storage_key(self.filter), [])
        self.unpin_count += 1
        self._changed()

    @property
    def _file(self) -> str:
        digest = hashlib.sha256(self.positions_key.encode(errors="replace")).hexdigest()
        return f"positions/{digest[:16]}.json"


def planned_actions(moment: Moment | None) -> frozenset[str]:
    """Return the names of the actions in the moment's plan, without their targets."""
    if moment is None or not moment.plan:
        return frozenset()
    return frozenset(moment.domain.action(step).name for step in moment.plan.steps)


def _is_coordinate(number: object) -> bool:
    return isinstance(number, int | float) and abs(number) < 1e6


def _storage_key(graph_filter: GraphFilter) -> str:
    """Return the key of a filter in the positions file. It is stored, so it must not change."""
    parts = (
        "columns" if graph_filter.columns else "flow",
        graph_filter.focus and f"focus {graph_filter.focus.kind} {graph_filter.focus.name}",
        graph_filter.steps is not None and f"steps {sorted(graph_filter.steps)}",
        graph_filter.folding and f"by {graph_filter.folding} but {sorted(graph_filter.opened)}",
        not graph_filter.hubs and "with hubs",
    )
    return ", ".join(part for part in parts if part)

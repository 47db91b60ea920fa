"""How the graph is looked at: its lens, the edges that are hidden, and where nodes were dragged."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from goap.analysis.graph.flow import GraphFilter
from goap.analysis.graph.layout import Point
from goap.analysis.graph.model import EdgeKind, GraphNode, NodeKind, declarations
from goap.history.moment import Moment
from studio.models.settings import SettingsStore


class GraphViewState:
    def __init__(self, store: SettingsStore, changed: Callable[[], None]) -> None:
        self._store, self._changed = store, changed
        self.filter = GraphFilter()
        self.hidden_edges: frozenset[EdgeKind] = frozenset()
        self.positions_key = ""
        """What dragged positions are filed under: a domain's source, or a game's name."""
        self.has_initial_filter = False
        """The graph has chosen its first lens on this subject, and leaves the rest to the user."""
        self.unpin_count = 0
        """How many times dragged positions were forgotten."""

    def reset(self, subject: str) -> None:
        self.positions_key, self.has_initial_filter = subject, False
        self.filter = GraphFilter(columns=self.filter.columns, hubs=self.filter.hubs)

    def set_filter(self, **fields: Any) -> None:
        self.filter = replace(self.filter, **fields)
        self._changed()

    def update(self, moment: Moment) -> None:
        """A lens on a plan's steps moves on to the next plan, and a focus ends with its node."""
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
        """Open a bundle; focus on anything else, or leave that focus."""
        if node.kind is NodeKind.BUNDLE:
            self.set_filter(opened=self.filter.opened | {node.name})
        else:
            self.set_filter(focus=None if node == self.filter.focus else node, steps=None)

    def pins(self, lens: GraphFilter) -> dict[GraphNode, Point]:
        """The dragged nodes' centres. Each lens gives another layout, and so has its own."""
        stored = self._store.get(self._file, _name_of(lens))
        found = {}
        for entry in stored if isinstance(stored, list) else []:
            match entry:
                case [str(role), str(name), str() | None as value, bool(echo), x, y] if (
                    role in set(NodeKind) and _is_place(x) and _is_place(y)
                ):
                    found[GraphNode(NodeKind(role), name, value, echo)] = x, y
        return found

    def pin(self, lens: GraphFilter, node: GraphNode, centre: Point) -> None:
        pins = self.pins(lens) | {node: centre}
        entries = [[*node, round(x, 1), round(y, 1)] for node, (x, y) in pins.items()]
        self._store.put(self._file, "subject", self.positions_key)
        self._store.put(self._file, _name_of(lens), entries)
        self._changed()

    def unpin(self) -> None:
        self._store.put(self._file, _name_of(self.filter), [])
        self.unpin_count += 1
        self._changed()

    @property
    def _file(self) -> str:
        digest = hashlib.sha256(self.positions_key.encode(errors="replace")).hexdigest()
        return f"positions/{digest[:16]}.json"


def planned_actions(moment: Moment | None) -> frozenset[str]:
    if moment is None or not moment.plan:
        return frozenset()
    return frozenset(moment.domain.action(step).name for step in moment.plan.steps)


def _is_place(number: object) -> bool:
    return isinstance(number, int | float) and abs(number) < 1e6


def _name_of(lens: GraphFilter) -> str:
    """Stored, so the wording must not change."""
    parts = (
        "columns" if lens.columns else "flow",
        lens.focus and f"focus {lens.focus.kind} {lens.focus.name}",
        lens.steps is not None and f"steps {sorted(lens.steps)}",
        lens.folding and f"by {lens.folding} but {sorted(lens.opened)}",
        not lens.hubs and "with hubs",
    )
    return ", ".join(part for part in parts if part)

"""The nodes and expansions of one run, as every search in the reference kernel stores them."""

from array import array
from collections.abc import Callable
from operator import itemgetter
from typing import Any

from goap.search.kernel import DEAD_END, NO_NODE, Columns, NodeRow, Solution


class NodeStore:
    """The storage of a `Kernel`, and the methods that read it."""

    def __init__(self, root: Any, h: int, step_name: Callable[[int], str | None]) -> None:
        self._step_name = step_name
        self._nodes: list[tuple[Any, int, int, int, int, int]] = [(root, NO_NODE, -1, 0, h, 0)]
        """Each (state, parent, operator, g, h, depth). Depth stays 0 where there is no cap."""
        self._arrivals = {root: [0]}
        self._replaced_by: dict[int, int] = {}
        self._expansions: list[tuple[int, int]] = []
        self._goal = NO_NODE
        self.expanded = 0
        self.interrupted = False
        self.ceiling = DEAD_END

    @property
    def size(self) -> int:
        return self._expansions[self.expanded - 1][1] if self.expanded else 1

    def _displace(self, same_state: list[int], g: int, depth: int) -> bool:
        """Add the next node to those with the same state, and mark the ones that it replaces.

        Return False instead if one of them is no worse in cost and depth.
        """
        nodes = self._nodes
        for other in same_state:
            if nodes[other][3] <= g and nodes[other][5] <= depth:
                return False
        for other in same_state:
            if g <= nodes[other][3] and depth <= nodes[other][5]:
                self._replaced_by.setdefault(other, len(nodes))
        same_state.append(len(nodes))
        return True

    def solution(self) -> Solution:
        steps: list[str] = []
        node = self._goal
        while node:
            _, parent, operator, _, _, _ = self._nodes[node]
            steps += [self._step_name(operator) or ""] * self.repeats(node)
            node = parent
        return tuple(reversed(steps)), self._nodes[self._goal][3]

    def repeats(self, node: int) -> int:
        return int(not node or self._step_name(self._nodes[node][2]) is not None)

    def node(self, node: int) -> NodeRow:
        replacement = self._replaced_by.get(node, NO_NODE)
        return *self._nodes[node][1:5], replacement if replacement < self.size else NO_NODE

    def state(self, node: int) -> Any:
        return self._nodes[node][0]

    def expansion(self, index: int) -> tuple[int, int]:
        return self._expansions[index]

    def arrivals(self, state: Any) -> list[int]:
        return [node for node in self._arrivals.get(state, ()) if node < self.size]

    def columns(self) -> Columns:
        expansions = self._expansions[: self.expanded]
        size = expansions[-1][1] if expansions else 1
        nodes = self._nodes[:size]
        replaced_by = array("i", [NO_NODE]) * size
        for node, replacement in self._replaced_by.copy().items():
            if replacement < size:
                replaced_by[node] = replacement
        parent, action, g, h = (
            array(code, map(itemgetter(at), nodes)) for at, code in enumerate("iiqq", 1)
        )
        order, generated = (array("i", map(itemgetter(at), expansions)) for at in (0, 1))
        return Columns(parent, action, g, h, replaced_by, order, generated)

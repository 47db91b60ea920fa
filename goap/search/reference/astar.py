"""The A* loop, over any space of hashable states."""

from collections.abc import Iterable
from heapq import heappop, heappush
from typing import Any, Protocol

from goap.search.kernel import (
    AT_GOAL,
    CUT_SHORT,
    DEAD_END,
    EXHAUSTED,
    MAX_TOTAL,
    NO_NODE,
    RUNNING,
)
from goap.search.reference.nodes import NodeStore


class Space(Protocol):
    """The states that A* searches, with their successors and estimates."""

    def is_goal(self, state: Any, /) -> bool: ...
    def successors(self, state: Any, previous: int, /) -> Iterable[tuple[int, Any, int]]:
        """Return (operator, next state, cost) for each step. `previous` led to `state`."""

    def estimate(self, state: Any, /) -> int: ...
    def relaxed_estimate(self, state: Any, /) -> int: ...
    def step_name(self, operator: int, /) -> str | None:
        """Return the name of a step in a plan; None for a continuation."""


class AStar(NodeStore):
    """A run of A* in Python. It implements `AStarKernel`."""

    def __init__(self, space: Space, root: Any, max_depth: int | None) -> None:
        h = space.estimate(root)
        super().__init__(root, h, space.step_name)
        self.space = space
        self._max_depth = max_depth
        self._open = [(h, h, 0)] if h != DEAD_END else []
        self._goal = 0 if space.is_goal(root) else NO_NODE
        self._cut = False

    def relaxed_estimate(self) -> int:
        return self.space.relaxed_estimate(self.state(0))

    def lowest_f(self) -> int:
        return self._open[0][0] if self._open else DEAD_END

    def advance(self, until: int) -> int:
        opened, replaced_by = self._open, self._replaced_by
        while self._goal == NO_NODE:
            while opened and opened[0][2] in replaced_by:
                heappop(opened)
            if not opened:
                return CUT_SHORT if self._cut else EXHAUSTED
            if opened[0][0] >= self.ceiling != DEAD_END:
                return EXHAUSTED
            if self.expanded >= until or self.interrupted:
                return RUNNING
            node = heappop(opened)[2]
            self._expand(node)
            self._expansions.append((node, len(self._nodes)))
            self.expanded += 1
        return AT_GOAL

    def _expand(self, node: int) -> None:
        space, nodes = self.space, self._nodes
        state, _, previous, so_far, _, steps = nodes[node]
        if space.is_goal(state):
            self._goal = node
            return
        if steps == self._max_depth:
            onward = [] if self._cut else list(space.successors(state, previous))
            self._cut |= any(successor not in self._arrivals for _, successor, _ in onward)
            return
        for operator, successor, cost in space.successors(state, previous):
            depth = (
                0 if self._max_depth is None else steps + (space.step_name(operator) is not None)
            )
            g, new = so_far + cost, len(nodes)
            if g > MAX_TOTAL:
                self._cut = True
                continue
            same_state = self._arrivals.get(successor)
            if same_state is None:
                h = space.estimate(successor)
                self._arrivals[successor] = [new]
            else:
                h = nodes[same_state[0]][4]
                if h == DEAD_END or not self._displace(same_state, g, depth):
                    continue
            nodes.append((successor, node, operator, g, h, depth))
            if h != DEAD_END:
                heappush(self._open, (g + h, h, new))

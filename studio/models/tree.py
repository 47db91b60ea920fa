"""A search's trace in NumPy arrays, and that trace as it stood after any one step."""

import math
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache, partial
from typing import Final

import numpy as np
from numpy.typing import NDArray

from goap.explain.expansion import StepAccount, account
from goap.model.state import State
from goap.model.values import MICRO
from goap.search.kernel import DEAD_END, NO_NODE
from goap.search.search import Search
from studio.models.rows import rounded

_NEVER: Final = np.iinfo(np.int32).max
_MOST_STATES_KEPT: Final = 4096


class Standing(StrEnum):
    OPEN = "open"
    CURRENT = "current"
    CLOSED = "closed"
    REPLACED = "replaced"
    DEAD_END = "dead end"


class Tree:
    """A snapshot: the search may go on, on another thread, without changing it.

    A node is open from the step that made it until `left`, the step that expanded or replaced it.
    """

    def __init__(self, search: Search) -> None:
        self.search, self.trace, self.result = search, search.trace, search.result
        parent, action, g, h, replaced_by, order, generated = map(np.asarray, self.trace.columns())
        self.order = order
        self.g, self.h = g / MICRO, np.where(h == DEAD_END, np.inf, h / MICRO)
        self.f = np.where(h == DEAD_END, np.inf, (g + h) / MICRO)
        self.sizes = np.concatenate(([1], generated))
        """How many nodes there are after each step, from 0."""
        self._parent, self._action = parent, action

        born = np.searchsorted(self.sizes, np.arange(len(parent)), side="right")
        self.expanded_at = np.full(len(parent), _NEVER)
        self.expanded_at[order] = np.arange(1, len(order) + 1)
        replaced_at = np.where(replaced_by == NO_NODE, _NEVER, born[replaced_by])
        self.left = np.where(h == DEAD_END, born, np.minimum(self.expanded_at, replaced_at))
        gone = np.bincount(self.left[self.left != _NEVER], minlength=len(self.sizes))
        self.open_sizes = self.sizes - np.cumsum(gone)
        self.ranking = np.lexsort((h, self.f))
        """Every node, in the order in which the open list would give them up."""
        self._left_by_rank = self.left[self.ranking]
        self._states = {0: self.trace.start}
        self.account = lru_cache(maxsize=8)(partial(account, search))

    def parent_of(self, node: int) -> int | None:
        return None if node == 0 else int(self._parent[node])

    def name(self, node: int) -> str:
        return "start" if node == 0 else self.trace.actions[int(self._action[node])]

    def path(self, node: int) -> list[int]:
        nodes = [node]
        while (parent := self.parent_of(nodes[-1])) is not None:
            nodes.append(parent)
        return nodes[::-1]

    def state(self, node: int) -> State:
        """Remembered, since neighbouring steps ask for much the same paths."""
        if len(self._states) > _MOST_STATES_KEPT:
            self._states = {0: self.trace.start}
        known, unknown = node, []
        while known not in self._states:
            unknown.append(known)
            known = int(self._parent[known])
        state = self._states[known]
        for later in reversed(unknown):
            effects = self.trace.task.domain.actions[self.name(later)].effects
            state = self._states[later] = state.after(effects, self.trace.context)
        return state

    def open_after(self, step: int) -> NDArray[np.intp]:
        """The open nodes, best first."""
        is_open = (self._left_by_rank > step) & (self.ranking < self.sizes[step])
        return np.compress(is_open, self.ranking)


@dataclass(frozen=True)
class Step:
    """The tree after `number` expansions."""

    tree: Tree
    number: int

    @property
    def node(self) -> int:
        """The node expanded last; before any, the start."""
        return int(self.tree.order[self.number - 1]) if self.number else 0

    @property
    def size(self) -> int:
        return int(self.tree.sizes[self.number])

    @property
    def is_last(self) -> bool:
        return self.tree.result is not None and self.number == len(self.tree.order)

    @cached_property
    def open(self) -> NDArray[np.intp]:
        return self.tree.open_after(self.number)

    def standing(self, node: int) -> Standing:
        expanded_at = self.tree.expanded_at[node]
        if expanded_at <= self.number:
            return Standing.CURRENT if expanded_at == self.number else Standing.CLOSED
        if math.isinf(self.tree.h[node]):
            return Standing.DEAD_END
        return Standing.OPEN if self.tree.left[node] > self.number else Standing.REPLACED

    def children(self, node: int) -> range:
        at = int(self.tree.expanded_at[node])
        return range(*self.tree.sizes[at - 1 : at + 1]) if at <= self.number else range(0)

    def account(self, node: int) -> StepAccount | None:
        """What came of expanding `node`, if it has been expanded by now."""
        at = int(self.tree.expanded_at[node])
        return self.tree.account(at) if at <= self.number else None


def amount(number: float) -> str:
    """A cost or a count."""
    if math.isinf(number):
        return "∞"
    return f"{number:,.0f}" if number >= 1000 else rounded(float(number))

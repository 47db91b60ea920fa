"""The heads of the open and the closed list, in any order, without sorting either whole."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from studio.models.debugger.tree import IntArray, SearchTree, TreeStep


class SortColumn(StrEnum):
    TURN = "turn"
    """Open nodes as they would be expanded, and closed ones from the latest."""
    NAME = "name"
    G = "g"
    H = "h"
    F = "f"


class SortOrder(NamedTuple):
    column: SortColumn = SortColumn.TURN
    descending: bool = False

    def after_click(self, column: SortColumn) -> "SortOrder":
        """Up, then down, then back to the search's own order."""
        if column is not self.column:
            return SortOrder(column)
        return SortOrder() if self.descending else SortOrder(column, descending=True)


def first_open_nodes(step: TreeStep, order: SortOrder, count: int) -> list[int]:
    keys = step.tree.sort_keys()
    if order.column is not SortColumn.TURN:
        keys.insert(0, _key(step.tree, order))
    elif step.tree.is_greedy:  # It has two queues, and the head of either may be next.
        keys.insert(0, lambda nodes: (nodes != step.next).astype(np.int8))
    return _first(step.open, keys, count)


def first_closed_nodes(step: TreeStep, order: SortOrder, count: int) -> list[int]:
    own = [] if order.column is SortColumn.TURN else [_key(step.tree, order)]
    return _first(step.closed[::-1], own, count)


def _key(tree: SearchTree, order: SortOrder) -> Callable[[IntArray], IntArray]:
    def key(nodes: IntArray) -> IntArray:
        values: IntArray
        if order.column is SortColumn.NAME:
            names = [*tree.trace.actions, tree.name(0)]
            values = np.argsort(np.argsort(names))[tree.action[nodes]]
        elif order.column is SortColumn.F:
            values = tree.f(nodes)
        else:
            values = (tree.g if order.column is SortColumn.G else tree.h).take(nodes)
        return -values if order.descending else values

    return key


def _first(
    nodes: IntArray, keys: Sequence[Callable[[IntArray], IntArray]], count: int
) -> list[int]:
    """The least `count` by each key in turn. Those that tie on all keep their order."""
    if not keys:
        return [int(node) for node in nodes[:count]]
    if len(nodes) <= count:
        return [int(node) for node in nodes[np.lexsort([key(nodes) for key in reversed(keys)])]]
    values = keys[0](nodes)
    least = values.min()
    enough = np.count_nonzero(values == least) >= count
    edge = least if enough else np.partition(values, count)[count]
    sure = _first(nodes[values < edge], keys, count)
    return sure + _first(nodes[values == edge], keys[1:], count - len(sure))

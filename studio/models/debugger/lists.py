"""The heads of the open and the closed list, in any order, without sorting either whole."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from studio.models.debugger.tree import Numbers, Step, Tree


class Column(StrEnum):
    TURN = "turn"
    """Open nodes as they would be expanded, and closed ones from the latest."""
    NAME = "name"
    G = "g"
    H = "h"
    F = "f"


class Order(NamedTuple):
    column: Column = Column.TURN
    descending: bool = False

    def after_click(self, column: Column) -> "Order":
        """Up, then down, then back to the search's own order."""
        if column is not self.column:
            return Order(column)
        return Order() if self.descending else Order(column, descending=True)


def open_head(step: Step, order: Order, count: int) -> list[int]:
    keys = step.tree.sort_keys()
    if order.column is not Column.TURN:
        keys.insert(0, _key(step.tree, order))
    elif step.tree.is_greedy:  # It has two queues, and the head of either may be next.
        keys.insert(0, lambda nodes: (nodes != step.next).astype(np.int8))
    return _first(step.open, keys, count)


def closed_head(step: Step, order: Order, count: int) -> list[int]:
    own = [] if order.column is Column.TURN else [_key(step.tree, order)]
    return _first(step.closed[::-1], own, count)


def _key(tree: Tree, order: Order) -> Callable[[Numbers], Numbers]:
    def key(nodes: Numbers) -> Numbers:
        values: Numbers
        if order.column is Column.NAME:
            names = [*tree.trace.actions, tree.name(0)]
            values = np.argsort(np.argsort(names))[tree.action[nodes]]
        elif order.column is Column.F:
            values = tree.f(nodes)
        else:
            values = (tree.g if order.column is Column.G else tree.h).take(nodes)
        return -values if order.descending else values

    return key


def _first(nodes: Numbers, keys: Sequence[Callable[[Numbers], Numbers]], count: int) -> list[int]:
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

"""One run of a search in NumPy arrays, and that run as it stood after any one of its steps."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache, partial
from typing import Any, Final, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from goap.explain.estimates import explain_estimate
from goap.explain.expansion import (
    ActionAttempt,
    ExpansionReport,
    explain_expansion,
    is_goal,
    preview_actions,
    repeated_action_label,
)
from goap.expr.values import MICRO
from goap.search.heuristics.table import Heuristic
from goap.search.kernel import DEAD_END, GOAL_LAYER, MAX_TOTAL, NO_NODE, Beam
from goap.search.trace import Trace

IntArray: TypeAlias = NDArray[np.signedinteger[Any]]
NEVER: Final = np.iinfo(np.int32).max


class NodeStatus(StrEnum):
    OPEN = "open"
    CURRENT = "current"
    CLOSED = "closed"
    CUT = "cut by depth"
    REPLACED = "replaced"
    PRUNED = "pruned"
    """A beam gave it up: its layer was full, or it cost as much as a known plan."""
    DEAD_END = "dead end"


class SearchTree:
    """A copy of one run: the search may go on, on another thread, without changing it.

    A node is open from `created_at`, the step that made it, until `removed_at`, the step that expanded,
    replaced or pruned it. Steps are the run's own, and costs are in millionths.
    """

    def __init__(self, trace: Trace, ceiling: int, plan_number: int | None) -> None:
        """`ceiling` is the cost of the best plan that was known when the run began."""
        self.trace, self.goal = trace, trace.task.goal_name
        self.plan_number = plan_number
        """If the run found a plan, its place among those of the whole search, from 1."""
        self.is_greedy = trace.guided is not None and trace.beam is None
        columns = trace.columns()
        self._parents = columns.parent
        self.parent, self.action, self.g, self.h, replaced_by, self.order, generated = map(
            np.asarray, columns
        )
        self.sizes = np.concatenate(([1], generated), dtype=np.int32)
        """How many nodes there are after each step, from 0."""
        steps = np.arange(len(self.sizes), dtype=np.int32)
        self.created_at = np.repeat(steps, np.diff(self.sizes, prepend=0))
        self.expanded_at = np.full(len(self.parent), NEVER, np.int32)
        self.expanded_at[self.order] = steps[1:]
        self._displaced = np.flatnonzero(replaced_by != NO_NODE)
        self._better = replaced_by[self._displaced]
        self.dead_ends = np.flatnonzero(self.h == DEAD_END)
        self.removed_at = self.expanded_at.copy()
        self.removed_at[self.dead_ends] = self.created_at[self.dead_ends]
        self.layer = self.ceilings = np.zeros(0, np.int64)
        """In a beam: each node's layer, and the cost of the best known plan after each step."""
        self.pruned = self._prune(trace.beam, ceiling) if trace.beam else np.zeros(0, np.int64)
        in_time = self.created_at[self._better] <= self.removed_at[self._displaced]
        in_time &= self.expanded_at[self._displaced] == NEVER
        self.replaced, self.replaced_at = (
            self._displaced[in_time],
            self.created_at[self._better[in_time]],
        )
        """The nodes that were replaced while they were open, and when."""
        self.removed_at[self.replaced] = self.replaced_at
        self.pruned = np.setdiff1d(self.pruned, self.replaced)
        # These do not refer to the tree, so that its arrays are freed as soon as it is dropped.
        self.state = lru_cache(256)(self.trace.state)
        self.expansion = lru_cache(8)(partial(_account, trace, self.expanded_at, self.ceilings))
        self.prospects = lru_cache(8)(partial(preview_actions, self.trace))
        self.estimate = lru_cache(8)(partial(explain_estimate, self.trace))

    def _prune(self, beam: Beam, ceiling: int) -> IntArray:
        """Return the nodes that the beam gave up, and set `removed_at` to the step at which it did."""
        assert self.trace.guided is not None
        size = len(self.parent)
        self.layer = np.fromiter(map(self.trace.guided.layer, range(size)), np.int64, size)
        at_goal = self.layer == GOAL_LAYER
        ceilings = np.full(len(self.sizes), ceiling, np.int64)
        np.minimum.at(ceilings, self.created_at[at_goal], self.g[at_goal])
        self.ceilings = np.minimum.accumulate(ceilings)
        too_dear = np.searchsorted(-self.ceilings, -self.g)
        # Layers are expanded in order, so one is full `width` steps after it began, if ever.
        taken = np.append(self.layer[self.order], GOAL_LAYER)
        full = np.searchsorted(taken, self.layer) + beam.width
        full[taken[np.minimum(full, len(taken)) - 1] != self.layer] = NEVER
        when = np.minimum(too_dear, full)
        given_up = (when < len(self.sizes)) & ~at_goal & (self.removed_at == NEVER)
        self.removed_at[given_up] = when[given_up]
        return np.flatnonzero(given_up)

    @cached_property
    def open_sizes(self) -> IntArray:
        """How many nodes are open after each step, from 0."""
        gone = np.bincount(self.removed_at[self.removed_at != NEVER], minlength=len(self.sizes))
        return self.sizes - np.cumsum(gone, dtype=np.int32)

    @cached_property
    def level(self) -> IntArray:
        """How many nodes are above each node."""
        return sums_along_paths(self.parent, np.sign(np.arange(len(self.parent), dtype=np.int32)))

    @cached_property
    def depth(self) -> IntArray:
        """How many actions lead to each node, with each repeat counted."""
        if self.trace.guided is None:
            return self.level
        repeats = map(self.trace.kernel.repeats, range(1, len(self.parent)))
        return sums_along_paths(self.parent, np.array([0, *repeats]))

    @cached_property
    def plan(self) -> dict[int, int]:
        """The nodes of the plan that this run found, each with its level."""
        if self.plan_number is None:
            return {}
        last = int(self.order[-1]) if len(self.order) else 0
        return {node: depth for depth, node in enumerate(self.path(last))}

    def parent_of(self, node: int) -> int | None:
        return self._parents[node] if node else None

    def name(self, node: int) -> str:
        """`Chop ×8`."""
        return repeated_action_label(
            self.action_name(node), self.trace.kernel.repeats(node) if node else 1
        )

    def action_name(self, node: int) -> str:
        root = "goal" if self.trace.backward else "start"
        return self.trace.actions[int(self.action[node])] if node else root

    def actions_to(self, node: int) -> list[str]:
        """From the root, with each repeat listed."""
        repeats = self.trace.kernel.repeats
        return [name for n in self.path(node)[1:] for name in [self.action_name(n)] * repeats(n)]

    def f(self, nodes: Any) -> Any:
        """Of one node or many: g + h, or in a beam g + weight * h."""
        g, h, beam = self.g[nodes], self.h[nodes], self.trace.beam
        return g + (h if beam is None else np.minimum(beam.weight * h, MAX_TOTAL).astype(np.int64))

    def sort_keys(self) -> list[Callable[[Any], Any]]:
        """What the run orders its open nodes by, before their numbers."""
        if self.trace.beam is not None:
            return [self.layer.take, self.f]
        return [self.h.take, self.g.take] if self.is_greedy else [self.f, self.h.take]

    def costs(self, node: int) -> tuple[float, float, float]:
        """Its g, h and f."""
        g, h = int(self.g[node]), int(self.h[node])
        if h == DEAD_END:
            return g / MICRO, math.inf, math.inf
        return g / MICRO, h / MICRO, (int(self.f(node)) if self.trace.beam else g + h) / MICRO

    def path(self, node: int, most: int = NEVER) -> list[int]:
        """From the root to `node`, or the last `most` nodes of that."""
        nodes, parents = [node], self._parents
        while node and len(nodes) < most:
            nodes.append(node := parents[node])
        return nodes[::-1]

    def overestimate(self, node: int) -> float | None:
        """What the rest of the plan costs, if `node` is on it and its h is more than that.

        The demand estimate does not try to stay below the cost, so it is never at fault.
        """
        if node not in self.plan or self.trace.options.heuristic is Heuristic.DEMAND:
            return None
        rest = int(self.g[next(reversed(self.plan))] - self.g[node])
        return rest / MICRO if self.h[node] > rest else None

    def replaced_nodes(self, node: int) -> list[int]:
        """The nodes to whose state `node` is a better way."""
        return [int(old) for old in self._displaced[self._better == node]]


@dataclass(frozen=True)
class TreeStep:
    """The tree after `number` of its run's expansions."""

    tree: SearchTree
    number: int

    @property
    def node(self) -> int:
        """The node expanded last; before any, the root."""
        return int(self.tree.order[self.number - 1]) if self.number else 0

    @property
    def size(self) -> int:
        return int(self.tree.sizes[self.number])

    @property
    def found_plan(self) -> bool:
        return bool(self.tree.plan) and self.number == len(self.tree.order)

    @property
    def next(self) -> int | None:
        return int(self.tree.order[self.number]) if self.number < len(self.tree.order) else None

    @cached_property
    def open(self) -> IntArray:
        """In the order in which they were made."""
        return np.flatnonzero(self.tree.removed_at[: self.size] > self.number)

    @property
    def closed(self) -> IntArray:
        """In the order in which they were expanded."""
        return self.tree.order[: self.number]

    def status(self, node: int) -> NodeStatus:
        tree = self.tree
        if tree.expanded_at[node] == self.number:
            return NodeStatus.CURRENT
        if tree.expanded_at[node] < self.number:
            return NodeStatus.CUT if self.is_cut(node) else NodeStatus.CLOSED
        if tree.h[node] == DEAD_END:
            return NodeStatus.DEAD_END
        if tree.removed_at[node] > self.number:
            return NodeStatus.OPEN
        return NodeStatus.PRUNED if node in tree.pruned else NodeStatus.REPLACED

    def is_cut(self, node: int) -> bool:
        """It is at `max_depth`, and short of the goal."""
        trace = self.tree.trace
        cap = trace.max_depth
        return cap is not None and self.tree.depth[node] == cap and not is_goal(trace, node)

    def children(self, node: int) -> range:
        at = int(self.tree.expanded_at[node])
        return range(*self.tree.sizes[at - 1 : at + 1]) if at <= self.number else range(0)

    def expansion(self, node: int) -> ExpansionReport | None:
        """What came of expanding `node`, if it has been expanded by now."""
        at = int(self.tree.expanded_at[node])
        return self.tree.expansion(at) if at <= self.number else None

    def attempts(self, node: int) -> tuple[ActionAttempt, ...]:
        told = self.expansion(node)
        return self.tree.prospects(node) if told is None else told.attempts


def sums_along_paths(parent: IntArray, own: IntArray) -> IntArray:
    """For each node, the sum of `own` over itself and its ancestors. The root's must be 0.

    Each round doubles how far up every node has looked, so even a deep tree takes few.
    """
    above, sums = np.maximum(parent, 0), own.copy()
    while above.any():
        sums += sums[above]
        above = above[above]
    return sums


def _account(trace: Trace, expanded_at: IntArray, ceilings: IntArray, step: int) -> ExpansionReport:
    ceiling = int(ceilings[step]) / MICRO if trace.beam else math.inf
    return explain_expansion(trace, step, lambda node: bool(expanded_at[node] <= step), ceiling)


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

"""The nodes of one run of a search, and its open and closed lists after any step."""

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
"""The step number of something that does not happen."""


class NodeStatus(StrEnum):
    """What has happened to a node by a given step."""

    OPEN = "open"
    CURRENT = "current"
    CLOSED = "closed"
    CUT = "cut by depth"
    REPLACED = "replaced"
    PRUNED = "pruned"
    """A beam search dropped it: its layer was full, or it cost as much as a known plan."""
    DEAD_END = "dead end"


class StepCost(NamedTuple):
    """The cost of a step, split into the travel to its target and the work there."""

    travel: float
    work: float


class SearchTree:
    """A copy of one run's nodes in NumPy arrays. The search can go on without changing it.

    A node is open from step `created_at` until step `removed_at`, which expands, replaces or prunes
    it. Steps are numbered within the run, and costs are in millionths.
    """

    def __init__(self, trace: Trace, ceiling: int, plan_number: int | None) -> None:
        """`ceiling` is the cost of the best plan that was known when the run began."""
        self.trace, self.goal = trace, trace.goal
        self._action_names = trace.actions  # With many candidates, too slow for the UI thread.
        self.plan_number = plan_number
        """The number of this run's plan among the search's plans, from 1. None if it has none."""
        self.is_greedy = trace.guided is not None and trace.beam is None
        columns = trace.columns()
        self._parents = columns.parent
        self.parent, self.action, self.g, self.h, replaced_by, self.order, generated = map(
            np.asarray, columns
        )
        self.sizes = np.concatenate(([1], generated), dtype=np.int32)
        """The number of nodes after each step, from step 0."""
        steps = np.arange(len(self.sizes), dtype=np.int32)
        self.created_at = np.repeat(steps, np.diff(self.sizes, prepend=0))
        self.expanded_at = np.full(len(self.parent), NEVER, np.int32)
        self.expanded_at[self.order] = steps[1:]
        self._improved = np.flatnonzero(replaced_by != NO_NODE)
        self._improved_by = replaced_by[self._improved]
        self.dead_ends = np.flatnonzero(self.h == DEAD_END)
        self.removed_at = self.expanded_at.copy()
        self.removed_at[self.dead_ends] = self.created_at[self.dead_ends]
        self.layer = self.ceilings = np.zeros(0, np.int64)
        """For a beam search: each node's layer, and the best known plan's cost after each step."""
        self.pruned = self._prune(trace.beam, ceiling) if trace.beam else np.zeros(0, np.int64)
        was_open = self.created_at[self._improved_by] <= self.removed_at[self._improved]
        was_open &= self.expanded_at[self._improved] == NEVER
        self.replaced = self._improved[was_open]
        """The nodes that a cheaper path replaced while they were open."""
        self.replaced_at = self.created_at[self._improved_by[was_open]]
        self.removed_at[self.replaced] = self.replaced_at
        self.pruned = np.setdiff1d(self.pruned, self.replaced)
        # These caches must not refer to the tree: a cycle would delay freeing its arrays.
        self.state = lru_cache(256)(self.trace.state)
        self.batches = lru_cache(64)(self.trace.batches)
        self.travel_bound = lru_cache(1024)(self.trace.travel_bound)
        explain = partial(_explain_step, trace, self.expanded_at, self.ceilings)
        self.expansion = lru_cache(8)(explain)
        self.preview = lru_cache(8)(partial(preview_actions, self.trace))
        self.estimate = lru_cache(8)(partial(explain_estimate, self.trace))

    def _prune(self, beam: Beam, ceiling: int) -> IntArray:
        """Return the nodes that a beam search dropped, and set their `removed_at`."""
        assert self.trace.guided is not None
        size = len(self.parent)
        self.layer = np.fromiter(map(self.trace.guided.layer, range(size)), np.int64, size)
        at_goal = self.layer == GOAL_LAYER
        ceilings = np.full(len(self.sizes), ceiling, np.int64)
        np.minimum.at(ceilings, self.created_at[at_goal], self.g[at_goal])
        self.ceilings = np.minimum.accumulate(ceilings)
        too_costly_at = np.searchsorted(-self.ceilings, -self.g)
        # Layers are expanded in order, so one is full `width` steps after it began, if ever.
        expanded_layers = np.append(self.layer[self.order], GOAL_LAYER)
        layer_full_at = np.searchsorted(expanded_layers, self.layer) + beam.width
        last_taken = np.minimum(layer_full_at, len(expanded_layers)) - 1
        layer_full_at[expanded_layers[last_taken] != self.layer] = NEVER
        when = np.minimum(too_costly_at, layer_full_at)
        pruned = (when < len(self.sizes)) & ~at_goal & (self.removed_at == NEVER)
        self.removed_at[pruned] = when[pruned]
        return np.flatnonzero(pruned)

    @cached_property
    def open_sizes(self) -> IntArray:
        """The number of open nodes after each step, from step 0."""
        removed = np.bincount(self.removed_at[self.removed_at != NEVER], minlength=len(self.sizes))
        return self.sizes - np.cumsum(removed, dtype=np.int32)

    @cached_property
    def level(self) -> IntArray:
        """The number of ancestors of each node."""
        return sums_along_paths(self.parent, np.sign(np.arange(len(self.parent), dtype=np.int32)))

    @cached_property
    def depth(self) -> IntArray:
        """The number of actions that lead to each node. `Chop ×8` counts as eight."""
        if self.trace.guided is None and not self.trace.task.uses:
            return self.level
        repeats = map(self.trace.kernel.repeats, range(1, len(self.parent)))
        return sums_along_paths(self.parent, np.array([0, *repeats]))

    @cached_property
    def plan(self) -> dict[int, int]:
        """Maps each node of this run's plan, root first, to its position on the path."""
        if self.plan_number is None:
            return {}
        last = int(self.order[-1]) if len(self.order) else 0
        return {node: depth for depth, node in enumerate(self.path(last))}

    def parent_of(self, node: int) -> int | None:
        return self._parents[node] if node else None

    def is_continuation(self, node: int) -> bool:
        """Return True if `node` takes no step, but tries more of an action's candidates."""
        return node > 0 and self.trace.kernel.repeats(node) == 0

    def step_cost(self, node: int) -> StepCost | None:
        """Return the travel and work costs of the step to `node`. None if it has no `go`."""
        trace, parent = self.trace, self.parent_of(node)
        if parent is None or trace.backward or self.is_continuation(node):
            return None
        domain, candidates = trace.task.domain, trace.context.candidates
        if candidates is None or not domain.action(self.action_name(node)).go:
            return None
        ends = (candidates.locate(None, self.state(at).targets.location) for at in (parent, node))
        travel = domain.travel.cost * candidates.distance(*ends)
        return StepCost(travel, round(int(self.g[node] - self.g[parent]) / MICRO - travel, 5) + 0.0)

    def name(self, node: int) -> str:
        """Return the label of the move that made `node`, such as `Chop ×8`."""
        repeats = self.trace.kernel.repeats(node) if node else 1
        return repeated_action_label(self.action_name(node), repeats)

    def action_name(self, node: int) -> str:
        root = "goal" if self.trace.backward else "start"
        return self._action_names[int(self.action[node])] if node else root

    def actions_to(self, node: int) -> list[str]:
        """Return the actions from the root to `node`. A repeated action is listed each time."""
        repeats = self.trace.kernel.repeats
        return [name for n in self.path(node)[1:] for name in [self.action_name(n)] * repeats(n)]

    def f(self, nodes: Any) -> Any:
        """Return f for a node or an array of nodes: g + h, or g + weight * h in a beam search."""
        g, h, beam = self.g[nodes], self.h[nodes], self.trace.beam
        return g + (h if beam is None else np.minimum(beam.weight * h, MAX_TOTAL).astype(np.int64))

    def sort_keys(self) -> list[Callable[[Any], Any]]:
        """Return the key functions that order this run's open list, the most significant first."""
        if self.trace.beam is not None and self.trace.task.uses:
            # Its ranking includes a bound on travel, which is too slow to compute for every node.
            return [self.layer.take, self.expanded_at.take, self.f]
        if self.trace.beam is not None:
            return [self.layer.take, self.f]
        return [self.h.take, self.g.take] if self.is_greedy else [self.f, self.h.take]

    def costs(self, node: int) -> tuple[float, float, float]:
        """Return a node's g, h and f, in the domain's cost units. A beam's f includes travel."""
        g, h = int(self.g[node]), int(self.h[node])
        if h == DEAD_END:
            return g / MICRO, math.inf, math.inf
        if self.trace.beam is not None:
            return g / MICRO, h / MICRO, int(self.f(node)) / MICRO + self.travel_bound(node)
        return g / MICRO, h / MICRO, (g + h) / MICRO

    def path(self, node: int, max_length: int = NEVER) -> list[int]:
        """Return the nodes from the root to `node`, or only the last `max_length` of them."""
        nodes, parents = [node], self._parents
        while node and len(nodes) < max_length:
            nodes.append(node := parents[node])
        return nodes[::-1]

    def overestimate(self, node: int) -> float | None:
        """Return the cost of the rest of the plan, if `node` is on it and has a higher h.

        Return None otherwise, and always for the demand heuristic, which may overestimate by
        design.
        """
        if node not in self.plan or self.trace.options.heuristic is Heuristic.DEMAND:
            return None
        rest = int(self.g[next(reversed(self.plan))] - self.g[node])
        return rest / MICRO if self.h[node] > rest else None

    def replaced_nodes(self, node: int) -> list[int]:
        """Return the earlier nodes that reached the same state as `node` by a worse path."""
        return [int(old) for old in self._improved[self._improved_by == node]]


@dataclass(frozen=True)
class TreeStep:
    """A run's tree as it was after `number` expansions."""

    tree: SearchTree
    number: int

    @property
    def node(self) -> int:
        """The node that this step expanded, or the root at step 0."""
        return int(self.tree.order[self.number - 1]) if self.number else 0

    @property
    def size(self) -> int:
        return int(self.tree.sizes[self.number])

    @property
    def found_plan(self) -> bool:
        return bool(self.tree.plan) and self.number == len(self.tree.order)

    @property
    def next(self) -> int | None:
        """The node that the next step expands, or None at the end of the run."""
        return int(self.tree.order[self.number]) if self.number < len(self.tree.order) else None

    @cached_property
    def open(self) -> IntArray:
        """The open nodes, in the order in which they were created."""
        return np.flatnonzero(self.tree.removed_at[: self.size] > self.number)

    @property
    def closed(self) -> IntArray:
        """The closed nodes, in the order in which they were expanded."""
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
        """Return True if `node` is at `max_depth` and does not meet the goal."""
        trace = self.tree.trace
        cap = trace.max_depth
        return cap is not None and self.tree.depth[node] == cap and not is_goal(trace, node)

    def children(self, node: int) -> range:
        at = int(self.tree.expanded_at[node])
        return range(*self.tree.sizes[at - 1 : at + 1]) if at <= self.number else range(0)

    def expansion(self, node: int) -> ExpansionReport | None:
        """Return what the expansion of `node` did, or None if it has not been expanded yet."""
        at = int(self.tree.expanded_at[node])
        return self.tree.expansion(at) if at <= self.number else None

    def attempts(self, node: int) -> tuple[ActionAttempt, ...]:
        """Return each action's result at `node`. If it is not expanded yet, predict them."""
        report = self.expansion(node)
        return self.tree.preview(node) if report is None else report.attempts


class SortColumn(StrEnum):
    """What the open or closed list is sorted by."""

    SEARCH_ORDER = "search order"
    """Open nodes in the order of their expansion; closed nodes with the latest first."""
    NAME = "name"
    G = "g"
    H = "h"
    F = "f"


class SortOrder(NamedTuple):
    """The column and direction by which the open or closed list is sorted."""

    column: SortColumn = SortColumn.SEARCH_ORDER
    descending: bool = False

    def after_click(self, column: SortColumn) -> "SortOrder":
        """Return the order after a click on `column`: ascending, descending, then the default."""
        if column is not self.column:
            return SortOrder(column)
        return SortOrder() if self.descending else SortOrder(column, descending=True)


def first_open_nodes(step: TreeStep, order: SortOrder, count: int) -> list[int]:
    """Return the first `count` open nodes in `order`, without sorting the whole list."""
    keys = step.tree.sort_keys()
    if order.column is not SortColumn.SEARCH_ORDER:
        keys.insert(0, _sort_key(step.tree, order))
    elif step.tree.is_greedy:  # It has two queues, and may take its next node from either.
        keys.insert(0, lambda nodes: (nodes != step.next).astype(np.int8))
    return _smallest(step.open, keys, count)


def first_closed_nodes(step: TreeStep, order: SortOrder, count: int) -> list[int]:
    """Return the first `count` closed nodes in `order`, without sorting the whole list."""
    values = [] if order.column is SortColumn.SEARCH_ORDER else [_sort_key(step.tree, order)]
    return _smallest(step.closed[::-1], values, count)


def sums_along_paths(parent: IntArray, values: IntArray) -> IntArray:
    """Return, for each node, the sum of `values` over the node and its ancestors.

    The root's value must be 0. Each round doubles the length of path that is summed, so even a deep
    tree needs few rounds.
    """
    ancestor, sums = np.maximum(parent, 0), values.copy()
    while ancestor.any():
        sums += sums[ancestor]
        ancestor = ancestor[ancestor]
    return sums


def _explain_step(
    trace: Trace, expanded_at: IntArray, ceilings: IntArray, step: int
) -> ExpansionReport:
    ceiling = int(ceilings[step]) / MICRO if trace.beam else math.inf
    return explain_expansion(trace, step, lambda node: bool(expanded_at[node] <= step), ceiling)


def _sort_key(tree: SearchTree, order: SortOrder) -> Callable[[IntArray], IntArray]:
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


def _smallest(
    nodes: IntArray, keys: Sequence[Callable[[IntArray], IntArray]], count: int
) -> list[int]:
    """Return the `count` smallest nodes, compared by each key in turn. Ties keep their order."""
    if not keys:
        return [int(node) for node in nodes[:count]]
    if len(nodes) <= count:
        return [int(node) for node in nodes[np.lexsort([key(nodes) for key in reversed(keys)])]]
    values = keys[0](nodes)
    minimum = values.min()
    enough = np.count_nonzero(values == minimum) >= count
    threshold = minimum if enough else np.partition(values, count)[count]
    below = _smallest(nodes[values < threshold], keys, count)
    return below + _smallest(nodes[values == threshold], keys[1:], count - len(below))

"""Reads the nodes and expansions of one run of a search, for the debugger and explanations."""

from dataclasses import replace
from functools import cached_property
from typing import Final, NamedTuple, cast

from goap.compiler.actions import has_callback
from goap.compiler.conditions import Formula, conjuncts, formula_to_expr
from goap.errors import GoapError
from goap.expr.terms import Term
from goap.expr.values import MICRO
from goap.model.state import State
from goap.model.targets import variant_name
from goap.search.heuristics.demand import DemandHeuristic, ShoppingList
from goap.search.heuristics.table import Heuristic
from goap.search.kernel import DEAD_END, NO_NODE, Columns, GuidedKernel
from goap.search.options import Options
from goap.search.portfolio import SearchRun
from goap.search.reference.forward import TargetSpace
from goap.search.reference.packed import PackedReader
from goap.search.replay import apply_step
from goap.search.search_data import SearchData

_MOST_STATES_KEPT: Final = 20_000
_CHECKPOINT_EVERY: Final = 64


class SearchNode(NamedTuple):
    """One node of a run."""

    id: int
    parent: int | None
    action: str | None
    g: float
    h: float
    """Infinite at a dead end."""
    replaced_by: int | None
    """The node that found a better way to the same state; it may be later than a given step."""
    repeats: int = 1
    """How many times `action` was taken. It is 0 for a continuation: more candidates."""

    @property
    def f(self) -> float:
        return round(self.g + self.h, 6)


class TriedCandidates(NamedTuple):
    """The candidates that one expansion tries for one action."""

    variants: tuple[str, ...]
    eligible: int
    """How many candidates the action has that pass its unchanging preconditions."""
    next_cost: float | None
    """The least that a step on an untried candidate costs; None if none is left to try."""


class Expansion(NamedTuple):
    """One step of a run: the node that it expanded, and the nodes that it generated."""

    node: int
    children: range


class Trace:
    """A view of one search run's nodes and expansions (steps), readable during the search.

    Steps count from 1. After step n, the nodes are those up to its last child; of them, a node is
    open unless it was expanded by then, is a dead end, was replaced by one of them, or was pruned
    by a beam.
    """

    def __init__(self, run: SearchRun, data: SearchData, options: Options) -> None:
        task, start, context, callbacks = data.task, data.state, data.context, data.callbacks
        self.kernel = run.kernel
        self.guided = cast(GuidedKernel, run.kernel) if run.guided else None
        """The same object as `kernel` if the run is a greedy or a beam search; otherwise None."""
        self.beam = run.beam
        self.unit_costs = run.unit_costs
        self.is_scripted = run.is_scripted
        self.task = task
        self.start = start
        self.options = options
        self.original_context = context
        self.context = replace(context, start=context.start or start, answers=callbacks)
        """Evaluates expressions as the search did, with the answers that its callables gave."""
        self.backward = options.backward
        self.callbacks = callbacks
        self.goal = (
            variant_name(task.goal_name, context.target.name) if context.target else task.goal_name
        )
        self.reader = PackedReader(task, data)
        """Reads the kernel's packed states. It is not for use by several threads at once."""
        self._data = data
        self._replayed = {0: start}

    def __len__(self) -> int:
        return self.kernel.size

    @property
    def steps(self) -> int:
        return self.kernel.expanded

    @cached_property
    def actions(self) -> tuple[str, ...]:
        """The name of each step that a node can take, by its number in `Columns.action`.

        First come the actions that can matter to the goal, whether or not they are switched off;
        one that takes a target stands for its continuations. Then come the variants.
        """
        if not self.task.uses:
            return self.task.names
        index, first = self.reader.index, len(self.task.names)
        variants = (index.split(variant) for variant in range(first, first + len(index.rows)))
        return (*self.task.names, *(self._data.step_name(at, row or 0) for at, row in variants))

    def operator_of(self, action: int) -> int:
        """Convert an index into `actions`, which has variants, to an index into `task.actions`."""
        return self.reader.index.split(action)[0] if self.task.uses else action

    def batches(self, id: int) -> dict[str, TriedCandidates]:
        """Return the candidates that expanding a node tries, for each action with a target.

        An action is left out if none of its candidates is looked at: it is switched off, another
        of its preconditions fails, it is a walk after a walk, or the node continues another action.
        """
        if not self.task.uses or self.backward:
            return {}
        state, previous = cast(int, self.kernel.state(id)), self.kernel.node(id)[1]
        return {
            self.task.names[operator]: TriedCandidates(
                tuple(self.actions[variant] for variant in batch.variants),
                len(self.reader.index.variants(operator)),
                None if batch.next_key is None else max(batch.next_key, 0) / MICRO,
            )
            for operator, _, batch in self._space.batches(state, previous)
            if operator in self.task.uses
        }

    def travel_bound(self, id: int) -> float:
        """Return the least travel and candidate cost that a forward node still has to pay.

        A* with h_max or LM-cut adds it to h, and a beam search to its ranking.
        """
        if not self.task.uses or self.backward:
            return 0.0
        detour = self._space.detour(cast(int, self.kernel.state(id)))
        return float("inf") if detour == DEAD_END else detour / MICRO

    @property
    def max_depth(self) -> int | None:
        """The most actions on a path. With repeats, `max_expansions` is such a limit too."""
        limits = self.options.limits
        if self.guided is None:
            return limits.max_depth
        return min(cap for cap in (limits.max_depth, limits.max_expansions) if cap is not None)

    def columns(self) -> Columns:
        return self.kernel.columns()

    def expansion(self, step: int) -> Expansion:
        """Return the node that expansion `step` (from 1) took, and the nodes that it generated."""
        if not 1 <= step <= self.steps:
            raise IndexError(f"step {step} of a search that has taken {self.steps}")
        node, size = self.kernel.expansion(step - 1)
        return Expansion(node, range(self.kernel.expansion(step - 2)[1] if step > 1 else 1, size))

    def node(self, id: int) -> SearchNode:
        if not 0 <= id < len(self):
            raise IndexError(f"node {id} of a search that has {len(self)}")
        parent, action, g, h, replaced_by = self.kernel.node(id)
        return SearchNode(
            id,
            None if parent == NO_NODE else parent,
            None if parent == NO_NODE else self.actions[action],
            g / MICRO,
            float("inf") if h == DEAD_END else h / MICRO,
            None if replaced_by == NO_NODE else replaced_by,
            self.kernel.repeats(id),
        )

    def path(self, id: int) -> list[SearchNode]:
        """Return the nodes from the root to this one."""
        nodes = [self.node(id)]
        while (parent := nodes[-1].parent) is not None:
            nodes.append(self.node(parent))
        return nodes[::-1]

    def depth(self, id: int) -> int:
        """Return the number of actions that lead to a node, counting every repeat."""
        kernel, depth = self.kernel, 0
        while id:
            id, depth = kernel.node(id)[0], depth + kernel.repeats(id)
        return depth

    def shopping_list(self, id: int) -> ShoppingList:
        """Return the actions that the demand heuristic expects to need from a node, with costs."""
        return self._demand.shopping_list(cast(int, self.kernel.state(id)))

    def state(self, id: int) -> State:
        """Return a forward node's whole state, including the facts that were set aside."""
        if self.backward:
            raise GoapError("a node of a backward search has conditions, not a state")
        if self._stores_all:
            packed = cast(int, self.kernel.state(self.node(id).id))
            return self.task.layout.unpack(packed, self.start, self._data.names)
        return self._replay(id)

    def nodes_with_state(self, state: State) -> list[int]:
        """Return the nodes that equal `state` in all facts that the goal needs, oldest first."""
        return self.kernel.arrivals(self.pack(state))

    def pack(self, state: State) -> int:
        """Return `state` encoded as one integer, as the kernel stores it."""
        data, frozen = self._data, self.task.frozen_bits
        packed = self.task.layout.pack(
            state.row + data.hidden_row(state), data.start_row, data.names
        )
        return packed & ~frozen | self.packed_start & frozen

    def conditions(self, id: int) -> tuple[Term, ...]:
        """Return the conditions that a node of a backward search still has to make true."""
        if not self.backward:
            raise GoapError("a node of a forward search has a state, not conditions")
        return tuple(map(formula_to_expr, conjuncts(self.formula(id))))

    def formula(self, id: int) -> Formula:
        return cast(Formula, self.kernel.state(self.node(id).id))

    @property
    def packed_start(self) -> int:
        return self.task.layout.pack(self._data.row, self._data.start_row, self._data.names)

    @cached_property
    def _space(self) -> TargetSpace:
        return TargetSpace(Heuristic.BLIND, self.reader)

    @cached_property
    def _demand(self) -> DemandHeuristic:
        return DemandHeuristic(self.task, self.reader, unit_costs=self.unit_costs)

    @cached_property
    def _stores_all(self) -> bool:
        """Whether a packed state holds every fact that an action can change."""
        task = self.task
        written = {write.variable for action in task.enabled_actions for write in action.writes}
        beliefs = task.schema.beliefs.values()
        return (
            written.issubset(task.variables)
            and not task.reads_targets
            and not any(map(has_callback, beliefs))
        )

    def _replay(self, id: int) -> State:
        """Compute a node's state by applying its actions, from the nearest cached ancestor."""
        if len(self._replayed) > _MOST_STATES_KEPT:
            self._replayed = {0: self.start}
        known, path = self._replayed, [self.node(id)]
        while path[-1].id not in known:
            path.append(self.node(path[-1].parent or 0))
        state = known[path.pop().id]
        while path:
            node = path.pop()
            for _ in range(node.repeats):
                state = apply_step(self.task.domain, node.action or "", state, self.context)
            if len(path) < _CHECKPOINT_EVERY or len(path) % _CHECKPOINT_EVERY == 0:
                known[node.id] = state
        return state

"""The interface that the reference kernel and the compiled kernel share.

A kernel holds one run of one algorithm. Nodes are numbered in the order in which they are
generated, and successors are tried in the operators' order. Among steps that `min_cost` makes
equal, the one with the lower computed cost is tried first.

A node never changes its parent or its cost. A better way to a known state is a new node, which
*replaces* the old one; better means cheaper or, under a depth cap, cheaper or shallower, and a
node is replaced only by one that is no worse in either. So the storage only grows, and the
run as it stood at any step is a prefix of it.

An operator with a target is tried on a batch of its best candidates. If more are left, the node
also gets a *continuation*: a child that takes no step, and whose expansion tries the next batch.
Its h counts the least that such a step costs, so most continuations are never expanded.
"""

from array import array
from collections.abc import Hashable
from typing import Final, NamedTuple, Protocol, TypeAlias

NO_NODE: Final = -1
DEAD_END: Final = 2**62
"""The h of a node from which the goal cannot be reached. Such a node is never opened."""
MAX_TOTAL: Final = 2**61
"""No g or h is greater: a step that would pass it is left out."""

RUNNING: Final = 0
AT_GOAL: Final = 1
EXHAUSTED: Final = 2
"""No plan costs less than `ceiling`, if the estimate is admissible or there is no ceiling."""
CUT_SHORT: Final = 3
"""Out of nodes, but only because the depth cap, `MAX_TOTAL` or a beam's width hid some state."""

MOST_REPEATS: Final = 1024
"""The most times that one node repeats its action."""
TURNS: Final = 4
"""Greedy search takes the last of every so many expansions from the queue of all open nodes."""
MOST_REPEATS_ON_TARGET: Final = 100
"""The most times that a node repeats its action while it waits for an attribute to get there."""
FIRST_BATCH: Final = 8
BATCH_GROWTH: Final = 4
"""Each further batch brings the number of candidates tried to this many times as many."""
GOAL_LAYER: Final = 2**31 - 1
"""The layer, in a beam search, of the nodes at the goal."""

NodeRow: TypeAlias = tuple[int, int, int, int, int]
"""One node, as (parent, action, g, h, replaced_by); see `Columns`."""
Solution: TypeAlias = tuple[tuple[str, ...], int]
"""The names of a plan's actions, from the root on, and their cost in millionths."""


Script: TypeAlias = list[tuple[int, int]]
"""A plan as the (operator or variant, repeats) of each move."""


class Beam(NamedTuple):
    """The settings of one beam search."""

    width: int
    """The most nodes that it expands in one layer."""
    weight: float
    """Within a layer, nodes are ranked by g + weight * h."""
    layer_size: int
    """The fall in h, in millionths, from one layer to the next."""
    listed_only: bool
    """Whether it tries only the actions that the demand heuristic expects a plan to need."""


class Columns(NamedTuple):
    """A copy of a run's nodes and expansions as flat arrays, which NumPy can wrap directly."""

    parent: "array[int]"
    action: "array[int]"
    """An index into `Trace.actions`; -1 for the root, as is its parent."""
    g: "array[int]"
    """In millionths, as is h."""
    h: "array[int]"
    replaced_by: "array[int]"
    """The node that found a better way to the same state, or -1."""
    order: "array[int]"
    """The node of each expansion."""
    generated: "array[int]"
    """How many nodes there were after each expansion."""


class Kernel(Protocol):
    """One run of a search algorithm.

    Another thread may read it while it advances, and sees whole expansions only.
    """

    interrupted: bool
    """Set from any thread, it makes `advance` return soon."""
    ceiling: int
    """The cost of a plan that is known. The run looks only for cheaper ones."""

    @property
    def expanded(self) -> int: ...
    @property
    def size(self) -> int: ...

    def advance(self, until: int, /) -> int:
        """Search until `expanded` reaches `until` or the run ends, and return the outcome."""

    def solution(self) -> Solution:
        """Return (action names, cost in millionths), once `advance` has returned `AT_GOAL`."""

    def node(self, node: int) -> NodeRow: ...
    def state(self, node: int) -> Hashable: ...
    def repeats(self, node: int) -> int:
        """Return how many times the node's action was taken; 0 for a continuation."""

    def expansion(self, index: int) -> tuple[int, int]:
        """Return (the node that an expansion took, the number of nodes after that expansion)."""

    def arrivals(self, state: Hashable) -> list[int]:
        """Return the nodes that hold `state`, oldest first."""

    def columns(self) -> Columns: ...


class AStarKernel(Kernel, Protocol):
    """A run of A*, which expands the open node with the least (f, h, number)."""

    def relaxed_estimate(self) -> int:
        """Return the start state's estimate without travel, which is valid for any candidates."""

    def lowest_f(self) -> int:
        """Return the f of the next node, after `advance` has returned `RUNNING`."""


class GuidedKernel(Kernel, Protocol):
    """A run of greedy search or beam search; see `goap.search.reference.guided`."""

    @property
    def steps_tried(self) -> int:
        """The number of actions that it has applied to make successors, counting every repeat."""

    def shortened(self, most_steps: int) -> Script | None:
        """Return a cheaper plan that only leaves out steps of its own; None if it finds none.

        It tries to drop each step in turn, with the later steps that then cannot run. It gives up
        after applying `most_steps` actions. `advance` must have returned `AT_GOAL`.
        """

    def layer(self, node: int) -> int: ...
    def rank(self, index: int) -> int:
        """Return a number that tells why an expansion chose its node.

        In a beam, this is the node's place in its layer, from 1. In greedy search, it is 1 if the
        node came from the queue of those that followed the shopping list, and otherwise 0.
        """

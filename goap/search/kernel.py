"""What the two kernels have in common.

A kernel runs A*. Nodes are numbered in the order in which they are generated, and the open node
with the least (f, h, number) is expanded next; its successors are tried in the operators' order.

A node never changes its parent or its cost. A better way to a known state is a new node, which
*replaces* the old one; better means cheaper or, under a depth cap, cheaper or shallower, and a
node is replaced only by one that is no worse in either. So the storage only grows, and the
search as it stood at any step is a prefix of it.
"""

from array import array
from collections.abc import Hashable
from typing import Final, NamedTuple, Protocol, TypeAlias

NO_NODE: Final = -1
DEAD_END: Final = 2**62
"""The h of a node from which the goal cannot be reached. Such a node is never opened."""
MAX_TOTAL: Final = 2**61
"""No g or h is greater: a step that would pass it is unavailable."""

RUNNING: Final = 0
AT_GOAL: Final = 1
EXHAUSTED: Final = 2
CUT_SHORT: Final = 3
"""Exhausted, but only because the depth cap hid some state."""

NodeRow: TypeAlias = tuple[int, int, int, int, int]
"""A node's entry in each of the first five `Columns`."""


class Columns(NamedTuple):
    """A copy of a trace as flat arrays; `numpy.asarray` wraps each without another copy."""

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
    """Readers may call these while another thread advances; they see whole expansions only."""

    interrupted: bool
    """Set from any thread, it makes `advance` return soon."""

    @property
    def expanded(self) -> int: ...
    @property
    def size(self) -> int: ...

    def advance(self, until: int, /) -> int:
        """Search until `expanded` reaches `until`, or it ends; say which."""

    def solution(self) -> tuple[tuple[str, ...], int]:
        """Once `AT_GOAL`: the names of the actions, from the root on, and their cost."""

    def node(self, node: int) -> NodeRow: ...
    def state(self, node: int) -> Hashable: ...
    def expansion(self, index: int) -> tuple[int, int]:
        """The entries of `order` and `generated`."""

    def arrivals(self, state: Hashable) -> list[int]:
        """The nodes that hold `state`, oldest first."""

    def columns(self) -> Columns: ...

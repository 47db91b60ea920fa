"""The whole tree from afar: a column for each depth, as tall as that depth is crowded."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from studio.models.debugger.tree import Numbers, Tree, sums_along_paths


@dataclass(frozen=True, eq=False)
class Shape:
    """Within a column, nodes are in their parents' order, so no two branches cross."""

    depth: Numbers
    """A repeated action counts once."""
    height: NDArray[np.float32]
    """Of each node, from 0 at the top to 1."""
    counts: Numbers
    """How many nodes there are at each depth."""

    @classmethod
    def of(cls, tree: Tree) -> "Shape":
        depth, size = tree.level, len(tree.parent)
        counts = np.bincount(depth)
        in_order = np.argsort(depth.astype(np.int64) * size + _places(tree.parent))
        rank = np.empty(size, np.float32)
        rank[in_order] = np.arange(size) - np.repeat(np.cumsum(counts) - counts, counts)
        # The square root keeps narrow columns visible beside wide ones.
        pitch = (1 / np.sqrt(counts * float(counts.max()))).astype(np.float32)
        middle = ((counts - 1) / 2).astype(np.float32)
        return cls(depth, 0.5 + (rank - middle[depth]) * pitch[depth], counts)

    def nearest(self, depth: int, height: float) -> int:
        nodes = np.flatnonzero(self.depth == min(max(depth, 0), len(self.counts) - 1))
        return int(nodes[np.abs(self.height[nodes] - height).argmin()])


def _places(parent: Numbers) -> Numbers:
    """Each node's number in a depth-first walk. Siblings are neighbours in a trace."""
    size, above = len(parent), parent
    below = np.ones(size)
    while len(lower := np.flatnonzero(above >= 0)):
        below += np.bincount(above[lower], below[lower], size)
        above = np.where(above >= 0, above[above], above)
    before = (np.cumsum(below) - below).astype(np.int64)
    eldest = np.where(np.diff(parent, prepend=-2) != 0, np.arange(size), 0)
    own = before - before[np.maximum.accumulate(eldest)] + 1
    own[0] = 0
    return sums_along_paths(parent, own)

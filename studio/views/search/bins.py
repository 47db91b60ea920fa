"""Counts a search's nodes into pixels, and colours each by what its nodes are at a step."""

import numpy as np
from numpy.typing import NDArray

from studio import theme
from studio.models.debugger.shape import Shape
from studio.models.debugger.tree import Numbers, Step, Tree


class Bins:
    """A step costs as much as the nodes that were made or taken since the last one drawn."""

    def __init__(self, shape: Shape, tree: Tree, room: tuple[int, int]) -> None:
        self.shape, self.room = shape, room
        self._tree = tree
        columns = len(shape.counts)
        self._width, self._height = min(columns, room[0]), min(int(shape.counts.max()), room[1])
        self._height = max(self._height, min(room[1] // 4, 100))
        across = (shape.depth * np.float32(self._width / columns)).astype(np.int32)
        down = np.minimum((shape.height * self._height).astype(np.int32), self._height - 1)
        self._cell = down * self._width + np.minimum(across, self._width - 1)
        self._cell_taken = self._cell[tree.order]
        self._all = self._count(self._cell)
        self._filled = np.flatnonzero(self._all)
        self._shown = self._spread()
        self._number = 0
        self._made = self._count(self._cell[:1])
        self._taken = self._count(self._cell[:0])

    def picture(self, step: Step) -> NDArray[np.uint8]:
        """Rows of RGB pixels."""
        tree, cell = self._tree, self._cell
        low, high = sorted((self._number, step.number))
        sign, self._number = (1 if step.number > low else -1), step.number
        self._made += sign * self._count(cell[tree.sizes[low] : tree.sizes[high]])
        self._taken += sign * self._count(self._cell_taken[low:high])
        dead = self._count(cell[tree.dead_ends[: np.searchsorted(tree.dead_ends, step.size)]])
        replaced = self._count(cell[tree.replaced[tree.replaced_at <= step.number]])
        pruned = self._count(cell[tree.pruned[tree.left[tree.pruned] <= step.number]])
        shares = {
            "rule": self._all - self._made,
            "edge": self._taken,
            "selection": self._made - self._taken - dead - replaced - pruned,
            "fails": dead,
            "goal": replaced,
            "uses_up": pruned,
        }
        # A few open nodes among many closed ones should still show.
        weights = np.sqrt(
            np.stack([share[self._filled] for share in shares.values()], 1), dtype="f"
        )
        colours = np.array([_rgb(ink) for ink in shares], np.float32)
        mixed = np.rint(weights @ colours / weights.sum(axis=1, keepdims=True))
        return np.vstack((mixed, _rgb("background"))).astype(np.uint8)[self._shown]

    def _spread(self) -> Numbers:
        """The filled cell that each pixel shows, or -1. Gaps in a column would shimmer."""
        own = np.full((self._height, self._width), -1)
        own.flat[self._filled] = np.arange(len(self._filled))
        more_below = np.maximum.accumulate(own[::-1])[::-1] >= 0
        return np.where(more_below, np.maximum.accumulate(own), -1)

    def _count(self, cells: Numbers) -> Numbers:
        return np.bincount(cells, minlength=self._width * self._height)


def _rgb(ink: str) -> tuple[int, int, int]:
    colour = theme.ink(ink)
    return colour.red(), colour.green(), colour.blue()

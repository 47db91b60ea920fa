"""The geometry that layout and routing share: points, boxes, and an index of boxes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Final, NamedTuple, TypeAlias

Point: TypeAlias = tuple[float, float]
Size: TypeAlias = tuple[float, float]

_CELL: Final = 200


class Box(NamedTuple):
    """A rectangle. The y axis points down."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def at(cls, centre: Point, size: Size) -> "Box":
        (x, y), (width, height) = centre, size
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @classmethod
    def around(cls, points: Iterable[Point]) -> "Box":
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def grown(self, x: float, y: float) -> "Box":
        return Box(self.left - x, self.top - y, self.right + x, self.bottom + y)


class BoxIndex:
    """A set of boxes that quickly finds those in an area."""

    def __init__(self, boxes: Iterable[Box] = ()) -> None:
        self._cells: defaultdict[tuple[int, int], list[Box]] = defaultdict(list)
        for box in boxes:
            self.add(box)

    def add(self, box: Box) -> None:
        for cell in _cells(box):
            self._cells[cell].append(box)

    def overlapping(self, area: Box) -> set[Box]:
        left, top, right, bottom = area
        return {
            box
            for cell in _cells(area)
            for box in self._cells.get(cell, ())
            if box[0] < right and box[2] > left and box[1] < bottom and box[3] > top
        }


def _cells(box: Box) -> Iterator[tuple[int, int]]:
    left, top, right, bottom = box
    columns = range(int(left // _CELL), int(right // _CELL) + 1)
    return product(columns, range(int(top // _CELL), int(bottom // _CELL) + 1))

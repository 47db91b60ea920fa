"""Where a drawing's boxes and edges are: what every layout gives, and the parts that they share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Final, TypeAlias

from goap.analysis.graph import Node

Point: TypeAlias = tuple[float, float]
Size: TypeAlias = tuple[float, float]
Edge: TypeAlias = tuple[Node, Node]

ARROWHEAD: Final = 8
_LEAST_BEND, _MOST_BEND = 24, 160


@dataclass(frozen=True, slots=True)
class Route:
    curve: tuple[Point, ...]
    """A start, then three points for each cubic Bézier segment."""
    tip: Point
    """Where the arrowhead, which begins at the curve's end, points to."""
    label: Point | None


@dataclass(frozen=True, slots=True)
class Layout:
    """In the units of the sizes given, with y growing downward."""

    centres: Mapping[Node, Point]
    routes: Mapping[Edge, Route]


def bend(start: Point, leaving: int, end: Point, arriving: int) -> tuple[Point, Point, Point]:
    """A segment that is level at both ends, and there heads right (1) or left (-1)."""
    reach = min(max(abs(end[0] - start[0]) / 2, _LEAST_BEND), _MOST_BEND)
    return (start[0] + leaving * reach, start[1]), (end[0] - arriving * reach, end[1]), end


def direct_route(edge: Edge, centres: Mapping[Node, Point], sizes: Mapping[Node, Size]) -> Route:
    """One curve between the facing sides of two boxes, whatever lies between them."""
    (x0, y0), (x1, y1) = centres[edge[0]], centres[edge[1]]
    half0, half1 = sizes[edge[0]][0] / 2, sizes[edge[1]][0] / 2
    leaving = -1 if x1 + half1 < x0 - half0 else 1
    arriving = 1 if x1 - half1 > x0 + half0 else -1
    start, tip = (x0 + leaving * half0, y0), (x1 - arriving * half1, y1)
    curve = start, *bend(start, leaving, (tip[0] - arriving * ARROWHEAD, y1), arriving)
    middle = (sum(w * p[axis] for w, p in zip((1, 3, 3, 1), curve, strict=True)) for axis in (0, 1))
    return Route(curve, tip, (next(middle) / 8, next(middle) / 8))


def stacked(wishes: Sequence[float], heights: Sequence[float], gap: float) -> list[float]:
    """Centres for a column of boxes, in their order: apart, and as near as can be to `wishes`.

    Less each box's offset in a tight stack, this is an isotonic regression, which is solved by
    pooling neighbours that are out of order.
    """
    offsets, bottom = [], 0.0
    for height in heights:
        offsets.append(bottom + height / 2)
        bottom += height + gap
    pools: list[tuple[float, int]] = []
    for wish, offset in zip(wishes, offsets, strict=True):
        total, count = wish - offset, 1
        while pools and pools[-1][0] / pools[-1][1] > total / count:
            above = pools.pop()
            total, count = total + above[0], count + above[1]
        pools.append((total, count))
    shifts = (total / count for total, count in pools for _ in range(count))
    return [shift + offset for shift, offset in zip(shifts, offsets, strict=True)]

"""Routes edges around the nodes, in horizontal and vertical lines."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from heapq import heappop, heappush
from itertools import pairwise
from typing import Final, NamedTuple, TypeAlias

from goap.analysis.graph.boxes import Box, BoxIndex, Point
from goap.analysis.graph.layout import GUTTER, STACK_GAP

Route: TypeAlias = tuple[Point, ...]
"""The corners of an edge, from its start to the tip of its arrowhead."""

_STUB: Final = GUTTER / 2
_CLEARANCE: Final = STACK_GAP / 2 + 2
"""How far above or below a node an edge passes. It cannot pass through a stack."""
_TRACK: Final = 6
_SHIFTS: Final = tuple(_TRACK * tracks for tracks in (0, 1, -1, 2, -2))
_BEND_COST, _DETOUR, _MAX_OBSTACLES = 40, 160, 70


class Port(NamedTuple):
    """The node at one end of an edge, and the height at which the edge meets it."""

    box: Box
    y: float
    is_fact: bool
    """All the edges of a fact meet it at one height, and may share their lines."""


def direct_route(tail: Port, head: Port) -> Route:
    """Return a straight line between the facing sides of two nodes, ignoring other nodes."""
    leaves_right = head.box.left > tail.box.right
    arrives_left = head.box.right >= tail.box.left
    if arrives_left and not leaves_right and not tail.is_fact:  # One is above the other.
        leaves_right, arrives_left = True, False
    ends = []
    for port, right, is_usual in (
        (tail, leaves_right, leaves_right),
        (head, not arrives_left, arrives_left),
    ):
        x, outward = (port.box.right, 1) if right else (port.box.left, -1)
        y = port.y + (0 if is_usual or not port.is_fact else _TRACK)
        ends.append([(x, y), (x + outward * _STUB, y)])
    return (*ends[0], *reversed(ends[1]))


class Router:
    """Finds routes among boxes. Edges run side by side, unless they share a fact."""

    def __init__(self, boxes: Iterable[Box]) -> None:
        self._boxes = BoxIndex(boxes)
        self._tracks: defaultdict[tuple[int, int], list[tuple[float, float, float, Hashable]]]
        self._tracks = defaultdict(list)
        """The lines so far, by their axis and rough position: position, start, end and net."""
        self._nets: set[Hashable] = set()

    def route(self, tail: Port, head: Port) -> Route:
        """Return a route around the boxes, or a direct one if it would pass too many of them."""
        (x, _), above, below = tail.box.centre, tail.box.bottom, head.box.top
        is_below = abs(x - head.box.centre[0]) < 1 and 0 < below - above <= 2 * GUTTER
        if is_below and self.is_clear(drop := ((x, above), (x, below))):
            return drop
        first, start, end, last = direct = direct_route(tail, head)
        corners = self._find_corners(start, end)
        if corners is None:
            return direct
        points = _without_straight_corners([first, *corners, last])
        for at in range(1, len(points) - 2):
            self._shift(points, at, _net(tail, head))
        self.reserve(tail, head, route := tuple(points))
        return route

    def reserve(self, tail: Port, head: Port, route: Route) -> None:
        """Keep later routes off the lines of this one."""
        self._nets.add(net := _net(tail, head))
        for axis, position, low, high in _lines(route):
            self._tracks[axis, round(position / _TRACK)].append((position, low, high, net))

    def is_clear(self, points: Iterable[Point], margin: float = 0) -> bool:
        """Return True if no line between the points comes within `margin` of a box."""
        lines = (Box.around(ends).grown(margin, margin) for ends in pairwise(points))
        return not any(map(self._boxes.overlapping, lines))

    def _find_corners(self, start: Point, end: Point) -> list[Point] | None:
        """Return a short path with few bends, by A* on the lines that pass beside the boxes."""
        for corner in ((start[0], end[1]), (end[0], start[1])):
            if self.is_clear((start, corner, end), _CLEARANCE - 1):
                return [start, corner, end]
        area = Box.around((start, end)).grown(_STUB, _DETOUR)
        if max(area.right - area.left, area.bottom - area.top) > _MAX_OBSTACLES * GUTTER:
            return None
        boxes = self._boxes.overlapping(area)
        if len(boxes) > _MAX_OBSTACLES:
            return None
        outer = [box.grown(_STUB, _CLEARANCE) for box in boxes]
        xs = sorted({start[0], end[0], *(x for box in outer for x in (box.left, box.right))})
        ys = sorted({start[1], end[1], *(y for box in outer for y in (box.top, box.bottom))})
        walls = [box.grown(_TRACK, _CLEARANCE - 1) for box in boxes]
        queue: list[tuple[float, float, int, int, bool, list[Point]]]
        queue, seen = [(0, 0, xs.index(start[0]), ys.index(start[1]), True, [start])], set()
        while queue:
            _, cost, column, row, is_level, path = heappop(queue)
            if (here := path[-1]) == end:
                return path
            if (column, row, is_level) in seen:
                continue
            seen.add((column, row, is_level))
            for i, j in (
                (column + 1, row),
                (column - 1, row),
                (column, row + 1),
                (column, row - 1),
            ):
                if not (0 <= i < len(xs) and 0 <= j < len(ys)) or (i, j, j == row) in seen:
                    continue
                x, y = xs[i], ys[j]
                (left, right), (top, bottom) = sorted((x, here[0])), sorted((y, here[1]))
                for wall in walls:
                    if wall[0] < right and wall[2] > left and wall[1] < bottom and wall[3] > top:
                        break
                else:
                    spent = (
                        cost + right - left + bottom - top + _BEND_COST * (is_level != (j == row))
                    )
                    estimate = spent + 1.2 * (abs(x - end[0]) + abs(y - end[1]))
                    heappush(queue, (estimate, spent, i, j, j == row, [*path, (x, y)]))
        return None

    def _shift(self, points: list[Point], at: int, net: Hashable) -> None:
        """Move the line that starts at `points[at]` sideways, off the lines of other nets."""
        (x0, y0), (x1, y1) = points[at : at + 2]
        best: tuple[float, list[Point]] | None = None
        for shift in _SHIFTS:
            dx, dy = (shift, 0) if x0 == x1 else (0, shift)
            line = [(x0 + dx, y0 + dy), (x1 + dx, y1 + dy)]
            if best is None or self.is_clear(line, 3):
                overlap = self._overlap((points[at - 1], *line, points[at + 2]), net)
                if best is None or overlap < best[0]:
                    best = overlap, line
                if overlap <= 0 and net not in self._nets:
                    break
        assert best is not None
        points[at : at + 2] = best[1]

    def _overlap(self, route: Route, net: Hashable) -> float:
        """Return the length that a route shares with other nets, less a bonus for its own."""
        total = 0.0
        for axis, position, low, high in _lines(route):
            for track in range(round(position / _TRACK) - 1, round(position / _TRACK) + 2):
                for other, start, end, owner in self._tracks.get((axis, track), ()):
                    if start < high + _TRACK and end > low - _TRACK and abs(other - position) < 4:
                        shared = min(high, end) - max(low, start) + _TRACK
                        total += shared if owner != net else -shared / 100
        return total


def _net(tail: Port, head: Port) -> Hashable:
    """Return a key that is the same for the edges out of one fact, or into one."""
    return (tail, None) if tail.is_fact else (None, head)


def _lines(route: Route) -> Iterator[tuple[int, float, float, float]]:
    """Yield the axis, position, start and end of each horizontal or vertical line."""
    for (x0, y0), (x1, y1) in pairwise(route):
        if y0 == y1:
            yield 0, y0, min(x0, x1), max(x0, x1)
        elif x0 == x1:
            yield 1, x0, min(y0, y1), max(y0, y1)


def _without_straight_corners(points: list[Point]) -> list[Point]:
    kept = points[:1]
    for point in points[1:]:
        if len(kept) > 1 and any(
            kept[-2][axis] == kept[-1][axis] == point[axis] for axis in (0, 1)
        ):
            kept.pop()
        kept.append(point)
    return kept

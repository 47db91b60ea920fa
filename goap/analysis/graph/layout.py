"""Computes the positions of a flow graph's nodes.

An action is stacked on the facts that it produces, which halves the length of a chain. `lay_out`
arranges the plan's stacks on a grid that has the shape of the view. `place_nodes` then puts each
other stack in the free place that is nearest to its neighbours. After an edit it runs alone, so
only new nodes are placed. `lay_out_columns` is the user's other choice: actions, facts, goals.
"""

import cmath
import math
import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from itertools import count, pairwise, product
from statistics import fmean
from typing import Final, NamedTuple, TypeAlias

from goap.analysis.graph.boxes import Box, BoxIndex, Point, Size
from goap.analysis.graph.flow import DATA_KINDS, Edge, FlowGraph, plan_edges
from goap.analysis.graph.model import GraphNode, NodeKind
from goap.errors import CancelledError
from goap.search.problem import Cancelled, never_cancelled

Centres: TypeAlias = Mapping[GraphNode, Point]
Sizes: TypeAlias = Mapping[GraphNode, Size]
_Slot: TypeAlias = tuple[int, int]
"""A column and a row of the grid."""

GUTTER: Final = 44
"""The space between two columns, in which edges run."""
STACK_GAP: Final = 16
LEGIBLE_ZOOM, MAX_ZOOM = 0.82, 1.4
"""The range of zooms at which a graph opens, unless its plan is too large for that."""

_ROW_GAP, _MIN_GAP, _COLUMN_GAP = 26, 6, 160
_MAX_INPUTS, _MAX_OUTPUTS = 1, 2
_PLAN_WEIGHT, _ORDER_WEIGHT, _MINOR_WEIGHT, _CENTRE_WEIGHT = 3.0, 1.8, 0.15, 0.2
"""How strongly a stack is pulled, if an ordinary edge pulls by 1."""
_SWAPS_PER_STACK, _MAX_SWAPS = 900, 20_000
_OVERFLOW_COST: Final = 100
_GOLDEN_ANGLE: Final = 2.4
_MAX_TRIES: Final = 120
_ALIGNMENT_PASSES: Final = 2


class _Stack(NamedTuple):
    """Nodes that are placed as one: a card, with an input above it and its products below."""

    offsets: dict[GraphNode, float]
    """How far each node's centre is below the top."""
    size: Size
    card_top: float

    def centres(self, x: float, y: float) -> dict[GraphNode, Point]:
        return {node: (x, y - self.size[1] / 2 + down) for node, down in self.offsets.items()}


def lay_out(
    flow: FlowGraph,
    sizes: Sizes,
    view: Size,
    plan: Sequence[GraphNode] = (),
    cancelled: Cancelled = never_cancelled,
) -> dict[GraphNode, Point]:
    """Lay out the graph so that all of it, or else `plan`, fills a view of this size.

    `plan` has the steps and then the goal. The view's centre is at the origin.
    """
    if not flow:
        return {}
    planned = plan_edges(flow, plan)
    lead = [n for n in dict.fromkeys(flow.graph["bundle_of"].get(n, n) for n in plan) if n in flow]
    links = _links(flow, planned)
    stacks = _stacks(flow, sizes, [*lead, *flow], links)
    if _grid(stacks, view, MAX_ZOOM)[0] >= LEGIBLE_ZOOM:
        return _arrange(stacks, links, lead, view, MAX_ZOOM)
    first = {*lead, *(end for edge in planned for end in edge)}
    stacks = [stack for stack in stacks if not first.isdisjoint(stack.offsets)]
    placed = _arrange(stacks, links, lead, view, 1) if stacks else {}
    boxes = (Box.at(centre, sizes[node]) for node, centre in placed.items())
    corners = [corner for box in boxes for corner in (box[:2], box[2:])]
    reserved = [Box.around(corners).grown(0, _ROW_GAP / 2)] if placed else []
    return place_nodes(flow, sizes, placed, (0, 0), cancelled, reserved)


def place_nodes(
    flow: FlowGraph,
    sizes: Sizes,
    wanted: Centres,
    centre: Point,
    cancelled: Cancelled = never_cancelled,
    reserved: Sequence[Box] = (),
) -> dict[GraphNode, Point]:
    """Put nodes where they are `wanted`, and all others near their neighbours and `centre`.

    Of two wanted nodes that overlap, the later one moves to the nearest free place. The other
    nodes stay out of the `reserved` areas.
    """
    taken, centres = BoxIndex(), dict[GraphNode, Point]()

    def take(placed: Centres) -> None:
        if cancelled():
            raise CancelledError("the layout was cancelled")
        centres.update(placed)
        for node, point in placed.items():
            taken.add(Box.at(point, sizes[node]))

    for node, point in wanted.items():
        if not taken.overlapping(Box.at(point, sizes[node]).grown(_MIN_GAP, _MIN_GAP)):
            take({node: point})
    for node in [node for node in wanted if node not in centres]:
        take({node: _free_place(taken, sizes[node], [(*wanted[node], 1)], _MIN_GAP)})
    if len(centres) == len(flow):
        return centres

    for box in reserved:
        taken.add(box)
    links, origin = _links(flow, ()), next(iter(centres.values()), centre)[0]
    stacks = _stacks(flow, sizes, [node for node in flow if node not in centres], links)
    area = sum(_footprint(sizes[node]) for node in centres)
    for number, stack in enumerate(_nearest_first(stacks, links, centres)):
        pitch, pulls = stack.size[0] + GUTTER, []
        for node, down in stack.offsets.items():
            for other, side, weight in links[node]:
                if other in centres:
                    x, y = centres[other]
                    pulls.append((x + side * pitch, y - down + stack.size[1] / 2, weight))
        pulls.sort(key=lambda pull: -pull[2])
        middle = origin + round((centre[0] - origin) / pitch) * pitch, centre[1]
        pulls.append((*middle, _CENTRE_WEIGHT * (pulls[0][2] if pulls else 1)))
        rim = cmath.rect(math.sqrt(area / 2.5), number * _GOLDEN_ANGLE)  # Just outside the rest.
        spare = middle[0] + round(rim.real / pitch) * pitch, round(middle[1] + rim.imag)
        take(stack.centres(*_free_place(taken, stack.size, pulls, _ROW_GAP, spare)))
        area += _footprint(stack.size)
    return centres


def lay_out_columns(flow: FlowGraph, sizes: Sizes) -> dict[GraphNode, Point]:
    """Lay out the graph in three columns, each node as level with its neighbours as it can be."""
    kinds = (NodeKind.ACTION, NodeKind.BUNDLE), DATA_KINDS, (NodeKind.GOAL,)
    columns = [[node for node in flow if node.kind in column] for column in kinds]
    neighbours = {node: [*flow.pred[node], *flow.succ[node]] for node in flow}
    ys: dict[GraphNode, float] = {}
    for column in [*columns, *columns[::-1]] * _ALIGNMENT_PASSES:
        preferred = {}
        for node in column:
            known = [ys[other] for other in neighbours[node] if other in ys]
            preferred[node] = fmean(known) if known else ys.get(node, 0.0)
        order = sorted(column, key=preferred.__getitem__)
        heights = [sizes[node][1] for node in order]
        stacked = stack_boxes([preferred[node] for node in order], heights, STACK_GAP)
        ys.update(zip(order, stacked, strict=True))
    pitch = min((width for width, _ in sizes.values()), default=0) + _COLUMN_GAP
    return {n: (at * pitch, ys[n]) for at, column in enumerate(columns, -1) for n in column}


def stack_boxes(
    preferred: Sequence[float], heights: Sequence[float], gap: float, room: float = math.inf
) -> list[float]:
    """Return a y for each box in a column: in order, `gap` apart, and closest to `preferred`.

    The boxes stay in a height of `room` around 0, if they can. After subtracting each box's offset
    in a tight stack, this is an isotonic regression, which pooling adjacent violators solves.
    """
    offsets, bottom = [], 0.0
    for height in heights:
        offsets.append(bottom + height / 2)
        bottom += height + gap
    pools: list[tuple[float, int]] = []
    for y, offset in zip(preferred, offsets, strict=True):
        total, count = y - offset, 1
        while pools and pools[-1][0] / pools[-1][1] > total / count:
            above = pools.pop()
            total, count = total + above[0], count + above[1]
        pools.append((total, count))
    shifts = (total / count for total, count in pools for _ in range(count))
    half = max(room, bottom - gap) / 2
    bounded = (min(max(shift, -half), half - bottom + gap) for shift in shifts)
    return [shift + offset for shift, offset in zip(bounded, offsets, strict=True)]


class _Link(NamedTuple):
    """The pull of another node on a node."""

    other: GraphNode
    side: int
    """1 if the node belongs to the right of `other`, and -1 if to its left."""
    weight: float


_Links: TypeAlias = Mapping[GraphNode, list[_Link]]


def _links(flow: FlowGraph, planned: Collection[Edge]) -> _Links:
    """Return each node's links, the strongest first. A hub shares its pull among its edges."""
    links: dict[GraphNode, list[_Link]] = {node: [] for node in flow}
    for tail, head, data in flow.edges(data=True):
        weight = _MINOR_WEIGHT if data["minor"] else 1.0
        if (tail, head) in planned:
            weight = 1.0 if data["minor"] else _PLAN_WEIGHT
        links[tail].append(_Link(head, -1, weight))
        links[head].append(_Link(tail, 1, weight))
    return {node: sorted(some, key=lambda link: -link.weight) for node, some in links.items()}


def _stacks(
    flow: FlowGraph, sizes: Sizes, nodes: Sequence[GraphNode], links: _Links
) -> list[_Stack]:
    """Group `nodes` in stacks. A fact joins its first producer, or else its only reader."""
    free = dict.fromkeys(node for node in nodes if node.kind in DATA_KINDS)
    cards = dict.fromkeys(node for node in nodes if node not in free)
    stacks = []

    def add(inputs: list[GraphNode], rest: list[GraphNode]) -> None:
        offsets, bottom = {}, 0.0
        for node in (*inputs, *rest):
            free.pop(node, None)
            offsets[node] = bottom + sizes[node][1] / 2
            bottom += sizes[node][1] + STACK_GAP
        size = max(sizes[node][0] for node in offsets), bottom - STACK_GAP
        stacks.append(_Stack(offsets, size, offsets[rest[0]] - sizes[rest[0]][1] / 2))

    def belongs(fact: GraphNode, link: _Link) -> bool:
        """A weak link is enough if the fact has no stronger one."""
        return fact in free and link.weight >= min(links[fact][0].weight, 1)

    for card in cards:
        near = [link for link in links[card] if belongs(link.other, link)]
        made = [link for link in near if link.side < 0]
        outputs = [link.other for link in made[:_MAX_OUTPUTS] if link.weight == made[0].weight]
        inputs = [
            fact
            for fact, side, _ in near
            if side > 0 and fact not in outputs and _has_one_strong_link(links[fact])
        ]
        add(inputs[:_MAX_INPUTS], [card, *outputs])
    for fact in list(free):
        add([], [fact])
    return stacks


def _has_one_strong_link(links: list[_Link]) -> bool:
    return len(links) == 1 or links[1].weight < 1


def _footprint(size: Size) -> float:
    return (size[0] + GUTTER) * (size[1] + _ROW_GAP)


def _grid(stacks: Sequence[_Stack], view: Size, zoom: float) -> tuple[float, int, int]:
    """Return the highest zoom up to `zoom` at which the stacks fit, with its columns and rows.

    The higher the zoom, the more slots stay empty: they let chains run straight.
    """
    width = max(stack.size[0] for stack in stacks) + GUTTER
    height = fmean(stack.size[1] for stack in stacks) + _ROW_GAP
    while True:
        columns = int((view[0] / zoom + GUTTER) / width)
        rows = int((view[1] / zoom + _ROW_GAP) / height)
        if columns * rows >= len(stacks) * (1 + min(max(zoom - LEGIBLE_ZOOM, 0) * 3, 0.8)):
            return zoom, columns, rows
        zoom *= 0.98


def _arrange(
    stacks: Sequence[_Stack], links: _Links, lead: Sequence[GraphNode], view: Size, zoom: float
) -> dict[GraphNode, Point]:
    """Arrange stacks on a grid that fills the view at up to `zoom`. `lead` tends to be in order."""
    zoom, columns, rows = _grid(stacks, view, zoom)
    room = view[0] / zoom, view[1] / zoom
    home = {node: index for index, stack in enumerate(stacks) for node in stack.offsets}
    pulls: list[list[tuple[int, int, float]]] = [[] for _ in stacks]
    for node, index in home.items():
        for other, side, weight in links[node]:
            if home.get(other, index) != index:
                pulls[index].append((home[other], side, weight))
    for earlier, later in pairwise(map(home.__getitem__, lead)):
        pulls[earlier].append((later, -1, _ORDER_WEIGHT))
        pulls[later].append((earlier, 1, _ORDER_WEIGHT))
    heights = [(stack.size[1] + _ROW_GAP) / (room[1] + _ROW_GAP) for stack in stacks]
    slots = _anneal(pulls, heights, columns, rows)

    used_columns, used_rows = (sorted({slot[axis] for slot in slots}) for axis in (0, 1))
    width = max(stack.size[0] for stack in stacks)
    pitch = width + GUTTER
    if len(home) == len(links):  # Otherwise `place_nodes` goes on with the same columns.
        pitch = min(max((room[0] + GUTTER) // len(used_columns), pitch), pitch + GUTTER)
    tops, bottom = {}, 0.0
    for row in used_rows:
        own = [stack for stack, slot in zip(stacks, slots, strict=True) if slot[1] == row]
        tops[row] = bottom + max(stack.card_top for stack in own)
        bottom = tops[row] + max(stack.size[1] - stack.card_top for stack in own) + _ROW_GAP
    scale = min((room[1] + _ROW_GAP) / bottom, 1.15)
    centres: dict[GraphNode, Point] = {}
    for at, column in enumerate(used_columns):
        cells = sorted((row, index) for index, (x, row) in enumerate(slots) if x == column)
        own = [stacks[index] for _, index in cells]
        preferred = [
            (tops[row] - bottom / 2) * scale - stack.card_top + stack.size[1] / 2
            for (row, _), stack in zip(cells, own, strict=True)
        ]
        ys = stack_boxes(preferred, [stack.size[1] for stack in own], _ROW_GAP, room[1])
        for stack, y in zip(own, ys, strict=True):
            centres |= stack.centres((at - (len(used_columns) - 1) / 2) * pitch, round(y))
    return centres


def _anneal(
    pulls: Sequence[list[tuple[int, int, float]]], heights: Sequence[float], columns: int, rows: int
) -> list[_Slot]:
    """Return a slot for each stack, such that edges are short and lead right, or else down.

    `pulls` has each stack's links: the other stack, the side and the weight. The `heights` in a
    column should add up to at most 1. The stacks begin in order, in rows that turn at each end,
    and are then swapped by simulated annealing.
    """
    grid = [(x if y % 2 == 0 else columns - 1 - x, y) for y in range(rows) for x in range(columns)]
    slots, owner = grid[: len(pulls)], dict(zip(grid, range(len(pulls)), strict=False))
    filled = [sum(heights[owner[slot]] for slot in owner if slot[0] == x) for x in range(columns)]
    lengths = {
        (x, y): math.hypot(x, 1.2 * y) ** 1.3 + (2 if x < 0 else 0.9 * (x == 0)) + 0.5 * (y < 0)
        for x, y in product(range(-columns, columns), range(-rows, rows))
    }

    def cost(slot: _Slot) -> float:
        x, y = slot
        total = _OVERFLOW_COST * max(filled[x] - 1, 0)
        if (index := owner.get(slot)) is not None:
            total += _CENTRE_WEIGHT * (abs(x - columns / 2) / 4 + abs(y - (rows - 1) / 2))
            for other, side, weight in pulls[index]:
                x1, y1 = slots[other]
                total += weight * lengths[side * (x - x1), side * (y - y1)]
        return total

    def swap(first: _Slot, second: _Slot) -> None:
        moves = (owner.pop(first, None), first, second), (owner.pop(second, None), second, first)
        for index, old, new in moves:
            if index is not None:
                owner[new], slots[index] = index, new
                filled[old[0]] -= heights[index]
                filled[new[0]] += heights[index]

    luck, swaps = random.Random(0), min(_SWAPS_PER_STACK * len(pulls), _MAX_SWAPS)
    heat = 5 * (swaps / (_SWAPS_PER_STACK * len(pulls))) ** 2  # Too few swaps could not cool it.
    for number in range(swaps):
        first, second = luck.choice(slots), luck.choice(grid)
        before = cost(first) + cost(second)
        swap(first, second)
        allowed = heat * 0.02 ** (number / swaps) * luck.expovariate(1)
        if cost(first) + cost(second) > before + allowed:
            swap(first, second)
    return slots


def _nearest_first(
    stacks: Sequence[_Stack], links: _Links, placed: Collection[GraphNode]
) -> Iterator[_Stack]:
    """Yield the stacks by their distance in the graph from `placed`, or else from a goal.

    A weak link counts as very long, or a hub would bring all of the graph to one place.
    """
    waiting = {node: stack for stack in stacks for node in stack.offsets}
    queue: list[tuple[float, int, GraphNode]] = []
    order = count()

    def reach_from(nodes: Collection[GraphNode], distance: float) -> None:
        for other, _, weight in (link for node in nodes for link in links[node]):
            if other in waiting:
                heappush(queue, (distance + weight**-3, next(order), other))

    reach_from(placed, 0)
    for start in sorted(
        waiting, key=lambda node: (not links[node], node.kind is not NodeKind.GOAL)
    ):
        heappush(queue, (math.inf, next(order), start))
    while queue:
        distance, _, node = heappop(queue)
        if stack := waiting.get(node):
            for member in stack.offsets:
                del waiting[member]
            yield stack
            reach_from(stack.offsets, distance if distance < math.inf else 0)


def _free_place(
    taken: BoxIndex,
    size: Size,
    pulls: Sequence[tuple[float, float, float]],
    gap: float,
    spare: Point | None = None,
) -> Point:
    """Return the centre of the free place with the least weighted distance to the points `pulls`.

    It is in the column of the first point, or a whole number of columns away. If that is crowded,
    the search begins again at `spare`, if that is given.
    """
    (x, y, _), pitch = pulls[0], size[0] + GUTTER
    queue: list[tuple[float, float, float, int, int]] = []

    def push(x: float, y: float, sideways: int, down: int) -> None:
        cost = sum(weight * math.hypot(x - x1, 1.3 * (y - y1)) for x1, y1, weight in pulls)
        heappush(queue, (cost, x, y, sideways, down))

    for sideways in (0, 1, -1):
        push(x + sideways * pitch, y, sideways, 0)
    tries = 0
    while spare is None or (tries := tries + 1) < _MAX_TRIES:
        _, x, y, sideways, down = heappop(queue)
        if not (hits := taken.overlapping(Box.at((x, y), size).grown(gap - 1, gap - 1))):
            return x, y
        if sideways:
            push(x + sideways * pitch, y, sideways, 0)
        if down >= 0:
            push(x, max(box.bottom for box in hits) + gap + size[1] / 2, 0, 1)
        if down <= 0:
            push(x, min(box.top for box in hits) - gap - size[1] / 2, 0, -1)
    return _free_place(taken, size, [(*spare, 1)], gap)

"""Greedy search and beam search, both guided by the demand estimate.

Besides each single step, a node has a successor that repeats the step as often as the node's
shopping list wants it, or as often as it can run. A step that changes an attribute bit by bit is
repeated until that makes a difference to the estimate.

Greedy search expands the open node with the least (h, g, number). Three turns in four, it takes
that from a second queue, of the successors that followed the shopping list; of the variants of one
action, only the best joins it. It drops nothing, so it is complete.

Beam search sorts nodes into layers by how far h has fallen, and a node is always in a later layer
than its parent. Of each layer it expands only the few with the least (g + weight * h + travel,
number), where travel is a lower bound. It has no continuations.
Nodes at the goal come after every layer, so the last expansion is the cheapest plan that it met.

A run with a script only follows that plan. It gives a trace to a plan that `shortened` found.
"""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import groupby

from goap.search.heuristics.demand import DemandHeuristic
from goap.search.kernel import (
    AT_GOAL,
    CUT_SHORT,
    DEAD_END,
    EXHAUSTED,
    GOAL_LAYER,
    MAX_TOTAL,
    MOST_REPEATS,
    MOST_REPEATS_ON_TARGET,
    NO_NODE,
    RUNNING,
    TURNS,
    Beam,
    Script,
)
from goap.search.reference.forward import ForwardSpace
from goap.search.reference.nodes import NodeStore


class GuidedSearch(NodeStore):
    """A run of beam search, or without `beam` of greedy search. It implements `GuidedKernel`."""

    def __init__(
        self,
        space: ForwardSpace,
        demand: DemandHeuristic,
        root: int,
        max_depth: int | None,
        longest_plan: int,
        beam: Beam | None,
        script: Script | None,
    ) -> None:
        h = demand(root)
        super().__init__(root, h, space.step_name)
        self.steps_tried = 0
        self._space, self._demand, self._beam = space, demand, beam
        self._capped, self._longest_plan = max_depth is not None, longest_plan
        self._moves = [(1, 0, 0)]
        """By node: the repeats of its action, the steps from the root, and its layer."""
        self._ranks: list[int] = []
        self._closed: set[int] = set()
        self._open = [(0, 0, 0)] if h != DEAD_END else []
        self._listed: list[tuple[int, int, int]] = []
        self._layer, self._taken = 0, 0
        self._script = script
        self._cut = beam is not None or script is not None

    def repeats(self, node: int) -> int:
        return self._moves[node][0]

    def layer(self, node: int) -> int:
        return self._moves[node][2]

    def rank(self, index: int) -> int:
        return self._ranks[index]

    def advance(self, until: int) -> int:
        while self._goal == NO_NODE:
            for queue in (self._open, self._listed):
                while queue and self._is_stale(queue[0][2]):
                    heappop(queue)
            if not self._open:
                return CUT_SHORT if self._cut else EXHAUSTED
            if self.expanded >= until or self.interrupted:
                return RUNNING
            node = self._take()
            self._closed.add(node)
            self._expand(node)
            self._expansions.append((node, len(self._nodes)))
            self.expanded += 1
        return AT_GOAL

    def shortened(self, most_steps: int) -> Script | None:
        steps: list[int] = []
        node = self._goal
        while node:
            steps += [self._nodes[node][2]] * self.repeats(node)
            node = self._nodes[node][1]
        steps.reverse()
        length, at, state, rest = len(steps), 0, self.state(0), self._nodes[self._goal][3]
        while at < len(steps) and most_steps > 0:
            if at == 0 or steps[at] != steps[at - 1]:
                most_steps -= len(steps) - at
                kept, end, cost = self._run_what_can(steps[at + 1 :], state)
                if cost < rest and self._space.is_goal(end):
                    steps[at:], rest = kept, cost
                    continue
            _, state, cost = self._run_what_can(steps[at : at + 1], state)
            at, rest = at + 1, rest - cost
        script = [(step, len(list(group))) for step, group in groupby(steps)]
        return script if len(steps) < length else None

    def _run_what_can(self, steps: list[int], state: int) -> tuple[list[int], int, int]:
        """Apply each step that can run. Return those steps, the last state and their cost."""
        kept, total = [], 0
        for step in steps:
            if result := self._space.apply(step, state):
                kept.append(step)
                state, total = result[0], min(total + result[1], MAX_TOTAL)
        return kept, state, total

    def _is_stale(self, node: int) -> bool:
        """Return True if an open node must be skipped: closed, replaced or outside the beam."""
        if node in self._closed or node in self._replaced_by:
            return True
        if self._beam is None or self.layer(node) == GOAL_LAYER:
            return False
        full = self.layer(node) == self._layer and self._taken >= self._beam.width
        return full or self._nodes[node][3] >= self.ceiling

    def _take(self) -> int:
        if self._beam is None:
            listed = bool(self._listed) and self.expanded % TURNS != TURNS - 1
            self._ranks.append(int(listed))
            return heappop(self._listed if listed else self._open)[2]
        layer, _, node = heappop(self._open)
        self._taken = self._taken + 1 if layer == self._layer else 1
        self._layer = layer
        self._ranks.append(self._taken)
        return node

    def _expand(self, node: int) -> None:
        state, _, previous, _, h, _ = self._nodes[node]
        if self._space.is_goal(state):
            self._goal = node
            return
        room = self._longest_plan - self._moves[node][1]
        if room <= 0:
            self._cut = True
            return
        if self._script is not None:
            variant, repeats = self._script[node]
            self._admit(node, variant, repeats, *self._run_what_can([variant] * repeats, state)[1:])
            return
        best: dict[int, tuple[int, int, int]] = {}
        for variant, repeats, successor, cost, listed in list(
            self._successors(state, previous, room)
        ):
            entry = self._admit(node, variant, repeats, successor, cost)
            operator = self._space.operator_of(variant)
            if entry is None or not repeats:
                continue
            if operator not in self._space.task.uses:
                if listed:
                    heappush(self._listed, entry)
            elif listed or entry[0] < h:
                best[operator] = min(entry, best.get(operator, entry))
        for entry in best.values():
            heappush(self._listed, entry)

    def _successors(
        self, state: int, previous: int, room: int
    ) -> Iterator[tuple[int, int, int, int, bool]]:
        """Yield (operator, repeats, next state, cost, whether it follows the shopping list)."""
        uses = self._demand.shopping_list(state).uses
        for variant, successor, cost in list(self._space.successors(state, previous)):
            operator = self._space.operator_of(variant)
            wanted, use = uses[operator], self._space.task.uses.get(operator)
            if use and variant == operator:
                if self._beam is None:
                    yield variant, 0, successor, 0, False
                continue
            if (
                not (wanted or (use and use.assigns_target))
                and self._beam
                and self._beam.listed_only
            ):
                continue
            until = use.until if use and wanted else 0
            repeats, last, total = 1, successor, cost
            while repeats < min(MOST_REPEATS, room):
                waits = until and not (last ^ state) & until and repeats < MOST_REPEATS_ON_TARGET
                step = self._space.apply(variant, last) if repeats < wanted or waits else None
                if step is None or step[0] == last or total + step[1] > MAX_TOTAL:
                    break
                repeats, last, total = repeats + 1, step[0], total + step[1]
            self.steps_tried += repeats
            if repeats > 1:
                yield variant, repeats, last, total, True
            yield variant, 1, successor, cost, repeats == 1 and wanted > 0

    def _admit(
        self, parent: int, operator: int, repeats: int, state: int, cost: int
    ) -> tuple[int, int, int] | None:
        """Store and open a successor, unless it is too costly or its state has a better node.

        Return its entry in the queue of a greedy search, if it got one.
        """
        nodes, new = self._nodes, len(self._nodes)
        g, steps = nodes[parent][3] + cost, self._moves[parent][1] + repeats
        depth = steps if self._capped else 0
        self._cut |= g > MAX_TOTAL
        if g > MAX_TOTAL or g >= self.ceiling:
            return None
        same_state = self._arrivals.get(state)
        if same_state is None:
            h = self._demand(state)
            self._arrivals[state] = [new]
        else:
            h = nodes[same_state[0]][4]
            reopens = self._beam is not None or self._capped or same_state[-1] not in self._closed
            if h == DEAD_END or not reopens or not self._displace(same_state, g, depth):
                return None
        nodes.append((state, parent, operator, g, h, depth))
        layer, entry = 0, None
        if h != DEAD_END and self._beam is None:
            heappush(self._open, entry := (h, g, new))
        elif h != DEAD_END and self._beam is not None:
            layer = self._open_in_beam(new, self._beam)
        self._moves.append((repeats, steps, layer))
        return entry

    def _open_in_beam(self, node: int, beam: Beam) -> int:
        """Put the node in its layer, and return that."""
        state, parent, _, g, h, _ = self._nodes[node]
        if self._space.is_goal(state):
            layer, score, self.ceiling = GOAL_LAYER, g, g
        else:
            progress = max(self._nodes[0][4] - h, 0) // beam.layer_size
            layer = min(max(self.layer(parent) + 1, progress), GOAL_LAYER - 1)
            score = g + int(min(beam.weight * float(h), MAX_TOTAL))
            score += min(self._space.detour(state), MAX_TOTAL)
        heappush(self._open, (layer, score, node))
        return layer

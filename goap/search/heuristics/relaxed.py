"""The admissible heuristics h_max and LM-cut, computed on the delete relaxation."""

from collections.abc import Callable, Iterator, Mapping
from heapq import heappop, heappush

from goap.compiler.relaxation import Relaxation, StepCounter
from goap.compiler.variables import StateLayout, raw_number
from goap.expr.values import UndefinedError
from goap.search.kernel import DEAD_END, MAX_TOTAL
from goap.search.reference.packed import PackedReader


class RelaxedHeuristic:
    """Computes h_max and LM-cut for the packed states of one task."""

    def __init__(self, relaxation: Relaxation, layout: StateLayout, reader: PackedReader) -> None:
        self._relaxation = relaxation
        self._layout = layout
        self._rules = relaxation.rules
        self._goal = relaxation.goal
        self._true_in = reader.true_atoms(relaxation)
        self._thresholds = {
            counter.atom: reader.value(counter.threshold)
            for counter in relaxation.counters
            if not isinstance(counter.threshold, int)
        }
        self._costs = [rule.cost for rule in self._rules]
        self._needs = [len(rule.needs) for rule in self._rules]
        self._waiting = relaxation.rules_by_precondition()
        self._achievers = relaxation.rules_by_effect()

    def hmax(self, state: int) -> int:
        """Return the cost of the most expensive chain of rules that the goal needs."""
        return self.atom_costs(state, self._goal)[self._goal]

    def atom_costs(self, state: int, until: int | None = None) -> list[int]:
        """Return the h_max of each atom. With `until`, only that atom's is sure to be final."""
        return self._reach(self._true_in(state), self._costs, self.climbs(state), until)

    def climbs(self, state: int) -> dict[int, int]:
        """Return, by atom, the least total cost of the increments to its threshold."""
        return {counter.atom: self._climb(counter, state) for counter in self._relaxation.counters}

    def lmcut(self, state: int) -> int:
        """Return the sum of the landmarks' costs, or h_max where counters make that higher."""
        total = 0
        for _, cost in self.landmarks(state):
            if cost == DEAD_END:
                return DEAD_END
            total = min(total + cost, MAX_TOTAL)
        return max(total, self.hmax(state)) if self._relaxation.counters else total

    def detour(self, state: int, detour_of: Callable[[int], int]) -> int:
        """Return a cost that every plan pays on top of h_max or LM-cut.

        `detour_of(rule)` is the least that one use of a rule adds, with the travel to its target.
        The result is the lowest limit on that under which the goal can still be reached.
        """
        reached, unmet = dict.fromkeys(self._true_in(state), 0), self._needs.copy()
        queue = [(0, atom) for atom in sorted(reached)]
        while queue:
            so_far, atom = heappop(queue)
            if atom == self._goal:
                return so_far
            for rule in self._waiting[atom] if so_far == reached[atom] else ():
                unmet[rule] -= 1
                cost = DEAD_END if unmet[rule] else max(so_far, detour_of(rule))
                for added in self._rules[rule].adds + self._rules[rule].climbs:
                    if cost < reached.get(added, DEAD_END):
                        reached[added] = cost
                        heappush(queue, (cost, added))
        return DEAD_END

    def landmarks(self, state: int) -> Iterator[tuple[set[int], int]]:
        """Yield sets of rules, one of each of which every plan takes, with additive costs.

        Each round finds the goal zone: the atoms from which the goal is free, by way of each rule's
        most expensive precondition. Every plan must enter that zone, so the rules that lead into it
        are such a set.
        """
        true, costs = self._true_in(state), self._costs.copy()
        while (reached := self._reach(true, costs, {}, None))[self._goal]:
            if reached[self._goal] == DEAD_END:
                yield set(), DEAD_END
                return
            cut = self._cut(reached, costs)
            least = min(costs[rule] for rule in cut)
            for rule in cut:
                costs[rule] -= least
            yield cut, least

    def _cut(self, reached: list[int], costs: list[int]) -> set[int]:
        zone = [self._goal]
        entries = {}
        for atom in zone:
            for rule in self._achievers[atom]:
                costliest = max(self._rules[rule].needs, key=reached.__getitem__)
                if reached[costliest] == DEAD_END:
                    continue
                if costs[rule]:
                    entries[rule] = costliest
                elif costliest not in zone:
                    zone.append(costliest)
        return {rule for rule, costliest in entries.items() if costliest not in zone}

    def _reach(
        self, true: list[int], costs: list[int], climbs: Mapping[int, int], until: int | None
    ) -> list[int]:
        """Compute the h_max of each atom by Dijkstra's method, and stop at the atom `until`."""
        reached = [DEAD_END] * len(self._waiting)
        for atom in true:
            reached[atom] = 0
        queue = [(0, atom) for atom in sorted(true)]
        unmet, rules = self._needs.copy(), self._rules
        while queue:
            so_far, atom = heappop(queue)
            if atom == until:
                break
            if so_far > reached[atom]:
                continue
            for rule in self._waiting[atom]:
                unmet[rule] -= 1
                if unmet[rule]:
                    continue
                _, adds, climbed, _ = rules[rule]
                for added in adds + climbed:
                    step = (
                        max(costs[rule], climbs.get(added, 0)) if added in climbed else costs[rule]
                    )
                    if (cost := min(so_far + step, MAX_TOTAL)) < reached[added]:
                        reached[added] = cost
                        heappush(queue, (cost, added))
        return reached

    def _climb(self, counter: StepCounter, state: int) -> int:
        """Return the least that increments can cost to carry a counter to its threshold."""
        variable = counter.variable
        code = self._layout.code(state, variable)
        position = max(code if counter.rising else variable.top - code, counter.head_start)
        threshold = counter.threshold
        gap = (
            threshold if isinstance(threshold, int) else self._position(counter, state)
        ) - position
        if gap <= 0:
            return 0
        by_count = -(-gap // counter.longest_step) * counter.least_cost
        by_rate = gap // counter.best_step * counter.best_step_cost
        return min(max(by_count, by_rate), MAX_TOTAL)

    def _position(self, counter: StepCounter, state: int) -> int:
        """Return the position of a computed threshold, or 0 if it is outside the fact's range."""
        variable = counter.variable
        try:
            value = self._thresholds[counter.atom](state)
        except UndefinedError:
            return 0
        if value is None or not abs(value) <= variable.fact.limit:
            return 0
        code = raw_number(variable.fact, value) - variable.base
        if not 0 <= code <= variable.top:
            return 0
        return min((code if counter.rising else variable.top - code) + counter.strict, variable.top)

"""The demand estimate: a shopping list of the actions that the goal still needs.

Each unmet condition takes its cheapest achiever by h_add. A shortage of a resource takes its
cheapest producer, as many times as the shortage needs. What those uses consume is added to the
demand, and what they leave over meets later demand. The order of the actions is ignored, so a
place is counted once however many trips it takes, and at the least that a walk there can cost.

The estimate can be too high as well as too low. It never calls a user's callable, and it reports
a dead end only where h_max does. Its arithmetic is in doubles, in an order that the compiled
kernel follows exactly.
"""

import math
from collections.abc import Callable
from heapq import heappop, heappush
from typing import Final, NamedTuple

from goap.compiler.resources import NONE, Flow
from goap.compiler.task import Task
from goap.expr.values import UndefinedError, cost_units
from goap.search.kernel import DEAD_END, MAX_TOTAL
from goap.search.reference.packed import PackedReader

MOST_USES: Final = 1e9
"""One shortage never asks for more uses of an action."""
LARGEST_CHANGE: Final = 1e30
PASSES: Final = 4
"""Demand that goes round a loop is followed for at most this many choices for each rule."""


class ShoppingListItem(NamedTuple):
    """One entry of the list: a rule that is used for an atom, or for a shortage of a resource."""

    rule: int
    uses: float
    atom: int = NONE
    resource: int = NONE
    shortage: float = 0.0
    switch_cost: int = 0
    """In place of the others: the cost of reaching the rule's `EnumCombination`."""


class ShoppingList(NamedTuple):
    """The demand estimate of one state: the actions that it still needs, and their cost."""

    cost: int
    """In millionths, or `DEAD_END`."""
    uses: list[float]
    """By rule."""
    costs: list[int]
    """By rule, the cost of one use."""
    items: list[ShoppingListItem]


class DemandHeuristic:
    """The demand heuristic: it estimates a packed state by the cost of its shopping list."""

    def __init__(self, task: Task, reader: PackedReader, *, unit_costs: bool = False) -> None:
        """With `unit_costs`, it estimates the number of steps instead of their cost.

        The distance from the start to an action's nearest candidate counts in choosing among
        actions, but not in the estimate: that would rise and fall as the agent moves.
        """
        relaxation = task.relaxation
        self.resources = task.unit_resources if unit_costs else task.resources
        self.rules, self.goal = relaxation.rules, relaxation.goal
        self._true_in, self._waiting = (
            reader.true_atoms(relaxation),
            relaxation.rules_by_precondition(),
        )
        self._adds = [rule.adds + rule.climbs for rule in self.rules]
        self._unmet = [len(rule.needs) for rule in self.rules]
        self._setup = [0] * len(self.rules)
        for rule, detour in reader.index.first_detours().items() if task.uses else ():
            self._unmet[rule] += detour == DEAD_END
            self._setup[rule] = 0 if unit_costs or detour == DEAD_END else detour
        self._min_cost = task.analysis.min_cost
        costs = enumerate(self.resources.costs)
        self._costs = [(rule, reader.value(term)) for rule, term in costs if term]
        flows = (flow for flows in self.resources.flows for flow in flows)
        self._changes = [
            ((flow.rule, flow.resource), reader.value(flow.computed))
            for flow in flows
            if flow.computed
        ]
        self._fields = [
            [(task.layout.shifts[v], v.mask, v.base, float(weight)) for v, weight in weights]
            for weights in self.resources.weights
        ]
        self._bits = [0] * relaxation.atom_count
        for atom, threshold in self.resources.thresholds.items():
            self._bits[atom] = 1 << threshold.resource % 64

    def __call__(self, state: int) -> int:
        return self.shopping_list(state).cost

    def shopping_list(self, state: int) -> ShoppingList:
        costs = self.resources.rule_costs.copy()
        for rule, cost in self._costs:
            try:
                costs[rule] = min(cost_units(cost(state), self._min_cost), MAX_TOTAL)
            except UndefinedError:
                continue
        reach = self._explore(state, costs)
        if reach.supporter[self.goal] == _UNREACHED:
            return ShoppingList(DEAD_END, [0.0] * len(costs), costs, [])
        changes = {key: _change_in(state, change) for key, change in self._changes}
        for rule, least in self.resources.travel_costs.items():
            costs[rule] = least
        return _Demand(self, reach, costs, self._stocks(state), changes).meet()

    def _stocks(self, state: int) -> list[float]:
        stocks = []
        for fields in self._fields:
            stock = 0.0
            for shift, mask, base, weight in fields:
                stock += weight * float((state >> shift & mask) + base)
            stocks.append(stock)
        return stocks

    def _explore(self, state: int, costs: list[int]) -> "_Reach":
        """Compute h_add by Dijkstra's method. True atoms come first, and ties go by number."""
        true = self._true_in(state)
        atoms, rules = len(self._waiting), len(self.rules)
        reached, supporter, behind = [DEAD_END] * atoms, [_UNREACHED] * atoms, [0] * atoms
        unmet, setup, shortages = self._unmet.copy(), self._setup.copy(), [0] * rules
        for atom in true:
            reached[atom], supporter[atom] = 0, _TRUE
        queue = [(-1, atom) for atom in sorted(true)]
        while queue:
            key, atom = heappop(queue)
            if key > (so_far := reached[atom]):
                continue
            for rule in self._waiting[atom]:
                setup[rule] = min(setup[rule] + so_far, MAX_TOTAL)
                shortages[rule] |= behind[atom]
                unmet[rule] -= 1
                if unmet[rule]:
                    continue
                cost = min(setup[rule] + costs[rule], MAX_TOTAL)
                for added in self._adds[rule]:
                    if cost < reached[added]:
                        reached[added], supporter[added] = cost, rule
                        behind[added] = shortages[rule] | self._bits[added]
                        heappush(queue, (cost, added))
        return _Reach(supporter, unmet, setup, shortages)


_TRUE: Final = -1
_UNREACHED: Final = -2


class _Reach(NamedTuple):
    """The result of h_add."""

    supporter: list[int]
    """By atom, its cheapest rule, or `_TRUE`, or `_UNREACHED`."""
    unmet: list[int]
    """By rule, how many of its needs cannot be reached."""
    setup: list[int]
    """By rule, the cost of its needs."""
    shortages: list[int]
    """By rule, a bit for each resource that must be produced before it can run."""


def _change_in(state: int, change: Callable[[int], float | None]) -> float:
    try:
        amount = change(state)
    except UndefinedError:
        return 0.0
    return amount if amount is not None and abs(amount) <= LARGEST_CHANGE else 0.0


class _Demand:
    """The running supply and demand of each resource while one shopping list is made."""

    def __init__(
        self,
        heuristic: DemandHeuristic,
        reach: _Reach,
        costs: list[int],
        stocks: list[float],
        changes: dict[tuple[int, int], float],
    ) -> None:
        self._rules, self._goal, self._model = heuristic.rules, heuristic.goal, heuristic.resources
        self._reach, self._costs, self._changes = reach, costs, changes
        self._supply = stocks
        """By resource: the stock, and all that the list produces."""
        self._consumed = [0.0] * len(stocks)
        self._peak = [-math.inf] * len(stocks)
        """The most that any condition needs at one time."""
        self._leftover = [math.inf] * len(stocks)
        """The least that any consumer leaves."""
        self._final = [-math.inf] * len(stocks)
        """What the goal needs at the end."""
        self._uses = [0.0] * len(costs)
        self._listed = [False] * len(reach.supporter)
        self._visited = [False] * len(costs)
        """By `EnumCombination`."""
        self._atoms = [self._goal]
        self._pending = 0
        """A bit for each resource that may be short."""
        self._items: list[ShoppingListItem] = []
        self._total = 0.0

    def meet(self) -> ShoppingList:
        """Meet the goal's demand, and return the shopping list."""
        choices = PASSES * len(self._rules)
        while self._atoms or (self._pending and choices):
            if self._atoms:
                self._achieve(self._atoms.pop())
                continue
            resource = (self._pending & -self._pending).bit_length() - 1
            self._pending &= self._pending - 1
            if (shortage := self._shortage(resource)) > 0:
                choices -= 1
                self._produce(resource, shortage)
        total = int(self._total) if self._total < MAX_TOTAL else MAX_TOTAL
        return ShoppingList(total, self._uses, self._costs, self._items)

    def _achieve(self, atom: int) -> None:
        """Add a rule that makes an atom true, unless the list has one."""
        is_shared = not self._model.needs_own_step[atom]
        if is_shared and any(self._uses[rule] for rule in self._model.achievers[atom]):
            return
        rule = self._reach.supporter[atom]
        self._items.append(ShoppingListItem(rule, 1.0, atom))
        self._use(rule, 1.0, at_end=atom == self._goal)

    def _shortage(self, resource: int) -> float:
        leftover = self._leftover[resource]
        at_end = max(self._final[resource], leftover if leftover < math.inf else -math.inf)
        return max(self._peak[resource], at_end + self._consumed[resource]) - self._supply[resource]

    def _change(self, flow: Flow) -> float:
        return self._changes[flow.rule, flow.resource] if flow.computed else float(flow.change)

    def _produce(self, resource: int, shortage: float) -> None:
        """Add enough uses of the cheapest producer to cover a shortage."""
        flow = self._cheapest_producer(resource, shortage)
        if flow is None:
            self._total += self._model.penalty
            self._supply[resource] += shortage
            return
        uses = 1.0 if self._model.single_use[flow.rule] else self._uses_for(flow, shortage)
        if self._change(flow) <= 0:
            # The gain cannot be known from here, so one use is taken to be enough.
            self._supply[resource] += shortage
            uses = 0.0 if self._uses[flow.rule] else 1.0
            if flow.source != NONE:
                self._consumed[flow.source] += shortage / flow.rate
                self._final[flow.source] = max(self._final[flow.source], 0.0)
                self._pending |= 1 << flow.source
        self._items.append(ShoppingListItem(flow.rule, uses, NONE, resource, shortage))
        self._pending |= 1 << resource
        self._use(flow.rule, uses, at_end=False)

    def _cheapest_producer(self, resource: int, shortage: float) -> Flow | None:
        """Choose a resource's producer; if possible, one that does not itself need the resource."""
        reach, model, peak = self._reach, self._model, self._peak[resource]
        chosen, best = None, (True, math.inf)
        for flow in model.producers[resource]:
            rule = flow.rule
            if reach.unmet[rule] or (model.single_use[rule] and self._uses[rule]):
                continue
            if flow.level is not None and max(self._supply[resource], float(flow.level)) < peak:
                continue
            setup = 0.0 if self._uses[rule] else float(reach.setup[rule])
            each = float(self._costs[rule]) + model.input_costs[rule]
            waits = bool(reach.shortages[rule] >> resource % 64 & 1)
            waits |= flow.computed is not None and self._change(flow) <= 0
            if (rank := (waits, setup + self._uses_for(flow, shortage) * each)) < best:
                chosen, best = flow, rank
        return chosen

    def _uses_for(self, flow: Flow, shortage: float) -> float:
        gain = self._change(flow)
        return float(math.ceil(min(shortage / gain, MOST_USES))) if gain > 0 else 1.0

    def _use(self, rule: int, uses: float, *, at_end: bool) -> None:
        """Add uses of a rule, with what they produce and consume."""
        if not self._uses[rule]:
            self._require(rule, at_end)
        self._uses[rule] += uses
        self._total += uses * float(self._costs[rule])
        for flow in self._model.flows[rule]:
            resource, change = flow.resource, self._change(flow)
            if change >= 0:
                self._supply[resource] += uses * change
                continue
            self._consumed[resource] -= uses * change
            self._pending |= 1 << resource
            if flow.needed is not None:
                self._leftover[resource] = min(
                    self._leftover[resource], float(flow.needed) + change
                )

    def _require(self, rule: int, at_end: bool) -> None:
        """Add a rule's preconditions to the demand."""
        number, atoms, cost = self._model.combinations[rule]
        if atoms and not self._visited[number]:
            self._visited[number] = True
            if any(self._reach.supporter[atom] != _TRUE for atom in atoms):
                self._total += float(cost)
                self._items.append(ShoppingListItem(rule, 0.0, switch_cost=cost))
        for atom in self._rules[rule].needs:
            if threshold := self._model.thresholds.get(atom):
                demand = self._final if at_end else self._peak
                demand[threshold.resource] = max(
                    demand[threshold.resource], float(threshold.amount)
                )
                self._pending |= 1 << threshold.resource
            elif self._reach.supporter[atom] != _TRUE and not self._listed[atom]:
                self._listed[atom] = True
                self._atoms.append(atom)

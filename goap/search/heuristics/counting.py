"""The counting bound: a lower bound on a plan's cost from how often its actions must run.

A condition with one achiever forces that action, and a shortage with one producer forces as many
uses as cover it. Forced uses bring their own conditions and consume their inputs, which forces
more. On a recipe tree this alone gives the exact cost. A shortage with no producer proves that
there is no plan.

Needs that leave a choice are then priced. Each gets a price per unit that no action can undercut,
so the prices are a feasible solution of the dual of the linear program over action counts.

It is computed once for a search, from the start state, in exact arithmetic.
"""

import math
from typing import Final, NamedTuple

from goap.compiler.task import Task
from goap.search.kernel import DEAD_END, MAX_TOTAL

_PRICE_SCALE: Final = 2**32
"""Prices are whole numbers of this fraction of a millionth, rounded down."""
_PASSES: Final = 8
"""Demand that goes round a loop is followed for at most this many steps for each rule."""


class _Need(NamedTuple):
    """A constraint: the further uses of rules, each times its gain, add up to `amount`."""

    amount: int
    gains: dict[int, int]


def counting_bound(task: Task, state: int, true_atoms: set[int]) -> int:
    """Return a lower bound on the cost of a plan from a packed state, in millionths.

    `true_atoms` are the atoms of the relaxation that hold in that state. `DEAD_END` means that
    there is no plan.
    """
    counts = _Counts(task, state, true_atoms)
    counts.force()
    if counts.runs_out():
        return DEAD_END
    rules = task.relaxation.rules
    forced = sum(uses * rules[rule].cost for rule, uses in counts.uses.items())
    costs = [rule.cost * _PRICE_SCALE for rule in rules]
    priced = max(_price(needs, costs) for needs in counts.open_needs())
    bound = forced - -priced // _PRICE_SCALE
    if all(action.cost is None for action in task.enabled_actions):
        unit = math.gcd(*(action.least_cost for action in task.enabled_actions)) or 1
        bound += -bound % unit
    return min(bound, MAX_TOTAL)


def _price(needs: list[_Need], costs: list[int]) -> int:
    """Price each need in turn, as high as the rules' remaining costs allow. Return the total."""
    remaining, total = costs.copy(), 0
    for amount, gains in needs:
        prices = [remaining[rule] // gain for rule, gain in gains.items() if gain > 0]
        if price := min(prices, default=0):
            total += price * amount
            for rule, gain in gains.items():
                remaining[rule] -= price * gain
    return total


class _Counts:
    """Lower bounds on the uses of each rule, in any plan from one state."""

    def __init__(self, task: Task, state: int, true_atoms: set[int]) -> None:
        relaxation, model = task.relaxation, task.resources
        self._relaxation, self._model, self._true = relaxation, model, true_atoms
        self._achievers = relaxation.rules_by_effect() if relaxation.masked else model.achievers
        self._stocks = [
            sum(weight * (task.layout.code(state, v) + v.base) for v, weight in weights)
            for weights in model.weights
        ]
        self._gains: list[dict[int, int]] = [{} for _ in model.weights]
        """By resource: the most that each rule adds, or the least that it takes."""
        self._leftovers: list[dict[int, int]] = [{} for _ in model.weights]
        """By resource: the least that each consumer leaves."""
        for flow in (flow for flows in model.flows for flow in flows):
            if flow.most and flow.rule not in relaxation.masked:
                self._gains[flow.resource][flow.rule] = flow.most
                if flow.most < 0 and flow.needed is not None:
                    self._leftovers[flow.resource][flow.rule] = flow.needed + flow.most
        self.uses: dict[int, int] = {}
        self._atoms = {relaxation.goal: None}
        """Those that must become true."""
        self._fresh = [relaxation.goal]
        self._peaks: dict[int, int] = {}
        self._finals: dict[int, int] = {}
        self._pending: dict[int, None] = {}

    def force(self) -> None:
        """Propagate the forced uses from the goal until no more are found."""
        steps = _PASSES * len(self._relaxation.rules)
        while self._fresh or (self._pending and steps):
            if self._fresh:
                atom = self._fresh.pop()
                if (
                    len(achievers := set(self._achievers[atom])) == 1
                    and not achievers & self.uses.keys()
                ):
                    self._add(achievers.pop(), 1, at_end=atom == self._relaxation.goal)
                continue
            del self._pending[resource := next(iter(self._pending))]
            producers = [pair for pair in self._gains[resource].items() if pair[1] > 0]
            if len(producers) == 1 and (shortage := self._shortage(resource)) > 0:
                steps -= 1
                self._add(producers[0][0], -(-shortage // producers[0][1]), at_end=False)

    def runs_out(self) -> bool:
        """Return True if the forced uses need more of a resource than can ever be had."""
        return any(
            self._shortage(resource) > 0 and max(self._gains[resource].values(), default=0) <= 0
            for resource in self._peaks.keys() | self._finals.keys()
        )

    def open_needs(self) -> tuple[list[_Need], list[_Need]]:
        """Return the needs that the forced uses leave open, in two forms, in pricing order.

        The first has only the shortages. The second has their inputs before them, so that the price
        of an input passes to what is made of it. Stock to spare then lowers the bound.
        """
        atoms = [
            _Need(1, dict.fromkeys(self._achievers[atom], 1))
            for atom in self._atoms
            if self.uses.keys().isdisjoint(self._achievers[atom])
        ]
        demanded = sorted(self._peaks.keys() | self._finals.keys())
        shortages = {r: amount for r in demanded if (amount := self._shortage(r)) > 0}
        direct = [
            _Need(amount, {rule: gain for rule, gain in self._gains[resource].items() if gain > 0})
            for resource, amount in shortages.items()
        ]
        return atoms + direct, [*atoms, *map(self._balance, self._inputs_first([*shortages]))]

    def _add(self, rule: int, uses: int, *, at_end: bool) -> None:
        for atom in () if rule in self.uses else self._relaxation.rules[rule].needs:
            threshold = self._model.thresholds.get(atom)
            if threshold and threshold.exact:
                demands, resource = self._finals if at_end else self._peaks, threshold.resource
                demands[resource] = max(threshold.amount, demands.get(resource, threshold.amount))
                self._pending[resource] = None
            elif atom not in self._true and atom not in self._atoms:
                self._atoms[atom] = None
                self._fresh.append(atom)
        self.uses[rule] = self.uses.get(rule, 0) + uses
        self._pending |= {flow.resource: None for flow in self._model.flows[rule] if flow.most < 0}

    def _shortage(self, resource: int) -> int:
        """Return the least that must be produced beyond the forced uses; 0 or less if nothing."""
        supply = balance = self._stocks[resource]
        ends = []
        for rule, gain in self._gains[resource].items():
            if uses := self.uses.get(rule):
                balance += uses * gain
                if gain > 0:
                    supply += uses * gain
                else:
                    ends.append(self._leftovers[resource][rule])
        return max(
            self._peaks.get(resource, supply) - supply,
            self._finals.get(resource, balance) - balance,
            min(ends, default=balance) - balance,
        )

    def _balance(self, resource: int) -> _Need:
        """Return the need that holds whichever consumers a plan adds to the forced ones."""
        gains, leftovers = self._gains[resource], self._leftovers[resource]
        stock = self._stocks[resource]
        consumed = not self.uses.keys().isdisjoint(leftovers)
        end = min(leftovers.values()) if consumed else min([stock, *leftovers.values()])
        balance = stock + sum(self.uses.get(rule, 0) * gain for rule, gain in gains.items())
        return _Need(max(end, self._finals.get(resource, end)) - balance, gains)

    def _inputs_first(self, resources: list[int]) -> list[int]:
        """Return `resources` and all that they are made from, each after its own inputs."""
        order: list[int] = []
        seen: set[int] = set()
        stack = [(resource, False) for resource in resources]
        while stack:
            resource, finished = stack.pop()
            if finished:
                order.append(resource)
            elif resource not in seen:
                seen.add(resource)
                stack.append((resource, True))
                producers = (rule for rule, gain in self._gains[resource].items() if gain > 0)
                flows = (flow for rule in producers for flow in self._model.flows[rule])
                stack += [(flow.resource, False) for flow in flows if flow.most < 0]
        return order

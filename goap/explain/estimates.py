"""Explains the heuristic estimate (h) of a search node, as a list of costs that add up to it."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Final, NamedTuple, cast

from goap.compiler.conditions import Formula, all_of, conjuncts, formula_to_expr
from goap.compiler.variables import raw_number
from goap.expr.terms import Callback, Term, leaves, reads
from goap.expr.values import MICRO, UndefinedError, to_micro
from goap.search.heuristics.demand import ShoppingListItem
from goap.search.heuristics.relaxed import RelaxedHeuristic
from goap.search.heuristics.table import Heuristic
from goap.search.kernel import DEAD_END
from goap.search.result import format_rounded
from goap.search.trace import Trace

MAX_SHARES: Final = 10


class ShoppingListLine(NamedTuple):
    """One need in the demand heuristic's estimate, with the actions that meet it and their cost.

    A line with no `uses` stands for the shortages that no action can meet.
    """

    cost: float
    uses: tuple[tuple[str, int], ...] = ()
    """Each action and how often it is used; 0 if another line already pays for it."""
    condition: Term | None = None
    shortage: str = ""
    """The need, if it is an amount: `12 Plank`, `3 less Load`, `5 of Logs + Stones`."""
    is_switch: bool = False
    """True if the cost is for making all of `condition` hold at once, for the action in `uses`."""


class EstimateShare(NamedTuple):
    """One part of a node's estimate: a cost, and the condition or actions that it pays for."""

    cost: float
    """Infinite if no action can make `condition` true from this node."""
    condition: Term | None = None
    actions: tuple[str, ...] = ()
    """One of these actions is needed; for `condition`, if there is one."""
    priced_as: str | None = None
    """A cheaper action that the heuristic wrongly assumes to give `condition`."""


class EstimateBreakdown(NamedTuple):
    """A node's estimate, split into parts."""

    shares: tuple[EstimateShare | ShoppingListLine, ...]
    rest: float = 0
    """The part of the estimate that `shares` omits, if there were too many to list."""


def explain_estimate(trace: Trace, node: int) -> EstimateBreakdown:
    """Return the parts that a node's heuristic estimate is made of."""
    h, heuristic = trace.node(node).h, trace.options.heuristic
    if h == 0:
        return EstimateBreakdown(())
    if heuristic is Heuristic.DEMAND and not math.isinf(h):
        return EstimateBreakdown(tuple(shopping_list_lines(trace, node)))
    if heuristic is Heuristic.BLIND:
        actions = trace.task.enabled_actions
        cheapest = (a.name for a in actions if a.least_cost == trace.task.least_cost)
        shares = iter([EstimateShare(h, actions=tuple(cheapest))])
    elif heuristic is Heuristic.OWN:
        shares = iter([EstimateShare(h, trace.task.domain.goals[trace.task.goal_name].heuristic)])
    elif heuristic is Heuristic.COUNT:
        shares = (EstimateShare(1, condition) for condition in _unmet(trace, node))
    else:
        shares = _RelaxationExplainer(trace, node).shares(h, heuristic)
    shown = tuple(islice(shares, MAX_SHARES))
    rest = 0 if math.isinf(h) else to_micro(h) - sum(to_micro(share.cost) for share in shown)
    return EstimateBreakdown(shown, rest / MICRO)


def shopping_list_lines(trace: Trace, node: int) -> list[ShoppingListLine]:
    """Return the demand estimate of a node that is not a dead end. The costs add up to its h."""
    lines = list(_DemandExplainer(trace, node).lines())
    unmet = to_micro(trace.node(node).h) - sum(to_micro(line.cost) for line in lines)
    return [*lines, ShoppingListLine(unmet / MICRO)] if unmet > 0 else lines


class _DemandExplainer:
    """Puts the demand heuristic's items in the domain's terms, with one line for each resource."""

    def __init__(self, trace: Trace, node: int) -> None:
        self._trace, self._task = trace, trace.task
        self._state = cast(int, trace.kernel.state(node))
        self._list = trace.shopping_list(node)
        self._formulas = cast(list[Formula], trace.task.relaxation.atom_formulas())

    def lines(self) -> Iterator[ShoppingListLine]:
        names, items = self._task.names, self._list.items
        for item in items:
            if item.rule >= len(names):  # A free rule, which picks one side of an `or`.
                continue
            uses = ((names[item.rule], int(item.uses)),)
            if item.shortage:
                alike = [each for each in items if each.resource == item.resource]
                if item is alike[0]:
                    yield self._shortage_line(alike)
            elif item.uses:
                condition = formula_to_expr(self._formulas[item.atom])
                yield ShoppingListLine(self._list.costs[item.rule] / MICRO, uses, condition)
            else:
                atoms = self._task.resources.combinations[item.rule].atoms
                condition = formula_to_expr(all_of(self._formulas[atom] for atom in atoms))
                yield ShoppingListLine(item.switch_cost / MICRO, uses, condition, is_switch=True)

    def _shortage_line(self, items: list[ShoppingListItem]) -> ShoppingListLine:
        uses = Counter[str]()
        for item in items:
            uses[self._task.names[item.rule]] += int(item.uses)
        cost = sum(item.uses * self._list.costs[item.rule] for item in items) / MICRO
        # Each later shortage is what was still missing after the earlier items had produced.
        total = sum(map(self._produced, items[:-1])) + items[-1].shortage
        text = self._format_shortage(items[0].resource, total)
        return ShoppingListLine(cost, tuple(uses.items()), shortage=text)

    def _produced(self, item: ShoppingListItem) -> float:
        """Return how much of its resource an item's actions produce."""
        flow = next(f for f in self._task.resources.flows[item.rule] if f.resource == item.resource)
        gain: float = flow.change
        if flow.computed is not None:
            with suppress(UndefinedError):
                gain = self._trace.reader.value(flow.computed)(self._state) or 0
        return item.uses * gain if gain > 0 else item.shortage

    def _format_shortage(self, resource: int, shortage: float) -> str:
        """Return text such as `12 Plank`. A sum omits constant facts, such as a capacity."""
        task = self._task
        written = {write.variable for action in task.actions for write in action.writes}
        factors = {
            variable.fact.name: weight * raw_number(variable.fact, 1)
            for variable, weight in task.resources.weights[resource]
            if variable in written
        }
        unit = min(map(abs, factors.values()))
        sign = 1 if any(factor > 0 for factor in factors.values()) else -1
        terms = sorted(factors.items(), key=lambda term: term[1] * sign < 0)
        parts = (
            f"{'+' if factor * sign > 0 else '−'} {_format_factor(abs(factor) / unit)}{name}"
            for name, factor in terms
        )
        subject, amount = " ".join(parts).removeprefix("+ "), shortage / unit
        if amount <= 1 / MICRO:  # The value is on the edge of a strict bound.
            return f"a little {'more' if sign > 0 else 'less'} {subject}"
        return f"{format_rounded(amount)} {'less ' * (sign < 0)}{'of ' * (len(terms) > 1)}{subject}"


class _RelaxationExplainer:
    """Explains h_max and LM-cut: from a node to the goal, or from the start to a backward node."""

    def __init__(self, trace: Trace, node: int) -> None:
        task = trace.task
        self._trace, self._names = trace, task.names
        effects = (e for a in task.enabled_actions for e in task.domain.actions[a.name].effects)
        self._changing = {*task.domain.schema.beliefs, *(effect.fact.name for effect in effects)}
        if trace.backward:
            self._wanted, self._state = trace.formula(node), trace.packed_start
            self._relaxation = task.relaxed_actions.with_goal(self._wanted)
        else:
            self._wanted, self._state = task.formula, cast(int, trace.kernel.state(node))
            self._relaxation = task.relaxation
        self._heuristic = RelaxedHeuristic(self._relaxation, task.layout, trace.reader)
        self._formulas = self._relaxation.atom_formulas()
        self._reached = self._heuristic.atom_costs(self._state)

    def shares(self, h: float, heuristic: Heuristic) -> Iterator[EstimateShare]:
        """Yield the parts of `h`. If LM-cut equals h_max, explain h_max, which says more."""
        if math.isinf(h):
            return self._unreachable()
        if heuristic is Heuristic.HMAX or self._reached[self._relaxation.goal] == to_micro(h):
            return self._chain()
        return (
            EstimateShare(cost / MICRO, actions=tuple(self._names[rule] for rule in sorted(cut)))
            for cut, cost in self._heuristic.landmarks(self._state)
        )

    def _unreachable(self) -> Iterator[EstimateShare]:
        wanted = conjuncts(self._wanted)
        lost = [
            formula
            for formula, cost in zip(self._formulas, self._reached, strict=True)
            if cost == DEAD_END and formula is not None and formula in wanted
        ]
        return (EstimateShare(math.inf, formula_to_expr(each)) for each in lost or [self._wanted])

    def _chain(self) -> Iterator[EstimateShare]:
        """Yield the critical path of h_max: each atom's cheapest rule, and its costliest need."""
        reached, rules = self._reached, self._relaxation.rules
        providers, climbs = self._relaxation.rules_by_effect(), self._heuristic.climbs(self._state)

        def links(atom: int) -> Iterator[tuple[int, int]]:
            for rule in sorted(providers[atom], key=lambda rule: self._misses(rule, atom)):
                need = max(rules[rule].needs, key=reached.__getitem__)
                climb = climbs.get(atom, 0) if atom in rules[rule].climbs else 0
                if reached[need] + max(rules[rule].cost, climb) == reached[atom]:
                    yield rule, need

        # Free rules can form loops, so the way down is searched for, and not just followed.
        goal = self._relaxation.goal
        above: dict[int, tuple[int, int]] = {goal: (goal, -1)}
        pending = [goal]
        while reached[atom := pending.pop()]:
            for rule, need in reversed([*links(atom)]):
                if need not in above:
                    above[need] = atom, rule
                    pending.append(need)
        while atom != goal:
            need, (atom, rule) = atom, above[atom]
            if cost := reached[atom] - reached[need]:
                condition = formula_to_expr(cast(Formula, self._formulas[atom]))
                if self._misses(rule, atom):
                    able = (r for r in providers[atom] if self._can_run(r))
                    actual = tuple(self._names[r] for r in able if not self._misses(r, atom))
                    yield EstimateShare(cost / MICRO, condition, actual, self._names[rule])
                else:
                    yield EstimateShare(cost / MICRO, condition, (self._names[rule],))

    def _can_run(self, rule: int) -> bool:
        return all(self._reached[need] != DEAD_END for need in self._relaxation.rules[rule].needs)

    def _misses(self, rule: int, atom: int) -> bool:
        """Return True if the rule's action is sure to leave the atom false, wherever it is taken.

        The heuristic ignores facts that no action changes, such as which candidate is in a target
        slot. So it assumes that every walk leads to every place.
        """
        if rule >= len(self._names) or (formula := self._formulas[atom]) is None:
            return False
        trace, condition = self._trace, formula_to_expr(formula)
        effects = trace.task.domain.actions[self._names[rule]].effects
        written = {e.fact.name: e for e in effects if e.fact.name in reads(condition)}
        results = [effect.result for effect in written.values()]
        inputs = {*reads(*results), *(name for name in reads(condition) if name not in written)}
        found = (leaf for term in (condition, *results) for leaf in leaves(term))
        if inputs & self._changing or any(isinstance(leaf, Callback) for leaf in found):
            return False
        try:
            after = trace.start.apply_effects(written.values(), trace.context)
        except UndefinedError:
            return False
        return not after.holds([condition], trace.context)


def _format_factor(factor: float) -> str:
    return "" if factor == 1 else f"{format_rounded(factor)} × "


def _unmet(trace: Trace, node: int) -> Iterator[Term]:
    if trace.backward:
        return trace.start.unmet(trace.conditions(node), trace.context)
    return trace.state(node).unmet((c.term for c in trace.task.conditions), trace.context)

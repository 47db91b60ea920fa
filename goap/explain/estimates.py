"""Where a node's h comes from, as shares that add up to it."""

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
from goap.search.reference.packed import PackedReader
from goap.search.result import format_rounded
from goap.search.trace import Trace

# MERGED: The demand estimate of a node in the domain's own terms: what is needed, and what provides


class ShoppingListLine(NamedTuple):
    """One line of a shopping list. With no `uses`, it is for shortages that no action can meet."""

    cost: float
    uses: tuple[tuple[str, int], ...] = ()
    """Each action and its count. That is 0 if the action is paid for in another line."""
    condition: Term | None = None
    shortage: str = ""
    """In place of `condition`: `12 Plank`, `3 less Load`, `5 of Logs + Stones`."""
    is_switch: bool = False
    """It is the cost of making all of `condition` hold at once, for the action in `uses`."""


def shopping_list_lines(trace: Trace, node: int) -> list[ShoppingListLine]:
    """The shopping list of a node that is no dead end. The costs add up to its h."""
    needs = list(_ShoppingList(trace, node).needs())
    unmet = to_micro(trace.node(node).h) - sum(to_micro(need.cost) for need in needs)
    return [*needs, ShoppingListLine(unmet / MICRO)] if unmet > 0 else needs


class _ShoppingList:
    """Turns the estimate's items into needs, with one need for all shortages of a resource."""

    def __init__(self, trace: Trace, node: int) -> None:
        self._trace, self._task = trace, trace.task
        self._state = cast(int, trace.kernel.state(node))
        self._list = trace.shopping_list(node)
        self._meanings = cast(list[Formula], trace.task.relaxation.atom_formulas())

    def needs(self) -> Iterator[ShoppingListLine]:
        names, items = self._task.names, self._list.items
        for item in items:
            if item.rule >= len(names):  # A free rule, which picks one side of an `or`.
                continue
            uses = ((names[item.rule], int(item.uses)),)
            if item.shortage:
                alike = [each for each in items if each.resource == item.resource]
                if item is alike[0]:
                    yield self._shortage(alike)
            elif item.uses:
                condition = formula_to_expr(self._meanings[item.atom])
                yield ShoppingListLine(self._list.costs[item.rule] / MICRO, uses, condition)
            else:
                atoms = self._task.resources.combinations[item.rule].atoms
                condition = formula_to_expr(all_of(self._meanings[atom] for atom in atoms))
                yield ShoppingListLine(item.switch_cost / MICRO, uses, condition, is_switch=True)

    def _shortage(self, items: list[ShoppingListItem]) -> ShoppingListLine:
        uses = Counter[str]()
        for item in items:
            uses[self._task.names[item.rule]] += int(item.uses)
        cost = sum(item.uses * self._list.costs[item.rule] for item in items) / MICRO
        # Each later shortage is what was still missing after the earlier items had produced.
        total = sum(map(self._produced, items[:-1])) + items[-1].shortage
        return ShoppingListLine(
            cost, tuple(uses.items()), shortage=self._in_words(items[0].resource, total)
        )

    def _produced(self, item: ShoppingListItem) -> float:
        flow = next(f for f in self._task.resources.flows[item.rule] if f.resource == item.resource)
        gain: float = flow.change
        if flow.computed is not None:
            with suppress(UndefinedError):
                reader = PackedReader(self._task, self._trace.callbacks)
                gain = reader.value(flow.computed)(self._state) or 0
        return item.uses * gain if gain > 0 else item.shortage

    def _in_words(self, resource: int, shortage: float) -> str:
        """Facts that no action changes, such as a capacity, are left out of a sum."""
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
            f"{'+' if factor * sign > 0 else '−'} {_times(abs(factor) / unit)}{name}"
            for name, factor in terms
        )
        subject, amount = " ".join(parts).removeprefix("+ "), shortage / unit
        if amount <= 1 / MICRO:  # The value is on the edge of a strict bound.
            return f"a little {'more' if sign > 0 else 'less'} {subject}"
        return f"{format_rounded(amount)} {'less ' * (sign < 0)}{'of ' * (len(terms) > 1)}{subject}"


def _times(factor: float) -> str:
    return "" if factor == 1 else f"{format_rounded(factor)} × "


MOST_SHARES: Final = 10


class EstimateShare(NamedTuple):
    cost: float
    """Infinite for a condition that nothing can bring about from here."""
    condition: Term | None = None
    actions: tuple[str, ...] = ()
    """One of these must be taken, for `condition` if there is one."""
    priced_as: str | None = None
    """An action that does not give `condition`, but that the heuristic takes to, at less cost."""


class EstimateBreakdown(NamedTuple):
    shares: tuple[EstimateShare | ShoppingListLine, ...]
    rest: float = 0
    """The part of h that is left when there are more than `MOST_SHARES`."""


def explain_estimate(trace: Trace, node: int) -> EstimateBreakdown:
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
        shares = _Relaxed(trace, node).shares(h, heuristic)
    shown = tuple(islice(shares, MOST_SHARES))
    if math.isinf(h):
        return EstimateBreakdown(shown)
    return EstimateBreakdown(
        shown, (to_micro(h) - sum(to_micro(share.cost) for share in shown)) / MICRO
    )


def _unmet(trace: Trace, node: int) -> Iterator[Term]:
    if trace.backward:
        return trace.start.unmet(trace.conditions(node), trace.context)
    return trace.state(node).unmet((c.term for c in trace.task.conditions), trace.context)


class _Relaxed:
    """Forward, from the node to the goal; backward, from the start to the node."""

    def __init__(self, trace: Trace, node: int) -> None:
        task = trace.task
        self._trace, self._names = trace, task.names
        self._changing = {
            *task.domain.schema.beliefs,
            *(
                e.fact.name
                for a in task.enabled_actions
                for e in task.domain.actions[a.name].effects
            ),
        }
        if trace.backward:
            self._wanted, self._state = trace.formula(node), trace.packed_start
            self._relaxation = task.relaxed_actions.with_goal(self._wanted)
        else:
            self._wanted, self._state = task.formula, cast(int, trace.kernel.state(node))
            self._relaxation = task.relaxation
        self._heuristic = RelaxedHeuristic(
            self._relaxation, task.layout, PackedReader(task, trace.callbacks)
        )
        self._meanings = self._relaxation.atom_formulas()
        self._reached = self._heuristic.atom_costs(self._state)

    def shares(self, h: float, heuristic: Heuristic) -> Iterator[EstimateShare]:
        """LM-cut is never below h_max. Where they agree, the chain says more."""
        if math.isinf(h):
            return self._out_of_reach()
        if heuristic is Heuristic.HMAX or self._reached[self._relaxation.goal] == to_micro(h):
            return self._chain()
        return (
            EstimateShare(cost / MICRO, actions=tuple(self._names[rule] for rule in sorted(cut)))
            for cut, cost in self._heuristic.landmarks(self._state)
        )

    def _out_of_reach(self) -> Iterator[EstimateShare]:
        wanted = conjuncts(self._wanted)
        lost = [
            meaning
            for meaning, cost in zip(self._meanings, self._reached, strict=True)
            if cost == DEAD_END and meaning is not None and meaning in wanted
        ]
        return (
            EstimateShare(math.inf, formula_to_expr(formula)) for formula in lost or [self._wanted]
        )

    def _chain(self) -> Iterator[EstimateShare]:
        """Up to the goal, by way of each atom's cheapest rule and that rule's dearest need."""
        reached, rules = self._reached, self._relaxation.rules
        makers, climbs = self._relaxation.rules_by_effect(), self._heuristic.climbs(self._state)

        def links(atom: int) -> Iterator[tuple[int, int]]:
            for rule in sorted(makers[atom], key=lambda rule: self._misses(rule, atom)):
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
                condition = formula_to_expr(cast(Formula, self._meanings[atom]))
                if self._misses(rule, atom):
                    able = (r for r in makers[atom] if self._can_run(r))
                    givers = tuple(self._names[r] for r in able if not self._misses(r, atom))
                    yield EstimateShare(cost / MICRO, condition, givers, self._names[rule])
                else:
                    yield EstimateShare(cost / MICRO, condition, (self._names[rule],))

    def _can_run(self, rule: int) -> bool:
        return all(self._reached[need] != DEAD_END for need in self._relaxation.rules[rule].needs)

    def _misses(self, rule: int, atom: int) -> bool:
        """Whether the rule's action is sure to leave the atom false, wherever it is taken.

        The heuristic does not look at facts that no action changes, such as who is in a live
        target's seat, so to it every walk leads to every place.
        """
        if rule >= len(self._names) or (meaning := self._meanings[atom]) is None:
            return False
        trace, condition = self._trace, formula_to_expr(meaning)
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

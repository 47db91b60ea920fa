"""Explains the heuristic estimate (h) of a search node, as a list of costs that add up to it."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Final, NamedTuple, cast

from goap.compiler.conditions import Formula, all_of, conjuncts, formula_to_expr
from goap.compiler.hidden import (
    NO_TARGET,
    THE_TARGET,
    Count,
    GoalTarget,
    KindTest,
    Mirror,
    Statistic,
    is_the_target,
    read_through,
)
from goap.compiler.task import Task
from goap.compiler.variables import raw_number
from goap.expr.terms import (
    Callback,
    Const,
    Leaf,
    Op,
    Ref,
    Term,
    constant,
    leaves,
    reads,
    substitute,
)
from goap.expr.values import BOOL, MICRO, UndefinedError, to_micro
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
    """One part of a node's heuristic estimate: a cost, and the condition or actions it pays for."""

    cost: float
    """Infinite if no action can make `condition` true from this node."""
    condition: Term | None = None
    actions: tuple[str, ...] = ()
    """A plan needs one of these actions: to make `condition` true, if that is given."""
    priced_as: str | None = None
    """A cheaper action that the heuristic wrongly assumes to give `condition`."""


class EstimateBreakdown(NamedTuple):
    """The heuristic estimate (h) of a search node, split into costs that add up to it."""

    shares: tuple[EstimateShare | ShoppingListLine, ...]
    rest: float = 0
    """The part of the estimate that `shares` omits, if there were too many to list."""
    travel: float = 0
    """The part for the travel, and the cost of candidates, that every plan still has to pay."""
    untried: float = 0
    """For a node that tries more candidates of an action: their cost above the earlier ones."""


def explain_estimate(trace: Trace, node: int) -> EstimateBreakdown:
    """Return the parts that a node's heuristic estimate is made of."""
    own, heuristic = trace.node(node), trace.options.heuristic
    h, travel = own.h, 0.0
    if own.parent is not None and not own.repeats and not math.isinf(h):
        before = explain_estimate(trace, own.parent)
        return before._replace(untried=round(before.untried + h - trace.node(own.parent).h, 6))
    if heuristic in (Heuristic.HMAX, Heuristic.LMCUT) and not math.isinf(h):
        travel = trace.travel_bound(node)
        h = round(h - travel, 6)
    if h == 0:
        return EstimateBreakdown((), travel=travel)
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
    return EstimateBreakdown(shown, rest / MICRO, travel)


def shopping_list_lines(trace: Trace, node: int) -> list[ShoppingListLine]:
    """Return what the demand heuristic thinks a node still needs, with costs that add up to h.

    The node must not be a dead end.
    """
    lines = list(_DemandExplainer(trace, node).lines())
    unmet = to_micro(trace.node(node).h) - sum(to_micro(line.cost) for line in lines)
    return [*lines, ShoppingListLine(unmet / MICRO)] if unmet > 0 else lines


class _DemandExplainer:
    """Describes a node's demand estimate with the domain's names, one line for each need."""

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
                wanted = _to_condition(self._trace, self._formulas[item.atom])
                yield ShoppingListLine(self._list.costs[item.rule] / MICRO, uses, wanted)
            else:
                atoms = self._task.resources.combinations[item.rule].atoms
                wanted = _to_condition(self._trace, all_of(self._formulas[atom] for atom in atoms))
                yield ShoppingListLine(item.switch_cost / MICRO, uses, wanted, is_switch=True)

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
        """Return how much of the missing resource the uses of an item's action produce."""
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
            _resource_name(task, variable.fact.name): weight * raw_number(variable.fact, 1)
            for variable, weight in task.resources.weights[resource]
            if variable in written
        }
        match [task.analysis.lifted.hidden.sources.get(name) for name in factors]:
            case [Mirror(fact, None)]:
                is_set = max(factors.values()) > 0
                return f"{format_rounded(shortage)} × {fact.name} is {'not ' * is_set}none"
            case [Mirror(fact, KindTest(kinds=kinds))]:
                is_wanted, times = max(factors.values()) > 0, _format_factor(shortage)
                return f"{times}{fact.name} is {'not ' * (not is_wanted)}{' or '.join(kinds)}"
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
    """Splits an h_max or LM-cut estimate into costs, for a node of a forward or backward search."""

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
        return (
            EstimateShare(math.inf, _to_condition(self._trace, each))
            for each in lost or [self._wanted]
        )

    def _chain(self) -> Iterator[EstimateShare]:
        """Yield the steps of the costliest chain of preconditions, whose costs add up to h_max."""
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
            first = len(pending)
            for rule, need in links(atom):
                if need not in above:
                    above[need] = atom, rule
                    pending.insert(first, need)
        while atom != goal:
            need, (atom, rule) = atom, above[atom]
            if cost := reached[atom] - reached[need]:
                wanted = _to_condition(self._trace, cast(Formula, self._formulas[atom]))
                if isinstance(wanted, Const):  # The atom only says that the action has run.
                    yield EstimateShare(cost / MICRO, actions=(self._names[rule],))
                elif self._misses(rule, atom):
                    able = (r for r in providers[atom] if self._can_run(r))
                    actual = tuple(self._names[r] for r in able if not self._misses(r, atom))
                    yield EstimateShare(cost / MICRO, wanted, actual, self._names[rule])
                else:
                    yield EstimateShare(cost / MICRO, wanted, (self._names[rule],))

    def _can_run(self, rule: int) -> bool:
        return all(self._reached[need] != DEAD_END for need in self._relaxation.rules[rule].needs)

    def _misses(self, rule: int, atom: int) -> bool:
        """Return True if a relaxed rule's real action cannot make the atom true, on any target.

        The heuristic ignores candidates, so it assumes that every walk leads to every place.
        """
        if rule >= len(self._names) or (formula := self._formulas[atom]) is None:
            return False
        trace, condition = self._trace, formula_to_expr(formula)
        action, facts = trace.task.domain.actions[self._names[rule]], trace.task.domain.facts
        written = {e.fact.name: e for e in action.effects if e.fact.name in reads(condition)}
        results = [effect.result for effect in written.values()]
        inputs = {*reads(*results), *(name for name in reads(condition) if name not in written)}
        found = (leaf for term in (condition, *results) for leaf in leaves(term))
        is_opaque = any(isinstance(leaf, Callback) and not is_the_target(leaf) for leaf in found)
        if is_opaque or inputs & self._changing or not inputs <= facts.keys():
            return False
        candidates = trace.context.candidates
        offered = candidates.actions.get(action.name, ()) if candidates else ()
        contexts = (replace(trace.context, target=each) for each in offered)
        try:
            return not any(
                trace.start.apply_effects(written.values(), own).holds([condition], own)
                for own in (contexts if offered else [trace.context])
            )
        except UndefinedError:
            return False


def _to_condition(trace: Trace, formula: Formula) -> Term:
    """Return a compiled formula as a condition that reads declared facts and target attributes."""
    task = trace.task
    sources = task.analysis.lifted.hidden.sources

    def restate(term: Term) -> Term:
        match term:
            case (
                Op(">=", (Ref(name), Const(1)))
                | Op(">" | "!=", (Ref(name), Const(0)))
                | Op("==", (Ref(name), Const(1)))
            ):
                match sources.get(name):
                    case Count(condition):
                        return condition
                    case Mirror(_, KindTest()):
                        return Ref(name, type=BOOL)
        if isinstance(term, Op):
            return replace(term, args=tuple(map(restate, term.args)))
        return substitute(term, restate_leaf)

    def restate_leaf(leaf: Leaf) -> Term:
        match sources.get(leaf.name) if isinstance(leaf, Ref) else None:
            case GoalTarget():
                return THE_TARGET
            case Mirror(fact, None):
                return Op("!=", (restate_leaf(fact), NO_TARGET), type=BOOL)
            case Mirror(fact, read) if read and not isinstance(read, KindTest):
                return read_through(read, restate_leaf(fact))
            case Statistic() as statistic if table := trace.reader.data.table:
                return constant(table.summary(statistic))
        return leaf

    return restate(formula_to_expr(formula))


def _resource_name(task: Task, fact: str) -> str:
    """Return a fact's name for display. In a count of targets, "targets" becomes their kind."""
    if isinstance(source := task.analysis.lifted.hidden.sources.get(fact), Count):
        for use in task.uses.values():
            if use.action.target and source.condition in use.action.requires:
                return fact.replace("targets", " or ".join(use.action.target), 1)
    return fact


def _format_factor(factor: float) -> str:
    return "" if factor == 1 else f"{format_rounded(factor)} × "


def _unmet(trace: Trace, node: int) -> Iterator[Term]:
    if trace.backward:
        return trace.start.unmet(trace.conditions(node), trace.context)
    return trace.state(node).unmet((c.term for c in trace.task.conditions), trace.context)

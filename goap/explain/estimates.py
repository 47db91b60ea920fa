"""Where a node's h comes from, as shares that add up to it."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Final, NamedTuple, cast

from goap.compiler.conditions import Formula, conjuncts, formula_to_expr
from goap.explain.shopping_list import Need, needs_at
from goap.model.terms import Callback, Term, leaves, reads
from goap.model.values import MICRO, UndefinedError, micro
from goap.search.heuristics.relaxed import RelaxedHeuristic
from goap.search.heuristics.table import Heuristic
from goap.search.kernel import DEAD_END
from goap.search.reference.packed import Reader
from goap.search.trace import Trace

MOST_SHARES: Final = 10


class Share(NamedTuple):
    cost: float
    """Infinite for a condition that nothing can bring about from here."""
    condition: Term | None = None
    actions: tuple[str, ...] = ()
    """One of these must be taken, for `condition` if there is one."""
    priced_as: str | None = None
    """An action that does not give `condition`, but that the heuristic takes to, at less cost."""


class Estimate(NamedTuple):
    shares: tuple[Share | Need, ...]
    rest: float = 0
    """The part of h that is left when there are more than `MOST_SHARES`."""


def estimate_of(trace: Trace, node: int) -> Estimate:
    h, heuristic = trace.node(node).h, trace.options.heuristic
    if h == 0:
        return Estimate(())
    if heuristic is Heuristic.DEMAND and not math.isinf(h):
        return Estimate(tuple(needs_at(trace, node)))
    if heuristic is Heuristic.BLIND:
        actions = trace.task.enabled_actions
        cheapest = (a.name for a in actions if a.least_cost == trace.task.least_cost)
        shares = iter([Share(h, actions=tuple(cheapest))])
    elif heuristic is Heuristic.OWN:
        shares = iter([Share(h, trace.task.domain.goals[trace.task.goal_name].heuristic)])
    elif heuristic is Heuristic.COUNT:
        shares = (Share(1, condition) for condition in _unmet(trace, node))
    else:
        shares = _Relaxed(trace, node).shares(h, heuristic)
    shown = tuple(islice(shares, MOST_SHARES))
    if math.isinf(h):
        return Estimate(shown)
    return Estimate(shown, (micro(h) - sum(micro(share.cost) for share in shown)) / MICRO)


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
            self._relaxation = task.relaxed_actions.towards(self._wanted)
        else:
            self._wanted, self._state = task.formula, cast(int, trace.kernel.state(node))
            self._relaxation = task.relaxation
        self._heuristic = RelaxedHeuristic(
            self._relaxation, task.layout, Reader(task, trace.callbacks)
        )
        self._meanings = self._relaxation.meanings()
        self._reached = self._heuristic.atom_costs(self._state)

    def shares(self, h: float, heuristic: Heuristic) -> Iterator[Share]:
        """LM-cut is never below h_max. Where they agree, the chain says more."""
        if math.isinf(h):
            return self._out_of_reach()
        if heuristic is Heuristic.HMAX or self._reached[self._relaxation.goal] == micro(h):
            return self._chain()
        return (
            Share(cost / MICRO, actions=tuple(self._names[rule] for rule in sorted(cut)))
            for cut, cost in self._heuristic.landmarks(self._state)
        )

    def _out_of_reach(self) -> Iterator[Share]:
        wanted = conjuncts(self._wanted)
        lost = [
            meaning
            for meaning, cost in zip(self._meanings, self._reached, strict=True)
            if cost == DEAD_END and meaning is not None and meaning in wanted
        ]
        return (Share(math.inf, formula_to_expr(formula)) for formula in lost or [self._wanted])

    def _chain(self) -> Iterator[Share]:
        """Up to the goal, by way of each atom's cheapest rule and that rule's dearest need."""
        reached, rules = self._reached, self._relaxation.rules
        makers, climbs = self._relaxation.makers(), self._heuristic.climbs(self._state)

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
                    yield Share(cost / MICRO, condition, givers, self._names[rule])
                else:
                    yield Share(cost / MICRO, condition, (self._names[rule],))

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
            after = trace.start.after(written.values(), trace.context)
        except UndefinedError:
            return False
        return not after.holds([condition], trace.context)

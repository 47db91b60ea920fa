"""The delete relaxation of a task, in which nothing ever becomes false. Heuristics read it.

An atom is a test on one variable, an opaque comparison, or a disjunction. Each action becomes a
rule, which adds every atom that the action could turn from false to true, at the least that the
action can cost. A disjunction is added by a free rule for each of its options. Callables are taken
as true. So every real plan is also a plan of the relaxation, and costs no more there.

A `StepCounter` sharpens h_max for a threshold that takes many increments to reach: together they
cost at least what it takes to close the gap at the best rate.
"""

import copy
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from goap.compiler.actions import AnalysedAction, AnalysedEffect, DomainAnalysis, has_callback
from goap.compiler.conditions import AllOf, AnyOf, Formula, Opaque, Test, make_test
from goap.compiler.operators import RangeTest, pack_test
from goap.compiler.variables import Spans, StateLayout, Variable, union
from goap.expr.terms import MIRRORED, ORDERINGS, Const, Op, Ref, Term
from goap.expr.values import Kind


class Rule(NamedTuple):
    """An action, or one option of a disjunction, as the atoms that it needs and adds."""

    needs: tuple[int, ...]
    adds: tuple[int, ...]
    climbs: tuple[int, ...]
    """Atoms that the rule adds by increments. h_max charges for all the increments needed."""
    cost: int


class StepCounter(NamedTuple):
    """The increments that move a variable toward one threshold.

    Positions are codes. If the variable must fall, they are counted from the top.
    """

    atom: int
    variable: Variable
    rising: bool
    threshold: int | Term
    """The first position that satisfies the atom, or an unchanging term for its value."""
    strict: bool
    head_start: int
    """The furthest position that an assignment can jump to."""
    longest_step: int
    least_cost: int
    best_step: int
    best_step_cost: int


class Relaxation:
    """A simplified task in which nothing becomes false. Heuristics estimate costs from it.

    Its conditions are called atoms, and its actions rules.
    """

    ALWAYS = 0
    """The atom that every state has, and that a rule with no other needs waits for."""

    def __init__(
        self, analysis: DomainAnalysis, actions: Sequence[AnalysedAction], layout: StateLayout
    ) -> None:
        self._analysis = analysis
        self._layout = layout
        self._names = [action.name for action in actions]
        self._costs = [action.least_cost for action in actions]
        self._writers: dict[Variable, list[tuple[int, AnalysedEffect]]] = defaultdict(list)
        for index, action in enumerate(actions):
            for write in action.writes:
                self._writers[write.variable].append((index, write))
        self._stepped = {v for v, pairs in self._writers.items() if any(w.change for _, w in pairs)}
        self._ids: dict[Formula | None, int] = {None: self.ALWAYS}
        self.ranges: list[tuple[int, RangeTest]] = []
        self.terms: list[tuple[int, Term]] = []
        self.counters: list[StepCounter] = []
        self.rules = [Rule((), (), (), cost) for cost in self._costs]
        """One rule for each action, in order; then the helper rules, which cost nothing."""
        for index, action in enumerate(actions):
            needs = self._needs(action.formula)
            self.rules[index] = Rule(needs, *self.rules[index][1:])
        self.goal = self.ALWAYS
        self.masked: frozenset[int] = frozenset()
        """Rules that never fire, since their actions are switched off."""

    @property
    def atom_count(self) -> int:
        return len(self._ids)

    def atom_formulas(self) -> list[Formula | None]:
        """Return the formula of each atom; None for `ALWAYS`."""
        return list(self._ids)

    def rules_by_precondition(self) -> list[list[int]]:
        """Return, for each atom (a condition), the numbers of the enabled rules that need it."""
        return self._by_atom(rule.needs for rule in self.rules)

    def rules_by_effect(self) -> list[list[int]]:
        """Return, for each atom (a condition), the numbers of the enabled rules that add it."""
        return self._by_atom(rule.adds + rule.climbs for rule in self.rules)

    def _by_atom(self, atoms_by_rule: Iterable[tuple[int, ...]]) -> list[list[int]]:
        rules: list[list[int]] = [[] for _ in range(self.atom_count)]
        for rule, atoms in enumerate(atoms_by_rule):
            for atom in () if rule in self.masked else atoms:
                rules[atom].append(rule)
        return rules

    def without(self, rules: frozenset[int]) -> "Relaxation":
        """Return a copy in which the rules with these numbers are switched off."""
        view = copy.copy(self)
        view.masked = rules
        return view

    def with_goal(self, goal: Formula) -> "Relaxation":
        """Return a copy with one more atom, `goal`, that is reached when the formula holds."""
        extended = copy.copy(self)
        for name in ("_ids", "ranges", "terms", "counters", "rules"):
            setattr(extended, name, getattr(self, name).copy())
        extended.goal = extended._atom(AnyOf((goal,)))
        return extended

    def _needs(self, formula: Formula) -> tuple[int, ...]:
        return tuple(dict.fromkeys(self._atoms(formula))) or (self.ALWAYS,)

    def _atoms(self, formula: Formula) -> list[int]:
        """Return atoms that are all true wherever `formula` is."""
        match formula:
            case Test(variable) if variable not in self._stepped and formula in self._ids:
                return [self._ids[formula]]
            case AllOf(parts):
                return [atom for part in parts for atom in self._atoms(part)]
            case Opaque(term) if has_callback(term):
                return []
            case Test(variable, spans) if pack_test(formula, self._layout) is None:
                return [self._atom(AnyOf(tuple(Test(variable, (span,)) for span in spans)))]
            case Test(variable, ((low, high),)) if variable in self._stepped and (
                variable.lowest < low and high < variable.top
            ):
                halves = ((low, variable.top),), ((variable.lowest, high),)
                return [self._atom(Test(variable, spans)) for spans in (formula.spans, *halves)]
            case _:
                return [self._atom(formula)]

    def _atom(self, formula: Test | Opaque | AnyOf) -> int:
        """Return the number of a formula's atom. If it is new, also record which rules add it."""
        if formula in self._ids:
            return self._ids[formula]
        atom = self._ids[formula] = len(self._ids)
        match formula:
            case AnyOf(options):
                for option in options:
                    needs = self._needs(option)
                    self.rules.append(Rule(needs, (atom,), (), 0))
            case Test(variable, spans):
                self.ranges += [(atom, r) for r in [pack_test(formula, self._layout)] if r]
                self._link_test(atom, variable, spans)
            case Opaque(term):
                self.terms.append((atom, term))
                self._link_opaque(atom, term)
        return atom

    def _link_test(self, atom: int, variable: Variable, spans: Spans) -> None:
        achievers = [pair for pair in self._writers[variable] if pair[1].can_enter(spans)]
        low, high = spans[0]
        if low + variable.base > 0:
            for rule, write in achievers:
                if write.ceiling is not None:
                    self._link_if_enough(atom, rule, write.ceiling, low + variable.base)
            achievers = [pair for pair in achievers if pair[1].ceiling is None]
        if (
            len(spans) == 1
            and low >= variable.lowest
            and (high == variable.top or low == variable.lowest)
        ):
            rising = high == variable.top
            threshold = low if rising else variable.top - high
            self._link_counter(atom, variable, achievers, rising, threshold)
        else:
            self._link(atom, [rule for rule, _ in achievers])

    def _link_if_enough(self, atom: int, rule: int, ceiling: Variable, least: int) -> None:
        """Let a rule add an atom only if some candidate's attribute is at least `least`.

        The rule adds an atom that says that it has run. A free rule needs that and the test.
        """
        has_run = Opaque(Const(f"after {self._names[rule]}"))
        if has_run not in self._ids:
            self._link(self._ids.setdefault(has_run, len(self._ids)), [rule])
        enough = make_test(ceiling, union([(least - ceiling.base, ceiling.top)]))
        needs = (self._ids[has_run], *self._atoms(enough))
        self.rules.append(Rule(needs, (atom,), (), 0))

    def _link_opaque(self, atom: int, term: Term) -> None:
        match term:
            case Op(symbol, (Ref() as ref, other)) if self._is_threshold(symbol, ref, other):
                pass
            case Op(written, (other, Ref() as ref)) if self._is_threshold(written, ref, other):
                symbol = MIRRORED[written]
            case _:
                inputs = self._analysis.inputs(term)
                self._link(atom, sorted({rule for v in inputs for rule, _ in self._writers[v]}))
                return
        variable, rising = self._analysis.variable(ref), symbol in (">", ">=")
        achievers = [
            (rule, write)
            for rule, write in self._writers[variable]
            if write.change is None or _stride(write.change, rising) > 0
        ]
        self._link_counter(atom, variable, achievers, rising, other, strict=symbol in ("<", ">"))

    def _is_threshold(self, symbol: str, ref: Ref, other: Term) -> bool:
        """Return True if `ref symbol other` compares a number with a term that never changes."""
        comparable = ref.type.kind is Kind.FLOAT or ref.type.kind is other.type.kind is Kind.INT
        unchanging = not any(self._writers[v] for v in self._analysis.inputs(other))
        return symbol in ORDERINGS and comparable and unchanging

    def _link_counter(
        self,
        atom: int,
        variable: Variable,
        achievers: list[tuple[int, AnalysedEffect]],
        rising: bool,
        threshold: int | Term,
        *,
        strict: bool = False,
    ) -> None:
        """Record which rules can reach a threshold, and add a `StepCounter` for increments."""
        self._link(atom, [rule for rule, write in achievers if write.change is None])
        if not any(write.change for _, write in achievers):
            return
        # Any step toward the threshold may come first, also one that cannot itself get there.
        writers = self._writers[variable]
        steps = []
        for rule, write in writers:
            if write.change and (stride := _stride(write.change, rising)) > 0:
                steps.append((stride, self._costs[rule]))
                self.rules[rule] = self.rules[rule]._replace(
                    climbs=(*self.rules[rule].climbs, atom)
                )
        landings = [
            (low, high) if rising else (variable.top - high, variable.top - low)
            for _, write in writers
            if write.change is None
            for low, high in write.codes
            if high >= variable.lowest
        ]
        short = [
            end for near, end in landings if not isinstance(threshold, int) or near < threshold
        ]
        self.counters.append(
            StepCounter(
                atom,
                variable,
                rising,
                threshold,
                strict,
                max(short, default=0),
                max(stride for stride, _ in steps),
                min(cost for _, cost in steps),
                *min(steps, key=lambda step: Fraction(step[1], step[0])),
            )
        )

    def _link(self, atom: int, rules: list[int]) -> None:
        for rule in rules:
            needs, adds, climbs, cost = self.rules[rule]
            self.rules[rule] = Rule(needs, (*adds, atom), climbs, cost)


def _stride(change: tuple[int, int], rising: bool) -> int:
    """Return the most that a change can move a variable toward a threshold."""
    return change[1] if rising else -change[0]

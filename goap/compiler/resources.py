"""Models a task's numeric conditions as resources that its actions produce and consume.

A resource is a weighted sum of variables that some condition wants to be high enough. An upper
bound is negated, so `Load <= 5` asks for at least -5 of the resource `-Load`, and `Logs + Stones <
5` for at least -4 of `-Logs - Stones`. Weights and thresholds are integers over raw values. The
demand heuristic and the counting bound both read this model.
"""

import copy
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from typing import Final, NamedTuple, TypeAlias

from goap.compiler.actions import AnalysedAction, AnalysedEffect, DomainAnalysis, has_callback
from goap.compiler.conditions import Formula, Opaque, Test, conjuncts
from goap.compiler.relaxation import Relaxation
from goap.compiler.variables import Variable
from goap.expr.terms import ORDERINGS, Const, Op, Ref, Term
from goap.expr.values import BOOL, FLOAT, MICRO, Kind

NONE: Final = -1
"""In place of the number of a resource or a rule."""

_LARGEST_WEIGHT: Final = 2**53
_PRICE_ROUNDS: Final = 6
_PENALTY_STEPS: Final = 1000

Weights: TypeAlias = tuple[tuple[Variable, int], ...]
_Linear: TypeAlias = dict[Variable | None, Fraction]
"""The coefficient of each variable's raw value. The key None holds the constant."""


class Threshold(NamedTuple):
    """The meaning of an atom that holds when there is at least `amount` of a resource."""

    resource: int
    amount: int
    exact: bool
    """False where the rounding of floats may move the edge."""


class Flow(NamedTuple):
    """The change that one use of an action makes to one resource, such as the number of logs."""

    rule: int
    resource: int
    change: int
    """The usual change. For an assignment, the change from the lowest stock that is usual."""
    most: int
    """An upper bound on the change. If negative, it is the exact change, and `needed` is set."""
    needed: int | None
    """The stock that the action requires."""
    level: int | None = None
    """The stock that an assignment leaves."""
    computed: Term | None = None
    """Gives the change from the state, in place of `change`."""
    source: int = NONE
    """A resource that the action empties into this one, as in `Stored += Held, Held = 0`."""
    rate: float = 0.0
    """The gain for each unit of `source`."""
    unknown: bool = False
    """The change depends on a callable."""

    @property
    def may_produce(self) -> bool:
        varies = self.computed is not None or self.source != NONE or self.unknown
        return self.most > 0 and (varies or self.change > 0)


class EnumCombination(NamedTuple):
    """Values of several enums that an action needs at once, such as a place and a tool in hand.

    An enum has one value at a time, so each such combination takes a switch of its own.
    """

    number: int
    """Rules that need the same combination share it."""
    atoms: tuple[int, ...]
    """Empty if the action needs fewer than two such values."""
    cost: int
    """The cost of setting the one enum value that is the most expensive to set."""


class Resources:
    """A task's numbers, modelled as resources that actions produce and consume, for heuristics.

    Rules (actions) and atoms (conditions) are numbered as in the `Relaxation`.

    Resources are numbered in the order in which a shortage is best met: those with one producer
    first, since that leaves no choice, and then by their distance from the goal.
    """

    def __init__(
        self, analysis: DomainAnalysis, actions: Sequence[AnalysedAction], relaxation: Relaxation
    ) -> None:
        self._analysis, self._actions, self._rules = analysis, actions, relaxation.rules
        self._writers: dict[Variable, list[tuple[int, AnalysedEffect]]] = defaultdict(list)
        for rule, action in enumerate(actions):
            for write in action.writes:
                self._writers[write.variable].append((rule, write))
        formulas = relaxation.atom_formulas()
        self.achievers = relaxation.rules_by_effect()
        """By atom, the rules that add it."""
        found = {
            atom: inequality
            for atom in self._atoms_from_goal(relaxation.goal)
            if (inequality := self._inequality(formulas[atom]))
        }
        in_order = self._with_sources([weights for weights, _, _ in found.values()])
        self.weights = sorted(in_order, key=lambda weights: self._count_producers(weights) > 1)
        self._numbers = {weights: number for number, weights in enumerate(self.weights)}
        self.thresholds = {
            atom: Threshold(self._numbers[weights], amount, exact)
            for atom, (weights, amount, exact) in found.items()
        }
        self.flows: list[list[Flow]] = [[] for _ in self._rules]
        """By rule."""
        self.producers: list[list[Flow]] = []
        """By resource."""
        for resource in range(len(self.weights)):
            flows = self._flows_of(resource)
            self.producers.append([flow for flow in flows if flow.may_produce])
            for flow in flows:
                self.flows[flow.rule].append(flow)
        self.rule_costs = [max(action.least_cost, analysis.min_cost) for action in actions]
        """By rule, the least cost of one use."""
        self.rule_costs += [0] * (len(self._rules) - len(actions))
        self.input_costs = self._price_inputs()
        """By rule, a rough cost of producing what one use consumes."""
        self.single_use = [self._is_single_use(rule, formulas) for rule in range(len(self._rules))]
        combinations = [self._combination_atoms(rule.needs, formulas) for rule in self._rules]
        numbers = {atoms: number for number, atoms in enumerate(dict.fromkeys(combinations))}
        self.combinations = [
            EnumCombination(numbers[atoms], atoms, self._switch_cost(atoms))
            for atoms in combinations
        ]
        """By rule."""
        self.costs = [action.cost_estimate for action in actions]
        """By action, a cost that depends on the state and that an estimate may evaluate."""
        self.travel_costs = dict(self._travel_costs())
        """For each action whose cost depends on where it starts, the least that arriving costs."""
        self.penalty = float(_PENALTY_STEPS * max(self.rule_costs))
        """The cost that an estimate gives a shortage which nothing can meet."""
        self.needs_own_step = list(map(_names_one_target, formulas))
        """By atom: whether it needs a step of its own, as one walk reaches only one place."""

    def with_unit_costs(self) -> "Resources":
        """Return a copy in which every action costs 1, so that an estimate counts steps."""
        unit, actions = copy.copy(self), len(self._actions)
        unit.rule_costs = [MICRO * (rule < actions) for rule in range(len(self._rules))]
        unit.input_costs = unit._price_inputs()
        unit.combinations = [each._replace(cost=MICRO) for each in self.combinations]
        unit.costs, unit.travel_costs = [None] * actions, {}
        unit.penalty = float(_PENALTY_STEPS * MICRO)
        return unit

    def _atoms_from_goal(self, goal: int) -> list[int]:
        """Return all atoms: first those that the goal depends on, nearest first."""
        atoms, seen = [goal], {goal}
        for atom in atoms:
            for rule in self.achievers[atom]:
                fresh = [need for need in self._rules[rule].needs if need not in seen]
                seen.update(fresh)
                atoms += fresh
        return atoms + [atom for atom in range(len(self.achievers)) if atom not in seen]

    def _with_sources(self, resources: list[Weights]) -> list[Weights]:
        """Add each variable that an action empties into a resource, as a resource of its own."""
        resources = list(dict.fromkeys(resources))
        for weights in resources:
            for variable, weight in weights:
                for rule, write in self._writers[variable]:
                    transfer = self._transfer(self._actions[rule], write.estimate or write, weight)
                    if transfer and transfer[0] not in resources:
                        resources.append(transfer[0])
        return resources

    def _inequality(self, formula: Formula | None) -> tuple[Weights, int, bool] | None:
        """Return (weights, amount, exact) if `formula` means that a weighted sum is >= amount."""
        weights: Weights
        match formula:
            case Test(variable, ((low, high),)) if variable.fact.type.numeric:
                exact = not variable.fact.type.optional
                if high == variable.top and low >= variable.lowest:
                    weights, amount = ((variable, 1),), low + variable.base
                elif low == variable.lowest:
                    weights, amount = ((variable, -1),), -high - variable.base
                else:
                    return None
            case Test(variable, ((code, _),)) if self._is_used_up(variable, code):
                return ((variable, 1 if code else -1),), code, True
            case Opaque(term) if scaled := self._scaled_inequality(term):
                weights, amount = scaled
                exact = all(_is_whole(variable) for variable, _ in weights) and _has_no_float(term)
            case _:
                return None
        writes = (write for variable, _ in weights for _, write in self._writers[variable])
        return (weights, amount, exact) if any(w.constant is None for w in writes) else None

    def _is_used_up(self, variable: Variable, code: int) -> bool:
        """Return True if a repeatable action uses up this value of a bool, and another restores it.

        `HasWood` is one, if `Deliver` requires it, clears it and adds to `Delivered`.
        """
        writers = self._writers[variable]
        return (
            variable.fact.type == BOOL
            and all(write.constant is not None for _, write in writers)
            and any(write.constant == code for _, write in writers)
            and any(
                write.constant != code
                and _codes_before(self._actions[rule], variable) == (code, code)
                and any((each.estimate or each).change for each in self._actions[rule].writes)
                for rule, write in writers
            )
        )

    def _scaled_inequality(self, term: Term) -> tuple[Weights, int] | None:
        """Rewrite a linear comparison as `weights · variables >= amount`, in integers."""
        negated = isinstance(term, Op) and term.operator == "not"
        comparison = term.args[0] if isinstance(term, Op) and negated else term
        if not isinstance(comparison, Op) or comparison.operator not in ORDERINGS:
            return None
        rising = comparison.operator.startswith(">") != negated
        strict = (comparison.operator in ("<", ">")) != negated
        form = self._linear(Op("-", comparison.args if rising else comparison.args[::-1]))
        factors = {variable: c for variable, c in (form or {}).items() if variable and c}
        if form is None or not factors:
            return None
        scale = Fraction(
            math.lcm(*(c.denominator for c in factors.values())),
            math.gcd(*(c.numerator for c in factors.values())),
        )
        edge = -form.get(None, Fraction()) * scale
        if max(abs(edge), *(abs(c * scale) for c in factors.values())) > _LARGEST_WEIGHT:
            return None
        ordered = sorted(factors, key=lambda variable: (variable.index, variable.at_start))
        weights = tuple((variable, int(factors[variable] * scale)) for variable in ordered)
        return weights, math.floor(edge) + 1 if strict else math.ceil(edge)

    def _linear(self, term: Term) -> _Linear | None:
        """Return the coefficients of a term; None if it is not linear."""
        match term:
            case Const(int() | float() as value) if math.isfinite(value):
                return {None: Fraction(str(value + 0))}
            case Ref() if term.type.numeric:
                variable = self._analysis.variable(term)
                return {variable: Fraction(1, _raw_scale(variable))}
            case Op("neg", (inner,)):
                return self._linear(Op("-", (Const(0), inner)))
            case Op("+" | "-" | "*" | "/" as operator, (first, second)):
                left, right = self._linear(first), self._linear(second)
                return None if left is None or right is None else _combine(operator, left, right)
        return None

    def _count_producers(self, weights: Weights) -> int:
        return len(
            {
                rule
                for variable, weight in weights
                for rule, write in self._writers[variable]
                if _greatest_change(self._actions[rule], write, weight) > 0
            }
        )

    def _flows_of(self, resource: int) -> list[Flow]:
        writes: dict[int, list[tuple[AnalysedEffect, int]]] = defaultdict(list)
        for variable, weight in self.weights[resource]:
            for rule, write in self._writers[variable]:
                writes[rule].append((write, weight))
        flows = [self._flow(rule, resource, writes[rule]) for rule in sorted(writes)]
        leftovers = [f.needed + f.change for f in flows if f.needed is not None and f.change < 0]
        lowest = min(leftovers or (t.amount - 1 for t in self._thresholds_on(resource)), default=0)
        return [
            flow if flow.level is None else self._assignment(flow, writes[flow.rule], lowest)
            for flow in flows
        ]

    def _assignment(
        self, flow: Flow, writes: list[tuple[AnalysedEffect, int]], lowest: int
    ) -> Flow:
        """Return an assignment's flow with its usual change, counted from the amount `lowest`.

        If the resource has other variables, as `Capacity - Load` has beside `Load = 0`, the change
        depends on their values.
        """
        written, level = {write.variable for write, _ in writes}, flow.level or 0
        others = [pair for pair in self.weights[flow.resource] if pair[0] not in written]
        terms = [_weighted(variable.ref, variable, weight) for variable, weight in others]
        terms += [flow.computed] if flow.computed else ()
        if terms:
            computed = _sum([Const(float(level - lowest), type=FLOAT), *terms])
            return flow._replace(level=None, computed=computed)
        uses_up = flow.needed is not None and level < flow.needed
        change = level - (flow.needed or 0) if uses_up else max(level - lowest, 0)
        return flow._replace(change=change)

    def _thresholds_on(self, resource: int) -> Iterator[Threshold]:
        return (each for each in self.thresholds.values() if each.resource == resource)

    def _flow(self, rule: int, resource: int, writes: list[tuple[AnalysedEffect, int]]) -> Flow:
        """Describe what one action's effects do to one resource."""
        action = self._actions[rule]
        required = filter(None, map(self.thresholds.get, self._rules[rule].needs))
        guard = max((each for each in required if each.resource == resource), default=None)
        needed = guard.amount if guard else None
        most = sum(_greatest_change(action, write, weight) for write, weight in writes)
        if len(writes) == 1 and (value := self._assumed_value(writes[0][0])) is not None:
            computed = _weighted(value, writes[0][0].variable, writes[0][1])
            return Flow(rule, resource, 0, max(most, 0), needed, level=0, computed=computed)
        if any(write.estimate for write, _ in writes):
            assumed = [(write.estimate or write, weight) for write, weight in writes]
            return self._flow(rule, resource, assumed)._replace(most=max(most, 0))
        if all(write.step is not None for write, _ in writes):
            change = sum((write.step or 0) * weight for write, weight in writes)
            certain = guard and guard.exact and not any(_may_clamp(action, w) for w, _ in writes)
            return Flow(rule, resource, change, change if certain else max(most, 0), needed)
        flow = Flow(rule, resource, 0, max(most, 0), needed)
        if all(write.constant is not None for write, _ in writes):
            level = sum(weight * ((w.constant or 0) + w.variable.base) for w, weight in writes)
            return flow._replace(level=level)
        if any(has_callback(write.result) for write, _ in writes):
            return flow._replace(unknown=True)
        if len(writes) == 1 and (transfer := self._transfer(action, *writes[0])):
            return flow._replace(source=self._numbers[transfer[0]], rate=transfer[1])
        return flow._replace(computed=_sum([_change_term(*each) for each in writes]))

    def _assumed_value(self, write: AnalysedEffect) -> Term | None:
        """Return the typical attribute value that heuristics assume an effect assigns, or None."""
        value = write.estimate.result if write.estimate else None
        is_typical = isinstance(value, Ref) and not self._writers[self._analysis.variable(value)]
        return value if is_typical else None

    def _transfer(
        self, action: AnalysedAction, write: AnalysedEffect, weight: int
    ) -> tuple[Weights, float] | None:
        """Return (source resource, gain per unit) for effects like `Stored += Held, Held = 0`."""
        if write.constant is not None or write.step is not None:
            return None
        form = self._linear(write.result) or {}
        own = Fraction(1, _raw_scale(write.variable))
        others = [v for v in form if v is not None and v is not write.variable]
        if form.get(write.variable) != own or len(others) != 1:
            return None
        rate = form[others[0]] / own * weight
        emptied = any(w.variable is others[0] and w.step is None for w in action.writes)
        return (((others[0], 1),), float(rate)) if emptied and rate > 0 else None

    def _price_inputs(self) -> list[float]:
        """Estimate, for each rule, the cost of producing what one use of it consumes."""
        inputs: list[list[tuple[int, float]]] = []
        for flows in self.flows:
            # Eating uses hunger up, but nobody pays to become hungry.
            produced = {_negated(self.weights[flow.resource]) for flow in flows if flow.may_produce}
            used = (flow for flow in flows if flow.needed is not None and flow.change < 0)
            inputs.append(
                [
                    (f.resource, float(-f.change))
                    for f in used
                    if self.weights[f.resource] not in produced
                ]
            )
        costs = [0.0] * len(self._rules)
        for _ in range(_PRICE_ROUNDS):
            prices = [
                min(
                    (
                        (self.rule_costs[f.rule] + costs[f.rule]) / f.change
                        for f in flows
                        if f.change
                    ),
                    default=0.0,
                )
                for flows in self.producers
            ]
            costs = [math.fsum(prices[r] * amount for r, amount in used) for used in inputs]
        return costs

    def _is_single_use(self, rule: int, formulas: list[Formula | None]) -> bool:
        """Return True if the action falsifies one of its own preconditions for good."""
        writes = self._actions[rule].writes if rule < len(self._actions) else ()
        constants = {write.variable: write.constant for write in writes}
        return any(
            isinstance(test := formulas[atom], Test)
            and not self.achievers[atom]
            and (code := constants.get(test.variable)) is not None
            and not any(low <= code <= high for low, high in test.spans)
            for atom in self._rules[rule].needs
        )

    def _combination_atoms(
        self, needs: tuple[int, ...], formulas: list[Formula | None]
    ) -> tuple[int, ...]:
        """Return the atoms in `needs` that each require one enum value; empty if fewer than two."""
        atoms = tuple(
            atom
            for atom in needs
            if isinstance(test := formulas[atom], Test)
            and test.variable.value_names
            and test.spans[0][0] == test.spans[-1][1]
            and self.achievers[atom]
        )
        return atoms if len(atoms) > 1 else ()

    def _switch_cost(self, atoms: tuple[int, ...]) -> int:
        costs = (min(self._rules[rule].cost for rule in self.achievers[atom]) for atom in atoms)
        return max(costs, default=0)

    def _travel_costs(self) -> Iterator[tuple[int, int]]:
        """Yield (rule, least cost of arriving) for each action that moves the agent.

        Such an action has a cost that reads a fact which it assigns, or is one of several roads to
        the same value of an enum.
        """
        for rule, action in enumerate(self._actions):
            assigned = {write.variable for write in action.writes if write.change is None}
            cost = action.cost_estimate
            if cost and assigned.intersection(self._analysis.inputs(cost)):
                yield rule, self.rule_costs[rule]
        for variable, writers in self._writers.items():
            roads: dict[int, list[int]] = defaultdict(list)
            for rule, write in writers if variable.value_names else ():
                low, high = _codes_before(self._actions[rule], variable)
                if write.constant is not None and low == high and not self._actions[rule].cost:
                    roads[write.constant].append(rule)
            for rules in (rules for rules in roads.values() if len(rules) > 1):
                least = min(self._rules[rule].cost for rule in rules)
                yield from ((rule, least) for rule in rules)


def _names_one_target(formula: Formula | None) -> bool:
    """Return True if `formula` says that a target fact has one particular value."""
    match formula:
        case Test(variable, ((low, high),)):
            return variable.fact.type.kind is Kind.TARGET and low == high > 0
        case Opaque(Op("==", (first, _))):
            return first.type.kind is Kind.TARGET
    return False


def _combine(operator: str, left: _Linear, right: _Linear) -> _Linear | None:
    if operator in ("+", "-"):
        sign, zero = 1 if operator == "+" else -1, Fraction()
        return {key: left.get(key, zero) + sign * right.get(key, zero) for key in left | right}
    if operator == "*" and set(left) == {None}:
        left, right = right, left
    if set(right) != {None} or not right[None]:
        return None
    factor = right[None] if operator == "*" else 1 / right[None]
    return {key: coefficient * factor for key, coefficient in left.items()}


def _negated(weights: Weights) -> Weights:
    return tuple((variable, -weight) for variable, weight in weights)


def _raw_scale(variable: Variable) -> int:
    return MICRO if variable.fact.type.kind is Kind.FLOAT else 1


def _is_whole(variable: Variable) -> bool:
    return variable.fact.type.kind is Kind.INT and not variable.fact.type.optional


def _has_no_float(term: Term) -> bool:
    args = term.args if isinstance(term, Op) else ()
    return term.type.kind is not Kind.FLOAT and all(map(_has_no_float, args))


def _change_term(write: AnalysedEffect, weight: int) -> Term:
    """Return a term for what `write` adds to a resource, before any clamp."""
    difference = Op("-", (write.result, write.variable.fact.ref), type=write.variable.fact.type)
    return _weighted(difference, write.variable, weight)


def _weighted(term: Term, variable: Variable, weight: int) -> Term:
    """Return `term`, which is in the units of `variable`, in the units of a resource."""
    return Op("*", (term, Const(float(weight * _raw_scale(variable)), type=FLOAT)), type=FLOAT)


def _sum(terms: list[Term]) -> Term:
    return reduce(lambda total, term: Op("+", (total, term), type=FLOAT), terms)


def _codes_before(action: AnalysedAction, variable: Variable) -> tuple[int, int]:
    """Return the least and the greatest encoded value of `variable` with which `action` can run."""
    for part in conjuncts(action.formula):
        if isinstance(part, Test) and part.variable is variable:
            return part.spans[0][0], part.spans[-1][1]
    return 0, variable.top


def _may_clamp(action: AnalysedAction, write: AnalysedEffect) -> bool:
    low, high = _codes_before(action, write.variable)
    step = write.step or 0
    return (
        write.clamped
        and not write.variable.lowest <= low + step <= high + step <= write.variable.top
    )


def _greatest_change(action: AnalysedAction, write: AnalysedEffect, weight: int) -> int:
    """Return an upper bound, never below 0, on what `write` adds to a resource."""
    if write.change is not None:
        return max(0, *(end * weight for end in write.change))
    if not write.codes:
        return 0
    low, high = _codes_before(action, write.variable)
    ends = write.codes[-1][1] - low, write.codes[0][0] - high
    return max(0, *(end * weight for end in ends))

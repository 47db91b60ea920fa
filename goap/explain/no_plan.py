"""Why no plan?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Final

from goap.compiler.conditions import Test, atoms
from goap.compiler.variables import Variable
from goap.explain.obstacles import Obstacle, obstacle_to
from goap.explain.probe import Probe
from goap.expr.printer import to_source
from goap.expr.terms import Term, reads
from goap.expr.values import Kind, Value, format_value
from goap.model.state import State
from goap.search.heuristics.table import Heuristic
from goap.search.result import Plan, Status, fold_steps, format_steps
from goap.search.trace import Trace

# MERGED: The smallest changes to the start state that would give a plan. Each is confirmed by a sea
# MERGED: Every value of a bool or an enum is tried. For a number, the values tried are those on eit
# MERGED: of each constant that it is compared with, those some steps short of them, and its bounds.

MOST_FACTS: Final = 3
MOST_FIXES: Final = 12
_STEP_COUNTS: Final = (*range(1, 17), 32, 64, 128, 256)
_MOST_SEARCHES: Final = 3000
_TOTAL_WORK: Final = 1_000_000
"""Expansions of all searches, times the number of actions that each tries, or at least 10."""
_EXPANSIONS_EACH: Final = 10_000
_PROOF_EXPANSIONS: Final = 500
"""A search that stops at a limit also tries to prove its goal out of reach. That counts as this."""


@dataclass(frozen=True, slots=True)
class StateFix:
    changes: dict[str, Value]
    plan: Plan
    """The first that was found, which may not be the cheapest."""
    is_trivial: bool
    """It simply makes true something that the goal wants."""

    def __str__(self) -> str:
        return ", ".join(f"{name} = {format_value(value)}" for name, value in self.changes.items())


def smallest_fixes(case: Probe) -> list[StateFix]:
    """Fewest facts first, those that merely grant the goal last among their size.

    No fix changes all the facts that a smaller one does. Larger ones are sought only while every
    fix so far merely grants the goal, and the effort is bounded, so the list may be incomplete.
    """
    options = _values_to_try(case)
    probe = case.with_at_most(_EXPANSIONS_EACH).with_first_plan()
    fixes: list[StateFix] = []
    searches = expansions = 0
    most_expansions = _TOTAL_WORK // max(len(case.task.enabled), 10)
    for size in range(1, MOST_FACTS + 1):
        for changes in _changes(options, size, fixes):
            searches += 1
            if searches > _MOST_SEARCHES or expansions > most_expansions:
                break
            state = case.state.replace(changes, case.context)
            plan = replace(probe, state=state).plan
            at_limit = plan.status in (Status.EXPANSION_LIMIT, Status.DEPTH_LIMIT)
            expansions += plan.expanded + (_PROOF_EXPANSIONS if at_limit else 0)
            if plan:
                unmet = case.state.unmet(case.wants, case.context)
                grants = any(state.holds([term], case.context) for term in unmet)
                fixes.append(StateFix(changes, plan, grants))
        if not all(fix.is_trivial for fix in fixes):
            break
    fixes.sort(key=lambda fix: (len(fix.changes), fix.is_trivial, fix.plan.cost))
    return fixes[:MOST_FIXES]


def _changes(
    options: dict[str, list[Value]], size: int, found: list[StateFix]
) -> Iterator[dict[str, Value]]:
    """Each way to change `size` facts, until `found`, which grows meanwhile, covers those facts."""
    for names in combinations(options, size):
        for values in product(*(options[name] for name in names)):
            if any(fix.changes.keys() <= set(names) and _says_enough(fix, size) for fix in found):
                break
            yield dict(zip(names, values, strict=True))


def _says_enough(fix: StateFix, size: int) -> bool:
    """Other values for the same facts are worth trying only if this one grants part of the goal."""
    return len(fix.changes) < size or not (fix.is_trivial and fix.plan.steps)


def _values_to_try(case: Probe) -> dict[str, list[Value]]:
    """For each fact that matters and can be set, its other values, the nearest first."""
    task, schema = case.task, case.domain.schema
    analysis = task.analysis
    names = {variable.fact.name for variable in task.variables}
    conditions = [*task.conditions, *(c for move in task.enabled_actions for c in move.conditions)]
    for name, belief in reversed(schema.beliefs.items()):
        if name in names:
            names.update(reads(belief))
            conditions += analysis.conditions([belief])
    edges: dict[str, set[int]] = {name: set() for name in schema.index if name in names}
    for test in (a for c in conditions for a in atoms(c.formula) if isinstance(a, Test)):
        inner = range(test.variable.lowest + 1, test.variable.top + 1)
        starts = (code for low, high in test.spans for code in (low, high + 1) if code in inner)
        ends = (code for start in starts for code in (start - 1, start))
        edges.get(test.variable.fact.name, set()).update(ends)
    writes = (write for move in task.enabled_actions for write in move.writes)
    steps = {(write.variable.fact.name, write.step) for write in writes if write.step}
    short = [
        (name, [code - count * step for code in edges.get(name, ()) for count in _STEP_COUNTS])
        for name, step in steps
    ]
    for name, codes in short:
        edges.get(name, set()).update(codes)
    return {
        name: _other_values(analysis.variable(schema.fact(name).ref), codes, case.state[name])
        for name, codes in edges.items()
        if name not in schema.beliefs
    }


def _other_values(variable: Variable, edges: set[int], current: Value) -> list[Value]:
    fact = variable.fact
    nones: list[Value] = [None] if fact.type.optional else []
    if not fact.type.numeric:
        values = [*((False, True) if fact.type.kind is Kind.BOOL else variable.value_names), *nones]
        return [value for value in values if value != current]
    inner = (
        code
        for code in (*edges, *map(variable.encode, (0, 1)))
        if variable.lowest < code < variable.top
    )
    bounds = (bound for bound in (fact.min, fact.max) if bound is not None)
    here = variable.encode(current or 0)
    codes = sorted(
        {*inner, *map(variable.encode, bounds)}, key=lambda code: (abs(code - here), code)
    )
    return [value for value in (*map(variable.decode, codes), *nones) if value != current]


_NODES_LOOKED_AT: Final = 2000
_RAISE: Final = 10
_MOST_EXPANSIONS: Final = 400_000
_ANY_DEPTH: Final = 2**30
_MANY_VALUES: Final = 12
_MOST_STEPS_SHOWN: Final = 8


@dataclass(frozen=True, slots=True)
class ClosestState:
    """Of the states nearest the start, one that leaves the fewest wanted conditions unmet."""

    steps: tuple[str, ...]
    state: State
    unmet: tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class LimitReached:
    limit: str
    value: int
    plan_with_higher_limit: Plan
    """The first plan with no depth cap and ten times the expansions, up to 400,000."""
    growing_fact: str | None
    """The number that took the most values along the last path searched, if they were many."""


@dataclass(frozen=True, slots=True)
class NoPlan:
    obstacle: Obstacle | None
    closest: ClosestState
    fixes: tuple[StateFix, ...]
    limit_reached: LimitReached | None
    """If a limit ended the search."""

    def lines(self) -> Iterator[str]:
        if self.limit_reached:
            yield from describe_limit(self.limit_reached)
        if self.obstacle:
            yield from self.obstacle.lines()
        where = (
            f"after {format_steps(self.closest.steps)}" if self.closest.steps else "at the start"
        )
        yield f"Closest: {where}, still wanting {', '.join(map(to_source, self.closest.unmet))}."
        if self.fixes:
            yield "There would be a plan from a start with:"
        for fix in self.fixes:
            long = len(fold_steps(fix.plan.steps)) > _MOST_STEPS_SHOWN
            summary = f"{len(fix.plan.steps):,} steps ({fix.plan.cost_text})"
            yield f"  {fix}: {summary if long else fix.plan}"


def why_no_plan(case: Probe) -> NoPlan:
    """For a case whose search found none."""
    proved = case.plan.status is Status.UNREACHABLE
    shortfall = None if proved else _shortfall(case)
    hopeless = shortfall is None or shortfall.plan_with_higher_limit.status is Status.UNREACHABLE
    obstacle = obstacle_to(case, case.wants) if hopeless else None
    return NoPlan(obstacle, _closest(case), tuple(smallest_fixes(case)), shortfall)


def _closest(case: Probe) -> ClosestState:
    """Counting unmet conditions never calls a state a dead end, so this search goes on."""
    options = replace(case.options, heuristic=Heuristic.COUNT, backward=False)
    search = replace(case, options=options).with_limits(_NODES_LOOKED_AT).search
    search.run()
    trace = search.trace
    columns = trace.columns()
    short = (node for node in range(len(columns.h)) if columns.h[node])
    node = min(short, key=lambda node: (columns.h[node], columns.g[node]))
    steps = tuple(filter(None, (step.action for step in trace.path(node))))
    state = trace.state(node)
    return ClosestState(steps, state, tuple(state.unmet(case.wants, trace.context)))


def _shortfall(case: Probe) -> LimitReached:
    limits = case.search.options.limits
    expansions = limits.max_expansions or 0
    more = max(min(_RAISE * expansions, _MOST_EXPANSIONS), expansions, _NODES_LOOKED_AT)
    raised = case.with_limits(more, limits.max_depth if limits.max_depth is None else _ANY_DEPTH)
    raised = raised.with_first_plan()
    by_depth = case.plan.status is Status.DEPTH_LIMIT
    limit, value = ("max_depth", limits.max_depth) if by_depth else ("max_expansions", expansions)
    growing = None if raised.plan else _growing(raised.search.trace)
    return LimitReached(limit, value or 0, raised.plan, growing)


def _growing(trace: Trace) -> str | None:
    if trace.backward:
        return None
    layout = trace.task.layout
    path: list[object] = []
    node = len(trace) - 1
    while node and len(path) < _NODES_LOOKED_AT:
        path.append(trace.kernel.state(node))
        node = trace.node(node).parent or 0
    counts = {
        variable.fact.name: len(
            {layout.code(state, variable) for state in path if isinstance(state, int)}
        )
        for variable in trace.task.variables
        if variable.fact.type.numeric
    }
    name = max(counts, key=counts.__getitem__, default=None)
    return name if name is not None and counts[name] >= _MANY_VALUES else None


def describe_limit(shortfall: LimitReached) -> Iterator[str]:
    plan = shortfall.plan_with_higher_limit
    if plan:
        found = f"{len(plan.steps):,} steps ({plan.cost_text}), in {plan.expanded:,} expansions"
        advice = f"Raising it helps: there is a plan of {found}."
    elif plan.status is Status.UNREACHABLE:
        advice = "Raising it would not help: the goal is out of reach."
    else:
        advice = f"There is still no plan after {plan.expanded:,} expansions."
    yield f"The search stopped at {shortfall.limit} = {shortfall.value:,}. {advice}"
    if shortfall.growing_fact:
        yield f"{shortfall.growing_fact} kept growing; a min and a max on it would bound the search."

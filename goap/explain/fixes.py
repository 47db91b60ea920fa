"""The smallest changes to the start state that would give a plan. Each is confirmed by a search.

Every value of a bool or an enum is tried. For a number, the values tried are those on either side
of each constant that it is compared with, those some steps short of them, and its bounds.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Final

from goap.compiler.conditions import Test, atoms
from goap.compiler.variables import Variable
from goap.explain.case import Case
from goap.model.terms import reads
from goap.model.values import Kind, Value, show
from goap.search.result import Plan, Status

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
class Fix:
    changes: dict[str, Value]
    plan: Plan
    """The first that was found, which may not be the cheapest."""
    grants: bool
    """It simply makes true something that the goal wants."""

    def __str__(self) -> str:
        return ", ".join(f"{name} = {show(value)}" for name, value in self.changes.items())


def smallest_fixes(case: Case) -> list[Fix]:
    """Fewest facts first, those that merely grant the goal last among their size.

    No fix changes all the facts that a smaller one does. Larger ones are sought only while every
    fix so far merely grants the goal, and the effort is bounded, so the list may be incomplete.
    """
    options = _values_to_try(case)
    probe = case.at_most(_EXPANSIONS_EACH).first_plan_only()
    fixes: list[Fix] = []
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
                fixes.append(Fix(changes, plan, grants))
        if not all(fix.grants for fix in fixes):
            break
    fixes.sort(key=lambda fix: (len(fix.changes), fix.grants, fix.plan.cost))
    return fixes[:MOST_FIXES]


def _changes(
    options: dict[str, list[Value]], size: int, found: list[Fix]
) -> Iterator[dict[str, Value]]:
    """Each way to change `size` facts, until `found`, which grows meanwhile, covers those facts."""
    for names in combinations(options, size):
        for values in product(*(options[name] for name in names)):
            if any(fix.changes.keys() <= set(names) and _says_enough(fix, size) for fix in found):
                break
            yield dict(zip(names, values, strict=True))


def _says_enough(fix: Fix, size: int) -> bool:
    """Other values for the same facts are worth trying only if this one grants part of the goal."""
    return len(fix.changes) < size or not (fix.grants and fix.plan.steps)


def _values_to_try(case: Case) -> dict[str, list[Value]]:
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
        values = [*((False, True) if fact.type.kind is Kind.BOOL else variable.words), *nones]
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

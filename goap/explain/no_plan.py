"""Why no plan?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Final

from goap.explain.case import Case
from goap.explain.fixes import Fix, smallest_fixes
from goap.explain.obstacles import Obstacle, obstacle_to
from goap.model.printer import text
from goap.model.state import State
from goap.model.terms import Term
from goap.search.heuristics.table import Heuristic
from goap.search.result import Plan, Status, fold_steps, format_steps
from goap.search.trace import Trace

_NODES_LOOKED_AT: Final = 2000
_RAISE: Final = 10
_MOST_EXPANSIONS: Final = 400_000
_ANY_DEPTH: Final = 2**30
_MANY_VALUES: Final = 12
_MOST_STEPS_SHOWN: Final = 8


@dataclass(frozen=True, slots=True)
class Closest:
    """Of the states nearest the start, one that leaves the fewest wanted conditions unmet."""

    steps: tuple[str, ...]
    state: State
    unmet: tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class Shortfall:
    limit: str
    value: int
    with_more: Plan
    """The first plan with no depth cap and ten times the expansions, up to 400,000."""
    growing: str | None
    """The number that took the most values along the last path searched, if they were many."""


@dataclass(frozen=True, slots=True)
class NoPlan:
    obstacle: Obstacle | None
    closest: Closest
    fixes: tuple[Fix, ...]
    shortfall: Shortfall | None
    """If a limit ended the search."""

    def lines(self) -> Iterator[str]:
        if self.shortfall:
            yield from say_shortfall(self.shortfall)
        if self.obstacle:
            yield from self.obstacle.lines()
        where = (
            f"after {format_steps(self.closest.steps)}" if self.closest.steps else "at the start"
        )
        yield f"Closest: {where}, still wanting {', '.join(map(text, self.closest.unmet))}."
        if self.fixes:
            yield "There would be a plan from a start with:"
        for fix in self.fixes:
            long = len(fold_steps(fix.plan.steps)) > _MOST_STEPS_SHOWN
            summary = f"{len(fix.plan.steps):,} steps ({fix.plan.cost_text})"
            yield f"  {fix}: {summary if long else fix.plan}"


def why_no_plan(case: Case) -> NoPlan:
    """For a case whose search found none."""
    proved = case.plan.status is Status.UNREACHABLE
    shortfall = None if proved else _shortfall(case)
    hopeless = shortfall is None or shortfall.with_more.status is Status.UNREACHABLE
    obstacle = obstacle_to(case, case.wants) if hopeless else None
    return NoPlan(obstacle, _closest(case), tuple(smallest_fixes(case)), shortfall)


def _closest(case: Case) -> Closest:
    """Counting unmet conditions never calls a state a dead end, so this search goes on."""
    options = replace(case.options, heuristic=Heuristic.COUNT, backward=False)
    search = replace(case, options=options).limited(_NODES_LOOKED_AT).search
    search.run()
    trace = search.trace
    columns = trace.columns()
    short = (node for node in range(len(columns.h)) if columns.h[node])
    node = min(short, key=lambda node: (columns.h[node], columns.g[node]))
    steps = tuple(filter(None, (step.action for step in trace.path(node))))
    state = trace.state(node)
    return Closest(steps, state, tuple(state.unmet(case.wants, trace.context)))


def _shortfall(case: Case) -> Shortfall:
    limits = case.search.options.limits
    expansions = limits.max_expansions or 0
    more = max(min(_RAISE * expansions, _MOST_EXPANSIONS), expansions, _NODES_LOOKED_AT)
    raised = case.limited(more, limits.max_depth if limits.max_depth is None else _ANY_DEPTH)
    raised = raised.first_plan_only()
    by_depth = case.plan.status is Status.DEPTH_LIMIT
    limit, value = ("max_depth", limits.max_depth) if by_depth else ("max_expansions", expansions)
    growing = None if raised.plan else _growing(raised.search.trace)
    return Shortfall(limit, value or 0, raised.plan, growing)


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


def say_shortfall(shortfall: Shortfall) -> Iterator[str]:
    plan = shortfall.with_more
    if plan:
        found = f"{len(plan.steps):,} steps ({plan.cost_text}), in {plan.expanded:,} expansions"
        advice = f"Raising it helps: there is a plan of {found}."
    elif plan.status is Status.UNREACHABLE:
        advice = "Raising it would not help: the goal is out of reach."
    else:
        advice = f"There is still no plan after {plan.expanded:,} expansions."
    yield f"The search stopped at {shortfall.limit} = {shortfall.value:,}. {advice}"
    if shortfall.growing:
        yield f"{shortfall.growing} kept growing; a min and a max on it would bound the search."

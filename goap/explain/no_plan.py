"""Explains why a goal has no plan, and finds the smallest changes to the state that give one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Final, cast

from goap.compiler.conditions import Test, atoms
from goap.compiler.variables import Variable
from goap.explain.limits import may_lack_candidates
from goap.explain.obstacles import Obstacle, obstacle_to_goal
from goap.explain.probe import ANY_DEPTH, Probe
from goap.expr.printer import to_source
from goap.expr.terms import Term, reads
from goap.expr.values import MAX_FLOAT, MICRO, Kind, Value, format_value, to_micro
from goap.model.state import State
from goap.search.heuristics.table import Heuristic
from goap.search.kernel import MAX_TOTAL
from goap.search.result import Plan, Status, fold_steps, format_steps
from goap.search.trace import Trace

_MAX_NODES_READ: Final = 2000
_LIMIT_FACTOR: Final = 10
_MAX_RAISED_EXPANSIONS: Final = 400_000
_MANY_VALUES: Final = 12
_MAX_STEPS_SHOWN: Final = 8

_MAX_FACTS_PER_FIX: Final = 3
_MAX_FIXES: Final = 12
_STEP_COUNTS: Final = (*range(1, 17), 32, 64, 128, 256)
_MAX_FIX_SEARCHES: Final = 3000
_MAX_FIX_WORK: Final = 1_000_000
"""The expansions of all searches for fixes, times the number of actions (at least 10)."""
_EXPANSIONS_PER_FIX: Final = 10_000
_MOST_TRIED: Final = 50
"""About the most candidates that one expansion tries. Each counts as an action."""
_TARGETS_PER_ACTION: Final = 4
_PROOF_EXPANSIONS: Final = 500
"""The work, in expansions, that is counted for the reachability test of a stopped search."""


@dataclass(frozen=True, slots=True)
class StateFix:
    """A change to the start state with which the goal has a plan."""

    changes: dict[str, Value]
    plan: Plan
    """The first plan that was found, which may not be the cheapest."""
    is_trivial: bool
    """True if the change itself makes one of the goal's conditions true."""

    def __str__(self) -> str:
        return ", ".join(f"{name} = {format_value(value)}" for name, value in self.changes.items())


@dataclass(frozen=True, slots=True)
class ClosestState:
    """The state nearest to the goal that a short search found, and the steps to it."""

    steps: tuple[str, ...]
    state: State
    unmet: tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class LimitReached:
    """Why a search ended with no plan and no proof, and what it finds with higher limits."""

    limits: dict[str, int]
    """The limits that stopped the search, by name. Empty if it ended before it reached any."""
    expanded: int
    plan_with_higher_limit: Plan
    """The first plan with no depth limit, or ten times the expansions (up to 400,000), or both."""
    growing_fact: str | None = None
    """A numeric fact that took many values along the last path searched, and may be unbounded."""
    is_too_costly: bool = False
    """True if the search had to drop paths whose cost was too high to count."""


@dataclass(frozen=True, slots=True)
class NoPlan:
    """The explanation of why a search found no plan."""

    obstacle: Obstacle | None
    closest: ClosestState
    fixes: tuple[StateFix, ...]
    limit_reached: LimitReached | None

    def lines(self) -> Iterator[str]:
        if self.limit_reached:
            yield from describe_limit(self.limit_reached)
        if self.obstacle:
            yield from self.obstacle.lines()
        steps, unmet = self.closest.steps, ", ".join(map(to_source, self.closest.unmet))
        where = f"after {format_steps(steps)}" if steps else "at the start"
        yield f"Closest: {where}, still wanting {unmet}."
        if self.fixes:
            yield "There would be a plan from a start with:"
        for fix in self.fixes:
            is_long = len(fold_steps(fix.plan.steps)) > _MAX_STEPS_SHOWN
            summary = f"{len(fix.plan.steps):,} steps ({fix.plan.cost_text})"
            yield f"  {fix}: {summary if is_long else fix.plan}"


def why_no_plan(probe: Probe) -> NoPlan:
    """Explain why the search of `probe` found no plan."""
    is_exhausted = probe.plan.status in (Status.UNREACHABLE, Status.NEAREST_LIMIT)
    limit = None if is_exhausted else _limit_reached(probe)
    is_unreachable = limit is None or limit.plan_with_higher_limit.status is Status.UNREACHABLE
    obstacle = obstacle_to_goal(probe) if is_unreachable else None
    if obstacle and may_lack_candidates(probe):
        limit = None  # The offered targets give no plan, whatever the limits.
    return NoPlan(obstacle, _closest_state(probe), tuple(smallest_fixes(probe)), limit)


def describe_limit(reached: LimitReached) -> Iterator[str]:
    """Yield sentences that say which limit stopped a search, and whether raising it helps."""
    plan, growing = reached.plan_with_higher_limit, reached.growing_fact
    if reached.is_too_costly:
        most = MAX_TOTAL / MICRO
        yield f"The search stopped at the highest cost that a plan can have, {most:.1e}."
        return
    raising = f"Raising {('its limits', 'it', 'both')[len(reached.limits)]}"
    if plan:
        found = f"{len(plan.steps):,} steps ({plan.cost_text}), in {plan.expanded:,} expansions"
        advice = f"{raising} helps: there is a plan of {found}."
    elif plan.status is Status.UNREACHABLE:
        advice = f"{raising} would not help: the goal is out of reach."
    else:
        advice = f"There is still no plan after {plan.expanded:,} expansions."
    if limits := " and ".join(f"{name} = {value:,}" for name, value in reached.limits.items()):
        yield f"The search stopped at {limits}. {advice}"
    else:
        yield f"The search had nothing more to try after {reached.expanded:,} expansions. {advice}"
    if growing:
        yield f"{growing} kept growing; a min and a max on it would bound the search."


def smallest_fixes(probe: Probe) -> list[StateFix]:
    """Return the smallest changes to the start state that give a plan. A search confirms each.

    Fixes of fewer facts come first, and trivial ones come last among those of their size. No fix
    changes all the facts that a smaller one does. Larger fixes are tried only while all so far are
    trivial, and the effort is limited, so the list may be incomplete.
    """
    values = _values_to_try(probe)
    quick = probe.with_offered_only().with_at_most(_EXPANSIONS_PER_FIX).with_first_plan()
    unmet = list(probe.state.unmet(probe.wants, probe.context))
    fixes: list[StateFix] = []
    searches = expansions = 0
    offered = sum(len(probe.targets_of(action.name)) for action in probe.task.enabled_actions)
    max_expansions = _MAX_FIX_WORK // max(len(probe.task.enabled) + min(offered, _MOST_TRIED), 10)
    for size in range(1, _MAX_FACTS_PER_FIX + 1):
        for changes in _changes_to_try(values, size, fixes):
            searches += 1
            if searches > _MAX_FIX_SEARCHES or expansions > max_expansions:
                break
            state = probe.state.replace(changes, probe.context)
            plan = replace(quick, state=state).plan
            at_limit = plan.status in (Status.EXPANSION_LIMIT, Status.DEPTH_LIMIT)
            expansions += (
                plan.expanded + (_PROOF_EXPANSIONS if at_limit else 0) + offered // _MOST_TRIED
            )
            if plan:
                is_trivial = any(state.holds([term], probe.context) for term in unmet)
                fixes.append(StateFix(changes, plan, is_trivial))
        if not all(fix.is_trivial for fix in fixes):
            break
    fixes.sort(key=lambda fix: (len(fix.changes), fix.is_trivial, fix.plan.cost))
    return fixes[:_MAX_FIXES]


def _closest_state(probe: Probe) -> ClosestState:
    """Return the state with the fewest unmet goal conditions that a short search reaches."""
    # The count heuristic never gives up on a state as a dead end.
    options = replace(probe.options, heuristic=Heuristic.COUNT, backward=False)
    search = replace(probe, options=options).with_limits(_MAX_NODES_READ).search
    search.run()
    trace = search.trace
    columns = trace.columns()
    unfinished = (node for node in range(len(columns.h)) if columns.h[node])
    node = min(unfinished, key=lambda node: (columns.h[node], columns.g[node]))
    steps = tuple(step.action for step in trace.path(node) if step.action and step.repeats)
    state = trace.state(node)
    return ClosestState(steps, state, tuple(state.unmet(probe.wants, trace.context)))


def _limit_reached(probe: Probe) -> LimitReached:
    """Search again with higher limits, and return which limits kept the search from a plan.

    The status alone does not tell: if every plan is longer than `max_depth`, a search can still
    run out of expansions first.
    """
    plan, limits = probe.plan, probe.search.options.limits
    expansions, depth = limits.max_expansions or 0, limits.max_depth
    more = max(min(_LIMIT_FACTOR * expansions, _MAX_RAISED_EXPANSIONS), expansions, _MAX_NODES_READ)
    by_expansions = {"max_expansions": expansions} if plan.expanded >= expansions else {}
    by_depth = {} if depth is None else {"max_depth": depth}
    too_deep, first = plan.status is Status.DEPTH_LIMIT, probe.with_offered_only().with_first_plan()
    raised = first.with_limits(more, None if depth is None else ANY_DEPTH)
    if not raised.plan:
        trace, blamed = raised.search.trace, by_depth if too_deep else by_expansions
        too_costly = not blamed and max(trace.columns().g) > MAX_TOTAL - to_micro(MAX_FLOAT)
        return LimitReached(blamed, plan.expanded, raised.plan, _growing_fact(trace), too_costly)
    if depth is None:
        return LimitReached(by_expansions, plan.expanded, raised.plan)
    alone = [(by_depth, first.with_limits(expansions, ANY_DEPTH))]
    if not too_deep:  # Start with the limit that is more likely to blame.
        fits = len(raised.plan.steps) <= depth
        alone.insert(0 if fits else 1, (by_expansions, first.with_limits(more)))
    for blamed, each in alone:
        if each.plan:
            return LimitReached(blamed, plan.expanded, each.plan)
    return LimitReached({"max_expansions": expansions} | by_depth, plan.expanded, raised.plan)


def _growing_fact(trace: Trace) -> str | None:
    """Return the numeric fact with the most values on the path to the last node, if it has many."""
    if trace.backward:
        return None
    code, node = trace.task.layout.code, len(trace) - 1
    path: list[int] = []
    while node and len(path) < _MAX_NODES_READ:
        path.append(cast(int, trace.kernel.state(node)))
        node = trace.node(node).parent or 0
    declared = (variable for variable in trace.task.variables if variable not in trace.task.hidden)
    numeric = (variable for variable in declared if variable.fact.type.numeric)
    counts = {v.fact.name: len({code(state, v) for state in path}) for v in numeric}
    name = max(counts, key=counts.__getitem__, default=None)
    return name if name is not None and counts[name] >= _MANY_VALUES else None


def _changes_to_try(
    values: dict[str, list[Value]], size: int, found: list[StateFix]
) -> Iterator[dict[str, Value]]:
    """Yield each way to change `size` facts, except sets of facts that contain a fix in `found`.

    `found` grows meanwhile. Other values for the same facts are tried only after a fix that
    directly grants a part of the goal, because a better one may exist.
    """

    def covers(fix: StateFix, names: tuple[str, ...]) -> bool:
        grants_part = len(fix.changes) == size and fix.is_trivial and fix.plan.steps
        return fix.changes.keys() <= set(names) and not grants_part

    for names in combinations(values, size):
        for chosen in product(*(values[name] for name in names)):
            if any(covers(fix, names) for fix in found):
                break
            yield dict(zip(names, chosen, strict=True))


def _values_to_try(probe: Probe) -> dict[str, list[Value]]:
    """Return other values for each fact that matters to the goal and is not a belief.

    Every value of a bool or an enum is tried, and the nearest targets. For a number, the values
    are those on either side of each constant that it is compared with, those some effects away from
    these, and its bounds.
    """
    task, schema = probe.task, probe.domain.schema
    analysis, actions = task.analysis, task.enabled_actions
    names = {variable.fact.name for variable in task.variables}
    conditions = [*task.conditions, *(c for action in actions for c in action.conditions)]
    for name, belief in reversed(schema.beliefs.items()):
        if name in names:
            names.update(reads(belief))
            conditions += analysis.conditions([belief])
    edges: dict[str, set[int]] = {name: set() for name in schema.index if name in names}
    for test in (a for c in conditions for a in atoms(c.formula) if isinstance(a, Test)):
        inner = range(test.variable.lowest + 1, test.variable.top + 1)
        starts = (code for low, high in test.spans for code in (low, high + 1) if code in inner)
        either_side = (code for start in starts for code in (start - 1, start))
        edges.get(test.variable.fact.name, set()).update(either_side)
    steps = {(w.variable.fact.name, w.step) for action in actions for w in action.writes if w.step}
    before_edges = [
        (name, [code - count * step for code in edges.get(name, ()) for count in _STEP_COUNTS])
        for name, step in steps
    ]
    for name, codes in before_edges:
        edges.get(name, set()).update(codes)
    nearest = (probe.targets_of(action.name)[:_TARGETS_PER_ACTION] for action in actions)
    targets = [
        target.name for some in (*nearest, [probe.context.target]) for target in some if target
    ]
    return {
        name: _other_values(
            analysis.variable(schema.fact(name).ref), codes, probe.state[name], targets
        )
        for name, codes in edges.items()
        if name not in schema.beliefs
    }


def _other_values(
    variable: Variable, edges: set[int], current: Value, targets: list[str]
) -> list[Value]:
    """Return the values to try instead of `current`. Numbers are sorted by their distance to it."""
    fact = variable.fact
    values: list[Value]
    if fact.type.numeric:
        codes = {*edges, *map(variable.encode, (0, 1))}
        codes = {code for code in codes if variable.lowest < code < variable.top}
        codes.update(variable.encode(bound) for bound in (fact.min, fact.max) if bound is not None)
        here = variable.encode(current or 0)
        values = [*map(variable.decode, sorted(codes, key=lambda code: (abs(code - here), code)))]
    elif fact.type.kind is Kind.TARGET:
        values = [*dict.fromkeys((*variable.value_names, *targets))]
    else:
        values = [False, True] if fact.type.kind is Kind.BOOL else [*variable.value_names]
    return [v for v in ([*values, None] if fact.type.optional else values) if v != current]

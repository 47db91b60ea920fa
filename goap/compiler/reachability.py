"""Proves a goal unreachable, by interval analysis of the values that facts can take.

Each variable's interval grows by whatever an action that may run could store in it. An end that
keeps moving is widened to the end of the fact's range, so the analysis stops even if a counter
grows for ever. More passes over the actions then narrow the ends that their preconditions bound.
After the growth, the intervals always cover every reachable state.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Final, TypeAlias

from goap.compiler.actions import AnalysedAction, Condition
from goap.compiler.conditions import Formula, Test, conjuncts
from goap.compiler.task import Task
from goap.compiler.variables import Variable, declared_interval, stored_interval
from goap.expr.intervals import (
    FactIntervals,
    Interval,
    exact_interval,
    interval_of,
    narrow_intervals,
)
from goap.expr.terms import Ref
from goap.expr.values import Value

_MOVES_BEFORE_WIDENING: Final = 5
_NARROWING_ROUNDS: Final = 3

_Ranges: TypeAlias = dict[Variable, Interval]


def is_goal_unreachable(task: Task, row: Sequence[Value], start_row: Sequence[Value]) -> bool:
    """Return True only if no sequence of actions, however long, reaches the goal from `row`."""
    if any(_skips_over(task, part, row) for part in conjuncts(task.formula)):
        return True
    first = {
        variable: exact_interval(
            (start_row if variable.at_start else row)[variable.index], variable.fact.type
        )
        for variable in task.variables
    }
    ranges, widened = _grow(task, first)
    goal = task.conditions + task.implied
    for _ in range(_NARROWING_ROUNDS if widened else 0):
        if _narrow(task, goal, ranges) is None:
            return True
        tighter = dict(first)
        for action in task.enabled_actions:
            for variable, values in _possible_writes(task, action, ranges):
                tighter[variable] = tighter[variable].join(values)
        if tighter == ranges:
            return False
        ranges = tighter
    return _narrow(task, goal, ranges) is None


def _skips_over(task: Task, wanted: Formula, row: Sequence[Value]) -> bool:
    """Return True if a number moves only by multiples of one amount, and so misses `wanted`."""
    if not isinstance(wanted, Test):
        return False
    variable = wanted.variable
    writes = [w for action in task.enabled_actions for w in action.writes if w.variable is variable]
    if not writes or not all(write.step and not write.clamped for write in writes):
        return False
    stride = math.gcd(*(write.step or 0 for write in writes))
    here = variable.encode(row[variable.index])
    return all((here - low) % stride > high - low for low, high in wanted.spans)


def _grow(task: Task, first: _Ranges) -> tuple[_Ranges, bool]:
    """Return (each variable's range of reachable values, whether any range was overestimated)."""
    readers: dict[Variable, dict[int, None]] = defaultdict(dict)
    for index, action in enumerate(task.enabled_actions):
        for term in (*(c.term for c in action.conditions), *(w.result for w in action.writes)):
            for variable in task.analysis.inputs(term):
                readers[variable][index] = None
    ranges, moved = dict(first), Counter[Variable]()
    pending = dict.fromkeys(range(len(task.enabled_actions)))
    while pending:
        del pending[index := next(iter(pending))]
        for variable, values in _possible_writes(task, task.enabled_actions[index], ranges):
            old = ranges[variable]
            if (new := old.join(values)) != old:
                moved[variable] += 1
                keeps_moving = moved[variable] > _MOVES_BEFORE_WIDENING
                ranges[variable] = _widen(variable, old, new) if keeps_moving else new
                pending |= readers[variable]
    return ranges, max(moved.values(), default=0) > _MOVES_BEFORE_WIDENING


def _possible_writes(
    task: Task, action: AnalysedAction, ranges: _Ranges
) -> list[tuple[Variable, Interval]]:
    """Return (variable, range of stored values) for each effect, from a state within `ranges`."""
    intervals = _narrow(task, action.conditions, ranges)
    return [
        (write.variable, values._replace(undefined=False))
        for write in action.writes
        if intervals and write.variable in ranges
        for values in [stored_interval(interval_of(write.result, intervals), write.variable.fact)]
    ]


def _narrow(task: Task, conditions: tuple[Condition, ...], ranges: _Ranges) -> FactIntervals | None:
    """Narrow `ranges` to where all of `conditions` may hold; None if they never do."""

    def within_ranges(ref: Ref) -> Interval:
        return ranges.get(task.analysis.variable(ref)) or task.analysis.declared_interval(ref)

    intervals = narrow_intervals(within_ranges, (condition.term for condition in conditions))
    return intervals if all(interval_of(c.term, intervals).may_hold for c in conditions) else None


def _widen(variable: Variable, old: Interval, new: Interval) -> Interval:
    declared = declared_interval(variable.fact)
    low = declared.low if new.low < old.low else new.low
    return Interval(low, declared.high if new.high > old.high else new.high, new.none)

"""Proves a goal unreachable from the intervals that numbers can range over.

Each variable's interval grows by what any action that may run could leave in it. An end that
keeps moving is thrown out to the end of the fact's range, so this stops even while a counter
grows for ever; going over the actions again then pulls in the ends that their conditions bound.
At every stage after the growth, the intervals cover every reachable state.
"""

import math
from collections import Counter, defaultdict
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
from goap.model.state import State

_MOVES_BEFORE_WIDENING: Final = 5
_NARROWING_ROUNDS: Final = 3

_Ranges: TypeAlias = dict[Variable, Interval]


def is_goal_unreachable(task: Task, state: State, start: State) -> bool:
    """True only if no sequence of actions, however long, reaches the goal from `state`."""
    if any(_stepped_over(task, part, state) for part in conjuncts(task.formula)):
        return True
    first = {
        variable: exact_interval(
            (start if variable.at_start else state).row[variable.index], variable.fact.type
        )
        for variable in task.variables
    }
    ranges, widened = _grown(task, first)
    for _ in range(_NARROWING_ROUNDS if widened else 0):
        if _where(task, task.conditions, ranges) is None:
            return True
        tighter = dict(first)
        for action in task.enabled_actions:
            for variable, values in _written(task, action, ranges):
                tighter[variable] = tighter[variable].join(values)
        if tighter == ranges:
            return False
        ranges = tighter
    return _where(task, task.conditions, ranges) is None


def _stepped_over(task: Task, wanted: Formula, state: State) -> bool:
    """Whether a number moves only in multiples of one stride, and none lands in `wanted`."""
    if not isinstance(wanted, Test):
        return False
    variable = wanted.variable
    writes = [w for action in task.enabled_actions for w in action.writes if w.variable is variable]
    if not writes or not all(write.step and not write.clamped for write in writes):
        return False
    stride = math.gcd(*(write.step or 0 for write in writes))
    here = variable.encode(state.row[variable.index])
    return all((here - low) % stride > high - low for low, high in wanted.spans)


def _grown(task: Task, first: _Ranges) -> tuple[_Ranges, bool]:
    """Ranges that no action leads out of, and whether any had to be widened."""
    readers: dict[Variable, dict[int, None]] = defaultdict(dict)
    for index, action in enumerate(task.enabled_actions):
        for term in (*(c.term for c in action.conditions), *(w.result for w in action.writes)):
            for variable in task.analysis.inputs(term):
                readers[variable][index] = None
    ranges, moved = dict(first), Counter[Variable]()
    pending = dict.fromkeys(range(len(task.enabled_actions)))
    while pending:
        del pending[index := next(iter(pending))]
        for variable, values in _written(task, task.enabled_actions[index], ranges):
            old = ranges[variable]
            if (new := old.join(values)) != old:
                moved[variable] += 1
                restless = moved[variable] > _MOVES_BEFORE_WIDENING
                ranges[variable] = _widened(variable, old, new) if restless else new
                pending |= readers[variable]
    return ranges, max(moved.values(), default=0) > _MOVES_BEFORE_WIDENING


def _written(
    task: Task, action: AnalysedAction, ranges: _Ranges
) -> list[tuple[Variable, Interval]]:
    """Whatever `action` can write from a state within `ranges`."""
    world = _where(task, action.conditions, ranges)
    return [
        (write.variable, values._replace(undefined=False))
        for write in action.writes
        if world and write.variable in ranges
        for values in [stored_interval(interval_of(write.result, world), write.variable.fact)]
    ]


def _where(task: Task, conditions: tuple[Condition, ...], ranges: _Ranges) -> FactIntervals | None:
    """The part of `ranges` in which all of `conditions` may hold, if there is one."""

    def within_ranges(ref: Ref) -> Interval:
        return ranges.get(task.analysis.variable(ref)) or task.analysis.declared_interval(ref)

    world = narrow_intervals(within_ranges, (condition.term for condition in conditions))
    return world if all(interval_of(c.term, world).may_hold for c in conditions) else None


def _widened(variable: Variable, old: Interval, new: Interval) -> Interval:
    whole = declared_interval(variable.fact)
    low = whole.low if new.low < old.low else new.low
    return Interval(low, whole.high if new.high > old.high else new.high, new.none)

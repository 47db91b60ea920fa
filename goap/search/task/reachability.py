"""Proves a goal unreachable from the intervals that numbers can range over.

Each variable's interval grows by what any action that may run could leave in it. An end that
keeps moving is thrown out to the end of the fact's range, so this stops even while a counter
grows for ever; going over the actions again then pulls in the ends that their conditions bound.
At every stage after the growth, the intervals cover every reachable state.
"""

from typing import Final, TypeAlias

from goap.model.state import State
from goap.model.terms import Ref
from goap.search.task.analysis import Condition
from goap.search.task.intervals import Interval, World, bounds, declared, exactly, narrowed, stored
from goap.search.task.task import Task
from goap.search.task.variables import Variable

_MOVES_BEFORE_WIDENING: Final = 3
_NARROWING_ROUNDS: Final = 3

_Ranges: TypeAlias = dict[Variable, Interval]


def out_of_reach(task: Task, state: State, start: State) -> bool:
    """True only if no sequence of actions, however long, reaches the goal from `state`."""
    first = {
        variable: exactly(
            (start if variable.at_start else state).row[variable.index], variable.fact.type
        )
        for variable in task.layout.shifts
    }
    ranges = dict(first)
    moved = dict.fromkeys(ranges, 0)
    while (grown := _after_one_action(task, ranges, ranges)) != ranges:
        for variable, values in grown.items():
            if values != ranges[variable]:
                moved[variable] += 1
                restless = moved[variable] > _MOVES_BEFORE_WIDENING
                ranges[variable] = (
                    _widened(variable, ranges[variable], values) if restless else values
                )
    for _ in range(_NARROWING_ROUNDS):
        ranges = _after_one_action(task, ranges, first)
    return _where(task, task.conditions, ranges) is None


def _after_one_action(task: Task, ranges: _Ranges, base: _Ranges) -> _Ranges:
    """`base`, joined with whatever an action can write from a state within `ranges`."""
    result = dict(base)
    for move in task.moves:
        if world := _where(task, move.conditions, ranges):
            for write in (write for write in move.writes if write.variable in result):
                values = stored(bounds(write.result, world), write.variable.fact)
                result[write.variable] = result[write.variable].join(
                    values._replace(undefined=False)
                )
    return result


def _where(task: Task, conditions: tuple[Condition, ...], ranges: _Ranges) -> World | None:
    """The part of `ranges` in which all of `conditions` may hold, if there is one."""

    def within_ranges(ref: Ref) -> Interval:
        return ranges.get(task.analysis.variable(ref)) or task.analysis.world(ref)

    world = narrowed(within_ranges, (condition.term for condition in conditions))
    return world if all(bounds(c.term, world).may_hold for c in conditions) else None


def _widened(variable: Variable, old: Interval, new: Interval) -> Interval:
    whole = declared(variable.fact)
    low = whole.low if new.low < old.low else new.low
    return Interval(low, whole.high if new.high > old.high else new.high, new.none)

"""The `negative-cost` check: finds actions whose cost can be below zero."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Final

from goap.analysis.checks.context import CheckContext
from goap.analysis.checks.findings import Finding
from goap.errors import CallbackError
from goap.expr.intervals import interval_of
from goap.expr.terms import Const, reads
from goap.expr.values import UndefinedError, format_value
from goap.model.declarations import Action
from goap.model.state import Context, State

_ADVICE: Final = (
    "A plan gains nothing from a negative cost. Add a constant that keeps it above 0, "
    "or put the reward in a goal's priority."
)


def find_negative_costs(context: CheckContext) -> Iterator[Finding]:
    """Report each action whose cost is below zero in some sampled state, once for all variants."""
    context, reported = context.grounded, set()
    domain, sampler = context.domain, context.sampler
    for action in context.cancellable(domain.actions.values()):
        declared = context.declared.action(action.name)
        if declared.name in reported or not _may_be_negative(context, action):
            continue
        no_game = replace(context.no_game, target=action.candidate)
        runnable, can_run = (
            context.solver.all_hold(action.requires),
            partial(_can_run, action, no_game),
        )
        states = sampler.varied_states(runnable, can_run, reads(action.cost))
        is_negative = partial(_is_negative, action, no_game, domain.initial)
        if (state := next(filter(is_negative, states), None)) is None:
            continue
        reported.add(declared.name)
        state = sampler.simplify(state, is_negative)
        floor = f"the floor, `min_cost` {format_value(domain.min_cost)}"
        message = (
            f"{sampler.describe(state)}, action '{action.name}' costs "
            f"{format_value(state.evaluate(action.cost, no_game))}, which is raised to "
            f"{'0 before its travel is added' if action.go else floor}."
        )
        changes = sampler.changes(state)
        sampled = bool(changes)
        yield Finding(
            "action", declared.name, message, _ADVICE, declared.place, changes, sampled=sampled
        )


def _may_be_negative(context: CheckContext, action: Action) -> bool:
    cost = context.analysis.simplify(action.cost)
    if isinstance(cost, Const):
        return isinstance(cost.value, int | float) and cost.value < 0
    return interval_of(cost, context.intervals_when_runnable(action)).low < 0


def _can_run(action: Action, no_game: Context, state: State) -> bool:
    try:
        return state.holds(action.requires, no_game)
    except CallbackError:
        return False


def _is_negative(action: Action, no_game: Context, initial: State, state: State) -> bool:
    """Return True if the action can run in a plausible `state`, and costs less than zero there.

    A state is not plausible if a number with no `min`, such as a distance, has become negative.
    """
    for name, value in state.changes(initial).items():
        if isinstance(value, int | float) and value < 0 and state.schema.fact(name).min is None:
            return False
    try:
        return _can_run(action, no_game, state) and (state.evaluate(action.cost, no_game) or 0) < 0
    except (CallbackError, UndefinedError):
        return False

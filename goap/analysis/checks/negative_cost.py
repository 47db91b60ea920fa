"""The `negative-cost` check."""

from collections.abc import Iterator
from functools import partial
from typing import Final

from goap.analysis.checks.context import NO_GAME, CheckContext
from goap.analysis.checks.findings import Finding
from goap.errors import CallbackError
from goap.expr.terms import reads
from goap.expr.values import UndefinedError, format_value
from goap.model.declarations import Action
from goap.model.state import State

_ADVICE: Final = (
    "A plan gains nothing from a negative cost. Add a constant that keeps it above 0, "
    "or put the reward in a goal's priority."
)


def find_negative_costs(context: CheckContext) -> Iterator[Finding]:
    """Report each action whose cost is below zero in some sampled state, once for all variants."""
    context, reported = context.grounded, set()
    domain, sampler = context.domain, context.sampler
    for analysed in context.cancellable(context.analysis.actions):
        action, declared = domain.actions[analysed.name], context.declared.action(analysed.name)
        if analysed.cost_before_floor >= 0 or declared.name in reported:
            continue
        runnable = context.solver.all_hold(action.requires)
        states = sampler.varied_states(runnable, partial(_can_run, action), reads(action.cost))
        is_negative = partial(_is_negative, action, domain.initial)
        if (state := next(filter(is_negative, states), None)) is None:
            continue
        reported.add(declared.name)
        state = sampler.simplify(state, is_negative)
        message = (
            f"{sampler.describe(state)}, action '{action.name}' costs "
            f"{format_value(state.evaluate(action.cost, NO_GAME))}, which is raised to the floor, "
            f"`min_cost` {format_value(domain.min_cost)}."
        )
        changes = sampler.changes(state)
        sampled = bool(changes)
        yield Finding(
            "action", declared.name, message, _ADVICE, declared.place, changes, sampled=sampled
        )


def _can_run(action: Action, state: State) -> bool:
    try:
        return state.holds(action.requires, NO_GAME)
    except CallbackError:
        return False


def _is_negative(action: Action, initial: State, state: State) -> bool:
    """Return True if the action can run in a plausible `state`, and costs less than zero there.

    A state is not plausible if a number with no `min`, such as a distance, has become negative.
    """
    for name, value in state.changes(initial).items():
        if isinstance(value, int | float) and value < 0 and state.schema.fact(name).min is None:
            return False
    try:
        return _can_run(action, state) and (state.evaluate(action.cost, NO_GAME) or 0) < 0
    except (CallbackError, UndefinedError):
        return False

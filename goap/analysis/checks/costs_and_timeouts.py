"""`short-timeout`: a step, or the claim on its target, is cut off before its `duration` is over."""

from collections.abc import Iterator
from functools import partial

from goap.analysis.checks.context import NO_GAME, CheckContext
from goap.analysis.checks.findings import Code, Finding
from goap.errors import CallbackError
from goap.expr.terms import reads
from goap.expr.values import UndefinedError, format_value
from goap.model.declarations import Action
from goap.model.state import State

# MERGED: `negative-cost`: an action's cost is below zero in some state, so `min_cost` replaces it.


def negative_costs(survey: CheckContext) -> Iterator[Finding]:
    """At most one finding for each declared action."""
    survey, reported = survey.on_the_ground, set()
    for analysed in survey.each(survey.analysis.actions):
        declared = survey.declared.action(analysed.name)
        if analysed.cost_before_floor >= 0 or declared.name in reported:
            continue
        action = survey.domain.actions[analysed.name]
        runnable = survey.logic.holding(action.requires)
        states = survey.sampler.varied(runnable, partial(_can_run, action), reads(action.cost))
        is_negative = partial(_is_negative, action, survey.domain.initial)
        if (state := next(filter(is_negative, states), None)) is not None:
            reported.add(declared.name)
            yield _finding(survey, declared, action, survey.sampler.simplest(state, is_negative))


def _can_run(action: Action, state: State) -> bool:
    try:
        return state.holds(action.requires, NO_GAME)
    except CallbackError:
        return False


def _is_negative(action: Action, initial: State, state: State) -> bool:
    """A number with no `min`, such as a distance, is not assumed to turn negative."""
    for name, value in state.changes(initial).items():
        if isinstance(value, int | float) and value < 0 and state.schema.fact(name).min is None:
            return False
    try:
        return _can_run(action, state) and (state.evaluate(action.cost, NO_GAME) or 0) < 0
    except (CallbackError, UndefinedError):
        return False


def _finding(survey: CheckContext, declared: Action, action: Action, state: State) -> Finding:
    message = (
        f"{survey.sampler.phrase(state)}, action '{action.name}' costs "
        f"{format_value(state.evaluate(action.cost, NO_GAME))}, which is raised to the floor, "
        f"`min_cost` {format_value(survey.domain.min_cost)}."
    )
    advice = (
        "A plan gains nothing from a negative cost. Add a constant that keeps it above 0, "
        "or put the reward in a goal's priority."
    )
    changes = survey.sampler.changes(state)
    return Finding(
        Code.NEGATIVE_COST,
        "action",
        declared.name,
        message,
        advice,
        declared.place,
        changes,
        sampled=bool(changes),
    )


def short_timeouts(survey: CheckContext) -> Iterator[Finding]:
    domain = survey.declared
    for action in survey.each(domain.actions.values()):
        takes = f"Action '{action.name}' has a `duration` of {format_value(action.duration)} s"
        faults = []
        if action.timeout is not None and action.timeout < action.duration:
            faults.append(f"its `timeout` fails it after {format_value(action.timeout)} s")
        for kind in action.target:
            rule = domain.reserve.get(kind)
            if rule is not None and rule.timeout is not None and rule.timeout < action.duration:
                faults.append(
                    f"the `timeout` of `reserve` frees its {kind} after {format_value(rule.timeout)} s"
                )
        if faults:
            message = f"{takes}, but {' and '.join(faults)}."
            advice = "Raise the `timeout`, or set `duration` to the time that the action takes."
            yield Finding(Code.SHORT_TIMEOUT, "action", action.name, message, advice, action.place)

"""`negative-cost`: an action's cost is below zero in some state, so `min_cost` replaces it."""

from collections.abc import Iterator
from functools import partial

from goap.analysis.checks.findings import Code, Finding
from goap.analysis.checks.survey import NO_GAME, Survey
from goap.model.actions import Action
from goap.model.errors import CallbackError
from goap.model.state import State
from goap.model.terms import reads
from goap.model.values import UndefinedError, show


def negative_costs(survey: Survey) -> Iterator[Finding]:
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


def _finding(survey: Survey, declared: Action, action: Action, state: State) -> Finding:
    message = (
        f"{survey.sampler.phrase(state)}, action '{action.name}' costs "
        f"{show(state.evaluate(action.cost, NO_GAME))}, which is raised to the floor, "
        f"`min_cost` {show(survey.domain.min_cost)}."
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

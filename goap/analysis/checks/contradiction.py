"""Conditions that always hold, or never: `no-conditions`, `contradiction` and `dead-action`."""

from collections.abc import Iterator

from goap.analysis.checks.context import CheckContext, quoted
from goap.analysis.checks.findings import Code, Finding
from goap.compiler.variables import stored_interval
from goap.expr.intervals import interval_of, narrow_intervals
from goap.expr.terms import Term, leaves, reads
from goap.expr.values import UndefinedError, cost_units, format_value
from goap.model.declarations import Action, Goal
from goap.model.domain import Domain


def no_conditions(survey: CheckContext) -> Iterator[Finding]:
    for goal in survey.each(survey.domain.goals.values()):
        if survey.logic.implies((), goal.wants):
            wants = f"only {quoted(*goal.wants)}, which always holds" if goal.wants else "nothing"
            message = f"Goal '{goal.name}' wants {wants}, so it is never pursued."
            advice = "List in `wants` what is true once it is achieved."
            yield Finding(Code.NO_CONDITIONS, "goal", goal.name, message, advice, goal.place)


def contradictions(survey: CheckContext) -> Iterator[Finding]:
    for name, clash in survey.clashes.items():
        if len(clash) > 1:
            message = f"Action '{name}' requires {_never(clash)}."
            advice, place = _remedy(survey.domain, clash), survey.domain.actions[name].place
            yield Finding(Code.CONTRADICTION, "action", name, message, advice, place)
    for goal in survey.each(survey.domain.goals.values()):
        for complaint, advice in _contradictions_of(goal, survey):
            message = f"Goal '{goal.name}' {complaint}."
            yield Finding(Code.CONTRADICTION, "goal", goal.name, message, advice, goal.place)
    yield from _contradictory_rules(survey)


def dead_actions(survey: CheckContext) -> Iterator[Finding]:
    for action in survey.each(survey.domain.actions.values()):
        clash = survey.clashes.get(action.name, ())
        if len(clash) == 1:
            cause, advice = f"it requires {_never(clash)}", _remedy(survey.domain, clash)
        elif not clash and (part := _always_undefined(action, survey)):
            cause = f"{part} never has a usable value"
            advice = "Look for a division by zero, an infinity, or arithmetic on none."
        else:
            continue
        message = f"Action '{action.name}' can never run: {cause}."
        yield Finding(Code.DEAD_ACTION, "action", action.name, message, advice, action.place)


def _contradictions_of(goal: Goal, survey: CheckContext) -> Iterator[tuple[str, str]]:
    logic = survey.logic
    # One wanted condition that can never hold is an unreachable goal.
    if len(clash := logic.clash(goal.wants)) > 1:
        yield f"wants {_never(clash)}", _remedy(survey.domain, clash)
    if clash := logic.clash(goal.when):
        yield f"is relevant only given {_never(clash)}", _remedy(survey.domain, clash)
    elif logic.implies(goal.when, goal.wants) and not logic.implies((), goal.wants):
        yield (
            f"is relevant only given {quoted(*goal.when)}, and is then already met",
            "Make `when` describe the need, and `wants` its end.",
        )
    if clash := logic.clash(goal.keep_while or ()):
        yield f"is kept only given {_never(clash)}", _remedy(survey.domain, clash)


def _contradictory_rules(survey: CheckContext) -> Iterator[Finding]:
    domain = survey.domain
    for action in domain.actions.values():
        if clash := survey.logic.clash(action.abort_when):
            message = f"Action '{action.name}' is aborted only given {_never(clash)}."
            advice = _remedy(domain, clash)
            yield Finding(Code.CONTRADICTION, "action", action.name, message, advice, action.place)
    for way in (*domain.transitions, *(t for m in domain.modes.values() for t in m.transitions)):
        if clash := survey.logic.clash(way.when):
            message = f"A transition to mode '{way.to}' needs {_never(clash)}."
            advice = _remedy(domain, clash)
            yield Finding(Code.CONTRADICTION, "mode", way.to, message, advice, way.place)


def _always_undefined(action: Action, survey: CheckContext) -> str | None:
    analysis, initial = survey.analysis, survey.domain.initial
    world = narrow_intervals(analysis.declared_interval, map(analysis.simplify, action.requires))
    try:
        if not any(leaves(action.cost)):
            cost_units(initial.evaluate(action.cost), 0)
        no_cost = interval_of(analysis.simplify(action.cost), world).empty
    except UndefinedError:
        no_cost = True
    if no_cost:
        return f"its cost, {quoted(action.cost)},"
    for effect in action.effects:
        result, fact = analysis.simplify(effect.result), survey.domain.facts[effect.fact.name]
        values = stored_interval(interval_of(result, world), fact)
        try:
            if not any(leaves(result)):
                initial.effect_values([effect])
            no_value = values.empty and not values.none
        except UndefinedError:
            no_value = True
        if no_value:
            return f"its effect {quoted(effect)}"
    return None


def _never(clash: tuple[Term, ...]) -> str:
    return f"{quoted(*clash)}, which can never hold{' together' * (len(clash) > 1)}"


def _remedy(domain: Domain, clash: tuple[Term, ...]) -> str:
    facts = [domain.facts[name] for name in reads(*clash)]
    notes = [f"{fact.name} means {quoted(fact.belief)}" for fact in facts if fact.belief]
    for fact in facts:
        ends = (("at least", fact.min), ("at most", fact.max))
        if limits := " and ".join(
            f"{side} {format_value(end)}" for side, end in ends if end is not None
        ):
            notes.append(f"{fact.name} is {limits}")
    advice = "Correct one, or join them with `or`" if len(clash) > 1 else "Correct the condition"
    return f"{advice}; {', '.join(notes)}." if notes else f"{advice}."

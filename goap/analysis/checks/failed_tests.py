"""`test-failed`: runs a domain's own `tests`, with the limits of a default agent."""

from collections.abc import Iterator
from dataclasses import replace

from goap.analysis.checks.context import CheckContext
from goap.analysis.checks.findings import Code, Finding
from goap.analysis.thresholds import all_expressions, subterms
from goap.errors import CallbackError, unknown_name_message
from goap.explain.limits import higher_limit_note
from goap.expr.terms import Callback
from goap.expr.values import format_value, to_micro
from goap.model.declarations import NO_CHOICE, DomainTest
from goap.search.problem import Cancelled, PlanningProblem, WhatIf
from goap.search.result import Status, format_steps


def failed_tests(survey: CheckContext) -> Iterator[Finding]:
    terms = (part for item in all_expressions(survey.domain) for part in subterms(item))
    if any(type(term) is Callback and not (term.function or term.stand_in) for term in terms):
        return  # The domain came from another process, and its callables stayed there.
    for test in survey.each(survey.domain.tests.values()):
        situation = WhatIf.of(test).apply(survey.domain)
        situation = replace(situation, context=replace(situation.context, owner=survey.owner))
        try:
            complaint = _complaint(test, situation, survey.cancelled)
            advice = "Mend the domain, or if the new result is right, the test."
        except CallbackError as error:
            complaint = f"could not run: {error}."
            advice = "If the callable needs the game's object, check from Python with `owner=`."
        if complaint:
            message = f"Test '{test.name}' {complaint}"
            state = survey.sampler.changes(situation.state)
            yield Finding(
                Code.TEST_FAILED, "test", test.name, message, advice, test.place, state, test.mode
            )


def _complaint(test: DomainTest, situation: PlanningProblem, cancelled: Cancelled) -> str | None:
    if test.status not in (None, *Status):
        return f"expects an {unknown_name_message('status', test.status or '', Status)}."
    plan = choice = situation.solve(cancelled)
    if test.chosen is not None and test.goal is not None:
        choice = replace(situation, goal=None).solve(cancelled)
    domain, chosen = situation.domain, choice.goal if choice else NO_CHOICE
    if test.chosen not in (None, chosen, chosen and domain.goal(chosen).name):
        actual = f"'{chosen}' is: {choice}" if chosen else f"none is: {choice}"
        expected = f"'{test.chosen}'" if test.chosen else "no goal"
        note = higher_limit_note(replace(situation, goal=None), choice, cancelled)
        return _sentences(f"expects {expected} to be chosen, but {actual}", note)
    # `Chop` stands for any of its variants, and `Chop(oak)` for that one alone.
    steps = [{step, domain.action(step).name} for step in plan.steps]
    taken = {name for names in steps for name in names}
    missed = []
    if test.status not in (None, plan.status):
        missed.append(f"the status {test.status}")
    if test.plan is not None and not (plan and _matches(test.plan, steps)):
        missed.append(f"the plan {format_steps(test.plan)}" if test.plan else "an empty plan")
    if test.cost is not None and (plan.cost is None or to_micro(test.cost) != to_micro(plan.cost)):
        missed.append(f"the cost {format_value(test.cost)}")
    missed += (f"a plan with '{name}'" for name in test.uses if name not in taken)
    missed += (f"a plan without '{name}'" for name in test.avoids if name in taken)
    outcome = plan if test.status is None else f"{plan.status}: {plan}"
    if not missed:
        return None
    note = higher_limit_note(situation, plan, cancelled)
    return _sentences(f"expects {' and '.join(missed)}, but gets {outcome}", note)


def _sentences(complaint: str, note: str) -> str:
    return f"{complaint}. {note}".rstrip()


def _matches(expected: tuple[str, ...], steps: list[set[str]]) -> bool:
    return len(expected) == len(steps) and all(map(set.__contains__, steps, expected))

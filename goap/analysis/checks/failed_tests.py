"""The `test-failed` check: runs the tests that a domain declares."""

from collections.abc import Iterator
from dataclasses import replace

from goap.analysis.checks.context import CheckContext
from goap.analysis.checks.failed_runs import first_failure_of_run
from goap.analysis.checks.findings import Finding
from goap.analysis.expressions import all_terms
from goap.errors import CallbackError, unknown_name_message
from goap.explain.limits import higher_limit_note
from goap.expr.terms import Callback
from goap.expr.values import format_value, to_micro
from goap.model.declarations import NO_CHOICE, DomainTest
from goap.model.domain import Domain
from goap.search.problem import Cancelled, PlanningProblem, WhatIf
from goap.search.result import Plan, Status, format_steps


def find_failed_tests(context: CheckContext) -> Iterator[Finding]:
    """Run the domain's own `tests` with a default agent's limits, and report each that fails."""
    callbacks = (term for term in all_terms(context.domain) if type(term) is Callback)
    if context.domain.tests and not all(
        callback.function or callback.stand_in for callback in callbacks
    ):
        return  # The domain came from another process, without the code of its callables.
    for test in context.cancellable(context.domain.tests.values()):
        problem = WhatIf.of(test).apply(context.domain)
        problem = replace(problem, context=replace(problem.context, owner=context.owner))
        t = None
        try:
            failure = _run_test(test, problem, context.cancelled)
            if not failure and test.run is not None:
                t, failure = first_failure_of_run(context, test) or (None, None)
            advice = "Fix the domain, or update the test if the new result is right."
        except CallbackError as error:
            failure = f"could not run: {error}."
            advice = "If the callable needs the game's object, check from Python with `owner=`."
        if failure:
            message = f"Test '{test.name}' {failure}".rstrip()
            state = context.sampler.changes(problem.state)
            yield Finding("test", test.name, message, advice, test.place, state, test.mode, t=t)


def _run_test(test: DomainTest, problem: PlanningProblem, cancelled: Cancelled) -> str | None:
    """Return how the test fails, as words that follow its name, or None if it passes."""
    if test.status not in (None, *Status):
        return f"expects an {unknown_name_message('status', test.status or '', Status)}."
    plan = choice = problem.solve(cancelled)
    if test.chosen is not None and test.goal is not None:
        choice = replace(problem, goal=None).solve(cancelled)
    if not is_expected_choice(test, choice, problem.domain):
        actual = f"'{choice.goal}' is: {choice}" if choice else f"none is: {choice}"
        expected = f"'{test.chosen}'" if test.chosen else "no goal"
        note = higher_limit_note(replace(problem, goal=None), choice, cancelled)
        return f"expects {expected} to be chosen, but {actual}. {note}"
    if not (missed := missed_expectations(test, plan, problem.domain)):
        return None
    outcome = plan if test.status is None else f"{plan.status}: {plan}"
    note = higher_limit_note(problem, plan, cancelled)
    return f"expects {' and '.join(missed)}, but gets {outcome}. {note}"


def is_expected_choice(test: DomainTest, plan: Plan, domain: Domain) -> bool:
    """Return True if a decision that ends in `plan` meets the test's `chosen`."""
    chosen = plan.goal if plan else NO_CHOICE
    return test.chosen in (None, chosen, chosen and domain.goal(chosen).name)


def missed_expectations(test: DomainTest, plan: Plan, domain: Domain) -> list[str]:
    """Describe each thing that the test expects of its plan, and that `plan` lacks."""
    # `Chop` matches any of its variants, and `Chop(oak)` only that one.
    steps = [{step, domain.action(step).name} for step in plan.steps]
    used = {name for names in steps for name in names}
    missed = []
    if test.status not in (None, plan.status):
        missed.append(f"the status {test.status}")
    if test.plan is not None and not (plan and _matches(test.plan, steps)):
        missed.append(f"the plan {format_steps(test.plan)}" if test.plan else "an empty plan")
    if test.cost is not None and (plan.cost is None or to_micro(test.cost) != to_micro(plan.cost)):
        missed.append(f"the cost {format_value(test.cost)}")
    missed += (f"a plan with '{name}'" for name in test.uses if name not in used)
    missed += (f"a plan without '{name}'" for name in test.avoids if name in used)
    return missed


def _matches(expected: tuple[str, ...], steps: list[set[str]]) -> bool:
    return len(expected) == len(steps) and all(map(set.__contains__, steps, expected))

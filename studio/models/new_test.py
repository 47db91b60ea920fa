"""Asks what a new test of a decision should expect, and makes the test."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from goap.analysis.essentials import essential_changes
from goap.model.declarations import DomainTest
from goap.model.domain import Domain
from goap.search.problem import PlanningProblem, WhatIf
from goap.search.result import Plan, Status
from studio.models.jobs import CancelToken
from studio.models.notifier import DropDown, Notifier, Question
from studio.models.wording import plan_text


class DraftTest(NamedTuple):
    """A decision to make a test of: `plan` is what `what_if` gives when it is applied to `base`."""

    base: PlanningProblem
    what_if: WhatIf
    plan: Plan
    notes: tuple[str, ...] = ()
    """What the user should know before saving."""


def ask_to_save_test(
    notifier: Notifier, draft: DraftTest, name: str, save: Callable[[DomainTest], None]
) -> None:
    """Ask for a test's name and for what matters in it, and pass the test to `save`.

    A test that sets a cost passes whatever cost the file has, so it can also be saved without.
    """
    base, what_if, plan, notes = draft
    expectations = _expectations(plan, base.domain, is_chosen=what_if.goal is None)
    options = DropDown("Expect", [*expectations])

    def answer(typed: str, **cleared: Any) -> None:
        expected = expectations[options.selected]

        def work(cancelled: CancelToken) -> Iterator[DomainTest]:
            with_plan = expected.keys() != {"chosen"}
            needed = essential_changes(what_if, base, cancelled, with_plan=with_plan)
            yield replace(needed.as_set_up(typed.strip(), base.domain), **expected, **cleared)

        notifier.start_job("Preparing the test", work, save)

    lines = [plan_text(plan), "The test will hold only the facts that bear on what it expects."]
    answers: dict[str, Callable[[str], None]] = {"Save": answer}
    if names := ", ".join((*what_if.costs, *what_if.priorities)):
        lines.append(
            f"It sets the cost or priority of {names} itself, so it passes whatever the file says. "
            "Without that it expects the same, and fails until you fix the file."
        )
        answers["Save without the cost"] = partial(answer, costs={}, priorities={})
    text, entry = "\n\n".join((*lines, *notes)), ("Name", name)
    notifier.ask(Question("Save as a test", text, answers, entry, risky=False, options=options))


def _expectations(plan: Plan, domain: Domain, *, is_chosen: bool) -> dict[str, dict[str, Any]]:
    """Return what a test could expect of `plan`: its keys, by their description."""
    if plan.status is not Status.FOUND:
        return {f"No plan: {plan.status.replace('_', ' ')}": {"status": plan.status.value}}
    chosen = {"chosen": plan.goal} if is_chosen else {}
    goal = chosen or {"status": plan.status.value}
    used = dict.fromkeys(domain.action(step).name for step in plan.steps)
    return {
        "These steps": {**chosen, "plan": plan.steps},
        f"The goal {plan.goal}, by any plan": goal,
        **{f"A plan that uses {name}": {**chosen, "uses": (name,)} for name in used},
        **{
            f"A plan that avoids {name}": {**goal, "avoids": (name,)}
            for name in domain.actions
            if name not in used
        },
    }

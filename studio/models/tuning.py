"""Finds the costs and priorities that give the goal or the plan that the user wanted."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Final

from goap.analysis.tuning import Tuning, tune
from goap.model.declarations import DomainTest
from goap.search.decision import Verdict
from goap.search.result import format_count
from studio.models.jobs import CancelToken
from studio.models.session import Session
from studio.models.what_if import WhatIfModel

_WISH: Final = "what you asked for"


def tune_to_tests(session: Session) -> None:
    """Show, as a what-if, the least change that makes the domain's tests pass."""
    session.change_what_if(lambda model: _start(session, model, []))


def tune_to_wish(session: Session, goal: str, steps: tuple[str, ...] | None = None) -> None:
    """Show, as a what-if, the least change that makes `goal` win, or these steps be its plan."""
    choice = session.moment and session.moment.choice
    rows = choice.decision.rows if choice else ()
    competes = any(r.goal == goal and r.is_open and r.verdict is not Verdict.NO_PLAN for r in rows)

    def start(model: WhatIfModel) -> None:
        changes = model.changes.rebase(model.base, model.domain) if model.base else model.changes
        test = replace(changes, costs={}, priorities={}).as_set_up(_WISH, model.domain)
        expected: dict[str, Any] = {"goal": goal}
        if steps is None or (competes and test.goal is None):
            expected = {"goal": None, "chosen": goal}
        _start(session, model, [replace(test, plan=steps, **expected)])

    session.change_what_if(start, on_the_decision=True)


def _start(session: Session, model: WhatIfModel, wishes: list[DomainTest]) -> None:
    notifier, domain = session.notifier, model.domain

    def work(cancelled: CancelToken) -> Iterator[Tuning]:
        yield tune(domain, wishes, cancelled=cancelled)

    def show(tuning: Tuning) -> None:
        if tuning.conflict:
            notifier.show_error(tuning.conflict_text)
        elif session.what_if is model and model.domain is domain:
            model.update(costs=tuning.costs, priorities=tuning.priorities)
            count = format_count(len(tuning.changes), "change")
            notifier.show_status(f"Tuned with {count}, shown as a what-if")

    notifier.start_job("Tuning", work, show)

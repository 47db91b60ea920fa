"""Tickets: actions that the game carries out in its own time, and reports on."""

from collections.abc import Callable
from typing import Any

from goap.agent.performance import Performance, Report
from goap.agent.step import Step, Ticks
from goap.model.domain import named


class Ticket:
    """One dispatch of one action."""

    __slots__ = ("_performance",)

    def __init__(self, performance: Performance) -> None:
        self._performance = performance

    @property
    def step(self) -> Step:
        return self._performance

    @property
    def stale(self) -> bool:
        """Its action has ended, perhaps by being cancelled, so reports are ignored."""
        return self._performance.ended or self._performance.settled

    def report(self, status: Report | str, detail: str = "") -> None:
        """From any thread. The agent hears of it in its next tick."""
        known = named("report", status, {r.value: r for r in Report})
        self._performance.settle(known, str(detail) if detail else "")


def ticketed(
    dispatch: Callable[[Any, Ticket], object], cancel: Callable[[Any, Ticket], object] | None
) -> Callable[[Any, Any], Ticks]:
    """The behaviour that dispatches a ticket, and waits for its last report."""

    def behaviour(owner: object, step: Performance) -> Ticks:
        ticket = Ticket(step)
        dispatch(owner, ticket)
        try:
            while not step.settled:
                yield
        finally:
            if cancel is not None and not step.reported:
                cancel(owner, ticket)

    return behaviour

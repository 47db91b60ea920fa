"""Watches the stream of events for what a client wants the game paused on."""

from collections.abc import Callable, Iterable
from typing import Final

from goap.agent import events
from goap.agent.crowd import Crowd
from goap.agent.describe import describe_event
from goap.agent.events import Reason
from goap.errors import DomainError, GoapError
from goap.expr.evaluate import false_if_undefined
from goap.expr.parser import parse_expression
from goap.expr.typecheck import TypeChecker
from goap.expr.values import Value
from goap.link.messages import BreakpointHit, GameBreakpoint, Trigger
from goap.model.cache import cached_per_domain
from goap.model.domain import Domain
from goap.model.state import Frame

MAX_BREAKPOINTS: Final = 64

_FAILURES: Final = (
    Reason.ACTION_FAILED,
    Reason.GOAL_NOT_MET,
    Reason.PLAN_BROKEN,
    Reason.REQUIRED_FACT_CHANGED,
    Reason.TARGET_INVALIDATED,
)


class BreakpointMonitor:
    """Raises `GoapError` for one whose subject is in no domain of the agents that it concerns."""

    def __init__(self, wanted: tuple[GameBreakpoint, ...], crowd: Crowd) -> None:
        if len(wanted) > MAX_BREAKPOINTS:
            raise GoapError(f"there can be at most {MAX_BREAKPOINTS} breakpoints")
        self.wanted = wanted
        self._conditions = [each for each in wanted if each.on is Trigger.CONDITION]
        self._watches: dict[str, _Watch] = {}
        snapshots = crowd.snapshots() if wanted else []
        for each in wanted:
            concerned = (s.domain for s in snapshots if each.agent in (None, s.agent))
            _validate(each, {id(domain): domain for domain in concerned}.values())
        self.first_hit(snapshots)

    def first_hit(self, happened: Iterable[events.Event]) -> BreakpointHit | None:
        """Give it every event, so that it can follow the facts."""
        first = None
        for event in happened if self.wanted else ():
            hit = self._turned_true(event) if self._conditions else None
            if isinstance(event, _TRIGGERING):
                hit = next((each for each in self.wanted if _matches(each, event)), None)
            if hit and first is None:
                first = BreakpointHit(hit, event.agent, event.t, describe_event(event))
        return first

    def _turned_true(self, event: events.Event) -> GameBreakpoint | None:
        match event:
            case events.AgentSnapshot():
                own = (each for each in self._conditions if each.agent in (None, event.agent))
                self._watches[event.agent] = _Watch(event, own)
            case events.FactsChanged() if event.agent in self._watches:
                return self._watches[event.agent].turned_true(event)
            case events.AgentRemoved():
                self._watches.pop(event.agent, None)
        return None


class _Watch:
    """One agent's facts as the events tell them, so a value that lasts no time is still seen."""

    def __init__(
        self, snapshot: events.AgentSnapshot, conditions: Iterable[GameBreakpoint]
    ) -> None:
        domain = snapshot.domain
        self._index = domain.schema.index
        self._row: list[Value] = [snapshot.facts[name] for name in domain.facts]
        self._frame = Frame(self._row)
        self._tests = {}
        for each in conditions:
            try:
                self._tests[each] = _test(domain, each.subject)
            except DomainError:
                continue  # It is meant for the agents of another domain.
        self._holding = self._those_that_hold()

    def turned_true(self, change: events.FactsChanged) -> GameBreakpoint | None:
        for name, value in change.facts.items():
            self._row[self._index[name]] = value
        before, self._holding = self._holding, self._those_that_hold()
        return next((each for each in self._holding if each not in before), None)

    def _those_that_hold(self) -> list[GameBreakpoint]:
        return [each for each, holds in self._tests.items() if holds(self._frame)]


_TRIGGERING: Final = (
    events.GoalChanged,
    events.PlanFailed,
    events.PlanInvalidated,
    events.PlanStarted,
    events.ActionStarted,
)


def _matches(wanted: GameBreakpoint, event: events.Event) -> bool:
    match event:
        case events.ActionStarted():
            trigger, name = Trigger.ACTION, event.action
        case events.PlanStarted():
            trigger, name = Trigger.GOAL, event.goal
        case events.PlanFailed():
            trigger, name = Trigger.PLAN_FAILED, event.goal
        case events.GoalChanged():
            trigger, name = Trigger.GOAL_CHANGED, event.goal
        case events.PlanInvalidated() if wanted.on is Trigger.PLAN_DROPPED:
            trigger, name = Trigger.PLAN_DROPPED, event.goal
        case events.PlanInvalidated() if event.reason in _FAILURES:
            trigger, name = Trigger.PLAN_FAILED, event.goal
        case _:
            return False
    named = wanted.subject in ("", name) or name.startswith(f"{wanted.subject}(")
    return wanted.on is trigger and named and wanted.agent in (None, event.agent)


@cached_per_domain
def _test(domain: Domain, expression: str) -> Callable[[Frame], bool]:
    checker = TypeChecker({name: fact.type for name, fact in domain.facts.items()})
    return false_if_undefined(
        domain.schema.evaluator(checker.condition(parse_expression(expression)))
    )


def _validate(wanted: GameBreakpoint, domains: Iterable[Domain]) -> None:
    """It must make sense in one of `domains`."""
    fault = None
    for domain in domains:
        try:
            if wanted.on is Trigger.CONDITION:
                _test(domain, wanted.subject)
            elif wanted.subject:
                (domain.action if wanted.on is Trigger.ACTION else domain.goal)(wanted.subject)
        except DomainError as error:
            fault = fault or error
        else:
            return
    if fault is not None:
        raise GoapError(f"cannot break when {wanted}: {fault}")

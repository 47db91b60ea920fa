"""Checks a game's events against the breakpoints that a client has set."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any, Final

from goap.agent import events
from goap.agent.crowd import Crowd
from goap.agent.describe import describe_event
from goap.agent.events import Reason
from goap.errors import DomainError, GoapError
from goap.expr.evaluate import false_if_undefined
from goap.expr.parser import parse_expression
from goap.expr.terms import Const, Op, Ref, Term
from goap.expr.typecheck import TypeChecker
from goap.expr.values import Value
from goap.link.messages import BreakpointHit, GameBreakpoint, Trigger
from goap.model.cache import cached_per_domain
from goap.model.domain import Domain
from goap.model.state import Frame

MAX_BREAKPOINTS: Final = 64

_FAILURE_REASONS: Final = (
    Reason.ACTION_FAILED,
    Reason.GOAL_NOT_MET,
    Reason.PLAN_BROKEN,
    Reason.GOAL_HELD,
    Reason.REQUIRED_FACT_CHANGED,
    Reason.TARGET_INVALIDATED,
)
_TRIGGER_EVENTS: Final = (
    events.GoalChanged,
    events.PlanFailed,
    events.PlanInvalidated,
    events.PlanStarted,
    events.ActionStarted,
)


class BreakpointMonitor:
    """Finds the events that hit one client's breakpoints.

    Creating it raises `GoapError` if a breakpoint's subject is in no domain of its agents.
    """

    def __init__(self, breakpoints: tuple[GameBreakpoint, ...], crowd: Crowd) -> None:
        if len(breakpoints) > MAX_BREAKPOINTS:
            raise GoapError(f"there can be at most {MAX_BREAKPOINTS} breakpoints")
        self.breakpoints = breakpoints
        self._conditions = [each for each in breakpoints if each.on is Trigger.CONDITION]
        self._watchers: dict[str, _ConditionWatcher] = {}
        snapshots = crowd.snapshots() if breakpoints else []
        for each in breakpoints:
            concerned = (s.domain for s in snapshots if each.agent in (None, s.agent))
            _validate(each, {id(domain): domain for domain in concerned}.values())
        self.first_hit(snapshots)

    def first_hit(self, new_events: Iterable[events.Event]) -> BreakpointHit | None:
        """Return the first hit among `new_events`. Pass it every event, so it can track facts."""
        first = None
        for event in new_events if self.breakpoints else ():
            hit = self._turned_true(event) if self._conditions else None
            if isinstance(event, _TRIGGER_EVENTS):
                hit = next((each for each in self.breakpoints if _matches(each, event)), None)
            if hit and first is None:
                first = BreakpointHit(hit, event.agent, event.t, describe_event(event))
        return first

    def _turned_true(self, event: events.Event) -> GameBreakpoint | None:
        """Track the agent's facts, and return a breakpoint whose condition `event` made true."""
        match event:
            case events.AgentSnapshot():
                own = (each for each in self._conditions if each.agent in (None, event.agent))
                self._watchers[event.agent] = _ConditionWatcher(event, own)
            case events.FactsChanged() if event.agent in self._watchers:
                return self._watchers[event.agent].turned_true(event)
            case events.AgentRemoved():
                self._watchers.pop(event.agent, None)
        return None


class _ConditionWatcher:
    """Tests conditions after each change to an agent's facts, so even a brief value is seen."""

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
                self._tests[each] = _compile(domain, each.subject)
            except DomainError:
                continue  # It is meant for the agents of another domain.
        self._true = self._true_conditions()

    def turned_true(self, change: events.FactsChanged) -> GameBreakpoint | None:
        for name, value in change.facts.items():
            self._row[self._index[name]] = value
        before, self._true = self._true, self._true_conditions()
        return next((each for each in self._true if each not in before), None)

    def _true_conditions(self) -> list[GameBreakpoint]:
        return [each for each, holds in self._tests.items() if holds(self._frame)]


def _matches(point: GameBreakpoint, event: events.Event) -> bool:
    match event:
        case events.ActionStarted():
            trigger, name = Trigger.ACTION, event.action
        case events.PlanStarted():
            trigger, name = Trigger.GOAL, event.goal
        case events.PlanFailed():
            trigger, name = Trigger.PLAN_FAILED, event.goal
        case events.GoalChanged():
            trigger, name = Trigger.GOAL_CHANGED, event.goal
        case events.PlanInvalidated() if point.on is Trigger.PLAN_DROPPED:
            trigger, name = Trigger.PLAN_DROPPED, event.goal
        case events.PlanInvalidated() if event.reason in _FAILURE_REASONS:
            trigger, name = Trigger.PLAN_FAILED, event.goal
        case _:
            return False
    named = point.subject in ("", name) or name.startswith(f"{point.subject}(")
    return point.on is trigger and named and point.agent in (None, event.agent)


def with_compiled_condition(point: GameBreakpoint, domains: Iterable[Domain]) -> GameBreakpoint:
    """Return a breakpoint with its condition as a tree, by the first domain in which it is valid.

    Any other breakpoint is returned as it is.
    """
    for domain in domains if point.on is Trigger.CONDITION else ():
        with suppress(DomainError):
            return replace(point, compiled=_tree(_check(domain, point.subject)))
    return point


def _tree(term: Term) -> dict[str, Any]:
    """Return a term as JSON-ready data: as in an export, but nested, and with facts by name."""
    match term:
        case Const(value):
            node: dict[str, Any] = {"op": "constant", "value": value}
        case Ref(name):
            node = {"op": "fact", "value": name}
        case Op(operator, args):
            node = {"op": operator, "args": list(map(_tree, args))}
        case _:
            raise DomainError.at(None, "a breakpoint can read only facts")
    return node | {"type": {"kind": term.type.kind.value, "values": list(term.type.values)}}


def _check(domain: Domain, expression: str) -> Term:
    checker = TypeChecker({name: fact.type for name, fact in domain.facts.items()})
    return checker.condition(parse_expression(expression))


@cached_per_domain
def _compile(domain: Domain, expression: str) -> Callable[[Frame], bool]:
    return false_if_undefined(domain.schema.evaluator(_check(domain, expression)))


def _validate(point: GameBreakpoint, domains: Iterable[Domain]) -> None:
    """Raise `GoapError` if there are domains, and the breakpoint is valid in none of them."""
    first_error = None
    for domain in domains:
        try:
            if point.on is Trigger.CONDITION:
                _compile(domain, point.subject)
            elif point.subject:
                (domain.action if point.on is Trigger.ACTION else domain.goal)(point.subject)
        except DomainError as error:
            first_error = first_error or error
        else:
            return
    if first_error is not None:
        raise GoapError(f"cannot break when {point}: {first_error}")

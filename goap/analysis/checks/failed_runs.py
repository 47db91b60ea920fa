"""Simulates a test that has `run`, for the `test-failed` check."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from goap.agent import events
from goap.analysis.checks.context import CheckContext, quote
from goap.errors import CallbackError
from goap.expr.callables import replace_nodes
from goap.expr.terms import Callback, reads
from goap.expr.values import format_value
from goap.model.declarations import DomainTest
from goap.model.domain import Domain
from goap.model.state import State
from goap.model.targets import split_variant
from goap.simulation.headless import HeadlessSimulation, quiet_log

_Failure = tuple[float, str]


def first_failure_of_run(context: CheckContext, test: DomainTest) -> _Failure | None:
    """Return the time of the run's first failure, and words for it that follow the test's name.

    Raises `CallbackError` if one of the domain's callables fails.
    """
    domain, end = context.domain, float(test.run or 0)
    simulation = HeadlessSimulation.from_test(_with_owner(domain, context.owner), test)
    [agent] = simulation.crowd.agents.values()
    start, log = agent.facts.state, list[events.Event]()
    simulation.crowd.subscribe(
        lambda e: None if isinstance(e, events.DebugEvent) else log.append(e)
    )
    with quiet_log():
        simulation.run(end, context.cancelled)
    failures = (*_event_failures(domain, test, log, end), *_state_failures(test, start, log, end))
    return min(failures, key=lambda failure: failure[0], default=None)


def _with_owner(domain: Domain, owner: object) -> Domain:
    """Give `owner` to the domain's callables. The agent gets none, as it would move the owner."""

    def bind(callback: Callback) -> Callback:
        if (function := callback.function) is None:
            return callback
        return replace(callback, function=lambda state, _, target: function(state, owner, target))

    return domain if owner is None else replace_nodes(domain, bind)


def _event_failures(
    domain: Domain, test: DomainTest, log: Sequence[events.Event], end: float
) -> Iterator[_Failure]:
    """Yield the failures of `never` and `completes`."""

    def names(variant: str, declared: Mapping[str, object]) -> set[str]:
        return {variant, split_variant(variant, declared)[0]}

    completed: set[str] = set()
    for event in log:
        started: set[str] = set()
        match event:
            case events.CallableFailed():
                raise CallbackError(f"at {_time(event.t)}, {event.detail}")
            case events.PlanCompleted():
                completed |= names(event.goal, domain.goals)
            case events.PlanStarted():
                started = names(event.goal, domain.goals)
            case events.ActionStarted():
                started = names(event.action, domain.actions)
        for name in filter(started.__contains__, test.never):
            yield event.t, f"expects '{name}' never to start, but it does at {_time(event.t)}."
    for name in (name for name in test.completes if name not in completed):
        yield end, f"expects '{name}' to be completed, but it is not by {_time(end)}."


def _state_failures(
    test: DomainTest, start: State, log: Sequence[events.Event], end: float
) -> Iterator[_Failure]:
    """Yield the first failure of `always`, or else that of `eventually`."""
    has_held = False
    for t, state in _states(start, log):
        has_held = has_held or state.holds(test.eventually)
        for broken in state.unmet(test.always):
            values = ", ".join(f"{name} is {format_value(state[name])}" for name in reads(broken))
            yield t, f"expects {quote(broken)} always, but at {_time(t)} {values or 'it is false'}."
            return
    if not has_held:
        wanted = quote(*test.eventually)
        yield end, f"expects {wanted} at some time, but by {_time(end)} that has not held."


def _states(state: State, log: Sequence[events.Event]) -> Iterator[tuple[float, State]]:
    """Yield each state of the run with its time, even one that lasts for less than a tick.

    The facts that `at` sets at one time make one state. At time 0, it replaces the start state.
    """
    t, writer = 0.0, "game"
    for change in (event for event in log if isinstance(event, events.FactsChanged)):
        if not (change.t == t and change.writer == writer == "game"):
            yield t, state
        t, writer = change.t, change.writer
        state = State(state.schema, tuple(map(change.facts.get, state, state.row)))
    yield t, state


def _time(t: float) -> str:
    return f"{format_value(t)} s"

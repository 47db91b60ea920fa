"""What comes of trying one action at one node, in either direction of search."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple, cast

from goap.compiler.conditions import FALSE, all_of, conjuncts, formula_to_expr
from goap.model.printer import text
from goap.model.replay import Refusal, Transition, attempt
from goap.model.terms import Term
from goap.model.values import MICRO
from goap.search.goal_queries import needs
from goap.search.kernel import MAX_TOTAL
from goap.search.reference.astar import AStar
from goap.search.reference.backward import BackwardSpace
from goap.search.trace import Trace


class Fate(StrEnum):
    NEW = "new"
    IMPROVED = "improved"
    """A better way to a state that was still open."""
    REOPENED = "reopened"
    """A better way to a state that had been expanded."""
    WAITING = "waiting"
    """It can run, but the node has not been expanded."""
    DEAD_END = "dead end"
    DUPLICATE = "duplicate"
    """Dropped: a node already reaches that state, and no worse."""
    TOO_DEAR = "too dear"
    """Dropped by a beam: the path already costs as much as a known plan."""
    TOO_DEEP = "too deep"
    BLOCKED = "blocked"
    UNAVAILABLE = "unavailable"
    UNHELPFUL = "unhelpful"
    """Backward: it provides none of the open conditions."""
    OFF_LIST = "off the list"
    """Not tried: this beam keeps to the shopping list."""
    SET_ASIDE = "set aside"
    DISABLED = "disabled"


class Onward(NamedTuple):
    cost: float
    arrivals: list[int]
    """The nodes that hold what it leads to, oldest first."""
    repeats: int = 1


class Stopped(NamedTuple):
    fate: Fate
    detail: str
    condition: Term | None = None


def outcomes_at(trace: Trace, node: int) -> Callable[[str], Onward | Stopped]:
    """For the actions that take part in the search, by name."""
    return (_backward if trace.backward else _forward)(trace, node)


def is_goal(trace: Trace, node: int) -> bool:
    """Whether the search ends if it takes this node."""
    if trace.backward:
        return _space(trace).is_goal(trace.formula(node))
    wants = trace.task.domain.goals[trace.task.goal_name].wants
    return trace.state(node).holds(wants, trace.context)


def repeated(trace: Trace, node: int, name: str, most: float) -> Onward | None:
    """The successor that takes an action `most` times, or as often as it changes the state.

    None if that is less than twice.
    """
    state, domain = trace.state(node), trace.task.domain
    repeats = units = 0
    while repeats < most:
        step = attempt(domain, domain.actions[name], state, trace.context)
        if not isinstance(step, Transition) or units + step.units > MAX_TOTAL:
            break
        if repeats and trace.pack(step.state) == trace.pack(state):
            break
        state, repeats, units = step.state, repeats + 1, units + step.units
    return Onward(units / MICRO, trace.arrivals(state), repeats) if repeats > 1 else None


def _forward(trace: Trace, node: int) -> Callable[[str], Onward | Stopped]:
    state, domain = trace.state(node), trace.task.domain

    def outcome(name: str) -> Onward | Stopped:
        result = attempt(domain, domain.actions[name], state, trace.context)
        if not isinstance(result, Refusal):
            return Onward(result.cost, trace.arrivals(result.state))
        if result.condition is None:
            return Stopped(Fate.UNAVAILABLE, result.reason)
        return Stopped(Fate.BLOCKED, needs(result.condition, state), result.condition)

    return outcome


def _backward(trace: Trace, node: int) -> Callable[[str], Onward | Stopped]:
    space, formula, moves = _space(trace), trace.formula(node), trace.task.actions
    helpful = {moves[operator].name: operator for operator in space.helpful(formula)}

    def outcome(name: str) -> Onward | Stopped:
        if (operator := helpful.get(name)) is None:
            return Stopped(Fate.UNHELPFUL, "provides no open condition")
        if (before := space.before(operator, formula)) != FALSE:
            return Onward(moves[operator].least_cost / MICRO, trace.kernel.arrivals(before))
        for part in conjuncts(formula):
            if space.regressed(operator, part) == FALSE:
                return Stopped(Fate.BLOCKED, f"would break {text(formula_to_expr(part))}")
        rest = space.regressed(operator, formula)
        for condition in moves[operator].conditions:
            if all_of((condition.formula, rest)) == FALSE:
                return Stopped(Fate.BLOCKED, f"needs {text(condition.term)}, which is ruled out")
        return Stopped(Fate.BLOCKED, "cannot run in any state that would do")

    return outcome


def _space(trace: Trace) -> BackwardSpace:
    return cast(BackwardSpace, cast(AStar, trace.kernel).space)

"""One step of a search: what became of each action, and the step in a sentence.

The trace stores only the nodes that were kept. The rest is worked out here, when it is asked for.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Final, NamedTuple, cast

from goap.compiler.conditions import FALSE, all_of, conjuncts, formula_to_expr, to_formula
from goap.expr.evaluate import false_if_undefined
from goap.expr.parser import parse_expression
from goap.expr.printer import to_source
from goap.expr.terms import Op, Term
from goap.expr.typecheck import TypeChecker
from goap.expr.values import BOOL, MICRO
from goap.search.goal_queries import describe_unmet
from goap.search.kernel import GOAL_LAYER, MAX_TOTAL, MOST_REPEATS
from goap.search.reference.astar import AStar
from goap.search.reference.backward import BackwardSpace
from goap.search.reference.packed import PackedReader
from goap.search.replay import ActionRefusal, ActionResult, try_action
from goap.search.result import FoldedStep, format_count, format_rounded
from goap.search.trace import SearchNode, Trace

# MERGED: What comes of trying one action at one node, in either direction of search.


class AttemptOutcome(StrEnum):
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


class _Successor(NamedTuple):
    cost: float
    arrivals: list[int]
    """The nodes that hold what it leads to, oldest first."""
    repeats: int = 1


class _Rejection(NamedTuple):
    fate: AttemptOutcome
    detail: str
    condition: Term | None = None


def _action_tester(trace: Trace, node: int) -> Callable[[str], _Successor | _Rejection]:
    """For the actions that take part in the search, by name."""
    return (_backward if trace.backward else _forward)(trace, node)


def is_goal(trace: Trace, node: int) -> bool:
    """Whether the search ends if it takes this node."""
    if trace.backward:
        return _space(trace).is_goal(trace.formula(node))
    wants = trace.task.domain.goals[trace.task.goal_name].wants
    return trace.state(node).holds(wants, trace.context)


def _repeated_successor(trace: Trace, node: int, name: str, most: float) -> _Successor | None:
    """The successor that takes an action `most` times, or as often as it changes the state.

    None if that is less than twice.
    """
    state, domain = trace.state(node), trace.task.domain
    repeats = units = 0
    while repeats < most:
        step = try_action(domain, domain.actions[name], state, trace.context)
        if not isinstance(step, ActionResult) or units + step.units > MAX_TOTAL:
            break
        if repeats and trace.pack(step.state) == trace.pack(state):
            break
        state, repeats, units = step.state, repeats + 1, units + step.units
    return (
        _Successor(units / MICRO, trace.nodes_with_state(state), repeats) if repeats > 1 else None
    )


def _forward(trace: Trace, node: int) -> Callable[[str], _Successor | _Rejection]:
    state, domain = trace.state(node), trace.task.domain

    def outcome(name: str) -> _Successor | _Rejection:
        result = try_action(domain, domain.actions[name], state, trace.context)
        if not isinstance(result, ActionRefusal):
            return _Successor(result.cost, trace.nodes_with_state(result.state))
        if result.condition is None:
            return _Rejection(AttemptOutcome.UNAVAILABLE, result.reason)
        return _Rejection(
            AttemptOutcome.BLOCKED, describe_unmet(result.condition, state), result.condition
        )

    return outcome


def _backward(trace: Trace, node: int) -> Callable[[str], _Successor | _Rejection]:
    space, formula, moves = _space(trace), trace.formula(node), trace.task.actions
    helpful = {moves[operator].name: operator for operator in space.helpful(formula)}

    def outcome(name: str) -> _Successor | _Rejection:
        if (operator := helpful.get(name)) is None:
            return _Rejection(AttemptOutcome.UNHELPFUL, "provides no open condition")
        if (before := space.before(operator, formula)) != FALSE:
            return _Successor(moves[operator].least_cost / MICRO, trace.kernel.arrivals(before))
        for part in conjuncts(formula):
            if space.regressed(operator, part) == FALSE:
                return _Rejection(
                    AttemptOutcome.BLOCKED, f"would break {to_source(formula_to_expr(part))}"
                )
        rest = space.regressed(operator, formula)
        for condition in moves[operator].conditions:
            if all_of((condition.formula, rest)) == FALSE:
                return _Rejection(
                    AttemptOutcome.BLOCKED, f"needs {to_source(condition.term)}, which is ruled out"
                )
        return _Rejection(AttemptOutcome.BLOCKED, "cannot run in any state that would do")

    return outcome


def _space(trace: Trace) -> BackwardSpace:
    return cast(BackwardSpace, cast(AStar, trace.kernel).space)


_PROMINENCE: Final = {fate: rank for rank, fate in enumerate(AttemptOutcome)}
_PHRASES: Final = {
    AttemptOutcome.NEW: ("is new", "are new"),
    AttemptOutcome.IMPROVED: ("is a better way to an open node", "are better ways to open nodes"),
    AttemptOutcome.REOPENED: ("reopens a closed node", "reopen closed nodes"),
    AttemptOutcome.DEAD_END: ("is a dead end", "are dead ends"),
    AttemptOutcome.DUPLICATE: ("leads to a node already reached", "lead to nodes already reached"),
    AttemptOutcome.TOO_DEAR: ("costs as much as a known plan", "cost as much as a known plan"),
    AttemptOutcome.TOO_DEEP: ("is past max_depth", "are past max_depth"),
}


@dataclass(frozen=True, slots=True)
class ActionAttempt:
    action: str
    outcome: AttemptOutcome
    detail: str
    """A few words to show beside the action's name: `new, f 7`, `needs HasWood`."""
    node: int | None = None
    """The node that it made, or for a duplicate the node that was there first."""
    g: float | None = None
    """The cost of the path through this action, if it can run."""
    condition: Term | None = None
    """The one that failed."""
    repeats: int = 1

    @property
    def label(self) -> str:
        return repeated_action_label(self.action, self.repeats)


@dataclass(frozen=True, slots=True)
class ExpansionReport:
    step: int
    node: int
    attempts: tuple[ActionAttempt, ...]
    """Every action of the domain, those that ran first, and each repeat. Empty at the goal."""
    headline: str
    """`Took GetAxe: it has the lowest f, 7.`"""
    summary: str
    """`2 actions can run from here: ChopWood is new, Sleep is a dead end.`"""


def repeated_action_label(action: str, repeats: int) -> str:
    """`Chop ×8`, or `Chop`."""
    return str(FoldedStep(action, repeats, 0))


def explain_expansion(
    trace: Trace, step: int, was_closed: Callable[[int], bool], ceiling: float = math.inf
) -> ExpansionReport:
    """What happened at a run's `step`, counted from 1.

    `was_closed` is of a node, before that step. In a beam search, `ceiling` is the cost of the
    cheapest plan that was known after it.
    """
    expansion, goal = trace.expansion(step), trace.task.goal_name
    node = trace.node(expansion.node)
    root = "the goal" if trace.backward else "the start"
    name = repeated_action_label(node.action or root, node.repeats)
    headline = f"Took {name}: {_why_taken(trace, step, node)}."
    if is_goal(trace, node.id):
        steps = format_count(trace.depth(node.id), "step")
        met = "Its conditions hold at the start" if trace.backward else f"It meets {goal}"
        sequel = f"{met}: a plan of {steps} that costs {format_rounded(node.g)}."
        return ExpansionReport(step, node.id, (), headline, sequel)
    trials = _Trials(trace, node, expansion.children, was_closed, ceiling).of_every_action()
    return ExpansionReport(step, node.id, trials, headline, _sequel(trials, trace))


def preview_actions(trace: Trace, node: int) -> tuple[ActionAttempt, ...]:
    """Every action of the domain, at a node that has not been expanded."""
    return _Trials(trace, trace.node(node), None, bool, math.inf).of_every_action()


def _why_taken(trace: Trace, step: int, node: SearchNode) -> str:
    guided, beam = trace.guided, trace.beam
    if guided is None:
        return f"it has the lowest f, {format_rounded(node.f)}"
    if step == 1:
        return (
            f"{'a beam' if beam else 'greedy'} search begins there, with h {format_rounded(node.h)}"
        )
    rank = guided.rank(step - 1)
    if beam is None:
        queue = "the nodes that follow the shopping list" if rank else "all open nodes"
        return f"it has the lowest h, {format_rounded(node.h)}, of {queue}"
    if (layer := guided.layer(node.id)) == GOAL_LAYER:
        return "it ends the cheapest plan that this beam met"
    return f"place {rank:,} of {beam.width:,} in layer {layer:,}, by g + {format_rounded(beam.weight)} × h"


class _Trials:
    """Works out what each action does at one node. `made` is None until the node is expanded."""

    def __init__(
        self,
        trace: Trace,
        node: SearchNode,
        made: range | None,
        was_closed: Callable[[int], bool],
        ceiling: float,
    ) -> None:
        self._trace, self._node, self._made = trace, node, made
        self._was_closed, self._ceiling = was_closed, ceiling
        self._outcome = _action_tester(trace, node.id)
        self._children = {(c.action, c.repeats): c for c in map(trace.node, made or ())}
        self._taking_part = {action.name for action in trace.task.enabled_actions}
        cap = trace.max_depth
        self._depth = 0 if cap is None else trace.depth(node.id)
        self._room = math.inf if cap is None else cap - self._depth
        uses = trace.shopping_list(node.id).uses if trace.guided else ()
        self._uses = dict(zip(trace.actions, uses, strict=False))

    def of_every_action(self) -> tuple[ActionAttempt, ...]:
        trials = (t for name in self._trace.task.domain.actions for t in self._trials(name))
        return tuple(sorted(trials, key=lambda trial: _PROMINENCE[trial.outcome]))

    def _trials(self, name: str) -> Iterator[ActionAttempt]:
        trace, uses = self._trace, self._uses.get(name, 0)
        if name in trace.options.disabled:
            yield ActionAttempt(name, AttemptOutcome.DISABLED, "switched off")
        elif name not in self._taking_part:
            yield ActionAttempt(name, AttemptOutcome.SET_ASIDE, "set aside: cannot help")
        elif trace.beam and trace.beam.listed_only and not uses:
            yield ActionAttempt(name, AttemptOutcome.OFF_LIST, "not tried: off the shopping list")
        elif isinstance(once := self._outcome(name), _Rejection):
            yield ActionAttempt(name, once.fate, once.detail, condition=once.condition)
        else:
            most = min(uses, MOST_REPEATS, self._room)
            if most > 1 and (many := _repeated_successor(trace, self._node.id, name, most)):
                yield self._successor(name, many)
            yield self._successor(name, once)

    def _successor(self, name: str, onward: _Successor) -> ActionAttempt:
        g, node = round(self._node.g + onward.cost, 6), None
        if self._room <= 0:
            capped = self._depth == self._trace.options.limits.max_depth
            fate, detail = (
                AttemptOutcome.TOO_DEEP,
                f"cut: past max_{'depth' if capped else 'expansions'}",
            )
        elif self._made is None:
            fate, detail = AttemptOutcome.WAITING, f"would reach g {format_rounded(g)}"
        elif child := self._children.get((name, onward.repeats)):
            fate, detail = self._kept(child, [at for at in onward.arrivals if at < child.id])
            node, g = child.id, child.g
        elif g >= self._ceiling:
            fate, detail = (
                AttemptOutcome.TOO_DEAR,
                f"too dear: a plan costs {format_rounded(self._ceiling)}",
            )
        elif duplicate := self._duplicate(onward, g, self._made.stop):
            fate, (detail, node) = AttemptOutcome.DUPLICATE, duplicate
        else:
            return ActionAttempt(
                name, AttemptOutcome.UNAVAILABLE, "unavailable: the total cost overflows"
            )
        return ActionAttempt(name, fate, detail, node, g, repeats=onward.repeats)

    def _kept(self, child: SearchNode, rivals: list[int]) -> tuple[AttemptOutcome, str]:
        if math.isinf(child.h):
            return AttemptOutcome.DEAD_END, "dead end"
        rank = (
            f"h {format_rounded(child.h)}" if self._trace.guided else f"f {format_rounded(child.f)}"
        )
        if any(map(self._was_closed, rivals)):
            return AttemptOutcome.REOPENED, f"reopened, {rank}"
        return (
            (AttemptOutcome.IMPROVED, f"a better way, {rank}")
            if rivals
            else (AttemptOutcome.NEW, f"new, {rank}")
        )

    def _duplicate(self, onward: _Successor, g: float, size: int) -> tuple[str, int] | None:
        """Why a successor gave way to one of the first `size` nodes, and to which."""
        trace = self._trace
        capped = trace.options.limits.max_depth is not None
        rivals = [trace.node(at) for at in onward.arrivals if at < size]
        for rival in sorted(rivals, key=lambda rival: rival.g):
            if math.isinf(rival.h):
                return "a known dead end", rival.id
            deeper = capped and trace.depth(rival.id) > self._depth + onward.repeats
            if rival.g <= g and not deeper:
                return f"already reached for {format_rounded(rival.g)}", rival.id
        if rivals and trace.guided and not trace.beam:
            return "closed: greedy never reopens", rivals[-1].id
        return None


def _sequel(trials: Sequence[ActionAttempt], trace: Trace) -> str:
    ran = [trial for trial in trials if trial.g is not None]
    can = "can come before this" if trace.backward else "can run from here"
    if not ran:
        listed_only = trace.beam is not None and trace.beam.listed_only
        return f"No action {'on the shopping list' if listed_only else 'that helps'} {can}."
    parts = []
    for fate, (one, many) in _PHRASES.items():
        if names := [trial.label for trial in ran if trial.outcome is fate]:
            subject = "all" if len(names) == len(ran) else str(len(names))
            few = " and ".join(names) if len(names) <= 2 else subject
            parts.append(f"{few} {one if len(names) == 1 else many}")
    moves = format_count(len(ran), "move" if trace.guided else "action")
    return f"{moves} {can}: {'; '.join(parts)}."


# MERGED: A condition that a user typed, as a test of a search's nodes.


def node_filter(trace: Trace, source: str) -> Callable[[int], bool]:
    """Forward, the condition holds in the node's state. Backward, the node's own imply it."""
    task, analysis = trace.task, trace.task.analysis
    checker = TypeChecker({name: fact.type for name, fact in task.domain.facts.items()})
    term = checker.condition(parse_expression(source))
    prepared = analysis.simplify(term)
    if trace.backward:
        opposite = to_formula(Op("not", (prepared,), type=BOOL), analysis.variable)
        return lambda node: all_of((trace.formula(node), opposite)) == FALSE
    if not all(variable in task.variables for variable in analysis.inputs(prepared)):
        return lambda node: trace.state(node).holds([term], trace.context)
    holds, packed = (
        false_if_undefined(PackedReader(task, trace.callbacks).value(prepared)),
        trace.kernel.state,
    )
    return lambda node: bool(holds(packed(node)))  # type: ignore[arg-type]

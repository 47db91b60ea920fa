"""Explains one expansion of a search: which node was taken, and what each action did there.

A trace stores only the nodes that were kept. The rest is computed here, when it is asked for.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Final, NamedTuple, cast

from goap.compiler.actions import has_callback
from goap.compiler.conditions import FALSE, all_of, conjuncts, formula_to_expr, to_formula
from goap.compiler.hidden import all_leaves, is_callable, is_own_attribute, reads_the_target
from goap.explain.excluded_actions import describe_failed, describe_no_match, why_no_target
from goap.expr.evaluate import false_if_undefined
from goap.expr.parser import parse_expression
from goap.expr.printer import to_source
from goap.expr.terms import Op, TargetRead, Term
from goap.expr.typecheck import TypeChecker
from goap.expr.values import BOOL, MICRO
from goap.model.declarations import Action
from goap.search.kernel import GOAL_LAYER, MAX_TOTAL, MOST_REPEATS, MOST_REPEATS_ON_TARGET
from goap.search.reference.astar import AStar
from goap.search.reference.backward import BackwardSpace
from goap.search.replay import ActionRefusal, ActionResult, step_target, try_step
from goap.search.result import FoldedStep, format_count, format_rounded
from goap.search.trace import SearchNode, Trace, TriedCandidates

MAX_LISTED_VARIANTS: Final = 24
"""The most candidates of one action that a report lists one by one."""


class AttemptOutcome(StrEnum):
    """What happened when a search tried an action at a node. Reports use this order."""

    NEW = "new"
    IMPROVED = "improved"
    """A cheaper path to a state that was still on the open list."""
    REOPENED = "reopened"
    """A cheaper path to a state that had already been expanded."""
    WAITING = "waiting"
    """The action can run, but the node has not been expanded."""
    DEAD_END = "dead end"
    DUPLICATE = "duplicate"
    """Dropped, because another node reaches the same state at no greater cost."""
    TOO_COSTLY = "too costly"
    """Dropped by a beam search, because the path already costs as much as a known plan."""
    TOO_DEEP = "too deep"
    BLOCKED = "blocked"
    UNAVAILABLE = "unavailable"
    UNLISTED = "unlisted"
    """Stands for the rest of a large batch of candidates."""
    UNHELPFUL = "unhelpful"
    """In a backward search: the action provides none of the node's conditions."""
    OFF_LIST = "off the list"
    """Not tried, because this beam search uses only the actions in the demand estimate."""
    SET_ASIDE = "set aside"
    """Not tried, because the action cannot help to reach the goal."""
    DISABLED = "disabled"


_ORDER: Final = {outcome: rank for rank, outcome in enumerate(AttemptOutcome)}
_PHRASES: Final = {
    AttemptOutcome.NEW: ("is new", "are new"),
    AttemptOutcome.IMPROVED: ("is a better way to an open node", "are better ways to open nodes"),
    AttemptOutcome.REOPENED: ("reopens a closed node", "reopen closed nodes"),
    AttemptOutcome.DEAD_END: ("is a dead end", "are dead ends"),
    AttemptOutcome.DUPLICATE: ("leads to a node already reached", "lead to nodes already reached"),
    AttemptOutcome.TOO_COSTLY: ("costs as much as a known plan", "cost as much as a known plan"),
    AttemptOutcome.TOO_DEEP: ("is past max_depth", "are past max_depth"),
}


@dataclass(frozen=True, slots=True)
class ActionAttempt:
    """What happened when a search tried one action at one node."""

    action: str
    outcome: AttemptOutcome
    detail: str
    """A few words to show beside the action's name: `new, f 7`, `needs HasWood`."""
    node: int | None = None
    """The node that was created; for a duplicate, the node that already had the state."""
    g: float | None = None
    """The cost of the path through this action, if it can run."""
    condition: Term | None = None
    """The precondition that failed."""
    repeats: int = 1
    """How many times in a row the action is taken; 0 for a node that only tries more candidates."""

    @property
    def label(self) -> str:
        return repeated_action_label(self.action, self.repeats)


@dataclass(frozen=True, slots=True)
class ExpansionReport:
    """The explanation of one search step: why a node was taken, and what each action did there."""

    step: int
    node: int
    attempts: tuple[ActionAttempt, ...]
    """Every action that was considered, starting with those that could run. Empty at the goal.

    An action with a target has one for each candidate that was tried.
    """
    headline: str
    """Why the node was taken: `Took GetAxe: it has the lowest f, 7.`"""
    summary: str
    """What it led to: `2 actions can run from here: ChopWood is new, Sleep is a dead end.`"""


def explain_expansion(
    trace: Trace, step: int, was_closed: Callable[[int], bool], ceiling: float = math.inf
) -> ExpansionReport:
    """Explain expansion number `step` of a run, counted from 1.

    `was_closed` says whether a node had been expanded before this step. In a beam search,
    `ceiling` is the cost of the cheapest plan that was known after this step.
    """
    expansion, goal = trace.expansion(step), trace.goal
    node = trace.node(expansion.node)
    root = "the goal" if trace.backward else "the start"
    name = repeated_action_label(node.action, node.repeats) if node.action else root
    headline = f"Took {name}: {_why_taken(trace, step, node)}."
    if is_goal(trace, node.id):
        steps = format_count(trace.depth(node.id), "step")
        met = "Its conditions hold at the start" if trace.backward else f"It meets {goal}"
        summary = f"{met}: a plan of {steps} that costs {format_rounded(node.g)}."
        return ExpansionReport(step, node.id, (), headline, summary)
    attempts = _AttemptFinder(trace, node, expansion.children, was_closed, ceiling).find_all()
    return ExpansionReport(step, node.id, attempts, headline, _summarise(attempts, trace))


def preview_actions(trace: Trace, node: int) -> tuple[ActionAttempt, ...]:
    """Return what every action of the domain would do at a node that has not been expanded."""
    return _AttemptFinder(trace, trace.node(node), None, bool, math.inf).find_all()


def is_goal(trace: Trace, node: int) -> bool:
    """Return True if the search ends when it takes this node from the open list."""
    if trace.backward:
        return _space(trace).is_goal(trace.formula(node))
    wants = trace.task.domain.goals[trace.task.goal_name].wants
    return trace.state(node).holds(wants, trace.context)


def node_filter(trace: Trace, source: str) -> Callable[[int], bool]:
    """Compile a condition that the user typed into a test of a search's nodes, by id.

    A forward node passes if the condition holds in its state. A backward node passes if its own
    conditions imply it.
    """
    task, analysis = trace.task, trace.task.analysis
    checker = TypeChecker({name: fact.type for name, fact in task.domain.facts.items()})
    found = (x for each in task.domain.actions_and_goals for t in each.terms for x in all_leaves(t))
    checker.shared_attributes = {
        x.attribute: x.type for x in found if isinstance(x, TargetRead) and x.attribute
    }
    checker.in_action = not trace.backward
    term = checker.condition(parse_expression(source))
    prepared = analysis.simplify(term)
    if trace.backward:
        opposite = to_formula(Op("not", (prepared,), type=BOOL), analysis.variable)
        return lambda node: all_of((trace.formula(node), opposite)) == FALSE
    if has_callback(term) or not all(
        variable in task.variables for variable in analysis.inputs(prepared)
    ):
        return lambda node: trace.state(node).holds([term], trace.context)
    holds = false_if_undefined(trace.reader.value(prepared))
    packed = cast(Callable[[int], int], trace.kernel.state)
    return lambda node: bool(holds(packed(node)))


def repeated_action_label(action: str, repeats: int) -> str:
    """Return `Chop ×8`, or `Chop` for one step, or `more candidates for Chop` for 0 repeats."""
    return str(FoldedStep(action, repeats, 0)) if repeats else f"more candidates for {action}"


class _Successor(NamedTuple):
    """The result of an action that can run."""

    cost: float
    arrivals: list[int]
    """The nodes that have the resulting state, oldest first."""
    repeats: int = 1


class _Rejection(NamedTuple):
    """The reason why an action cannot run."""

    outcome: AttemptOutcome
    detail: str
    condition: Term | None = None


class _AttemptFinder:
    """Tries each action at one node. `made` is the node's children, or None if it is unexpanded."""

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
        self._try = (_backward_tester if trace.backward else _forward_tester)(trace, node.id)
        self._children = {(c.action, c.repeats): c for c in map(trace.node, made or ())}
        self._relevant = {action.name for action in trace.task.enabled_actions}
        cap = trace.max_depth
        self._depth = 0 if cap is None else trace.depth(node.id)
        self._depth_left = math.inf if cap is None else cap - self._depth
        uses = trace.shopping_list(node.id).uses if trace.guided else ()
        self._uses = dict(zip(trace.task.names, uses, strict=False))
        self._batches = trace.batches(node.id)

    def find_all(self) -> tuple[ActionAttempt, ...]:
        trace, node = self._trace, self._node
        if trace.is_scripted:
            children = self._children.values()
            return tuple(
                self._attempt_for(child, "the next step of the shorter plan") for child in children
            )
        names = [node.action] if node.action and not node.repeats else trace.task.domain.actions
        attempts = (attempt for name in names for attempt in self._attempts(name))
        return tuple(sorted(attempts, key=lambda attempt: _ORDER[attempt.outcome]))

    def _attempts(self, name: str) -> Iterator[ActionAttempt]:
        trace, action = self._trace, self._trace.task.domain.actions[name]
        use = next((each for each in trace.task.uses.values() if each.action.name == name), None)
        is_listed = self._uses.get(name) or (use and use.assigns_target)
        if name in trace.options.disabled:
            yield ActionAttempt(name, AttemptOutcome.DISABLED, "switched off")
        elif name not in self._relevant:
            yield ActionAttempt(name, AttemptOutcome.SET_ASIDE, "set aside: cannot help")
        elif trace.beam and trace.beam.listed_only and not is_listed:
            yield ActionAttempt(name, AttemptOutcome.OFF_LIST, "not tried: off the shopping list")
        elif not action.target:
            yield from self._step_attempts(name, name)
        elif (batch := self._batches.get(name)) and batch.variants:
            yield from self._batch_attempts(name, batch, use.until if use else 0)
        else:
            rejection = _why_no_candidate(trace, self._node, action, batch)
            yield ActionAttempt(
                name, rejection.outcome, rejection.detail, condition=rejection.condition
            )

    def _batch_attempts(
        self, name: str, batch: TriedCandidates, until: int
    ) -> Iterator[ActionAttempt]:
        """Yield an attempt for each candidate tried (up to a limit), and one for those untried."""
        for variant in batch.variants[:MAX_LISTED_VARIANTS]:
            yield from self._step_attempts(name, variant, until)
        if (more := len(batch.variants) - MAX_LISTED_VARIANTS) > 0:
            yield ActionAttempt(name, AttemptOutcome.UNLISTED, f"and {more:,} more in this batch")
        if child := self._children.get((name, 0)):
            yield self._attempt_for(
                child, f"the rest cost at least {format_rounded(batch.next_cost)}"
            )

    def _attempt_for(self, child: SearchNode, detail: str) -> ActionAttempt:
        """Return the attempt that created `child`: new or a dead end, with the text `detail`."""
        outcome = AttemptOutcome.DEAD_END if math.isinf(child.h) else AttemptOutcome.NEW
        return ActionAttempt(
            child.action or "", outcome, detail, child.id, child.g, repeats=child.repeats
        )

    def _step_attempts(self, action: str, step: str, until: int = 0) -> Iterator[ActionAttempt]:
        """Yield the attempt to repeat a step, if the search made one, then to take it once."""
        if isinstance(once := self._try(step), _Rejection):
            yield ActionAttempt(step, once.outcome, once.detail, condition=once.condition)
            return
        if wanted := self._uses.get(action, 0):
            room = min(MOST_REPEATS, self._depth_left)
            if many := _repeated_successor(self._trace, self._node.id, step, wanted, room, until):
                yield self._classify(step, many)
        yield self._classify(step, once)

    def _classify(self, name: str, successor: _Successor) -> ActionAttempt:
        """Return what the search did with the successor of an action that can run."""
        g, node = round(self._node.g + successor.cost, 6), None
        if self._depth_left <= 0:
            by_depth = self._depth == self._trace.options.limits.max_depth
            outcome = AttemptOutcome.TOO_DEEP
            detail = f"cut: past max_{'depth' if by_depth else 'expansions'}"
        elif self._made is None:
            outcome, detail = AttemptOutcome.WAITING, f"would reach g {format_rounded(g)}"
        elif child := self._children.get((name, successor.repeats)):
            outcome, detail = self._classify_child(
                child, [at for at in successor.arrivals if at < child.id]
            )
            node, g = child.id, child.g
        elif g >= self._ceiling:
            outcome = AttemptOutcome.TOO_COSTLY
            detail = f"too costly: a plan costs {format_rounded(self._ceiling)}"
        elif duplicate := self._find_duplicate(successor, g, self._made.stop):
            outcome, (detail, node) = AttemptOutcome.DUPLICATE, duplicate
        else:
            detail = "unavailable: the total cost overflows"
            return ActionAttempt(name, AttemptOutcome.UNAVAILABLE, detail)
        return ActionAttempt(name, outcome, detail, node, g, repeats=successor.repeats)

    def _classify_child(
        self, child: SearchNode, same_state: list[int]
    ) -> tuple[AttemptOutcome, str]:
        """Return (outcome, text) for a new node. `same_state` lists older nodes with its state."""
        if math.isinf(child.h):
            return AttemptOutcome.DEAD_END, "dead end"
        key, value = ("h", child.h) if self._trace.guided else ("f", child.f)
        rank = f"{key} {format_rounded(value)}"
        if any(map(self._was_closed, same_state)):
            return AttemptOutcome.REOPENED, f"reopened, {rank}"
        if same_state:
            return AttemptOutcome.IMPROVED, f"a better way, {rank}"
        return AttemptOutcome.NEW, f"new, {rank}"

    def _find_duplicate(self, successor: _Successor, g: float, size: int) -> tuple[str, int] | None:
        """Return (reason, node) if one of the first `size` nodes made a successor a duplicate."""
        trace = self._trace
        capped = trace.options.limits.max_depth is not None
        same_state = [trace.node(at) for at in successor.arrivals if at < size]
        for other in sorted(same_state, key=lambda other: other.g):
            if math.isinf(other.h):
                return "a known dead end", other.id
            deeper = capped and trace.depth(other.id) > self._depth + successor.repeats
            if other.g <= g and not deeper:
                return f"already reached for {format_rounded(other.g)}", other.id
        if same_state and trace.guided and not trace.beam:
            return "closed: greedy never reopens", same_state[-1].id
        return None


def _repeated_successor(
    trace: Trace, node: int, name: str, wanted: float, room: float, until: int
) -> _Successor | None:
    """Return the result of repeating a step from `node`, or None if it cannot be taken twice.

    Take it `wanted` times, and then until a bit of the packed state in the mask `until` changes.
    Stop after `room` times, or when it changes nothing.
    """
    if wanted < 2 and not until:
        return None
    state, domain = trace.state(node), trace.task.domain
    first = packed = trace.pack(state)
    repeats = units = 0
    while repeats < room:
        waits = until and not (packed ^ first) & until and repeats < MOST_REPEATS_ON_TARGET
        step = try_step(domain, name, state, trace.context) if repeats < wanted or waits else None
        if not isinstance(step, ActionResult) or units + step.units > MAX_TOTAL:
            break
        before, packed = packed, trace.pack(step.state)
        if repeats and packed == before and step.state.targets == state.targets:
            break
        state, repeats, units = step.state, repeats + 1, units + step.units
    if repeats < 2:
        return None
    return _Successor(units / MICRO, trace.nodes_with_state(state), repeats)


def _why_no_candidate(
    trace: Trace, node: SearchNode, action: Action, batch: TriedCandidates | None
) -> _Rejection:
    """Return why an expansion tried an action on no candidate at all."""
    state, context, blocked = trace.state(node.id), trace.context, AttemptOutcome.BLOCKED
    for condition in state.unmet((c for c in action.requires if not _may_read_target(c)), context):
        return _Rejection(blocked, describe_failed(condition, state, context), condition)
    candidates = context.candidates
    assert candidates is not None
    if not (offered := candidates.actions.get(action.name)):
        return _Rejection(AttemptOutcome.UNAVAILABLE, why_no_target(candidates, action))
    contexts = [replace(context, target=target) for target in offered]
    for condition in (c for c in action.requires if reads_the_target(c)):
        if not any(state.holds([condition], own) for own in contexts):
            if all(map(is_own_attribute, all_leaves(condition))):
                return _Rejection(
                    blocked, describe_no_match(candidates, action, condition), condition
                )
            kinds = " or ".join(action.target)
            return _Rejection(
                blocked, f"needs {to_source(condition)}, true of no {kinds}", condition
            )
    if batch is None and any(
        u.is_walk and u.action.name == action.name for u in trace.task.uses.values()
    ):
        return _Rejection(AttemptOutcome.SET_ASIDE, "not tried: a walk never follows a walk")
    return _Rejection(blocked, f"no {' or '.join(action.target)} is of use from here")


def _may_read_target(condition: Term) -> bool:
    return reads_the_target(condition) or any(map(is_callable, all_leaves(condition)))


def _forward_tester(trace: Trace, node: int) -> Callable[[str], _Successor | _Rejection]:
    """Return a function that tries an action, by name, in the state of `node`."""
    state, domain = trace.state(node), trace.task.domain

    def test(name: str) -> _Successor | _Rejection:
        result = try_step(domain, name, state, trace.context)
        if not isinstance(result, ActionRefusal):
            return _Successor(result.cost, trace.nodes_with_state(result.state))
        if result.condition is None:
            return _Rejection(AttemptOutcome.UNAVAILABLE, result.reason)
        own = replace(trace.context, target=step_target(domain, name, trace.context))
        detail = describe_failed(result.condition, state, own)
        return _Rejection(AttemptOutcome.BLOCKED, detail, result.condition)

    return test


def _backward_tester(trace: Trace, node: int) -> Callable[[str], _Successor | _Rejection]:
    """Return a function that tries an action, by name, as the step before a backward `node`."""
    space, formula, actions = _space(trace), trace.formula(node), trace.task.actions
    helpful = {actions[operator].name: operator for operator in space.helpful(formula)}

    def test(name: str) -> _Successor | _Rejection:
        if (operator := helpful.get(name)) is None:
            return _Rejection(AttemptOutcome.UNHELPFUL, "provides no open condition")
        if (before := space.before(operator, formula)) != FALSE:
            return _Successor(actions[operator].least_cost / MICRO, trace.kernel.arrivals(before))
        for part in conjuncts(formula):
            if space.regressed(operator, part) == FALSE:
                detail = f"would break {to_source(formula_to_expr(part))}"
                return _Rejection(AttemptOutcome.BLOCKED, detail)
        rest = space.regressed(operator, formula)
        for condition in actions[operator].conditions:
            if all_of((condition.formula, rest)) == FALSE:
                detail = f"needs {to_source(condition.term)}, which is ruled out"
                return _Rejection(AttemptOutcome.BLOCKED, detail)
        return _Rejection(AttemptOutcome.BLOCKED, "cannot run in any state that would do")

    return test


def _space(trace: Trace) -> BackwardSpace:
    return cast(BackwardSpace, cast(AStar, trace.kernel).space)


def _why_taken(trace: Trace, step: int, node: SearchNode) -> str:
    guided, beam, h = trace.guided, trace.beam, format_rounded(node.h)
    if guided is None:
        return f"it has the lowest f, {format_rounded(node.f)}"
    if trace.is_scripted:
        return "this run only follows the plan without its needless steps"
    if step == 1:
        return f"{'a beam' if beam else 'greedy'} search begins there, with h {h}"
    rank = guided.rank(step - 1)
    if beam is None:
        queue = "the nodes that follow the shopping list" if rank else "all open nodes"
        return f"it has the lowest h, {h}, of {queue}"
    if (layer := guided.layer(node.id)) == GOAL_LAYER:
        return "it ends the cheapest plan that this beam met"
    weight = format_rounded(beam.weight)
    return f"place {rank:,} of {beam.width:,} in layer {layer:,}, by g + {weight} × h"


def _summarise(attempts: Sequence[ActionAttempt], trace: Trace) -> str:
    if trace.is_scripted:
        return "".join(f"The next step is {attempt.label}." for attempt in attempts)
    ran = [attempt for attempt in attempts if attempt.g is not None and attempt.repeats]
    waiting = [attempt.action for attempt in attempts if not attempt.repeats]
    later = (
        f" Costlier candidates for {' and '.join(waiting)} wait in the open list."
        if waiting
        else ""
    )
    can = "can come before this" if trace.backward else "can run from here"
    if not ran:
        listed_only = trace.beam is not None and trace.beam.listed_only
        return f"No action {'on the shopping list' if listed_only else 'that helps'} {can}.{later}"
    parts = []
    for outcome, (one, many) in _PHRASES.items():
        if names := [attempt.label for attempt in ran if attempt.outcome is outcome]:
            subject = "all" if len(names) == len(ran) else str(len(names))
            few = " and ".join(names) if len(names) <= 2 else subject
            parts.append(f"{few} {one if len(names) == 1 else many}")
    actions = format_count(len(ran), "move" if trace.guided or trace.task.uses else "action")
    return f"{actions} {can}: {'; '.join(parts)}.{later}"

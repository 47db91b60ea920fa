"""Relates a plan's variants, such as `Chop(oak)`, to the graph's nodes, such as `Chop`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from goap.analysis.graph.model import GraphNode, NodeKind, declarations
from goap.compiler.grounding import listed_candidates
from goap.expr.terms import Callback
from goap.expr.values import UndefinedError, Value
from goap.history.moment import Choice, Moment
from goap.history.recorded_problem import recorded_problem
from goap.model.cache import cached_per_domain
from goap.model.domain import Domain
from goap.model.state import Context, State
from goap.model.targets import CandidateSet, Point, Target, split_variant
from goap.search.callbacks import call_key
from goap.search.decision import GoalRow
from goap.search.problem import replaced_targets
from goap.search.replay import ActionRefusal, try_action
from studio.models.rows import DISPLAY_CONTEXT

T = TypeVar("T")


def node_for(domain: Domain, kind: NodeKind, name: str) -> GraphNode:
    """Return the graph node of the action or goal that has the variant `name`."""
    return GraphNode(kind, split_variant(name, declarations(domain, kind))[0])


def decision_row(moment: Moment, goal: GraphNode) -> GoalRow | None:
    """Return a goal's row in the decision. Of its variants, prefer the chosen, then a planned."""
    rows = moment.decision.rows if moment.decision else ()
    own = (row for row in rows if node_for(moment.domain, NodeKind.GOAL, row.goal) == goal)
    return min(own, key=lambda row: (row.goal != moment.goal, not row.plan), default=None)


def target_of(moment: Moment, node: GraphNode) -> str | None:
    """Return the target of an action's next step in the plan, or of a goal's `decision_row`."""
    if node.kind is NodeKind.GOAL:
        row = decision_row(moment, node)
        return split_variant(row.goal, moment.domain.goals)[1] if row else None
    if moment.plan is None or (index := _step_index(moment, node)) is None:
        return None
    return split_variant(moment.plan.steps[index], moment.domain.actions)[1]


def context_for(moment: Moment, target: str | None) -> Context:
    """Return the context in which to evaluate expressions about `target`, for display.

    In a game, targets and callables have the values that they had when the agent decided.
    """
    context = Context(answers=_cached_per_choice(moment, _answerer))
    if not moment.domain.has_targets:
        return context
    candidates = _candidates(moment)
    if moment.agent is not None and target not in candidates.known:
        return replace(context, target=Target(target) if target else None, locate=_unknown)
    return replace(context, target=candidates.known.get(target or ""), locate=candidates.locate)


def step_costs(moment: Moment) -> list[float]:
    """Return the cost of each step of the plan, up to the first whose cost cannot be known."""
    return _cached_per_choice(moment, _step_costs)


def planned_cost(moment: Moment, node: GraphNode) -> float | None:
    """Return the cost of an action's next step in the plan, or else of its last one, or None."""
    costs, index = step_costs(moment), _step_index(moment, node)
    return costs[index] if index is not None and index < len(costs) else None


def _step_index(moment: Moment, node: GraphNode) -> int | None:
    """Return the index of the node's next step in the plan, or else of its latest past step."""
    steps, done = moment.plan.steps if moment.plan else (), moment.position or 0
    order = (*range(done, len(steps)), *reversed(range(done)))
    return next((i for i in order if node_for(moment.domain, node.kind, steps[i]) == node), None)


def _step_costs(moment: Moment) -> list[float]:
    domain, state, costs = moment.domain, recorded_problem(moment).state, []
    for step in moment.choice.plan.steps if moment.choice else ():
        name, target = split_variant(step, domain.actions)
        if name not in domain.actions:
            break
        outcome = try_action(domain, domain.actions[name], state, context_for(moment, target))
        if isinstance(outcome, ActionRefusal):
            break
        state = outcome.state
        costs.append(outcome.cost)
    return costs


def _answerer(moment: Moment) -> Callable[[Callback, State], Value]:
    """Return a function that answers callables as they were answered for the decision.

    In a game, one that has no recorded answer has no value: a stand-in would mislead.
    """
    recorded, in_a_game = moment.choice.answers if moment.choice else {}, moment.agent is not None

    def answer(callback: Callback, state: State) -> Value:
        if (key := call_key(callback, state)) in recorded:
            return recorded[key]
        if in_a_game:
            raise UndefinedError("only the game knows")
        return state.call(callback, DISPLAY_CONTEXT)

    return answer


def _candidates(moment: Moment) -> CandidateSet:
    domain = moment.domain
    if moment.agent is None:
        return _listed_candidates(domain)
    return _cached_per_choice(moment, _offered_candidates)


@cached_per_domain
def _listed_candidates(domain: Domain) -> CandidateSet:
    return listed_candidates(domain)


@cached_per_domain
def _latest_result(_: Domain, _compute: object) -> list[tuple[Choice | None, Any]]:
    return []


def _offered_candidates(moment: Moment) -> CandidateSet:
    domain = moment.domain
    offered = replaced_targets(recorded_problem(moment).domain, domain) or domain.targets
    known = {name: target for some in offered.values() for name, target in some.items()}
    return CandidateSet(moment.domain.position, {}, known)


def _cached_per_choice(moment: Moment, compute: Callable[[Moment], T]) -> T:
    """Return `compute(moment)`, cached for the latest choice, which lasts for many frames."""
    latest: list[tuple[Choice | None, T]] = _latest_result(moment.domain, compute)
    if not latest or latest[0][0] is not moment.choice:
        latest[:] = [(moment.choice, compute(moment))]
    return latest[0][1]


def _unknown(_: Value) -> Point:
    raise UndefinedError("only the game knows")

"""Relates a plan's variants, such as `Chop(oak)`, to the graph's nodes, such as `Chop`."""

from collections.abc import Callable
from dataclasses import replace
from itertools import zip_longest
from typing import Any, TypeVar

from goap.analysis.graph.model import GraphNode, NodeKind, declarations
from goap.expr.terms import Callback
from goap.expr.values import UndefinedError, Value
from goap.history.moment import Choice, Moment
from goap.history.recorded_problem import recorded_problem
from goap.model.cache import cached_per_domain
from goap.model.candidates import CandidateSet, listed_candidates
from goap.model.domain import Domain
from goap.model.state import Context, State
from goap.model.targets import Target, split_variant
from goap.search.callbacks import call_key
from goap.search.decision import GoalRow
from goap.search.replay import ActionRefusal, ActionResult, try_action
from studio.models.rows import DISPLAY_CONTEXT

T = TypeVar("T")


def node_for(domain: Domain, kind: NodeKind, name: str) -> GraphNode:
    """Return the graph node of the action or goal that has the variant `name`."""
    return GraphNode(kind, split_variant(name, declarations(domain, kind))[0])


def decision_row(moment: Moment, goal: GraphNode) -> GoalRow | None:
    """Return a goal's decision row, or None. Prefer the variant that got furthest."""
    rows = moment.decision.rows if moment.decision else ()
    own = (row for row in rows if node_for(moment.domain, NodeKind.GOAL, row.goal) == goal)
    return min(
        own,
        key=lambda row: (row.goal != moment.goal, not row.plan, row.plan is None, not row.is_open),
        default=None,
    )


def target_of(moment: Moment, node: GraphNode) -> str | None:
    """Return the target of an action's next (or last) step, or of a goal's best variant."""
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
    context = Context(answers=cached_per_choice(moment, _answerer))
    if not moment.domain.has_targets:
        return context
    candidates = candidates_of(moment)
    known = candidates.known.get(target or "") if candidates else None
    unknown = Target(target) if target and moment.agent is not None else None
    return replace(context, target=known or unknown, candidates=candidates)


def candidates_of(moment: Moment) -> CandidateSet | None:
    """Return the targets of the moment's decision. None if a game did not report them."""
    choice = moment.choice
    if choice is not None and choice.candidates is not None:
        return choice.candidates
    are_listed = moment.agent is None or (choice is not None and choice.searches)
    return (
        listed_candidates(moment.domain, frozenset())
        if are_listed and (moment.domain.has_targets or moment.domain.targets)
        else None
    )


def has_places(moment: Moment | None) -> bool:
    """Return True if any of the moment's targets has a position, so that there is a map to draw."""
    candidates = candidates_of(moment) if moment else None
    kinds = candidates.targets.values() if candidates else ()
    return any(target.position for some in kinds for target in some.values())


def step_results(moment: Moment) -> list[ActionResult]:
    """Return the result of each step of the plan, up to the first whose result cannot be known."""
    return cached_per_choice(moment, _step_results)


def step_costs(moment: Moment) -> list[float | None]:
    """Return the cost of each step of the plan, or None if unknown. The game's own come first."""
    costs = [result.cost for result in step_results(moment)]
    pairs = zip_longest(moment.choice.costs if moment.choice else (), costs)
    return [cost if reported is None else reported for reported, cost in pairs]


def planned_cost(moment: Moment, node: GraphNode) -> float | None:
    """Return the cost of an action's next step in the plan, or else of its last one, or None."""
    costs, index = step_costs(moment), _step_index(moment, node)
    return costs[index] if index is not None and index < len(costs) else None


def _step_index(moment: Moment, node: GraphNode) -> int | None:
    """Return the index of the node's next step in the plan, or else of its latest past step."""
    steps, done = moment.plan.steps if moment.plan else (), moment.position or 0
    order = (*range(done, len(steps)), *reversed(range(done)))
    return next((i for i in order if node_for(moment.domain, node.kind, steps[i]) == node), None)


def _step_results(moment: Moment) -> list[ActionResult]:
    domain, state, results = moment.domain, recorded_problem(moment).state, []
    for step in moment.choice.plan.steps if moment.choice else ():
        name, target = split_variant(step, domain.actions)
        if name not in domain.actions or (target and candidates_of(moment) is None):
            break
        outcome = try_action(domain, domain.actions[name], state, context_for(moment, target))
        if isinstance(outcome, ActionRefusal):
            break
        state = outcome.state
        results.append(outcome)
    return results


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


@cached_per_domain
def _latest_result(_: Domain, _compute: object) -> list[tuple[Choice | None, Any]]:
    return []


def cached_per_choice(moment: Moment, compute: Callable[[Moment], T]) -> T:
    """Return `compute(moment)`, cached until the moment has another decision."""
    latest: list[tuple[Choice | None, T]] = _latest_result(moment.domain, compute)
    if not latest or latest[0][0] is not moment.choice:
        latest[:] = [(moment.choice, compute(moment))]
    return latest[0][1]

"""Plans name variants, such as `Chop(oak)`, where the graph and the inspector show `Chop`."""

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


def node_for(domain: Domain, role: NodeKind, name: str) -> GraphNode:
    """The action or goal behind `name`."""
    return GraphNode(role, split_variant(name, declarations(domain, role))[0])


def decision_row(moment: Moment, goal: GraphNode) -> GoalRow | None:
    """Of a goal's variants, the one being pursued, or else one that has a plan."""
    rows = moment.decision.rows if moment.decision else ()
    own = (row for row in rows if node_for(moment.domain, NodeKind.GOAL, row.goal) == goal)
    return min(own, key=lambda row: (row.goal != moment.goal, not row.plan), default=None)


def target_of(moment: Moment, node: GraphNode) -> str | None:
    """The target of an action's next step in the plan, or of a goal's `decision_row`."""
    if node.kind is NodeKind.GOAL:
        row = decision_row(moment, node)
        return split_variant(row.goal, moment.domain.goals)[1] if row else None
    if moment.plan is None or (at := _step_of(moment, node)) is None:
        return None
    return split_variant(moment.plan.steps[at], moment.domain.actions)[1]


def context_for(moment: Moment, target: str | None) -> Context:
    """To show values in. A game's targets are as they were when the agent decided."""
    context = Context(answers=_for_the_choice(moment, _answers))
    if not moment.domain.has_targets:
        return context
    scene = _scene_of(moment)
    if moment.agent is not None and target not in scene.known:
        return replace(context, target=Target(target) if target else None, locate=_unknown)
    return replace(context, target=scene.known.get(target or ""), locate=scene.locate)


def step_costs(moment: Moment) -> list[float]:
    """Each in the state that the plan foresaw for it, as far as they can be known."""
    return _for_the_choice(moment, _step_costs)


def planned_cost(moment: Moment, node: GraphNode) -> float | None:
    """Of an action's next step in the plan, or else of its last."""
    costs, at = step_costs(moment), _step_of(moment, node)
    return costs[at] if at is not None and at < len(costs) else None


def _step_of(moment: Moment, node: GraphNode) -> int | None:
    steps, done = moment.plan.steps if moment.plan else (), moment.position or 0
    order = (*range(done, len(steps)), *reversed(range(done)))
    return next((at for at in order if node_for(moment.domain, node.kind, steps[at]) == node), None)


def _step_costs(moment: Moment) -> list[float]:
    domain, state, costs = moment.domain, recorded_problem(moment).state, []
    for step in moment.choice.plan.steps if moment.choice else ():
        name, aim = split_variant(step, domain.actions)
        if name not in domain.actions:
            break
        outcome = try_action(domain, domain.actions[name], state, context_for(moment, aim))
        if isinstance(outcome, ActionRefusal):
            break
        state = outcome.state
        costs.append(outcome.cost)
    return costs


def _answers(moment: Moment) -> Callable[[Callback, State], Value]:
    """As the choice was answered. A stand-in must not pass for what a game would say."""
    recorded, in_a_game = moment.choice.answers if moment.choice else {}, moment.agent is not None

    def answer(callback: Callback, state: State) -> Value:
        if (question := call_key(callback, state)) in recorded:
            return recorded[question]
        if in_a_game:
            raise UndefinedError("only the game knows")
        return state.call(callback, DISPLAY_CONTEXT)

    return answer


def _scene_of(moment: Moment) -> CandidateSet:
    domain = moment.domain
    if moment.agent is None:
        return _listed_candidates(domain)
    return _for_the_choice(moment, _offered_scene)


@cached_per_domain
def _listed_candidates(domain: Domain) -> CandidateSet:
    return listed_candidates(domain)


@cached_per_domain
def _latest_result(_: Domain, _work_out: object) -> list[tuple[Choice | None, Any]]:
    return []


def _offered_scene(moment: Moment) -> CandidateSet:
    domain = moment.domain
    offered = replaced_targets(recorded_problem(moment).domain, domain) or domain.targets
    known = {name: target for some in offered.values() for name, target in some.items()}
    return CandidateSet(moment.domain.position, {}, known)


def _for_the_choice(moment: Moment, work_out: Callable[[Moment], T]) -> T:
    """The latest result is kept, since a choice lasts for many frames."""
    latest: list[tuple[Choice | None, T]] = _latest_result(moment.domain, work_out)
    if not latest or latest[0][0] is not moment.choice:
        latest[:] = [(moment.choice, work_out(moment))]
    return latest[0][1]


def _unknown(_: Value) -> Point:
    raise UndefinedError("only the game knows")

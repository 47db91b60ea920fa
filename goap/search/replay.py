"""Runs a plan step by step on plain states. It shares no code with the search that it checks."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from goap.compiler.hidden import is_the_target, rewrite
from goap.expr.printer import to_source
from goap.expr.terms import Term, constant
from goap.expr.values import MICRO, UndefinedError, cost_units, to_micro
from goap.model.declarations import Action
from goap.model.domain import Domain
from goap.model.state import NO_CONTEXT, Context, State
from goap.model.targets import Target, split_variant
from goap.search.context import goal_context, undone_goal, with_candidates


@dataclass(frozen=True, slots=True)
class ActionResult:
    """The result of an action that can run: the next state, and the cost in millionths."""

    state: State
    units: int
    travel: float = 0.0
    """The part of the cost that is for travel to the target."""

    @property
    def cost(self) -> float:
        return self.units / MICRO


@dataclass(frozen=True, slots=True)
class ActionRefusal:
    """The reason that an action cannot run, with the first precondition that fails, if any."""

    reason: str
    condition: Term | None = None


def try_action(
    domain: Domain, action: Action, state: State, context: Context = NO_CONTEXT
) -> ActionResult | ActionRefusal:
    """Return the result of taking `action` in `state`, or the reason that it cannot run."""
    target = action.candidate or (context.target if action.target else None)
    if domain.has_targets:
        context = replace(with_candidates(domain, context), target=target)
    try:
        for condition in action.requires:
            if not state.evaluate(condition, context):
                return ActionRefusal(f"needs {condition_text(condition, target)}", condition)
        cost, travel = state.evaluate(action.cost, context), 0.0
        after = apply_action(action, state, context)
        if target is not None and cost is not None:
            cost, travel = _target_costs(domain, action, cost, state, context)
            cost += travel
        units = cost_units(cost, to_micro(domain.min_cost))
    except UndefinedError as error:
        return ActionRefusal(f"unavailable: {error}")
    if context.held and (goal := undone_goal(domain, state, after, context)):
        return ActionRefusal(f"would undo {goal}, which is held")
    return ActionResult(after, units, travel)


def condition_text(condition: Term, target: Target | None) -> str:
    """Return a condition as text, with the target's name in place of `target`."""
    if target is None:
        return to_source(condition)
    name = constant(target.name)
    return to_source(rewrite(condition, lambda leaf: name if is_the_target(leaf) else leaf))


def _target_costs(
    domain: Domain, action: Action, own: float, state: State, context: Context
) -> tuple[float, float]:
    """Return (the step's own cost plus any reservation penalty, the cost of its travel)."""
    target, candidates = context.target, context.candidates
    assert target is not None
    assert candidates is not None
    work = max(own, 0) if action.go else own
    if action.candidate or any(kind in domain.reserve for kind in action.target):
        work += candidates.penalties.get(target.name, 0)
    if not action.go:
        return work, 0.0
    here = candidates.locate(None, state.targets.location)
    return work, domain.travel.cost * candidates.distance(here, target.position or here)


def apply_action(action: Action, state: State, context: Context) -> State:
    """Return the state after an action on the context's target. Its conditions are not tested."""
    after, target, targets = (
        state.apply_effects(action.effects, context),
        context.target,
        state.targets,
    )
    if target is None or not (action.changes or action.go):
        return after
    if action.changes:
        targets = targets.with_values(target, state.attribute_values(action.changes, context))
    return State(
        after.schema, after.row, targets._replace(location=target.name) if action.go else targets
    )


def apply_step(domain: Domain, name: str, state: State, context: Context) -> State:
    """Return the state after the step `name`, such as `Chop(oak)`. Conditions are not tested."""
    action = domain.action(name)
    return apply_action(action, state, replace(context, target=step_target(domain, name, context)))


def step_target(domain: Domain, name: str, context: Context) -> Target | None:
    """Return the target of a step such as `Chop(oak)`; None if it is not a candidate."""
    action, candidates = domain.action(name), context.candidates
    if not action.target or candidates is None:
        return action.candidate
    return candidates.offered(action.name, split_variant(name, domain.actions)[1])


def try_step(
    domain: Domain, name: str, state: State, context: Context
) -> ActionResult | ActionRefusal:
    """Return the result of the step `name`, such as `Chop(oak)`, or the reason it cannot run."""
    action, context = domain.action(name), with_candidates(domain, context)
    target = step_target(domain, name, context)
    if action.target and target is None:
        return ActionRefusal(
            f"needs a {' or a '.join(action.target)} that is on offer as its target"
        )
    return try_action(domain, action, state, replace(context, target=target))


@dataclass(frozen=True, slots=True)
class Replay:
    """The result of running a plan step by step: its states, its costs and its first fault."""

    states: tuple[State, ...]
    """The start, then the state after each step that could be taken."""
    costs: tuple[float, ...]
    cost: float
    fault: str | None
    """Where and why the plan breaks or falls short; None if it is valid."""

    @property
    def valid(self) -> bool:
        return self.fault is None


def replay(
    domain: Domain,
    steps: Iterable[str],
    state: State | None = None,
    *,
    goal: str | None = None,
    context: Context = NO_CONTEXT,
) -> Replay:
    """Simulate `steps` from `state`, up to the first that cannot run, then test any `goal`."""
    states = [domain.initial if state is None else state]
    context = (
        with_candidates(domain, context)
        if goal is None
        else goal_context(domain, states[0], goal, context)
    )
    context = replace(context, start=context.start or states[0])
    units: list[int] = []
    fault = None
    for number, name in enumerate(steps, 1):
        outcome = try_step(domain, name, states[-1], context)
        if isinstance(outcome, ActionRefusal):
            fault = f"step {number}, {name}: {outcome.reason}"
            break
        states.append(outcome.state)
        units.append(outcome.units)
    if fault is None and goal is not None:
        unmet = ", ".join(map(to_source, states[-1].unmet(domain.goal(goal).wants, context)))
        fault = f"{goal} still wants {unmet}" if unmet else None
    return Replay(tuple(states), tuple(u / MICRO for u in units), sum(units) / MICRO, fault)

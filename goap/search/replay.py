"""Runs a plan step by step on plain states. It shares no code with the search that it checks."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from goap.compiler.grounding import ground_listed
from goap.expr.printer import to_source
from goap.expr.terms import Term
from goap.expr.values import MICRO, UndefinedError, cost_units, to_micro
from goap.model.declarations import Action
from goap.model.domain import Domain
from goap.model.state import NO_CONTEXT, Context, State


@dataclass(frozen=True, slots=True)
class ActionResult:
    """The result of an action that can run: the next state, and the cost in millionths."""

    state: State
    units: int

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
    try:
        for condition in action.requires:
            if not state.evaluate(condition, context):
                return ActionRefusal(f"needs {to_source(condition)}", condition)
        units = cost_units(state.evaluate(action.cost, context), to_micro(domain.min_cost))
        return ActionResult(state.apply_effects(action.effects, context), units)
    except UndefinedError as error:
        return ActionRefusal(f"unavailable: {error}")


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
    """Take the named actions in order from `state`, then see whether `goal` holds."""
    states = [domain.initial if state is None else state]
    declared, domain = domain, ground_listed(domain)
    context = replace(context, start=context.start or states[0])
    units: list[int] = []
    fault = None
    for number, name in enumerate(steps, 1):
        action = domain.actions.get(name)
        if action is None:
            outcome: ActionResult | ActionRefusal = _not_offered(declared.action(name))
        else:
            outcome = try_action(domain, action, states[-1], context)
        if isinstance(outcome, ActionRefusal):
            fault = f"step {number}, {name}: {outcome.reason}"
            break
        states.append(outcome.state)
        units.append(outcome.units)
    if fault is None and goal is not None:
        unmet = ", ".join(map(to_source, states[-1].unmet(domain.goal(goal).wants, context)))
        fault = f"{goal} still wants {unmet}" if unmet else None
    return Replay(tuple(states), tuple(u / MICRO for u in units), sum(units) / MICRO, fault)


def _not_offered(action: Action) -> ActionRefusal:
    return ActionRefusal(f"needs a {' or a '.join(action.target)} that is on offer as its target")

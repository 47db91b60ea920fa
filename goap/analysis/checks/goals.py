"""Checks that try a domain's goals in sampled states.

The codes are `goal-gap`, `goal-drops-itself` and `overestimating-heuristic`.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Final, NamedTuple

from goap.analysis.checks.context import (
    CheckContext,
    GoalScope,
    quote,
    take_steps,
    transitions_from,
)
from goap.analysis.checks.findings import Finding
from goap.compiler.actions import has_callback
from goap.compiler.conditions import all_of
from goap.errors import CallbackError
from goap.expr.terms import Term, leaves, reads
from goap.expr.values import UndefinedError, format_value, to_micro
from goap.model.declarations import Goal
from goap.model.state import Context, State
from goap.search import compiled
from goap.search.heuristics.table import Heuristic
from goap.search.options import agent_options
from goap.search.planner import PROOF_AFTER
from goap.search.problem import PlanningProblem
from goap.search.result import Plan

_WORK_BUDGET: Final = 40_000_000 if compiled.INSTALLED else 1_000_000
"""The work that one check divides equally between its goals. One expansion counts as the square
of the number of relevant actions: it estimates each child, and each estimate reads each action."""
_MIN_EXPANSIONS: Final = 10
"""A goal whose share pays for fewer expansions is skipped: compiling it would cost more."""
_MAX_EXPANSIONS_PER_SEARCH: Final = PROOF_AFTER - 1
"""Stops a search before it tries to prove that there is no plan, which is of no use here."""


class _PlanCheck(NamedTuple):
    """The definition of a check that plans for a goal in sampled states and tests each plan."""

    applies: Callable[[CheckContext, GoalScope, Goal], bool]
    """A quick test that returns False for a goal that cannot have the fault."""
    describe_fault: Callable[[CheckContext, Goal, State, Plan], str | None]
    """Says what is wrong, given a state and the goal's plan from it; None if nothing is."""
    heuristic: Heuristic
    advice: str


def find_goal_gaps(context: CheckContext) -> Iterator[Finding]:
    """Report each mode with a state in which no goal is relevant and no transition fires."""
    domain, sampler = context.domain, context.sampler
    if not domain.goals:
        message = "The domain has no goals, so an agent never acts."
        advice = "Add a goal, unless this file is only included by others."
        yield Finding("domain", domain.name, message, advice, domain.place, {})
    for mode in context.cancellable(domain.modes or [None]):
        _, excluded = domain.excluded_by_mode(mode)
        goals = [goal for name, goal in domain.goals.items() if name not in excluded]
        exits = [t for t in transitions_from(domain, mode) if t.to != mode] if mode else []
        triggers = [*(goal.when for goal in goals), *(transition.when for transition in exits)]
        # A mode with no goals is meant for idling.
        if goals and (state := _find_idle_state(context, triggers)) is not None:
            where = f" in mode '{mode}', and no transition leaves it" if mode else ""
            yield Finding(
                "mode" if mode else "domain",
                mode or domain.name,
                f"{sampler.describe(state)}, no goal is relevant{where}.",
                "Widen a `when`, or add a goal with none, unless the agent should idle there.",
                domain.modes[mode].place if mode else goals[0].place,
                sampler.changes(state),
                mode,
                sampled=True,
            )


def find_self_dropping_goals(context: CheckContext) -> Iterator[Finding]:
    """Report each goal that its own plan makes irrelevant before the last step."""
    advice = "Give it a `keep_while` that holds to the end of its plan, such as `true`."
    check = _PlanCheck(_may_drop_itself, _describe_drop, Heuristic.AUTO, advice)
    return _check_plans(context.grounded, check)


def find_overestimating_heuristics(context: CheckContext) -> Iterator[Finding]:
    """Report each goal whose own `heuristic` is higher than the cost of a plan."""
    advice = "Lower it or remove it, unless a faster search is worth a more costly plan."
    check = _PlanCheck(_has_heuristic, _describe_overestimate, Heuristic.HMAX, advice)
    return _check_plans(context.grounded, check)


def _find_idle_state(context: CheckContext, triggers: list[tuple[Term, ...]]) -> State | None:
    """Return a state in which each list of conditions fails, even if all callables return true."""
    known = [[term for term in conditions if not has_callback(term)] for conditions in triggers]
    formula = all_of(map(context.solver.any_fails, known))
    if context.solver.is_impossible(formula):
        return None

    def is_idle(state: State) -> bool:
        return not any(map(state.holds, known))

    facts = reads(*(term for conditions in known for term in conditions))
    state = next(context.sampler.varied_states(formula, is_idle, facts), None)
    return None if state is None else context.sampler.simplify(state, is_idle)


def _may_drop_itself(context: CheckContext, scope: GoalScope, goal: Goal) -> bool:
    """Return True if an action that the goal can use changes what keeps it relevant."""
    conditions = [*map(context.analysis.simplify, goal.relevance_conditions(running=True))]
    if not any(True for condition in conditions for _ in leaves(condition)):
        return False
    inputs = {variable for term in conditions for variable in context.analysis.inputs(term)}
    facts = set(reads(*conditions))
    return any(
        any(write.variable in inputs for write in action.writes)
        or any(effect.fact.name in facts for effect in action.lifted.declared.then)
        for action in context.relevance(goal.wants, scope.actions).actions
    )


def _describe_drop(context: CheckContext, goal: Goal, start: State, plan: Plan) -> str | None:
    no_game = replace(context.with_all_candidates, start=start)
    keep_while = goal.relevance_conditions(running=True)
    as_written = context.declared.goal(goal.name).relevance_conditions(running=True)
    steps = plan.steps[:-1] if start.holds(keep_while, no_game) else ()
    for number, (name, state) in enumerate(take_steps(context.declared, steps, start, no_game), 1):
        if state.holds(goal.wants, no_game):
            break
        for unmet in state.unmet(keep_while, no_game):
            broken = as_written[keep_while.index(unmet)]
            return (
                f"goal '{goal.name}' is dropped after step {number} of {len(plan.steps)} of its "
                f"own plan: '{name}' makes {quote(broken)} false"
            )
    return None


def _has_heuristic(context: CheckContext, scope: GoalScope, goal: Goal) -> bool:
    return goal.heuristic is not None


def _describe_overestimate(
    context: CheckContext, goal: Goal, start: State, plan: Plan
) -> str | None:
    assert goal.heuristic is not None
    estimate = start.evaluate(
        goal.heuristic, Context(context.owner, candidates=context.no_game.candidates)
    )
    if plan.cost is None or estimate is None or to_micro(estimate) <= to_micro(plan.cost):
        return None
    return (
        f"the heuristic of goal '{goal.name}' gives {format_value(estimate)}, but a plan costs "
        f"only {format_value(plan.cost)}, so its plans may not be the cheapest"
    )


def _check_plans(context: CheckContext, check: _PlanCheck) -> Iterator[Finding]:
    """Run `check` on each goal that it applies to. A goal gets at most one finding."""
    suspects = [
        (scope, goal)
        for scope in context.scopes
        for goal in context.cancellable(scope.goals)
        if check.applies(context, scope, goal)
    ]
    reported = set()
    for scope, goal in suspects:
        name = context.declared.goal(goal.name).name
        if name in reported:
            continue
        if found := _find_fault(context, check, scope, goal, _WORK_BUDGET // len(suspects)):
            reported.add(name)
            state, fault = found
            message = f"{context.sampler.describe(state)},{scope.mode_text} {fault}."
            changes, advice = context.sampler.changes(state), check.advice
            yield Finding(
                "goal", name, message, advice, goal.place, changes, scope.mode, sampled=True
            )


def _find_fault(
    context: CheckContext, check: _PlanCheck, scope: GoalScope, goal: Goal, budget: int
) -> tuple[State, str | None] | None:
    """Plan from sampled states within `budget`. Return the first (state, fault) found, or None."""
    domain = context.declared.given(mode=scope.mode)
    relevance = context.relevance(goal.wants, scope.actions)
    expansions_left = budget // max(len(relevance.actions), 10) ** 2
    if expansions_left < _MIN_EXPANSIONS:
        return None
    limit = min(expansions_left, _MAX_EXPANSIONS_PER_SEARCH)

    def fault_in(state: State, heuristic: Heuristic, no_game: Context) -> str | None:
        nonlocal expansions_left
        options = replace(agent_options(domain), heuristic=heuristic)
        with suppress(CallbackError, UndefinedError):
            if context.needs_plan(goal, state):
                search = PlanningProblem(domain, state, options, context=no_game).start_search(
                    goal.name
                )
                search.advance(limit)
                expansions_left -= search.expanded
                if search.result:
                    return check.describe_fault(context, goal, state, search.result)
        return None

    # h_max with a few candidates goes first, because the budget can predict its work.
    trial, proof = (Heuristic.HMAX, context.no_game), (check.heuristic, context.with_all_candidates)

    def has_fault(state: State) -> bool:
        return bool(fault_in(state, *trial) and (proof == trial or fault_in(state, *proof)))

    facts = {*reads(*goal.terms), *(variable.fact.name for variable in relevance.variables)}
    formula = context.needs_plan_formula(goal)
    states = context.sampler.varied_states(formula, partial(context.needs_plan, goal), facts)
    for state in context.cancellable(states):
        if has_fault(state):
            state = context.sampler.simplify(state, has_fault)
            return state, fault_in(state, *proof)
        if expansions_left <= 0:
            break
    return None

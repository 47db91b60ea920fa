"""The `goal-undone` check: a goal that is met, and that the agent's next plan undoes.

The check plays an agent's decisions from a sampled state. The agent meets the goal, follows a plan
for a lesser goal until a step undoes the first, and then chooses the first again.

Eating and working form such a cycle too, and it is intended. So a cycle is reported in two cases:

- It is a trap: once the goal is met again, the lesser goal is no closer than it was.
- The goal is for a situation, such as a storm, and the step undoes it as a side effect. A step
  that requires what the goal wants, or that spends part of an amount, uses it up instead.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Final, NamedTuple

from goap.analysis.checks.context import CheckContext, GoalScope, take_steps, transitions_from
from goap.analysis.checks.findings import Finding
from goap.analysis.expressions import attribute_reads, change_may_help, may_help
from goap.compiler.conditions import all_of
from goap.compiler.hidden import is_callable, is_distance
from goap.errors import CallbackError
from goap.expr.terms import AnyEffect, Ref, Term, leaves, reads
from goap.expr.values import UndefinedError
from goap.model.declarations import Action, Goal
from goap.model.domain import Limits
from goap.model.state import State
from goap.search import compiled
from goap.search.context import goal_target, priority_of
from goap.search.options import agent_options
from goap.search.problem import PlanningProblem, run_cancellable
from goap.search.result import Plan, Status

_EXPANSION_BUDGET: Final = 40_000 if compiled.INSTALLED else 4_000
"""The expansions that the check divides equally between its goals."""
_MAX_EXPANSIONS_PER_SEARCH: Final = 500
_MAX_STATES: Final = 24
_ADVICE: Final = "Give it `hold: true`, so that no plan for a lesser goal may undo it."


class _Undoing(NamedTuple):
    """A step of the plan for a lesser goal that undoes a goal, and the states around it."""

    other_goal: str
    step: str
    before: State
    after: State


def find_undone_goals(context: CheckContext) -> Iterator[Finding]:
    """Report each goal to which an agent keeps returning, because its next plan undoes it."""
    if len(context.domain.goals) < 2:
        return
    context, reported = context.grounded, set()
    suspects = [
        (scope, goal)
        for scope in context.scopes
        for goal in context.cancellable(scope.goals)
        if _may_be_undone(context, goal)
    ]
    for scope, goal in suspects:
        name = context.declared.goal(goal.name).name
        agent = _Agent(context, scope, goal, _EXPANSION_BUDGET // len(suspects))
        states = context.cancellable(() if name in reported else _start_states(context, goal))
        if (state := next(filter(agent.find_undoing, states), None)) is None:
            continue
        reported.add(name)
        agent.expansions_left = _EXPANSION_BUDGET
        state = context.sampler.simplify(state, agent.find_undoing)
        undoing = agent.find_undoing(state)
        assert undoing is not None
        message = (
            f"{context.sampler.describe(state)},{scope.mode_text} goal '{goal.name}' is met and at "
            f"once undone: the agent then chooses '{undoing.other_goal}', whose step "
            f"'{undoing.step}' undoes it while it is still relevant, so it goes back and forth."
        )
        changes = context.sampler.changes(state)
        yield Finding("goal", name, message, _ADVICE, goal.place, changes, scope.mode, sampled=True)


def _may_be_undone(context: CheckContext, goal: Goal) -> bool:
    """Return True if the goal lacks `hold` but could have it, and an action can undo it."""
    wants = [*map(context.analysis.simplify, goal.wants)]
    read = [leaf for want in wants for leaf in leaves(want)]
    can_hold = not any(is_callable(x) or (isinstance(x, Ref) and x.at_start) for x in read)
    if goal.hold or goal.cooldown or not can_hold:
        return False
    if context.solver.is_impossible(context.solver.all_hold((*goal.when, *goal.wants))):
        return False
    return any(
        _harmful_effects(action, wants) or (action.go and any(map(is_distance, read)))
        for action in context.declared.actions.values()
    )


def _harmful_effects(action: Action, wants: list[Term]) -> list[AnyEffect]:
    """Return the action's effects that can make one of the conditions false."""
    return [
        *(e for e in action.effects if any(may_help(e, w, wanted=False) for w in wants)),
        *(c for c in action.changes if any(change_may_help(c, w, wanted=False) for w in wants)),
    ]


def _start_states(context: CheckContext, goal: Goal) -> list[State]:
    """Return states in which the goal needs a plan: alone, and together with each other goal."""
    own, accept = context.needs_plan_formula(goal), partial(context.needs_plan, goal)
    states = context.sampler.likely_states(own, accept)
    others = {other.name: other for scope in context.scopes for other in scope.goals}
    for other in islice(others.values(), _MAX_STATES):
        both = context.sampler.likely_states(
            all_of((own, context.needs_plan_formula(other))), accept
        )
        states += islice(filter(partial(context.needs_plan, other), both), 1)
    # The declared states come first, so a domain with many tests keeps the last ones as well.
    states = list(dict.fromkeys(states))
    return list(dict.fromkeys(states[: _MAX_STATES // 2] + states[-_MAX_STATES // 2 :]))


class _Agent:
    """Simulates an agent's decisions in one mode, to see if a later plan undoes one goal."""

    def __init__(self, context: CheckContext, scope: GoalScope, goal: Goal, budget: int) -> None:
        self.expansions_left = budget
        self._context, self._mode, self._goal = context, scope.mode, goal
        self._domain = context.declared.given(mode=scope.mode)
        self._wants = [*map(context.analysis.simplify, goal.wants)]
        self._no_game = context.with_all_candidates

    def find_undoing(self, start: State) -> _Undoing | None:
        """Return the step that sends the agent back and forth from `start`, if there is one."""
        with suppress(CallbackError, UndefinedError):
            if self.expansions_left > 0 and self._context.needs_plan(self._goal, start):
                return self._play(State(self._domain.schema, start.row))
        return None

    def _play(self, start: State) -> _Undoing | None:
        met = self._after(self._plan(start, self._goal.name), start)
        if not self._is_kept(met) or (undoing := self._first_undoing(met)) is None:
            return None
        again = self._plan(undoing.after)
        if again.goal != self._goal.name or not again or self._leaves_mode(undoing.after):
            return None
        met_again = self._after(again, undoing.after)
        if not self._is_kept(met_again):
            return None
        is_side_effect = self._is_for_a_situation(undoing.after, met_again) and not self._uses_up(
            self._domain.action(undoing.step)
        )
        return undoing if is_side_effect or self._is_trap(undoing, met, met_again) else None

    def _first_undoing(self, met: State) -> _Undoing | None:
        """Follow the plan that the agent chooses once the goal is met, until a step undoes it."""
        plan, before = self._plan(met), met
        if plan.status is not Status.FOUND or plan.goal is None or self._leaves_mode(met):
            return None
        if self._priority(plan.goal, met) >= self._priority(self._goal.name, met):
            return None
        for step, after in take_steps(self._domain, plan.steps, met, self._no_game):
            if not self._is_kept(after):
                is_undone = self._context.needs_plan(self._goal, after)
                return _Undoing(plan.goal, step, before, after) if is_undone else None
            before = after
        return None

    def _is_for_a_situation(self, unmet: State, met: State) -> bool:
        """Return True if the goal has a `when` that does not depend on what its plan changes."""
        changed = met.changes(unmet).keys()
        conditions = map(self._context.analysis.simplify, self._goal.when)
        return any(reads(each) and changed.isdisjoint(reads(each)) for each in conditions)

    def _uses_up(self, action: Action) -> bool:
        def subjects(*terms: Term) -> set[str]:
            return {*reads(*terms), *(f".{read.attribute}" for read in attribute_reads(*terms))}

        required = subjects(*map(self._context.analysis.simplify, action.requires))
        return not required.isdisjoint(subjects(*self._wants)) or any(
            effect.operator != "=" for effect in _harmful_effects(action, self._wants)
        )

    def _is_trap(self, undoing: _Undoing, start: State, met_again: State) -> bool:
        """Return True if the lesser goal is no cheaper to reach once the goal is met again."""
        if met_again == undoing.before:
            return True
        first, second = (
            self._plan(state, undoing.other_goal, start) for state in (undoing.before, met_again)
        )
        return bool(first.cost and second.cost and second.cost >= first.cost)

    def _plan(self, state: State, goal: str | None = None, start: State | None = None) -> Plan:
        """Return the plan for `goal`, or else for the goal that the agent chooses."""
        options = agent_options(self._domain)
        limit = min(options.limits.max_expansions or 0, _MAX_EXPANSIONS_PER_SEARCH)
        options = replace(options, limits=Limits(limit, options.limits.max_depth))
        context = replace(self._no_game, start=start)
        problem = PlanningProblem(
            self._domain, state, options, goal, goal if start else None, context
        )
        selection = problem.start_selection(goal_only=True)
        run_cancellable(selection, self._context.cancelled)
        self.expansions_left -= selection.expanded
        return selection.plan

    def _after(self, plan: Plan, state: State) -> State:
        """Return the state after a plan for the goal, and after the goal's `then`."""
        steps = list(take_steps(self._domain, plan.steps, state, self._no_game))
        return (steps[-1][1] if steps else state).apply_effects(self._goal.then, self._no_game)

    def _is_kept(self, state: State) -> bool:
        """Return True if the goal is both relevant and met."""
        return state.holds((*self._goal.when, *self._goal.wants), self._no_game)

    def _leaves_mode(self, state: State) -> bool:
        transitions = transitions_from(self._domain, self._mode) if self._mode else []
        firing = (each.to for each in transitions if state.holds(each.when, self._no_game))
        return next(firing, self._mode) != self._mode

    def _priority(self, goal: str, state: State) -> float:
        context = replace(self._no_game, target=goal_target(self._domain, goal, self._no_game))
        return priority_of(self._domain.goal(goal), state, context)

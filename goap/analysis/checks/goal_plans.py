"""What shows only in a goal's plans: `goal-drops-itself` and `overestimating-heuristic`."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Final, TypeAlias

from goap.analysis.checks.context import NO_GAME, CheckContext, GoalScope, is_open, quoted
from goap.analysis.checks.findings import Code, Finding
from goap.errors import CallbackError
from goap.expr.terms import reads
from goap.expr.values import UndefinedError, format_value, to_micro
from goap.model.declarations import Goal
from goap.model.state import Context, State
from goap.search import compiled
from goap.search.heuristics.table import Heuristic
from goap.search.options import agent_options
from goap.search.planner import PROOF_AFTER
from goap.search.problem import PlanningProblem
from goap.search.replay import ActionResult, try_action
from goap.search.result import Plan

Judge: TypeAlias = Callable[[CheckContext, Goal, State, Plan], str | None]
"""Says what is wrong with a goal, given a state and its plan from there."""

_EFFORT: Final = 40_000_000 if compiled.INSTALLED else 1_000_000
"""Shared equally by the goals. An expansion takes the square of the number of actions that
matter: it estimates each child, and each estimate looks at each action."""
_FEWEST_EXPANSIONS: Final = 10
"""A goal whose share buys fewer is passed over: compiling its task alone would cost more."""
_EXPANSIONS_A_SEARCH: Final = PROOF_AFTER - 1
"""A search is left before it stops to prove its goal out of reach, which would tell nothing."""


def self_dropping_goals(survey: CheckContext) -> Iterator[Finding]:
    survey = survey.on_the_ground

    def may_drop(scope: GoalScope, goal: Goal) -> bool:
        kept = map(survey.analysis.simplify, goal.relevance_conditions(running=True))
        read = set(reads(*kept))
        if not read:
            return False
        actions = (
            survey.domain.actions[m.name]
            for m in survey.bearing_on(goal.wants, scope.actions).actions
        )
        return any(e.fact.name in read for a in actions for e in (*a.effects, *a.then))

    advice = "Give it a `keep_while` that holds to the end of its plan, such as `true`."
    return _sampled(survey, Code.GOAL_DROPS_ITSELF, may_drop, _drops, advice, Heuristic.AUTO)


def overestimating_heuristics(survey: CheckContext) -> Iterator[Finding]:
    def has_one(scope: GoalScope, goal: Goal) -> bool:
        return goal.heuristic is not None

    advice = "Lower it or remove it, unless a dearer plan is a fair price for a quicker search."
    code = Code.OVERESTIMATING_HEURISTIC
    return _sampled(survey.on_the_ground, code, has_one, _overestimates, advice, Heuristic.HMAX)


def _drops(survey: CheckContext, goal: Goal, start: State, plan: Plan) -> str | None:
    domain, context, state = survey.domain, replace(NO_GAME, start=start), start
    kept = goal.relevance_conditions(running=True)
    for number, name in enumerate(plan.steps[:-1] if start.holds(kept, context) else (), 1):
        outcome = try_action(domain, domain.actions[name], state, context)
        if not isinstance(outcome, ActionResult):
            break
        state = outcome.state.apply_effects(domain.actions[name].then, context)
        if state.holds(goal.wants, context):
            break
        for broken in state.unmet(kept, context):
            return (
                f"goal '{goal.name}' is dropped after step {number} of {len(plan.steps)} of its "
                f"own plan: '{name}' makes {quoted(broken)} false"
            )
    return None


def _overestimates(survey: CheckContext, goal: Goal, state: State, plan: Plan) -> str | None:
    assert goal.heuristic is not None
    estimate = state.evaluate(goal.heuristic, Context(survey.owner))
    if plan.cost is None or estimate is None or to_micro(estimate) <= to_micro(plan.cost):
        return None
    return (
        f"the heuristic of goal '{goal.name}' gives {format_value(estimate)}, but a plan costs only "
        f"{format_value(plan.cost)}, so its plans may not be the cheapest"
    )


def _sampled(
    survey: CheckContext,
    code: Code,
    suspected: Callable[[GoalScope, Goal], bool],
    judge: Judge,
    advice: str,
    heuristic: Heuristic,
) -> Iterator[Finding]:
    """At most one finding for each goal. The goals share a budget of expansions equally."""
    suspects = [
        (s, goal) for s in survey.scopes for goal in survey.each(s.goals) if suspected(s, goal)
    ]
    reported = set()
    for scope, goal in suspects:
        name = survey.declared.goal(goal.name).name
        if name in reported:
            continue
        trial = _GoalProbe(
            survey, scope, goal, partial(judge, survey, goal), _EFFORT // len(suspects)
        )
        if (state := trial.faulty_state(heuristic)) is not None:
            reported.add(name)
            fault = trial.fault(state, heuristic)
            message = f"{survey.sampler.phrase(state)},{scope.where} {fault}."
            changes = survey.sampler.changes(state)
            yield Finding(
                code, "goal", name, message, advice, goal.place, changes, scope.mode, sampled=True
            )


class _GoalProbe:
    """Plans for one goal from sampled states, for as long as its share of the effort lasts."""

    def __init__(
        self,
        survey: CheckContext,
        scope: GoalScope,
        goal: Goal,
        judge: Callable[[State, Plan], str | None],
        effort: int,
    ) -> None:
        self._survey, self._goal, self._judge = survey, goal, judge
        self._domain = survey.declared.given(mode=scope.mode)
        self._relevance = survey.bearing_on(goal.wants, scope.actions)
        self._left = effort // max(len(self._relevance.actions), 10) ** 2
        self._slice = min(self._left, _EXPANSIONS_A_SEARCH)

    def faulty_state(self, heuristic: Heuristic) -> State | None:
        """States are screened with h_max, whose cost is known, and then tried with `heuristic`."""

        def is_faulty(state: State) -> bool:
            return all(self.fault(state, h) for h in dict.fromkeys((Heuristic.HMAX, heuristic)))

        if self._left < _FEWEST_EXPANSIONS:
            return None
        survey, goal = self._survey, self._goal
        facts = {
            *reads(*goal.terms),
            *(variable.fact.name for variable in self._relevance.variables),
        }
        states = survey.sampler.varied(survey.open_where(goal), partial(is_open, goal), facts)
        for state in survey.each(states):
            if is_faulty(state):
                return survey.sampler.simplest(state, is_faulty)
            if self._left <= 0:
                break
        return None

    def fault(self, state: State, heuristic: Heuristic) -> str | None:
        options = replace(agent_options(self._domain), heuristic=heuristic)
        situation = PlanningProblem(self._domain, state, options, context=NO_GAME)
        with suppress(CallbackError, UndefinedError):
            if is_open(self._goal, state):
                search = situation.start_search(self._goal.name)
                search.advance(self._slice)
                self._left -= search.expanded
                return self._judge(state, search.result) if search.result else None
        return None

"""Rebuilds the planning problem of an agent from a moment, so that it can be solved with no game.

What only the game knows, such as the answers of callables and the candidates, is taken from the
agent's latest decision.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Final

from goap.agent.events import Restriction, RestrictionKind
from goap.expr.terms import Callback, Term, leaves
from goap.expr.values import Value
from goap.history.moment import Choice, Moment
from goap.model.candidates import CandidateSet, listed_candidates
from goap.model.declarations import Action, Goal, in_group
from goap.model.domain import Domain
from goap.model.state import Context, State
from goap.model.targets import Target, split_variant
from goap.search.callbacks import RecordedAnswers
from goap.search.context import with_candidates
from goap.search.decision import Verdict
from goap.search.goal_queries import GoalOverride
from goap.search.goal_selection import AgentOverrides
from goap.search.options import agent_options
from goap.search.problem import PlanningProblem, WhatIf
from goap.search.replay import replay

ACTION_RESTRICTIONS: Final = (
    RestrictionKind.ACTION_DISABLED,
    RestrictionKind.ACTION_COOLDOWN,
    RestrictionKind.ACTION_BACKOFF,
)
_GOAL_RESTRICTIONS: Final = {
    RestrictionKind.GOAL_REMOVED: "removed",
    RestrictionKind.GOAL_COOLDOWN: "cooling down",
}


def recorded_problem(moment: Moment) -> PlanningProblem:
    """Return the problem that the agent solved in its latest decision up to `moment`.

    Before the first decision, return `current_problem`. The limits are those of a default agent.
    """
    if (choice := moment.choice) is None:
        return current_problem(moment)
    return _rebuild(moment, choice.state, choice.mode or moment.mode, choice.current_goal)


def current_problem(moment: Moment) -> PlanningProblem:
    """Return the problem that the agent would solve if it planned again at `moment`.

    The targets and the agent's position are those of the latest decision, as the finished steps of
    its plan have changed them.
    """
    problem = _rebuild(moment, moment.state, moment.mode, moment.goal)
    if (choice := moment.choice) is None:
        return problem
    problem = replace(
        problem, context=replace(problem.context, start=problem.context.start or choice.state)
    )
    return _after_finished_steps(problem, moment, choice) if choice.searches else problem


def excluded_goals(moment: Moment, restrictions: Iterable[Restriction]) -> dict[str, str]:
    """Return the goals that a restriction or a callable rules out, each with the reason."""
    restricted = (each for each in restrictions if each.bar in _GOAL_RESTRICTIONS)
    return _refused_by_callables(moment) | {r.name: _GOAL_RESTRICTIONS[r.bar] for r in restricted}


def goal_overrides(moment: Moment) -> dict[str, GoalOverride]:
    """Return by goal the values from `Agent.reweigh`, or the last priority from a callable."""
    own = {o.goal: GoalOverride(o.priority, o.weight) for o in moment.details.goal_overrides}
    for goal, priority in _priorities_from_callables(moment).items():
        own[goal] = own.get(goal, GoalOverride())._replace(priority=priority)
    return own


def used_callables(moment: Moment) -> bool:
    """Return True if the answer of a callable took part in the latest decision."""
    in_searches = moment.choice and moment.choice.answers
    return bool(in_searches or _refused_by_callables(moment) or _priorities_from_callables(moment))


def _rebuild(moment: Moment, state: State, mode: str | None, goal: str | None) -> PlanningProblem:
    """Return the problem for this state, mode and current goal; the rest is the last decision's.

    Only a game's own planner knows how it chooses, so its problem keeps the goal that it chose.
    """
    domain, choice = moment.domain.given(mode=mode), moment.choice
    options = agent_options(domain)
    no_choice = AgentOverrides(None, dict.fromkeys(domain.goals, "only the game chooses goals"))
    overrides = no_choice if moment.planner else _hold_overrides(moment)
    if choice is None:
        context = Context(answers=RecordedAnswers({}))
        return PlanningProblem(domain, state, options, context=context, overrides=overrides)
    search = choice.searches.get(goal or "")
    start = _with_values(state, search.start) if search and search.start else None
    candidates = choice.candidates if choice.searches else _candidates_in_plans(domain, choice)
    return PlanningProblem(
        domain,
        State(domain.schema, state.row),
        replace(options, disabled=_disabled_actions(domain, mode, choice)),
        goal=choice.plan.goal if moment.planner else None,
        current_goal=goal,
        context=Context(
            start=start,
            answers=RecordedAnswers(choice.answers),
            candidates=candidates and replace(candidates, measure=None),
        ),
        bias={row.goal: row.bias for row in choice.decision.rows if row.bias},
        overrides=overrides,
    )


def _after_finished_steps(
    problem: PlanningProblem, moment: Moment, choice: Choice
) -> PlanningProblem:
    """Return `problem` with the position and the attributes that the finished steps have left."""
    domain, steps = problem.domain, choice.plan.steps[: moment.position or 0]
    context = with_candidates(domain, problem.context)
    if context.candidates is None or not (steps or moment.changed_targets):
        return problem
    done = replay(domain, steps, choice.state, context=context).states[-1].targets
    known = context.candidates.known
    attributes = {
        name: {**done.changes.get(name, {}), **moment.changed_targets.get(name, {})}
        for name in (*done.changes, *moment.changed_targets)
        if name in known
    }
    if not attributes and done.location is None:
        return problem
    changes = WhatIf(position=context.candidates.locate(None, done.location), attributes=attributes)
    candidates = changes.select_again(replace(problem, context=context), domain)
    return replace(problem, context=replace(context, candidates=candidates))


def removed_goals(restrictions: Iterable[Restriction]) -> frozenset[str]:
    """Return the goals that the game has removed or switched off. They are not held."""
    return frozenset(each.name for each in restrictions if each.bar is RestrictionKind.GOAL_REMOVED)


def _hold_overrides(moment: Moment) -> AgentOverrides | None:
    """Return the agent's removals and overrides of goals with `hold`, or None if it has none."""
    holds = {name for name, goal in moment.domain.goals.items() if goal.hold}
    unheld = removed_goals(moment.restrictions) & holds
    emphasis = {goal: own for goal, own in goal_overrides(moment).items() if goal in holds}
    return (
        AgentOverrides(None, dict.fromkeys(unheld, "removed"), emphasis, unheld=unheld)
        if unheld or emphasis
        else None
    )


def _candidates_in_plans(domain: Domain, choice: Choice) -> CandidateSet | None:
    """Return the domain's targets plus those that a decision names; None if it names none."""
    rows = choice.decision.rows
    used: list[tuple[Action | Goal, str]] = [(domain.goal(row.goal), row.goal) for row in rows]
    used += [(domain.action(step), step) for row in rows if row.plan for step in row.plan.steps]
    if all(name == owner.name for owner, name in used):
        return None
    listed = listed_candidates(domain, frozenset())
    targets = {kind: dict(some) for kind, some in listed.targets.items()}
    actions = {name: list(offered) for name, offered in listed.actions.items()}
    goals = {name: list(offered) for name, offered in listed.goals.items()}
    for owner, variant in used:
        if (name := split_variant(variant, {owner.name: owner})[1]) is not None:
            kind = next((kind for kind in owner.target if name in targets[kind]), owner.target[0])
            target = targets[kind].setdefault(name, Target(name))
            offered = (actions if isinstance(owner, Action) else goals)[owner.name]
            offered += [] if any(each is target for each in offered) else [target]
    return replace(listed, targets=targets, actions=actions, goals=goals)


def _with_values(state: State, values: Mapping[str, Value]) -> State:
    """Return `state` with other values. Unlike `State.replace`, it leaves beliefs as they are."""
    return State(state.schema, tuple(values.get(name, state[name]) for name in state))


def _disabled_actions(domain: Domain, mode: str | None, choice: Choice) -> frozenset[str]:
    """Return the actions left out of a decision's searches, other than by mode or `within`."""
    disabled = set()
    for goal, record in choice.searches.items():
        declared = domain.goals.get(split_variant(goal, domain.goals)[0])
        within = declared.within if declared else None
        for name in record.options.disabled:
            action = domain.actions.get(split_variant(name, domain.actions)[0])
            if action and (not within or in_group(action.group, within)):
                disabled.add(action.name)
    return frozenset(disabled) - domain.excluded_by_mode(mode)[0]


def _refused_by_callables(moment: Moment) -> dict[str, str]:
    """Return the goals that a callable made irrelevant in the latest decision, with the reasons."""
    refused = {}
    for row in moment.decision.rows if moment.decision else ():
        goal = moment.domain.goal(row.goal)
        is_blamed = any(f"{name}()" in row.detail for name in _callable_names(*goal.when))
        if is_blamed and row.verdict is Verdict.IRRELEVANT and goal.name == row.goal:
            refused[goal.name] = row.detail
    return refused


def _priorities_from_callables(moment: Moment) -> dict[str, float]:
    """Return the priorities that callables gave in the latest decision, unless overridden since."""
    own = {each.goal for each in moment.details.goal_overrides if each.priority is not None}
    priorities: dict[str, float] = {}
    for row in moment.decision.rows if moment.decision else ():
        goal = moment.domain.goal(row.goal)
        if row.priority is not None and goal.name not in own and _callable_names(goal.priority):
            priorities.setdefault(goal.name, row.priority)
    return priorities


def _callable_names(*terms: Term) -> list[str]:
    return [leaf.name for term in terms for leaf in leaves(term) if type(leaf) is Callback]

"""Rebuilds the planning problem of an agent from a moment, so that it can be solved with no game.

What only the game knows, such as the answers of callables and the candidates, is taken from the
agent's latest decision.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Final

from goap.agent.events import Restriction, RestrictionKind
from goap.expr.terms import Callback, Term, leaves
from goap.expr.values import Value
from goap.history.moment import Choice, Moment
from goap.history.slots import read_targets
from goap.model.declarations import Action, Goal, in_group
from goap.model.domain import Domain
from goap.model.state import Context, State
from goap.model.targets import (
    Target,
    TargetParameter,
    split_variant,
    target_parameters,
    variant_name,
)
from goap.search.callbacks import RecordedAnswers
from goap.search.decision import Verdict
from goap.search.goal_queries import GoalOverride
from goap.search.options import agent_options
from goap.search.problem import PlanningProblem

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
    """Return the problem that the agent would solve if it planned again at `moment`."""
    problem = _rebuild(moment, moment.state, moment.mode, moment.goal)
    if moment.choice is None or problem.context.start:
        return problem
    return replace(problem, context=replace(problem.context, start=moment.choice.state))


def excluded_goals(moment: Moment, restrictions: Iterable[Restriction]) -> dict[str, str]:
    """Return the goals that a restriction or a callable rules out, each with the reason."""
    restricted = (each for each in restrictions if each.bar in _GOAL_RESTRICTIONS)
    return _refused_by_callables(moment) | {r.name: _GOAL_RESTRICTIONS[r.bar] for r in restricted}


def goal_overrides(moment: Moment) -> dict[str, GoalOverride]:
    """Return the agent's own priorities and weights, and the last priorities from callables."""
    own = {o.goal: GoalOverride(o.priority, o.weight) for o in moment.details.goal_overrides}
    for goal, priority in _priorities_from_callables(moment).items():
        own[goal] = own.get(goal, GoalOverride())._replace(priority=priority)
    return own


def used_callables(moment: Moment) -> bool:
    """Return True if the answer of a callable took part in the latest decision."""
    in_searches = moment.choice and moment.choice.answers
    return bool(in_searches or _refused_by_callables(moment) or _priorities_from_callables(moment))


def _rebuild(moment: Moment, state: State, mode: str | None, goal: str | None) -> PlanningProblem:
    """Return the problem for this state, mode and current goal; the rest is the last decision's."""
    domain, choice = moment.domain.given(mode=mode), moment.choice
    options = agent_options(domain)
    if choice is None:
        return PlanningProblem(domain, state, options, context=Context(answers=RecordedAnswers({})))
    search = choice.searches.get(goal or "")
    start = _with_values(state, search.start) if search and search.start else None
    if record := next((each for each in choice.searches.values() if each.slot_shape), None):
        targets, claims, offered, cleared = read_targets(moment.domain, record, state)
        domain = domain.given(targets=targets, claims=claims)
        domain = _offer_only(domain, offered, target_parameters(moment.domain))
        state = _with_values(state, {cleared: None} if cleared else {})
    else:
        domain = _with_targets_of_plans(domain, choice)
    return PlanningProblem(
        domain,
        State(domain.schema, state.row),
        replace(options, disabled=_disabled_actions(domain, mode, choice)),
        current_goal=goal,
        context=Context(start=start, answers=RecordedAnswers(choice.answers)),
        bias={row.goal: row.bias for row in choice.decision.rows if row.bias},
    )


def _with_targets_of_plans(domain: Domain, choice: Choice) -> Domain:
    """Return `domain` with the targets that a decision's plans name, if no search was recorded."""
    rows, parameters = choice.decision.rows, target_parameters(domain)
    used: list[tuple[Action | Goal, str]] = [(domain.goal(row.goal), row.goal) for row in rows]
    used += [(domain.action(step), step) for row in rows if row.plan for step in row.plan.steps]
    variants = {name: owner for owner, name in used if name != owner.name}
    if not variants:
        return domain
    targets = {each.kind: dict(domain.targets.get(each.kind, {})) for each in parameters}
    for name, owner in variants.items():
        target = str(split_variant(name, {owner.name: owner})[1])
        if not any(target in targets[kind] for kind in owner.target):
            targets[owner.target[0]][target] = Target(target)
    owners = {id(owner) for owner in variants.values() if owner.nearest}
    capped = [each for each in parameters if id(each.declaration) in owners]
    return _offer_only(domain.given(targets=targets), set(variants), capped)


def _offer_only(domain: Domain, offered: set[str], parameters: Sequence[TargetParameter]) -> Domain:
    """Return `domain` with `offered` as the only variants for these parameters.

    Positions do not show which variants an agent had: besides `nearest`, an action's own provider
    or a back-off can leave one out.
    """
    variants = frozenset(
        variant_name(parameter.declaration.name, target)
        for parameter in parameters
        for target in domain.targets[parameter.kind]
    )
    return replace(domain, excluded_variants=variants - offered)


def _with_values(state: State, values: Mapping[str, Value]) -> State:
    """Return `state` with other values. Unlike `State.replace`, it leaves beliefs as they are."""
    return State(state.schema, tuple(values.get(name, state[name]) for name in state))


def _disabled_actions(domain: Domain, mode: str | None, choice: Choice) -> frozenset[str]:
    """Return the actions that the agent had disabled, apart from those of other modes or groups."""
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

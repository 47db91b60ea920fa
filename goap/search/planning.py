"""`goap.plan`, which searches for one goal or chooses among them."""

from collections.abc import Iterable, Mapping
from typing import Any, Final, Literal

from goap.errors import GoapError, look_up
from goap.expr.terms import Const
from goap.model.cache import cached_per_domain
from goap.model.candidates import without_nearest
from goap.model.domain import Domain, Limits
from goap.model.state import NO_CONTEXT, Context, State
from goap.search.context import goals_with_hold
from goap.search.goal_selection import GoalSelection
from goap.search.heuristics.table import Heuristic
from goap.search.options import Options
from goap.search.planner import Planner
from goap.search.result import Plan, Status
from goap.search.search import solve

_SATISFIED: Final = Status.SATISFIED


def plan(
    domain: Domain,
    state: State | Mapping[Any, object] | None = None,
    *,
    goal: str | None = None,
    heuristic: Heuristic
    | Literal["auto", "blind", "hmax", "lmcut", "count", "demand", "own"] = "auto",
    backward: bool = False,
    max_expansions: int | None = None,
    max_depth: int | None = None,
    disabled: Iterable[str] = (),
    owner: object = None,
    first: bool = False,
    optimal: bool = False,
) -> Plan:
    """Return the best plan found within the limits, from `state` or the domain's initial state.

    A plain mapping overrides the initial state. Without `goal` the domain's selection rule
    chooses one; with it, the goal's `when` is not consulted. `disabled` names actions to leave
    out, and `owner` is handed to callables. `first` stops at the first plan, and `optimal`
    accepts only one that is proved the cheapest, so it ignores `nearest`.
    """
    if not isinstance(domain, Domain):
        advice = "get one from `goap.load(file)` or `builder.build()`"
        raise GoapError(f"plan() takes a Domain, not a {type(domain).__name__}; {advice}")
    if state is None:
        state = domain.initial
    elif type(state) is not State:
        state = domain.state(state)
    context = NO_CONTEXT if owner is None else Context(owner)
    excluded = frozenset(disabled) if disabled else None
    planner = _prepare(
        domain, goal, heuristic, backward, max_expansions, max_depth, first, optimal, excluded
    )
    if not isinstance(planner, Planner):
        searched = without_nearest(domain) if optimal else domain
        goals = None if goal is None else ()
        return GoalSelection(searched, state, planner, context, goals=goals, goal=goal).plan
    begun = planner.shortcut(state)
    result = begun if isinstance(begun, Plan) else solve(planner, state, context, begun)
    return Plan(Status.NO_GOAL) if goal is None and result.status is _SATISFIED else result


@cached_per_domain
def _prepare(
    domain: Domain,
    goal: str | None,
    heuristic: str,
    backward: bool,
    max_expansions: int | None,
    max_depth: int | None,
    first: bool,
    optimal: bool,
    disabled: frozenset[str] | None,
) -> Planner | Options:
    """Return the planner for the goal, or only the options if a goal must first be selected.

    A small search takes less time than making its `Options` would, so the arguments are the key.
    """
    options = Options(
        look_up("heuristic", heuristic, {option.value: option for option in Heuristic}),
        backward,
        Limits(max_expansions, max_depth),
        disabled or frozenset(),
        first=first,
        optimal=optimal,
    )
    name = _only_goal(domain) if goal is None else goal
    if name is None or domain.has_targets or goals_with_hold(domain):
        return options
    return Planner.of(domain, name, options)


def _only_goal(domain: Domain) -> str | None:
    """Return the domain's only goal, if it would be chosen in every state where it is unmet."""
    if len(domain.goals) != 1 or domain.modes:
        return None
    (only,) = domain.goals.values()
    return None if only.when or only.target or not isinstance(only.priority, Const) else only.name

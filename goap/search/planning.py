"""The one call that most users of the planner need."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, Final, Literal

from goap.model.domain import Domain, Limits, named
from goap.model.errors import GoapError
from goap.model.state import NO_CONTEXT, Context, State
from goap.model.terms import Const
from goap.search.goal_selection import cheapest, decide
from goap.search.options import Heuristic, Options, ground_goal, variants
from goap.search.planner import Planner
from goap.search.result import Plan, Status
from goap.search.search import Search, solve

_SATISFIED: Final = Status.SATISFIED


def plan(
    domain: Domain,
    state: State | Mapping[Any, object] | None = None,
    *,
    goal: str | None = None,
    heuristic: Heuristic | Literal["auto", "blind", "hmax", "lmcut", "count", "own"] = "auto",
    backward: bool = False,
    max_expansions: int | None = None,
    max_depth: int | None = None,
    disabled: Iterable[str] = (),
    owner: object = None,
) -> Plan:
    """The cheapest plan from `state`, or from the domain's initial state.

    A plain mapping is laid over the initial state. Without `goal` the domain's selection rule
    chooses one; with it, the goal's `when` is not consulted. `disabled` names actions to leave
    out, and `owner` is handed to callables.
    """
    if not isinstance(domain, Domain):
        advice = "get one from `goap.load(file)` or `builder.build()`"
        raise GoapError(f"plan() takes a Domain, not a {type(domain).__name__}; {advice}")
    if state is None:
        state = domain.initial
    elif type(state) is not State:
        state = domain.state(state)
    context = NO_CONTEXT if owner is None else Context(owner)
    # A small search takes less time than making its `Options` would, so the arguments are the key.
    key = (
        goal,
        heuristic,
        backward,
        max_expansions,
        max_depth,
        frozenset(disabled) if disabled else None,
    )
    planner = domain.memo.get(key)
    if planner is None:
        chosen = named("heuristic", heuristic, {option.value: option for option in Heuristic})
        options = Options(
            chosen, backward, Limits(max_expansions, max_depth), key[-1] or frozenset()
        )
        name = _only_candidate(domain) if goal is None else goal
        if name is None:
            return decide(domain, state, options, context).plan
        ground, options = ground_goal(domain, name, options)
        if (names := variants(domain, name)) != [name]:
            return _cheapest_variant(ground, state, names, options, context)
        planner = domain.memo.keep(key, partial(Planner.of, ground, name, options))
    result = solve(planner, state, context)
    return Plan(Status.NO_GOAL) if goal is None and result.status is _SATISFIED else result


def _cheapest_variant(
    ground: Domain, state: State, goals: list[str], options: Options, context: Context
) -> Plan:
    return cheapest(Search(ground, state, goal, options, context).run() for goal in goals)


def _only_candidate(domain: Domain) -> str | None:
    """The goal that every rule would choose in any state where it is unmet, if there is one."""
    if len(domain.goals) != 1 or domain.modes:
        return None
    (only,) = domain.goals.values()
    return None if only.when or only.target or not isinstance(only.priority, Const) else only.name

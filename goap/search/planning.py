"""The one call that most users of the planner need."""

from collections.abc import Iterable
from functools import partial
from typing import Literal

from goap.model.domain import Domain, Limits, named
from goap.model.state import NO_CONTEXT, Context, State
from goap.search.choice import decide
from goap.search.options import Heuristic, Options
from goap.search.planner import Planner
from goap.search.result import Plan
from goap.search.search import solve


def plan(
    domain: Domain,
    state: State | None = None,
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

    Without `goal` the domain's selection rule chooses one; with it, the goal's `when` is not
    consulted. `disabled` names actions to leave out, and `owner` is handed to callables.
    """
    if state is None:
        state = domain.initial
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
        if goal is None:
            return decide(domain, state, options, context).plan
        planner = domain.memo.keep(key, partial(Planner.of, domain, goal, options))
    return solve(planner, state, context)

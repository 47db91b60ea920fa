"""The one call that most users of the planner need."""

from collections.abc import Iterable
from typing import Literal

from goap.model.domain import Domain, Limits, named
from goap.model.state import NO_CONTEXT, Context, State
from goap.search.choice import decide
from goap.search.options import Heuristic, Options
from goap.search.result import Plan
from goap.search.search import Search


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
    chosen = named("heuristic", heuristic, {option.value: option for option in Heuristic})
    options = Options(chosen, backward, Limits(max_expansions, max_depth), frozenset(disabled))
    state = domain.initial if state is None else state
    context = NO_CONTEXT if owner is None else Context(owner)
    if goal is None:
        return decide(domain, state, options, context).plan
    return Search(domain, state, goal, options, context).run()

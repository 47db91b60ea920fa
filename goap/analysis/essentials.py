"""Reduces a what-if to the changes that affect its decision, to make a test of it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from goap.compiler.actions import DomainAnalysis
from goap.compiler.relevance import Relevance
from goap.expr.callables import find_callbacks
from goap.expr.terms import Ref, Term, leaves
from goap.model.domain import Domain
from goap.model.targets import split_variant
from goap.search.problem import Cancelled, PlanningProblem, WhatIf, run_cancellable


def essential_changes(
    what_if: WhatIf, base: PlanningProblem, cancelled: Cancelled, *, with_plan: bool
) -> WhatIf:
    """Return the what-if without the facts and targets that make no difference to its decision.

    The same goal must win among the same rivals. `with_plan`, it must also get the same steps, with
    the same other ways open to it: a test that prefers the knife needs the gun to be there.
    """
    domain, goal = base.domain, what_if.apply(base).solve(cancelled).goal
    conditions = _preconditions_for(domain, goal) if with_plan and goal else []

    def outcome(changes: WhatIf) -> object:
        problem = changes.apply(base)
        selection = run_cancellable(problem.start_selection(goal_only=True), cancelled)
        rivals = {domain.goal(row.goal).name for row in selection.run().rows if row.is_open}
        plan, unmet = selection.plan, [*problem.state.unmet(conditions)]
        return rivals, plan.goal, plan.status, with_plan and plan.steps, unmet

    wanted = outcome(what_if)
    for drop in _ways_to_simplify(what_if, domain):
        if (simpler := drop(what_if)) != what_if and outcome(simpler) == wanted:
            what_if = simpler
    return what_if


def _preconditions_for(domain: Domain, goal: str) -> list[Term]:
    """Return the preconditions on facts of the actions that may help a plan for `goal`."""
    analysis = DomainAnalysis.of(domain)
    wants = analysis.conditions(domain.goal(goal).wants)
    useful = Relevance(analysis, [*analysis.actions], wants, None, keep_counters=False).actions
    terms = (term for action in useful for term in domain.actions[action.name].requires)
    return [term for term in terms if all(isinstance(leaf, Ref) for leaf in leaves(term))]


def _ways_to_simplify(what_if: WhatIf, domain: Domain) -> Iterator[Callable[[WhatIf], WhatIf]]:
    """Yield a function for each part of the what-if, that leaves it out."""
    # The recorded answers of a game's callables hold only for the facts that they were given.
    asked = (each for each in find_callbacks(domain) if each.stand_in is None)
    fixed = {fact for callback in asked for fact in callback.reads or ()}
    for fact, value in what_if.state.items():
        if fact not in fixed or value == domain.state(scenario=what_if.scenario)[fact]:
            yield partial(WhatIf.without_fact, fact=fact)
    yield lambda each: replace(each, current_goal=None)
    yield lambda each: replace(each, claims={})
    yield lambda each: replace(each, position=None)
    yield from (partial(_without_kind, domain, kind) for kind in what_if.targets)


def _without_kind(domain: Domain, kind: str, what_if: WhatIf) -> WhatIf:
    """Return the what-if with the listed targets of a kind, unless it names one of its own."""
    named = {*what_if.claims, *what_if.attributes, *what_if.state.values()}
    named.update(split_variant(name, domain.actions)[1] for name in what_if.disabled)
    goals = filter(None, (what_if.goal, what_if.current_goal))
    named.update(split_variant(name, domain.goals)[1] for name in goals)
    if not named.isdisjoint(what_if.targets[kind].keys() - domain.targets.get(kind, {}).keys()):
        return what_if
    return replace(what_if, targets={k: some for k, some in what_if.targets.items() if k != kind})

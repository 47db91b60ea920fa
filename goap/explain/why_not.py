"""Why not this action?

A plan that uses the action k times, and spends r on its other steps, beats the best plan without
it, of cost w, while the action costs less than (w - r) / k. The break-even is the greatest such
ratio. Searching at one ratio either finds a plan with a greater one or shows that there is none,
so a few searches reach it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import count

from goap.explain.case import Case
from goap.explain.obstacles import Obstacle, obstacle_to
from goap.model.facts import FactSpec
from goap.model.state import State
from goap.model.terms import Effect, constant
from goap.model.values import BOOL, MAX_FLOAT, MICRO, micro, show
from goap.search.result import Plan, Status


class Standing(StrEnum):
    IN_PLAN = "in_plan"
    TIED = "tied"
    DEARER = "dearer"
    DISABLED = "disabled"
    """Switched off, or of another mode."""
    NEVER_RUNS = "never_runs"
    NO_PLAN_WITH = "no_plan_with"
    """No sequence that contains it ends at the goal."""
    NO_GOAL = "no_goal"
    LIMIT = "limit"
    """A limit, or the goal's own heuristic, kept a search from telling."""


@dataclass(frozen=True, slots=True)
class WhyNot:
    action: str
    verdict: Standing
    plan_with: Plan | None = None
    """The cheapest sequence that contains the action and ends with the goal true."""
    break_even: float | None = None
    """The constant cost below which a plan with it beats every plan without it."""
    obstacle: Obstacle | None = None

    @property
    def cost_with(self) -> float | None:
        return self.plan_with.cost if self.plan_with else None

    def lines(self) -> Iterator[str]:
        yield {
            Standing.IN_PLAN: "It is in the plan.",
            Standing.TIED: "A plan with it costs the same; ties go to the first one found.",
            Standing.DEARER: "Every plan with it is dearer.",
            Standing.DISABLED: "It is switched off, or belongs to another mode.",
            Standing.NEVER_RUNS: "It can never run from this state.",
            Standing.NO_PLAN_WITH: "No sequence of actions that contains it ends at the goal.",
            Standing.NO_GOAL: "There is no goal to use it for.",
            Standing.LIMIT: "A limit or a heuristic kept the search from using it.",
        }[self.verdict]
        if self.obstacle:
            yield from self.obstacle.lines()
        if self.plan_with:
            yield f"The cheapest with it: {self.plan_with}."
        if self.break_even is not None:
            yield f"It wins while it costs less than {show(self.break_even)}."


def why_not_action(case: Case, action: str) -> WhyNot:
    """`action` may be one variant, such as `Chop(oak)`, or stand for all of them."""
    names = {name for name in case.domain.actions if action in (name, name.partition("(")[0])}
    names = {action} if action in case.domain.actions else names
    enabled = frozenset(names - case.options.disabled)
    if not enabled:
        return WhyNot(action, Standing.DISABLED if names else Standing.NEVER_RUNS)
    plan_with = _forced(case, enabled).plan
    if plan_with.status is Status.UNREACHABLE:
        obstacles = [obstacle_to(case, case.domain.actions[n].requires) for n in sorted(enabled)]
        if all(obstacles):
            return WhyNot(action, Standing.NEVER_RUNS, obstacle=obstacles[0])
        return WhyNot(action, Standing.NO_PLAN_WITH)
    if plan_with.cost is None:
        return WhyNot(action, Standing.LIMIT)
    best = case.plan.cost
    if enabled.intersection(case.plan.steps):
        verdict = Standing.IN_PLAN
    elif best is None or plan_with.cost < best:
        verdict = Standing.LIMIT
    else:
        verdict = Standing.TIED if plan_with.cost == best else Standing.DEARER
    return WhyNot(action, verdict, plan_with, _break_even(case, enabled))


def _break_even(case: Case, names: frozenset[str]) -> float | None:
    options = replace(case.options, disabled=case.options.disabled | names)
    without = replace(case, options=options).wanting(case.wants).plan.cost
    if without is None:
        return None
    least = price = micro(case.domain.min_cost)
    while price <= micro(MAX_FLOAT):
        plan = _forced(case, names, price / MICRO).plan
        if plan.cost is None:
            return None
        saving = micro(without) - micro(plan.cost)
        if saving <= 0:
            break
        price += -(-saving // sum(step in names for step in plan.steps))
    return None if price == least else price / MICRO


def _forced(case: Case, names: frozenset[str], price: float | None = None) -> Case:
    """The case in which the goal also wants one of `names` to have run, at `price` if given."""
    domain = case.domain
    name = next(name for n in count() if (name := f"used {n}") not in domain.facts)
    used = FactSpec(name, BOOL, False)
    mark = Effect(used.ref, "=", constant(True))
    actions = dict(domain.actions)
    for action in map(domain.actions.__getitem__, names):
        cost = action.cost if price is None else constant(price)
        actions[action.name] = replace(action, effects=(*action.effects, mark), cost=cost)
    goal = replace(domain.goals[case.goal], wants=(*case.wants, used.ref), heuristic=None)
    facts = {**domain.facts, used.name: used}
    domain = replace(domain, facts=facts, actions=actions, goals={case.goal: goal})

    def widened(state: State) -> State:
        return State(domain.schema, (*state.row, False))

    start = case.context.start
    context = replace(case.context, start=None if start is None else widened(start))
    return replace(case, domain=domain, state=widened(case.state), context=context)

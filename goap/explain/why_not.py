"""Explains why a plan does not use an action."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Final

from goap.explain.limits import may_lack_candidates, needed_candidates
from goap.explain.obstacles import Obstacle, obstacle_to_action
from goap.explain.probe import Probe
from goap.expr.values import MAX_FLOAT, MICRO, UndefinedError, format_value, to_micro
from goap.search.options import AGENT_MAX_EXPANSIONS
from goap.search.replay import replay
from goap.search.result import Plan, Status

_EFFORT_FACTOR: Final = 4


class WhyNotVerdict(StrEnum):
    """The reason why a plan does not use an action."""

    IN_PLAN = "in_plan"
    TIED = "tied"
    DEARER = "dearer"
    """It is proved that every plan with the action costs more."""
    UNPROVED = "unproved"
    """The best plan found with the action costs more, but a cheaper one may exist."""
    DISABLED = "disabled"
    """The action is disabled, or belongs to another mode or group."""
    NO_TARGET = "no_target"
    NEVER_RUNS = "never_runs"
    NO_PLAN_WITH = "no_plan_with"
    """The action can run, but the goal cannot be reached afterwards."""
    NO_GOAL = "no_goal"
    LIMIT = "limit"
    """A limit, or the goal's own heuristic, kept the search from finding the answer."""


@dataclass(frozen=True, slots=True)
class WhyNot:
    """The explanation of why a plan does not use an action."""

    action: str
    verdict: WhyNotVerdict
    plan_with: Plan | None = None
    """The best sequence found that contains the action and ends with the goal true."""
    break_even: float | None = None
    """If the action cost less than this, a plan with it would beat every plan without it."""
    obstacle: Obstacle | None = None
    detail: str = ""
    """Why the action is left out, or has no target."""
    is_redundant: bool = False
    """True if the action can never run, but its effects already hold."""
    capped: bool = False
    """True if `nearest` left out candidates that could matter. The answer ignores those."""
    main_cost: tuple[str, float] | None = None
    """An action that is not in the plan but is most of the cost of `plan_with`, and its part."""

    @property
    def is_cheapest(self) -> bool:
        """True if `plan_with` is proved to be the cheapest plan with the action."""
        return self.plan_with is not None and self.plan_with.optimal and not self.capped

    @property
    def cost_with(self) -> float | None:
        return self.plan_with.cost if self.plan_with else None

    @property
    def summary(self) -> str:
        if self.is_redundant:
            return "It is not needed: its effects hold already."
        no_sequence = "No sequence of actions that contains it ends at the goal"
        among = ", among the targets that `nearest` keeps" if self.capped else ""
        return {
            WhyNotVerdict.IN_PLAN: "It is in the plan.",
            WhyNotVerdict.TIED: "A plan with it costs the same; ties go to the first one found.",
            WhyNotVerdict.DEARER: f"Every plan with it is dearer{among}.",
            WhyNotVerdict.UNPROVED: "No plan as cheap was found with it, but one is not ruled out.",
            WhyNotVerdict.DISABLED: f"It is {self.detail}.",
            WhyNotVerdict.NO_TARGET: f"It has no target: {self.detail}.",
            WhyNotVerdict.NEVER_RUNS: f"It can never run from this state{among}.",
            WhyNotVerdict.NO_PLAN_WITH: f"{no_sequence}{among}.",
            WhyNotVerdict.NO_GOAL: "There is no goal to use it for.",
            WhyNotVerdict.LIMIT: "A limit or a heuristic kept the search from using it.",
        }[self.verdict]

    def lines(self) -> Iterator[str]:
        yield self.summary
        if self.obstacle:
            yield from self.obstacle.lines()
        if self.plan_with:
            best = "cheapest" if self.is_cheapest else "best found"
            yield f"The {best} with it: {self.plan_with}."
        if self.main_cost:
            yield f"{self.main_cost[0]} costs {format_value(self.main_cost[1])} of that."
        if self.break_even is not None:
            yield f"It wins while it costs less than {format_value(self.break_even)}."


def why_not_action(probe: Probe, action: str) -> WhyNot:
    """Explain why the plan does not use `action`, which may be one variant such as `Chop(oak)`."""
    if reason := probe.why_excluded(action):
        return WhyNot(action, WhyNotVerdict.DISABLED, detail=reason)
    if reason := probe.why_no_target(action):
        return WhyNot(action, WhyNotVerdict.NO_TARGET, detail=reason)
    plan = probe.plan
    capped = may_lack_candidates(probe) or action in probe.candidates.capped_actions
    in_plan = _count_uses(probe, action, plan) > 0
    bounded = _with_bounded_effort(probe)
    plan_with = bounded.with_required(action).plan
    if in_plan and not plan_with.optimal:
        return WhyNot(action, WhyNotVerdict.IN_PLAN, plan, capped=capped)
    if plan_with.status is Status.UNREACHABLE:
        return replace(
            _why_unusable(bounded.with_candidates(probe.candidates), action), capped=capped
        )
    if plan_with.cost is None:
        return WhyNot(action, WhyNotVerdict.LIMIT)
    if in_plan:
        verdict = WhyNotVerdict.IN_PLAN
    elif plan.cost is None or plan_with.cost < plan.cost:
        verdict = WhyNotVerdict.LIMIT
    elif plan_with.cost == plan.cost:
        verdict = WhyNotVerdict.TIED
    else:
        is_proved = (plan_with.bound or 0) > plan.cost
        verdict = WhyNotVerdict.DEARER if is_proved else WhyNotVerdict.UNPROVED
    break_even = _break_even(bounded, action) if plan_with.optimal else None
    main_cost = _main_cost(probe, plan_with)
    return WhyNot(action, verdict, plan_with, break_even, capped=capped, main_cost=main_cost)


def _main_cost(probe: Probe, other: Plan) -> tuple[str, float] | None:
    """Return the action that the probe's plan lacks and that is most of the cost of `other`."""
    run = replay(probe.domain, other.steps, probe.state, context=probe.context)
    costs: defaultdict[str, float] = defaultdict(float)
    for step, cost in zip(other.steps, run.costs, strict=False):
        costs[probe.domain.action(step).name] += cost
    for name, cost in costs.items():
        if run.cost / 2 < cost < run.cost and not _count_uses(probe, name, probe.plan):
            return name, round(cost, 6)
    return None


def _why_unusable(probe: Probe, action: str) -> WhyNot:
    """Explain an action that is proved to be in no plan with the offered targets."""
    if reason := needed_candidates(probe).get(action):
        return WhyNot(action, WhyNotVerdict.NO_TARGET, detail=reason)
    if (obstacle := obstacle_to_action(probe, action)) is None:
        return WhyNot(action, WhyNotVerdict.NO_PLAN_WITH)
    useless = _changes_nothing(probe, action)
    return WhyNot(action, WhyNotVerdict.NEVER_RUNS, obstacle=obstacle, is_redundant=useless)


def _count_uses(probe: Probe, action: str, plan: Plan) -> int:
    """Count the steps of a plan that take an action on any target, or that take one variant."""
    return sum(action in (step, probe.domain.action(step).name) for step in plan.steps)


def _with_bounded_effort(probe: Probe) -> Probe:
    """Return a probe with a low expansion limit, whose proofs ignore what `nearest` left out.

    It gets a few times the expansions that proved the plan. If the plan itself was not proved,
    a long search is unlikely to prove a variation of it.
    """
    plan = probe.plan
    effort = _EFFORT_FACTOR * plan.expanded if plan.optimal else 0
    return probe.with_offered_only().with_at_most(max(effort, AGENT_MAX_EXPANSIONS))


def _changes_nothing(probe: Probe, name: str) -> bool:
    """Return True if an action has effects, and the start state already has their results."""
    action, state = probe.domain.action(name), probe.state
    contexts = [replace(probe.context, target=each) for each in probe.targets_of(name)]
    contexts = contexts or [probe.context]
    if action.changes or not action.effects:
        return False
    try:
        return not any(state.apply_effects(action.effects, own).changes(state) for own in contexts)
    except UndefinedError:
        return False


def _break_even(probe: Probe, action: str) -> float | None:
    """Return the cost of `action` below which using it gives a cheaper plan; None if not proved.

    Let the best plan without it cost w. A plan that uses it k times, and spends r on its other
    steps, is cheaper while the cost is below (w - r) / k. The answer is the greatest such ratio.
    A search at one ratio finds a plan with a greater ratio, or shows that there is none.
    """
    without = probe.without(action).with_wants(probe.wants).plan
    if without.cost is None or not without.optimal:
        return None
    least = price = to_micro(probe.domain.min_cost)
    while price <= to_micro(MAX_FLOAT):
        plan = probe.with_required(action, price / MICRO).plan
        if plan.cost is None or not plan.optimal:
            return None
        saving = to_micro(without.cost) - to_micro(plan.cost)
        if saving <= 0:
            break
        price += -(-saving // _count_uses(probe, action, plan))
    return None if price == least else price / MICRO

"""Why not this action?

A plan that uses the action k times, and spends r on its other steps, beats the best plan without
it, of cost w, while the action costs less than (w - r) / k. The break-even is the greatest such
ratio. Searching at one ratio either finds a plan with a greater one or shows that there is none,
so a few searches reach it. It is given only if each of them proves its cost.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Final

from goap.explain.excluded_actions import why_no_target, why_target_missing
from goap.explain.limits import may_lack_candidates
from goap.explain.obstacles import Obstacle, obstacle_to_action
from goap.explain.probe import Probe, action_variants
from goap.expr.values import MAX_FLOAT, MICRO, UndefinedError, format_value, to_micro
from goap.model.targets import split_variant
from goap.search.options import AGENT_MAX_EXPANSIONS, GroundedOptions
from goap.search.result import Plan, Status

_EFFORT_FACTOR: Final = 4


class WhyNotVerdict(StrEnum):
    IN_PLAN = "in_plan"
    TIED = "tied"
    DEARER = "dearer"
    """Proved: a lower bound on the plans with it is above the cost of the plan."""
    UNPROVED = "unproved"
    """The best plan that was found with it is dearer, but a cheaper one is not ruled out."""
    DISABLED = "disabled"
    """Switched off, or of another mode or group."""
    NO_TARGET = "no_target"
    NEVER_RUNS = "never_runs"
    NO_PLAN_WITH = "no_plan_with"
    """No sequence that contains it ends at the goal."""
    NO_GOAL = "no_goal"
    LIMIT = "limit"
    """A limit, or the goal's own heuristic, kept a search from telling."""


@dataclass(frozen=True, slots=True)
class WhyNot:
    action: str
    verdict: WhyNotVerdict
    plan_with: Plan | None = None
    """The best sequence found that contains the action and ends with the goal true."""
    break_even: float | None = None
    """The constant cost below which a plan with it beats every plan without it."""
    obstacle: Obstacle | None = None
    detail: str = ""
    """Why it is left out, or has no target."""
    is_redundant: bool = False
    """It never runs, but all that it would bring about is so already."""
    capped: bool = False
    """`nearest` dropped candidates that could matter. The answer is about those that it kept."""

    @property
    def is_cheapest(self) -> bool:
        """Whether `plan_with` is proved the cheapest plan with the action."""
        return self.plan_with is not None and self.plan_with.optimal and not self.capped

    @property
    def cost_with(self) -> float | None:
        return self.plan_with.cost if self.plan_with else None

    @property
    def summary(self) -> str:
        if self.is_redundant:
            return "It is not needed: its effects hold already."
        among = ", among the targets that `nearest` keeps" if self.capped else ""
        return {
            WhyNotVerdict.IN_PLAN: "It is in the plan.",
            WhyNotVerdict.TIED: "A plan with it costs the same; ties go to the first one found.",
            WhyNotVerdict.DEARER: f"Every plan with it is dearer{among}.",
            WhyNotVerdict.UNPROVED: "No plan as cheap was found with it, but one is not ruled out.",
            WhyNotVerdict.DISABLED: f"It is {self.detail}.",
            WhyNotVerdict.NO_TARGET: f"It has no target: {self.detail}.",
            WhyNotVerdict.NEVER_RUNS: "It can never run from this state.",
            WhyNotVerdict.NO_PLAN_WITH: "No sequence of actions that contains it ends at the goal.",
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
        if self.break_even is not None:
            yield f"It wins while it costs less than {format_value(self.break_even)}."


def why_not_action(case: Probe, action: str) -> WhyNot:
    """`action` may be one variant, such as `Chop(oak)`, or stand for all of them."""
    names = action_variants(case.domain, action)
    enabled = frozenset(names - case.options.disabled)
    if not names:
        return WhyNot(action, WhyNotVerdict.NO_TARGET, detail=_lack(case, action))
    if not enabled:
        return WhyNot(action, WhyNotVerdict.DISABLED, detail=case.why_excluded(min(names)))
    plan, capped = case.plan, may_lack_candidates(case)
    in_plan = not enabled.isdisjoint(plan.steps)
    probe = _probe(case)
    plan_with = probe.with_required(enabled).plan
    if in_plan and not plan_with.optimal:
        return WhyNot(action, WhyNotVerdict.IN_PLAN, plan, capped=capped)
    if plan_with.status is Status.UNREACHABLE:
        obstacles = [obstacle_to_action(probe, name) for name in sorted(enabled)]
        if all(obstacles):
            needless = all(_changes_nothing(case, name) for name in enabled)
            return WhyNot(
                action, WhyNotVerdict.NEVER_RUNS, obstacle=obstacles[0], is_redundant=needless
            )
        return WhyNot(action, WhyNotVerdict.NO_PLAN_WITH)
    if plan_with.cost is None:
        return WhyNot(action, WhyNotVerdict.LIMIT)
    if in_plan:
        verdict = WhyNotVerdict.IN_PLAN
    elif plan.cost is None or plan_with.cost < plan.cost:
        verdict = WhyNotVerdict.LIMIT
    elif plan_with.cost == plan.cost:
        verdict = WhyNotVerdict.TIED
    else:
        verdict = (
            WhyNotVerdict.DEARER if (plan_with.bound or 0) > plan.cost else WhyNotVerdict.UNPROVED
        )
    break_even = _break_even(probe, enabled) if plan_with.optimal else None
    return WhyNot(action, verdict, plan_with, break_even, capped=capped)


def _probe(case: Probe) -> Probe:
    """The case to vary: its proofs are about the targets on offer, and its effort is bounded.

    A variation gets a few times the expansions that proved the plan. If the plan itself could not
    be proved, a long search is unlikely to prove a variation.
    """
    plan, options = case.plan, case.options
    if isinstance(options, GroundedOptions):
        case = replace(case, options=replace(options, capped_facts=frozenset()))
    effort = _EFFORT_FACTOR * plan.expanded if plan.optimal else 0
    return case.with_at_most(max(effort, AGENT_MAX_EXPANSIONS))


def _lack(case: Probe, name: str) -> str:
    domain, game = case.declared, case.exclusions
    action, target = domain.action(name), split_variant(name, domain.actions)[1]
    if target is None:
        return why_no_target(domain, action, game)
    return (
        why_target_missing(domain, action, target, game)
        or f"{target} is no {' or '.join(action.target)}"
    )


def _changes_nothing(case: Probe, name: str) -> bool:
    effects = case.domain.actions[name].effects
    try:
        return bool(effects) and not case.state.apply_effects(effects, case.context).changes(
            case.state
        )
    except UndefinedError:
        return False


def _break_even(case: Probe, names: frozenset[str]) -> float | None:
    options = replace(case.options, disabled=case.options.disabled | names)
    without = replace(case, options=options).with_wants(case.wants).plan
    if without.cost is None or not without.optimal:
        return None
    least = price = to_micro(case.domain.min_cost)
    while price <= to_micro(MAX_FLOAT):
        plan = case.with_required(names, price / MICRO).plan
        if plan.cost is None or not plan.optimal:
            return None
        saving = to_micro(without.cost) - to_micro(plan.cost)
        if saving <= 0:
            break
        price += -(-saving // sum(step in names for step in plan.steps))
    return None if price == least else price / MICRO

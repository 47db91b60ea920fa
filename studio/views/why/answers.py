"""Explanations, as rows."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Final, NamedTuple

from goap.analysis.graph import Role
from goap.analysis.notation import brief, signed
from goap.explain.fixes import Fix
from goap.explain.goals import reason
from goap.explain.no_plan import NoPlan, say_shortfall
from goap.explain.obstacles import Cause, Obstacle
from goap.explain.phrases import step_numbers
from goap.explain.steps import fold_purposes, say_purpose
from goap.explain.why_not import Standing, WhyNot
from goap.history.moment import Choice
from goap.model.domain import Domain
from goap.model.values import Value
from goap.search.decision import Verdict
from goap.search.result import Plan, fold_steps, is_useful_bound
from studio.models.aims import node_for
from studio.models.inquiry import Account
from studio.models.rows import Row, counted, heading, note, rounded
from studio.models.wording import cost_text, gap_text, seconds, standing_in, steps_text

_MOST_STEPS: Final = 200
_MOST_IN_A_LINE: Final = 8
_DEEPEST: Final = 10
_LINES_FOR_NO_PLAN: Final = 10
_MOST_GOALS: Final = 5
_PROMINENCE: Final = Verdict.CHOSEN, Verdict.NO_PLAN, Verdict.OUTSCORED, Verdict.PRUNED
_FOLDED: Final = {
    Verdict.NO_PLAN: "with no plan",
    Verdict.IRRELEVANT: "not relevant",
    Verdict.SATISFIED: "already met",
}
_VERDICTS: Final = {
    Standing.IN_PLAN: "in a plan as cheap",
    Standing.NO_PLAN_WITH: "in no plan",
    Standing.NO_GOAL: "no goal",
    Standing.LIMIT: "past a limit",
}


class About(NamedTuple):
    """As a row's target: ask about this goal."""

    goal: str


class Unfold(NamedTuple):
    """As a row's target: list every goal, or only the foremost."""

    everything: bool


class TryFacts(NamedTuple):
    values: tuple[tuple[str, Value], ...]


class TryCost(NamedTuple):
    action: str
    cost: float


def goal_rows(
    choice: Choice,
    games: Choice | None,
    asked: str | None,
    obstacles: Mapping[str, str],
    *,
    everything: bool,
) -> Iterator[Row]:
    """`games` is the game's own choice, if `choice` is that or a what if on it."""
    decision = choice.decision
    when = f"as decided at {seconds(choice.t)}" if choice.reason else "click one to ask about it"
    yield heading("Why this goal?", when if decision.rows else "")
    rank = {verdict: at for at, verdict in enumerate(_PROMINENCE)}
    rows = sorted(decision.rows, key=lambda row: rank.get(row.verdict, len(rank)))
    foremost = sorted(rows, key=lambda row: row.goal != asked)[: _MOST_GOALS - 1]
    folds = len(rows) > _MOST_GOALS
    for row in (row for row in rows if everything or not folds or row in foremost):
        margin = games.margin_of(row.goal) if games else 0
        said = signed(reason(decision, row, margin, obstacles.get(row.goal, "")))
        said = said.replace(" - ", " − ").replace(" = -", " = −")
        ink = standing_in(choice, row)[1]
        if wait := choice.wait_of(row.goal):
            said, ink = f"no plan: {wait}", "text"
        yield Row(row.goal, said, ink, target=About(row.goal))
    if folds:
        rest = Counter(_FOLDED.get(row.verdict, "outscored") for row in rows if row not in foremost)
        said = ", ".join(f"{count:,} {verdict}" for verdict, count in rest.items())
        label, said = ("Show fewer", "") if everything else (f"Show {rest.total():,} more", said)
        yield Row(label, said, ink="selection", target=Unfold(not everything))


def lines_needed(choice: Choice) -> int:
    """About how many rows the goals and their account take, before the account is known."""
    account = len(fold_steps(choice.plan.steps)) if choice.plan else _LINES_FOR_NO_PLAN
    return min(len(choice.decision.rows), _MOST_GOALS) + account + 3


def account_rows(account: Account, domain: Domain, *, chosen: bool) -> Iterator[Row]:
    plan = account.plan
    goal = plan.goal or ""
    if account.fault:
        said = f"The game’s plan does not run here: {signed(account.fault)}. This is the studio’s."
        yield note(said, "changed")
    if account.no_plan is not None:
        yield heading("Why no plan?", goal)
        yield from _no_plan(account.no_plan, goal)
        return
    yield heading("Why this step?", f"{goal}, cost {rounded(plan.cost)}")
    if (gap := gap_text(plan)) and is_useful_bound(plan.cost, plan.bound):
        yield note(f"This plan is {gap}.")
    if plan.steps and not chosen:
        yield note(f"{goal} was not chosen. This is the plan that it would have had.", "changed")
    if not plan.steps:
        yield note(f"{plan}.")
    folds = fold_purposes(account.purposes)
    for fold, purpose in folds[:_MOST_STEPS]:
        said = signed(say_purpose(purpose, plan.steps, goal))
        node = node_for(domain, Role.ACTION, purpose.action)
        yield Row(f"{step_numbers(fold)}. {fold}", said, target=node)
    if len(folds) > _MOST_STEPS:
        yield note(f"and {len(folds) - _MOST_STEPS:,} more")


def verdict_of(answer: WhyNot) -> str:
    """In a few words."""
    if answer.verdict is Standing.UNPROVED:
        return f"the best found costs {rounded(answer.cost_with)}; not proved"
    if answer.verdict in (Standing.DEARER, Standing.TIED):
        limit = answer.break_even
        wins = "" if limit is None else f"; it wins at under {rounded(limit)}"
        best = (
            "its best plan" if answer.plan_with and answer.plan_with.optimal else "the best found"
        )
        return f"{best} costs {rounded(answer.cost_with)}{wins}"
    if answer.needless:
        return "its effects hold already"
    if obstacle := answer.obstacle:
        return f"cannot run: needs {_needs(obstacle)}"
    return answer.detail.partition(": ")[0] or _VERDICTS[answer.verdict]


def closeness(answer: WhyNot | None) -> tuple[bool, bool, float]:
    """Sorts first the actions that another cost would let win, and those that can never run."""
    if answer is None:
        return True, True, math.inf
    return answer.break_even is None, answer.verdict is Standing.DEARER, answer.cost_with or 0


def why_not_rows(answer: WhyNot, least_cost: float) -> Iterator[Row]:
    yield note(answer.summary, "holds" if answer.verdict is Standing.IN_PLAN else "text")
    if answer.obstacle:
        yield from _obstacle(answer.obstacle, "It")
    if answer.plan_with:
        best = "The cheapest plan" if answer.is_cheapest else "The best plan found"
        yield Row(f"{best} with it", cost_text(answer.plan_with), "text")
        yield note(_steps(answer.plan_with), indent=1)
    if (limit := answer.break_even) is not None:
        yield Row("It wins while it costs less than", rounded(limit), "text")
        if answer.verdict is not Standing.IN_PLAN:
            cost = max(round(limit - min(limit / 10, 1), 2), least_cost)
            said = f"Try it at cost {rounded(cost)}"
            yield Row(said, "›", "selection", "selection", target=TryCost(answer.action, cost))


def _no_plan(answer: NoPlan, goal: str) -> Iterator[Row]:
    if answer.shortfall:
        yield from (note(line, "text") for line in say_shortfall(answer.shortfall))
    if answer.obstacle:
        yield from _obstacle(answer.obstacle, goal)
    yield heading("The closest it gets")
    steps = answer.closest.steps
    yield note(steps_text(steps) if steps else "The start itself.", "text")
    yield from (Row(brief(term), "✗ still wanted", "fails") for term in answer.closest.unmet)
    yield heading("What would give a plan", "click one to try it" if answer.fixes else "")
    yield from map(_fix, answer.fixes)
    if not answer.fixes:
        yield note("No change to three facts or fewer was found.")


def _obstacle(obstacle: Obstacle, subject: str, indent: int = 0) -> Iterator[Row]:
    """A link of the chain speaks for itself, so only its ends say their cause."""
    if obstacle.conditions:
        cause: str = "" if obstacle.cause is Cause.BLOCKED else obstacle.cause
        said = ": ".join(filter(None, (cause, obstacle.detail)))
    else:
        cause = said = obstacle.detail
    text = f"{subject} needs {_needs(obstacle)}"
    yield Row(text, f"✗ {said}" if cause else said, "fails" if cause else "dim", indent=indent)
    for action, below in obstacle.providers:
        if below:
            yield from _obstacle(below, action, min(indent + 1, _DEEPEST))
        else:
            yield Row(action, "may run", indent=min(indent + 1, _DEEPEST))


def _needs(obstacle: Obstacle) -> str:
    return " and ".join(map(brief, obstacle.conditions)) or obstacle.cause


def _fix(fix: Fix) -> Row:
    outcome = f"{_steps(fix.plan)}, {cost_text(fix.plan)}"
    said = outcome if fix.plan.steps else "grants the goal"
    return Row(str(fix), said, ink="selection", target=TryFacts(tuple(fix.changes.items())))


def _steps(plan: Plan) -> str:
    long = len(fold_steps(plan.steps)) > _MOST_IN_A_LINE
    return counted(len(plan.steps), "step") if long else steps_text(plan.steps)

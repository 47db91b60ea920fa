"""Checks the plan of a game that has its own planner, by searching for the same goal."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Final

from goap.expr.values import format_value
from goap.history.moment import Moment
from goap.search.problem import PlanningProblem
from goap.search.record import SearchRecord
from goap.search.replay import replay
from goap.search.result import Plan, Status, format_gap

_TOLERANCE: Final = 1e-4
"""The relative error allowed in a reported cost, because engines add in 32-bit floats."""


class AuditVerdict(StrEnum):
    """How a game's plan compares with the result of the studio's search."""

    AGREES = "agrees"
    """The plan is valid and the cheapest; or there is none, as the game said."""
    INVALID = "invalid"
    DEARER = "dearer"
    MISSED = "missed"
    """The game found no plan, and there is one."""
    UNDECIDED = "undecided"
    """Nothing was found wrong, but the studio's search proves nothing."""


@dataclass(frozen=True, slots=True)
class PlanAudit:
    """The result of checking one plan of a game's own planner."""

    search: SearchRecord
    """The studio's search for the same goal from the same state."""
    verdict: AuditVerdict
    notice: str
    """A sentence which says that the search is the studio's, not the game's."""
    summary: str
    """The verdict, in a sentence or two."""

    @property
    def is_ok(self) -> bool:
        return self.verdict in (AuditVerdict.AGREES, AuditVerdict.UNDECIDED)


def audit_plan(moment: Moment) -> PlanAudit | None:
    """Compare the plan from a game's own planner with a new search for the same goal.

    Return None if the game has no planner of its own, or if that tried no goal at `moment`.
    """
    choice = moment.choice
    if not moment.planner or choice is None or (goal := choice.plan.goal) is None:
        return None
    search = PlanningProblem(moment.domain, choice.state).start_search(goal)
    ours, theirs = search.run(), choice.plan
    if theirs:
        replayed = replay(moment.domain, theirs.steps, choice.state, goal=goal)
        verdict, summary = _judge_plan(replayed.fault, replayed.cost, ours)
        error = abs((theirs.cost or 0.0) - replayed.cost)
        if replayed.valid and error > _TOLERANCE * max(replayed.cost, 1.0):
            summary += (
                f" The game gave its cost as {format_value(theirs.cost)}, and by the domain that it"
                f" reported it is {format_value(replayed.cost)}."
            )
    else:
        verdict, summary = _judge_no_plan(ours)
    notice = f"The search shown is the studio's own: the game planned with {moment.planner}."
    return PlanAudit(SearchRecord.of(search), verdict, notice, summary)


def _judge_plan(fault: str | None, cost: float, ours: Plan) -> tuple[AuditVerdict, str]:
    if fault is not None:
        other = f" A valid one is {ours}." if ours.status is Status.FOUND else ""
        return AuditVerdict.INVALID, f"The game's plan is invalid: {fault}.{other}"
    if ours.cost is not None and ours.cost < cost:
        better = f"{ours} costs less" if ours.steps else str(ours)
        summary = f"The game's plan (cost {format_value(cost)}) is not the cheapest: {better}."
        return AuditVerdict.DEARER, summary
    if ours.bound is not None and ours.bound >= cost:
        return AuditVerdict.AGREES, "The game's plan is valid, and none is cheaper."
    unknown = "whether it is the cheapest is not known"
    known = f"it is {format_gap(cost, ours.bound)}" if ours.bound else unknown
    return AuditVerdict.UNDECIDED, f"The game's plan is valid; {known}."


def _judge_no_plan(ours: Plan) -> tuple[AuditVerdict, str]:
    if ours:
        better = f"there is one: {ours}" if ours.steps else str(ours)
        return AuditVerdict.MISSED, f"The game found no plan, but {better}."
    if ours.status is Status.UNREACHABLE:
        return AuditVerdict.AGREES, "The game found no plan, and there is none."
    return AuditVerdict.UNDECIDED, f"The game found no plan, and the studio found {ours}."

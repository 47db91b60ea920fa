"""A second opinion on a plan that a game made with a planner of its own."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Final

from goap.expr.values import format_value
from goap.history.moment import Moment
from goap.search.options import Options, ground_goal
from goap.search.record import SearchRecord
from goap.search.replay import replay
from goap.search.result import Plan, Status, format_gap
from goap.search.search import Search

_TOLERANCE: Final = 1e-4
"""Of a reported cost, in relative terms: engines add in 32-bit floats."""


class AuditVerdict(StrEnum):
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
    search: SearchRecord
    """The studio's own, for the same goal from the same state."""
    verdict: AuditVerdict
    notice: str
    """Says whose search it is."""
    summary: str
    """The verdict, in a sentence or two."""

    @property
    def is_ok(self) -> bool:
        return self.verdict in (AuditVerdict.AGREES, AuditVerdict.UNDECIDED)


def audit_plan(moment: Moment) -> PlanAudit | None:
    """Of the moment's latest choice. None for this runtime's agents, and if no goal was tried."""
    choice = moment.choice
    if not moment.planner or choice is None or (goal := choice.plan.goal) is None:
        return None
    domain, options = ground_goal(moment.domain, goal, Options())
    search = Search(domain, choice.state, goal, options)
    ours, theirs = search.run(), choice.plan
    if theirs:
        replayed = replay(moment.domain, theirs.steps, choice.state, goal=goal)
        verdict, remark = _on_a_plan(replayed.fault, replayed.cost, ours)
        if replayed.valid and _differ(theirs.cost or 0.0, replayed.cost):
            remark += (
                f" The game gave its cost as {format_value(theirs.cost)}, and by the domain that it"
                f" reported it is {format_value(replayed.cost)}."
            )
    else:
        verdict, remark = _on_no_plan(ours)
    notice = f"The search shown is the studio's own: the game planned with {moment.planner}."
    return PlanAudit(SearchRecord.of(search), verdict, notice, remark)


def _on_a_plan(fault: str | None, cost: float, ours: Plan) -> tuple[AuditVerdict, str]:
    if fault is not None:
        other = f" A valid one is {ours}." if ours.status is Status.FOUND else ""
        return AuditVerdict.INVALID, f"The game's plan is invalid: {fault}.{other}"
    if ours.cost is not None and ours.cost < cost:
        better = f"{ours} costs less" if ours.steps else str(ours)
        return (
            AuditVerdict.DEARER,
            f"The game's plan (cost {format_value(cost)}) is not the cheapest: {better}.",
        )
    if ours.bound is not None and ours.bound >= cost:
        return AuditVerdict.AGREES, "The game's plan is valid, and none is cheaper."
    unknown = "whether it is the cheapest is not known"
    known = f"it is {format_gap(cost, ours.bound)}" if ours.bound else unknown
    return AuditVerdict.UNDECIDED, f"The game's plan is valid; {known}."


def _on_no_plan(ours: Plan) -> tuple[AuditVerdict, str]:
    if ours:
        better = f"there is one: {ours}" if ours.steps else str(ours)
        return AuditVerdict.MISSED, f"The game found no plan, but {better}."
    if ours.status is Status.UNREACHABLE:
        return AuditVerdict.AGREES, "The game found no plan, and there is none."
    return AuditVerdict.UNDECIDED, f"The game found no plan, and the studio found {ours}."


def _differ(reported: float, cost: float) -> bool:
    return abs(reported - cost) > _TOLERANCE * max(cost, 1.0)

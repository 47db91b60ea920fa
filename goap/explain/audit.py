"""Checks the plan of a game that has its own planner, by searching for the same goal."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import takewhile
from typing import Final

from goap.expr.values import format_value
from goap.history.moment import Choice, Moment
from goap.history.recorded_problem import recorded_problem
from goap.history.roster import PlanningFailure
from goap.history.source import HistorySource
from goap.model.targets import target_parameters
from goap.search.problem import Cancelled, PlanningProblem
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


_FAILURES: Final = {
    AuditVerdict.INVALID: PlanningFailure.INVALID_PLAN,
    AuditVerdict.DEARER: PlanningFailure.DEARER_PLAN,
    AuditVerdict.MISSED: PlanningFailure.MISSED_PLAN,
}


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
        return self.verdict not in _FAILURES


def audit_plan(moment: Moment) -> PlanAudit | None:
    """Compare the plan from a game's own planner with a new search for the same goal.

    Return None if the game has no planner of its own, or if that tried no goal at `moment`.
    """
    choice = moment.choice
    if not moment.planner or choice is None or (goal := choice.plan.goal) is None:
        return None
    problem = recorded_problem(moment)
    search = problem.start_search(goal)
    judge = _Judge(moment, problem, goal, search.run())
    verdict, summary = judge.judge_plan(choice) if choice.plan else judge.judge_no_plan()
    notice = f"The search shown is the studio's own: the game planned with {moment.planner}."
    return PlanAudit(SearchRecord.of(search), verdict, notice, summary)


class CrowdAudit:
    """Checks the latest plan of many agents. A plan is checked once while it is the latest."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[Choice | None, PlanAudit | None]] = {}

    def run(
        self, history: HistorySource, agents: Iterable[str], t: float, cancelled: Cancelled
    ) -> Iterator[dict[str, PlanningFailure]]:
        """Yield what is wrong with the agents' plans at time `t`, unless it is cancelled."""
        known, found = {}, {}
        for agent in agents:
            if cancelled():
                return
            moment = history.moment(agent, t)
            choice, audit = self._known.get(agent, (None, None))
            if choice != moment.choice:
                audit = audit_plan(moment)
            known[agent] = moment.choice, audit
            if audit is not None and not audit.is_ok:
                found[agent] = _FAILURES[audit.verdict]
        self._known = known
        yield found


class _Judge:
    """Gives the verdict on one decision, from only what the game has reported."""

    def __init__(self, moment: Moment, problem: PlanningProblem, goal: str, ours: Plan) -> None:
        self._problem, self._goal, domain = problem, goal, problem.domain
        unlisted = [each for each in target_parameters(domain) if not domain.targets.get(each.kind)]
        unread = (p.declaration.name for p in unlisted if p.attributes or p.needs_position)
        self._unknown = frozenset((*moment.details.procedural, *unread))
        """The actions that depend on the game's code, or on attributes that it did not report."""
        self._knows_all = not self._unknown and not unlisted
        """Whether the studio can try every step that the game could."""
        if not all(map(self._is_known, ours.steps)):
            options = replace(problem.options, disabled=self._unknown.intersection(domain.actions))
            ours = replace(problem, options=options).start_search(goal).run()
        self._ours = ours

    def judge_plan(self, choice: Choice) -> tuple[AuditVerdict, str]:
        problem, theirs, ours = self._problem, choice.plan, self._ours
        steps = tuple(takewhile(self._is_known, theirs.steps))
        goal = self._goal if steps == theirs.steps else None
        replayed = replay(problem.domain, steps, problem.state, goal=goal, context=problem.context)
        if not replayed.valid:
            other = f" A valid one is {ours}." if ours.status is Status.FOUND else ""
            return AuditVerdict.INVALID, f"The game's plan is invalid: {replayed.fault}.{other}"
        if goal is None:
            why = f"only the game knows what {theirs.steps[len(steps)]} needs and does"
            return AuditVerdict.UNDECIDED, f"The game's plan is not judged: {why}."
        if any(map(_differs, choice.costs, replayed.costs)):
            why = "its steps have costs of their own, so it is not compared with others"
            return AuditVerdict.UNDECIDED, f"The game's plan is valid; {why}."
        verdict, summary = self._judge_cost(replayed.cost)
        if _differs(theirs.cost, replayed.cost):
            summary += (
                f" The game gave its cost as {format_value(theirs.cost)}, and by the domain that it"
                f" reported it is {format_value(replayed.cost)}."
            )
        return verdict, summary

    def judge_no_plan(self) -> tuple[AuditVerdict, str]:
        if ours := self._ours:
            better = f"there is one: {ours}" if ours.steps else str(ours)
            return AuditVerdict.MISSED, f"The game found no plan, but {better}."
        if not self._knows_all:
            return AuditVerdict.UNDECIDED, "The game found no plan; only it knows if there is one."
        if ours.status is Status.UNREACHABLE:
            return AuditVerdict.AGREES, "The game found no plan, and there is none."
        return AuditVerdict.UNDECIDED, f"The game found no plan, and the studio found {ours}."

    def _judge_cost(self, cost: float) -> tuple[AuditVerdict, str]:
        ours = self._ours
        if ours.cost is not None and ours.cost < cost:
            better = f"{ours} costs less" if ours.steps else str(ours)
            summary = f"The game's plan (cost {format_value(cost)}) is not the cheapest: {better}."
            return AuditVerdict.DEARER, summary
        bound = ours.bound if self._knows_all else None
        if bound is not None and bound >= cost:
            return AuditVerdict.AGREES, "The game's plan is valid, and none is cheaper."
        unknown = "whether it is the cheapest is not known"
        known = f"it is {format_gap(cost, bound)}" if bound else unknown
        return AuditVerdict.UNDECIDED, f"The game's plan is valid; {known}."

    def _is_known(self, step: str) -> bool:
        return self._problem.domain.action(step).name not in self._unknown


def _differs(reported: float | None, cost: float) -> bool:
    return reported is not None and abs(reported - cost) > _TOLERANCE * max(cost, 1.0)

"""The table of a choice among goals: who won, and why each of the others lost."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from goap.model.goals import Selection
from goap.search.result import Plan, Status


class Verdict(StrEnum):
    CHOSEN = "chosen"
    IRRELEVANT = "irrelevant"
    SATISFIED = "satisfied"
    NO_PLAN = "no_plan"
    OUTSCORED = "outscored"
    PRUNED = "pruned"
    """Not searched: it could not have won even with a free plan."""


class Row(NamedTuple):
    goal: str
    verdict: Verdict
    priority: float | None = None
    bias: float = 0.0
    plan: Plan | None = None
    """None if the goal was not searched."""
    score: float | None = None
    """By the selection rule; for a pruned goal, the best that it could have had."""
    detail: str = ""
    """Why a goal is irrelevant, or what one with no plan still wants."""
    cached: bool = False
    """Its plan came from the cache, and cost no expansions."""


@dataclass(frozen=True, slots=True)
class Decision:
    selection: Selection
    rows: tuple[Row, ...]
    """One for each goal or variant, in the order of declaration; last, those with no candidate."""

    @property
    def chosen(self) -> Row | None:
        chosen = Verdict.CHOSEN
        return next((row for row in self.rows if row.verdict is chosen), None)

    @property
    def plan(self) -> Plan:
        """The winner's plan; or the failed search of the most urgent goal; or `no_goal`."""
        tried = (row for row in self.rows if row.plan is not None)
        row = self.chosen or max(tried, key=lambda row: row.priority or 0, default=None)
        return Plan(Status.NO_GOAL) if row is None or row.plan is None else row.plan

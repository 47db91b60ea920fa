"""The result of a choice among goals: which goal won, and why each of the others lost."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Final, NamedTuple

from goap.model.declarations import SelectionRule
from goap.search.result import Plan, Status


class Verdict(StrEnum):
    """The outcome for one goal in a decision."""

    CHOSEN = "chosen"
    IRRELEVANT = "irrelevant"
    SATISFIED = "satisfied"
    NO_PLAN = "no_plan"
    OUTSCORED = "outscored"
    PRUNED = "pruned"
    """Not searched: it could not have won even with a free plan."""


_CHOSEN: Final = Verdict.CHOSEN
_CLOSED: Final = (Verdict.IRRELEVANT, Verdict.SATISFIED)


class GoalRow(NamedTuple):
    """One goal's line in a decision: its verdict, priority, plan and score."""

    goal: str
    verdict: Verdict
    priority: float | None = None
    bias: float = 0.0
    plan: Plan | None = None
    """None if the goal was not searched."""
    score: float | None = None
    """The score under the selection rule; for a pruned goal, the best that it could have had."""
    detail: str = ""
    """Why a goal is irrelevant, or what one with no plan still wants."""
    cached: bool = False
    """Its plan came from the cache, and cost no expansions."""

    @property
    def is_open(self) -> bool:
        """Whether the goal was a contender: relevant and not yet met."""
        return self.verdict not in _CLOSED


@dataclass(frozen=True, slots=True)
class Decision:
    """A choice among goals, with a row for each goal."""

    selection: SelectionRule
    rows: tuple[GoalRow, ...]
    """One for each goal or variant, in the order of declaration; last, those with no candidate."""
    rule: str = ""
    """A game's own rule, in its words. If set, the scores are the game's, and not `selection`'s."""

    @property
    def chosen(self) -> GoalRow | None:
        for row in self.rows:
            if row.verdict is _CHOSEN:
                return row
        return None

    @property
    def plan(self) -> Plan:
        """The chosen goal's plan; else the failed search of the most urgent goal, or `no_goal`."""
        if (row := self.chosen) is None:
            tried = (row for row in self.rows if row.plan is not None)
            row = max(tried, key=lambda row: row.priority or 0, default=None)
        return Plan(Status.NO_GOAL) if row is None or row.plan is None else row.plan

    @property
    def blocked(self) -> list[GoalRow]:
        """The goals that outrank the chosen one but have no plan, the most urgent first."""
        if (chosen := self.chosen) is None:
            return []
        ranked = sorted(self.rows, key=lambda row: -_urgency(row))
        ties_count = self.selection is SelectionRule.PRIORITY
        return [
            row
            for row in ranked[: ranked.index(chosen)]
            if row.verdict is Verdict.NO_PLAN and (ties_count or _urgency(row) > _urgency(chosen))
        ]

    def could_win(self, row: GoalRow) -> bool:
        """Return True if a losing goal would win with a plan that costs only its lower bound."""
        chosen, plan = self.chosen, row.plan
        if chosen is None or chosen.score is None or row.score is None or row is chosen:
            return False
        if plan is None or plan.optimal or plan.bound is None or not plan.cost:
            return False
        match self.selection:
            case SelectionRule.UTILITY:
                lead = row.score + plan.cost - plan.bound - chosen.score
            case SelectionRule.WEIGHTED:
                lead = chosen.score + row.bias - (row.score + row.bias) * plan.bound / plan.cost
            case SelectionRule.PRIORITY:
                return False
        return (round(lead, 6), self.rows.index(chosen)) > (0, self.rows.index(row))


def _urgency(row: GoalRow) -> float:
    return (row.priority or 0) + row.bias

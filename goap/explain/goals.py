"""Why this goal?"""

from goap.model.declarations import SelectionRule
from goap.search.decision import Decision, GoalRow, Verdict
from goap.search.result import Status, format_rounded, is_useful_bound


def explain_verdict(decision: Decision, row: GoalRow, margin: float = 0, obstacle: str = "") -> str:
    """Why a goal won or lost, in a few words.

    `margin` is the switch margin within its bias, and `obstacle` what keeps it out of reach.
    """
    winner = decision.chosen
    match row.verdict:
        case Verdict.IRRELEVANT:
            return f"not relevant: {row.detail}"
        case Verdict.SATISFIED:
            return "already met"
        case Verdict.NO_PLAN:
            return f"no plan: {obstacle}" if obstacle else str(row.plan)
        case Verdict.PRUNED:
            return f"not searched: it could score {format_rounded(row.score)} at best"
        case _ if winner is None or row is winner:
            return f"chosen: {_arithmetic(decision.selection, row, margin)}"
        case _:
            how = "ties with the earlier" if row.score == winner.score else "loses to"
            said = f"{_arithmetic(decision.selection, row, margin)} {how} {winner.goal}"
            return "; ".join(filter(None, (said, cheaper_plan_note(decision, row))))


def cheaper_plan_note(decision: Decision, row: GoalRow) -> str:
    """For a goal that lost, but would win at its plan's lower bound.

    Empty for any other, and where the bound is so low that nearly every goal would win at it.
    """
    plan = row.plan
    if plan is None or not decision.could_win(row) or not is_useful_bound(plan.cost, plan.bound):
        return ""
    return f"it could win with a cheaper plan, which may cost as little as {format_rounded(plan.bound)}"


def unreachable_goals(decision: Decision) -> list[str]:
    """The goals whose search proved that they have no plan."""
    searched = (row.plan for row in decision.rows if row.plan is not None)
    return [plan.goal for plan in searched if plan.goal and plan.status is Status.UNREACHABLE]


def _arithmetic(selection: SelectionRule, row: GoalRow, margin: float) -> str:
    cost = format_rounded(row.plan.cost if row.plan else None)
    parts = {"bias": round(row.bias - margin, 6), "switch margin": margin} if row.bias else {}
    sign = "-" if selection is SelectionRule.WEIGHTED else "+"
    bias = "".join(f" {sign} {name} {format_rounded(part)}" for name, part in parts.items() if part)
    match selection:
        case SelectionRule.UTILITY:
            return f"priority {format_rounded(row.priority)}{bias} - cost {cost} = {format_rounded(row.score)}"
        case SelectionRule.PRIORITY:
            return f"priority {format_rounded(row.priority)}{bias}"
        case SelectionRule.WEIGHTED:
            return (
                f"cost {cost}, weighted{bias}{' =' if bias else ' to'} {format_rounded(row.score)}"
            )

"""Why this goal?"""

from goap.model.goals import Selection
from goap.model.values import show
from goap.search.decision import Decision, Row, Verdict


def reason(decision: Decision, row: Row) -> str:
    """Why a goal won or lost, in a few words."""
    winner = decision.chosen
    match row.verdict:
        case Verdict.IRRELEVANT:
            return f"not relevant: {row.detail}"
        case Verdict.SATISFIED:
            return "already met"
        case Verdict.NO_PLAN:
            return str(row.plan)
        case Verdict.PRUNED:
            return f"not searched: it could score {show(row.score)} at best"
        case _ if winner is None or row is winner:
            return f"chosen: {_arithmetic(decision.selection, row)}"
        case _:
            how = "ties with the earlier" if row.score == winner.score else "loses to"
            return f"{_arithmetic(decision.selection, row)} {how} {winner.goal}"


def _arithmetic(selection: Selection, row: Row) -> str:
    cost = show(row.plan.cost if row.plan else None)
    bias = f" + bias {show(row.bias)}" if row.bias else ""
    match selection:
        case Selection.UTILITY:
            return f"priority {show(row.priority)}{bias} - cost {cost} = {show(row.score)}"
        case Selection.PRIORITY:
            return f"priority {show(row.priority)}{bias}"
        case Selection.WEIGHTED:
            return f"cost {cost}, weighted to {show(row.score)}"

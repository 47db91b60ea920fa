"""Why this goal?"""

from goap.explain.phrases import rounded
from goap.model.goals import Selection
from goap.search.decision import Decision, Row, Verdict


def reason(decision: Decision, row: Row, margin: float = 0) -> str:
    """Why a goal won or lost, in a few words. `margin` is the switch margin within its bias."""
    winner = decision.chosen
    match row.verdict:
        case Verdict.IRRELEVANT:
            return f"not relevant: {row.detail}"
        case Verdict.SATISFIED:
            return "already met"
        case Verdict.NO_PLAN:
            return str(row.plan)
        case Verdict.PRUNED:
            return f"not searched: it could score {rounded(row.score)} at best"
        case _ if winner is None or row is winner:
            return f"chosen: {_arithmetic(decision.selection, row, margin)}"
        case _:
            how = "ties with the earlier" if row.score == winner.score else "loses to"
            said = f"{_arithmetic(decision.selection, row, margin)} {how} {winner.goal}"
            return f"{said}; {doubt(row)}" if decision.could_win(row) else said


def doubt(row: Row) -> str:
    """For a goal that lost on a cost that is not proved, and that `could_win`."""
    least = rounded(row.plan.bound if row.plan else None)
    return f"a cheaper plan could win (bound {least})"


def _arithmetic(selection: Selection, row: Row, margin: float) -> str:
    cost = rounded(row.plan.cost if row.plan else None)
    parts = {"bias": round(row.bias - margin, 6), "switch margin": margin} if row.bias else {}
    sign = "-" if selection is Selection.WEIGHTED else "+"
    bias = "".join(f" {sign} {name} {rounded(part)}" for name, part in parts.items() if part)
    match selection:
        case Selection.UTILITY:
            return f"priority {rounded(row.priority)}{bias} - cost {cost} = {rounded(row.score)}"
        case Selection.PRIORITY:
            return f"priority {rounded(row.priority)}{bias}"
        case Selection.WEIGHTED:
            return f"cost {cost}, weighted{bias}{' =' if bias else ' to'} {rounded(row.score)}"

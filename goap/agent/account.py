"""An agent's state, plan and latest decision, as text."""

from goap.agent.mind import Mind
from goap.explain.phrases import step_progress
from goap.model.values import show
from goap.search.decision import Decision, Row, Verdict
from goap.search.result import fold_steps

_HEADINGS = ("goal", "priority", "bias", "cost", "score", "search", "verdict")


def account(mind: Mind) -> str:
    body, will = mind.body, mind.will
    standing = [f"mode {mind.modes.mode}"] * bool(mind.modes.mode) + ["stopped"] * mind.stopped
    lines = [
        ", ".join((body.report.agent, *standing)),
        f"state: {', '.join(f'{name} = {show(v)}' for name, v in body.facts.state.items())}",
        f"plan: {_plan(mind)}",
    ]
    return "\n".join(lines + (_table(will.decision) if will.decision else []))


def _plan(mind: Mind) -> str:
    pursuit, decision = mind.will.pursuit, mind.will.decision
    if pursuit is not None:
        plan, position = pursuit.plan, pursuit.position
        steps = (
            f"[{step_progress(fold, position)}]"
            if fold.first <= position < fold.first + fold.repeats
            else str(fold)
            for fold in fold_steps(plan.steps)
        )
        return f"{' > '.join(steps)} ({plan.cost_text}) for {plan.goal}"
    if mind in mind.body.commons.queue.waiting:
        return "none; waiting for its turn to plan"
    if decision is None or decision.chosen is not None:
        return "none"
    if decision.rows and all(row.verdict is Verdict.SATISFIED for row in decision.rows):
        return "none; every goal is satisfied"
    return f"none; {decision.plan}"


def _table(decision: Decision) -> list[str]:
    rows = [_HEADINGS, *(_cells(row, decision) for row in decision.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in rows]


def _cells(row: Row, decision: Decision) -> tuple[str, ...]:
    def number(value: float | None) -> str:
        return "-" if value is None else show(float(value))

    plan = row.plan
    search = "-" if plan is None else "cached" if row.cached else f"{plan.expanded} expanded"
    winner = decision.chosen.goal if decision.chosen else ""
    verdicts = {
        Verdict.IRRELEVANT: f"irrelevant: {row.detail}",
        Verdict.NO_PLAN: f"no plan ({'' if plan is None else plan.status}): {row.detail}",
        Verdict.OUTSCORED: f"outscored by {winner}",
        Verdict.PRUNED: f"could not beat {winner} even with a free plan",
    }
    return (
        row.goal,
        *map(number, (row.priority, row.bias, plan.cost if plan else None, row.score)),
        "pruned" if row.verdict is Verdict.PRUNED else search,
        verdicts.get(row.verdict, row.verdict.value),
    )
